//! Rules made ready for matching: a quick filter, and a short program for the left side.

use egg::Id;
use smallvec::SmallVec;

use super::rule::{MOST_VARIABLES, Pattern, Rule};
use crate::isa::Unit;
use crate::semantics::{Flags, Generic, Mode, Op};

/// The class of each variable.
pub type Bindings = [Id; MOST_VARIABLES];

/// A summary of the operations in a class. It may claim one that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heads([u64; 2]);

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

#[derive(Clone, Debug)]
pub struct Prepared {
    pub rule: Rule,
    /// What the class of each of the root's operands must contain.
    pub filter: [Heads; 4],
    pub flags: Flags,
    /// The root's first two operands are worth trying in both orders.
    pub either_order: bool,
    /// The variable that names the root.
    pub root: Option<u8>,
    pub steps: Vec<Step>,
    pub registers: usize,
    /// The variables that the right side gives to the scalar unit, a bit each.
    pub must_be_uniform: u32,
    /// The operations on the left.
    pub size: u32,
}

/// The rules with one operation at their root, by kind.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub simplifying: Vec<Prepared>,
    pub equal: Vec<Prepared>,
    pub one_way: Vec<Prepared>,
}

impl Group {
    pub fn new(rules: impl Iterator<Item = Rule>) -> Self {
        let mut group = Self::default();
        for rule in rules {
            let kind = match (rule.one_way, rule.simplifies) {
                (true, _) => &mut group.one_way,
                (false, true) => &mut group.simplifying,
                (false, false) => &mut group.equal,
            };
            kind.push(Prepared::new(rule));
        }
        group
    }
}

struct Compiler<'a> {
    rule: &'a Rule,
    steps: Vec<Step>,
    registers: u16,
    bound: u32,
    size: u32,
}

impl Prepared {
    fn new(rule: Rule) -> Self {
        let Pattern::Apply { op, flags, operands } = rule.left.unnamed() else {
            unreachable!("the parser puts an operation at the root")
        };
        let root =
            if let Pattern::Named(variable, _) = rule.left { Some(variable.0 as u8) } else { None };
        let mut filter = [Heads::NONE; 4];
        for (heads, operand) in filter.iter_mut().zip(operands) {
            *heads = match *operand.unnamed() {
                Pattern::Apply { op, .. } => Heads::of(op),
                Pattern::Variable(variable) if !rule.variables[variable.index()].is_constant => {
                    Heads::NONE
                }
                _ => Heads::CONSTANT,
            };
        }
        let mut compiler =
            Compiler { rule: &rule, steps: Vec::new(), registers: 0, bound: 0, size: 1 };
        let either_order = compiler.order_matters(*op, operands);
        compiler.operands(operands);
        let Compiler { steps, registers, size, .. } = compiler;
        let (flags, must_be_uniform) = (*flags, scalar_variables(&rule.right));
        Self {
            filter,
            flags,
            either_order,
            root,
            steps,
            registers: registers.into(),
            must_be_uniform,
            size,
            rule,
        }
    }
}

impl Compiler<'_> {
    /// The cheap tests come before the searches.
    fn operands(&mut self, operands: &[Pattern]) {
        let first = self.registers;
        self.registers += operands.len() as u16;
        let mut order: SmallVec<[(u16, &Pattern); 4]> = (first..).zip(operands).collect();
        order.sort_by_key(|(_, operand)| matches!(operand.unnamed(), Pattern::Apply { .. }));
        order.into_iter().for_each(|(term, operand)| self.term(term, operand));
    }

    fn term(&mut self, term: u16, pattern: &Pattern) {
        match *pattern {
            Pattern::Variable(id) | Pattern::Named(id, _) => {
                let (variable, constant) =
                    (id.0 as u8, self.rule.variables[id.index()].is_constant);
                let is_new = self.bound >> variable & 1 == 0;
                self.bound |= 1 << variable;
                self.steps.push(if is_new {
                    Step::Bind { term, variable, constant }
                } else {
                    Step::Compare { term, variable }
                });
                if let Pattern::Named(_, inner) = pattern {
                    self.term(term, inner);
                }
            }
            Pattern::Const(bits, _) => self.steps.push(Step::Equal { term, bits }),
            Pattern::Apply { op, flags, ref operands } => {
                let either_order = self.order_matters(op, operands);
                self.steps.push(Step::Open {
                    term,
                    op,
                    flags,
                    first: self.registers,
                    either_order,
                });
                self.size += 1;
                self.operands(operands);
            }
            Pattern::Computed(..) => unreachable!("the parser keeps these off the left side"),
        }
    }

    /// Two variables that the rule treats alike would only match twice.
    fn order_matters(&self, op: Op, operands: &[Pattern]) -> bool {
        let ([Pattern::Variable(a), Pattern::Variable(b), ..], true) =
            (operands, op.is_commutative())
        else {
            return op.is_commutative();
        };
        let both = 1 << a.0 | 1 << b.0;
        let mut occurrences = 0;
        self.rule.left.walk(&mut |pattern| {
            occurrences += u32::from(matches!(pattern, Pattern::Variable(id) | Pattern::Named(id, _) if id == a || id == b));
        });
        let guarded = self.rule.guards.iter().fold(0, |all, guard| all | guard.variables());
        let is_lopsided = |set: u32| set & both != 0 && set & both != both;
        let is_constant =
            |id: &super::rule::VariableId| self.rule.variables[id.index()].is_constant;
        occurrences > 2
            || is_constant(a) != is_constant(b)
            || is_lopsided(guarded)
            || is_lopsided(scalar_variables(&self.rule.right))
    }
}

/// The variables under a scalar instruction or in a scalar register of an address.
fn scalar_variables(right: &Pattern) -> u32 {
    let mut variables = 0;
    right.walk(&mut |pattern| {
        let Pattern::Apply { op, operands, .. } = pattern else { return };
        let scalar = match *op {
            Op::Machine(opcode, variant)
                if opcode.info().unit() == Unit::Scalar && !variant.lanes =>
            {
                &operands[..]
            }
            Op::Address(_, Mode::Sgpr | Mode::SgprSgpr) => &operands[..],
            Op::Address(_, Mode::SgprVgpr) => &operands[..1],
            _ => &[],
        };
        for operand in scalar {
            operand.walk(&mut |inner| {
                if let Pattern::Variable(variable) = inner {
                    variables |= 1 << variable.0;
                }
            });
        }
    });
    variables
}
