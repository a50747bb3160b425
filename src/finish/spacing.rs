//! Reorders neighbouring instructions so that useful ones stand where a hazard would need nops.

use super::hazards::{LONGEST, distance_between};
use super::insertion::is_arithmetic;
use crate::isa::{Instruction, Kind, Operand, Register, Target, Unit};
use crate::machine::{Code, CodeInst};

/// How far away an instruction to move is looked for.
const WINDOW: usize = 8;

/// Nothing moves past a wait, so the waits stay right.
pub fn run(code: &mut Code) {
    let target = code.interface.target;
    for block in &mut code.blocks {
        let insts = &mut block.insts[..];
        for consumer in 1..insts.len() {
            for _ in 0..LONGEST {
                let Some(producer) = too_near(insts, consumer, target) else { break };
                if !sink_one(insts, producer) && !raise_one(insts, consumer, target) {
                    break;
                }
            }
        }
    }
}

/// The last instruction that the one at `consumer` follows too closely.
fn too_near(insts: &[CodeInst], consumer: usize, target: Target) -> Option<usize> {
    let later = &insts[consumer].instruction;
    let is_exposed = later.modifiers.dpp.is_some()
        || later.info().unit() == Unit::VectorMemory
        || later.info().sources.iter().any(|slot| matches!(slot.kind, Kind::M0 | Kind::Vcc));
    let reach = if is_exposed { LONGEST.into() } else { 0 };
    (consumer.saturating_sub(reach)..consumer).rev().find(|&producer| {
        let needed = distance_between(&insts[producer].instruction, later, target);
        usize::from(needed) >= consumer - producer
    })
}

/// Moves an earlier instruction to just after `producer`.
fn sink_one(insts: &mut [CodeInst], producer: usize) -> bool {
    let found = (producer.saturating_sub(WINDOW)..producer).rev().find(|&index| {
        let (moved, passed) = (&insts[index], &insts[index + 1..=producer]);
        // An access only changes places with the producer: it must not start much later.
        (passed.len() == 1 || is_arithmetic(moved)) && passed.iter().all(|it| commute(moved, it))
    });
    found.inspect(|&index| insts[index..=producer].rotate_left(1)).is_some()
}

/// Moves a later instruction, which has no hazard of its own there, to just before `consumer`.
fn raise_one(insts: &mut [CodeInst], consumer: usize, target: Target) -> bool {
    let before = &insts[consumer.saturating_sub(LONGEST.into())..consumer];
    let found = (consumer + 1..insts.len().min(consumer + WINDOW)).find(|&index| {
        let moved = &insts[index];
        is_arithmetic(moved)
            && insts[consumer..index].iter().all(|passed| commute(passed, moved))
            && before
                .iter()
                .all(|it| distance_between(&it.instruction, &moved.instruction, target) == 0)
    });
    found.inspect(|&index| insts[consumer..=index].rotate_right(1)).is_some()
}

fn commute(one: &CodeInst, other: &CodeInst) -> bool {
    // The literal of a symbol counts on its distance from s_getpc_b64.
    let is_movable = |inst: &CodeInst| {
        let Instruction { sources, opcode, .. } = &inst.instruction;
        (is_arithmetic(inst) || opcode.info().memory.is_some())
            && !sources.iter().any(|source| matches!(source, Operand::Symbol(_)))
    };
    (is_arithmetic(one) || is_arithmetic(other))
        && is_movable(one)
        && is_movable(other)
        && !disturbs(&one.instruction, &other.instruction)
        && !disturbs(&other.instruction, &one.instruction)
}

fn disturbs(writer: &Instruction, other: &Instruction) -> bool {
    let is_used =
        |def: &Operand| other.defs.iter().chain(&other.sources).any(|it| it.overlaps(*def));
    let touches_flat_scratch =
        |def: &Operand| def.overlaps(Operand::Register(Register::FLAT_SCRATCH, 2));
    writer.writes_exec() || writer.defs.iter().any(|def| is_used(def) || touches_flat_scratch(def))
}
