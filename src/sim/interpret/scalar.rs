//! One operation in one lane, on operands that may have open bits.

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::cell::{Cell, ones};
use super::guide::Chooser;
use super::inexact::{self, Latitude};
use crate::abi::DenormalMode;
use crate::ir::{
    ArithmeticIntrinsic, BinaryOperation, Cast, Flags, FloatIntrinsic, FloatType, IntegerIntrinsic,
    Intrinsic, Operation,
};
use crate::semantics::ir::{Step, meaning};
use crate::semantics::{Bits, Domain, FloatMode, Format, Machine};

/// The two fields of a result, or none where the operation is undefined.
type Results = Option<[Cell; 2]>;

const POISON: Results = Some([Cell::POISON; 2]);

pub(super) struct Scalar {
    pub step: Step,
    /// The width of each operand, and its format if it is a float.
    pub operands: SmallVec<[(u32, Option<FloatType>); 4]>,
    pub second_width: Option<u32>,
    pub machine: Machine,
    /// For 32 bits, and for the other widths.
    pub denormals: [DenormalMode; 2],
    pub latitude: Latitude,
}

/// The fields of a float, as masks.
#[derive(Clone, Copy)]
pub struct Fields {
    pub sign: u128,
    pub exponent: u128,
    pub fraction: u128,
}

impl Fields {
    #[inline]
    pub fn of(format: FloatType) -> Self {
        let layout = layout(format);
        let (sign, exponent) = (layout.sign().into(), layout.infinity().into());
        Self { sign, exponent, fraction: ones(layout.fraction_bits) }
    }

    #[inline]
    fn quiet(self) -> u128 {
        self.fraction ^ self.fraction >> 1
    }

    #[inline]
    pub fn is_nan(self, bits: u128) -> bool {
        bits & !self.sign > self.exponent
    }

    #[inline]
    fn is_signalling(self, bits: u128) -> bool {
        self.is_nan(bits) && bits & self.quiet() == 0
    }

    #[inline]
    pub fn is_denormal(self, bits: u128) -> bool {
        bits & self.exponent == 0 && bits & self.fraction != 0
    }

    /// Whether the cell is sure to be a NaN, or sure to be a zero or a denormal.
    pub fn is_nan_or_tiny(self, cell: Cell) -> bool {
        cell.open & self.exponent == 0 && (cell.bits & self.exponent == 0 || self.is_nan(cell.bits))
    }
}

#[inline]
pub(super) fn layout(format: FloatType) -> Format {
    match format {
        FloatType::BFloat => Format { exponent_bits: 8, fraction_bits: 7 },
        _ => Format::of(format.bits()),
    }
}

/// Opens the sign of what may be a zero.
pub(super) fn with_either_zero(cell: Cell, format: FloatType) -> Cell {
    let sign = Fields::of(format).sign;
    if cell.bits & !cell.open & !sign == 0 { Cell { open: cell.open | sign, ..cell } } else { cell }
}

impl Scalar {
    #[inline]
    pub fn evaluate(&self, cells: &[Cell], chooser: &mut Chooser) -> Results {
        let ignores_zeros = self.step.flags.contains(Flags::NSZ) && self.step.operand.is_some();
        if cells.iter().all(|cell| cell.open == 0) && !ignores_zeros {
            let mut bits = [Bits::truth(false); 4];
            for ((bits, cell), &(width, _)) in bits.iter_mut().zip(cells).zip(&self.operands) {
                *bits = Bits::new(width, cell.bits);
            }
            return self.exact(&bits[..cells.len()], chooser);
        }
        self.with_open_bits(cells, chooser)
    }

    fn with_open_bits(&self, cells: &[Cell], chooser: &mut Chooser) -> Results {
        use BinaryOperation::{SDiv, SRem, UDiv, URem};
        let divides = matches!(self.step.operation, Operation::Binary(UDiv | SDiv | URem | SRem));
        if divides && cells[1].known().is_none_or(|divisor| divisor == 0) {
            return None;
        } else if cells.iter().any(|cell| cell.is_poison()) {
            return POISON;
        }
        let loosen = |(&cell, &(_, format)): (&Cell, &(u32, Option<FloatType>))| match format {
            Some(format) if self.step.flags.contains(Flags::NSZ) => with_either_zero(cell, format),
            _ => cell,
        };
        let cells: SmallVec<[Cell; 4]> = cells.iter().zip(&self.operands).map(loosen).collect();
        if self.ignores_open_bits(&cells) {
            let bits: SmallVec<[_; 4]> = cells
                .iter()
                .zip(&self.operands)
                .map(|(cell, kind)| Bits::new(kind.0, cell.bits))
                .collect();
            return self.exact(&bits, chooser);
        }
        let options = cells.iter().zip(&self.operands).map(|(&cell, &kind)| options(cell, kind));
        let cases: SmallVec<[SmallVec<[Bits; 4]>; 4]> =
            match options.collect::<Option<SmallVec<[_; 4]>>>() {
                Some(all) if all.iter().all(|one| one.len() == 1) => {
                    smallvec![all.iter().map(|one| one[0]).collect()]
                }
                Some(all) => {
                    all.into_iter().multi_cartesian_product().map(SmallVec::from_vec).collect()
                }
                None if self.is_bitwise(&cells) => return self.bitwise(&cells, chooser),
                None => return POISON,
            };
        let results = cases.iter().map(|operands| self.exact(operands, chooser));
        let [mut first, second] = results.reduce(|one, other| {
            Some([0, 1].map(|i| Some(one?[i].or(other?[i])))).and_then(|[a, b]| Some([a?, b?]))
        })??;
        // Only the ends of a denormal's range were tried, and a minimum may give what lies between.
        if let Some(fields) = self.step.result.map(Fields::of)
            && cells.iter().any(|cell| cell.open.count_ones() > 2)
            && first.bits & fields.exponent == 0
            && first.open & fields.fraction != 0
        {
            first.open |= fields.fraction;
        }
        Some([first, second])
    }

    /// Whether only the signs and payloads of quiet NaNs are open, and the operation reads neither.
    fn ignores_open_bits(&self, cells: &[Cell]) -> bool {
        let is_settled = |(cell, &(_, format)): (&Cell, &(u32, Option<FloatType>))| {
            cell.open == 0
                || format.map(Fields::of).is_some_and(|fields| {
                    let quiet_nan = fields.exponent | fields.quiet();
                    cell.bits & !cell.open & quiet_nan == quiet_nan
                })
        };
        !self.keeps_float_bits() && cells.iter().zip(&self.operands).all(is_settled)
    }

    /// Whether each bit of the result is a copy, or a conjunction or the like, of operands' bits.
    fn is_bitwise(&self, cells: &[Cell]) -> bool {
        use BinaryOperation::*;
        use IntegerIntrinsic::{BitReverse, ByteSwap, FShl, FShr};
        let amount_is_known = cells[cells.len() - 1].open == 0;
        let may_be_poison = !self.step.flags.difference(super::FAST_MATH).is_empty();
        !may_be_poison
            && match self.step.operation {
                Operation::Binary(And | Or | Xor)
                | Operation::Cast(
                    Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::PtrToInt | Cast::IntToPtr,
                )
                | Operation::Intrinsic(Intrinsic::Integer(BitReverse | ByteSwap)) => true,
                Operation::Binary(Shl | LShr | AShr)
                | Operation::Intrinsic(Intrinsic::Integer(FShl | FShr)) => amount_is_known,
                _ => self.keeps_float_bits(),
            }
    }

    fn keeps_float_bits(&self) -> bool {
        use FloatIntrinsic::{ArithmeticFence, CopySign, FAbs};
        matches!(
            self.step.operation,
            Operation::FNeg
                | Operation::Intrinsic(Intrinsic::Float(FAbs | CopySign | ArithmeticFence))
        )
    }

    /// Tries the open bits all clear and all set.
    fn bitwise(&self, cells: &[Cell], chooser: &mut Chooser) -> Results {
        let mut with = |choose: fn(&Cell) -> u128| {
            let pairs = cells.iter().zip(&self.operands);
            let bits: SmallVec<[_; 4]> =
                pairs.map(|(cell, kind)| Bits::new(kind.0, choose(cell))).collect();
            Some(self.exact(&bits, chooser)?[0])
        };
        let mut result = with(|cell| cell.bits)?;
        result =
            result.or(with(|cell| cell.bits & !cell.open)?).or(with(|cell| cell.bits | cell.open)?);
        if self.step.operation == Operation::Binary(BinaryOperation::Xor) {
            result.open |= cells[0].open | cells[1].open;
        }
        Some([result, Cell::POISON])
    }

    #[inline]
    fn exact(&self, operands: &[Bits], chooser: &mut Chooser) -> Results {
        if self.step.operand.is_some() || self.step.result.is_some() {
            return self.float(operands, chooser);
        }
        self.plain(operands, self.machine)
    }

    /// The one result that the shared meaning gives.
    #[inline]
    pub fn plain(&self, operands: &[Bits], machine: Machine) -> Results {
        let Some(meaning) = meaning(&self.step, operands, machine) else { return POISON };
        if meaning.undefined.is_true() {
            return None;
        } else if meaning.poison.is_true() {
            return POISON;
        }
        let second = meaning.second.zip(self.second_width);
        let second = second.map(|(bits, width)| Cell::exact(bits.signed() as u128 & ones(width)));
        Some([
            Cell::exact(meaning.value.value() & ones(self.step.width)),
            second.unwrap_or(Cell::POISON),
        ])
    }

    fn float(&self, operands: &[Bits], chooser: &mut Chooser) -> Results {
        let [mut first, mut second] = inexact::result(self, operands, self.machine, chooser)?;
        if first.is_poison() || self.keeps_float_bits() {
            return Some([first, second]);
        }
        let floats = || {
            let pairs = operands.iter().zip(&self.operands);
            pairs.filter_map(|(bits, kind)| Some((bits.value(), Fields::of(kind.1?))))
        };
        let signals = floats().any(|(bits, fields)| fields.is_signalling(bits));
        if let Some(other) = self.without_flushing(operands, first, chooser) {
            first = first.or(other);
        }
        let Some(format) = self.step.result else { return Some([first, second]) };
        let fields = Fields::of(format);
        if fields.is_nan(first.bits) {
            first.open |= fields.sign | fields.fraction >> u32::from(!signals);
        }
        use FloatIntrinsic::{Frexp, MaxNum, MinNum};
        match self.step.operation {
            Operation::Intrinsic(
                Intrinsic::Float(MinNum | MaxNum)
                | Intrinsic::Arithmetic(ArithmeticIntrinsic::FMed3),
            ) => {
                let is_tiny = |(bits, fields): (u128, Fields)| bits & fields.exponent == 0;
                let signs =
                    floats().filter(|&one| is_tiny(one)).map(|(bits, _)| bits & fields.sign);
                if signals {
                    first = Cell::any(self.step.width);
                } else if !signs.into_iter().all_equal() {
                    first = with_either_zero(first, format);
                }
            }
            Operation::Intrinsic(Intrinsic::Float(Frexp)) if !first.bits & fields.exponent == 0 => {
                second = Cell::any(self.second_width.unwrap_or(32));
            }
            _ => {}
        }
        if self.step.flags.contains(Flags::NSZ) {
            first = with_either_zero(first, format);
        }
        Some([first, second])
    }

    /// The other result that the denormal mode permits, since it never demands a flushed result.
    #[inline]
    fn without_flushing(
        &self,
        operands: &[Bits],
        flushed: Cell,
        chooser: &mut Chooser,
    ) -> Option<Cell> {
        if self.denormals == [DenormalMode::Keep; 2] {
            return None;
        }
        let mode = |format: FloatType| {
            self.denormals[usize::from(!matches!(format, FloatType::Float | FloatType::BFloat))]
        };
        let is_mixed =
            |format| matches!(mode(format), DenormalMode::KeepInputs | DenormalMode::KeepResults);
        let with_denormals = |keep| {
            let mode = FloatMode { denormals32: keep, denormals16_64: keep, ..self.machine.mode };
            Machine { mode, ..self.machine }
        };
        if self.step.operand.into_iter().chain(self.step.result).any(is_mixed) {
            let other = inexact::result(self, operands, with_denormals(false), chooser)?[0];
            // An input may be flushed while a result is not, so neither mode need give the result.
            return (other != flushed).then_some(Cell::any(self.step.width));
        }
        let format = self.step.result.filter(|&format| mode(format) == DenormalMode::Flush)?;
        let fields = Fields::of(format);
        let must_flush = self.step.operation
            == Operation::Intrinsic(Intrinsic::Float(FloatIntrinsic::Canonicalize));
        if flushed.bits & fields.exponent != 0 || must_flush {
            return None;
        }
        let kept = inexact::result(self, operands, with_denormals(true), chooser)?[0];
        fields.is_denormal(kept.bits).then_some(kept)
    }
}

/// Values that between them show all that the open bits of a cell can do, if a few suffice.
fn options(cell: Cell, (width, format): (u32, Option<FloatType>)) -> Option<SmallVec<[Bits; 4]>> {
    let lowest = cell.open & cell.open.wrapping_neg();
    let (low, high) = match format.map(Fields::of) {
        _ if cell.open.count_ones() <= 2 => (lowest, cell.open ^ lowest),
        Some(fields) if fields.is_nan_or_tiny(cell) => {
            (cell.open & fields.fraction, cell.open & fields.sign)
        }
        _ => return None,
    };
    let was_nan = format.map(Fields::of).filter(|fields| fields.is_nan(cell.bits));
    let option = |set: u128| {
        let bits = cell.bits & !cell.open | set;
        Bits::new(width, bits | u128::from(was_nan.is_some_and(|fields| !fields.is_nan(bits))))
    };
    // The cell's own bits come first, so that they stay the representative of the result.
    let mut all: SmallVec<[Bits; 4]> = smallvec![Bits::new(width, cell.bits)];
    for bits in [0, low, high, low | high].map(option) {
        if !all.contains(&bits) {
            all.push(bits);
        }
    }
    Some(all)
}
