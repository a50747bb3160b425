//! Integer division and remainder by a constant, as a multiplication by its reciprocal.

use super::Lowering;
use super::divide::Division;
use super::integer::{Integer, Sign};
use crate::flat::Value;
use crate::ir::IntegerIntrinsic;
use crate::isa::Opcode;
use crate::semantics::Type;

/// `x / divisor` is `x * factor >> shift`.
#[derive(Clone, Copy)]
struct Reciprocal {
    factor: u64,
    shift: u32,
}

impl Reciprocal {
    /// The rounded-up reciprocal with the least shift from `least_shift` that is right for every
    /// dividend up to `largest`, if its factor has at most `factor_bits`.
    fn find(divisor: u64, largest: u64, least_shift: u32, factor_bits: u32) -> Option<Self> {
        let divisor = u128::from(divisor);
        (least_shift..128)
            .map(|shift| (shift, (1u128 << shift).div_ceil(divisor)))
            .take_while(|&(_, factor)| factor >> factor_bits == 0)
            .find(|&(shift, factor)| {
                (factor * divisor - (1 << shift)) * u128::from(largest) < 1 << shift
            })
            .map(|(shift, factor)| Self { factor: factor as u64, shift })
    }
}

/// The inverse of an odd number modulo 2^64; each step doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))))
}

impl Lowering<'_> {
    pub fn divide_by_constant(
        &mut self,
        sign: Sign,
        is_exact: bool,
        x: Value,
        divisor: u64,
    ) -> Division {
        let ty = self.ty(x);
        let signed = ((divisor << (64 - ty.bits())) as i64) >> (64 - ty.bits());
        if divisor == 0 {
            return (x, x);
        } else if sign == Sign::Unsigned && divisor.is_power_of_two() {
            return (self.lshr(x, divisor.ilog2()), self.and(x, divisor - 1));
        }
        let zeros = divisor.trailing_zeros();
        let quotient = match (sign, is_exact) {
            (Sign::Unsigned, true) => {
                let shifted = self.lshr(x, zeros);
                self.mul(shifted, inverse(divisor >> zeros))
            }
            (Sign::Signed, true) => {
                let shifted = self.ashr(x, zeros);
                self.mul(shifted, inverse((signed >> zeros) as u64))
            }
            (Sign::Unsigned, false) => self.unsigned_quotient(x, divisor),
            (Sign::Signed, false) => return self.signed_by_constant(x, signed),
        };
        (quotient, self.remainder_from(sign, x, quotient, divisor))
    }

    pub fn remainder_by_constant(&mut self, x: Value, divisor: u64) -> Value {
        self.divide_by_constant(Sign::Unsigned, false, x, divisor).1
    }

    fn remainder_from(&mut self, sign: Sign, x: Value, quotient: Value, divisor: u64) -> Value {
        // A remainder below 2^31 is found from the low halves alone.
        if self.ty(x) == Type::B64 && divisor < 1 << 31 {
            let (x, quotient) = (self.lo(x), self.lo(quotient));
            let product = self.mul(quotient, divisor);
            let remainder = Integer::new(32, &[self.sub(x, product)]);
            return self.integer_as(&remainder, Type::B64, sign);
        }
        let product = self.mul(quotient, divisor);
        self.sub(x, product)
    }

    fn unsigned_quotient(&mut self, x: Value, divisor: u64) -> Value {
        let (ty, largest) = (self.ty(x), self.maximum(x));
        let bits = ty.bits();
        if divisor > largest / 2 {
            let is_less = self.ult(x, divisor);
            let reaches = self.not(is_less);
            return self.resize(reaches, ty);
        }
        // Factors of 24 bits let the rules use the full-rate multiplies.
        if let Some(Reciprocal { factor, shift }) = Reciprocal::find(divisor, largest, 0, 24)
            && bits == 32
            && largest < 1 << 24
            && largest * factor < 1 << 32
            && shift < 32
        {
            let product = self.mul(x, factor);
            return self.lshr(product, shift);
        }
        let (x, reciprocal) = if let Some(found) = Reciprocal::find(divisor, largest, bits, bits) {
            (x, found)
        } else if divisor.is_multiple_of(2) {
            let shifted = self.lshr(x, divisor.trailing_zeros());
            return self.unsigned_quotient(shifted, divisor >> divisor.trailing_zeros());
        } else {
            // Where rounding up errs too much, rounding down serves for `x + 1`. The divisor then
            // does not divide the largest number, so the sum may saturate.
            let shift = bits + divisor.ilog2();
            let factor = ((1u128 << shift) / u128::from(divisor)) as u64;
            let operands = [Integer::new(bits, &[x]), self.integer(bits, 1)];
            let next = self.integer_intrinsic(IntegerIntrinsic::UAddSat, &operands, bits);
            (next[0], Reciprocal { factor, shift })
        };
        let factor = self.constant(ty, reciprocal.factor);
        let high = self.multiply_high(x, factor);
        self.lshr(high, reciprocal.shift - bits)
    }

    fn signed_by_constant(&mut self, x: Value, divisor: i64) -> Division {
        let magnitude = divisor.unsigned_abs();
        let bits = self.ty(x).bits();
        let sign = self.sign_mask(&Integer::new(bits, &[x])).low();
        let (quotient, remainder) = if magnitude == 1 {
            (x, self.and(x, 0))
        } else if magnitude.is_power_of_two() {
            let bias = match magnitude {
                2 if bits == 32 => self.lshr(x, 31),
                _ => self.and(sign, magnitude - 1),
            };
            let biased = self.add(x, bias);
            let quotient = self.ashr(biased, magnitude.ilog2());
            // A small remainder is found from the low halves alone.
            let ty = if magnitude <= 1 << 31 { Type::B32 } else { Type::B64 };
            let [low, bias] = [x, bias].map(|value| self.resize(value, ty));
            let biased = self.add(low, bias);
            let kept = self.and(biased, magnitude - 1);
            let (remainder, ty) = (self.sub(kept, bias), self.ty(x));
            (quotient, self.resize_signed(remainder, ty))
        } else {
            let floor = self.signed_floor(x, sign, magnitude);
            let quotient = self.sub(floor, sign);
            let remainder = self.remainder_from(Sign::Signed, x, quotient, magnitude);
            return (if divisor < 0 { self.sub(sign, floor) } else { quotient }, remainder);
        };
        (if divisor < 0 { self.sub(0, quotient) } else { quotient }, remainder)
    }

    /// The quotient, but one less for a negative `x`.
    fn signed_floor(&mut self, x: Value, sign: Value, divisor: u64) -> Value {
        let (ty, width) = (self.ty(x), self.signed_width(x));
        let (bits, largest) = (ty.bits(), 1u64 << (width - 1));
        if let Some(Reciprocal { factor, shift }) = Reciprocal::find(divisor, largest, 0, 23)
            && bits == 32
            && width <= 24
            && largest * factor <= 1 << 31
            && shift < 32
        {
            let factor = self.dword(factor as u32);
            let product = self.machine(Opcode::v_mul_i32_i24, ty, &[x, factor]);
            return self.ashr(product, shift);
        }
        // The shift of `bits - 1 + ceil(log2 divisor)` always serves.
        let Reciprocal { factor, shift } =
            Reciprocal::find(divisor, largest, bits, bits).expect("the dividend has a spare bit");
        let is_large = factor >> (bits - 1) != 0;
        let factor = self.constant(ty, factor);
        let high = if ty == Type::B32 {
            let high = self.mul_high_signed(x, factor);
            if is_large { self.add(high, x) } else { high }
        } else {
            let (high, excess) = (self.multiply_high(x, factor), self.and(sign, factor));
            self.sub(high, excess)
        };
        self.ashr(high, shift - bits)
    }
}
