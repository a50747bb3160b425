//! Makes and reads the description of a memory access.

use super::{Access, AccessKind};
use crate::isa::{self, MemoryOperation, Modifiers, Opcode};
use crate::semantics::Space;

impl Access {
    /// The place of `soffset` among the operands of a vector buffer access.
    pub const SOFFSET: usize = 5;

    /// The instruction of `space` that does what `description` says, if there is one.
    pub fn new(
        space: Space,
        description: isa::Memory,
        modifiers: Modifiers,
        align: u32,
    ) -> Option<Self> {
        let family = match space {
            Space::Global => isa::Space::Global,
            Space::Flat => isa::Space::Flat,
            Space::Scalar => isa::Space::Scalar,
            Space::ScalarBuffer => isa::Space::ScalarBuffer,
            _ if description.space == isa::Space::TypedBuffer => isa::Space::TypedBuffer,
            Space::Buffer | Space::Swizzled => isa::Space::Buffer,
            Space::Local | Space::LocalPair => isa::Space::Lds,
        };
        let kind = match description.operation {
            MemoryOperation::Load => AccessKind::Load,
            MemoryOperation::Store => AccessKind::Store,
            MemoryOperation::Atomic(_) => AccessKind::Atomic,
        };
        let opcode = Opcode::for_memory(isa::Memory { space: family, ..description })?;
        Some(Self { space, kind, opcode, modifiers, align })
    }

    /// A load or store of `bytes` bytes without conversion.
    pub fn plain(
        space: Space,
        operation: MemoryOperation,
        bytes: u32,
        modifiers: Modifiers,
        align: u32,
    ) -> Option<Self> {
        let description = isa::Memory::new(isa::Space::Buffer, operation, bytes.try_into().ok()?);
        Self::new(space, description, modifiers, align)
    }

    pub fn description(&self) -> isa::Memory {
        self.opcode.info().memory.expect("an access is a memory instruction")
    }

    /// The same access by the instruction that `description` names.
    pub fn described_as(&self, description: isa::Memory) -> Option<Self> {
        Self::new(self.space, description, self.modifiers, self.align)
    }

    /// The number of operands before the data.
    pub fn address_operands(&self) -> usize {
        match self.space {
            Space::ScalarBuffer => 5,
            Space::Buffer | Space::Swizzled => 6 + usize::from(self.modifiers.idxen),
            _ => 1 + usize::from(self.modifiers.gds),
        }
    }
}

/// The alignment of an address `offset` bytes after one that has alignment `align`.
pub fn alignment_at(align: u32, offset: u32) -> u32 {
    1 << (align | offset).trailing_zeros()
}
