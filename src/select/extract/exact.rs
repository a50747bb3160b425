//! Exact extraction: each independent part as a MaxSAT problem, whose cycles are cut lazily.

use batsat::Lit;

use super::maxsat::{MaxSat, Verdict};
use super::parts::{self, Part};
use super::{ChoiceId, Components, Problem, SlotId, Solution};

/// Makes `solution` as cheap as the budget allows, and gives a cost that no solution is below.
pub fn improve(
    problem: &Problem,
    components: &Components,
    solution: &mut Solution,
    budget: &mut u64,
) -> u64 {
    let mut parts = parts::split(problem, components, solution);
    let references = solution.references(problem);
    parts.sort_by_key(|part| part.problem.choice_count());
    let mut lower_bound = 0;
    for part in &parts {
        let live = part.slots.iter().filter(|&&slot| references[slot] > 0);
        let known = live.map(|&slot| problem.cost(solution.choice(slot))).sum();
        let (bound, better) = solve(&part.problem, known, budget);
        lower_bound += bound;
        if let Some(better) = better {
            adopt(part, &better, solution);
        }
    }
    lower_bound
}

fn adopt(part: &Part, better: &Solution, solution: &mut Solution) {
    for slot in better.live_slots(&part.problem) {
        solution.chosen[part.slots[slot]] = Some(part.choices[better.choice(slot)]);
    }
}

/// A lower bound, and a solution that is cheaper than `known`, if one was found.
fn solve(problem: &Problem, known: u64, budget: &mut u64) -> (u64, Option<Solution>) {
    if problem.choice_count() == problem.slot_count() {
        let solution =
            Solution { chosen: problem.slots().map(|slot| problem.choices(slot).next()).collect() };
        return (solution.cost(problem), Some(solution));
    }
    let mut sat = MaxSat::new();
    let encoding = Encoding::new(problem, &mut sat);
    let mut best: Option<(u64, Solution)> = None;
    let bound = sat.minimize(known - encoding.certain_cost, *budget, |is_true| {
        match encoding.decode(is_true) {
            Ok(solution) => {
                let cost = solution.cost(problem);
                if cost < best.as_ref().map_or(known, |&(least, _)| least) {
                    best = Some((cost, solution));
                }
                Verdict::Solution(cost - encoding.certain_cost)
            }
            Err(clauses) => Verdict::Breaks(clauses),
        }
    });
    *budget = budget.saturating_sub(sat.steps());
    ((encoding.certain_cost + bound).min(known), best.map(|(_, solution)| solution))
}

/// A literal for each slot and each choice.
struct Encoding<'a> {
    problem: &'a Problem,
    components: Components,
    slots: Vec<Lit>,
    choices: Vec<Lit>,
    /// The least that the roots cost, which the solver is not told of.
    certain_cost: u64,
}

impl<'a> Encoding<'a> {
    fn new(problem: &'a Problem, sat: &mut MaxSat) -> Self {
        let slots: Vec<Lit> = problem.slots().map(|_| sat.new_literal()).collect();
        let choices: Vec<Lit> = (0..problem.choice_count()).map(|_| sat.new_literal()).collect();
        let mut is_root = vec![false; problem.slot_count()];
        problem.roots.iter().for_each(|&root| is_root[root] = true);
        let mut certain_cost = 0;
        for slot in problem.slots() {
            let least = problem.choices(slot).map(|choice| problem.cost(choice)).min().unwrap_or(0);
            if is_root[slot] {
                sat.require([slots[slot]]);
                certain_cost += least;
            } else {
                sat.penalize(slots[slot], least);
            }
            sat.require(problem.choices(slot).map(|choice| choices[choice]).chain([!slots[slot]]));
            for choice in problem.choices(slot) {
                sat.penalize(choices[choice], problem.cost(choice) - least);
                for need in problem.needs(choice).iter().copied().chain([slot]) {
                    sat.require([!choices[choice], slots[need]]);
                }
            }
        }
        let encoding =
            Self { problem, components: Components::of(problem), slots, choices, certain_cost };
        for component in encoding.components.iter().filter(|component| component.len() > 1) {
            encoding.support(component).for_each(|clause| sat.require(clause));
        }
        encoding
    }

    /// If a slot of `group` is had, one of them is had without the others.
    fn support(&self, group: &[SlotId]) -> impl Iterator<Item = Vec<Lit>> {
        let mut sorted = group.to_vec();
        sorted.sort_unstable();
        let is_outside = |&choice: &ChoiceId| {
            self.problem.needs(choice).iter().all(|need| sorted.binary_search(need).is_err())
        };
        let outside = group.iter().flat_map(|&slot| self.problem.choices(slot)).filter(is_outside);
        let outside: Vec<Lit> = outside.map(|choice| self.choices[choice]).collect();
        group.iter().map(move |&slot| outside.iter().copied().chain([!self.slots[slot]]).collect())
    }

    /// The model's choices, built up from the leaves, or clauses against the cycle that stops that.
    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Result<Solution, Vec<Vec<Lit>>> {
        let problem = self.problem;
        let mut solution = Solution { chosen: vec![None; problem.slot_count()] };
        for component in self.components.iter() {
            let mut open: Vec<SlotId> =
                component.iter().copied().filter(|&slot| is_true(self.slots[slot])).collect();
            while !open.is_empty() {
                let before = open.len();
                open.retain(|&slot| {
                    let is_ready = |&choice: &ChoiceId| {
                        is_true(self.choices[choice])
                            && problem
                                .needs(choice)
                                .iter()
                                .all(|&need| solution.get(need).is_some())
                    };
                    solution.chosen[slot] = problem
                        .choices(slot)
                        .filter(is_ready)
                        .min_by_key(|&choice| problem.cost(choice));
                    solution.get(slot).is_none()
                });
                if open.len() == before {
                    return Err(self.support(&open).collect());
                }
            }
        }
        Ok(solution)
    }
}
