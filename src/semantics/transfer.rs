//! The transfer functions of the analyses, written over a domain so that they can be proved.

use super::alu::padded;
use super::integer::{amount, ones, wide_product};
use super::{Domain, Float, Generic, Machine, Op, Type};
use crate::isa::{self, Opcode};

/// [`Facts`](super::Facts) in any domain. The first four have the width of the value.
#[derive(Clone, Copy, Debug)]
pub struct Knowledge<D> {
    pub zeros: D,
    pub ones: D,
    pub umax: D,
    /// Only these bits may differ from the sign bit. They are some number of the lowest.
    pub spread: D,
    pub never_nan: D,
    pub canonical: D,
}

/// Every bit up to the highest one of `x`.
#[inline]
fn smeared<D: Domain>(x: D) -> D {
    x.like(-1).lshr(x.leading_zeros())
}

impl<D: Domain> Knowledge<D> {
    /// Whether all of it is true of `x`.
    pub fn holds(self, x: D, machine: Machine) -> D {
        let integer = ((x & self.zeros) | (!x & self.ones)).is(0)
            & x.ule(self.umax)
            & ((x ^ x.sign().sext(x.width())) & !self.spread).is(0);
        if x.width() == 1 {
            return integer;
        }
        let canonical = !x.is_signalling() & machine.flush(x).equals(x);
        integer & self.never_nan.implies(!x.is_nan()) & self.canonical.implies(canonical)
    }

    #[inline]
    fn unknown(width: u32) -> Self {
        let zero = D::constant(width, 0);
        Self::of_bits(zero, zero)
    }

    #[inline]
    pub(super) fn of_bits(zeros: D, ones: D) -> Self {
        let (umax, spread, no) = (zeros.like(-1), !zeros.signed_least(), D::truth(false));
        Self { zeros, ones, umax, spread, never_nan: no, canonical: no }
    }

    #[inline]
    fn at_most(umax: D) -> Self {
        Self { umax, ..Self::unknown(umax.width()) }
    }

    /// Adds what each fact implies about the others.
    #[inline]
    pub fn completed(self) -> Self {
        let Self { zeros, ones, umax, spread, .. } = self;
        let zeros = zeros | !smeared(umax);
        let zeros = zeros.sign().select(zeros | !spread, zeros);
        let spread = spread & smeared(!zeros) & smeared(!ones);
        let known = Self { zeros, umax: umax.minimum(false, !zeros), spread, ..self };
        if zeros.width() == 1 {
            return known;
        }
        let never_nan = self.never_nan | !zeros.exponent().is(0) | zeros.fraction().is(-1);
        let never_denormal = !ones.exponent().is(0) | zeros.fraction().is(-1);
        Self { never_nan, canonical: self.canonical | (never_nan & never_denormal), ..known }
    }

    /// What holds of a value that is one of two.
    #[inline]
    pub(super) fn either(self, other: Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            umax: self.umax.maximum(false, other.umax),
            spread: self.spread | other.spread,
            never_nan: self.never_nan & other.never_nan,
            canonical: self.canonical & other.canonical,
        }
    }

    /// What is known of an operation's result.
    #[inline]
    pub fn of(op: Op, operands: &[Self], machine: Machine) -> Self {
        match Self::transfer(op, operands, machine) {
            Some(knowledge) => knowledge.completed(),
            None => Self::unknown(op.result_type().bits()),
        }
    }

    /// The step before [`Self::completed`], for the operations that have one.
    pub fn transfer(op: Op, operands: &[Self], machine: Machine) -> Option<Self> {
        match op {
            Op::Generic(generic, ty) => Self::of_integer(generic, ty, padded(operands))
                .or_else(|| Self::of_float(generic, ty, padded(operands), machine)),
            Op::Machine(opcode, variant)
                if !variant.flag && !variant.clamp && !operands.is_empty() =>
            {
                Self::of_instruction(opcode, padded(operands))
            }
            _ => None,
        }
    }

    #[inline]
    fn of_integer(op: Generic, ty: Type, [a, b, c]: [Self; 3]) -> Option<Self> {
        use Generic::*;
        let bitwise =
            |zeros, ones| Self { spread: a.spread | b.spread, ..Self::of_bits(zeros, ones) };
        let integer =
            || Self { never_nan: D::truth(false), canonical: D::truth(false), ..a.either(b) };
        Some(match op {
            Add => a.add(b),
            Sub => a.subtract(b),
            Mul => a.multiply(b),
            MulHighU => Self::at_most(wide_product(false, a.umax, b.umax).high_half()),
            And => Self {
                umax: a.umax.minimum(false, b.umax),
                ..bitwise(a.zeros | b.zeros, a.ones & b.ones)
            },
            Or => bitwise(a.zeros & b.zeros, a.ones | b.ones),
            Xor => bitwise(
                (a.zeros & b.zeros) | (a.ones & b.ones),
                (a.zeros & b.ones) | (a.ones & b.zeros),
            ),
            Not => bitwise(a.ones, a.zeros),
            Shl => a.shift_left(b),
            Lshr | Ashr => a.shift_right(op == Ashr, b),
            Umin => Self { umax: a.umax.minimum(false, b.umax), ..integer() },
            Smin | Umax => integer(),
            Smax => Self {
                zeros: integer().zeros | ((a.zeros | b.zeros) & a.zeros.signed_least()),
                ..integer()
            },
            Abs => Self::at_most(a.spread + a.spread.like(1)),
            UsubSat => Self::at_most(a.umax),
            Ctpop => Self::at_most(D::constant(32, ty.bits().into())),
            Ubfe => Self::at_most(a.umax.minimum(false, ones(a.umax, amount(a.umax, !c.zeros)))),
            Sbfe => Self {
                spread: ones(a.umax, amount(a.umax, !c.zeros)).lshr(a.umax.like(1)),
                ..Self::unknown(32)
            },
            Select => b.either(c),
            Lo => a.low_half(),
            Hi => a.high_half(),
            Pack => a.pack(b),
            SignExtend => Self {
                spread: a.spread.zext(64),
                ..Self::of_bits(a.zeros.sext(64), a.ones.sext(64))
            },
            Widen => a.pack(Self::unknown(ty.bits() / 2)),
            Eq => {
                let differ = !((a.zeros & b.ones) | (a.ones & b.zeros)).is(0);
                Self::of_bits(differ | a.umax.ult(b.ones) | b.umax.ult(a.ones), D::truth(false))
            }
            Ult => Self::of_bits(b.umax.ule(a.ones), a.umax.ult(b.ones)),
            Slt => Self::of_bits(b.smax().sle(a.smin()), a.smax().slt(b.smin())),
            Carry => {
                let overflows = super::integer::add_with_carry(a.umax, b.umax, !c.zeros).1;
                Self::of_bits(!overflows, D::truth(false))
            }
            _ => return None,
        })
    }

    #[inline]
    fn of_float(op: Generic, ty: Type, [a, b, _]: [Self; 3], machine: Machine) -> Option<Self> {
        use Generic::*;
        let (yes, no) = (D::truth(true), D::truth(false));
        let float =
            |never_nan, canonical| Self { never_nan, canonical, ..Self::unknown(ty.bits()) };
        let with_sign = |zero: D, one: D| Self {
            zeros: a.zeros.with_sign(zero),
            ones: a.ones.with_sign(one),
            ..float(a.never_nan, a.canonical)
        };
        Some(match op {
            Fadd | Fmul | Fma | Fmuladd => float(no, yes),
            Canonicalize => float(a.never_nan, yes),
            Fneg => with_sign(a.ones.sign(), a.zeros.sign()),
            Fabs => with_sign(yes, no),
            Copysign => Self {
                canonical: a.canonical & a.never_nan,
                ..with_sign(b.zeros.sign(), b.ones.sign())
            },
            Fmin | Fmax => {
                let quiet = |x: Self| x.never_nan | x.canonical | D::truth(!machine.mode.ieee);
                let flushes = machine.target.is_gfx9() || machine.always_keeps_denormals(ty.bits());
                let never_nan = (a.never_nan & quiet(b)) | (b.never_nan & quiet(a));
                float(never_nan, D::truth(flushes) | (a.canonical & b.canonical))
            }
            Ford => Self::of_bits(no, a.never_nan & b.never_nan),
            _ => return None,
        })
    }

    fn of_instruction(opcode: Opcode, [a, b, _]: [Self; 3]) -> Option<Self> {
        use Opcode::*;
        let result = opcode.info().defs.first()?.ty;
        let float = |never_nan| Self {
            never_nan,
            canonical: D::truth(true),
            ..Self::unknown(result.bits())
        };
        let at_most = |umax| Self::at_most(D::constant(32, umax));
        Some(match opcode {
            v_mul_u32_u24 => {
                let low = |x: Self| Self {
                    umax: x.umax.minimum(false, x.umax.like(0xff_ffff)),
                    ..Self::of_bits(x.zeros, x.ones.like(0))
                };
                low(a).multiply(low(b))
            }
            v_mul_hi_u32_u24 => at_most(0xffff),
            v_mbcnt_lo_u32_b32 => at_most(32).add(b),
            v_mbcnt_hi_u32_b32 => at_most(31).add(b),
            v_frexp_exp_i32_f32 | v_frexp_exp_i32_f64 => {
                Self { spread: D::constant(32, 0x7ff), ..Self::unknown(32) }
            }
            v_cvt_f16_i16 | v_cvt_f16_u16 | v_cvt_f32_i32 | v_cvt_f32_u32 | v_cvt_f64_i32
            | v_cvt_f64_u32 | v_cvt_f32_ubyte0 | v_cvt_f32_ubyte1 | v_cvt_f32_ubyte2
            | v_cvt_f32_ubyte3 | v_cubeid_f32 => float(D::truth(true)),
            v_cvt_f16_f32 | v_cvt_f32_f16 | v_cvt_f32_f64 | v_cvt_f64_f32 | v_trunc_f16
            | v_trunc_f32 | v_trunc_f64 | v_ceil_f16 | v_ceil_f32 | v_ceil_f64 | v_floor_f16
            | v_floor_f32 | v_floor_f64 | v_rndne_f16 | v_rndne_f32 | v_rndne_f64 | v_ldexp_f16
            | v_ldexp_f32 | v_ldexp_f64 => float(a.never_nan),
            v_div_scale_f32 | v_div_scale_f64 => return None,
            // GFX8 passes their denormals through.
            v_min_f16 | v_min_f32 | v_min_f64 | v_max_f16 | v_max_f32 | v_max_f64 | v_min3_f16
            | v_min3_f32 | v_max3_f16 | v_max3_f32 | v_med3_f16 | v_med3_f32 => return None,
            _ if matches!(result, isa::Type::F16 | isa::Type::F32 | isa::Type::F64) => {
                float(D::truth(false))
            }
            _ => return None,
        })
    }

    #[inline]
    fn smax(self) -> D {
        let negative = self.ones.sign();
        negative.select(!self.zeros, self.spread.minimum(false, self.umax))
    }

    #[inline]
    fn smin(self) -> D {
        self.zeros.sign().select(self.ones, !self.spread)
    }

    /// The known bits of `self + other + carry`, with a spread that has room for the sum.
    #[inline]
    fn sum(self, other: Self, carry: i128) -> Self {
        let carry = self.ones.like(carry);
        let (most, least) = (!self.zeros + !other.zeros + carry, self.ones + other.ones + carry);
        let carries = !(most ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries;
        let spread = self.spread | other.spread;
        Self {
            spread: (spread + spread + spread.like(1)) & !spread.signed_least(),
            ..Self::of_bits(!most & known, least & known)
        }
    }

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { umax: self.umax.add_saturating(false, other.umax), ..self.sum(other, 0) }
    }

    #[inline]
    fn subtract(self, other: Self) -> Self {
        let umax = other.umax.ule(self.ones).select(self.umax - other.ones, self.umax.like(-1));
        Self { umax, ..self.sum(Self { zeros: other.ones, ones: other.zeros, ..other }, 1) }
    }

    #[inline]
    fn multiply(self, other: Self) -> Self {
        let all = self.umax.like(-1);
        let low_zeros = (!self.zeros).trailing_zeros() + (!other.zeros).trailing_zeros();
        let size = |x: Self| all.like(all.width().into()) - x.spread.leading_zeros();
        let overflows = self.umax.mul_overflows(false, other.umax);
        Self {
            umax: overflows.select(all, self.umax * other.umax),
            spread: ones(all, size(self) + size(other) + all.like(1)) & !all.signed_least(),
            ..Self::of_bits(ones(all, low_zeros), all.like(0))
        }
    }

    /// The least amount that `by` may shift this value by, and whether it is the only one.
    #[inline]
    fn least_shift(self, by: Self) -> (D, D) {
        (amount(self.umax, by.ones), amount(self.umax, by.ones | by.zeros).is(-1))
    }

    #[inline]
    fn shift_left(self, by: Self) -> Self {
        let (least, exact) = self.least_shift(by);
        let most = amount(self.umax, !by.zeros);
        let (zero, all) = (self.umax.like(0), self.umax.like(-1));
        let kept = exact.select(self.zeros, self.zeros & !(self.zeros + all.like(1)));
        let umax = self.umax.shl(most);
        Self {
            umax: umax.lshr(most).equals(self.umax).select(umax, all),
            spread: !(!self.spread).shl(most) & !all.signed_least(),
            ..Self::of_bits(!(!kept).shl(least), exact.select(self.ones.shl(least), zero))
        }
    }

    #[inline]
    fn shift_right(self, signed: bool, by: Self) -> Self {
        let (least, exact) = self.least_shift(by);
        let shift = |x: D| if signed { x.ashr(least) } else { x.lshr(least) };
        let bits = |x: D| exact.select(x, x.like(0));
        let known = Self::of_bits(bits(!shift(!self.zeros)), bits(shift(self.ones)));
        if !signed {
            return Self { umax: shift(self.umax), ..known };
        }
        let umax = self.umax.sign().select(known.umax, shift(self.umax));
        Self { umax, spread: shift(self.spread), ..known }
    }

    #[inline]
    fn low_half(self) -> Self {
        let known = Self::of_bits(self.zeros.low_half(), self.ones.low_half());
        let umax = self.umax.high_half().is(0).select(self.umax.low_half(), known.umax);
        Self { umax, spread: self.spread.low_half() & known.spread, ..known }
    }

    #[inline]
    fn high_half(self) -> Self {
        let known = Self::of_bits(self.zeros.high_half(), self.ones.high_half());
        Self { umax: self.umax.high_half(), spread: self.spread.high_half(), ..known }
    }

    #[inline]
    fn pack(self, high: Self) -> Self {
        Self {
            umax: self.umax.concat(high.umax),
            spread: self.umax.like(-1).concat(high.spread),
            ..Self::of_bits(self.zeros.concat(high.zeros), self.ones.concat(high.ones))
        }
    }
}
