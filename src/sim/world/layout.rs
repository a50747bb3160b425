//! Where things are placed in the address spaces.

use super::Space;

/// The object's sections.
pub const CODE: u64 = 0x7e00_6d00_0000;
pub const KERNEL_ARGUMENTS: u64 = 0x7e01_0000_1000;
pub const DISPATCH_PACKET: u64 = 0x7e01_1000_0000;
pub const QUEUE: u64 = 0x7e01_2000_0000;
/// The table whose first entries describe scratch memory to a PAL or Mesa shader.
pub const DRIVER_TABLE: u64 = 0x7e01_3000_0000;
/// The start of the 4 GiB that back the private memory of all waves.
pub const SCRATCH: u64 = 0x7e02_0000_0000;
const BUFFERS: u64 = 0x7e08_0000_0000;

/// The high dword of a flat pointer to LDS.
pub const LOCAL_APERTURE: u32 = 0x7a01_0000;
/// The high dword of a flat pointer to private memory.
pub const PRIVATE_APERTURE: u32 = 0x7a02_0000;

/// From here up, LDS belongs to the caller: a generated pointer argument points here.
pub const CALLER_LOCAL: u32 = 0x8000;
/// From here up, private memory belongs to the caller. The function's own frame lies below.
pub const CALLER_PRIVATE: u32 = 0x1_0000;

/// The address of a buffer in global memory. It lies just below a multiple of 4 GiB, so that an
/// addition that loses its carry shows, and 4 GiB or more from every other buffer.
pub const fn buffer(index: usize) -> u64 {
    BUFFERS + ((index as u64) << 33) - 0x100
}

/// Whether an address is near one of those that this module gives out.
pub const fn is_placed(address: u64) -> bool {
    address >> 41 == CODE >> 41
}

/// Whether an address lies among what the runtime provides: code, arguments, packets and scratch.
pub const fn is_runtime(address: u64) -> bool {
    is_placed(address) && address < BUFFERS - (1 << 32)
}

/// The address in [`Space::Private`] of an offset in a work-item's private memory.
pub const fn private_address(item: usize, offset: u32) -> u64 {
    (item as u64) << 32 | offset as u64
}

/// Where a work-item's flat pointer points.
pub const fn resolve_flat(item: usize, pointer: u64) -> (Space, u64) {
    match (pointer >> 32) as u32 {
        LOCAL_APERTURE => (Space::Local, pointer as u32 as u64),
        PRIVATE_APERTURE => (Space::Private, private_address(item, pointer as u32)),
        _ => (Space::Global, pointer),
    }
}
