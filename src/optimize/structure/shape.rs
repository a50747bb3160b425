//! One return, and for each loop one preheader and one latch.

use itertools::Itertools;

use crate::flat::{Builder, Exit};
use crate::graph::Loops;
use crate::index::BlockId;

pub fn unify_returns(builder: &mut Builder) {
    let function = &mut *builder.function;
    let returns = |&block: &BlockId| matches!(function.blocks[block].exit, Exit::Return(_));
    let returning: Vec<_> = function.block_ids().filter(returns).collect();
    let [.., _, last] = returning[..] else { return };
    let unified = function.add_block(function.blocks[last].span);
    let mut results = Vec::new();
    for &block in &returning {
        results.push(function.blocks[block].exit.operands().to_vec());
        function.set_exit(block, Exit::Jump(unified));
    }
    let merged = (0..results[0].len())
        .map(|index| builder.merge(unified, &results.iter().map(|it| it[index]).collect_vec()));
    let exit = Exit::Return(merged.collect());
    builder.function.set_exit(unified, exit);
}

pub(super) fn add_preheaders_and_latches(builder: &mut Builder, loops: &Loops) {
    for id in loops.ids() {
        let header = loops[id].header;
        let blocks = &builder.function.blocks;
        let (latches, entering): (Vec<BlockId>, Vec<BlockId>) =
            blocks[header].predecessors.iter().partition(|&&from| loops.contains(id, from));
        if !matches!(entering[..], [only] if blocks[only].exit == Exit::Jump(header)) {
            gather(builder, header, |from| !loops.contains(id, from));
        }
        if !matches!(latches[..], [only] if loops.innermost(only) == Some(id)) {
            gather(builder, header, |from| loops.contains(id, from));
        }
    }
}

/// Leads the edges into `target` from the `chosen` blocks through one new block.
pub(super) fn gather(
    builder: &mut Builder,
    target: BlockId,
    chosen: impl Fn(BlockId) -> bool,
) -> BlockId {
    let function = &mut *builder.function;
    let funnel = function.add_block(function.blocks[target].span);
    let predecessors = std::mem::take(&mut function.blocks[target].predecessors);
    for &from in &predecessors {
        if chosen(from) {
            function.replace_successor(from, target, funnel);
            function.blocks[funnel].predecessors.push(from);
        } else {
            function.blocks[target].predecessors.push(from);
        }
    }
    function.set_exit(funnel, Exit::Jump(target));
    for phi in function.blocks[target].phis.clone() {
        let mut gathered = Vec::new();
        for (input, from) in
            std::mem::take(builder.function.phi_inputs_mut(phi)).iter().zip(&predecessors)
        {
            if chosen(*from) {
                gathered.push(*input);
            } else {
                builder.function.phi_inputs_mut(phi).push(*input);
            }
        }
        let merged = builder.merge(funnel, &gathered);
        builder.function.phi_inputs_mut(phi).push(merged);
    }
    funnel
}
