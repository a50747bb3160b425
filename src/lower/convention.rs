//! A function's entry and return, and the values that its launch provides.

use smallvec::{SmallVec, smallvec};

use super::apertures::Apertures;
use super::pointers::Objects;
use super::{Lowered, Lowering, Parts};
use crate::abi::{
    Bank, Convention, Extension, Kernel, Location, Piece, Source, SystemValue, WAVE_SIZE,
};
use crate::diagnostic::Span;
use crate::flat::{Access, Def, EffectId, EffectKind, Exit, Memory, Value, Values};
use crate::index::BlockId;
use crate::ir::{self, AddressSpace, LaunchInput, ParameterFlags, TypeId};
use crate::isa::{Instruction, MemoryOperation, Modifiers, Os, Register, Target};
use crate::semantics::{Space, Type};

const DISPATCH_PACKET_BYTES: u32 = 64;
/// Each of a work-item's ids fits in this many bits.
const WORK_ITEM_BITS: u32 = 10;

/// What the lowering of memory and conventions keeps for one function.
#[derive(Default)]
pub(super) struct State {
    /// Effects that come before all others.
    pub prologue: Vec<EffectId>,
    /// The scratch descriptor, and the `soffset` at which private addresses begin.
    pub scratch_base: Option<Values>,
    pub apertures: Apertures,
    pub objects: Objects,
    /// The waits after volatile accesses to private memory.
    pub private_waits: Vec<EffectId>,
    pub has_shared_volatile: bool,
    pub traps_at_entry: bool,
    /// The hardware counts more VGPRs for some image instruction than it has.
    pub has_miscounted_image: bool,
    /// The instruction that changes the float mode, if one does.
    pub mode_change: Option<Span>,
}

impl Lowering<'_> {
    pub fn target(&self) -> Target {
        self.function.interface.target
    }

    /// The values of the parameters.
    pub fn enter(&mut self) -> Lowered<Vec<Parts>> {
        let entry = self.entry;
        let values = entry.parameters.iter().enumerate().map(|(index, parameter)| {
            self.span = parameter.span;
            match entry.convention {
                Convention::Kernel => self.kernel_argument(index, parameter),
                _ => self.argument(index, parameter),
            }
        });
        values.collect()
    }

    fn kernel_argument(&mut self, index: usize, parameter: &ir::Parameter) -> Lowered<Parts> {
        let kernel = self.function.interface.kernel.as_ref();
        let offset = kernel.map_or(0, |kernel| kernel.arguments[index].offset);
        let segment = self.argument_pointer()?;
        if parameter.attributes.by_reference.is_some() {
            let address = self.add(segment, offset);
            let space = self.types().address_space(parameter.ty).unwrap_or_default();
            return self.cast_address_space(&[address], AddressSpace::CONSTANT, space);
        }
        let bytes = self.types().store_size(parameter.ty) as u32;
        let skipped = offset % 4;
        let mut aligned = Values::new();
        while let left @ 1.. = (skipped + bytes).div_ceil(4) - aligned.len() as u32 {
            let next = offset - skipped + 4 * aligned.len() as u32;
            let is_pair = left >= 2 && self.types().alignment(parameter.ty) >= 8;
            aligned.extend(self.load_at_entry(segment, next, if is_pair { 2 } else { 1 }));
        }
        let mut dwords: Values = (0..bytes.div_ceil(4) as usize)
            .map(|dword| match aligned.get(dword + 1) {
                Some(&next) if skipped != 0 => self.fshr(next, aligned[dword], 8 * skipped),
                _ => self.lshr(aligned[dword], 8 * skipped),
            })
            .collect();
        if self.types()[parameter.ty] == ir::Type::Pointer(AddressSpace::BUFFER_FAT_POINTER) {
            dwords.rotate_right(1);
        }
        if let Some(&low) = dwords.first() {
            self.note_alignment(parameter, low);
        }
        Ok(self.split_dwords(parameter.ty, &dwords))
    }

    /// Loads dwords that never change, before anything else happens.
    pub fn load_at_entry(&mut self, base: Value, offset: u32, dwords: u32) -> Values {
        let address = self.add(base, offset);
        let load = MemoryOperation::Load;
        let access = Access::plain(Space::Scalar, load, 4 * dwords, Modifiers::default(), 4);
        let kind = EffectKind::Access(access.expect("scalar loads have 1, 2 or 4 dwords"));
        self.at_entry(kind, &[address], &[Type::B32; 4][..dwords as usize], Memory::default())
    }

    pub fn at_entry(
        &mut self,
        kind: EffectKind,
        operands: &[Value],
        results: &[Type],
        memory: Memory,
    ) -> Values {
        let id = self.detached_effect(kind, operands, results, memory);
        self.abi.prologue.push(id);
        self.function.effects[id].results.clone()
    }

    fn argument(&mut self, index: usize, parameter: &ir::Parameter) -> Lowered<Parts> {
        let pieces = self.function.interface.signature.parameters[index].clone();
        if let (Some(_), [Piece { location: Location::Stack(offset), .. }]) =
            (parameter.attributes.by_value, &pieces[..])
        {
            return Ok(smallvec![self.frame_address(*offset)?]);
        }
        let scalars = self.scalar_types(parameter.ty);
        let mut dwords: Vec<Values> = vec![Values::new(); scalars.len()];
        for piece in &pieces {
            let value = self.receive(piece)?;
            let (scalar, position) = (piece.scalar as usize, piece.shift as usize / 32);
            let length = dwords[scalar].len().max(position + 1);
            dwords[scalar].resize(length, value);
            dwords[scalar][position] = value;
            if piece.bits > self.types().bits(scalars[scalar]) {
                let high = self.hi(value);
                dwords[scalar + 1].push(self.widen(high));
            }
        }
        if let (Some(&first), true) = (pieces.first(), scalars.len() == 1) {
            self.note_readable(parameter, first, dwords[0][0]);
            self.note_alignment(parameter, dwords[0][0]);
        }
        let scalars = scalars.into_iter().zip(dwords);
        Ok(scalars.flat_map(|(ty, dwords)| self.split_dwords(ty, &dwords)).collect())
    }

    /// `low` is the low dword of the parameter.
    fn note_alignment(&mut self, parameter: &ir::Parameter, low: Value) {
        let is_address = matches!(self.types()[parameter.ty], ir::Type::Pointer(space) if space.pointer_bits() <= 64);
        if let Some(alignment) = parameter.attributes.alignment.filter(|_| is_address) {
            self.assume_zero(low, u64::from(alignment - 1));
        }
    }

    fn note_readable(&mut self, parameter: &ir::Parameter, piece: Piece, low: Value) {
        let space = self.types().address_space(parameter.ty);
        let is_global = matches!(
            space,
            Some(AddressSpace::GLOBAL | AddressSpace::CONSTANT | AddressSpace::CONSTANT_32BIT)
        );
        if is_global && parameter.attributes.flags.contains(ParameterFlags::INREG) {
            let bytes = parameter.attributes.dereferenceable.min(u32::MAX.into()) as u32;
            if piece.location.bank() == Some(Bank::Sgpr) {
                self.set_readable(low, bytes);
            }
        }
    }

    fn set_readable(&mut self, low: Value, bytes: u32) {
        if let Def::Input(index) = *self.def(low) {
            self.function.interface.inputs[index as usize].readable_bytes = bytes;
        }
    }

    fn receive(&mut self, piece: &Piece) -> Lowered<Value> {
        let value = match piece.location {
            Location::Register(register) => self.input_from(Source::Fixed(register)),
            Location::Pixel { slot, dword } => self.input_from(Source::Pixel { slot, dword }),
            Location::Stack(offset) => {
                let address = self.frame_address(offset)?;
                let place = self.private_place(address)?;
                self.load_bytes(&place, 4)[0]
            }
        };
        if piece.extension == Extension::Zero {
            self.assume_zero(value, (1 << piece.extended_bits) - (1 << piece.bits));
        }
        Ok(value)
    }

    pub fn input_from(&mut self, source: Source) -> Value {
        let index = self.function.interface.input(source);
        self.input(index)
    }

    /// The type of each scalar in `ty`.
    fn scalar_types(&self, ty: TypeId) -> SmallVec<[TypeId; 8]> {
        let types = self.types();
        let mut scalars = SmallVec::new();
        let mut pending: SmallVec<[TypeId; 8]> = smallvec![ty];
        while let Some(ty) = pending.pop() {
            match types.member_count(ty) {
                _ if types.store_size(ty) == 0 => {}
                0 => scalars.push(ty),
                count => pending.extend((0..count).rev().filter_map(|i| types.member(ty, i))),
            }
        }
        scalars
    }

    /// Ends the current block by returning `result`.
    pub fn leave(&mut self, result: Option<(TypeId, Parts)>) -> Lowered<()> {
        let mut values = Vec::new();
        if let Some((ty, parts)) = result {
            match self.function.interface.signature.result_pointer {
                Some(register) => {
                    let address = self.input_from(Source::Fixed(register));
                    let place = self.private_place(address)?;
                    self.store_value(&place, ty, &parts);
                }
                None => values = self.result_dwords(ty, &parts),
            }
        }
        self.end_block(Exit::Return(values));
        Ok(())
    }

    fn result_dwords(&mut self, ty: TypeId, mut parts: &[Value]) -> Vec<Value> {
        let scalars = self.scalar_types(ty);
        let mut dwords = Vec::with_capacity(scalars.len());
        for &scalar in &scalars {
            let (own, rest) = parts.split_at(self.part_count(scalar));
            dwords.push(self.register_dwords(scalar, own));
            parts = rest;
        }
        let pieces = self.function.interface.signature.result.clone();
        let mut send = |piece: &Piece| {
            let scalar = piece.scalar as usize;
            let mut value = dwords[scalar][piece.shift as usize / 32];
            if piece.bits > self.types().bits(scalars[scalar]) {
                let halves = [self.lo(value), self.lo(dwords[scalar + 1][0])];
                value = self.pack(halves[0], halves[1]);
            }
            value = match piece.extension {
                Extension::Any => value,
                Extension::Zero => self.and(value, u32::MAX >> (32 - piece.bits)),
                Extension::Sign => self.sbfe(value, 0, piece.bits),
            };
            match piece.location.bank() {
                Some(Bank::Sgpr) => self.make_uniform(value),
                _ => value,
            }
        };
        pieces.iter().map(&mut send).collect()
    }

    /// Completes the function, once all its blocks are lowered.
    pub fn finish(&mut self) -> Lowered<()> {
        self.span = self.function.span;
        self.finish_scratch()?;
        self.check_mode_change()?;
        self.drop_private_waits();
        if self.abi.has_miscounted_image {
            self.function.interface.withhold_vgprs(Instruction::MOST_MISCOUNTED_VGPRS);
        }
        let prologue = std::mem::take(&mut self.abi.prologue);
        self.function.blocks[BlockId(0)].effects.splice(0..0, prologue);
        Ok(())
    }

    /// The dwords of a value that the hardware or the caller provides.
    pub fn system_dwords(&mut self, value: SystemValue) -> Lowered<Values> {
        (0..value.dwords())
            .map(|dword| match self.function.interface.system_source(value, dword) {
                Some(source) => Ok(self.input_from(source)),
                None => Err(self.refuse("this needs a value that only a kernel's launch provides")),
            })
            .collect()
    }

    pub fn system_pair(&mut self, value: SystemValue) -> Lowered<Value> {
        let dwords = self.system_dwords(value)?;
        Ok(self.pack(dwords[0], dwords[1]))
    }

    fn aligned_system_pointer(
        &mut self,
        value: SystemValue,
        alignment: u32,
        readable_bytes: u32,
    ) -> Lowered<Value> {
        let low = self.system_dwords(value)?[0];
        self.assume_zero(low, u64::from(alignment - 1));
        self.set_readable(low, readable_bytes);
        self.system_pair(value)
    }

    fn argument_pointer(&mut self) -> Lowered<Value> {
        let (alignment, bytes) = match &self.function.interface.kernel {
            Some(kernel) => (Kernel::BASE_ALIGNMENT, kernel.segment_bytes),
            None => (4, 0),
        };
        let bytes = bytes.next_multiple_of(alignment);
        self.aligned_system_pointer(SystemValue::ArgumentPointer, alignment, bytes)
    }

    /// The address of the hidden arguments.
    pub fn hidden_argument_pointer(&mut self) -> Lowered<Value> {
        let pointer = self.argument_pointer()?;
        let offset = self.function.interface.kernel.as_ref().map_or(0, |it| it.hidden_offset);
        Ok(self.add(pointer, offset))
    }

    pub fn launch_input(&mut self, input: LaunchInput) -> Lowered<Value> {
        Ok(match input {
            LaunchInput::WorkItemId(dimension) => self.work_item_id(dimension.into())?,
            LaunchInput::WorkGroupId(dimension) => {
                self.system_dwords(SystemValue::WORK_GROUP[usize::from(dimension)])?[0]
            }
            LaunchInput::DispatchPointer => {
                self.aligned_system_pointer(SystemValue::DispatchPointer, 4, DISPATCH_PACKET_BYTES)?
            }
            LaunchInput::DispatchId => self.system_pair(SystemValue::DispatchId)?,
            LaunchInput::QueuePointer => self.system_pair(SystemValue::QueuePointer)?,
            LaunchInput::KernargSegmentPointer if self.entry.convention == Convention::Kernel => {
                self.argument_pointer()?
            }
            LaunchInput::KernargSegmentPointer => self.constant(Type::B64, 0),
            LaunchInput::ImplicitArgumentPointer => self.hidden_argument_pointer()?,
            LaunchInput::ImplicitBufferPointer => self.implicit_buffer_pointer()?,
            LaunchInput::GroupStaticSize => {
                let bytes = self.function.interface.lds.bytes;
                self.dword(bytes)
            }
            LaunchInput::WavefrontSize => self.dword(WAVE_SIZE),
        })
    }

    pub fn implicit_buffer_pointer(&mut self) -> Lowered<Value> {
        if self.target().os != Os::Mesa || !self.entry.convention.is_shader() {
            return Err(self.refuse("only a shader for Mesa has an implicit buffer pointer"));
        }
        let [low, high] = [0, 1].map(|index| self.input_from(Source::Fixed(Register::sgpr(index))));
        Ok(self.pack(low, high))
    }

    fn work_item_id(&mut self, dimension: usize) -> Lowered<Value> {
        let highest = self.function.interface.settings.max_work_item_id(dimension);
        let bits = u32::BITS - highest.leading_zeros();
        if self.entry.convention == Convention::Kernel {
            let id = self.system_dwords(SystemValue::WORK_ITEM[dimension])?[0];
            self.assume_zero(id, u64::MAX << bits);
            return Ok(if bits == 0 { self.dword(0) } else { id });
        }
        let packed = self.system_dwords(SystemValue::WorkItemX)?[0];
        Ok(match dimension as u32 {
            0 => self.and(packed, (1u32 << bits) - 1),
            dimension => self.ubfe(packed, WORK_ITEM_BITS * dimension, bits),
        })
    }
}
