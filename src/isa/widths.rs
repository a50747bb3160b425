//! How many registers an operand takes, where the modifiers or the processor decide.

use super::{Feature, Format, ImageOperation, Instruction, Modifiers, Opcode, Target, Type};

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

    /// Whether the hardware checks its data against the wave's VGPRs as if it were not packed:
    /// Stoney does so for d16 stores and gathers, and GFX9 for d16 gathers.
    pub fn is_miscounted(self, modifiers: &Modifiers, target: Target) -> bool {
        modifiers.d16
            && match self.info().image.map(|image| image.operation) {
                Some(ImageOperation::Store) => target.has(Feature::ImageD16Bug),
                Some(ImageOperation::Gather4) => !target.has(Feature::UnpackedD16),
                _ => false,
            }
    }
}

impl Instruction {
    /// How far [`Self::miscounted_vgprs`] can exceed the registers that the instruction names.
    pub const MOST_MISCOUNTED_VGPRS: u32 = 2;

    /// The VGPRs that a wave needs for the hardware to run this, if it miscounts them.
    pub fn miscounted_vgprs(&self, target: Target) -> Option<u32> {
        let (data, components) = match self.defs[..] {
            _ if !self.opcode.is_miscounted(&self.modifiers, target) => return None,
            [gathered] => (gathered, 4 + u32::from(self.modifiers.tfe || self.modifiers.lwe)),
            _ => (self.sources[3], self.modifiers.dmask.count_ones()),
        };
        Some(u32::from(data.register()?.number()) + components)
    }
}
