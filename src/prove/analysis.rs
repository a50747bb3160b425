//! What selection relies on besides its rules: the transfer functions, and commutativity.

use itertools::Itertools;

use super::obligation::{Instance, Obligation, machines};
use super::{Claim, Term, open_bits, refines, scope};
use crate::isa::Opcode;
use crate::semantics::{Domain, Float, Generic, Knowledge, Machine, Op, Type, Variant, evaluate};

#[derive(Clone, Copy, Debug)]
pub enum Analysis {
    /// The facts of an operation's result follow from those of its operands.
    Transfer(Op),
    /// One fact implies others.
    Completion(Type),
    /// The first two operands may be exchanged.
    Commutes(Op),
}

impl Analysis {
    pub fn all() -> Vec<Self> {
        let generic = Generic::ALL.iter().flat_map(|&generic| {
            let widths =
                generic.signature().widths.iter().filter_map(|&bits| Type::with_bits(bits));
            widths.map(move |ty| Op::Generic(generic, ty))
        });
        let variants = [(false, false), (true, false), (false, true)];
        let machine =
            Opcode::ALL.iter().cartesian_product(variants).map(|(&opcode, (flag, clamp))| {
                Op::Machine(opcode, Variant { flag, clamp, lanes: false })
            });
        let ops = generic.chain(machine).filter(|op| op.has_meaning()).collect_vec();
        let machine = machines().next().expect("there are processors");
        let has_transfer = |&op: &Op| {
            let known =
                op.operand_types().iter().map(|ty| known_input("", *ty, machine).1).collect_vec();
            Knowledge::transfer(op, &known, machine).is_some()
        };
        let transfers = scope(|| ops.iter().copied().filter(has_transfer).collect_vec());
        let commuting = ops.into_iter().filter(|op| op.is_commutative()).map(Self::Commutes);
        Type::ALL
            .map(Self::Completion)
            .into_iter()
            .chain(transfers.into_iter().map(Self::Transfer))
            .chain(commuting)
            .collect()
    }
}

impl Obligation for Analysis {
    fn name(&self) -> String {
        match self {
            Self::Transfer(op) => format!("facts/{op}"),
            Self::Completion(ty) => format!("facts/implied.{}", ty.bits()),
            Self::Commutes(op) => format!("commutes/{op}"),
        }
    }

    fn instance(&self, machine: Machine) -> Result<Option<Instance>, String> {
        let types = match *self {
            Self::Transfer(op) | Self::Commutes(op) => op.operand_types().to_vec(),
            Self::Completion(ty) => vec![ty],
        };
        let inputs = ["a", "b", "c", "d"].into_iter().zip(types);
        let (mut values, known): (Vec<_>, Vec<_>) =
            inputs.map(|(name, ty)| known_input(name, ty, machine)).unzip();
        let mut shown =
            values.iter().filter_map(|&value| Some((value.name()?, value))).collect_vec();
        let marked =
            values.iter().zip(&known).map(|(&value, known)| (value, known.canonical)).collect_vec();
        let goal = match *self {
            Self::Completion(_) => is_true_of(known[0].completed(), values[0], &marked, machine),
            Self::Transfer(op) => {
                let result = evaluate(op, &values, machine);
                shown.push(("result".to_owned(), result));
                let facts = Knowledge::transfer(op, &known, machine)
                    .ok_or("it has no transfer function")?;
                is_true_of(facts, result, &marked, machine)
            }
            Self::Commutes(op) => {
                // The same choice must be open in either order.
                let choice = Term::input("fused", 1);
                let result = |values: &[Term]| match (op, values) {
                    (Op::Generic(Generic::Fmuladd, _), &[a, b, c]) => {
                        crate::semantics::fmuladd(choice, [a, b, c], machine)
                    }
                    _ => evaluate(op, values, machine),
                };
                let before = result(&values);
                values.swap(0, 1);
                refines(result(&values), before, &[])
            }
        };
        Ok(Some(Instance { claim: Claim { assumption: Term::truth(true), goal }, shown }))
    }
}

fn is_true_of(
    facts: Knowledge<Term>,
    value: Term,
    marked: &[(Term, Term)],
    machine: Machine,
) -> Term {
    let spread = facts.spread;
    let is_mask = (spread & (spread + spread.like(1))).is(0) & !spread.sign();
    if value.width() == 1 {
        return facts.holds(value, machine);
    }
    let made_by_arithmetic = open_bits(value, marked).bit(0);
    is_mask
        & facts.holds(value, machine)
        & (facts.canonical & value.is_nan()).implies(made_by_arithmetic)
}

fn known_input(name: &str, ty: Type, machine: Machine) -> (Term, Knowledge<Term>) {
    let value = Term::input(name, ty.bits());
    (value, some_knowledge(value, machine))
}

/// Any facts that are true of `value`, from all that can be known of it down to nothing.
pub(super) fn some_knowledge(value: Term, machine: Machine) -> Knowledge<Term> {
    let width = value.width();
    let (slack, flag) = (|| Term::input("slack", width), || Term::input("known", 1));
    let unlike_sign = (value ^ value.sign().sext(width)) | slack().lshr(value.like(1));
    let smear = |bits: Term, step: u32| bits | bits.lshr(value.like(1 << step));
    let (never_nan, canonical) = match width {
        1 => (Term::truth(false), Term::truth(false)),
        _ => (!value.is_nan(), !value.is_signalling() & machine.flush(value).equals(value)),
    };
    Knowledge {
        zeros: !value & !slack(),
        ones: value & !slack(),
        umax: value.maximum(false, slack()),
        spread: (0..width.ilog2()).fold(unlike_sign, smear),
        never_nan: never_nan & flag(),
        canonical: canonical & flag(),
    }
}
