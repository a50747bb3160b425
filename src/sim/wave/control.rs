//! Branches, messages, exports, and the scalar instructions that touch hidden state.

use super::waits::Queue;
use super::{Cause, Simulator, Status, Step, Wave};
use crate::isa::{Instruction, Opcode, Operand, RegisterField, Wait};
use crate::sim::world::lanes::LANES;
use crate::sim::world::{Export, Message, layout};

const MEMORY_BASES_REGISTER: u16 = 15;
const DEBUG_TRAP: u16 = 3;

impl Simulator<'_> {
    pub(super) fn control(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        use Opcode::*;
        let immediate = inst.modifiers.simm16;
        match inst.opcode {
            _ if inst.info().branch && is_taken(wave, inst.opcode) => {
                wave.pc = wave.pc.wrapping_add_signed(4 * i64::from(immediate.cast_signed()));
            }
            s_endpgm => wave.status = Status::Ended,
            s_barrier => wave.status = Status::AtBarrier,
            s_waitcnt => wave.waits.wait(Wait::from_simm16(immediate, self.target)),
            s_set_gpr_idx_off => wave.indexes_vgprs = false,
            s_trap if immediate != DEBUG_TRAP => return Err(Cause::Trap.into()),
            s_sendmsg | s_sendmsghalt => self.world.trace.messages.push(Message {
                wave: wave.index,
                message: immediate,
                m0: wave.scalar(Operand::M0) as u32,
                halt: inst.opcode == s_sendmsghalt,
            }),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn scalar(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        use Opcode::*;
        let source = inst.sources.first().map_or(0, |&source| wave.scalar(source));
        let immediate = inst.modifiers.simm16;
        match inst.opcode {
            s_getpc_b64 => wave.set_scalar(inst.defs[0], wave.pc),
            s_setpc_b64 => wave.pc = source,
            s_swappc_b64 => {
                wave.set_scalar(inst.defs[0], wave.pc);
                wave.pc = source;
            }
            s_getreg_b32 => {
                let field = RegisterField::from_simm16(immediate);
                let value = match field.register {
                    RegisterField::MODE => wave.mode,
                    MEMORY_BASES_REGISTER => {
                        layout::LOCAL_APERTURE | layout::PRIVATE_APERTURE >> 16
                    }
                    _ => return Err(Cause::Unsupported("this hardware register").into()),
                };
                wave.set_scalar(inst.defs[0], ((value & field.mask()) >> field.first).into());
            }
            s_setreg_b32 | s_setreg_imm32_b32 => match RegisterField::from_simm16(immediate) {
                field if field.register == RegisterField::MODE => {
                    let mask = field.mask();
                    wave.mode = wave.mode & !mask | (source as u32) << field.first & mask;
                }
                _ => return Err(Cause::Unsupported("this hardware register").into()),
            },
            s_set_gpr_idx_on => {
                let kept = wave.scalar(Operand::M0) & !0xf0ff;
                wave.set_scalar(
                    Operand::M0,
                    kept | source & 0xff | u64::from(immediate & 15) << 12,
                );
                wave.indexes_vgprs = true;
            }
            s_set_gpr_idx_idx => {
                wave.set_scalar(Operand::M0, wave.scalar(Operand::M0) & !0xff | source & 0xff);
            }
            _ => self.scalar_alu(wave, inst)?,
        }
        Ok(())
    }

    pub(super) fn export(&mut self, wave: &mut Wave, inst: &Instruction) {
        let modifiers = &inst.modifiers;
        let mut values = Box::new([[0; LANES]; 4]);
        let mut enabled = 0;
        for (index, &source) in inst.sources.iter().enumerate() {
            if let [register] = wave.vectors(source) {
                values[index] = *register;
                enabled |= if modifiers.compressed { 3 << (2 * index) } else { 1 << index };
            }
        }
        self.world.trace.exports.push(Export {
            wave: wave.index,
            exec: wave.exec(),
            target: modifiers.export_target,
            enabled,
            compressed: modifiers.compressed,
            done: modifiers.done,
            valid_mask: modifiers.valid_mask,
            values,
        });
        let queue = match modifiers.export_target {
            12..16 => Queue::PositionExport,
            32.. => Queue::ParameterExport,
            _ => Queue::ColorExport,
        };
        wave.waits.issue(queue, &inst.sources);
    }
}

fn is_taken(wave: &Wave, branch: Opcode) -> bool {
    use Opcode::*;
    match branch {
        s_cbranch_scc0 => wave.scalar(Operand::SCC) == 0,
        s_cbranch_scc1 => wave.scalar(Operand::SCC) != 0,
        s_cbranch_vccz => wave.scalar(Operand::VCC) == 0,
        s_cbranch_vccnz => wave.scalar(Operand::VCC) != 0,
        s_cbranch_execz => wave.exec() == 0,
        s_cbranch_execnz => wave.exec() != 0,
        _ => true,
    }
}
