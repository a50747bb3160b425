//! Which registers of one bank are occupied in which states.

use std::ops::{BitAnd, BitOr, Not};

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

/// States are grouped so that a long range is quick to mark and to test.
const CHUNK: usize = 32;

#[derive(Clone, Copy, Default)]
struct Chunk {
    /// The registers occupied in some state of the chunk.
    somewhere: Set,
    /// Registers occupied throughout it, which its states do not list.
    throughout: Set,
}

pub struct Occupancy {
    states: Vec<Set>,
    chunks: Vec<Chunk>,
}

impl Occupancy {
    pub fn new(states: State) -> Self {
        let count = (states as usize).div_ceil(CHUNK);
        Self {
            states: vec![Set::default(); states as usize],
            chunks: vec![Chunk::default(); count],
        }
    }

    /// The registers that are occupied anywhere in `range`.
    pub fn during(&self, range: &LiveRange) -> Set {
        let mut occupied = Set::default();
        for_each_piece(range, |chunk, states| {
            occupied = match states.len() {
                CHUNK => occupied | self.chunks[chunk].somewhere,
                _ => self.states[states]
                    .iter()
                    .fold(occupied | self.chunks[chunk].throughout, |all, &it| all | it),
            };
        });
        occupied
    }

    pub fn mark(&mut self, number: usize, range: &LiveRange) {
        let mut register = Set::default();
        register.insert(number);
        for_each_piece(range, |chunk, states| {
            let Chunk { somewhere, throughout } = &mut self.chunks[chunk];
            *somewhere = *somewhere | register;
            match states.len() {
                CHUNK => *throughout = *throughout | register,
                _ => self.states[states].iter_mut().for_each(|state| *state = *state | register),
            }
        });
    }
}

/// Visits the parts of the range that lie in one chunk each.
#[inline]
fn for_each_piece(range: &LiveRange, mut visit: impl FnMut(usize, std::ops::Range<usize>)) {
    for segment in range.segments() {
        let (mut start, end) = (segment.start as usize, segment.end as usize);
        while start < end {
            let stop = end.min((start / CHUNK + 1) * CHUNK);
            visit(start / CHUNK, start..stop);
            start = stop;
        }
    }
}
