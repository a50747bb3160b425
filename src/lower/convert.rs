//! Conversions between float formats, and between floats and integers.

use super::Lowering;
use super::float::{Licence, TRUNC};
use super::integer::{Integer, Sign};
use crate::flat::Value;
use crate::ir::{FloatType, IntegerPredicate};
use crate::isa::Opcode::*;
use crate::semantics::{Flags, Generic, Type};

const TWO_TO_32: f64 = (1u64 << 32) as f64;

impl Lowering<'_> {
    pub fn extend_bfloat(&mut self, x: Value) -> Value {
        self.pack(0, x)
    }

    /// Rounds an f32 that, if it is a NaN, is quiet and has nothing in its low half. Arithmetic on
    /// bfloat operands gives no other.
    pub fn round_result_to_bfloat(&mut self, x: Value) -> Value {
        let rounded = self.add_bfloat_rounding(x);
        self.hi(rounded)
    }

    fn add_bfloat_rounding(&mut self, x: Value) -> Value {
        let odd = self.ubfe(x, 16, 1);
        let sum = self.add(x, odd);
        self.add(sum, 0x7fff)
    }

    fn round_to_bfloat(&mut self, x: Value, flags: Flags) -> Value {
        let mut rounded = self.add_bfloat_rounding(x);
        if !flags.contains(Flags::NNAN) {
            let is_number = self.ford(x, x);
            rounded = self.number_or_nan(is_number, rounded);
        }
        self.hi(rounded)
    }

    /// The value as an f16, f32 or f64.
    pub fn without_bfloat(&mut self, x: Value, format: FloatType) -> Value {
        if format == FloatType::BFloat { self.extend_bfloat(x) } else { x }
    }

    pub fn convert_float(
        &mut self,
        x: Value,
        from: FloatType,
        to: FloatType,
        licence: Licence,
    ) -> Value {
        let convert = |this: &mut Self, opcode: crate::isa::Opcode, ty, x| {
            this.pure(opcode.into(), ty, licence.flags, &[x])
        };
        let keeps_denormals = self.function.machine().always_keeps_denormals(32);
        let single = match (from, to) {
            // The largest denormals would round up to a normal number.
            (FloatType::Float, FloatType::BFloat) if !keeps_denormals => self.canonicalize(x),
            (FloatType::Float, _) => x,
            (FloatType::BFloat, _) => self.extend_bfloat(x),
            (FloatType::Half, _) => convert(self, v_cvt_f32_f16, Type::B32, x),
            _ if to == FloatType::Float || licence.is_approximate() => {
                convert(self, v_cvt_f32_f64, Type::B32, x)
            }
            (_, FloatType::Half) => {
                // One bit stands for the low dword, so that the first conversion is exact.
                let [low, high] = self.halves(x);
                let is_exact = self.equal(low, 0);
                let sticky = self.select(is_exact, 0, 1 << 30);
                let shortened = self.pack(sticky, high);
                self.unary(v_cvt_f32_f64, shortened)
            }
            _ => self.double_to_odd_single(x),
        };
        let result = match to {
            FloatType::Float => single,
            FloatType::Double => convert(self, v_cvt_f64_f32, Type::B64, single),
            FloatType::Half => convert(self, v_cvt_f16_f32, Type::B16, single),
            FloatType::BFloat => self.round_to_bfloat(single, licence.flags),
        };
        self.converted_from.insert(result, x);
        result
    }

    /// Rounds toward zero and sets the last bit if that was inexact, so that a second rounding is
    /// right. The bits of two doubles of one sign compare as their magnitudes do.
    fn double_to_odd_single(&mut self, x: Value) -> Value {
        let nearest = self.unary(v_cvt_f32_f64, x);
        let back = self.unary(v_cvt_f64_f32, nearest);
        let (went_up, is_inexact) = (self.ult(x, back), self.unequal(x, back));
        let [step, odd] = [went_up, is_inexact].map(|bit| self.resize(bit, Type::B32));
        let truncated = self.sub(nearest, step);
        self.or(truncated, odd)
    }

    /// An f16, f32 or f64 whose whole part fits the integer.
    pub fn float_to_integer(&mut self, x: Value, bits: u32, sign: Sign) -> Integer {
        let is_signed = sign == Sign::Signed;
        let whole = match self.ty(x) {
            _ if bits == 1 => {
                let magnitude = self.fabs(x);
                self.fle(1.0, magnitude)
            }
            Type::B16 if bits <= 16 => {
                self.unary(if is_signed { v_cvt_i16_f16 } else { v_cvt_u16_f16 }, x)
            }
            ty if ty == Type::B16 || bits <= 32 => self.float_to_dword(x, sign),
            _ if bits > 64 => return self.float_to_wide(x, bits, sign),
            Type::B32 if is_signed => {
                let magnitude = self.fabs(x);
                let magnitude = Integer::new(64, &[self.float_to_unsigned(magnitude, 64)]);
                let sign = self.ashr(x, 31);
                let mask = magnitude.with(self.pack(sign, sign));
                self.negate_by_mask(&magnitude, &mask).low()
            }
            Type::B32 => self.float_to_unsigned(x, 64),
            _ => return self.float_to_wide(x, bits, sign),
        };
        if bits < 16 && self.ty(whole) == Type::B16 {
            return Integer::new(bits, &[self.widen(whole)]);
        }
        self.resize_integer(&Integer::new(self.ty(whole).bits(), &[whole]), bits, sign)
    }

    /// Saturates, and gives 0 for a NaN.
    fn float_to_dword(&mut self, x: Value, sign: Sign) -> Value {
        let x = if self.ty(x) == Type::B16 { self.unary(v_cvt_f32_f16, x) } else { x };
        let opcode = match (self.ty(x), sign) {
            (Type::B64, Sign::Signed) => v_cvt_i32_f64,
            (Type::B64, Sign::Unsigned) => v_cvt_u32_f64,
            (_, Sign::Signed) => v_cvt_i32_f32,
            (_, Sign::Unsigned) => v_cvt_u32_f32,
        };
        self.unary(opcode, x)
    }

    /// The whole part of an f32 below `2^bits`, in 32 bits if that is enough and else in 64.
    pub fn float_to_unsigned(&mut self, x: Value, bits: u32) -> Value {
        if bits <= 32 {
            return self.unary(v_cvt_u32_f32, x);
        }
        let scaled = self.fmul(x, 1.0 / TWO_TO_32);
        let high = self.by_width(TRUNC, scaled);
        let low = self.quick_multiply_add(high, -TWO_TO_32, x);
        let [low, high] = [low, high].map(|half| self.unary(v_cvt_u32_f32, half));
        self.pack(low, high)
    }

    /// Puts the significand at the top of the integer, and shifts it down by the exponent. For an
    /// f64 this is faster than any float instructions.
    fn float_to_wide(&mut self, x: Value, bits: u32, sign: Sign) -> Integer {
        let width = self.ty(x).bits();
        let (exponent_bits, top) = if width == 64 { (11, self.hi(x)) } else { (8, x) };
        let bias = (1 << (exponent_bits - 1)) - 1;
        let exponent = self.ubfe(top, 31 - exponent_bits, exponent_bits);
        let fraction = self.shl(x, exponent_bits);
        let significand = Integer::new(width, &[self.or(fraction, 1u64 << (width - 1))]);
        let whole_bits = bits.next_multiple_of(32);
        let extended = self.resize_integer(&significand, whole_bits, Sign::Unsigned);
        let highest = self.shift_by(Generic::Shl, &extended, whole_bits - width);
        let amount = Integer::new(32, &[self.sub(bias + whole_bits - 1, exponent)]);
        let shifted = self.shift(Generic::Lshr, Flags::empty(), &highest, &amount);
        let (is_fraction, zero) = (self.ult(exponent, bias), self.integer(whole_bits, 0));
        let mut whole = self.choose(is_fraction, &zero, &shifted);
        if sign == Sign::Signed {
            let mask = Integer::new(32, &[self.ashr(top, 31)]);
            let mask = self.resize_integer(&mask, whole_bits, sign);
            whole = self.negate_by_mask(&whole, &mask);
        }
        self.resize_integer(&whole, bits, sign)
    }

    pub fn float_to_saturated(&mut self, x: Value, bits: u32, sign: Sign) -> Integer {
        if bits <= 32 {
            let mut dword = self.float_to_dword(x, sign);
            if bits < 32 {
                dword = self.clamp_to_width(dword, bits, sign);
            }
            return self.resize_integer(&Integer::new(32, &[dword]), bits, sign);
        }
        let x = if self.ty(x) == Type::B16 { self.unary(v_cvt_f32_f16, x) } else { x };
        let limit = 2f64.powi(bits as i32 - i32::from(sign == Sign::Signed));
        let (largest, zero) = (self.largest(bits, sign), self.integer(bits, 0));
        let mut result = self.float_to_integer(x, bits, sign);
        let is_large = self.fle(limit, x);
        result = self.choose(is_large, &largest, &result);
        let is_counted = if sign == Sign::Signed {
            let (is_small, ones) = (self.fle(x, -limit), self.all_ones(bits));
            let least = self.bitwise_xor(&largest, &ones);
            result = self.choose(is_small, &least, &result);
            self.ford(x, x)
        } else {
            self.flt(0.0, x)
        };
        self.choose(is_counted, &result, &zero)
    }

    pub fn integer_to_float(&mut self, x: &Integer, sign: Sign, format: FloatType) -> Value {
        if x.bits == 1 {
            let one = self.operand(Type::B32, if sign == Sign::Signed { -1.0 } else { 1.0 });
            let one = self.convert_float(one, FloatType::Float, format, Licence::default());
            return self.select(x.low(), one, 0);
        } else if x.bits <= 16 && format == FloatType::Half {
            let word = self.integer_as(x, Type::B16, sign);
            return self
                .unary(if sign == Sign::Signed { v_cvt_f16_i16 } else { v_cvt_f16_u16 }, word);
        } else if x.is_wide() {
            return self.wide_to_float(x, sign, format);
        }
        let mut value = self.integer_as(x, if x.bits <= 32 { Type::B32 } else { Type::B64 }, sign);
        let width = match sign {
            Sign::Signed => self.signed_width(value),
            Sign::Unsigned => self.unsigned_width(value),
        };
        if width <= 32 {
            value = self.resize(value, Type::B32);
        }
        self.scaled_integer_to_float(value, sign, format, None)
    }

    /// Rounds `x * 2^exponent`, where `x` has 32 or 64 bits.
    fn scaled_integer_to_float(
        &mut self,
        mut x: Value,
        sign: Sign,
        format: FloatType,
        mut exponent: Option<Value>,
    ) -> Value {
        let is_signed = sign == Sign::Signed;
        let float = if format == FloatType::Double {
            self.integer_to_double(x, sign)
        } else {
            if self.ty(x) == Type::B64 {
                let (top, dropped) = self.top_dword(x, sign);
                (x, exponent) =
                    (top, Some(exponent.map_or(dropped, |more| self.add(more, dropped))));
            }
            let is_exact =
                if is_signed { self.signed_width(x) <= 25 } else { self.unsigned_width(x) <= 24 };
            if format == FloatType::BFloat && !is_exact {
                x = self.shorten_to_24_bits(x, sign);
            }
            self.unary(if is_signed { v_cvt_f32_i32 } else { v_cvt_f32_u32 }, x)
        };
        let float = exponent.map_or(float, |exponent| self.ldexp(float, exponent));
        match format {
            FloatType::Half => self.unary(v_cvt_f16_f32, float),
            FloatType::BFloat => self.round_result_to_bfloat(float),
            _ => float,
        }
    }

    fn integer_to_double(&mut self, x: Value, sign: Sign) -> Value {
        let opcode = if sign == Sign::Signed { v_cvt_f64_i32 } else { v_cvt_f64_u32 };
        if self.ty(x) == Type::B32 {
            return self.unary(opcode, x);
        }
        let [low, high] = self.halves(x);
        let (low, upper) = (self.unary(v_cvt_f64_u32, low), self.unary(opcode, high));
        // Adding to the exponent's bits is faster than `v_ldexp_f64`.
        let [fraction, top] = self.halves(upper);
        let (is_zero, raised) = (self.equal(high, 0), self.add(top, 32 << 20));
        let top = self.select(is_zero, 0, raised);
        let scaled = self.pack(fraction, top);
        self.fadd(scaled, low)
    }

    /// The highest 32 bits that matter, the last one set if any lower one is, and how many bits
    /// lie below them.
    fn top_dword(&mut self, x: Value, sign: Sign) -> (Value, Value) {
        let [low, high] = self.halves(x);
        let shift = if sign == Sign::Signed {
            let (copies, signs) = (self.unary(v_ffbh_i32, high), self.xor(low, high));
            let (spare, differs) = (self.add(copies, -1), self.ashr(signs, 31));
            let limit = self.add(differs, 32);
            self.umin(spare, limit)
        } else {
            self.count_zeros(&Integer::new(32, &[high]), true, false)
        };
        let shifted = self.shl(x, shift);
        let [low, high] = self.halves(shifted);
        let sticky = self.umin(low, 1);
        (self.or(high, sticky), self.sub(32, shift))
    }

    /// Lets bit 8 stand for the bits below it in a large number, whose conversion is then exact.
    fn shorten_to_24_bits(&mut self, x: Value, sign: Sign) -> Value {
        let byte = self.and(x, 0xff);
        let sticky = self.add(byte, 0xff);
        let marked = self.or(x, sticky);
        let shortened = self.and(marked, !0xffu32);
        let magnitude = if sign == Sign::Signed { self.add(x, 1 << 23) } else { x };
        let is_small = self.ult(magnitude, 1 << 24);
        self.select(is_small, x, shortened)
    }

    fn wide_to_float(&mut self, x: &Integer, sign: Sign, format: FloatType) -> Value {
        let x = self.resize_integer(x, x.bits.next_multiple_of(32), sign);
        let magnitude = if sign == Sign::Signed { self.absolute(&x) } else { x.clone() };
        let zeros = Integer::new(32, &[self.count_zeros(&magnitude, true, true)]);
        let highest = self.shift(Generic::Shl, Flags::empty(), &magnitude, &zeros).parts;
        let kept = if format == FloatType::Double { 2 } else { 1 };
        let (rest, top) = highest.split_at(highest.len() - kept);
        let rest = rest.iter().copied().reduce(|any, limb| self.or(any, limb));
        let sticky = self.umin(rest.unwrap_or_default(), 1);
        let low = self.or(top[0], sticky);
        let top = if kept == 2 { self.pack(low, top[1]) } else { low };
        let exponent = self.sub(x.bits - 32 * kept as u32, zeros.low());
        let float = self.scaled_integer_to_float(top, Sign::Unsigned, format, Some(exponent));
        if sign == Sign::Unsigned {
            return float;
        }
        let (is_negative, negated) =
            (self.compare_with(IntegerPredicate::Slt, &x, 0), self.fneg(float));
        self.select(is_negative, negated, float)
    }
}
