//! The global memory that backs private memory, with the dwords of a wave's lanes interleaved.

use crate::sim::world::lanes::LANES;
use crate::sim::world::layout;

/// The bytes set aside for each wave.
const WAVE_BYTES: u64 = 1 << 25;
/// The offset of the first wave's memory, which is not 0 so that code must add it.
const FIRST_WAVE: u64 = WAVE_BYTES;

/// The swizzled buffer descriptor that a driver provides.
pub const DESCRIPTOR: [u32; 4] =
    [layout::SCRATCH as u32, (layout::SCRATCH >> 32) as u32 | 1 << 31, u32::MAX, 0xe8_0000];

/// The offset from the descriptor's base at which a wave's memory starts.
pub const fn wave_offset(wave: usize) -> u32 {
    (FIRST_WAVE + wave as u64 * WAVE_BYTES) as u32
}

/// What FLAT_SCRATCH must hold. Of GFX8's, only the high half is given here.
pub const fn flat_scratch(wave: usize, is_gfx9: bool) -> u64 {
    let offset = wave_offset(wave) as u64;
    if is_gfx9 { layout::SCRATCH + offset } else { offset >> 8 << 32 }
}

/// The private address that a global one backs, if it lies in a wave's memory.
pub(super) fn unswizzle(address: u64) -> Option<u64> {
    let offset = u32::try_from(address.checked_sub(layout::SCRATCH + FIRST_WAVE)?).ok()?;
    let (wave, within) = (offset / WAVE_BYTES as u32, offset % WAVE_BYTES as u32);
    let item = wave as usize * LANES + within as usize / 4 % LANES;
    Some(layout::private_address(item, within / 256 * 4 + within % 4))
}
