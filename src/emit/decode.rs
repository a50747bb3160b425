//! Machine words as an instruction.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fields::{DPP, Fields, LITERAL, LONG_OPCODES, OFF, Parts, SDWA, SIGNATURES};
use crate::isa::{
    Dpp, Form, Format, Info, Instruction, Kind, Modifiers, Opcode, Operand, Register, Slot, Target,
    Unit, Unused, inline_value, literal_value,
};

type Candidates = SmallVec<[Opcode; 2]>;

static BY_CODE: LazyLock<FxHashMap<(Format, u16), Candidates>> = LazyLock::new(|| {
    let mut opcodes = FxHashMap::<_, Candidates>::default();
    for &opcode in Opcode::ALL {
        opcodes.entry((opcode.info().format, opcode.info().code)).or_default().push(opcode);
    }
    opcodes
});

/// The instruction at the start of `words`, and the number of its words.
///
/// Every operand in the table's row is there. So is the old value of a destination that may be
/// kept in part. The encoding does not give the length of an image's address, so that is 1.
pub fn decode(target: Target, words: &[u32]) -> Option<(Instruction, usize)> {
    let (first, second) = (*words.first()?, words.get(1).copied().unwrap_or(0));
    let (opcode, form) = identify(target, first)?;
    let info = opcode.info();
    let mut parts = implied_parts(info);
    let bits = u64::from(second) << 32 | u64::from(first);
    Fields { bits, decoding: true, target }.describe(opcode, form, &mut parts);
    if let Some(tied) = info.tied.filter(|_| parts.defs[0] != OFF) {
        parts.sources[usize::from(tied)] = parts.defs[0];
    }
    let has_literal = parts.sources.contains(&LITERAL);
    let is_short = form == Form::Native
        && !matches!(info.format, Format::Vop3 | Format::Vop3p)
        && matches!(info.unit(), Unit::Scalar | Unit::Control | Unit::Vector);
    let length = if is_short && !has_literal { 1 } else { 2 };
    let bad_control = parts.modifiers.dpp.is_some_and(|dpp| !Dpp::is_valid_control(dpp.control));
    if length > words.len() || has_literal && !is_short || bad_control {
        return None;
    }
    Some((assemble(target, opcode, &parts, second)?, length))
}

fn identify(target: Target, word: u32) -> Option<(Opcode, Form)> {
    let signature = SIGNATURES.iter().find(|signature| word & signature.mask == signature.bits)?;
    let mut fields = Fields { bits: word.into(), decoding: true, target };
    let code = fields.exchange(signature.opcode.clone(), 0) as u16;
    let short = LONG_OPCODES.iter().find(|(_, codes)| codes.contains(&code));
    let is_short = matches!(signature.format, Format::Vop1 | Format::Vop2 | Format::Vopc);
    let (key, form) = match (short, word as u16 & 511) {
        (Some((format, codes)), _) if signature.format == Format::Vop3 => {
            ((*format, code - codes.start), Form::Long)
        }
        (_, SDWA) if is_short => ((signature.format, code), Form::Sdwa),
        (_, DPP) if is_short => ((signature.format, code), Form::Dpp),
        _ => ((signature.format, code), Form::Native),
    };
    let opcode = *BY_CODE.get(&key)?.iter().find(|opcode| opcode.exists_on(target))?;
    let info = opcode.info();
    let has_form = match form {
        Form::Native => true,
        Form::Long => info.long_form,
        // GFX8 has SDWA for v_mac too, though eggcn never selects it.
        Form::Sdwa => info.sdwa || info.dpp && !target.is_gfx9(),
        Form::Dpp => info.dpp,
    };
    has_form.then_some((opcode, form))
}

/// The operands as they are if no field says otherwise.
fn implied_parts(info: &Info) -> Parts {
    let implied = |slot: Option<&Slot>| match slot.map(|slot| slot.kind) {
        Some(Kind::Scc) => Register::SCC.0,
        Some(Kind::M0) => Register::M0.0,
        Some(Kind::Vcc | Kind::Mask) => Register::VCC.0,
        Some(Kind::Literal) => LITERAL,
        _ => OFF,
    };
    Parts {
        defs: std::array::from_fn(|index| implied(info.defs.get(index))),
        sources: std::array::from_fn(|index| implied(info.sources.get(index))),
        modifiers: Modifiers::default(),
    }
}

fn assemble(target: Target, opcode: Opcode, parts: &Parts, literal: u32) -> Option<Instruction> {
    let (info, modifiers) = (opcode.info(), parts.modifiers);
    let mut instruction = Instruction::new(opcode, &[], &[]).with(modifiers);
    for (index, slot) in info.sources.iter().enumerate() {
        let needs_m0 = modifiers.gds || (info.format == Format::Ds && !target.is_gfx9());
        if slot.kind == Kind::M0 && slot.optional && !needs_m0 {
            continue;
        }
        let ty = opcode.source_type(index, &modifiers);
        let has_scalar_address = parts.sources[1] != OFF;
        let dwords = opcode.source_dwords(index, &modifiers, has_scalar_address, target);
        instruction.sources.push(match (parts.sources[index], slot.kind) {
            (OFF, _) => Operand::Off,
            (LITERAL, Kind::Scalar | Kind::Any | Kind::Literal) => {
                Operand::Constant(literal_value(literal, ty))
            }
            (code, Kind::Scalar | Kind::Any) if let Some(bits) = inline_value(code, ty) => {
                Operand::Constant(bits)
            }
            (code, kind) => registers(code, dwords.unwrap_or(1), kind)?,
        });
    }
    for (index, slot) in info.defs.iter().enumerate().filter(|&(it, _)| parts.defs[it] != OFF) {
        let dwords = opcode.def_dwords(index, &modifiers, target);
        instruction.defs.push(registers(parts.defs[index], dwords, slot.kind)?);
    }
    let keeps_some = modifiers.sdwa.unused == Unused::Preserve
        || modifiers.dpp.is_some()
        || modifiers.tfe
        || modifiers.lwe
        || info.keeps_other_half(target);
    if modifiers.lds {
        instruction.sources.push(Operand::M0);
    } else if keeps_some && info.tied.is_none() {
        instruction.sources.extend(instruction.defs.first().copied());
    }
    Some(instruction)
}

fn registers(code: u16, dwords: u8, kind: Kind) -> Option<Operand> {
    let end = usize::from(code) + usize::from(dwords);
    let is_aligned = code.is_multiple_of(dwords.next_power_of_two().min(4).into());
    let exists = match code {
        256.. => matches!(kind, Kind::Vgpr | Kind::Any) && end <= Register::COUNT,
        _ if kind == Kind::Vgpr => false,
        0..=125 => is_aligned && end <= 125,
        126..128 => is_aligned && end <= 128,
        235..=238 | 251..=253 => dwords <= 2,
        _ => false,
    };
    exists.then_some(Operand::Register(Register(code), dwords))
}
