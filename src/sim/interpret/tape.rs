//! A record of where each value of a run came from, and of what the run did with it.
//!
//! It only guides the choice of further inputs. No verdict depends on it being complete.

use std::num::NonZeroU32;
use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::column::Column;
use super::memory::Place;
use super::objects;
use crate::index::BlockId;
use crate::semantics::ir::Step;
use crate::sim::world::Space;
use crate::sim::world::interpolation::FlatValue;

/// Names an event. A later one has a greater name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(NonZeroU32);

impl Origin {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// One element of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// Where the instruction's text starts.
    pub instruction: u32,
    pub element: u32,
}

/// A part of a run's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Argument { index: usize, scalar: usize, item: usize },
    Memory { space: Space, address: u64, bytes: u32 },
    Attribute(FlatValue),
}

/// Where one lane's loaded value came from.
#[derive(Clone, Copy)]
pub enum Source {
    Input(Input),
    /// What a lane stored, from this bit on.
    Stored {
        origin: Origin,
        lane: usize,
        first_bit: u32,
    },
}

#[derive(Clone)]
pub enum Kind {
    Argument {
        index: usize,
        scalar: usize,
    },
    Attribute(FlatValue),
    Step(Step, Site),
    Select(Site),
    /// The first operand in these lanes, and the second in the others.
    Merge(u64),
    /// The operands, each shifted left by so many bits.
    Pack(SmallVec<[i32; 4]>),
    /// The operands give the address. Each lane that is listed read from its source.
    Load(Vec<(usize, Source)>),
    /// Some function of the operands.
    Opaque,
}

/// The making of a column.
pub struct Event {
    pub kind: Kind,
    pub wave: usize,
    pub value: Column,
    pub width: u32,
    /// Each with its width.
    pub operands: Operands,
}

pub type Operands = SmallVec<[(Column, u32); 3]>;

/// Live lanes that left a block the same way.
pub struct Decision {
    pub condition: Option<Origin>,
    pub wave: usize,
    pub lanes: u64,
    /// None in a function that was called.
    pub edge: Option<(BlockId, BlockId)>,
    /// The number of events before it.
    pub time: usize,
}

/// One lane's write to memory.
#[derive(Clone, Copy)]
struct Write {
    origin: Option<Origin>,
    lane: usize,
    address: u64,
    bytes: u32,
}

/// The default records nothing.
#[derive(Default)]
pub struct Tape {
    capacity: usize,
    pub events: Vec<Event>,
    pub decisions: Vec<Decision>,
    /// The values on which the run was undefined, each with a lane.
    pub suspects: Vec<(Origin, usize)>,
    /// The values that had an effect other than being stored, and in which lanes.
    effects: Vec<(Origin, u64)>,
    /// The last write, by its first byte and by each dword after that.
    writes: FxHashMap<Place, Write>,
}

impl Tape {
    /// A tape that ends after this many events.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.events.len() < self.capacity
    }

    /// The values that could be seen from outside the run, and in which lanes.
    pub fn outputs(&self) -> impl Iterator<Item = (Origin, u64)> {
        let lasting = self.writes.iter().filter(|&(&place, _)| !objects::is_object(place));
        let stored = lasting.filter_map(|(_, write)| Some((write.origin?, 1 << write.lane)));
        stored.chain(self.effects.iter().copied())
    }

    /// Makes a new event the origin of a column.
    pub(super) fn record(
        &mut self,
        column: &mut Column,
        (wave, width): (usize, u32),
        kind: Kind,
        operands: Operands,
    ) {
        column.origin = NonZeroU32::new(self.events.len() as u32 + 1).map(Origin);
        self.events.push(Event { kind, wave, value: column.clone(), width, operands });
    }

    pub(super) fn note_effect(&mut self, column: &Column, lanes: u64) {
        self.effects.extend(column.origin.map(|origin| (origin, lanes)));
    }

    pub(super) fn note_decision(&mut self, decision: Decision) {
        if self.capacity > 0 && decision.lanes != 0 {
            self.decisions.push(decision);
        }
    }

    pub(super) fn note_write(
        &mut self,
        (space, address): Place,
        bytes: u32,
        lane: usize,
        origin: Option<Origin>,
    ) {
        if !self.is_running() {
            return;
        }
        for dword in (0..bytes).step_by(4) {
            let place = (space, address.wrapping_add(dword.into()));
            self.writes.insert(place, Write { origin, lane, address, bytes });
        }
    }

    /// What a read gets its value from, if that is one write or the run's inputs.
    pub(super) fn source(&self, (space, address): Place, bytes: u32) -> Option<Source> {
        let last_write = |start: u64| {
            let write = self.writes.get(&(space, start))?;
            let skipped = address.wrapping_sub(write.address);
            (skipped < write.bytes.into()).then_some((write, skipped as u32))
        };
        let Some((write, skipped)) = last_write(address).or_else(|| last_write(address & !3))
        else {
            let is_input = matches!(space, Space::Global | Space::Image);
            return is_input.then_some(Source::Input(Input::Memory { space, address, bytes }));
        };
        Some(Source::Stored { origin: write.origin?, lane: write.lane, first_bit: 8 * skipped })
    }
}

impl Index<Origin> for Tape {
    type Output = Event;

    fn index(&self, origin: Origin) -> &Event {
        &self.events[origin.index()]
    }
}
