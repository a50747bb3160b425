//! Loads, stores and atomics.

use smallvec::{SmallVec, smallvec};

use super::cell::{Cell, ones};
use super::column::{Column, Columns, all_uniform};
use super::control::At;
use super::memory::Place;
use super::pointers::Pointer;
use super::races::{Promise, Touch};
use super::tape::Origin;
use super::{Run, Stop};
use crate::abi::KernelArgument;
use crate::ir::{
    Access, AddressSpace, AtomicOperation, AtomicOrdering, BinaryOperation, FloatIntrinsic,
    Intrinsic, MetadataKinds, Operation, Parameter, TypeId,
};
use crate::semantics::ir::Leaf;
use crate::sim::world::lanes::{self, LANES};
use crate::sim::world::{self, AccessKind, Space, atomic, layout};

/// How the lanes of an instruction access memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// It must reach memory, in order.
    pub is_listed: bool,
    /// For an atomic access: the lanes that make it.
    pub together: Option<u64>,
    pub promise: Promise,
    /// Where the value of a store came from.
    pub origin: Option<Origin>,
}

fn each_byte((space, address): Place, bytes: u32) -> impl Iterator<Item = Place> {
    (0..bytes).map(move |byte| (space, address.wrapping_add(byte.into())))
}

impl Run<'_, '_> {
    /// Runs `row` for each lane, which fills that lane's `count` cells. What is undefined in a
    /// lane that is not live only gives poison.
    pub(super) fn rows(
        &mut self,
        mask: u64,
        is_uniform: bool,
        count: usize,
        mut row: impl FnMut(&mut Self, usize, &mut [Cell]) -> Result<(), Stop>,
    ) -> Result<Columns, Stop> {
        let live = mask & self.wave.live;
        let asked =
            if is_uniform { 1 << lanes::first(if live != 0 { live } else { mask }) } else { mask };
        let mut cells = vec![Cell::POISON; count * if is_uniform { 1 } else { LANES }];
        let start = |lane: usize| if is_uniform { 0 } else { lane * count };
        self.observed.lane_steps += u64::from(asked.count_ones()) * count.max(1) as u64;
        for lane in lanes::active(asked) {
            match row(self, lane, &mut cells[start(lane)..][..count]) {
                Err(Stop::Undefined(_)) if !lanes::is_active(live, lane) => {}
                result => result?,
            }
        }
        let column = |index| Column::build(mask, is_uniform, |lane| cells[start(lane) + index]);
        let mut columns = (0..count).map(column).collect();
        self.record_loads(&mut columns);
        Ok(columns)
    }

    /// Whether one lane can stand for all in a read of this manner.
    pub(super) fn may_share(&self, manner: Manner) -> bool {
        !manner.is_listed && self.choices.races.is_none() && self.memory.dropped_stores.is_empty()
    }

    /// Notes an access, and gives the bits that a race makes uncertain.
    fn note(
        &mut self,
        lane: usize,
        (space, address): Place,
        bytes: u32,
        manner: Manner,
        kind: AccessKind,
        data: Cell,
    ) -> u128 {
        if space == Space::Private || !lanes::is_active(self.wave.live, lane) {
            return 0;
        }
        let item = self.wave.item(lane);
        // A lane that only whole-wave mode has brought here need not make the access.
        if manner.is_listed && lanes::is_active(self.running_frame().mask, lane) {
            let access =
                world::Access { item: item as u32, is_scalar: false, kind, space, address, bytes };
            self.memory.world.trace.accesses.push(access);
        }
        let Some(races) = &mut self.choices.races else { return 0 };
        self.observed.lane_steps += u64::from(bytes / 2);
        each_byte((space, address), bytes).enumerate().fold(0, |uncertain, (byte, place)| {
            let touch = Touch {
                item,
                epoch: self.wave.epoch,
                reads: kind != AccessKind::Store,
                written: (kind != AccessKind::Load).then_some((data.bits >> (8 * byte)) as u8),
                is_vague: (data.open >> (8 * byte)) as u8 != 0,
                together: manner.together,
                promise: manner.promise,
            };
            uncertain | if races.note(place, touch) { 0xff << (8 * byte) } else { 0 }
        })
    }

    /// What is out of a buffer's range reads as 0.
    pub(super) fn read(
        &mut self,
        lane: usize,
        place: Option<Place>,
        bytes: u32,
        manner: Manner,
    ) -> Cell {
        let Some(place) = place else { return Cell::exact(0u8) };
        let mut cell = self.memory.read(place, bytes);
        cell.open |= self.note(lane, place, bytes, manner, AccessKind::Load, Cell::exact(0u8));
        self.record_read(lane, place, bytes, cell);
        let (dropped, item) = (&self.memory.dropped_stores, self.wave.item(lane));
        if !dropped.is_empty() && each_byte(place, bytes).any(|at| dropped.contains(&(item, at))) {
            return Cell::any(8 * bytes);
        }
        cell
    }

    /// A helper lane writes only its private memory.
    pub(super) fn write(
        &mut self,
        lane: usize,
        place: Option<Place>,
        bytes: u32,
        mut cell: Cell,
        manner: Manner,
    ) {
        let Some(place) = place else { return };
        if lanes::is_active(self.wave.live, lane) || place.0 == Space::Private {
            cell.open |= self.note(lane, place, bytes, manner, AccessKind::Store, cell);
            self.memory.write(place, bytes, cell);
            self.tape.note_write(place, bytes, lane, manner.origin);
        } else {
            let item = self.wave.item(lane);
            self.memory.dropped_stores.extend(each_byte(place, bytes).map(|at| (item, at)));
        }
    }

    /// Replaces a value by what `change` makes of it, and gives the old one.
    pub(super) fn modify(
        &mut self,
        lane: usize,
        place: Option<Place>,
        bytes: u32,
        manner: Manner,
        change: impl FnOnce(&mut Self, Cell) -> Cell,
    ) -> Cell {
        let Some(place) = place else { return Cell::exact(0u8) };
        if !lanes::is_active(self.wave.live, lane) {
            return Cell::any(8 * bytes);
        }
        let old = self.memory.read(place, bytes);
        self.record_read(lane, place, bytes, old);
        self.tape.note_write(place, bytes, lane, None);
        let new = change(self, old);
        let is_raced = self.note(lane, place, bytes, manner, AccessKind::Atomic, new) != 0;
        self.memory.write(place, bytes, if is_raced { Cell::any(8 * bytes) } else { new });
        if is_raced { Cell::any(8 * bytes) } else { old }
    }

    fn manner(&self, at: &At, access: Access, space: AddressSpace) -> Manner {
        let is_atomic = access.ordering != AtomicOrdering::NotAtomic;
        let has = |kind| {
            at.source
                .is_some_and(|(function, id)| function.instructions[id].metadata.contains(kind))
        };
        let promise = match is_constant(space) || has(MetadataKinds::INVARIANT_LOAD) {
            true => Promise::Invariant,
            false if has(MetadataKinds::NOCLOBBER) => Promise::Unwritten,
            false => Promise::None,
        };
        Manner {
            is_listed: access.volatile || is_atomic && access.ordering != AtomicOrdering::Unordered,
            together: is_atomic.then_some(at.mask),
            promise,
            origin: None,
        }
    }

    fn space_of(&self, at: &At, operand: usize) -> AddressSpace {
        self.module.types.address_space(at.operand_types[operand]).unwrap_or_default()
    }

    /// The pointer in an operand, if the access through it is defined.
    fn target(
        &self,
        at: &At,
        operand: usize,
        lane: usize,
        bytes: u64,
        alignment: u32,
    ) -> Result<Pointer, Stop> {
        let space = self.space_of(at, operand);
        let pointer = self.pointer(space, &at.operands[operand], lane)?;
        // Drivers give constant vectors their natural alignment wherever they lie.
        if !pointer.is_aligned(if is_constant(space) { alignment.min(4) } else { alignment }) {
            return Err(Stop::Undefined("an access is not as aligned as it says"));
        }
        self.check_bounds(pointer, bytes).and(Ok(pointer))
    }

    /// Reads one stored leaf. Padding that no store of this type writes makes it poison.
    fn read_leaf(&mut self, lane: usize, pointer: Pointer, leaf: &Leaf, manner: Manner) -> Cell {
        let cell = self.read(lane, pointer.place(leaf.offset / 8), leaf.width.div_ceil(8), manner);
        if cell.is_poison() || cell.bits & !cell.open > ones(leaf.width) {
            return Cell::POISON;
        }
        Cell { bits: cell.bits & ones(leaf.width), open: cell.open & ones(leaf.width) }
    }

    pub(super) fn load(&mut self, at: &At, access: Access) -> Result<Columns, Stop> {
        let (shape, space) = (self.shape(at.ty), self.space_of(at, 0));
        let (manner, bytes) = (self.manner(at, access, space), self.module.types.store_size(at.ty));
        let is_shared = !matches!(space, AddressSpace::PRIVATE | AddressSpace::FLAT);
        let is_uniform = is_shared && self.may_share(manner) && all_uniform(&at.operands[0]);
        let stored = self.rows(at.mask, is_uniform, shape.stored.len(), |run, lane, cells| {
            let pointer = run.target(at, 0, lane, bytes, access.alignment)?;
            for (index, (cell, leaf)) in cells.iter_mut().zip(&shape.stored).enumerate() {
                let manner = Manner { is_listed: manner.is_listed && index == 0, ..manner };
                *cell = run.read_leaf(lane, pointer, leaf, manner);
            }
            Ok(())
        })?;
        Ok(self.repack(at.mask, &stored, &shape.stored, &shape.leaves))
    }

    pub(super) fn kernel_arguments(&mut self) -> Result<Vec<Columns>, Stop> {
        let interpreter = self.interpreter;
        let arguments = interpreter.interface.kernel.iter().flat_map(|kernel| &kernel.arguments);
        let value = |(parameter, argument): (&Parameter, &KernelArgument)| {
            let address = layout::KERNEL_ARGUMENTS + u64::from(argument.offset);
            if parameter.attributes.by_reference.is_some() {
                return smallvec![Column::uniform(Cell::exact(address))];
            }
            let (shape, pointer) =
                (self.shape(parameter.ty), Pointer::Plain((Space::Global, address)));
            let leaf = |leaf| Column::uniform(self.read_leaf(0, pointer, leaf, Manner::default()));
            let stored: Columns = shape.stored.iter().map(leaf).collect();
            self.repack(1, &stored, &shape.stored, &shape.leaves)
        };
        Ok(interpreter.function().parameters.iter().zip(arguments).map(value).collect())
    }

    pub(super) fn store(&mut self, at: &At, access: Access) -> Result<Columns, Stop> {
        let (ty, manner) = (at.operand_types[0], self.manner(at, access, self.space_of(at, 1)));
        let (shape, bytes) = (self.shape(ty), self.module.types.store_size(ty));
        let stored = self.repack(at.mask, &at.operands[0], &shape.leaves, &shape.stored);
        let padding: Vec<Leaf> = shape.padding(bytes).collect();
        self.rows(at.mask, false, 0, |run, lane, _| {
            let pointer = run.target(at, 1, lane, bytes, access.alignment)?;
            for gap in &padding {
                let place = pointer.place(gap.offset / 8);
                run.write(lane, place, gap.width / 8, Cell::any(gap.width), Manner::default());
            }
            for (index, (column, leaf)) in stored.iter().zip(&shape.stored).enumerate() {
                let (mut cell, bytes) = (column.get(lane), leaf.width.div_ceil(8));
                cell.open |= ones(8 * bytes) & !ones(leaf.width);
                let manner = Manner {
                    is_listed: manner.is_listed && index == 0 && !cell.is_poison(),
                    origin: column.origin,
                    ..manner
                };
                run.write(lane, pointer.place(leaf.offset / 8), bytes, cell, manner);
            }
            Ok(())
        })
    }
}

impl<'a> Run<'a, '_> {
    /// Runs an atomic in each lane at the place that `locate` gives; `data` is the new value and,
    /// for a compare-exchange, the expected one.
    pub(super) fn atomic(
        &mut self,
        at: &At<'a>,
        (operation, ty): (AtomicOperation, TypeId),
        data: [&[Column]; 2],
        locate: impl Fn(&Self, usize) -> Result<Option<Place>, Stop>,
    ) -> Result<Columns, Stop> {
        let (leaves, element) = (&self.shape(ty).leaves, self.module.types.scalar(ty));
        if self.module.types.bits(ty) > 64 {
            return Err(Stop::Unsupported("an atomic of more than 64 bits"));
        }
        let float = float_operation(operation)
            .map(|it| self.scalar_of(at, it, &[element; 2], element))
            .transpose()?;
        // Sums of floats may be taken in any order, so they count as races.
        let manner = Manner {
            is_listed: true,
            together: float.is_none().then_some(at.mask),
            ..Manner::default()
        };
        self.rows(at.mask, false, leaves.len(), |run, lane, cells| {
            let place = locate(run, lane)?;
            for (index, (cell, leaf)) in cells.iter_mut().zip(leaves).enumerate() {
                let [new, expected] = data.map(|columns| columns[index].get(lane));
                let place = place.map(|(space, address)| (space, address + leaf.offset / 8));
                let manner = Manner { is_listed: index == 0, ..manner };
                *cell = run.modify(lane, place, leaf.width / 8, manner, |run, old| match &float {
                    Some(scalar) => {
                        let mut chooser = run.choices.guide.for_item(run.wave.item(lane), &[]);
                        scalar
                            .evaluate(&[old, new], &mut chooser)
                            .map_or(Cell::POISON, |results| results[0])
                    }
                    None => integer_update(operation, leaf.width, [old, new, expected]),
                });
            }
            Ok(())
        })
    }

    pub(super) fn atomic_update(
        &mut self,
        at: &At<'a>,
        operation: AtomicOperation,
        access: Access,
    ) -> Result<Columns, Stop> {
        let bytes = self.module.types.store_size(at.ty);
        self.atomic(at, (operation, at.ty), [&at.operands[1]; 2], |run, lane| {
            Ok(run.target(at, 0, lane, bytes, access.alignment)?.place(0))
        })
    }

    /// A weak exchange never fails without cause on this hardware.
    pub(super) fn compare_exchange(
        &mut self,
        at: &At<'a>,
        access: Access,
    ) -> Result<Columns, Stop> {
        let (ty, data) = (at.operand_types[1], [&at.operands[2][..], &at.operands[1]]);
        let bytes = self.module.types.store_size(ty);
        let mut columns =
            self.atomic(at, (AtomicOperation::CompareExchange, ty), data, |run, lane| {
                Ok(run.target(at, 0, lane, bytes, access.alignment)?.place(0))
            })?;
        let succeeded = Column::from_fn(at.mask, |lane| {
            let both = columns[0].get(lane).known().zip(at.scalar(1).get(lane).known());
            both.map_or(Cell::POISON, |(old, expected)| Cell::exact(old == expected))
        });
        columns.push(succeeded);
        Ok(columns)
    }

    /// `memcpy`, `memmove` and `memset`.
    pub(super) fn block_operation(&mut self, at: &At) -> Result<Columns, Stop> {
        let alignments = at.source.and_then(|(function, id)| {
            function.attachment(&function.instructions[id], MetadataKinds::ALIGN)
        });
        let alignments = alignments.map_or(&[][..], |node| self.module.metadata_elements(node));
        let alignments: SmallVec<[u32; 2]> = alignments
            .iter()
            .filter_map(|&id| self.module.metadata_bits(id))
            .map(|bytes| bytes as u32)
            .collect();
        let length =
            |lane| at.scalar(2).get(lane).known().ok_or(Stop::Undefined("a length is undefined"));
        let longest =
            lanes::active(at.mask).filter_map(|lane| length(lane).ok()).max().unwrap_or(0);
        self.count_steps(longest.min(u64::MAX.into()) as u64)?;
        self.rows(at.mask, false, 0, |run, lane, _| {
            let bytes = length(lane)? as u64;
            if bytes == 0 {
                return Ok(());
            }
            let to = run.target(at, 0, lane, bytes, alignments[0])?;
            if at.operation != Operation::Intrinsic(Intrinsic::MemSet) {
                let from = run.target(at, 1, lane, bytes, alignments[1])?;
                return run.copy(
                    lane,
                    to,
                    from,
                    bytes,
                    at.operation == Operation::Intrinsic(Intrinsic::MemMove),
                );
            }
            (0..bytes).for_each(|byte| {
                run.write(lane, to.place(byte), 1, at.scalar(1).get(lane), Manner::default())
            });
            Ok(())
        })
    }

    pub(super) fn copy(
        &mut self,
        lane: usize,
        to: Pointer,
        from: Pointer,
        bytes: u64,
        may_overlap: bool,
    ) -> Result<(), Stop> {
        if let (Some(one), Some(other), false) = (to.place(0), from.place(0), may_overlap)
            && one.0 == other.0
            && (1..bytes).contains(&one.1.abs_diff(other.1))
        {
            return Err(Stop::Undefined("the two sides of a `memcpy` overlap"));
        }
        let cells: Vec<_> = (0..bytes)
            .map(|byte| self.read(lane, from.place(byte), 1, Manner::default()))
            .collect();
        for (byte, cell) in (0..).zip(cells) {
            self.write(lane, to.place(byte), 1, cell, Manner::default());
        }
        Ok(())
    }
}

fn is_constant(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::CONSTANT | AddressSpace::CONSTANT_32BIT)
}

fn float_operation(operation: AtomicOperation) -> Option<Operation> {
    let intrinsic = |which| Operation::Intrinsic(Intrinsic::Float(which));
    Some(match operation {
        AtomicOperation::FAdd => Operation::Binary(BinaryOperation::FAdd),
        AtomicOperation::FSub => Operation::Binary(BinaryOperation::FSub),
        AtomicOperation::FMax => intrinsic(FloatIntrinsic::MaxNum),
        AtomicOperation::FMin => intrinsic(FloatIntrinsic::MinNum),
        AtomicOperation::FMaximum => intrinsic(FloatIntrinsic::Maximum),
        AtomicOperation::FMinimum => intrinsic(FloatIntrinsic::Minimum),
        _ => return None,
    })
}

fn integer_update(operation: AtomicOperation, width: u32, cells: [Cell; 3]) -> Cell {
    if operation == AtomicOperation::Exchange {
        return cells[1];
    }
    let [Some(old), Some(data), Some(expected)] = cells.map(Cell::known) else {
        return Cell::POISON;
    };
    atomic::update(operation, width, old as u64, data as u64, expected as u64)
        .map_or(Cell::POISON, Cell::exact)
}
