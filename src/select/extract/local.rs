//! Local search on reference counts: changes choices wherever that lowers the DAG's true cost.

use super::{ChoiceId, Components, Problem, SlotId, Solution};

const ROUNDS: usize = 4;
/// A trial that touches more slots is given up, which keeps the search linear.
const LONGEST_TRIAL: usize = 160;
/// A slot with more users is not worth trying to do without.
const MOST_USERS_TO_MOVE: u32 = 4;

/// One step of a trial, to be undone if the trial does not pay.
enum Change {
    Referenced(SlotId),
    Released(SlotId),
    Chose(SlotId, ChoiceId),
}

struct Search<'a> {
    problem: &'a Problem,
    components: &'a Components,
    solution: &'a mut Solution,
    references: Vec<u32>,
    trial: Vec<Change>,
    /// What the trial has added to the cost.
    delta: i64,
    stack: Vec<SlotId>,
    /// The last cycle check that visited each slot.
    visited: Vec<u32>,
    checks: u32,
}

/// By choice, how the cost would change if a live slot took it.
pub fn changes(problem: &Problem, solution: &Solution) -> Vec<Option<i64>> {
    let (components, mut solution) = (Components::of(problem), solution.clone());
    let mut changes = vec![None; problem.choice_count()];
    let live = solution.live_slots(problem);
    let mut search = Search::new(problem, &components, &mut solution);
    for slot in live {
        for choice in problem.choices(slot) {
            changes[choice] = search.switch(slot, choice).then_some(search.delta);
            search.conclude(false);
        }
    }
    changes
}

/// The solution with another choice for a live slot, unless that makes a cycle.
pub fn changed(
    problem: &Problem,
    solution: &Solution,
    slot: SlotId,
    choice: ChoiceId,
) -> Option<Solution> {
    let (components, mut solution) = (Components::of(problem), solution.clone());
    let mut search = Search::new(problem, &components, &mut solution);
    (search.references[slot] > 0 && search.switch(slot, choice)).then_some(solution)
}

pub fn improve(problem: &Problem, components: &Components, solution: &mut Solution) {
    let mut search = Search::new(problem, components, solution);
    let passes =
        [Search::change_single_choices, Search::drop_shared_slots, Search::adopt_shared_slots];
    let mut idle = 0;
    for pass in passes.iter().cycle().take(ROUNDS * passes.len()) {
        idle = if pass(&mut search) { 0 } else { idle + 1 };
        if idle == passes.len() {
            break;
        }
    }
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem, components: &'a Components, solution: &'a mut Solution) -> Self {
        Self {
            problem,
            components,
            references: solution.references(problem),
            solution,
            trial: Vec::new(),
            delta: 0,
            stack: Vec::new(),
            visited: vec![0; problem.slot_count()],
            checks: 0,
        }
    }

    fn change_single_choices(&mut self) -> bool {
        let mut improved = false;
        for &slot in self.components.order.iter().rev() {
            if self.references[slot] == 0 || self.problem.choices(slot).len() == 1 {
                continue;
            }
            for choice in self.problem.choices(slot) {
                if self.may_pay(slot, choice) {
                    let completed = self.switch(slot, choice);
                    improved |= self.conclude(completed);
                }
            }
        }
        improved
    }

    /// A choice that frees no slot has to be cheaper by itself, with the slots that it brings in.
    fn may_pay(&self, slot: SlotId, choice: ChoiceId) -> bool {
        let (problem, old) = (self.problem, self.solution.choice(slot));
        let needs = problem.needs(choice);
        let is_freed = |need: &SlotId| self.references[*need] == 1 && !needs.contains(need);
        let absent = needs.iter().filter(|&&need| self.references[need] == 0);
        let brought = absent.filter_map(|&need| self.solution.get(need)).map(|it| problem.cost(it));
        problem.needs(old).iter().any(is_freed)
            || problem.cost(choice) + brought.sum::<u64>() < problem.cost(old)
    }

    /// Tries to move all the users of a shared slot off it, which no single change would reward.
    fn drop_shared_slots(&mut self) -> bool {
        let mut uses: Vec<(SlotId, SlotId)> = Vec::new();
        for user in self.problem.slots() {
            if self.references[user] > 0 && self.problem.choices(user).len() > 1 {
                let needs = self.problem.needs(self.solution.choice(user)).iter();
                let shared =
                    |need: &&SlotId| (2..=MOST_USERS_TO_MOVE).contains(&self.references[**need]);
                uses.extend(needs.filter(shared).map(|&need| (need, user)));
            }
        }
        uses.sort_unstable();
        let mut improved = false;
        for group in uses.chunk_by(|a, b| a.0 == b.0) {
            if self.references[group[0].0] as usize == group.len() {
                let completed = group.iter().all(|&(shared, user)| self.avoid(user, shared));
                improved |= self.conclude(completed);
            }
        }
        improved
    }

    /// Tries to bring in a slot that several live ones could use, which none could pay for alone.
    fn adopt_shared_slots(&mut self) -> bool {
        let mut offers: Vec<(SlotId, SlotId, ChoiceId)> = Vec::new();
        for user in self.problem.slots().filter(|&user| self.references[user] > 0) {
            for choice in self.problem.choices(user) {
                let mut absent =
                    self.problem.needs(choice).iter().filter(|&&need| self.references[need] == 0);
                if let (Some(&need), None) = (absent.next(), absent.next()) {
                    offers.push((need, user, choice));
                }
            }
        }
        offers.sort_unstable();
        let mut improved = false;
        for group in offers.chunk_by(|a, b| a.0 == b.0) {
            let shared = group[0].0;
            if group[0].1 == group[group.len() - 1].1
                || self.references[shared] > 0
                || self.solution.get(shared).is_none()
            {
                continue;
            }
            let completed = self.account::<true>(&[shared]) && {
                group.iter().for_each(|&(_, user, choice)| self.switch_if_cheaper(user, choice));
                self.account::<false>(&[shared])
            };
            improved |= self.conclude(completed);
        }
        improved
    }

    fn switch_if_cheaper(&mut self, slot: SlotId, choice: ChoiceId) {
        let (mark, delta) = (self.trial.len(), self.delta);
        if !(self.references[slot] > 0
            && self.may_pay(slot, choice)
            && self.switch(slot, choice)
            && self.delta < delta)
        {
            self.undo(mark, delta);
        }
    }

    /// Switches `user` to its cheapest choice that does not need `shared`.
    fn avoid(&mut self, user: SlotId, shared: SlotId) -> bool {
        if self.references[user] == 0 {
            return true;
        }
        let (mark, delta, before) = (self.trial.len(), self.delta, self.references[shared]);
        let mut best: Option<(i64, ChoiceId)> = None;
        for choice in self.problem.choices(user) {
            if !self.problem.needs(choice).contains(&shared) {
                let avoids = self.switch(user, choice) && self.references[shared] < before;
                if avoids && best.is_none_or(|(least, _)| self.delta < least) {
                    best = Some((self.delta, choice));
                }
                self.undo(mark, delta);
            }
        }
        best.is_some_and(|(_, choice)| self.switch(user, choice))
    }

    /// Keeps the trial if it was completed and pays.
    fn conclude(&mut self, completed: bool) -> bool {
        let pays = completed && self.delta < 0;
        if !pays {
            self.undo(0, 0);
        }
        self.trial.clear();
        self.delta = 0;
        pays
    }

    fn undo(&mut self, mark: usize, delta: i64) {
        for change in self.trial.drain(mark..).rev() {
            match change {
                Change::Referenced(slot) => self.references[slot] -= 1,
                Change::Released(slot) => self.references[slot] += 1,
                Change::Chose(slot, old) => self.solution.chosen[slot] = Some(old),
            }
        }
        self.delta = delta;
    }

    /// Gives a live slot another choice. Fails, with the trial half done, if it cannot.
    fn switch(&mut self, slot: SlotId, choice: ChoiceId) -> bool {
        let needs = self.problem.needs(choice);
        if needs.iter().any(|&need| self.solution.get(need).is_none())
            || self.leads_to(choice, slot)
        {
            return false;
        }
        let old = self.solution.choice(slot);
        self.solution.chosen[slot] = Some(choice);
        self.trial.push(Change::Chose(slot, old));
        self.delta += self.problem.cost(choice) as i64 - self.problem.cost(old) as i64;
        // The new needs come first, so that what both choices need is never walked.
        self.account::<true>(needs) && self.account::<false>(self.problem.needs(old))
    }

    /// Adds a reference to each slot and pays for what that brings in, or does the reverse.
    fn account<const PAY: bool>(&mut self, slots: &[SlotId]) -> bool {
        let sign = if PAY { 1 } else { -1 };
        self.stack.clear();
        self.push_all(slots);
        while let Some(slot) = self.stack.pop() {
            if self.trial.len() > LONGEST_TRIAL {
                return false;
            }
            let references = &mut self.references[slot];
            *references = references.wrapping_add_signed(sign as i32);
            self.trial.push(if PAY { Change::Referenced(slot) } else { Change::Released(slot) });
            if *references == u32::from(PAY) {
                let inner = self.solution.choice(slot);
                self.delta += sign * self.problem.cost(inner) as i64;
                self.push_all(self.problem.needs(inner));
            }
        }
        true
    }

    /// For so few, a loop is quicker than a call that copies.
    fn push_all(&mut self, slots: &[SlotId]) {
        slots.iter().for_each(|&slot| self.stack.push(slot));
    }

    /// Whether following the choices from `choice` reaches `slot`.
    fn leads_to(&mut self, choice: ChoiceId, slot: SlotId) -> bool {
        self.checks += 1;
        self.stack.clear();
        self.push_all(self.problem.needs(choice));
        while let Some(need) = self.stack.pop() {
            if need == slot {
                return true;
            }
            if self.components.together(need, slot) && self.visited[need] != self.checks {
                self.visited[need] = self.checks;
                self.push_all(self.problem.needs(self.solution.choice(need)));
            }
        }
        false
    }
}
