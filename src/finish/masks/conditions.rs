//! Puts branch conditions in the form that takes the fewest mask operations.

use rustc_hash::FxHashSet;

use crate::abi::Bank;
use crate::index::BlockId;
use crate::isa::Format;
use crate::machine::{Exit, Function, Op};

/// Only a lane mask can diverge. The lanes that go first should be those in which the condition
/// holds, since `v_cmpx` and `s_and_saveexec` keep those; a comparison with no other use is inverted.
pub(super) fn normalize(function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let uses = function.use_counts();
    let mut backward = FxHashSet::default();
    for block in &mut function.blocks {
        if let Exit::Branch { condition, divergent, then, otherwise } = &mut block.exit {
            let mask = condition.temps().next().filter(|&it| function.temps[it].bank == Bank::Sgpr);
            *divergent &= mask.is_some();
            backward.extend(mask.filter(|&mask| *divergent && otherwise < then && uses[mask] == 1));
        }
    }
    let mut inverted = FxHashSet::default();
    for index in (0..function.blocks.len()).map(BlockId::new).filter(|_| !backward.is_empty()) {
        let block = &mut function.blocks[index];
        for inst in &mut block.insts {
            if let Some(inverse) =
                inst.info().filter(|it| it.format == Format::Vopc).and_then(|it| it.inverse)
            {
                let mask = inst.defined().next().filter(|mask| backward.contains(mask));
                if let Some(mask) = mask {
                    inst.op = Op::Real(inverse);
                    inverted.insert(mask);
                }
            }
        }
        if let Exit::Branch { condition, then, otherwise, .. } = &mut block.exit
            && condition.temps().any(|mask| inverted.contains(&mask))
        {
            std::mem::swap(then, otherwise);
        }
    }
}
