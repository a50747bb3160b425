//! A world's memory, with a note of the bits in it that are open or poison.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{Cell, ones};
use super::{Stop, objects};
use crate::sim::world::{Space, World};

const LINE: u64 = 16;
const LARGEST_VARIABLE: u64 = 1 << 24;

pub(super) type Place = (Space, u64);

/// Sixteen bytes, from the lowest.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shadow {
    open: u128,
    /// Whole bytes.
    poison: u128,
}

pub struct Memory {
    pub world: World,
    /// The variables that the function may write.
    pub variables: Vec<Range<u64>>,
    /// It may write one that the object does not name, and which so lies elsewhere for the code.
    pub has_unnamed_variable: bool,
    /// What helper lanes stored to, by work-item. Loading it again may give either value.
    pub(super) dropped_stores: FxHashSet<(usize, Place)>,
    shadows: FxHashMap<Place, Shadow>,
}

/// Allocas and LDS variables begin undefined. All else holds what the world gives it.
#[inline]
fn first_shadow(place: Place) -> Shadow {
    Shadow { open: if objects::is_object(place) { u128::MAX } else { 0 }, poison: 0 }
}

/// For the one or two lines of an access: its address, the access's first bit in the line, and
/// the line's first bit in the access.
#[inline]
fn lines(address: u64, bytes: u32) -> impl Iterator<Item = (u64, u32, u32)> {
    let (start, within) = (address & !(LINE - 1), 8 * (address % LINE) as u32);
    let second = (within + 8 * bytes > 128).then_some((start.wrapping_add(LINE), 0, 128 - within));
    [(start, within, 0)].into_iter().chain(second)
}

impl Memory {
    pub(super) fn new(world: World) -> Self {
        Self {
            world,
            variables: Vec::new(),
            has_unnamed_variable: false,
            dropped_stores: FxHashSet::default(),
            shadows: FxHashMap::default(),
        }
    }

    /// Reads up to 16 bytes.
    pub fn read(&self, (space, address): Place, bytes: u32) -> Cell {
        let mut buffer = [0; 16];
        if self.world.memory(space).read(address, &mut buffer[..bytes as usize]).is_err() {
            return Cell::POISON;
        }
        let mut cell = Cell::exact(u128::from_le_bytes(buffer));
        for (line, within, done) in lines(address, bytes) {
            let place = (space, line);
            let shadow = self.shadows.get(&place).copied().unwrap_or_else(|| first_shadow(place));
            let part = |bits: u128| bits >> within << done & ones(8 * bytes);
            if part(shadow.poison) != 0 {
                return Cell::POISON;
            }
            cell.open |= part(shadow.open);
        }
        cell
    }

    pub(super) fn write(&mut self, (space, address): Place, bytes: u32, cell: Cell) {
        let data = &cell.bits.to_le_bytes()[..bytes as usize];
        // What cannot be written reads as poison.
        if self.world.memory_mut(space).write(address, data).is_err() {
            return;
        }
        for (line, within, done) in lines(address, bytes) {
            let place = (space, line);
            let part = |bits: u128| (bits & ones(8 * bytes)) >> done << within;
            let old = self.shadows.get(&place).copied().unwrap_or_else(|| first_shadow(place));
            let poison = if cell.is_poison() { part(u128::MAX) } else { 0 };
            let kept = !part(u128::MAX);
            let new = Shadow {
                open: old.open & kept | part(cell.open),
                poison: old.poison & kept | poison,
            };
            if new != old {
                self.shadows.insert(place, new);
            }
        }
    }

    /// Makes the private memory of a new alloca undefined again.
    pub(super) fn forget(&mut self, address: u64, bytes: u32) {
        for line in (address & !(LINE - 1)..address + u64::from(bytes)).step_by(LINE as usize) {
            self.shadows.remove(&(Space::Private, line));
        }
    }

    /// Adds a global variable that holds zeros.
    pub(super) fn add_variable(
        &mut self,
        address: u64,
        bytes: u64,
        is_written: bool,
    ) -> Result<(), Stop> {
        if bytes > LARGEST_VARIABLE {
            return Err(Stop::Unsupported("so large a variable"));
        }
        self.world.memory_mut(Space::Global).map(address, vec![0; bytes as usize]);
        self.variables.extend(is_written.then_some(address..address + bytes));
        Ok(())
    }
}
