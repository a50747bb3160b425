//! Plays the caller of a plain function, and checks that the function keeps the convention.

use super::Machine;
use crate::abi::Role;
use crate::isa::{Operand, Register, Target};
use crate::sim::launch::Group;
use crate::sim::wave::{Cause, Extent, Limits, Wave, scratch};
use crate::sim::world::lanes::{self, LANES};
use crate::sim::world::{Space, World, layout};

/// Each lane's stack pointer. The caller's frame lies below it.
pub(super) const STACK: u32 = 0x400;
/// Where a result goes that does not fit in registers.
pub(super) const RESULT_BUFFER: u32 = 2 * layout::CALLER_PRIVATE;
pub(super) const WORK_ITEM_IDS: Register = Register::vgpr(31);
const RETURN_ADDRESS: u64 = layout::CODE - 0x100;
const SGPRS: u16 = Register::FLAT_SCRATCH.0;

pub(super) fn limits(steps: u64) -> Limits {
    let all = Extent { own: 0, callers: Some(0) };
    Limits { sgprs: u32::MAX, local: all, private: all, steps, exit: Some(RETURN_ADDRESS) }
}

impl Machine<'_> {
    /// Turns the system values of a kernel into those of a callee.
    pub(super) fn call(&self, wave: &mut Wave, group: &Group) {
        let index = wave.index;
        let base = Operand::sgpr(0, 2);
        wave.set_scalar(base, wave.scalar(base) + u64::from(scratch::wave_offset(index)));
        wave.set_scalar(Operand::sgpr(30, 2), RETURN_ADDRESS);
        wave.set_scalar(Operand::sgpr(32, 1), u64::from(STACK) * LANES as u64);
        let flat_scratch = scratch::flat_scratch(index, self.program.target().is_gfx9());
        wave.set_scalar(Operand::Register(Register::FLAT_SCRATCH, 2), flat_scratch);
        wave.vectors_mut(Operand::Register(WORK_ITEM_IDS, 1))[0] = std::array::from_fn(|lane| {
            let [x, y, z] = group.grid.item_id(index * LANES + lane);
            x | y << 10 | z << 20
        });
        wave.leave_in_flight(&[Operand::vgpr(0, 32), Operand::sgpr(4, 26)]);
    }

    pub(super) fn check_return(
        &self,
        before: &Wave,
        after: &Wave,
        world: &World,
    ) -> Result<(), Cause> {
        let exec = before.exec();
        let changed = |what: String| Err(Cause::Convention(format!("{what} is not restored")));
        if after.exec() != exec {
            return changed("exec".to_owned());
        }
        let registers =
            (0..SGPRS).map(Register::sgpr).chain((0..Target::MAX_VGPRS as u16).map(Register::vgpr));
        for register in registers {
            let operand = Operand::Register(register, 1);
            after.check_arrived(operand)?;
            // The caller keeps values in the inactive lanes of every VGPR.
            let kept = match (self.interface.role(register), register.is_vgpr()) {
                (Role::Free, true) => !exec,
                (Role::Free, false) => 0,
                (_, true) => u64::MAX,
                (_, false) => 1,
            };
            if let Some(lane) = lanes::active(kept)
                .find(|&lane| before.lane(operand, lane) != after.lane(operand, lane))
            {
                return changed(if register.is_vgpr() {
                    format!("lane {lane} of {register}")
                } else {
                    register.to_string()
                });
            }
        }
        match world.memory(Space::Private).written().find(|&address| (address as u32) < STACK) {
            Some(address) => changed(format!("the caller's frame at {:#x}", address as u32)),
            None => Ok(()),
        }
    }
}
