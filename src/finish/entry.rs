//! What a function does before its first instruction. The first block is never a branch's target.

use super::insertion::plain;
use crate::abi::Ending;
use crate::isa::{Instruction, Opcode, Wait};
use crate::machine::{Code, Origin};

pub fn run(code: &mut Code) {
    if let (Some(wait), Some(first)) = (wait_for_caller(code), code.blocks.first_mut()) {
        first.insts.insert(0, plain(wait, Origin::default()));
    }
}

/// A caller may leave anything in flight.
fn wait_for_caller(code: &Code) -> Option<Instruction> {
    let everything = Wait::EVERYTHING.to_simm16(code.interface.target);
    (code.interface.ending == Ending::Return)
        .then(|| Instruction::immediate(Opcode::s_waitcnt, everything))
}
