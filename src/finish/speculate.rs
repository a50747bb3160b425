//! Runs a short arm of a branch before the branch, which saves its jump or its mask.

use super::exec::{can_run_in_more_lanes, copy};
use crate::abi::Bank;
use crate::cost::Model;
use crate::index::BlockId;
use crate::isa::Opcode;
use crate::machine::{Block, Exit, Function, Inst, Operand};

pub fn hoist_short_arms(function: &mut Function, model: &Model) {
    let mut is_gone = vec![false; function.blocks.len()];
    // By a block that ends in a jump, its place among its target's predecessors.
    let mut edges = vec![0; function.blocks.len()];
    for block in &function.blocks {
        block.predecessors.iter().enumerate().for_each(|(edge, &from)| edges[from] = edge);
    }
    for block in (0..function.blocks.len()).map(BlockId::new) {
        let Exit::Branch { divergent, then, otherwise, .. } = function.blocks[block].exit else {
            continue;
        };
        // A divergent arm that is too short to skip runs in any case.
        let limit = if divergent {
            u32::from(model.control.worth_skipping).saturating_sub(1)
        } else {
            2 * model.cycles(Opcode::s_branch)
        };
        let arms = [(otherwise, then), (then, otherwise)].into_iter();
        let costs = arms.filter_map(|(arm, other)| {
            Some((cost(function, block, (arm, edges[arm]), other, model)?, arm))
        });
        if let Some((_, arm)) =
            costs.filter(|&(cycles, _)| cycles <= limit).min_by_key(|&(cycles, _)| cycles)
        {
            bypass(function, block, (arm, edges[arm]));
            is_gone[arm] = true;
        }
    }
    if is_gone.contains(&true) {
        remove(function, &is_gone);
    }
}

/// The cycles that the arm's work would add to `block`, if it can run there.
fn cost(
    function: &Function,
    block: BlockId,
    (arm, edge): (BlockId, usize),
    other: BlockId,
    model: &Model,
) -> Option<u32> {
    let (from, data) = (&function.blocks[block], &function.blocks[arm]);
    let Exit::Jump(join) = data.exit else { return None };
    let target = &function.blocks[join];
    let is_arm = data.predecessors.len() == 1
        && join > arm
        && join != other
        && target.predecessors.len() > 1;
    if !is_arm
        || target.loop_depth != data.loop_depth
        || !data.insts.iter().all(can_run_in_more_lanes)
    {
        return None;
    }

    let needs_move = |input: &Operand| *input != Operand::Off && !function.is_in(Bank::Vgpr, input);
    let moves =
        target.phis.iter().map(|phi| &phi.inputs[edge]).filter(|input| needs_move(input)).count()
            as u32;
    if from.loop_depth != data.loop_depth {
        // Lanes that leave a loop for a block of their own cost a mask operation in each iteration.
        let is_divergent = matches!(from.exit, Exit::Branch { divergent: true, .. });
        return (is_divergent && data.insts.is_empty() && moves <= 1).then_some(0);
    }
    let cycles = |inst: &Inst| model.cycles_of(inst.op);
    data.phis
        .is_empty()
        .then(|| data.insts.iter().map(cycles).sum::<u32>() + moves * model.default_cycles())
}

fn bypass(function: &mut Function, block: BlockId, (arm, edge): (BlockId, usize)) {
    let Block { insts, phis, exit, exit_origin, .. } = &mut function.blocks[arm];
    let Exit::Jump(join) = std::mem::replace(exit, Exit::Unreachable) else { return };
    let copies =
        phis.drain(..).map(|phi| copy(&Operand::Temps(phi.def), &phi.inputs[0], *exit_origin));
    let moved: Vec<Inst> = copies.chain(insts.drain(..)).collect();
    function.blocks[block].insts.extend(moved);
    function.blocks[block].exit.successors_mut().filter(|to| **to == arm).for_each(|to| *to = join);
    function.blocks[join].predecessors[edge] = block;
}

fn remove(function: &mut Function, is_gone: &[bool]) {
    let mut kept = 0;
    let number = |&gone: &bool| {
        kept += u32::from(!gone);
        BlockId(kept - 1)
    };
    let numbers: Vec<BlockId> = is_gone.iter().map(number).collect();
    let mut gone = is_gone.iter();
    function.blocks.retain(|_| gone.next() == Some(&false));
    for block in &mut function.blocks {
        block
            .predecessors
            .iter_mut()
            .chain(block.exit.successors_mut())
            .for_each(|it| *it = numbers[*it]);
    }
}
