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

use self::assign::{Assignment, Frame};
use self::file::RegisterFile;
use self::range::State;
use self::rewrite::Item;
use self::spill::Spills;
use self::webs::Webs;
use super::lists::Lists;
use super::liveness::Liveness;
use super::schedule::Schedule;
use super::wave::Function;
use crate::abi::{Bank, Budget, Interface, Role, WAVE_SIZE};
use crate::diagnostic::Diagnostic;
use crate::flat::Pseudo;
use crate::isa::Register;
use crate::machine::{CodeBlock, CodeInst, Op};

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
/// With more values of a bank live at once, no try is made without spilling.
const HOPELESS: usize = 512;
/// For how many states a reloaded value is kept, for another use.
const RELOAD_SPAN: State = 6 * problem::STATES_PER_STEP;

/// What an allocation should try for.
#[derive(Clone, Copy)]
pub struct Goal {
    /// It stays within this where that takes no spilling.
    pub aim: Budget,
    /// The schedule has at least so many values live at once.
    pub least: Budget,
    /// Reusing copies saves moves but takes registers.
    pub reuses_copies: bool,
}

pub fn allocate<'a>(
    function: &'a Function,
    liveness: &Liveness,
    schedule: &Schedule,
    Goal { aim, least, reuses_copies }: Goal,
) -> Result<Allocation<'a>, AllocationError> {
    let file = RegisterFile::of(&function.interface);
    let size = |bank| file.registers(bank).count();
    let mut spills = Spills::default();
    spills.uses_scratch = least.sgprs > size(Bank::Sgpr) as u32 + file.most_holders() * WAVE_SIZE;

    let mut crowded = [(Bank::Sgpr, least.sgprs), (Bank::Vgpr, least.vgprs)]
        .into_iter()
        .find_map(|(bank, live)| (live as usize > HOPELESS).then_some(bank));
    let mut margins = [FIRST_MARGIN; 2];
    let mut with_spare_sgpr = false;
    let mut reuse_span = if reuses_copies { State::MAX } else { 0 };
    loop {
        if spills.uses_scratch && !has_scratch(function) {
            return Err(AllocationError::NeedsScratch);
        }
        let mut problem = build::build(function, liveness, schedule, &spills);
        if let Some(bank) = crowded.take() {
            let (size, margin) = (size(bank), &mut margins[bank as usize]);
            if *margin > 2 * size {
                return Err(AllocationError::Refused(too_few_registers(function, bank, size)));
            }
            spills.relieve(function, &problem, bank, size.saturating_sub(*margin));
            *margin += *margin / 2;
            reuse_span = RELOAD_SPAN;
            continue;
        }
        let (mut webs, pinned) = Webs::coalesce(&mut problem, &file, reuse_span);
        let assignment = assign::assign(&problem, &mut webs, &pinned, &file, aim, with_spare_sgpr);
        drop((webs, pinned));
        match assignment {
            Ok(assignment) if assignment.frame.overflow.is_some() && !spills.uses_scratch => {
                spills.uses_scratch = true;
            }
            Ok(assignment) => match rewrite::rewrite(&problem, &assignment, &file) {
                Ok(items) => {
                    let Assignment { frame, used, .. } = assignment;
                    return Ok(Allocation { function, items, frame, used });
                }
                Err(copies::NoFreeSgpr) => with_spare_sgpr = true,
            },
            Err(_) if reuse_span > 0 => reuse_span = 0,
            Err(bank) => crowded = Some(bank),
        }
    }
}

fn has_scratch(function: &Function) -> bool {
    function.blocks[0].all_insts().any(|inst| inst.op == Op::Pseudo(Pseudo::SpillBase))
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
