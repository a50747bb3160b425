//! Gives each loop one entry: a dispatcher, which sends lanes on to where they were bound.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::shape::gather;
use crate::diagnostic::Diagnostic;
use crate::flat::{Builder, Exit, Value, Values};
use crate::graph::{LoopId, Loops};
use crate::index::BlockId;
use crate::ir::limits::{IRREDUCIBLE_NESTING, LOOP_NESTING};
use crate::semantics::{Flags, Generic, Op, Type};

/// More entries than this are searched by halves.
const LONGEST_CHAIN: usize = 8;

/// The last block before the dispatcher, on a way to one entry.
struct Funnel {
    block: BlockId,
    entry: usize,
    /// What it brings for the entry's phis.
    values: Values,
}

struct Entry {
    block: BlockId,
    number: u32,
    /// What the dispatcher passes to its phis.
    arguments: Vec<Value>,
}

/// Gives the loops of the result. Each round deals with the outermost irreducible ones.
pub(super) fn make_reducible(builder: &mut Builder) -> Result<Loops, Diagnostic> {
    for _ in 0..=IRREDUCIBLE_NESTING {
        let graph = builder.function.graph();
        let loops = Loops::of(&graph);
        if loops.ids().any(|id| loops[id].depth > LOOP_NESTING) {
            let message = format!("loops are nested more deeply than the limit of {LOOP_NESTING}");
            return Err(Diagnostic::new(builder.function.span, message));
        }
        if loops.ids().all(|id| loops[id].is_reducible) {
            return Ok(loops);
        }
        let outermost = outermost_irreducible(&loops);
        let mut entries = vec![Vec::new(); loops.count()];
        for block in graph.blocks() {
            if let Some(id) = loops.innermost(block).and_then(|id| outermost[id])
                && graph.predecessors(block).iter().any(|&from| !loops.contains(id, from))
            {
                entries[id].push(block);
            }
        }
        for id in loops.ids().filter(|&id| !entries[id].is_empty()) {
            add_dispatcher(builder, &loops, id, &entries[id]);
        }
    }
    let message = format!(
        "loops with several entries are nested more deeply than the limit of {IRREDUCIBLE_NESTING}"
    );
    Err(Diagnostic::new(builder.function.span, message))
}

/// For each loop, the outermost irreducible one that encloses it.
fn outermost_irreducible(loops: &Loops) -> Vec<Option<LoopId>> {
    let mut outermost = Vec::with_capacity(loops.count());
    for id in loops.ids() {
        let above = loops[id].parent.and_then(|parent: LoopId| outermost[parent.index()]);
        outermost.push(Option::or(above, (!loops[id].is_reducible).then_some(id)));
    }
    outermost
}

fn add_dispatcher(builder: &mut Builder, loops: &Loops, id: LoopId, blocks: &[BlockId]) {
    let header = loops[id].header;
    let mut funnels = Vec::new();
    for (entry, &target) in blocks.iter().enumerate() {
        // The back edges get a funnel of their own, or the one they shared would be a second entry.
        for is_inside in [false].into_iter().chain((target == header).then_some(true)) {
            let block = gather(builder, target, |from| loops.contains(id, from) == is_inside);
            funnels.push(Funnel {
                block,
                entry,
                values: builder.function.edge_values(block, target),
            });
        }
    }
    let dispatcher = builder.function.add_block(builder.function.blocks[header].span);
    for funnel in &funnels {
        builder.function.remove_predecessor(funnel.block, blocks[funnel.entry]);
        builder.function.set_exit(funnel.block, Exit::Jump(dispatcher));
    }
    let entries = carry_values(builder, dispatcher, &funnels, blocks);
    let numbers = funnels.iter().map(|funnel| builder.dword(funnel.entry as u32)).collect_vec();
    let wanted = builder.merge(dispatcher, &numbers);
    dispatch(builder, dispatcher, wanted, &entries);
}

/// Adds the dispatcher's phis. A lane is bound for one entry only, so the entries share them.
fn carry_values(
    builder: &mut Builder,
    dispatcher: BlockId,
    funnels: &[Funnel],
    blocks: &[BlockId],
) -> Vec<Entry> {
    let mut carriers = FxHashMap::default();
    let mut entries = Vec::new();
    for (number, &block) in (0..).zip(blocks) {
        let mut counts = FxHashMap::<Type, usize>::default();
        let phis = builder.function.blocks[block].phis.clone();
        let carrier = |phi: Value| {
            let ty = builder.ty(phi);
            let slot = *counts.entry(ty).and_modify(|count| *count += 1).or_default();
            *carriers.entry((ty, slot)).or_insert_with(|| {
                let inputs = vec![builder.undef(ty); funnels.len()];
                builder.phi(dispatcher, ty, &inputs)
            })
        };
        entries.push(Entry { block, number, arguments: phis.into_iter().map(carrier).collect() });
    }
    for (edge, funnel) in funnels.iter().enumerate() {
        for (&carrier, &value) in entries[funnel.entry].arguments.iter().zip(&funnel.values) {
            builder.function.phi_inputs_mut(carrier)[edge] = value;
        }
    }
    entries
}

/// Ends `block` with the tests that lead to the entry whose number is `wanted`.
fn dispatch(builder: &mut Builder, block: BlockId, wanted: Value, entries: &[Entry]) {
    let branch = |builder: &mut Builder, entries: &[Entry]| {
        let next = builder.function.add_block(builder.function.blocks[block].span);
        builder.function.add_predecessor(block, next, &[]);
        dispatch(builder, next, wanted, entries);
        next
    };
    let compare = |builder: &mut Builder, generic, entry: &Entry| {
        let operands = [wanted, builder.dword(entry.number)];
        builder.pure(Op::Generic(generic, Type::B32), Type::B1, Flags::empty(), &operands)
    };
    let exit = if entries.len() > LONGEST_CHAIN {
        let (lower, upper) = entries.split_at(entries.len() / 2);
        let condition = compare(builder, Generic::Ult, &upper[0]);
        Exit::Branch { condition, then: branch(builder, lower), otherwise: branch(builder, upper) }
    } else {
        let (first, rest) = (&entries[0], &entries[1..]);
        builder.function.add_predecessor(block, first.block, &first.arguments);
        if rest.is_empty() {
            Exit::Jump(first.block)
        } else {
            let condition = compare(builder, Generic::Eq, first);
            Exit::Branch { condition, then: first.block, otherwise: branch(builder, rest) }
        }
    };
    builder.function.blocks[block].exit = exit;
}
