//! An estimate of the cycles that a branch can skip.

use smallvec::SmallVec;

use crate::cost::Model;
use crate::flat::{Def, Function, Replacements, Value};
use crate::isa::Opcode;
use crate::semantics::{Generic, Op, Type};

/// How often each value is used.
pub struct Uses(Vec<u32>);

impl Uses {
    pub fn of(function: &Function) -> Self {
        Self(function.use_counts())
    }

    /// A value that is newer than the count has one use.
    pub fn count(&self, value: Value) -> u32 {
        self.0.get(value.index()).copied().unwrap_or(1)
    }

    /// The cycles of the pure values that only the `roots` need, unless they exceed `limit`.
    pub fn exclusive_cycles(
        &self,
        function: &Function,
        model: &Model,
        replacements: &mut Replacements,
        roots: &[Value],
        limit: u32,
    ) -> Option<u32> {
        let mut pending = SmallVec::<[Value; 16]>::from_slice(roots);
        let mut reached = SmallVec::<[Value; 32]>::new();
        let mut total = 0;
        while let Some(used) = pending.pop() {
            reached.push(used);
            if reached.iter().filter(|&&earlier| earlier == used).count() as u32 == self.count(used)
                && let Def::Pure { op, operands, .. } =
                    &function.values[replacements.resolve(used)].def
            {
                total += cycles(model, *op);
                pending.extend_from_slice(operands);
            }
            if total > limit || reached.len() > 4 * limit as usize + roots.len() {
                return None;
            }
        }
        Some(total)
    }
}

fn cycles(model: &Model, op: Op) -> u32 {
    use Generic::*;
    let ordinary = model.default_cycles();
    match op {
        Op::Machine(opcode, _) => model.cycles(opcode),
        Op::Generic(Lo | Widen | Freeze | Fneg | Fabs, _)
        | Op::Generic(Hi | Pack, Type::B64)
        | Op::Generic(Not, Type::B1) => 0,
        Op::Generic(Mul, Type::B64) => 3 * model.cycles(Opcode::v_mul_lo_u32),
        Op::Generic(Mul | MulHighU | MulHighS, Type::B32) => model.cycles(Opcode::v_mul_lo_u32),
        Op::Generic(Fmul | Fma | Fmuladd, Type::B64) => model.cycles(Opcode::v_fma_f64),
        Op::Generic(Fadd | Fmin | Fmax | Feq | Flt | Fle | Flg | Ford, Type::B64) => {
            model.cycles(Opcode::v_add_f64)
        }
        Op::Generic(_, Type::B64) => 2 * ordinary,
        _ => ordinary,
    }
}
