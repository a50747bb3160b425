//! Divergence in the flat form.

use itertools::Itertools;

use super::{Problem, Rule, Solution};
use crate::abi::Bank;
use crate::flat::{
    AccessKind, Def, Effect, EffectKind, Exit, Function, Native, Pseudo, Regions, Value,
};
use crate::graph::{Dominators, LoopId, Loops};
use crate::index::BlockId;
use crate::isa::{self, ImageOperation, Kind, MemoryOperation};
use crate::semantics::{Op, Space};

/// Which values and branches of a flat function may differ between lanes.
#[derive(Clone, Debug)]
pub struct Divergence {
    solution: Solution,
    homes: Vec<BlockId>,
}

impl Divergence {
    pub fn of(function: &Function) -> Self {
        let graph = function.graph();
        let homes = function.earliest_blocks(&Dominators::of(&graph));
        let mut problem = Problem::default();
        for (data, &home) in function.values.iter().zip(&homes) {
            let (rule, operands): (_, &[Value]) = match &data.def {
                Def::Const(_) | Def::Undef => (Rule::Uniform, &[]),
                &Def::Input(input) => match function.interface.inputs[input as usize].bank {
                    Bank::Vgpr => (Rule::Divergent, &[]),
                    _ => (Rule::Uniform, &[]),
                },
                Def::Pure { op, operands, .. } => (pure_rule(*op), operands),
                Def::Phi { inputs, .. } if inputs.iter().all_equal() => (Rule::Operands, inputs),
                Def::Phi { inputs, .. } => (Rule::Phi, inputs),
                &Def::Result(id) => {
                    (effect_rule(&function.effects[id]), &function.effects[id].operands)
                }
            };
            problem.add(rule, home, operands.iter().map(|operand| operand.0));
        }
        for block in function.block_ids() {
            if let Exit::Branch { condition, .. } = function.blocks[block].exit {
                problem.add(Rule::Branch, block, [condition.0]);
            }
        }
        Self { solution: problem.solve(&graph), homes }
    }

    /// Whether the value may differ between lanes where it is made. Once loops are closed by
    /// phis, that holds for every use.
    pub fn is_divergent(&self, value: Value) -> bool {
        self.solution.nodes[value]
    }

    /// Whether the lanes in `block` may leave it by different edges.
    pub fn is_divergent_branch(&self, block: BlockId) -> bool {
        self.solution.branches[block]
    }

    /// Whether lanes may leave the loop in different iterations.
    pub fn is_divergent_loop(&self, id: LoopId) -> bool {
        self.solution.divergent_loops[id]
    }

    /// The outermost divergent loop that holds `from` and not `to`.
    pub fn loop_left(&self, from: BlockId, to: BlockId) -> Option<LoopId> {
        self.loops().left_by(from, to).filter(|&id| self.is_divergent_loop(id)).last()
    }

    pub fn loops(&self) -> &Loops {
        &self.solution.loops
    }

    /// The first block in which the value can be had.
    pub fn home(&self, value: Value) -> BlockId {
        self.homes[value]
    }
}

fn pure_rule(op: Op) -> Rule {
    match op {
        _ if op.depends_on_lane() => Rule::Divergent,
        Op::Machine(opcode, _) if opcode.info().interpolation => Rule::Divergent,
        _ => Rule::Operands,
    }
}

fn effect_rule(effect: &Effect) -> Rule {
    match &effect.kind {
        EffectKind::Access(access) if access.kind == AccessKind::Atomic => Rule::Divergent,
        // One address names different bytes in each lane's private memory.
        EffectKind::Access(access) if access.space == Space::Swizzled => Rule::Divergent,
        EffectKind::Access(_) if effect.memory.reads.contains(Regions::PRIVATE) => Rule::Divergent,
        EffectKind::Access(_) => Rule::Operands,
        EffectKind::Native(native) => native_rule(native),
        EffectKind::Pseudo(pseudo) => match pseudo {
            Pseudo::Wqm | Pseudo::SoftWqm | Pseudo::StrictWwm | Pseudo::StrictWqm => Rule::Operands,
            Pseudo::LiveMask | Pseudo::LiveOnEntry | Pseudo::SetInactive | Pseudo::LaneBit => {
                Rule::Divergent
            }
            _ => Rule::Uniform,
        },
    }
}

fn native_rule(native: &Native) -> Rule {
    let info = native.opcode.info();
    let reads_image =
        info.image.is_some_and(|it| !matches!(it.operation, ImageOperation::Atomic(_)));
    let loads = info.memory.is_some_and(|memory| {
        memory.operation == MemoryOperation::Load
            && !matches!(memory.space, isa::Space::Flat | isa::Space::Scratch)
    });
    match info.defs.first().map(|slot| slot.kind) {
        _ if reads_image || loads || native.opcode.moves_relative() => Rule::Operands,
        Some(Kind::Sgpr) => Rule::Uniform,
        _ => Rule::Divergent,
    }
}
