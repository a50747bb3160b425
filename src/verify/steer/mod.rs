//! Finds what a run left untested, and changes its inputs so that the next run tests it.
//!
//! A run's tape is [surveyed](survey) for goals that it attained or narrowly missed. For a missed
//! one, the value that stood in the way becomes a [formula] of the inputs, which is solved by
//! [inverting](inverse) one operation after another.

mod assume;
mod formula;
mod inverse;
mod pilot;
mod survey;

pub(super) use pilot::{Pilot, Worth};

use fastrand::Rng;

use crate::index::BlockId;
use crate::ir::FloatType;
use crate::semantics::{Bits, Domain};
use crate::sim::interpret::tape::{Decision, Origin, Site, Tape};
use crate::sim::world::lanes;

/// Something that the inputs should make happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Goal {
    Edge(BlockId, BlockId),
    /// The site's value reaches an output, and is not zero.
    Shows(Site),
    /// The site's value reaches an output, and is false.
    ShowsFalse(Site),
    /// The site's quotient or remainder reaches an output, and this operand has its top bit set.
    DividesLarge(Site, u8),
}

impl Goal {
    fn is_edge(&self) -> bool {
        matches!(self, Self::Edge(..))
    }
}

/// What a scalar should become.
#[derive(Clone, Copy)]
enum Target {
    Exactly(u128),
    /// Any integer with its top bit set.
    Negative,
    /// Anything but what it is: a float of this format, or an integer.
    Other(Option<FloatType>),
}

impl Target {
    fn is_met(self, before: Bits, now: Bits) -> bool {
        match self {
            Self::Exactly(bits) => now.value() == bits,
            Self::Negative => now.signed() < 0,
            Self::Other(_) => now != before,
        }
    }

    /// One of the values that meet it.
    fn example(self, before: Bits, random: &mut Rng) -> Bits {
        let width = before.width();
        match self {
            Self::Exactly(bits) => Bits::new(width, bits),
            Self::Negative => {
                !Bits::new(width, random.u128(..).unbounded_shr(128 - random.u32(..width)))
            }
            Self::Other(format) => inverse::nudged(before, format, random),
        }
    }
}

/// A change of one value of a run, in one of some lanes.
#[derive(Clone, Copy)]
struct Wish {
    /// None if the value does not depend on the inputs.
    value: Option<Origin>,
    wave: usize,
    lanes: u64,
    target: Target,
    /// The number of events before the value was used.
    time: usize,
}

impl Wish {
    /// The decisions that brought a lane to the value, the latest first.
    fn way(self, tape: &Tape, lane: usize) -> impl Iterator<Item = &Decision> {
        let earlier = tape.decisions.iter().rev().skip_while(move |it| it.time >= self.time);
        earlier.filter(move |it| it.wave == self.wave && lanes::is_active(it.lanes, lane))
    }
}
