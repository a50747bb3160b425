//! Random scalars, in styles that reach different parts of a function.

use fastrand::Rng;

use super::recipe::Gene;
use super::usage::Usage;
use crate::ir::{FloatType, TypeId};
use crate::sim::interpret::{Fields, nearest, ones};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IntegerStyle {
    Zero,
    One,
    /// Below 8.
    Small,
    /// From 1 to 8.
    Positive,
    /// Powers of two up to 128, as the sizes of arrays often are.
    Size,
    /// Multiples of 16 below 256.
    Aligned,
    /// Below 70.
    Medium,
    /// The number of the work-item or element, times this.
    Counting(u8),
    /// Near the constants that the function compares with.
    Constants,
    /// The limits of each width.
    Edges,
    /// Of any length, and either sign.
    Scattered,
    Bits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatStyle {
    /// Between 1/16 and 8 in size, and mostly positive.
    Moderate,
    /// Between 0 and 1.
    Unit,
    /// From -4 to 4, so that sums and products are exact in any order.
    Whole,
    /// Up to 2^40 and down to 2^-20 in size, halves among them.
    Scattered,
    Constants,
    Edges,
    Bits,
}

/// A source of the scalars of one argument or buffer.
pub(super) struct Values<'a> {
    pub random: Rng,
    pub integers: IntegerStyle,
    floats: FloatStyle,
    usage: &'a Usage,
}

pub(super) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl<'a> Values<'a> {
    /// Tame values keep loops short and indices in range; wild ones try the arithmetic.
    pub fn new(Gene { seed, style, is_wild }: Gene, is_whole: bool, usage: &'a Usage) -> Self {
        use {FloatStyle as F, IntegerStyle as I};
        let mut styles = Rng::with_seed(style);
        let (integers, floats): (&[_], &[_]) = match is_wild {
            true => (
                &[I::Edges, I::Edges, I::Bits, I::Bits, I::Scattered, I::Constants],
                &[F::Edges, F::Edges, F::Bits, F::Scattered, F::Constants],
            ),
            false => (
                &[
                    I::Zero,
                    I::One,
                    I::Small,
                    I::Positive,
                    I::Positive,
                    I::Size,
                    I::Size,
                    I::Aligned,
                    I::Medium,
                    I::Counting(1),
                    I::Counting(16),
                    I::Constants,
                ],
                &[F::Moderate, F::Moderate, F::Moderate, F::Unit, F::Whole],
            ),
        };
        let (integers, floats) = (pick(&mut styles, integers), pick(&mut styles, floats));
        let random = Rng::with_seed(seed);
        Self { random, integers, floats: if is_whole { F::Whole } else { floats }, usage }
    }

    /// `index` counts the work-items or elements.
    pub fn integer(&mut self, width: u32, index: usize) -> u128 {
        let random = &mut self.random;
        let value = match self.integers {
            _ if width == 1 => random.u128(..2),
            IntegerStyle::Zero => return 0,
            IntegerStyle::One => 1,
            IntegerStyle::Small => return random.u128(..8) & ones(width),
            IntegerStyle::Positive => random.u128(1..=8),
            IntegerStyle::Size => 1 << random.u32(1..8),
            IntegerStyle::Aligned => 16 * random.u128(..16),
            IntegerStyle::Medium => random.u128(..70),
            IntegerStyle::Counting(step) => {
                return (index as u128 * u128::from(step)) & ones(width);
            }
            IntegerStyle::Constants => match self.constant(|ty| !is_float(ty)) {
                Some(constant) => constant.wrapping_add_signed(self.random.i128(-1..=1)),
                None => self.random.u128(..4),
            },
            IntegerStyle::Edges => integer_edge(random, width),
            IntegerStyle::Scattered => {
                let magnitude = random.u128(..) & ones(random.u32(1..=width));
                if random.u8(..4) == 0 { magnitude.wrapping_neg() } else { magnitude }
            }
            IntegerStyle::Bits => random.u128(..),
        } & ones(width);
        // One division by zero among all the lanes would spoil the whole run.
        if value == 0 && width > 1 && self.usage.divides { 3 & ones(width) } else { value }
    }

    pub fn float(&mut self, ty: TypeId, format: FloatType) -> u128 {
        let (random, fields) = (&mut self.random, Fields::of(format));
        let sign = if random.u8(..4) == 0 { -1.0 } else { 1.0 };
        let number = match self.floats {
            FloatStyle::Moderate => sign * (1.0 + random.f64()) * 2f64.powi(random.i32(-4..3)),
            FloatStyle::Unit => random.f64(),
            FloatStyle::Whole => random.i32(-4..=4).into(),
            FloatStyle::Scattered if random.u8(..4) == 0 => {
                sign * f64::from(random.u16(..600)) / 2.0
            }
            FloatStyle::Scattered => sign * (1.0 + random.f64()) * 2f64.powi(random.i32(-20..40)),
            FloatStyle::Bits => return random.u128(..) & ones(format.bits()),
            FloatStyle::Edges | FloatStyle::Constants => {
                let wants_constant = self.floats == FloatStyle::Constants && random.bool();
                return match self.constant(|other| wants_constant && other == ty) {
                    Some(bits) => {
                        bits.wrapping_add_signed(self.random.i128(-1..=1)) & ones(format.bits())
                    }
                    None => {
                        float_edge(&mut self.random, format)
                            | if self.random.bool() { fields.sign } else { 0 }
                    }
                };
            }
        };
        nearest(number, format).into()
    }

    fn constant(&mut self, suits: impl Fn(TypeId) -> bool) -> Option<u128> {
        let all = &self.usage.constants;
        let tries = (0..4).filter_map(|_| all.get(self.random.usize(..all.len().max(1))));
        tries.into_iter().find(|&&(ty, _)| suits(ty)).map(|&(_, bits)| bits)
    }
}

fn is_float(ty: TypeId) -> bool {
    matches!(ty, TypeId::HALF | TypeId::BFLOAT | TypeId::FLOAT | TypeId::DOUBLE)
}

fn integer_edge(random: &mut Rng, width: u32) -> u128 {
    let least = 1u128 << (width - 1);
    if random.bool() {
        return pick(random, &[0, 1, u128::MAX, u128::MAX, least, least, least - 1]);
    }
    let power = 1u128 << pick(random, &[1, 2, 3, 4, 5, 6, 7, 8, 15, 16, 23, 24, 31, 32, 63, 64]);
    let near = power.wrapping_add_signed(random.i128(-2..=1));
    if random.u8(..4) == 0 { near.wrapping_neg() } else { near }
}

fn float_edge(random: &mut Rng, format: FloatType) -> u128 {
    let Fields { exponent, fraction, .. } = Fields::of(format);
    let number = |value: f64| u128::from(nearest(value, format));
    let quiet = fraction ^ fraction >> 1;
    if random.bool() {
        let specials = [
            0,
            0,
            1,
            fraction,
            fraction + 1,
            exponent - 1,
            exponent,
            exponent | quiet,
            exponent | 1,
        ];
        return pick(random, &specials);
    }
    let values =
        [0.5, 1.0, 1.0, 1.5, 2.0, 2.5, 255.0, 65504.0, 8388608.0, 2147483648.0, 4294967296.0];
    number(pick(random, &values)) - u128::from(random.u8(..4) == 0)
}
