//! Refuses beforehand the functions that inlining would make too large.

use super::limits::INLINED_INSTRUCTIONS;
use super::{Function, Instruction, Module, Operation};
use crate::diagnostic::Diagnostic;
use crate::graph::Graph;
use crate::index::BlockId;

/// A few lines whose calls double at each level can stand for any number of instructions.
pub(super) fn refuse_oversized(module: &mut Module) {
    let functions = &mut module.functions;
    let all = (0..functions.len()).map(node).collect();
    let graph = Graph::new([all].into_iter().chain(functions.iter().map(callees)));
    let mut sizes = vec![0; graph.block_count()];
    for &caller in graph.reverse_postorder()[1..].iter().rev() {
        let function = &mut functions[caller.index() - 1];
        let inlined = graph.successors(caller).iter().map(|&callee| sizes[callee]);
        let inlined = inlined.fold(0, usize::saturating_add);
        sizes[caller] = inlined.saturating_add(function.instructions.len());
        if inlined > INLINED_INSTRUCTIONS {
            let message = format!(
                "this function's calls add up to more than the limit of {INLINED_INSTRUCTIONS} \
                 instructions"
            );
            let refusal =
                Diagnostic::new(function.span, message).with_help("every call is inlined");
            function.refusal.get_or_insert(refusal);
        }
    }
}

/// A function's node in the graph of calls. Node 0 leads to them all.
fn node(function: usize) -> BlockId {
    BlockId::new(function + 1)
}

/// One for each call that can be reached.
fn callees(function: &Function) -> Vec<BlockId> {
    let callee = |instruction: &Instruction| match instruction.operation {
        Operation::Call(callee) => Some(node(callee.index())),
        _ => None,
    };
    if function.instructions.iter().all(|it| callee(it).is_none()) {
        return Vec::new();
    }
    let blocks = function.graph().reverse_postorder().into_iter();
    blocks.flat_map(|block| function.instructions_of(block)).filter_map(callee).collect()
}
