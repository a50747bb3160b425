//! The bits of integer and floating-point literals.

use half::{bf16, f16};

use crate::ir::{ConstantKind, FloatType};

/// A decimal or `u0x` literal, wrapped to `bits` as LLVM wraps it.
pub(super) fn integer(text: &str, bits: u32) -> Option<ConstantKind> {
    if let (Ok(value), 1..=128) = (text.parse::<i64>(), bits) {
        return Some(ConstantKind::Bits(i128::from(value) as u128 & (u128::MAX >> (128 - bits))));
    }
    let (digits, radix) = match text.strip_prefix("u0x") {
        Some(digits) => (digits, 16),
        None => (text.strip_prefix('-').unwrap_or(text), 10),
    };
    let mut words = vec![0u64; bits.div_ceil(64) as usize];
    for digit in digits.chars() {
        multiply_add(&mut words, radix.into(), digit.to_digit(radix)?.into());
    }
    if text.starts_with('-') {
        words.iter_mut().for_each(|word| *word = !*word);
        multiply_add(&mut words, 1, 1);
    }
    *words.last_mut()? &= u64::MAX >> (bits.wrapping_neg() % 64);
    if digits.is_empty() {
        None
    } else if words.iter().skip(2).any(|&word| word != 0) {
        Some(ConstantKind::WideBits(words.into()))
    } else {
        let low = words.iter().take(2).rfold(0, |high, &word| high << 64 | u128::from(word));
        Some(ConstantKind::Bits(low))
    }
}

fn multiply_add(words: &mut [u64], factor: u64, mut carry: u64) {
    for word in words {
        (*word, carry) = word.carrying_mul(factor, carry);
    }
}

/// A literal that `format` holds exactly. Decimal and plain hexadecimal ones spell a double.
pub(super) fn float(text: &str, format: FloatType) -> Option<u64> {
    let double = match (text.strip_prefix("0x"), format) {
        (Some(digits), FloatType::Half) if digits.starts_with('H') => return short(&digits[1..]),
        (Some(digits), FloatType::BFloat) if digits.starts_with('R') => return short(&digits[1..]),
        (Some(digits), _) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        (None, _) if text.contains('.') => text.parse().ok()?,
        (None, _) => return None,
    };
    let (bits, widened, fraction_bits) = match format {
        FloatType::Double => return Some(double.to_bits()),
        FloatType::Float => ((double as f32).to_bits().into(), f64::from(double as f32), 23),
        FloatType::Half => {
            let narrow = f16::from_f64(double);
            (narrow.to_bits().into(), narrow.to_f64(), 10)
        }
        FloatType::BFloat => {
            let narrow = bf16::from_f64(double);
            (narrow.to_bits().into(), narrow.to_f64(), 7)
        }
    };
    if !double.is_nan() {
        return (widened == double).then_some(bits);
    }
    // A conversion would quiet a signalling NaN, so move the payload by hand.
    let dropped = 52 - fraction_bits;
    let sign = u64::from(double.is_sign_negative()) << (format.bits() - 1);
    let magnitude = double.to_bits() >> dropped & (u64::MAX >> (65 - format.bits()));
    (double.to_bits().trailing_zeros() >= dropped).then_some(sign | magnitude)
}

fn short(digits: &str) -> Option<u64> {
    u16::from_str_radix(digits, 16).ok().map(u64::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_wrap_to_their_width() {
        assert_eq!(integer("-1", 8), Some(ConstantKind::Bits(255)));
        assert_eq!(integer("18446744073709551617", 65), Some(ConstantKind::Bits(1 << 64 | 1)));
        assert_eq!(integer("u0xFF", 4), Some(ConstantKind::Bits(15)));
        assert_eq!(integer("5", 256), Some(ConstantKind::Bits(5)));
        assert_eq!(integer("-2", 130), Some(ConstantKind::WideBits([!1, !0, 3].into())));
        assert_eq!(integer("-", 32), None);
    }

    #[test]
    fn floats_are_exact() {
        assert_eq!(float("1.5e+00", FloatType::Half), Some(0x3e00));
        assert_eq!(float("0x36A0000000000000", FloatType::Float), Some(1));
        assert_eq!(float("0xFFF4000000000000", FloatType::Float), Some(0xffa0_0000));
        assert_eq!(float("0xR3F80", FloatType::BFloat), Some(0x3f80));
        assert_eq!(float("0.1", FloatType::Float), None);
        assert_eq!(float("0xH3C00", FloatType::Float), None);
    }
}
