//! What a memory or image instruction does.

/// The kind of instruction that makes an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Scalar,
    ScalarBuffer,
    Lds,
    Buffer,
    TypedBuffer,
    Flat,
    Global,
    Scratch,
}

/// How an atomic instruction combines memory with its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOperation {
    Swap,
    /// The data is the new value and then the expected one; for LDS, the reverse.
    CompareSwap,
    Add,
    Sub,
    ReverseSub,
    SignedMin,
    UnsignedMin,
    SignedMax,
    UnsignedMax,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
    /// Clears the bits of the first value and sets those of the second.
    MaskOr,
    FloatAdd,
    FloatMin,
    FloatMax,
    FloatCompareSwap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOperation {
    Load,
    Store,
    Atomic(AtomicOperation),
}

impl MemoryOperation {
    /// Whether it is an atomic with two data values.
    pub const fn takes_two_values(self) -> bool {
        use AtomicOperation::{CompareSwap, FloatCompareSwap, MaskOr};
        matches!(self, Self::Atomic(CompareSwap | FloatCompareSwap | MaskOr))
    }
}

/// A half of a 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

/// An access to memory. [`super::Opcode::for_memory`] finds its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub space: Space,
    pub operation: MemoryOperation,
    /// The size of the value: of each one in a pair, and for a format access 4 (2 with d16) for
    /// each component.
    pub bytes: u8,
    /// A narrow load is sign-extended.
    pub signed: bool,
    /// The half that a `_d16` load writes, keeping the other, or that a `_d16_hi` store reads.
    pub half: Option<Half>,
    /// The components of a format access; otherwise 0.
    pub components: u8,
    /// For `ds_read2` and `ds_write2`, the unit of both offsets in values (1 or 64); otherwise 0.
    pub pair_stride: u8,
    /// An LDS atomic returns the old value. For the others `glc` says so.
    pub returns: bool,
}

impl Memory {
    /// A plain access, whose other fields can be set by struct update.
    pub const fn new(space: Space, operation: MemoryOperation, bytes: u8) -> Self {
        let (signed, half, components, pair_stride, returns) = (false, None, 0, 0, false);
        Self { space, operation, bytes, signed, half, components, pair_stride, returns }
    }

    /// Whether it converts a buffer's format to or from 16-bit components.
    pub const fn is_d16_format(self) -> bool {
        self.bytes == 2 * self.components
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ImageOperation {
    #[default]
    Load,
    Store,
    Atomic(AtomicOperation),
    Sample,
    Gather4,
    GetLod,
    GetResinfo,
}

impl ImageOperation {
    pub const fn takes_sampler(self) -> bool {
        matches!(self, Self::Sample | Self::Gather4 | Self::GetLod)
    }
}

/// An image instruction's operation and suffixes. [`super::Opcode::for_image`] finds its opcode.
///
/// The address holds offset, bias, compare, derivatives, coordinates, then lod, clamp or mip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Image {
    pub operation: ImageOperation,
    /// `_c`
    pub compare: bool,
    /// `_o`
    pub offset: bool,
    /// `_b`
    pub bias: bool,
    /// `_l`
    pub lod: bool,
    /// `_lz`
    pub lod_zero: bool,
    /// `_cl`
    pub clamp: bool,
    /// `_d` or `_cd`
    pub derivatives: bool,
    /// `_cd`
    pub coarse: bool,
    /// `_mip`
    pub mip: bool,
    /// `_pck`
    pub packed: bool,
    /// `_sgn`
    pub signed: bool,
}

impl Image {
    /// Whether it takes derivatives from the other lanes of the quad.
    pub const fn needs_whole_quad(self) -> bool {
        self.operation.takes_sampler() && !(self.lod || self.lod_zero || self.derivatives)
    }
}
