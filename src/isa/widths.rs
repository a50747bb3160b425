//! How many registers an operand takes, where the modifiers or the processor decide.

use super::{Feature, Format, ImageOperation, Modifiers, Opcode, Target, Type};

impl Opcode {
    /// The number of registers in def `index`.
    pub fn def_dwords(self, index: usize, modifiers: &Modifiers, target: Target) -> u8 {
        let status = u8::from(modifiers.tfe || modifiers.lwe);
        match self.info().defs[index].ty {
            Type::Variable => self.data_dwords(modifiers, target) + status,
            ty => ty.dwords() + status,
        }
    }

    /// The number of registers in source `index`; `None` for an image's address, whose length
    /// depends on the image.
    pub fn source_dwords(
        self,
        index: usize,
        modifiers: &Modifiers,
        has_scalar_address: bool,
        target: Target,
    ) -> Option<u8> {
        let info = self.info();
        Some(match (info.sources[index].ty, info.format, index) {
            (Type::Variable, Format::Mimg, 0) => return None,
            (Type::Variable, Format::Global, 0) => 2 - u8::from(has_scalar_address),
            (Type::Variable, _, 0) => u8::from(modifiers.offen) + u8::from(modifiers.idxen),
            (Type::Variable, ..) => self.data_dwords(modifiers, target),
            (ty, ..) => ty.dwords(),
        })
    }

    /// The registers of an image's data, or of a buffer's 16-bit components.
    fn data_dwords(self, modifiers: &Modifiers, target: Target) -> u8 {
        let info = self.info();
        let (components, d16) = match (info.memory, info.image.map(|image| image.operation)) {
            (Some(access), _) => (access.components, true),
            (_, Some(ImageOperation::Gather4)) => (4, modifiers.d16),
            _ => (modifiers.dmask.count_ones().max(1) as u8, modifiers.d16),
        };
        if d16 && !target.has(Feature::UnpackedD16) { components.div_ceil(2) } else { components }
    }
}
