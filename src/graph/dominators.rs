//! The dominator tree, by the Semi-NCA algorithm.

use smallvec::SmallVec;

use super::{Graph, Search};
use crate::index::BlockId;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: BlockId,
    /// A further ancestor, spaced so that any ancestor is a logarithmic number of steps away.
    skip: BlockId,
    depth: u32,
    /// The subtree is `first..first + size` in the tree's preorder. Unreachable blocks have size 0.
    first: u32,
    size: u32,
}

/// Which blocks lie on every path from the entry to a block, or from a block to an exit.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
}

impl Dominators {
    pub fn of(graph: &Graph) -> Self {
        Self::from_root(graph, BlockId(0))
    }

    /// The post-dominators. The root is one extra block, numbered after the graph's, that follows
    /// every block without successors. A block that reaches none of those counts as unreachable.
    pub fn post(graph: &Graph) -> Self {
        let exits: Vec<_> =
            graph.blocks().filter(|&block| graph.successors(block).is_empty()).collect();
        let lists = graph.blocks().map(|block| graph.predecessors(block)).chain([&exits[..]]);
        let reversed = Graph::new(lists.map(|list| list.iter().copied()));
        Self::from_root(&reversed, BlockId::new(graph.block_count()))
    }

    fn from_root(graph: &Graph, root: BlockId) -> Self {
        let search = Search::new(graph, root);
        let semi = semidominators(graph, &search);
        let unreached = Node { first: u32::MAX, ..Node::default() };
        let mut tree = Self { nodes: vec![unreached; graph.block_count()] };
        let Some((_, others)) = search.preorder.split_first() else { return tree };
        tree.nodes[root] = Node { parent: root, skip: root, depth: 0, first: 0, size: 1 };
        for &block in others {
            let parent = tree.climb(search.parent[block], |up| search.number[up] <= semi[block]);
            tree.attach(block, parent);
        }
        for &block in others.iter().rev() {
            let Node { parent, size, .. } = tree.nodes[block];
            tree.nodes[parent].size += size;
        }
        let mut used = vec![1; graph.block_count()];
        for &block in others {
            let Node { parent, size, .. } = tree.nodes[block];
            tree.nodes[block].first = tree.nodes[parent].first + used[parent];
            used[parent] += size;
        }
        tree
    }

    fn attach(&mut self, block: BlockId, parent: BlockId) {
        let above = self.nodes[parent];
        let once = self.nodes[above.skip];
        let even = above.depth - once.depth == once.depth - self.nodes[once.skip].depth;
        let skip = if even { once.skip } else { parent };
        self.nodes[block] = Node { parent, skip, depth: above.depth + 1, first: 0, size: 1 };
    }

    /// The lowest dominator of `block`, itself included, that is `high_enough`. That must hold of
    /// the root, and of all the dominators of a block of which it holds.
    pub fn climb(&self, mut block: BlockId, high_enough: impl Fn(BlockId) -> bool) -> BlockId {
        while !high_enough(block) {
            let Node { parent, skip, .. } = self.nodes[block];
            block = if high_enough(skip) { parent } else { skip };
        }
        block
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].size != 0
    }

    /// The immediate dominator. The root and unreachable blocks have none.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        let node = self.nodes[block];
        (node.depth != 0).then_some(node.parent)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block].depth
    }

    /// A reachable block's place in an order where the blocks that it dominates directly follow it.
    pub fn preorder_number(&self, block: BlockId) -> u32 {
        self.nodes[block].first
    }

    /// The number after those of the blocks that a reachable block dominates.
    pub fn preorder_end(&self, block: BlockId) -> u32 {
        self.nodes[block].first + self.nodes[block].size
    }

    /// A block dominates itself. False if either block is unreachable.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let Node { first, size, .. } = self.nodes[dominator];
        self.nodes[block].first.wrapping_sub(first) < size
    }

    /// The lowest block that dominates both. If one is unreachable, the other.
    pub fn common_ancestor(&self, a: BlockId, b: BlockId) -> BlockId {
        match (self.is_reachable(a), self.is_reachable(b)) {
            (true, true) => self.climb(a, |up| self.dominates(up, b)),
            (true, false) => a,
            (false, _) => b,
        }
    }

    /// An edge from each block to those where its dominance ends: its dominance frontier.
    pub fn frontiers(&self, graph: &Graph) -> Graph {
        self.frontiers_within(graph, usize::MAX).expect("memory holds fewer edges than that")
    }

    /// The frontiers, unless they have more than `most` edges. They can have quadratically many.
    pub fn frontiers_within(&self, graph: &Graph, mut most: usize) -> Option<Graph> {
        let mut frontiers = vec![SmallVec::<[BlockId; 4]>::new(); graph.block_count()];
        for join in graph.blocks() {
            for &from in graph.predecessors(join).iter().filter(|&&from| self.is_reachable(from)) {
                let mut block = Some(from);
                while block != self.parent(join)
                    && let Some(below) = block.filter(|&it| frontiers[it].last() != Some(&join))
                {
                    most = most.checked_sub(1)?;
                    frontiers[below].push(join);
                    block = self.parent(below);
                }
            }
        }
        Some(Graph::new(frontiers))
    }
}

/// The preorder number of each block's semidominator.
fn semidominators(graph: &Graph, search: &Search) -> Vec<u32> {
    let mut semi = search.number.clone();
    // The least semidominator on the compressed path from each finished block to its `link`.
    let mut least = search.number.clone();
    let mut link = search.parent.clone();
    let mut path = Vec::new();
    for &block in search.preorder.iter().skip(1).rev() {
        let number = search.number[block];
        for &from in graph.predecessors(block).iter().filter(|&&from| search.reached(from)) {
            let mut top = from;
            while search.number[top] > number && search.number[link[top]] > number {
                path.push(top);
                top = link[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                link[below] = link[top];
                top = below;
            }
            semi[block] = semi[block].min(least[from]);
        }
        least[block] = semi[block];
    }
    semi
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::graph_of;

    fn reaches_avoiding(graph: &Graph, target: BlockId, avoided: Option<BlockId>) -> bool {
        let kept = |block| if Some(block) == avoided { &[][..] } else { graph.successors(block) };
        let cut = Graph::new(graph.blocks().map(|block| kept(block).iter().copied()));
        Some(target) != avoided && cut.reverse_postorder().contains(&target)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let count = random.u32(1..12);
            let graph = Graph::new((0..count).map(|_| {
                (0..random.u32(0..4)).map(|_| BlockId(random.u32(0..count))).collect::<Vec<_>>()
            }));
            let tree = Dominators::of(&graph);
            for (a, b) in itertools::iproduct!(0..count, 0..count) {
                let (a, b) = (BlockId(a), BlockId(b));
                let expected =
                    reaches_avoiding(&graph, b, None) && !reaches_avoiding(&graph, b, Some(a));
                assert_eq!(tree.dominates(a, b), expected, "{a:?} {b:?} {graph:?}");
            }
        }
    }

    #[test]
    fn a_diamond_meets_at_both_ends() {
        let graph = graph_of(&[&[1, 2], &[3], &[3], &[]]);
        assert_eq!(Dominators::of(&graph).common_ancestor(BlockId(1), BlockId(2)), BlockId(0));
        assert_eq!(Dominators::post(&graph).parent(BlockId(0)), Some(BlockId(3)));
    }
}
