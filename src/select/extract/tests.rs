//! The extractors against each other, on small problems.

use super::*;

/// Each slot as its choices: a cost and the slots that it needs.
fn problem(slots: &[&[(u64, &[u32])]], roots: &[u32]) -> Problem {
    let mut problem = Problem::default();
    for choices in slots {
        for (cost, needs) in *choices {
            problem.add_choice(*cost, needs.iter().copied().map(SlotId));
        }
        problem.close_slot();
    }
    problem.roots = roots.iter().copied().map(SlotId).collect();
    problem
}

fn random_problem(seed: u64) -> Problem {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(2..9);
    let mut problem = Problem::default();
    for slot in 0..count {
        for _ in 0..random.usize(1..4) {
            let mut need = || {
                SlotId::new(if random.u8(..4) == 0 {
                    random.usize(..count)
                } else {
                    random.usize(slot..count)
                })
            };
            let needs: Vec<SlotId> = (0..3).map(|_| need()).collect();
            problem.add_choice(random.u64(..20), needs.into_iter().take(random.usize(..4)));
        }
        problem.close_slot();
    }
    problem.roots = (0..random.usize(1..3)).map(SlotId::new).collect();
    problem
}

/// The cost of what the roots need, or `None` if that leads in a circle.
fn cost_if_acyclic(problem: &Problem, chosen: &[Option<ChoiceId>]) -> Option<u64> {
    fn visit(
        problem: &Problem,
        chosen: &[Option<ChoiceId>],
        state: &mut [u8],
        slot: SlotId,
    ) -> Option<u64> {
        match std::mem::replace(&mut state[slot], 1) {
            1 => None,
            visited => {
                let choice = chosen[slot]?;
                let needs = problem.needs(choice).iter().filter(|_| visited == 0);
                let below: Option<u64> =
                    needs.map(|&need| visit(problem, chosen, state, need)).sum();
                state[slot] = 2;
                Some(below? + if visited == 0 { problem.cost(choice) } else { 0 })
            }
        }
    }
    let mut state = vec![0; problem.slot_count()];
    problem.roots.iter().map(|&root| visit(problem, chosen, &mut state, root)).sum()
}

fn brute_force(problem: &Problem) -> Option<u64> {
    use itertools::Itertools;
    let all = problem
        .slots()
        .map(|slot| problem.choices(slot).map(Some).collect_vec())
        .multi_cartesian_product();
    all.filter_map(|chosen| cost_if_acyclic(problem, &chosen)).min()
}

#[test]
fn exact_extraction_agrees_with_brute_force() {
    let mut solved = 0;
    for seed in 0..1500 {
        let problem = random_problem(seed);
        let found = extract(&problem, Extractor::Exact, u64::MAX).ok();
        let costs = found
            .map(|found| (cost_if_acyclic(&problem, &found.solution.chosen), found.lower_bound));
        assert_eq!(
            costs,
            brute_force(&problem).map(|least| (Some(least), Some(least))),
            "seed {seed}"
        );
        solved += usize::from(costs.is_some());
    }
    assert!(solved > 700, "only {solved} of the problems had a solution");
}

#[test]
fn any_budget_gives_a_solution_and_a_true_bound() {
    for seed in 0..600 {
        let problem = random_problem(seed);
        let Some(least) = brute_force(&problem) else { continue };
        let found = [
            (Extractor::Greedy, 0),
            (Extractor::Local, 0),
            (Extractor::Exact, 0),
            (Extractor::Exact, 25),
        ];
        for (extractor, budget) in found {
            let found = extract(&problem, extractor, budget).unwrap();
            assert_eq!(
                cost_if_acyclic(&problem, &found.solution.chosen),
                Some(found.cost),
                "seed {seed}"
            );
            assert!(found.lower_bound.unwrap_or(0) <= least && least <= found.cost, "seed {seed}");
        }
    }
}

#[test]
fn a_shared_slot_is_paid_once() {
    let problem = problem(&[&[(7, &[]), (1, &[2])], &[(7, &[]), (1, &[2])], &[(10, &[])]], &[0, 1]);
    assert_eq!(extract(&problem, Extractor::Exact, u64::MAX).unwrap().cost, 12);
}

#[test]
fn local_search_moves_all_users_off_a_shared_slot() {
    let problem = problem(&[&[(1, &[2]), (2, &[])], &[(1, &[2]), (2, &[])], &[(3, &[])]], &[0, 1]);
    let mut solution = Solution { chosen: [0, 2, 4].map(|choice| Some(ChoiceId(choice))).to_vec() };
    local::improve(&problem, &Components::of(&problem), &mut solution);
    assert_eq!(solution.cost(&problem), 4);
}

#[test]
fn failure_names_the_slot_that_nothing_gives() {
    let problem = problem(&[&[(1, &[1])], &[(1, &[2])], &[]], &[0]);
    assert_eq!(extract(&problem, Extractor::Local, 0).unwrap_err(), SlotId(2));
}
