//! A model of images, in which every input of an operation shows in its result.
//!
//! Nothing is filtered: a sample is a hash of all that the hardware would read.

use rustc_hash::FxHashMap;

use super::format::{from_half, to_half};
use super::{Content, mix};
use crate::ir::{ImageDimension, ImageIntrinsic, ImageOperation, ImageVariant};

/// One lane's image operation.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub intrinsic: ImageIntrinsic,
    pub descriptor: &'a [u32],
    /// Empty without a sampler.
    pub sampler: &'a [u32],
    pub unnormalized: bool,
    /// The address operands in the intrinsic's order, one a dword, zero-extended.
    pub address: &'a [u32],
    /// Whether the coordinates have 16 bits.
    pub is_a16: bool,
}

impl Request<'_> {
    /// The coordinates whose values in the other lanes of the quad give the derivatives.
    pub fn spatial_coordinates(&self) -> &[u32] {
        let start = self.intrinsic.extra_count() + self.intrinsic.derivative_count();
        &self.address[start..][..self.intrinsic.dimension.spatial_coordinates()]
    }

    /// What this lane gives to the derivatives of its quad.
    pub fn quad_share(&self) -> u64 {
        let coordinates = self.spatial_coordinates().iter();
        coordinates.fold(0, |state, &value| mix(state, self.float(value).into()))
    }

    /// Where in [`super::Space::Image`] a load, store or atomic finds a channel of its texel.
    pub fn texel_address(&self, channel: u32) -> u64 {
        let (coordinates, level) = self.address.split_at(self.intrinsic.dimension.coordinates());
        let words =
            self.descriptor.iter().chain(coordinates).chain(level.iter().filter(|&&l| l != 0));
        Content::GARBAGE.hash(words.copied()) << 4 | u64::from(4 * channel)
    }

    /// Floats that the hardware does not tell apart are made equal.
    fn float(&self, bits: u32) -> u32 {
        canonical(if self.is_a16 { from_half(bits as u16) } else { bits })
    }

    /// Hashes the address so that a zero offset, bias or level is the same as none.
    fn hash_sample_address(&self, state: u64) -> u64 {
        let variant = self.intrinsic.variant;
        let mut address = self.address.iter().copied();
        let mut take = |part| if variant.contains(part) { address.next() } else { None };
        let offset = take(ImageVariant::OFFSET).unwrap_or(0);
        let bias = take(ImageVariant::BIAS).map_or(0, |bias| self.float(bias));
        let reference = take(ImageVariant::COMPARE).map_or(1, canonical);
        let level_zero = variant.contains(ImageVariant::LOD_ZERO).then_some(0);
        let coarse = u32::from(variant.contains(ImageVariant::COARSE_DERIVATIVES));
        let rest = address.map(|value| self.float(value)).chain(level_zero);
        let words = [offset, bias, reference, coarse].into_iter().chain(rest);
        words.fold(state, |state, word| mix(state, word.into()))
    }
}

fn canonical(bits: u32) -> u32 {
    match f32::from_bits(bits) {
        value if value.is_nan() => f32::NAN.to_bits(),
        value if value == 0.0 || value.is_subnormal() => 0,
        _ => bits,
    }
}

/// The contents of sampled images, and the dimensions of all.
///
/// An instruction does not say how many coordinates it has: its descriptor does. Generated
/// descriptors do not, so their dimensions are learnt from the IR that uses them.
#[derive(Clone, Debug)]
pub struct Images {
    content: Content,
    expected: Vec<ImageIntrinsic>,
    dimensions: FxHashMap<(u64, Use), ImageDimension>,
}

/// What an instruction shows of the intrinsic that it stands for.
type Use = (ImageOperation, bool);

impl Images {
    pub(super) fn new(content: Content) -> Self {
        Self { content, expected: Vec::new(), dimensions: FxHashMap::default() }
    }

    /// Says before a run that the function has this intrinsic, for a better first guess.
    pub fn expect(&mut self, intrinsic: ImageIntrinsic) {
        if !self.expected.contains(&intrinsic) {
            self.expected.push(intrinsic);
        }
    }

    /// Notes the dimension with which the IR uses a descriptor.
    pub fn note(&mut self, request: &Request) {
        let ImageIntrinsic { operation, dimension, .. } = request.intrinsic;
        let key = (self.key(request.descriptor), (operation, dimension.is_array()));
        self.dimensions.insert(key, dimension);
    }

    /// Takes over what was noted in `other`. Says whether that corrects a guess, in which case
    /// the machine code must run again.
    pub fn learn_from(&mut self, other: &Self) -> bool {
        let mut corrected = false;
        for (&(key, usage), &dimension) in &other.dimensions {
            corrected |= self.lookup(key, usage).is_some_and(|guess| guess != dimension);
            self.dimensions.insert((key, usage), dimension);
        }
        corrected
    }

    /// The dimension of an image, as far as it is known, or else as its descriptor gives it.
    pub fn dimension(
        &self,
        descriptor: &[u32],
        operation: ImageOperation,
        is_array: bool,
    ) -> ImageDimension {
        use ImageDimension::*;
        let by_type = [D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2ArrayMsaa];
        let known = self.lookup(self.key(descriptor), (operation, is_array));
        known.unwrap_or(by_type[descriptor[3] as usize >> 28 & 7])
    }

    /// The four channels of a sample, a level-of-detail query or a size query, or the four
    /// texels of a gather of the channel in `dmask`.
    ///
    /// `quad` holds each lane's [`Request::quad_share`], where the operation needs whole quads.
    pub fn sample(&self, request: &Request, dmask: u32, quad: Option<[u64; 4]>) -> [u32; 4] {
        let descriptors = request.descriptor.iter().chain(request.sampler).copied();
        let state = self.content.hash(descriptors.chain([request.unnormalized.into()]));
        let kind = match request.intrinsic.operation {
            ImageOperation::GetResInfo => {
                let state = mix(state, request.address[0].into());
                return [0, 1, 2, 3].map(|channel| 1 + mix(state, channel) as u32 % 8);
            }
            ImageOperation::Gather4 => dmask,
            ImageOperation::GetLod => 16,
            _ => 0,
        };
        let state = request.hash_sample_address(mix(state, kind.into()));
        let state = quad.into_iter().flatten().fold(state, mix);
        [0, 1, 2, 3].map(|channel| ((mix(state, channel) % 1025) as f32 / 1024.0).to_bits())
    }

    fn key(&self, descriptor: &[u32]) -> u64 {
        self.content.hash(descriptor.iter().copied())
    }

    fn lookup(&self, key: u64, usage: Use) -> Option<ImageDimension> {
        let fits = |known: &&ImageIntrinsic| (known.operation, known.dimension.is_array()) == usage;
        let guess = || self.expected.iter().find(fits).map(|known| known.dimension);
        self.dimensions.get(&(key, usage)).copied().or_else(guess)
    }
}

/// The channels that an operation other than a gather reads or writes, in the order of its data.
pub fn channels(dmask: u32) -> impl Iterator<Item = u32> {
    (0..4).filter(move |channel| dmask >> channel & 1 == 1)
}

/// A channel as a D16 load or sample gives it.
pub fn to_d16(channel: u32) -> u16 {
    to_half(channel)
}

/// The channel that the data of a D16 store stands for.
pub fn from_d16(data: u16) -> u32 {
    from_half(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(variant: ImageVariant, address: &[u32], quad: Option<[u64; 4]>) -> [u32; 4] {
        let (operation, dimension) = (ImageOperation::Sample, ImageDimension::D1);
        let request = Request {
            intrinsic: ImageIntrinsic { operation, dimension, variant },
            descriptor: &[1; 8],
            sampler: &[2; 4],
            unnormalized: false,
            address,
            is_a16: false,
        };
        Images::new(Content::GARBAGE).sample(&request, 15, quad)
    }

    #[test]
    fn level_zero_has_two_spellings() {
        let x = 0.5f32.to_bits();
        assert_eq!(
            sample(ImageVariant::LOD, &[x, 0], None),
            sample(ImageVariant::LOD_ZERO, &[x], None)
        );
        assert_ne!(
            sample(ImageVariant::LOD, &[x, x], None),
            sample(ImageVariant::LOD_ZERO, &[x], None)
        );
    }

    #[test]
    fn another_lane_of_the_quad_changes_the_sample() {
        let with = |last| sample(ImageVariant::empty(), &[0], Some([1, 2, 3, last]));
        assert_ne!(with(4), with(5));
    }
}
