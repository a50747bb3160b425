//! From machine SSA to instructions.

mod allocate;
mod census;
mod constants;
mod dpp;
mod entry;
mod exec;
mod forward;
mod hazards;
mod indexing;
mod insertion;
mod lanes;
mod layout;
mod lists;
mod liveness;
mod masks;
mod moves;
mod numbering;
mod prepare;
mod reach;
mod registers;
mod rounding;
mod scc;
mod schedule;
mod shrink;
mod spacing;
mod speculate;
mod straighten;
mod unused;
mod waits;
mod waterfall;
mod wave;

pub use allocate::AllocationError;
pub use registers::Options;

use crate::cost::Model;
use crate::machine::{Code, Function};

/// Runs every pass that follows selection.
pub fn finish(
    mut function: Function,
    model: &Model,
    options: &Options,
) -> Result<Code, AllocationError> {
    straighten::remove_idle_back_edges(&mut function);
    constants::remake_far_ones(&mut function);
    speculate::hoist_short_arms(&mut function, model);
    let census = census::Census::of(&function);
    let may_start_empty = lanes::may_start_empty(&function);
    let variables = lanes::expand(&mut function, &census);
    let mut function = masks::make_explicit(function, variables, model)?;
    forward::forward_copies(&mut function);
    if census.has_dpp {
        dpp::fold(&mut function);
    }
    waterfall::add_loops(&mut function, may_start_empty).map_err(AllocationError::Refused)?;
    let span = function.span;
    let mut code = registers::assign(function, model, options)?;
    layout::arrange(&mut code);
    rounding::run(&mut code, &census);
    waits::run(&mut code, model);
    spacing::run(&mut code);
    entry::run(&mut code);
    hazards::run(&mut code);
    indexing::run(&mut code, &census);
    reach::run(&mut code.blocks, code.interface.target, span)?;
    Ok(code)
}
