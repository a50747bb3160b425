//! Float arithmetic, comparisons and the simple intrinsics, on one lane.

use super::integer::{Integer, Sign};
use super::{Lowered, Lowering, Parts};
use crate::abi::DenormalMode;
use crate::flat::{Def, Operand, Value};
use crate::ir::{BinaryOperation, FloatIntrinsic, FloatPredicate, FloatType, TypeId};
use crate::isa::Feature;
use crate::isa::Opcode::{self, *};
use crate::semantics::{Flags, Generic, Op, Type};

/// How far one float operation may stray from IEEE 754.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Licence {
    pub flags: Flags,
    /// In units of the last place, from `!fpmath`.
    pub error: f32,
    /// Other divisions that may use a reciprocal have the same divisor.
    pub shares_divisor: bool,
}

impl Licence {
    pub fn is_approximate(self) -> bool {
        self.flags.contains(Flags::AFN)
    }

    pub fn allows(self, error: f32) -> bool {
        self.is_approximate() || self.error >= error
    }
}

/// One instruction for each of f16, f32 and f64.
pub(super) type Family = [Opcode; 3];

pub(super) const TRUNC: Family = [v_trunc_f16, v_trunc_f32, v_trunc_f64];
pub(super) const ROUND_EVEN: Family = [v_rndne_f16, v_rndne_f32, v_rndne_f64];
pub(super) const RECIPROCAL: Family = [v_rcp_f16, v_rcp_f32, v_rcp_f64];
pub(super) const RECIPROCAL_ROOT: Family = [v_rsq_f16, v_rsq_f32, v_rsq_f64];
pub(super) const MANTISSA: Family = [v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64];
pub(super) const EXPONENT: Family = [v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64];

pub(super) fn member(family: Family, ty: Type) -> Opcode {
    family[ty.bits().ilog2() as usize - 4]
}

impl Lowering<'_> {
    /// The family's instruction for the width of `x`.
    pub fn by_width(&mut self, family: Family, x: Value) -> Value {
        let opcode = member(family, self.ty(x));
        self.unary(opcode, x)
    }

    pub fn ldexp(&mut self, x: Value, exponent: impl Into<Operand>) -> Value {
        let opcode = member([v_ldexp_f16, v_ldexp_f32, v_ldexp_f64], self.ty(x));
        self.apply(opcode, [x.into(), exponent.into()])
    }

    pub fn is_in_class(&mut self, x: Value, mask: impl Into<Operand>) -> Value {
        let opcode = member([v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64], self.ty(x));
        self.apply(opcode, [x.into(), mask.into()])
    }

    /// `a * b + c` in f32 at full rate, where neither a rounded product nor flushed denormals matter.
    pub fn quick_multiply_add(&mut self, a: Value, b: impl Into<Operand>, c: Value) -> Value {
        if self.function.interface.float_mode.denormals32 && self.target().has(Feature::FastFma) {
            return self.fma(a, b, c);
        }
        self.apply(v_mad_f32, [a.into(), b.into(), c.into()])
    }

    /// A constant of the format of `x`.
    pub fn float_like(&mut self, x: Value, number: f64) -> Value {
        let ty = self.ty(x);
        self.operand(ty, number)
    }

    /// Whether an f32 may be a denormal that counts in this function's mode.
    pub fn may_be_denormal(&self, mut x: Value) -> bool {
        while let Some([inner]) = self.matches(Generic::Fabs, x).or(self.matches(Generic::Fneg, x))
        {
            x = inner;
        }
        let is_normal = match self.def(x) {
            &Def::Const(bits) => !f32::from_bits(bits as u32).is_subnormal(),
            Def::Pure { op: Op::Machine(opcode, _), .. } => matches!(
                opcode,
                v_cvt_f32_f16
                    | v_cvt_f32_u32
                    | v_cvt_f32_i32
                    | v_frexp_mant_f32
                    | v_sqrt_f32
                    | v_rsq_f32
                    | v_rcp_f32
                    | v_log_f32
                    | v_exp_f32
            ),
            _ => self.normal_floats.contains(&x),
        };
        let mode = self.function.interface.settings.denormals32;
        matches!(mode, DenormalMode::Keep | DenormalMode::KeepInputs) && !is_normal
    }

    pub fn float_binary(
        &mut self,
        operation: BinaryOperation,
        format: FloatType,
        licence: Licence,
        [a, b]: [Value; 2],
    ) -> Lowered<Value> {
        let (flags, sign) = (licence.flags, 1 << (format.bits() - 1));
        let is_zero = |bits| bits == sign || (bits == 0 && flags.contains(Flags::NSZ));
        if operation == BinaryOperation::FSub && self.bits(a).is_some_and(is_zero) {
            return Ok(self.fneg(b));
        } else if format == FloatType::BFloat {
            let wide = [a, b].map(|x| self.extend_bfloat(x));
            let result = self.float_binary(operation, FloatType::Float, licence, wide)?;
            return Ok(self.round_result_to_bfloat(result));
        }
        Ok(match operation {
            BinaryOperation::FAdd => self.flagged(Generic::Fadd, flags, a, b),
            BinaryOperation::FSub => {
                let negated = self.fneg(b);
                self.flagged(Generic::Fadd, flags, a, negated)
            }
            BinaryOperation::FMul => self.flagged(Generic::Fmul, flags, a, b),
            BinaryOperation::FDiv => self.float_divide(licence, a, b),
            _ => self.float_remainder(licence, a, b)?,
        })
    }

    pub fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        format: FloatType,
        flags: Flags,
        a: Value,
        b: Value,
    ) -> Value {
        use FloatPredicate::*;
        let [a, b] = [a, b].map(|x| self.without_bfloat(x, format));
        let (generic, a, b) = match predicate {
            False | True => return self.boolean(predicate == True),
            Oeq | Une => (Generic::Feq, a, b),
            Olt | Uge => (Generic::Flt, a, b),
            Ogt | Ule => (Generic::Flt, b, a),
            Ole | Ugt => (Generic::Fle, a, b),
            Oge | Ult => (Generic::Fle, b, a),
            One | Ueq => (Generic::Flg, a, b),
            Ord | Uno => (Generic::Ford, a, b),
        };
        let ordered = self.flagged(generic, flags, a, b);
        if predicate as u8 >= Uno as u8 { self.not(ordered) } else { ordered }
    }

    /// A float intrinsic, whose integer result, if it has one, has `result_bits`.
    pub fn float_intrinsic(
        &mut self,
        intrinsic: FloatIntrinsic,
        format: FloatType,
        licence: Licence,
        operands: &[Integer],
        result_bits: u32,
    ) -> Lowered<Parts> {
        use FloatIntrinsic::*;
        let is_bitwise = matches!(intrinsic, FAbs | CopySign | ArithmeticFence);
        if format == FloatType::BFloat && !is_bitwise {
            return self.bfloat_intrinsic(intrinsic, licence, operands, result_bits);
        }
        let (x, last) = (operands[0].low(), &operands[operands.len() - 1]);
        let generic = |this: &mut Self, generic| {
            let operands: smallvec::SmallVec<[Operand; 3]> =
                operands.iter().map(|x| x.low().into()).collect();
            this.generic(generic, licence.flags, &operands)
        };
        let result = match intrinsic {
            FAbs => self.fabs(x),
            CopySign => {
                let sign = self.sign_source(last.low());
                self.copysign(x, sign)
            }
            Canonicalize if self.function.float_constant(x).is_some_and(f64::is_nan) => {
                self.float_like(x, f64::NAN)
            }
            Canonicalize => self.canonicalize(x),
            ArithmeticFence => self.freeze(x),
            Fma => generic(self, Generic::Fma),
            FMulAdd => generic(self, Generic::Fmuladd),
            MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
                self.float_extremum(intrinsic, licence.flags, x, last.low())
            }
            Floor => self.by_width([v_floor_f16, v_floor_f32, v_floor_f64], x),
            Ceil => self.by_width([v_ceil_f16, v_ceil_f32, v_ceil_f64], x),
            Trunc => self.by_width(TRUNC, x),
            RoundEven => self.by_width(ROUND_EVEN, x),
            Round => {
                let nudged = self.add_nearly_half(x);
                self.by_width(TRUNC, nudged)
            }
            LRint | LRound => {
                let near = if intrinsic == LRint {
                    self.by_width(ROUND_EVEN, x)
                } else {
                    self.add_nearly_half(x)
                };
                return Ok(self.float_to_integer(near, result_bits, Sign::Signed).parts);
            }
            FpToSiSat | FpToUiSat => {
                let sign = Sign::signed_if(intrinsic == FpToSiSat);
                return Ok(self.float_to_saturated(x, result_bits, sign).parts);
            }
            Sqrt => self.square_root(licence, x),
            Sin | Cos | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow => {
                self.transcendental(intrinsic, licence, x, last.low())?
            }
            PowI => self.integer_power(licence, x, last)?,
            Ldexp => self.scale(x, last),
            Frexp => {
                let (mantissa, exponent) = (self.by_width(MANTISSA, x), self.by_width(EXPONENT, x));
                let exponent = Integer::new(self.ty(exponent).bits(), &[exponent]);
                let mut parts = self.resize_integer(&exponent, result_bits, Sign::Signed).parts;
                parts.insert(0, mantissa);
                return Ok(parts);
            }
            IsFpClass => match self.bits(last.low()).unwrap_or_default() & 0x3ff {
                mask @ (0 | 0x3ff) => self.boolean(mask != 0),
                mask => self.is_in_class(x, mask),
            },
        };
        Ok(Parts::from_slice(&[result]))
    }

    /// An intrinsic from two floats of type `ty` to one.
    pub fn float_pair(
        &mut self,
        intrinsic: FloatIntrinsic,
        ty: TypeId,
        licence: Licence,
        a: Value,
        b: Value,
    ) -> Lowered<Value> {
        let format = self.types().float(ty).unwrap_or(FloatType::Float);
        let operands = [a, b].map(|x| Integer::new(format.bits(), &[x]));
        Ok(self.float_intrinsic(intrinsic, format, licence, &operands, 0)?[0])
    }

    /// Computes in f32, and rounds unless the result is exact.
    fn bfloat_intrinsic(
        &mut self,
        intrinsic: FloatIntrinsic,
        licence: Licence,
        operands: &[Integer],
        result_bits: u32,
    ) -> Lowered<Parts> {
        use FloatIntrinsic::*;
        let floats = if matches!(intrinsic, PowI | Ldexp | IsFpClass) { 1 } else { operands.len() };
        let mut wide = operands.to_vec();
        for operand in &mut wide[..floats] {
            *operand = Integer::new(32, &[self.extend_bfloat(operand.low())]);
        }
        let mut parts =
            self.float_intrinsic(intrinsic, FloatType::Float, licence, &wide, result_bits)?;
        parts[0] = match intrinsic {
            LRint | LRound | FpToSiSat | FpToUiSat | IsFpClass => parts[0],
            Canonicalize | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum
            | Floor | Ceil | Trunc | RoundEven | Round | Frexp => self.hi(parts[0]),
            Fma if !licence.is_approximate() => {
                let (negated, addend) = (self.fneg(parts[0]), wide[2].low());
                let rest = self.fma(wide[0].low(), wide[1].low(), negated);
                let error = self.fadd(rest, addend);
                let odd = self.round_to_odd(parts[0], error);
                self.round_result_to_bfloat(odd)
            }
            _ => self.round_result_to_bfloat(parts[0]),
        };
        Ok(parts)
    }

    /// The odd neighbour of the true value `rounded + error`, so that a second rounding is right.
    fn round_to_odd(&mut self, rounded: Value, error: Value) -> Value {
        let magnitude = self.fabs(error);
        let is_inexact = self.is_in_class(magnitude, 0x180);
        let signs = self.xor(rounded, error);
        let step = self.ashr(signs, 31);
        let truncated = self.add(rounded, step);
        let odd = self.or(truncated, 1);
        self.select(is_inexact, odd, rounded)
    }

    fn float_extremum(
        &mut self,
        intrinsic: FloatIntrinsic,
        flags: Flags,
        a: Value,
        b: Value,
    ) -> Value {
        use FloatIntrinsic::*;
        let generic = if matches!(intrinsic, MinNum | Minimum | MinimumNum) {
            Generic::Fmin
        } else {
            Generic::Fmax
        };
        let may_be_nan = !flags.contains(Flags::NNAN);
        if a == b {
            return if matches!(intrinsic, MinimumNum | MaximumNum) {
                self.canonicalize(a)
            } else {
                a
            };
        }
        let quiets = matches!(intrinsic, MinimumNum | MaximumNum)
            && may_be_nan
            && self.function.interface.float_mode.ieee;
        let a = if generic == Generic::Fmin { self.quiet_under_clamp(a, b) } else { a };
        let [a, b] = [a, b].map(|x| if quiets { self.canonicalize(x) } else { x });
        let result = self.flagged(generic, flags, a, b);
        if !(may_be_nan && matches!(intrinsic, Minimum | Maximum)) {
            return result;
        }
        let is_ordered = self.ford(a, b);
        self.number_or_nan(is_ordered, result)
    }

    /// `maxnum` may take a signalling NaN for a quiet one, as the clamp bit does.
    fn quiet_under_clamp(&mut self, raised: Value, limit: Value) -> Value {
        match self.matches_constant(Generic::Fmax, raised) {
            Some((x, 0))
                if self.function.float_constant(limit) == Some(1.0)
                    && self.function.interface.float_mode.ieee =>
            {
                let quiet = self.canonicalize(x);
                self.fmax(quiet, 0.0)
            }
            _ => raised,
        }
    }

    /// A value of the same width and sign, which skips the conversion that made `x`.
    fn sign_source(&mut self, x: Value) -> Value {
        let Some(&source) = self.converted_from.get(&x) else { return x };
        let top = match self.ty(source) {
            Type::B64 => self.hi(source),
            Type::B16 => {
                let nothing = self.undef(Type::B16);
                self.pack(nothing, source)
            }
            _ => source,
        };
        match self.ty(x) {
            Type::B64 => self.pack(0, top),
            Type::B16 => self.hi(top),
            _ => top,
        }
    }

    /// All ones is a quiet NaN and an inline constant, and the high dword decides for an f64.
    pub fn number_or_nan(&mut self, is_number: Value, number: Value) -> Value {
        if self.ty(number) != Type::B64 {
            return self.select(is_number, number, -1);
        }
        let [low, high] = self.halves(number);
        let high = self.select(is_number, high, -1);
        self.pack(low, high)
    }

    /// Adds the float just below one half, away from zero, so that truncation rounds ties away.
    fn add_nearly_half(&mut self, x: Value) -> Value {
        let half = self.float_like(x, 0.5);
        let nearly_half = self.sub(half, 1);
        let addend = self.copysign(nearly_half, x);
        self.fadd(x, addend)
    }

    /// `ldexp` by an exponent of any width.
    fn scale(&mut self, x: Value, exponent: &Integer) -> Value {
        let ty = self.ty(x).min(Type::B32);
        let mut exponent = exponent.clone();
        if exponent.bits > ty.bits() {
            let limit = 1u128 << (ty.bits() - 1);
            let largest = self.integer(exponent.bits, limit - 1);
            let ones = self.all_ones(exponent.bits);
            let least = self.bitwise_xor(&largest, &ones);
            exponent = self.extremum(Generic::Smax, &exponent, &least);
            exponent = self.extremum(Generic::Smin, &exponent, &largest);
        }
        let exponent = self.integer_as(&exponent, ty, Sign::Signed);
        self.ldexp(x, exponent)
    }
}
