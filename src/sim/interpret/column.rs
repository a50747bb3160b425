//! A scalar in every lane of a wave.

use std::rc::Rc;

use smallvec::SmallVec;

use super::cell::Cell;
use super::tape::Origin;
use crate::sim::world::lanes::{self, LANES};

/// One cell for all lanes, or one each.
#[derive(Clone, Debug)]
pub struct Column {
    cells: Cells,
    /// The event that made it, if the run keeps a tape. Moving a column keeps its origin.
    pub origin: Option<Origin>,
}

/// A value of any type, leaf by leaf.
pub type Columns = SmallVec<[Column; 2]>;

/// Most cells are words: known in every bit, and no wider than 64.
#[derive(Clone, Debug)]
enum Cells {
    Word(u64),
    Uniform(Rc<Cell>),
    Varying(Rc<Varying>),
}

#[derive(Debug)]
struct Varying {
    words: [u64; LANES],
    word_lanes: u64,
    /// The cells of the other lanes, unless all are poison.
    others: Option<Box<[Cell; LANES]>>,
}

#[inline]
fn word(cell: Cell) -> Option<u64> {
    u64::try_from(cell.known()?).ok()
}

impl Column {
    #[inline]
    pub fn uniform(cell: Cell) -> Self {
        let cells = word(cell).map_or_else(|| Cells::Uniform(Rc::new(cell)), Cells::Word);
        Self { cells, origin: None }
    }

    /// The lanes outside `mask` hold poison.
    #[inline]
    pub fn from_fn(mask: u64, cell: impl FnMut(usize) -> Cell) -> Self {
        Self::from_words(&[0; LANES], 0, mask, cell)
    }

    /// Takes `words` in the `word_lanes`, and asks for the rest of `mask`.
    #[inline]
    pub fn from_words(
        words: &[u64; LANES],
        word_lanes: u64,
        mask: u64,
        mut cell: impl FnMut(usize) -> Cell,
    ) -> Self {
        let mut varying = Varying { words: *words, word_lanes: word_lanes & mask, others: None };
        for lane in lanes::active(mask & !word_lanes) {
            let cell = cell(lane);
            if let Some(word) = word(cell) {
                varying.words[lane] = word;
                varying.word_lanes |= 1 << lane;
            } else if !cell.is_poison() {
                varying.others.get_or_insert_with(|| Box::new([Cell::POISON; LANES]))[lane] = cell;
            }
        }
        Self { cells: Cells::Varying(Rc::new(varying)), origin: None }
    }

    /// As [`Self::from_fn`], but asks only one lane if all would answer alike.
    #[inline]
    pub fn build(mask: u64, is_uniform: bool, mut cell: impl FnMut(usize) -> Cell) -> Self {
        if is_uniform { Self::uniform(cell(lanes::first(mask))) } else { Self::from_fn(mask, cell) }
    }

    /// A variant of the same value, which keeps its origin.
    #[inline]
    pub fn map(&self, mask: u64, change: impl Fn(Cell) -> Cell) -> Self {
        let changed = Self::build(mask, self.is_uniform(), |lane| change(self.get(lane)));
        Self { origin: self.origin, ..changed }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Cell {
        match &self.cells {
            Cells::Word(word) => Cell::exact(*word),
            Cells::Uniform(cell) => **cell,
            Cells::Varying(all) if lanes::is_active(all.word_lanes, lane) => {
                Cell::exact(all.words[lane])
            }
            Cells::Varying(all) => all.others.as_ref().map_or(Cell::POISON, |cells| cells[lane]),
        }
    }

    #[inline]
    pub fn is_uniform(&self) -> bool {
        !matches!(self.cells, Cells::Varying(_))
    }

    /// The lanes whose cells are known, and no wider than 64 bits.
    #[inline]
    pub fn word_lanes(&self) -> u64 {
        match &self.cells {
            Cells::Word(_) => !0,
            Cells::Uniform(_) => 0,
            Cells::Varying(all) => all.word_lanes,
        }
    }

    /// The values of the [`Self::word_lanes`].
    #[inline]
    pub fn words(&self) -> [u64; LANES] {
        match &self.cells {
            Cells::Word(word) => [*word; LANES],
            Cells::Uniform(_) => [0; LANES],
            Cells::Varying(all) => all.words,
        }
    }

    /// The lanes of `mask` whose bits are known and pass a test.
    #[inline]
    pub fn lanes_where(&self, mask: u64, holds: impl Fn(u128) -> bool) -> u64 {
        let passes = |lane| self.get(lane).known().is_some_and(&holds);
        match self.is_uniform() {
            true => mask * u64::from(passes(0)),
            false => lanes::among(mask, passes),
        }
    }

    /// What any one of the lanes in `mask` may hold.
    pub fn of_any(&self, mask: u64) -> Cell {
        lanes::active(mask).map(|lane| self.get(lane)).reduce(Cell::or).unwrap_or(Cell::POISON)
    }

    /// This column in the lanes of `mask`, and `rest` in the others.
    pub fn over(&self, mask: u64, rest: &Self) -> Self {
        let (mut words, mine) = (rest.words(), self.words());
        lanes::active(mask).for_each(|lane| words[lane] = mine[lane]);
        let word_lanes = self.word_lanes() & mask | rest.word_lanes() & !mask;
        Self::from_words(&words, word_lanes, !0, |lane| {
            if lanes::is_active(mask, lane) { self } else { rest }.get(lane)
        })
    }
}

pub fn all_uniform<'a>(columns: impl IntoIterator<Item = &'a Column>) -> bool {
    columns.into_iter().all(Column::is_uniform)
}
