//! What is known of a value without running the program.

use super::{Bits, Domain, Knowledge, Machine, Op, Type};

/// Facts that hold in every execution. They are the compact form of [`Knowledge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// The bits that are zero, among those of the value's type.
    pub zeros: u64,
    pub ones: u64,
    /// The value is at most this, as an unsigned number.
    pub umax: u64,
    /// How many of the leading bits equal the sign bit, which is one of them.
    pub sign_bits: u8,
    /// As a float of its own width.
    pub never_nan: bool,
    /// `canonicalize` would change nothing: it is no denormal that the mode flushes, and if it is a
    /// NaN, arithmetic made it.
    pub canonical: bool,
}

impl Facts {
    pub const fn unknown(ty: Type) -> Self {
        Self {
            zeros: 0,
            ones: 0,
            umax: ty.mask(),
            sign_bits: 1,
            never_nan: false,
            canonical: false,
        }
    }

    pub fn constant(ty: Type, bits: u64) -> Self {
        Self::of_bits(ty, !bits, bits)
    }

    /// All that follows from some bits being zero and some being one.
    pub fn of_bits(ty: Type, zeros: u64, ones: u64) -> Self {
        let bits = |value| Bits::new(ty.bits(), value);
        Knowledge::of_bits(bits(zeros), bits(ones)).completed().into()
    }

    /// The facts of an operation's result, from those of its operands.
    pub fn of(op: Op, operands: &[Self], machine: Machine) -> Self {
        let types = op.operand_types();
        let known = |index: usize| operands[index].knowledge(types[index]);
        // Collecting any number of them would cost as much as the analysis.
        let knowledge = match operands.len() {
            0 => Knowledge::of(op, &[], machine),
            1 => Knowledge::of(op, &[known(0)], machine),
            2 => Knowledge::of(op, &[known(0), known(1)], machine),
            _ => Knowledge::of(op, &[known(0), known(1), known(2)], machine),
        };
        knowledge.into()
    }

    /// Both sets of facts, about one value.
    pub fn meet(self, other: Self) -> Self {
        Self {
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            umax: self.umax.min(other.umax),
            sign_bits: self.sign_bits.max(other.sign_bits),
            never_nan: self.never_nan || other.never_nan,
            canonical: self.canonical || other.canonical,
        }
    }

    /// What holds of a value that is one of two.
    pub fn either(self, other: Self) -> Self {
        self.knowledge(Type::B64).either(other.knowledge(Type::B64)).into()
    }

    /// The value, if every bit is known.
    pub fn value(self, ty: Type) -> Option<u64> {
        (self.zeros | self.ones == ty.mask()).then_some(self.ones)
    }

    #[inline]
    pub fn knowledge<D: Domain>(self, ty: Type) -> Knowledge<D> {
        let bits = |value: u64| D::constant(ty.bits(), value.into());
        Knowledge {
            zeros: bits(self.zeros),
            ones: bits(self.ones),
            umax: bits(self.umax),
            spread: bits(ty.mask().unbounded_shr(self.sign_bits.into())),
            never_nan: D::truth(self.never_nan),
            canonical: D::truth(self.canonical),
        }
    }
}

impl From<Knowledge<Bits>> for Facts {
    #[inline]
    fn from(knowledge: Knowledge<Bits>) -> Self {
        Self {
            zeros: knowledge.zeros.u64(),
            ones: knowledge.ones.u64(),
            umax: knowledge.umax.u64(),
            sign_bits: knowledge.spread.leading_zeros().value() as u8,
            never_nan: knowledge.never_nan.is_true(),
            canonical: knowledge.canonical.is_true(),
        }
    }
}
