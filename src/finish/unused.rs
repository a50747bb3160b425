//! Removes the instructions, phis and inputs whose results nothing needs.

use super::wave::Function;
use crate::isa::{MemoryOperation, Opcode};
use crate::machine::{Inst, Op, Operand, Temp};

pub fn remove(function: &mut Function) {
    let (is_needed, is_untidy) = needed(function);
    let any_needed = |temps: &[Temp]| temps.iter().any(|&temp| is_needed[temp]);
    function.inputs.retain(|&(temp, _)| is_needed[temp]);
    for (block, _) in function.blocks.iter_mut().zip(is_untidy).filter(|it| it.1) {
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

/// Says which temps are needed, and which blocks may have something to remove.
///
/// One sweep from the end settles all but what loops carry, which waits in `suspects`.
fn needed(function: &Function) -> (Vec<bool>, Vec<bool>) {
    let mut search = Search {
        is_needed: vec![false; function.temps.len()],
        suspects: vec![&[]; function.temps.len()],
        work: Vec::new(),
    };
    let mut is_untidy = vec![false; function.blocks.len()];
    for (block, is_untidy) in function.blocks.iter().zip(&mut is_untidy).rev() {
        search.need(block.exit.operands());
        for inst in block.all_insts().rev() {
            match has_effect(inst) {
                true => search.need(&inst.sources),
                false => *is_untidy |= !search.visit(inst.defined(), &inst.sources),
            }
        }
        for phi in &block.phis {
            *is_untidy |= !search.visit(phi.def.iter().copied(), &phi.inputs);
        }
    }
    (search.is_needed, is_untidy)
}

struct Search<'a> {
    is_needed: Vec<bool>,
    /// By temp: what it is made from, if it was not needed when the sweep passed.
    suspects: Vec<&'a [Operand]>,
    work: Vec<&'a [Operand]>,
}

impl<'a> Search<'a> {
    /// Says whether any of the defs is needed so far.
    fn visit(&mut self, defs: impl Iterator<Item = Temp> + Clone, sources: &'a [Operand]) -> bool {
        let is_needed = defs.clone().any(|def| self.is_needed[def]);
        match is_needed {
            true => self.need(sources),
            false => defs.for_each(|def| self.suspects[def] = sources),
        }
        is_needed
    }

    fn need(&mut self, operands: &'a [Operand]) {
        self.work.push(operands);
        while let Some(operands) = self.work.pop() {
            for temp in operands.iter().flat_map(Operand::temps) {
                if !std::mem::replace(&mut self.is_needed[temp], true) {
                    self.work.push(self.suspects[temp]);
                }
            }
        }
    }
}
