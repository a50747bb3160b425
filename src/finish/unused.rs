//! Removes the instructions, phis and inputs whose results nothing needs.

use super::wave::Function;
use crate::isa::{MemoryOperation, Opcode};
use crate::machine::{Inst, Op, Operand, Temp};

pub fn remove(function: &mut Function) {
    let is_needed = needed(function);
    let any_needed = |temps: &[Temp]| temps.iter().any(|&temp| is_needed[temp]);
    function.inputs.retain(|&(temp, _)| is_needed[temp]);
    for block in &mut function.blocks {
        block.phis.retain(|phi| any_needed(&phi.def));
        for insts in [&mut block.head, &mut block.insts, &mut block.tail] {
            insts.retain(|inst| inst.defined().any(|def| is_needed[def]) || has_effect(inst));
        }
    }
}

fn has_effect(inst: &Inst) -> bool {
    let shows_none = match inst.op {
        Op::Real(Opcode::s_getpc_b64) | Op::Copy | Op::Pseudo(_) => true,
        Op::Real(opcode) => {
            let info = opcode.info();
            !info.effect
                && !info.writes_exec
                && info.memory.is_none_or(|it| it.operation == MemoryOperation::Load)
        }
    };
    !shows_none
        || inst.defs.is_empty()
        || inst.memory.has_side_effects()
        || inst.defs.iter().any(|def| matches!(def, Operand::Fixed(..)))
}

/// By temp.
fn needed(function: &Function) -> Vec<bool> {
    let mut operands: Vec<&[Operand]> = vec![&[]; function.temps.len()];
    let mut work = Vec::new();
    for block in &function.blocks {
        work.push(block.exit.operands());
        for phi in &block.phis {
            phi.def.iter().for_each(|&def| operands[def] = &phi.inputs);
        }
        for inst in block.all_insts() {
            match has_effect(inst) {
                true => work.push(&inst.sources),
                false => inst.defined().for_each(|def| operands[def] = &inst.sources),
            }
        }
    }
    let mut is_needed = vec![false; function.temps.len()];
    while let Some(sources) = work.pop() {
        for temp in sources.iter().flat_map(Operand::temps) {
            if !std::mem::replace(&mut is_needed[temp], true) {
                work.push(operands[temp]);
            }
        }
    }
    is_needed
}
