//! Why the simulator stops where hardware would go wrong in silence.

use std::fmt;

use crate::isa::Register;
use crate::sim::world::OutOfBounds;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("{register} is used before the {counter} wait for its load")]
    Unwaited { register: Register, counter: &'static str },
    #[error("{0} is overwritten before the expcnt wait for the instruction that reads it")]
    StillRead(Register),
    #[error("{needed} wait states must follow {after}, and {found} do")]
    Hazard { after: &'static str, needed: u64, found: u64 },
    #[error("{0} is both read and written in one memory clause, which XNACK may replay")]
    UnsafeClause(Register),
    #[error("{used} {bank}s are needed, and the object declares {declared}")]
    Undeclared { bank: &'static str, used: u32, declared: u32 },
    #[error("the store to {0:#x} overlaps a scalar load that is still in flight")]
    ScalarLoadInFlight(u64),
    #[error(transparent)]
    OutOfBounds(#[from] OutOfBounds),
    #[error("offset {offset:#x} lies beyond the {limit} bytes of {memory}")]
    BeyondLimit { memory: &'static str, offset: u64, limit: u32 },
    #[error("the LDS address {address:#x} is not a multiple of {alignment}")]
    Misaligned { address: u32, alignment: u32 },
    #[error("GFX8 range-checks a scratch offset before adding the immediate, and it is negative")]
    NegativeScratchOffset,
    #[error("a flat access picks its memory before adding the immediate, which leads into another")]
    FlatAperture,
    #[error("FLAT_SCRATCH does not point at the wave's private memory")]
    FlatScratch,
    #[error("there is no valid instruction here")]
    NoInstruction,
    #[error("the program traps")]
    Trap,
    #[error("the run has not ended after {0} instructions")]
    StepLimit(u64),
    #[error("the simulator does not model {0}")]
    Unsupported(&'static str),
    #[error("{0}")]
    Convention(String),
}

impl Cause {
    pub(super) fn in_lane(self, lane: usize) -> Box<Stop> {
        Box::new(Stop { cause: self, lane: Some(lane) })
    }
}

/// A fault that does not know its instruction yet.
pub(super) struct Stop {
    pub cause: Cause,
    pub lane: Option<usize>,
}

pub(super) type Step<T = ()> = Result<T, Box<Stop>>;

impl From<Cause> for Box<Stop> {
    fn from(cause: Cause) -> Self {
        Box::new(Stop { cause, lane: None })
    }
}

/// A cause, with the instruction and lane at which it arose.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    pub cause: Cause,
    /// The function, the offset in it, and the instruction.
    pub place: String,
    pub wave: usize,
    /// `None` where the fault is the whole wave's.
    pub lane: Option<usize>,
}

impl Fault {
    /// Whether the simulator is to blame, rather than the code.
    pub fn is_unsupported(&self) -> bool {
        matches!(self.cause, Cause::Unsupported(_))
    }

    pub fn is_trap(&self) -> bool {
        self.cause == Cause::Trap
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (at {}, wave {}", self.cause, self.place, self.wave)?;
        match self.lane {
            Some(lane) => write!(f, ", lane {lane})"),
            None => write!(f, ")"),
        }
    }
}
