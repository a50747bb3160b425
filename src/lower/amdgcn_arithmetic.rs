//! The `llvm.amdgcn` intrinsics that are one ALU instruction, or nearly.

use super::float::{EXPONENT, RECIPROCAL_ROOT};
use super::integer::{Integer, Sign};
use super::{Lowered, Lowering, Parts};
use crate::diagnostic::Diagnostic;
use crate::flat::Value;
use crate::ir::ArithmeticIntrinsic::{self, *};
use crate::ir::{self, FloatType, TypeId};
use crate::isa::Opcode::{self, *};
use crate::semantics::ir::instruction_for;
use crate::semantics::{Flags, Generic, Op, Type, Variant};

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
            (RsqClamp, _) if ty == Type::B16 => return Err(self.no_instruction(first)),
            (RsqClamp, _) => {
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
            (FMed3, &[a, b, c]) if ty == Type::B16 && !self.target().is_gfx9() => {
                let wide = [a, b, c].map(|x| self.unary(v_cvt_f32_f16, x));
                let median = self.machine(v_med3_f32, Type::B32, &wide);
                self.unary(v_cvt_f16_f32, median)
            }
            _ => {
                let opcode = instruction_for(intrinsic, ty.bits())
                    .ok_or_else(|| self.no_instruction(first))?;
                self.one_instruction(opcode, flags, sources)?
                    .ok_or_else(|| self.no_instruction(first))?
            }
        };
        Ok(self.unpack_lanes(result, Parts::from_slice(&[value])))
    }

    fn no_instruction(&self, ty: TypeId) -> Diagnostic {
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
        if !opcode.exists_on(self.target()) {
            let processor = self.target().processor.name();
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
