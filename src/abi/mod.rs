//! What a function expects of its caller or loader, and what it owes them.

use crate::isa::{Register, Target};
use crate::semantics::FloatMode;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Bank {
    Sgpr,
    Vgpr,
    /// The one scalar condition bit.
    Scc,
}

/// One dword that a function may find in a register on entry.
#[derive(Clone, Debug)]
pub struct Input {
    pub bank: Bank,
    /// Set by [`Interface::place_inputs`], unless the input is left out.
    pub register: Option<Register>,
}

/// Everything about a function but its code. It travels through every form, to the metadata.
#[derive(Clone, Debug)]
pub struct Interface {
    pub name: String,
    pub target: Target,
    pub float_mode: FloatMode,
    pub inputs: Vec<Input>,
    /// Where each returned dword goes.
    pub results: Vec<Register>,
}

impl Interface {
    /// Gives each input its register, once selection knows which of them are `used`.
    pub fn place_inputs(&mut self, _used: &[bool]) {}
}
