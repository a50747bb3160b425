//! Saturation. Each node meets the rules as it is made, when its operands have met them already,
//! so one pass from the leaves does nearly all the work and egg has to rebuild only once.

use egg::{Id, Language};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::RuleSet;
use super::analysis::{Analysis, ClassData, data_of};
use super::classes::{Ends, nodes_of};
use super::matcher::{Bindings, Site, View, unborn};
use super::node::{EGraph, Head, Node, Position};
use super::rule::{Group, Heads, Part, Prepared, RuleId};
use crate::flat::Value;
use crate::isa::{Format, Target};
use crate::semantics::{self, Facts, Generic, Machine, Op, Type, Variant};

/// Rules that fire within rules, deeper than this, wait in a queue.
const DEEPEST_NESTING: u32 = 40;
/// The matches that each value of the program adds to the budget, and those that there always are.
const FUEL_PER_VALUE: i64 = 48;
const FIRST_FUEL: i64 = 4000;
/// Out of fuel only the rules that every node needs still fire. This far beyond, they do not end.
const OVERDRAFT_PER_VALUE: i64 = 1024;

/// Why a node exists.
#[derive(Clone, Copy, Debug)]
pub struct Birth {
    /// The value of the program that was being read.
    pub value: Value,
    /// The rule that made it, and the birth of the node that the rule matched, if that was kept.
    pub rule: Option<(RuleId, Option<u32>)>,
}

pub struct Graph<'a> {
    pub egraph: EGraph,
    pub target: Target,
    pub rules: &'a RuleSet,
    pub births: Vec<Birth>,
    /// What the next node will be born of.
    pub cause: Birth,
    /// By rule, how often it has fired.
    pub matches: Vec<u32>,
    /// Rules with more operations on their left are not tried, unless they simplify.
    largest_pattern: u32,
    /// Nodes that a `simplify` rule has replaced.
    replaced: FxHashMap<Node, Id>,
    groups: FxHashMap<Op, Option<Group<'a>>>,
    waiting: Vec<(Node, Id)>,
    /// New nodes wait, whatever the nesting.
    postpones: bool,
    nesting: u32,
    /// The rule whose right side is being added. It is not tried there again at once, or a rule that
    /// regroups would walk down a whole chain from each of its links.
    producer: Option<RuleId>,
    fuel: i64,
    overdraft: i64,
    /// The overdraft has been used up. Rules were left out then, so later values do not mend it.
    is_exhausted: bool,
    /// Some rule was left out for want of fuel.
    pub starved: bool,
}

impl<'a> Graph<'a> {
    pub fn new(rules: &'a RuleSet, target: Target, machine: Machine, largest_pattern: u32) -> Self {
        Self {
            egraph: EGraph::new(Analysis { machine, data: Vec::new(), ends: Ends::default() }),
            target,
            rules,
            births: Vec::new(),
            cause: Birth { value: Value(0), rule: None },
            matches: vec![0; rules.id_count()],
            largest_pattern,
            replaced: FxHashMap::default(),
            groups: FxHashMap::default(),
            waiting: Vec::new(),
            postpones: false,
            nesting: 0,
            producer: None,
            fuel: FIRST_FUEL,
            overdraft: 16 * FIRST_FUEL,
            is_exhausted: false,
            starved: false,
        }
    }

    pub fn data(&self, class: Id) -> &ClassData {
        data_of(&self.egraph, class)
    }

    pub fn data_mut(&mut self, class: Id) -> &mut ClassData {
        let class = self.egraph.find(class);
        &mut self.egraph.analysis.data[usize::from(class)]
    }

    /// The rules with `op` at their root.
    pub fn group(&mut self, op: Op) -> Option<Group<'a>> {
        *self.groups.entry(op).or_insert_with(|| self.rules.programs.group(op))
    }

    /// egg times each rebuild for its log, by a clock whose first reading spins for milliseconds
    /// to calibrate. A clock that stands still spares that.
    pub fn rebuild(&mut self) {
        quanta::with_clock(&quanta::Clock::mock().0, || self.egraph.rebuild());
    }

    /// Begins on one more value of the program.
    pub fn begin(&mut self, value: Value) {
        self.cause = Birth { value, rule: None };
        self.fuel += FUEL_PER_VALUE;
        self.overdraft += OVERDRAFT_PER_VALUE;
    }

    /// The rule that is most to blame, if the rules do not come to an end. Others fire on all that
    /// it makes, so it is sought among the ancestors of the last node.
    pub fn runaway_rule(&self) -> Option<RuleId> {
        let last =
            self.births.iter().rev().take_while(|_| self.is_exhausted).find_map(|it| it.rule)?;
        let ancestors =
            std::iter::successors(Some(last), |&(_, matched)| self.births[matched? as usize].rule);
        let counts = ancestors.map(|(rule, _)| rule).counts();
        let repeats = |rule| counts.get(&rule).filter(|&&count| count > 1);
        (0..self.matches.len())
            .map(RuleId::new)
            .max_by_key(|&rule| (repeats(rule), self.matches[rule]))
    }

    /// Adds a node that is not in the graph, without trying any rule.
    pub fn insert(&mut self, mut node: Node, data: ClassData) -> Id {
        node.birth = self.births.len() as u32;
        self.births.push(self.cause);
        self.egraph.analysis.data.push(data);
        self.egraph.add(node)
    }

    pub fn constant(&mut self, bits: u64, ty: Type) -> Id {
        let bits = bits & ty.mask();
        let node = Node::new(Head::Const([bits as u32, (bits >> 32) as u32], ty), &[]);
        self.egraph.lookup(node).unwrap_or_else(|| {
            let facts = Facts::constant(ty, bits);
            let data = ClassData::opaque(ty, true, true, Position(0));
            self.insert(
                node,
                ClassData { facts, is_constant: true, heads: Heads::CONSTANT, ..data },
            )
        })
    }

    /// The class of an operation, with all that the rules make of it.
    pub fn operation(&mut self, op: Op, operands: &[Id]) -> Id {
        let class = self.make(op, operands);
        self.drain();
        class
    }

    /// The class of an operation, which if it is new lies dormant until something needs it.
    pub fn dormant_operation(&mut self, op: Op, operands: &[Id]) -> Id {
        self.postpones = true;
        let class = self.make(op, operands);
        self.postpones = false;
        if self.waiting.pop_if(|last| last.1 == class).is_some() {
            self.data_mut(class).is_dormant = true;
        }
        self.drain();
        class
    }

    /// Gives a dormant class all that the rules make of it.
    pub fn need(&mut self, class: Id) {
        self.wake(class);
        self.drain();
    }

    fn wake(&mut self, class: Id) {
        if self.data(class).is_dormant {
            self.data_mut(class).is_dormant = false;
            let producer = self.producer.take();
            self.explore(self.egraph[class].nodes[0], class);
            self.producer = producer;
        }
    }

    /// The class of the right side of a one-way rule.
    pub fn replacement(&mut self, rule: &Prepared, bindings: &Bindings, root: &ClassData) -> Id {
        let class =
            self.fire(rule, None, |graph| graph.build(&mut graph.right_side(rule), bindings, root));
        self.drain();
        class
    }

    fn drain(&mut self) {
        while let Some((node, class)) = self.waiting.pop() {
            self.explore(node, class);
        }
    }

    /// The node with its operands as the graph keeps them: commutative ones by age, constants last.
    fn canonical(&self, op: Op, operands: &[Id]) -> Node {
        let mut node = Node::new(Head::Op(op), operands);
        node.update_children(|id| self.egraph.find(id));
        let rank = |class: Id| (self.data(class).is_constant, class);
        if op.is_commutative() && rank(node.operands()[0]) > rank(node.operands()[1]) {
            node.children_mut().swap(0, 1);
        }
        node
    }

    fn make(&mut self, op: Op, operands: &[Id]) -> Id {
        if let Some(whole) = self.widened(op, operands) {
            return whole;
        }
        if !matches!(op, Op::Address(..)) {
            operands.iter().for_each(|&operand| self.wake(operand));
        }
        let mut node = self.canonical(op, operands);
        if let Some(class) = self.known(&node) {
            self.wake(class);
            return class;
        }
        let data = ClassData::of(&self.egraph, op, node.operands(), None);
        let group = self.group(op);
        let folded = self.fold(op, node.operands(), &data);
        if let Some(class) = folded.or_else(|| self.simplify(group?, node.operands(), &data)) {
            self.replaced.insert(node, class);
            return class;
        }
        node.birth = self.births.len() as u32;
        let class = self.insert(node, data);
        match group {
            Some(group) if self.nesting < DEEPEST_NESTING && !self.postpones => {
                self.explore_with(group, node, class)
            }
            Some(_) => self.waiting.push((node, class)),
            None => {}
        }
        if let Op::Machine(opcode, variant @ Variant { flag: true, .. }) = op {
            let first = Op::Machine(opcode, Variant { flag: false, ..variant });
            if self.group(first).is_some() {
                self.make(first, node.operands());
            }
        }
        class
    }

    /// The class that the node has been given before. Its operands may have become available
    /// earlier since. Its own class then does too, but one that replaced it may not.
    fn known(&mut self, node: &Node) -> Option<Id> {
        let available = |graph: &Self| node.available(|operand| graph.data(operand));
        let Some(class) = self.egraph.lookup(*node) else {
            return self
                .replaced
                .get(node)
                .copied()
                .filter(|&it| self.data(it).available <= available(self));
        };
        self.data_mut(class).available = available(self).min(self.data(class).available);
        Some(class)
    }

    /// Makes `class` equal to an operation.
    fn equate(&mut self, class: Id, op: Op, operands: &[Id]) {
        let is_plain = matches!(op, Op::Machine(_, Variant { flag: false, .. })) || is_modifier(op);
        if !is_plain || self.group(op).is_some() {
            self.producer = self.cause.rule.map(|(rule, _)| rule);
            let other = self.make(op, operands);
            self.producer = None;
            self.egraph.union(class, other);
            return;
        }
        let mut node = self.canonical(op, operands);
        node.birth = self.births.len() as u32;
        let data = ClassData::of(&self.egraph, op, node.operands(), Some(self.data(class).facts));
        let class = self.egraph.find(class);
        let same = |end: &Node| end.head == node.head && self.canonical(op, end.operands()) == node;
        if !self.egraph.analysis.ends.of(class).any(same) {
            self.egraph.analysis.ends.add(class, node);
            self.births.push(self.cause);
            self.data_mut(class).learn(&data);
        }
    }

    /// Any high half will do for a `widen`, so the value that the operand was cut from serves, if
    /// the operand has no other way to be computed. That makes no two classes equal.
    fn widened(&self, op: Op, operands: &[Id]) -> Option<Id> {
        let Op::Generic(Generic::Widen, width) = op else { return None };
        let is_cut = |node: &Node| node.generic() == Some((Generic::Lo, width));
        let ways = nodes_of(&self.egraph, operands[0])
            .filter(|node| is_cut(node) || matches!(node.head, Head::Op(Op::Machine(..))));
        let whole = ways.exactly_one().ok().filter(|node| is_cut(node))?.operands()[0];
        let (part, data) = (self.data(operands[0]), self.data(whole));
        (data.available <= part.available && data.uniform == part.uniform).then_some(whole)
    }

    fn fold(&mut self, op: Op, operands: &[Id], data: &ClassData) -> Option<Id> {
        if matches!(op, Op::Address(..)) || is_modifier(op) {
            return None;
        }
        let constants: Option<SmallVec<[u64; 4]>> =
            operands.iter().map(|&id| self.data(id).constant()).collect();
        let bits = match (op, constants) {
            // Any high half will do, and this one keeps small negative numbers inline.
            (Op::Generic(Generic::Widen, Type::B32), Some(bits)) => Some(bits[0] as i16 as u64),
            (Op::Generic(Generic::Widen, _), Some(bits)) => Some(bits[0] as i32 as u64),
            (_, Some(bits)) => semantics::fold(op, &bits, self.egraph.analysis.machine),
            (_, None) => None,
        };
        bits.or(data.facts.value(data.ty)).map(|bits| self.constant(bits, data.ty))
    }

    fn simplify(&mut self, group: Group<'a>, operands: &[Id], data: &ClassData) -> Option<Id> {
        let rules = group.simplifying;
        if rules.is_empty() || self.nesting >= 2 * DEEPEST_NESTING || self.is_exhausted {
            return None;
        }
        let site = Site::new(&self.egraph, &self.rules.programs, &self.egraph, operands, data);
        let mut found = SmallVec::new();
        let rule = rules.iter().find(|rule| {
            site.find(rule, &mut found);
            !found.is_empty()
        })?;
        Some(
            self.fire(rule, None, |graph| {
                graph.build(&mut graph.right_side(rule), &found[0], data)
            }),
        )
    }

    /// Tries the equalities at a node of `class`.
    fn explore(&mut self, node: Node, class: Id) {
        if let Head::Op(op) = node.head
            && let Some(group) = self.group(op)
        {
            self.explore_with(group, node, class);
        }
    }

    fn explore_with(&mut self, group: Group<'a>, node: Node, class: Id) {
        if self.is_exhausted {
            return;
        }
        let (data, producer) = (*self.data(class), self.producer.take());
        self.starved |= self.fuel < 0;
        let largest = if self.fuel < 0 { 1 } else { self.largest_pattern };
        let site =
            Site::new(&self.egraph, &self.rules.programs, &self.egraph, node.operands(), &data);
        let mut matches: SmallVec<[(&Prepared, Bindings); 8]> = SmallVec::new();
        let mut found = SmallVec::new();
        for rule in
            group.equal.iter().filter(|rule| rule.size <= largest && Some(rule.id) != producer)
        {
            site.find(rule, &mut found);
            if !found.is_empty() {
                matches.extend(found.drain(..).map(|bindings| (rule, bindings)));
            }
        }
        for (rule, mut bindings) in matches {
            if let Some(variable) = rule.root {
                bindings[usize::from(variable)] = class;
            }
            self.fire(rule, Some(node.birth), |graph| match graph.right_side(rule) {
                &[Part::Apply(op, arity), ref operands @ ..] => {
                    let classes = graph.build_all(arity, &mut { operands }, &bindings, &data);
                    graph.equate(class, op, &classes[..arity.into()]);
                }
                mut right => {
                    let other = graph.build(&mut right, &bindings, &data);
                    graph.egraph.union(class, other);
                }
            });
        }
    }

    fn fire<T>(
        &mut self,
        rule: &Prepared,
        matched: Option<u32>,
        apply: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.matches[rule.id] += 1;
        self.producer = None;
        self.fuel -= 1;
        self.is_exhausted |= self.fuel < -self.overdraft;
        self.nesting += 1;
        let outer = self.cause.rule.replace((rule.id, matched));
        let result = apply(self);
        self.cause.rule = outer;
        self.nesting -= 1;
        result
    }

    /// The parts from those of the rule's right side on.
    fn right_side(&self, rule: &Prepared) -> &'a [Part] {
        &self.rules.programs.parts[rule.right as usize..]
    }

    fn build_all(
        &mut self,
        count: u8,
        parts: &mut &[Part],
        bindings: &Bindings,
        root: &ClassData,
    ) -> [Id; 4] {
        let mut classes = [unborn(); 4];
        for class in &mut classes[..count.into()] {
            *class = self.build(parts, bindings, root);
        }
        classes
    }

    /// Takes the pattern that `parts` begin with.
    fn build(&mut self, parts: &mut &[Part], bindings: &Bindings, root: &ClassData) -> Id {
        match *parts.split_off_first().expect("each part has its operands") {
            Part::Variable(variable) => {
                debug_assert_ne!(bindings[variable.index()], unborn());
                bindings[variable.index()]
            }
            Part::Const(bits, ty) => self.constant(bits, ty),
            Part::Computed(start, ty) => {
                let mut items = &self.rules.programs.items[start as usize..];
                let bits = View::new(&self.egraph, bindings, root).number(&mut items);
                self.constant(bits, ty)
            }
            Part::Apply(op, arity) => {
                let classes = self.build_all(arity, parts, bindings, root);
                self.make(op, &classes[..arity.into()])
            }
        }
    }

    /// Tries the equalities again at every node, and says whether that added anything.
    pub fn explore_again(&mut self) -> bool {
        self.rebuild();
        let before = self.size();
        for index in 0..self.egraph.nodes().len() {
            let node = self.egraph.nodes()[index];
            self.begin(self.births[node.birth as usize].value);
            self.explore(node, Id::from(index));
            self.drain();
        }
        self.rebuild();
        self.size() != before
    }

    /// The number of classes, and of nodes.
    pub fn size(&self) -> (usize, usize) {
        (
            self.egraph.number_of_classes(),
            self.egraph.total_number_of_nodes() + self.egraph.analysis.ends.len(),
        )
    }

    /// Where an instruction gives a pair whole, each half may be taken from it. No rule can say
    /// so, since a rule adds only to the class that it matches.
    pub fn offer_halves(&mut self) {
        let is_whole = |node: &Node, ty| match node.head {
            Head::Op(Op::Machine(opcode, _)) => {
                ty == Type::B64 || opcode.info().format == Format::Vop3p
            }
            _ => false,
        };
        let mut offers = Vec::new();
        for class in self.egraph.classes() {
            let ClassData { ty, heads, .. } = *self.data(class.id);
            let pack = Op::Generic(Generic::Pack, ty);
            if heads.contains(Heads::of(pack))
                && nodes_of(&self.egraph, class.id).any(|node| is_whole(node, ty))
            {
                let pairs = class.nodes.iter().filter(|node| node.head == Head::Op(pack));
                offers.extend(pairs.map(|pair| (class.id, ty, *pair)));
            }
        }
        for (whole, ty, pair) in offers {
            self.begin(self.births[pair.birth as usize].value);
            for (&half, generic) in pair.operands().iter().zip([Generic::Lo, Generic::Hi]) {
                let op = Op::Generic(generic, ty);
                let mut node = Node::new(Head::Op(op), &[whole]);
                if self.data(half).available == self.data(whole).available
                    && self.egraph.lookup(node).is_none()
                {
                    node.birth = self.births.len() as u32;
                    let class = self.insert(node, ClassData::of(&self.egraph, op, &[whole], None));
                    self.egraph.union(half, class);
                    self.explore(node, class);
                }
            }
            self.drain();
        }
    }
}

fn is_modifier(op: Op) -> bool {
    matches!(op, Op::Generic(generic, _) if generic >= Generic::SrcNeg)
}
