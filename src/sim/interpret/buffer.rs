//! The buffer intrinsics.

use smallvec::SmallVec;

use super::access::Manner;
use super::cell::Cell;
use super::column::{Column, Columns, all_uniform};
use super::control::At;
use super::pointers::Pointer;
use super::races::Promise;
use super::{Run, Stop};
use crate::ir::{BufferFormat, BufferIntrinsic, BufferOperation, TypeId};
use crate::semantics::ir::{Leaf, Shape};
use crate::sim::world::Space;
use crate::sim::world::buffer::Position;
use crate::sim::world::format::Format;

const VOLATILE: u128 = 1 << 31;
const OPEN_ADDRESS: Stop = Stop::Undefined("a buffer's address is undefined or left open");

/// The bits of a descriptor, which is a vector of dwords or one pointer.
fn descriptor_bits(columns: &[Column], lane: usize) -> Option<u128> {
    columns
        .iter()
        .rev()
        .try_fold(0u128, |high, column| Some(high << 32 | column.get(lane).known()?))
}

impl<'a> Run<'a, '_> {
    /// The type of a load's data, and the status that follows it if it asks for one.
    pub(super) fn data_and_status(&self, ty: TypeId) -> (TypeId, Option<Column>) {
        let types = &self.module.types;
        match types.member(ty, 0).filter(|_| types.is_aggregate(ty)) {
            // Every page is resident.
            Some(data) => (data, Some(Column::uniform(Cell::exact(0u8)))),
            None => (ty, None),
        }
    }

    fn dwords(&self, ty: TypeId) -> Vec<Leaf> {
        Shape::pieces(8 * self.module.types.store_size(ty) as u32, 32, 0, ty).collect()
    }

    fn buffer_pointer(
        &self,
        at: &At,
        buffer: BufferIntrinsic,
        lane: usize,
    ) -> Result<Pointer, Stop> {
        let operands = buffer.operands(&at.operands);
        let word = |operand: &Columns| Ok(operand[0].get(lane).known().ok_or(OPEN_ADDRESS)? as u32);
        let position = Position {
            index: operands.index.map(word).transpose()?,
            offset: word(operands.offset)?,
            scalar_offset: word(operands.scalar_offset)?,
            lane,
        };
        let bits = descriptor_bits(operands.descriptor, lane).ok_or(OPEN_ADDRESS)?;
        Ok(Pointer::Buffer(self.descriptor(bits), position))
    }

    pub(super) fn buffer(&mut self, at: &At<'a>, buffer: BufferIntrinsic) -> Result<Columns, Stop> {
        let operands = buffer.operands(&at.operands);
        let is_listed = operands.cache_policy[0].get(0).bits & VOLATILE != 0;
        let manner = Manner { is_listed, ..Manner::default() };
        match buffer.operation {
            BufferOperation::Atomic(operation) => {
                let data = [&operands.data[0][..], &operands.data[operands.data.len() - 1]];
                self.atomic(at, (operation, at.ty), data, |run, lane| {
                    Ok(run.buffer_pointer(at, buffer, lane)?.place(0))
                })
            }
            BufferOperation::Load(_) => self.buffer_load(at, buffer, manner),
            BufferOperation::Store(BufferFormat::Untyped) => self.buffer_store(at, buffer, manner),
            BufferOperation::Store(_) => self.format_store(at, buffer, manner),
        }
    }

    fn buffer_load(
        &mut self,
        at: &At,
        buffer: BufferIntrinsic,
        manner: Manner,
    ) -> Result<Columns, Stop> {
        let (ty, status) = self.data_and_status(at.ty);
        let leaves = &self.shape(ty).leaves;
        let is_untyped = buffer.format() == BufferFormat::Untyped;
        let pieces = if is_untyped { self.dwords(ty) } else { leaves.clone() };
        let columns = self.rows(at.mask, false, pieces.len(), |run, lane, cells| {
            let Ok(pointer) = run.buffer_pointer(at, buffer, lane) else { return Ok(()) };
            if !is_untyped {
                let format = format_of(at, buffer, pointer);
                let element =
                    run.read(lane, pointer.place(0), format.bytes().max(1) as u32, manner);
                let channels = element.known().into_iter().flat_map(|bits| format.decode(bits));
                for ((cell, leaf), channel) in cells.iter_mut().zip(leaves).zip(channels) {
                    *cell = Cell::exact(if leaf.width == 16 {
                        format.to_d16(channel).into()
                    } else {
                        channel
                    });
                }
                return Ok(());
            }
            for (cell, piece) in cells.iter_mut().zip(&pieces) {
                *cell = run.read(lane, pointer.place(piece.offset / 8), piece.width / 8, manner);
            }
            Ok(())
        })?;
        let mut columns = self.repack(at.mask, &columns, &pieces, leaves);
        columns.extend(status);
        Ok(columns)
    }

    fn buffer_store(
        &mut self,
        at: &At,
        buffer: BufferIntrinsic,
        manner: Manner,
    ) -> Result<Columns, Stop> {
        let pieces = self.dwords(at.operand_types[0]);
        let data = self.repack(
            at.mask,
            &self.frozen(at, 0),
            &self.shape(at.operand_types[0]).leaves,
            &pieces,
        );
        self.rows(at.mask, false, 0, |run, lane, _| {
            let pointer = run.buffer_pointer(at, buffer, lane)?;
            for (column, piece) in data.iter().zip(&pieces) {
                run.write(
                    lane,
                    pointer.place(piece.offset / 8),
                    piece.width / 8,
                    column.get(lane),
                    Manner { origin: column.origin, ..manner },
                );
            }
            Ok(())
        })
    }

    fn format_store(
        &mut self,
        at: &At,
        buffer: BufferIntrinsic,
        manner: Manner,
    ) -> Result<Columns, Stop> {
        let is_d16 = self.shape(at.operand_types[0]).leaves[0].width == 16;
        self.rows(at.mask, false, 0, |run, lane, _| {
            let pointer = run.buffer_pointer(at, buffer, lane)?;
            let format = format_of(at, buffer, pointer);
            let channel = |column: &Column| {
                let bits = column.get(lane).known()?;
                Some(if is_d16 { format.widen_d16(bits as u16) } else { bits as u32 })
            };
            let channels: Option<SmallVec<[u32; 4]>> = at.operands[0].iter().map(channel).collect();
            let element =
                channels.map_or(Cell::POISON, |channels| Cell::exact(format.encode(&channels)));
            if format.bytes() > 0 {
                run.write(lane, pointer.place(0), format.bytes() as u32, element, manner);
            }
            Ok(())
        })
    }

    pub(super) fn scalar_buffer_load(&mut self, at: &At) -> Result<Columns, Stop> {
        let pieces = self.dwords(at.ty);
        let manner = Manner { promise: Promise::Invariant, ..Manner::default() };
        let is_uniform = self.may_share(manner) && all_uniform(at.operands.iter().flatten());
        let columns = self.rows(at.mask, is_uniform, pieces.len(), |run, lane, cells| {
            // Only the vector unit heeds the low bits of the address, and swizzling.
            let offset = at.scalar(1).get(lane).known().filter(|offset| offset.is_multiple_of(4));
            let Some((bits, offset)) = descriptor_bits(&at.operands[0], lane).zip(offset) else {
                return Ok(());
            };
            let descriptor = run.descriptor(bits);
            if !descriptor.base.is_multiple_of(4)
                || descriptor.index_stride.is_some()
                || descriptor.add_lane
            {
                return Ok(());
            }
            for (cell, piece) in cells.iter_mut().zip(&pieces) {
                let offset = offset as u64 + piece.offset / 8;
                let place =
                    descriptor.locate_scalar(offset).map(|address| (Space::Global, address));
                if offset <= u32::MAX.into() {
                    *cell = run.read(lane, place, piece.width / 8, manner);
                }
            }
            Ok(())
        })?;
        Ok(self.repack(at.mask, &columns, &pieces, &self.shape(at.ty).leaves))
    }
}

fn format_of(at: &At, buffer: BufferIntrinsic, pointer: Pointer) -> Format {
    match (buffer.operands(&at.operands).format, pointer) {
        (None, Pointer::Buffer(descriptor, _)) => descriptor.format,
        (given, _) => Format::of_immediate(given.map_or(0, |operand| operand[0].get(0).bits as u8)),
    }
}
