//! The hardware registers, and among them the float mode.

use super::{Lowered, Lowering};
use crate::diagnostic::Diagnostic;
use crate::flat::{Def, Memory, Regions, Value, ValueData};

use crate::isa::{Opcode, RegisterField};
use crate::semantics::{Generic, Op, Type};

const ROUNDING: RegisterField = RegisterField::of_mode(0, 4);
/// The rounding, denormal, clamp and IEEE fields.
const ARITHMETIC: RegisterField = RegisterField::of_mode(0, 10);
/// For each value of the mode register's two rounding fields, four bits of `llvm.get.rounding`.
/// Values from 4 up stand for those from 8 up.
const ROUNDING_OF_MODE: u64 = 0x0c96_f385_eb24_da71;
/// The inverse of [`ROUNDING_OF_MODE`].
const MODE_OF_ROUNDING: u64 = 0xb73e_62d9_1c84_a50f;

impl Lowering<'_> {
    pub fn get_register(&mut self, field: RegisterField) -> Value {
        let memory = Memory::barrier(Regions::OUTSIDE);
        self.native(Opcode::s_getreg_b32, field.to_modifiers(), &[], 1, memory)[0]
    }

    pub fn set_register(&mut self, field: RegisterField, value: Value) {
        if field.overlaps(ARITHMETIC) {
            self.abi.mode_change = Some(self.span);
        }
        let is_constant = self.bits(value).is_some();
        let opcode = if is_constant { Opcode::s_setreg_imm32_b32 } else { Opcode::s_setreg_b32 };
        let value = self.make_uniform(value);
        self.native(
            opcode,
            field.to_modifiers(),
            &[&[value]],
            0,
            Memory::barrier(Regions::OUTSIDE),
        );
    }

    /// The field that the float mode spans, and the bits of it that belong to it.
    pub fn float_mode_field(&self) -> (RegisterField, u32) {
        let (bits, mask) = if self.target().is_gfx9() { (24, 0x87_f3ff) } else { (19, 0x7_f3ff) };
        (RegisterField::of_mode(0, bits), mask)
    }

    pub fn get_float_mode(&mut self) -> Value {
        let (field, mask) = self.float_mode_field();
        let mode = self.get_register(field);
        self.and(mode, mask)
    }

    pub fn set_rounding(&mut self, rounding: Value) {
        let shifted = self.sub(rounding, 4);
        let index = self.umin(rounding, shifted);
        let mode = self.look_up(MODE_OF_ROUNDING, index);
        self.set_register(ROUNDING, mode);
    }

    pub fn get_rounding(&mut self) -> Value {
        let mode = self.get_register(ROUNDING);
        let entry = self.look_up(ROUNDING_OF_MODE, mode);
        let (is_standard, extended) = (self.ult(entry, 4), self.add(entry, 4));
        self.select(is_standard, entry, extended)
    }

    /// The four bits of `table` at `index`.
    fn look_up(&mut self, table: u64, index: Value) -> Value {
        let (table, shift) = (self.constant(Type::B64, table), self.shl(index, 2));
        let shifted = self.lshr(table, shift);
        let low = self.lo(shifted);
        self.and(low, 15)
    }

    /// Pure values have no order, so none that depends on the float mode may meet a change of it.
    pub fn check_mode_change(&self) -> Lowered<()> {
        let Some(span) = self.abi.mode_change else { return Ok(()) };
        let depends_on_mode = |data: &ValueData| match data.def {
            Def::Pure { op: Op::Generic(generic, _), .. } => {
                (Generic::Fadd..=Generic::Ford).contains(&generic)
                    && !matches!(generic, Generic::Fneg | Generic::Fabs | Generic::Copysign)
            }
            Def::Pure { op: Op::Machine(opcode, _), .. } => {
                let info = opcode.info();
                info.sources.iter().chain(&*info.defs).any(|slot| slot.ty.is_float())
            }
            _ => false,
        };
        if self.has_constrained_arithmetic || self.function.values.iter().any(depends_on_mode) {
            let message = "a function with float arithmetic cannot change the float mode";
            return Err(Diagnostic::new(span, message));
        }
        Ok(())
    }
}
