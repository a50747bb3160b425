//! Finds a variable for which two values can stand for all.
//!
//! Modulo a power of two, two functions `a * x + b` that agree at 0 and at 1 agree everywhere. That
//! spares the solver the multiplier's circuit, which it cannot see through.

use crate::select::rule::{Pattern, Rule, VariableId};
use crate::semantics::{Generic, Op};

/// A variable in which both sides of an equality are affine, and which no expression mentions.
pub(super) fn affine_variable(rule: &Rule) -> Option<VariableId> {
    let mut mentioned = rule.guards.iter().fold(0, |all, guard| all | guard.variables());
    let mut has_product = false;
    for side in [&rule.left, &rule.right] {
        side.walk(&mut |pattern| match pattern {
            Pattern::Computed(expression, _) => mentioned |= expression.variables(),
            // The name could carry the variable into a guard or to the other side.
            Pattern::Named(..) => mentioned = u32::MAX,
            Pattern::Apply { op: Op::Generic(Generic::Mul, _), .. } => has_product = true,
            _ => {}
        });
    }
    if rule.one_way || !has_product {
        return None;
    }
    (0..rule.variables.len()).map(VariableId::new).find(|&variable| {
        mentioned & 1 << variable.index() == 0
            && degree(&rule.left, variable) == Some(1)
            && degree(&rule.right, variable).is_some_and(|degree| degree <= 1)
    })
}

/// Of the pattern as a polynomial in `variable`, if it is one.
fn degree(pattern: &Pattern, variable: VariableId) -> Option<u32> {
    let Pattern::Apply { op, operands, .. } = pattern else {
        return Some(matches!(pattern, Pattern::Variable(id) if *id == variable).into());
    };
    let degrees: Option<Vec<u32>> = operands.iter().map(|it| degree(it, variable)).collect();
    match (op, &degrees?[..]) {
        (Op::Generic(Generic::Add | Generic::Sub, _), &[a, b]) => Some(a.max(b)),
        (Op::Generic(Generic::Mul, _), &[a, b]) => Some(a + b),
        (Op::Generic(Generic::Shl, _), &[a, 0]) => Some(a),
        (_, degrees) => degrees.iter().all(|&degree| degree == 0).then_some(0),
    }
}
