//! Sees through the masks and shifts that take a few bytes from a dword.

use crate::flat::{Def, Function, Value};
use crate::semantics::{Generic, Op, Type};

/// The most operations that are seen through.
const STEPS: usize = 12;

/// The dword whose bits from the given one up are the low `bits` bits of `value`.
pub fn source_of(function: &Function, mut value: Value, bits: u32) -> (Value, u32) {
    let mut found = (value, 0);
    let mut shift = 0;
    for _ in 0..STEPS {
        let Def::Pure {
            op: Op::Generic(generic, width @ (Type::B16 | Type::B32)), operands, ..
        } = &function.values[value].def
        else {
            break;
        };
        let constant = |index: usize| function.constant(operands[index]).map(|bits| bits as u32);
        let wanted = (u32::MAX >> (32 - bits)) << shift;
        let has_no_wanted =
            |index: usize| function.values[operands[index]].known_zero as u32 & wanted == wanted;
        let mut next = operands[0];
        let (moved, available) = match generic {
            Generic::Or if has_no_wanted(1) => (0, 32),
            Generic::Or if has_no_wanted(0) => {
                next = operands[1];
                (0, 32)
            }
            Generic::Shl if let Some(amount) = constant(1).filter(|&amount| amount <= shift) => {
                shift -= amount;
                (0, 32)
            }
            Generic::Pack if shift >= 16 => {
                (next, shift) = (operands[1], shift - 16);
                (0, 16)
            }
            Generic::And if constant(1).is_some_and(|mask| mask & wanted == wanted) => (0, 32),
            Generic::Lshr | Generic::Ashr if let Some(amount) = constant(1) => (amount, 32),
            Generic::Ubfe | Generic::Sbfe
                if let (Some(at), Some(size)) = (constant(1), constant(2)) =>
            {
                (at, size % 32)
            }
            Generic::Lo | Generic::Widen | Generic::Pack => (0, 16),
            Generic::Hi => (16, 16),
            _ => break,
        };
        if shift + bits > available || moved.saturating_add(shift + bits) > width.bits() {
            break;
        }
        (value, shift) = (next, shift + moved);
        if function.values[value].ty == Type::B32 {
            found = (value, shift);
        }
    }
    found
}
