//! The symbolic domain, and proofs of the rules by an SMT solver.

mod affine;
mod analysis;
mod claim;
#[cfg(test)]
mod damage;
mod lemma;
mod licence;
mod nan;
mod obligation;
mod protocol;
mod reals;
mod rule;
mod sample;
mod simplify;
mod smtlib;
mod solver;
mod term;
#[cfg(test)]
mod tests;

pub use analysis::Analysis;
pub use claim::{Claim, Effort, Outcome, value_of};
pub use nan::{open_bits, refines};
pub use obligation::{Finding, Obligation, Verdict, check, mode_settings, queries};
pub use sample::{Assignment, constant_difference, edge_value};
pub use simplify::split_offset;
pub use smtlib::{Precision, Script};
pub use solver::{HOW_TO_GET_A_SOLVER, Solver, SolverError};
pub use term::{Term, scope, term_count};
