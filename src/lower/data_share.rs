//! The counters and semaphores of LDS and GDS.

use smallvec::smallvec;

use super::{Lowered, Lowering, Parts};
use crate::abi::Convention;
use crate::flat::{Memory, Regions, Value, Values};
use crate::ir::{self, AddressSpace, DataShareIntrinsic};
use crate::isa::{Modifiers, Opcode, RegisterField};
use crate::semantics::Generic;

/// The bit of the trap status register that reports a lost wave synchronisation.
const MEMORY_VIOLATION: RegisterField = RegisterField { register: 3, first: 8, bits: 1 };

impl Lowering<'_> {
    pub fn data_share(
        &mut self,
        intrinsic: DataShareIntrinsic,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        use DataShareIntrinsic::*;
        let opcode = match intrinsic {
            Append => return self.counter(Opcode::ds_append, operands[0]),
            Consume => return self.counter(Opcode::ds_consume, operands[0]),
            OrderedAdd | OrderedSwap => {
                return self.ordered_count(intrinsic == OrderedSwap, operands);
            }
            GwsInit => Opcode::ds_gws_init,
            GwsBarrier => Opcode::ds_gws_barrier,
            GwsSemaV => Opcode::ds_gws_sema_v,
            GwsSemaBr => Opcode::ds_gws_sema_br,
            GwsSemaP => Opcode::ds_gws_sema_p,
            GwsSemaReleaseAll => Opcode::ds_gws_sema_release_all,
        };
        self.synchronize_waves(opcode, operands)?;
        Ok(Parts::new())
    }

    /// `value` as a uniform part and a constant that fits an offset field.
    fn split_offset(&mut self, value: Value) -> (Value, i32) {
        let (base, offset) = match (self.bits(value), self.matches_constant(Generic::Add, value)) {
            (Some(offset @ ..=0xffff), _) => (self.dword(0), offset),
            (_, Some((base, offset @ ..=0xffff))) => (base, offset),
            _ => (value, 0),
        };
        (self.make_uniform(base), offset as i32)
    }

    fn counter(&mut self, opcode: Opcode, pointer: ir::Value) -> Lowered<Parts> {
        let gds = self.space_of(pointer) == AddressSpace::REGION;
        let address = self.scalar(pointer)?;
        let (m0, offset) = self.split_offset(address);
        let memory = Memory::barrier(if gds { Regions::GDS } else { Regions::LOCAL });
        let modifiers = Modifiers { gds, offset, ..Modifiers::default() };
        Ok(smallvec![self.native(opcode, modifiers, &[&[m0]], 1, memory)[0]])
    }

    fn ordered_count(&mut self, is_swap: bool, operands: &[ir::Value]) -> Lowered<Parts> {
        let [index, release, done] = [5, 6, 7].map(|it| self.immediate(operands[it]) as i32);
        let stage = match self.entry.convention {
            Convention::Pixel => 1,
            Convention::Vertex => 2,
            Convention::Geometry => 3,
            Convention::Hull | Convention::Local | Convention::Export => {
                return Err(self.refuse("this stage has no ordered counters"));
            }
            _ => 0,
        };
        if !(0..64).contains(&index) || done > release {
            return Err(
                self.refuse("the index is at most 63, and a wave that is done also releases")
            );
        }
        let offset = index << 2 | (release | done << 1 | stage << 2 | i32::from(is_swap) << 4) << 8;
        let (address, value) = (self.scalar(operands[0])?, self.scalar(operands[1])?);
        let m0 = self.make_uniform(address);
        let modifiers = Modifiers { gds: true, offset, ..Modifiers::default() };
        let memory = Memory::barrier(Regions::GDS | Regions::OUTSIDE);
        Ok(smallvec![
            self.native(Opcode::ds_ordered_count, modifiers, &[&[value], &[m0]], 1, memory)[0]
        ])
    }

    fn synchronize_waves(&mut self, opcode: Opcode, operands: &[ir::Value]) -> Lowered<()> {
        let mut values: Values =
            operands.iter().map(|&it| self.scalar(it)).collect::<Result<_, _>>()?;
        let last = values.len() - 1;
        let (resource, offset) = self.split_offset(values[last]);
        values[last] = self.shl(resource, 16);
        let sources: Vec<&[Value]> = values.chunks(1).collect();
        let memory = Memory::barrier(Regions::all());
        let request = |cx: &mut Self| {
            let modifiers = Modifiers { gds: true, offset, ..Modifiers::default() };
            cx.native(opcode, modifiers, &sources, 0, memory);
        };
        if self.target().is_gfx9() {
            request(self);
            return Ok(());
        }
        // GFX8 does not repeat a request that was lost when the wave was switched out.
        self.repeat(&[], |cx, _| {
            let (field, zero) = (MEMORY_VIOLATION.to_modifiers(), cx.dword(0));
            cx.native(Opcode::s_setreg_imm32_b32, field, &[&[zero]], 0, memory);
            request(cx);
            let lost = cx.native(Opcode::s_getreg_b32, field, &[], 1, memory)[0];
            Ok((Values::new(), cx.unequal(lost, 0)))
        })?;
        Ok(())
    }
}
