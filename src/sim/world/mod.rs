//! All that lies outside a wave, shared by the wave simulator and the IR interpreter.

pub mod atomic;
pub mod buffer;
mod content;
pub mod dispatch;
pub mod format;
pub mod image;
pub mod interpolation;
pub mod lanes;
pub mod layout;
mod memory;
mod trace;

pub use content::{Content, Palette, mix};
pub use memory::{Memory, OutOfBounds, differing_bytes};
pub use trace::{Access, AccessKind, Export, Message, Trace};

use buffer::Descriptor;
use image::Images;
use interpolation::Parameters;

/// One of the memories of a [`World`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Global,
    /// The LDS of the running work-group.
    Local,
    Gds,
    /// Addressed by [`layout::private_address`].
    Private,
    /// Addressed by [`image::Request::texel_address`].
    Image,
}

/// Two runs that start from clones of one world see the same values everywhere.
#[derive(Clone, Debug)]
pub struct World {
    memories: [Memory; 5],
    pub images: Images,
    pub parameters: Parameters,
    pub trace: Trace,
}

impl World {
    /// A world in which every address can be read, and holds a value made from `content`.
    pub fn generated(content: Content) -> Self {
        Self {
            memories: std::array::from_fn(|space| Memory::generated(content.derive(space as u64))),
            images: Images::new(content.derive(5)),
            parameters: Parameters::new(content.derive(6)),
            trace: Trace::default(),
        }
    }

    /// A world whose global memory is only what is mapped into it. The rest holds garbage.
    pub fn bounded() -> Self {
        let mut world = Self::generated(Content::GARBAGE);
        *world.memory_mut(Space::Global) = Memory::default();
        world
    }

    pub fn memory(&self, space: Space) -> &Memory {
        &self.memories[space as usize]
    }

    pub fn memory_mut(&mut self, space: Space) -> &mut Memory {
        &mut self.memories[space as usize]
    }

    /// The buffer that four dwords describe.
    ///
    /// Generated memory does not know which of its dwords are meant as descriptors. So there, one
    /// stands for a buffer of its own, unless it is a plain view of a [`layout`] address or of scratch.
    pub fn descriptor(&self, words: [u32; 4]) -> Descriptor {
        let literal = Descriptor::decode(words);
        match self.memory(Space::Global).content() {
            Some(content) if !is_literal(&literal) => Descriptor::invented(content.hash(words)),
            _ => literal,
        }
    }
}

/// Whether a descriptor is too regular to be made of random bits.
fn is_literal(descriptor: &Descriptor) -> bool {
    match (descriptor.base >> 32 == layout::SCRATCH >> 32, descriptor.index_stride) {
        (true, index_stride) => {
            descriptor.add_lane && index_stride == Some(64) && descriptor.stride == 0
        }
        (false, index_stride) => {
            layout::is_placed(descriptor.base) && !descriptor.add_lane && index_stride.is_none()
        }
    }
}
