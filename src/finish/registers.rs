//! From explicit masks to physical registers: finds the best occupancy, and a schedule within it.

use super::allocate::{Allocation, AllocationError, Goal, allocate, capacity};
use super::liveness::Liveness;
use super::schedule::{Schedule, Scheduler};
use super::wave::Function;
use super::{moves, prepare, shrink};
use crate::abi::{Budget, Interface, MAX_SCRATCH_BYTES};
use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::isa::{Instruction, Register, Target};
use crate::machine::{Code, CodeBlock, Usage};

/// The choices that scheduling and allocation leave open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Gives up this many waves, for registers that hide latency.
    pub waves_given_up: u32,
    /// Starts from the order that needs the fewest registers, even where selection's would fit.
    pub prefers_lean_order: bool,
}

impl Options {
    /// What a search should try. The first is the default.
    pub const VARIANTS: [Self; 3] = [
        Self { waves_given_up: 0, prefers_lean_order: false },
        Self { waves_given_up: 0, prefers_lean_order: true },
        Self { waves_given_up: 1, prefers_lean_order: false },
    ];
}

/// The SGPRs that a schedule leaves for copies and for gaps between tuples.
const SGPR_SLACK: u32 = 4;
/// Fewer waves than this are never chosen for latency: too little would overlap their stalls.
const FEWEST_CHOSEN_WAVES: u32 = 4;
/// How often the limit is lowered by what the allocation overshot, before nothing is taken early.
const RETRIES: u32 = 3;

/// Keeps the blocks, and ends each with every jump spelled out.
pub fn assign(
    mut function: Function,
    model: &Model,
    options: &Options,
) -> Result<Code, AllocationError> {
    prepare::prepare(&mut function);
    let plan = Plan::of(&function, model);
    let allocation = Search { function: &function, plan: &plan, options }.run()?;
    if cfg!(debug_assertions) {
        let fault = |why| {
            Diagnostic::new(function.span, format!("internal error in register allocation: {why}"))
        };
        allocation.check().map_err(|why| AllocationError::Refused(fault(why)))?;
    }
    let (blocks, usage, scratch_bytes) = write(&allocation, &function.interface);
    if scratch_bytes > MAX_SCRATCH_BYTES {
        let message = format!(
            "private variables, arguments and spills take {scratch_bytes} bytes of scratch memory, \
             of at most {MAX_SCRATCH_BYTES}"
        );
        return Err(Diagnostic::new(function.span, message).into());
    }
    Ok(Code { interface: Interface { scratch_bytes, ..function.interface }, blocks, usage })
}

/// Also gives the bytes of scratch memory.
fn write(allocation: &Allocation, interface: &Interface) -> (Vec<CodeBlock>, Usage, u32) {
    let Budget { sgprs, vgprs } = extent(interface.results.iter().copied());
    let Budget { sgprs: spilled_sgprs, vgprs: spilled_vgprs } = allocation.spills();
    let mut usage = Usage { sgprs, vgprs, vcc: false, spilled_sgprs, spilled_vgprs };
    let mut simplifier = moves::Simplifier::new();
    let (mut blocks, scratch_bytes) = allocation.code(|insts| {
        simplifier.block(insts);
        shrink::shrink(insts, interface.target);
        insts.iter().for_each(|inst| add_usage(&mut usage, &inst.instruction, interface.target));
    });
    simplifier.finish(&mut blocks);
    (blocks, usage, scratch_bytes)
}

/// What every attempt at a function starts from.
struct Plan {
    liveness: Liveness,
    scheduler: Scheduler,
    least: Budget,
    /// The most waves that so many registers allow, or `None` if some have to be spilled.
    most_waves: Option<u32>,
}

impl Plan {
    fn of(function: &Function, model: &Model) -> Self {
        let (interface, liveness) = (&function.interface, Liveness::of(function));
        let inputs = function.inputs.iter().map(|&(_, register)| register);
        let ceiling = waves(interface, extent(inputs.chain(interface.results.iter().copied())));
        let capacity = |waves| capacity(interface, aim(interface, waves));
        let scheduler = Scheduler::new(function, &liveness, model, capacity(ceiling));
        let least = scheduler.least_registers();
        let most_waves = (1..=ceiling).rev().find(|&waves| {
            let Budget { sgprs, vgprs } = capacity(waves);
            least.sgprs <= sgprs && least.vgprs <= vgprs
        });
        Self { liveness, scheduler, least, most_waves }
    }
}

struct Search<'a> {
    function: &'a Function,
    plan: &'a Plan,
    options: &'a Options,
}

impl<'a> Search<'a> {
    fn run(&self) -> Result<Allocation<'a>, AllocationError> {
        let least = self.plan.least;
        let Some(most) = self.plan.most_waves else {
            let waves = self.waves_when_spilling(least);
            let Budget { sgprs, vgprs } = self.room(waves);
            let limit = Budget {
                sgprs: sgprs.saturating_sub(2 * SGPR_SLACK),
                vgprs: vgprs.saturating_sub(4),
            };
            return self.attempt(waves, &self.schedule(limit), false);
        };
        let (wanted, schedule) =
            self.choose_waves(most.saturating_sub(self.options.waves_given_up).max(1));
        let best = self.strive(wanted, &schedule, least);
        match self.rank(&best) {
            reached if reached == 0 || reached >= wanted => best,
            // The registers of the lower occupancy might as well be used.
            reached => Some(self.attempt(reached, &self.schedule(self.room(reached)), true))
                .filter(|it| self.rank(it) >= reached)
                .unwrap_or(best),
        }
    }

    /// Gives up waves where the registers save much more in waits and stalls.
    fn choose_waves(&self, most: u32) -> (u32, Schedule) {
        let mut best = (most, self.schedule(self.room(most)));
        for waves in [most * 4 / 5, most / 2] {
            let is_worth_trying = best.1.is_cramped
                && waves >= FEWEST_CHOSEN_WAVES
                && self.room(waves) != self.room(best.0);
            let bar = merit(best.0, best.1.cycles, best.1.latency);
            if is_worth_trying && merit(waves, best.1.cycles, best.1.cycles) > bar {
                let next = self.schedule(self.room(waves));
                if merit(waves, next.cycles, next.latency) > bar {
                    best = (waves, next);
                }
            }
        }
        best
    }

    fn schedule(&self, limit: Budget) -> Schedule {
        self.plan.scheduler.schedule(limit, self.options.prefers_lean_order)
    }

    /// Schedules for ever fewer registers, until the allocation has room for `wanted` waves.
    fn strive(
        &self,
        wanted: u32,
        first: &Schedule,
        least: Budget,
    ) -> Result<Allocation<'a>, AllocationError> {
        let (aim, mut limit) = (aim(&self.function.interface, wanted), self.room(wanted));
        let mut best = self.attempt(wanted, first, true);
        let mut used = best.as_ref().ok().map(|it| it.used);
        for retry in 1..=RETRIES {
            if self.rank(&best) >= wanted {
                break;
            }
            // A spill does not tell by how much the registers were missed.
            let over = used
                .filter(|it| it.sgprs > aim.sgprs || it.vgprs > aim.vgprs)
                .unwrap_or(Budget { sgprs: aim.sgprs + SGPR_SLACK, vgprs: aim.vgprs + 2 });
            let lowered = Budget {
                sgprs: lower(limit.sgprs, over.sgprs.saturating_sub(aim.sgprs), least.sgprs, retry),
                vgprs: lower(limit.vgprs, over.vgprs.saturating_sub(aim.vgprs), least.vgprs, retry),
            };
            if std::mem::replace(&mut limit, lowered) == lowered {
                break;
            }
            let next = self.attempt(wanted, &self.schedule(limit), false);
            used = next.as_ref().ok().map(|it| it.used);
            if self.rank(&next) > self.rank(&best) {
                best = next;
            }
        }
        best
    }

    fn room(&self, waves: u32) -> Budget {
        room(&self.function.interface, waves)
    }

    /// A bank that has to be spilled does not excuse the other from its limit.
    fn waves_when_spilling(&self, least: Budget) -> u32 {
        let interface = &self.function.interface;
        waves(interface, Budget { sgprs: interface.budget.sgprs, vgprs: least.vgprs.min(256) + 4 })
            .max(1)
    }

    fn attempt(
        &self,
        waves: u32,
        schedule: &Schedule,
        reuses_copies: bool,
    ) -> Result<Allocation<'a>, AllocationError> {
        let goal = Goal {
            aim: aim(&self.function.interface, waves),
            least: self.plan.least,
            reuses_copies,
        };
        allocate(self.function, &self.plan.liveness, schedule, goal)
    }

    /// Its waves, or 0 if it spills or fails.
    fn rank(&self, outcome: &Result<Allocation, AllocationError>) -> u32 {
        let unspilled =
            outcome.as_ref().ok().filter(|it| it.spills() == Budget { sgprs: 0, vgprs: 0 });
        unspilled.map_or(0, |it| waves(&self.function.interface, it.used))
    }
}

/// A share of the waves is worth the same share of the latency, or a third of it in cycles.
fn merit(waves: u32, cycles: u64, latency: u64) -> f64 {
    let [cycles, latency] = [cycles, latency].map(|it| it.max(1) as f64);
    f64::from(waves) / (cycles * cycles * cycles * latency)
}

/// One bank's limit for a retry, after an allocation that took `excess` registers too many.
fn lower(limit: u32, excess: u32, least: u32, retry: u32) -> u32 {
    match excess {
        0 => limit,
        _ if retry == RETRIES || limit <= least => 0,
        _ => limit.saturating_sub((excess + 1) * retry).max(least),
    }
}

/// The most registers with which `waves` waves fit.
fn aim(interface: &Interface, waves: u32) -> Budget {
    Budget {
        sgprs: interface.target.max_sgprs(waves).min(interface.budget.sgprs),
        vgprs: interface.target.max_vgprs(waves).min(interface.budget.vgprs),
    }
}

/// What a schedule for so many waves may keep live.
fn room(interface: &Interface, waves: u32) -> Budget {
    let room = capacity(interface, aim(interface, waves));
    Budget { sgprs: room.sgprs.saturating_sub(SGPR_SLACK), ..room }
}

fn waves(interface: &Interface, used: Budget) -> u32 {
    let target = interface.target;
    let fits = |&waves: &u32| {
        used.sgprs <= target.max_sgprs(waves) && used.vgprs <= target.max_vgprs(waves)
    };
    (1..=Target::MAX_WAVES).rev().find(fits).unwrap_or(1)
}

/// One past the highest of each bank.
fn extent(registers: impl Iterator<Item = Register>) -> Budget {
    let mut extent = Budget { sgprs: 0, vgprs: 0 };
    for register in registers.filter(|it| it.is_sgpr() || it.is_vgpr()) {
        let end = if register.is_vgpr() { &mut extent.vgprs } else { &mut extent.sgprs };
        *end = (*end).max(u32::from(register.number()) + 1);
    }
    extent
}

fn add_usage(usage: &mut Usage, instruction: &Instruction, target: Target) {
    let operands = instruction.defs.iter().chain(&instruction.sources);
    let last_registers =
        operands.filter_map(|operand| Some(Register(operand.indices().next_back()? as u16)));
    let Budget { sgprs, vgprs } = extent(
        last_registers.inspect(|&it| usage.vcc |= it == Register::VCC || it == Register::VCC_HI),
    );
    usage.sgprs = usage.sgprs.max(sgprs);
    usage.vgprs = usage.vgprs.max(vgprs).max(instruction.miscounted_vgprs(target).unwrap_or(0));
}
