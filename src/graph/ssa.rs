//! Where a variable that is assigned in many blocks needs phis, and which assignment a block sees.

use super::{Dominators, Graph};
use crate::index::BlockId;

/// Finds iterated dominance frontiers, for one variable after another.
pub struct PhiPlaces {
    frontiers: Graph,
    /// All false between variables.
    is_found: Vec<bool>,
}

impl PhiPlaces {
    pub fn new(frontiers: Graph) -> Self {
        Self { is_found: vec![false; frontiers.block_count()], frontiers }
    }

    /// The blocks where assignments in `blocks` meet, of those in which the variable `matters`.
    pub fn of(&mut self, blocks: &[BlockId], matters: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
        let (mut work, mut places) = (blocks.to_vec(), Vec::new());
        while let Some(block) = work.pop() {
            for &join in self.frontiers.successors(block).iter().filter(|&&join| matters(join)) {
                if !std::mem::replace(&mut self.is_found[join], true) {
                    places.push(join);
                    work.push(join);
                }
            }
        }
        places.iter().for_each(|&join| self.is_found[join] = false);
        places
    }
}

/// Tells the lowest dominator of a block among some marked ones.
pub struct Marked<'a> {
    dominators: &'a Dominators,
    /// The answer from each preorder number on.
    changes: Vec<(u32, BlockId)>,
}

impl<'a> Marked<'a> {
    /// The entry counts as marked.
    pub fn new(dominators: &'a Dominators, mut marked: Vec<BlockId>) -> Self {
        marked.retain(|&block| dominators.is_reachable(block));
        marked.sort_unstable_by_key(|&block| dominators.preorder_number(block));
        let end = |block| dominators.preorder_end(block);
        let (mut changes, mut open) = (vec![(0, BlockId(0))], Vec::new());
        for next in marked.into_iter().map(Some).chain([None]) {
            let start = next.map_or(u32::MAX, |block| dominators.preorder_number(block));
            while let Some(ended) = open.pop_if(|above| end(*above) <= start) {
                changes.push((end(ended), open.last().copied().unwrap_or_default()));
            }
            changes.extend(next.map(|block| (start, block)));
            open.extend(next);
        }
        Self { dominators, changes }
    }

    /// A block dominates itself. `None` if it is unreachable.
    pub fn above(&self, block: BlockId) -> Option<BlockId> {
        let number = self.dominators.preorder_number(block);
        let after = self.changes.partition_point(|&(start, _)| start <= number);
        self.dominators.is_reachable(block).then(|| self.changes[after - 1].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_lowest_marked_dominator() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let graph = Graph::new(
                (0..20).map(|from| [0; 2].map(|_| BlockId(random.u32(from..from + 5) % 20))),
            );
            let tree = Dominators::of(&graph);
            let blocks: Vec<_> = (0..6).map(|_| BlockId(random.u32(..20))).collect();
            let marked = Marked::new(&tree, blocks.clone());
            for block in graph.blocks() {
                let mut above = std::iter::successors(Some(block), |&it| tree.parent(it));
                let lowest = above.find(|it| blocks.contains(it)).unwrap_or_default();
                assert_eq!(marked.above(block), tree.is_reachable(block).then_some(lowest));
            }
        }
    }
}
