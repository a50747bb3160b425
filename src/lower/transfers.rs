//! `memcpy`, `memmove` and `memset`.

use smallvec::smallvec;

use super::integer::Sign;
use super::memory::Place;
use super::{Lowered, Lowering, Parts};

use crate::flat::{Regions, Value, Values, alignment_at};
use crate::ir::{self, AddressSpace, Intrinsic, MetadataKinds, TypeId};

use crate::semantics::{Space, Type};

/// A constant length up to this needs no loop.
const UNROLLED_BYTES: u64 = 256;
/// How many accesses are loaded before they are stored, where registers limit it.
const BATCH: u32 = 4;

enum Content {
    Copy(Place),
    /// A byte, repeated through a dword.
    Fill(Value),
}

struct Transfer {
    destination: Place,
    content: Content,
}

impl Lowering<'_> {
    pub fn transfer(
        &mut self,
        intrinsic: Intrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<()> {
        let destination = self.transfer_place(instruction, operands, 0)?;
        let is_volatile = destination.is_ordered;
        let content = if intrinsic == Intrinsic::MemSet {
            let byte = self.scalar(operands[1])?;
            Content::Fill(self.permute_bytes(byte, 0))
        } else {
            let mut source = self.transfer_place(instruction, operands, 1)?;
            source.modifiers.glc = is_volatile && source.space != Space::Local;
            Content::Copy(source)
        };
        let transfer = Transfer { destination, content };
        let length = self.integer_operand(operands[2])?;
        let mut length = self.integer_as(&length, Type::B64, Sign::Unsigned);
        if self.maximum(length) <= u32::MAX.into() {
            length = self.lo(length);
        }
        if intrinsic == Intrinsic::MemMove && transfer.may_overlap() {
            self.move_overlapping(&transfer, length, operands)?;
        } else {
            self.copy_forward(&transfer, length)?;
        }
        if is_volatile {
            self.complete(&transfer.destination);
        }
        Ok(())
    }

    /// The destination (0) or the source (1) of a transfer.
    pub(super) fn transfer_place(
        &mut self,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
        index: usize,
    ) -> Lowered<Place> {
        let node = self.source().attachment(instruction, MetadataKinds::ALIGN);
        let entry = node.and_then(|node| self.module.metadata_elements(node).get(index));
        let align = entry.and_then(|&id| self.module.metadata_bits(id)).unwrap_or(1).max(1);
        let place = self.place(operands[index], align as u32)?;
        Ok(Place { is_ordered: self.immediate(operands[3]) != 0, ..place })
    }

    /// A private copy of the value that `pointer` points to, for a `byval` argument.
    pub fn copy_by_value(&mut self, pointer: &[Value], ty: TypeId, align: u32) -> Lowered<Parts> {
        let bytes = self.types().alloc_size(ty);
        let copy = self.allocate(bytes, align)?;
        let source = Place { align, ..self.private_place(pointer[0])? };
        let destination = self.private_place(copy)?;
        let length = self.dword(bytes as u32);
        self.copy_forward(&Transfer { destination, content: Content::Copy(source) }, length)?;
        Ok(smallvec![copy])
    }

    /// The bytes that one access can move at both ends.
    fn unit(&self, transfer: &Transfer) -> u32 {
        let unit = self.widest_access(&transfer.destination, 16);
        match &transfer.content {
            Content::Copy(source) => unit.min(self.widest_access(source, 16)),
            Content::Fill(_) => unit,
        }
    }

    fn copy_forward(&mut self, transfer: &Transfer, length: Value) -> Lowered<()> {
        let unit = self.unit(transfer);
        let ty = self.ty(length);
        let zero = self.constant(ty, 0);
        let Some(length) = self.bits(length) else {
            let whole = self.and(length, -(unit as i32));
            self.copy_range(transfer, zero, whole, unit, false)?;
            return self.copy_range(transfer, whole, length, 1, false);
        };
        let batch = u64::from(BATCH * unit.max(4));
        let looped = if length > UNROLLED_BYTES { length / batch * batch } else { 0 };
        let end = self.constant(ty, looped);
        self.copy_range(transfer, zero, end, batch as u32, false)?;
        for start in (looped..length).step_by(batch as usize) {
            let offset = self.constant(ty, start);
            self.copy_bytes(transfer, offset, batch as u32, batch.min(length - start) as u32);
        }
        Ok(())
    }

    fn move_overlapping(
        &mut self,
        transfer: &Transfer,
        length: Value,
        operands: &[ir::Value],
    ) -> Lowered<()> {
        let unit = self.unit(transfer);
        let zero = self.and(length, 0);
        if let Some(bytes) = self.bits(length).filter(|&bytes| bytes <= UNROLLED_BYTES / 2) {
            self.copy_bytes(transfer, zero, 16, bytes as u32);
            return Ok(());
        }
        let is_mixed = self.space_of(operands[0]) != self.space_of(operands[1]);
        let mut address = |pointer: ir::Value| {
            let (parts, space) = (self.parts(pointer)?, self.space_of(pointer));
            let common = if is_mixed { AddressSpace::FLAT } else { space };
            Lowered::Ok(self.cast_address_space(&parts, space, common)?[0])
        };
        let (destination, source) = (address(operands[0])?, address(operands[1])?);
        let is_backward = self.ult(source, destination);
        let whole = self.and(length, -(unit as i32));
        self.either(is_backward, |cx, is_backward| {
            if is_backward {
                cx.copy_range(transfer, whole, length, 1, true)?;
                cx.copy_range(transfer, zero, whole, unit, true)?;
            } else {
                cx.copy_forward(transfer, length)?;
            }
            Ok(Values::new())
        })?;
        Ok(())
    }

    /// A loop over the bytes from `start` to `end`, which are multiples of `step`.
    fn copy_range(
        &mut self,
        transfer: &Transfer,
        start: Value,
        end: Value,
        step: u32,
        is_backward: bool,
    ) -> Lowered<()> {
        let (first, last) = if is_backward { (end, start) } else { (start, end) };
        let is_empty = self.equal(start, end);
        self.either(is_empty, |cx, is_empty| {
            if !is_empty {
                cx.repeat(&[first], |cx, counter| {
                    let next =
                        cx.add(counter[0], if is_backward { -(step as i32) } else { step as i32 });
                    cx.copy_bytes(
                        transfer,
                        if is_backward { next } else { counter[0] },
                        step,
                        step,
                    );
                    Ok((smallvec![next], cx.unequal(next, last)))
                })?;
            }
            Ok(Values::new())
        })?;
        Ok(())
    }

    /// Moves `bytes` bytes at `offset`, a multiple of `stride`. All are read before any is written.
    fn copy_bytes(&mut self, transfer: &Transfer, offset: Value, stride: u32, bytes: u32) {
        let at = |cx: &mut Self, place: &Place| {
            let offset = cx.resize(offset, place.space.address_type());
            let mut address = cx.add(place.address, offset);
            if cx.bits(offset).is_none() {
                address = cx.indivisible(place.space, address);
            }
            Place { address, align: alignment_at(place.align, stride), ..place.clone() }
        };
        let dwords = match &transfer.content {
            Content::Copy(source) => {
                let source = at(self, source);
                self.load_bytes(&source, bytes)
            }
            Content::Fill(pattern) => smallvec![*pattern; bytes.div_ceil(4) as usize],
        };
        let destination = at(self, &transfer.destination);
        self.store_bytes(&destination, bytes, &dwords);
    }
}

impl Transfer {
    fn may_overlap(&self) -> bool {
        let shared = |source: &Place| source.regions & self.destination.regions;
        matches!(&self.content, Content::Copy(source)
            if !source.is_invariant && shared(source) != Regions::empty())
    }
}
