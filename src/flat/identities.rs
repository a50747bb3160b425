//! The structural identities that the builder applies. Algebra belongs to the rules.

use super::{Builder, Def, Value, Values};
use crate::semantics::{Flags, Generic, Op, Type};

impl Builder<'_> {
    /// The operands of `value`, if it is that generic operation at any width.
    pub fn matches<const N: usize>(&self, generic: Generic, value: Value) -> Option<[Value; N]> {
        self.function.matches(generic, value)
    }

    /// The first operand and the constant second one, if `value` is that operation.
    pub fn matches_constant(&self, generic: Generic, value: Value) -> Option<(Value, u64)> {
        self.function.matches_constant(generic, value)
    }

    /// Gives the result where an undefined operand decides it, or else puts 0 for each one.
    pub(super) fn resolve_undef(
        &mut self,
        op: Op,
        ty: Type,
        operands: &mut Values,
    ) -> Option<Value> {
        use Generic::*;
        if !operands.iter().any(|&operand| self.is_undef(operand)) {
            return None;
        }
        let all = operands.iter().all(|&operand| self.is_undef(operand));
        match (op, &operands[..]) {
            (Op::Generic(Lo | Hi | Widen | Not | Fneg | Add | Sub | Xor, _), _) => {
                return Some(self.undef(ty));
            }
            (Op::Generic(Pack | And | Or, _), _) if all => return Some(self.undef(ty)),
            (Op::Generic(Pack, _), &[low, high]) if self.is_undef(high) => {
                return Some(self.pure(Op::Generic(Widen, ty), ty, Flags::empty(), &[low]));
            }
            (Op::Generic(Pack, _), &[_, high]) if let Some([whole]) = self.matches(Hi, high) => {
                return Some(whole);
            }
            (Op::Generic(Select, _), &[_, a, b]) => {
                return Some(if self.is_undef(a) { b } else { a });
            }
            _ => {}
        }
        for operand in operands {
            if self.is_undef(*operand) {
                *operand = self.constant(self.ty(*operand), 0);
            }
        }
        None
    }

    pub(super) fn identity(
        &mut self,
        generic: Generic,
        width: Type,
        operands: &[Value],
    ) -> Option<Value> {
        use Generic::*;
        match (generic, operands) {
            (Lo | Hi, &[x]) => self.half_of(x, generic == Hi),
            (Pack, &[low, high]) => {
                let ([whole], [other]) = (self.matches(Lo, low)?, self.matches(Hi, high)?);
                (whole == other).then_some(whole)
            }
            (Widen, &[x]) => match self.bits(x) {
                Some(bits) => Some(self.constant(width, bits)),
                None => self.matches(Lo, x).map(|[whole]| whole),
            },
            (Not | Fneg, &[x]) => self.matches(generic, x).map(|[inner]| inner),
            (Freeze, &[x]) => self.is_settled(x).then_some(x),
            (Select, &[condition, a, b]) => self.select_identity(condition, a, b),
            (And | Or, &[a, b]) if a == b => Some(a),
            (Sub | Xor, &[a, b]) if a == b => Some(self.constant(width, 0)),
            (Eq, &[a, b]) if a == b => Some(self.boolean(true)),
            (_, &[x, constant]) => self.constant_identity(generic, x, self.bits(constant)?),
            _ => None,
        }
    }

    fn half_of(&mut self, whole: Value, high: bool) -> Option<Value> {
        if let Some(halves) = self.matches::<2>(Generic::Pack, whole) {
            return Some(halves[usize::from(high)]);
        }
        self.matches(Generic::Widen, whole).filter(|_| !high).map(|[low]| low)
    }

    fn constant_identity(&mut self, generic: Generic, x: Value, constant: u64) -> Option<Value> {
        use Generic::*;
        let ty = self.ty(x);
        match generic {
            Add | Sub | Or | Xor | Shl | Lshr | Ashr if constant == 0 => Some(x),
            Mul if constant == 1 => Some(x),
            And if self.maximum(x) & !constant == 0 => Some(x),
            Or if constant == ty.mask() => Some(self.constant(ty, constant)),
            Xor if constant == ty.mask() => Some(self.not(x)),
            Ult if self.maximum(x) < constant => Some(self.boolean(true)),
            Eq if self.known_zero(x) & constant != 0 => Some(self.boolean(false)),
            _ => None,
        }
    }

    fn select_identity(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        if let Some(truth) = self.bits(condition) {
            return Some(if truth != 0 { a } else { b });
        }
        if a == b {
            return Some(a);
        }
        if let Some([opposite]) = self.matches(Generic::Not, condition) {
            return Some(self.select(opposite, b, a));
        }
        match (self.ty(a), self.bits(a), self.bits(b)) {
            (Type::B1, Some(1), _) => Some(self.or(condition, b)),
            (Type::B1, _, Some(0)) => Some(self.and(condition, a)),
            (Type::B1, Some(_), _) => {
                let opposite = self.not(condition);
                Some(self.and(opposite, b))
            }
            (Type::B1, _, Some(_)) => {
                let opposite = self.not(condition);
                Some(self.or(opposite, a))
            }
            _ => None,
        }
    }

    fn is_settled(&self, value: Value) -> bool {
        let frozen = self.matches::<1>(Generic::Freeze, value).is_some();
        frozen || matches!(self.def(value), Def::Const(_) | Def::Input(_))
    }
}
