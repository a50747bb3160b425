//! Where the lanes that a branch has parted meet again.
//!
//! Each successor of the branch labels what it reaches, and a block that two labels reach is a
//! join. Labels go from a block straight to its dominance frontier, in a graph without cycles:
//! there each loop's back edges lead to one more block, "again", which leads to the loop's exits.
//!
//! That can take quadratic time. Past a budget, every block with two ways in counts as a join if it
//! lies between the branch and its post-dominator.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Dominators, Graph, LoopId, Loops};
use crate::index::BlockId;

/// The budget for the frontiers, and again for the labels: so many steps, and more for each block.
const BASE_STEPS: usize = 20_000;
const STEPS_PER_BLOCK: usize = 32;

pub(super) enum Consequence {
    /// Lanes may come to the block together, by different edges.
    Join(BlockId),
    /// Lanes may leave the loop in different iterations.
    DivergentLoop(LoopId),
}

pub(super) struct Joins<'a> {
    loops: &'a Loops,
    blocks: usize,
    acyclic: Graph,
    dominators: Dominators,
    frontiers: Option<Graph>,
    steps_left: usize,
    estimate: Option<Estimate>,
    /// Each block's place in a topological order.
    ranks: Vec<u32>,
    divergent: Vec<bool>,
    /// The divergent loops whose exits are yet to be followed.
    work: Vec<LoopId>,
    has_parted: bool,
}

/// What serves once the budget is spent.
struct Estimate {
    post_dominators: Dominators,
    /// The blocks with two ways in that are not yet reported, by rank.
    meetings: BTreeSet<(u32, BlockId)>,
}

impl<'a> Joins<'a> {
    pub fn new(graph: &Graph, loops: &'a Loops) -> Self {
        let acyclic = loops.unrolled(graph);
        let dominators = Dominators::of(&acyclic);
        let mut ranks = vec![0; acyclic.block_count()];
        for (rank, block) in (0..).zip(acyclic.reverse_postorder()) {
            ranks[block] = rank;
        }
        let steps_left = BASE_STEPS + STEPS_PER_BLOCK * acyclic.block_count();
        Self {
            loops,
            blocks: graph.block_count(),
            frontiers: dominators.frontiers_within(&acyclic, steps_left),
            steps_left,
            estimate: None,
            acyclic,
            dominators,
            ranks,
            divergent: vec![false; loops.count()],
            work: Vec::new(),
            has_parted: false,
        }
    }

    /// Reports what follows from a divergent branch at the end of `block`.
    pub fn part_at(&mut self, block: BlockId, report: &mut impl FnMut(Consequence)) {
        if !self.dominators.is_reachable(block) {
            return;
        }
        if !std::mem::replace(&mut self.has_parted, true) {
            self.give_up_on_irreducible_loops(report);
        }
        self.follow(block, self.loops.innermost(block), report);
        while let Some(id) = self.work.pop() {
            report(Consequence::DivergentLoop(id));
            self.follow(self.loops.again(id), self.loops[id].parent, report);
        }
    }

    /// Lanes that enter a loop at different blocks may meet anywhere in it.
    fn give_up_on_irreducible_loops(&mut self, report: &mut impl FnMut(Consequence)) {
        let loops = self.loops;
        for id in loops.ids() {
            if !loops[id].is_reducible || loops[id].parent.is_some_and(|up| self.divergent[up]) {
                self.mark(id);
            }
        }
        for block in (0..self.blocks).map(BlockId::new) {
            if loops.innermost(block).is_some_and(|id| self.divergent[id]) {
                report(Consequence::Join(block));
            }
        }
    }

    fn mark(&mut self, id: LoopId) {
        if !std::mem::replace(&mut self.divergent[id], true) {
            self.work.push(id);
        }
    }

    fn follow(
        &mut self,
        branch: BlockId,
        around: Option<LoopId>,
        report: &mut impl FnMut(Consequence),
    ) {
        if self.estimate.is_some() || self.spread_labels(branch, around, report).is_none() {
            self.estimate(branch, around, report);
        }
    }

    /// Gives `None` if the budget ran out.
    fn spread_labels(
        &mut self,
        branch: BlockId,
        mut around: Option<LoopId>,
        report: &mut impl FnMut(Consequence),
    ) -> Option<()> {
        let starts = self.acyclic.successors(branch).iter();
        let mut labels: BTreeMap<_, _> = starts.map(|&to| ((self.ranks[to], to), to)).collect();
        while let Some(((_, block), label)) = labels.pop_first()
            && !labels.is_empty()
        {
            // All that go round again pass here, so the other labels have left the loop.
            while let Some(id) = around
                && self.dominators.dominates(block, self.loops.again(id))
            {
                self.mark(id);
                around = self.loops[id].parent;
            }
            let frontier = self.frontiers.as_ref()?.successors(block);
            self.steps_left = self.steps_left.checked_sub(frontier.len())?;
            for &next in frontier {
                let known = labels.entry((self.ranks[next], next)).or_insert(label);
                if *known != label {
                    *known = next;
                    report(self.join_at(next));
                }
            }
        }
        Some(())
    }

    fn estimate(
        &mut self,
        branch: BlockId,
        around: Option<LoopId>,
        report: &mut impl FnMut(Consequence),
    ) {
        let (graph, ranks) = (&self.acyclic, &self.ranks);
        let Estimate { post_dominators, meetings } = self.estimate.get_or_insert_with(|| {
            let meetings = graph.blocks().filter(|&block| graph.predecessors(block).len() > 1);
            let meetings = meetings.map(|block| (ranks[block], block)).collect();
            Estimate { post_dominators: Dominators::post(graph), meetings }
        });
        let end = post_dominators.parent(branch).and_then(|end| ranks.get(end.index()));
        let end = end.map_or(u32::MAX, |&rank| rank.max(ranks[branch] + 1));
        let between = (ranks[branch] + 1, BlockId(0))..=(end, BlockId(u32::MAX));
        let joins: Vec<_> = meetings.extract_if(between, |_| true).collect();
        joins.into_iter().for_each(|(_, block)| report(self.join_at(block)));
        if let Some(id) = around.filter(|&id| self.ranks[self.loops.again(id)] < end) {
            self.mark(id);
        }
    }

    fn join_at(&self, block: BlockId) -> Consequence {
        let again = block.index().checked_sub(self.blocks).map(LoopId::new);
        Consequence::Join(again.map_or(block, |id| self.loops[id].header))
    }
}
