//! A function in the flat form.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Effect;
use crate::abi::Interface;
use crate::diagnostic::Span;
use crate::index::{BlockId, index_type};
use crate::semantics::{Flags, Op, Type};

index_type! {
    /// A value of one of the four types, in each lane.
    Value
}

index_type! {
    /// An entry of [`Function::effects`].
    EffectId
}

/// What a value is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    /// The bits above the type's width are zero.
    Const(u64),
    /// Any bits. It is an operand only of effects, phis and returns, never of a pure operation.
    Undef,
    /// An entry of the interface's inputs: 32 bits.
    Input(u32),
    /// The operands come earlier in [`Function::values`], whose order is the program's.
    Pure { op: Op, flags: Flags, operands: SmallVec<[Value; 4]> },
    /// One of an effect's results.
    Result(EffectId),
    /// One input for each of the block's predecessors, in their order.
    Phi { block: BlockId, inputs: SmallVec<[Value; 4]> },
}

#[derive(Clone, Debug)]
pub struct ValueData {
    pub ty: Type,
    pub def: Def,
    /// Bits that are zero in every execution, such as the high bits of a work-item's id.
    pub known_zero: u64,
    /// The IR instruction that it came from.
    pub span: Span,
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Jump(BlockId),
    /// The two targets differ.
    Branch {
        condition: Value,
        then: BlockId,
        otherwise: BlockId,
    },
    /// One 32-bit value for each of the interface's results.
    Return(Vec<Value>),
    Unreachable,
}

impl Exit {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Self::Jump(target) => SmallVec::from_slice(&[target]),
            Self::Branch { then, otherwise, .. } => SmallVec::from_buf([then, otherwise]),
            Self::Return(_) | Self::Unreachable => SmallVec::new(),
        }
    }

    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Branch { condition, .. } => std::slice::from_ref(condition),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub predecessors: SmallVec<[BlockId; 4]>,
    pub phis: Vec<Value>,
    pub effects: Vec<EffectId>,
    pub exit: Exit,
    /// The IR terminator that the exit came from.
    pub span: Span,
}

/// Values and effects that no block reaches are dead, and are ignored.
#[derive(Clone, Debug)]
pub struct Function {
    pub interface: Interface,
    pub values: Vec<ValueData>,
    pub effects: Vec<Effect>,
    pub blocks: Vec<Block>,
    /// For an edge far down a long list of predecessors, where it was last seen there.
    pub(super) edge_hints: FxHashMap<(BlockId, BlockId), usize>,
    /// The IR function's name.
    pub span: Span,
}

impl Function {
    /// The bits of `value`, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.values[value].def {
            Def::Const(bits) => Some(bits),
            _ => None,
        }
    }
}
