//! Which descriptors can be read through where the program does not.
//!
//! A driver gives a shader valid ones, in its inputs and at fixed places of the tables that those
//! point to. One that is picked by an index, or given to other code, may be anything when unused.

use super::access_of;
use crate::flat::{Def, Function, Value};
use crate::semantics::{Generic, Op, Space};

/// The most operations and loads between an input and a descriptor.
const DEPTH: u32 = 8;

pub fn is_always_valid(function: &Function, descriptor: &[Value]) -> bool {
    let is_shader = function.interface.convention.is_shader();
    descriptor.iter().all(|&dword| is_shader && is_from_driver(function, dword, DEPTH))
}

fn is_from_driver(function: &Function, value: Value, depth: u32) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return false };
    let are_all = |values: &[Value]| values.iter().all(|&it| is_from_driver(function, it, depth));
    match &function.values[value].def {
        Def::Const(_) | Def::Input(_) => true,
        Def::Pure { op, operands, .. } => {
            let variables = operands.iter().filter(|&&it| function.constant(it).is_none());
            (matches!(op, Op::Generic(Generic::Pack, _)) || variables.count() == 1)
                && are_all(operands)
        }
        &Def::Result(id) => {
            let effect = &function.effects[id];
            let is_load = access_of(effect).is_some_and(|access| access.space == Space::Scalar);
            // What has no operands is the address of the code or of a symbol.
            (is_load || effect.operands.is_empty()) && are_all(&effect.operands)
        }
        Def::Undef | Def::Phi { .. } => false,
    }
}
