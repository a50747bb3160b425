//! A function of machine instructions in SSA form.

use smallvec::SmallVec;

use super::{Inst, Operand, Origin, Temp, Temps};
use crate::abi::{Bank, Interface};
use crate::diagnostic::Span;
use crate::index::BlockId;
use crate::isa::Register;

#[derive(Clone, Copy, Debug)]
pub struct TempData {
    pub bank: Bank,
    /// A VGPR that is written in lanes that are elsewhere in the program, too.
    pub whole_wave: bool,
}

impl TempData {
    /// Makes a new temp of this kind.
    pub fn add_to(self, temps: &mut Vec<Self>) -> Temp {
        temps.push(self);
        Temp::new(temps.len() - 1)
    }

    /// Whether it is live along the path of one lane, rather than that of the wave.
    pub fn follows_lanes(self) -> bool {
        self.bank == Bank::Vgpr && !self.whole_wave
    }
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub def: Temps,
    /// Temps of the def's bank, a constant, or `Off` for undefined: one for each predecessor.
    /// A VGPR phi may also take SGPRs.
    pub inputs: SmallVec<[Operand; 2]>,
    /// The def is a lane mask, so each lane's bit follows that lane's path. Constants are 0 and -1.
    pub is_lane_mask: bool,
}

/// How a block ends.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump(BlockId),
    /// `condition` is an SCC temp or a lane mask. If the branch is not divergent, a lane mask
    /// agrees in all the active lanes.
    Branch {
        condition: Operand,
        divergent: bool,
        then: BlockId,
        otherwise: BlockId,
    },
    /// The lanes in the mask go on, and the others end. Selection leaves this to a pseudo-operation.
    Kill {
        keep: Operand,
        next: BlockId,
    },
    /// A temp or a constant for each of the interface's results, or `Off` for an undefined one.
    /// A VGPR result may be given in an SGPR.
    Return(Vec<Operand>),
    Unreachable,
}

impl Exit {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Self::Jump(next) | Self::Kill { next, .. } => SmallVec::from_slice(&[next]),
            Self::Branch { then, otherwise, .. } => SmallVec::from_buf([then, otherwise]),
            Self::Return(_) | Self::Unreachable => SmallVec::new(),
        }
    }

    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut BlockId> {
        let (first, second) = match self {
            Self::Jump(next) | Self::Kill { next, .. } => (Some(next), None),
            Self::Branch { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Self::Return(_) | Self::Unreachable => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn condition(&self) -> Option<&Operand> {
        match self {
            Self::Branch { condition, .. } | Self::Kill { keep: condition, .. } => Some(condition),
            _ => None,
        }
    }

    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Return(results) => results,
            _ => self.condition().map_or(&[], std::slice::from_ref),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    /// The blocks that a lane can come from.
    pub predecessors: SmallVec<[BlockId; 4]>,
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub exit_origin: Origin,
    pub loop_depth: u32,
}

/// Selection keeps the blocks of the flat function, and their order.
#[derive(Clone, Debug)]
pub struct Function<B = Block> {
    pub interface: Interface,
    pub temps: Vec<TempData>,
    /// The temps that hold a value on entry, and where.
    pub inputs: Vec<(Temp, Register)>,
    pub blocks: Vec<B>,
    /// The IR function's name.
    pub span: Span,
}

impl<B> Function<B> {
    pub fn new_temp(&mut self, bank: Bank) -> Temp {
        TempData { bank, whole_wave: false }.add_to(&mut self.temps)
    }

    /// The temps of a new lane mask.
    pub fn new_mask(&mut self) -> Operand {
        Operand::Temps(self.new_temps(Bank::Sgpr, 2))
    }

    /// Whether the operand has a temp of that bank.
    pub fn is_in(&self, bank: Bank, operand: &Operand) -> bool {
        operand.temps().any(|temp| self.temps[temp].bank == bank)
    }

    pub fn new_temps(&mut self, bank: Bank, count: usize) -> Temps {
        (0..count).map(|_| self.new_temp(bank)).collect()
    }
}

impl Function {
    /// How often each temp is read.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.temps.len()];
        for block in &self.blocks {
            let inputs = block.phis.iter().flat_map(|phi| &phi.inputs);
            let sources = block.insts.iter().flat_map(|inst| &inst.sources);
            for operand in inputs.chain(sources).chain(block.exit.operands()) {
                operand.temps().for_each(|temp| counts[temp] += 1);
            }
        }
        counts
    }
}
