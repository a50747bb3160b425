//! What a rule claims.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::affine::affine_variable;
use super::analysis::some_knowledge;
use super::licence::{Choices, is_poison};
use super::obligation::{Instance, Obligation};
use super::reals::Identity;
use super::{Claim, Term, refines};
use crate::select::Match;
use crate::select::rule::{Expr, Item, Pattern, Query, Rule, Setting, VariableId};
use crate::semantics::{Domain, Float, Generic, Knowledge, Machine, Op};

impl Obligation for Rule {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn identity(&self) -> Option<Identity> {
        Identity::of(self)
    }

    fn key(&self, machine: Machine) -> Vec<bool> {
        let mut key = vec![has_instructions(self, machine)];
        let mut expressions = self.settings.iter().chain(&self.guards).collect_vec();
        self.right.walk(&mut |pattern| {
            if let Pattern::Computed(expression, _) = pattern {
                expressions.push(expression);
            }
        });
        for item in expressions.into_iter().flat_map(|expression| &expression.0) {
            if let Item::Setting(setting) = item {
                key.push(setting.holds(machine.target, machine.mode));
            }
        }
        key
    }

    fn instance(&self, machine: Machine) -> Result<Option<Instance>, String> {
        if let Some(op) = operations(self).into_iter().find(|op| !op.has_meaning()) {
            return Err(format!("`{op}` is not a function of its operands"));
        }
        let mut found = Found::new(self, machine);
        if !has_instructions(self, machine) || found.all_hold(&self.settings).known() == Some(0) {
            return Ok(None);
        }
        let (mut old, mut new) = (Choices::default(), Choices::default());
        let left = found.side(&self.left, &mut old);
        let right = found.side(&self.right, &mut new).value;
        let guards = found.all_hold(&self.guards);
        if guards.known() == Some(0) {
            return Ok(None);
        }
        let marked = found.canonical.take();
        let covers = |old: Term, choices: &Choices, new: Term| {
            let outcomes = choices.outcomes(old)?.into_iter();
            Ok::<_, String>(
                outcomes.fold(Term::truth(false), |any, old| any | refines(new, old, &marked)),
            )
        };
        let goal = match self.left.unnamed() {
            _ if let Some((_, read)) = found.demanded => {
                covers(left.value & read, &old, right & read)?
            }
            // The rule chooses the high half.
            Pattern::Apply { op: Op::Generic(Generic::Widen, _), .. } if self.one_way => {
                covers(left.value.low_half(), &old, right.low_half())?
            }
            // LLVM lets arithmetic give a NaN operand back without quieting it.
            Pattern::Apply {
                op: Op::Generic(Generic::Fadd | Generic::Fmul, _), operands, ..
            } if self.one_way => {
                let operands = operands.iter().filter_map(|operand| match operand {
                    Pattern::Variable(id) => Some(found.values[id.index()]),
                    _ => None,
                });
                let passes_on =
                    operands.map(|x| x.is_nan() & x.magnitude().equals(right.magnitude()));
                passes_on.fold(covers(left.value, &old, right)?, |any, passes| any | passes)
            }
            _ if self.one_way => covers(left.value, &old, right)?,
            _ => covers(left.value, &old, right)? & covers(right, &new, left.value)?,
        };
        let names = self.variables.iter().map(|variable| variable.name.clone());
        let mut shown = names.zip(found.values).collect_vec();
        shown.extend([("left".to_owned(), left.value), ("right".to_owned(), right)]);
        Ok(Some(Instance { claim: Claim { assumption: guards & !left.poison, goal }, shown }))
    }
}

fn demanding_root(rule: &Rule) -> Option<VariableId> {
    let Pattern::Named(root, _) = rule.left else { return None };
    let asks = |guard: &Expr| guard.0.contains(&Item::Query(Query::Demanded, root));
    (rule.one_way && rule.guards.iter().any(asks)).then_some(root)
}

fn operations(rule: &Rule) -> Vec<Op> {
    let mut ops = Vec::new();
    for side in [&rule.left, &rule.right] {
        side.walk(&mut |pattern| {
            if let Pattern::Apply { op, .. } = pattern {
                ops.push(*op);
            }
        });
    }
    ops
}

fn has_instructions(rule: &Rule, machine: Machine) -> bool {
    operations(rule)
        .iter()
        .all(|op| !matches!(op, Op::Machine(opcode, _) if !opcode.exists_on(machine.target)))
}

/// The value of a pattern, and the condition under which its flags make it poison.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub value: Term,
    pub poison: Term,
}

/// The facts about a variable, and whether it is uniform, constant and shared.
type Answers = (Knowledge<Term>, [Term; 3]);

/// Any match of a rule.
struct Found {
    machine: Machine,
    values: Vec<Term>,
    /// The root of a one-way rule that asks which of its bits are read, and those bits.
    demanded: Option<(VariableId, Term)>,
    knowledge: RefCell<FxHashMap<VariableId, Answers>>,
    /// The values that a guard has asked to be canonical, each with the answer.
    canonical: RefCell<Vec<(Term, Term)>>,
}

impl Found {
    fn new(rule: &Rule, machine: Machine) -> Self {
        let affine = affine_variable(rule).map(|variable| variable.index());
        let values = rule.variables.iter().enumerate().map(|(index, variable)| {
            let width = variable.ty.bits();
            Term::input(&variable.name, if affine == Some(index) { 1 } else { width }).zext(width)
        });
        Self {
            machine,
            values: values.collect(),
            demanded: demanding_root(rule).map(|root| {
                (root, Term::input("demanded", rule.variables[root.index()].ty.bits()))
            }),
            knowledge: RefCell::default(),
            canonical: RefCell::default(),
        }
    }

    fn all_hold(&self, conditions: &[Expr]) -> Term {
        conditions
            .iter()
            .fold(Term::truth(true), |all, condition| all & !condition.evaluate(self).is(0))
    }

    fn side(&mut self, pattern: &Pattern, choices: &mut Choices) -> Side {
        let value = match pattern {
            Pattern::Variable(id) => self.values[id.index()],
            Pattern::Const(bits, ty) => Term::constant(ty.bits(), (*bits).into()),
            Pattern::Computed(expression, ty) => expression.evaluate(self).trunc(ty.bits()),
            Pattern::Named(id, inner) => {
                let side = self.side(inner, choices);
                self.values[id.index()] = side.value;
                return side;
            }
            Pattern::Apply { op, flags, operands } => {
                let sides =
                    operands.iter().map(|operand| self.side(operand, choices)).collect_vec();
                let values = sides.iter().map(|side| side.value).collect_vec();
                let value = choices.apply(*op, *flags, &values, self.machine);
                return Side { value, poison: is_poison(*op, *flags, &sides, value, self.machine) };
            }
        };
        Side { value, poison: Term::truth(false) }
    }
}

impl Match<Term> for Found {
    fn constant(&self, variable: VariableId) -> Term {
        self.values[variable.index()].zext(64)
    }

    fn query(&self, query: Query, variable: VariableId) -> Term {
        let mut knowledge = self.knowledge.borrow_mut();
        let (facts, [uniform, constant, shared]) =
            *knowledge.entry(variable).or_insert_with(|| {
                let hints = ["uniform", "constant", "shared"].map(|name| Term::input(name, 1));
                (some_knowledge(self.values[variable.index()], self.machine), hints)
            });
        let answer = match query {
            Query::Zeros => facts.zeros,
            Query::Ones => facts.ones,
            Query::Umax => facts.umax,
            Query::SignBits => facts.spread.leading_zeros(),
            Query::NeverNan => facts.never_nan,
            Query::Canonical => {
                self.canonical.borrow_mut().push((self.values[variable.index()], facts.canonical));
                facts.canonical
            }
            Query::Demanded => match self.demanded {
                Some((root, demanded)) if root == variable => demanded,
                _ => self.values[variable.index()].like(-1),
            },
            Query::Uniform => uniform,
            Query::IsConstant => constant,
            Query::Shared => shared,
        };
        answer.zext(64)
    }

    fn setting(&self, setting: Setting) -> bool {
        setting.holds(self.machine.target, self.machine.mode)
    }

    fn machine(&self) -> Machine {
        self.machine
    }
}
