//! What an instruction demands of its registers.

use crate::isa::{self, Feature, Format, Kind, Opcode, Register, Target, Type, Unit};
use crate::machine::{Inst, Op, Operand};

/// The register that an operand of this kind must be in.
pub fn register_for(kind: Option<Kind>, needs_vcc: bool) -> Option<Register> {
    match kind? {
        Kind::M0 => Some(Register::M0),
        Kind::Vcc => Some(Register::VCC),
        Kind::Mask if needs_vcc => Some(Register::VCC),
        _ => None,
    }
}

/// `v_writelane_b32` can have both its value and its lane in registers only with the lane in M0.
pub fn lane_select(inst: &Inst, source: usize) -> Option<Register> {
    match (inst.op, source, &inst.sources[..]) {
        (
            Op::Real(Opcode::v_writelane_b32),
            1,
            [value @ Operand::Temps(_), lane @ Operand::Temps(_), ..],
        ) => (value != lane).then_some(Register::M0),
        _ => None,
    }
}

/// Whether the instruction has no encoding with its lane masks anywhere but in VCC.
pub fn needs_vcc(inst: &Inst, target: Target) -> bool {
    let Op::Real(opcode) = inst.op else { return false };
    let info = opcode.info();
    let has_literal = || {
        inst.sources.iter().enumerate().any(|(index, source)| {
            let ty = opcode.source_type(index, &inst.modifiers);
            matches!(*source, Operand::Const(bits) if !isa::is_inline(bits, ty))
        })
    };
    let short_only = || match info.format {
        Format::Vopc if target.is_gfx9() => false,
        _ => inst.modifiers.has_sdwa() || inst.modifiers.dpp.is_some(),
    };
    matches!(info.format, Format::Vop2 | Format::Vopc)
        && info.defs.iter().chain(info.sources.iter()).any(|slot| slot.kind == Kind::Mask)
        && (has_literal() || short_only())
}

/// The operands that have to be in VCC.
pub fn requires_vcc(inst: &Inst, target: Target) -> impl Iterator<Item = &Operand> {
    let needs_vcc = needs_vcc(inst, target);
    let defs = inst.defs.iter().enumerate().map(|(index, def)| (def, inst.def_kind(index)));
    let sources = inst.sources.iter().enumerate().map(|(index, it)| (it, inst.source_kind(index)));
    let is_in_vcc = move |kind| register_for(kind, needs_vcc) == Some(Register::VCC);
    sources.chain(defs).filter(move |&(_, kind)| is_in_vcc(kind)).map(|(operand, _)| operand)
}

/// Whether the results must not overlap the sources.
pub fn clobbers_early(inst: &Inst, target: Target) -> bool {
    // A wide scalar load may have written part of its result when it is replayed.
    let replayed = || {
        inst.unit() == Some(Unit::ScalarMemory)
            && def_width(inst, 0) > 1
            && target.has(Feature::Xnack)
    };
    inst.info().is_some_and(|info| info.clobbers_early_on(target) || replayed())
}

/// How many allocated registers a def takes, also if nothing reads it.
pub fn def_width(inst: &Inst, index: usize) -> usize {
    let slot = inst.info().and_then(|info| info.defs.get(index));
    let tied = inst.tied_source().filter(|_| index == 0).map(|tied| &inst.sources[tied]);
    match (&inst.defs[index], slot, tied) {
        (Operand::Temps(temps), ..) | (Operand::Off, _, Some(Operand::Temps(temps))) => temps.len(),
        (Operand::Off, Some(slot), _) if slot.kind != Kind::Scc => match slot.ty {
            Type::Variable => 4,
            ty => ty.dwords().into(),
        },
        _ => 0,
    }
}

/// Whether the instruction has a shorter form that adds to its destination.
pub fn can_accumulate(inst: &Inst) -> bool {
    matches!(inst.op, Op::Real(Opcode::v_mad_f32 | Opcode::v_mad_legacy_f16 | Opcode::v_fma_f32))
}
