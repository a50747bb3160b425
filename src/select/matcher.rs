//! Finds the ways in which a rule matches, in the e-graph or in the program itself.

use egg::Id;
use smallvec::SmallVec;

use super::analysis::{ClassData, data_of};
use super::classes::nodes_of;
use super::guard::{Match, evaluate_next};
use super::node::{EGraph, Head, Node};
use super::rule::{
    Heads, Item, MOST_VARIABLES, Prepared, Programs, Query, Setting, Step, VariableId,
};

use crate::semantics::{Bits, Domain, Flags, Machine, Op};

/// More matches of one rule at one node add little but size.
const MOST_MATCHES: usize = 4;

/// The class of each variable.
pub type Bindings = [Id; MOST_VARIABLES];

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
        let data = data_of(self, term);
        if data.heads.contains(Heads::of(op)) {
            // A node that needs a later value may come from a branch that does not lead here.
            let exists = |node: &Node| node.available(|id| data_of(self, id)) <= data.available;
            let forms =
                nodes_of(self, term).filter(|node| node.head == Head::Op(op) && exists(node));
            forms.for_each(|node| visit(node.operands()));
        }
    }
}

/// The node or the IR operation at which rules are tried.
pub struct Site<'a, T: Terms> {
    pub egraph: &'a EGraph,
    programs: &'a Programs,
    pub terms: &'a T,
    pub operands: &'a [T::Term],
    heads: [Heads; 3],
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
        programs: &'a Programs,
        terms: &'a T,
        operands: &'a [T::Term],
        root: &'a ClassData,
    ) -> Self {
        let mut heads = [Heads::NONE; 3];
        for (heads, &operand) in heads.iter_mut().zip(operands) {
            *heads = data_of(egraph, terms.class(operand)).heads;
        }
        Self { egraph, programs, terms, operands, heads, root }
    }

    /// Adds to `found` each match whose guards hold.
    #[inline]
    pub fn find(&self, rule: &Prepared, found: &mut SmallVec<[Bindings; 2]>) {
        let [a, b, c] = self.heads;
        let [first, second, third] = rule.filter;
        let straight = a.contains(first) && b.contains(second);
        let crossed = rule.either_order && b.contains(first) && a.contains(second);
        if (straight || crossed) && c.contains(third) {
            self.attempt(rule, [straight, crossed], found);
        }
    }

    fn attempt(&self, rule: &Prepared, orders: [bool; 2], found: &mut SmallVec<[Bindings; 2]>) {
        let bindings = [unborn(); MOST_VARIABLES];
        if !self.view(&bindings).all_hold(self.programs.items(&rule.settings)) {
            return;
        }
        let mut registers = SmallVec::from_buf([T::Term::default(); 16]);
        if usize::from(rule.registers) > registers.len() {
            registers.resize(rule.registers.into(), T::Term::default());
        }
        Attempt { site: self, rule, registers, bindings, found }.enter(0, 0, self.operands, orders);
    }

    fn view(&self, bindings: &'a Bindings) -> View<'a> {
        View::new(self.egraph, bindings, self.root)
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
        let Site { egraph, terms, programs, .. } = *self.site;
        for (index, &step) in programs.steps(self.rule).iter().enumerate().skip(from) {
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
        if self.site.view(&self.bindings).all_hold(programs.items(&self.rule.guards)) {
            self.found.push(self.bindings);
        }
    }
}

/// A match as its guards and computed constants see it.
pub struct View<'a> {
    egraph: &'a EGraph,
    bindings: &'a Bindings,
    root: &'a ClassData,
    machine: Machine,
}

impl<'a> View<'a> {
    pub fn new(egraph: &'a EGraph, bindings: &'a Bindings, root: &'a ClassData) -> Self {
        Self { egraph, bindings, root, machine: egraph.analysis.machine }
    }

    /// Takes the expression that `items` begin with.
    pub fn number(&self, items: &mut &[Item]) -> u64 {
        evaluate_next::<Bits>(items, self).u64()
    }

    fn all_hold(&self, conditions: &[Item]) -> bool {
        conditions.is_empty()
            || self.machine.in_every_mode(|machine| Self { machine, ..*self }.hold_here(conditions))
    }

    fn hold_here(&self, mut conditions: &[Item]) -> bool {
        while !conditions.is_empty() {
            if self.number(&mut conditions) == 0 {
                return false;
            }
        }
        true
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
        setting.holds(self.machine().target, self.machine().mode)
    }

    fn machine(&self) -> Machine {
        self.machine
    }
}
