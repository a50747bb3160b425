//! The loop forest, by Havlak's algorithm, which also finds loops with several entries.

use itertools::{Either, Itertools};

use super::{Graph, Search};
use crate::index::{BlockId, index_type};

index_type! {
    /// A loop. The loops inside it have the numbers that directly follow its own.
    LoopId
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Whether the header is the only way in.
    pub is_reducible: bool,
    /// How many loops it holds, itself included.
    size: u32,
}

/// The cycles among the reachable blocks, and how they nest.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
}

/// What the search for loops learns of one block.
#[derive(Clone, Default)]
struct Found {
    /// The header of the innermost loop around it, other than its own.
    enclosing: Option<BlockId>,
    /// How many loops the loop that it heads holds, or 0.
    size: u32,
    /// The blocks from which its loop is entered elsewhere than at the header.
    side_entries: Vec<BlockId>,
}

impl Loops {
    pub fn of(graph: &Graph) -> Self {
        let search = Search::new(graph, BlockId(0));
        let found = find(graph, &search);
        let count = found.iter().filter(|block| block.size != 0).count();
        let blank =
            Loop { header: BlockId(0), parent: None, depth: 0, is_reducible: true, size: 0 };
        let mut forest = Self { loops: vec![blank; count], innermost: vec![None; found.len()] };
        let (mut used, mut outermost_used) = (vec![1; count], 0);
        for &block in search.postorder.iter().rev() {
            let Found { enclosing, size, ref side_entries } = found[block];
            let parent = enclosing.and_then(|header| forest.innermost[header]);
            forest.innermost[block] = parent;
            if size != 0 {
                let taken = parent.map_or(&mut outermost_used, |parent| &mut used[parent]);
                let id = LoopId(parent.map_or(0, |parent| parent.0) + *taken);
                *taken += size;
                let (depth, is_reducible) = (forest.depth(block) + 1, side_entries.is_empty());
                forest.loops[id] = Loop { header: block, parent, depth, is_reducible, size };
                forest.innermost[block] = Some(id);
            }
        }
        forest
    }

    pub fn count(&self) -> usize {
        self.loops.len()
    }

    /// Every loop, each before those inside it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.count()).map(LoopId::new)
    }

    /// A block that is newer than the forest is in no loop.
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost.get(block.index()).copied().flatten()
    }

    /// The loops that hold `block`, from the innermost outward.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost(block), |&id| self.loops[id].parent)
    }

    /// The loops that an edge leaves, from the innermost outward.
    pub fn left_by(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        self.around(from).take_while(move |&id| !self.contains(id, to))
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self.loops[id].header == block)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// A loop encloses itself.
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        inner.0.wrapping_sub(outer.0) < self.loops[outer].size
    }

    /// Whether the edge goes to the header of a loop that holds `from`.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.headed_by(to).is_some_and(|id| self.contains(id, from))
    }

    /// The graph without cycles. Each loop's back edges go to one more block, [`Self::again`],
    /// which stands for all the later iterations and leads wherever the loop's exits do.
    pub fn unrolled(&self, graph: &Graph) -> Graph {
        let target = |from, to| match self.headed_by(to) {
            Some(id) if self.contains(id, from) => self.again(id),
            _ => to,
        };
        let mut exits = vec![Vec::new(); self.count()];
        for from in graph.blocks() {
            for &to in graph.successors(from) {
                self.left_by(from, to).for_each(|id| exits[id].push(target(from, to)));
            }
        }
        let plain = graph.blocks().map(|from| {
            Either::Left(graph.successors(from).iter().map(move |&to| target(from, to)))
        });
        let again = exits.into_iter().map(|exits| Either::Right(exits.into_iter().unique()));
        Graph::new(plain.chain(again))
    }

    /// The block that [`Self::unrolled`] adds for a loop.
    pub fn again(&self, id: LoopId) -> BlockId {
        BlockId::new(self.innermost.len() + id.index())
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}

/// Walks back from each header's latches, inner loops first, each standing for all its blocks.
fn find(graph: &Graph, search: &Search) -> Vec<Found> {
    let mut found = vec![Found::default(); graph.block_count()];
    let mut leader: Vec<BlockId> = graph.blocks().collect();
    let mut work = Vec::new();
    for &header in search.preorder.iter().rev() {
        let is_below = |block| search.is_ancestor(header, block);
        work.extend(graph.predecessors(header).iter().filter(|&&from| is_below(from)));
        found[header].size = u32::from(!work.is_empty());
        while let Some(from) = work.pop() {
            if !is_below(from) {
                found[header].side_entries.push(from);
                continue;
            }
            let member = find_leader(&mut leader, from);
            if member != header {
                leader[member] = header;
                found[member].enclosing = Some(header);
                found[header].size += found[member].size;
                work.extend(
                    graph.predecessors(member).iter().filter(|&&from| search.reached(from)),
                );
                work.extend(&found[member].side_entries);
            }
        }
    }
    found
}

fn find_leader(leader: &mut [BlockId], mut block: BlockId) -> BlockId {
    while leader[block] != block {
        leader[block] = leader[leader[block]];
        block = leader[block];
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::graph_of;

    #[test]
    fn nests_loops() {
        let graph = graph_of(&[&[1], &[2], &[2, 3], &[1, 4], &[4, 5], &[]]);
        let loops = Loops::of(&graph);
        let depths: Vec<_> = graph.blocks().map(|block| loops.depth(block)).collect();
        assert_eq!(depths, [0, 1, 2, 1, 1, 0]);
        let outer = loops.headed_by(BlockId(1)).unwrap();
        assert!(loops.contains(outer, BlockId(2)) && !loops.contains(outer, BlockId(4)));
        assert!(loops.ids().all(|id| loops[id].is_reducible));
    }

    #[test]
    fn a_cycle_with_two_entries_is_irreducible() {
        let loops = Loops::of(&graph_of(&[&[1, 2], &[2], &[1, 3], &[]]));
        assert_eq!(loops.count(), 1);
        assert!(!loops[LoopId(0)].is_reducible);
    }
}
