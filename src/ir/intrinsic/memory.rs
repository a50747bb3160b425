//! The families of buffer and image intrinsics, and where their operands are.

use crate::ir::AtomicOperation;

/// `llvm.amdgcn.{raw,struct}[.ptr].[t]buffer.*`.
///
/// A load with TFE gives `{ data, i32 }`. The descriptor is `<4 x i32>` or `ptr addrspace(8)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferIntrinsic {
    pub operation: BufferOperation,
    /// `struct`: it takes an index.
    pub structured: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferOperation {
    Load(BufferFormat),
    Store(BufferFormat),
    Atomic(AtomicOperation),
}

/// How the data of a buffer is converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferFormat {
    /// Not at all.
    Untyped,
    /// `.format`: as the descriptor says.
    Descriptor,
    /// `tbuffer`: as an immediate says.
    Immediate,
}

/// The operands of a buffer intrinsic, by name.
#[derive(Clone, Copy, Debug)]
pub struct BufferOperands<'a, T> {
    /// Nothing for a load, `[new, expected]` for a compare-exchange, else the one value.
    pub data: &'a [T],
    pub descriptor: &'a T,
    pub index: Option<&'a T>,
    pub offset: &'a T,
    pub scalar_offset: &'a T,
    /// An immediate: the data format in bits 0-3 and the number format in bits 4-6.
    pub format: Option<&'a T>,
    /// An immediate: 1 glc, 2 slc, 8 swizzled, bit 31 volatile.
    pub cache_policy: &'a T,
}

impl BufferIntrinsic {
    pub(in crate::ir) fn data_count(self) -> usize {
        match self.operation {
            BufferOperation::Load(_) => 0,
            BufferOperation::Atomic(AtomicOperation::CompareExchange) => 2,
            _ => 1,
        }
    }

    pub fn format(self) -> BufferFormat {
        match self.operation {
            BufferOperation::Load(format) | BufferOperation::Store(format) => format,
            BufferOperation::Atomic(_) => BufferFormat::Untyped,
        }
    }

    /// Names the operands of a call, or anything listed in their order.
    pub fn operands<T>(self, operands: &[T]) -> BufferOperands<'_, T> {
        let (data, rest) = operands.split_at(self.data_count());
        let offset = 1 + usize::from(self.structured);
        BufferOperands {
            data,
            descriptor: &rest[0],
            index: self.structured.then(|| &rest[1]),
            offset: &rest[offset],
            scalar_offset: &rest[offset + 1],
            format: (self.format() == BufferFormat::Immediate).then(|| &rest[offset + 2]),
            cache_policy: &rest[rest.len() - 1],
        }
    }
}

/// `llvm.amdgcn.image.*`. With TFE or LWE it gives `{ data, i32 }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageIntrinsic {
    pub operation: ImageOperation,
    pub dimension: ImageDimension,
    pub variant: ImageVariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOperation {
    Load,
    Store,
    Atomic(AtomicOperation),
    Sample,
    Gather4,
    GetLod,
    GetResInfo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageDimension {
    D1,
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2ArrayMsaa,
}

impl ImageDimension {
    /// The number of coordinates, with the slice, face and fragment.
    pub fn coordinates(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D1Array => 2,
            Self::D3 | Self::Cube | Self::D2Array | Self::D2Msaa => 3,
            Self::D2ArrayMsaa => 4,
        }
    }

    /// The number of coordinates that have derivatives.
    pub fn spatial_coordinates(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    /// Whether the instruction sets its `da` bit.
    pub fn is_array(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2ArrayMsaa)
    }
}

bitflags::bitflags! {
    /// The parts of an image intrinsic's name between its operation and its dimension.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageVariant: u16 {
        /// `.o`
        const OFFSET = 1;
        /// `.b`
        const BIAS = 1 << 1;
        /// `.c`
        const COMPARE = 1 << 2;
        /// `.d`
        const DERIVATIVES = 1 << 3;
        /// `.cd`
        const COARSE_DERIVATIVES = 1 << 4;
        /// `.l`
        const LOD = 1 << 5;
        /// `.lz`
        const LOD_ZERO = 1 << 6;
        /// `.cl`
        const CLAMP = 1 << 7;
        /// `.mip`
        const MIP = 1 << 8;
    }
}

/// The operands of an image intrinsic, by name.
#[derive(Clone, Copy, Debug)]
pub struct ImageOperands<'a, T> {
    /// `[new, expected]` for a compare-exchange, one value for a store or another atomic.
    pub data: &'a [T],
    /// An immediate; atomics have none.
    pub dmask: Option<&'a T>,
    /// Offset, bias, comparison, derivatives, coordinates, then level or clamp: the hardware's
    /// order. The last three may have 16 bits.
    pub address: &'a [T],
    pub descriptor: &'a T,
    pub sampler: Option<&'a T>,
    /// An immediate, present with the sampler.
    pub unnormalized: Option<&'a T>,
    /// An immediate: 1 tfe, 2 lwe.
    pub fail_control: &'a T,
    /// An immediate: 1 glc, 2 slc.
    pub cache_policy: &'a T,
}

impl ImageIntrinsic {
    pub fn has_sampler(self) -> bool {
        use ImageOperation::*;
        matches!(self.operation, Sample | Gather4 | GetLod)
    }

    /// Whether it takes derivatives from the other lanes of its quad.
    pub fn needs_whole_quad(self) -> bool {
        let explicit = ImageVariant::LOD | ImageVariant::LOD_ZERO;
        self.has_sampler() && !self.variant.intersects(explicit) && self.derivative_count() == 0
    }

    pub(in crate::ir) fn data_count(self) -> usize {
        match self.operation {
            ImageOperation::Atomic(AtomicOperation::CompareExchange) => 2,
            ImageOperation::Store | ImageOperation::Atomic(_) => 1,
            _ => 0,
        }
    }

    /// How many of offset, bias and comparison begin the address.
    pub fn extra_count(self) -> usize {
        let extras = ImageVariant::OFFSET | ImageVariant::BIAS | ImageVariant::COMPARE;
        (self.variant & extras).bits().count_ones() as usize
    }

    /// The number of derivatives in the address: all horizontal ones, then all vertical ones.
    pub fn derivative_count(self) -> usize {
        let given = ImageVariant::DERIVATIVES | ImageVariant::COARSE_DERIVATIVES;
        if self.variant.intersects(given) { 2 * self.dimension.spatial_coordinates() } else { 0 }
    }

    /// The number of coordinates that end the address, with the level or clamp.
    pub fn coordinate_count(self) -> usize {
        let level = ImageVariant::LOD | ImageVariant::CLAMP | ImageVariant::MIP;
        match self.operation {
            ImageOperation::GetResInfo => 1,
            _ => self.dimension.coordinates() + usize::from(self.variant.intersects(level)),
        }
    }

    pub fn address_count(self) -> usize {
        self.extra_count() + self.derivative_count() + self.coordinate_count()
    }

    /// Names the operands of a call, or anything listed in their order.
    pub fn operands<T>(self, operands: &[T]) -> ImageOperands<'_, T> {
        let (data, rest) = operands.split_at(self.data_count());
        let has_dmask = !matches!(self.operation, ImageOperation::Atomic(_));
        let (dmask, rest) = rest.split_at(usize::from(has_dmask));
        let (address, rest) = rest.split_at(self.address_count());
        ImageOperands {
            data,
            dmask: dmask.first(),
            address,
            descriptor: &rest[0],
            sampler: self.has_sampler().then(|| &rest[1]),
            unnormalized: self.has_sampler().then(|| &rest[2]),
            fail_control: &rest[rest.len() - 2],
            cache_policy: &rest[rest.len() - 1],
        }
    }
}
