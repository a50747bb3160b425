//! The integer intrinsics, on one lane of any width.

use super::integer::{Integer, Sign};
use super::layout::part_type;
use super::{Lowering, Parts};
use crate::flat::Value;
use crate::ir::IntegerIntrinsic::{self, *};
use crate::ir::IntegerPredicate::{Eq, Ne, Sgt, Slt, Ugt, Ult};
use crate::isa::Opcode;
use crate::semantics::{Flags, Generic, Type};

/// The shift of the operand that a funnel shift keeps most of, and that of the other.
fn funnel_shifts(is_left: bool) -> (Generic, Generic) {
    if is_left { (Generic::Shl, Generic::Lshr) } else { (Generic::Lshr, Generic::Shl) }
}

impl Lowering<'_> {
    /// The result has `result_bits`, and is followed by the overflow bit where there is one.
    pub fn integer_intrinsic(
        &mut self,
        intrinsic: IntegerIntrinsic,
        operands: &[Integer],
        result_bits: u32,
    ) -> Parts {
        let (a, b) = (&operands[0], &operands[1.min(operands.len() - 1)]);
        let sign = Sign::signed_if(matches!(
            intrinsic,
            SCmp | SAddSat | SSubSat | SShlSat | SAddOverflow | SSubOverflow | SMulOverflow
        ));
        let with_bit = |(mut result, bit): (Integer, Value)| {
            result.parts.push(bit);
            result
        };
        let result = match intrinsic {
            Abs => self.absolute(a),
            SMax => self.extremum(Generic::Smax, a, b),
            SMin => self.extremum(Generic::Smin, a, b),
            UMax => self.extremum(Generic::Umax, a, b),
            UMin => self.extremum(Generic::Umin, a, b),
            SCmp | UCmp => self.three_way(a, b, sign, result_bits),
            BitReverse | ByteSwap => self.reverse(a, intrinsic == ByteSwap),
            CtPop => self.population(a),
            Ctlz | Cttz => {
                let count = self.count_zeros(a, intrinsic == Ctlz, self.bits(b.low()) == Some(1));
                self.resize_integer(&Integer::new(32, &[count]), a.bits, Sign::Unsigned)
            }
            FShl | FShr => self.funnel(intrinsic == FShl, a, b, &operands[2]),
            SAddSat | UAddSat => self.saturate(Generic::Add, sign, a, b),
            SSubSat | USubSat => self.saturate(Generic::Sub, sign, a, b),
            SShlSat | UShlSat => self.shift_saturating(sign, a, b),
            SAddOverflow | UAddOverflow => with_bit(self.overflowing(Generic::Add, sign, a, b)),
            SSubOverflow | USubOverflow => with_bit(self.overflowing(Generic::Sub, sign, a, b)),
            SMulOverflow | UMulOverflow => with_bit(self.multiply_overflowing(sign, a, b)),
        };
        result.parts
    }

    pub fn absolute(&mut self, x: &Integer) -> Integer {
        if x.bits == 1 {
            return x.clone();
        }
        let x = self.normalize(x, Sign::Signed);
        if !x.is_wide() {
            return x.with(self.abs(x.low()));
        }
        let mask = self.sign_mask(&x);
        self.negate_by_mask(&x, &mask)
    }

    /// `Smin`, `Smax`, `Umin` or `Umax`.
    pub fn extremum(&mut self, generic: Generic, a: &Integer, b: &Integer) -> Integer {
        let sign = Sign::signed_if(matches!(generic, Generic::Smin | Generic::Smax));
        if matches!(a.bits, 2..=64) {
            let (a, b) = (self.normalize(a, sign), self.normalize(b, sign));
            return a.with(self.flagged(generic, Flags::empty(), a.low(), b.low()));
        }
        let is_less = self.compare(if sign == Sign::Signed { Slt } else { Ult }, a, b);
        let (a, b) = if matches!(generic, Generic::Smin | Generic::Umin) { (a, b) } else { (b, a) };
        self.choose(is_less, a, b)
    }

    fn three_way(&mut self, a: &Integer, b: &Integer, sign: Sign, bits: u32) -> Integer {
        let (less, greater) = if sign == Sign::Signed { (Slt, Sgt) } else { (Ult, Ugt) };
        let (is_less, is_greater) = (self.compare(less, a, b), self.compare(greater, a, b));
        let positive = self.select(is_greater, 1, 0);
        let order = Integer::new(32, &[self.select(is_less, -1, positive)]);
        self.resize_integer(&order, bits, Sign::Signed)
    }

    /// Reverses the order of the bytes, or of the bits.
    fn reverse(&mut self, x: &Integer, by_bytes: bool) -> Integer {
        let unary = |this: &mut Self, x| this.generic(Generic::BitReverse, Flags::empty(), &[x]);
        if x.bits == 1 {
            return x.clone();
        } else if x.bits == 64 && !by_bytes {
            return x.with(unary(self, x.low().into()));
        }
        let whole_bits = x.bits.next_multiple_of(32);
        let dwords = match self.ty(x.low()) {
            Type::B16 => Parts::from_slice(&[self.widen(x.low())]),
            Type::B64 => Parts::from_slice(&self.halves(x.low())),
            _ => x.parts.clone(),
        };
        if x.bits == 16 && by_bytes {
            let (dword, offset) = self.source_dword(x.low(), 16);
            let (dword, offset) = if offset % 8 == 0 { (dword, offset) } else { (dwords[0], 0) };
            let swapped = self.permute_bytes(dword, 0x0c0c_0001 + offset / 8 * 0x0101);
            return x.with(self.lo(swapped));
        }
        let reverse = |&dword: &Value| match by_bytes {
            true => self.permute_bytes(dword, 0x0001_0203),
            false => unary(self, dword.into()),
        };
        let reversed: Parts = dwords.iter().rev().map(reverse).collect();
        let whole = Integer { bits: whole_bits, parts: self.split_lanes(whole_bits, 1, &reversed) };
        let lowered = self.shift_by(Generic::Lshr, &whole, whole_bits - x.bits);
        self.resize_integer(&lowered, x.bits, Sign::Unsigned)
    }

    pub fn permute_bytes(&mut self, dword: Value, selector: u32) -> Value {
        let operands = [self.dword(0), dword, self.dword(selector)];
        self.machine(Opcode::v_perm_b32, Type::B32, &operands)
    }

    /// The integer, zero-extended, in parts of 32 or 64 bits.
    fn in_whole_dwords(&mut self, x: &Integer) -> Integer {
        self.resize_integer(x, x.bits.next_multiple_of(32), Sign::Unsigned)
    }

    fn population(&mut self, x: &Integer) -> Integer {
        let mut count = self.dword(0);
        for part in self.in_whole_dwords(x).parts {
            let ones = self.generic(Generic::Ctpop, Flags::empty(), &[part.into()]);
            count = self.add(ones, count);
        }
        self.resize_integer(&Integer::new(32, &[count]), x.bits, Sign::Unsigned)
    }

    /// The number of leading or trailing zeros, as a dword.
    pub fn count_zeros(&mut self, x: &Integer, leading: bool, is_nonzero: bool) -> Value {
        let generic = if leading { Generic::Ffbh } else { Generic::Ffbl };
        let mut whole = self.in_whole_dwords(x);
        if leading {
            whole = self.shift_by(Generic::Shl, &whole, whole.bits - x.bits);
            whole.parts.reverse();
        }
        let mut count = self.generic(generic, Flags::empty(), &[whole.low().into()]);
        for (index, &limb) in whole.parts.iter().enumerate().skip(1) {
            // Or adds to a count, and leaves the -1 of a zero limb.
            let zeros = self.generic(generic, Flags::empty(), &[limb.into()]);
            let zeros = self.or(zeros, 32 * index as u32);
            count = self.umin(count, zeros);
        }
        if is_nonzero { count } else { self.umin(count, x.bits) }
    }

    fn funnel(
        &mut self,
        is_left: bool,
        high: &Integer,
        low: &Integer,
        amount: &Integer,
    ) -> Integer {
        let bits = high.bits;
        if bits == 1 {
            return if is_left { high.clone() } else { low.clone() };
        } else if bits == 32 {
            return high.with(match is_left {
                true => self.shift_window_left(&[low.low(), high.low()], amount.low())[0],
                false => self.fshr(high.low(), low.low(), amount.low()),
            });
        } else if bits == 64 || bits == 128 {
            let amount = self.resize(amount.low(), Type::B32);
            let [low, high] = [low, high].map(|x| self.join_lanes(bits, &x.parts));
            let dwords = self.funnel_dwords(is_left, &[&low[..], &high].concat(), amount);
            return Integer { bits, parts: self.split_lanes(bits, 1, &dwords) };
        }
        let amount = self.amount_modulo(amount, bits);
        let is_constant = self.bits(amount).is_some();
        if bits <= 16 && !is_constant {
            return self.funnel_in_dword(is_left, high, low, amount);
        }
        // The other operand moves by `bits - amount`, in two steps that are each below the width.
        let (toward, away) = funnel_shifts(is_left);
        let (main, other) = if is_left { (high, low) } else { (low, high) };
        let other = match self.bits(amount) {
            Some(0) => return main.clone(),
            Some(amount) => self.shift_by(away, other, bits - amount as u32),
            None => {
                let rest = Integer::new(32, &[self.sub(bits - 1, amount)]);
                let once = self.shift_by(away, other, 1);
                self.shift(away, Flags::empty(), &once, &rest)
            }
        };
        let main = self.shift(toward, Flags::empty(), main, &Integer::new(32, &[amount]));
        self.bitwise_or(&main, &other)
    }

    fn amount_modulo(&mut self, amount: &Integer, bits: u32) -> Value {
        if bits.is_power_of_two() {
            let low = match self.ty(amount.low()) {
                Type::B16 => self.widen(amount.low()),
                _ => amount.low(),
            };
            return self.and(low, bits - 1);
        }
        // Horner's scheme, 16 bits at a time, keeps each step within a dword.
        let whole = self.in_whole_dwords(amount);
        let dwords = self.join_lanes(whole.bits, &whole.parts);
        let mut rest = self.dword(0);
        let step = if bits <= 32 { 32 } else { 16 };
        for offset in (0..bits).step_by(step as usize).rev() {
            let digit = self.read_bits(&dwords, offset, step);
            let digit = self.extend_in_place(digit, step, Sign::Unsigned);
            let moved = self.shl(rest, 16);
            let number = self.or(moved, digit);
            rest = self.remainder_by_constant(number, bits.into());
        }
        rest
    }

    fn funnel_in_dword(
        &mut self,
        is_left: bool,
        high: &Integer,
        low: &Integer,
        amount: Value,
    ) -> Integer {
        let joined = self.join_lanes(high.bits, &[low.low(), high.low()])[0];
        let result = if is_left {
            let shifted = self.shl(joined, amount);
            self.lshr(shifted, high.bits)
        } else {
            self.lshr(joined, amount)
        };
        high.with(self.resize(result, part_type(high.bits)))
    }

    /// The high half of four or eight dwords shifted left, or their low half shifted right.
    fn funnel_dwords(&mut self, is_left: bool, dwords: &[Value], amount: Value) -> Parts {
        let count = dwords.len() / 2;
        if let Some(bits) = self.bits(amount).map(|bits| bits as u32 % (32 * count as u32)) {
            let start = if is_left { 32 * count as u32 - bits } else { bits };
            return (0..count as u32)
                .map(|index| self.read_bits(dwords, start + 32 * index, 32))
                .collect();
        }
        let mut window = Parts::from_slice(dwords);
        if count == 4 {
            let bit = self.and(amount, 64);
            let is_upper = if is_left { self.equal(bit, 0) } else { self.unequal(bit, 0) };
            window = self.select_parts(is_upper, &dwords[2..], &dwords[..6]);
        }
        let words = self.split_lanes(64, window.len() as u32 / 2, &window);
        let (toward, away) = funnel_shifts(is_left);
        let (rest, plain) = (self.not(amount), Flags::empty());
        let shift_pair = |pair: &[Value]| {
            let (main, other) = if is_left { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
            let other = if main == other {
                let opposite = self.sub(0, amount);
                self.flagged(away, plain, other, opposite)
            } else {
                let once = self.flagged(away, plain, other, 1);
                self.flagged(away, plain, once, rest)
            };
            let main = self.flagged(toward, plain, main, amount);
            self.or(main, other)
        };
        let shifted: Parts = words.windows(2).map(shift_pair).collect();
        self.join_lanes(64, &shifted)
    }

    /// `Add` or `Sub`, and whether it overflows.
    fn overflowing(
        &mut self,
        generic: Generic,
        sign: Sign,
        a: &Integer,
        b: &Integer,
    ) -> (Integer, Value) {
        if sign == Sign::Unsigned
            && generic == Generic::Sub
            && a.bits > 32
            && !a.bits.is_multiple_of(32)
        {
            let [x, y] = [a, b].map(|operand| self.in_whole_dwords(operand));
            let (difference, borrow) = self.overflowing(generic, sign, &x, &y);
            return (Integer { bits: a.bits, ..difference }, borrow);
        } else if sign == Sign::Unsigned && a.bits.is_multiple_of(32) {
            let (a_limbs, b_limbs) =
                (self.join_lanes(a.bits, &a.parts), self.join_lanes(b.bits, &b.parts));
            let (limbs, carry) = self.add_limbs(generic, &a_limbs, &b_limbs);
            return (Integer { bits: a.bits, parts: self.split_lanes(a.bits, 1, &limbs) }, carry);
        }
        let result = self.arithmetic(generic, Flags::empty(), a, b);
        let overflow = match (sign, generic) {
            (Sign::Unsigned, Generic::Add) => self.compare(Ult, &result, a),
            (Sign::Unsigned, _) => self.compare(Ult, a, b),
            _ if a.bits > 32 => {
                let (first, second) =
                    if generic == Generic::Add { (&result, a) } else { (a, &result) };
                let (x, y) = (self.bitwise_xor(first, second), self.bitwise_xor(first, b));
                let both = self.bitwise_and(&x, &y);
                self.is_negative(&both)
            }
            _ => {
                let went_down = self.compare(Slt, &result, a);
                let should =
                    self.compare_with(if generic == Generic::Add { Slt } else { Sgt }, b, 0);
                self.xor(went_down, should)
            }
        };
        (result, overflow)
    }

    fn is_negative(&mut self, x: &Integer) -> Value {
        let x = self.normalize(x, Sign::Signed);
        match self.ty(x.low()) {
            Type::B64 => {
                let high = self.hi(x.low());
                self.slt(high, 0)
            }
            _ => self.compare_with(Slt, &x, 0),
        }
    }

    fn multiply_overflowing(&mut self, sign: Sign, a: &Integer, b: &Integer) -> (Integer, Value) {
        let bits = (2 * a.bits).next_multiple_of(32);
        let (wide_a, wide_b) =
            (self.resize_integer(a, bits, sign), self.resize_integer(b, bits, sign));
        let product = match (a.bits, sign) {
            (64, Sign::Signed) => self.signed_product_128(a.low(), b.low()),
            _ => self.multiply(&wide_a, &wide_b),
        };
        let result = self.resize_integer(&product, a.bits, sign);
        let extended = self.resize_integer(&result, bits, sign);
        if a.bits == 32 {
            let [found, expected] = [product, extended].map(|x| self.hi(x.low()));
            return (result, self.unequal(found, expected));
        }
        (result, self.compare(Ne, &product, &extended))
    }

    /// The unsigned product, less each factor where the other is negative.
    fn signed_product_128(&mut self, a: Value, b: Value) -> Integer {
        let (a_limbs, b_limbs) = (self.halves(a), self.halves(b));
        let mut limbs = self.multiply_limbs(&a_limbs, &b_limbs, 4);
        for (signed, other) in [(a_limbs, b_limbs), (b_limbs, a_limbs)] {
            let mask = self.fill_above(signed[1], Sign::Signed);
            let correction = other.map(|limb| self.and(limb, mask));
            let high = self.add_limbs(Generic::Sub, &limbs[2..], &correction).0;
            limbs[2..].copy_from_slice(&high);
        }
        Integer { bits: 128, parts: limbs }
    }

    /// `Add` or `Sub`, held within the range of the type.
    fn saturate(&mut self, generic: Generic, sign: Sign, a: &Integer, b: &Integer) -> Integer {
        let saturating = match (generic, sign) {
            (Generic::Add, Sign::Unsigned) => Generic::UaddSat,
            (Generic::Add, Sign::Signed) => Generic::SaddSat,
            (_, Sign::Unsigned) => Generic::UsubSat,
            (_, Sign::Signed) => Generic::SsubSat,
        };
        if a.bits == 16 || a.bits == 32 {
            return a.with(self.flagged(saturating, Flags::empty(), a.low(), b.low()));
        }
        if matches!(a.bits, 2..32) {
            let (a, b) = (self.normalize(a, sign), self.normalize(b, sign));
            let exact = if saturating == Generic::UsubSat { saturating } else { generic };
            let result = self.flagged(exact, Flags::empty(), a.low(), b.low());
            let is_clamped = exact == saturating;
            return a.with(if is_clamped {
                result
            } else {
                self.clamp_to_width(result, a.bits, sign)
            });
        }
        let (result, overflow) = self.overflowing(generic, sign, a, b);
        let limit = match saturating {
            Generic::UaddSat => self.all_ones(a.bits),
            Generic::UsubSat => self.integer(a.bits, 0),
            _ => self.signed_limit(a),
        };
        self.choose(overflow, &limit, &result)
    }

    /// Holds a dword within the range of a narrower type.
    pub fn clamp_to_width(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        if sign == Sign::Unsigned {
            return self.umin(value, u32::MAX >> (32 - bits));
        }
        let raised = self.smax(value, i32::MIN >> (32 - bits));
        self.smin(raised, i32::MAX >> (32 - bits))
    }

    /// The largest number of the type.
    pub fn largest(&mut self, bits: u32, sign: Sign) -> Integer {
        let ones = self.all_ones(bits);
        match (sign, bits) {
            (Sign::Unsigned, _) => ones,
            (Sign::Signed, 1) => self.integer(1, 0),
            (Sign::Signed, _) => self.shift_by(Generic::Lshr, &ones, 1),
        }
    }

    /// The end of the signed range on the side of `x`.
    fn signed_limit(&mut self, x: &Integer) -> Integer {
        let (mask, largest) = (self.sign_mask(x), self.largest(x.bits, Sign::Signed));
        self.bitwise_xor(&mask, &largest)
    }

    fn shift_saturating(&mut self, sign: Sign, x: &Integer, amount: &Integer) -> Integer {
        let back = if sign == Sign::Signed { Generic::Ashr } else { Generic::Lshr };
        let shifted = self.shift(Generic::Shl, Flags::empty(), x, amount);
        let restored = self.shift(back, Flags::empty(), &shifted, amount);
        let fits = self.compare(Eq, &restored, x);
        let limit = if sign == Sign::Signed { self.signed_limit(x) } else { self.all_ones(x.bits) };
        self.choose(fits, &shifted, &limit)
    }
}
