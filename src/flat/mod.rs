//! Scalar operations in a control-flow graph.
//!
//! Pure values float: they belong to no block, and selection places them. Blocks hold phis and
//! effects, in order. A value may be used wherever the phis and effects under it dominate the use.

mod access;
mod builder;
mod edit;
mod effect;
mod function;
mod identities;
mod memory;
mod operations;
mod print;
mod rebuild;
mod validate;

pub use access::alignment_at;
pub use builder::{Builder, Values};
pub use effect::{Access, AccessKind, Effect, EffectKind, Native, Pseudo};
pub use function::{Block, Def, EffectId, Exit, Function, Value, ValueData};
pub use memory::{Extent, Memory, Regions};
pub use operations::{Operand, is_moderate};
pub use rebuild::Replacements;

#[cfg(test)]
mod tests;
