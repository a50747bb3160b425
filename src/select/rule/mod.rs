//! The rule language. docs/rules.md describes it for those who write rules.
//!
//! The build script shares this module, so it imports only the names and types of operations.

mod compile;
mod expr;
mod family;
mod file;
mod lexer;
mod parser;
mod program;

pub use expr::{Binary, Expr, Function, Item, Query, Setting};
pub use file::read;
pub use program::{Group, Heads, Part, Prepared, Programs, Stage, Step};

use smallvec::SmallVec;

use crate::diagnostic::Span;
use crate::index::index_type;
use crate::semantics::{Flags, Op, Type};

/// The most variables that one rule may have.
pub const MOST_VARIABLES: usize = 12;

index_type! {
    /// An entry of [`Rule::variables`].
    VariableId
}

index_type! {
    /// One rule of a set.
    RuleId
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// It matches only constants. Its name is in capitals.
    pub is_constant: bool,
}

/// One side of a rule.
#[derive(Clone, Debug)]
pub enum Pattern {
    Variable(VariableId),
    Const(u64, Type),
    /// On the right only: a constant computed from the match, cut to the type.
    Computed(Expr, Type),
    /// On the left only: the variable stands for all that the pattern matches.
    Named(VariableId, Box<Pattern>),
    /// `flags` are those that the program must grant: on the left of a one-way rule only.
    Apply {
        op: Op,
        flags: Flags,
        operands: Vec<Pattern>,
    },
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: RuleId,
    /// The family's name, then a slash and its first parameter for each `for` clause.
    pub name: String,
    /// The number of its file in the set.
    pub file: usize,
    pub span: Span,
    pub variables: SmallVec<[Variable; 4]>,
    /// Always an operation, possibly named.
    pub left: Pattern,
    pub right: Pattern,
    /// The conditions on the processor and the float mode alone.
    pub settings: Vec<Expr>,
    /// The conditions on the match. The rule applies if none of either kind is zero.
    pub guards: Vec<Expr>,
    /// The right side may replace the left in the program, but need not equal it.
    pub one_way: bool,
    /// Where the rule applies, the left side is dropped and no other rule is tried.
    pub simplifies: bool,
}

impl Pattern {
    /// The pattern under its name, if it has one.
    pub fn unnamed(&self) -> &Self {
        match self {
            Self::Named(_, inner) => inner,
            _ => self,
        }
    }

    /// Calls `visit` on the pattern and on every pattern in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Named(_, inner) => inner.walk(visit),
            Self::Apply { operands, .. } => operands.iter().for_each(|inner| inner.walk(visit)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests;
