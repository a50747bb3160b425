//! The problem that extraction solves, and a solution to it.

use std::ops::Range;

use crate::index::index_type;

index_type! {
    /// Something to be had, by any one of its choices.
    SlotId
}

index_type! {
    /// One way to get a slot.
    ChoiceId
}

/// Slots and their choices, in flat arrays. Slots are filled in the order of their ids.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where each slot's choices begin, and where the last one's end.
    first_choice: Vec<u32>,
    /// Where each choice's needs begin, and where the last one's end.
    first_need: Vec<u32>,
    costs: Vec<u64>,
    needs: Vec<SlotId>,
    pub roots: Vec<SlotId>,
}

impl Default for Problem {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Problem {
    pub fn with_capacity(slots: usize, choices: usize) -> Self {
        let [first_choice, first_need] = [slots, choices].map(|count| {
            let mut firsts = Vec::with_capacity(count + 1);
            firsts.push(0);
            firsts
        });
        let (costs, needs) = (Vec::with_capacity(choices), Vec::with_capacity(2 * choices));
        Self { first_choice, first_need, costs, needs, roots: Vec::new() }
    }

    /// Adds a choice to the slot that is being filled.
    pub fn add_choice(&mut self, cost: u64, needs: impl IntoIterator<Item = SlotId>) -> ChoiceId {
        let start = self.needs.len();
        for need in needs {
            if !self.needs[start..].contains(&need) {
                self.needs.push(need);
            }
        }
        self.first_need.push(self.needs.len() as u32);
        self.costs.push(cost);
        ChoiceId::new(self.costs.len() - 1)
    }

    /// Ends the slot that is being filled, and begins the next.
    pub fn close_slot(&mut self) {
        self.first_choice.push(self.costs.len() as u32);
    }

    pub fn slot_count(&self) -> usize {
        self.first_choice.len() - 1
    }

    pub fn choice_count(&self) -> usize {
        self.costs.len()
    }

    pub fn slots(&self) -> impl DoubleEndedIterator<Item = SlotId> + use<> {
        (0..self.slot_count()).map(SlotId::new)
    }

    fn choice_range(&self, slot: SlotId) -> Range<u32> {
        self.first_choice[slot]..self.first_choice[slot.index() + 1]
    }

    pub fn choices(&self, slot: SlotId) -> impl ExactSizeIterator<Item = ChoiceId> + use<> {
        self.choice_range(slot).map(ChoiceId)
    }

    pub fn cost(&self, choice: ChoiceId) -> u64 {
        self.costs[choice]
    }

    /// The distinct slots that a choice needs.
    pub fn needs(&self, choice: ChoiceId) -> &[SlotId] {
        self.needs_of(choice.0..choice.0 + 1)
    }

    /// What any choice of the slot needs, with repeats.
    pub fn all_needs(&self, slot: SlotId) -> &[SlotId] {
        self.needs_of(self.choice_range(slot))
    }

    fn needs_of(&self, choices: Range<u32>) -> &[SlotId] {
        let at = |choice: u32| self.first_need[choice as usize] as usize;
        &self.needs[at(choices.start)..at(choices.end)]
    }
}

/// A choice for each slot that can be had at all. Following the choices never leads in a circle.
#[derive(Clone, Debug)]
pub struct Solution {
    pub(super) chosen: Vec<Option<ChoiceId>>,
}

impl Solution {
    pub fn get(&self, slot: SlotId) -> Option<ChoiceId> {
        self.chosen[slot]
    }

    /// The choice of a slot that the roots need.
    pub fn choice(&self, slot: SlotId) -> ChoiceId {
        self.chosen[slot].expect("a chosen choice needs only slots that have a choice")
    }

    /// The slots that the roots need, each after those that it needs.
    pub fn live_slots(&self, problem: &Problem) -> Vec<SlotId> {
        let mut order = Vec::new();
        let mut seen = vec![false; problem.slot_count()];
        let mut stack: Vec<(SlotId, bool)> =
            problem.roots.iter().rev().map(|&r| (r, false)).collect();
        while let Some((slot, finished)) = stack.pop() {
            if finished {
                order.push(slot);
            } else if !std::mem::replace(&mut seen[slot], true) {
                stack.push((slot, true));
                let needs = problem.needs(self.choice(slot));
                stack.extend(needs.iter().filter(|&&need| !seen[need]).map(|&need| (need, false)));
            }
        }
        order
    }

    /// How many roots and live choices need each slot.
    pub(super) fn references(&self, problem: &Problem) -> Vec<u32> {
        let mut references = vec![0; problem.slot_count()];
        let mut stack = problem.roots.clone();
        while let Some(slot) = stack.pop() {
            references[slot] += 1;
            if references[slot] == 1 {
                stack.extend_from_slice(problem.needs(self.choice(slot)));
            }
        }
        references
    }

    /// The cost of the DAG: each live slot counts once.
    pub fn cost(&self, problem: &Problem) -> u64 {
        self.live_slots(problem).into_iter().map(|slot| problem.cost(self.choice(slot))).sum()
    }
}
