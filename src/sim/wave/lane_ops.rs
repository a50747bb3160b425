//! The instructions whose result depends on the lane's number, or on other lanes.

use super::waits::Queue;
use super::{Cause, Simulator, Step, Wave};
use crate::isa::{Instruction, Opcode, Operand};
use crate::sim::world::Space;
use crate::sim::world::interpolation::Attribute;
use crate::sim::world::lanes::{self, LANES, Lanes, is_active};

impl Simulator<'_> {
    pub(super) fn vector(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        use Opcode::*;
        let source = |index: usize, lane| wave.lane(inst.sources[index], lane);
        let selected = || source(1, 0) as usize % LANES;
        match inst.opcode {
            v_nop => {}
            v_readfirstlane_b32 => {
                wave.set_scalar(inst.defs[0], source(0, lanes::first(wave.exec())))
            }
            v_readlane_b32 => wave.set_scalar(inst.defs[0], source(0, selected())),
            v_writelane_b32 => {
                write(wave, inst.defs[0], 1 << selected(), &[source(0, 0) as u32; LANES])
            }
            _ if inst.info().interpolation => self.interpolate(wave, inst)?,
            _ => self.vector_alu(wave, inst)?,
        }
        Ok(())
    }

    fn interpolate(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        use Opcode::*;
        let modifiers = &inst.modifiers;
        if modifiers.clamp || modifiers.neg | modifiers.abs != 0 {
            return Err(Cause::Unsupported("modifiers on interpolation").into());
        }
        let (parameters, high) = (&self.world.parameters, modifiers.op_sel & 1 == 1);
        let (attribute, channel) = (modifiers.attribute, modifiers.channel);
        let m0 = wave.scalar(Operand::M0) as u32;
        let kept = if inst.info().keeps_other_half(self.target) { 0xffff_0000 } else { 0 };
        let values = std::array::from_fn(|lane| {
            let at = Attribute { attribute, channel, m0, lane };
            let source = |index: usize| wave.lane(inst.sources[index], lane) as u32;
            match inst.opcode {
                v_interp_mov_f32 => parameters.flat(at, modifiers.parameter.into()),
                v_interp_p1_f32 => parameters.first(at, source(0)),
                v_interp_p2_f32 => parameters.second(at, source(1), source(0)),
                v_interp_p1ll_f16 | v_interp_p1lv_f16 => parameters.first_half(at, high, source(0)),
                _ => {
                    let old = wave.lane(inst.defs[0], lane) as u32;
                    old & kept | u32::from(parameters.second_half(at, high, source(1), source(0)))
                }
            }
        });
        write(wave, inst.defs[0], wave.exec(), &values);
        Ok(())
    }

    /// Swizzles, permutes and the append counters.
    pub(super) fn lds_without_address(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        use Opcode::*;
        let (exec, offset) = (wave.exec(), inst.modifiers.offset.cast_unsigned());
        let source = |index: usize, lane| wave.lane(inst.sources[index], lane) as u32;
        let if_active = |index, lane| if is_active(exec, lane) { source(index, lane) } else { 0 };
        let addressed = |lane| lanes::permute_lane(source(0, lane).wrapping_add(offset));
        let values = match inst.opcode {
            ds_swizzle_b32 => {
                std::array::from_fn(|lane| if_active(0, lanes::swizzle_source(offset as u16, lane)))
            }
            ds_bpermute_b32 => std::array::from_fn(|lane| if_active(1, addressed(lane))),
            ds_permute_b32 => {
                let mut values = [0; LANES];
                for lane in lanes::active(exec) {
                    values[addressed(lane)] = source(1, lane);
                }
                values
            }
            ds_append | ds_consume if !inst.modifiers.gds => {
                let address = u64::from(source(0, 0).wrapping_add(offset));
                let local = self.world.memory_mut(Space::Local);
                let old = local.load(address, 4).map_err(Cause::from)?;
                let count = i64::from(exec.count_ones());
                let change = if inst.opcode == ds_append { count } else { -count };
                local.store(address, 4, old.wrapping_add_signed(change)).map_err(Cause::from)?;
                [old as u32; LANES]
            }
            _ => return Err(Cause::Unsupported("global counters and wave sync").into()),
        };
        write(wave, inst.defs[0], exec, &values);
        wave.waits.issue(Queue::Lds, &inst.defs);
        Ok(())
    }
}

fn write(wave: &mut Wave, def: Operand, mask: u64, values: &Lanes) {
    if let [register] = wave.vectors_mut(def) {
        for lane in lanes::active(mask) {
            register[lane] = values[lane];
        }
    }
}
