//! Allocas and variables. They lie far apart, so that an address shows which one it belongs to.

use super::cell::Cell;
use super::column::Column;
use super::control::At;
use super::memory::Place;
use super::{Run, Stop};
use crate::ir::{AddressSpace, ConstantId, ConstantKind, GlobalId, Linkage, Parameter, TypeId};
use crate::sim::world::{Space, lanes, layout};

/// Where the objects begin whose addresses the compiler chooses: variables, then allocas.
const ZONE: u32 = 0x1000_0000;
const SPACING: u32 = 1 << 19;
const LARGEST: u64 = SPACING as u64 / 4;
const MOST: usize = ((i32::MAX as u32 - ZONE) / SPACING) as usize;
/// Where global variables lie that the object does not name.
const UNNAMED: u64 = layout::buffer(0x4000) + 0x100;
/// The size given to an LDS variable that gets its size at the launch.
const DYNAMIC_BYTES: u64 = 0x4000;

pub(super) fn is_in_zone(offset: u32) -> bool {
    (ZONE..=i32::MAX as u32).contains(&offset)
}

/// Whether a place belongs to an alloca, or to a variable in LDS or GDS.
#[inline]
pub(super) fn is_object((space, address): Place) -> bool {
    matches!(space, Space::Private | Space::Local | Space::Gds) && is_in_zone(address as u32)
}

/// The variables that a run has used so far.
pub(super) struct Objects {
    is_moved: bool,
    /// The address and size of each variable.
    variables: Vec<Option<(u64, u64)>>,
    /// The start and size of each one in LDS or GDS.
    shared: Vec<(u32, u32)>,
}

impl Objects {
    pub fn new(is_moved: bool, variables: usize) -> Self {
        Self { is_moved, variables: vec![None; variables], shared: Vec::new() }
    }

    /// The two placements differ in every bit that the alignment leaves free.
    fn skew(&self, alignment: u32) -> u32 {
        if self.is_moved { (SPACING / 4 - 1) & !(alignment - 1) } else { 0 }
    }

    fn place(&self, index: usize, bytes: u64, alignment: u32) -> Result<(u32, u32), Stop> {
        if index >= MOST || bytes > LARGEST {
            return Err(Stop::Unsupported("so much private or local memory"));
        }
        Ok((ZONE + index as u32 * SPACING + SPACING / 4 + self.skew(alignment), bytes as u32))
    }
}

impl Run<'_, '_> {
    /// The object around an offset in LDS, GDS or private memory.
    pub(super) fn object_at(&self, space: Space, offset: u32) -> Option<(u32, u32)> {
        let objects =
            if space == Space::Private { &self.wave.allocas } else { &self.objects.shared };
        objects.get((offset.checked_sub(ZONE)? / SPACING) as usize).copied()
    }

    /// Whether an access among the object's sections stays within one variable.
    pub(super) fn is_within_variable(&self, address: u64, bytes: u64) -> bool {
        let mut variables = self.objects.variables.iter().flatten();
        variables.any(|&(start, size)| {
            address >= start && (address - start).saturating_add(bytes) <= size
        })
    }

    pub(super) fn alloca(&mut self, at: &At, ty: TypeId, alignment: u32) -> Result<Column, Stop> {
        let counts = lanes::active(at.mask).map(|lane| at.scalar(0).get(lane).known());
        let count = counts.max().flatten().ok_or(Stop::Undefined("an alloca has no size"))?;
        let bytes =
            self.module.types.alloc_size(ty).saturating_mul(count.min(u64::MAX.into()) as u64);
        self.allocate(at.mask, bytes, alignment)
    }

    fn allocate(&mut self, mask: u64, bytes: u64, alignment: u32) -> Result<Column, Stop> {
        let (start, size) = self.objects.place(self.wave.allocas.len(), bytes, alignment)?;
        self.wave.allocas.push((start, size));
        for lane in lanes::active(mask) {
            self.memory.forget(layout::private_address(self.wave.item(lane), start), size);
        }
        Ok(Column::uniform(Cell::exact(start)))
    }

    /// Gives a callee its own copy of a `byval` argument.
    pub(super) fn copy_argument(
        &mut self,
        parameter: &Parameter,
        ty: TypeId,
        mask: u64,
        source: &Column,
    ) -> Result<Column, Stop> {
        if self.module.types.address_space(parameter.ty) != Some(AddressSpace::PRIVATE) {
            return Err(Stop::Unsupported("`byval` outside private memory"));
        }
        let bytes = self.module.types.alloc_size(ty);
        let alignment = parameter.attributes.alignment.unwrap_or(self.module.types.alignment(ty));
        let copy = self.allocate(mask, bytes, alignment)?;
        for lane in lanes::active(mask) {
            let [to, from] = [&copy, source]
                .map(|it| self.pointer(AddressSpace::PRIVATE, std::slice::from_ref(it), lane));
            self.copy(lane, to?, from?, bytes, false)?;
        }
        Ok(copy)
    }

    /// The address of a variable, which gets its initial value when it is first used.
    pub(super) fn variable(&mut self, id: GlobalId) -> Result<u64, Stop> {
        if let Some((address, _)) = self.objects.variables[id] {
            return Ok(address);
        }
        let (global, types) = (&self.module.globals[id], &self.module.types);
        let alignment = global.alignment.unwrap_or(types.alignment(global.ty));
        let bytes = types.alloc_size(global.ty);
        if matches!(global.address_space, AddressSpace::LOCAL | AddressSpace::REGION) {
            let bytes = if bytes == 0 { DYNAMIC_BYTES } else { bytes };
            let (start, size) = self.objects.place(self.objects.shared.len(), bytes, alignment)?;
            self.objects.shared.push((start, size));
            self.objects.variables[id] = Some((start.into(), 0));
            return Ok(start.into());
        } else if global.address_space.pointer_bits() != 64 {
            return Err(Stop::Unsupported("a variable in this address space"));
        }
        let named = self.interpreter.addresses[id];
        let address = named
            .unwrap_or(UNNAMED + (u64::from(id.0) << 33) + u64::from(self.objects.skew(alignment)));
        self.objects.variables[id] =
            Some((address, if bytes == 0 { DYNAMIC_BYTES } else { bytes }));
        let is_defined_here = global.is_constant || global.linkage != Linkage::AvailableExternally;
        if let Some(initializer) = global.initializer.filter(|_| is_defined_here) {
            self.memory.add_variable(address, bytes, named.is_some() && !global.is_constant)?;
            self.memory.has_unnamed_variable |= named.is_none() && !global.is_constant;
            self.initialize(address, initializer)?;
        }
        Ok(address)
    }

    /// Writes a constant over zeros.
    fn initialize(&mut self, address: u64, id: ConstantId) -> Result<(), Stop> {
        let (constant, types) = (&self.module.constants[id], &self.module.types);
        match &constant.kind {
            ConstantKind::Zero => {}
            ConstantKind::Undef | ConstantKind::Poison => {
                for byte in 0..types.store_size(constant.ty) {
                    self.memory.write((Space::Global, address + byte), 1, Cell::any(8));
                }
            }
            ConstantKind::Aggregate(members) if types.is_aggregate(constant.ty) => {
                for (index, &member) in (0..).zip(members) {
                    self.initialize(address + types.member_offset(constant.ty, index), member)?;
                }
            }
            _ => {
                let shape = self.shape(constant.ty);
                let leaves = self.constant(id)?;
                let columns = self.repack(1, &leaves, &shape.leaves, &shape.stored);
                for (column, leaf) in columns.iter().zip(&shape.stored) {
                    let place = (Space::Global, address + leaf.offset / 8);
                    self.memory.write(place, leaf.width.div_ceil(8), column.get(0));
                }
            }
        }
        Ok(())
    }
}
