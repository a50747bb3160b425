//! The buffer intrinsics: plain, format, typed, atomic and scalar.

use smallvec::{SmallVec, smallvec};

use super::atomics::machine_atomic;
use super::memory::Place;
use super::{Lowered, Lowering, Parts};
use crate::flat::{Access, Regions, Value, Values};
use crate::ir::{
    self, AddressSpace, BufferFormat, BufferIntrinsic, BufferOperation, MetadataKinds, TypeId,
};
use crate::isa::{self, Feature, MemoryOperation, Modifiers};
use crate::semantics::Space;

/// The cache policy operand of buffer and image intrinsics.
#[derive(Clone, Copy)]
pub(super) struct CachePolicy(pub u32);

impl CachePolicy {
    pub fn is_volatile(self) -> bool {
        self.0 >> 31 != 0
    }

    fn is_swizzled(self) -> bool {
        self.0 & 8 != 0
    }

    pub fn modifiers(self, is_load: bool) -> Modifiers {
        let glc = self.0 & 1 != 0 || (is_load && self.is_volatile());
        Modifiers { glc, slc: self.0 & 2 != 0, ..Modifiers::default() }
    }
}

/// How the components of a format or image access lie in registers.
#[derive(Clone, Copy)]
pub(super) struct Components {
    pub ty: TypeId,
    pub count: usize,
    pub is_d16: bool,
    /// Each 16-bit component has a register of its own.
    is_unpacked: bool,
}

impl Components {
    /// The registers that `count` of these components take.
    pub fn registers(self, count: usize) -> usize {
        if self.is_d16 && !self.is_unpacked { count.div_ceil(2) } else { count }
    }
}

impl Lowering<'_> {
    /// The components of `ty`, or of its data if it has a status as well.
    pub fn components(&self, ty: TypeId) -> Lowered<Components> {
        let types = self.types();
        let ty = types.member(ty, 0).filter(|_| types.is_aggregate(ty)).unwrap_or(ty);
        let width = types.bits(types.scalar(ty));
        let is_d16 = width == 16;
        let count = types.bits(ty) as usize / if is_d16 { 16 } else { 32 };
        if !(is_d16 || width.is_multiple_of(32)) || !(1..=4).contains(&count) {
            let ty = types.display(ty);
            return Err(self.refuse(format!("{ty} is not one to four components of 16 or 32 bits")));
        }
        let is_unpacked = is_d16 && self.target().has(Feature::UnpackedD16);
        Ok(Components { ty, count, is_d16, is_unpacked })
    }

    pub fn component_registers(
        &mut self,
        components: Components,
        value: ir::Value,
    ) -> Lowered<Values> {
        if components.is_unpacked {
            Ok(self.parts(value)?.iter().map(|&half| self.widen(half)).collect())
        } else {
            self.dwords(value)
        }
    }

    /// The value in `registers`, which hold the first `present` components.
    pub fn component_value(
        &mut self,
        components: Components,
        registers: &[Value],
        present: usize,
    ) -> Parts {
        let undefined = self.undef(crate::semantics::Type::B32);
        let mut registers = Values::from_slice(&registers[..components.registers(present)]);
        registers.resize(components.registers(components.count), undefined);
        if components.is_unpacked {
            registers.iter().map(|&register| self.lo(register)).collect()
        } else {
            self.split_dwords(components.ty, &registers)
        }
    }

    pub fn buffer_intrinsic(
        &mut self,
        intrinsic: BufferIntrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let place = self.buffer_place(intrinsic, instruction, operands)?;
        let data = intrinsic.operands(operands).data;
        let types = self.types();
        let result = match intrinsic.operation {
            BufferOperation::Load(format) if types.is_aggregate(instruction.ty) => {
                self.load_with_status(&place, format, instruction.ty)?
            }
            BufferOperation::Load(BufferFormat::Untyped) => {
                let dwords = self.load_bytes(&place, types.store_size(instruction.ty) as u32);
                self.split_dwords(instruction.ty, &dwords)
            }
            BufferOperation::Load(format) => {
                let components = self.components(instruction.ty)?;
                let access = formatted(&place, format, MemoryOperation::Load, components);
                let registers =
                    self.access(&place, access, &[], components.registers(components.count));
                self.component_value(components, &registers, components.count)
            }
            BufferOperation::Store(BufferFormat::Untyped) => {
                let (ty, parts) = (self.type_of(data[0]), self.parts(data[0])?);
                self.store_value(&place, ty, &parts);
                Parts::new()
            }
            BufferOperation::Store(format) => {
                let components = self.components(self.type_of(data[0]))?;
                let registers = self.component_registers(components, data[0])?;
                let access = formatted(&place, format, MemoryOperation::Store, components);
                self.access(&place, access, &registers, 0);
                Parts::new()
            }
            BufferOperation::Atomic(operation) => {
                return self.buffer_atomic(place, operation, instruction.ty, data);
            }
        };
        if place.is_ordered {
            self.complete(&place);
        }
        Ok(result)
    }

    fn buffer_place(
        &mut self,
        intrinsic: BufferIntrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Place> {
        let operands = intrinsic.operands(operands);
        let policy = CachePolicy(self.immediate(*operands.cache_policy) as u32);
        let space = if policy.is_swizzled() { Space::Swizzled } else { Space::Buffer };
        let mut place = Place::new(space, self.scalar(*operands.offset)?, Regions::GLOBAL, 4);
        place.context.extend(self.dwords(*operands.descriptor)?);
        place.context.push(self.scalar(*operands.scalar_offset)?);
        if let Some(&index) = operands.index {
            place.context.push(self.scalar(index)?);
        }
        place.modifiers = Modifiers {
            idxen: intrinsic.structured,
            format: operands.format.map_or(0, |&format| self.immediate(format) as u8 & 0x7f),
            ..policy.modifiers(matches!(intrinsic.operation, BufferOperation::Load(_)))
        };
        place.is_ordered = policy.is_volatile();
        place.is_invariant = instruction.metadata.contains(MetadataKinds::INVARIANT_LOAD);
        if self.space_of(*operands.descriptor) == AddressSpace::BUFFER_RESOURCE {
            place.object = self.origin(*operands.descriptor).object;
        }
        Ok(place)
    }

    fn buffer_atomic(
        &mut self,
        place: Place,
        operation: ir::AtomicOperation,
        ty: TypeId,
        data: &[ir::Value],
    ) -> Lowered<Parts> {
        let mut dwords = Values::new();
        for &value in data {
            dwords.extend(self.dwords(value)?);
        }
        let place = Place { is_ordered: true, ..place };
        let bytes = self.types().store_size(ty) as u32;
        match machine_atomic(operation).and_then(|it| self.atomic(&place, it, bytes, &dwords)) {
            Some(old) => Ok(self.split_dwords(ty, &old)),
            None => Err(self.refuse("GFX8 and GFX9 lack this buffer atomic")),
        }
    }

    /// A load with `tfe`, whose registers start as zeros since a failure leaves them alone.
    fn load_with_status(
        &mut self,
        place: &Place,
        format: BufferFormat,
        ty: TypeId,
    ) -> Lowered<Parts> {
        let data_type = self.types().member(ty, 0).unwrap_or(ty);
        let bytes = self.types().store_size(data_type) as u32;
        let components =
            (format != BufferFormat::Untyped).then(|| self.components(ty)).transpose()?;
        let access = match components {
            Some(components) => Some(formatted(place, format, MemoryOperation::Load, components)),
            None => Access::plain(place.space, MemoryOperation::Load, bytes, place.modifiers, 4),
        };
        let Some(Access { opcode, .. }) = access else {
            return Err(self.refuse("a load with a status has to fit in one instruction"));
        };
        let count = components.map_or(bytes.div_ceil(4) as usize, |it| it.registers(it.count));
        let offen = self.bits(place.address) != Some(0);
        let modifiers = Modifiers { tfe: true, offen, ..place.modifiers };
        let address: Values =
            place.context[5..].iter().copied().chain(offen.then_some(place.address)).collect();
        let zeros: SmallVec<[Value; 5]> = smallvec![self.dword(0); count + 1];
        let sources = [&address[..], &place.context[..4], &place.context[4..5], &zeros];
        let memory = place.footprint(MemoryOperation::Load);
        let results = self.native(opcode, modifiers, &sources, count + 1, memory);
        let mut parts = match components {
            Some(components) => self.component_value(components, &results, components.count),
            None => self.split_dwords(data_type, &results[..count]),
        };
        parts.push(results[count]);
        Ok(parts)
    }

    pub fn scalar_buffer_load(&mut self, ty: TypeId, operands: &[ir::Value]) -> Lowered<Parts> {
        let bytes = self.types().store_size(ty) as u32;
        let mut place =
            Place::new(Space::ScalarBuffer, self.scalar(operands[1])?, Regions::GLOBAL, 4);
        place.context.extend(self.dwords(operands[0])?);
        place.modifiers.glc = self.immediate(operands[2]) & 1 != 0;
        place.is_invariant = true;
        // The scalar unit reads only whole dwords.
        if bytes < 4 {
            place.space = Space::Buffer;
            place.context.push(self.dword(0));
            let dwords = self.load_bytes(&place, bytes);
            return Ok(self.split_dwords(ty, &dwords));
        }
        let mut dwords = Values::new();
        while let left @ 1.. = bytes.div_ceil(4).saturating_sub(dwords.len() as u32) {
            let piece = self.advance(&place, 4 * dwords.len() as u32);
            let size = 4 << left.min(16).ilog2();
            dwords.extend(self.plain_access(&piece, MemoryOperation::Load, size, &[]));
        }
        Ok(self.split_dwords(ty, &dwords))
    }

    pub fn make_buffer_resource(&mut self, ty: TypeId, operands: &[ir::Value]) -> Lowered<Parts> {
        let base = self.dwords(operands[0])?;
        let &[low, high] = &base[..] else {
            return Err(self.refuse("the base of a buffer has to be a 64-bit pointer"));
        };
        let (high, stride) = (self.lo(high), self.scalar(operands[1])?);
        let (records, flags) = (self.dwords(operands[2])?[0], self.scalar(operands[3])?);
        let descriptor = [low, self.pack(high, stride), records, flags];
        let space = self.types().address_space(ty).unwrap_or_default();
        self.cast_address_space(&descriptor, AddressSpace::BUFFER_RESOURCE, space)
    }
}

fn formatted(
    place: &Place,
    format: BufferFormat,
    operation: MemoryOperation,
    components: Components,
) -> Access {
    let space = match format {
        BufferFormat::Immediate => isa::Space::TypedBuffer,
        _ => isa::Space::Buffer,
    };
    let count = components.count as u8;
    let bytes = count * if components.is_d16 { 2 } else { 4 };
    let description =
        isa::Memory { components: count, ..isa::Memory::new(space, operation, bytes) };
    Access::new(place.space, description, place.modifiers, place.align)
        .expect("there is a format access of one to four components")
}
