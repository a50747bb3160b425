//! What each operation computes, written once over a value domain.

mod concrete;
mod domain;
mod float;
mod ieee;
mod op;

pub use concrete::Bits;
pub(crate) use domain::domain_operators;
pub use domain::{Approximation, Arithmetic, Binary, Domain, Rounding};
pub use float::{Float, Format};
pub use op::{Flags, FloatMode, Generic, Mode, Op, Shape, Signature, Space, Type, Variant};
