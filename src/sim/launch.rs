//! The state in which the hardware starts the waves of a kernel or shader.

use super::wave::{Entry, Extent, Limits, Wave, mode, scratch};
use super::world::dispatch::Grid;
use super::world::lanes::LANES;
use super::world::layout;
use crate::abi::{Bank, SystemValue, SystemValues};
use crate::emit::Config;
use crate::isa::{Operand, Register};

/// The user SGPRs, in the order of their bits in a kernel descriptor.
const USER_SGPRS: [SystemValue; 6] = [
    SystemValue::ScratchDescriptor,
    SystemValue::DispatchPointer,
    SystemValue::QueuePointer,
    SystemValue::ArgumentPointer,
    SystemValue::DispatchId,
    SystemValue::FlatScratchInit,
];
const USES_DYNAMIC_STACK: u32 = 1 << 11;

/// The fields of a program's resource registers.
#[derive(Clone, Copy)]
pub struct Resources<'a>(pub &'a Config);

impl Resources<'_> {
    pub fn vgprs(self) -> u32 {
        4 * (1 + (self.0.rsrc1 & 63))
    }

    pub fn user_sgprs(self) -> u32 {
        self.0.rsrc2 >> 1 & 31
    }

    pub fn has_scratch(self) -> bool {
        self.0.rsrc2 & 1 == 1
    }

    /// The user SGPRs that a kernel descriptor asks for.
    pub fn user_values(self) -> SystemValues {
        let properties = self.0.properties;
        USER_SGPRS
            .into_iter()
            .zip(0..)
            .filter_map(|(value, bit)| (properties >> bit & 1 == 1).then_some(value))
            .collect()
    }

    /// The limits of a launch in which no argument points into LDS or private memory.
    pub fn limits(self, steps: u64) -> Limits {
        let private = match self.0.properties & USES_DYNAMIC_STACK {
            _ if !self.has_scratch() => 0,
            0 => self.0.scratch_bytes,
            _ => layout::CALLER_PRIVATE.max(self.0.scratch_bytes),
        };
        Limits {
            sgprs: 8 * (1 + (self.0.rsrc1 >> 6 & 15)),
            local: Extent { own: self.0.lds_bytes, callers: None },
            private: Extent { own: private, callers: None },
            steps,
            exit: None,
        }
    }
}

/// One work-group of a launch.
#[derive(Clone, Copy)]
pub struct Group {
    pub grid: Grid,
    pub id: [u32; 3],
}

impl Group {
    pub fn wave_count(&self) -> usize {
        self.grid.group_items().div_ceil(LANES)
    }

    /// The lanes of a wave that have a work-item.
    pub fn exec(&self, wave: usize) -> u64 {
        u64::MAX >> (LANES * (wave + 1)).saturating_sub(self.grid.group_items())
    }

    /// A wave of a kernel, with `user_values` in its user SGPRs.
    pub fn kernel_wave(
        &self,
        entry: &Entry,
        resources: Resources,
        user_values: SystemValues,
        index: usize,
    ) -> Wave {
        let rsrc2 = resources.0.rsrc2;
        let mode = mode::of_resources(resources.0.rsrc1);
        let mut wave = Wave::new(index, entry.address, mode, resources.vgprs());
        wave.set_exec(self.exec(index));
        for value in user_values.iter().filter(|value| value.is_user_sgpr()) {
            let first = user_values.launch_register(value);
            if u32::from(first.number()) + value.dwords() <= resources.user_sgprs() {
                self.provide(&mut wave, value, first, entry.is_gfx9);
            }
        }
        let mut next = Register::sgpr(resources.user_sgprs() as u16);
        for (value, bit) in SystemValue::WORK_GROUP.into_iter().zip(7..) {
            if rsrc2 >> bit & 1 == 1 {
                self.provide(&mut wave, value, next, entry.is_gfx9);
                next = next.offset(1);
            }
        }
        if resources.has_scratch() {
            // The work-group's info comes before it.
            let register = next.offset((rsrc2 >> 10 & 1) as u16);
            self.provide(&mut wave, SystemValue::ScratchOffset, register, entry.is_gfx9);
        }
        for (value, axis) in SystemValue::WORK_ITEM.into_iter().zip(0..=(rsrc2 >> 11 & 3) as u16) {
            self.provide(&mut wave, value, Register::vgpr(axis), entry.is_gfx9);
        }
        wave
    }

    /// Puts a system value, as a kernel gets it, in the registers from `first` on.
    pub fn provide(&self, wave: &mut Wave, value: SystemValue, first: Register, is_gfx9: bool) {
        use SystemValue::*;
        let operand = Operand::Register(first, value.dwords() as u8);
        let axis = |among: [SystemValue; 3]| among.iter().take_while(|&&it| it != value).count();
        if value.bank() == Bank::Vgpr {
            let (axis, first_item) = (axis(SystemValue::WORK_ITEM), wave.item(0));
            wave.vectors_mut(operand)[0] =
                std::array::from_fn(|lane| self.grid.item_id(first_item + lane)[axis]);
            return;
        }
        let bits = match value {
            ScratchDescriptor => {
                return wave.scalars_mut(operand).copy_from_slice(&scratch::DESCRIPTOR);
            }
            DispatchPointer => layout::DISPATCH_PACKET,
            QueuePointer => layout::QUEUE,
            ArgumentPointer => layout::KERNEL_ARGUMENTS,
            FlatScratchInit if is_gfx9 => layout::SCRATCH,
            // An offset, and the size in each lane.
            FlatScratchInit => u64::from(layout::CALLER_PRIVATE) << 32,
            WorkGroupX | WorkGroupY | WorkGroupZ => self.id[axis(SystemValue::WORK_GROUP)].into(),
            ScratchOffset => scratch::wave_offset(wave.index).into(),
            _ => 0,
        };
        wave.set_scalar(operand, bits);
    }
}
