//! The sizes past which the reader refuses its input.

/// The bytes in a file.
pub const FILE_BYTES: usize = 1 << 30;
/// How deeply types, constants and inline metadata may lie within one another.
pub const NESTING: u32 = 100;
/// The bits of an integer type.
pub const INTEGER_BITS: u32 = 1024;
/// The elements of a vector.
pub const VECTOR_LENGTH: u32 = 4096;
/// The scalars in one value. Global variables and allocas may hold more.
pub const VALUE_SCALARS: u64 = 16384;
/// An alignment, in bytes.
pub const ALIGNMENT: u32 = 1 << 31;
