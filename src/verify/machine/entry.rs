//! What the hardware and the driver give a function besides its arguments.

use super::Machine;
use super::callable::WORK_ITEM_IDS;
use crate::abi::{Convention, Source, SystemValue};
use crate::isa::{Operand, Os, Register};
use crate::sim::wave::{Wave, mode, scratch};
use crate::sim::world::{Space, World, layout};

impl Machine<'_> {
    /// What the function finds in registers besides its arguments. A callable function has all
    /// three work-item ids in the register of the first.
    pub(in crate::verify) fn system_registers(&self) -> Vec<(SystemValue, Register)> {
        match (self.resources(), self.os()) {
            (None, _) => {
                let sgpr = |value: SystemValue| {
                    Some((value, Register::sgpr(value.callable_sgpr()? as u16)))
                };
                let ids = (SystemValue::WorkItemX, WORK_ITEM_IDS);
                SystemValue::ALL.into_iter().filter_map(sgpr).chain([ids]).collect()
            }
            _ if self.interface.convention.is_shader() => Vec::new(),
            (Some(resources), Os::Hsa | Os::Mesa) => {
                resources.system_registers(resources.user_values())
            }
            (Some(resources), Os::Pal | Os::None) => {
                resources.system_registers(self.interface.enabled)
            }
        }
    }

    /// The MODE register on entry.
    pub(in crate::verify) fn mode(&self) -> u32 {
        // LLVM's objects for Mesa leave the mode of a graphics stage to the driver.
        let may_leave_it = matches!(self.os(), Os::Mesa | Os::None)
            && !matches!(self.interface.convention, Convention::Kernel | Convention::Compute);
        let stated = self.config.as_ref().map(|config| mode::of_resources(config.rsrc1));
        stated
            .filter(|&mode| mode != 0 || !may_leave_it)
            .unwrap_or_else(|| mode::of_float_mode(self.interface.float_mode))
    }

    /// Puts the wave's offset and the scratch descriptor where this system's prologue finds them.
    pub(super) fn describe_scratch(&self, wave: &mut Wave, world: &mut World) {
        let interface = &self.interface;
        if let Some(Source::Fixed(register)) =
            interface.system_source(SystemValue::ScratchOffset, 0)
        {
            wave.set_scalar(
                Operand::Register(register, 1),
                scratch::wave_offset(wave.index).into(),
            );
        }
        let is_compute = interface.convention == Convention::Compute;
        let table = match self.os() {
            Os::Pal => {
                let low =
                    wave.scalar(Operand::sgpr(if interface.is_merged_stage() { 8 } else { 0 }, 1));
                (layout::CODE >> 32 << 32 | low & !3) + if is_compute { 16 } else { 0 }
            }
            Os::Mesa if is_compute => {
                return wave
                    .scalars_mut(Operand::sgpr(0, 2))
                    .copy_from_slice(&scratch::DESCRIPTOR[..2]);
            }
            Os::Mesa => layout::DRIVER_TABLE,
            Os::Hsa | Os::None => return,
        };
        let bytes = scratch::DESCRIPTOR.iter().flat_map(|dword| dword.to_le_bytes()).collect();
        world.memory_mut(Space::Global).map(table, bytes);
    }
}
