//! The e-graph's language, and what is known of each class.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use egg::{DidMerge, Id};
use smallvec::SmallVec;

use super::pattern::Heads;
use crate::flat::Value;
use crate::index::index_type;
use crate::isa::Unit;
use crate::semantics::{Facts, Generic, Machine, Op, Type};

pub type EGraph = egg::EGraph<Node, Analysis>;
pub type Class = egg::EClass<Node, ClassData>;

index_type! {
    /// Where a value becomes available: a block's start, or just after an effect. What dominates
    /// another position is the smaller.
    Position
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Head {
    Op(Op),
    /// The low and high dwords, which keep a node small.
    Const([u32; 2], Type),
    /// An input, a phi or an effect's result.
    Leaf(Value),
    /// A one-way edge: the child may stand for this class, without being equal to it. The number
    /// keeps congruence from merging two such classes.
    Edge(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub head: Head,
    arity: u8,
    children: [Id; 4],
    /// Its entry in the graph's record of births. It is no part of the node's identity.
    pub birth: u32,
}

impl Node {
    pub fn new(head: Head, operands: &[Id]) -> Self {
        let mut children = [Id::from(0); 4];
        children[..operands.len()].copy_from_slice(operands);
        Self { head, arity: operands.len() as u8, children, birth: 0 }
    }

    pub fn operands(&self) -> &[Id] {
        &self.children[..usize::from(self.arity)]
    }

    pub fn generic(&self) -> Option<(Generic, Type)> {
        match self.head {
            Head::Op(Op::Generic(generic, width)) => Some((generic, width)),
            _ => None,
        }
    }

    fn key(&self) -> (Head, &[Id; 4]) {
        (self.head, &self.children)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.head.hash(state);
        let [a, b, c, _] = self.children.map(|id| usize::from(id) as u64);
        state.write_u64(a ^ b << 21 ^ c << 42);
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl egg::Language for Node {
    /// Matching starts from nodes, so egg's index of classes by operation would be wasted work.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, _: &Self) -> bool {
        true
    }

    fn children(&self) -> &[Id] {
        self.operands()
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children[..usize::from(self.arity)]
    }
}

/// What the analyses know of a class.
#[derive(Clone, Copy, Debug)]
pub struct ClassData {
    pub ty: Type,
    pub facts: Facts,
    pub is_constant: bool,
    /// All active lanes agree on it.
    pub uniform: bool,
    /// The scalar unit can get it without a vector instruction.
    pub scalar: bool,
    /// The program uses it more than once.
    pub shared: bool,
    /// The earliest position at which some node of the class can be computed.
    pub available: Position,
    pub heads: Heads,
}

impl ClassData {
    pub fn constant(&self) -> Option<u64> {
        self.is_constant.then_some(self.facts.ones)
    }

    /// A value of which nothing is known but what the arguments say.
    pub fn opaque(ty: Type, uniform: bool, scalar: bool, available: Position) -> Self {
        let (facts, heads) = (Facts::unknown(ty), Heads::NONE);
        Self { ty, facts, is_constant: false, uniform, scalar, shared: false, available, heads }
    }

    /// What follows for `op` from its operands. `known` spares working out the facts.
    pub fn of(egraph: &EGraph, op: Op, operands: &[Id], known: Option<Facts>) -> Self {
        let mut data =
            Self::opaque(op.result_type(), !op.depends_on_lane(), keeps_scalar(op), Position(0));
        let mut facts: SmallVec<[Facts; 4]> = SmallVec::new();
        for &operand in operands {
            let operand = &egraph[operand].data;
            data.uniform &= operand.uniform;
            data.scalar &= operand.scalar;
            data.available = data.available.max(operand.available);
            facts.push(operand.facts);
        }
        data.facts = known.unwrap_or_else(|| Facts::of(op, &facts, egraph.analysis.machine));
        data.heads = Heads::of(op);
        data
    }
}

/// Whether the operation, on scalar operands, is a scalar instruction or needs none at all.
fn keeps_scalar(op: Op) -> bool {
    use Generic::{Freeze, Hi, Lo, Pack, Widen};
    match op {
        Op::Machine(opcode, variant) => opcode.info().unit() == Unit::Scalar && !variant.lanes,
        Op::Generic(Lo | Widen | Freeze, _) | Op::Generic(Hi | Pack, Type::B64) => true,
        _ => false,
    }
}

#[derive(Debug)]
pub struct Analysis {
    pub machine: Machine,
    /// The data of the node about to be added, which the graph had to work out beforehand.
    pub next: Option<ClassData>,
}

impl egg::Analysis<Node> for Analysis {
    type Data = ClassData;

    fn make(egraph: &mut EGraph, _: &Node, _: Id) -> ClassData {
        egraph.analysis.next.take().expect("nodes are added with their data")
    }

    fn remake(egraph: &mut EGraph, node: &Node, id: Id) -> ClassData {
        let data = egraph[id].data;
        match node.head {
            Head::Op(op) => ClassData::of(egraph, op, node.operands(), Some(data.facts)),
            _ => data,
        }
    }

    /// Only a change of availability has to reach the parents: they may know less of the rest.
    fn merge(&mut self, a: &mut ClassData, b: ClassData) -> DidMerge {
        a.facts = a.facts.meet(b.facts);
        a.is_constant |= b.is_constant;
        a.uniform |= b.uniform;
        a.scalar |= b.scalar;
        a.shared |= b.shared;
        a.heads = a.heads.with(b.heads);
        egg::merge_min(&mut a.available, b.available)
    }
}
