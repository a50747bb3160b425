//! A function whose exec masks are explicit, as register allocation takes it.
//!
//! It has two graphs. A lane goes through one arm of a divergent branch, and VGPRs follow it; the
//! wave goes through both, and SGPRs follow the wave. In both graphs only back edges go to earlier
//! blocks, loops are contiguous, and edges may be critical.
//!
//! Some blocks are on no lane's path. They hold scalar instructions only, or use no VGPR at all.
//! A wave may skip an SGPR's definition and still reach a use, when no lane needs the value.

use smallvec::SmallVec;

use crate::index::BlockId;
use crate::machine::{self, Inst, Operand, Origin, Phi};

/// Where the wave goes from a block.
#[derive(Clone, Debug, Default)]
pub enum Exit {
    Jump(BlockId),
    /// `inst` is an `s_cbranch_*`. The two targets differ.
    Branch {
        inst: Box<Inst>,
        taken: BlockId,
        otherwise: BlockId,
    },
    /// An operand for each of the interface's results.
    Return(Vec<Operand>),
    /// The block's instructions end the program, or no wave gets past them.
    #[default]
    End,
}

impl Exit {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Self::Jump(target) => SmallVec::from_slice(&[target]),
            Self::Branch { taken, otherwise, .. } => SmallVec::from_buf([taken, otherwise]),
            Self::Return(_) | Self::End => SmallVec::new(),
        }
    }

    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Branch { inst, .. } => &inst.sources,
            Self::Return(results) => results,
            Self::Jump(_) | Self::End => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            Self::Branch { inst, .. } => &mut inst.sources,
            Self::Return(results) => results,
            Self::Jump(_) | Self::End => &mut [],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub lane_predecessors: SmallVec<[BlockId; 4]>,
    pub wave_predecessors: SmallVec<[BlockId; 4]>,
    /// A VGPR phi has an input for each lane predecessor, an SGPR phi for each wave predecessor.
    pub phis: Vec<Phi>,
    /// Scalar instructions that give exec the block's lanes.
    pub head: Vec<Inst>,
    /// At their start and end, exec holds every lane that is in the block.
    pub insts: Vec<Inst>,
    /// Scalar instructions that send the lanes on.
    pub tail: Vec<Inst>,
    pub exit: Exit,
    pub exit_origin: Origin,
    pub loop_depth: u32,
}

impl Block {
    pub fn predecessors(&self, by_lane: bool) -> &[BlockId] {
        if by_lane { &self.lane_predecessors } else { &self.wave_predecessors }
    }

    /// All but the exit's.
    pub fn all_insts(&self) -> impl DoubleEndedIterator<Item = &Inst> {
        self.head.iter().chain(&self.insts).chain(&self.tail)
    }

    /// All but the exit's.
    pub fn all_insts_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Inst> {
        self.head.iter_mut().chain(&mut self.insts).chain(&mut self.tail)
    }
}

pub type Function = machine::Function<Block>;
