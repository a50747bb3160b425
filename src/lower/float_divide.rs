//! Float division, remainder and square root.

use super::float::{
    EXPONENT, Licence, MANTISSA, RECIPROCAL, RECIPROCAL_ROOT, ROUND_EVEN, TRUNC, member,
};
use super::{Lowered, Lowering, Parts};
use crate::flat::{Def, Value, is_moderate};
use crate::isa::Feature;
use crate::isa::Opcode::*;
use crate::semantics::{Flags, Generic, Op, Type, Variant};

/// The bits of a quotient that one step of a remainder takes, from an unrefined reciprocal.
const REMAINDER_STEP: u32 = 19;

impl Lowering<'_> {
    pub fn float_divide(&mut self, licence: Licence, a: Value, b: Value) -> Value {
        let (ty, flags) = (self.ty(a), licence.flags);
        let may_invert = flags.intersects(Flags::ARCP | Flags::AFN);
        let may_round_twice = may_invert || (ty == Type::B32 && licence.allows(2.5));
        if let Some(reciprocal) = self.constant_reciprocal(b, may_round_twice) {
            return self.flagged(Generic::Fmul, flags, a, reciprocal);
        }
        let unit = self.function.float_constant(a).filter(|a| a.abs() == 1.0);
        if (unit.is_some() || may_invert)
            && let Some(reciprocal) = self.quick_reciprocal(licence, b)
        {
            return match unit {
                Some(1.0) => reciprocal,
                Some(_) => self.negate_reciprocal(reciprocal),
                None => self.flagged(Generic::Fmul, flags, a, reciprocal),
            };
        }
        if licence.shares_divisor && unit.is_none() && !licence.is_approximate() {
            let one = self.float_like(a, 1.0);
            let reciprocal = self.float_divide(licence, one, b);
            return self.flagged(Generic::Fmul, flags, a, reciprocal);
        }
        match ty {
            Type::B16 => self.divide_half(a, b),
            Type::B32 if licence.allows(2.5) => self.divide_roughly(a, b),
            Type::B32 if !self.function.interface.float_mode.denormals32 => {
                self.divide_mantissas(a, b)
            }
            Type::B32 if self.function.interface.float_mode.may_flush => {
                self.divide_in_any_mode(a, b)
            }
            Type::B64 if licence.is_approximate() => {
                let reciprocal = self.refined_reciprocal(b, 1);
                let quotient = self.fmul(a, reciprocal);
                self.improve_quotient(a, b, reciprocal, quotient)
            }
            _ => self.divide_scaled(a, b),
        }
    }

    /// The reciprocal of a constant, if it is a normal number, and exact unless it `may_round`.
    fn constant_reciprocal(&mut self, divisor: Value, may_round: bool) -> Option<Value> {
        let (ty, number) = (self.ty(divisor), self.function.float_constant(divisor)?);
        let is_exact = number.to_bits() << 12 == 0;
        (is_moderate(ty, number) && (is_exact || may_round)).then(|| self.operand(ty, 1.0 / number))
    }

    /// Puts the sign on the operand of `v_rcp`, where it costs nothing.
    fn negate_reciprocal(&mut self, reciprocal: Value) -> Value {
        let op = Op::from(member(RECIPROCAL, self.ty(reciprocal)));
        match self.def(reciprocal) {
            Def::Pure { op: found, operands, .. } if *found == op => {
                let operand = operands[0];
                let negated = self.fneg(operand);
                self.by_width(RECIPROCAL, negated)
            }
            _ => self.fneg(reciprocal),
        }
    }

    /// `1 / x`, where the licence allows less than a division.
    fn quick_reciprocal(&mut self, licence: Licence, x: Value) -> Option<Value> {
        if let Some(&(radicand, root)) = self.square_roots.get(&x)
            && (licence.flags & root.flags).intersects(Flags::CONTRACT | Flags::AFN)
            && (self.ty(x) != Type::B32 || licence.allows(1.0))
        {
            let mut flags = licence.flags & root.flags;
            flags.set(Flags::AFN, licence.is_approximate() && root.allows(1.0));
            return Some(self.reciprocal_root(radicand, flags));
        }
        match self.ty(x) {
            Type::B16 => Some(self.by_width(RECIPROCAL, x)),
            Type::B32 if licence.allows(1.0) => {
                if licence.is_approximate() || !self.function.interface.float_mode.denormals32 {
                    return Some(self.by_width(RECIPROCAL, x));
                }
                let (mantissa, exponent) = (self.by_width(MANTISSA, x), self.by_width(EXPONENT, x));
                let (reciprocal, exponent) =
                    (self.by_width(RECIPROCAL, mantissa), self.sub(0, exponent));
                Some(self.ldexp(reciprocal, exponent))
            }
            _ => None,
        }
    }

    fn reciprocal_root(&mut self, x: Value, flags: Flags) -> Value {
        match self.ty(x) {
            Type::B32 if !flags.contains(Flags::AFN) && self.may_be_denormal(x) => {
                let (is_tiny, scaled) = self.scale_if_tiny(x, f32::MIN_POSITIVE.into());
                let root = self.by_width(RECIPROCAL_ROOT, scaled);
                self.multiply_if(is_tiny, root, 2f64.powi(32))
            }
            Type::B64 => {
                // One step of third order: y + y e (1/2 + 3/8 e), where e = 1 - x y^2.
                let y = self.by_width(RECIPROCAL_ROOT, x);
                let negated = self.fneg(x);
                let product = self.fmul(negated, y);
                let error = self.fma(product, y, 1.0);
                let (scaled, series) = (self.fmul(y, error), self.fma(error, 0.375, 0.5));
                let refined = self.fma(scaled, series, y);
                if flags.contains(Flags::NINF) {
                    return refined;
                }
                let needs_no_step = self.is_zero_or_infinite(y);
                self.select(needs_no_step, y, refined)
            }
            _ => self.by_width(RECIPROCAL_ROOT, x),
        }
    }

    /// Tests a result of `v_rsq_f64`, which is no denormal and no signalling NaN. Its high dword,
    /// read as an integer, tells at less cost than a class test.
    fn is_zero_or_infinite(&mut self, x: Value) -> Value {
        let high = self.hi(x);
        let next = self.add(high, 1 << 20);
        let other_bits = self.and(next, 0x7fef_ffff);
        self.equal(other_bits, 0)
    }

    /// Whether `x` is below the limit, and `x` times 2^64 if it is.
    pub fn scale_if_tiny(&mut self, x: Value, limit: f64) -> (Value, Value) {
        let is_tiny = self.flt(x, limit);
        let exponent = self.select(is_tiny, 64, 0);
        (is_tiny, self.ldexp(x, exponent))
    }

    pub fn multiply_if(&mut self, condition: Value, x: Value, factor: f64) -> Value {
        let product = self.fmul(x, factor);
        self.select(condition, product, x)
    }

    /// An f32 quotient is near enough to round right if one step has corrected it.
    fn divide_half(&mut self, a: Value, b: Value) -> Value {
        let [wide_a, wide_b] = [a, b].map(|x| self.unary(v_cvt_f32_f16, x));
        let reciprocal = self.by_width(RECIPROCAL, wide_b);
        let mut quotient = self.fmul(wide_a, reciprocal);
        if self.target().has(Feature::FastFma) {
            quotient = self.improve_quotient(wide_a, wide_b, reciprocal, quotient);
        } else {
            // With 13 bits of the quotient, its product with the divisor needs no fused operation.
            let (short, negated) = (self.and(quotient, 0xffff_f800u32), self.fneg(wide_b));
            let rest = self.quick_multiply_add(negated, short, wide_a);
            quotient = self.quick_multiply_add(rest, reciprocal, short);
        }
        let rounded = self.unary(v_cvt_f16_f32, quotient);
        self.fix_up_quotient(rounded, b, a)
    }

    pub fn fix_up_quotient(&mut self, quotient: Value, b: Value, a: Value) -> Value {
        let half = if self.target().is_gfx9() { v_div_fixup_f16 } else { v_div_fixup_legacy_f16 };
        let ty = self.ty(a);
        self.machine(member([half, v_div_fixup_f32, v_div_fixup_f64], ty), ty, &[quotient, b, a])
    }

    /// An f32 quotient within 2.5 units of the last place.
    fn divide_roughly(&mut self, a: Value, b: Value) -> Value {
        if !self.function.interface.float_mode.denormals32 {
            return self.divide_fast(a, b);
        }
        let (a_mantissa, b_mantissa, exponent) = self.take_exponents(a, b);
        let reciprocal = self.by_width(RECIPROCAL, b_mantissa);
        let quotient = self.fmul(a_mantissa, reciprocal);
        self.ldexp(quotient, exponent)
    }

    /// Scales a huge divisor, whose reciprocal would be flushed.
    pub fn divide_fast(&mut self, a: Value, b: Value) -> Value {
        let magnitude = self.fabs(b);
        let is_huge = self.flt(2f64.powi(96), magnitude);
        let scale = self.select(is_huge, 0.25, 1.0);
        let scaled = self.fmul(b, scale);
        let reciprocal = self.by_width(RECIPROCAL, scaled);
        let quotient = self.fmul(a, reciprocal);
        self.fmul(quotient, scale)
    }

    /// The two mantissas, and the difference of the exponents.
    fn take_exponents(&mut self, a: Value, b: Value) -> (Value, Value, Value) {
        let [a_exponent, b_exponent] = [a, b].map(|x| self.by_width(EXPONENT, x));
        (self.by_width(MANTISSA, a), self.by_width(MANTISSA, b), self.sub(a_exponent, b_exponent))
    }

    /// The rounded f32 quotient where denormals are flushed. No step on mantissas meets one, so
    /// the float mode can stay as it is.
    fn divide_mantissas(&mut self, a: Value, b: Value) -> Value {
        let (a_mantissa, b_mantissa, exponent) = self.take_exponents(a, b);
        let reciprocal = self.refined_reciprocal(b_mantissa, 1);
        let mut quotient = self.fmul(a_mantissa, reciprocal);
        for _ in 0..2 {
            quotient = self.improve_quotient(a_mantissa, b_mantissa, reciprocal, quotient);
        }
        let scaled = self.ldexp(quotient, exponent);
        self.fix_up_quotient(scaled, b, a)
    }

    /// Each way to the rounded f32 quotient needs its own mode, which a denormal reveals.
    fn divide_in_any_mode(&mut self, a: Value, b: Value) -> Value {
        let denormal = self.dword(1);
        let probe = self.canonicalize(denormal);
        let flushes = self.equal(probe, 0);
        let (flushed, kept) = (self.divide_mantissas(a, b), self.divide_scaled(a, b));
        self.select(flushes, flushed, kept)
    }

    /// The rounded f32 or f64 quotient, by the instructions made for it.
    fn divide_scaled(&mut self, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let (divisor, _) = self.division_scale(b, b, a);
        let (dividend, is_scaled) = self.division_scale(a, b, a);
        let reciprocal = self.refined_reciprocal(divisor, if ty == Type::B64 { 2 } else { 1 });
        let mut quotient = self.fmul(dividend, reciprocal);
        if ty == Type::B32 {
            quotient = self.improve_quotient(dividend, divisor, reciprocal, quotient);
        }
        let rest = self.rest_of(dividend, divisor, quotient);
        let opcode = if ty == Type::B64 { v_div_fmas_f64 } else { v_div_fmas_f32 };
        let quotient = self.machine(opcode, ty, &[rest, reciprocal, quotient, is_scaled]);
        self.fix_up_quotient(quotient, b, a)
    }

    /// Both results of `v_div_scale` for `x`, which is `b` or `a`.
    pub fn division_scale(&mut self, x: Value, b: Value, a: Value) -> (Value, Value) {
        let ty = self.ty(x);
        let opcode = if ty == Type::B64 { v_div_scale_f64 } else { v_div_scale_f32 };
        let flag = Op::Machine(opcode, Variant { flag: true, ..Variant::default() });
        (
            self.machine(opcode, ty, &[x, b, a]),
            self.pure(flag, Type::B1, Flags::empty(), &[x, b, a]),
        )
    }

    /// The reciprocal after some steps of Newton's method.
    fn refined_reciprocal(&mut self, x: Value, steps: u32) -> Value {
        let (one, mut reciprocal) = (self.float_like(x, 1.0), self.by_width(RECIPROCAL, x));
        for _ in 0..steps {
            reciprocal = self.improve_quotient(one, x, reciprocal, reciprocal);
        }
        reciprocal
    }

    /// `a - b * quotient`, rounded once.
    fn rest_of(&mut self, a: Value, b: Value, quotient: Value) -> Value {
        let negated = self.fneg(b);
        self.fma(negated, quotient, a)
    }

    fn improve_quotient(
        &mut self,
        a: Value,
        b: Value,
        reciprocal: Value,
        quotient: Value,
    ) -> Value {
        let rest = self.rest_of(a, b, quotient);
        self.fma(rest, reciprocal, quotient)
    }

    pub fn float_remainder(&mut self, licence: Licence, a: Value, b: Value) -> Lowered<Value> {
        if licence.is_approximate() {
            let quotient = self.float_divide(licence, a, b);
            let whole = self.by_width(TRUNC, quotient);
            return Ok(self.rest_of(a, b, whole));
        }
        if self.ty(a) == Type::B16 {
            let [a, b] = [a, b].map(|x| self.unary(v_cvt_f32_f16, x));
            let remainder = self.float_remainder(licence, a, b)?;
            return Ok(self.unary(v_cvt_f16_f32, remainder));
        }
        let (x, y) = (self.fabs(a), self.fabs(b));
        let (x_mantissa, y_mantissa, distance) = self.take_exponents(x, y);
        let reciprocal = self.by_width(RECIPROCAL, y_mantissa);
        // The rest is exact, and may be negative, but is smaller in magnitude than the divisor.
        let rest = self.repeat(&[x_mantissa, distance], |this, state| {
            let step = this.smin(state[1], REMAINDER_STEP);
            let (raised, left) = (this.ldexp(state[0], step), this.sub(state[1], step));
            let quotient = this.fmul(raised, reciprocal);
            let whole = this.by_width(ROUND_EVEN, quotient);
            let rest = this.rest_of(raised, y_mantissa, whole);
            Ok((Parts::from_slice(&[rest, left]), this.unequal(left, 0)))
        })?[0];
        let (is_negative, wrapped) = (self.flt(rest, 0.0), self.fadd(rest, y_mantissa));
        let (positive, exponent) =
            (self.select(is_negative, wrapped, rest), self.by_width(EXPONENT, y));
        let magnitude = self.ldexp(positive, exponent);
        let (signed, is_small) = (self.copysign(magnitude, a), self.flt(x, y));
        Ok(self.select(is_small, a, signed))
    }

    pub fn square_root(&mut self, licence: Licence, x: Value) -> Value {
        let root = match self.ty(x) {
            Type::B16 => self.unary(v_sqrt_f16, x),
            Type::B64 => self.square_root_f64(x),
            _ if !licence.allows(1.0) => self.square_root_f32(x),
            _ if licence.is_approximate() || !self.may_be_denormal(x) => self.unary(v_sqrt_f32, x),
            _ => {
                let (is_tiny, scaled) = self.scale_if_tiny(x, f32::MIN_POSITIVE.into());
                let root = self.unary(v_sqrt_f32, scaled);
                self.multiply_if(is_tiny, root, 2f64.powi(-32))
            }
        };
        self.square_roots.insert(root, (x, licence));
        root
    }

    /// Takes a neighbour of the instruction's result if its product with that result shows it to
    /// be nearer. For a zero or an infinity both tests fail.
    fn square_root_f32(&mut self, x: Value) -> Value {
        let (is_tiny, scaled) = self.scale_if_tiny(x, 0.5);
        let root = self.unary(v_sqrt_f32, scaled);
        let [below, above] = [-1, 1].map(|step| self.add(root, step));
        let [over_below, over_above] = [below, above].map(|next| self.rest_of(scaled, next, root));
        let (is_high, is_low) = (self.fle(over_below, 0.0), self.flt(0.0, over_above));
        let root = self.select(is_high, below, root);
        let root = self.select(is_low, above, root);
        self.multiply_if(is_tiny, root, 2f64.powi(-32))
    }

    /// Goldschmidt's iteration on the root and half its reciprocal, and then two of Newton's.
    fn square_root_f64(&mut self, x: Value) -> Value {
        let high = self.hi(x);
        let is_tiny = self.ult(high, 0x1000_0000);
        let exponent = self.select(is_tiny, 256, 0);
        let scaled = self.ldexp(x, exponent);
        let reciprocal = self.by_width(RECIPROCAL_ROOT, scaled);
        let (one, root) = (self.dword(1 << 20), self.fmul(scaled, reciprocal));
        let half_reciprocal = self.lower_exponent(reciprocal, one);
        let half = self.operand(Type::B64, 0.5);
        let error = self.rest_of(half, half_reciprocal, root);
        let [mut root, half_reciprocal] = [root, half_reciprocal].map(|y| self.fma(y, error, y));
        for _ in 0..2 {
            root = self.improve_quotient(scaled, root, half_reciprocal, root);
        }
        let excess = self.shl(exponent, 19);
        let root = self.lower_exponent(root, excess);
        let is_own_root = self.is_zero_or_infinite(reciprocal);
        self.select(is_own_root, scaled, root)
    }

    /// Scales a normal f64 down by subtracting from its high dword.
    fn lower_exponent(&mut self, x: Value, amount: Value) -> Value {
        let [low, high] = self.halves(x);
        let high = self.sub(high, amount);
        self.pack(low, high)
    }
}
