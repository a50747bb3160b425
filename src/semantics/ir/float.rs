//! Floating-point instructions and intrinsics.

use super::{Meaning, Step};
use crate::ir::{
    BinaryOperation, Cast, Flags, FloatIntrinsic, FloatPredicate, FloatType, Intrinsic, Operation,
};
use crate::semantics::{Arithmetic, Domain, Float, Machine, Rounding};

/// A bfloat becomes the float of its value; the other formats stay as they are.
#[inline]
pub fn widen<D: Domain>(x: D, format: Option<FloatType>) -> D {
    if format == Some(FloatType::BFloat) { D::constant(16, 0).concat(x) } else { x }
}

/// Rounds a float or a double once to bfloat.
pub fn narrow<D: Domain>(x: D) -> D {
    let mut single = x;
    if x.width() != 32 {
        // Rounding to odd keeps the second rounding from meeting a false tie.
        single = D::arithmetic(Arithmetic::Convert(32, Rounding::TowardZero), &[x]);
        single = single | (!single.convert(x.width()).equals(x)).zext(32);
    }
    let rounded = (single + single.like(0x7fff) + single.bit(16).zext(32)).high_half();
    single.is_nan().select(single.high_half() | rounded.like(0x40), rounded)
}

/// Turns the nearest float to `a * b + c` of bfloats into one that is a tie only if that sum is.
fn fused_to_odd<D: Domain>(operands: [D; 3], nearest: D) -> D {
    let [a, b, c] = operands.map(|x| x.convert(64));
    let error = a.fma(b, nearest.convert(64).fneg()).fadd(c);
    let is_exact = error.is_fzero() | error.is_nan() | error.is_infinite();
    let went_outward = error.sign() ^ nearest.sign();
    is_exact.select(nearest, (nearest - went_outward.zext(32)) | nearest.like(1))
}

#[inline]
pub(super) fn operation<D: Domain>(
    step: &Step,
    operands: [D; 3],
    machine: Machine,
) -> Option<Meaning<D>> {
    use FloatIntrinsic::*;
    let float_operands = match step.operation {
        Operation::Intrinsic(Intrinsic::Float(Ldexp | IsFpClass)) => 1,
        _ if step.operand.is_none() => 0,
        _ => 3,
    };
    let mut wide = operands;
    wide[..float_operands].iter_mut().for_each(|x| *x = widen(*x, step.operand));
    let [a, b, _] = wide;
    let is_brain = step.result == Some(FloatType::BFloat);
    let mut meaning = match step.operation {
        Operation::FNeg => Meaning::plain(a.fneg()),
        Operation::Binary(binary) => Meaning::plain(arithmetic(binary, a, b, machine)),
        Operation::FCmp(test) => Meaning::plain(compare(test, machine.flush(a), machine.flush(b))),
        Operation::Cast(kind) => {
            cast(kind, step.flags, a, if is_brain { 64 } else { step.width }, machine)?
        }
        Operation::Intrinsic(Intrinsic::Float(which)) => {
            intrinsic(which, wide, step.width, machine)?
        }
        _ => return None,
    };
    if is_brain {
        if step.operation == Operation::Intrinsic(Intrinsic::Float(Fma)) {
            meaning.value = fused_to_odd(wide.map(|x| machine.flush(x)), meaning.value);
        }
        let keeps_bits = matches!(
            step.operation,
            Operation::FNeg
                | Operation::Intrinsic(Intrinsic::Float(FAbs | CopySign | ArithmeticFence))
        );
        meaning.value = if keeps_bits { meaning.value.high_half() } else { narrow(meaning.value) };
    }
    if step.flags.intersects(Flags::NNAN | Flags::NINF) {
        let result = step.result.map(|_| widen(meaning.value, step.result));
        for x in wide[..float_operands].iter().copied().chain(result) {
            meaning.poison = meaning.poison
                | D::truth(step.flags.contains(Flags::NNAN)) & x.is_nan()
                | D::truth(step.flags.contains(Flags::NINF)) & x.is_infinite();
        }
    }
    Some(meaning)
}

#[inline]
fn arithmetic<D: Domain>(binary: BinaryOperation, a: D, b: D, machine: Machine) -> D {
    match binary {
        BinaryOperation::FAdd => machine.fadd(a, b),
        BinaryOperation::FSub => machine.fadd(a, b.fneg()),
        BinaryOperation::FMul => machine.fmul(a, b),
        BinaryOperation::FDiv => machine.flush(machine.flush(a).fdiv(machine.flush(b))),
        _ => machine.flush(machine.flush(a).frem(machine.flush(b))),
    }
}

#[inline]
fn compare<D: Domain>(test: FloatPredicate, a: D, b: D) -> D {
    let holds = |bit: u8, relation: &dyn Fn() -> D| {
        if test as u8 & bit == 0 { D::truth(false) } else { relation() }
    };
    holds(1, &|| a.feq(b))
        | holds(2, &|| b.flt(a))
        | holds(4, &|| a.flt(b))
        | holds(8, &|| !a.ford(b))
}

fn cast<D: Domain>(
    kind: Cast,
    flags: Flags,
    a: D,
    width: u32,
    machine: Machine,
) -> Option<Meaning<D>> {
    Some(match kind {
        Cast::FpExt | Cast::FpTrunc if a.width() == width => {
            Meaning::plain(machine.canonicalize(a))
        }
        Cast::FpExt | Cast::FpTrunc => {
            Meaning::plain(machine.convert(a, width, Rounding::NearestEven))
        }
        Cast::FpToSi | Cast::FpToUi => {
            to_integer(kind == Cast::FpToSi, a.integral(Rounding::TowardZero), width)
        }
        Cast::SiToFp | Cast::UiToFp => Meaning::plain(a.to_float(kind == Cast::SiToFp, width))
            .poison_if(D::truth(flags.contains(Flags::NNEG)) & a.sign()),
        _ => return None,
    })
}

/// The integer of a whole float's value, or poison if there is none of this width.
fn to_integer<D: Domain>(signed: bool, whole: D, width: u32) -> Meaning<D> {
    let limit = whole.like_float(2f64.powi((width - u32::from(signed)) as i32));
    let least = if signed { limit.fneg() } else { whole.like(0) };
    let fits = whole.is_finite() & least.fle(whole) & whole.flt(limit);
    Meaning::plain(whole.to_integer(signed, width)).poison_if(!fits)
}

fn intrinsic<D: Domain>(
    which: FloatIntrinsic,
    [a, b, c]: [D; 3],
    width: u32,
    machine: Machine,
) -> Option<Meaning<D>> {
    use FloatIntrinsic::*;
    let x = machine.flush(a);
    Some(Meaning::plain(match which {
        FAbs => a.fabs(),
        CopySign => a.copysign(b),
        ArithmeticFence => a,
        Canonicalize => machine.canonicalize(a),
        IsFpClass => a.is_in_class(b),
        Fma | FMulAdd => machine.fma(a, b, c),
        MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
            extreme(which, x, machine.flush(b))
        }
        Floor => x.integral(Rounding::Down),
        Ceil => x.integral(Rounding::Up),
        Trunc => x.integral(Rounding::TowardZero),
        RoundEven => x.integral(Rounding::NearestEven),
        Round => x.integral(Rounding::NearestAway),
        LRint => return Some(to_integer(true, x.integral(Rounding::NearestEven), width)),
        LRound => return Some(to_integer(true, x.integral(Rounding::NearestAway), width)),
        FpToSiSat | FpToUiSat => a.to_integer(which == FpToSiSat, width),
        Sqrt => x.sqrt(),
        Ldexp => machine.flush(x.ldexp(if b.width() > 32 { b.saturate(true, 32) } else { b })),
        Frexp => {
            let (fraction, exponent) = x.frexp();
            return Some(Meaning::pair(fraction, exponent));
        }
        Sin | Cos | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow | PowI => return None,
    }))
}

fn extreme<D: Domain>(which: FloatIntrinsic, a: D, b: D) -> D {
    use FloatIntrinsic::*;
    let is_least = matches!(which, MinNum | Minimum | MinimumNum);
    let first = if is_least { a.is_below(b) } else { b.is_below(a) };
    let number = (b.is_nan() | (!a.is_nan() & first)).select(a, b);
    let gives_nan = match which {
        Minimum | Maximum => !a.ford(b),
        _ => a.is_nan() & b.is_nan(),
    };
    gives_nan.select(a.some_nan(), number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::semantics::Bits;

    #[test]
    fn a_double_is_rounded_to_bfloat_only_once() {
        let just_above_tie = 1.0 + 2f64.powi(-8) + 2f64.powi(-40);
        assert_eq!(narrow(Bits::new(64, just_above_tie.to_bits())).u32(), 0x3f81);
        assert_eq!(narrow(Bits::new(32, (just_above_tie as f32).to_bits())).u32(), 0x3f80);
    }

    #[test]
    fn a_tiny_addend_breaks_the_tie_of_a_bfloat_product() {
        let fused = |addend: u32| {
            let [a, b, c] = [0x6e1e, 0x4020, addend].map(|x| Bits::new(32, x << 16));
            narrow(fused_to_odd([a, b, c], a.fma(b, c))).u32()
        };
        assert_eq!([fused(0x8080), fused(0), fused(0x0080)], [0x6ec5, 0x6ec6, 0x6ec6]);
    }

    #[test]
    fn a_conversion_out_of_range_is_poison() {
        let is_poison = |signed, value: f32| {
            to_integer(signed, Bits::new(32, value.to_bits()), 8).poison.is_true()
        };
        assert!(!is_poison(true, -128.0) && !is_poison(false, 255.0) && !is_poison(false, -0.0));
        assert!(is_poison(true, 128.0) && is_poison(false, -1.0) && is_poison(true, f32::NAN));
    }
}
