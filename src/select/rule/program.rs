//! Rules made ready for matching: a quick filter, and short programs in tables without pointers.

use std::borrow::Cow;
use std::ops::Range;

use super::{Item, RuleId, VariableId};
use crate::semantics::{Flags, Generic, Op, Type};

/// A summary of the operations in a class. It may claim one that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heads(pub [u64; 2]);

impl Heads {
    pub const NONE: Self = Self([0; 2]);
    pub const CONSTANT: Self = Self([0, 1 << 63]);

    pub fn of(op: Op) -> Self {
        const GENERICS: usize = Generic::ALL.len();
        let bit = match op {
            Op::Generic(generic, _) => generic as usize,
            Op::Machine(opcode, _) => GENERICS + opcode as usize % (127 - GENERICS),
            Op::Address(..) => GENERICS,
        };
        let mut heads = Self::NONE;
        heads.0[bit / 64] = 1 << (bit % 64);
        heads
    }

    pub fn with(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn contains(self, other: Self) -> bool {
        (other.0[0] & !self.0[0]) | (other.0[1] & !self.0[1]) == 0
    }
}

/// One step of matching. Registers hold the terms found so far, the root's operands first.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Tries each way in which the term is an `op`, with the operands in the registers from `first`.
    Open {
        term: u16,
        op: Op,
        flags: Flags,
        first: u16,
        either_order: bool,
    },
    Bind {
        term: u16,
        variable: u8,
        constant: bool,
    },
    Compare {
        term: u16,
        variable: u8,
    },
    Equal {
        term: u16,
        bits: u64,
    },
}

/// A piece of a right side. An operation is followed by its operands.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Variable(VariableId),
    Const(u64, Type),
    /// By the expression that begins at this item.
    Computed(u32, Type),
    /// With the number of its operands.
    Apply(Op, u8),
}

/// When a rule is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Before its node is added.
    Simplifying,
    /// At each node of the e-graph.
    Equal,
    /// On the program itself.
    OneWay,
}

#[derive(Clone, Debug)]
pub struct Prepared {
    pub id: RuleId,
    pub op: Op,
    pub stage: Stage,
    pub simplifies: bool,
    /// What the classes of the root's first operands must contain.
    pub filter: [Heads; 3],
    pub flags: Flags,
    /// The root's first two operands are worth trying in both orders.
    pub either_order: bool,
    /// The variable that names the root.
    pub root: Option<u8>,
    pub registers: u16,
    /// The variables that the right side gives to the scalar unit, a bit each.
    pub must_be_uniform: u32,
    /// The operations on the left.
    pub size: u32,
    pub steps: Range<u32>,
    /// The items of the conditions on the processor and the float mode, and of those on the match.
    pub settings: Range<u32>,
    pub guards: Range<u32>,
    /// Its first part.
    pub right: u32,
}

/// The rules with one operation at their root, by stage.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    pub simplifying: &'a [Prepared],
    pub equal: &'a [Prepared],
    pub one_way: &'a [Prepared],
}

/// The build script makes the tables of the built-in rules, which so cost nothing at start-up.
#[derive(Clone, Debug, Default)]
pub struct Programs {
    /// By operation, then by stage, then in the order of the files.
    pub rules: Cow<'static, [Prepared]>,
    pub steps: Cow<'static, [Step]>,
    pub parts: Cow<'static, [Part]>,
    pub items: Cow<'static, [Item]>,
}

impl Programs {
    /// The rules whose left side has `op` at its root.
    pub fn group(&self, op: Op) -> Option<Group<'_>> {
        let mut rest = &self.rules[self.rules.partition_point(|rule| rule.op < op)..];
        rest.first().filter(|rule| rule.op == op)?;
        let [simplifying, equal, one_way] =
            [Stage::Simplifying, Stage::Equal, Stage::OneWay].map(|stage| {
                let own = rest.iter().take_while(|rule| rule.op == op && rule.stage == stage);
                rest.split_off(..own.count()).unwrap_or_default()
            });
        Some(Group { simplifying, equal, one_way })
    }

    pub fn steps(&self, rule: &Prepared) -> &[Step] {
        &self.steps[rule.steps.start as usize..rule.steps.end as usize]
    }

    pub fn items(&self, range: &Range<u32>) -> &[Item] {
        &self.items[range.start as usize..range.end as usize]
    }
}
