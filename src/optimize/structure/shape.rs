//! One return, and for each loop one way in and one way round.

use itertools::Itertools;

use crate::flat::{Builder, Exit, Value};
use crate::graph::{LoopId, Loops};
use crate::index::BlockId;
use crate::semantics::{Flags, Generic, Op, Type};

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

/// Gives the loops of the result.
pub(super) fn make_reducible(builder: &mut Builder) -> Loops {
    loop {
        let graph = builder.function.graph();
        let loops = Loops::of(&graph);
        if loops.ids().all(|id| loops[id].is_reducible) {
            return loops;
        }
        let mut entries = vec![Vec::new(); loops.count()];
        for block in graph.blocks() {
            if let Some(id) = loops.around(block).filter(|&id| !loops[id].is_reducible).last()
                && graph.predecessors(block).iter().any(|&from| !loops.contains(id, from))
            {
                entries[id].push(block);
            }
        }
        for id in loops.ids().filter(|&id| !entries[id].is_empty()) {
            add_dispatcher(builder, &loops, id, &entries[id]);
        }
    }
}

/// Makes a new header for a loop, which sends each lane on to the entry that it was bound for.
fn add_dispatcher(builder: &mut Builder, loops: &Loops, id: LoopId, entries: &[BlockId]) {
    let header = loops[id].header;
    // The back edges get a funnel of their own, or the one they shared would be a second entry.
    let funnels = (entries.iter().enumerate())
        .flat_map(|(index, &entry)| [(index, entry, false), (index, entry, true)])
        .filter(|&(_, entry, is_inside)| !is_inside || entry == header)
        .map(|(index, entry, is_inside)| {
            (index, gather(builder, entry, |from| loops.contains(id, from) == is_inside))
        })
        .collect_vec();
    let dispatcher = builder.function.add_block(builder.function.blocks[header].span);
    let mut carried = Vec::new();
    for &(index, funnel) in &funnels {
        carried.push(builder.function.edge_values(funnel, entries[index]));
        builder.function.remove_predecessor(funnel, entries[index]);
        builder.function.set_exit(funnel, Exit::Jump(dispatcher));
    }
    let mut arguments = Vec::new();
    for (index, &entry) in entries.iter().enumerate() {
        let phis = builder.function.blocks[entry].phis.clone();
        let carry = |(position, phi): (usize, Value)| {
            let (ty, undef) = (builder.ty(phi), builder.undef(builder.ty(phi)));
            let inputs = (funnels.iter().zip(&carried))
                .map(|(&(to, _), values)| if to == index { values[position] } else { undef });
            builder.phi(dispatcher, ty, &inputs.collect_vec())
        };
        arguments.push(phis.into_iter().enumerate().map(carry).collect_vec());
    }
    let numbers = (0..entries.len() as u32).map(|number| builder.dword(number)).collect_vec();
    let chosen = funnels.iter().map(|&(index, _)| numbers[index]).collect_vec();
    let wanted = builder.merge(dispatcher, &chosen);
    let mut test = dispatcher;
    for (index, &entry) in entries.iter().enumerate() {
        builder.function.add_predecessor(test, entry, &arguments[index]);
        builder.function.blocks[test].exit = Exit::Jump(entry);
        if index + 1 < entries.len() {
            let equal = Op::Generic(Generic::Eq, Type::B32);
            let condition =
                builder.pure(equal, Type::B1, Flags::empty(), &[wanted, numbers[index]]);
            let otherwise = builder.function.add_block(builder.function.blocks[header].span);
            builder.function.add_predecessor(test, otherwise, &[]);
            builder.function.blocks[test].exit = Exit::Branch { condition, then: entry, otherwise };
            test = otherwise;
        }
    }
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
fn gather(builder: &mut Builder, target: BlockId, chosen: impl Fn(BlockId) -> bool) -> BlockId {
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
