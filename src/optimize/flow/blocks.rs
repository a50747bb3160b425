//! Joins blocks that always follow each other, and skips those that only lead on.

use std::mem;

use crate::flat::{Exit, Function, Replacements};
use crate::index::BlockId;

/// The blocks must be in reverse postorder. Those that go are left without edges.
pub fn merge_all(function: &mut Function, replacements: &mut Replacements) -> bool {
    let mut changed = false;
    for block in function.block_ids() {
        changed |= absorb_successors(function, block, replacements);
    }
    for block in function.block_ids().rev() {
        changed |= bypass(function, block);
    }
    changed
}

/// Appends the blocks that only `block` leads to, as long as it leads only to them.
pub fn absorb_successors(
    function: &mut Function,
    block: BlockId,
    replacements: &mut Replacements,
) -> bool {
    let mut changed = false;
    while let Exit::Jump(next) = function.blocks[block].exit
        && next != block
        && function.blocks[next].predecessors.len() == 1
    {
        for phi in mem::take(&mut function.blocks[next].phis) {
            replacements.insert(phi, function.phi_inputs(phi)[0]);
        }
        let absorbed = &mut function.blocks[next];
        absorbed.predecessors.clear();
        let (effects, span) = (mem::take(&mut absorbed.effects), absorbed.span);
        let exit = mem::replace(&mut absorbed.exit, Exit::Unreachable);
        for successor in exit.successors() {
            function.replace_predecessor(successor, next, block);
        }
        let merged = &mut function.blocks[block];
        merged.effects.extend(effects);
        (merged.exit, merged.span) = (exit, span);
        changed = true;
    }
    changed
}

/// Whether the block has a predecessor that comes no earlier.
pub fn is_header(function: &Function, block: BlockId) -> bool {
    function.blocks[block].predecessors.iter().any(|&from| from >= block)
}

/// Leads the predecessors of an empty block to its successor.
///
/// The block stays where it is the only place to compute the inputs of phis on one side of a
/// branch, and where it begins or ends a loop's iteration, since lanes meet again there.
fn bypass(function: &mut Function, block: BlockId) -> bool {
    let data = &function.blocks[block];
    let Exit::Jump(target) = data.exit else { return false };
    if !data.effects.is_empty() || !data.phis.is_empty() || data.predecessors.is_empty() {
        return false;
    }
    let is_only_way = |&from: &BlockId| function.blocks[from].exit == Exit::Jump(block);
    let can_branch_there = |&from: &BlockId| {
        function.blocks[target].phis.is_empty()
            && !function.blocks[from].exit.successors().contains(&target)
    };
    let may_go = match data.predecessors[..] {
        [only] => is_only_way(&only) || can_branch_there(&only),
        _ => {
            function.blocks[target].phis.is_empty()
                && !is_header(function, target)
                && data.predecessors.iter().all(can_branch_there)
        }
    };
    if !may_go || is_header(function, block) {
        return false;
    }
    let inputs = function.edge_values(block, target);
    function.remove_predecessor(block, target);
    function.blocks[block].exit = Exit::Unreachable;
    for from in mem::take(&mut function.blocks[block].predecessors) {
        function.replace_successor(from, block, target);
        function.add_predecessor(from, target, &inputs);
    }
    true
}
