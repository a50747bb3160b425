//! Removes the back edges that selection has found never to be taken.

use rustc_hash::FxHashMap;

use crate::index::BlockId;
use crate::isa::Opcode;
use crate::machine::{Exit, Function, Op, Operand};

pub fn remove_idle_back_edges(function: &mut Function) {
    if function.blocks.iter().all(|block| block.loop_depth == 0) {
        return;
    }
    let insts = function.blocks.iter().flat_map(|block| &block.insts);
    let constants: FxHashMap<Operand, u64> = insts
        .filter_map(|inst| match (inst.op, &inst.defs[..], &inst.sources[..]) {
            (Op::Real(Opcode::s_mov_b64), [def], &[Operand::Const(bits)]) => {
                Some((def.clone(), bits))
            }
            _ => None,
        })
        .collect();
    for latch in (0..function.blocks.len()).map(BlockId::new) {
        let Exit::Branch { ref condition, then, otherwise, .. } = function.blocks[latch].exit
        else {
            continue;
        };
        let (exit, header) = match constants.get(condition) {
            Some(0) => (otherwise, then),
            Some(&u64::MAX) => (then, otherwise),
            _ => continue,
        };
        // The blocks must stay in the loop around this one.
        if header > latch
            || function.blocks[exit].loop_depth + 1 < function.blocks[latch].loop_depth
        {
            continue;
        }
        function.blocks[latch].exit = Exit::Jump(exit);
        function.blocks[header.index()..=latch.index()]
            .iter_mut()
            .for_each(|block| block.loop_depth -= 1);
        let header = &mut function.blocks[header];
        if let Some(edge) = header.predecessors.iter().position(|&from| from == latch) {
            header.predecessors.remove(edge);
            header.phis.iter_mut().for_each(|phi| drop(phi.inputs.remove(edge)));
        }
    }
}
