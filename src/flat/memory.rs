//! What orders one effect after another.

use std::num::NonZeroU32;

bitflags::bitflags! {
    /// The kinds of state that an effect may touch.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Regions: u8 {
        /// Global memory, buffers and images.
        const GLOBAL = 1 << 0;
        const LOCAL = 1 << 1;
        const PRIVATE = 1 << 2;
        const GDS = 1 << 3;
        /// What lies outside the wave and is not memory: exports, messages, timers.
        const OUTSIDE = 1 << 4;
        /// The memory that other lanes can see.
        const SHARED = Self::GLOBAL.bits() | Self::LOCAL.bits() | Self::GDS.bits();
    }
}

/// The bytes of an access, from a base that means the same address throughout one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub base: u32,
    pub offset: i32,
    pub bytes: u32,
}

/// An effect's footprint. The default touches nothing, like a load of invariant memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    pub reads: Regions,
    pub writes: Regions,
    /// Volatile or atomic: it is never removed, and keeps its order with others of its kind.
    pub ordered: bool,
    /// Accesses to different objects never overlap.
    pub object: Option<NonZeroU32>,
    pub extent: Option<Extent>,
}

impl Memory {
    /// The footprint of an effect that writes anywhere in `regions`.
    pub fn writing(regions: Regions) -> Self {
        Self { writes: regions, ..Self::default() }
    }

    /// The footprint of an effect that nothing ordered, and no access to `regions`, may pass.
    pub fn barrier(regions: Regions) -> Self {
        Self { reads: regions, writes: regions, ordered: true, ..Self::default() }
    }

    /// Whether the effect is needed even if its results are not.
    pub fn has_side_effects(&self) -> bool {
        self.ordered || !self.writes.is_empty()
    }

    /// Whether two effects of one block must keep their order.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let overlap = self.writes.intersects(other.reads | other.writes)
            || other.writes.intersects(self.reads);
        (self.ordered && other.ordered) || (overlap && !self.is_apart_from(other))
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        let end = |extent: Extent| i64::from(extent.offset) + i64::from(extent.bytes);
        self.object.zip(other.object).is_some_and(|(a, b)| a != b)
            || self.extent.zip(other.extent).is_some_and(|(a, b)| {
                a.base == b.base && (end(a) <= b.offset.into() || end(b) <= a.offset.into())
            })
    }
}
