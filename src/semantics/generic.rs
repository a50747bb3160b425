//! The meanings of the generic operations.

use super::integer::*;
use super::modifier::*;
use super::{Domain, Float, Generic, Machine, Type};
use crate::isa::Omod;

pub(super) fn evaluate<D: Domain>(op: Generic, ty: Type, operands: &[D], machine: Machine) -> D {
    use Generic::*;
    let [a, b, c] = super::alu::padded(operands);
    let width = ty.bits();
    let flushed = |compare: fn(D, D) -> D| compare(machine.flush(a), machine.flush(b));
    match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        MulHighU | MulHighS => wide_product(op == MulHighS, a, b).high_half(),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        Shl => shift_left(a, b),
        Lshr | Ashr => shift_right(op == Ashr, a, b),
        Fshr => funnel_right(a, b, c),
        Smin | Umin => a.minimum(op == Smin, b),
        Smax | Umax => a.maximum(op == Smax, b),
        Abs => a.abs(),
        UaddSat | SaddSat => a.add_saturating(op == SaddSat, b),
        UsubSat | SsubSat => a.sub_saturating(op == SsubSat, b),
        Ctpop => a.count_ones().resize(32),
        Ffbh => first_one_from_top(a),
        Ffbl => first_one_from_bottom(a),
        BitReverse => a.reverse_bits(),
        Ubfe | Sbfe => bit_field(op == Sbfe, a, b, amount(a, c)),
        Carry => add_with_carry(a, b, c).1,
        Borrow => subtract_with_borrow(a, b, c).1,
        Select => a.select(b, c),
        Eq => a.equals(b),
        Ult => a.ult(b),
        Slt => a.slt(b),
        Lo => a.low_half(),
        Hi => a.high_half(),
        Pack => a.concat(b),
        Widen => a.concat(D::garbage(a.width())),
        SignExtend => a.sext(64),
        Freeze => a,

        Fadd => machine.fadd(a, b),
        Fmul => machine.fmul(a, b),
        Fma => machine.fma(a, b, c),
        Fmuladd => fmuladd(D::garbage(1), [a, b, c], machine),
        Fneg | SrcNeg => a.fneg(),
        Fabs | SrcAbs => a.fabs(),
        Copysign => a.copysign(b),
        Fmin => machine.fmin(a, b),
        Fmax => machine.fmax(a, b),
        Canonicalize => machine.canonicalize(a),
        Feq => flushed(D::feq),
        Flt => flushed(D::flt),
        Fle => flushed(D::fle),
        Flg => flushed(|a, b| a.flt(b) | b.flt(a)),
        Ford => flushed(D::ford),

        SrcByte | SrcSignedByte => read_part(a, b, 8, op == SrcSignedByte, width),
        SrcWord | SrcSignedWord => read_part(a, b, 16, op == SrcSignedWord, width),
        SrcHalves => choose_halves(a, b, c),
        SrcNegHalves => negate_halves(a, b.bit(0), b.bit(1)),
        SrcMix => mix(a, machine),
        DstClamp => machine.clamp(a),
        DstClampHalves => clamp_halves(a, machine),
        DstTimes2 => machine.omod(a, Omod::Mul2),
        DstTimes4 => machine.omod(a, Omod::Mul4),
        DstHalve => machine.omod(a, Omod::Div2),
        DstByte => write_part(a, b, 8, a.like(0)),
        DstWord => write_part(a, b, 16, a.like(0)),
        DstInsertByte => write_part(a, b, 8, c),
        DstInsertWord => write_part(a, b, 16, c),
    }
}

/// Either of the two results that `fmuladd` may have.
pub fn fmuladd<D: Domain>(fused: D, [a, b, c]: [D; 3], machine: Machine) -> D {
    fused.select(machine.fma(a, b, c), machine.fadd(machine.fmul(a, b), c))
}
