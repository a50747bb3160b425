//! The values that meanings are written over: bit vectors, concrete or symbolic.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use super::Float;

/// An operation on two values of one width. Each is total, with SMT-LIB's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// An amount of the width or more shifts every bit out.
    Shl,
    Lshr,
    Ashr,
    /// Division by zero gives all ones.
    Udiv,
    /// The remainder by zero is the dividend.
    Urem,
    /// The comparisons give one bit.
    Eq,
    Ult,
    Slt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    TowardZero,
    Up,
    Down,
}

/// A function that the hardware only approximates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    Reciprocal,
    ReciprocalRoot,
    Root,
    Exp2,
    Log2,
    /// Of an angle in whole turns.
    Sin,
    Cos,
}

/// An IEEE 754 operation on values of 16, 32 or 64 bits, which keeps denormals.
///
/// It rounds to nearest even unless it says otherwise. A NaN result is quiet, and its sign and
/// payload are unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Mul,
    Div,
    /// C's `fmod`.
    Rem,
    Fma,
    Sqrt,
    /// Its operand, unless that is a NaN.
    Quiet,
    /// Rounds to an integral value.
    Integral(Rounding),
    /// `(x, n)`: x times two to the signed 32-bit n.
    Scale,
    /// To a float of this width.
    Convert(u32, Rounding),
    /// From an integer of any width to a float of this width.
    FromInteger {
        signed: bool,
        width: u32,
    },
    /// To an integer of this width: it truncates and saturates, and a NaN gives 0.
    ToInteger {
        signed: bool,
        width: u32,
    },
    /// Correctly rounded, or nearly, on concrete values. A proof assumes nothing about it.
    Approximate(Approximation),
}

impl Arithmetic {
    /// The width of the result, given that of the first operand.
    pub fn result_width(self, operand: u32) -> u32 {
        match self {
            Self::Convert(width, _)
            | Self::FromInteger { width, .. }
            | Self::ToInteger { width, .. } => width,
            _ => operand,
        }
    }
}

/// A vector of 1 to 128 bits that knows its width. A truth value is one bit.
///
/// The operators wrap, and need operands of one width. [`Float`] reads the same
/// values as floating-point numbers.
pub trait Domain:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Neg<Output = Self>
{
    /// The low `width` bits of `value`.
    fn constant(width: u32, value: u128) -> Self;

    /// Bits that may be anything, and other ones at each call.
    fn garbage(width: u32) -> Self;

    fn width(self) -> u32;

    /// The bits, if they are a constant.
    fn known(self) -> Option<u128>;

    fn binary(self, op: Binary, other: Self) -> Self;

    /// The `width` bits from bit `low` up.
    fn extract(self, low: u32, width: u32) -> Self;

    /// This value with `high` above it.
    fn concat(self, high: Self) -> Self;

    /// Sign extension to a width that is no smaller.
    fn sext(self, width: u32) -> Self;

    /// `then` if this one bit is set, else `otherwise`.
    fn select(self, then: Self, otherwise: Self) -> Self;

    fn arithmetic(op: Arithmetic, operands: &[Self]) -> Self;

    /// A denormal float becomes the zero of its sign.
    #[inline(always)]
    fn flush(self) -> Self {
        self.exponent().is(0).select(self & self.signed_least(), self)
    }

    /// The number of set bits, at this value's width.
    fn count_ones(self) -> Self {
        (0..self.width()).fold(self.like(0), |sum, bit| sum + self.bit(bit).zext(self.width()))
    }

    /// The number of zeros above the highest set bit, at this value's width.
    fn leading_zeros(self) -> Self {
        let width = self.width();
        (0..width).fold(self.like(width.into()), |below, bit| {
            self.bit(bit).select(self.like((width - 1 - bit).into()), below)
        })
    }

    fn reverse_bits(self) -> Self {
        (1..self.width()).fold(self.bit(0), |above, bit| self.bit(bit).concat(above))
    }

    #[inline]
    fn trailing_zeros(self) -> Self {
        self.reverse_bits().leading_zeros()
    }

    #[inline]
    fn truth(value: bool) -> Self {
        Self::constant(1, value.into())
    }

    /// A constant of this value's width.
    #[inline]
    fn like(self, value: i128) -> Self {
        Self::constant(self.width(), value as u128)
    }

    #[inline]
    fn bit(self, index: u32) -> Self {
        self.extract(index, 1)
    }

    #[inline]
    fn sign(self) -> Self {
        self.bit(self.width() - 1)
    }

    #[inline]
    fn trunc(self, width: u32) -> Self {
        self.extract(0, width)
    }

    #[inline]
    fn low_half(self) -> Self {
        self.trunc(self.width() / 2)
    }

    #[inline]
    fn high_half(self) -> Self {
        self.extract(self.width() / 2, self.width() / 2)
    }

    /// Zero extension to a width that is no smaller.
    #[inline]
    fn zext(self, width: u32) -> Self {
        match width - self.width() {
            0 => self,
            more => self.concat(Self::constant(more, 0)),
        }
    }

    #[inline]
    fn extend(self, signed: bool, width: u32) -> Self {
        if signed { self.sext(width) } else { self.zext(width) }
    }

    /// Truncation or zero extension.
    #[inline]
    fn resize(self, width: u32) -> Self {
        if width < self.width() { self.trunc(width) } else { self.zext(width) }
    }

    /// This value with `part` in place of the bits from `low` up.
    #[inline]
    fn insert(self, low: u32, part: Self) -> Self {
        let end = low + part.width();
        let lower = if low == 0 { part } else { self.trunc(low).concat(part) };
        if end == self.width() {
            lower
        } else {
            lower.concat(self.extract(end, self.width() - end))
        }
    }

    /// For all three shifts, the amount is first resized to this value's width.
    #[inline]
    fn shl(self, amount: Self) -> Self {
        self.binary(Binary::Shl, amount.resize(self.width()))
    }

    #[inline]
    fn lshr(self, amount: Self) -> Self {
        self.binary(Binary::Lshr, amount.resize(self.width()))
    }

    #[inline]
    fn ashr(self, amount: Self) -> Self {
        self.binary(Binary::Ashr, amount.resize(self.width()))
    }

    #[inline]
    fn udiv(self, divisor: Self) -> Self {
        self.binary(Binary::Udiv, divisor)
    }

    #[inline]
    fn urem(self, divisor: Self) -> Self {
        self.binary(Binary::Urem, divisor)
    }

    fn sdiv(self, divisor: Self) -> Self {
        let quotient = self.abs().udiv(divisor.abs());
        (self.sign() ^ divisor.sign()).select(-quotient, quotient)
    }

    fn srem(self, divisor: Self) -> Self {
        let remainder = self.abs().urem(divisor.abs());
        self.sign().select(-remainder, remainder)
    }

    #[inline]
    fn equals(self, other: Self) -> Self {
        self.binary(Binary::Eq, other)
    }

    #[inline]
    fn is(self, value: i128) -> Self {
        self.equals(self.like(value))
    }

    #[inline]
    fn ult(self, other: Self) -> Self {
        self.binary(Binary::Ult, other)
    }

    #[inline]
    fn slt(self, other: Self) -> Self {
        self.binary(Binary::Slt, other)
    }

    #[inline]
    fn ule(self, other: Self) -> Self {
        !other.ult(self)
    }

    #[inline]
    fn sle(self, other: Self) -> Self {
        !other.slt(self)
    }

    #[inline]
    fn less(self, signed: bool, other: Self) -> Self {
        if signed { self.slt(other) } else { self.ult(other) }
    }

    #[inline]
    fn minimum(self, signed: bool, other: Self) -> Self {
        self.less(signed, other).select(self, other)
    }

    #[inline]
    fn maximum(self, signed: bool, other: Self) -> Self {
        self.less(signed, other).select(other, self)
    }

    #[inline]
    fn abs(self) -> Self {
        self.sign().select(-self, self)
    }

    #[inline]
    fn implies(self, consequence: Self) -> Self {
        !self | consequence
    }

    #[inline]
    fn add_overflows(self, signed: bool, other: Self) -> Self {
        let sum = self + other;
        if signed { ((sum ^ self) & (sum ^ other)).sign() } else { sum.ult(self) }
    }

    #[inline]
    fn sub_overflows(self, signed: bool, other: Self) -> Self {
        if signed { ((self ^ other) & (self ^ (self - other))).sign() } else { self.ult(other) }
    }

    fn mul_overflows(self, signed: bool, other: Self) -> Self {
        let product = self * other;
        if self.width() <= 64 {
            let wide = |value: Self| value.extend(signed, 2 * self.width());
            return !(wide(self) * wide(other)).equals(wide(product));
        }
        let undone = if signed { product.sdiv(self) } else { product.udiv(self) };
        let negates_least = Self::truth(signed) & self.is(-1) & other.equals(self.signed_least());
        negates_least | (!self.is(0) & !undone.equals(other))
    }

    #[inline]
    fn add_saturating(self, signed: bool, other: Self) -> Self {
        let limit = if signed { self.signed_limit() } else { self.like(-1) };
        self.add_overflows(signed, other).select(limit, self + other)
    }

    #[inline]
    fn sub_saturating(self, signed: bool, other: Self) -> Self {
        let limit = if signed { self.signed_limit() } else { self.like(0) };
        self.sub_overflows(signed, other).select(limit, self - other)
    }

    /// The integer of `width` bits that is nearest to this signed one, which is wider.
    #[inline]
    fn saturate(self, signed: bool, width: u32) -> Self {
        let narrow = self.trunc(width);
        let most = if signed { !narrow.signed_least() } else { narrow.like(-1) };
        let fits = narrow.extend(signed, self.width()).equals(self);
        fits.select(narrow, self.sign().select(!most, most))
    }

    /// The value of this width with only the sign bit set.
    #[inline]
    fn signed_least(self) -> Self {
        Self::constant(self.width(), 1 << (self.width() - 1))
    }

    /// The signed value furthest from zero that has this one's sign.
    #[inline]
    fn signed_limit(self) -> Self {
        self.sign().select(self.signed_least(), !self.signed_least())
    }
}

/// Gives a domain its operators, in terms of [`Domain::binary`].
macro_rules! domain_operators {
    ($domain:ty) => {
        domain_operators!($domain: Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And,
            BitOr bitor Or, BitXor bitxor Xor);

        impl std::ops::Not for $domain {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                self.binary(Binary::Xor, self.like(-1))
            }
        }

        impl std::ops::Neg for $domain {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                self.like(0).binary(Binary::Sub, self)
            }
        }
    };
    ($domain:ty: $($operator:ident $method:ident $op:ident),*) => {
        $(impl std::ops::$operator for $domain {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$op, other)
            }
        })*
    };
}
pub(crate) use domain_operators;
