//! Instructions on exec and other lane masks.

use crate::isa::{Info, Opcode, Register, Unit};
use crate::machine::{Inst, Op, Operand, Origin};

pub const EXEC: Operand = Operand::Fixed(Register::EXEC, 2);
pub const NO_LANES: Operand = Operand::Const(0);
pub const ALL_LANES: Operand = Operand::Const(u64::MAX);

/// An instruction with one result that matters.
pub fn compute<const N: usize>(opcode: Opcode, def: &Operand, sources: [&Operand; N], origin: Origin) -> Inst {
    let mut inst = Inst::new(opcode, [def.clone()], sources.map(Operand::clone), origin);
    inst.defs.resize(opcode.info().defs.len(), Operand::Off);
    inst
}

pub fn move_mask(def: &Operand, source: &Operand, origin: Origin) -> Inst {
    compute(Opcode::s_mov_b64, def, [source], origin)
}

pub fn copy(def: &Operand, source: &Operand, origin: Origin) -> Inst {
    Inst::new(Op::Copy, [def.clone()], [source.clone()], origin)
}

/// The table's row, unless it is a copy or a pseudo-operation.
pub fn info(inst: &Inst) -> Option<&'static Info> {
    match inst.op {
        Op::Real(opcode) => Some(opcode.info()),
        Op::Pseudo(_) | Op::Copy => None,
    }
}

pub fn writes_exec(inst: &Inst) -> bool {
    inst.defs.first() == Some(&EXEC) || info(inst).is_some_and(|info| info.writes_exec)
}

/// Whether it is arithmetic that leaves nothing behind but the temps that it defines.
pub fn is_pure(inst: &Inst) -> bool {
    let is_arithmetic = |info: &Info| {
        matches!(info.unit(), Unit::Scalar | Unit::Vector) && !info.effect && !info.writes_exec
    };
    (inst.op == Op::Copy || info(inst).is_some_and(is_arithmetic))
        && !inst.memory.has_side_effects()
        && !inst.defs.iter().any(|def| matches!(def, Operand::Fixed(..)))
}
