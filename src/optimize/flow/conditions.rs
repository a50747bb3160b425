//! Branches whose way is known: by a constant, by an earlier branch, or because one way is dead.

use crate::flat::{AccessKind, EffectKind, Exit, Function, Value};
use crate::graph::{Dominators, Loops};
use crate::index::BlockId;
use crate::semantics::Generic;

/// How many dominators are asked what they know.
const SEARCH_HEIGHT: usize = 24;
/// How deep a conjunction is taken apart.
const SEARCH_DEPTH: u32 = 3;

/// Folds such branches, and takes negations off the conditions of the rest.
pub fn fold_branches(function: &mut Function, dominators: &Dominators) -> bool {
    let (mut changed, mut guard) = (false, None);
    for block in function.block_ids() {
        let Exit::Branch { mut condition, mut then, mut otherwise } = function.blocks[block].exit
        else {
            continue;
        };
        if let Some([opposite]) = function.matches(Generic::Not, condition) {
            (condition, then, otherwise) = (opposite, otherwise, then);
            function.blocks[block].exit = Exit::Branch { condition, then, otherwise };
        }
        let is_dead = |block: BlockId| {
            function.blocks[block].exit == Exit::Unreachable
                && function.blocks[block].effects.is_empty()
        };
        let by_dead_end = (is_dead(then) || is_dead(otherwise)).then(|| is_dead(otherwise));
        if let Some(truth) = known_in(function, dominators, block, condition).or(by_dead_end) {
            let ways = if truth { [then, otherwise] } else { [otherwise, then] };
            if let Some(guard) = guard.get_or_insert_with(|| LoopGuard::of(function, dominators))
                && guard.would_expel(dominators, block, ways)
            {
                continue;
            }
            take_one_way(function, block, truth);
            changed = true;
        }
    }
    changed
}

/// Whether any effect may depend on which lanes run it together, which a new loop exit can change.
/// A lane that released a lock only after the loop would wait for those that spin on it.
pub fn sees_other_lanes(function: &Function) -> bool {
    function.effects.iter().any(|effect| match &effect.kind {
        EffectKind::Access(access) => access.kind == AccessKind::Atomic || effect.memory.ordered,
        _ => true,
    })
}

/// Keeps blocks in their loops, in a function that sees other lanes.
struct LoopGuard {
    loops: Loops,
    /// By loop, the last block that every way round it passes.
    last_common: Vec<BlockId>,
}

impl LoopGuard {
    fn of(function: &Function, dominators: &Dominators) -> Option<Self> {
        let loops = sees_other_lanes(function).then(|| Loops::of(&function.graph()))?;
        let last_common = loops.ids().map(|id| {
            let header = loops[id].header;
            let latches = function.blocks[header]
                .predecessors
                .iter()
                .copied()
                .filter(|&from| loops.contains(id, from));
            latches.reduce(|a, b| dominators.common_ancestor(a, b)).unwrap_or(header)
        });
        Some(Self { last_common: last_common.collect(), loops })
    }

    /// Whether the jump would leave `block` outside a loop that goes on without it.
    fn would_expel(
        &self,
        dominators: &Dominators,
        block: BlockId,
        [taken, dropped]: [BlockId; 2],
    ) -> bool {
        self.loops.left_by(block, taken).any(|id| {
            self.loops.contains(id, dropped) && !dominators.dominates(block, self.last_common[id])
        })
    }
}

/// Makes a jump of the branch that ends `block`.
pub fn take_one_way(function: &mut Function, block: BlockId, truth: bool) {
    if let Exit::Branch { then, otherwise, .. } = function.blocks[block].exit {
        let (taken, dropped) = if truth { (then, otherwise) } else { (otherwise, then) };
        function.remove_predecessor(block, dropped);
        function.blocks[block].exit = Exit::Jump(taken);
    }
}

/// The value that `condition` has whenever `block` runs.
fn known_in(
    function: &Function,
    dominators: &Dominators,
    block: BlockId,
    condition: Value,
) -> Option<bool> {
    if let Some(bits) = function.constant(condition) {
        return Some(bits != 0);
    }
    let above = std::iter::successors(Some(block), |&block| dominators.parent(block));
    above.take(SEARCH_HEIGHT).find_map(|block| match function.blocks[block].predecessors[..] {
        [only] if dominators.parent(block) == Some(only) => {
            decided_by_edge(function, only, block, condition)
        }
        _ => None,
    })
}

/// The value that `condition` has whenever the edge is taken.
pub fn known_on_edge(
    function: &Function,
    dominators: &Dominators,
    (from, to): (BlockId, BlockId),
    condition: Value,
) -> Option<bool> {
    decided_by_edge(function, from, to, condition)
        .or_else(|| known_in(function, dominators, from, condition))
}

fn decided_by_edge(function: &Function, from: BlockId, to: BlockId, wanted: Value) -> Option<bool> {
    let Exit::Branch { condition, then, .. } = function.blocks[from].exit else { return None };
    match function.matches(Generic::Not, wanted) {
        Some([opposite]) => {
            implies(function, (condition, then == to), opposite, SEARCH_DEPTH).map(|truth| !truth)
        }
        None => implies(function, (condition, then == to), wanted, SEARCH_DEPTH),
    }
}

/// What it says of `wanted` that `known` has the value `truth`.
fn implies(
    function: &Function,
    (known, truth): (Value, bool),
    wanted: Value,
    depth: u32,
) -> Option<bool> {
    if known == wanted {
        return Some(truth);
    } else if let Some([opposite]) = function.matches(Generic::Not, known) {
        return implies(function, (opposite, !truth), wanted, depth);
    }
    let operands: [Value; 2] =
        function.matches(if truth { Generic::And } else { Generic::Or }, known)?;
    let depth = depth.checked_sub(1)?;
    operands.into_iter().find_map(|operand| implies(function, (operand, truth), wanted, depth))
}
