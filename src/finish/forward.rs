//! Lets the users of a plain copy read its source.

use super::wave::Function;
use crate::machine::{Dword, Inst, Op, Operand, Temp};

pub fn forward_copies(function: &mut Function) {
    let temps = &function.temps;
    let mut sources: Vec<Temp> = Vec::new();
    let copies = function
        .blocks
        .iter()
        .flat_map(|block| block.all_insts())
        .filter(|inst| inst.op == Op::Copy);
    for (def, source) in copies.flat_map(Inst::copied) {
        if let Dword::Temp(source) = source
            && temps[def].bank == temps[source].bank
            && temps[def].whole_wave == temps[source].whole_wave
        {
            sources.extend((sources.len()..temps.len()).map(Temp::new));
            sources[def] = sources[source];
        }
    }
    let forward = |operand: &mut Operand| {
        if let Operand::Temps(temps) = operand {
            temps.iter_mut().for_each(|temp| *temp = *sources.get(temp.index()).unwrap_or(temp));
        }
    };
    for block in function.blocks.iter_mut().filter(|_| !sources.is_empty()) {
        block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).for_each(forward);
        block.all_insts_mut().flat_map(|inst| &mut inst.sources).for_each(forward);
        block.exit.operands_mut().iter_mut().for_each(forward);
    }
}
