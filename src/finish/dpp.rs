//! Folds a DPP move into its only user, where both run in the same lanes.

use rustc_hash::FxHashMap;

use super::exec::moved;
use super::liveness::for_each_use;
use super::wave::Function;
use crate::abi::Bank;
use crate::isa::{Dpp, Format, Kind, Omod, Opcode};
use crate::machine::{Inst, Op, Operand, Temp, TempData};

/// A move between lanes.
struct Move {
    dpp: Dpp,
    source: Operand,
    /// What the lanes get that it does not write, if that matters.
    old: Option<Operand>,
}

fn as_move(inst: &Inst) -> Option<Move> {
    let mut dpp = inst.modifiers.dpp.filter(|_| inst.op == Op::Real(Opcode::v_mov_b32))?;
    let mut old = inst.sources.get(1).cloned();
    if old == Some(Operand::Const(0)) && dpp.row_mask & dpp.bank_mask == 15 {
        (dpp.bound_control, old) = (true, None);
    }
    Some(Move { dpp, source: inst.sources[0].clone(), old })
}

/// The move is left for the removal of unused code.
pub fn fold(function: &mut Function) {
    if !function
        .blocks
        .iter()
        .flat_map(|block| &block.insts)
        .any(|inst| inst.modifiers.dpp.is_some())
    {
        return;
    }
    let mut uses = vec![0u32; function.temps.len()];
    for_each_use(function, |temp, _| uses[temp] += 1);
    let mut constants = FxHashMap::<Temp, Operand>::default();
    let mut moves = FxHashMap::<Temp, Move>::default();
    for block in &mut function.blocks {
        moves.clear();
        for inst in &mut block.insts {
            let def = inst.defined().next();
            if inst.writes_exec() {
                moves.clear();
            } else if inst.modifiers.dpp.is_some() {
                if let Some(constant) =
                    inst.sources.get(1).and_then(|old| constants.get(&old.temps().next()?))
                {
                    inst.sources[1] = constant.clone();
                }
                moves.extend(def.filter(|&def| uses[def] == 1).zip(as_move(inst)));
            } else if let Some((def, bits @ Operand::Const(_))) = moved(inst) {
                constants.insert(def, bits.clone());
            } else if let Some(folded) = [0, 1].into_iter().find_map(|index| {
                let shuffle = moves.get(&inst.sources.get(index)?.temps().next()?)?;
                folded(inst, index, shuffle, &function.temps)
            }) {
                *inst = folded;
            }
        }
    }
}

/// `inst` with the move in place of its source `index`.
fn folded(inst: &Inst, index: usize, shuffle: &Move, temps: &[TempData]) -> Option<Inst> {
    let mut new = inst.clone();
    new.sources[index] = shuffle.source.clone();
    if index == 1 {
        new.op = Op::Real(inst.info()?.swapped?);
        new.sources.swap(0, 1);
        new.modifiers = new.modifiers.with_sources_swapped();
    }
    let (info, modifiers) = (new.info()?, new.modifiers);
    let is_vgpr = |source: &Operand| source.temps().any(|temp| temps[temp].bank == Bank::Vgpr);
    let fits = info.dpp
        && matches!(info.format, Format::Vop1 | Format::Vop2)
        && !(modifiers.clamp || modifiers.omod != Omod::None || modifiers.has_sdwa())
        && new.tied_source().is_none()
        && info
            .sources
            .iter()
            .zip(&new.sources)
            .all(|(slot, source)| slot.kind == Kind::Any && is_vgpr(source))
        && new.defs.iter().skip(1).all(|def| *def == Operand::Off);
    if !fits {
        return None;
    }
    if let Some(old) = &shuffle.old {
        // The lanes that are not written keep the other source, as the operation would give them.
        if *old != Operand::Const(identity(new.op)?.into()) {
            return None;
        }
        new.sources.push(new.sources[1].clone());
    }
    new.modifiers.dpp = Some(shuffle.dpp);
    Some(new)
}

/// The first source with which the operation gives its second.
fn identity(op: Op) -> Option<u32> {
    use Opcode::*;
    let Op::Real(opcode) = op else { return None };
    match opcode {
        v_add_u32 | v_add_co_u32 | v_subrev_u32 | v_subrev_co_u32 | v_or_b32 | v_xor_b32
        | v_max_u32 => Some(0),
        v_and_b32 | v_min_u32 => Some(u32::MAX),
        v_min_i32 => Some(i32::MAX.cast_unsigned()),
        v_max_i32 => Some(i32::MIN.cast_unsigned()),
        _ => None,
    }
}
