//! Guesses what one operand must be for an operation to give a wanted result.
//!
//! A guess may be wrong: it is tried with the operation's meaning before it is used.

use fastrand::Rng;
use smallvec::{SmallVec, smallvec};

use crate::ir::{
    ArithmeticIntrinsic, BinaryOperation, Cast, FloatIntrinsic, FloatType, IntegerIntrinsic,
    Intrinsic, Operation,
};
use crate::semantics::ir::{Step, meaning};
use crate::semantics::{Bits, Domain, Machine};
use crate::sim::interpret::{nearest, number, ones, shifted};
use crate::verify::values::pick;

type Guesses<T> = SmallVec<[T; 4]>;

pub(super) enum Operator {
    Step(Step),
    Select,
    /// The operands, each shifted left by so many bits, in a result of this width.
    Pack(SmallVec<[i32; 4]>, u32),
}

impl Operator {
    /// None where the result is poison, or is defined only roughly.
    pub fn apply(&self, operands: &[Bits], machine: Machine) -> Option<Bits> {
        match self {
            Self::Step(step) => meaning(step, operands, machine)
                .filter(|result| !(result.poison | result.undefined).is_true())
                .map(|result| Bits::new(step.width, result.value.value())),
            Self::Select => Some(operands[0].select(operands[1], operands[2])),
            Self::Pack(shifts, width) => {
                let parts = operands.iter().zip(shifts).map(|(it, &by)| shifted(it.value(), by));
                Some(Bits::new(*width, parts.fold(0, |all, part| all | part)))
            }
        }
    }

    /// Whether a result may need several operands to be set right, one after another.
    pub fn joins_parts(&self) -> bool {
        use BinaryOperation::{And, Or};
        match self {
            Self::Step(step) => matches!(step.operation, Operation::Binary(And | Or)),
            Self::Select | Self::Pack(..) => true,
        }
    }

    /// Values for the operand in `position`, the likeliest first.
    pub fn guesses(
        &self,
        operands: &[Bits],
        position: usize,
        wanted: Bits,
        random: &mut Rng,
    ) -> Guesses<Bits> {
        let present = operands[position];
        let bits = match self {
            Self::Select if position == 0 => {
                let other_arm = present.select(operands[2], operands[1]);
                let may_help = other_arm == wanted || wanted.width() > 1;
                may_help.then_some(!present.value()).into_iter().collect()
            }
            Self::Select => smallvec![wanted.value()],
            Self::Pack(shifts, width) => {
                let [covered, part] =
                    [ones(*width), wanted.value()].map(|it| shifted(it, -shifts[position]));
                smallvec![present.value() & !covered | part]
            }
            Self::Step(step) => match step.operand {
                Some(format) if present.width() == format.bits() => {
                    let numbers = floats(step, format, operands, position, wanted, random);
                    numbers.into_iter().map(|it| nearest(it, format).into()).collect()
                }
                _ => integers(step, operands, position, wanted, random),
            },
        };
        bits.into_iter().map(|bits: u128| Bits::new(present.width(), bits)).collect()
    }
}

/// A different value that is not far away.
pub(super) fn nudged(value: Bits, format: Option<FloatType>, random: &mut Rng) -> Bits {
    let sign = if random.u8(..3) == 0 { -1 } else { 1 };
    match format {
        _ if value.width() == 1 => !value,
        Some(format) => {
            let present = number(value.u64(), format);
            let moved = present + f64::from(sign) * float_margin(present, random);
            Bits::new(value.width(), nearest(moved, format))
        }
        None => value + value.like(i128::from(sign) * integer_margin(random)),
    }
}

/// Mostly small, as it may become the count of a loop.
fn integer_margin(random: &mut Rng) -> i128 {
    let most = pick(random, &[1, 2, 4, 4, 8, 64]);
    random.i128(1..=most)
}

fn float_margin(near: f64, random: &mut Rng) -> f64 {
    random.f64() * if near == 0.0 || random.u8(..4) == 0 { 1.0 } else { near.abs() }
}

fn integers(
    step: &Step,
    operands: &[Bits],
    position: usize,
    wanted: Bits,
    random: &mut Rng,
) -> Guesses<u128> {
    use BinaryOperation::*;
    use IntegerIntrinsic::{BitReverse, ByteSwap, FShl, FShr, SCmp, UCmp};
    let (width, margin) = (operands[position].width(), integer_margin(random));
    let (present, goal) = (operands[position].signed(), wanted.signed());
    let other = operands.get(usize::from(position == 0)).map_or(0, |other| other.signed());
    let amount = |bits: i128| bits as u32 % width;
    let rotated = |by: u32| {
        (shifted(wanted.value(), by as i32) | shifted(wanted.value(), by as i32 - width as i32))
            as i128
    };
    let guesses: Guesses<i128> = match (step.operation, position) {
        (Operation::ICmp(_) | Operation::Intrinsic(Intrinsic::Integer(SCmp | UCmp)), _) => {
            smallvec![other.wrapping_add(margin), other.wrapping_sub(margin), other, 0]
        }
        (Operation::Binary(Add), _) => smallvec![goal.wrapping_sub(other)],
        (Operation::Binary(Sub), 0) => smallvec![goal.wrapping_add(other)],
        (Operation::Binary(Sub), _) => smallvec![other.wrapping_sub(goal)],
        (Operation::Binary(Xor), _) => smallvec![goal ^ other],
        (Operation::Binary(Or), _) => smallvec![goal],
        (Operation::Binary(And), _) => {
            smallvec![present & !other | goal, present | other & other.wrapping_neg()]
        }
        (Operation::Binary(Mul), _) => {
            let quotient = goal.checked_div(other).unwrap_or(margin);
            smallvec![quotient, quotient.wrapping_add(1)]
        }
        (Operation::Binary(Shl), 0) => {
            smallvec![goal >> amount(other), (goal >> amount(other)).wrapping_add(1)]
        }
        (
            Operation::Binary(LShr | AShr)
            | Operation::Intrinsic(Intrinsic::Arithmetic(
                ArithmeticIntrinsic::UBfe | ArithmeticIntrinsic::SBfe,
            )),
            0,
        ) => {
            let placed = goal << amount(other);
            smallvec![placed | present & !(-1 << amount(other))]
        }
        (Operation::Binary(UDiv | SDiv), 0) => smallvec![goal.wrapping_mul(other)],
        (Operation::Binary(UDiv | SDiv), _) => {
            smallvec![other.checked_div(goal).unwrap_or(other).max(1), margin]
        }
        (Operation::Binary(URem | SRem), 0) => {
            smallvec![
                present.wrapping_sub(present.checked_rem(other).unwrap_or(0)).wrapping_add(goal),
                goal
            ]
        }
        (Operation::Intrinsic(Intrinsic::Integer(FShl | FShr)), 0 | 1) => {
            let by = amount(operands[2].signed());
            smallvec![rotated(by), rotated(width - by)]
        }
        (Operation::Intrinsic(Intrinsic::Integer(BitReverse)), _) => {
            smallvec![wanted.reverse_bits().signed()]
        }
        (Operation::Intrinsic(Intrinsic::Integer(ByteSwap)), _) => {
            smallvec![goal.swap_bytes() >> (128 - width)]
        }
        (Operation::Cast(Cast::Trunc), _) => smallvec![operands[0].insert(0, wanted).signed()],
        (Operation::Cast(Cast::UiToFp | Cast::SiToFp), _) => {
            let whole = step.result.map_or(0.0, |format| number(wanted.u64(), format));
            smallvec![whole.floor() as i128, whole.ceil() as i128]
        }
        _ => smallvec![goal, present.wrapping_add(margin), margin],
    };
    guesses.into_iter().map(i128::cast_unsigned).collect()
}

fn floats(
    step: &Step,
    format: FloatType,
    operands: &[Bits],
    position: usize,
    wanted: Bits,
    random: &mut Rng,
) -> Guesses<f64> {
    use BinaryOperation::{FAdd, FDiv, FMul, FSub};
    use FloatIntrinsic::{FMulAdd, Fma, Sqrt};
    let operand =
        |position: usize| operands.get(position).map_or(0.0, |it| number(it.u64(), format));
    let (present, other) = (operand(position), operand(usize::from(position == 0)));
    let goal = step.result.map_or(wanted.signed() as f64, |format| number(wanted.u64(), format));
    let exact = match (step.operation, position) {
        (Operation::FCmp(_), _) => {
            let margin = float_margin(other, random);
            return smallvec![other + margin, other - margin, other, f64::NAN];
        }
        (Operation::FNeg, _) => -goal,
        (Operation::Binary(FAdd), _) => goal - other,
        (Operation::Binary(FSub), 0) => goal + other,
        (Operation::Binary(FSub), _) => other - goal,
        (Operation::Binary(FMul), _) => goal / other,
        (Operation::Binary(FDiv), 0) => goal * other,
        (Operation::Binary(FDiv), _) => other / goal,
        (Operation::Intrinsic(Intrinsic::Float(Fma | FMulAdd)), 2) => goal - other * operand(1),
        (Operation::Intrinsic(Intrinsic::Float(Fma | FMulAdd)), _) => (goal - operand(2)) / other,
        (
            Operation::Intrinsic(
                Intrinsic::Float(Sqrt) | Intrinsic::Arithmetic(ArithmeticIntrinsic::Sqrt),
            ),
            _,
        ) => goal * goal,
        (Operation::Intrinsic(Intrinsic::Arithmetic(ArithmeticIntrinsic::Rcp)), _) => goal.recip(),
        (Operation::Intrinsic(Intrinsic::Arithmetic(ArithmeticIntrinsic::Rsq)), _) => {
            (goal * goal).recip()
        }
        _ => goal,
    };
    let moved = present + float_margin(present, random);
    [exact, moved, 1.0].into_iter().filter(|guess| guess.is_finite() || goal.is_nan()).collect()
}
