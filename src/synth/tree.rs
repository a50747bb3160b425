//! Small expressions, of generic operations or of instructions.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::semantics::{Domain, Machine, Op, Type, evaluate};

/// The names of the variables, by their number.
pub(super) const NAMES: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Tree {
    Variable(usize, Type),
    Const(u64, Type),
    Apply(Op, Vec<Tree>),
}

impl Tree {
    pub fn ty(&self) -> Type {
        match *self {
            Self::Variable(_, ty) | Self::Const(_, ty) => ty,
            Self::Apply(op, _) => op.result_type(),
        }
    }

    pub fn evaluate<D: Domain>(&self, variables: &[D], machine: Machine) -> D {
        match self {
            Self::Variable(index, _) => variables[*index],
            Self::Const(bits, ty) => D::constant(ty.bits(), (*bits).into()),
            Self::Apply(op, operands) => {
                let values: SmallVec<[D; 3]> =
                    operands.iter().map(|it| it.evaluate(variables, machine)).collect();
                evaluate(*op, &values, machine)
            }
        }
    }

    /// The tree and every tree in it, each before its operands.
    pub fn parts(&self) -> Vec<&Self> {
        let operands: &[Self] = if let Self::Apply(_, operands) = self { operands } else { &[] };
        [self].into_iter().chain(operands.iter().flat_map(Self::parts)).collect()
    }

    pub fn operations(&self) -> impl Iterator<Item = Op> {
        self.parts()
            .into_iter()
            .filter_map(|part| if let Self::Apply(op, _) = part { Some(*op) } else { None })
    }

    /// The different constants, in the order of the text.
    pub fn constants(&self) -> Vec<(u64, Type)> {
        let constant =
            |part: &Self| if let Self::Const(bits, ty) = *part { Some((bits, ty)) } else { None };
        self.parts().into_iter().filter_map(constant).unique().collect()
    }

    /// The tree as a side of a rule, with each constant as `spell` writes it.
    pub fn text(&self, spell: &impl Fn(u64, Type) -> String) -> String {
        match self {
            Self::Variable(index, _) => NAMES[*index].to_owned(),
            Self::Const(bits, ty) => spell(*bits, *ty),
            Self::Apply(op, operands) => {
                format!("({op} {})", operands.iter().map(|it| it.text(spell)).join(" "))
            }
        }
    }
}

/// A number as a rule's author would write it.
pub(super) fn number(bits: u64) -> String {
    if bits <= 64 { bits.to_string() } else { format!("{bits:#x}") }
}
