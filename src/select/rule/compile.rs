//! Compiles rules to the programs that selection runs.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Expr, Heads, Part, Pattern, Prepared, Programs, Rule, Stage, Step, VariableId};
use crate::isa::Unit;
use crate::semantics::{Mode, Op};

struct Compiler<'a> {
    rule: &'a Rule,
    steps: &'a mut Vec<Step>,
    registers: u16,
    bound: u32,
    size: u32,
}

impl Programs {
    pub fn add(&mut self, rules: &[Rule]) {
        for rule in rules {
            let prepared = self.compile(rule);
            self.rules.to_mut().push(prepared);
        }
        self.rules.to_mut().sort_by_key(|rule| (rule.op, rule.stage));
    }

    fn compile(&mut self, rule: &Rule) -> Prepared {
        let &Pattern::Apply { op, flags, ref operands } = rule.left.unnamed() else {
            unreachable!("the parser puts an operation at the root")
        };
        let mut filter = [Heads::NONE; 3];
        for (heads, operand) in filter.iter_mut().zip(operands) {
            *heads = match *operand.unnamed() {
                Pattern::Apply { op, .. } => Heads::of(op),
                Pattern::Variable(variable) if !rule.variables[variable.index()].is_constant => {
                    Heads::NONE
                }
                _ => Heads::CONSTANT,
            };
        }
        let first_step = self.steps.len() as u32;
        let mut compiler =
            Compiler { rule, steps: self.steps.to_mut(), registers: 0, bound: 0, size: 1 };
        let either_order = compiler.order_matters(op, operands);
        compiler.operands(operands);
        let Compiler { registers, size, .. } = compiler;
        Prepared {
            id: rule.id,
            op,
            stage: match (rule.one_way, rule.simplifies) {
                (true, _) => Stage::OneWay,
                (false, true) => Stage::Simplifying,
                (false, false) => Stage::Equal,
            },
            simplifies: rule.simplifies,
            filter,
            flags,
            either_order,
            root: if let Pattern::Named(root, _) = rule.left { Some(root.0 as u8) } else { None },
            registers,
            must_be_uniform: scalar_variables(&rule.right),
            size,
            steps: first_step..self.steps.len() as u32,
            settings: self.expressions(&rule.settings),
            guards: self.expressions(&rule.guards),
            right: self.right_side(&rule.right),
        }
    }

    fn expressions(&mut self, expressions: &[Expr]) -> Range<u32> {
        let start = self.items.len() as u32;
        self.items.to_mut().extend(expressions.iter().flat_map(|expression| &expression.0));
        start..self.items.len() as u32
    }

    fn right_side(&mut self, right: &Pattern) -> u32 {
        let start = self.parts.len() as u32;
        right.walk(&mut |pattern| {
            let part = match *pattern {
                Pattern::Variable(variable) => Part::Variable(variable),
                Pattern::Const(bits, ty) => Part::Const(bits, ty),
                Pattern::Computed(ref expression, ty) => {
                    Part::Computed(self.expressions(std::slice::from_ref(expression)).start, ty)
                }
                Pattern::Apply { op, ref operands, .. } => Part::Apply(op, operands.len() as u8),
                Pattern::Named(..) => unreachable!("the parser keeps these off the right side"),
            };
            self.parts.to_mut().push(part);
        });
        start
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
        let is_constant = |id: &VariableId| self.rule.variables[id.index()].is_constant;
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
