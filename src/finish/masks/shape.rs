//! What routing needs to know of the lanes' graph and of the work in its blocks.

use std::ops::Range;

use crate::abi::{Bank, Convention};
use crate::cost::Model;
use crate::flat::Pseudo;
use crate::graph::{Dominators, Graph, LoopId, Loops};
use crate::index::BlockId;
use crate::isa::{Opcode, Unit};
use crate::machine::{Block, Exit, Function, Inst, Op};

/// The work in the blocks before some block.
#[derive(Clone, Copy, Default)]
struct Work {
    cycles: u64,
    exports: u32,
    /// Blocks that must not run without lanes, or that access memory.
    guarded: u32,
}

pub(super) struct Shape {
    pub loops: Loops,
    pub dominators: Dominators,
    /// Of the graph without cycles, so that they hold within one iteration.
    post_dominators: Dominators,
    /// For each block, the first later one that it does not dominate.
    pub region_ends: Vec<BlockId>,
    /// A block that runs even if every lane is killed: a geometry shader has to say that it is done.
    pub obligatory: Option<BlockId>,
    pub latches: Vec<BlockId>,
    /// For each block and side, the place of that edge among its target's predecessors.
    pub edge_indices: Vec<[usize; 2]>,
    work: Vec<Work>,
    worth_skipping: u64,
    /// The blocks with a pixel shader's last export.
    last_exports: Vec<BlockId>,
}

impl Shape {
    pub fn of(function: &Function, model: &Model) -> Self {
        let killed = BlockId::new(function.blocks.len());
        let successors = function.blocks.iter().map(|block| {
            let mut successors = block.exit.successors();
            successors.extend(matches!(block.exit, Exit::Kill { .. }).then_some(killed));
            successors
        });
        let graph = Graph::new(successors.chain([Default::default()]));
        let loops = Loops::of(&graph);
        let latch = |id: LoopId| graph.predecessors(loops[id].header).iter().copied().max();
        let is_last_export = |inst: &Inst| inst.op == Op::Real(Opcode::exp) && inst.modifiers.done;
        let last_exports = graph.blocks().zip(&function.blocks).filter(|(_, block)| {
            function.interface.convention == Convention::Pixel
                && block.insts.iter().any(is_last_export)
        });
        let has_kills = !graph.predecessors(killed).is_empty();
        let is_geometry = function.interface.convention == Convention::Geometry;
        let dominators = Dominators::of(&graph);
        Self {
            obligatory: (is_geometry && has_kills).then(|| BlockId(killed.0 - 1)),
            region_ends: region_ends(&graph, &dominators),
            dominators,
            post_dominators: Dominators::post(&loops.unrolled(&graph)),
            latches: loops.ids().filter_map(latch).collect(),
            edge_indices: edge_indices(function),
            work: if function.blocks.len() == 1 {
                Vec::new()
            } else {
                work(function, &loops, model)
            },
            worth_skipping: model.control.worth_skipping.into(),
            last_exports: last_exports.map(|(id, _)| id).collect(),
            loops,
        }
    }

    /// The block before a loop's header, which is the only way in.
    pub fn preheader(&self, id: LoopId) -> BlockId {
        BlockId(self.loops[id].header.0 - 1)
    }

    /// `block`, or else the preheader of the outermost loop around it that does not hold `later`.
    pub fn lift(&self, block: BlockId, later: BlockId) -> BlockId {
        self.loops.left_by(block, later).last().map_or(block, |id| self.preheader(id))
    }

    /// Whether each lane in `block` gets to `later`, in the same iteration of the loops around both.
    pub fn always_reaches(&self, block: BlockId, later: BlockId) -> bool {
        self.post_dominators.dominates(later, block)
    }

    /// Whether a wave without lanes has to branch over the blocks, or gains by it.
    pub fn calls_for_skip(&self, blocks: Range<usize>, exports_count: bool) -> bool {
        let (before, after) = (self.work[blocks.start], self.work[blocks.end]);
        after.guarded > before.guarded
            || (exports_count && after.exports > before.exports)
            || after.cycles - before.cycles >= self.worth_skipping
    }

    /// Whether a pixel shader may have made its last export before `block`.
    pub fn may_have_exported(&self, block: BlockId) -> bool {
        self.last_exports.first().is_some_and(|&first| first < block)
    }

    /// Whether a pixel shader has made its last export by the time that it gets to `block`.
    pub fn has_exported(&self, block: BlockId) -> bool {
        self.last_exports.iter().any(|&it| it != block && self.dominators.dominates(it, block))
    }
}

fn region_ends(graph: &Graph, dominators: &Dominators) -> Vec<BlockId> {
    let mut ends = vec![BlockId::new(graph.block_count()); graph.block_count()];
    let mut open = Vec::new();
    for block in graph.blocks() {
        while let Some(ended) = open.pop_if(|above| !dominators.dominates(*above, block)) {
            ends[ended] = block;
        }
        open.push(block);
    }
    ends
}

pub(super) fn edge_indices(function: &Function) -> Vec<[usize; 2]> {
    let mut indices = vec![[0; 2]; function.blocks.len()];
    for (target, block) in function.blocks.iter().enumerate() {
        for (index, &from) in block.predecessors.iter().enumerate() {
            let side = usize::from(function.blocks[from].exit.successors()[0].index() != target);
            indices[from][side] = index;
        }
    }
    indices
}

fn work(function: &Function, loops: &Loops, model: &Model) -> Vec<Work> {
    // A wave without lanes must not choose the input of a uniform phi.
    let has_uniform_phi = |block: &Block| {
        block
            .phis
            .iter()
            .any(|phi| !phi.is_lane_mask && function.temps[phi.def[0]].bank == Bank::Sgpr)
    };
    let has_uniform_phi: Vec<bool> = function.blocks.iter().map(has_uniform_phi).collect();
    let mut total = Work::default();
    let mut sums = vec![total];
    for (index, block) in function.blocks.iter().enumerate() {
        let mut guarded = loops.headed_by(BlockId::new(index)).is_some()
            || block.exit.successors().iter().any(|&next| has_uniform_phi[next]);
        for inst in &block.insts {
            total.cycles += u64::from(model.cycles_of(inst.op));
            total.exports += u32::from(inst.op == Op::Real(Opcode::exp));
            guarded |= needs_guard(inst);
        }
        total.cycles += u64::from(match block.exit {
            Exit::Branch { divergent: false, .. } => model.cycles(Opcode::s_branch),
            Exit::Branch { .. } | Exit::Kill { .. } => model.default_cycles(),
            _ => 0,
        });
        total.guarded += u32::from(guarded);
        sums.push(total);
    }
    sums
}

fn needs_guard(inst: &Inst) -> bool {
    match inst.info().map(|info| (info.unit(), info.effect)) {
        Some((Unit::Export, _)) => false,
        Some((Unit::Scalar | Unit::Vector, effect)) => effect,
        Some(_) => true,
        None => matches!(inst.op, Op::Pseudo(Pseudo::WritePair(_) | Pseudo::Trap(_))),
    }
}
