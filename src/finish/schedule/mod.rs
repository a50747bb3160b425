//! Scheduling within blocks: first for few registers, then for latency within a limit on them.

mod latency;

mod natural;
mod pressure;
mod region;
mod timeline;

use self::natural::Successions;
use self::region::{Pressure, Region};
use self::timeline::Timeline;
use super::lists::Lists;
use super::liveness::Liveness;
use super::wave::Function;
use crate::abi::Budget;
use crate::cost::Model;
use crate::index::BlockId;

/// For each block, the indices of its instructions in the order in which they run.
pub struct Schedule {
    orders: Lists<u32>,
    /// The modelled cycles in which a wave issues its instructions, weighted by loop depth.
    pub cycles: u64,
    /// The same, with the stalls of a lone wave.
    pub latency: u64,
    /// Some load could not be taken early, for want of registers.
    pub is_cramped: bool,
}

impl Schedule {
    pub fn order(&self, block: BlockId) -> &[u32] {
        self.orders.get(block.0)
    }
}

/// Makes schedules of one function for different limits.
pub struct Scheduler {
    blocks: Vec<Orders>,
    /// As it is on entry.
    timeline: Timeline,
}

struct Orders {
    region: Region,
    /// How often the block runs.
    weight: u64,
    natural: (Vec<u32>, Pressure),
    /// Only if the natural order needs more registers than are free of cost.
    lean: Option<(Vec<u32>, Pressure)>,
}

fn pressure_of(budget: Budget) -> Pressure {
    [budget.sgprs as i32, budget.vgprs as i32]
}

fn exceeds(peak: Pressure, limit: Pressure) -> bool {
    pressure::higher(peak, limit) != limit
}

impl Scheduler {
    /// Registers up to `free` cost nothing.
    pub fn new(function: &Function, liveness: &Liveness, model: &Model, free: Budget) -> Self {
        let successions = Successions::of(function);
        let mut builder = region::Builder::new(function, liveness, model);
        let free = pressure_of(free);
        // SGPRs limit occupancy far more gently.
        let excess =
            |peak: Pressure| ((peak[0] - free[0]).max(0) + 4 * (peak[1] - free[1]).max(0)) as u32;
        let blocks = (0..function.blocks.len()).map(|block| {
            let mut region = builder.region(BlockId::new(block));
            let mut wishes = successions.wishes(&builder, &region);
            natural::turns_in_vcc(
                &function.blocks[block],
                &builder,
                &region,
                function.interface.target,
                &mut wishes,
            );
            natural::deciding_comparison_last(&function.blocks[block], &region, &mut wishes);
            let order = natural::order(&mut region, &wishes);
            region.seal();
            let peak = pressure::peak(&region, &order);
            let lean =
                exceeds(peak, free).then(|| pressure::lean_order(&region, &order, peak, excess));
            Orders {
                region,
                weight: model.loop_weight(function.blocks[block].loop_depth),
                natural: (order, peak),
                lean,
            }
        });
        Self { blocks: blocks.collect(), timeline: Timeline::new(model, function.temps.len()) }
    }

    /// The fewest registers that a schedule was found for.
    pub fn least_registers(&self) -> Budget {
        let peaks = self.blocks.iter().map(|block| block.lean.as_ref().unwrap_or(&block.natural).1);
        let [sgprs, vgprs] = peaks.fold([0; 2], pressure::higher).map(|peak| peak as u32);
        Budget { sgprs, vgprs }
    }

    pub fn schedule(&self, limit: Budget, prefers_lean: bool) -> Schedule {
        let (limit, mut timeline) = (pressure_of(limit), self.timeline.clone());
        let mut schedule =
            Schedule { orders: Lists::default(), cycles: 0, latency: 0, is_cramped: false };
        for Orders { region, weight, natural, lean } in &self.blocks {
            let lean = lean.as_ref().filter(|_| prefers_lean || exceeds(natural.1, limit));
            let before = timeline.elapsed();
            let (order, is_cramped) =
                latency::order(region, &lean.unwrap_or(natural).0, limit, &mut timeline);
            let [cycles, latency] =
                [0, 1].map(|index| weight * u64::from(timeline.elapsed()[index] - before[index]));
            (schedule.cycles, schedule.latency) =
                (schedule.cycles + cycles, schedule.latency + latency);
            schedule.is_cramped |= is_cramped;
            schedule
                .orders
                .items
                .extend(order.iter().flat_map(|&task| region.tasks[task as usize].insts.clone()));
            schedule.orders.close();
        }
        schedule
    }
}
