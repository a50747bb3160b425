//! The operands that an instruction reads earlier or later than the hardware's interlocks expect.

use super::{Format, Instruction, Opcode, Operand, RegisterField, Target};

impl Instruction {
    /// The field that `s_getreg` reads or `s_setreg` writes.
    pub fn register_field(&self) -> Option<RegisterField> {
        use Opcode::*;
        matches!(self.opcode, s_getreg_b32 | s_setreg_b32 | s_setreg_imm32_b32)
            .then(|| RegisterField::from_simm16(self.modifiers.simm16))
    }

    /// Whether it misses a write of M0 by the scalar instruction just before it.
    pub fn reads_m0_early(&self, target: Target) -> bool {
        use Opcode::*;
        let modifiers = &self.modifiers;
        match self.opcode {
            s_sendmsg | s_sendmsghalt | s_ttracedata => true,
            s_movrels_b32 | s_movrels_b64 | s_movreld_b32 | s_movreld_b64 => target.is_gfx9(),
            _ => modifiers.gds || target.is_gfx9() && (modifiers.lds || self.info().interpolation),
        }
    }

    /// The data of a store of more than 64 bits, which it still reads during the next instruction.
    /// A buffer store whose offset is in an SGPR has read it in time.
    pub fn late_data(&self) -> Option<Operand> {
        let info = self.info();
        let data = match info.format {
            _ if !info.effect => return None,
            Format::Mubuf | Format::Mtbuf if self.sources.get(2)?.register().is_none() => 3,
            Format::Flat | Format::Global | Format::Scratch => 2,
            _ => return None,
        };
        self.sources.get(data).copied().filter(|data| data.indices().len() > 2)
    }

    /// Whether it goes through the sampler. Its results may be written out of order with those of
    /// the vector loads that do not, though `vmcnt` counts them all in order.
    pub fn is_sampled(&self) -> bool {
        self.info().image.is_some_and(|image| image.operation.takes_sampler())
    }

    /// Whether it is a global wave sync, which `s_waitcnt 0` has to follow at once.
    pub fn synchronizes_waves(&self) -> bool {
        use Opcode::*;
        matches!(
            self.opcode,
            ds_gws_init
                | ds_gws_barrier
                | ds_gws_sema_v
                | ds_gws_sema_br
                | ds_gws_sema_p
                | ds_gws_sema_release_all
        )
    }
}
