//! The builder's short forms for each operation, which take numbers as well as values.

use super::{Builder, Value, Values};
use crate::isa::Opcode;
use crate::semantics::{Flags, Generic, Op, Shape, Type};

/// A value, or a number that becomes a constant of the type that its place needs.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Value(Value),
    Bits(u64),
    Float(f64),
}

/// Whether a number and its reciprocal are both normal floats of the width of `ty`.
pub fn is_moderate(ty: Type, number: f64) -> bool {
    let least = match ty {
        Type::B16 => half::f16::MIN_POSITIVE.into(),
        Type::B32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    };
    (least..=least.recip()).contains(&number.abs())
}

macro_rules! operand_from {
    ($($ty:ty => $make:expr;)*) => {$(
        impl From<$ty> for Operand {
            fn from(source: $ty) -> Self {
                $make(source)
            }
        }
    )*};
}

operand_from! {
    Value => Operand::Value;
    u64 => Operand::Bits;
    u32 => |bits: u32| Operand::Bits(bits.into());
    i32 => |number: i32| Operand::Bits(number as u64);
    f64 => Operand::Float;
}

macro_rules! short_forms {
    ($($name:ident $generic:ident ($($operand:ident)*);)*) => {$(
        #[doc = concat!("[`Generic::", stringify!($generic), "`] without flags.")]
        pub fn $name(&mut self, $($operand: impl Into<Operand>),*) -> Value {
            self.generic(Generic::$generic, Flags::empty(), &[$($operand.into()),*])
        }
    )*};
}

impl Builder<'_> {
    short_forms! {
        add Add (a b); sub Sub (a b); mul Mul (a b); abs Abs (a);
        mul_high_unsigned MulHighU (a b); mul_high_signed MulHighS (a b);
        and And (a b); or Or (a b); xor Xor (a b); not Not (a);
        shl Shl (a amount); lshr Lshr (a amount); ashr Ashr (a amount); fshr Fshr (high low amount);
        smin Smin (a b); smax Smax (a b); umin Umin (a b); umax Umax (a b);
        ubfe Ubfe (a offset width); sbfe Sbfe (a offset width);
        carry Carry (a b carry);
        select Select (condition a b); equal Eq (a b); ult Ult (a b); slt Slt (a b);
        lo Lo (a); hi Hi (a); pack Pack (low high); widen Widen (a); freeze Freeze (a);
        fadd Fadd (a b); fmul Fmul (a b); fma Fma (a b c); fneg Fneg (a); fabs Fabs (a);
        copysign Copysign (magnitude sign); fmin Fmin (a b); fmax Fmax (a b);
        canonicalize Canonicalize (a); feq Feq (a b); flt Flt (a b); fle Fle (a b); ford Ford (a b);
    }

    /// A generic operation at the width of its operands; 32 bits if all are numbers.
    pub fn generic(&mut self, generic: Generic, flags: Flags, operands: &[Operand]) -> Value {
        let signature = generic.signature();
        let shaped = || operands.iter().zip(signature.operands);
        let width = shaped().find_map(|pair| match pair {
            (&Operand::Value(value), Shape::T) => Some(self.ty(value)),
            (&Operand::Value(value), Shape::Half) => Type::with_bits(self.ty(value).bits() * 2),
            _ => None,
        });
        let width = width.unwrap_or(Type::B32);
        let values: Values =
            shaped().map(|(&operand, shape)| self.operand(shape.at(width), operand)).collect();
        self.pure(Op::Generic(generic, width), signature.result.at(width), flags, &values)
    }

    /// A generic operation on two operands, with flags.
    pub fn flagged(
        &mut self,
        generic: Generic,
        flags: Flags,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
    ) -> Value {
        self.generic(generic, flags, &[a.into(), b.into()])
    }

    /// The first result, of type `ty`, of an ALU instruction.
    pub fn machine(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.pure(opcode.into(), ty, Flags::empty(), operands)
    }

    /// An ALU instruction whose sources may be numbers.
    pub fn apply<const N: usize>(&mut self, opcode: Opcode, operands: [Operand; N]) -> Value {
        let op = Op::from(opcode);
        let typed = operands.into_iter().zip(op.operand_types());
        let values: Values = typed.map(|(operand, ty)| self.operand(ty, operand)).collect();
        self.pure(op, op.result_type(), Flags::empty(), &values)
    }

    /// An ALU instruction with one source.
    pub fn unary(&mut self, opcode: Opcode, operand: Value) -> Value {
        self.apply(opcode, [operand.into()])
    }

    /// The value itself, or the number as a constant of type `ty`.
    pub fn operand(&mut self, ty: Type, operand: impl Into<Operand>) -> Value {
        match (operand.into(), ty) {
            (Operand::Value(value), _) => value,
            (Operand::Bits(bits), _) => self.constant(ty, bits),
            (Operand::Float(number), Type::B64) => self.constant(ty, number.to_bits()),
            (Operand::Float(number), Type::B32) => self.dword((number as f32).to_bits()),
            (Operand::Float(number), _) => {
                self.constant(ty, half::f16::from_f64(number).to_bits().into())
            }
        }
    }

    pub fn unequal(&mut self, a: impl Into<Operand>, b: impl Into<Operand>) -> Value {
        let equal = self.equal(a, b);
        self.not(equal)
    }

    /// The low and the high half.
    pub fn halves(&mut self, whole: Value) -> [Value; 2] {
        [self.lo(whole), self.hi(whole)]
    }

    /// Truncates `value` to `ty`, or extends it with zeros.
    pub fn resize(&mut self, mut value: Value, ty: Type) -> Value {
        if self.ty(value) == Type::B1 && ty != Type::B1 {
            let one = self.constant(ty.min(Type::B32), 1);
            value = self.select(value, one, 0);
        }
        while self.ty(value) < ty {
            value = self.pack(value, 0);
        }
        while self.ty(value) > ty.max(Type::B16) && !(ty == Type::B1 && self.ty(value) == Type::B32)
        {
            value = self.lo(value);
        }
        if self.ty(value) != ty {
            let bit = self.and(value, 1);
            value = self.unequal(bit, 0);
        }
        value
    }

    /// Truncates `value` to `ty`, or extends it with its sign.
    pub fn resize_signed(&mut self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        if from >= ty || self.known_zero(value) >> (from.bits() - 1) != 0 {
            return self.resize(value, ty);
        }
        let low = match from {
            Type::B1 => {
                let ones = self.constant(ty.min(Type::B32), u64::MAX);
                self.select(value, ones, 0)
            }
            Type::B16 => {
                let wide = self.widen(value);
                self.sbfe(wide, 0, 16)
            }
            _ => value,
        };
        if ty != Type::B64 {
            return low;
        }
        let sign = if from == Type::B1 { low } else { self.ashr(low, 31) };
        self.pack(low, sign)
    }
}
