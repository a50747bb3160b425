//! Loads and stores, split into the accesses that one instruction can make.

use std::num::NonZeroU32;

use smallvec::{SmallVec, smallvec};

use super::{Lowered, Lowering, Parts};
use crate::flat::{Access, EffectKind, Memory, Regions, Value, Values, alignment_at};
use crate::ir::{self, AddressSpace, AtomicOrdering, MetadataKinds, Operation, TypeId};
use crate::isa::{MemoryOperation, Modifiers, Os};
use crate::semantics::{Flags, Generic, Space, Type};

/// An address, with all that an access to it needs.
#[derive(Clone)]
pub(super) struct Place {
    pub space: Space,
    pub address: Value,
    /// The operands between the address and the data.
    pub context: SmallVec<[Value; 6]>,
    pub modifiers: Modifiers,
    pub align: u32,
    pub regions: Regions,
    pub object: Option<NonZeroU32>,
    pub is_invariant: bool,
    pub is_ordered: bool,
}

impl Place {
    pub fn new(space: Space, address: Value, regions: Regions, align: u32) -> Self {
        Self {
            space,
            address,
            context: SmallVec::new(),
            modifiers: Modifiers::default(),
            align,
            regions,
            object: None,
            is_invariant: false,
            is_ordered: false,
        }
    }

    pub fn footprint(&self, operation: MemoryOperation) -> Memory {
        // The region is all that tells scratch memory and flat pointers from global memory.
        let is_plain = self.regions == Regions::GLOBAL && !self.is_ordered;
        let (reads, writes) = match operation {
            MemoryOperation::Load if self.is_invariant && is_plain => Default::default(),
            MemoryOperation::Load => (self.regions, Regions::empty()),
            MemoryOperation::Store => (Regions::empty(), self.regions),
            MemoryOperation::Atomic(_) => (self.regions, self.regions),
        };
        Memory { reads, writes, ordered: self.is_ordered, object: self.object, extent: None }
    }
}

impl Lowering<'_> {
    pub fn memory_instruction(
        &mut self,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        match instruction.operation {
            Operation::Alloca { allocated, alignment } => {
                if self.types().address_space(instruction.ty) != Some(AddressSpace::PRIVATE) {
                    return Err(self.refuse("an `alloca` has to be in address space 5"));
                }
                self.alloca(allocated, alignment, operands[0])
            }
            Operation::Load(access) => self.load(instruction, access, operands[0]),
            Operation::Store(access) => self.store(instruction, access, operands[0], operands[1]),
            Operation::AtomicRmw(operation, access) => {
                self.atomic_update(instruction, operation, access, operands)
            }
            Operation::CmpXchg { access, failure, .. } => {
                self.compare_exchange(instruction, access, failure, operands)
            }
            Operation::Fence { ordering, scope } => {
                self.fence(ordering, scope);
                Ok(Parts::new())
            }
            _ => Err(self.refuse("this instruction does not access memory")),
        }
    }

    fn load(
        &mut self,
        instruction: &ir::Instruction,
        access: ir::Access,
        pointer: ir::Value,
    ) -> Lowered<Parts> {
        let mut place = self.accessed_place(instruction, access, pointer, instruction.ty)?;
        place.is_invariant |= instruction.metadata.contains(MetadataKinds::INVARIANT_LOAD);
        place.modifiers.glc |= self.bypasses_cache(&place, access);
        if access.ordering == AtomicOrdering::SequentiallyConsistent {
            self.release(&place, access);
        }
        let dwords = self.load_bytes(&place, self.bytes_to_load(&place, instruction.ty));
        self.complete_volatile(&place, access);
        if access.ordering.acquires() {
            self.acquire(&place, access);
        }
        let ranges = self.module.ranges(self.source(), instruction);
        if let ([dword], false) = (&dwords[..], ranges.is_empty())
            && instruction.ty == TypeId::I32
            && ranges.iter().all(|(low, high)| low < high)
            && instruction.metadata.contains(MetadataKinds::NOUNDEF)
        {
            let most = ranges.iter().fold(1, |most, &(_, high)| most.max(high as u64 - 1));
            self.assume_zero(*dword, u64::MAX << (most.ilog2() + 1));
        }
        Ok(self.split_dwords(instruction.ty, &dwords))
    }

    fn store(
        &mut self,
        instruction: &ir::Instruction,
        access: ir::Access,
        value: ir::Value,
        pointer: ir::Value,
    ) -> Lowered<Parts> {
        let (ty, parts) = (self.type_of(value), self.parts(value)?);
        let place = self.accessed_place(instruction, access, pointer, ty)?;
        if access.ordering.releases() {
            self.release(&place, access);
        }
        self.store_value(&place, ty, &parts);
        self.complete_volatile(&place, access);
        Ok(Parts::new())
    }

    /// Where an instruction reads or writes a value of type `ty`.
    pub fn accessed_place(
        &mut self,
        instruction: &ir::Instruction,
        access: ir::Access,
        pointer: ir::Value,
        ty: TypeId,
    ) -> Lowered<Place> {
        let mut place = self.place(pointer, access.alignment)?;
        let is_atomic = access.ordering != AtomicOrdering::NotAtomic;
        let bytes = self.types().store_size(ty);
        if is_atomic && (!matches!(bytes, 1 | 2 | 4 | 8) || u64::from(access.alignment) < bytes) {
            return Err(self.refuse("an atomic access has to be aligned, and of at most 64 bits"));
        }
        place.is_ordered = access.volatile || is_atomic;
        if instruction.metadata.contains(MetadataKinds::NONTEMPORAL)
            && !place.is_ordered
            && place.space != Space::Local
        {
            (place.modifiers.glc, place.modifiers.slc) = (true, true);
        }
        Ok(place)
    }

    pub fn place(&mut self, pointer: ir::Value, align: u32) -> Lowered<Place> {
        let (mut parts, origin) = (self.parts(pointer)?, self.origin(pointer));

        let space = match self.space_of(pointer) {
            AddressSpace::FLAT if origin.space.is_segment() => {
                parts[0] = self.lo(parts[0]);
                origin.space
            }
            AddressSpace::FLAT if origin.space.pointer_bits() == 64 => origin.space,
            space => space,
        };
        let place = match space {
            AddressSpace::FLAT => self.flat_place(pointer)?,
            _ => self.place_in(space, &parts)?,
        };
        Ok(Place { align, object: origin.object, is_invariant: origin.is_invariant, ..place })
    }

    fn place_in(&mut self, space: AddressSpace, pointer: &[Value]) -> Lowered<Place> {
        let global = if self.target().is_gfx9() { Space::Global } else { Space::Flat };
        let address = pointer[0];
        Ok(match space {
            AddressSpace::LOCAL => Place::new(Space::Local, address, Regions::LOCAL, 1),
            AddressSpace::REGION => {
                // M0 holds the start of the wave's share in its high half, and the size below.
                let bytes = self.function.interface.lds.gds_bytes;
                let mut place = Place::new(Space::Local, address, Regions::GDS, 1);
                place.context.push(self.dword(bytes));
                place.modifiers.gds = true;
                place
            }
            AddressSpace::PRIVATE => self.private_place(address)?,
            AddressSpace::CONSTANT_32BIT => {
                Place::new(global, self.widen_constant_pointer(address), Regions::GLOBAL, 1)
            }
            AddressSpace::BUFFER_FAT_POINTER => {
                let context = pointer[1..].iter().copied().chain([self.dword(0)]).collect();
                Place { context, ..Place::new(Space::Buffer, address, Regions::GLOBAL, 1) }
            }
            AddressSpace::BUFFER_RESOURCE | AddressSpace::BUFFER_STRIDED_POINTER => {
                let message = format!("address space {} cannot be accessed directly", space.0);
                return Err(self.refuse(message));
            }
            _ => Place::new(global, address, Regions::GLOBAL, 1),
        })
    }

    /// The place `offset` bytes further into the same value.
    pub fn advance(&mut self, place: &Place, offset: u32) -> Place {
        // An unswizzled buffer's offsets may wrap; the bytes of any other value never do.
        let flags = if place.space == Space::Buffer { Flags::empty() } else { Flags::NUW };
        let address = self.flagged(Generic::Add, flags, place.address, offset);
        Place { address, align: alignment_at(place.align, offset), ..place.clone() }
    }

    /// The most of `bytes` that one instruction can move at `place`.
    pub fn widest_access(&self, place: &Place, bytes: u32) -> u32 {
        let target = self.target();
        let is_private = place.regions.contains(Regions::PRIVATE);
        let needs_gfx9 = is_private || place.regions.intersects(Regions::LOCAL | Regions::GDS);
        // Only HSA promises the mode in which an access may be unaligned.
        let may_be_unaligned = target.os == Os::Hsa && (target.is_gfx9() || !needs_gfx9);
        let is_legal = |size: u32| match place.space {
            Space::Local if place.align >= 4 => size.next_power_of_two() <= place.align,
            // Scratch memory interleaves the lanes' dwords.
            _ if size > 4 && is_private && (place.space != Space::Flat || !target.is_gfx9()) => {
                false
            }
            _ => may_be_unaligned || size.min(4) <= place.align,
        };
        [16, 12, 8, 4, 2].into_iter().find(|&size| size <= bytes && is_legal(size)).unwrap_or(1)
    }

    /// The place, size and offset of each access that moving `bytes` takes.
    fn split(&mut self, place: &Place, bytes: u32) -> SmallVec<[(Place, u32, u32); 1]> {
        let mut pieces = SmallVec::new();
        let mut offset = 0;
        while offset < bytes {
            let piece = self.advance(place, offset);
            let size = self.widest_access(&piece, bytes - offset);
            pieces.push((piece, size, offset));
            offset += size;
        }
        pieces
    }

    /// A type's own padding may be read to fill an aligned dword, but a buffer checks its range.
    fn bytes_to_load(&self, place: &Place, ty: ir::TypeId) -> u32 {
        let bytes = self.types().store_size(ty) as u32;
        let padded = bytes.next_multiple_of(4);
        let is_checked = place.space.is_buffer();
        let has_room = u64::from(padded) <= self.types().alloc_size(ty);
        if has_room && place.align >= 4 && !place.is_ordered && !is_checked {
            padded
        } else {
            bytes
        }
    }

    /// The dwords that hold `bytes` bytes; what lies past them in the last one is unspecified.
    pub fn load_bytes(&mut self, place: &Place, bytes: u32) -> Values {
        let mut dwords = Values::new();
        for (piece, size, offset) in self.split(place, bytes) {
            let results = self.plain_access(&piece, MemoryOperation::Load, size, &[]);
            if size < 4 {
                self.assume_zero(results[0], u64::MAX << (8 * size));
            }
            match dwords.last_mut() {
                Some(last) if offset % 4 != 0 => {
                    *last = self.insert_bytes(*last, results[0], offset)
                }
                _ => dwords.extend(results),
            }
        }
        dwords
    }

    /// Puts `bytes` at `offset` modulo 4 in a dword that has zeros there.
    fn insert_bytes(&mut self, dword: Value, bytes: Value, offset: u32) -> Value {
        let shifted = self.shl(bytes, 8 * (offset % 4));
        self.flagged(Generic::Or, Flags::DISJOINT, shifted, dword)
    }

    pub fn store_value(&mut self, place: &Place, ty: TypeId, parts: &[Value]) {
        let dwords = self.join_dwords(ty, parts);
        self.store_bytes(place, self.types().store_size(ty) as u32, &dwords);
    }

    pub fn store_bytes(&mut self, place: &Place, bytes: u32, dwords: &[Value]) {
        for (piece, size, offset) in self.split(place, bytes) {
            let first = offset as usize / 4;
            let data: Values = match size {
                1 | 2 => smallvec![self.lshr(dwords[first], 8 * (offset % 4))],
                _ => dwords[first..first + size as usize / 4].into(),
            };
            if place.is_ordered || !data.iter().all(|&dword| self.is_undef(dword)) {
                self.plain_access(&piece, MemoryOperation::Store, size, &data);
            }
        }
    }

    pub fn plain_access(
        &mut self,
        place: &Place,
        operation: MemoryOperation,
        bytes: u32,
        data: &[Value],
    ) -> Values {
        let access = Access::plain(place.space, operation, bytes, place.modifiers, place.align);
        let results = if operation == MemoryOperation::Load { bytes.div_ceil(4) } else { 0 };
        self.access(place, access.expect("the size is a legal one"), data, results as usize)
    }

    pub fn access(
        &mut self,
        place: &Place,
        access: Access,
        data: &[Value],
        results: usize,
    ) -> Values {
        let mut operands: SmallVec<[Value; 12]> = smallvec![place.address];
        operands.extend_from_slice(&place.context);
        operands.extend_from_slice(data);
        let memory = place.footprint(access.description().operation);
        self.emit(EffectKind::Access(access), &operands, &[Type::B32; 16][..results], memory)
    }
}
