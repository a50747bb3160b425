//! Splits an extraction problem into parts that can be solved apart.
//!
//! A slot that every solution has costs its users nothing, so it joins no two of them.

use smallvec::SmallVec;

use super::{ChoiceId, Components, Problem, SlotId, Solution};

/// How many of the slots that a slot cannot do without are remembered: the nearest.
const MOST_REMEMBERED: usize = 12;

type Slots = SmallVec<[SlotId; MOST_REMEMBERED]>;

/// A problem of its own, whose roots are the slots that every solution has.
#[derive(Default)]
pub struct Part {
    pub problem: Problem,
    /// What each of its slots and choices is in the whole.
    pub slots: Vec<SlotId>,
    pub choices: Vec<ChoiceId>,
}

/// `solution` tells which slots can be had at all. It is moved off any choice that is left out.
pub fn split(problem: &Problem, components: &Components, solution: &mut Solution) -> Vec<Part> {
    let possible =
        |&choice: &ChoiceId| problem.needs(choice).iter().all(|&need| solution.get(need).is_some());
    let mut choices: Vec<SmallVec<[ChoiceId; 4]>> =
        problem.slots().map(|slot| problem.choices(slot).filter(possible).collect()).collect();
    let certain = certain_slots(problem, components, &choices);
    let open_needs = |slot: SlotId, choice: ChoiceId| {
        let certain = &certain;
        problem
            .needs(choice)
            .iter()
            .copied()
            .filter(move |&need| !certain[need] || components.together(need, slot))
    };
    for slot in problem.slots() {
        drop_dominated(&mut choices[slot], &mut solution.chosen[slot], |a, b| {
            problem.cost(a) <= problem.cost(b)
                && open_needs(slot, a).all(|need| problem.needs(b).contains(&need))
        });
    }
    let edges =
        |slot: SlotId| choices[slot].iter().flat_map(move |&choice| open_needs(slot, choice));
    let mut local = vec![SlotId(0); problem.slot_count()];
    let part = |slots: Vec<SlotId>| {
        slots.iter().enumerate().for_each(|(index, &slot)| local[slot] = SlotId::new(index));
        let mut part = Part::default();
        for &slot in &slots {
            for &choice in &choices[slot] {
                part.problem.add_choice(
                    problem.cost(choice),
                    open_needs(slot, choice).map(|need| local[need]),
                );
                part.choices.push(choice);
            }
            part.problem.close_slot();
            part.problem.roots.extend(certain[slot].then_some(local[slot]));
        }
        Part { slots, ..part }
    };
    connected(problem, &certain, edges).into_iter().map(part).collect()
}

fn drop_dominated(
    choices: &mut SmallVec<[ChoiceId; 4]>,
    chosen: &mut Option<ChoiceId>,
    dominates: impl Fn(ChoiceId, ChoiceId) -> bool,
) {
    for index in (0..choices.len()).rev() {
        let choice = choices[index];
        if let Some(&better) =
            choices.iter().find(|&&other| other != choice && dominates(other, choice))
        {
            choices.remove(index);
            *chosen = chosen.map(|chosen| if chosen == choice { better } else { chosen });
        }
    }
}

/// The roots, and what all the choices of such a slot need, directly or not.
fn certain_slots(
    problem: &Problem,
    components: &Components,
    choices: &[SmallVec<[ChoiceId; 4]>],
) -> Vec<bool> {
    let mut essential: Vec<Slots> = vec![Slots::new(); problem.slot_count()];
    for &slot in &components.order {
        let Some((&first, others)) = choices[slot].split_first() else { continue };
        let implies = |choice: ChoiceId, wanted: SlotId| {
            problem
                .needs(choice)
                .iter()
                .any(|&need| need == wanted || essential[need].contains(&wanted))
        };
        let further = problem.needs(first).iter().flat_map(|&need| &essential[need]);
        let mut common = Slots::new();
        for &candidate in problem.needs(first).iter().chain(further) {
            if common.len() < MOST_REMEMBERED
                && !common.contains(&candidate)
                && others.iter().all(|&other| implies(other, candidate))
            {
                common.push(candidate);
            }
        }
        essential[slot] = common;
    }
    let mut certain = vec![false; problem.slot_count()];
    let mut stack = problem.roots.clone();
    while let Some(slot) = stack.pop() {
        if !std::mem::replace(&mut certain[slot], true) {
            stack.extend(&essential[slot]);
        }
    }
    certain
}

/// The slots that `edges` lead to from the certain ones, grouped by what the edges join.
fn connected<I: Iterator<Item = SlotId>>(
    problem: &Problem,
    certain: &[bool],
    edges: impl Fn(SlotId) -> I,
) -> Vec<Vec<SlotId>> {
    let mut neighbours: Vec<SmallVec<[SlotId; 4]>> = vec![SmallVec::new(); problem.slot_count()];
    let mut unsorted = certain.to_vec();
    let mut stack: Vec<SlotId> = problem.slots().filter(|&slot| certain[slot]).collect();
    while let Some(slot) = stack.pop() {
        for need in edges(slot) {
            neighbours[slot].push(need);
            neighbours[need].push(slot);
            if !std::mem::replace(&mut unsorted[need], true) {
                stack.push(need);
            }
        }
    }
    let mut groups = Vec::new();
    for first in problem.slots() {
        let mut group = Vec::new();
        stack.push(first);
        while let Some(slot) = stack.pop() {
            if std::mem::take(&mut unsorted[slot]) {
                group.push(slot);
                stack.extend(&neighbours[slot]);
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}
