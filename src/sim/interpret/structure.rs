//! Sends each instruction to its meaning, and runs those that only move scalars about.

use smallvec::smallvec;

use super::cell::{Cell, ones, shifted};
use super::column::{Column, Columns, all_uniform};
use super::control::At;
use super::tape::Kind;
use super::{Run, Stop};
use crate::ir::{Cast, Intrinsic, Operation, TypeId};
use crate::semantics::ir::Leaf;

impl<'a> Run<'a, '_> {
    /// Whether whole-wave and strict whole-quad mode extend the operation to inactive lanes.
    pub(super) fn may_run_in_any_lane(&self, operation: Operation) -> bool {
        !matches!(
            operation,
            Operation::Call(_) | Operation::AtomicRmw(..) | Operation::CmpXchg { .. }
        )
    }

    /// `active` holds the lanes that control flow has brought here.
    pub(super) fn execute(&mut self, at: &At<'a>, active: u64) -> Result<Columns, Stop> {
        use Operation::*;
        match at.operation {
            Cast(self::Cast::AddrSpaceCast) => self.address_space_cast(at),
            Cast(cast) if self.moves_bits(cast, at) => Ok(self.reinterpret(cast, at)),
            Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) => self.elementwise(at),
            Select => Ok(self.select(at)),
            Freeze => Ok(self.frozen(at, 0)),
            ExtractElement => Ok(self.extract_element(at)),
            InsertElement => Ok(self.insert_element(at)),
            ShuffleVector => Ok(self.shuffle(at)),
            ExtractValue => Ok(at.operands[0][self.member_leaves(at, 1)].into()),
            InsertValue => {
                let mut columns = at.operands[0].clone();
                columns[self.member_leaves(at, 2)].clone_from_slice(&at.operands[1]);
                Ok(columns)
            }
            GetElementPtr { source } => self.element_pointer(at, source),
            Alloca { allocated, alignment } => {
                Ok(smallvec![self.alloca(at, allocated, alignment)?])
            }
            Load(access) => self.load(at, access),
            Store(access) => self.store(at, access).and(Ok(Columns::new())),
            AtomicRmw(operation, access) => self.atomic_update(at, operation, access),
            CmpXchg { access, .. } => self.compare_exchange(at, access),
            Fence { .. } => Ok(Columns::new()),
            EmptyAssembly(_) => Ok(at.operands.first().cloned().unwrap_or_default()),
            Intrinsic(intrinsic) => self.intrinsic(at, intrinsic, active),
            _ => Err(Stop::Unsupported("this instruction")),
        }
    }

    fn intrinsic(&mut self, at: &At<'a>, which: Intrinsic, active: u64) -> Result<Columns, Stop> {
        use Intrinsic::*;
        match which {
            Integer(_) | Float(_) | Constrained { .. } => self.elementwise(at),
            Arithmetic(which) => self.target_arithmetic(at, which),
            Reduce(reduction) => self.reduce(at, reduction),
            Identity => Ok(at.operands[0].clone()),
            MemCopy | MemMove | MemSet => self.block_operation(at).and(Ok(Columns::new())),
            PtrMask | IsShared | IsPrivate | MakeBufferResource => {
                self.pointer_intrinsic(at, which)
            }
            Lane(which) => self.lane_operation(at, which, active),
            Interpolate(which) => Ok(smallvec![self.interpolate(at, which)]),
            Buffer(buffer) => self.buffer(at, buffer),
            ScalarBufferLoad => self.scalar_buffer_load(at),
            Image(image) => self.image(at, image),
            Input(input) => Ok(smallvec![self.input(input)]),
            _ => self.effect(at, which),
        }
    }

    /// An operand with any value in place of poison.
    pub(super) fn frozen(&self, at: &At, operand: usize) -> Columns {
        let leaves = &self.shape(at.operand_types[operand]).leaves;
        let freeze = |(column, leaf): (&Column, &Leaf)| match at.mask & !column.word_lanes() {
            0 => column.clone(),
            _ => column.map(at.mask, |it| it.frozen(leaf.width)),
        };
        at.operands[operand].iter().zip(leaves).map(freeze).collect()
    }

    /// A bitcast, or a scalar cast that keeps the low bits of more than one leaf.
    fn moves_bits(&self, cast: Cast, at: &At) -> bool {
        let types = &self.module.types;
        let is_wide = |ty| types.vector_length(ty).is_none() && types.bits(ty) > 128;
        cast == Cast::Bitcast
            || matches!(cast, Cast::Trunc | Cast::ZExt | Cast::PtrToInt | Cast::IntToPtr)
                && (is_wide(at.ty) || is_wide(at.operand_types[0]))
    }

    fn reinterpret(&mut self, cast: Cast, at: &At) -> Columns {
        let (from, to) = (&self.shape(at.operand_types[0]).leaves, &self.shape(at.ty).leaves);
        let columns = self.repack(at.mask, &at.operands[0], from, to);
        if cast == Cast::Bitcast {
            return columns;
        }
        let given = u64::from(self.module.types.bits(at.operand_types[0]));
        let extend = |(column, leaf): (&Column, &Leaf)| {
            let beyond = u128::MAX.unbounded_shl(given.saturating_sub(leaf.offset) as u32);
            column.map(at.mask, |cell| match cell.is_poison() {
                true => cell,
                false => Cell { open: cell.open & !beyond, ..cell },
            })
        };
        columns.iter().zip(to).map(extend).collect()
    }

    /// The same bits divided into other leaves. Poison spreads to each leaf that it touches, and
    /// bits that no source has are open.
    pub(super) fn repack(
        &mut self,
        mask: u64,
        columns: &[Column],
        from: &[Leaf],
        to: &[Leaf],
    ) -> Columns {
        let leaf = |target: &Leaf| {
            let first = from.partition_point(|source| source.end() <= target.offset);
            let last = from.partition_point(|source| source.offset < target.end());
            let (sources, columns) = (&from[first..last], &columns[first..last]);
            if matches!(sources, [one] if (one.offset, one.width) == (target.offset, target.width))
            {
                return columns[0].clone();
            }
            let mut packed = Column::build(mask, all_uniform(columns), |lane| {
                gather(target, sources.iter().zip(columns.iter().map(|one| one.get(lane))))
            });
            self.record(&mut packed, target.width, || {
                let shifts = sources.iter().map(|source| shift(source, target)).collect();
                let widths = sources.iter().map(|source| source.width);
                Some((Kind::Pack(shifts), columns.iter().cloned().zip(widths).collect()))
            });
            packed
        };
        to.iter().map(leaf).collect()
    }

    fn select(&mut self, at: &At) -> Columns {
        let [conditions, if_true, if_false] = &at.operands[..] else { return Columns::new() };
        let (each, leaves) = ((if_true.len() / conditions.len()).max(1), &self.shape(at.ty).leaves);
        let leaf = |(index, &Leaf { width, .. }): (usize, &Leaf)| {
            let operands = [&conditions[index / each], &if_true[index], &if_false[index]];
            let mut chosen = choose(at.mask, operands);
            self.record(&mut chosen, width, || {
                let operands = operands.into_iter().cloned().zip([1, width, width]).collect();
                Some((Kind::Select(at.site(index)?), operands))
            });
            chosen
        };
        let columns = leaves.iter().enumerate().map(leaf).collect();
        self.with_fast_math(at.flags, at.ty, at.mask, columns)
    }

    fn extract_element(&self, at: &At) -> Columns {
        let (vector, index) = (&at.operands[0], at.scalar(1));
        let each = self.shape(at.ty).leaves.len();
        let leaf = |part: usize| {
            let source =
                |lane| Some(&vector[position(index.get(lane), vector.len() / each)? * each + part]);
            match source(0) {
                Some(column) if index.is_uniform() => column.clone(),
                _ => Column::from_fn(at.mask, |lane| {
                    source(lane).map_or(Cell::POISON, |it| it.get(lane))
                }),
            }
        };
        (0..each).map(leaf).collect()
    }

    fn insert_element(&self, at: &At) -> Columns {
        let (vector, element, index) = (&at.operands[0], &at.operands[1], at.scalar(2));
        let each = element.len();
        let leaf = |number: usize| {
            let source = |lane| match position(index.get(lane), vector.len() / each)? {
                found if found == number / each => Some(&element[number % each]),
                _ => Some(&vector[number]),
            };
            match source(0) {
                Some(column) if index.is_uniform() => column.clone(),
                _ => Column::from_fn(at.mask, |lane| {
                    source(lane).map_or(Cell::POISON, |it| it.get(lane))
                }),
            }
        };
        (0..vector.len()).map(leaf).collect()
    }

    fn shuffle(&self, at: &At) -> Columns {
        let each = self.shape(self.module.types.scalar(at.ty)).leaves.len();
        let sources: Vec<_> = at.operands[0].iter().chain(&at.operands[1]).collect();
        let leaf = |index: &Column, part: usize| match index.get(0).known() {
            Some(index) => sources[index as usize * each + part].clone(),
            None => Column::uniform(Cell::POISON),
        };
        at.operands[2].iter().flat_map(|index| (0..each).map(|part| leaf(index, part))).collect()
    }

    /// The leaves of the member that the operands from `first` on name.
    fn member_leaves(&self, at: &At, first: usize) -> std::ops::Range<usize> {
        let count = |ty: TypeId| self.shape(ty).leaves.len();
        let (mut ty, mut start) = (at.operand_types[0], 0);
        for operand in first..at.operands.len() {
            let member = |index| self.module.types.member(ty, index).unwrap_or_default();
            let index = at.immediate(operand) as u64;
            start += (0..index).map(|before| count(member(before))).sum::<usize>();
            ty = member(index);
        }
        start..start + count(ty)
    }
}

fn choose(mask: u64, operands @ [condition, if_true, if_false]: [&Column; 3]) -> Column {
    let cell = |lane| match condition.get(lane) {
        Cell { bits: 0, open: 0 } => if_false.get(lane),
        Cell { open: 0, .. } => if_true.get(lane),
        Cell::POISON => Cell::POISON,
        _ => if_true.get(lane).or(if_false.get(lane)),
    };
    if all_uniform(operands) {
        return Column::build(mask, true, cell);
    }
    let [tests, first, second] = operands.map(Column::words);
    let words =
        std::array::from_fn(|lane| if tests[lane] != 0 { first[lane] } else { second[lane] });
    let word_lanes = condition.word_lanes() & if_true.word_lanes() & if_false.word_lanes();
    Column::from_words(&words, word_lanes, mask, cell)
}

/// How far left a leaf lies of one that it overlaps.
fn shift(source: &Leaf, target: &Leaf) -> i32 {
    source.offset.wrapping_sub(target.offset) as i32
}

#[inline]
fn gather<'l>(target: &Leaf, sources: impl Iterator<Item = (&'l Leaf, Cell)>) -> Cell {
    let mut result = Cell::any(target.width);
    for (source, cell) in sources {
        if cell.is_poison() {
            return cell;
        }
        let place = |bits: u128| shifted(bits, shift(source, target)) & ones(target.width);
        result.bits |= place(cell.bits);
        result.open = result.open & !place(ones(source.width)) | place(cell.open);
    }
    result
}

/// An index that is known and in range.
fn position(index: Cell, length: usize) -> Option<usize> {
    index.known().filter(|&index| index < length as u128).map(|index| index as usize)
}
