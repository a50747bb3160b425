//! Passes over the flat form that reshape control flow and memory access.

pub mod memory;
pub mod structure;

use crate::cost::Model;
use crate::flat::Function;

/// Runs the passes in their order, and leaves the shape that [`structure`] describes.
pub fn optimize(function: &mut Function, _model: &Model) {
    structure::run(function);
    memory::run(function);
}
