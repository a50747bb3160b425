//! What each operation computes, written once over a value domain.

mod address;
mod alu;
mod column;
mod concrete;
mod domain;
mod evaluate;
mod facts;
mod float;
mod generic;
mod ieee;
mod integer;
pub mod ir;
mod machine;
mod modifier;
mod op;
#[cfg(test)]
mod tests;
mod transfer;
mod typing;

pub use alu::{computes, execute};
pub use column::Column;
pub use concrete::Bits;
pub(crate) use domain::domain_operators;
pub use domain::{Approximation, Arithmetic, Binary, Domain, Rounding};
pub use evaluate::{evaluate, fold, is_approximate};
pub use facts::Facts;
pub use float::{Float, Format};
pub use generic::fmuladd;
pub use machine::Machine;
pub use op::{Flags, FloatMode, Generic, Mode, Op, Shape, Space, Type, Variant};
pub use transfer::Knowledge;
