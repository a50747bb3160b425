//! Passes over the flat form that reshape control flow and memory access.

mod flow;
mod freeze;
pub mod memory;
mod reassociate;
pub mod structure;

use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::flat::Function;

/// The choices that these passes leave open.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The selects that are taken to cost no more than entering and leaving one side of a branch.
    pub selects_per_side: u32,
}

impl Options {
    pub const USUAL: Self = Self { selects_per_side: 2 };
    /// What else a search should try.
    pub const OTHERS: [Self; 2] = [Self { selects_per_side: 0 }, Self { selects_per_side: 8 }];
}

/// Runs the passes in their order, and leaves the shape that [`structure`] describes.
pub fn optimize(
    function: &mut Function,
    model: &Model,
    options: Options,
) -> Result<(), Diagnostic> {
    let frozen = freeze::define_operands(function);
    flow::run(function, model, options);
    reassociate::run(function);
    freeze::drop_needless(function);
    structure::run(function)?;
    memory::run(function, frozen);
    debug_assert_eq!(function.validate(), Ok(()));
    Ok(())
}
