//! Integers of any width: extension, arithmetic, shifts and comparisons.

use super::layout::{low_bits, part_type, scalar_part_count};
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{self, BinaryOperation, IntegerPredicate};
use crate::isa::Opcode;
use crate::semantics::{Flags, Generic, Type};

/// An integer or a pointer. The bits of its parts above its width may be anything.
#[derive(Clone, Debug)]
pub(super) struct Integer {
    pub bits: u32,
    pub parts: Parts,
}

impl Integer {
    pub fn new(bits: u32, parts: &[Value]) -> Self {
        Self { bits, parts: Parts::from_slice(parts) }
    }

    /// Whether it fills its one part, so that the flat operations mean what the IR's do.
    fn is_native(&self) -> bool {
        matches!(self.bits, 16 | 32 | 64)
    }

    pub fn is_wide(&self) -> bool {
        self.bits > 64
    }

    /// The only part, or the lowest limb.
    pub fn low(&self) -> Value {
        self.parts[0]
    }

    pub fn with(&self, part: Value) -> Self {
        Self::new(self.bits, &[part])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    pub fn signed_if(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }
}

impl Lowering<'_> {
    /// A constant.
    pub fn integer(&mut self, bits: u32, number: u128) -> Integer {
        let number = number & u128::MAX >> 128u32.saturating_sub(bits);
        let part = |index| self.constant(part_type(bits), number.unbounded_shr(32 * index) as u64);
        Integer { bits, parts: (0..scalar_part_count(bits) as u32).map(part).collect() }
    }

    pub fn all_ones(&mut self, bits: u32) -> Integer {
        let ones = self.constant(part_type(bits), u64::MAX);
        Integer { bits, parts: Parts::from_elem(ones, scalar_part_count(bits)) }
    }

    pub fn integer_operand(&mut self, value: ir::Value) -> Lowered<Integer> {
        Ok(Integer { bits: self.types().bits(self.type_of(value)), parts: self.parts(value)? })
    }

    /// The same integer, with the bits above its width filled with zeros or with its sign.
    pub fn normalize(&mut self, x: &Integer, sign: Sign) -> Integer {
        let mut x = x.clone();
        let top = x.parts.len() - 1;
        x.parts[top] = self.extend_in_place(x.parts[top], x.bits - 32 * top as u32, sign);
        x
    }

    /// Fills all but the `bits` low bits of a value with zeros or with their sign.
    pub fn extend_in_place(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        let ty = self.ty(value);
        if bits == ty.bits() {
            value
        } else if sign == Sign::Unsigned || self.known_zero(value) >> (bits - 1) & 1 != 0 {
            self.and(value, low_bits(bits))
        } else if self.signed_width(value) <= bits {
            value
        } else if ty == Type::B64 {
            let [low, high] = self.halves(value);
            let high = self.extend_in_place(high, bits - 32, sign);
            self.pack(low, high)
        } else {
            match self.matches_constant(Generic::Lshr, value) {
                Some((whole, shift)) if shift + u64::from(bits) == 32 => self.ashr(whole, shift),
                Some((whole, shift)) if shift + u64::from(bits) < 32 => {
                    self.sbfe(whole, shift, bits)
                }
                _ => self.sbfe(value, 0, bits),
            }
        }
    }

    /// The fewest bits that are known to hold the value as an unsigned number.
    pub fn unsigned_width(&self, value: Value) -> u32 {
        64 - self.maximum(value).leading_zeros()
    }

    /// The fewest bits that are known to hold the value as a signed number.
    pub fn signed_width(&self, value: Value) -> u32 {
        self.signed_width_within(value, 5)
    }

    fn signed_width_within(&self, value: Value, depth: u32) -> u32 {
        let bits = self.ty(value).bits();
        let inner = |operand| match depth {
            0 => self.ty(operand).bits(),
            _ => self.signed_width_within(operand, depth - 1),
        };
        let by_shape = if let Some(constant) = self.bits(value) {
            65 - (!constant & self.ty(value).mask()).leading_zeros()
        } else if let Some((whole, shift)) = self.matches_constant(Generic::Ashr, value) {
            inner(whole).saturating_sub(shift as u32 % bits).max(1)
        } else if let Some([_, _, width]) = self.matches(Generic::Sbfe, value) {
            self.bits(width).map_or(32, |width| (width as u32 % 32).max(1))
        } else if let Some([whole]) = self.matches(Generic::Lo, value) {
            inner(whole)
        } else if let Some([whole]) = self.matches(Generic::Hi, value) {
            inner(whole).saturating_sub(bits).max(1)
        } else if let Some([low, high]) = self.matches(Generic::Pack, value) {
            let is_sign =
                self.matches_constant(Generic::Ashr, high) == Some((low, u64::from(bits / 2 - 1)));
            if is_sign { inner(low) } else { inner(high) + bits / 2 }
        } else {
            bits
        };
        by_shape.min(self.unsigned_width(value) + 1).min(bits)
    }

    /// Truncates or extends an integer.
    pub fn resize_integer(&mut self, x: &Integer, bits: u32, sign: Sign) -> Integer {
        if bits == x.bits {
            return x.clone();
        }
        let x = if bits > x.bits { self.normalize(x, sign) } else { x.clone() };
        let mut resize = |value, ty| match sign {
            Sign::Unsigned => self.resize(value, ty),
            Sign::Signed => self.resize_signed(value, ty),
        };
        if bits <= 64 && (!x.is_wide() || bits <= 32) {
            return Integer::new(bits, &[resize(x.low(), part_type(bits))]);
        } else if bits <= 64 {
            return Integer::new(bits, &[self.pack(x.parts[0], x.parts[1])]);
        }
        let mut parts = match x.is_wide() {
            true => x.parts,
            false => {
                let whole = resize(x.low(), Type::B64);
                Parts::from_slice(&self.halves(whole))
            }
        };
        let fill = self.fill_above(parts[parts.len() - 1], sign);
        parts.resize(scalar_part_count(bits), fill);
        Integer { bits, parts }
    }

    /// The dword that extends `top`.
    pub fn fill_above(&mut self, top: Value, sign: Sign) -> Value {
        match sign {
            Sign::Unsigned => self.dword(0),
            Sign::Signed if self.signed_width(top) == 1 => top,
            Sign::Signed => self.ashr(top, 31),
        }
    }

    /// The integer in one part of type `ty`.
    pub fn integer_as(&mut self, x: &Integer, ty: Type, sign: Sign) -> Value {
        self.resize_integer(x, ty.bits(), sign).low()
    }

    pub fn integer_binary(
        &mut self,
        operation: BinaryOperation,
        flags: Flags,
        a: &Integer,
        b: &Integer,
    ) -> Lowered<Integer> {
        use BinaryOperation::*;
        let kept = if a.is_native() { flags } else { Flags::empty() };
        Ok(match operation {
            And => self.bitwise(Generic::And, kept, a, b),
            Or => self.bitwise(Generic::Or, kept, a, b),
            Add => self.arithmetic(Generic::Add, kept, a, b),
            Sub => self.arithmetic(Generic::Sub, kept, a, b),
            Mul => self.arithmetic(Generic::Mul, kept, a, b),
            Shl => self.shift(Generic::Shl, kept, a, b),
            LShr => self.shift(Generic::Lshr, kept, a, b),
            AShr => self.shift(Generic::Ashr, kept, a, b),
            UDiv | SDiv | URem | SRem => self.divide(operation, flags, a, b)?,
            _ => self.bitwise(Generic::Xor, kept, a, b),
        })
    }

    /// Puts 0 for the undefined parts, so that all steps of an expansion see one value.
    pub fn defined(&mut self, x: &Integer) -> Integer {
        let define = |&part: &Value| if self.is_undef(part) { self.freeze(part) } else { part };
        Integer { bits: x.bits, parts: x.parts.iter().map(define).collect() }
    }

    pub fn bitwise(&mut self, generic: Generic, flags: Flags, a: &Integer, b: &Integer) -> Integer {
        let pairs = a.parts.iter().zip(&b.parts);
        Integer {
            bits: a.bits,
            parts: pairs.map(|(&a, &b)| self.flagged(generic, flags, a, b)).collect(),
        }
    }

    pub fn bitwise_or(&mut self, a: &Integer, b: &Integer) -> Integer {
        self.bitwise(Generic::Or, Flags::empty(), a, b)
    }

    pub fn bitwise_xor(&mut self, a: &Integer, b: &Integer) -> Integer {
        self.bitwise(Generic::Xor, Flags::empty(), a, b)
    }

    pub fn bitwise_and(&mut self, a: &Integer, b: &Integer) -> Integer {
        self.bitwise(Generic::And, Flags::empty(), a, b)
    }

    /// `Add`, `Sub` or `Mul`.
    pub fn arithmetic(
        &mut self,
        generic: Generic,
        flags: Flags,
        a: &Integer,
        b: &Integer,
    ) -> Integer {
        let parts = match (a.bits, generic) {
            (1, Generic::Mul) => return self.bitwise_and(a, b),
            (1, _) => return self.bitwise_xor(a, b),
            // No rule can know that the high bits of the product do not matter.
            (..16, Generic::Mul) => {
                let [x, y] = [a, b].map(|factor| self.lo(factor.low()));
                let product = self.mul(x, y);
                return a.with(self.widen(product));
            }
            (17..=24, Generic::Mul) if self.bits(a.low()).or(self.bits(b.low())).is_none() => {
                return a.with(self.machine(Opcode::v_mul_u32_u24, Type::B32, &[a.low(), b.low()]));
            }
            (..=64, _) => return a.with(self.flagged(generic, flags, a.low(), b.low())),
            (_, Generic::Mul) => self.multiply_limbs(&a.parts, &b.parts, a.parts.len()),
            _ => self.add_limbs(generic, &a.parts, &b.parts).0,
        };
        Integer { bits: a.bits, parts }
    }

    pub fn sum(&mut self, a: &Integer, b: &Integer) -> Integer {
        self.arithmetic(Generic::Add, Flags::empty(), a, b)
    }

    pub fn subtract(&mut self, a: &Integer, b: &Integer) -> Integer {
        self.arithmetic(Generic::Sub, Flags::empty(), a, b)
    }

    pub fn multiply(&mut self, a: &Integer, b: &Integer) -> Integer {
        self.arithmetic(Generic::Mul, Flags::empty(), a, b)
    }

    /// `Shl`, `Lshr` or `Ashr` by less than the width. The amount has any width of its own.
    pub fn shift(
        &mut self,
        generic: Generic,
        flags: Flags,
        x: &Integer,
        amount: &Integer,
    ) -> Integer {
        if x.bits == 1 {
            return x.clone();
        }
        let x = match generic {
            Generic::Shl => x.clone(),
            _ => self.normalize(x, Sign::signed_if(generic == Generic::Ashr)),
        };
        let ty = if x.bits == 16 { Type::B16 } else { Type::B32 };
        // A shift reads so few bits of its amount that those above a byte never matter.
        let amount = match amount.bits {
            8.. => self.resize(amount.low(), ty),
            _ => self.integer_as(amount, ty, Sign::Unsigned),
        };
        match x.is_wide() {
            true => Integer { bits: x.bits, parts: self.shift_limbs(generic, &x.parts, amount) },
            false => x.with(self.flagged(generic, flags, x.low(), amount)),
        }
    }

    pub fn shift_by(&mut self, generic: Generic, x: &Integer, amount: u32) -> Integer {
        let amount = self.integer(32, amount.into());
        self.shift(generic, Flags::empty(), x, &amount)
    }

    /// All ones for a negative number, else zero.
    pub fn sign_mask(&mut self, x: &Integer) -> Integer {
        if part_type(x.bits) == Type::B64 {
            let high = self.normalize(x, Sign::Signed).low();
            let high = self.hi(high);
            let fill = self.fill_above(high, Sign::Signed);
            return x.with(self.pack(fill, fill));
        }
        if x.is_wide() {
            let top = self.normalize(x, Sign::Signed).parts[x.parts.len() - 1];
            let parts = Parts::from_elem(self.fill_above(top, Sign::Signed), x.parts.len());
            return Integer { bits: x.bits, parts };
        }
        self.shift_by(Generic::Ashr, x, x.bits - 1)
    }

    /// `-x` where `mask` is all ones, and `x` where it is zero.
    pub fn negate_by_mask(&mut self, x: &Integer, mask: &Integer) -> Integer {
        let flipped = self.bitwise_xor(x, mask);
        self.subtract(&flipped, mask)
    }

    pub fn choose(&mut self, condition: Value, a: &Integer, b: &Integer) -> Integer {
        Integer { bits: a.bits, parts: self.select_parts(condition, &a.parts, &b.parts) }
    }

    pub fn select_parts(&mut self, condition: Value, a: &[Value], b: &[Value]) -> Parts {
        a.iter().zip(b).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    /// Two narrow integers, extended as they are in a comparison of them that gives `condition`.
    /// The rules can then see a minimum or a maximum in a choice between them.
    pub fn as_compared(&mut self, condition: Value, bits: u32, pair: [Value; 2]) -> [Value; 2] {
        if bits == 32 || bits > 64 || part_type(bits) != Type::B32 {
            return pair;
        }
        let test = self.matches(Generic::Not, condition).map_or(condition, |[test]| test);
        for (generic, sign) in [(Generic::Ult, Sign::Unsigned), (Generic::Slt, Sign::Signed)] {
            if let Some(compared) = self.matches::<2>(generic, test) {
                let extended = pair.map(|value| self.extend_in_place(value, bits, sign));
                if extended.iter().all(|value| compared.contains(value)) {
                    return extended;
                }
            }
        }
        pair
    }

    pub fn compare(&mut self, predicate: IntegerPredicate, a: &Integer, b: &Integer) -> Value {
        use IntegerPredicate::*;
        let sign = Sign::signed_if(matches!(predicate, Sgt | Sge | Slt | Sle));
        let (a, b) = if matches!(predicate, Ugt | Ule | Sgt | Sle) { (b, a) } else { (a, b) };
        let (a, b) = (self.normalize(a, sign), self.normalize(b, sign));
        let truth = match predicate {
            Eq | Ne => self.are_equal(&a, &b),
            _ => self.is_less(&a, &b, sign),
        };
        if matches!(predicate, Ne | Uge | Ule | Sge | Sle) { self.not(truth) } else { truth }
    }

    /// Compares with a small constant.
    pub fn compare_with(
        &mut self,
        predicate: IntegerPredicate,
        x: &Integer,
        number: u128,
    ) -> Value {
        let number = self.integer(x.bits, number);
        self.compare(predicate, x, &number)
    }

    fn are_equal(&mut self, a: &Integer, b: &Integer) -> Value {
        if a.bits == 1 {
            let differ = self.xor(a.low(), b.low());
            return self.not(differ);
        }
        if !a.is_wide() {
            return self.equal(a.low(), b.low());
        }
        let differences = self.bitwise_xor(a, b).parts;
        let any = differences.into_iter().reduce(|any, limb| self.or(any, limb));
        self.equal(any.unwrap_or_default(), 0)
    }

    fn is_less(&mut self, a: &Integer, b: &Integer, sign: Sign) -> Value {
        match (a.bits, sign) {
            (1, _) => {
                let (clear, set) = if sign == Sign::Unsigned { (a, b) } else { (b, a) };
                let clear = self.not(clear.low());
                self.and(clear, set.low())
            }
            (..=64, Sign::Unsigned) => self.ult(a.low(), b.low()),
            (..=64, Sign::Signed) => self.slt(a.low(), b.low()),
            _ => self.limbs_are_less(&a.parts, &b.parts, sign),
        }
    }
}
