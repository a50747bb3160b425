//! Finds the bytes that work-items access without an order between them.
//!
//! LLVM gives a load that races an undefined value. One run finds the races, and the next leaves
//! those values open.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Place;

/// One work-item's access to one byte.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub item: usize,
    /// The number of barriers before it.
    pub epoch: u32,
    pub reads: bool,
    pub written: Option<u8>,
    /// Some of the written bits are left open.
    pub is_vague: bool,
    /// For an atomic access: the lanes that make it together, one after the other.
    pub together: Option<u64>,
    pub promise: Promise,
}

/// What the IR says of the bytes that a load reads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Promise {
    #[default]
    None,
    /// Nothing has written them yet. A later store may.
    Unwritten,
    /// Nothing ever writes them.
    Invariant,
}

impl Touch {
    fn may_write_otherwise(&self, other: &Self) -> bool {
        self.written != other.written || self.is_vague || other.is_vague
    }

    /// Atomics of one wave keep their order, unless they lie on the two sides of a branch.
    fn is_ordered_with(&self, other: &Self) -> bool {
        let same_wave = self.item / 64 == other.item / 64;
        self.item == other.item
            || self
                .together
                .zip(other.together)
                .is_some_and(|(one, other)| !same_wave || one & other != 0)
    }
}

/// The first access of a kind, and a later one by another work-item.
#[derive(Default)]
struct Samples([Option<Touch>; 2]);

impl Samples {
    fn add(&mut self, touch: Touch) {
        let is_second =
            self.0[0].is_some_and(|first| first.epoch == touch.epoch && first.item != touch.item);
        self.0[usize::from(is_second)] = Some(touch);
    }

    fn racing(&self, touch: &Touch) -> impl Iterator<Item = &Touch> {
        self.0
            .iter()
            .flatten()
            .filter(|other| other.epoch == touch.epoch && !other.is_ordered_with(touch))
    }
}

#[derive(Default)]
struct History {
    reads: Samples,
    writes: Samples,
    is_invariant: bool,
    is_written: bool,
}

#[derive(Default)]
pub struct Races {
    histories: FxHashMap<Place, History>,
    /// By epoch: the bytes that are read while another work-item writes them.
    raced: FxHashSet<(u32, Place)>,
    /// By epoch: the bytes to which two work-items write different values.
    contested: FxHashSet<(u32, Place)>,
    breaks_invariance: bool,
}

impl Races {
    /// The number of racing bytes found so far.
    pub fn count(&self) -> usize {
        self.raced.len() + self.contested.len()
    }

    /// Whether a byte was written that the IR says is constant, or not yet written.
    pub fn breaks_invariance(&self) -> bool {
        self.breaks_invariance
    }

    /// Prepares for another run of the same inputs.
    pub fn rewind(&mut self) {
        self.histories.clear();
    }

    /// Notes an access, and says whether what it reads or leaves in memory is uncertain.
    pub(super) fn note(&mut self, place: Place, touch: Touch) -> bool {
        let (history, key) = (self.histories.entry(place).or_default(), (touch.epoch, place));
        let is_write = touch.written.is_some();
        if touch.reads && history.writes.racing(&touch).next().is_some()
            || is_write && history.reads.racing(&touch).next().is_some()
        {
            self.raced.insert(key);
        }
        if is_write && history.writes.racing(&touch).any(|other| other.may_write_otherwise(&touch))
        {
            self.contested.insert(key);
        }
        if touch.reads {
            history.reads.add(touch);
        }
        if is_write {
            history.writes.add(touch);
        }
        self.breaks_invariance |= touch.promise == Promise::Unwritten && history.is_written;
        history.is_invariant |= touch.promise == Promise::Invariant;
        history.is_written |= is_write;
        self.breaks_invariance |= history.is_invariant && history.is_written;
        touch.reads && self.raced.contains(&key) || is_write && self.contested.contains(&key)
    }
}
