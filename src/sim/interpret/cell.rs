//! Values of which the IR may leave some bits open.

use std::fmt;

/// A scalar in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// One of the values that it may have.
    pub bits: u128,
    /// The bits that may be otherwise: those of `undef`, of a NaN's payload, of a zero's sign.
    pub open: u128,
}

#[inline]
pub const fn ones(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// Shifts left, or right by a negative amount.
#[inline]
pub const fn shifted(bits: u128, amount: i32) -> u128 {
    let distance = amount.unsigned_abs();
    if amount < 0 { bits.unbounded_shr(distance) } else { bits.unbounded_shl(distance) }
}

impl Cell {
    pub const POISON: Self = Self { bits: u128::MAX, open: u128::MAX };

    #[inline]
    pub fn exact(bits: impl Into<u128>) -> Self {
        Self { bits: bits.into(), open: 0 }
    }

    /// Any value of this width, but not poison.
    #[inline]
    pub const fn any(width: u32) -> Self {
        Self { bits: 0, open: ones(width) }
    }

    #[inline]
    pub fn is_poison(self) -> bool {
        self == Self::POISON
    }

    #[inline]
    pub fn known(self) -> Option<u128> {
        (self.open == 0).then_some(self.bits)
    }

    #[inline]
    pub fn frozen(self, width: u32) -> Self {
        if self.is_poison() { Self::any(width) } else { self }
    }

    /// What may be either of the two.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        if other.is_poison() {
            return other;
        }
        Self { bits: self.bits, open: self.open | other.open | (self.bits ^ other.bits) }
    }

    #[inline]
    pub fn admits(self, bits: u128) -> bool {
        (self.bits ^ bits) & !self.open == 0
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.open {
            0 => write!(out, "{:#x}", self.bits),
            open => write!(out, "{:#x} (but for the bits {open:#x})", self.bits),
        }
    }
}
