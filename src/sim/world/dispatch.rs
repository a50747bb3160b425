//! What the HSA runtime puts in memory for a kernel.

use super::{Memory, layout};

/// The size of the hidden arguments in code objects of versions 5 and 6.
pub const HIDDEN_BYTES: usize = 256;

/// The shape of a launch. Sizes count work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub size: [u32; 3],
    pub group_size: [u32; 3],
}

impl Grid {
    pub fn group_counts(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.size[axis] / self.group_size[axis])
    }

    /// The number of work-items in a group.
    pub fn group_items(&self) -> usize {
        self.group_size.iter().map(|&size| size as usize).product()
    }

    /// The coordinates of a work-item in its group.
    pub fn item_id(&self, item: usize) -> [u32; 3] {
        let ([width, height, _], item) = (self.group_size, item as u32);
        [item % width, item / width % height, item / width / height]
    }

    /// Maps the dispatch packet and the queue.
    pub fn map_packet(&self, global: &mut Memory) {
        let mut packet = vec![0; 64];
        put(&mut packet, 2, &self.dimensions().to_le_bytes());
        for axis in 0..3 {
            put(&mut packet, 4 + 2 * axis, &(self.group_size[axis] as u16).to_le_bytes());
            put(&mut packet, 12 + 4 * axis, &self.size[axis].to_le_bytes());
        }
        put(&mut packet, 40, &layout::KERNEL_ARGUMENTS.to_le_bytes());
        global.map(layout::DISPATCH_PACKET, packet);

        let mut queue = vec![0; 256];
        put(&mut queue, 0x40, &layout::LOCAL_APERTURE.to_le_bytes());
        put(&mut queue, 0x44, &layout::PRIVATE_APERTURE.to_le_bytes());
        global.map(layout::QUEUE, queue);
    }

    /// The hidden arguments, which follow a kernel's own at the next multiple of 8 bytes.
    pub fn hidden_arguments(&self) -> [u8; HIDDEN_BYTES] {
        let mut hidden = [0; HIDDEN_BYTES];
        for (axis, count) in self.group_counts().into_iter().enumerate() {
            put(&mut hidden, 4 * axis, &count.to_le_bytes());
            put(&mut hidden, 12 + 2 * axis, &(self.group_size[axis] as u16).to_le_bytes());
        }
        put(&mut hidden, 64, &self.dimensions().to_le_bytes());
        put(&mut hidden, 192, &layout::PRIVATE_APERTURE.to_le_bytes());
        put(&mut hidden, 196, &layout::LOCAL_APERTURE.to_le_bytes());
        put(&mut hidden, 200, &layout::QUEUE.to_le_bytes());
        hidden
    }

    fn dimensions(&self) -> u16 {
        self.size.iter().rposition(|&size| size > 1).map_or(1, |axis| axis as u16 + 1)
    }
}

fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..][..value.len()].copy_from_slice(value);
}
