//! Greedy extraction by area flow: a slot's cost is divided among the users that it is likely to
//! have, so that sharing is foreseen in one pass from the leaves.

use smallvec::SmallVec;

use super::{ChoiceId, Components, Problem, SlotId, Solution};

/// In a larger component each sweep settles all that it can, and none is reconsidered.
const CAREFUL_SIZE: usize = 32;

struct Flow<'a> {
    problem: &'a Problem,
    users: Vec<f64>,
    /// What one user pays for each slot; infinite while the slot has no choice.
    share: Vec<f64>,
    solution: Solution,
}

/// `earlier` is a solution whose users make a better estimate than the problem's shape alone.
pub fn solve(
    problem: &Problem,
    components: &Components,
    earlier: Option<&Solution>,
) -> Result<Solution, SlotId> {
    let count = problem.slot_count();
    let mut users = possible_users(problem);
    for (users, found) in
        users.iter_mut().zip(earlier.into_iter().flat_map(|earlier| earlier.references(problem)))
    {
        *users = if found > 0 { found.into() } else { users.midpoint(1.0) };
    }
    let solution = Solution { chosen: vec![None; count] };
    let mut flow = Flow { problem, users, share: vec![f64::INFINITY; count], solution };
    for component in components.iter() {
        flow.settle(component);
        if (2..=CAREFUL_SIZE).contains(&component.len()) {
            flow.reconsider(component);
        }
    }
    match problem.roots.iter().find(|&&root| flow.solution.get(root).is_none()) {
        Some(&root) => Err(flow.cause_of_failure(root)),
        None => Ok(flow.solution),
    }
}

/// Counts each slot that may need this one by the share of its choices that do.
fn possible_users(problem: &Problem) -> Vec<f64> {
    let mut users = vec![0.0; problem.slot_count()];
    problem.roots.iter().for_each(|&root| users[root] += 1.0);
    for slot in problem.slots() {
        let share = 1.0 / problem.choices(slot).len() as f64;
        problem.all_needs(slot).iter().for_each(|&need| users[need] += share);
    }
    users.iter_mut().for_each(|users: &mut f64| *users = users.max(1.0));
    users
}

impl Flow<'_> {
    /// Settles the cheapest slot first, from settled slots only, so that no cycle can form.
    fn settle(&mut self, component: &[SlotId]) {
        let is_open = |flow: &Self, slot: SlotId| flow.share[slot].is_infinite();
        for _ in component {
            let mut cheapest: Option<(f64, ChoiceId, SlotId)> = None;
            let mut progressed = false;
            for &slot in component {
                if !is_open(self, slot) {
                    continue;
                }
                let Some((cost, choice)) = self.best_choice(slot, |_| true) else { continue };
                progressed = true;
                if component.len() > CAREFUL_SIZE {
                    self.choose(slot, choice, cost);
                } else if cheapest.is_none_or(|(least, ..)| cost < least) {
                    cheapest = Some((cost, choice, slot));
                }
            }
            if let Some((cost, choice, slot)) = cheapest {
                self.choose(slot, choice, cost);
            } else if !progressed {
                return;
            }
        }
    }

    /// A slot that was settled early may do better with one that came later, such as a half with
    /// the instruction that gives the whole pair.
    fn reconsider(&mut self, component: &[SlotId]) {
        for &slot in component {
            let is_acyclic = |choice| !self.reaches(choice, slot, component);
            if let Some((cost, choice)) = self.best_choice(slot, is_acyclic) {
                self.choose(slot, choice, cost);
            }
        }
    }

    /// Whether following the choices from `choice` leads to `slot`, which is in `component`.
    fn reaches(&self, choice: ChoiceId, slot: SlotId, component: &[SlotId]) -> bool {
        let mut seen = 0u64;
        let mut stack: SmallVec<[SlotId; 16]> = SmallVec::from_slice(self.problem.needs(choice));
        while let Some(need) = stack.pop() {
            if need == slot {
                return true;
            }
            if let Some(index) = component.iter().position(|&member| member == need)
                && seen >> index & 1 == 0
            {
                seen |= 1 << index;
                stack.extend_from_slice(self.problem.needs(self.solution.choice(need)));
            }
        }
        false
    }

    /// Follows what is missing down from `slot`, as far as it leads.
    fn cause_of_failure(&self, mut slot: SlotId) -> SlotId {
        let mut seen = vec![false; self.problem.slot_count()];
        loop {
            seen[slot] = true;
            let is_missing = |need: &&SlotId| self.solution.get(**need).is_none() && !seen[**need];
            match self.problem.all_needs(slot).iter().find(is_missing) {
                Some(&need) => slot = need,
                None => return slot,
            }
        }
    }

    fn choose(&mut self, slot: SlotId, choice: ChoiceId, cost: f64) {
        self.solution.chosen[slot] = Some(choice);
        self.share[slot] = (cost / self.users[slot]).min(f64::MAX / 1024.0);
    }

    fn best_choice(
        &self,
        slot: SlotId,
        allowed: impl Fn(ChoiceId) -> bool,
    ) -> Option<(f64, ChoiceId)> {
        let mut best = None;
        let mut least = f64::INFINITY;
        for choice in self.problem.choices(slot) {
            let needs: f64 = self.problem.needs(choice).iter().map(|&need| self.share[need]).sum();
            let cost = self.problem.cost(choice) as f64 + needs;
            if cost < least && allowed(choice) {
                (least, best) = (cost, Some((cost, choice)));
            }
        }
        best
    }
}
