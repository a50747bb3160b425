//! Bit vectors read as IEEE 754 numbers.

use super::{Approximation, Arithmetic, Domain, Rounding};

/// The layout of a binary float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

impl Format {
    /// The format of 16, 32 or 64 bits.
    #[inline]
    pub const fn of(width: u32) -> Self {
        let exponent_bits = match width {
            16 => 5,
            32 => 8,
            _ => 11,
        };
        Self { exponent_bits, fraction_bits: width - 1 - exponent_bits }
    }

    #[inline]
    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    #[inline]
    pub const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    #[inline]
    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The positive quiet NaN without a payload.
    #[inline]
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits - 1)
    }
}

/// The float operations of every domain, on 16, 32 or 64 bits. None flushes denormals unasked.
pub trait Float: Domain {
    #[inline]
    fn format(self) -> Format {
        Format::of(self.width())
    }

    /// The float of this value's width that is nearest to `value`.
    #[inline]
    fn like_float(self, value: f64) -> Self {
        Self::constant(self.width(), super::ieee::from_f64(value, self.width()).into())
    }

    #[inline]
    fn infinity(self) -> Self {
        self.like(self.format().infinity().into())
    }

    /// A quiet NaN of this value's width, as arithmetic makes one.
    #[inline]
    fn some_nan(self) -> Self {
        self.like(self.format().nan().into()).quiet()
    }

    /// The biased exponent field.
    #[inline]
    fn exponent(self) -> Self {
        self.extract(self.format().fraction_bits, self.format().exponent_bits)
    }

    #[inline]
    fn fraction(self) -> Self {
        self.trunc(self.format().fraction_bits)
    }

    /// Every bit but the sign.
    #[inline]
    fn magnitude(self) -> Self {
        self.trunc(self.width() - 1)
    }

    #[inline]
    fn with_sign(self, sign: Self) -> Self {
        self.magnitude().concat(sign)
    }

    #[inline]
    fn fneg(self) -> Self {
        self.with_sign(!self.sign())
    }

    #[inline]
    fn fabs(self) -> Self {
        self.with_sign(Self::truth(false))
    }

    #[inline]
    fn copysign(self, from: Self) -> Self {
        self.with_sign(from.sign())
    }

    #[inline]
    fn is_nan(self) -> Self {
        self.infinity().magnitude().ult(self.magnitude())
    }

    #[inline]
    fn is_signalling(self) -> Self {
        self.is_nan() & !self.bit(self.format().fraction_bits - 1)
    }

    #[inline]
    fn is_infinite(self) -> Self {
        self.infinity().magnitude().equals(self.magnitude())
    }

    #[inline]
    fn is_finite(self) -> Self {
        !self.exponent().is(-1)
    }

    /// Either of the two zeros.
    #[inline]
    fn is_fzero(self) -> Self {
        self.magnitude().is(0)
    }

    #[inline]
    fn is_denormal(self) -> Self {
        self.exponent().is(0) & !self.is_fzero()
    }

    /// Whether `mask` has the bit of this value's class, as for `llvm.is.fpclass` and `v_cmp_class`.
    fn is_in_class(self, mask: Self) -> Self {
        let signed =
            |negative, positive| self.sign().select(mask.bit(negative), mask.bit(positive));
        let nan = self.is_signalling().select(mask.bit(0), mask.bit(1));
        let small = self.is_fzero().select(signed(5, 6), signed(4, 7));
        let finite = self.exponent().is(0).select(small, signed(3, 8));
        self.is_nan().select(nan, self.is_infinite().select(signed(2, 9), finite))
    }

    /// Neither is a NaN.
    #[inline]
    fn ford(self, other: Self) -> Self {
        !self.is_nan() & !other.is_nan()
    }

    #[inline]
    fn feq(self, other: Self) -> Self {
        self.ford(other) & (self.equals(other) | (self.is_fzero() & other.is_fzero()))
    }

    /// The order of numbers in which -0 is less than +0.
    #[inline]
    fn is_below(self, other: Self) -> Self {
        (self.sign() & other.sign()).select(other.slt(self), self.slt(other))
    }

    #[inline]
    fn flt(self, other: Self) -> Self {
        self.ford(other) & self.is_below(other) & !(self.is_fzero() & other.is_fzero())
    }

    #[inline]
    fn fle(self, other: Self) -> Self {
        self.flt(other) | self.feq(other)
    }

    /// A NaN becomes some quiet NaN.
    #[inline]
    fn quiet(self) -> Self {
        Self::arithmetic(Arithmetic::Quiet, &[self])
    }

    #[inline]
    fn fadd(self, other: Self) -> Self {
        Self::arithmetic(Arithmetic::Add, &[self, other])
    }

    #[inline]
    fn fsub(self, other: Self) -> Self {
        self.fadd(other.fneg())
    }

    #[inline]
    fn fmul(self, other: Self) -> Self {
        Self::arithmetic(Arithmetic::Mul, &[self, other])
    }

    #[inline]
    fn fdiv(self, divisor: Self) -> Self {
        Self::arithmetic(Arithmetic::Div, &[self, divisor])
    }

    #[inline]
    fn frem(self, divisor: Self) -> Self {
        Self::arithmetic(Arithmetic::Rem, &[self, divisor])
    }

    #[inline]
    fn fma(self, factor: Self, addend: Self) -> Self {
        Self::arithmetic(Arithmetic::Fma, &[self, factor, addend])
    }

    #[inline]
    fn sqrt(self) -> Self {
        Self::arithmetic(Arithmetic::Sqrt, &[self])
    }

    #[inline]
    fn integral(self, rounding: Rounding) -> Self {
        Self::arithmetic(Arithmetic::Integral(rounding), &[self])
    }

    /// Times two to a signed power of at most 32 bits.
    #[inline]
    fn ldexp(self, power: Self) -> Self {
        Self::arithmetic(Arithmetic::Scale, &[self, power.sext(32)])
    }

    /// The fraction in [0.5, 1) and the 32-bit power of two. A zero, infinity or NaN gives itself
    /// and 0.
    fn frexp(self) -> (Self, Self) {
        let Format { exponent_bits, fraction_bits } = self.format();
        let word = |value: i32| Self::constant(32, value as u128);
        let shift = self.fraction().leading_zeros() + self.fraction().like(1);
        let denormal = self.exponent().is(0);
        let fraction = denormal.select(self.fraction().shl(shift), self.fraction());
        let exponent = denormal.select(word(1) - shift.resize(32), self.exponent().zext(32));
        let half = self.format().bias() - 1;
        let scaled =
            self.insert(0, fraction).insert(fraction_bits, word(half).trunc(exponent_bits));
        let special = self.is_fzero() | !self.is_finite();
        (special.select(self.quiet(), scaled), special.select(word(0), exponent - word(half)))
    }

    /// To a float of `width` bits.
    #[inline]
    fn convert(self, width: u32) -> Self {
        Self::arithmetic(Arithmetic::Convert(width, Rounding::NearestEven), &[self])
    }

    /// This integer as a float of `width` bits.
    #[inline]
    fn to_float(self, signed: bool, width: u32) -> Self {
        Self::arithmetic(Arithmetic::FromInteger { signed, width }, &[self])
    }

    /// Truncates and saturates; a NaN gives 0.
    #[inline]
    fn to_integer(self, signed: bool, width: u32) -> Self {
        Self::arithmetic(Arithmetic::ToInteger { signed, width }, &[self])
    }

    #[inline]
    fn approximate(self, function: Approximation) -> Self {
        Self::arithmetic(Arithmetic::Approximate(function), &[self])
    }
}

impl<D: Domain> Float for D {}
