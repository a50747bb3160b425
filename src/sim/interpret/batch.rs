//! Computes an operation for a whole wave at once, in the lanes where nothing is left open.

use super::cell::{Cell, Column};
use super::inexact;
use super::scalar::{Fields, Scalar};
use crate::abi::DenormalMode;
use crate::ir::{BinaryOperation, Flags, FloatIntrinsic, FloatType, Intrinsic, Operation};
use crate::semantics::ir::meaning;
use crate::semantics::{self, Domain};
use crate::sim::world::lanes::{self, LANES};

/// Below this many lanes, computing each by itself is quicker.
const WORTHWHILE_LANES: u32 = 8;

pub(super) struct Batch {
    values: [u64; LANES],
    /// The lanes whose value is the only one permitted.
    settled: u64,
}

impl Batch {
    pub fn of(scalar: &Scalar, operands: &[&Column], mask: u64) -> Option<Self> {
        if mask.count_ones() < WORTHWHILE_LANES || !suits(scalar) {
            return None;
        }
        let mut settled = mask;
        let mut columns = [semantics::Column::truth(false); 3];
        let ignores_zeros = scalar.step.flags.contains(Flags::NSZ);
        for ((column, operand), &(width, format)) in
            columns.iter_mut().zip(operands).zip(&scalar.operands)
        {
            *column = semantics::Column::from_fn(width, |lane| operand.get(lane).bits as u64);
            settled &= lanes_where(|lane| operand.get(lane).open == 0);
            if let Some(format) = format {
                settled &= ordinary(column, format, !ignores_zeros);
            }
        }
        let result = meaning(&scalar.step, &columns[..operands.len()], scalar.machine)?;
        settled &=
            lanes_where(|lane| result.poison.values()[lane] | result.undefined.values()[lane] == 0);
        if let Some(format) = scalar.step.result {
            settled &= ordinary(&result.value, format, false);
        }
        Some(Self { values: *result.value.values(), settled })
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Option<Cell> {
        lanes::is_active(self.settled, lane).then(|| Cell::exact(self.values[lane]))
    }
}

#[inline]
fn lanes_where(holds: impl Fn(usize) -> bool) -> u64 {
    (0..LANES).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
}

/// The lanes that hold no NaN and, unless that is allowed, no zero or denormal.
fn ordinary(column: &semantics::Column, format: FloatType, allows_tiny: bool) -> u64 {
    let fields = Fields::of(format);
    lanes_where(|lane| {
        let bits = column.values()[lane].into();
        !fields.is_nan(bits) && (allows_tiny || bits & fields.exponent != 0)
    })
}

/// Whether the operation has one result, and never needs more than 64 bits on the way.
fn suits(scalar: &Scalar) -> bool {
    let step = &scalar.step;
    let widest = scalar.operands.iter().map(|operand| operand.0).fold(step.width, u32::max);
    let fits = match step.operation {
        Operation::Binary(BinaryOperation::Mul) if !step.flags.is_empty() => widest <= 32,
        Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_) | Operation::Cast(_) => {
            widest <= 64
        }
        Operation::Intrinsic(Intrinsic::Float(FloatIntrinsic::Ldexp)) => false,
        Operation::FNeg | Operation::Intrinsic(Intrinsic::Float(_) | Intrinsic::Integer(_)) => {
            widest <= 32
        }
        _ => false,
    };
    let is_mixed =
        |mode: &DenormalMode| matches!(mode, DenormalMode::KeepInputs | DenormalMode::KeepResults);
    fits && scalar.second_width.is_none()
        && !inexact::has_latitude(scalar)
        && !scalar.denormals.iter().any(is_mixed)
}
