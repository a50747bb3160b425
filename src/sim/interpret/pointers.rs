//! Address arithmetic, and where a pointer points.

use smallvec::smallvec;

use super::cell::{Cell, ones};
use super::column::{Column, Columns, all_uniform};
use super::control::At;
use super::memory::Place;
use super::{Run, Stop, objects};
use crate::ir::{AddressSpace, Flags, Intrinsic, TypeId};
use crate::isa::Target;
use crate::semantics::ir::{Index, IndexWalk};
use crate::semantics::{Bits, Domain};
use crate::sim::world::buffer::{Descriptor, Position};
use crate::sim::world::{Space, layout};

const NULL_OFFSET: u128 = AddressSpace::SEGMENT_NULL as u128;
/// How much private memory a caller's pointers may reach.
const CALLER_PRIVATE_BYTES: u64 = 0x1_0000;
/// No object of a caller's reaches this offset in LDS or private memory.
const CALLERS_END: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Pointer {
    Plain(Place),
    Buffer(Descriptor, Position),
}

impl Pointer {
    pub fn is_aligned(self, alignment: u32) -> bool {
        match self {
            Self::Plain((_, address)) => address.is_multiple_of(alignment.into()),
            Self::Buffer(_, position) => position.offset.is_multiple_of(alignment),
        }
    }

    /// Where the byte at `offset` is; nowhere if a buffer's range check fails.
    pub fn place(self, offset: u64) -> Option<Place> {
        match self {
            Self::Plain((space, address)) => Some((space, address.wrapping_add(offset))),
            Self::Buffer(descriptor, position) => {
                Some((Space::Global, descriptor.locate(position, offset as u32)?))
            }
        }
    }
}

/// One term of an address: an index times a stride.
struct Term<'a> {
    index: &'a [Column],
    width: u32,
    stride: u64,
}

impl Run<'_, '_> {
    pub(super) fn descriptor(&self, bits: u128) -> Descriptor {
        self.memory.world.descriptor([0, 32, 64, 96].map(|low| (bits >> low) as u32))
    }

    pub(super) fn pointer(
        &self,
        space: AddressSpace,
        leaves: &[Column],
        lane: usize,
    ) -> Result<Pointer, Stop> {
        let known = |leaf: &Column| {
            leaf.get(lane).known().ok_or(Stop::Undefined("an address is undefined or left open"))
        };
        let (bits, item) = (known(&leaves[0])? as u64, self.wave.item(lane));
        Ok(Pointer::Plain(match space {
            AddressSpace::FLAT => layout::resolve_flat(item, bits),
            AddressSpace::LOCAL => (Space::Local, bits),
            AddressSpace::REGION => (Space::Gds, bits),
            AddressSpace::PRIVATE => (Space::Private, layout::private_address(item, bits as u32)),
            AddressSpace::CONSTANT_32BIT => (Space::Global, self.high_bits() | bits),
            AddressSpace::BUFFER_FAT_POINTER => {
                let position = Position { offset: bits as u32, lane, ..Position::default() };
                return Ok(Pointer::Buffer(self.descriptor(known(&leaves[1])?), position));
            }
            _ if space.pointer_bits() == 64 => (Space::Global, bits),
            _ => return Err(Stop::Unsupported("access through this address space")),
        }))
    }

    fn high_bits(&self) -> u64 {
        u64::from(self.interpreter.interface.settings.address_high_bits) << 32
    }

    /// Fails unless the bytes belong to an object, or to memory that the caller has.
    pub(super) fn check_bounds(&self, pointer: Pointer, bytes: u64) -> Result<(), Stop> {
        let Pointer::Plain((space, address)) = pointer else { return Ok(()) };
        let offset = u64::from(address as u32);
        let within = |start: u32, size: u64| {
            offset >= start.into() && offset.saturating_add(bytes) <= u64::from(start) + size
        };
        let is_valid = match space {
            Space::Global | Space::Image => {
                let is_in_object =
                    layout::is_placed(address) && address < layout::KERNEL_ARGUMENTS - (1 << 31);
                address != 0 && (!is_in_object || self.is_within_variable(address, bytes))
            }
            _ if objects::is_in_zone(offset as u32) => self
                .object_at(space, offset as u32)
                .is_some_and(|(start, size)| within(start, size.into())),
            Space::Private => within(layout::CALLER_PRIVATE, CALLER_PRIVATE_BYTES),
            Space::Local | Space::Gds => {
                within(layout::CALLER_LOCAL, (Target::LDS_BYTES - layout::CALLER_LOCAL).into())
            }
        };
        if is_valid { Ok(()) } else { Err(Stop::Undefined("an access lies outside its object")) }
    }

    pub(super) fn element_pointer(&mut self, at: &At, source: TypeId) -> Result<Columns, Stop> {
        let types = &self.module.types;
        let space = types.address_space(at.ty).unwrap_or_default();
        let (mut walk, mut field_offset, mut terms) =
            (IndexWalk::new(types, source), 0u64, Vec::new());
        for (index, &ty) in at.operands.iter().zip(at.operand_types.iter()).skip(1) {
            match walk.step(index[0].get(0).known().map(|bits| bits as u64)) {
                Index::Field(start) => field_offset = field_offset.wrapping_add(start),
                Index::Elements(stride) => {
                    terms.push(Term { index, width: types.bits(types.scalar(ty)), stride });
                }
            }
        }
        if space.pointer_bits() > 160
            || space == AddressSpace::BUFFER_RESOURCE
            || terms.iter().any(|term| term.width > 128)
        {
            return Err(Stop::Unsupported("this address arithmetic"));
        }
        let (bases, each) = (&at.operands[0], self.shape(types.scalar(at.ty)).leaves.len());
        let leaf = |number: usize| {
            let base = &bases[number % bases.len()];
            if !number.is_multiple_of(each) {
                return base.clone();
            }
            let index = |term: &Term<'_>| term.index[number / each % term.index.len()].clone();
            let indices: Columns = terms.iter().map(index).collect();
            Column::build(at.mask, base.is_uniform() && all_uniform(&indices), |lane| {
                let parts = terms.iter().zip(&indices).map(|(term, index)| {
                    Some((Bits::new(term.width, index.get(lane).known()?), term.stride))
                });
                let field = Some((Bits::new(64, 1u8), field_offset));
                self.advance(space, at.flags, base.get(lane), parts.chain([field]))
                    .map_or(Cell::POISON, Cell::exact)
            })
        };
        Ok((0..self.shape(at.ty).leaves.len()).map(leaf).collect())
    }

    /// The sum of a pointer and the terms, unless it is poison.
    #[inline]
    fn advance(
        &self,
        space: AddressSpace,
        flags: Flags,
        base: Cell,
        terms: impl Iterator<Item = Option<(Bits, u64)>>,
    ) -> Option<u128> {
        let (width, start) = (space.index_bits(), base.known()?);
        let (mut address, mut signed_total) = (start, 0i128);
        let fits_signed = |value: i128| Bits::new(width, value as u128).signed() == value;
        for term in terms {
            let (index, stride) = term?;
            let narrow = Bits::new(width, index.signed() as u128);
            let signed = narrow.signed().wrapping_mul(stride.into());
            signed_total = signed_total.wrapping_add(signed);
            let stays_in_range = (address as i128).wrapping_add(signed) as u128 <= ones(width);
            let no_signed_wrap = narrow.signed() == index.signed()
                && fits_signed(signed)
                && fits_signed(signed_total)
                && stays_in_range;
            let loses_bits = index.width() > width && index.value() != narrow.value();
            let no_unsigned_wrap = !loses_bits
                && (narrow.value() * u128::from(stride)).saturating_add(address) <= ones(width);
            if flags.contains(Flags::NUSW) && !no_signed_wrap
                || flags.contains(Flags::NUW) && !no_unsigned_wrap
            {
                return None;
            }
            address = address.wrapping_add(signed as u128) & ones(width);
        }
        self.stays_with_object(space, flags, start as u64, address as u64).then_some(address)
    }

    /// A pointer may not reach another object than the one that it is based on.
    fn stays_with_object(&self, space: AddressSpace, flags: Flags, from: u64, to: u64) -> bool {
        let inbounds = flags.contains(Flags::INBOUNDS);
        let (memory, offset) = match space {
            AddressSpace::LOCAL | AddressSpace::REGION => (Space::Local, from),
            AddressSpace::PRIVATE => (Space::Private, from),
            AddressSpace::FLAT => layout::resolve_flat(0, from),
            _ => (Space::Global, from),
        };
        if memory == Space::Global {
            let is_near = from.abs_diff(to) < 1 << 32;
            return is_near || !layout::is_placed(to) && layout::resolve_flat(0, to).0 == memory;
        } else if space == AddressSpace::FLAT && from >> 32 != to >> 32 {
            return false;
        }
        let object = self.object_at(memory, offset as u32);
        match object {
            Some((start, size)) if inbounds => {
                [from, to].iter().all(|&at| (start..=start + size).contains(&(at as u32)))
            }
            None if inbounds && !objects::is_in_zone(offset as u32) => (to as u32) < CALLERS_END,
            _ => object == self.object_at(memory, to as u32),
        }
    }

    pub(super) fn address_space_cast(&self, at: &At) -> Result<Columns, Stop> {
        let [from, to] = [at.operand_types[0], at.ty]
            .map(|ty| self.module.types.address_space(ty).unwrap_or_default());
        if (from, to) == (AddressSpace::BUFFER_RESOURCE, AddressSpace::BUFFER_FAT_POINTER) {
            let offset = Column::uniform(Cell::exact(0u8));
            return Ok(at.operands[0]
                .iter()
                .flat_map(|descriptor| [offset.clone(), descriptor.clone()])
                .collect());
        } else if from.pointer_bits().max(to.pointer_bits()) > 64 {
            return Err(Stop::Unsupported("this cast between address spaces"));
        }
        let convert = |bits: u128| match (aperture(from), aperture(to)) {
            (Some(_), None) if to == AddressSpace::FLAT && bits == NULL_OFFSET => Some(0),
            (Some(high), None) if to == AddressSpace::FLAT => Some(high << 32 | bits),
            (None, Some(_)) if from == AddressSpace::FLAT && bits == 0 => Some(NULL_OFFSET),
            (None, Some(high)) if from == AddressSpace::FLAT => {
                (bits >> 32 == high).then_some(bits & NULL_OFFSET)
            }
            (None, None) if from == AddressSpace::CONSTANT_32BIT => {
                Some(u128::from(self.high_bits()) | bits)
            }
            (None, None) if ![from, to].contains(&AddressSpace::REGION) => {
                Some(bits & ones(to.pointer_bits()))
            }
            _ => None,
        };
        let cast = |cell: Cell| cell.known().and_then(convert).map_or(Cell::POISON, Cell::exact);
        Ok(at.operands[0].iter().map(|column| column.map(at.mask, cast)).collect())
    }

    pub(super) fn pointer_intrinsic(&self, at: &At, which: Intrinsic) -> Result<Columns, Stop> {
        let combine = |columns: &[&Column], value: &dyn Fn(&[u128]) -> u128| {
            Column::build(at.mask, all_uniform(columns.iter().copied()), |lane| {
                let known: Option<Vec<_>> =
                    columns.iter().map(|column| column.get(lane).known()).collect();
                known.map_or(Cell::POISON, |operands| Cell::exact(value(&operands)))
            })
        };
        Ok(match which {
            Intrinsic::PtrMask => {
                let (pointers, masks) = (&at.operands[0], &at.operands[1]);
                let width = self.module.types.bits(self.module.types.scalar(at.operand_types[1]));
                let each = (pointers.len() / masks.len()).max(1);
                let leaf = |(number, pointer): (usize, &Column)| match number % each {
                    0 => combine(&[pointer, &masks[number / each]], &|it| {
                        it[0] & (it[1] | !ones(width.min(128)))
                    }),
                    _ => pointer.clone(),
                };
                pointers.iter().enumerate().map(leaf).collect()
            }
            Intrinsic::MakeBufferResource => {
                let fields = |it: &[u128]| {
                    it[0] & ones(48) | it[1] << 48 | (it[2] & ones(32)) << 64 | it[3] << 96
                };
                let mut columns: Columns =
                    smallvec![combine(&[0, 1, 2, 3].map(|index| at.scalar(index)), &fields)];
                if self.module.types.bits(at.ty) > 128 {
                    columns.insert(0, Column::uniform(Cell::exact(0u8)));
                }
                columns
            }
            _ => {
                let space = if which == Intrinsic::IsShared {
                    AddressSpace::LOCAL
                } else {
                    AddressSpace::PRIVATE
                };
                smallvec![
                    combine(&[at.scalar(0)], &|it| (Some(it[0] >> 32) == aperture(space)).into())
                ]
            }
        })
    }
}

/// The high half of a flat pointer into this address space.
fn aperture(space: AddressSpace) -> Option<u128> {
    match space {
        AddressSpace::LOCAL => Some(layout::LOCAL_APERTURE.into()),
        AddressSpace::PRIVATE => Some(layout::PRIVATE_APERTURE.into()),
        _ => None,
    }
}
