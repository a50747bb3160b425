//! Values made from a seed, for whatever is read without having been given.

use half::f16;

/// Scrambles two words into one.
#[inline]
pub const fn mix(state: u64, word: u64) -> u64 {
    let folded = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15) as u128 * 0xd6e8_feb8_6659_fd93;
    let once = folded as u64 ^ (folded >> 64) as u64;
    (once ^ once >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
}

/// The kind of dwords that a [`Content`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// Integers below 8, so that loops end and comparisons go both ways.
    Small,
    /// Multiples of 16 below 256: aligned as pointers and offsets.
    Aligned,
    /// Floats of either sign between 1/16 and 8, with full mantissas.
    Floats,
    /// Floats between 0 and 1, as colours and coordinates are.
    UnitFloats,
    /// Whole floats from -4 to 4, whose sums and products are exact in any order.
    WholeFloats,
    /// Pairs of halves like [`Self::Floats`].
    Halves,
    /// Pairs of halves like [`Self::WholeFloats`].
    WholeHalves,
    /// Doubles like [`Self::Floats`], at multiples of 8 bytes.
    Doubles,
    /// Doubles like [`Self::WholeFloats`].
    WholeDoubles,
    /// Small integers, floats and a few pairs of halves, dword by dword.
    Mixed,
    /// The limits of the integer and float types, among values of the other palettes.
    Edges,
    /// Any bits.
    Bits,
}

#[rustfmt::skip]
const EDGES: [u32; 32] = [
    0, 1, 2, 31, 32, 63, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x7f_ffff, 0x80_0000, 0xff_ffff,
    0x100_0000, 0x7fff_ffff, 0x8000_0000, 0x8000_0001, 0xffff_ffff, 0xffff_fffe, 0xff80_0000,
    0x7f80_0000, 0x7fc0_0000, 0x7f7f_ffff, 0x3f80_0000, 0xbf80_0000, 0x4f00_0000, 0x7ff0_0000,
    0x7ff8_0000, 0x7c00_7e00, 0x3c00_fc00,
];

/// An endless array of dwords.
#[derive(Clone, Copy, Debug)]
pub struct Content {
    pub seed: u64,
    pub palette: Palette,
}

impl Content {
    /// What registers and memory hold before they are written.
    pub const GARBAGE: Self = Self { seed: 0xbad, palette: Palette::Bits };

    /// Other values of the same palette.
    pub const fn derive(self, key: u64) -> Self {
        Self { seed: mix(self.seed, key), palette: self.palette }
    }

    pub fn hash(self, words: impl IntoIterator<Item = u32>) -> u64 {
        words.into_iter().fold(self.seed, |state, word| mix(state, word.into()))
    }

    #[inline]
    pub fn dword(self, index: u64) -> u32 {
        pick(self.palette, mix(self.seed, index), index % 2 == 1)
    }
}

fn pick(palette: Palette, random: u64, is_high: bool) -> u32 {
    let (low, choice) = (random as u32, (random >> 32) as u32);
    let halves = |make: fn(u32) -> f32| {
        let [low, high] = [low, low.rotate_left(16)].map(|bits| f16::from_f32(make(bits)));
        u32::from(low.to_bits()) | u32::from(high.to_bits()) << 16
    };
    let high_dword = |value: f32| (f64::from(value).to_bits() >> 32) as u32;
    match palette {
        Palette::Small => low % 8,
        Palette::Aligned => low % 16 * 16,
        Palette::Floats => moderate_float(low).to_bits(),
        Palette::UnitFloats => (low as f32 / u32::MAX as f32).to_bits(),
        Palette::WholeFloats => whole_float(low).to_bits(),
        Palette::Halves => halves(moderate_float),
        Palette::WholeHalves => halves(whole_float),
        Palette::Doubles if is_high => high_dword(moderate_float(low)),
        Palette::WholeDoubles if is_high => high_dword(whole_float(low)),
        Palette::WholeDoubles => 0,
        Palette::Mixed => match choice % 16 {
            0..7 => low % 8,
            7 => halves(moderate_float),
            8 => whole_float(low).to_bits(),
            _ => moderate_float(low).to_bits(),
        },
        Palette::Edges => match choice % 8 {
            0..5 => EDGES[low as usize % EDGES.len()],
            5 => (low % 8).wrapping_neg(),
            6 => moderate_float(low).to_bits(),
            _ => low,
        },
        Palette::Doubles | Palette::Bits => low,
    }
}

/// Three in four are positive, so that roots and logarithms are mostly numbers.
fn moderate_float(random: u32) -> f32 {
    let sign = u32::from(random >> 30 == 0) << 31;
    f32::from_bits(sign | (123 + (random >> 23) % 7) << 23 | random & 0x7f_ffff)
}

fn whole_float(random: u32) -> f32 {
    (random % 9) as f32 - 4.0
}
