//! Puts on the tape what each kind of instruction did.

use smallvec::smallvec;

use super::Run;
use super::cell::Cell;
use super::column::{Column, Columns};
use super::control::{At, Edge};
use super::memory::Place;
use super::tape::{Decision, Kind, Operands, Site, Source};
use crate::index::BlockId;
use crate::ir::{BufferFormat, BufferOperation, Cast, Intrinsic, Operation};
use crate::sim::world::{Space, lanes, layout};

/// One lane's read of memory, until the column that it belongs to is made.
pub(super) struct Read {
    lane: usize,
    cell: Cell,
    bytes: u32,
    source: Option<Source>,
}

impl At<'_> {
    pub fn site(&self, element: usize) -> Option<Site> {
        let (function, id) = self.source?;
        Some(Site { instruction: function.instructions[id].span.start, element: element as u32 })
    }

    /// All but what a store puts in memory as it is.
    fn operands_but_data(&self) -> impl Iterator<Item = &Column> {
        let stores = match self.operation {
            Operation::Store(_) => true,
            Operation::Intrinsic(Intrinsic::Buffer(buffer)) => {
                buffer.operation == BufferOperation::Store(BufferFormat::Untyped)
            }
            _ => false,
        };
        self.operands.iter().skip(stores.into()).flatten()
    }
}

impl Run<'_, '_> {
    /// Asks how a column was made only if the tape runs.
    #[inline]
    pub(super) fn record(
        &mut self,
        column: &mut Column,
        width: u32,
        how: impl FnOnce() -> Option<(Kind, Operands)>,
    ) {
        if self.tape.is_running()
            && let Some((kind, operands)) = how()
        {
            self.tape.record(column, (self.wave.index, width), kind, operands);
        }
    }

    /// Pointers are not among the inputs that may be changed.
    pub(super) fn record_arguments(&mut self, arguments: &mut [Columns]) {
        self.reads.clear();
        let parameters = &self.interpreter.function().parameters;
        for (index, (parameter, columns)) in parameters.iter().zip(arguments).enumerate() {
            let leaves = &self.shape(parameter.ty).leaves;
            for (scalar, (column, leaf)) in columns.iter_mut().zip(leaves).enumerate() {
                let is_number = self.module.types.address_space(leaf.ty).is_none();
                let kind = Kind::Argument { index, scalar };
                self.record(column, leaf.width, || is_number.then(|| (kind, Operands::new())));
            }
        }
    }

    /// `from` is the block that a branch or a switch ends, unless that is a callee's.
    pub(super) fn record_decisions(&mut self, at: &At, from: Option<BlockId>, edges: &[Edge]) {
        let Some(condition) = at.operands.first().and_then(|columns| columns.first()) else {
            return;
        };
        for &(to, lanes) in edges {
            self.tape.note_decision(Decision {
                condition: condition.origin,
                wave: self.wave.index,
                lanes: lanes & self.wave.live,
                edge: from.map(|from| (from, to)),
                time: self.tape.events.len(),
            });
        }
    }

    /// `new` in the lanes of `mask`, and `old` in the others.
    pub(super) fn merge(&mut self, mask: u64, new: &Column, old: &Column) -> Column {
        let mut merged = new.over(mask, old);
        if let Some(origin) = new.origin.or(old.origin) {
            let width = self.tape[origin].width;
            let operands = || smallvec![(new.clone(), width), (old.clone(), width)];
            self.record(&mut merged, width, || Some((Kind::Merge(mask), operands())));
        }
        merged
    }

    #[inline]
    pub(super) fn record_read(&mut self, lane: usize, place: Place, bytes: u32, cell: Cell) {
        if !self.tape.is_running() {
            return;
        }
        let is_given = place.0 == Space::Global
            && (layout::is_runtime(place.1) || self.is_within_variable(place.1, bytes.into()));
        let is_given = is_given || bytes == 8 && layout::is_placed(cell.bits as u64);
        let source = self.tape.source(place, bytes);
        let source = source.filter(|source| !is_given || matches!(source, Source::Stored { .. }));
        self.reads.push(Read { lane, cell, bytes, source });
    }

    /// Gives each column the reads that filled it: the first of each lane, the second, and so on.
    pub(super) fn record_loads(&mut self, columns: &mut Columns) {
        let reads = std::mem::take(&mut self.reads);
        for (index, column) in columns.iter_mut().enumerate() {
            let own = reads.chunk_by(|one, next| one.lane == next.lane);
            let own = own.filter_map(|of_lane| of_lane.get(index));
            let own = own.filter(|read| column.get(read.lane) == read.cell);
            let Some(width) = own.clone().map(|read| 8 * read.bytes).next() else { continue };
            let sources = own.filter_map(|read| Some((read.lane, read.source?))).collect();
            self.record(column, width, || Some((Kind::Load(sources), Operands::new())));
        }
    }

    /// Records what the instruction's own code has not. Its events begin at `first_event`.
    pub(super) fn record_rest(&mut self, at: &At, first_event: usize, results: &mut Columns) {
        self.reads.clear();
        if !self.tape.is_running() || only_moves(at.operation) {
            return;
        }
        let all = at.operands.iter().flatten();
        let operands: Operands =
            all.filter_map(|it| Some((it.clone(), self.tape[it.origin?].width))).collect();
        for event in &mut self.tape.events[first_event..] {
            if matches!(event.kind, Kind::Load(_)) {
                event.operands = operands.clone();
            }
        }
        for (column, leaf) in results.iter_mut().zip(&self.shape(at.ty).leaves) {
            if column.origin.is_none() && !operands.is_empty() {
                self.record(column, leaf.width, || Some((Kind::Opaque, operands.clone())));
            }
        }
        if results.is_empty() || is_atomic(at.operation) {
            self.record_effects(at);
        }
    }

    /// What is stored as it is shows only if it stays in memory, or is loaded again.
    pub(super) fn record_effects(&mut self, at: &At) {
        for column in at.operands_but_data() {
            self.tape.note_effect(column, at.mask & self.wave.live);
        }
    }

    /// Notes the operands of the instruction that ends a run: those that are open, if any are.
    pub(super) fn record_failure(&mut self, at: &At) {
        let live = at.mask & self.wave.live;
        let unknown = |column: &Column| live & !column.lanes_where(live, |_| true);
        let is_any_unknown = at.operands_but_data().any(|column| unknown(column) != 0);
        let suspect = |column: &Column| {
            let lanes = if is_any_unknown { unknown(column) } else { live };
            column.origin.zip(lanes::active(lanes).last())
        };
        self.tape.suspects = at.operands_but_data().filter_map(suspect).collect();
    }
}

/// Whether the operation's columns are those of its operands.
fn only_moves(operation: Operation) -> bool {
    use Operation::*;
    matches!(
        operation,
        ExtractElement
            | InsertElement
            | ShuffleVector
            | ExtractValue
            | InsertValue
            | Cast(self::Cast::Bitcast)
    )
}

fn is_atomic(operation: Operation) -> bool {
    match operation {
        Operation::AtomicRmw(..) | Operation::CmpXchg { .. } => true,
        Operation::Intrinsic(Intrinsic::Buffer(buffer)) => {
            matches!(buffer.operation, BufferOperation::Atomic(_))
        }
        _ => false,
    }
}
