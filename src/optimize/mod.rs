//! Passes over the flat form that reshape control flow and memory access.

mod flow;
mod freeze;
mod reassociate;
pub mod memory;
pub mod structure;

use crate::cost::Model;
use crate::flat::Function;

/// Runs the passes in their order, and leaves the shape that [`structure`] describes.
pub fn optimize(function: &mut Function, model: &Model) {
    flow::run(function, model);
    reassociate::run(function);
    freeze::drop_needless(function);
    structure::run(function);
    memory::run(function);
    debug_assert_eq!(function.validate(), Ok(()));
}
