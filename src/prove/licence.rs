//! What LLVM's flags allow a one-way rule to do.

use super::Term;
use super::rule::Side;
use crate::semantics::{Domain, Flags, Float, Generic, Machine, Op, Type, evaluate, fmuladd};

const MOST_CHOICES: usize = 6;

/// The places where one side of a rule may have either of two values.
#[derive(Default)]
pub(super) struct Choices {
    bits: Vec<Term>,
    /// The products that may be contracted: their values, and their factors.
    products: Vec<(Term, [Term; 2])>,
}

impl Choices {
    fn choose(&mut self) -> Term {
        self.bits.push(Term::input("choice", 1));
        self.bits[self.bits.len() - 1]
    }

    /// Any result that the operation may have under these flags.
    pub fn apply(&mut self, op: Op, flags: Flags, operands: &[Term], machine: Machine) -> Term {
        let mut value = match (op, operands) {
            (Op::Generic(Generic::Fmuladd, _), &[a, b, c]) => {
                fmuladd(self.choose(), [a, b, c], machine)
            }
            _ => evaluate(op, operands, machine),
        };
        match (op, operands) {
            _ if !flags.contains(Flags::CONTRACT) => {}
            (Op::Generic(Generic::Fmul, _), &[a, b]) => {
                self.products.extend([(value, [a, b]), (value.fneg(), [a.fneg(), b])]);
            }
            (Op::Generic(Generic::Fadd, _), &[a, b]) => {
                for (product, addend) in [(a, b), (b, a)] {
                    if let Some(&(_, [x, y])) =
                        self.products.iter().find(|(known, _)| *known == product)
                    {
                        value = self.choose().select(machine.fma(x, y, addend), value);
                    }
                }
            }
            _ => {}
        }
        if flags.contains(Flags::NSZ) && value.width() > 1 {
            value = (self.choose() & value.is_fzero()).select(value.fneg(), value);
        }
        value
    }

    /// The value under each way to choose.
    pub fn outcomes(&self, value: Term) -> Result<Vec<Term>, String> {
        if self.bits.len() > MOST_CHOICES {
            return Err(format!("one side leaves more than {MOST_CHOICES} choices open"));
        }
        let decide = |values: Vec<Term>, &bit: &Term| {
            let both =
                |value: Term| [false, true].map(|way| value.substitute(&[(bit, Term::truth(way))]));
            values.into_iter().flat_map(both).collect()
        };
        Ok(self.bits.iter().fold(vec![value], decide))
    }
}

/// Whether a broken promise, here or in an operand, frees the rule from giving `result`.
pub(super) fn is_poison(
    op: Op,
    flags: Flags,
    operands: &[Side],
    result: Term,
    machine: Machine,
) -> Term {
    use Generic::*;
    let inherited = match (op, operands) {
        (Op::Generic(Freeze, _), _) => Term::truth(false),
        (Op::Generic(Select, _), [condition, a, b]) => {
            condition.poison | condition.value.select(a.poison, b.poison)
        }
        // These may stand for a select, whose other arm does not matter.
        (Op::Generic(And | Or, Type::B1), [a, b]) => a.poison & b.poison,
        _ => operands.iter().fold(Term::truth(false), |any, operand| any | operand.poison),
    };
    let (a, b) = (operands[0].value, operands[1.min(operands.len() - 1)].value);
    let numbers = match (op, operands) {
        (Op::Generic(Select, _), _) => vec![result],
        (Op::Machine(opcode, _), _) => {
            let info = opcode.info();
            let values = operands.iter().map(|operand| operand.value).zip(info.sources.iter());
            values
                .chain([(result, &info.defs[0])])
                .filter(|(_, slot)| slot.ty.is_float())
                .map(|(value, _)| value)
                .collect()
        }
        _ => operands.iter().map(|operand| operand.value).chain([result]).collect(),
    };
    let any_number = |is: fn(Term) -> Term| {
        numbers
            .iter()
            .filter(|number| number.width() > 1)
            .fold(Term::truth(false), |any, &x| any | is(x))
    };
    let undone = |by: Generic, ty| evaluate(Op::Generic(by, ty), &[result, b], machine).equals(a);
    flags.iter().fold(inherited, |poison, flag| {
        let (wraps, signed) = (flag.intersects(Flags::NUW | Flags::NSW), flag == Flags::NSW);
        poison
            | match op {
                Op::Generic(Add, _) if wraps => a.add_overflows(signed, b),
                Op::Generic(Sub, _) if wraps => a.sub_overflows(signed, b),
                Op::Generic(Mul, _) if wraps => a.mul_overflows(signed, b),
                Op::Generic(Lo, _) if wraps => !result.extend(signed, a.width()).equals(a),
                Op::Generic(Shl, ty) if wraps => !undone(if signed { Ashr } else { Lshr }, ty),
                Op::Generic(Lshr | Ashr, ty) if flag == Flags::EXACT => !undone(Shl, ty),
                Op::Generic(Or, _) if flag == Flags::DISJOINT => !(a & b).is(0),
                _ if flag == Flags::NNAN => any_number(Float::is_nan),
                _ if flag == Flags::NINF => any_number(Float::is_infinite),
                _ => Term::truth(false),
            }
    })
}
