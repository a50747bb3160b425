//! A random program: statements over mutable variables, so that any of them can be removed.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
}

/// A scalar, or a vector of `length` above 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub length: u32,
}

impl Type {
    pub const BOOL: Self = Self::of(Scalar::Int(1));
    pub const I32: Self = Self::of(Scalar::Int(32));
    pub const FLOAT: Self = Self::of(Scalar::Float);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, length: 1 }
    }

    /// The width of one element.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::Half | Scalar::BFloat => 16,
            Scalar::Float => 32,
            Scalar::Double => 64,
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(self.scalar, Scalar::Int(_))
    }

    pub fn with(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// Its spelling in the name of an intrinsic.
    pub fn mangled(self) -> String {
        let letters = match self.scalar {
            Scalar::Int(_) => "i",
            Scalar::BFloat => "bf",
            _ => "f",
        };
        let vector = if self.length > 1 { format!("v{}", self.length) } else { String::new() };
        format!("{vector}{letters}{}", self.bits())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.scalar {
            _ if self.length > 1 => write!(f, "<{} x {}>", self.length, Self::of(self.scalar)),
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Half => f.write_str("half"),
            Scalar::BFloat => f.write_str("bfloat"),
            Scalar::Float => f.write_str("float"),
            Scalar::Double => f.write_str("double"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Kernel,
    Function,
    Compute,
    Pixel,
}

/// A variable, whose first value is loaded from the input buffer.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub ty: Type,
    /// All lanes load the same first value.
    pub is_uniform: bool,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Variable(usize),
    Constant(String),
    /// Instructions separated by `;`, of which the last gives the value. `$n` is operand `n`, and
    /// `#n` is the result of instruction `n`.
    Operation {
        ty: Type,
        code: String,
        operands: Vec<Expression>,
    },
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(usize, Expression),
    /// An operation whose last instruction has no result.
    Effect(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// On an `i32`; the first arm is the default.
    Switch(Expression, Vec<Vec<Statement>>),
    /// Runs its body one to four times, as the low bits of the `i32` say.
    Loop(Expression, Vec<Statement>),
    /// A loop of two parts, entered at the second where the condition holds.
    Irreducible(Expression, Vec<Statement>, Vec<Statement>),
    /// Where the condition holds, leaves the loop this many levels out, or else the function.
    Break(Expression, usize),
    Continue(Expression, usize),
}

impl Statement {
    pub fn expression_mut(&mut self) -> &mut Expression {
        match self {
            Self::Assign(_, it)
            | Self::Effect(it)
            | Self::If(it, ..)
            | Self::Switch(it, _)
            | Self::Loop(it, _)
            | Self::Irreducible(it, ..)
            | Self::Break(it, _)
            | Self::Continue(it, _) => it,
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        match self {
            Self::If(_, first, second) | Self::Irreducible(_, first, second) => vec![first, second],
            Self::Switch(_, arms) => arms.iter_mut().collect(),
            Self::Loop(_, body) => vec![body],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    pub stage: Stage,
    pub flushes_denormals: bool,
    /// So few SGPRs and VGPRs that the values at work are spilled, and not only those that wait.
    pub budget: Option<[u32; 2]>,
    pub variables: Vec<Variable>,
    pub body: Vec<Statement>,
    /// The variables that are stored at the end.
    pub outputs: Vec<usize>,
}
