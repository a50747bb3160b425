//! The value of a pure operation, in any domain or as a folded constant.

use smallvec::SmallVec;

use super::{Bits, Domain, Float, Generic, Machine, Op, address, alu, fmuladd, generic};
use crate::isa::{self, Clamp, Format, Opcode};

impl Op {
    /// Whether [`evaluate`] takes it. An instruction must be a function of its
    /// sources alone, in a variant that it has.
    pub fn has_meaning(self) -> bool {
        use Opcode::*;
        let Self::Machine(opcode, variant) = self else { return true };
        let info = opcode.info();
        let on_masks = matches!(
            opcode,
            s_and_b64
                | s_or_b64
                | s_xor_b64
                | s_andn2_b64
                | s_orn2_b64
                | s_nand_b64
                | s_nor_b64
                | s_xnor_b64
                | s_not_b64
                | s_mov_b64
                | s_cselect_b64
        );
        alu::computes(opcode)
            && !info.writes_exec
            && info.format != Format::Sopk
            && !matches!(opcode, v_swap_b32 | v_mqsad_u32_u8)
            && (!variant.flag || info.defs.len() == 2)
            && (!variant.clamp || info.clamp != Clamp::None)
            && (!variant.lanes || (on_masks && !variant.flag))
    }
}

/// The result of an operation that [has a meaning](Op::has_meaning), on operands of its types.
pub fn evaluate<D: Domain>(op: Op, operands: &[D], machine: Machine) -> D {
    match op {
        Op::Generic(generic, ty) => generic::evaluate(generic, ty, operands, machine),
        Op::Machine(opcode, variant) => alu::evaluate(opcode, variant, operands, machine),
        Op::Address(space, mode) => address::evaluate(space, mode, operands, machine),
    }
}

/// The bits that every execution of `op` gives, if they are certain.
///
/// They are not for an approximation, for garbage, or for a NaN that arithmetic makes: its sign and
/// payload may differ between two operations that the rules call equal.
pub fn fold(op: Op, operands: &[u64], machine: Machine) -> Option<u64> {
    let operands: SmallVec<[Bits; 4]> =
        op.operand_types().iter().zip(operands).map(|(ty, &x)| Bits::new(ty.bits(), x)).collect();
    let certain = match op {
        Op::Address(..) | Op::Generic(Generic::Widen | Generic::Freeze, _) => false,
        Op::Generic(Generic::Fmuladd, _) => machine.in_every_mode(|machine| {
            let result = |fused| fmuladd(Bits::truth(fused), alu::padded(&operands), machine);
            result(true) == result(false)
        }),
        Op::Generic(..) => true,
        Op::Machine(opcode, _) => op.has_meaning() && is_exact(opcode, &operands),
    };
    let result = certain.then(|| evaluate(op, &operands, machine))?;
    if machine.mode.may_flush && !machine.in_every_mode(|it| evaluate(op, &operands, it) == result)
    {
        return None;
    }
    let is_nan = match op.float_result() {
        None => false,
        Some(isa::Type::PackedF16) => {
            (result.low_half().is_nan() | result.high_half().is_nan()).is_true()
        }
        Some(_) => result.is_nan().is_true(),
    };
    (!is_nan).then(|| result.u64())
}

/// Whether the manual fixes every bit of the result, whatever the lane.
fn is_exact(opcode: Opcode, operands: &[Bits]) -> bool {
    use Opcode::*;
    match opcode {
        v_rcp_f16 | v_rcp_f32 | v_rcp_iflag_f32 => operands[0].fraction().value() == 0,
        v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => operands[0].value() == 0,
        _ => !is_approximate(opcode),
    }
}

/// Whether the hardware may differ from the meaning here in some bits, or from lane to lane.
pub fn is_approximate(opcode: Opcode) -> bool {
    use Opcode::*;
    match opcode {
        v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => true,
        v_dot2_f32_f16 | v_div_scale_f32 | v_div_scale_f64 | v_div_fmas_f32 | v_div_fmas_f64 => {
            true
        }
        v_trig_preop_f64 | v_cvt_pk_u8_f32 => true,
        _ => alu::approximation(opcode).is_some(),
    }
}
