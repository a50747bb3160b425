//! Control-flow graphs of any of the forms, with their dominators and loops.

mod dominators;
mod loops;
mod ssa;

pub use dominators::Dominators;
pub use loops::{LoopId, Loops};
pub use ssa::{Marked, PhiPlaces};

use crate::index::BlockId;

/// For each block, a list of blocks.
#[derive(Clone, Debug)]
struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<BlockId>,
}

impl Adjacency {
    fn of(&self, block: BlockId) -> &[BlockId] {
        &self.targets[self.starts[block] as usize..self.starts[block.index() + 1] as usize]
    }

    fn reversed(&self) -> Self {
        let count = self.starts.len() - 1;
        let mut starts = vec![0; count + 1];
        for &target in &self.targets {
            starts[target] += 1;
        }
        for index in 0..count {
            starts[index + 1] += starts[index];
        }
        let mut targets = vec![BlockId(0); self.targets.len()];
        for source in (0..count).rev().map(BlockId::new) {
            for &target in self.of(source) {
                starts[target] -= 1;
                targets[starts[target] as usize] = source;
            }
        }
        Self { starts, targets }
    }
}

/// The edges between blocks. Block 0 is the entry; it need not reach them all.
#[derive(Clone, Debug)]
pub struct Graph {
    successors: Adjacency,
    predecessors: Adjacency,
}

impl Graph {
    /// Takes the successors of each block in turn.
    pub fn new(blocks: impl IntoIterator<Item: IntoIterator<Item = BlockId>>) -> Self {
        let mut successors = Adjacency { starts: vec![0], targets: Vec::new() };
        for targets in blocks {
            successors.targets.extend(targets);
            successors.starts.push(successors.targets.len() as u32);
        }
        Self { predecessors: successors.reversed(), successors }
    }

    pub fn block_count(&self) -> usize {
        self.successors.starts.len() - 1
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.block_count()).map(BlockId::new)
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    /// In ascending order, which need not be that of a phi's inputs.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    /// The reachable blocks, each before its successors but for those that close a cycle.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut order = Search::new(self, BlockId(0)).postorder;
        order.reverse();
        order
    }
}

/// The result of a depth-first search.
struct Search {
    preorder: Vec<BlockId>,
    postorder: Vec<BlockId>,
    /// Each block's place in `preorder`, or `UNREACHED`.
    number: Vec<u32>,
    /// One past the highest number below each block.
    end: Vec<u32>,
    parent: Vec<BlockId>,
}

const UNREACHED: u32 = u32::MAX;

impl Search {
    fn new(graph: &Graph, root: BlockId) -> Self {
        let count = graph.block_count();
        let mut search = Self {
            preorder: Vec::with_capacity(count),
            postorder: Vec::with_capacity(count),
            number: vec![UNREACHED; count],
            end: vec![0; count],
            parent: vec![root; count],
        };
        if count == 0 {
            return search;
        }
        search.enter(root, root);
        let mut stack = vec![(root, graph.successors(root).iter())];
        while let Some((block, rest)) = stack.last_mut() {
            let block = *block;
            if let Some(&next) = rest.find(|&&next| !search.reached(next)) {
                search.enter(next, block);
                stack.push((next, graph.successors(next).iter()));
            } else {
                search.end[block] = search.preorder.len() as u32;
                search.postorder.push(block);
                stack.pop();
            }
        }
        search
    }

    fn enter(&mut self, block: BlockId, parent: BlockId) {
        self.number[block] = self.preorder.len() as u32;
        self.parent[block] = parent;
        self.preorder.push(block);
    }

    fn reached(&self, block: BlockId) -> bool {
        self.number[block] != UNREACHED
    }

    fn is_ancestor(&self, ancestor: BlockId, block: BlockId) -> bool {
        (self.number[ancestor]..self.end[ancestor]).contains(&self.number[block])
    }
}

#[cfg(test)]
pub(crate) fn graph_of(successors: &[&[u32]]) -> Graph {
    Graph::new(successors.iter().map(|targets| targets.iter().copied().map(BlockId)))
}
