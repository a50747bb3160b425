//! Buffer descriptors: addresses, swizzling and range checks.

use super::format::Format;

/// The fields of a buffer descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub base: u64,
    pub stride: u32,
    pub records: u32,
    /// Swizzling interleaves the dwords of this many records.
    pub index_stride: Option<u32>,
    /// Adds the lane's number to the index, as scratch memory does.
    pub add_lane: bool,
    pub format: Format,
}

/// Where in its buffer one lane's access lies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub index: Option<u32>,
    /// The sum of the vector and immediate offsets, which wraps.
    pub offset: u32,
    /// Takes no part in the range check or in swizzling.
    pub scalar_offset: u32,
    pub lane: usize,
}

impl Descriptor {
    pub fn decode(words: [u32; 4]) -> Self {
        Self {
            base: u64::from(words[0]) | u64::from(words[1] & 0xffff) << 32,
            stride: words[1] >> 16 & 0x3fff,
            records: words[2],
            index_stride: (words[1] >> 31 == 1).then_some(8 << (words[3] >> 21 & 3)),
            add_lane: words[3] >> 23 & 1 == 1,
            format: Format::of_descriptor(words[3]),
        }
    }

    /// A linear buffer, far from all others. One in eight is short, so that range checks matter.
    pub(super) fn invented(random: u64) -> Self {
        let is_short = random.is_multiple_of(8);
        Self {
            base: 1 << 62 | random >> 42 << 40,
            stride: 64 + 16 * (random >> 8 & 3) as u32,
            records: if is_short { 16 + 16 * (random >> 16 & 31) as u32 } else { !15 },
            index_stride: None,
            add_lane: false,
            format: Format::invented((random >> 24) as u8),
        }
    }

    /// The address of the part of an access that starts `byte` bytes into it, if it is in range.
    ///
    /// An untyped access is located dword by dword; a formatted or atomic one as a whole.
    #[inline]
    pub fn locate(&self, position: Position, byte: u32) -> Option<u64> {
        let offset = position.offset.wrapping_add(byte);
        let in_range = match position.index {
            _ if self.add_lane => true,
            Some(index) if self.stride != 0 => index < self.records,
            _ => offset < self.records,
        };
        let lane = if self.add_lane { position.lane as u64 } else { 0 };
        let index = u64::from(position.index.unwrap_or(0)) + lane;
        let (offset, stride) = (u64::from(offset), u64::from(self.stride));
        let within = match self.index_stride.map(u64::from) {
            Some(group) => {
                (index / group * stride + (offset & !3)) * group + index % group * 4 + offset % 4
            }
            None => index * stride + offset,
        };
        in_range.then_some(self.base + u64::from(position.scalar_offset) + within)
    }

    /// The address of the dword that a scalar load reads at `offset`, if it is in range.
    pub fn locate_scalar(&self, offset: u64) -> Option<u64> {
        (offset & !3 < u64::from(self.records)).then(|| (self.base + offset) & !3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_dword_is_checked_without_the_scalar_offset() {
        let descriptor = Descriptor::decode([0x1000, 0, 16, 0]);
        let position = Position { offset: 12, scalar_offset: 64, ..Position::default() };
        assert_eq!(descriptor.locate(position, 0), Some(0x104c));
        assert_eq!(descriptor.locate(position, 4), None);
    }

    #[test]
    fn a_structured_buffer_checks_the_index() {
        let descriptor = Descriptor::decode([0, 24 << 16, 3, 0]);
        let at = |index| Position { index: Some(index), offset: 8, ..Position::default() };
        assert_eq!(descriptor.locate(at(2), 0), Some(56));
        assert_eq!(descriptor.locate(at(3), 0), None);
    }

    #[test]
    fn scratch_interleaves_the_lanes() {
        let descriptor = Descriptor::decode([0, 1 << 31, 0, 0xe0_0000]);
        let position = Position { offset: 9, lane: 3, ..Position::default() };
        assert_eq!(descriptor.locate(position, 0), Some(2 * 256 + 3 * 4 + 1));
    }
}
