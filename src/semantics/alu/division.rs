//! The steps of IEEE division and of argument reduction.
//!
//! The manual's formulas for these have misprints. What is written here is the reading under which
//! the sequence that AMD documents gives correctly rounded quotients.

use super::Outputs;
use crate::semantics::{Domain, Float};

/// The power of two by which operands of this width are scaled.
fn step<D: Domain>(like: D) -> D {
    D::constant(32, 2 * u128::from(like.width()))
}

fn exponent_gap<D: Domain>(numerator: D, denominator: D) -> D {
    numerator.exponent().zext(32) - denominator.exponent().zext(32)
}

/// `v_div_scale`: `x`, which is the numerator or the denominator, moved to where the iteration
/// meets no denormal. The flag says that the quotient has moved too.
pub(super) fn scale<D: Domain>(x: D, denominator: D, numerator: D) -> Outputs<D> {
    let (up, down) = (x.ldexp(step(x)), x.ldexp(-step(x)));
    let gap = exponent_gap(numerator, denominator);
    let (huge_gap, least_exponent) = if x.width() == 32 { (96, 23) } else { (768, 53) };
    let is_tiny = |quotient: D| quotient.exponent().is(0);
    let tiny_reciprocal = is_tiny(x.like_float(1.0).fdiv(denominator));
    let tiny_quotient = is_tiny(numerator.fdiv(denominator));
    let cases = [
        (numerator.is_fzero() | denominator.is_fzero(), x.some_nan(), false),
        (gap.like(huge_gap).sle(gap), x.equals(denominator).select(up, x), true),
        (denominator.is_denormal(), up, false),
        (tiny_reciprocal & tiny_quotient, x.equals(denominator).select(down, x), true),
        (tiny_reciprocal, down, false),
        (tiny_quotient, x.equals(numerator).select(up, x), true),
        (numerator.exponent().ule(numerator.exponent().like(least_exponent)), up, false),
    ];
    let outputs =
        cases.into_iter().rfold(Outputs::plain(x), |later, (applies, value, flag)| Outputs {
            value: applies.select(value, later.value),
            flag: applies.select(D::truth(flag), later.flag),
        });
    Outputs { value: outputs.value.quiet(), ..outputs }
}

/// `v_div_fmas`: the last step of the iteration, which undoes the scaling and rounds once.
pub(super) fn fma_and_scale<D: Domain>([a, b, c]: [D; 3], scaled: D) -> D {
    let sum = a.fma(b, c);
    let small = sum.ldexp(-step(sum));
    // Rounding twice goes wrong only if the first rounding lands on a tie of the second.
    let lost = sum.fsub(small.ldexp(step(sum)));
    let tie = lost.fabs().equals(sum.like(1).ldexp(step(sum) - step(sum).like(1)));
    let error = a.fma(b, c.fsub(sum));
    let beyond = tie & !error.is_fzero() & error.sign().equals(lost.sign());
    let small = beyond.select(small.fadd(sum.like(1).copysign(lost)).copysign(sum), small);
    let was_large = c.like_float(2.0).fle(c.fabs());
    scaled.select(was_large.select(sum.ldexp(step(sum)), small), sum)
}

/// `v_div_fixup`: the sign and the special cases.
pub(super) fn fix_up<D: Domain>(quotient: D, denominator: D, numerator: D) -> D {
    let invalid = !numerator.ford(denominator)
        | (numerator.is_fzero() & denominator.is_fzero())
        | (numerator.is_infinite() & denominator.is_infinite());
    let format = quotient.format();
    let gap = exponent_gap(numerator, denominator);
    let underflows = gap.slt(gap.like(-i128::from(format.bias() + format.fraction_bits as i32)));
    let infinite = denominator.is_fzero() | numerator.is_infinite();
    let zero = denominator.is_infinite() | numerator.is_fzero() | underflows;
    let size = (infinite | (!zero & !quotient.is_finite()))
        .select(quotient.infinity(), zero.select(quotient.like(0), quotient));
    invalid.select(quotient.some_nan(), size.with_sign(numerator.sign() ^ denominator.sign()))
}

/// The first 1201 binary digits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

/// `v_trig_preop_f64`: 53 digits of 2/π, from a place that suits the size of `x`.
pub(super) fn two_over_pi<D: Domain>(x: D, segment: D) -> D {
    let number = |value: i128| segment.like(value);
    let exponent = x.exponent().zext(32);
    let skipped =
        segment.trunc(5).zext(32) * number(53) + exponent.sub_saturating(false, number(1077));
    let word = |index: D| {
        (0..).zip(TWO_OVER_PI).fold(x.like(0), |others, (place, digits)| {
            index.is(place).select(x.like(digits.into()), others)
        })
    };
    let (index, offset) = (skipped.lshr(number(6)), skipped & number(63));
    let digits = word(index).shl(offset) | word(index + number(1)).lshr(number(64) - offset);
    let lift = exponent.ult(number(1968)).select(number(0), number(128));
    digits.extract(11, 53).to_float(false, 64).ldexp(lift - number(53) - skipped)
}
