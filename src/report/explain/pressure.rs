//! How many registers hold a value that the wave will still read.

use crate::abi::Budget;
use crate::isa::{Operand, Register};
use crate::machine::{Code, CodeBlock};

type Registers = [u128; Register::COUNT / 128];

fn set(registers: &mut Registers, operands: &[Operand], live: bool) {
    for index in operands.iter().flat_map(|operand| operand.indices()) {
        registers[index / 128] =
            registers[index / 128] & !(1 << (index % 128)) | u128::from(live) << (index % 128);
    }
}

/// Goes backward through a block, and shows `visit` what is live after each instruction.
fn walk(block: &CodeBlock, mut live: Registers, mut visit: impl FnMut(&Registers)) -> Registers {
    for inst in block.insts.iter().rev() {
        visit(&live);
        set(&mut live, &inst.instruction.defs, false);
        set(&mut live, &inst.instruction.sources, true);
    }
    live
}

/// After each instruction, in the order of the code.
pub fn live_registers(code: &Code, successors: &[Vec<usize>]) -> Vec<Budget> {
    let mut results = Registers::default();
    code.interface
        .results
        .iter()
        .for_each(|&register| set(&mut results, &[Operand::Register(register, 1)], true));
    let mut live_in = vec![Registers::default(); code.blocks.len()];
    let live_out = |live_in: &[Registers], block: usize| {
        let union = |a: Registers, b: Registers| std::array::from_fn(|word| a[word] | b[word]);
        successors[block].iter().map(|&next| live_in[next]).reduce(union).unwrap_or(results)
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in code.blocks.iter().enumerate().rev() {
            let live = walk(block, live_out(&live_in, index), |_| {});
            changed |= std::mem::replace(&mut live_in[index], live) != live;
        }
    }
    let mut counts = Vec::new();
    for (index, block) in code.blocks.iter().enumerate().rev() {
        walk(block, live_out(&live_in, index), |live| {
            let numbered = live[0] & ((1 << Register::FLAT_SCRATCH.index()) - 1);
            counts.push(Budget {
                sgprs: numbered.count_ones(),
                vgprs: live[2].count_ones() + live[3].count_ones(),
            });
        });
    }
    counts.reverse();
    counts
}
