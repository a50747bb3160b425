//! Values of which the IR may leave some bits open, for one lane and for a wave.

use std::fmt;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::semantics::ir::Leaf;
use crate::sim::world::lanes::{self, LANES};

/// A scalar in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// One of the values that it may have.
    pub bits: u128,
    /// The bits that may be otherwise: those of `undef`, of a NaN's payload, of a zero's sign.
    pub open: u128,
}

#[inline]
pub const fn ones(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

impl Cell {
    pub const POISON: Self = Self { bits: u128::MAX, open: u128::MAX };

    #[inline]
    pub fn exact(bits: impl Into<u128>) -> Self {
        Self { bits: bits.into(), open: 0 }
    }

    /// Any value of this width, but not poison.
    #[inline]
    pub const fn any(width: u32) -> Self {
        Self { bits: 0, open: ones(width) }
    }

    #[inline]
    pub fn is_poison(self) -> bool {
        self == Self::POISON
    }

    #[inline]
    pub fn known(self) -> Option<u128> {
        (self.open == 0).then_some(self.bits)
    }

    #[inline]
    pub fn frozen(self, width: u32) -> Self {
        if self.is_poison() { Self::any(width) } else { self }
    }

    /// What may be either of the two.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        if other.is_poison() {
            return other;
        }
        Self { bits: self.bits, open: self.open | other.open | (self.bits ^ other.bits) }
    }

    #[inline]
    pub fn admits(self, bits: u128) -> bool {
        (self.bits ^ bits) & !self.open == 0
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.open {
            0 => write!(out, "{:#x}", self.bits),
            open => write!(out, "{:#x} (but for the bits {open:#x})", self.bits),
        }
    }
}

/// A scalar in every lane: one cell for them all, or one each.
#[derive(Clone, Debug)]
pub struct Column(Rc<[Cell]>);

/// A value of any type, leaf by leaf.
pub type Columns = SmallVec<[Column; 4]>;

impl Column {
    pub fn uniform(cell: Cell) -> Self {
        Self(Rc::new([cell]))
    }

    /// The lanes outside `mask` hold poison.
    #[inline]
    pub fn from_fn(mask: u64, mut cell: impl FnMut(usize) -> Cell) -> Self {
        let each = |lane| if lanes::is_active(mask, lane) { cell(lane) } else { Cell::POISON };
        Self((0..LANES).map(each).collect())
    }

    /// As [`Self::from_fn`], but asks only one lane if all would answer alike.
    #[inline]
    pub fn build(mask: u64, is_uniform: bool, mut cell: impl FnMut(usize) -> Cell) -> Self {
        if is_uniform { Self::uniform(cell(lanes::first(mask))) } else { Self::from_fn(mask, cell) }
    }

    #[inline]
    pub fn map(&self, mask: u64, change: impl Fn(Cell) -> Cell) -> Self {
        Self::build(mask, self.is_uniform(), |lane| change(self.get(lane)))
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Cell {
        self.0[lane & (self.0.len() - 1)]
    }

    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.0.len() == 1
    }

    /// What any one of the lanes in `mask` may hold.
    pub fn of_any(&self, mask: u64) -> Cell {
        lanes::active(mask).map(|lane| self.get(lane)).reduce(Cell::or).unwrap_or(Cell::POISON)
    }

    /// This column in the lanes of `mask`, and `rest` in the others.
    pub fn over(&self, mask: u64, rest: &Self) -> Self {
        Self::from_fn(!0, |lane| if lanes::is_active(mask, lane) { self } else { rest }.get(lane))
    }
}

pub fn all_uniform<'a>(columns: impl IntoIterator<Item = &'a Column>) -> bool {
    columns.into_iter().all(Column::is_uniform)
}

/// The same bits divided into other leaves. Poison spreads to each leaf that it touches, and
/// bits that no source has are open.
pub fn repack(mask: u64, columns: &[Column], from: &[Leaf], to: &[Leaf]) -> Columns {
    let leaf = |target: &Leaf| {
        let first = from.partition_point(|source| source.end() <= target.offset);
        let last = from.partition_point(|source| source.offset < target.end());
        let (sources, columns) = (&from[first..last], &columns[first..last]);
        if matches!(sources, [one] if (one.offset, one.width) == (target.offset, target.width)) {
            return columns[0].clone();
        }
        Column::build(mask, all_uniform(columns), |lane| {
            gather(*target, sources.iter().copied().zip(columns.iter().map(|one| one.get(lane))))
        })
    };
    to.iter().map(leaf).collect()
}

#[inline]
fn gather(target: Leaf, sources: impl Iterator<Item = (Leaf, Cell)>) -> Cell {
    let mut result = Cell::any(target.width);
    for (source, cell) in sources {
        if cell.is_poison() {
            return cell;
        }
        let place = |bits: u128| match source.offset.checked_sub(target.offset) {
            Some(up) => bits << up & ones(target.width),
            None => bits >> (target.offset - source.offset) & ones(target.width),
        };
        result.bits |= place(cell.bits);
        result.open = result.open & !place(ones(source.width)) | place(cell.open);
    }
    result
}
