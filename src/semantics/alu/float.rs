//! The vector ALU's float instructions and conversions.

use super::{Outputs, division};
use crate::isa::Opcode;
use crate::semantics::Rounding::{Down, NearestEven, TowardZero, Up};
use crate::semantics::integer::with_part;
use crate::semantics::modifier::mix;
use crate::semantics::{Approximation, Domain, Float, Machine};

/// The function that an instruction of the transcendental unit approximates.
#[inline]
pub(in crate::semantics) fn approximation(opcode: Opcode) -> Option<Approximation> {
    use Opcode::*;
    Some(match opcode {
        v_rcp_f16 | v_rcp_f32 | v_rcp_iflag_f32 | v_rcp_f64 => Approximation::Reciprocal,
        v_rsq_f16 | v_rsq_f32 | v_rsq_f64 => Approximation::ReciprocalRoot,
        v_sqrt_f16 | v_sqrt_f32 | v_sqrt_f64 => Approximation::Root,
        v_exp_f16 | v_exp_f32 | v_exp_legacy_f32 => Approximation::Exp2,
        v_log_f16 | v_log_f32 | v_log_legacy_f32 => Approximation::Log2,
        v_sin_f16 | v_sin_f32 => Approximation::Sin,
        v_cos_f16 | v_cos_f32 => Approximation::Cos,
        _ => return None,
    })
}

#[inline]
pub(super) fn compute<D: Domain>(
    opcode: Opcode,
    [a, b, c, d]: [D; 4],
    machine: Machine,
) -> Outputs<D> {
    use Opcode::*;
    let flush = |x: D| machine.flush(x);
    let integral = |rounding| flush(a).integral(rounding);
    Outputs::plain(match opcode {
        v_add_f16 | v_add_f32 | v_add_f64 => machine.fadd(a, b),
        v_sub_f16 | v_sub_f32 => machine.fadd(a, b.fneg()),
        v_subrev_f16 | v_subrev_f32 => machine.fadd(b, a.fneg()),
        v_mul_f16 | v_mul_f32 | v_mul_f64 => machine.fmul(a, b),
        v_mul_legacy_f32 => machine.legacy_multiply(a, b),
        v_mad_legacy_f32 => machine.flushing().fadd(machine.flushing().legacy_multiply(a, b), c),
        v_mad_f32 | v_mac_f32 | v_madmk_f32 | v_madak_f32 | v_mad_mix_f32 | v_mad_f16
        | v_mad_legacy_f16 | v_mac_f16 | v_madmk_f16 | v_madak_f16 => machine.mad(a, b, c),
        v_fma_f16 | v_fma_legacy_f16 | v_fma_f32 | v_fmac_f32 | v_fma_mix_f32 | v_fma_f64 => {
            machine.fma(a, b, c)
        }
        v_mad_mixlo_f16 | v_mad_mixhi_f16 => machine.convert(machine.mad(a, b, c), 16, NearestEven),
        v_fma_mixlo_f16 | v_fma_mixhi_f16 => machine.convert(machine.fma(a, b, c), 16, NearestEven),
        v_dot2_f32_f16 => [D::high_half, D::low_half].iter().fold(c, |sum, half| {
            machine.flushing().fma(mix(half(a), machine), mix(half(b), machine), sum)
        }),
        v_min_f16 | v_min_f32 | v_min_f64 => machine.fmin(a, b),
        v_max_f16 | v_max_f32 | v_max_f64 => machine.fmax(a, b),
        v_min3_f16 | v_min3_f32 => machine.fmin(machine.fmin(a, b), c),
        v_max3_f16 | v_max3_f32 => machine.fmax(machine.fmax(a, b), c),
        v_med3_f16 | v_med3_f32 => machine.fmed3(a, b, c),
        v_trunc_f16 | v_trunc_f32 | v_trunc_f64 => integral(TowardZero),
        v_ceil_f16 | v_ceil_f32 | v_ceil_f64 => integral(Up),
        v_floor_f16 | v_floor_f32 | v_floor_f64 => integral(Down),
        v_rndne_f16 | v_rndne_f32 | v_rndne_f64 => integral(NearestEven),
        v_fract_f16 | v_fract_f32 | v_fract_f64 => {
            let (fraction, one) = (machine.fadd(a, integral(Down).fneg()), a.like_float(1.0));
            fraction.equals(one).select(one - a.like(1), fraction)
        }
        v_ldexp_f16 | v_ldexp_f32 | v_ldexp_f64 => flush(flush(a).ldexp(b)),
        v_frexp_mant_f16 | v_frexp_mant_f32 | v_frexp_mant_f64 => flush(a).frexp().0,
        v_frexp_exp_i32_f32 | v_frexp_exp_i32_f64 => flush(a).frexp().1,
        v_frexp_exp_i16_f16 => flush(a).frexp().1.trunc(16),
        v_cmp_class_f16 | v_cmp_class_f32 | v_cmp_class_f64 | v_cmpx_class_f16
        | v_cmpx_class_f32 | v_cmpx_class_f64 => a.is_in_class(b),
        v_cubeid_f32 | v_cubesc_f32 | v_cubetc_f32 | v_cubema_f32 => {
            cube(opcode, [a, b, c].map(|x| machine.canonicalize(x)))
        }
        v_div_scale_f32 | v_div_scale_f64 => return division::scale(flush(a), flush(b), flush(c)),
        v_div_fmas_f32 | v_div_fmas_f64 => flush(division::fma_and_scale([a, b, c], d)),
        v_div_fixup_f16 | v_div_fixup_legacy_f16 | v_div_fixup_f32 | v_div_fixup_f64 => {
            division::fix_up(flush(a), flush(b), flush(c))
        }
        v_trig_preop_f64 => flush(division::two_over_pi(a, b)),
        _ => match approximation(opcode) {
            Some(function) => machine.transcendental(function, a),
            None => convert(opcode, [a, b, c], machine),
        },
    })
}

fn convert<D: Domain>(opcode: Opcode, [a, b, c]: [D; 3], machine: Machine) -> D {
    use Opcode::*;
    let width = opcode.info().defs[0].ty.bits();
    let both = |each: &dyn Fn(D) -> D| each(a).concat(each(b));
    let byte = |index: u32| a.extract(8 * index, 8).zext(32).to_float(false, 32);
    match opcode {
        v_cvt_f16_f32 | v_cvt_f32_f16 | v_cvt_f32_f64 | v_cvt_f64_f32 => {
            machine.convert(a, width, NearestEven)
        }
        v_cvt_f16_i16 | v_cvt_f32_i32 | v_cvt_f64_i32 => a.to_float(true, width),
        v_cvt_f16_u16 | v_cvt_f32_u32 | v_cvt_f64_u32 => a.to_float(false, width),
        v_cvt_i16_f16 | v_cvt_i32_f32 | v_cvt_i32_f64 => a.to_integer(true, width),
        v_cvt_u16_f16 | v_cvt_u32_f32 | v_cvt_u32_f64 => a.to_integer(false, width),
        v_cvt_flr_i32_f32 => machine.flush(a).integral(Down).to_integer(true, 32),
        v_cvt_rpi_i32_f32 => machine.fadd(a, a.like_float(0.5)).integral(Down).to_integer(true, 32),
        v_cvt_off_f32_i4 => a.trunc(4).to_float(true, 32).ldexp(a.like(-4)),
        v_cvt_f32_ubyte0 => byte(0),
        v_cvt_f32_ubyte1 => byte(1),
        v_cvt_f32_ubyte2 => byte(2),
        v_cvt_f32_ubyte3 => byte(3),
        v_cvt_pk_u8_f32 => with_part(c, b, a.integral(NearestEven).to_integer(false, 8)),
        v_cvt_pkrtz_f16_f32 => both(&|x| machine.convert(x, 16, TowardZero)),
        // A quiet NaN keeps its bits: sign modifiers on the operands rely on that.
        v_pack_b32_f16 => both(&|x| x.is_signalling().select(x.quiet(), machine.flush(x))),
        v_cvt_pknorm_i16_f32 | v_cvt_pknorm_i16_f16 => {
            both(&|x| normalised(true, machine.flush(x)))
        }
        v_cvt_pknorm_u16_f32 | v_cvt_pknorm_u16_f16 => {
            both(&|x| normalised(false, machine.flush(x)))
        }
        v_cvt_norm_i16_f16 => normalised(true, machine.flush(a)),
        v_cvt_norm_u16_f16 => normalised(false, machine.flush(a)),
        _ => unreachable!("{opcode} is not a float computation"),
    }
}

/// The 16-bit fixed-point form of a number in [-1, 1] or [0, 1].
fn normalised<D: Domain>(signed: bool, x: D) -> D {
    let x = x.convert(64);
    let scaled = x.fmul(x.like_float(if signed { 32767.0 } else { 65535.0 }));
    let integer = scaled.integral(NearestEven).to_integer(signed, 16);
    if signed { integer.maximum(true, integer.like(-32767)) } else { integer }
}

/// The face of a cube map that a direction meets, or a coordinate on that face.
fn cube<D: Domain>(opcode: Opcode, [x, y, z]: [D; 3]) -> D {
    let by_sign =
        |axis: D, negative: D, positive: D| axis.flt(axis.like(0)).select(negative, positive);
    let face = |axis: D, first: f64| by_sign(axis, x.like_float(first + 1.0), x.like_float(first));
    let [on_x, on_y, on_z] = match opcode {
        Opcode::v_cubeid_f32 => [face(x, 0.0), face(y, 2.0), face(z, 4.0)],
        Opcode::v_cubesc_f32 => [by_sign(x, z, z.fneg()), x, by_sign(z, x.fneg(), x)],
        Opcode::v_cubetc_f32 => [y.fneg(), by_sign(y, z.fneg(), z), y.fneg()],
        _ => [x, y, z].map(|axis| axis.fadd(axis)),
    };
    let at_least = |a: D, b: D| b.fabs().fle(a.fabs());
    (at_least(z, x) & at_least(z, y)).select(on_z, at_least(y, x).select(on_y, on_x))
}
