//! What a choice does.

use crate::flat::Value;
use crate::index::index_type;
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
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    pub opcode: Opcode,
    pub modifiers: Option<&'a Modifiers>,
    pub sources: &'a [Source],
    /// The slot's value is the second result.
    pub flag: bool,
    /// Of the node that names the instruction.
    pub birth: Option<u32>,
}

index_type! {
    /// An entry of [`Plans`].
    PlanId
}

/// There are several plans for each instruction of the program, so they are kept small.
#[derive(Default)]
pub struct Plans {
    entries: Vec<Entry>,
    sources: Vec<Source>,
    modifiers: Vec<Modifiers>,
}

struct Entry {
    opcode: Opcode,
    flag: bool,
    source_count: u8,
    first_source: u32,
    modifiers: Option<u32>,
    birth: Option<u32>,
}

impl Plans {
    pub fn with_capacity(count: usize) -> Self {
        let (entries, sources) = (Vec::with_capacity(count), Vec::with_capacity(5 * count / 2));
        Self { entries, sources, modifiers: Vec::new() }
    }

    pub fn add(&mut self, Plan { opcode, modifiers, sources, flag, birth }: Plan) -> PlanId {
        let modifiers = modifiers.map(|modifiers| {
            if self.modifiers.last() != Some(modifiers) {
                self.modifiers.push(*modifiers);
            }
            self.modifiers.len() as u32 - 1
        });
        let (first_source, source_count) = (self.sources.len() as u32, sources.len() as u8);
        sources.iter().for_each(|&source| self.sources.push(source));
        self.entries.push(Entry { opcode, flag, source_count, first_source, modifiers, birth });
        PlanId::new(self.entries.len() - 1)
    }

    pub fn get(&self, id: PlanId) -> Plan<'_> {
        let Entry { opcode, flag, source_count, first_source, modifiers, birth } = self.entries[id];
        let sources = &self.sources[first_source as usize..][..source_count.into()];
        let modifiers = modifiers.map(|index| &self.modifiers[index as usize]);
        Plan { opcode, modifiers, sources, flag, birth }
    }
}

impl<'a> Plan<'a> {
    pub fn new(opcode: Opcode, sources: &'a [Source]) -> Self {
        Self { opcode, modifiers: None, sources, flag: false, birth: None }
    }

    pub fn modifiers(&self) -> Modifiers {
        self.modifiers.copied().unwrap_or_default()
    }

    pub fn needs(&self) -> impl Iterator<Item = SlotId> + use<'a> {
        self.sources.iter().filter_map(|source| match *source {
            Source::Slot(slot) => Some(slot),
            Source::Const(_) | Source::Exec => None,
        })
    }

    /// Whether the only result in use is SCC. `is_read` says whether the slot's own value is.
    pub fn only_sets_scc(&self, is_read: bool) -> bool {
        self.opcode.info().defs[usize::from(self.flag || !is_read)].kind == Kind::Scc
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Recipe {
    Instruction(PlanId),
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
    /// An instruction's needs are those of its plan.
    pub fn needs(&self) -> [Option<SlotId>; 2] {
        match *self {
            Self::Copy(_, slot)
            | Self::Same(slot)
            | Self::Flag(slot)
            | Self::Half(slot, _)
            | Self::Negated(slot) => [Some(slot), None],
            Self::Pair(halves) => halves.map(Some),
            Self::Address(_, registers, _) => registers,
            Self::Instruction(_) | Self::Leaf(_) | Self::Immediate(_) | Self::Undefined => {
                [None; 2]
            }
        }
    }
}
