//! A function on physical registers.

use super::Origin;
use crate::abi::Interface;
use crate::flat::Memory;
use crate::index::BlockId;
use crate::isa::Instruction;

#[derive(Clone, Debug)]
pub struct CodeInst {
    pub instruction: Instruction,
    /// Where a branch goes.
    pub target: Option<BlockId>,
    pub memory: Memory,
    pub origin: Origin,
}

/// Branches come last. Control falls into the next block, unless it has left by then.
#[derive(Clone, Debug, Default)]
pub struct CodeBlock {
    pub insts: Vec<CodeInst>,
    pub loop_depth: u32,
}

/// What the code needs of the hardware.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// One past the highest SGPR used, not counting VCC and the other special ones.
    pub sgprs: u32,
    pub vgprs: u32,
    pub vcc: bool,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub interface: Interface,
    pub blocks: Vec<CodeBlock>,
    pub usage: Usage,
}
