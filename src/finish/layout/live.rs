//! Which scalar registers, exec among them, hold something that is needed.

use super::flow::Flow;
use crate::abi::{Interface, Role};
use crate::isa::{Format, Instruction, Opcode, Operand, Register, Unit};

/// A bit for each scalar register.
pub(super) type Scalars = u128;

pub(super) const EXEC: Scalars = 3 << Register::EXEC.0;
/// In the place of a number that names no register.
pub(super) const SCC: Scalars = 1 << 125;
/// The hardware reads these of its own accord.
const SPECIAL: Scalars = 15 << Register::FLAT_SCRATCH.0;

pub(super) fn bits(operand: Operand) -> Scalars {
    match operand {
        Operand::SCC => SCC,
        Operand::Register(Register(first @ ..128), dwords) => ((1 << dwords) - 1) << first,
        _ => 0,
    }
}

fn all_bits(operands: &[Operand]) -> Scalars {
    operands.iter().fold(0, |all, &operand| all | bits(operand))
}

pub(super) fn reads(instruction: &Instruction) -> Scalars {
    use Opcode::*;
    let info = instruction.info();
    let implicit = match (instruction.opcode, info.unit()) {
        (s_endpgm | s_setpc_b64 | s_getpc_b64 | s_barrier | s_waitcnt | s_nop, _) => 0,
        (v_readlane_b32 | v_writelane_b32, _) | (_, Unit::ScalarMemory) => 0,
        (s_cbranch_execz | s_cbranch_execnz, _) => EXEC,
        _ if info.branch => 0,
        (_, Unit::Control) => !SCC,
        (_, Unit::Scalar) if info.effect => !SCC,
        (_, Unit::Scalar) if !info.writes_exec => 0,
        _ => EXEC,
    };
    implicit | all_bits(&instruction.sources)
}

pub(super) fn writes(instruction: &Instruction) -> Scalars {
    all_bits(&instruction.defs) | if instruction.info().writes_exec { EXEC } else { 0 }
}

/// Whether nothing would miss the instruction, if these registers are live after it.
pub(super) fn is_dead(instruction: &Instruction, live: Scalars) -> bool {
    let info = instruction.info();
    (info.unit() == Unit::Scalar || info.format == Format::Vopc)
        && !info.effect
        && writes(instruction) & (live | SPECIAL) == 0
}

pub(super) fn before(instruction: &Instruction, live: Scalars) -> Scalars {
    if is_dead(instruction, live) { live } else { live & !writes(instruction) | reads(instruction) }
}

/// What is live after each block's instructions, before its branch.
pub(super) fn at_ends(flow: &Flow, interface: &Interface) -> Vec<Scalars> {
    let graph = flow.graph();
    let on_return = on_return(interface);
    let mut starts = vec![0; flow.blocks.len()];
    let mut ends = vec![0; flow.blocks.len()];
    let mut work: std::collections::BTreeSet<_> = graph.blocks().collect();
    while let Some(id) = work.pop_last() {
        let block = &flow.blocks[id];
        let ends_program =
            block.insts.last().is_some_and(|inst| inst.instruction.opcode == Opcode::s_endpgm);
        let leaving = if block.jump.is_none() && !ends_program { on_return } else { 0 };
        let tested = block.branch.as_ref().map_or(0, |branch| reads(&branch.instruction()));
        ends[id] =
            graph.successors(id).iter().fold(leaving | tested, |live, &next| live | starts[next]);
        // Nothing comes before the entry.
        if !graph.predecessors(id).is_empty() {
            let start =
                block.insts.iter().rfold(ends[id], |live, inst| before(&inst.instruction, live));
            if std::mem::replace(&mut starts[id], start) != start {
                work.extend(graph.predecessors(id));
            }
        }
    }
    ends
}

fn on_return(interface: &Interface) -> Scalars {
    let sgprs = (0..Register::FLAT_SCRATCH.0).map(Register::sgpr);
    let kept = sgprs.filter(|&register| {
        !interface.convention.is_entry() && interface.role(register) != Role::Free
    });
    kept.chain(interface.results.iter().copied())
        .fold(EXEC, |live, register| live | bits(Operand::Register(register, 1)))
}
