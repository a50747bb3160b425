//! What a function expects of its caller or loader, and what it owes them.
//!
//! The conventions are those of LLVM 22, register for register.

mod attributes;
mod data;
mod inputs;
mod interface;
mod kernel;
mod lds;
mod signature;
#[cfg(test)]
mod tests;

pub use attributes::{Budget, DenormalMode, Settings};
pub use data::{DataObject, Symbol, data_objects};
pub use inputs::{Input, Source, SystemValue, SystemValues};
pub use interface::{Ending, Interface, Role};
pub use kernel::{HiddenArgument, Kernel, KernelArgument};
pub use lds::{LdsLayout, absolute_address};
pub use signature::{Extension, Location, Piece, Signature};

pub use crate::ir::CallingConvention as Convention;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Bank {
    Sgpr,
    Vgpr,
    /// The one scalar condition bit.
    Scc,
}

/// The lanes of a wave.
pub const WAVE_SIZE: u32 = 64;
/// The scratch memory of a lane. That of a wave is declared in 13 bits, which count KiB.
pub const MAX_SCRATCH_BYTES: u32 = ((1 << 13) - 1) * 1024 / WAVE_SIZE;
