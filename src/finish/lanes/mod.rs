//! Expands the pseudo-operations that choose or observe the active lanes.

mod kills;
mod quads;
mod strict;

use std::mem::take;

use super::census::Census;
use super::exec::{ALL_LANES, EXEC, NO_LANES, compute, copy, move_mask};
use super::masks::Variable;
use crate::abi::{Bank, WAVE_SIZE};
use crate::flat::Pseudo;
use crate::isa::Opcode;
use crate::machine::{Function, Inst, Op, Operand, Origin};

/// The width of the lane count that `InitExecFromInput` reads.
const COUNT_BITS: u64 = 7;

/// Gives the mask of the lanes that are no helpers, if it changes.
pub fn expand(function: &mut Function, census: &Census) -> Vec<Variable> {
    // Selection follows the IR's text, where arithmetic may come first.
    function.blocks[0].insts.sort_by_key(|inst| !initializes_exec(inst));
    let live = quads::switch_modes(function, census);
    strict::switch_modes(function, census);
    strict::isolate_lane_writes(function, census);
    let has_any = census.any(is_expanded);
    for index in 0..function.blocks.len() {
        if has_any && function.blocks[index].insts.iter().any(|inst| is_expanded(inst.op)) {
            let old = take(&mut function.blocks[index].insts);
            let mut insts = Vec::with_capacity(old.len());
            old.into_iter().for_each(|inst| expand_plain(function, inst, &mut insts));
            function.blocks[index].insts = insts;
        }
    }
    if census.any(|op| matches!(op, Op::Pseudo(Pseudo::Kill | Pseudo::Demote))) {
        kills::end_blocks(function);
    }
    Vec::from_iter(live)
}

/// Whether the function sets exec on entry in a way that may enable no lane.
pub fn may_start_empty(function: &Function) -> bool {
    let may_enable_none = |inst: &Inst| {
        matches!(inst.op, Op::Pseudo(Pseudo::InitExec(0) | Pseudo::InitExecFromInput(_)))
    };
    function.blocks[0].insts.iter().any(may_enable_none)
}

/// Waits are the one pseudo-operation that is common, and they stay.
fn is_expanded(op: Op) -> bool {
    matches!(op, Op::Pseudo(pseudo) if !matches!(pseudo, Pseudo::Wait { .. }))
}

fn initializes_exec(inst: &Inst) -> bool {
    matches!(inst.op, Op::Pseudo(Pseudo::InitExec(_) | Pseudo::InitExecFromInput(_)))
}

/// Expands what is left once the modes are settled. Any helper lanes have been dealt with.
fn expand_plain(function: &mut Function, inst: Inst, insts: &mut Vec<Inst>) {
    let (Op::Pseudo(pseudo), origin) = (inst.op, inst.origin) else { return insts.push(inst) };
    let def = inst.defs.first().unwrap_or(&Operand::Off);
    let source = inst.sources.first().unwrap_or(&Operand::Off);
    let expanded = match pseudo {
        Pseudo::Wqm | Pseudo::SoftWqm | Pseudo::LaneBit => copy(def, source, origin),
        Pseudo::LiveMask | Pseudo::LiveOnEntry => copy(def, &ALL_LANES, origin),
        Pseudo::Ballot if function.is_in(Bank::Scc, source) => {
            compute(Opcode::s_cselect_b64, def, [&EXEC, &NO_LANES, source], origin)
        }
        Pseudo::Ballot => match as_mask(function, source, origin, insts) {
            ALL_LANES => move_mask(def, &EXEC, origin),
            mask => compute(Opcode::s_and_b64, def, [&EXEC, &mask], origin),
        },
        Pseudo::Kill | Pseudo::Demote => kill(as_mask(function, source, origin, insts), origin),
        Pseudo::InitExec(lanes) => return insts.extend(set_exec(function, lanes, origin)),
        Pseudo::InitExecFromInput(shift) => {
            return insts.extend(enable_lanes(function, source, shift, origin));
        }
        _ => inst,
    };
    insts.push(expanded);
}

fn kill(keep: Operand, origin: Origin) -> Inst {
    Inst::new(Op::Pseudo(Pseudo::Kill), [], [keep], origin)
}

/// A boolean as a lane mask.
fn as_mask(
    function: &mut Function,
    boolean: &Operand,
    origin: Origin,
    insts: &mut Vec<Inst>,
) -> Operand {
    if function.is_in(Bank::Scc, boolean) {
        let mask = function.new_mask();
        insts.push(compute(Opcode::s_cselect_b64, &mask, [&ALL_LANES, &NO_LANES, boolean], origin));
        return mask;
    }
    match boolean {
        _ if function.is_in(Bank::Sgpr, boolean) => boolean.clone(),
        Operand::Const(0) => NO_LANES,
        _ => ALL_LANES,
    }
}

/// A literal has only 32 bits, so other constants go through SGPRs.
fn set_exec(function: &mut Function, lanes: u64, origin: Origin) -> Vec<Inst> {
    let bits = Operand::Const(lanes);
    if lanes == u64::MAX || lanes >> 31 == 0 {
        return vec![move_mask(&EXEC, &bits, origin)];
    }
    let mask = function.new_mask();
    vec![move_mask(&mask, &bits, origin), move_mask(&EXEC, &mask, origin)]
}

/// `s_bfm_b64` takes its width modulo 64, so a full wave is a case of its own.
fn enable_lanes(function: &mut Function, input: &Operand, shift: u32, origin: Origin) -> [Inst; 4] {
    let [count, is_full] =
        [Bank::Sgpr, Bank::Scc].map(|bank| Operand::temp(function.new_temp(bank)));
    let (mask, field) = (function.new_mask(), Operand::Const(COUNT_BITS << 16 | u64::from(shift)));
    [
        compute(Opcode::s_bfe_u32, &count, [input, &field], origin),
        compute(Opcode::s_bfm_b64, &mask, [&count, &Operand::Const(0)], origin),
        compute(
            Opcode::s_cmp_eq_u32,
            &is_full,
            [&count, &Operand::Const(WAVE_SIZE.into())],
            origin,
        ),
        compute(Opcode::s_cselect_b64, &EXEC, [&ALL_LANES, &mask, &is_full], origin),
    ]
}
