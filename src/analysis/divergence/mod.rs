//! Which values may differ between the active lanes of a wave.
//!
//! A value diverges if it comes from a divergent source or operand, if it is a phi where lanes
//! meet that a divergent branch has parted, or if it reads a value from inside a loop that lanes
//! leave in different iterations.

mod flat;
mod ir;
mod joins;

pub use self::flat::Divergence;
pub use self::ir::IrDivergence;
use self::joins::{Consequence, Joins};
use crate::graph::{Graph, LoopId, Loops};
use crate::index::BlockId;

/// What decides whether a node diverges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Uniform,
    Divergent,
    Operands,
    /// Its operands, or lanes that come by different edges.
    Phi,
    /// Its operands; it is the branch that ends its block.
    Branch,
}

/// A function of any form, as numbered nodes that use each other.
#[derive(Default)]
struct Problem {
    nodes: Vec<(Rule, BlockId)>,
    /// Pairs of operand and user.
    uses: Vec<(u32, u32)>,
}

#[derive(Clone, Debug)]
struct Solution {
    nodes: Vec<bool>,
    branches: Vec<bool>,
    loops: Loops,
    divergent_loops: Vec<bool>,
}

/// The divergent nodes, and those of them whose users are yet to be visited.
struct Marks<'a> {
    rules: &'a [(Rule, BlockId)],
    marked: Vec<bool>,
    work: Vec<u32>,
}

impl Marks<'_> {
    fn mark(&mut self, node: u32) {
        let index = node as usize;
        if self.rules[index].0 != Rule::Uniform && !self.marked[index] {
            self.marked[index] = true;
            self.work.push(node);
        }
    }
}

impl Problem {
    fn add(&mut self, rule: Rule, block: BlockId, operands: impl IntoIterator<Item = u32>) {
        let user = self.nodes.len() as u32;
        self.nodes.push((rule, block));
        self.uses.extend(operands.into_iter().map(|operand| (operand, user)));
    }

    fn solve(&self, graph: &Graph) -> Solution {
        let loops = Loops::of(graph);
        let users = Lists::new(self.nodes.len(), self.uses.iter().copied());
        let numbered = || (0..).zip(&self.nodes);
        let phis = numbered().filter(|(_, node)| node.0 == Rule::Phi);
        let phis = Lists::new(graph.block_count(), phis.map(|(phi, node)| (node.1.0, phi)));
        let mut marks =
            Marks { rules: &self.nodes, marked: vec![false; self.nodes.len()], work: Vec::new() };
        for (node, _) in numbered().filter(|(_, node)| node.0 == Rule::Divergent) {
            marks.mark(node);
        }
        let mut branches = vec![false; graph.block_count()];
        let mut divergent_loops = vec![false; loops.count()];
        let (mut joins, mut readers) = (None, None);
        while let Some(node) = marks.work.pop() {
            users.of(node).for_each(|user| marks.mark(user));
            let (Rule::Branch, block) = self.nodes[node as usize] else { continue };
            branches[block] = true;
            let joins = joins.get_or_insert_with(|| Joins::new(graph, &loops));
            joins.part_at(block, &mut |consequence| match consequence {
                Consequence::Join(block) => phis.of(block.0).for_each(|phi| marks.mark(phi)),
                Consequence::DivergentLoop(id) => {
                    divergent_loops[id] = true;
                    let readers = readers.get_or_insert_with(|| self.outside_readers(&loops));
                    readers.of(id.0).for_each(|reader| marks.mark(reader));
                }
            });
        }
        Solution { nodes: marks.marked, branches, loops, divergent_loops }
    }

    /// For each loop, the nodes outside it that use one inside.
    fn outside_readers(&self, loops: &Loops) -> Lists {
        let block = |node: u32| self.nodes[node as usize].1;
        let pairs = self.uses.iter().flat_map(|&(operand, user)| {
            loops.left_by(block(operand), block(user)).map(move |LoopId(id)| (id, user))
        });
        Lists::new(loops.count(), pairs)
    }
}

/// For each key, a linked list of nodes.
struct Lists {
    firsts: Vec<u32>,
    /// A node, and the entry after it.
    entries: Vec<(u32, u32)>,
}

impl Lists {
    fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut firsts = vec![u32::MAX; keys];
        let entries = (0..).zip(pairs).map(|(entry, (key, node))| {
            (node, std::mem::replace(&mut firsts[key as usize], entry))
        });
        Self { entries: entries.collect(), firsts }
    }

    fn of(&self, key: u32) -> impl Iterator<Item = u32> {
        let entry = |index: u32| self.entries.get(index as usize);
        std::iter::successors(entry(self.firsts[key as usize]), move |last| entry(last.1))
            .map(|entry| entry.0)
    }
}
