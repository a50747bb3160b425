//! Guards and computed constants: expressions over unsigned 64-bit numbers that wrap.

use super::VariableId;
use crate::isa::{Feature, Target};
use crate::semantics::{FloatMode, Op};

/// Each item is followed by its operands.
#[derive(Clone, Debug)]
pub struct Expr(pub Vec<Item>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Number(u64),
    /// A constant variable's bits, zero-extended.
    Constant(VariableId),
    Query(Query, VariableId),
    Setting(Setting),
    /// `!x`, `~x` and `-x` are read as `x == 0`, `x ^ -1` and `0 - x`.
    Binary(Binary),
    Call(Function),
    /// An operation on constants, each cut to its operand's type.
    Eval(Op),
}

/// A comparison or logical operator gives 0 or 1. A shift by 64 or more gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    LogicalOr,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
}

impl Binary {
    /// The operator with that spelling, and its precedence, which is Rust's.
    pub(super) fn from_symbol(symbol: &str) -> Option<(Self, u8)> {
        Some(match symbol {
            "||" => (Self::LogicalOr, 1),
            "&&" => (Self::LogicalAnd, 2),
            "==" => (Self::Equal, 3),
            "!=" => (Self::NotEqual, 3),
            "<" => (Self::Less, 3),
            "<=" => (Self::LessOrEqual, 3),
            ">" => (Self::Greater, 3),
            ">=" => (Self::GreaterOrEqual, 3),
            "|" => (Self::Or, 4),
            "^" => (Self::Xor, 5),
            "&" => (Self::And, 6),
            "<<" => (Self::ShiftLeft, 7),
            ">>" => (Self::ShiftRight, 7),
            "+" => (Self::Add, 8),
            "-" => (Self::Subtract, 8),
            "*" => (Self::Multiply, 9),
            _ => return None,
        })
    }
}

macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$inner:meta])* $variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind { $($(#[$inner])* $variant),* }

        impl $kind {
            pub(super) const NAMES: &[&str] = &[$($name),*];

            pub(super) fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

named! {
    /// What an analysis knows of a variable. It may know less than is true.
    Query {
        /// The bits known to be 0.
        Zeros "zeros",
        /// The bits known to be 1.
        Ones "ones",
        /// An unsigned upper bound.
        Umax "umax",
        /// How many of the top bits are known to be equal: at least 1.
        SignBits "sign_bits",
        NeverNan "never_nan",
        /// `canonicalize` would not change it.
        Canonical "canonical",
        /// Of the root of a one-way rule, the bits that the program reads; the rule may change the
        /// others. Of anything else, all bits.
        Demanded "demanded",
 /// The next three say nothing about the value; they only keep the e-graph small.
        Uniform "uniform",
        IsConstant "constant",
        /// The program uses it more than once.
        Shared "shared",
    }
}

named! {
    Function {
        Popcount "popcount",
        /// 64 for zero.
        TrailingZeros "trailing_zeros",
        /// The position above the highest set bit; 0 for zero.
        BitLength "bit_length",
        /// `mask(n)`: the `n` low bits, and all from 64 on.
        Mask "mask",
        /// One or more low bits, and no others.
        IsMask "is_mask",
        IsPowerOfTwo "is_power_of_two",
        /// `sign_extend(x, n)`: from the `n` low bits, for `n` from 1 to 64.
        SignExtend "sign_extend",
        /// `choose(condition, then, otherwise)`
        Choose "choose",
    }
}

impl Function {
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Choose => 3,
            Self::SignExtend => 2,
            _ => 1,
        }
    }
}

/// A property of the processor or of the function's float mode: 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Feature(Feature),
    Denormals32,
    Denormals16And64,
    Ieee,
    Dx10Clamp,
}

impl Setting {
    pub fn holds(self, target: Target, mode: FloatMode) -> bool {
        match self {
            Self::Feature(feature) => target.has(feature),
            Self::Denormals32 => mode.denormals32,
            Self::Denormals16And64 => mode.denormals16_64,
            Self::Ieee => mode.ieee,
            Self::Dx10Clamp => mode.dx10_clamp,
        }
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "denormals32" => Self::Denormals32,
            "denormals16" | "denormals64" => Self::Denormals16And64,
            "ieee" => Self::Ieee,
            "dx10_clamp" => Self::Dx10Clamp,
            _ => Self::Feature(Feature::from_name(name)?),
        })
    }
}

impl Item {
    fn arity(self) -> usize {
        match self {
            Self::Binary(_) => 2,
            Self::Call(function) => function.arity(),
            Self::Eval(op) => op.operand_types().len(),
            _ => 0,
        }
    }
}

impl From<Item> for Expr {
    fn from(item: Item) -> Self {
        Self(vec![item])
    }
}

impl Expr {
    pub(super) fn new(item: Item, operands: impl IntoIterator<Item = Self>) -> Self {
        Self([item].into_iter().chain(operands.into_iter().flat_map(|operand| operand.0)).collect())
    }

    /// The variables that it mentions, a bit for each.
    pub fn variables(&self) -> u32 {
        self.0.iter().fold(0, |found, item| match item {
            Item::Constant(variable) | Item::Query(_, variable) => found | 1 << variable.0,
            _ => found,
        })
    }

    /// Splits `a && b && c` into its parts.
    pub(super) fn conjuncts(&self) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        let mut missing = 0;
        for &item in &self.0 {
            match parts.last_mut() {
                Some(part) if missing > 0 => {
                    part.0.push(item);
                    missing -= 1;
                }
                _ if item == Item::Binary(Binary::LogicalAnd) => continue,
                _ => parts.push(item.into()),
            }
            missing += item.arity();
        }
        parts
    }
}
