//! Extraction: the cheapest acyclic set of choices that gives every root.
//!
//! It knows nothing of instructions. A slot is something to be had, such as one class in one bank,
//! and a choice is one way to get it from other slots. A slot that several choices need is paid once.

mod components;
mod exact;
mod flow;
mod local;
mod maxsat;
mod parts;
mod problem;

pub use local::{changed, changes};
pub use problem::{ChoiceId, Problem, SlotId, Solution};

use components::Components;

/// The algorithm that picks among the e-graph's programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Extractor {
    /// One pass from the leaves, with each value's cost divided among its likely users.
    Greedy,
    /// Greedy, and then small changes for as long as they lower the true cost.
    Local,
    /// Local, and then MaxSAT until the cost meets its lower bound or the budget ends.
    Exact,
}

#[derive(Clone, Debug)]
pub struct Extraction {
    pub solution: Solution,
    pub cost: u64,
    /// No solution costs less. Only the exact extractor knows one.
    pub lower_bound: Option<u64>,
    /// How much of the budget it took.
    pub steps: u64,
}

/// `budget` counts the exact extractor's steps. Fails with a needed slot that no choice gives.
pub fn extract(problem: &Problem, extractor: Extractor, budget: u64) -> Result<Extraction, SlotId> {
    let components = Components::of(problem);
    let mut solution = flow::solve(problem, &components, None)?;
    if extractor != Extractor::Greedy {
        local::improve(problem, &components, &mut solution);
        // A long chain of choices changes together or not at all, so a second start may end lower.
        let mut second = flow::solve(problem, &components, Some(&solution))?;
        local::improve(problem, &components, &mut second);
        solution = std::cmp::min_by_key(solution, second, |solution| solution.cost(problem));
    }
    let mut left = budget;
    let lower_bound = (extractor == Extractor::Exact)
        .then(|| exact::improve(problem, &components, &mut solution, &mut left));
    Ok(Extraction { cost: solution.cost(problem), solution, lower_bound, steps: budget - left })
}

#[cfg(test)]
mod tests;
