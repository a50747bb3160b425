//! Loads, stores and atomics.

use smallvec::SmallVec;

use super::address::{Addressing, Place};
use super::waits::Queue;
use super::{Cause, Simulator, Step, Wave};
use crate::ir;
use crate::isa::{
    self, AtomicOperation, Feature, Half, Instruction, Memory, MemoryOperation, Opcode, Operand,
};
use crate::sim::world::format::Format;
use crate::sim::world::{Access, AccessKind, Space, atomic, lanes};

/// The parts of a lane's access that are located one by one: the start and size of each.
type Pieces = SmallVec<[(u32, usize); 4]>;

/// What is the same for all lanes of an access.
struct Plan<'a> {
    inst: &'a Instruction,
    memory: Memory,
    addressing: Addressing,
    pieces: Pieces,
    format: Option<Format>,
    data: &'a [Operand],
}

impl Simulator<'_> {
    pub(super) fn scalar_memory(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        match (inst.info().memory, inst.opcode) {
            (Some(memory), _) => self.scalar_load(wave, inst, memory)?,
            (_, Opcode::s_memtime | Opcode::s_memrealtime) => {
                wave.set_scalar(inst.defs[0], self.cycles)
            }
            _ => self.scalar_view = self.world.memory(Space::Global).clone(),
        }
        wave.waits.issue(Queue::Unordered, &inst.defs);
        Ok(())
    }

    fn scalar_load(
        &mut self,
        wave: &mut Wave,
        inst: &Instruction,
        memory: Memory,
    ) -> Result<(), Cause> {
        let register_offset = inst.sources.get(1).map_or(0, |&offset| wave.scalar(offset));
        let offset = register_offset.wrapping_add_signed(inst.modifiers.offset.into());
        let base = wave.scalar(inst.sources[0]);
        let descriptor = (memory.space == isa::Space::ScalarBuffer)
            .then(|| self.descriptor(wave, inst.sources[0]));
        for index in 0..usize::from(memory.bytes / 4) {
            let offset = offset.wrapping_add(4 * index as u64);
            let address = match descriptor {
                Some(descriptor) => descriptor.locate_scalar(offset),
                None => Some(base.wrapping_add(offset) & !3),
            };
            let mut value = 0;
            if let Some(address) = address {
                let view = if inst.modifiers.glc || self.scalar_loads_miss {
                    self.world.memory(Space::Global)
                } else {
                    &self.scalar_view
                };
                value = view.load(address, 4)? as u32;
                wave.waits.note_scalar_load(address, 4);
                self.record(wave.item(0), true, AccessKind::Load, (Space::Global, address), 4);
            }
            wave.scalars_mut(inst.defs[0])[index] = value;
        }
        Ok(())
    }

    pub(super) fn access(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        // What remains without an access invalidates a cache.
        let Some(memory) = inst.info().memory else { return Ok(()) };
        if inst.modifiers.lds {
            return Err(Cause::Unsupported("loads into LDS").into());
        }
        let plan = self.plan(wave, inst, memory);
        let (mut reaches_lds, mut reaches_memory) = (false, false);
        for lane in lanes::active(wave.exec()) {
            let space = self.access_lane(wave, &plan, lane).map_err(|cause| cause.in_lane(lane))?;
            reaches_lds |= space == Space::Local;
            reaches_memory |= space != Space::Local;
        }
        match plan.addressing {
            Addressing::Lds { space: Space::Gds, .. } => {
                wave.waits.issue(Queue::Gds, &inst.defs);
                wave.waits.issue(Queue::GdsData, plan.data);
            }
            Addressing::Lds { .. } => wave.waits.issue(Queue::Lds, &inst.defs),
            _ => {
                if reaches_lds {
                    wave.waits.issue(Queue::Unordered, &inst.defs);
                }
                if reaches_memory || !reaches_lds {
                    wave.waits.issue_load(&inst.defs, false)?;
                }
            }
        }
        Ok(())
    }

    fn plan<'i>(&self, wave: &Wave, inst: &'i Instruction, memory: Memory) -> Plan<'i> {
        let addressing = self.addressing(wave, inst, memory.space);
        let (modifiers, bytes) = (&inst.modifiers, usize::from(memory.bytes));
        let format = match addressing {
            _ if memory.space == isa::Space::TypedBuffer => {
                Some(Format::of_immediate(modifiers.format))
            }
            Addressing::Buffer { descriptor, .. } if memory.components != 0 => {
                Some(descriptor.format)
            }
            _ => None,
        };
        let is_atomic = matches!(memory.operation, MemoryOperation::Atomic(_));
        let offset = modifiers.offset.cast_unsigned();
        let unit = u32::from(memory.pair_stride) * bytes as u32;
        let pieces = match (&addressing, format) {
            (_, Some(format)) => [(0, format.bytes())].into_iter().collect(),
            (Addressing::Lds { .. }, _) if unit != 0 => [offset, modifiers.offset1.into()]
                .into_iter()
                .map(|at| (at * unit, bytes))
                .collect(),
            (Addressing::Lds { .. }, _) => [(offset, bytes)].into_iter().collect(),
            (Addressing::Buffer { .. }, _) if !is_atomic => {
                (0..bytes as u32).step_by(4).map(|start| (start, bytes.min(4))).collect()
            }
            _ => [(0, bytes)].into_iter().collect(),
        };
        let data = match addressing {
            _ if memory.operation == MemoryOperation::Load => &[],
            Addressing::Lds { .. } if unit != 0 || memory.operation.takes_two_values() => {
                &inst.sources[1..3]
            }
            Addressing::Lds { .. } => &inst.sources[1..2],
            Addressing::Buffer { .. } => &inst.sources[3..4],
            _ => &inst.sources[2..3],
        };
        Plan { inst, memory, addressing, pieces, format, data }
    }

    /// Gives the space that the lane reached.
    fn access_lane(&mut self, wave: &mut Wave, plan: &Plan, lane: usize) -> Result<Space, Cause> {
        let mut buffer = match plan.memory.operation {
            MemoryOperation::Load => [0; 16],
            _ => self.outgoing(wave, plan, lane).to_le_bytes(),
        };
        let (mut done, mut reached) = (0, Space::Global);
        for &(start, bytes) in &plan.pieces {
            let place = self.locate(wave, plan.inst, &plan.addressing, lane, (start, bytes))?;
            reached = place.map_or(reached, |(space, _)| space);
            match plan.memory.operation {
                MemoryOperation::Load => {
                    self.read(wave, lane, place, &mut buffer[done..][..bytes])?
                }
                MemoryOperation::Store => {
                    self.write(wave, lane, place, &buffer[done..][..bytes])?
                }
                MemoryOperation::Atomic(operation) => {
                    let data = u128::from_le_bytes(buffer);
                    let mut values = [data as u64, (data >> (8 * bytes)) as u64];
                    if plan.memory.space == isa::Space::Lds && operation != AtomicOperation::MaskOr
                    {
                        values[..plan.data.len()].reverse();
                    }
                    let old = self.atomic(wave, lane, place, bytes, operation, values)?;
                    buffer[..bytes].copy_from_slice(&old.to_le_bytes()[..bytes]);
                }
            }
            done += bytes;
        }
        if let Some(&def) = plan.inst.defs.first() {
            self.incoming(wave, plan, def, lane, u128::from_le_bytes(buffer));
        }
        Ok(reached)
    }

    /// The bytes that a lane stores.
    fn outgoing(&self, wave: &Wave, plan: &Plan, lane: usize) -> u128 {
        let registers = plan.data.iter().flat_map(|&data| wave.vectors(data));
        let dwords = registers.rfold(0, |above, register| above << 32 | u128::from(register[lane]));
        let dwords = if plan.memory.half == Some(Half::High) { dwords >> 16 } else { dwords };
        let Some(format) = plan.format else { return dwords };
        let channels: [u32; 4] = std::array::from_fn(|index| match plan.memory.is_d16_format() {
            true => format.widen_d16((dwords >> (self.d16_spacing() * index)) as u16),
            false => (dwords >> (32 * index)) as u32,
        });
        format.encode(&channels[..plan.memory.components.into()])
    }

    /// Puts what a lane has loaded in its registers.
    fn incoming(&self, wave: &mut Wave, plan: &Plan, def: Operand, lane: usize, loaded: u128) {
        let Memory { bytes, signed, half, components, .. } = plan.memory;
        let mut value = match plan.format {
            Some(format) => {
                let channels = format.decode(loaded).into_iter().take(components.into());
                channels.rfold(0, |above, channel| match plan.memory.is_d16_format() {
                    true => above << self.d16_spacing() | u128::from(format.to_d16(channel)),
                    false => above << 32 | u128::from(channel),
                })
            }
            None if signed => {
                let spare = 32 - 8 * u32::from(bytes);
                (((loaded as u32) << spare).cast_signed() >> spare).cast_unsigned().into()
            }
            None => loaded,
        };
        let keeps = !self.target.has(Feature::SramEcc);
        for register in wave.vectors_mut(def) {
            let old = if keeps { register[lane] } else { 0 };
            register[lane] = match half {
                None => value as u32,
                Some(Half::Low) => old & 0xffff_0000 | value as u32 & 0xffff,
                Some(Half::High) => old & 0xffff | (value as u32) << 16,
            };
            value >>= 32;
        }
    }

    /// The bits from one 16-bit component to the next.
    pub(super) fn d16_spacing(&self) -> usize {
        if self.target.has(Feature::UnpackedD16) { 32 } else { 16 }
    }

    pub(super) fn read(
        &mut self,
        wave: &Wave,
        lane: usize,
        place: Place,
        out: &mut [u8],
    ) -> Result<(), Cause> {
        let Some((space, address)) = place else { return Ok(()) };
        self.record(wave.item(lane), false, AccessKind::Load, (space, address), out.len());
        Ok(self.world.memory(space).read(address, out)?)
    }

    pub(super) fn write(
        &mut self,
        wave: &Wave,
        lane: usize,
        place: Place,
        data: &[u8],
    ) -> Result<(), Cause> {
        let Some((space, address)) = place else { return Ok(()) };
        self.record(wave.item(lane), false, AccessKind::Store, (space, address), data.len());
        self.commit(wave, (space, address), data)
    }

    /// Gives the old value. A compare-and-swap takes the new value, then the expected one.
    pub(super) fn atomic(
        &mut self,
        wave: &Wave,
        lane: usize,
        place: Place,
        bytes: usize,
        operation: AtomicOperation,
        [data, second]: [u64; 2],
    ) -> Result<u64, Cause> {
        use ir::AtomicOperation::{Exchange, Sub};
        let Some((space, address)) = place else { return Ok(0) };
        self.record(wave.item(lane), false, AccessKind::Atomic, (space, address), bytes);
        let (old, bits) = (self.world.memory(space).load(address, bytes)?, 8 * bytes as u32);
        let integer = match operation {
            AtomicOperation::ReverseSub => atomic::update(Sub, bits, data, old, 0),
            AtomicOperation::MaskOr => atomic::update(Exchange, bits, old, old & !data | second, 0),
            _ => ir_operation(operation)
                .and_then(|known| atomic::update(known, bits, old, data, second)),
        };
        let new = match integer {
            Some(new) => new,
            None => self.float_atomic(wave, operation, bits, [old, data])?,
        };
        self.commit(wave, (space, address), &new.to_le_bytes()[..bytes])?;
        Ok(old)
    }

    fn commit(
        &mut self,
        wave: &Wave,
        (space, address): (Space, u64),
        data: &[u8],
    ) -> Result<(), Cause> {
        if space == Space::Global {
            wave.waits.check_store(address, data.len())?;
        }
        Ok(self.world.memory_mut(space).write(address, data)?)
    }

    #[inline]
    fn record(
        &mut self,
        item: usize,
        is_scalar: bool,
        kind: AccessKind,
        (space, address): (Space, u64),
        bytes: usize,
    ) {
        if self.computed.is_some() && space != Space::Private {
            let (item, bytes) = (item as u32, bytes as u32);
            self.world.trace.accesses.push(Access { item, is_scalar, kind, space, address, bytes });
        }
    }
}

/// The IR's name for an integer atomic, if it has one.
pub(super) fn ir_operation(operation: AtomicOperation) -> Option<ir::AtomicOperation> {
    use ir::AtomicOperation as Ir;
    Some(match operation {
        AtomicOperation::Swap => Ir::Exchange,
        AtomicOperation::CompareSwap => Ir::CompareExchange,
        AtomicOperation::Add => Ir::Add,
        AtomicOperation::Sub => Ir::Sub,
        AtomicOperation::SignedMin => Ir::SMin,
        AtomicOperation::UnsignedMin => Ir::UMin,
        AtomicOperation::SignedMax => Ir::SMax,
        AtomicOperation::UnsignedMax => Ir::UMax,
        AtomicOperation::And => Ir::And,
        AtomicOperation::Or => Ir::Or,
        AtomicOperation::Xor => Ir::Xor,
        AtomicOperation::Increment => Ir::Increment,
        AtomicOperation::Decrement => Ir::Decrement,
        _ => return None,
    })
}
