//! Which operations selection has written. Most passes are for rare ones, and need not search for them.

use rustc_hash::FxHashSet;

use crate::isa::Opcode;
use crate::machine::{Function, Op};

pub struct Census {
    ops: FxHashSet<Op>,
    pub has_dpp: bool,
}

impl Census {
    pub fn of(function: &Function) -> Self {
        let ops = FxHashSet::with_capacity_and_hasher(64, Default::default());
        let mut census = Self { ops, has_dpp: false };
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            census.ops.insert(inst.op);
            census.has_dpp |= inst.modifiers.dpp.is_some();
        }
        census
    }

    pub fn any(&self, test: impl Fn(Op) -> bool) -> bool {
        self.ops.iter().copied().any(test)
    }

    pub fn any_real(&self, test: impl Fn(Opcode) -> bool) -> bool {
        self.any(|op| matches!(op, Op::Real(opcode) if test(opcode)))
    }
}
