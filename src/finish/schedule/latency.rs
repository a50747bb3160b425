//! Hides latency, by taking tasks ahead of their place in a base order.
//!
//! A task is taken early only if the rest of the base order still fits the register limit, so the
//! result never needs more registers than the limit or the base order does.

use super::pressure;
use super::region::{Pressure, Region};
use super::timeline::{Arrivals, Timeline, WAIT_REACH, later};
use crate::finish::lists::Lists;
use crate::isa::Unit;

/// How far ahead of the first open position a task may be taken from.
const WINDOW: usize = 384;
/// How many tasks that do not fit are looked at in one search.
const TRIES: usize = 6;
/// The most registers kept back for loads that come earlier in the base order.
const RESERVE: i32 = 4;

/// In the order of urgency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// A load that takes long, or that another depends on.
    Critical,
    /// Any other load, or one of a few tasks that a load depends on.
    Prompt,
    /// A load depends on it, or its user must keep a long distance.
    Feeder,
    Other,
}

const URGENT: [Role; 3] = [Role::Critical, Role::Prompt, Role::Feeder];
/// How many tasks count as few.
const FEW: u32 = 6;

/// A task, by its position in the base order.
#[derive(Clone, Copy)]
struct Slot {
    role: Role,
    feeds_load: bool,
    /// About how many tasks compute its operands, if they are few.
    cone: u32,
    blockers: u32,
    is_taken: bool,
    /// When the loads that it reads arrive.
    needs: Arrivals,
    arrivals: Arrivals,
    /// How many instructions must have been issued, to spare it nops.
    earliest: u32,
}

#[derive(Clone)]
struct Positions(Vec<u64>);

impl Positions {
    fn flip(&mut self, position: usize) {
        self.0[position / 64] ^= 1 << (position % 64);
    }

    /// Those in about the window from `start`, below which there are none.
    fn within_window(&self, start: usize) -> impl Iterator<Item = usize> {
        let words = self.0[start / 64..].iter().zip(start / 64..).take(WINDOW / 64);
        words.flat_map(|(&word, index): (_, usize)| {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            rest.take_while(|&word| word != 0)
                .map(move |word| 64 * index + word.trailing_zeros() as usize)
        })
    }
}

/// Also tells whether some load was not taken early for want of registers.
pub fn order(
    region: &Region,
    base: &[u32],
    limit: Pressure,
    timeline: &mut Timeline,
) -> (Vec<u32>, bool) {
    if base.is_empty() {
        return (Vec::new(), false);
    }
    let mut scheduler = Scheduler::new(region, base, limit, timeline);
    let mut order = Vec::with_capacity(base.len());
    while scheduler.cursor < base.len() {
        let position = scheduler.choose();
        scheduler.take(position);
        order.push(base[position]);
    }
    for value in region.values.iter().filter(|value| value.outlives_block) {
        if let Some(maker) = value.maker {
            *scheduler.timeline.carried(value) =
                scheduler.slots[scheduler.positions[maker as usize] as usize].arrivals;
        }
    }
    (order, scheduler.is_cramped)
}

fn slots(region: &Region, base: &[u32], positions: &[u32], timeline: &mut Timeline) -> Vec<Slot> {
    let position = |task: u32| positions[task as usize] as usize;
    let mut slots: Vec<Slot> = Vec::with_capacity(base.len());
    for &task in base {
        let (mut needs, mut cone) = ([0; 2], 0);
        for (_, value) in region.reads(task) {
            needs = later(needs, *timeline.carried(value));
            cone += value.maker.map_or(0, |maker| slots[position(maker)].cone.min(FEW) + 1);
        }
        slots.push(Slot {
            role: Role::Other,
            feeds_load: false,
            cone,
            blockers: region.predecessors.get(task).len() as u32,
            is_taken: false,
            needs,
            arrivals: [0; 2],
            earliest: region.tasks[task as usize].avoids_start.into(),
        });
    }
    for (at, &task) in base.iter().enumerate().rev() {
        let (mut role, mut feeds_load) = (Role::Other, false);
        for edge in region.successors.get(task) {
            let (next, unit) =
                (&slots[position(edge.task)], region.tasks[edge.task as usize].loads_from);
            feeds_load |= next.feeds_load || unit.is_some();
            role = role.min(match unit {
                Some(unit)
                    if edge.carries_value && (unit == Unit::ScalarMemory || next.cone <= FEW) =>
                {
                    Role::Prompt
                }
                None if edge.gap <= 2 && (edge.carries_value || next.role != Role::Prompt) => {
                    next.role
                }
                _ => Role::Feeder,
            });
        }
        slots[at].feeds_load = feeds_load;
        slots[at].role = match region.tasks[task as usize].loads_from {
            Some(unit) if feeds_load || unit == Unit::VectorMemory => Role::Critical,
            Some(_) => Role::Prompt,
            None => role,
        };
    }
    slots
}

struct Scheduler<'a> {
    region: &'a Region,
    base: &'a [u32],
    limit: Pressure,
    /// By task.
    positions: Vec<u32>,
    slots: Vec<Slot>,
    /// By value: the positions of its readers.
    readers: Lists<u32>,
    /// By bank: what is live before each position, and at the end, if the rest follows in order.
    profile: [Vec<i32>; 2],
    /// The first position not yet taken.
    cursor: usize,
    /// By role.
    ready: [Positions; 4],
    open_loads: Positions,
    timeline: &'a mut Timeline,
    /// Scalar and LDS loads have run out of registers. Each would need a wait of its own if they
    /// were issued as registers come free, so they are held back until one of them is due.
    is_batch_closed: bool,
    is_cramped: bool,
}

impl<'a> Scheduler<'a> {
    fn new(
        region: &'a Region,
        base: &'a [u32],
        limit: Pressure,
        timeline: &'a mut Timeline,
    ) -> Self {
        let mut positions = vec![0; base.len()];
        base.iter().zip(0..).for_each(|(&task, position)| positions[task as usize] = position);
        let slots = slots(region, base, &positions, timeline);
        let mut open_loads = Positions(vec![0; base.len().div_ceil(64)]);
        let mut ready: [_; 4] = std::array::from_fn(|_| open_loads.clone());
        for (position, (slot, &task)) in slots.iter().zip(base).enumerate() {
            if slot.blockers == 0 {
                ready[slot.role as usize].flip(position);
            }
            if region.tasks[task as usize].loads_from.is_some() {
                open_loads.flip(position);
            }
        }
        let reads = base
            .iter()
            .zip(0..)
            .flat_map(|(&task, at)| region.reads.get(task).iter().map(move |&it| (it, at)));
        let (sgprs, vgprs) = std::iter::once(region.entry)
            .chain(pressure::profile(region, base))
            .map(<(_, _)>::from)
            .unzip();
        Self {
            region,
            base,
            limit,
            positions,
            slots,
            readers: Lists::of(region.values.len(), reads),
            profile: [sgprs, vgprs],
            cursor: 0,
            ready,
            open_loads,
            timeline,
            is_batch_closed: false,
            is_cramped: false,
        }
    }

    fn unit(&self, position: usize) -> Option<Unit> {
        self.region.tasks[self.base[position] as usize].loads_from
    }

    fn is_batched(&self, position: usize) -> bool {
        matches!(self.unit(position), Some(Unit::ScalarMemory | Unit::Lds))
    }

    fn stall(&self, position: usize) -> Option<u32> {
        self.timeline.stall(self.slots[position].needs)
    }

    fn choose(&mut self) -> usize {
        let cursor = self.cursor;
        self.is_batch_closed &= !self.is_batched(cursor);
        let is_clear = |this: &Self, at: usize| this.slots[at].earliest <= this.timeline.issued;
        let runs_now = |this: &Self, at| is_clear(this, at) && this.stall(at).is_none();
        let has_arrived = |this: &Self, at| is_clear(this, at) && this.stall(at) == Some(0);
        let (is_waiting, is_in_flight) =
            (self.timeline.has_pending(), self.timeline.has_in_flight());
        if let Some(position) = self.first(&URGENT, runs_now) {
            return position;
        }
        if let Some(position) = is_waiting.then(|| self.first(&URGENT, has_arrived)).flatten() {
            return position;
        }
        if runs_now(self, cursor) || !is_in_flight && has_arrived(self, cursor) {
            return cursor;
        }
        let filler = self
            .first(&[Role::Other], runs_now)
            .or_else(|| self.first(&[Role::Other], has_arrived));
        filler.unwrap_or_else(|| self.soonest())
    }

    /// The first ready task of one of the roles that passes `test` and fits.
    fn first(&mut self, roles: &[Role], test: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let (mut closes_batch, mut is_cramped) = (false, false);
        let found = roles.iter().find_map(|&role| {
            let ready = self.ready[role as usize].within_window(self.cursor);
            ready.filter(|&at| test(self, at) && !self.is_held_back(at)).take(TRIES).find(|&at| {
                let fits = self.fits(at);
                closes_batch |= !fits && self.is_batched(at);
                is_cramped |= !fits && self.unit(at).is_some();
                fits
            })
        });
        self.is_batch_closed |= closes_batch && !found.is_some_and(|at| self.is_batched(at));
        self.is_cramped |= is_cramped;
        found
    }

    fn is_held_back(&self, position: usize) -> bool {
        self.is_batch_closed && self.is_batched(position) && !self.slots[position].feeds_load
    }

    /// The task to stall for.
    fn soonest(&self) -> usize {
        let start = |at: usize| {
            self.stall(at).unwrap_or(0).max(self.timeline.padding(self.slots[at].earliest))
        };
        let mut best = (start(self.cursor), self.cursor);
        for role in URGENT.into_iter().chain([Role::Other]) {
            // A stall of a few cycles more is better than a wait more.
            let bar = best.0.saturating_sub(if role == Role::Other { WAIT_REACH } else { 0 });
            let sooner =
                self.ready[role as usize].within_window(self.cursor).filter(|&at| start(at) < bar);
            let fitting = sooner.take(TRIES).filter(|&at| !self.is_held_back(at) && self.fits(at));
            best = fitting.map(|at| (start(at), at)).min().unwrap_or(best);
        }
        best.1
    }

    /// If the task at `position` is the last open reader of `value`: the first position before
    /// which the value would be dead, were the task taken now.
    fn dead_from(&self, value: u32, position: usize) -> Option<usize> {
        let readers = self.readers.get(value).iter().rev().map(|&at| at as usize);
        let mut open =
            readers.take_while(|&at| at >= self.cursor).filter(|&at| !self.slots[at].is_taken);
        (open.next() == Some(position)).then(|| open.next().map_or(self.cursor, |at| at + 1))
    }

    /// The values that the task is the last to read: bank, weight and [`Self::dead_from`].
    fn last_reads(&self, position: usize) -> impl Iterator<Item = (usize, i32, usize)> {
        let reads =
            self.region.reads(self.base[position]).filter(|(_, value)| !value.outlives_block);
        reads.filter_map(move |(index, value)| {
            Some((value.bank as usize, value.weight, self.dead_from(index, position)?))
        })
    }

    fn fits(&self, position: usize) -> bool {
        if position == self.cursor {
            return true;
        }
        let mut growth = self.region.tasks[self.base[position] as usize].results;
        for (bank, weight, _) in self.last_reads(position).filter(|&(.., from)| from == self.cursor)
        {
            growth[bank] -= weight;
        }
        (0..2).filter(|&bank| growth[bank] > 0).all(|bank| {
            let peak = self.profile[bank][self.cursor..=position].iter().fold(0, |a, &b| a.max(b));
            let room = self.limit[bank] - peak - growth[bank];
            room >= RESERVE || room >= 0 && room >= self.earlier_loads(position, bank)
        })
    }

    /// The registers that the open loads before `position` would need, to be taken early.
    fn earlier_loads(&self, position: usize, bank: usize) -> i32 {
        let earlier = self.open_loads.within_window(self.cursor).take_while(|&at| at < position);
        let results = earlier
            .take(RESERVE as usize)
            .map(|at| self.region.tasks[self.base[at] as usize].results[bank]);
        results.sum()
    }

    fn take(&mut self, position: usize) {
        let task = self.base[position];
        if position > self.cursor {
            self.adjust_profile(position);
        }
        let slot = &mut self.slots[position];
        let arrivals =
            self.timeline.issue(&self.region.tasks[task as usize], slot.needs, slot.earliest);
        (slot.is_taken, slot.arrivals) = (true, arrivals);
        self.ready[slot.role as usize].flip(position);
        if self.region.tasks[task as usize].loads_from.is_some() {
            self.open_loads.flip(position);
        }
        for edge in self.region.successors.get(task) {
            let at = self.positions[edge.task as usize] as usize;
            let next = &mut self.slots[at];
            next.earliest = next.earliest.max(self.timeline.issued + u32::from(edge.gap));
            if edge.carries_value {
                next.needs = later(next.needs, arrivals);
            }
            next.blockers -= 1;
            if next.blockers == 0 {
                self.ready[next.role as usize].flip(at);
            }
        }
        while self.slots.get(self.cursor).is_some_and(|slot| slot.is_taken) {
            self.cursor += 1;
        }
    }

    fn adjust_profile(&mut self, position: usize) {
        let results = self.region.tasks[self.base[position] as usize].results;
        let made =
            (0..2).filter(|&bank| results[bank] > 0).map(|bank| (bank, results[bank], self.cursor));
        let freed = self.last_reads(position).map(|(bank, weight, from)| (bank, -weight, from));
        let changes: smallvec::SmallVec<[_; 8]> = made.chain(freed).collect();
        for (bank, change, from) in changes {
            self.profile[bank][from..=position].iter_mut().for_each(|live| *live += change);
        }
    }
}
