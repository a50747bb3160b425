//! What a function does before its first instruction. The first block is never a branch's target.

use super::insertion::plain;
use crate::abi::Ending;
use crate::flat::Regions;
use crate::isa::{Format, Instruction, Opcode, Operand, Wait};
use crate::machine::{Code, CodeInst, Origin};

pub fn run(code: &mut Code) {
    let prologue = [wait_for_caller(code), lift_lds_limit(code)].into_iter().flatten();
    if let Some(first) = code.blocks.first_mut() {
        first.insts.splice(..0, prologue.map(|instruction| plain(instruction, Origin::default())));
    }
}

/// A caller may leave anything in flight.
fn wait_for_caller(code: &Code) -> Option<Instruction> {
    let everything = Wait::EVERYTHING.to_simm16(code.interface.target);
    (code.interface.ending == Ending::Return)
        .then(|| Instruction::immediate(Opcode::s_waitcnt, everything))
}

/// On GFX8, M0 bounds the LDS addresses of flat accesses as it does those of DS instructions.
fn lift_lds_limit(code: &Code) -> Option<Instruction> {
    let reaches_lds = |inst: &CodeInst| {
        inst.instruction.info().format == Format::Flat
            && (inst.memory.reads | inst.memory.writes).contains(Regions::LOCAL)
    };
    let is_needed = !code.interface.target.is_gfx9()
        && code.interface.makes_flat_lds_pointers
        && code.blocks.iter().flat_map(|block| &block.insts).any(reaches_lds);
    let no_limit = Operand::Constant(u32::MAX.into());
    is_needed.then(|| Instruction::new(Opcode::s_mov_b32, &[Operand::M0], &[no_limit]))
}
