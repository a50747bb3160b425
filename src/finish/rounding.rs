//! Sets the rounding mode that 16-bit interpolation needs, and restores it for other arithmetic.

use super::census::Census;
use super::insertion::{self, Place, State};
use crate::isa::{Format, Info, Instruction, Opcode, Operand, RegisterField, Type, Unit};
use crate::machine::Code;

/// The two bits of the MODE register that round f16 and f64 results.
const ROUNDING: RegisterField = RegisterField::of_mode(2, 2);
const TOWARD_ZERO: u64 = 3;

pub fn run(code: &mut Code, census: &Census) {
    if census.any_real(|opcode| rounds_toward_zero(opcode.info())) {
        insertion::insert(code, TowardZero(false));
    }
}

fn rounds_toward_zero(info: &Info) -> bool {
    info.interpolation && info.format == Format::Vop3
}

/// Every block starts and ends in the ordinary mode.
#[derive(Clone)]
struct TowardZero(bool);

impl State for TowardZero {
    fn step(&mut self, place: Place) -> Option<Instruction> {
        let is_affected = |ty| matches!(ty, Type::F16 | Type::PackedF16 | Type::Mixed | Type::F64);
        let wanted = place.rest.first().is_some_and(|inst| {
            let info = inst.instruction.info();
            let is_indifferent = info.unit() != Unit::Control
                && !(info.unit() == Unit::Scalar && info.effect)
                && !info.defs.iter().chain(info.sources.iter()).any(|slot| is_affected(slot.ty));
            rounds_toward_zero(info)
                || self.0 && (is_indifferent || inst.instruction.opcode == Opcode::s_endpgm)
        });
        let mode = Operand::Constant(if wanted { TOWARD_ZERO } else { 0 });
        let set = || Instruction::new(Opcode::s_setreg_imm32_b32, &[], &[mode]);
        (std::mem::replace(&mut self.0, wanted) != wanted)
            .then(|| set().with(ROUNDING.to_modifiers()))
    }

    fn leave(&self) -> Self {
        Self(false)
    }

    fn join(&mut self, _: &Self) -> bool {
        false
    }
}
