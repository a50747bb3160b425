//! The sizes past which input is refused.

/// The bytes in a file.
pub const FILE_BYTES: u64 = 1 << 30;
/// How deeply types, constants and inline metadata may lie within one another.
pub const NESTING: u32 = 100;
/// The bits of an integer type.
pub const INTEGER_BITS: u32 = 1024;
/// The elements of a vector.
pub const VECTOR_LENGTH: u32 = 4096;
/// The scalars in one value. Global variables and allocas may hold more.
pub const VALUE_SCALARS: u64 = 16384;
/// The elements that a module's `splat` constants stand for.
pub const SPLAT_ELEMENTS: u64 = 1 << 24;
/// The bytes of a module's variables whose initial values are not plain zeros.
pub const INITIALIZED_BYTES: u64 = 1 << 28;
/// The sections that a module's variables name.
pub const SECTIONS: usize = 4096;
/// An alignment, in bytes.
pub const ALIGNMENT: u32 = 1 << 31;
/// The instructions that are inlined into one function.
pub const INLINED_INSTRUCTIONS: usize = 1_000_000;
/// The operations of one function, once vectors and wide integers are split and expanded.
pub const OPERATIONS: usize = 4_000_000;
/// How deeply loops may lie within one another.
pub const LOOP_NESTING: u32 = 4096;
/// The same for loops with several entries.
pub const IRREDUCIBLE_NESTING: u32 = 256;
/// The blocks for which lanes wait at one time. Each takes a mask that is live across the others,
/// so their cost grows with the square of their number.
pub const AWAITED_BLOCKS: usize = 4096;
