//! What the memory passes know of blocks and values.

use itertools::Itertools;

use super::linear::Term;
use crate::analysis::Divergence;
use crate::flat::{EffectKind, Function, Pseudo, Value};
use crate::graph::{Dominators, Graph, LoopId, Loops};
use crate::index::BlockId;
use crate::semantics::Generic;

/// The control flow, which none of these passes changes.
pub struct Shape {
    pub graph: Graph,
    pub order: Vec<BlockId>,
    pub dominators: Dominators,
    pub loops: Loops,
    /// For each block.
    pub outermost_loops: Vec<Option<LoopId>>,
    /// Some values are computed for inactive lanes as well, and must not be shared with others.
    pub has_strict_modes: bool,
}

impl Shape {
    pub fn of(function: &Function) -> Self {
        let graph = function.graph();
        let has_strict_modes = function.effects.iter().any(|effect| {
            matches!(effect.kind, EffectKind::Pseudo(Pseudo::StrictWwm | Pseudo::StrictWqm))
        });
        let (order, loops) = (graph.reverse_postorder(), Loops::of(&graph));
        let mut outermost_loops = vec![None; function.blocks.len()];
        let dominators = Dominators::of(&graph);
        for &block in &order {
            let inherited = dominators.parent(block).and_then(|parent| outermost_loops[parent]);
            outermost_loops[block] =
                inherited.filter(|&id| loops.contains(id, block)).or(loops.innermost(block));
        }
        Self { graph, order, dominators, loops, outermost_loops, has_strict_modes }
    }

    /// The place of a loop's latch among its header's predecessors, and the latch, if those are two.
    pub fn latch(&self, function: &Function, id: LoopId) -> Option<(usize, BlockId)> {
        let &[first, second] = &function.blocks[self.loops[id].header].predecessors[..] else {
            return None;
        };
        Some(if self.loops.contains(id, first) { (0, first) } else { (1, second) })
    }

    /// Whether what `source` computes can be used in `user` without a phi.
    pub fn reaches(&self, source: BlockId, user: BlockId) -> bool {
        self.dominators.dominates(source, user)
            && self.loops.innermost(source).is_none_or(|id| self.loops.contains(id, user))
    }
}

/// How values vary between lanes and between iterations. It also answers for newer pure values.
pub struct Variation {
    divergent: Vec<bool>,
    /// The loop depth of the first block that can compute each value.
    depths: Vec<u32>,
}

impl Variation {
    pub fn of(function: &Function, shape: &Shape) -> Self {
        let divergence = Divergence::of(function);
        let mut depths = vec![0; function.values.len()];
        for (id, block) in function.block_ids().zip(&function.blocks) {
            let results = block.effects.iter().flat_map(|&id| &function.effects[id].results);
            results.chain(&block.phis).for_each(|&value| depths[value] = shape.loops.depth(id));
        }
        for value in function.value_ids() {
            let deepest = function.operands(value).iter().map(|&operand| depths[operand]).max();
            depths[value] = deepest.unwrap_or(depths[value]);
        }
        let divergent = function.value_ids().map(|value| divergence.is_divergent(value)).collect();
        Self { divergent, depths }
    }

    pub fn is_divergent(&mut self, function: &Function, value: Value) -> bool {
        self.catch_up(function);
        self.divergent[value]
    }

    pub fn depth(&mut self, function: &Function, value: Value) -> u32 {
        self.catch_up(function);
        self.depths[value]
    }

    pub fn have_one_depth(&mut self, function: &Function, terms: &[Term]) -> bool {
        terms.iter().map(|term| self.depth(function, term.value)).all_equal()
    }

    fn catch_up(&mut self, function: &Function) {
        for value in (self.depths.len()..function.values.len()).map(Value::new) {
            let operands = function.operands(value).iter();
            self.divergent.push(operands.clone().any(|&operand| self.divergent[operand]));
            self.depths.push(operands.map(|&operand| self.depths[operand]).max().unwrap_or(0));
        }
    }
}

/// How a value is used.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: u32,
    /// The last pure user that does not take its low half.
    pub user: Option<Value>,
    /// The operation that takes its low half.
    pub truncation: Option<Value>,
    /// It is the input of a phi.
    pub is_merged: bool,
}

/// The uses of each value by what is live.
pub fn count_uses(function: &Function) -> Vec<Uses> {
    let live = function.live_values();
    let mut uses = vec![Uses::default(); function.values.len()];
    for value in function.value_ids().filter(|&value| live[value]) {
        for &input in function.phi_inputs(value) {
            uses[input].count += 1;
            uses[input].is_merged = true;
        }
        for &operand in function.operands(value) {
            if function.matches::<1>(Generic::Lo, value).is_some() {
                uses[operand].truncation = Some(value);
            } else {
                uses[operand].user = Some(value);
            }
            uses[operand].count += 1;
        }
    }
    for block in &function.blocks {
        let operands = block.effects.iter().flat_map(|&id| &function.effects[id].operands);
        operands.chain(block.exit.operands()).for_each(|&operand| uses[operand].count += 1);
    }
    uses
}
