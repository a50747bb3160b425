//! Ends a block at each kill, which may leave the wave without lanes just as a branch may.

use std::mem::take;

use smallvec::smallvec;

use crate::flat::Pseudo;
use crate::index::BlockId;
use crate::machine::{Block, Exit, Function, Inst, Op};

fn is_kill(inst: &Inst) -> bool {
    inst.op == Op::Pseudo(Pseudo::Kill)
}

pub(super) fn end_blocks(function: &mut Function) {
    let mut firsts = vec![BlockId(0)];
    for (index, block) in function.blocks.iter().enumerate() {
        let kills = block.insts.iter().filter(|inst| is_kill(inst)).count();
        firsts.push(BlockId::new(firsts[index].index() + 1 + kills));
    }
    for mut block in take(&mut function.blocks) {
        block
            .predecessors
            .iter_mut()
            .for_each(|from| *from = BlockId(firsts[from.index() + 1].0 - 1));
        block.exit.successors_mut().for_each(|next| *next = firsts[*next]);
        for mut inst in take(&mut block.insts) {
            if !is_kill(&inst) {
                block.insts.push(inst);
                continue;
            }
            let id = BlockId::new(function.blocks.len());
            function.blocks.push(Block {
                predecessors: std::mem::replace(&mut block.predecessors, smallvec![id]),
                phis: take(&mut block.phis),
                insts: take(&mut block.insts),
                exit: Exit::Kill { keep: inst.sources.remove(0), next: BlockId(id.0 + 1) },
                exit_origin: inst.origin,
                loop_depth: block.loop_depth,
            });
        }
        function.blocks.push(block);
    }
}
