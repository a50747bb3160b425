//! What a guard or a computed constant comes to, in any domain: selection and the prover share it.

use smallvec::SmallVec;

use super::rule::{Binary, Expr, Function, Item, Query, Setting, VariableId};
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
        evaluate_next(&mut &self.0[..], found)
    }
}

/// Takes the expression that `items` begin with.
pub fn evaluate_next<D: Domain>(items: &mut &[Item], found: &impl Match<D>) -> D {
    let item = *items.split_off_first().expect("each item has its operands");
    let mut operand = || evaluate_next(items, found);
    match item {
        Item::Number(number) => D::constant(64, number.into()),
        Item::Constant(variable) => found.constant(variable),
        Item::Query(query, variable) => found.query(query, variable),
        Item::Setting(setting) => D::constant(64, found.setting(setting).into()),
        Item::Binary(operator) => operator.apply(operand(), operand()),
        Item::Call(function) => function.apply(operand),
        Item::Eval(op) => {
            let operands: SmallVec<[D; 4]> =
                op.operand_types().iter().map(|ty| operand().trunc(ty.bits())).collect();
            semantics::evaluate(op, &operands, found.machine()).zext(64)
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
    fn apply<D: Domain>(self, mut argument: impl FnMut() -> D) -> D {
        let x = argument();
        let (one, width) = (x.like(1), x.like(64));
        match self {
            Self::Popcount => x.count_ones(),
            Self::TrailingZeros => x.trailing_zeros(),
            Self::BitLength => width - x.leading_zeros(),
            Self::Mask => one.shl(x) - one,
            Self::IsMask => (!x.is(0) & (x & (x + one)).is(0)).zext(64),
            Self::IsPowerOfTwo => (!x.is(0) & (x & (x - one)).is(0)).zext(64),
            Self::SignExtend => {
                let spare = width - argument();
                x.shl(spare).ashr(spare)
            }
            Self::Choose => {
                let (then, otherwise) = (argument(), argument());
                x.is(0).select(otherwise, then)
            }
        }
    }
}
