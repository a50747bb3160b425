//! The `llvm.amdgcn` intrinsics that are one ALU instruction, or nearly.

use super::float::{EXPONENT, MANTISSA, RECIPROCAL, RECIPROCAL_ROOT, member};
use super::integer::{Integer, Sign};
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::ArithmeticIntrinsic::{self, *};
use crate::ir::{self, FloatType, TypeId};
use crate::isa::Opcode::{self, *};
use crate::semantics::{Flags, Generic, Op, Type, Variant};

/// The instruction whose sources and result are the intrinsic's, given its first operand's type.
fn instruction_for(intrinsic: ArithmeticIntrinsic, ty: Type) -> Option<Opcode> {
    let below_double =
        |half, single| (ty != Type::B64).then_some(if ty == Type::B16 { half } else { single });
    Some(match intrinsic {
        Rcp => member(RECIPROCAL, ty),
        Rsq => member(RECIPROCAL_ROOT, ty),
        Sqrt => member([v_sqrt_f16, v_sqrt_f32, v_sqrt_f64], ty),
        Fract => member([v_fract_f16, v_fract_f32, v_fract_f64], ty),
        FrexpMantissa => member(MANTISSA, ty),
        Sin => below_double(v_sin_f16, v_sin_f32)?,
        Cos => below_double(v_cos_f16, v_cos_f32)?,
        Exp2 => below_double(v_exp_f16, v_exp_f32)?,
        Log2 => below_double(v_log_f16, v_log_f32)?,
        FMed3 => below_double(v_med3_f16, v_med3_f32)?,
        FMadFtz => below_double(v_mad_legacy_f16, v_mad_f32)?,
        DivFmas if ty == Type::B32 => v_div_fmas_f32,
        DivFmas => v_div_fmas_f64,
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
        RsqClamp | FrexpExponent | Class | FDivFast | DivScale | DivFixup | UBfe | SBfe => {
            return None;
        }
    })
}

impl Lowering<'_> {
    pub fn amdgcn_arithmetic(
        &mut self,
        intrinsic: ArithmeticIntrinsic,
        result: TypeId,
        flags: Flags,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let mut sources = Parts::new();
        for &operand in operands {
            sources.extend(self.packed(operand)?);
        }
        let first = self.type_of(operands[0]);
        let (x, ty) = (sources[0], self.ty(sources[0]));
        let is_plain = self.types().float(first) != Some(FloatType::BFloat)
            && sources.len() == operands.len()
            && ty != Type::B1;
        let value = match (intrinsic, &sources[..]) {
            _ if !is_plain => return Err(self.no_instruction(first)),
            (DivScale, &[a, b, which]) if ty != Type::B16 => {
                let chosen = self.select(which, a, b);
                let (scaled, flag) = self.division_scale(chosen, b, a);
                return Ok(Parts::from_slice(&[scaled, flag]));
            }
            (FrexpExponent, _) => {
                let exponent = self.by_width(EXPONENT, x);
                let exponent = Integer::new(self.ty(exponent).bits(), &[exponent]);
                return Ok(self
                    .resize_integer(&exponent, self.types().bits(result), Sign::Signed)
                    .parts);
            }
            (Class, &[_, mask]) => {
                let mask = self.resize(mask, ty.min(Type::B32));
                self.is_in_class(x, mask)
            }
            (RsqClamp, _) if ty != Type::B16 => {
                let largest = if ty == Type::B64 { f64::MAX } else { f32::MAX.into() };
                let root = self.by_width(RECIPROCAL_ROOT, x);
                let below = self.fmin(root, largest);
                self.fmax(below, -largest)
            }
            (FDivFast, &[a, b]) => self.divide_fast(a, b),
            (DivFixup, &[quotient, b, a]) => self.fix_up_quotient(quotient, b, a),
            (UBfe | SBfe, &[_, offset, width]) if self.types().bits(first) == 32 => {
                if intrinsic == UBfe {
                    self.ubfe(x, offset, width)
                } else {
                    self.sbfe(x, offset, width)
                }
            }
            (UBfe | SBfe, &[_, offset, width]) if self.types().bits(first) == 64 => {
                self.extract_field_64(intrinsic == SBfe, x, offset, width)
            }
            (MulI24 | MulU24, _) if self.types().bits(result) == 64 => {
                let signed = [v_mul_i32_i24, v_mul_hi_i32_i24];
                let opcodes =
                    if intrinsic == MulI24 { signed } else { [v_mul_u32_u24, v_mul_hi_u32_u24] };
                let [low, high] = opcodes.map(|opcode| self.machine(opcode, Type::B32, &sources));
                self.pack(low, high)
            }
            (FMed3, &[a, b, c]) if ty == Type::B16 && !self.options.target.is_gfx9() => {
                let wide = [a, b, c].map(|x| self.unary(v_cvt_f32_f16, x));
                let median = self.machine(v_med3_f32, Type::B32, &wide);
                self.unary(v_cvt_f16_f32, median)
            }
            _ => {
                let opcode =
                    instruction_for(intrinsic, ty).ok_or_else(|| self.no_instruction(first))?;
                self.one_instruction(opcode, flags, sources)?
                    .ok_or_else(|| self.no_instruction(first))?
            }
        };
        Ok(self.unpack_lanes(result, Parts::from_slice(&[value])))
    }

    fn no_instruction(&self, ty: TypeId) -> crate::diagnostic::Diagnostic {
        self.refuse(format!(
            "no instruction computes this intrinsic for `{}`",
            self.types().display(ty)
        ))
    }

    /// The instruction's result, unless the sources have other types than it takes. One source
    /// more than it has is the clamp bit.
    fn one_instruction(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        mut sources: Parts,
    ) -> Lowered<Option<Value>> {
        if !opcode.exists_on(self.options.target) {
            let processor = self.options.target.processor.name();
            return Err(self.refuse(format!("{processor} has no `{opcode}`")));
        }
        let count = opcode.info().sources.len();
        let clamp = sources.get(count).is_some_and(|&bit| self.bits(bit) == Some(1));
        sources.truncate(count);
        let op = Op::Machine(opcode, Variant { clamp, ..Variant::default() });
        let fits = sources.iter().map(|&source| self.ty(source)).eq(op.operand_types());
        Ok(fits.then(|| self.pure(op, op.result_type(), flags, &sources)))
    }

    /// As `s_bfe_u64` and `s_bfe_i64`, with the offset and the width modulo 64.
    fn extract_field_64(
        &mut self,
        is_signed: bool,
        x: Value,
        offset: Value,
        width: Value,
    ) -> Value {
        let down = if is_signed { Generic::Ashr } else { Generic::Lshr };
        let (field, spare) = (self.flagged(down, Flags::empty(), x, offset), self.sub(0, width));
        let (spare, width) = (self.and(spare, 63), self.and(width, 63));
        let highest = self.shl(field, spare);
        let (field, is_empty) =
            (self.flagged(down, Flags::empty(), highest, spare), self.equal(width, 0));
        self.select(is_empty, 0, field)
    }
}
