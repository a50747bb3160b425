//! Loads a flat function into the e-graph, applying the one-way rules on the way.
//!
//! Flags are facts about one use, so they never enter the graph: one-way rules match the program
//! itself. Their result either takes the use's place, or is offered to it behind a one-way edge.

use egg::Id;
use smallvec::SmallVec;

use super::analysis::ClassData;
use super::classes::nodes_of;
use super::graph::Graph;
use super::homes::Homes;
use super::matcher::{Bindings, Site, Terms};
use super::node::{Head, Node};
use super::outline::Outline;
use super::rule::Prepared;
use crate::analysis::{Divergence, demanded_bits};
use crate::diagnostic::Span;
use crate::flat::{Access, Def, EffectId, EffectKind, Exit, Function, Value};
use crate::isa::{Feature, Opcode};
use crate::semantics::{Facts, Flags, Generic, Mode, Op, Space, Type};

/// Where the program's values are in the e-graph.
pub struct Imported {
    /// By value; `None` for one that is undefined or dead.
    pub classes: Vec<Option<Id>>,
    /// By effect, the class of an access's address.
    pub addresses: Vec<Option<Id>>,
    /// By value, what a scalar boolean is as a dword, if a phi takes it so.
    pub dwords: Vec<Option<Id>>,
    /// By block, the opposite of its branch's condition.
    pub opposites: Vec<Option<Id>>,
    /// By effect: its result is its operand, so it is left out.
    pub idle: Vec<bool>,
}

struct Program<'a> {
    function: &'a Function,
    classes: &'a [Option<Id>],
    graph: &'a Graph<'a>,
}

impl Program<'_> {
    fn classes(&self, values: &[Value]) -> SmallVec<[Id; 4]> {
        values.iter().map(|&value| self.class(value)).collect()
    }
}

impl Terms for Program<'_> {
    type Term = Value;

    fn class(&self, value: Value) -> Id {
        self.graph.egraph.find(self.classes[value].expect("operands are read before their users"))
    }

    fn each_form(&self, value: Value, wanted: Op, needed: Flags, visit: &mut dyn FnMut(&[Value])) {
        if let Def::Pure { op, flags, operands } = &self.function.values[value].def
            && *op == wanted
            && flags.contains(needed)
        {
            visit(operands);
        }
    }
}

struct Importer<'a, 'rules> {
    function: &'a Function,
    graph: &'a mut Graph<'rules>,
    imported: Imported,
    edges: u32,
    /// The 16-bit operations of the current IR instruction that still lack a partner.
    low_lanes: SmallVec<[(Op, Span, Id); 4]>,
}

pub fn import(
    function: &Function,
    divergence: &Divergence,
    outline: &Outline,
    homes: &Homes,
    graph: &mut Graph,
) -> Imported {
    let (values, effects) = (function.values.len(), function.effects.len());
    let imported = Imported {
        classes: vec![None; values],
        addresses: vec![None; effects],
        dwords: vec![None; values],
        opposites: Vec::new(),
        idle: vec![false; effects],
    };
    let mut importer = Importer { function, graph, imported, edges: 0, low_lanes: SmallVec::new() };
    let demanded = demanded_bits(function);
    let address_uses = count_address_uses(function);
    for (index, data) in function.values.iter().enumerate() {
        let value = Value::new(index);
        if outline.uses(value) == 0 || data.def == Def::Undef {
            continue;
        }
        importer.graph.begin(value);
        let uniform = !divergence.is_divergent(value);
        let class = match &data.def {
            Def::Const(bits) => importer.graph.constant(*bits, data.ty),
            // The access will most likely add the constant itself.
            Def::Pure { op, operands, .. }
                if address_uses[value] == outline.uses(value)
                    && function.matches_constant(Generic::Add, value).is_some() =>
            {
                let classes = importer.program().classes(operands);
                importer.graph.dormant_operation(*op, &classes)
            }
            Def::Pure { op, flags, operands } => {
                let class = importer.operation(*op, *flags, operands, demanded[value]);
                importer.pair_up(*op, data.span, class);
                class
            }
            Def::Result(effect) if let Some(class) = importer.idle_result(*effect) => class,
            _ => importer.leaf(
                value,
                ClassData::opaque(
                    data.ty,
                    uniform,
                    homes.is_scalar(value),
                    outline.position(value),
                ),
                homes,
            ),
        };
        importer.graph.data_mut(class).shared |= outline.uses(value) > 1;
        importer.imported.classes[value] = Some(class);
    }
    for block in &function.blocks {
        block.effects.iter().for_each(|&effect| importer.address(effect));
        block
            .phis
            .iter()
            .filter(|&&phi| homes.is_boolean_dword(phi))
            .for_each(|&phi| importer.boolean_inputs(phi));
        let opposite = importer.opposite(&block.exit);
        importer.imported.opposites.push(opposite);
    }
    importer.imported
}

/// By value, how many accesses have it as their address.
fn count_address_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.values.len()];
    for &id in function.blocks.iter().flat_map(|block| &block.effects) {
        if let EffectKind::Access(_) = function.effects[id].kind {
            uses[function.effects[id].operands[0]] += 1;
        }
    }
    uses
}

impl Importer<'_, '_> {
    fn program(&self) -> Program<'_> {
        Program { function: self.function, classes: &self.imported.classes, graph: self.graph }
    }

    fn leaf(&mut self, value: Value, mut data: ClassData, homes: &Homes) -> Id {
        let node = Node::new(Head::Leaf(value), &[]);
        if homes.is_boolean_dword(value) {
            // An undefined input leaves in the register whatever it held.
            let is_undefined = |&input: &Value| self.function.values[input].def == Def::Undef;
            let is_bit = !self.function.phi_inputs(value).iter().any(is_undefined);
            let zeros = if is_bit { !1 & Type::B32.mask() } else { 0 };
            let data =
                ClassData { ty: Type::B32, facts: Facts::of_bits(Type::B32, zeros, 0), ..data };
            let operands = [self.graph.insert(node, data), self.graph.constant(0, Type::B32)];
            let is_false = self.graph.operation(Op::Generic(Generic::Eq, Type::B32), &operands);
            return self.graph.operation(Op::Generic(Generic::Not, Type::B1), &[is_false]);
        }
        data.facts =
            Facts::of_bits(data.ty, self.function.values[value].known_zero & data.ty.mask(), 0);
        self.graph.insert(node, data)
    }

    fn boolean_inputs(&mut self, phi: Value) {
        let Def::Phi { inputs, .. } = &self.function.values[phi].def else { return };
        for &input in inputs {
            let Some(class) = self.imported.classes[input] else { continue };
            self.graph.begin(input);
            let operands =
                [class, self.graph.constant(1, Type::B32), self.graph.constant(0, Type::B32)];
            self.imported.dwords[input] =
                Some(self.graph.operation(Op::Generic(Generic::Select, Type::B32), &operands));
        }
    }

    /// Packs neighbouring lanes of a vector operation, so that the rules can find one instruction
    /// for both even where the program takes them apart.
    fn pair_up(&mut self, op: Op, span: Span, class: Id) {
        if !matches!(op, Op::Generic(_, Type::B16))
            || op.result_type() != Type::B16
            || !self.graph.target.has(Feature::PackedMath)
        {
            return;
        }
        self.low_lanes.retain(|lane| lane.1 == span);
        match self.low_lanes.iter().position(|lane| lane.0 == op) {
            Some(index) => {
                let (.., low) = self.low_lanes.remove(index);
                self.graph.operation(Op::Generic(Generic::Pack, Type::B32), &[low, class]);
            }
            None => self.low_lanes.push((op, span, class)),
        }
    }

    fn opposite(&mut self, exit: &Exit) -> Option<Id> {
        let Exit::Branch { condition, .. } = *exit else { return None };
        let class = self.imported.classes[condition]?;
        self.graph.begin(condition);
        Some(self.graph.operation(Op::Generic(Generic::Not, Type::B1), &[class]))
    }

    /// Reading one lane of a uniform value gives that value.
    fn idle_result(&mut self, id: EffectId) -> Option<Id> {
        let effect = &self.function.effects[id];
        let EffectKind::Native(native) = &effect.kind else { return None };
        let class = self.imported.classes[*effect.operands.first()?]?;
        let reads_lane =
            matches!(native.opcode, Opcode::v_readfirstlane_b32 | Opcode::v_readlane_b32);
        self.imported.idle[id] = reads_lane && self.graph.data(class).scalar;
        self.imported.idle[id].then_some(class)
    }

    fn address(&mut self, id: EffectId) {
        let effect = &self.function.effects[id];
        let EffectKind::Access(access) = &effect.kind else { return };
        let (address, op) = (effect.operands[0], Op::Address(access.space, Mode::At));
        self.graph.begin(address);
        let undefined = self.imported.classes[address].is_none();
        let class = self.imported.classes[address]
            .unwrap_or_else(|| self.graph.constant(0, access.space.address_type()));
        let modes = if access.space == Space::LocalPair {
            let [unit, room] =
                pair_limits(access).map(|bytes| self.graph.constant(bytes.into(), Type::B32));
            self.graph.operation(op, &[class, unit, room])
        } else if undefined {
            self.graph.operation(op, &[class])
        } else {
            self.operation(op, Flags::empty(), &[address], u64::MAX)
        };
        if self.graph.data(class).is_dormant && !self.does_without(modes, class) {
            self.graph.need(class);
        }
        self.imported.addresses[id] = Some(modes);
    }

    /// Whether one of an address's modes takes a single register, other than that of `sum`.
    fn does_without(&self, modes: Id, sum: Id) -> bool {
        let egraph = &self.graph.egraph;
        nodes_of(egraph, modes).any(|node| match node.head {
            Head::Edge(_) => self.does_without(node.operands()[0], sum),
            Head::Op(Op::Address(_, Mode::Vgpr | Mode::Sgpr)) => {
                let &[register, immediate] = node.operands() else { return false };
                egraph.find(register) != egraph.find(sum) && self.graph.data(immediate).is_constant
            }
            _ => false,
        })
    }

    fn operation(&mut self, op: Op, flags: Flags, operands: &[Value], demanded: u64) -> Id {
        let rules = self.graph.group(op).map_or(&[][..], |group| group.one_way);
        let program = self.program();
        let classes = program.classes(operands);
        let mut licensed = rules.iter().filter(|rule| flags.contains(rule.flags)).peekable();
        if licensed.peek().is_none() {
            return self.graph.operation(op, &classes);
        }
        let root = ClassData { demanded, ..ClassData::of(&self.graph.egraph, op, &classes, None) };
        let site =
            Site::new(&self.graph.egraph, &self.graph.rules.programs, &program, operands, &root);
        let mut offers: SmallVec<[(&Prepared, Bindings); 2]> = SmallVec::new();
        let mut found = SmallVec::new();
        for rule in licensed {
            site.find(rule, &mut found);
            if rule.simplifies && !found.is_empty() {
                return self.graph.replacement(rule, &found[0], &root);
            }
            offers.extend(found.drain(..).map(|bindings| (rule, bindings)));
        }
        let mut forms: SmallVec<[Id; 4]> =
            SmallVec::from_slice(&[self.graph.operation(op, &classes)]);
        forms.extend(
            offers.iter().map(|(rule, bindings)| self.graph.replacement(rule, bindings, &root)),
        );
        self.one_of(&forms)
    }

    /// A class for which any of `forms` may stand. No rule sees through it.
    fn one_of(&mut self, forms: &[Id]) -> Id {
        if forms
            .iter()
            .all(|&form| self.graph.egraph.find(form) == self.graph.egraph.find(forms[0]))
        {
            return forms[0];
        }
        self.edges += 1;
        let facts = forms.iter().map(|&form| self.graph.data(form).facts).reduce(Facts::either);
        let mut class = None;
        for &form in forms {
            let node = Node::new(Head::Edge(self.edges), &[form]);
            if self.graph.egraph.lookup(node).is_none() {
                let &ClassData { ty, uniform, scalar, available, .. } = self.graph.data(form);
                let opaque = ClassData::opaque(ty, uniform, scalar, available);
                let edge = self
                    .graph
                    .insert(node, ClassData { facts: facts.unwrap_or(opaque.facts), ..opaque });
                self.graph.egraph.union(*class.get_or_insert(edge), edge);
            }
        }
        class.unwrap_or(forms[0])
    }
}

/// The bytes in one unit of a pair's offsets.
pub fn pair_unit(access: &Access) -> u32 {
    let memory = access.opcode.info().memory.expect("a pair is a memory instruction");
    u32::from(memory.bytes) * u32::from(memory.pair_stride)
}

/// A pair's unit, and the most bytes that can be added to both of its offsets.
fn pair_limits(access: &Access) -> [u32; 2] {
    let furthest = (access.modifiers.offset as u8).max(access.modifiers.offset1);
    [pair_unit(access), u32::from(u8::MAX - furthest) * pair_unit(access)]
}
