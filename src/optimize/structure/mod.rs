//! Gives the control-flow graph the shape that selection and the exec masks rely on.
//!
//! Afterwards:
//! - every loop is entered only from its preheader, which leads nowhere else, and has one latch,
//!   which is in no inner loop;
//! - at most one block returns, and it is the last;
//! - only back edges go to earlier blocks, each loop is contiguous, and a block is directly
//!   followed by those that it dominates, as far as loops and the return allow;
//! - a value leaves a loop with divergent exits only as the input of a phi. Such a phi must stay
//!   even if all its inputs are the same.

mod closing;
mod entries;
mod order;
mod shape;

pub(super) use self::shape::unify_returns;
use crate::diagnostic::Diagnostic;
use crate::flat::{Builder, Function};

pub fn run(function: &mut Function) -> Result<(), Diagnostic> {
    if function.blocks.len() == 1 {
        return Ok(());
    }
    function.sort_blocks();
    let mut builder = Builder::new(function);
    shape::unify_returns(&mut builder);
    let loops = entries::make_reducible(&mut builder)?;
    shape::add_preheaders_and_latches(&mut builder, &loops);
    function.reorder_blocks(&order::of(function));
    if loops.count() != 0 {
        closing::close_divergent_loops(function);
    }
    Ok(())
}
