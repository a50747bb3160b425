//! Extraction: the cheapest acyclic set of choices that gives every root.
//!
//! It knows nothing of instructions. A slot is something to be had, such as one class in one bank,
//! and a choice is one way to get it from other slots. A slot that several choices need is paid once.

mod components;
mod flow;
mod local;
mod problem;

pub use problem::{ChoiceId, Problem, SlotId, Solution};

use components::Components;

/// The algorithm that picks among the e-graph's programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Extractor {
    /// One pass from the leaves, with each slot's cost divided among its likely users.
    Greedy,
    /// Greedy, and then changes of single choices for as long as they lower the true cost.
    #[default]
    Local,
}

/// Fails with a root that no choice gives.
pub fn extract(problem: &Problem, extractor: Extractor) -> Result<Solution, SlotId> {
    let components = Components::of(problem);
    let passes = if extractor == Extractor::Greedy { 1 } else { 2 };
    let mut solution = flow::solve(problem, &components, passes)?;
    if extractor != Extractor::Greedy {
        local::improve(problem, &components, &mut solution);
    }
    Ok(solution)
}
