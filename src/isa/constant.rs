//! Inline constants and literals, by the type of the operand that reads them.

use super::Type;

const ZERO_CODE: u16 = 128;
const FIRST_FLOAT_CODE: u16 = 240;

/// ±0.5, ±1, ±2, ±4 and 1/2π.
const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const SINGLES: [u64; 9] = [
    0x3f00_0000,
    0xbf00_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x4000_0000,
    0xc000_0000,
    0x4080_0000,
    0xc080_0000,
    0x3e22_f983,
];
const DOUBLES: [u64; 9] = [
    0x3fe0 << 48,
    0xbfe0 << 48,
    0x3ff0 << 48,
    0xbff0 << 48,
    0x4000 << 48,
    0xc000 << 48,
    0x4010 << 48,
    0xc010 << 48,
    0x3fc4_5f30_6dc9_c882,
];

#[inline]
fn floats(ty: Type) -> &'static [u64; 9] {
    match ty {
        Type::F16 | Type::PackedF16 => &HALVES,
        Type::B64 | Type::I64 | Type::F64 => &DOUBLES,
        _ => &SINGLES,
    }
}

/// The bits of a `u64` beyond the width of `ty`.
#[inline]
fn spare_bits(ty: Type) -> u32 {
    64 - ty.bits().clamp(16, 64)
}

#[inline]
fn truncate(bits: u64, ty: Type) -> u64 {
    bits & u64::MAX >> spare_bits(ty)
}

/// The source field that gives these bits, if one does. Bits beyond the type's width are ignored.
///
/// A packed operand sees 32 bits, so a float constant has zero in its high half: to use it for
/// both halves, clear the source's bit of `op_sel_hi`.
#[inline]
pub fn inline_code(bits: u64, ty: Type) -> Option<u16> {
    match (bits as i64) << spare_bits(ty) >> spare_bits(ty) {
        value @ 0..=64 => Some(ZERO_CODE + value as u16),
        value @ -16..0 => Some(ZERO_CODE + 64 + value.unsigned_abs() as u16),
        _ => {
            let index = floats(ty).iter().position(|&float| float == truncate(bits, ty))?;
            Some(FIRST_FLOAT_CODE + index as u16)
        }
    }
}

#[inline]
pub fn is_inline(bits: u64, ty: Type) -> bool {
    inline_code(bits, ty).is_some()
}

/// The bits that a source field gives, if it is an inline constant.
pub fn inline_value(code: u16, ty: Type) -> Option<u64> {
    let bits = match code {
        128..=192 => u64::from(code - ZERO_CODE),
        193..=208 => u64::from(code - ZERO_CODE - 64).wrapping_neg(),
        _ => *floats(ty).get(usize::from(code.checked_sub(FIRST_FLOAT_CODE)?))?,
    };
    Some(truncate(bits, ty))
}

/// The literal that gives these bits, if one does.
#[inline]
pub fn literal_word(bits: u64, ty: Type) -> Option<u32> {
    match ty {
        Type::F64 => (bits as u32 == 0).then_some((bits >> 32) as u32),
        // The sources disagree on how 64-bit integer operands extend a literal's top bit.
        Type::I64 => (bits >> 31 == 0).then_some(bits as u32),
        _ => u32::try_from(truncate(bits, ty)).ok(),
    }
}

/// The bits that a literal gives.
pub fn literal_value(word: u32, ty: Type) -> u64 {
    match ty {
        Type::F64 => u64::from(word) << 32,
        Type::I64 => i64::from(word as i32) as u64,
        _ => truncate(word.into(), ty),
    }
}
