//! Statistics, comparisons and explanations.

pub mod stats;
