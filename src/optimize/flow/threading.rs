//! Copies a block that only branches: to rotate a loop, or where each way in decides the branch.

use smallvec::SmallVec;

use super::conditions::{known_on_edge, sees_other_lanes, take_one_way};
use super::duplicate::duplicate;
use crate::flat::{Builder, Def, Exit, Function, Value, Values};
use crate::graph::{Dominators, Loops};
use crate::index::BlockId;
use crate::semantics::{Generic, Op};

/// Each copy reads the whole function, so their number is limited by its size.
const STEP_BUDGET: usize = 4_000_000;
/// The most operations on a block's phis that its condition may have.
const CONDITION_SIZE: u32 = 4;

/// Leaves dead and trivial phis behind.
pub fn run(function: &mut Function) -> bool {
    let candidates: Vec<BlockId> =
        function.block_ids().filter(|&block| only_branches(function, block)).collect();
    if candidates.is_empty() {
        return false;
    }
    let mut copies_left = STEP_BUDGET / (function.values.len() + 8 * function.blocks.len());
    let mut builder = Builder::new(function);
    let mut shape = None;
    let mut changed = false;
    for block in candidates {
        let (dominators, loops) = shape.get_or_insert_with(|| {
            let graph = builder.function.graph();
            (Dominators::of(&graph), Loops::of(&graph))
        });
        if copies_left == 0
            || !dominators.is_reachable(block)
            || !only_branches(builder.function, block)
        {
            continue;
        }
        let is_copied = match loops.headed_by(block) {
            Some(_) => rotate(&mut builder, dominators, loops, block),
            None => thread(&mut builder, dominators, loops, block),
        };
        if is_copied {
            (shape, changed) = (None, true);
            copies_left -= 1;
        }
    }
    changed
}

fn only_branches(function: &Function, block: BlockId) -> bool {
    let data = &function.blocks[block];
    data.effects.is_empty()
        && data.predecessors.len() > 1
        && matches!(data.exit, Exit::Branch { .. })
}

/// The value as it is on the way from `from` to `block`, if that takes only `budget` operations.
fn on_edge(
    builder: &mut Builder,
    edge: (BlockId, BlockId),
    value: Value,
    budget: &mut u32,
) -> Value {
    match builder.def(value).clone() {
        Def::Phi { block, inputs } if block == edge.1 => {
            inputs[builder.function.edge_index(edge.0, edge.1)]
        }
        Def::Pure { op, flags, operands } if *budget > 0 => {
            *budget -= 1;
            let operands: Values =
                operands.iter().map(|&operand| on_edge(builder, edge, operand, budget)).collect();
            builder.pure(op, builder.ty(value), flags, &operands)
        }
        _ => value,
    }
}

/// Sends each predecessor straight on, if all of them decide the branch.
fn thread(builder: &mut Builder, dominators: &Dominators, loops: &Loops, block: BlockId) -> bool {
    let Exit::Branch { condition, then, otherwise } = builder.function.blocks[block].exit else {
        return false;
    };
    let mut taking = SmallVec::<[BlockId; 4]>::new();
    let predecessors = builder.function.blocks[block].predecessors.clone();
    for &from in &predecessors {
        let specialised = on_edge(builder, (from, block), condition, &mut { CONDITION_SIZE });
        match known_on_edge(builder.function, dominators, (from, block), specialised) {
            Some(true) => taking.push(from),
            Some(false) => {}
            None => return false,
        }
    }
    let changes_loop = |target| {
        loops.innermost(target) != loops.innermost(block) || loops.headed_by(target).is_some()
    };
    if (changes_loop(then) || changes_loop(otherwise))
        && loops.depth(block) > 0
        && sees_other_lanes(builder.function)
    {
        return false;
    }
    if !taking.is_empty() && taking.len() < predecessors.len() {
        let copy = duplicate(builder, dominators, block, &taking);
        take_one_way(builder.function, copy, true);
    }
    take_one_way(builder.function, block, taking.len() == predecessors.len());
    true
}

/// Moves a loop's test from its top to its bottom, which saves the jump back.
fn rotate(builder: &mut Builder, dominators: &Dominators, loops: &Loops, header: BlockId) -> bool {
    let function = &*builder.function;
    let (Some(id), &Exit::Branch { condition, then, otherwise }) =
        (loops.headed_by(header), &function.blocks[header].exit)
    else {
        return false;
    };
    let body = if loops.contains(id, then) { then } else { otherwise };
    let predecessors = function.blocks[header].predecessors.iter().copied();
    let latches: SmallVec<[BlockId; 4]> =
        predecessors.filter(|&from| loops.contains(id, from)).collect();
    let leaves = |from: BlockId| {
        function.blocks[from].exit.successors().iter().any(|&to| !loops.contains(id, to))
    };
    let can_rotate = loops[id].is_reducible
        && leaves(header)
        && !latches.iter().any(|&latch| leaves(latch))
        && function.blocks[body].predecessors.len() == 1
        && is_small_test(function, header, condition);
    if can_rotate {
        duplicate(builder, dominators, header, &latches);
    }
    can_rotate
}

/// Whether the condition does no more with the header's phis than compare them, so that the body
/// shares no work with it that would then be done twice.
fn is_small_test(function: &Function, header: BlockId, condition: Value) -> bool {
    const SEARCHED: usize = 64;
    let mut pending = SmallVec::<[(Value, u32); 8]>::from_slice(&[(condition, 0)]);
    for _ in 0..SEARCHED {
        let Some((value, work)) = pending.pop() else { break };
        match &function.values[value].def {
            Def::Phi { block, .. } if *block == header && work > 1 => return false,
            Def::Pure { op, operands, .. } => {
                let is_free = op.result_type() == crate::semantics::Type::B1
                    || matches!(op, Op::Generic(Generic::Lo | Generic::Fabs | Generic::Fneg, _));
                pending
                    .extend(operands.iter().map(|&operand| (operand, work + u32::from(!is_free))));
            }
            _ => {}
        }
    }
    true
}
