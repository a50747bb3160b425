//! Arithmetic on numbers made of 32-bit limbs, from the lowest.

use super::integer::Sign;
use super::{Lowering, Parts};
use crate::flat::Value;
use crate::semantics::{Flags, Generic, Type};

impl Lowering<'_> {
    /// The sum (`Add`) or difference (`Sub`), and the last carry or borrow.
    pub fn add_limbs(&mut self, generic: Generic, a: &[Value], b: &[Value]) -> (Parts, Value) {
        let chain = if generic == Generic::Add { Generic::Carry } else { Generic::Borrow };
        let mut carry = self.boolean(false);
        let mut limbs = Parts::new();
        for (&a, &b) in a.iter().zip(b) {
            let plain = self.flagged(generic, Flags::empty(), a, b);
            let bit = self.resize(carry, Type::B32);
            limbs.push(self.flagged(generic, Flags::empty(), plain, bit));
            carry = self.generic(chain, Flags::empty(), &[a.into(), b.into(), carry.into()]);
        }
        (limbs, carry)
    }

    /// `a * b + c` in 64 bits, of 32-bit `a` and `b`.
    fn multiply_add_wide(&mut self, a: Value, b: Value, c: Value) -> Value {
        let [a, b, c] = [a, b, c].map(|x| self.resize(x, Type::B64));
        let product = self.mul(a, b);
        self.add(product, c)
    }

    /// The `count` low limbs of the unsigned product.
    pub fn multiply_limbs(&mut self, a: &[Value], b: &[Value], count: usize) -> Parts {
        let zero = self.dword(0);
        let mut product = Parts::from_elem(zero, count);
        for (row, &factor) in b.iter().enumerate().filter(|&(_, &factor)| factor != zero) {
            let mut carry = zero;
            for (column, limb) in product.iter_mut().enumerate().skip(row).take(a.len() + 1) {
                let other = a.get(column - row).copied().unwrap_or(zero);
                if column + 1 == count || column - row == a.len() {
                    let low = self.mul(other, factor);
                    let addend = self.add(*limb, carry);
                    *limb = self.add(low, addend);
                } else {
                    let [old, carried] = [*limb, carry].map(|x| self.resize(x, Type::B64));
                    let addend = self.add(old, carried);
                    let whole = self.multiply_add_wide(other, factor, addend);
                    [*limb, carry] = self.halves(whole);
                }
            }
        }
        product
    }

    /// The high half of the unsigned product of two 32- or 64-bit values.
    pub fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        if self.ty(a) == Type::B32 {
            return self.mul_high_unsigned(a, b);
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
        let lowest = self.mul_high_unsigned(a_low, b_low);
        let first = self.multiply_add_wide(a_high, b_low, lowest);
        let [first_low, first_high] = self.halves(first);
        let second = self.multiply_add_wide(a_low, b_high, first_low);
        let second_high = self.hi(second);
        let [first_high, second_high] = [first_high, second_high].map(|x| self.pack(x, 0));
        let carries = self.add(first_high, second_high);
        self.multiply_add_wide(a_high, b_high, carries)
    }

    /// Shifts by whole limbs, one bit of the amount at a time, and then by the rest.
    pub fn shift_limbs(&mut self, generic: Generic, limbs: &[Value], amount: Value) -> Parts {
        let is_left = generic == Generic::Shl;
        let top = limbs[limbs.len() - 1];
        let fill = self.fill_above(top, Sign::signed_if(generic == Generic::Ashr));
        // Bits move toward index 0.
        let mut limbs = Parts::from_slice(limbs);
        if is_left {
            limbs.reverse();
        }
        let at = |limbs: &Parts, index: usize| limbs.get(index).copied().unwrap_or(fill);
        for step in (0..limbs.len().next_power_of_two().ilog2()).rev().map(|bit| 1usize << bit) {
            let bit = self.and(amount, 32 * step as u32);
            let stays = self.equal(bit, 0);
            for index in 0..limbs.len() {
                limbs[index] = self.select(stays, limbs[index], at(&limbs, index + step));
            }
        }
        if is_left {
            limbs.push(fill);
            limbs.reverse();
            return self.shift_window_left(&limbs, amount);
        }
        let amount = self.bits(amount).map_or(amount, |bits| self.dword(bits as u32 % 32));
        let shift_one = |index| match (limbs[index], at(&limbs, index + 1)) {
            (limb, _) if limb == fill && index + 1 == limbs.len() => fill,
            (limb, next)
                if next == fill
                    && (generic == Generic::Lshr
                        || [top, fill].contains(&limb)
                        || index + 1 == limbs.len()) =>
            {
                self.flagged(generic, Flags::empty(), limb, amount)
            }
            (limb, next) => self.funnel_right(next, limb, amount),
        };
        (0..limbs.len()).map(shift_one).collect()
    }

    fn funnel_right(&mut self, high: Value, low: Value, amount: Value) -> Value {
        match self.bits(amount).map(|bits| bits % 32) {
            Some(0) => low,
            Some(bits) => self.fshr(high, low, bits),
            None => self.fshr(high, low, amount),
        }
    }

    /// All but the lowest limb of the window, shifted left by the amount modulo 32.
    pub fn shift_window_left(&mut self, window: &[Value], amount: Value) -> Parts {
        let shift_one = |(index, pair): (usize, &[Value])| match (
            self.bits(amount).map(|bits| bits % 32),
            self.bits(pair[0]),
        ) {
            (Some(0), _) => pair[1],
            (Some(bits), Some(0)) => self.shl(pair[1], bits),
            (None, Some(0)) => self.shl(pair[1], amount),
            (Some(bits), _) => self.fshr(pair[1], pair[0], 32 - bits),
            (None, _) if window == [pair[0]; 2] => {
                let opposite = self.sub(0, amount);
                self.fshr(pair[0], pair[0], opposite)
            }
            // There is only a right shift, of at most 31: so by one, and then by the rest.
            (None, _) => {
                let low = self.fshr(pair[1], pair[0], 1);
                let high = match window.get(index + 2) {
                    Some(&above) => self.fshr(above, pair[1], 1),
                    None => self.lshr(pair[1], 1),
                };
                let rest = self.not(amount);
                self.fshr(high, low, rest)
            }
        };
        window.windows(2).enumerate().map(shift_one).collect()
    }

    pub fn limbs_are_less(&mut self, a: &[Value], b: &[Value], sign: Sign) -> Value {
        let top = a.len() - 1;
        if sign == Sign::Signed && b.iter().all(|&limb| self.bits(limb) == Some(0)) {
            return self.slt(a[top], 0);
        }
        let (mut a, mut b) = (Parts::from_slice(a), Parts::from_slice(b));
        if sign == Sign::Signed {
            (a[top], b[top]) = (self.xor(a[top], 1u32 << 31), self.xor(b[top], 1u32 << 31));
        }
        self.add_limbs(Generic::Sub, &a, &b).1
    }
}
