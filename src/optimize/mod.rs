//! Passes over the flat form that reshape control flow and memory access.

pub mod memory;
pub mod structure;
