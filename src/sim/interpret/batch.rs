//! Computes an operation for a whole wave at once, in the lanes where nothing is left open.

use super::column::Column;
use super::guide::Guide;
use super::inexact;
use super::scalar::{Fields, Scalar};
use crate::abi::DenormalMode;
use crate::ir::{
    ArithmeticIntrinsic, BinaryOperation, Flags, FloatIntrinsic, FloatType, Intrinsic, Operation,
};
use crate::semantics::ir::meaning;
use crate::semantics::{self, Domain, FloatMode, Machine};
use crate::sim::world::lanes::{self, LANES};

/// Below this many lanes, computing each by itself is quicker.
const WORTHWHILE_LANES: u32 = 6;
const MULTIPLY_ADD: Operation = Operation::Intrinsic(Intrinsic::Float(FloatIntrinsic::FMulAdd));

pub(super) struct Batch {
    pub values: semantics::Column,
    /// The lanes whose value is the one that they would get by themselves.
    pub settled: u64,
}

impl Batch {
    pub fn of(scalar: &Scalar, operands: &[&Column], mask: u64, guide: &Guide) -> Option<Self> {
        let mask = operands.iter().fold(mask, |mask, operand| mask & operand.word_lanes());
        if mask.count_ones() < WORTHWHILE_LANES || !suits(scalar) {
            return None;
        }
        let mut settled = mask;
        let mut columns = [semantics::Column::truth(false); 3];
        let ignores_zeros = scalar.step.flags.contains(Flags::NSZ);
        for ((column, operand), &(width, format)) in
            columns.iter_mut().zip(operands).zip(&scalar.operands)
        {
            let words = operand.words();
            *column = semantics::Column::from_fn(width, |lane| words[lane]);
            if let Some(format) = format {
                settled &=
                    !nans(column, format) & !(if ignores_zeros { tiny(column, format) } else { 0 });
            }
        }
        let columns = &columns[..operands.len()];
        let mut batch = Self::in_mode(scalar, columns, scalar.machine, guide)?;
        batch.settled &= settled;
        if let Some(format) = scalar.step.result {
            batch.settled &= !nans(&batch.values, format);
            let tiny = batch.settled & tiny(&batch.values, format);
            if tiny != 0 {
                batch.settled &= !tiny | settled_zeros(scalar, columns, format, guide);
            }
        }
        Some(batch)
    }

    fn in_mode(
        scalar: &Scalar,
        operands: &[semantics::Column],
        machine: Machine,
        guide: &Guide,
    ) -> Option<Self> {
        if let (MULTIPLY_ADD, &[a, b, c]) = (scalar.step.operation, operands) {
            let (fused, apart) = (|| machine.fma(a, b, c), || machine.fadd(machine.fmul(a, b), c));
            return Some(match guide.habitual_way(scalar.latitude.site) {
                Some(0) => Self { values: fused(), settled: !0 },
                Some(_) => Self { values: apart(), settled: !0 },
                None => {
                    let (values, other) = (fused(), apart());
                    let agree = |lane: usize| values.values()[lane] == other.values()[lane];
                    Self { values, settled: lanes::all_where(agree) }
                }
            });
        }
        let result = meaning(&scalar.step, operands, machine)?;
        let (poison, undefined) = (result.poison.values(), result.undefined.values());
        let is_defined = |lane: usize| poison[lane] | undefined[lane] == 0;
        let settled = if (0..LANES).all(is_defined) { !0 } else { lanes::all_where(is_defined) };
        Some(Self { values: result.value, settled })
    }
}

/// The lanes in which a result that is zero or denormal has one sign, and is not a flushed one.
fn settled_zeros(
    scalar: &Scalar,
    operands: &[semantics::Column],
    format: FloatType,
    guide: &Guide,
) -> u64 {
    let may_have_either_sign = matches!(
        scalar.step.operation,
        Operation::Intrinsic(
            Intrinsic::Float(FloatIntrinsic::MinNum | FloatIntrinsic::MaxNum)
                | Intrinsic::Arithmetic(ArithmeticIntrinsic::FMed3)
        )
    );
    if may_have_either_sign || scalar.step.flags.contains(Flags::NSZ) {
        return 0;
    } else if scalar.denormals == [DenormalMode::Keep; 2] {
        return !0;
    }
    let mode = FloatMode { denormals32: true, denormals16_64: true, ..scalar.machine.mode };
    let kept = Batch::in_mode(scalar, operands, Machine { mode, ..scalar.machine }, guide);
    let fields = Fields::of(format);
    kept.map_or(0, |Batch { values, settled }| {
        settled & lanes::all_where(|lane| !fields.is_denormal(values.values()[lane].into()))
    })
}

fn nans(column: &semantics::Column, format: FloatType) -> u64 {
    let Fields { sign, exponent, .. } = Fields::of(format);
    lanes::all_where(|lane| column.values()[lane] & !(sign as u64) > exponent as u64)
}

/// The lanes that hold a zero or a denormal.
fn tiny(column: &semantics::Column, format: FloatType) -> u64 {
    let exponent = Fields::of(format).exponent as u64;
    lanes::all_where(|lane| column.values()[lane] & exponent == 0)
}

/// Whether the operation has few results, and never needs more than 64 bits on the way.
fn suits(scalar: &Scalar) -> bool {
    use ArithmeticIntrinsic::*;
    let step = &scalar.step;
    let widest = scalar.operands.iter().map(|operand| operand.0).fold(step.width, u32::max);
    let fits = match step.operation {
        Operation::Binary(BinaryOperation::Mul) if !step.flags.is_empty() => widest <= 32,
        Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_) | Operation::Cast(_) => {
            widest <= 64
        }
        MULTIPLY_ADD => step.flags.is_empty() && step.result != Some(FloatType::BFloat),
        Operation::Intrinsic(Intrinsic::Float(FloatIntrinsic::Ldexp)) => false,
        Operation::Intrinsic(Intrinsic::Arithmetic(
            Rcp | Rsq | Sqrt | Sin | Cos | Exp2 | Log2 | Fract | FMed3 | CubeId | CubeMa | CubeSc
            | CubeTc | UBfe | SBfe,
        )) => widest <= 32,
        Operation::FNeg | Operation::Intrinsic(Intrinsic::Float(_) | Intrinsic::Integer(_)) => {
            widest <= 32
        }
        _ => false,
    };
    let is_mixed =
        |mode: &DenormalMode| matches!(mode, DenormalMode::KeepInputs | DenormalMode::KeepResults);
    fits && scalar.second_width.is_none()
        && (step.operation == MULTIPLY_ADD || !inexact::has_latitude(scalar))
        && !scalar.denormals.iter().any(is_mixed)
}
