//! What a choice does.

use smallvec::SmallVec;

use crate::flat::Value;
use crate::isa::{Kind, Modifiers, Opcode};
use crate::select::extract::SlotId;

use crate::semantics::Mode;

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Slot(SlotId),
    Const(u64),
    Exec,
}

/// An instruction whose operands are slots.
#[derive(Clone, Debug)]
pub struct Plan {
    pub opcode: Opcode,
    pub modifiers: Modifiers,
    pub sources: SmallVec<[Source; 3]>,
    /// The slot's value is the second result.
    pub flag: bool,
    /// Of the node that names the instruction.
    pub birth: Option<u32>,
}

impl Plan {
    pub fn new(opcode: Opcode, sources: &[Source]) -> Self {
        Self {
            opcode,
            modifiers: Modifiers::default(),
            sources: SmallVec::from_slice(sources),
            flag: false,
            birth: None,
        }
    }

    /// Whether the only result in use is SCC. `is_read` says whether the slot's own value is.
    pub fn only_sets_scc(&self, is_read: bool) -> bool {
        self.opcode.info().defs[usize::from(self.flag || !is_read)].kind == Kind::Scc
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Recipe {
    /// An entry of the plans.
    Instruction(u32),
    /// That instruction for each dword of the slot.
    Copy(Opcode, SlotId),
    Leaf(Value),
    Immediate(u64),
    Undefined,
    /// The registers of another slot.
    Same(SlotId),
    /// The second result of another slot's instruction.
    Flag(SlotId),
    /// The low or high dword of a pair.
    Half(SlotId, u8),
    Pair([SlotId; 2]),
    /// The opposite condition, for a branch whose targets change places.
    Negated(SlotId),
    /// The registers that the mode takes, in its order, and the immediate.
    Address(Mode, [Option<SlotId>; 2], i32),
}

impl Recipe {
    pub fn needs(&self, plans: &[Plan]) -> SmallVec<[SlotId; 4]> {
        match *self {
            Self::Instruction(plan) => {
                let slot = |source: &Source| {
                    if let Source::Slot(slot) = source { Some(*slot) } else { None }
                };
                plans[plan as usize].sources.iter().filter_map(slot).collect()
            }
            Self::Copy(_, slot)
            | Self::Same(slot)
            | Self::Flag(slot)
            | Self::Half(slot, _)
            | Self::Negated(slot) => SmallVec::from_slice(&[slot]),
            Self::Pair(halves) => SmallVec::from_slice(&halves),
            Self::Address(_, registers, _) => registers.into_iter().flatten().collect(),
            Self::Leaf(_) | Self::Immediate(_) | Self::Undefined => SmallVec::new(),
        }
    }
}
