//! Statistics, comparisons and explanations.

pub mod compare;
mod escape;
pub mod explain;
pub mod stats;
