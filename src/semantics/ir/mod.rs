//! The meanings of LLVM IR's pure operations on scalars, with poison and undefined behaviour.
//!
//! Where the IR allows several results, these give one of them. Poison in an operand is the
//! caller's to pass on: it reaches the result of every operation here.

mod float;
mod indices;
mod integer;
mod shape;
mod target;

pub use float::{narrow, widen};
pub use indices::{Index, IndexWalk};
pub use shape::{Leaf, Shape};
pub use target::instruction_for;

use super::{Domain, Machine};
use crate::ir::{
    Cast, Constrained, Flags, FloatType, Function, Instruction, Intrinsic, Module, Operation,
    TypeId, Types,
};

/// An operation on one element of its operands.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub operation: Operation,
    pub flags: Flags,
    /// The format of the first operand, if it is a float.
    pub operand: Option<FloatType>,
    /// The format of the (first) result, if it is a float.
    pub result: Option<FloatType>,
    /// The width of the (first) result.
    pub width: u32,
}

impl Step {
    /// A constrained operation becomes the plain one, as the mode rounds to nearest.
    pub fn new(
        types: &Types,
        operation: Operation,
        flags: Flags,
        from: TypeId,
        to: TypeId,
    ) -> Self {
        let operation = match operation {
            Operation::Intrinsic(Intrinsic::Constrained { operation, .. }) => match operation {
                Constrained::Binary(binary) => Operation::Binary(binary),
                Constrained::Cast(cast) => Operation::Cast(cast),
                Constrained::Compare(predicate) => Operation::FCmp(predicate),
                Constrained::Float(float) => Operation::Intrinsic(Intrinsic::Float(float)),
            },
            plain => plain,
        };
        let first = types.scalar(types.member(to, 0).unwrap_or(to));
        let (operand, result) = (types.float(from), types.float(first));
        Self { operation, flags, operand, result, width: types.bits(first) }
    }

    /// The step of an instruction that has an operand.
    pub fn of(module: &Module, function: &Function, instruction: &Instruction) -> Self {
        let from = module.type_of(function, function.operands(instruction)[0]);
        Self::new(&module.types, instruction.operation, instruction.flags, from, instruction.ty)
    }
}

/// What an operation gives. The last two fields are one bit.
#[derive(Clone, Copy, Debug)]
pub struct Meaning<D> {
    pub value: D,
    /// The second field of a result that is a structure; an exponent has 32 bits.
    pub second: Option<D>,
    pub poison: D,
    /// Running the operation is undefined behaviour.
    pub undefined: D,
}

impl<D: Domain> Meaning<D> {
    #[inline]
    fn plain(value: D) -> Self {
        Self { value, second: None, poison: D::truth(false), undefined: D::truth(false) }
    }

    #[inline]
    fn pair(value: D, second: D) -> Self {
        Self { second: Some(second), ..Self::plain(value) }
    }

    #[inline]
    fn poison_if(self, condition: D) -> Self {
        Self { poison: self.poison | condition, ..self }
    }
}

/// The meaning of arithmetic, a comparison, a numeric cast or a pure intrinsic.
///
/// There is none for the functions that the IR defines only roughly (`exp`, `sin` and their kin),
/// nor for what moves values or bits about unchanged (`select`, `bitcast`). An operand of an
/// amdgcn intrinsic that is a vector comes packed in one value, and so does such a result.
#[inline]
pub fn meaning<D: Domain>(step: &Step, operands: &[D], machine: Machine) -> Option<Meaning<D>> {
    let [a, b, c] = super::alu::padded(operands);
    Some(match step.operation {
        Operation::Binary(binary) if !binary.is_float() => {
            integer::binary(binary, step.flags, a, b)
        }
        Operation::ICmp(predicate) => integer::compare(predicate, step.flags, a, b),
        Operation::Cast(cast @ (Cast::Trunc | Cast::ZExt | Cast::SExt)) => {
            integer::cast(cast, step.flags, a, step.width)
        }
        Operation::Cast(Cast::PtrToInt | Cast::IntToPtr) => Meaning::plain(a.resize(step.width)),
        Operation::Intrinsic(Intrinsic::Integer(which)) => {
            integer::intrinsic(which, [a, b, c], step.width)
        }
        Operation::Intrinsic(Intrinsic::Arithmetic(which)) => {
            target::intrinsic(which, operands, step.width, machine)?
        }
        _ => float::operation(step, [a, b, c], machine)?,
    })
}
