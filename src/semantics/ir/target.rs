//! The arithmetic intrinsics of amdgcn, each of which means what its instruction means.

use super::Meaning;
use crate::ir::ArithmeticIntrinsic::{self, *};
use crate::isa::Opcode::{self, *};
use crate::semantics::integer::{amount, bit_field, wide_product};
use crate::semantics::{Domain, Float, Machine, Variant, alu};

pub(super) fn intrinsic<D: Domain>(
    which: ArithmeticIntrinsic,
    operands: &[D],
    width: u32,
    machine: Machine,
) -> Option<Meaning<D>> {
    let [a, b, c, d] = alu::padded(operands);
    let run = |variant, operands: &[D]| {
        Some(alu::evaluate(instruction_for(which, a.width())?, variant, operands, machine))
    };
    let plain = Variant::default();
    Some(Meaning::plain(match which {
        UBfe | SBfe => bit_field(which == SBfe, a, b, amount(a, c)),
        MulI24 | MulU24 => {
            let signed = which == MulI24;
            let factor = |x: D| x.trunc(24).extend(signed, 32);
            wide_product(signed, factor(a), factor(b)).trunc(width)
        }
        RsqClamp => {
            let largest = a.infinity() - a.like(1);
            machine.fmax(machine.fmin(run(plain, operands)?, largest), largest.fneg())
        }
        FMadFtz => machine.mad(a, b, c),
        FrexpExponent => run(plain, operands)?.sext(32).trunc(width),
        DivScale => {
            let operands = [c.select(a, b), b, a];
            let flag = run(Variant { flag: true, ..plain }, &operands)?;
            return Some(Meaning::pair(run(plain, &operands)?, flag));
        }
        FDot2 | SDot2 | UDot2 | SDot4 | UDot4 | SDot8 | UDot8 => {
            d.select(run(Variant { clamp: true, ..plain }, &[a, b, c])?, run(plain, &[a, b, c])?)
        }
        _ => run(plain, operands)?,
    }))
}

/// The instruction at the heart of the intrinsic, for a first operand of this width.
pub fn instruction_for(which: ArithmeticIntrinsic, width: u32) -> Option<Opcode> {
    let by_width = |opcodes: &[Opcode]| opcodes.get(width as usize / 32).copied();
    Some(match which {
        Rcp => by_width(&[v_rcp_f16, v_rcp_f32, v_rcp_f64])?,
        Rsq | RsqClamp => by_width(&[v_rsq_f16, v_rsq_f32, v_rsq_f64])?,
        Sqrt => by_width(&[v_sqrt_f16, v_sqrt_f32, v_sqrt_f64])?,
        Sin => by_width(&[v_sin_f16, v_sin_f32])?,
        Cos => by_width(&[v_cos_f16, v_cos_f32])?,
        Exp2 => by_width(&[v_exp_f16, v_exp_f32])?,
        Log2 => by_width(&[v_log_f16, v_log_f32])?,
        Fract => by_width(&[v_fract_f16, v_fract_f32, v_fract_f64])?,
        FrexpMantissa => by_width(&[v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64])?,
        FrexpExponent => {
            by_width(&[v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64])?
        }
        Class => by_width(&[v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64])?,
        FMed3 => by_width(&[v_med3_f16, v_med3_f32])?,
        DivFixup => by_width(&[v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64])?,
        DivScale | DivFmas if width == 16 => return None,
        DivScale if width == 32 => v_div_scale_f32,
        DivScale => v_div_scale_f64,
        DivFmas if width == 32 => v_div_fmas_f32,
        DivFmas => v_div_fmas_f64,
        FMadFtz => by_width(&[v_mad_legacy_f16, v_mad_f32])?,
        FMulLegacy => v_mul_legacy_f32,
        TrigPreop => v_trig_preop_f64,
        CubeId => v_cubeid_f32,
        CubeMa => v_cubema_f32,
        CubeSc => v_cubesc_f32,
        CubeTc => v_cubetc_f32,
        CvtPkRtz => v_cvt_pkrtz_f16_f32,
        CvtPkNormI16 => v_cvt_pknorm_i16_f32,
        CvtPkNormU16 => v_cvt_pknorm_u16_f32,
        CvtPkI16 => v_cvt_pk_i16_i32,
        CvtPkU16 => v_cvt_pk_u16_u32,
        CvtPkU8F32 => v_cvt_pk_u8_f32,
        MulI24 => v_mul_i32_i24,
        MulU24 => v_mul_u32_u24,
        MulHiI24 => v_mul_hi_i32_i24,
        MulHiU24 => v_mul_hi_u32_u24,
        SFfbh => v_ffbh_i32,
        Perm => v_perm_b32,
        AlignByte => v_alignbyte_b32,
        Lerp => v_lerp_u8,
        SadU8 => v_sad_u8,
        SadHiU8 => v_sad_hi_u8,
        SadU16 => v_sad_u16,
        MsadU8 => v_msad_u8,
        FDot2 => v_dot2_f32_f16,
        SDot2 => v_dot2_i32_i16,
        UDot2 => v_dot2_u32_u16,
        SDot4 => v_dot4_i32_i8,
        UDot4 => v_dot4_u32_u8,
        SDot8 => v_dot8_i32_i4,
        UDot8 => v_dot8_u32_u4,
        UBfe | SBfe | FDivFast => return None,
    })
}
