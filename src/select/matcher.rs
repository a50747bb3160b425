//! Finds the ways in which a rule matches, in the e-graph or in the program itself.

use egg::Id;
use smallvec::SmallVec;

use super::analysis::{ClassData, data_of};
use super::classes::nodes_of;
use super::node::{EGraph, Head};
use super::pattern::{Bindings, Heads, Prepared, Step};
use super::rule::{Expr, MOST_VARIABLES, Match, Query, Setting, VariableId};
use crate::isa::Target;
use crate::semantics::{Bits, Domain, Flags, Machine, Op};

/// More matches of one rule at one node add little but size.
const MOST_MATCHES: usize = 4;

/// Something in which patterns can be looked for.
pub trait Terms {
    type Term: Copy + Default;

    fn class(&self, term: Self::Term) -> Id;

    /// Calls `visit` with the operands of each way in which `term` is an `op` with those flags.
    fn each_form(
        &self,
        term: Self::Term,
        op: Op,
        flags: Flags,
        visit: &mut dyn FnMut(&[Self::Term]),
    );
}

impl Terms for EGraph {
    type Term = Id;

    fn class(&self, term: Id) -> Id {
        self.find(term)
    }

    fn each_form(&self, term: Id, op: Op, _: Flags, visit: &mut dyn FnMut(&[Id])) {
        if data_of(self, term).heads.contains(Heads::of(op)) {
            let forms = nodes_of(self, term).filter(|node| node.head == Head::Op(op));
            forms.for_each(|node| visit(node.operands()));
        }
    }
}

/// The node or the IR operation at which rules are tried.
pub struct Site<'a, T: Terms> {
    pub egraph: &'a EGraph,
    pub target: Target,
    pub terms: &'a T,
    pub operands: &'a [T::Term],
    heads: [Heads; 4],
    /// What is known of the root, which has no class yet while it is being simplified.
    root: &'a ClassData,
}

/// Stands for a root that has no class yet.
pub fn unborn() -> Id {
    Id::from(u32::MAX as usize)
}

struct Attempt<'a, T: Terms> {
    site: &'a Site<'a, T>,
    rule: &'a Prepared,
    registers: SmallVec<[T::Term; 16]>,
    bindings: Bindings,
    found: &'a mut SmallVec<[Bindings; 2]>,
}

impl<'a, T: Terms> Site<'a, T> {
    pub fn new(
        egraph: &'a EGraph,
        target: Target,
        terms: &'a T,
        operands: &'a [T::Term],
        root: &'a ClassData,
    ) -> Self {
        let mut heads = [Heads::NONE; 4];
        for (heads, &operand) in heads.iter_mut().zip(operands) {
            *heads = data_of(egraph, terms.class(operand)).heads;
        }
        Self { egraph, target, terms, operands, heads, root }
    }

    /// Adds to `found` each match whose guards hold.
    #[inline]
    pub fn find(&self, rule: &Prepared, found: &mut SmallVec<[Bindings; 2]>) {
        let [a, b, c, _] = self.heads;
        let [first, second, third, _] = rule.filter;
        let straight = a.contains(first) && b.contains(second);
        let crossed = rule.either_order && b.contains(first) && a.contains(second);
        if (straight || crossed) && c.contains(third) {
            self.attempt(rule, [straight, crossed], found);
        }
    }

    fn attempt(&self, rule: &Prepared, orders: [bool; 2], found: &mut SmallVec<[Bindings; 2]>) {
        let bindings = [unborn(); MOST_VARIABLES];
        let view = self.view(&bindings);
        if !rule.rule.settings.iter().all(|setting| view.holds(setting)) {
            return;
        }
        let mut registers = SmallVec::from_buf([T::Term::default(); 16]);
        if rule.registers > registers.len() {
            registers.resize(rule.registers, T::Term::default());
        }
        Attempt { site: self, rule, registers, bindings, found }.enter(0, 0, self.operands, orders);
    }

    fn view(&self, bindings: &'a Bindings) -> View<'a> {
        View { egraph: self.egraph, target: self.target, bindings, root: self.root }
    }
}

impl<T: Terms> Attempt<'_, T> {
    /// Puts `operands` in the registers from `first` on, straight or crossed, and goes on at `step`.
    fn enter(
        &mut self,
        step: usize,
        first: usize,
        operands: &[T::Term],
        [straight, crossed]: [bool; 2],
    ) {
        self.registers[first..][..operands.len()].copy_from_slice(operands);
        if straight {
            self.run(step);
        }
        let class = |index: usize| self.site.terms.class(operands[index]);
        if crossed && (!straight || class(0) != class(1)) {
            self.registers.swap(first, first + 1);
            self.run(step);
        }
    }

    fn run(&mut self, from: usize) {
        let Site { egraph, terms, .. } = *self.site;
        for (index, &step) in self.rule.steps.iter().enumerate().skip(from) {
            let class = |term: u16| terms.class(self.registers[usize::from(term)]);
            let fits = match step {
                Step::Open { term, op, flags, first, either_order } => {
                    let term = self.registers[usize::from(term)];
                    return terms.each_form(term, op, flags, &mut |operands| {
                        if self.found.len() < MOST_MATCHES {
                            self.enter(index + 1, first.into(), operands, [true, either_order]);
                        }
                    });
                }
                Step::Bind { term, variable, constant } => {
                    let class = class(term);
                    self.bindings[usize::from(variable)] = class;
                    let needs_uniform = self.rule.must_be_uniform >> variable & 1 != 0;
                    (!constant || data_of(egraph, class).is_constant)
                        && (!needs_uniform || data_of(egraph, class).uniform)
                }
                Step::Compare { term, variable } => {
                    class(term) == self.bindings[usize::from(variable)]
                }
                Step::Equal { term, bits } => data_of(egraph, class(term)).constant() == Some(bits),
            };
            if !fits {
                return;
            }
        }
        let view = self.site.view(&self.bindings);
        if self.rule.rule.guards.iter().all(|guard| view.holds(guard)) {
            self.found.push(self.bindings);
        }
    }
}

/// A match as its guards and computed constants see it.
pub struct View<'a> {
    pub egraph: &'a EGraph,
    pub target: Target,
    pub bindings: &'a Bindings,
    pub root: &'a ClassData,
}

impl View<'_> {
    pub fn number(&self, expr: &Expr) -> u64 {
        expr.evaluate::<Bits>(self).known().unwrap_or_default() as u64
    }

    fn holds(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Setting(setting) => self.setting(*setting),
            _ => self.number(expr) != 0,
        }
    }

    fn data(&self, variable: VariableId) -> &ClassData {
        let class = self.bindings[variable.index()];
        if class == unborn() { self.root } else { data_of(self.egraph, class) }
    }
}

impl Match<Bits> for View<'_> {
    fn constant(&self, variable: VariableId) -> Bits {
        Bits::constant(64, self.data(variable).facts.ones.into())
    }

    fn query(&self, query: Query, variable: VariableId) -> Bits {
        let data = self.data(variable);
        let answer: u64 = match query {
            Query::Zeros => data.facts.zeros & data.ty.mask(),
            Query::Ones => data.facts.ones,
            Query::Umax => data.facts.umax,
            Query::SignBits => data.facts.sign_bits.into(),
            Query::NeverNan => data.facts.never_nan.into(),
            Query::Canonical => data.facts.canonical.into(),
            Query::Demanded if self.bindings[variable.index()] == unborn() => data.demanded,
            Query::Demanded => data.ty.mask(),
            Query::Uniform => data.uniform.into(),
            Query::IsConstant => data.is_constant.into(),
            Query::Shared => data.shared.into(),
        };
        Bits::constant(64, answer.into())
    }

    fn setting(&self, setting: Setting) -> bool {
        setting.holds(self.target, self.machine().mode)
    }

    fn machine(&self) -> Machine {
        self.egraph.analysis.machine
    }
}
