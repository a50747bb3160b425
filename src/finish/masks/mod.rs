//! Turns the branches that lanes take into exec masks and the branches that the wave takes.
//!
//! The graph is linearised only where it diverges (after Moll and Hack, "Partial control-flow
//! linearization"), so it needs no flow blocks, and uniform branches stay branches.

mod conditions;
mod digits;
mod edges;
mod known;
mod route;
mod shape;
mod variables;
mod waiting;
mod write;

pub use variables::Variable;

use super::wave;
use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::machine::Function;

/// The function may assign to the `variables` as often as it likes.
pub fn make_explicit(
    mut function: Function,
    mut variables: Vec<Variable>,
    model: &Model,
) -> Result<wave::Function, Diagnostic> {
    conditions::find_uniform(&mut function);
    let mut shape = shape::Shape::of(&function, model);
    let mut route = route::Route::plan(&function, &shape)?;
    if conditions::orient(&mut function, &route) {
        shape.edge_indices = shape::edge_indices(&function);
        route = route::Route::plan(&function, &shape)?;
    }
    let known = known::Known::find(&mut function, &shape, &route, &variables);
    let mut function = write::write(function, &shape, &route, &known, &mut variables);
    variables::rename(&mut function, &variables);
    Ok(function)
}
