//! Makes constants again where they are used, if very many would be kept across many blocks.
//!
//! They would all be spilled in the end, but only after liveness had followed each of them.

use std::mem::take;

use itertools::Itertools;

use crate::abi::Bank;
use crate::isa::{Modifiers, Opcode};
use crate::machine::{Function, Inst, Op, Operand, Temp};

/// A use so many blocks after the definition is far from it.
const FAR: usize = 64;
/// More constants than this do not fit in any budget of registers.
const MOST_KEPT: usize = 512;

/// For each temp that is part of a constant, the block and the instruction that make it.
struct Constants(Vec<Option<(usize, Box<Inst>)>>);

impl Constants {
    fn of(function: &Function) -> Self {
        let mut constants = vec![None; function.temps.len()];
        for (home, block) in function.blocks.iter().enumerate() {
            for inst in block.insts.iter().filter(|inst| makes_constant(function, inst)) {
                inst.defined().for_each(|temp| constants[temp] = Some((home, inst.clone().into())));
            }
        }
        Self(constants)
    }

    /// What makes `temp`, if it is a constant that is far from `block`.
    fn far_from(&self, block: usize, temp: Temp) -> Option<&Inst> {
        let (home, inst) = self.0.get(temp.index())?.as_ref()?;
        (block > home + FAR).then_some(inst)
    }

    fn count_far(&self, function: &Function) -> usize {
        let uses = function.blocks.iter().enumerate().flat_map(|(index, block)| {
            let used = block.insts.iter().flat_map(Inst::used);
            used.filter(move |&temp| self.far_from(index, temp).is_some())
        });
        uses.unique().count()
    }
}

fn makes_constant(function: &Function, inst: &Inst) -> bool {
    use Opcode::{s_mov_b32, s_mov_b64, v_mov_b32};
    matches!(inst.op, Op::Copy | Op::Real(s_mov_b32 | s_mov_b64 | v_mov_b32))
        && *inst.modifiers == Modifiers::NONE
        && matches!(inst.sources[..], [Operand::Const(_)])
        && !function.is_in(Bank::Scc, &inst.defs[0])
}

pub fn remake_far_ones(function: &mut Function) {
    if function.blocks.len() <= FAR {
        return;
    }
    let constants = Constants::of(function);
    if constants.count_far(function) <= MOST_KEPT {
        return;
    }
    for block in 0..function.blocks.len() {
        let is_far = |temp| constants.far_from(block, temp).is_some();
        if !function.blocks[block].insts.iter().flat_map(Inst::used).any(is_far) {
            continue;
        }
        for mut inst in take(&mut function.blocks[block].insts) {
            loop {
                let far = inst.used().find_map(|temp| constants.far_from(block, temp));
                let Some(mut copy) = far.cloned() else { break };
                for old in copy.defined().collect_vec() {
                    let new = function.temps[old].add_to(&mut function.temps);
                    rename(copy.defs.iter_mut().chain(&mut inst.sources), old, new);
                }
                function.blocks[block].insts.push(copy);
            }
            function.blocks[block].insts.push(inst);
        }
    }
}

fn rename<'a>(operands: impl Iterator<Item = &'a mut Operand>, old: Temp, new: Temp) {
    for operand in operands {
        if let Operand::Temps(temps) = operand {
            temps.iter_mut().filter(|temp| **temp == old).for_each(|temp| *temp = new);
        }
    }
}
