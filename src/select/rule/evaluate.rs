//! What a guard or a computed constant comes to, in any domain: selection and the prover share it.

use smallvec::SmallVec;

use super::{Binary, Expr, Function, Query, Setting, VariableId};
use crate::semantics::{self, Domain, Machine};

/// What one match of a rule gives its expressions. Numbers have 64 bits.
pub trait Match<D: Domain> {
    /// A constant variable's bits, zero-extended.
    fn constant(&self, variable: VariableId) -> D;
    fn query(&self, query: Query, variable: VariableId) -> D;
    fn setting(&self, setting: Setting) -> bool;
    fn machine(&self) -> Machine;
}

impl Expr {
    pub fn evaluate<D: Domain>(&self, found: &impl Match<D>) -> D {
        match self {
            Self::Number(number) => D::constant(64, (*number).into()),
            Self::Constant(variable) => found.constant(*variable),
            Self::Query(query, variable) => found.query(*query, *variable),
            Self::Setting(setting) => D::constant(64, found.setting(*setting).into()),
            Self::Binary(operator, operands) => {
                operator.apply(operands[0].evaluate(found), operands[1].evaluate(found))
            }
            Self::Call(function, arguments) => {
                function.apply(|index| arguments[index].evaluate(found))
            }
            Self::Eval(op, operands) => {
                let types = op.operand_types();
                let operands = operands.iter().zip(types.iter());
                let operands: SmallVec<[D; 4]> = operands
                    .map(|(operand, ty)| operand.evaluate(found).trunc(ty.bits()))
                    .collect();
                semantics::evaluate(*op, &operands, found.machine()).zext(64)
            }
        }
    }
}

impl Binary {
    fn apply<D: Domain>(self, a: D, b: D) -> D {
        let truth = match self {
            Self::Or => return a | b,
            Self::Xor => return a ^ b,
            Self::And => return a & b,
            Self::ShiftLeft => return a.shl(b),
            Self::ShiftRight => return a.lshr(b),
            Self::Add => return a + b,
            Self::Subtract => return a - b,
            Self::Multiply => return a * b,
            Self::LogicalOr => !(a | b).is(0),
            Self::LogicalAnd => !(a.is(0) | b.is(0)),
            Self::Equal => a.equals(b),
            Self::NotEqual => !a.equals(b),
            Self::Less => a.ult(b),
            Self::LessOrEqual => a.ule(b),
            Self::Greater => b.ult(a),
            Self::GreaterOrEqual => b.ule(a),
        };
        truth.zext(64)
    }
}

impl Function {
    fn apply<D: Domain>(self, argument: impl Fn(usize) -> D) -> D {
        let x = argument(0);
        let (one, width) = (x.like(1), x.like(64));
        match self {
            Self::Popcount => x.count_ones(),
            Self::TrailingZeros => x.trailing_zeros(),
            Self::BitLength => width - x.leading_zeros(),
            Self::Mask => one.shl(x) - one,
            Self::IsMask => (!x.is(0) & (x & (x + one)).is(0)).zext(64),
            Self::IsPowerOfTwo => (!x.is(0) & (x & (x - one)).is(0)).zext(64),
            Self::SignExtend => {
                let spare = width - argument(1);
                x.shl(spare).ashr(spare)
            }
            Self::Choose => x.is(0).select(argument(2), argument(1)),
        }
    }
}
