//! What modifiers do to sources and results, for instructions and for rules alike.

use super::integer::{part, with_part};
use super::{Domain, Float, Machine, Rounding};

/// A byte or half of a register, extended to `width` bits: SDWA's and op_sel's reading.
#[inline]
pub(super) fn read_part<D: Domain>(
    register: D,
    index: D,
    bits: u32,
    signed: bool,
    width: u32,
) -> D {
    part(register, index, bits).extend(signed, width)
}

/// `rest` with the low byte or half of `value` at this index: SDWA's and op_sel's writing.
#[inline]
pub(super) fn write_part<D: Domain>(value: D, index: D, bits: u32, rest: D) -> D {
    with_part(rest, index, value.trunc(bits))
}

/// A packed operand, whose halves each come from either half of the register.
#[inline]
pub(super) fn choose_halves<D: Domain>(register: D, low: D, high: D) -> D {
    part(register, low, 16).concat(part(register, high, 16))
}

#[inline]
pub(super) fn negate_halves<D: Domain>(x: D, low: D, high: D) -> D {
    let negate = |half: D, negated: D| half.with_sign(half.sign() ^ negated);
    negate(x.low_half(), low).concat(negate(x.high_half(), high))
}

/// An f16 operand of a mix instruction.
#[inline]
pub(super) fn mix<D: Domain>(x: D, machine: Machine) -> D {
    machine.convert(x, 32, Rounding::NearestEven)
}

#[inline]
pub(super) fn clamp_halves<D: Domain>(x: D, machine: Machine) -> D {
    machine.clamp(x.low_half()).concat(machine.clamp(x.high_half()))
}
