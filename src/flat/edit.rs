//! Queries on a flat function, and edits of its control-flow graph.

use smallvec::SmallVec;

use super::{Block, Def, Exit, Function, Value, Values};
use crate::abi::Interface;
use crate::diagnostic::Span;
use crate::graph::Graph;
use crate::index::BlockId;
use crate::semantics::{Generic, Op, Type};

/// So many predecessors are searched and shifted. Further ones are found by a hint.
const FEW_EDGES: usize = 64;

impl Exit {
    pub fn successors_mut(&mut self) -> SmallVec<[&mut BlockId; 2]> {
        match self {
            Self::Jump(target) => SmallVec::from_iter([target]),
            Self::Branch { then, otherwise, .. } => SmallVec::from_buf([then, otherwise]),
            Self::Return(_) | Self::Unreachable => SmallVec::new(),
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Branch { condition, .. } => std::slice::from_mut(condition),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &mut [],
        }
    }
}

impl Function {
    /// A function with only its entry block.
    pub fn new(interface: Interface, span: Span) -> Self {
        let (values, effects, blocks, edge_hints) = Default::default();
        let mut function = Self { interface, values, effects, blocks, edge_hints, span };
        function.add_block(span);
        function
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    pub fn value_ids(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.values.len()).map(Value::new)
    }

    pub fn graph(&self) -> Graph {
        Graph::new(self.blocks.iter().map(|block| block.exit.successors()))
    }

    /// The operands of a pure operation; none for any other value.
    pub fn operands(&self, value: Value) -> &[Value] {
        match &self.values[value].def {
            Def::Pure { operands, .. } => operands,
            _ => &[],
        }
    }

    /// The operands of `value`, if it is that generic operation at any width.
    pub fn matches<const N: usize>(&self, generic: Generic, value: Value) -> Option<[Value; N]> {
        match &self.values[value].def {
            Def::Pure { op: Op::Generic(found, _), operands, .. } if *found == generic => {
                operands[..].try_into().ok()
            }
            _ => None,
        }
    }

    /// The first operand and the constant second one, if `value` is that operation.
    pub fn matches_constant(&self, generic: Generic, value: Value) -> Option<(Value, u64)> {
        let [first, second] = self.matches(generic, value)?;
        Some((first, self.constant(second)?))
    }

    /// The number that a float constant stands for.
    pub fn float_constant(&self, value: Value) -> Option<f64> {
        let bits = self.constant(value)?;
        Some(match self.values[value].ty {
            Type::B64 => f64::from_bits(bits),
            Type::B32 => f32::from_bits(bits as u32).into(),
            _ => half::f16::from_bits(bits as u16).into(),
        })
    }

    /// The inputs of a phi; none for any other value.
    pub fn phi_inputs(&self, phi: Value) -> &[Value] {
        match &self.values[phi].def {
            Def::Phi { inputs, .. } => inputs,
            _ => &[],
        }
    }

    /// The inputs of `phi`, which must be one.
    pub fn phi_inputs_mut(&mut self, phi: Value) -> &mut Values {
        match &mut self.values[phi].def {
            Def::Phi { inputs, .. } => inputs,
            other => unreachable!("{other:?} is no phi"),
        }
    }

    /// The place of `from`, which must be one, among the predecessors of `to`.
    pub fn edge_index(&self, from: BlockId, to: BlockId) -> usize {
        let predecessors = &self.blocks[to].predecessors;
        let hint = self.edge_hints.get(&(from, to)).copied();
        hint.filter(|&edge| predecessors.get(edge) == Some(&from))
            .or_else(|| predecessors.iter().position(|&block| block == from))
            .expect("the edge exists")
    }

    fn note_edge(&mut self, to: BlockId, edge: usize) {
        if let Some(&from) = self.blocks[to].predecessors.get(edge).filter(|_| edge >= FEW_EDGES) {
            self.edge_hints.insert((from, to), edge);
        }
    }

    /// What each phi of `to` receives from its predecessor `from`.
    pub fn edge_values(&self, from: BlockId, to: BlockId) -> Values {
        let index = self.edge_index(from, to);
        self.blocks[to].phis.iter().map(|&phi| self.phi_inputs(phi)[index]).collect()
    }

    /// A new empty block, whose exit is [`Exit::Unreachable`].
    pub fn add_block(&mut self, span: Span) -> BlockId {
        let (predecessors, phis, effects) = Default::default();
        self.blocks.push(Block { predecessors, phis, effects, exit: Exit::Unreachable, span });
        BlockId::new(self.blocks.len() - 1)
    }

    /// Ends a block that had no successors, and makes it the last predecessor of the new ones.
    /// The caller adds the inputs of their phis.
    pub fn set_exit(&mut self, block: BlockId, exit: Exit) {
        for successor in exit.successors() {
            self.add_predecessor(block, successor, &[]);
        }
        self.blocks[block].exit = exit;
    }

    /// Makes `from` a predecessor of `to`, with one input for each phi. The exit is untouched.
    pub fn add_predecessor(&mut self, from: BlockId, to: BlockId, inputs: &[Value]) {
        self.blocks[to].predecessors.push(from);
        self.note_edge(to, self.blocks[to].predecessors.len() - 1);
        for (index, &input) in inputs.iter().enumerate() {
            self.phi_inputs_mut(self.blocks[to].phis[index]).push(input);
        }
    }

    /// Takes `from` out of the predecessors of `to` and out of its phis. The exit is untouched.
    pub fn remove_predecessor(&mut self, from: BlockId, to: BlockId) {
        let edge = self.edge_index(from, to);
        take_out(&mut self.blocks[to].predecessors, edge);
        self.note_edge(to, edge);
        for index in 0..self.blocks[to].phis.len() {
            take_out(self.phi_inputs_mut(self.blocks[to].phis[index]), edge);
        }
    }

    /// Puts `new` in the place of `old` among the predecessors of `block`. Exits are untouched.
    pub fn replace_predecessor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        let edge = self.edge_index(old, block);
        self.blocks[block].predecessors[edge] = new;
        self.note_edge(block, edge);
    }

    /// Puts `new` in the place of `old` in the exit of `block`. Predecessors are untouched.
    pub fn replace_successor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for successor in self.blocks[block].exit.successors_mut() {
            if *successor == old {
                *successor = new;
            }
        }
    }

    /// Drops the blocks that the entry does not reach, and numbers the rest in reverse postorder.
    pub fn sort_blocks(&mut self) {
        self.reorder_blocks(&self.graph().reverse_postorder());
    }

    /// Keeps only the blocks in `order`, numbered by it. None of them may lead to another block.
    pub fn reorder_blocks(&mut self, order: &[BlockId]) {
        if order.iter().copied().eq(self.block_ids()) {
            return;
        }
        let mut numbers = vec![None; self.blocks.len()];
        for (index, &block) in order.iter().enumerate() {
            numbers[block] = Some(BlockId::new(index));
        }
        let mut old: Vec<_> = self.blocks.drain(..).map(Some).collect();
        self.blocks.extend(order.iter().filter_map(|&block| old[block].take()));
        for (index, block) in self.blocks.iter_mut().enumerate() {
            for &phi in &block.phis {
                if let Def::Phi { block: home, inputs } = &mut self.values[phi].def {
                    *home = BlockId::new(index);
                    let mut sources = block.predecessors.iter();
                    inputs.retain(|_| sources.next().is_some_and(|&from| numbers[from].is_some()));
                }
            }
            block.predecessors = block.predecessors.iter().filter_map(|&b| numbers[b]).collect();
            for successor in block.exit.successors_mut() {
                *successor = numbers[*successor].expect("a kept block leads to kept ones");
            }
        }
        self.edge_hints.clear();
        for block in self.block_ids() {
            (0..self.blocks[block].predecessors.len()).for_each(|edge| self.note_edge(block, edge));
        }
    }
}

/// Keeps the order of a short list only.
fn take_out<A: smallvec::Array>(list: &mut SmallVec<A>, edge: usize) -> A::Item {
    if list.len() > FEW_EDGES { list.swap_remove(edge) } else { list.remove(edge) }
}
