//! Shorter encodings that depend on which registers an instruction was given.

use crate::isa::Opcode::*;
use crate::isa::{self, Format, Instruction, Modifiers, Opcode, Operand, Target, Type};
use crate::machine::CodeInst;

/// Relies on SCC not being live from one block into another.
pub fn shrink(insts: &mut [CodeInst], target: Target) {
    let mut is_scc_live = false;
    for instruction in insts.iter_mut().rev().map(|inst| &mut inst.instruction) {
        let shorter = match instruction.info().format {
            Format::Sop1 | Format::Vop1 => constant(instruction, is_scc_live),
            Format::Sop2 => accumulating_scalar(instruction, is_scc_live),
            Format::Sopc => comparing_immediate(instruction),
            Format::Vop2 | Format::Vopc | Format::Vop3 => short_vector(instruction, target),
            _ => None,
        };
        if let Some(shorter) = shorter {
            *instruction = shorter;
        }
        is_scc_live &= !instruction.defs.contains(&Operand::SCC);
        is_scc_live |= instruction.sources.contains(&Operand::SCC);
    }
}

fn literal(operand: Operand) -> Option<u32> {
    match operand {
        Operand::Constant(bits) if !isa::is_inline(bits, Type::B32) => Some(bits as u32),
        _ => None,
    }
}

fn signed_immediate(bits: u32) -> Option<Modifiers> {
    i16::try_from(bits as i32).ok().map(|value| Modifiers::immediate(value as u16))
}

/// A move of a literal that one word can make.
fn constant(instruction: &Instruction, is_scc_live: bool) -> Option<Instruction> {
    let (&[def], &[source]) = (&instruction.defs[..], &instruction.sources[..]) else {
        return None;
    };
    let bits = literal(source).filter(|_| *instruction.modifiers == Modifiers::NONE)?;
    let inline = |bits: u32| {
        isa::is_inline(bits.into(), Type::B32).then_some(Operand::Constant(bits.into()))
    };
    let unary =
        |opcode, defs: &[Operand], bits| Some(Instruction::new(opcode, defs, &[inline(bits)?]));
    let field = || {
        let (width, shift) = (bits.count_ones(), bits.trailing_zeros());
        let sources = [inline(width)?, inline(shift)?];
        (width + shift + bits.leading_zeros() == 32)
            .then(|| Instruction::new(s_bfm_b32, &[def], &sources))
    };
    match instruction.opcode {
        v_mov_b32 => unary(v_bfrev_b32, &[def], bits.reverse_bits())
            .or_else(|| unary(v_not_b32, &[def], !bits)),
        s_mov_b32 => signed_immediate(bits)
            .map(|immediate| Instruction::new(s_movk_i32, &[def], &[]).with(immediate))
            .or_else(|| unary(s_brev_b32, &[def], bits.reverse_bits()))
            .or_else(field)
            .or_else(|| unary(s_not_b32, &[def, Operand::SCC], !bits).filter(|_| !is_scc_live)),
        _ => None,
    }
}

fn accumulating_scalar(instruction: &Instruction, is_scc_live: bool) -> Option<Instruction> {
    let opcode = match instruction.opcode {
        s_add_i32 => s_addk_i32,
        s_add_u32 if !is_scc_live => s_addk_i32,
        s_mul_i32 => s_mulk_i32,
        _ => return None,
    };
    let def = instruction.defs[0];
    let other =
        instruction.sources[1 - instruction.sources.iter().position(|&source| source == def)?];
    Some(
        Instruction::new(opcode, &instruction.defs, &[def])
            .with(signed_immediate(literal(other)?)?),
    )
}

fn comparing_immediate(instruction: &Instruction) -> Option<Instruction> {
    const IMMEDIATE_FORMS: [Opcode; 12] = [
        s_cmpk_eq_i32,
        s_cmpk_lg_i32,
        s_cmpk_gt_i32,
        s_cmpk_ge_i32,
        s_cmpk_lt_i32,
        s_cmpk_le_i32,
        s_cmpk_eq_u32,
        s_cmpk_lg_u32,
        s_cmpk_gt_u32,
        s_cmpk_ge_u32,
        s_cmpk_lt_u32,
        s_cmpk_le_u32,
    ];
    let (opcode, register, bits) = match instruction.sources[..] {
        [register @ Operand::Register(_, 1), constant] => {
            (instruction.opcode, register, literal(constant)?)
        }
        [constant, register @ Operand::Register(_, 1)] => {
            (instruction.info().swapped?, register, literal(constant)?)
        }
        _ => return None,
    };
    let condition = opcode.info().condition.filter(|_| register != Operand::SCC)?;
    IMMEDIATE_FORMS.into_iter().find_map(|form| {
        let tested = form.info().condition?;
        let is_equality = condition.less == condition.greater;
        let signed = if is_equality { tested.signed } else { condition.signed };
        let immediate = if signed {
            signed_immediate(bits)?
        } else {
            Modifiers::immediate(bits.try_into().ok()?)
        };
        (tested == isa::Condition { signed, ..condition })
            .then(|| Instruction::new(form, &instruction.defs, &[register]).with(immediate))
    })
}

/// A 32-bit form, by adding to the destination or by exchanging the sources.
fn short_vector(instruction: &Instruction, target: Target) -> Option<Instruction> {
    let accumulates = instruction.sources.get(2) == instruction.defs.first();
    let opcode = match instruction.opcode {
        v_mad_f32 if accumulates => v_mac_f32,
        v_fma_f32 if accumulates => v_fmac_f32,
        // On GFX9 the two differ in what they do to the high half.
        v_mad_legacy_f16 if accumulates && !target.is_gfx9() => v_mac_f16,
        opcode if opcode.info().format == Format::Vop3 => return None,
        _ if instruction.sources.get(1)?.is_vgpr() => return None,
        opcode => opcode,
    };
    let mut shorter = Instruction { opcode, ..instruction.clone() };
    if !shorter.sources[1].is_vgpr() {
        shorter.opcode = opcode.info().swapped?;
        shorter.sources.swap(0, 1);
        shorter.modifiers = shorter.modifiers.with_sources_swapped().into();
    }
    (shorter.encoding(target)?.size == 4).then_some(shorter)
}

#[cfg(test)]
mod tests {
    use super::*;

    const S0: Operand = Operand::sgpr(0, 1);

    #[test]
    fn a_constant_spares_a_live_scc() {
        let made_by = |bits: u32, is_scc_live| {
            let instruction = Instruction::new(s_mov_b32, &[S0], &[Operand::Constant(bits.into())]);
            constant(&instruction, is_scc_live).map(|it| it.opcode)
        };
        assert_eq!(made_by(0xffff_8000, true), Some(s_movk_i32));
        assert_eq!(made_by(0x8000_0000, true), Some(s_brev_b32));
        assert_eq!(made_by(0x00ff_0000, true), Some(s_bfm_b32));
        assert_eq!(made_by(!0x3f80_0000, false), Some(s_not_b32));
        assert_eq!(made_by(!0x3f80_0000, true), None);
    }

    #[test]
    fn an_immediate_is_extended_as_the_comparison_needs() {
        let compared_by = |opcode, bits: u32| {
            let sources = [S0, Operand::Constant(bits.into())];
            comparing_immediate(&Instruction::new(opcode, &[Operand::SCC], &sources))
                .map(|it| it.opcode)
        };
        assert_eq!(compared_by(s_cmp_lt_u32, 0xffff), Some(s_cmpk_lt_u32));
        assert_eq!(compared_by(s_cmp_lt_i32, 0xffff), None);
        assert_eq!(compared_by(s_cmp_lt_u32, 0xffff_8000), None);
        assert_eq!(compared_by(s_cmp_eq_u32, 0xffff_8000), Some(s_cmpk_eq_i32));
    }

    #[test]
    fn an_unsigned_sum_keeps_a_carry_that_is_read() {
        let sum = Instruction::new(s_add_u32, &[S0, Operand::SCC], &[Operand::Constant(999), S0]);
        assert_eq!(accumulating_scalar(&sum, false).map(|it| it.opcode), Some(s_addk_i32));
        assert_eq!(accumulating_scalar(&sum, true), None);
    }
}
