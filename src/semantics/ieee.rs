//! IEEE 754 arithmetic on concrete bits.

use std::f64::consts::TAU;

use super::{Approximation, Arithmetic, Bits, Domain, Format, Rounding};

#[inline(always)]
pub(super) fn to_f64(bits: u64, width: u32) -> f64 {
    match width {
        16 => half::f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The nearest float of `width` bits. Every NaN becomes the same one, whatever the host does.
#[inline(always)]
pub(super) fn from_f64(value: f64, width: u32) -> u64 {
    match width {
        _ if value.is_nan() => Format::of(width).nan(),
        // The half crate rounds twice on the way from f64.
        16 => scale(value, 0, width, Rounding::NearestEven),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// The narrow formats are computed in f64, which is wide enough that rounding twice does no harm,
/// except for the fma of f32.
#[inline(always)]
pub(super) fn evaluate(op: Arithmetic, [a, b, c]: [Bits; 3]) -> Bits {
    let width = op.result_width(a.width());
    let value = match op {
        Arithmetic::Add => a.f64() + b.f64(),
        Arithmetic::Mul => a.f64() * b.f64(),
        Arithmetic::Div => a.f64() / b.f64(),
        Arithmetic::Rem => a.f64() % b.f64(),
        Arithmetic::Fma if width == 32 => {
            (a.f64() as f32).mul_add(b.f64() as f32, c.f64() as f32).into()
        }
        Arithmetic::Fma => a.f64().mul_add(b.f64(), c.f64()),
        Arithmetic::Sqrt => a.f64().sqrt(),
        Arithmetic::Quiet => a.f64(),
        Arithmetic::Integral(rounding) => integral(a.f64(), rounding),
        Arithmetic::Approximate(function) => approximate(function, a.f64()),
        Arithmetic::Scale => {
            let power = b.signed().clamp(-5000, 5000) as i32;
            return Bits::new(width, scale(a.f64(), power, width, Rounding::NearestEven));
        }
        Arithmetic::Convert(_, Rounding::NearestEven) => a.f64(),
        Arithmetic::Convert(_, way) => return Bits::new(width, scale(a.f64(), 0, width, way)),
        Arithmetic::FromInteger { signed, width } => {
            let negative = signed && a.signed() < 0;
            let size = if negative { -a } else { a };
            return Bits::new(
                width,
                round(negative, size.value(), 0, width, Rounding::NearestEven),
            );
        }
        Arithmetic::ToInteger { signed, width } => return to_integer(a.f64(), signed, width),
    };
    Bits::new(width, from_f64(value, width))
}

fn integral(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::NearestEven => value.round_ties_even(),
        Rounding::NearestAway => value.round(),
        Rounding::TowardZero => value.trunc(),
        Rounding::Up => value.ceil(),
        Rounding::Down => value.floor(),
    }
}

fn to_integer(value: f64, signed: bool, width: u32) -> Bits {
    if signed {
        let most = i128::MAX >> (128 - width);
        Bits::new(width, (value as i128).clamp(!most, most) as u128)
    } else {
        Bits::new(width, (value as u128).min(u128::MAX >> (128 - width)))
    }
}

fn approximate(function: Approximation, x: f64) -> f64 {
    // The angle is reduced exactly, so that the zeros of the sine and cosine are exact.
    let turn = x - x.round_ties_even();
    match function {
        Approximation::Reciprocal => x.recip(),
        Approximation::ReciprocalRoot => x.sqrt().recip(),
        Approximation::Root => x.sqrt(),
        Approximation::Exp2 => x.exp2(),
        Approximation::Log2 => x.log2(),
        Approximation::Sin if turn == 0.0 || turn.abs() == 0.5 => 0.0_f64.copysign(x),
        Approximation::Sin if turn.abs() > 0.25 => ((0.5_f64.copysign(turn) - turn) * TAU).sin(),
        Approximation::Sin => (turn * TAU).sin(),
        Approximation::Cos => ((0.25 - turn.abs()) * TAU).sin(),
    }
}

/// `value` times two to the `power`, rounded once.
fn scale(value: f64, power: i32, width: u32, rounding: Rounding) -> u64 {
    let format = Format::of(width);
    let negative = value.is_sign_negative();
    if value.is_nan() {
        return format.nan();
    }
    if value.is_infinite() {
        return format.infinity() | (u64::from(negative) * format.sign());
    }
    let exponent = (value.abs().to_bits() >> 52) as i32;
    let significand = (value.to_bits() & ((1 << 52) - 1)) | u64::from(exponent != 0) << 52;
    round(negative, significand.into(), exponent.max(1) - 1075 + power, width, rounding)
}

/// `significand` times two to the `power`, as a float of `width` bits.
fn round(negative: bool, significand: u128, power: i32, width: u32, rounding: Rounding) -> u64 {
    let format = Format::of(width);
    let sign = u64::from(negative) * format.sign();
    if significand == 0 {
        return sign;
    }
    let normalised = significand << significand.leading_zeros();
    let exponent = power + 127 - significand.leading_zeros() as i32 + format.bias();
    let dropped = 127 - format.fraction_bits + (1 - exponent).max(0) as u32;
    let kept = normalised.unbounded_shr(dropped);
    let half = normalised.unbounded_shr(dropped - 1) & 1 == 1;
    let sticky = normalised.trailing_zeros() < dropped - 1;
    let (outward, may_overflow) = match rounding {
        Rounding::NearestEven => (half && (sticky || kept & 1 == 1), true),
        Rounding::NearestAway => (half, true),
        Rounding::Up if !negative => (half || sticky, true),
        Rounding::Down if negative => (half || sticky, true),
        _ => (false, false),
    };
    // The leading bit of a normal significand, and any carry out of it, add to the exponent.
    let field = ((exponent.max(1) - 1) as u128) << format.fraction_bits;
    let largest = format.infinity() - u64::from(!may_overflow);
    sign | (field + kept + u128::from(outward)).min(largest.into()) as u64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::semantics::Float;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn rounding_agrees_with_the_host(fraction: u64, power in -160..140, integer: i128) {
            let value = f64::from_bits(fraction >> 12 | 1023 << 52) * 2f64.powi(power);
            let narrowed = scale(value, 0, 32, Rounding::NearestEven);
            prop_assert_eq!(narrowed, u64::from((value as f32).to_bits()));
            let converted = Bits::new(128, integer as u128).to_float(true, 64);
            prop_assert_eq!(converted.f64(), integer as f64);
        }
    }

    #[test]
    fn a_half_is_rounded_once() {
        let just_above_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-50);
        assert_eq!(from_f64(just_above_a_tie, 16), 0x3c01);
        assert_eq!(from_f64(65520.0, 16), 0x7c00);
        assert_eq!(scale(1e9, 0, 16, Rounding::TowardZero), 0x7bff);
        assert_eq!(scale(-1e-30, 0, 16, Rounding::Down), 0x8001);
    }
}
