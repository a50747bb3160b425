//! The state in which the hardware starts the waves of a kernel or shader.

use super::wave::{Extent, Limits, Wave, scratch};
use super::world::dispatch::Grid;
use super::world::lanes::LANES;
use super::world::layout;
use crate::abi::{Bank, SystemValue, SystemValues};
use crate::emit::Config;
use crate::isa::{Operand, Register, Target};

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

    /// The first register of each value that a kernel gets, with `user_values` in its user SGPRs.
    pub fn system_registers(self, user_values: SystemValues) -> Vec<(SystemValue, Register)> {
        let (rsrc2, user_sgprs) = (self.0.rsrc2, self.user_sgprs() as u16);
        let user = user_values
            .iter()
            .filter(|value| value.is_user_sgpr())
            .map(|value| (value, user_values.launch_register(value)));
        let fits = |&(value, first): &(SystemValue, Register)| {
            first.number() + value.dwords() as u16 <= user_sgprs
        };
        let groups =
            SystemValue::WORK_GROUP.into_iter().zip(7..).filter(|&(_, bit)| rsrc2 >> bit & 1 == 1);
        let groups = groups.map(|(value, _)| value).zip((user_sgprs..).map(Register::sgpr));
        // It follows the ids of the group, and the group's info.
        let offset = Register::sgpr(user_sgprs + (rsrc2 >> 7 & 15).count_ones() as u16);
        let offset = self.has_scratch().then_some((SystemValue::ScratchOffset, offset));
        let items = SystemValue::WORK_ITEM
            .into_iter()
            .zip((0..=(rsrc2 >> 11 & 3) as u16).map(Register::vgpr));
        user.filter(fits).chain(groups).chain(offset).chain(items).collect()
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

    /// Puts a system value, as a kernel gets it, in the registers from `first` on.
    pub fn provide(&self, wave: &mut Wave, value: SystemValue, first: Register, target: Target) {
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
            FlatScratchInit if target.is_gfx9() => layout::SCRATCH,
            // An offset, and the size in each lane.
            FlatScratchInit => u64::from(layout::CALLER_PRIVATE) << 32,
            WorkGroupX | WorkGroupY | WorkGroupZ => self.id[axis(SystemValue::WORK_GROUP)].into(),
            ScratchOffset => scratch::wave_offset(wave.index).into(),
            _ => 0,
        };
        wave.set_scalar(operand, bits);
    }
}
