//! The order in which a wave meets the blocks.

use crate::flat::{Exit, Function};
use crate::graph::{Dominators, Graph, Loops};
use crate::index::BlockId;

/// A preorder of the dominator tree, in which the blocks that follow a loop hang from its header.
pub(super) fn of(function: &Function) -> Vec<BlockId> {
    // The search finishes a branch's last successor last, which puts it first.
    let graph = Graph::new(function.blocks.iter().map(|it| it.exit.successors().into_iter().rev()));
    let (dominators, loops) = (Dominators::of(&graph), Loops::of(&graph));
    let mut children = vec![Vec::new(); graph.block_count()];
    let topological = loops.unrolled(&graph).reverse_postorder();
    for &block in topological.iter().rev().filter(|block| block.index() < graph.block_count()) {
        if let Some(parent) = dominators.parent(block) {
            let left = loops.left_by(parent, block).last();
            children[left.map_or(parent, |id| loops[id].header)].push(block);
        }
    }
    let (mut order, mut stack) = (Vec::with_capacity(graph.block_count()), vec![BlockId(0)]);
    while let Some(block) = stack.pop() {
        order.push(block);
        stack.append(&mut children[block]);
    }
    order.sort_by_key(|&block| matches!(function.blocks[block].exit, Exit::Return(_)));
    order
}
