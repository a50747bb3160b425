//! Exponentials, logarithms, powers, sines and cosines, from the hardware's base-2 instructions.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use super::float::{Licence, ROUND_EVEN, TRUNC};
use super::integer::{Integer, Sign};
use super::{Lowered, Lowering};
use crate::flat::Value;
use crate::ir::FloatIntrinsic::{self, *};
use crate::isa::Opcode::*;
use crate::semantics::{Flags, Generic, Type};

/// Two positive f32 whose sum is nearly `number`. Being of one sign, they keep an infinity.
fn split(number: f64) -> (f64, f64) {
    let nearest = number as f32;
    let head = if f64::from(nearest) > number { nearest.next_down() } else { nearest };
    (head.into(), number - f64::from(head))
}

impl Lowering<'_> {
    /// A function of `x`, and for `Pow` of `y` too.
    pub fn transcendental(
        &mut self,
        intrinsic: FloatIntrinsic,
        licence: Licence,
        x: Value,
        y: Value,
    ) -> Lowered<Value> {
        let is_half = self.ty(x) == Type::B16;
        let is_zero = self.function.float_constant(x) == Some(0.0);
        // A function's argument is not regrouped with the constant that scales it here.
        let licence = Licence { flags: licence.flags - Flags::REASSOC, ..licence };
        Ok(match intrinsic {
            _ if self.ty(x) == Type::B64 => {
                let name = format!("{intrinsic:?}").to_lowercase();
                let refusal = self.refuse(format!("`{name}` of a double has no instruction"));
                let help = "call a math library's function instead, and link that into the module";
                return Err(refusal.with_help(help));
            }
            Log | Log2 | Log10 if is_zero => self.float_like(x, f64::NEG_INFINITY),
            Exp | Exp2 | Exp10 if is_zero => self.float_like(x, 1.0),
            Sin | Cos => {
                let turns = self.flagged(Generic::Fmul, licence.flags, x, 1.0 / TAU);
                let turn = self.unary(if is_half { v_fract_f16 } else { v_fract_f32 }, turns);
                let [half, single] =
                    if intrinsic == Sin { [v_sin_f16, v_sin_f32] } else { [v_cos_f16, v_cos_f32] };
                self.unary(if is_half { half } else { single }, turn)
            }
            Exp2 if is_half => self.unary(v_exp_f16, x),
            Exp2 => self.exp2(x),
            Log2 => self.log2(x),
            Log | Log10 => {
                self.logarithm(licence, x, if intrinsic == Log { LN_2 } else { LOG10_2 })
            }
            Pow => self.power(licence, x, y),
            _ => self.exponential(licence, x, if intrinsic == Exp { LOG2_E } else { LOG2_10 }),
        })
    }

    /// The instruction gives no denormals, so a result that would be one is computed larger.
    fn exp2(&mut self, x: Value) -> Value {
        if !self.function.interface.float_mode.denormals32 {
            return self.unary(v_exp_f32, x);
        }
        let (is_tiny, raised) = (self.flt(x, -126.0), self.fadd(x, 64.0));
        let exponent = self.select(is_tiny, raised, x);
        let power = self.unary(v_exp_f32, exponent);
        self.multiply_if(is_tiny, power, 2f64.powi(-64))
    }

    fn log2(&mut self, x: Value) -> Value {
        if self.ty(x) == Type::B16 {
            return self.unary(v_log_f16, x);
        } else if !self.may_be_denormal(x) {
            return self.unary(v_log_f32, x);
        }
        let (is_tiny, scaled) = self.scale_if_tiny(x, f32::MIN_POSITIVE.into());
        let logarithm = self.unary(v_log_f32, scaled);
        let lowered = self.fadd(logarithm, -64.0);
        self.select(is_tiny, lowered, logarithm)
    }

    /// `log2(x) * factor`
    fn logarithm(&mut self, licence: Licence, x: Value, factor: f64) -> Value {
        let binary = self.log2(x);
        if self.ty(x) == Type::B16 || licence.is_approximate() {
            return self.flagged(Generic::Fmul, licence.flags, binary, factor);
        }
        let (head, tail) = split(factor);
        let small = self.fmul(binary, tail);
        self.fma(binary, head, small)
    }

    /// `2 ^ (x * factor)`
    fn exponential(&mut self, licence: Licence, x: Value, factor: f64) -> Value {
        if self.ty(x) == Type::B16 {
            let wide = self.unary(v_cvt_f32_f16, x);
            let exponent = self.fmul(wide, factor);
            let power = self.unary(v_exp_f32, exponent);
            return self.unary(v_cvt_f16_f32, power);
        } else if licence.is_approximate() {
            let exponent = self.flagged(Generic::Fmul, licence.flags, x, factor);
            return self.exp2(exponent);
        }
        // Where the whole part is held back, the fraction overflows or underflows by itself.
        let (head, tail) = split(factor);
        let product = self.fmul(x, head);
        let (whole, limit) = (self.by_width(ROUND_EVEN, product), 160.0);
        let whole = self.fmax(whole, -limit);
        let whole = self.fmin(whole, limit);
        let negated = self.fneg(whole);
        let fraction = self.fma(x, head, negated);
        let fraction = self.quick_multiply_add(x, tail, fraction);
        let (power, exponent) = (self.unary(v_exp_f32, fraction), self.unary(v_cvt_i32_f32, whole));
        self.ldexp(power, exponent)
    }

    /// `|x| ^ y` in f32. The legacy product makes `1 ^ y` and `x ^ 0` one.
    fn power_of_magnitude(&mut self, x: Value, y: Value) -> Value {
        let magnitude = self.fabs(x);
        let logarithm = self.log2(magnitude);
        let exponent = self.machine(v_mul_legacy_f32, Type::B32, &[logarithm, y]);
        self.exp2(exponent)
    }

    fn power(&mut self, licence: Licence, x: Value, y: Value) -> Value {
        if self.ty(x) == Type::B16 {
            let [x, y] = [x, y].map(|x| self.unary(v_cvt_f32_f16, x));
            let power = self.power(licence, x, y);
            return self.unary(v_cvt_f16_f32, power);
        }
        let magnitude = self.power_of_magnitude(x, y);
        if self.known_zero(x) >> 31 != 0 {
            return magnitude;
        }
        let half = self.fmul(y, 0.5);
        let fraction = self.unary(v_fract_f32, half);
        let (is_odd, signed) = (self.feq(fraction, 0.5), self.copysign(magnitude, x));
        let power = self.select(is_odd, signed, magnitude);
        if licence.flags.contains(Flags::NNAN) {
            return power;
        }
        const ALL_BUT_NEGATIVE_FINITE: u32 = 0x3e7;
        let whole = self.by_width(TRUNC, y);
        let (is_whole, has_roots) =
            (self.feq(whole, y), self.is_in_class(x, ALL_BUT_NEGATIVE_FINITE));
        let is_real = self.or(is_whole, has_roots);
        self.number_or_nan(is_real, power)
    }

    pub fn integer_power(
        &mut self,
        licence: Licence,
        x: Value,
        exponent: &Integer,
    ) -> Lowered<Value> {
        let exponent = self.integer_as(exponent, Type::B32, Sign::Signed);
        if let Some(bits) = self.bits(exponent) {
            return Ok(self.power_by_squaring(licence, x, bits as i32));
        }
        let wide = match self.ty(x) {
            Type::B16 => self.unary(v_cvt_f32_f16, x),
            Type::B32 => x,
            _ => return Err(self.refuse("`powi` of a double needs a constant exponent")),
        };
        let float = self.unary(v_cvt_f32_i32, exponent);
        let (magnitude, odd) = (self.power_of_magnitude(wide, float), self.shl(exponent, 31));
        let sign = self.and(wide, odd);
        let power = self.or(sign, magnitude);
        Ok(if wide == x { power } else { self.unary(v_cvt_f16_f32, power) })
    }

    fn power_by_squaring(&mut self, licence: Licence, x: Value, exponent: i32) -> Value {
        let one = self.float_like(x, 1.0);
        let (mut square, mut product) = (x, None);
        let count = exponent.unsigned_abs();
        for bit in 0..32 - count.leading_zeros() {
            if count >> bit & 1 != 0 {
                product = Some(product.map_or(square, |product| self.fmul(product, square)));
            }
            square = self.fmul(square, square);
        }
        let product = product.unwrap_or(one);
        if exponent < 0 { self.float_divide(licence, one, product) } else { product }
    }
}
