//! Operands whose register M0 chooses.

use super::Wave;
use crate::isa::{Instruction, Opcode, Operand, Register, Unit};

/// What an index beyond the registers, or at one whose load is in flight, reads.
const GARBAGE: Operand = Operand::Constant(0xbad1_dece);
const SOURCE: u32 = 1;
const DESTINATION: u32 = 8;

/// The instruction on the registers that it really touches, if it is indexed.
///
/// An index out of range is no fault, since the IR only makes the result poison.
pub(super) fn resolve(wave: &Wave, inst: &Instruction) -> Option<Instruction> {
    use Opcode::*;
    let m0 = || wave.scalar(Operand::M0) as u32;
    let (opcode, index, operands) = match inst.opcode {
        s_movrels_b32 => (s_mov_b32, m0(), SOURCE),
        s_movrels_b64 => (s_mov_b64, m0(), SOURCE),
        s_movreld_b32 => (s_mov_b32, m0(), DESTINATION),
        s_movreld_b64 => (s_mov_b64, m0(), DESTINATION),
        v_movrels_b32 => (v_mov_b32, m0(), SOURCE),
        v_movreld_b32 => (v_mov_b32, m0(), DESTINATION),
        v_movrelsd_b32 => (v_mov_b32, m0(), SOURCE | DESTINATION),
        opcode if wave.indexes_vgprs && inst.info().unit() == Unit::Vector => {
            (opcode, m0() & 0xff, m0() >> 12)
        }
        _ => return None,
    };
    let mut resolved = Instruction { opcode, ..inst.clone() };
    if opcode != inst.opcode {
        resolved.sources.truncate(1);
    }
    let is_scalar = inst.info().unit() == Unit::Scalar;
    for (position, source) in resolved.sources.iter_mut().enumerate().take(3) {
        if operands >> position & 1 == 1 && (is_scalar || source.is_vgpr()) {
            let arrived = |&operand: &Operand| wave.check_arrived(operand).is_ok();
            *source = shifted(wave, *source, index).filter(arrived).unwrap_or(GARBAGE);
        }
    }
    let is_indexed =
        |def: &&mut Operand| operands & DESTINATION != 0 && (is_scalar || def.is_vgpr());
    if let Some(def) = resolved.defs.first_mut().filter(is_indexed) {
        *def = shifted(wave, *def, index).unwrap_or(Operand::Off);
    }
    Some(resolved)
}

fn shifted(wave: &Wave, operand: Operand, index: u32) -> Option<Operand> {
    let Operand::Register(first, dwords) = operand else { return None };
    let limit = if first.is_vgpr() { wave.vgpr_count() } else { Register::FLAT_SCRATCH.0.into() };
    let end = index.checked_add(u32::from(first.number()) + u32::from(dwords))?;
    (end <= limit).then(|| Operand::Register(first.offset(index as u16), dwords))
}
