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
    Branch { condition: Operand, divergent: bool, then: BlockId, otherwise: BlockId },
    /// A temp or a constant for each of the interface's results, or `Off` for an undefined one.
    /// A VGPR result may be given in an SGPR.
    Return(Vec<Operand>),
    Unreachable,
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
pub struct Function {
    pub interface: Interface,
    pub temps: Vec<TempData>,
    /// The temps that hold a value on entry, and where.
    pub inputs: Vec<(Temp, Register)>,
    pub blocks: Vec<Block>,
    /// The IR function's name.
    pub span: Span,
}

impl Function {
    pub fn new_temp(&mut self, bank: Bank) -> Temp {
        self.temps.push(TempData { bank, whole_wave: false });
        Temp::new(self.temps.len() - 1)
    }

    pub fn new_temps(&mut self, bank: Bank, count: usize) -> Temps {
        (0..count).map(|_| self.new_temp(bank)).collect()
    }
}
