//! LLVM IR: its data types, and the reader and checker of its text.
//!
//! A [`Module`] that [`parse`] returns is well typed and in SSA form, and the calls of known
//! intrinsics have the right operands, so later passes index operands without checks.

mod attributes;
mod constant;
mod function;
mod instruction;
mod intrinsic;
mod metadata;
mod module;
mod types;

pub use attributes::*;
pub use constant::*;
pub use function::*;
pub use instruction::*;
pub use intrinsic::*;
pub use metadata::*;
pub use module::*;
pub use types::*;

use crate::diagnostic::Diagnostic;

/// Reads and checks a module.
pub fn parse(text: &str) -> Result<Module, Diagnostic> {
    Err(Diagnostic::new(0..text.len().min(1), "the reader is not built in"))
}
