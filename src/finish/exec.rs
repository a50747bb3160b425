//! Instructions on exec and other lane masks.

use rustc_hash::FxHashSet;

use crate::isa::{Info, Modifiers, Opcode, Register, Unit};
use crate::machine::{Inst, Op, Operand, Origin, Temp};

pub const EXEC: Operand = Operand::Fixed(Register::EXEC, 2);
pub const NO_LANES: Operand = Operand::Const(0);
pub const ALL_LANES: Operand = Operand::Const(u64::MAX);

/// An instruction with one result that matters.
pub fn compute<const N: usize>(
    opcode: Opcode,
    def: &Operand,
    sources: [&Operand; N],
    origin: Origin,
) -> Inst {
    let mut inst = Inst::new(opcode, [def.clone()], sources.map(Operand::clone), origin);
    inst.defs.resize(opcode.info().defs.len(), Operand::Off);
    inst
}

pub fn move_mask(def: &Operand, source: &Operand, origin: Origin) -> Inst {
    compute(Opcode::s_mov_b64, def, [source], Origin { choice: None, ..origin })
}

pub fn copy(def: &Operand, source: &Operand, origin: Origin) -> Inst {
    Inst::new(Op::Copy, [def.clone()], [source.clone()], origin)
}

/// The result and the source of a plain move to a VGPR.
pub fn moved(inst: &Inst) -> Option<(Temp, &Operand)> {
    match (inst.op, &inst.sources[..]) {
        (Op::Copy | Op::Real(Opcode::v_mov_b32), [source])
            if *inst.modifiers == Modifiers::NONE =>
        {
            Some((inst.defined().next()?, source))
        }
        _ => None,
    }
}

/// Whether it is arithmetic that leaves nothing behind but the temps that it defines.
fn is_pure(inst: &Inst) -> bool {
    let is_arithmetic = |info: &Info| {
        matches!(info.unit(), Unit::Scalar | Unit::Vector) && !info.effect && !info.writes_exec
    };
    (inst.op == Op::Copy || inst.info().is_some_and(is_arithmetic))
        && !inst.memory.has_side_effects()
        && !inst.defs.iter().any(|def| matches!(def, Operand::Fixed(..)))
}

/// Whether it is arithmetic that does not look at the other lanes.
pub fn can_run_in_more_lanes(inst: &Inst) -> bool {
    use Opcode::{v_readfirstlane_b32, v_readlane_b32, v_writelane_b32};
    is_pure(inst)
        && inst.modifiers.dpp.is_none()
        && !inst.sources.iter().any(|source| matches!(source, Operand::Fixed(..)))
        && !matches!(inst.op, Op::Real(v_readfirstlane_b32 | v_readlane_b32 | v_writelane_b32))
}

/// Instructions that run under the same mask.
pub enum Run<Key> {
    Plain(Inst),
    Group(Key, Vec<Inst>),
}

/// Groups the neighbouring instructions that have equal keys and that `may_join` those before.
/// Arithmetic between them moves ahead of the group.
pub fn runs<Key: PartialEq>(
    insts: Vec<Inst>,
    key: impl Fn(&Inst) -> Option<Key>,
    may_join: impl Fn(&[Inst], &Inst) -> bool,
) -> Vec<Run<Key>> {
    let mut runs = Vec::with_capacity(insts.len());
    let mut open: Option<(Key, Vec<Inst>)> = None;
    let mut results = FxHashSet::<Temp>::default();
    for inst in insts {
        let key = key(&inst);
        let goes_on = open.as_ref().is_some_and(|(shared, group)| match &key {
            Some(key) => key == shared && may_join(group, &inst),
            None => is_pure(&inst) && !inst.used().any(|temp| results.contains(&temp)),
        });
        if let Some((key, group)) = open.take_if(|_| !goes_on) {
            runs.push(Run::Group(key, group));
            results.clear();
        }
        match key {
            Some(key) => {
                results.extend(inst.defined());
                open.get_or_insert((key, Vec::new())).1.push(inst);
            }
            None => runs.push(Run::Plain(inst)),
        }
    }
    runs.extend(open.map(|(key, group)| Run::Group(key, group)));
    runs
}
