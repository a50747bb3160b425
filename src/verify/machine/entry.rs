//! What the hardware and the driver give a kernel or shader besides its arguments.

use super::Machine;
use crate::abi::{Convention, Source, SystemValue};
use crate::isa::{Operand, Os};
use crate::sim::launch::{Group, Resources};
use crate::sim::wave::{Wave, mode, scratch};
use crate::sim::world::{Space, World, layout};

impl Machine<'_> {
    pub(super) fn kernel_wave(&self, group: &Group, resources: Resources, index: usize) -> Wave {
        let user_values = match self.os() {
            Os::Hsa | Os::Mesa => resources.user_values(),
            Os::Pal | Os::None => self.interface.enabled,
        };
        group.kernel_wave(self.entry, resources, user_values, index)
    }

    pub(super) fn shader_wave(&self, resources: Resources, index: usize) -> Wave {
        // Mesa's objects leave the mode of a graphics stage to the driver.
        let mode = match self.os() == Os::Pal || self.interface.convention == Convention::Compute {
            true => mode::of_resources(resources.0.rsrc1),
            false => mode::of_float_mode(self.interface.float_mode),
        };
        let mut wave = Wave::new(index, self.entry.address, mode, resources.vgprs());
        if self.os() == Os::Mesa {
            wave.set_scalar(Operand::sgpr(0, 2), layout::DRIVER_TABLE);
        }
        wave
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
