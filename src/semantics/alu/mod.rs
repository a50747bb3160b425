//! The meanings of the scalar and vector ALU instructions, with their modifiers.

mod division;
mod float;
mod scalar;
mod vector;

pub(super) use self::float::approximation;
use super::modifier::*;
use super::{Domain, Float, Machine, Variant};
use crate::isa::{Clamp, Condition, Info, Kind, Modifiers, Opcode, Select, Type, Unit, Unused};

/// What an instruction writes in one lane. A lane mask or SCC is one bit.
#[derive(Clone, Copy, Debug)]
pub struct Outputs<D> {
    /// The first def: whole registers, or a comparison's bit.
    pub value: D,
    /// The second def, if there is one.
    pub flag: D,
}

impl<D: Domain> Outputs<D> {
    #[inline]
    fn plain(value: D) -> Self {
        Self { value, flag: D::truth(false) }
    }
}

/// Whether [`execute`] takes this instruction: all of the two ALUs that stay within a lane.
pub fn computes(opcode: Opcode) -> bool {
    use Opcode::*;
    let info = opcode.info();
    matches!(info.unit(), Unit::Scalar | Unit::Vector)
        && !(info.effect || info.interpolation)
        && !matches!(opcode, v_nop | v_readlane_b32 | v_readfirstlane_b32 | v_writelane_b32)
}

/// Runs an instruction that this module [`computes`], with every modifier but DPP.
///
/// `sources` are the whole registers or constants of the table's row; for a lane mask or SCC, the
/// lane's bit. `old` is the destination's value, which matters only where a part of it is kept, and
/// `lane` is the lane's number. For a scalar instruction that sets EXEC, `old` is EXEC and the
/// value is the new EXEC.
#[inline]
pub fn execute<D: Domain>(
    opcode: Opcode,
    modifiers: &Modifiers,
    sources: &[D],
    old: D,
    lane: D,
    machine: Machine,
) -> Outputs<D> {
    let info = opcode.info();
    let mut operands = [lane; 4];
    for (index, (operand, &source)) in
        operands.iter_mut().zip(sources).enumerate().take(info.sources.len())
    {
        *operand = read(info, modifiers, index, source, machine);
    }
    if info.unit() == Unit::Scalar {
        let immediate = D::constant(16, modifiers.simm16.into());
        return scalar::compute(opcode, padded(&operands), immediate, old);
    }
    let mut outputs = compute_vector(opcode, operands, modifiers.clamp, lane, machine);
    if info.omod {
        outputs.value = machine.omod(outputs.value, modifiers.omod);
    }
    outputs.value = clamp_float(info, modifiers.clamp, outputs.value, machine);
    outputs.value = write(opcode, modifiers, outputs.value, old, machine);
    outputs
}

/// An instruction as a pure operation, on operands that modifiers have already acted on.
pub(super) fn evaluate<D: Domain>(
    opcode: Opcode,
    variant: Variant,
    operands: &[D],
    machine: Machine,
) -> D {
    let info = opcode.info();
    let outputs = if info.unit() == Unit::Scalar {
        scalar::compute(opcode, padded(operands), D::constant(16, 0), operands[0])
    } else {
        let counts_lanes =
            matches!(opcode, Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32);
        let lane = if counts_lanes { D::garbage(6) } else { operands[0] };
        compute_vector(opcode, padded(operands), variant.clamp, lane, machine)
    };
    if variant.flag {
        outputs.flag
    } else {
        clamp_float(info, variant.clamp, outputs.value, machine)
    }
}

/// The operands, with the last repeated so that one pattern binds them for every operation.
#[inline]
pub(super) fn padded<D: Copy, const COUNT: usize>(operands: &[D]) -> [D; COUNT] {
    std::array::from_fn(|index| operands[index.min(operands.len() - 1)])
}

#[inline]
fn read<D: Domain>(
    info: &Info,
    modifiers: &Modifiers,
    index: usize,
    source: D,
    machine: Machine,
) -> D {
    let slot = info.sources[index];
    let has = |bits: u8| bits >> index & 1 != 0;
    let choice = |bits: u8| D::truth(has(bits));
    let half = || read_part(source.resize(32), choice(modifiers.op_sel), 16, false, 16);
    let select = modifiers.sdwa.sources.get(index).copied().unwrap_or_default();
    let value = match slot.ty {
        _ if matches!(slot.kind, Kind::Mask | Kind::Vcc | Kind::Scc) => return source.trunc(1),
        Type::PackedB16 | Type::PackedF16 => {
            let halves =
                choose_halves(source, choice(modifiers.op_sel), choice(modifiers.op_sel_hi));
            return negate_halves(halves, choice(modifiers.neg), choice(modifiers.neg_hi));
        }
        Type::Mixed if has(modifiers.op_sel_hi) => mix(half(), machine),
        ty if select != Select::Dword => {
            let (part, bits) = sdwa_part(select);
            read_part(source.resize(32), part, bits, has(modifiers.sdwa.sign_extend), ty.bits())
        }
        Type::B16 | Type::F16 if has(modifiers.op_sel) => half(),
        ty => source.resize(ty.bits()),
    };
    let value = if has(modifiers.abs) { value.fabs() } else { value };
    if has(modifiers.neg) { value.fneg() } else { value }
}

/// The index and the width of a byte or half.
#[inline]
fn sdwa_part<D: Domain>(select: Select) -> (D, u32) {
    let (low, bits) = select.field();
    (D::constant(2, (low / bits).into()), bits)
}

/// The whole destination after an instruction has made `value`.
#[inline]
fn write<D: Domain>(
    opcode: Opcode,
    modifiers: &Modifiers,
    value: D,
    old: D,
    machine: Machine,
) -> D {
    let (select, zero) = (modifiers.sdwa.destination, D::constant(32, 0));
    if select != Select::Dword && value.width() > 1 {
        let ((index, bits), (low, _)) = (sdwa_part(select), select.field());
        return match modifiers.sdwa.unused {
            Unused::Pad => write_part(value, index, bits, zero),
            Unused::Preserve => write_part(value, index, bits, old),
            Unused::SignExtend => value.trunc(bits).sext(32).shl(zero.like(low.into())),
        };
    }
    if value.width() != 16 {
        return value;
    }
    let high = modifiers.op_sel & 8 != 0
        || matches!(opcode, Opcode::v_mad_mixhi_f16 | Opcode::v_fma_mixhi_f16);
    let rest = if opcode.info().keeps_other_half(machine.target) { old } else { zero };
    write_part(value, D::truth(high), 16, rest)
}

#[inline]
fn clamp_float<D: Domain>(info: &Info, clamp: bool, value: D, machine: Machine) -> D {
    match info.clamp {
        Clamp::Float if clamp && info.defs[0].ty == Type::PackedF16 => clamp_halves(value, machine),
        Clamp::Float if clamp => machine.clamp(value),
        _ => value,
    }
}

#[inline]
fn compute_vector<D: Domain>(
    opcode: Opcode,
    operands: [D; 4],
    saturate: bool,
    lane: D,
    machine: Machine,
) -> Outputs<D> {
    let info = opcode.info();
    let [a, b, c, _] = operands;
    if let Some(condition) = info.condition {
        return Outputs::plain(if info.sources[0].ty.is_float() {
            compare_floats(condition, machine.flush(a), machine.flush(b))
        } else {
            compare_integers(condition, a, b)
        });
    }
    if let Some(each_half) = unpacked(opcode) {
        return Outputs::plain(packed(
            each_half,
            padded(&operands[..info.sources.len()]),
            saturate,
            machine,
        ));
    }
    if info.sources[0].ty.is_float() || info.defs[0].ty.is_float() {
        float::compute(opcode, operands, machine)
    } else {
        vector::compute(opcode, [a, b, c], saturate, lane)
    }
}

fn packed<D: Domain>(each_half: Opcode, operands: [D; 4], saturate: bool, machine: Machine) -> D {
    let half = |half: fn(D) -> D| {
        compute_vector(each_half, operands.map(half), saturate, operands[0], machine).value
    };
    half(D::low_half).concat(half(D::high_half))
}

/// The instruction that a packed one runs on each half.
#[inline]
fn unpacked(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    Some(match opcode {
        v_pk_mad_i16 => v_mad_i16,
        v_pk_mad_u16 => v_mad_u16,
        v_pk_mul_lo_u16 => v_mul_lo_u16,
        v_pk_add_i16 => v_add_i16,
        v_pk_add_u16 => v_add_u16,
        v_pk_sub_i16 => v_sub_i16,
        v_pk_sub_u16 => v_sub_u16,
        v_pk_lshlrev_b16 => v_lshlrev_b16,
        v_pk_lshrrev_b16 => v_lshrrev_b16,
        v_pk_ashrrev_i16 => v_ashrrev_i16,
        v_pk_max_i16 => v_max_i16,
        v_pk_max_u16 => v_max_u16,
        v_pk_min_i16 => v_min_i16,
        v_pk_min_u16 => v_min_u16,
        v_pk_fma_f16 => v_fma_f16,
        v_pk_add_f16 => v_add_f16,
        v_pk_mul_f16 => v_mul_f16,
        v_pk_min_f16 => v_min_f16,
        v_pk_max_f16 => v_max_f16,
        _ => return None,
    })
}

#[inline]
fn compare_integers<D: Domain>(condition: Condition, a: D, b: D) -> D {
    let Condition { less, equal, greater, signed, .. } = condition;
    // The outcomes that differ from equality's are the ones to test for.
    let differs = match (less != equal, greater != equal) {
        (false, false) => D::truth(false),
        (true, false) => a.less(signed, b),
        (false, true) => b.less(signed, a),
        (true, true) => !a.equals(b),
    };
    differs ^ D::truth(equal)
}

#[inline]
fn compare_floats<D: Domain>(condition: Condition, a: D, b: D) -> D {
    let Condition { less, equal, greater, unordered, .. } = condition;
    let differs = match (less != unordered, equal != unordered, greater != unordered) {
        (false, false, false) => D::truth(false),
        (true, false, false) => a.flt(b),
        (false, true, false) => a.feq(b),
        (true, true, false) => a.fle(b),
        (false, false, true) => b.flt(a),
        (true, false, true) => a.flt(b) | b.flt(a),
        (false, true, true) => b.fle(a),
        (true, true, true) => a.ford(b),
    };
    differs ^ D::truth(unordered)
}
