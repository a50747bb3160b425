//! The domain of plain bits.

use std::fmt;

use super::alu::padded;
use super::{Arithmetic, Binary, Domain, domain_operators, ieee};

/// A concrete bit vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bits {
    value: u128,
    width: u32,
}

impl Bits {
    /// The low `width` bits of `value`.
    #[inline(always)]
    pub fn new(width: u32, value: impl Into<u128>) -> Self {
        debug_assert!((1..=128).contains(&width));
        Self { value: value.into() & (u128::MAX >> (128 - width)), width }
    }

    #[inline(always)]
    pub fn value(self) -> u128 {
        self.value
    }

    /// The value in two's complement.
    #[inline(always)]
    pub fn signed(self) -> i128 {
        let unused = 128 - self.width;
        (self.value << unused) as i128 >> unused
    }

    /// The low 64 bits.
    #[inline(always)]
    pub fn u64(self) -> u64 {
        self.value as u64
    }

    /// The low 32 bits.
    #[inline(always)]
    pub fn u32(self) -> u32 {
        self.value as u32
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        self.value != 0
    }

    /// The number that a float of 16, 32 or 64 bits stands for.
    #[inline(always)]
    pub fn f64(self) -> f64 {
        ieee::to_f64(self.u64(), self.width)
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#01$x}", self.value, 2 + self.width.div_ceil(4) as usize)
    }
}

domain_operators!(Bits);

impl Domain for Bits {
    #[inline(always)]
    fn constant(width: u32, value: u128) -> Self {
        Self::new(width, value)
    }

    fn garbage(width: u32) -> Self {
        Self::new(width, 0xbad5_eed5_c0de_d00d_f00d_face_dead_beef_u128)
    }

    #[inline(always)]
    fn width(self) -> u32 {
        self.width
    }

    #[inline(always)]
    fn known(self) -> Option<u128> {
        Some(self.value)
    }

    #[inline(always)]
    fn binary(self, op: Binary, other: Self) -> Self {
        debug_assert_eq!(self.width, other.width, "operands of {op:?}");
        let (a, b) = (self.value, other.value);
        let value = match op {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::And => return Self { value: a & b, ..self },
            Binary::Or => return Self { value: a | b, ..self },
            Binary::Xor => return Self { value: a ^ b, ..self },
            Binary::Shl | Binary::Lshr if b > 127 => 0,
            Binary::Shl => a << b,
            Binary::Lshr => a >> b,
            Binary::Ashr => (self.signed() >> b.min(127)) as u128,
            Binary::Udiv => a.checked_div(b).unwrap_or(u128::MAX),
            Binary::Urem => a.checked_rem(b).unwrap_or(a),
            Binary::Eq => return Self::truth(a == b),
            Binary::Ult => return Self::truth(a < b),
            Binary::Slt => return Self::truth(self.signed() < other.signed()),
        };
        Self::new(self.width, value)
    }

    #[inline(always)]
    fn extract(self, low: u32, width: u32) -> Self {
        debug_assert!(low + width <= self.width);
        Self::new(width, self.value >> low)
    }

    #[inline(always)]
    fn concat(self, high: Self) -> Self {
        debug_assert!(self.width + high.width <= 128);
        Self { value: self.value | high.value << self.width, width: self.width + high.width }
    }

    #[inline(always)]
    fn zext(self, width: u32) -> Self {
        debug_assert!(width >= self.width);
        Self { width, ..self }
    }

    #[inline(always)]
    fn sext(self, width: u32) -> Self {
        debug_assert!(width >= self.width);
        Self::new(width, self.signed() as u128)
    }

    #[inline(always)]
    fn select(self, then: Self, otherwise: Self) -> Self {
        debug_assert!(self.width == 1 && then.width == otherwise.width);
        Self { value: if self.is_true() { then.value } else { otherwise.value }, ..then }
    }

    fn arithmetic(op: Arithmetic, operands: &[Self]) -> Self {
        ieee::evaluate(op, padded(operands))
    }

    #[inline]
    fn count_ones(self) -> Self {
        Self::new(self.width, self.value.count_ones())
    }

    #[inline]
    fn leading_zeros(self) -> Self {
        Self::new(self.width, self.value.leading_zeros() - (128 - self.width))
    }

    #[inline]
    fn reverse_bits(self) -> Self {
        Self::new(self.width, self.value.reverse_bits() >> (128 - self.width))
    }
}
