//! Register allocation: coalesce, assign, and spill if that fails. See docs/allocation.md.

mod assign;
mod build;
mod check;
mod constraints;
mod copies;
mod expand;
mod file;
mod occupancy;
mod pinned;
mod problem;
#[cfg(test)]
mod random;
mod range;
mod reuse;
mod rewrite;
mod shadows;
mod spill;
#[cfg(test)]
mod tests;
mod webs;

pub use self::constraints::requires_vcc;

use self::assign::Frame;
use self::file::RegisterFile;
use self::range::State;
use self::rewrite::Item;
use self::spill::Spills;
use self::webs::Webs;
use super::lists::Lists;
use super::liveness::Liveness;
use super::schedule::Schedule;
use super::wave::Function;
use crate::abi::{Bank, Budget, Interface, Role};
use crate::diagnostic::Diagnostic;
use crate::isa::Register;
use crate::machine::{CodeBlock, CodeInst};

/// Why a function got no registers.
#[derive(Debug)]
pub enum AllocationError {
    /// VGPRs have to be spilled, so the function must be lowered again with a `Pseudo::SpillBase`.
    NeedsScratch,
    Refused(Diagnostic),
}

impl From<Diagnostic> for AllocationError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(diagnostic)
    }
}

/// A function whose temps have their places.
pub struct Allocation<'a> {
    function: &'a Function,
    items: Lists<Item<'a>>,
    frame: Frame,
    /// One past the highest register of each bank.
    pub used: Budget,
}

/// The registers that the first round of spilling leaves for reloads and for gaps between tuples.
const FIRST_MARGIN: usize = 4;
/// For how many states a reloaded value is kept, for another use.
const RELOAD_SPAN: State = 6 * problem::STATES_PER_STEP;

/// Stays within `aim` where that takes no spilling. Reusing copies saves moves but takes registers.
pub fn allocate<'a>(
    function: &'a Function,
    liveness: &Liveness,
    schedule: &Schedule,
    aim: Budget,
    reuses_copies: bool,
) -> Result<Allocation<'a>, AllocationError> {
    let file = RegisterFile::of(&function.interface);
    let mut spills = Spills::default();
    let mut margins = [FIRST_MARGIN; 2];
    let mut with_spare_sgpr = false;
    let mut reuse_span = if reuses_copies { State::MAX } else { 0 };
    loop {
        let mut problem = build::build(function, liveness, schedule, &spills);
        if spills.uses_scratch && problem.scratch_from.is_none() {
            return Err(AllocationError::NeedsScratch);
        }
        let (mut webs, pinned) = Webs::coalesce(&mut problem, &file, reuse_span);
        match assign::assign(&problem, &mut webs, &pinned, &file, aim, with_spare_sgpr) {
            Ok(assignment) if assignment.frame.overflow.is_some() && !spills.uses_scratch => {
                spills.uses_scratch = true;
            }
            Ok(assignment) => match rewrite::rewrite(&problem, &assignment, &file) {
                Ok(items) => {
                    return Ok(Allocation {
                        function,
                        items,
                        frame: assignment.frame,
                        used: assignment.used,
                    });
                }
                Err(copies::NoFreeSgpr) => with_spare_sgpr = true,
            },
            Err(_) if reuse_span > 0 => reuse_span = 0,
            Err(bank) => {
                let (size, margin) = (file.registers(bank).count(), &mut margins[bank as usize]);
                if *margin > 2 * size {
                    return Err(AllocationError::Refused(too_few_registers(function, bank, size)));
                }
                let problem = build::build(function, liveness, schedule, &spills);
                spills.relieve(function, &problem, bank, size.saturating_sub(*margin));
                *margin += *margin / 2;
                reuse_span = RELOAD_SPAN;
            }
        }
    }
}

/// How many registers below `aim` the convention lets the function write.
pub fn capacity(interface: &Interface, aim: Budget) -> Budget {
    let count = |register: fn(u16) -> Register, end: u32| {
        (0..end as u16).filter(|&number| interface.role(register(number)) == Role::Free).count()
            as u32
    };
    Budget { sgprs: count(Register::sgpr, aim.sgprs), vgprs: count(Register::vgpr, aim.vgprs) }
}

fn too_few_registers(function: &Function, bank: Bank, size: usize) -> Diagnostic {
    let name = if bank == Bank::Vgpr { "VGPRs" } else { "SGPRs" };
    let message = format!("the function does not fit its {size} {name}, even with spilling");
    Diagnostic::new(function.span, message)
        .with_help("allow it more registers, by a smaller work-group size or fewer waves per EU")
}

impl Allocation<'_> {
    pub fn spills(&self) -> Budget {
        let Frame { lane_slots, scratch_slots, .. } = self.frame;
        Budget { sgprs: lane_slots.saturating_sub(1), vgprs: scratch_slots.saturating_sub(1) }
    }

    /// Confirms, by a method of its own, that every use finds its value.
    pub fn check(&self) -> Result<(), String> {
        check::check(self.function, &self.items)
    }

    /// The instructions, and the bytes of scratch memory that each lane needs in all.
    /// `tidy` gets each block while it is still in the cache.
    pub fn code(&self, tidy: impl FnMut(&mut Vec<CodeInst>)) -> (Vec<CodeBlock>, u32) {
        expand::expand(self.function, &self.items, &self.frame, tidy)
    }
}

/// How often a block runs, roughly.
fn frequency(loop_depth: u32) -> u32 {
    4u32.pow(loop_depth.min(10))
}
