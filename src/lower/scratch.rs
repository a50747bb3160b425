//! Private memory: the frame and the scratch descriptor.

use smallvec::smallvec;

use super::memory::Place;
use super::{Lowered, Lowering, Parts};
use crate::abi::{Convention, MAX_SCRATCH_BYTES, Source, Symbol, SystemValue, WAVE_SIZE};
use crate::flat::{EffectKind, Memory, Native, Pseudo, Regions, Value, Values};
use crate::ir::{self, TypeId};
use crate::isa::{Modifiers, Opcode, Os, Register};
use crate::semantics::{Flags, Generic, Space, Type};

const STACK_ALIGNMENT: u32 = 16;

impl Lowering<'_> {
    pub fn private_place(&mut self, address: Value) -> Lowered<Place> {
        // GFX9 makes no range check on scratch, so a sum that wraps is the address that it seems.
        let space = if self.target().is_gfx9() { Space::Buffer } else { Space::Swizzled };
        let context = self.scratch_base()?.into_iter().collect();
        Ok(Place { context, ..Place::new(space, address, Regions::PRIVATE, 4) })
    }

    fn scratch_base(&mut self) -> Lowered<Values> {
        if let Some(base) = &self.abi.scratch_base {
            return Ok(base.clone());
        }
        let mut base = self.scratch_descriptor()?;
        base.push(match self.entry.convention.is_entry() {
            true => self.system_dwords(SystemValue::ScratchOffset)?[0],
            false => self.dword(0),
        });
        Ok(self.abi.scratch_base.insert(base).clone())
    }

    fn scratch_descriptor(&mut self) -> Lowered<Values> {
        let (convention, os) = (self.entry.convention, self.target().os);
        let [low, high] = match os {
            _ if !convention.is_entry() => {
                return self.system_dwords(SystemValue::ScratchDescriptor);
            }
            Os::Hsa | Os::Mesa if convention == Convention::Kernel => {
                return self.system_dwords(SystemValue::ScratchDescriptor);
            }
            Os::Pal => return self.descriptor_from_global_table(),
            Os::Mesa => {
                let pointer = self.implicit_buffer_pointer()?;
                if convention == Convention::Compute {
                    self.halves(pointer)
                } else {
                    let dwords = self.load_at_entry(pointer, 0, 2);
                    [dwords[0], dwords[1]]
                }
            }
            Os::Hsa | Os::None => ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"]
                .map(|name| self.symbol_half(Symbol::external(name), false)),
        };
        // Swizzled over 64 lanes, with the lane as index; GFX8 also names the four-byte element.
        let flags = if self.target().is_gfx9() { 0xe0_0000 } else { 0xe8_0000 };
        Ok(smallvec![low, high, self.dword(u32::MAX), self.dword(flags)])
    }

    /// PAL gives the low half of its table's address in the first user SGPR.
    fn descriptor_from_global_table(&mut self) -> Lowered<Values> {
        let interface = &self.function.interface;
        let (is_merged, high) =
            (interface.is_merged_stage(), interface.settings.global_table_high_bits);
        let first_launched = interface.enabled.iter().next();
        let low = match first_launched {
            Some(value) => self.system_dwords(value)?[0],
            None => self.input_from(Source::Fixed(Register::sgpr(if is_merged { 8 } else { 0 }))),
        };
        let high = match high {
            Some(bits) => self.dword(bits),
            None => {
                let (opcode, modifiers) = (Opcode::s_getpc_b64, Modifiers::default());
                let kind = EffectKind::Native(Native { opcode, modifiers, shape: smallvec![] });
                self.at_entry(kind, &[], &[Type::B32; 2], Memory::default())[1]
            }
        };
        let table = self.pack(low, high);
        let offset = if self.entry.convention == Convention::Compute { 16 } else { 0 };
        Ok(self.load_at_entry(table, offset, 4))
    }

    /// The private address `offset` bytes into the frame.
    pub fn frame_address(&mut self, offset: u32) -> Lowered<Value> {
        if self.entry.convention.is_entry() {
            return Ok(self.dword(offset));
        }
        // The stack pointer counts the bytes of the whole wave.
        let pointer = self.system_dwords(SystemValue::ScratchOffset)?[0];
        let possible = (MAX_SCRATCH_BYTES.next_power_of_two() - STACK_ALIGNMENT) * WAVE_SIZE;
        self.assume_zero(pointer, !u64::from(possible));
        let frame = self.lshr(pointer, WAVE_SIZE.ilog2());
        Ok(self.flagged(Generic::Add, Flags::NUW, frame, offset))
    }

    /// The address of new bytes in the frame.
    pub fn allocate(&mut self, bytes: u64, alignment: u32) -> Lowered<Value> {
        let is_overaligned = !self.entry.convention.is_entry() && alignment > STACK_ALIGNMENT;
        let (placement, slack) = match is_overaligned {
            true => (STACK_ALIGNMENT, alignment - STACK_ALIGNMENT),
            false => (alignment.max(4), 0),
        };
        let start =
            u64::from(self.function.interface.scratch_bytes).next_multiple_of(placement.into());
        let end = bytes.saturating_add(start + u64::from(slack));
        if end > MAX_SCRATCH_BYTES.into() {
            return Err(self.refuse(format!("private variables exceed {MAX_SCRATCH_BYTES} bytes")));
        }
        self.function.interface.scratch_bytes = end.next_multiple_of(4) as u32;
        let address = self.frame_address(start as u32 + slack)?;
        Ok(if is_overaligned { self.and(address, !(alignment - 1)) } else { address })
    }

    pub fn alloca(
        &mut self,
        allocated: TypeId,
        alignment: u32,
        count: ir::Value,
    ) -> Lowered<Parts> {
        let Some(count) = self.module.constant_bits(count) else {
            return Err(self.refuse("an `alloca` of a size that is not constant is not supported"));
        };
        let count = u64::try_from(count).unwrap_or(u64::MAX);
        let bytes = self.types().alloc_size(allocated).saturating_mul(count);
        Ok(smallvec![self.allocate(bytes, alignment)?])
    }

    pub fn finish_scratch(&mut self) -> Lowered<()> {
        if !self.entry.convention.is_entry() || self.options.force_scratch {
            let mut base = self.scratch_base()?;
            base[4] = self.system_dwords(SystemValue::ScratchOffset)?[0];
            self.at_entry(EffectKind::Pseudo(Pseudo::SpillBase), &base, &[], Memory::default());
        }
        self.set_up_flat_scratch()
    }
}
