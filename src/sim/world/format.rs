//! The conversions of formatted buffer accesses.

use half::f16;

const UNORM: u8 = 0;
const SNORM: u8 = 1;
const USCALED: u8 = 2;
const SSCALED: u8 = 3;
const UINT: u8 = 4;
const SINT: u8 = 5;
const FLOAT: u8 = 7;
/// The selectors of red, green, blue and alpha; 0 and 1 select those constants.
const IDENTITY: [u8; 4] = [4, 5, 6, 7];

/// The widths of the components of each data format, from the lowest bits up.
#[rustfmt::skip]
const WIDTHS: [&[u32]; 16] = [
    &[], &[8], &[16], &[8, 8], &[32], &[16, 16], &[11, 11, 10], &[10, 11, 11], &[2, 10, 10, 10],
    &[10, 10, 10, 2], &[8; 4], &[32; 2], &[16; 4], &[32; 3], &[32; 4], &[],
];

/// How an element in memory maps to four channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    data: u8,
    number: u8,
    selectors: [u8; 4],
}

impl Format {
    /// The format of a typed access: the data format in bits 0-3, the number format in bits 4-6.
    pub fn of_immediate(bits: u8) -> Self {
        Self { data: bits & 15, number: bits >> 4 & 7, selectors: IDENTITY }
    }

    pub(super) fn of_descriptor(last_word: u32) -> Self {
        Self {
            data: (last_word >> 15 & 15) as u8,
            number: (last_word >> 12 & 7) as u8,
            selectors: [0, 3, 6, 9].map(|shift| (last_word >> shift & 7) as u8),
        }
    }

    pub(super) fn invented(random: u8) -> Self {
        let choices = [(14, FLOAT), (14, UINT), (12, FLOAT), (10, UNORM)];
        let (data, number) = choices[usize::from(random) % choices.len()];
        Self { data, number, selectors: IDENTITY }
    }

    /// The size of an element.
    pub fn bytes(self) -> usize {
        self.widths().iter().sum::<u32>() as usize / 8
    }

    /// The four channels of an element, whose bytes are in little-endian order.
    /// An element that is out of range reads as 0.
    pub fn decode(self, mut element: u128) -> [u32; 4] {
        let one = if self.is_integer() { 1 } else { 1f32.to_bits() };
        let mut components = [0, 0, 0, one];
        for (component, &width) in components.iter_mut().zip(self.widths()) {
            *component = self.widen(element as u32 & u32::MAX >> (32 - width), width);
            element >>= width;
        }
        self.selectors.map(|selector| match selector {
            1 => one,
            4.. => components[usize::from(selector - 4)],
            _ => 0,
        })
    }

    /// The element that stores the given channels; those that are absent count as 0.
    pub fn encode(self, channels: &[u32]) -> u128 {
        self.widths().iter().enumerate().rfold(0, |element, (index, &width)| {
            let component = self.narrow(channels.get(index).copied().unwrap_or(0), width);
            element << width | u128::from(component & u32::MAX >> (32 - width))
        })
    }

    /// A channel as a D16 load gives it.
    pub fn to_d16(self, channel: u32) -> u16 {
        if self.is_integer() { channel as u16 } else { to_half(channel) }
    }

    /// The channel that the data of a D16 store stands for.
    pub fn widen_d16(self, data: u16) -> u32 {
        match self.number {
            UINT => data.into(),
            SINT => i32::from(data.cast_signed()).cast_unsigned(),
            _ => from_half(data),
        }
    }

    fn widths(self) -> &'static [u32] {
        WIDTHS[usize::from(self.data)]
    }

    fn is_integer(self) -> bool {
        matches!(self.number, UINT | SINT)
    }

    fn widen(self, bits: u32, width: u32) -> u32 {
        let signed = (bits << (32 - width)).cast_signed() >> (32 - width);
        let largest = f64::from(u32::MAX >> (32 - width));
        let value = match self.number {
            UNORM => f64::from(bits) / largest,
            SNORM => (f64::from(signed) / (largest / 2.0).floor()).max(-1.0),
            USCALED => bits.into(),
            SSCALED => signed.into(),
            SINT => return signed.cast_unsigned(),
            FLOAT if width < 32 => return from_half((bits << half_shift(width)) as u16),
            _ => return bits,
        };
        (value as f32).to_bits()
    }

    fn narrow(self, channel: u32, width: u32) -> u32 {
        let largest = f64::from(u32::MAX >> (32 - width));
        let largest_signed = (largest / 2.0).floor();
        let float = f64::from(f32::from_bits(channel));
        let value = match self.number {
            UNORM => float.clamp(0.0, 1.0) * largest,
            SNORM => float.clamp(-1.0, 1.0) * largest_signed,
            USCALED => float.clamp(0.0, largest),
            SSCALED => float.clamp(-largest_signed - 1.0, largest_signed),
            FLOAT if width < 32 => return u32::from(to_half(channel)) >> half_shift(width),
            _ => return channel,
        };
        value.round_ties_even() as i64 as u32
    }
}

/// The floats of 10 and 11 bits are halves without a sign and without their low bits.
fn half_shift(width: u32) -> u32 {
    15u32.saturating_sub(width)
}

pub(super) fn to_half(float: u32) -> u16 {
    f16::from_f32(f32::from_bits(float)).to_bits()
}

pub(super) fn from_half(half: u16) -> u32 {
    f16::from_bits(half).to_f32().to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalized_bytes_convert_both_ways() {
        let format = Format::of_immediate(10 | SNORM << 4);
        let channels = [1.0, -1.0, 0.0, -1.0].map(f32::to_bits);
        assert_eq!(format.decode(0x8000_817f), channels);
        assert_eq!(format.encode(&channels), 0x8100_817f);
    }

    #[test]
    fn absent_channels_are_zero_but_for_alpha() {
        assert_eq!(Format::of_immediate(2 | SINT << 4).decode(0xfffe), [!1, 0, 0, 1]);
        assert_eq!(Format::of_immediate(2 | FLOAT << 4).decode(0x3c00)[0], 1f32.to_bits());
    }
}
