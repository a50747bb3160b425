//! What is known of each class.

use egg::{DidMerge, Id};

use super::classes::Ends;
use super::node::{EGraph, Node, Position};
use super::rule::Heads;
use crate::isa::Unit;
use crate::semantics::{Facts, Generic, Machine, Op, Type};

/// What the analyses know of a class.
#[derive(Clone, Copy, Debug)]
pub struct ClassData {
    pub ty: Type,
    pub facts: Facts,
    pub is_constant: bool,
    /// All active lanes agree on it.
    pub uniform: bool,
    /// It is in an SGPR, or a scalar instruction can put it there.
    pub scalar: bool,
    /// The program uses it more than once.
    pub shared: bool,
    /// Its one node has not met the equalities, as nothing may need its value in a register.
    pub is_dormant: bool,
    /// The bits that the use at hand reads. In a class, all of them.
    pub demanded: u64,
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
        Self {
            ty,
            facts,
            is_constant: false,
            uniform,
            scalar,
            shared: false,
            is_dormant: false,
            demanded: ty.mask(),
            available,
            heads,
        }
    }

    /// Takes over what is known of an equal value, but for where it is available.
    pub fn learn(&mut self, equal: &Self) {
        self.facts = self.facts.meet(equal.facts);
        self.is_constant |= equal.is_constant;
        self.uniform |= equal.uniform;
        self.scalar |= equal.scalar;
        self.shared |= equal.shared;
        self.heads = self.heads.with(equal.heads);
    }

    /// What follows for `op` from its operands. `known` spares working out the facts.
    pub fn of(egraph: &EGraph, op: Op, operands: &[Id], known: Option<Facts>) -> Self {
        let mut data =
            Self::opaque(op.result_type(), !op.depends_on_lane(), keeps_scalar(op), Position(0));
        let mut facts = [data.facts; 4];
        for (facts, &operand) in facts.iter_mut().zip(operands) {
            let operand = data_of(egraph, operand);
            data.uniform &= operand.uniform;
            data.scalar &= operand.scalar || (operand.uniform && matches!(op, Op::Machine(..)));
            data.available = data.available.max(operand.available);
            *facts = operand.facts;
        }
        data.facts = known
            .unwrap_or_else(|| Facts::of(op, &facts[..operands.len()], egraph.analysis.machine));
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

/// The classes' data is kept here by id, where it is quicker to reach than in egg's classes.
#[derive(Debug)]
pub struct Analysis {
    pub machine: Machine,
    /// An entry is pushed before its node is added. Only those of canonical ids count.
    pub data: Vec<ClassData>,
    pub ends: Ends,
}

pub fn data_of(egraph: &EGraph, class: Id) -> &ClassData {
    &egraph.analysis.data[usize::from(egraph.find(class))]
}

/// What egg carries for a class or a node.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// Its data is at this id.
    At(Id),
    /// A node has become available here, since an operand has joined an earlier class.
    Available(Position),
}

impl egg::Analysis<Node> for Analysis {
    type Data = Entry;

    fn make(_: &mut EGraph, _: &Node, id: Id) -> Entry {
        Entry::At(id)
    }

    fn remake(egraph: &mut EGraph, node: &Node, _: Id) -> Entry {
        Entry::Available(node.available(|operand| data_of(egraph, operand)))
    }

    /// Only a change of availability has to reach the parents: they may know less of the rest.
    fn merge(&mut self, kept: &mut Entry, other: Entry) -> DidMerge {
        let Entry::At(kept) = *kept else { unreachable!("a class is made with its id") };
        let available = match other {
            Entry::At(other) => {
                self.ends.join(kept, other);
                let other = self.data[usize::from(other)];
                self.data[usize::from(kept)].learn(&other);
                other.available
            }
            Entry::Available(position) => position,
        };
        egg::merge_min(&mut self.data[usize::from(kept)].available, available)
    }
}
