//! Integer division and remainder by a variable.
//!
//! A quotient is estimated in f32, with a reciprocal that is scaled so that the estimate errs to
//! one known side. In the comments `u` is 2^-23, and `v_rcp_f32` may be wrong by `1.5 u`.

use super::integer::{Integer, Sign};
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{BinaryOperation, IntegerPredicate};
use crate::isa::Opcode::*;
use crate::semantics::{Flags, Generic, Type};

const U: f64 = f32::EPSILON as f64;
/// With this factor an estimate is never too small, and too large by at most `7 u`.
const RAISE: f64 = 1.0 + 4.0 * U;
/// With this factor an estimate is never too large, and too small by at most `9.5 u`.
const LOWER: f64 = 1.0 - 5.0 * U;
/// A raised estimate is exact for a dividend of this many bits, since `7 u * 2^20 < 1`.
const EXACT_BITS: u32 = 20;
/// The bits of the quotient that a lowered estimate is sure to find.
const BITS_PER_ROUND: u32 = 19;

/// A quotient and a remainder, of which the unused one is dead code.
pub(super) type Division<T = Value> = (T, T);

impl Lowering<'_> {
    pub fn divide(
        &mut self,
        operation: BinaryOperation,
        flags: Flags,
        x: &Integer,
        y: &Integer,
    ) -> Lowered<Integer> {
        use BinaryOperation::{SDiv, SRem, UDiv};
        let sign = Sign::signed_if(matches!(operation, SDiv | SRem));
        let (x, bits) = (&self.defined(x), x.bits.next_multiple_of(32));
        let (wide_x, wide_y) =
            (self.resize_integer(x, bits, sign), self.resize_integer(y, bits, sign));
        let (quotient, remainder) = if wide_x.is_wide() {
            self.divide_wide(sign, &wide_x, &wide_y)?
        } else {
            let is_exact = flags.contains(Flags::EXACT);
            let (quotient, remainder) =
                self.divide_part(sign, is_exact, wide_x.low(), wide_y.low());
            (wide_x.with(quotient), wide_x.with(remainder))
        };
        let result = if matches!(operation, SDiv | UDiv) { quotient } else { remainder };
        Ok(self.resize_integer(&result, x.bits, sign))
    }

    /// Divides values of 32 or 64 bits, in the fewest bits that are known to hold them.
    fn divide_part(&mut self, sign: Sign, is_exact: bool, x: Value, y: Value) -> Division {
        if let Some(division) = self.divide_choice(sign, is_exact, x, y) {
            return division;
        }
        let bits = self.ty(x).bits();
        let unsigned_width = self.unsigned_width(x).max(self.unsigned_width(y));
        let sign = if unsigned_width < bits { Sign::Unsigned } else { sign };
        let fits_dword = match sign {
            Sign::Unsigned => unsigned_width <= 32,
            // The quotient of -2^31 and -1 needs 33 bits.
            Sign::Signed => {
                self.signed_width(y) <= 32
                    && self.signed_width(x)
                        <= if self.bits(y).is_some_and(|y| y != u64::MAX) { 32 } else { 31 }
            }
        };
        if bits == 64 && fits_dword {
            let (x, y) = (self.lo(x), self.lo(y));
            let (quotient, remainder) = self.divide_part(sign, is_exact, x, y);
            let mut extend = |x| self.integer_as(&Integer::new(32, &[x]), Type::B64, sign);
            return (extend(quotient), extend(remainder));
        }
        match (self.bits(y), sign) {
            (Some(divisor), _) => self.divide_by_constant(sign, is_exact, x, divisor),
            (None, Sign::Unsigned) => self.divide_unsigned(x, y),
            (None, Sign::Signed) if bits == 32 && self.signed_width(x) <= EXACT_BITS + 1 => {
                self.divide_short(sign, x, y)
            }
            (None, Sign::Signed) if bits == 32 => self.divide_32(sign, x, y),
            (None, Sign::Signed) => self.divide_signed_64(x, y),
        }
    }

    /// Where one operand is a choice between two constants and the other is a constant too.
    fn divide_choice(
        &mut self,
        sign: Sign,
        is_exact: bool,
        x: Value,
        y: Value,
    ) -> Option<Division> {
        let is_dividend = self.bits(y).is_some();
        let [condition, a, b] = self.matches(Generic::Select, if is_dividend { x } else { y })?;
        [a, b, if is_dividend { y } else { x }]
            .iter()
            .try_for_each(|&it| self.bits(it).map(drop))?;
        let [first, second] = [a, b].map(|chosen| match is_dividend {
            true => self.divide_part(sign, is_exact, chosen, y),
            false => self.divide_part(sign, is_exact, x, chosen),
        });
        Some((self.select(condition, first.0, second.0), self.select(condition, first.1, second.1)))
    }

    fn divide_signed_64(&mut self, x: Value, y: Value) -> Division {
        let [x_magnitude, y_magnitude] = [x, y].map(|value| self.magnitude(value));
        let (quotient, remainder) = self.divide_unsigned(x_magnitude, y_magnitude);
        let [x, y, quotient, remainder] =
            [x, y, quotient, remainder].map(|v| Integer::new(64, &[v]));
        let (quotient, remainder) = self.restore_signs(&x, &y, (quotient, remainder));
        (quotient.low(), remainder.low())
    }

    /// The absolute value, with its leading zeros known.
    fn magnitude(&mut self, x: Value) -> Value {
        let (width, bits) = (self.signed_width(x), self.ty(x).bits());
        if self.unsigned_width(x) < bits {
            return x;
        } else if width <= 32 && bits == 64 {
            let low = self.lo(x);
            let low = self.abs(low);
            return self.pack(low, 0);
        }
        let magnitude = self.abs(x);
        self.assume_zero(magnitude, u64::MAX.unbounded_shl(width));
        magnitude
    }

    fn restore_signs(
        &mut self,
        x: &Integer,
        y: &Integer,
        unsigned: Division<Integer>,
    ) -> Division<Integer> {
        let differing = self.bitwise_xor(x, y);
        let (quotient_sign, x_sign) = (self.sign_mask(&differing), self.sign_mask(x));
        (
            self.negate_by_mask(&unsigned.0, &quotient_sign),
            self.negate_by_mask(&unsigned.1, &x_sign),
        )
    }

    fn divide_unsigned(&mut self, x: Value, y: Value) -> Division {
        if let Some([one, amount]) = self.matches(Generic::Shl, y)
            && let Some(power) = self.bits(one).filter(|power| power.is_power_of_two())
        {
            let (amount, mask) = (self.add(amount, power.ilog2()), self.add(y, -1));
            return (self.lshr(x, amount), self.and(x, mask));
        }
        match self.ty(x) {
            Type::B64 if self.unsigned_width(x).max(self.unsigned_width(y)) <= 32 => {
                self.divide_part(Sign::Unsigned, false, x, y)
            }
            Type::B64 => self.divide_64(x, y),
            _ if self.unsigned_width(x) <= EXACT_BITS => self.divide_short(Sign::Unsigned, x, y),
            _ => self.divide_32(Sign::Unsigned, x, y),
        }
    }

    fn scaled_reciprocal(&mut self, y: Value, sign: Sign, factor: f64) -> Value {
        let float = self.approximate_float(y, sign);
        let reciprocal = self.unary(v_rcp_iflag_f32, float);
        self.fmul(reciprocal, factor)
    }

    /// The value as an f32, within `u`.
    fn approximate_float(&mut self, x: Value, sign: Sign) -> Value {
        if self.ty(x) == Type::B32 {
            return self.unary(if sign == Sign::Signed { v_cvt_f32_i32 } else { v_cvt_f32_u32 }, x);
        }
        let [low, high] = self.halves(x).map(|half| self.unary(v_cvt_f32_u32, half));
        if self.bits(high) == Some(0) {
            low
        } else {
            self.quick_multiply_add(high, 2f64.powi(32), low)
        }
    }

    fn estimate(&mut self, x: Value, reciprocal: Value, sign: Sign) -> Value {
        let float = self.approximate_float(x, sign);
        let product = self.fmul(float, reciprocal);
        self.unary(if sign == Sign::Signed { v_cvt_i32_f32 } else { v_cvt_u32_f32 }, product)
    }

    /// `x - quotient * y`, where the quotient is no larger than `x` in magnitude.
    fn take_away(&mut self, x: Value, quotient: Value, y: Value, sign: Sign) -> Value {
        let product = if self.unsigned_width(x).max(self.unsigned_width(y)) <= 24 {
            self.machine(v_mul_u32_u24, Type::B32, &[quotient, y])
        } else if sign == Sign::Signed && self.signed_width(x).max(self.signed_width(y)) <= 24 {
            self.machine(v_mul_i32_i24, Type::B32, &[quotient, y])
        } else {
            self.mul(quotient, y)
        };
        self.sub(x, product)
    }

    fn divide_short(&mut self, sign: Sign, x: Value, y: Value) -> Division {
        let reciprocal = self.scaled_reciprocal(y, sign, RAISE);
        let quotient = self.estimate(x, reciprocal, sign);
        (quotient, self.take_away(x, quotient, y, sign))
    }

    /// The first estimate leaves less than `|y| + 2^13`. If that is `2^20` or more, the second
    /// quotient is 0 or 1 in magnitude, and a comparison decides.
    fn divide_32(&mut self, sign: Sign, x: Value, y: Value) -> Division {
        let [lowered, raised] =
            [LOWER, RAISE].map(|factor| self.scaled_reciprocal(y, sign, factor));
        let first = self.estimate(x, lowered, sign);
        let rest = self.take_away(x, first, y, sign);
        let second = self.estimate(rest, raised, sign);
        let (width, magnitudes) = match sign {
            Sign::Unsigned => (self.unsigned_width(y), [rest, y]),
            Sign::Signed => (self.signed_width(y), [rest, y].map(|value| self.magnitude(value))),
        };
        let is_done = if width < EXACT_BITS {
            self.boolean(false)
        } else {
            self.ult(magnitudes[0], magnitudes[1])
        };
        let correction = self.select(is_done, 0, second);
        let product = match sign {
            Sign::Signed if width <= 24 => self.machine(v_mul_i32_i24, Type::B32, &[correction, y]),
            Sign::Signed => self.mul(correction, y),
            Sign::Unsigned if width <= 24 => {
                self.machine(v_mul_u32_u24, Type::B32, &[correction, y])
            }
            Sign::Unsigned => {
                // A correction above 1 comes only with a divisor far below 2^24.
                let product = self.machine(v_mul_u32_u24, Type::B32, &[second, y]);
                let at_least_once = self.umax(product, y);
                self.select(is_done, 0, at_least_once)
            }
        };
        (self.add(first, correction), self.sub(rest, product))
    }

    /// Each round takes away a lowered estimate, until less than `2 y` is left.
    fn divide_64(&mut self, x: Value, y: Value) -> Division {
        let reciprocal = self.scaled_reciprocal(y, Sign::Unsigned, LOWER);
        let (mut quotient, mut rest) = (self.constant(Type::B64, 0), x);
        let mut unknown_bits = self.unsigned_width(x);
        while unknown_bits > 0 {
            let float = self.approximate_float(rest, Sign::Unsigned);
            let float = self.fmul(float, reciprocal);
            let digit = self.float_to_unsigned(float, unknown_bits);
            let digit = self.resize(digit, Type::B64);
            let product = self.mul(digit, y);
            (quotient, rest) = (self.add(quotient, digit), self.sub(rest, product));
            unknown_bits = unknown_bits.saturating_sub(BITS_PER_ROUND);
        }
        let is_done = self.ult(rest, y);
        let goes_once_more = self.not(is_done);
        let (last, reduced) = (self.resize(goes_once_more, Type::B64), self.sub(rest, y));
        (self.add(quotient, last), self.select(is_done, rest, reduced))
    }

    fn divide_wide(&mut self, sign: Sign, x: &Integer, y: &Integer) -> Lowered<Division<Integer>> {
        if sign == Sign::Signed {
            let (x_magnitude, y_magnitude) = (self.absolute(x), self.absolute(y));
            let unsigned = self.divide_wide(Sign::Unsigned, &x_magnitude, &y_magnitude)?;
            return Ok(self.restore_signs(x, y, unsigned));
        }
        let limbs: Option<Vec<u64>> = y.parts.iter().map(|&limb| self.bits(limb)).collect();
        if let Some(limbs) = limbs
            && limbs.iter().map(|limb| limb.count_ones()).sum::<u32>() == 1
            && let Some(index) = limbs.iter().position(|&limb| limb != 0)
        {
            let ones = self.all_ones(y.bits);
            let mask = self.sum(y, &ones);
            let quotient =
                self.shift_by(Generic::Lshr, x, 32 * index as u32 + limbs[index].ilog2());
            return Ok((quotient, self.bitwise_and(x, &mask)));
        }
        self.divide_bit_by_bit(x, y)
    }

    /// The dividend moves into the remainder from the right, and the quotient follows it.
    fn divide_bit_by_bit(&mut self, x: &Integer, y: &Integer) -> Lowered<Division<Integer>> {
        let count = x.parts.len();
        let mut initial = x.parts.clone();
        initial.extend(self.integer(x.bits, 0).parts);
        initial.push(self.dword(x.bits));
        let last = self.repeat(&initial, |this, state| {
            let mut next: Parts = this
                .shift_by(Generic::Shl, &Integer::new(2 * x.bits, &state[..2 * count]), 1)
                .parts;
            let (reduced, is_short) = this.add_limbs(Generic::Sub, &next[count..], &y.parts);
            let remainder = this.select_parts(is_short, &next[count..], &reduced);
            next[count..].copy_from_slice(&remainder);
            let bit = this.select(is_short, 0, 1);
            next[0] = this.or(next[0], bit);
            let left = Integer::new(32, &[this.add(state[2 * count], -1)]);
            next.push(left.low());
            Ok((next, this.compare_with(IntegerPredicate::Ne, &left, 0)))
        })?;
        Ok((Integer::new(x.bits, &last[..count]), Integer::new(x.bits, &last[count..2 * count])))
    }
}
