//! Where each input, phi and result lives. That is settled before extraction, which copies from there.

use crate::abi::Bank;
use crate::analysis::Divergence;
use crate::flat::{Def, EffectKind, Function, Pseudo, Value};
use crate::isa::{Kind, Target, Unit};
use crate::semantics::{Generic, Op, Type};

/// A uniform phi that is still taken for scalar after this many sweeps costs a copy at worst.
const MOST_SWEEPS: usize = 6;

/// Where a value can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Vgpr,
    Sgpr,
    /// A boolean as a lane mask.
    Mask,
    /// A uniform boolean as the scalar condition.
    Scc,
}

impl Home {
    pub fn of_result(kind: Kind) -> Self {
        match kind {
            Kind::Vgpr | Kind::Any => Self::Vgpr,
            Kind::Mask | Kind::Vcc => Self::Mask,
            Kind::Scc => Self::Scc,
            Kind::Sgpr | Kind::Scalar | Kind::M0 | Kind::Literal => Self::Sgpr,
        }
    }

    pub fn bank(self) -> Bank {
        match self {
            Self::Vgpr => Bank::Vgpr,
            Self::Sgpr | Self::Mask => Bank::Sgpr,
            Self::Scc => Bank::Scc,
        }
    }

    pub fn dwords(self, ty: Type) -> usize {
        if self == Self::Mask || ty == Type::B64 { 2 } else { 1 }
    }
}

impl std::fmt::Display for Home {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(["a VGPR", "an SGPR", "a lane mask", "SCC"][*self as usize])
    }
}

pub struct Homes<'a> {
    function: &'a Function,
    /// By value: the vector unit is what would naturally compute it.
    vector: Vec<bool>,
}

impl<'a> Homes<'a> {
    pub fn of(function: &'a Function, divergence: &Divergence) -> Self {
        let mut vector = vec![false; function.values.len()];
        let has_phis = function.blocks.iter().any(|block| !block.phis.is_empty());
        for _ in 0..if has_phis { MOST_SWEEPS } else { 1 } {
            let mut changed = false;
            for index in 0..vector.len() {
                let value = Value::new(index);
                if !vector[value]
                    && (divergence.is_divergent(value) || is_vector(function, value, &vector))
                {
                    (vector[value], changed) = (true, true);
                }
            }
            if !changed {
                break;
            }
        }
        Self { function, vector }
    }

    pub fn of_leaf(&self, leaf: Value) -> Home {
        let data = &self.function.values[leaf];
        let is_vector = match data.def {
            Def::Phi { .. } => self.vector[leaf],
            _ => is_vector(self.function, leaf, &self.vector),
        };
        match (is_vector, data.ty) {
            (true, Type::B1) => Home::Mask,
            (true, _) => Home::Vgpr,
            (false, _) => Home::Sgpr,
        }
    }

    pub fn is_scalar(&self, leaf: Value) -> bool {
        self.of_leaf(leaf) == Home::Sgpr
    }

    /// A scalar boolean phi is an SGPR that holds 0 or 1, unless its input was undefined.
    pub fn is_boolean_dword(&self, leaf: Value) -> bool {
        self.function.values[leaf].ty == Type::B1 && self.is_scalar(leaf)
    }
}

fn is_vector(function: &Function, value: Value, vector: &[bool]) -> bool {
    let data = &function.values[value];
    match &data.def {
        Def::Const(_) | Def::Undef => false,
        Def::Input(input) => function.interface.inputs[*input as usize].bank == Bank::Vgpr,
        Def::Pure { op, operands, .. } => {
            has_no_scalar_form(*op, function.interface.target)
                || operands.iter().any(|&operand| vector[operand])
        }
        Def::Phi { inputs, .. } => inputs.iter().any(|&input| vector[input]),
        Def::Result(effect) => match &function.effects[*effect].kind {
            EffectKind::Access(access) => access.opcode.info().unit() != Unit::ScalarMemory,
            EffectKind::Native(native) => {
                Home::of_result(native.opcode.info().defs[0].kind) == Home::Vgpr
            }
            EffectKind::Pseudo(pseudo) => data.ty == Type::B1 || works_on_vgprs(*pseudo),
        },
    }
}

/// The other pseudo-operations take and give scalars and booleans.
pub fn works_on_vgprs(pseudo: Pseudo) -> bool {
    use Pseudo::{SetInactive, SoftWqm, StrictWqm, StrictWwm, Wqm};
    matches!(pseudo, Wqm | SoftWqm | StrictWwm | StrictWqm | SetInactive)
}

fn has_no_scalar_form(op: Op, target: Target) -> bool {
    use Generic::{Copysign, Fabs, Fadd, Fneg, MulHighS, MulHighU};
    match op {
        Op::Generic(Fneg | Fabs | Copysign, _) | Op::Address(..) => false,
        Op::Generic(MulHighU | MulHighS, _) => !target.is_gfx9(),
        Op::Generic(generic, _) => generic >= Fadd,
        Op::Machine(opcode, _) => opcode.info().unit() == Unit::Vector,
    }
}
