//! What is pinned to each register, while coalescing adds to it in any order.

use super::range::{LiveRange, Segment, State};
use crate::isa::Register;

/// A register such as VCC is taken all through a function. Its range is kept in parts of so many
/// states, so that an insertion need not move all that follows.
const PART: State = 1 << 14;

/// By part, and then by register.
#[derive(Default)]
pub struct Pinned(Vec<LiveRange>);

impl Pinned {
    pub fn new(states: State) -> Self {
        Self(vec![LiveRange::default(); (states / PART + 1) as usize * Register::COUNT])
    }

    pub fn conflicts_with(&self, register: Register, range: &LiveRange) -> bool {
        pieces(register, range).any(|(part, piece)| self.0[part].conflicts_with_segment(piece))
    }

    pub fn add(&mut self, register: Register, range: &LiveRange) {
        pieces(register, range).for_each(|(part, piece)| self.0[part].insert(piece));
    }

    /// By register.
    pub fn into_ranges(mut self) -> Vec<LiveRange> {
        for (index, part) in self.0.split_off(Register::COUNT).iter().enumerate() {
            part.segments().iter().for_each(|&it| self.0[index % Register::COUNT].insert(it));
        }
        self.0
    }
}

fn pieces(register: Register, range: &LiveRange) -> impl Iterator<Item = (usize, Segment)> {
    range.segments().iter().flat_map(move |&Segment { start, end, value }| {
        (start / PART..end.div_ceil(PART)).map(move |part| {
            let (start, end) = (start.max(part * PART), end.min((part + 1) * PART));
            (part as usize * Register::COUNT + register.index(), Segment { start, end, value })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_act_as_one_range() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut pinned, mut whole) = (Pinned::new(9 * PART), LiveRange::default());
        for _ in 0..300 {
            let (start, longest) = (random.u32(..64) * PART / 8, 2 << random.u32(..14));
            let (end, value) = (start + random.u32(1..longest), random.u32(..2));
            let range = LiveRange::from_iter([Segment { start, end, value }]);
            let conflicts = whole.conflicts_with(&range);
            assert_eq!(pinned.conflicts_with(Register::VCC, &range), conflicts);
            if !conflicts {
                pinned.add(Register::VCC, &range);
                whole.absorb(range);
            }
        }
        assert_eq!(pinned.into_ranges()[Register::VCC.index()].segments(), whole.segments());
    }
}
