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
    unwritten: Unwritten,
}

/// What the lanes get that a move does not write.
enum Unwritten {
    /// It writes them all.
    Nothing,
    Undefined,
    Old(Operand),
}

fn as_move(inst: &Inst) -> Option<Move> {
    let mut dpp = inst.modifiers.dpp.filter(|_| inst.op == Op::Real(Opcode::v_mov_b32))?;
    let unwritten = match inst.sources.get(1) {
        None | Some(Operand::Const(0)) if dpp.row_mask & dpp.bank_mask == 15 => {
            dpp.bound_control = true;
            Unwritten::Nothing
        }
        None => Unwritten::Undefined,
        Some(old) => Unwritten::Old(old.clone()),
    };
    Some(Move { dpp, source: inst.sources[0].clone(), unwritten })
}

/// The move is left for the removal of unused code.
pub fn fold(function: &mut Function) {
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
        new.modifiers = new.modifiers.with_sources_swapped().into();
    }
    let (info, modifiers) = (new.info()?, *new.modifiers);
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
    let Op::Real(opcode) = new.op else { return None };
    new.modifiers.dpp = Some(shuffle.dpp);
    let gives_second = match &shuffle.unwritten {
        Unwritten::Nothing => return Some(new),
        Unwritten::Undefined if gives_any_value(opcode) => return Some(new),
        Unwritten::Undefined => {
            let is_modified = (modifiers.neg | modifiers.abs) & 1 << 1 != 0;
            (identity(opcode).is_some() || has_float_identity(opcode)) && !is_modified
        }
        Unwritten::Old(old) => *old == Operand::Const(identity(opcode)?.into()),
    };
    // The lanes that are not written keep the second source, as the operation would give them.
    new.sources.push(new.sources.get(1).filter(|_| gives_second)?.clone());
    Some(new)
}

/// Whether the first source can make the result anything, whatever the second is.
fn gives_any_value(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        v_add_u32
            | v_add_co_u32
            | v_sub_u32
            | v_sub_co_u32
            | v_subrev_u32
            | v_subrev_co_u32
            | v_xor_b32
    )
}

/// Whether some first source makes the operation give its second, unless it flushes or quiets that.
fn has_float_identity(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, v_add_f32 | v_subrev_f32 | v_mul_f32 | v_min_f32 | v_max_f32)
}

/// The first source with which the operation gives its second.
fn identity(opcode: Opcode) -> Option<u32> {
    use Opcode::*;
    match opcode {
        v_add_u32 | v_add_co_u32 | v_subrev_u32 | v_subrev_co_u32 | v_or_b32 | v_xor_b32
        | v_max_u32 => Some(0),
        v_and_b32 | v_min_u32 => Some(u32::MAX),
        v_min_i32 => Some(i32::MAX.cast_unsigned()),
        v_max_i32 => Some(i32::MIN.cast_unsigned()),
        _ => None,
    }
}
