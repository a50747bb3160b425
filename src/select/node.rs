//! The e-graph's language.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use egg::Id;

use super::analysis::{Analysis, ClassData};
use crate::flat::Value;
use crate::index::index_type;

use crate::semantics::{Generic, Op, Type};

pub type EGraph = egg::EGraph<Node, Analysis>;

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

    /// Where its last operand becomes available.
    pub fn available<'a>(&self, data: impl Fn(Id) -> &'a ClassData) -> Position {
        self.operands().iter().map(|&operand| data(operand).available).max().unwrap_or_default()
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
        state.write_u64(match self.head {
            Head::Op(op) => op.code().into(),
            Head::Const([low, high], _) => !(u64::from(high) << 32 | u64::from(low)),
            Head::Leaf(Value(number)) | Head::Edge(number) => u64::from(number) << 32,
        });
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
