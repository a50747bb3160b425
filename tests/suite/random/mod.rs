//! Random programs, compiled and verified.

pub mod generate;
mod operations;
pub mod program;
pub mod render;
pub mod shrink;
