//! Gives relative moves their final form. Until now they name every register that they may touch.

use super::census::Census;
use super::insertion::plain;
use crate::isa::Opcode::*;
use crate::isa::{Instruction, Modifiers, Opcode, Operand};
use crate::machine::{Code, CodeInst};

/// The operand that GFX9's index mode applies to, as a bit of the mode, which M0 keeps from bit 12 on.
const FIRST_SOURCE: u16 = 0;
const DESTINATION: u16 = 3;
const MODE_IN_M0: u16 = 12;
/// In instructions.
const FURTHEST_LOOK: usize = 256;

pub fn run(code: &mut Code, census: &Census) {
    if !census.any_real(Opcode::moves_relative) {
        return;
    }
    let mut insts = code.blocks.iter().flat_map(|block| &block.insts);
    let has_other_readers = insts.any(|inst| reads_whole_m0(&inst.instruction));
    for block in &mut code.blocks {
        let old = std::mem::take(&mut block.insts);
        let mut rest = &old[..];
        for run in old.chunk_by(|a, b| a.instruction.opcode == b.instruction.opcode) {
            rest = &rest[run.len()..];
            if !run[0].instruction.opcode.moves_relative() {
                block.insts.extend_from_slice(run);
                continue;
            }
            let mut moves = run.iter().map(|inst| narrowed(&inst.instruction)).collect();
            if code.interface.target.is_gfx9() {
                moves = in_index_mode(moves, has_other_readers && may_read_whole_m0(rest));
            }
            block.insts.extend(moves.into_iter().map(|it| plain(it, run[0].origin)));
        }
    }
}

fn narrowed(relative: &Instruction) -> Instruction {
    let first =
        |operand: Operand| operand.register().map_or(operand, |it| Operand::Register(it, 1));
    let sources = [first(relative.sources[0]), Operand::M0];
    Instruction::new(relative.opcode, &[first(relative.defs[0])], &sources)
}

/// GFX9 has no relative move, but a mode. The instruction that ends it also keeps a write of M0
/// apart from any reader.
fn in_index_mode(moves: Vec<Instruction>, restores_m0: bool) -> Vec<Instruction> {
    let bit = if moves[0].opcode == v_movrels_b32 { FIRST_SOURCE } else { DESTINATION };
    let (m0, mode_bit) = (Operand::M0, Operand::Constant((MODE_IN_M0 + bit).into()));
    let start = Instruction::new(s_set_gpr_idx_on, &[m0], &[m0, m0]);
    let mut all = vec![start.with(Modifiers::immediate(1 << bit))];
    all.extend(moves.iter().map(|it| Instruction::new(v_mov_b32, &it.defs, &it.sources[..1])));
    all.extend(restores_m0.then(|| Instruction::new(s_bitset0_b32, &[m0], &[mode_bit, m0])));
    all.push(Instruction::immediate(s_set_gpr_idx_off, 0));
    all
}

/// Whether it reads M0 other than as an index, of which GFX9 takes the low byte.
fn reads_whole_m0(instruction: &Instruction) -> bool {
    let count = if instruction.opcode.moves_relative() { 1 } else { instruction.sources.len() };
    instruction.sources[..count].contains(&Operand::M0)
}

/// Whether something may read M0 as it is before `rest`.
fn may_read_whole_m0(rest: &[CodeInst]) -> bool {
    for CodeInst { instruction, target, .. } in rest.iter().take(FURTHEST_LOOK) {
        if target.is_some() || reads_whole_m0(instruction) {
            return true;
        }
        if instruction.defs.contains(&Operand::M0) || !instruction.opcode.falls_through() {
            return false;
        }
    }
    true
}
