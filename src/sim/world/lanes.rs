//! Lane masks, and the operations that move values between lanes.

pub use crate::isa::Dpp;

/// The number of lanes in a wave.
pub const LANES: usize = 64;

/// A dword for each lane.
pub type Lanes = [u32; LANES];

/// The lanes of a mask, in increasing order.
#[inline]
pub fn active(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline]
pub const fn is_active(mask: u64, lane: usize) -> bool {
    mask >> lane & 1 == 1
}

/// The lanes of `mask` that pass a test.
#[inline]
pub fn among(mask: u64, holds: impl Fn(usize) -> bool) -> u64 {
    active(mask).fold(0, |set, lane| set | u64::from(holds(lane)) << lane)
}

/// All lanes that pass a test. It has no branches.
#[inline]
pub fn all_where(holds: impl Fn(usize) -> bool) -> u64 {
    (0..LANES).fold(0, |set, lane| set | u64::from(holds(lane)) << lane)
}

/// The lane that `v_readfirstlane_b32` reads.
pub const fn first(exec: u64) -> usize {
    exec.trailing_zeros() as usize % LANES
}

/// Every lane of each quad that has a lane in `mask`.
pub const fn whole_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 15
}

/// What a lane of a DPP operation takes as its first source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DppSource {
    Lane(usize),
    Zero,
    /// The lane keeps its old result.
    Disabled,
}

impl Dpp {
    pub fn source(self, lane: usize, exec: u64) -> DppSource {
        if self.row_mask >> (lane / 16) & 1 == 0 || self.bank_mask >> (lane / 4 % 4) & 1 == 0 {
            return DppSource::Disabled;
        }
        match self.source_lane(lane).filter(|&source| is_active(exec, source)) {
            Some(source) => DppSource::Lane(source),
            None if self.bound_control => DppSource::Zero,
            None => DppSource::Disabled,
        }
    }

    fn source_lane(self, lane: usize) -> Option<usize> {
        let control = usize::from(self.control);
        let (row, column, distance) = (lane & !15, lane & 15, control & 15);
        match control {
            0..=0xff => Some(quad_permutation(control, lane)),
            0x101..=0x10f => (column + distance < 16).then_some(lane + distance),
            0x111..=0x11f => column.checked_sub(distance).map(|column| row + column),
            0x121..=0x12f => Some(row + (column + 16 - distance) % 16),
            0x130 => (lane + 1 < LANES).then_some(lane + 1),
            0x134 => Some((lane + 1) % LANES),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + LANES - 1) % LANES),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            _ => None,
        }
    }
}

fn quad_permutation(selectors: usize, lane: usize) -> usize {
    lane & !3 | selectors >> (2 * (lane % 4)) & 3
}

/// The lane that `ds_swizzle_b32` reads. One that is inactive gives 0.
pub fn swizzle_source(pattern: u16, lane: usize) -> usize {
    let pattern = usize::from(pattern);
    let (half, within, mask) = (lane & 32, lane & 31, pattern & 31);
    match pattern {
        0..0x8000 => half | (within & mask | pattern >> 5 & 31) ^ (pattern >> 10 & 31),
        0x8000..0xc000 => quad_permutation(pattern, lane),
        0xc000..0xe000 => {
            let distance = pattern >> 5 & 31;
            let rotated =
                if pattern >> 10 & 1 == 1 { within + 32 - distance } else { within + distance };
            half | within & mask | rotated & !mask & 31
        }
        _ => {
            let reversed = usize::from((within as u8).reverse_bits() >> 3);
            half | reversed >> mask.count_ones() | within & mask
        }
    }
}

/// The lane that a byte address of `ds_permute_b32` or `ds_bpermute_b32` names.
///
/// A backward permute gives 0 where that lane is inactive. In a forward one the highest lane that
/// sends a value wins, and a lane that is sent none gets 0.
pub const fn permute_lane(address: u32) -> usize {
    address as usize / 4 % LANES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_shift_stops_at_the_row_and_at_inactive_lanes() {
        let shift = Dpp { control: 0x111, row_mask: 7, bank_mask: 15, bound_control: true };
        assert_eq!(shift.source(17, !0), DppSource::Lane(16));
        assert_eq!(shift.source(16, !0), DppSource::Zero);
        assert_eq!(shift.source(1, !1), DppSource::Zero);
        assert_eq!(shift.source(49, !0), DppSource::Disabled);
    }

    #[test]
    fn swizzles_stay_within_a_half() {
        assert_eq!(swizzle_source(0x041f, 34), 35);
        assert_eq!(swizzle_source(0x801b, 4), 7);
    }

    #[test]
    fn whole_quads_fill_up() {
        assert_eq!(whole_quads(0x8000_0000_0000_0120), 0xf000_0000_0000_0ff0);
    }
}
