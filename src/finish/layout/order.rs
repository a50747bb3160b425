//! Orders blocks so that few jumps are needed, the fewest in the deepest loops.
//!
//! Edges join chains of blocks that fall into each other, the dearest first. The edge that is left
//! over in a loop is one whose branch is needed anyway, so the loop ends in its test.

use std::cmp::Reverse;

use super::flow::Flow;
use crate::index::BlockId;

struct Chains {
    next: Vec<Option<BlockId>>,
    is_first: Vec<bool>,
    /// For the block at either end of a chain, the one at the other.
    other_end: Vec<BlockId>,
}

pub(super) fn choose(flow: &Flow) -> Vec<BlockId> {
    let count = flow.blocks.len();
    let mut blocks = flow.graph().reverse_postorder();
    blocks.extend(flow.last);
    blocks.sort_unstable();
    blocks.dedup();
    let mut edges = Vec::new();
    for (place, &from) in blocks.iter().enumerate() {
        let block = &flow.blocks[from];
        let depth = |to: BlockId| flow.blocks[to].loop_depth.min(block.loop_depth);
        let is_exiting = block.successors().iter().any(|&to| depth(to) < block.loop_depth);
        // A latch that tests is in the right place as it is.
        for to in block.successors().into_iter().filter(|&to| to > from || block.branch.is_none()) {
            let is_in_place = blocks.get(place + 1) == Some(&to);
            let rank =
                (Reverse(depth(to)), is_exiting, to <= from, !is_in_place, block.branch.is_some());
            edges.push((rank, from, to));
        }
    }
    edges.sort_unstable();
    let other_end = (0..count).map(BlockId::new).collect();
    let mut chains = Chains { next: vec![None; count], is_first: vec![true; count], other_end };
    for (_, from, to) in edges {
        chains.join(from, to, flow.last);
    }
    blocks.retain(|&block| chains.is_first[block]);
    blocks.sort_by_key(|&first| first != BlockId(0) && Some(chains.other_end[first]) == flow.last);
    blocks
        .into_iter()
        .flat_map(|first| std::iter::successors(Some(first), |&block| chains.next[block]))
        .collect()
}

impl Chains {
    /// The entry's chain and that of the `last` block stay apart, with room for others between.
    fn join(&mut self, from: BlockId, to: BlockId, last: Option<BlockId>) {
        if self.next[from].is_some() || !self.is_first[to] || to == BlockId(0) {
            return;
        }
        let (start, end) = (self.other_end[from], self.other_end[to]);
        if start != to && (start, Some(end)) != (BlockId(0), last) {
            (self.next[from], self.is_first[to]) = (Some(to), false);
            (self.other_end[start], self.other_end[end]) = (end, start);
        }
    }
}
