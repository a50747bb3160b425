//! Plans the wave's path.
//!
//! Lanes that cannot go to their next block at once wait for it. The wave always goes on to the
//! first block that it or any waiting lanes are bound for. It enters a block for which lanes may
//! be waiting through a gate, which sets exec and may branch past the block if no lane has come.

use std::mem::take;
use std::ops::Range;

use smallvec::SmallVec;

use super::shape::Shape;
use super::waiting::Waiting;
use crate::diagnostic::Diagnostic;
use crate::graph::LoopId;
use crate::index::BlockId;
use crate::ir::limits::AWAITED_BLOCKS;
use crate::machine::{Exit, Function};

/// From this many masks and ways into one stop on, skips are cut short.
const CROWD: usize = 32;
/// How many blocks ahead such a skip may end.
const SHORT_SKIP: Range<u32> = 16..80;

/// A place that the wave can go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// With exec as it is.
    Body(BlockId),
    Gate(BlockId),
    /// The test after a loop's latch of whether any lanes go round again.
    Close(LoopId),
    /// The end of a wave that has no lanes left.
    Finish {
        has_exported: bool,
    },
}

/// An edge of the lanes' graph: a block and the index of one of its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edge {
    pub from: BlockId,
    pub side: usize,
}

/// How a gate finds its block's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lanes {
    /// Those that were at the end of an earlier block.
    Restored(BlockId),
    /// Those in exec that take the edge.
    Narrowed(Edge),
    /// Those that were at the edge's start, and take it.
    Chosen(Edge),
    /// Each edge adds its lanes to a mask.
    Collected,
    /// As `Collected`, but the edges that the wave comes by leave their lanes in exec.
    Added,
}

#[derive(Clone, Debug)]
pub(super) struct Gate {
    pub lanes: Lanes,
    /// The edges whose lanes go through the gate.
    pub edges: SmallVec<[Edge; 2]>,
    /// Where the wave goes if no lane has come.
    pub skip: Option<Stop>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BlockRoute {
    pub gate: Option<Gate>,
    /// The edges that bring the wave straight to the body.
    pub direct: SmallVec<[Edge; 2]>,
    /// Where the wave goes from each side of a uniform branch, or else from the block.
    pub ways: [Option<Stop>; 2],
    /// For each side, whether its lanes go through a gate.
    pub waits: [bool; 2],
    may_be_empty: bool,
    /// The first later block for which lanes may be waiting.
    limit: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LoopRoute {
    /// Where the wave goes once no lane goes round again, if the loop has that test.
    pub after: Option<Stop>,
    /// Whether every iteration has the lanes that entered.
    pub keeps_lanes: bool,
}

pub(super) struct Route {
    pub blocks: Vec<BlockRoute>,
    pub loops: Vec<LoopRoute>,
    /// The most blocks for which lanes may be waiting at once.
    pub most_awaited: usize,
}

/// Where the wave comes from, which says what exec holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// The lanes of the edge, all bound for that block.
    Edge(Edge, BlockId),
    /// The lanes that were in a block and have parted or ended.
    Block(BlockId),
    /// No lanes.
    Skip(BlockId),
    /// No lanes.
    Close(LoopId),
}

struct Hop {
    start: Start,
    waiting: Waiting,
}

/// What has come to a block so far.
#[derive(Default)]
struct Arrivals {
    waiting: Waiting,
    edges: SmallVec<[Edge; 2]>,
    at_gate: SmallVec<[Start; 2]>,
}

#[derive(Default)]
struct OpenLoop {
    on_entry: Waiting,
    /// At the end of an iteration.
    waiting: Waiting,
    has_close: bool,
    /// These wait for the latch, when it is known which lanes earlier iterations may have left.
    leaving: Vec<Hop>,
}

struct Planner<'a> {
    function: &'a Function,
    shape: &'a Shape,
    route: Route,
    arrivals: Vec<Arrivals>,
    open: Vec<OpenLoop>,
}

impl Route {
    pub fn plan(function: &Function, shape: &Shape) -> Result<Self, Diagnostic> {
        let (blocks, loops) = (function.blocks.len(), shape.loops.count());
        let mut planner = Planner {
            function,
            shape,
            route: Self {
                blocks: vec![BlockRoute::default(); blocks],
                loops: vec![LoopRoute::default(); loops],
                most_awaited: 0,
            },
            arrivals: (0..blocks).map(|_| Arrivals::default()).collect(),
            open: (0..loops).map(|_| OpenLoop::default()).collect(),
        };
        shape.obligatory.into_iter().for_each(|block| planner.arrivals[0].waiting.insert(block));
        for (block, data) in (0..).map(BlockId).zip(&function.blocks) {
            let waiting = planner.enter(block);
            planner.route.most_awaited = planner.route.most_awaited.max(waiting.len());
            if waiting.len() > AWAITED_BLOCKS {
                let message = format!(
                    "divergent branches leave lanes waiting for more than the limit of \
                     {AWAITED_BLOCKS} blocks at once"
                );
                return Err(Diagnostic::new(function.span, message));
            }
            planner.leave(block, &data.exit, waiting);
            if let Some(id) = shape.loops.innermost(block).filter(|&id| shape.latches[id] == block)
            {
                planner.close(id);
            }
        }
        Ok(planner.route)
    }

    /// Whether the wave gets to the gate of `later` only through `block`, in the same iteration.
    pub fn covers(&self, shape: &Shape, block: BlockId, later: BlockId) -> bool {
        self.blocks[block].limit.is_none_or(|limit| later < limit)
            && shape.loops.innermost(block) == shape.loops.innermost(later)
            && later <= shape.region_ends[block]
    }

    /// Whether the edge, which is one of those of `exit`, has to add its lanes to a mask.
    pub fn collects(&self, exit: &Exit, edge: Edge) -> bool {
        let (from, target) = (&self.blocks[edge.from], exit.successors()[edge.side]);
        let stays_in_exec = !parts_lanes(exit) && from.ways[edge.side] == Some(Stop::Gate(target));
        let lanes = self.blocks[target]
            .gate
            .as_ref()
            .filter(|_| from.waits[edge.side])
            .map(|gate| gate.lanes);
        lanes == Some(Lanes::Collected) || (lanes == Some(Lanes::Added) && !stays_in_exec)
    }
}

/// Whether only some of the lanes may take an edge.
pub(super) fn parts_lanes(exit: &Exit) -> bool {
    matches!(exit, Exit::Branch { divergent: true, .. } | Exit::Kill { .. })
}

impl Planner<'_> {
    fn enter(&mut self, block: BlockId) -> Waiting {
        let Arrivals { mut waiting, edges, at_gate } = take(&mut self.arrivals[block]);
        let blocks = &self.route.blocks;
        let mut may_be_empty =
            blocks[block].direct.iter().any(|edge| blocks[edge.from].may_be_empty);
        if !at_gate.is_empty() {
            let lanes = self.lanes(block, &edges, &at_gate);
            let has_lanes = matches!(lanes, Lanes::Restored(from) if !blocks[from].may_be_empty);
            self.route.blocks[block].gate = Some(Gate { lanes, edges, skip: None });
            if !has_lanes && self.calls_for_skip(block, &waiting) {
                if let Some(stop) = self.short_skip(block, &waiting) {
                    waiting.insert(stop);
                }
                let hop = Hop { start: Start::Skip(block), waiting: waiting.clone() };
                self.send(hop, self.shape.loops.innermost(block));
            } else {
                may_be_empty |= !has_lanes;
            }
        }
        if let Some(id) = self.shape.loops.headed_by(block) {
            self.open[id].on_entry = waiting.clone();
        }
        self.route.blocks[block].may_be_empty = may_be_empty;
        self.route.blocks[block].limit = waiting.first();
        waiting
    }

    fn lanes(&self, block: BlockId, edges: &[Edge], starts: &[Start]) -> Lanes {
        let shape = self.shape;
        let sources = edges.iter().map(|edge| edge.from);
        let common = sources.reduce(|a, b| shape.dominators.common_ancestor(a, b));
        let common = shape.lift(common.unwrap_or_default(), block);
        if self.route.covers(shape, common, block) && shape.always_reaches(common, block) {
            return Lanes::Restored(common);
        }
        let leaves_no_others = |start: &Start| match *start {
            Start::Edge(_, target) => target == block,
            Start::Block(_) => false,
            Start::Skip(_) | Start::Close(_) => true,
        };
        match *edges {
            [edge] if starts == [Start::Block(edge.from)] => Lanes::Narrowed(edge),
            [edge] if self.parts(edge.from) && self.route.covers(shape, edge.from, block) => {
                Lanes::Chosen(edge)
            }
            _ if starts.iter().all(leaves_no_others) => Lanes::Added,
            _ => Lanes::Collected,
        }
    }

    /// Whether the block has two edges with lanes that wait, and one way on for the wave.
    fn parts(&self, block: BlockId) -> bool {
        self.route.blocks[block].waits == [true; 2] && self.route.blocks[block].ways[1].is_none()
    }

    fn calls_for_skip(&self, block: BlockId, waiting: &Waiting) -> bool {
        let shape = self.shape;
        let close = shape.loops.innermost(block).map(|id| BlockId(shape.latches[id].0 + 1));
        match waiting.first().into_iter().chain(close).min() {
            Some(end) => shape.calls_for_skip(block.index()..end.index(), true),
            None if shape.obligatory.is_some() => false,
            // A pixel shader makes one last export, with or without lanes.
            None => {
                shape.calls_for_skip(block.index()..self.arrivals.len(), false)
                    || (shape.may_have_exported(block) && !shape.has_exported(block))
            }
        }
    }

    /// A gate at which a skip should end although no lanes wait there. Where many skips meet, each
    /// of the masks that they pass needs a phi with an input from every one.
    fn short_skip(&self, block: BlockId, waiting: &Waiting) -> Option<BlockId> {
        let (Shape { loops, dominators, .. }, blocks) = (self.shape, &self.function.blocks);
        let end = waiting.first().filter(|_| waiting.len() > CROWD)?;
        let within = loops.innermost(block);
        let is_crowded = within.is_some_and(|id| !loops.contains(id, end))
            || self.arrivals[end].at_gate.len() > CROWD;
        let near = block.0 + SHORT_SKIP.start..end.0.min(block.0 + SHORT_SKIP.end);
        near.map(BlockId).take_while(|_| is_crowded).find(|&stop| {
            loops.innermost(stop) == within
                && dominators.dominates(block, stop)
                && blocks[stop].predecessors.iter().any(|&from| parts_lanes(&blocks[from].exit))
        })
    }

    fn leave(&mut self, block: BlockId, exit: &Exit, mut waiting: Waiting) {
        let within = self.shape.loops.innermost(block);
        let targets = exit.successors();
        if matches!(exit, Exit::Return(_)) {
            return;
        }
        if parts_lanes(exit) || targets.is_empty() {
            for (side, &target) in targets.iter().enumerate().filter(|&(_, &target)| target > block)
            {
                self.wait(Edge { from: block, side }, target, &mut waiting);
            }
            let hop = Hop { start: Start::Block(block), waiting };
            return match within.filter(|&id| self.shape.latches[id] == block) {
                Some(id) => self.go_to_close(hop, id),
                None => self.send(hop, within),
            };
        }
        for (side, &target) in targets.iter().enumerate() {
            let waiting =
                if side + 1 == targets.len() { take(&mut waiting) } else { waiting.clone() };
            let hop = Hop { start: Start::Edge(Edge { from: block, side }, target), waiting };
            match within.filter(|_| target <= block) {
                Some(id) if self.route.blocks[block].may_be_empty => self.go_to_close(hop, id),
                Some(id) => {
                    self.open[id].waiting.absorb(hop.waiting);
                    self.record(hop.start, Stop::Body(target));
                }
                None => self.send(hop, within),
            }
        }
    }

    fn close(&mut self, id: LoopId) {
        let OpenLoop { on_entry, waiting, mut has_close, leaving } = take(&mut self.open[id]);
        let parent = self.shape.loops[id].parent;
        // An endless loop gets a way out that is never taken, so that later blocks have a way in.
        has_close |= leaving.is_empty();
        let ways = &mut self.route.blocks[self.shape.latches[id]].ways;
        if has_close && ways[1].is_none() {
            ways[0] = Some(Stop::Close(id));
        }
        self.route.loops[id].keeps_lanes = !has_close && waiting == on_entry;
        for mut hop in leaving {
            hop.waiting.absorb(waiting.clone());
            self.send(hop, parent);
        }
        if has_close {
            self.send(Hop { start: Start::Close(id), waiting }, parent);
        }
    }

    /// Takes the wave, which is `within` a loop, to the first block that lanes are bound for.
    fn send(&mut self, mut hop: Hop, within: Option<LoopId>) {
        let own =
            if let Start::Edge(edge, target) = hop.start { Some((edge, target)) } else { None };
        let next = own.map(|own| own.1).into_iter().chain(hop.waiting.first()).min();
        if let Some(id) =
            within.filter(|&id| next.is_none_or(|next| !self.shape.loops.contains(id, next)))
        {
            return match own {
                Some(_) => self.open[id].leaving.push(hop),
                None => self.go_to_close(hop, id),
            };
        }
        let Some(next) = next else {
            let has_exported = self.shape.has_exported(self.block_of(hop.start));
            return self.record(hop.start, Stop::Finish { has_exported });
        };
        match own {
            Some((edge, _))
                if hop.waiting.first() != Some(next) && !self.leaves_loop_empty(edge, next) =>
            {
                self.route.blocks[next].direct.push(edge);
                self.record(hop.start, Stop::Body(next));
            }
            _ => {
                if let Some((edge, target)) = own {
                    self.wait(edge, target, &mut hop.waiting);
                }
                hop.waiting.remove_first();
                self.arrivals[next].at_gate.push(hop.start);
                self.record(hop.start, Stop::Gate(next));
            }
        }
        self.arrivals[next].waiting.absorb(hop.waiting);
    }

    /// Such a wave has only been let into the rest of the iteration, so it needs a gate.
    fn leaves_loop_empty(&self, edge: Edge, target: BlockId) -> bool {
        self.route.blocks[edge.from].may_be_empty && self.shape.lift(edge.from, target) != edge.from
    }

    fn wait(&mut self, edge: Edge, target: BlockId, waiting: &mut Waiting) {
        self.route.blocks[edge.from].waits[edge.side] = true;
        self.arrivals[target].edges.push(edge);
        waiting.insert(target);
    }

    fn go_to_close(&mut self, hop: Hop, id: LoopId) {
        self.open[id].waiting.absorb(hop.waiting);
        self.open[id].has_close = true;
        self.record(hop.start, Stop::Close(id));
    }

    fn block_of(&self, start: Start) -> BlockId {
        match start {
            Start::Edge(Edge { from: block, .. }, _) | Start::Block(block) | Start::Skip(block) => {
                block
            }
            Start::Close(id) => self.shape.loops[id].header,
        }
    }

    fn record(&mut self, start: Start, stop: Stop) {
        let stop = Some(stop);
        match start {
            Start::Edge(edge, _) => self.route.blocks[edge.from].ways[edge.side] = stop,
            Start::Block(block) => self.route.blocks[block].ways[0] = stop,
            Start::Skip(block) => {
                self.route.blocks[block].gate.iter_mut().for_each(|gate| gate.skip = stop)
            }
            Start::Close(id) => self.route.loops[id].after = stop,
        }
    }
}
