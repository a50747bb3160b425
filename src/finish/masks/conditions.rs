//! Puts branch conditions in the form that takes the fewest mask operations.

use rustc_hash::FxHashSet;

use super::route::{Edge, Route};
use crate::abi::Bank;
use crate::index::BlockId;
use crate::isa::{Format, Opcode};
use crate::machine::{Exit, Function, Inst, Op, Operand};

/// Only a lane mask can diverge.
pub(super) fn find_uniform(function: &mut Function) {
    for block in &mut function.blocks {
        if let Exit::Branch { condition, divergent, .. } = &mut block.exit {
            *divergent &= condition.temps().any(|temp| function.temps[temp].bank == Bank::Sgpr);
        }
    }
}

/// Inverts the conditions with no other use that hold on the wrong side, and says if there were any.
///
/// A condition should hold in the lanes that a mask collects, or else in those that go first, which
/// `v_cmpx` and `s_and_saveexec` keep.
pub(super) fn orient(function: &mut Function, route: &Route) -> bool {
    let mut backward = FxHashSet::default();
    for (from, block) in (0..).map(BlockId).zip(&function.blocks) {
        if let Exit::Branch { condition, divergent: true, then, otherwise } = &block.exit {
            let rank = |side, target| (!route.collects(&block.exit, Edge { from, side }), target);
            backward
                .extend(condition.temps().next().filter(|_| rank(1, otherwise) < rank(0, then)));
        }
    }
    if backward.is_empty() {
        return false;
    }
    let uses = function.use_counts();
    let mut inverted = FxHashSet::default();
    for block in &mut function.blocks {
        for inst in &mut block.insts {
            let mask = inst.defs.first().and_then(|def| def.temps().next());
            inverted.extend(mask.filter(|mask| {
                uses[*mask] == 1 && backward.contains(mask) && invert(inst).is_some()
            }));
        }
        if let Exit::Branch { condition, then, otherwise, .. } = &mut block.exit
            && condition.temps().any(|mask| inverted.contains(&mask))
        {
            std::mem::swap(then, otherwise);
        }
    }
    !inverted.is_empty()
}

fn invert(inst: &mut Inst) -> Option<()> {
    use Opcode::*;
    let Op::Real(opcode) = inst.op else { return None };
    inst.defs.iter().skip(1).all(|def| *def == Operand::Off).then_some(())?;
    let inverse = match opcode {
        s_nand_b64 => s_and_b64,
        s_nor_b64 => s_or_b64,
        s_xnor_b64 => s_xor_b64,
        s_and_b64 => s_nand_b64,
        s_or_b64 => s_nor_b64,
        s_xor_b64 => s_xnor_b64,
        s_andn2_b64 | s_orn2_b64 => {
            inst.sources.swap(0, 1);
            if opcode == s_andn2_b64 { s_orn2_b64 } else { s_andn2_b64 }
        }
        _ => opcode.info().inverse.filter(|_| opcode.info().format == Format::Vopc)?,
    };
    inst.op = Op::Real(inverse);
    Some(())
}
