//! Which registers of one bank are occupied in which states.

use std::ops::{BitAnd, BitOr, Not, Range};
use std::rc::Rc;

use super::range::{LiveRange, State};

/// A set of the registers of one bank, by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u128; 2]);

impl Set {
    /// The numbers below `end`.
    pub fn below(end: usize) -> Self {
        Self([end, end.saturating_sub(128)].map(|count| !u128::MAX.unbounded_shl(count as u32)))
    }

    /// The numbers that are `phase` more than a multiple of `alignment`, which is 1, 2 or 4.
    pub fn aligned(alignment: u8, phase: u8) -> Self {
        Self([(u128::MAX / ((1 << alignment) - 1)) << phase; 2])
    }

    #[inline]
    pub fn insert(&mut self, number: usize) {
        self.0[number / 128] |= 1 << (number % 128);
    }

    pub fn contains(self, number: usize) -> bool {
        self.0[number / 128] >> (number % 128) & 1 != 0
    }

    pub fn first(self) -> Option<usize> {
        match self.0 {
            [0, 0] => None,
            [0, high] => Some(128 + high.trailing_zeros() as usize),
            [low, _] => Some(low.trailing_zeros() as usize),
        }
    }

    /// Each number less `distance`, which is below 128.
    #[inline]
    pub fn lowered(self, distance: usize) -> Self {
        let [low, high] = self.0;
        Self([low >> distance | high.unbounded_shl(128 - distance as u32), high >> distance])
    }
}

impl BitOr for Set {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl BitAnd for Set {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl Not for Set {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }
}

/// Numbers the moments at which the most segments are live together. Two segments overlap only if
/// they share such a point, and there are several times fewer points than states.
pub struct Points {
    /// By state, the points before it.
    before: Vec<u32>,
}

impl Points {
    /// Only ranges made of these segments may be marked or tested.
    pub fn of(states: State, segments: impl Iterator<Item = Range<State>>) -> Self {
        const STARTS: u32 = 1;
        const ENDS: u32 = 2;
        let mut before = vec![0; states as usize + 1];
        for Range { start, end } in segments {
            before[start as usize] |= STARTS;
            before[end as usize] |= ENDS;
        }
        let (mut count, mut has_grown) = (0, false);
        for entry in &mut before {
            let is_peak = has_grown && *entry & ENDS != 0;
            has_grown = has_grown && !is_peak || *entry & STARTS != 0;
            count += u32::from(is_peak);
            *entry = count;
        }
        Self { before }
    }

    fn count(&self) -> usize {
        self.before.last().map_or(0, |&count| count as usize)
    }

    /// Visits the parts of the range that lie in one chunk each.
    #[inline]
    fn for_each_piece(&self, range: &LiveRange, mut visit: impl FnMut(usize, Range<usize>)) {
        for segment in range.segments() {
            let [mut start, end] =
                [segment.start, segment.end].map(|state| self.before[state as usize] as usize);
            while start < end {
                let stop = end.min((start / CHUNK + 1) * CHUNK);
                visit(start / CHUNK, start..stop);
                start = stop;
            }
        }
    }
}

/// Points are grouped so that a long range is quick to mark and to test.
const CHUNK: usize = 16;

#[derive(Clone, Copy, Default)]
struct Chunk {
    /// The registers occupied at some point of the chunk.
    somewhere: Set,
    /// Registers occupied throughout it, which its points do not list.
    throughout: Set,
}

pub struct Occupancy {
    points: Rc<Points>,
    sets: Vec<Set>,
    chunks: Vec<Chunk>,
}

impl Occupancy {
    pub fn new(points: &Rc<Points>) -> Self {
        Self {
            points: points.clone(),
            sets: vec![Set::default(); points.count()],
            chunks: vec![Chunk::default(); points.count().div_ceil(CHUNK)],
        }
    }

    /// The registers that are occupied anywhere in `range`.
    pub fn during(&self, range: &LiveRange) -> Set {
        let mut occupied = Set::default();
        self.points.for_each_piece(range, |chunk, points| {
            occupied = match points.len() {
                CHUNK => occupied | self.chunks[chunk].somewhere,
                _ => self.sets[points]
                    .iter()
                    .fold(occupied | self.chunks[chunk].throughout, |all, &it| all | it),
            };
        });
        occupied
    }

    pub fn mark(&mut self, number: usize, range: &LiveRange) {
        let mut register = Set::default();
        register.insert(number);
        self.points.for_each_piece(range, |chunk, points| {
            let Chunk { somewhere, throughout } = &mut self.chunks[chunk];
            *somewhere = *somewhere | register;
            match points.len() {
                CHUNK => *throughout = *throughout | register,
                _ => self.sets[points].iter_mut().for_each(|set| *set = *set | register),
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::range::Segment;
    use super::*;

    #[test]
    fn points_keep_every_overlap_and_add_none() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let span = |_| {
                let (start, longest) = (random.u32(..300), 1 << random.u32(1..8));
                start..start + random.u32(1..longest)
            };
            let spans: Vec<_> = (0..200).map(span).collect();
            let range =
                |&Range { start, end }| LiveRange::from_iter([Segment { start, end, value: 0 }]);
            let mut occupancy = Occupancy::new(&Rc::new(Points::of(500, spans.iter().cloned())));
            spans
                .iter()
                .enumerate()
                .for_each(|(number, span)| occupancy.mark(number, &range(span)));
            for span in &spans {
                let occupied = occupancy.during(&range(span));
                for (number, other) in spans.iter().enumerate() {
                    let overlap = span.start < other.end && other.start < span.end;
                    assert_eq!(occupied.contains(number), overlap, "{span:?} and {other:?}");
                }
            }
        }
    }
}
