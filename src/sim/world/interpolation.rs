//! The attributes of the primitives that a pixel shader interpolates.

use half::f16;
use rustc_hash::FxHashMap;

use super::{Content, Palette};

/// One channel of one attribute, as a lane sees it.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub attribute: u8,
    pub channel: u8,
    pub m0: u32,
    pub lane: usize,
}

/// What `v_interp_mov_f32` reads, in any primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FlatValue {
    attribute: u8,
    channel: u8,
    parameter: u32,
}

impl Attribute {
    pub fn flat_value(self, parameter: u32) -> FlatValue {
        FlatValue { attribute: self.attribute, channel: self.channel, parameter: parameter & 3 }
    }
}

const P10: u32 = 0;
const P20: u32 = 1;
const P0: u32 = 2;

/// Every 16 lanes lie in a primitive of their own. Values are bits.
#[derive(Clone, Debug)]
pub struct Parameters {
    content: Content,
    presets: FxHashMap<FlatValue, u32>,
}

impl Parameters {
    pub(super) fn new(content: Content) -> Self {
        Self { content, presets: FxHashMap::default() }
    }

    /// `v_interp_mov_f32`: parameter 0 is P10, 1 is P20 and 2 is P0.
    pub fn flat(&self, at: Attribute, parameter: u32) -> u32 {
        let preset = self.presets.get(&at.flat_value(parameter)).copied();
        preset.unwrap_or_else(|| self.content.dword(self.key(at, parameter)))
    }

    /// Gives every primitive the same value.
    pub fn preset(&mut self, which: FlatValue, bits: u32) {
        self.presets.insert(which, bits);
    }

    /// `v_interp_p1_f32`
    pub fn first(&self, at: Attribute, i: u32) -> u32 {
        multiply_add(self.smooth(at, P10), i, self.smooth(at, P0).to_bits())
    }

    /// `v_interp_p2_f32`
    pub fn second(&self, at: Attribute, first: u32, j: u32) -> u32 {
        multiply_add(self.smooth(at, P20), j, first)
    }

    /// `v_interp_p1ll_f16`, which gives 32 bits.
    pub fn first_half(&self, at: Attribute, high: bool, i: u32) -> u32 {
        self.first(half_of(at, high), i)
    }

    /// `v_interp_p2_f16`
    pub fn second_half(&self, at: Attribute, high: bool, first: u32, j: u32) -> u16 {
        f16::from_f32(f32::from_bits(self.second(half_of(at, high), first, j))).to_bits()
    }

    fn key(&self, at: Attribute, parameter: u32) -> u64 {
        let primitive = at.lane as u32 / 16;
        self.content.hash([at.attribute.into(), at.channel.into(), at.m0, primitive, parameter & 3])
    }

    /// What is interpolated is a float, whatever the palette.
    fn smooth(&self, at: Attribute, parameter: u32) -> f32 {
        let palette = match self.content.palette {
            Palette::WholeFloats | Palette::WholeHalves => Palette::WholeFloats,
            Palette::UnitFloats => Palette::UnitFloats,
            _ => Palette::Floats,
        };
        let value =
            f32::from_bits(Content { palette, ..self.content }.dword(self.key(at, parameter)));
        if parameter == P0 || palette == Palette::WholeFloats { value } else { value / 8.0 }
    }
}

fn half_of(at: Attribute, high: bool) -> Attribute {
    Attribute { channel: at.channel + 4 * (1 + u8::from(high)), ..at }
}

fn multiply_add(slope: f32, distance: u32, start: u32) -> u32 {
    let sum = slope.mul_add(f32::from_bits(distance), f32::from_bits(start));
    if sum.is_nan() { f32::NAN.to_bits() } else { sum.to_bits() }
}
