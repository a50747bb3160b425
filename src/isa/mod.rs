//! The GFX8 and GFX9 instruction set: one table of opcodes, their operands, and the processors.
//!
//! # Operand order
//!
//! Only EXEC is implicit. SCC, lane masks, M0 and the old value of a destination are operands, and
//! come last. `x?` may be [`Operand::Off`]; `(x)` is left out where it does not apply.
//!
//! | format | defs | sources |
//! |---|---|---|
//! | SOP1, SOP2, SOPC | result, SCC | as in assembly, old result, SCC or M0 |
//! | SOPK, SOPP | result, SCC | register, SCC, VCC or M0; the immediate is `simm16` |
//! | SMEM | data | base, offset register? |
//! | VOP1, VOP2, VOP3, VOP3P | result, carry | as in assembly, then old result, VCC or M0 |
//! | VOPC | mask | a, b |
//! | VINTRP | result | i or j, old result (p2), M0 |
//! | DS | result | address, data 0, data 1, old result? (d16), (M0: on GFX8, and with `gds`) |
//! | MUBUF, MTBUF | (data) | address?, descriptor, soffset, data or old result? (d16) |
//! | MIMG | (data) | address, descriptor, sampler?, data |
//! | FLAT, GLOBAL, SCRATCH | (data) | vector address?, scalar address?, data or old result? (d16), (M0: for LDS on GFX8) |
//! | EXP | | four values?; when compressed, the first two hold two halves each |
//!
//! - A buffer, flat or image atomic has its def, and `glc`, only when it returns a value. For
//!   buffers and images the def is tied to the data and is as wide, also for compare-and-swap.
//! - An instruction that may leave part of its destination alone (SDWA that preserves, DPP, a
//!   16-bit result that keeps the other half, `tfe`) may have one source more than its table row:
//!   the old value, tied to the first def. Without it, that part is undefined.

mod constant;
mod encoding;
mod info;
mod instruction;
mod memory;
mod modifiers;
mod operand;
mod table;
mod target;
mod timing;
mod widths;

pub use constant::{inline_code, inline_value, is_inline, literal_value, literal_word};
pub use encoding::{Encoding, Form, OperandClass, encoding, offset_range};
pub use info::{Clamp, Condition, Format, Info, Kind, Slot, Type, Unit};
pub use instruction::Instruction;
pub use memory::{AtomicOperation, Half, Image, ImageOperation, Memory, MemoryOperation, Space};
#[cfg(test)]
pub use modifiers::Sdwa;
pub use modifiers::{Dpp, Modifiers, Omod, RegisterField, Select, ThinModifiers, Unused, Wait};
pub use operand::{Operand, Register, Relocation, SymbolLiteral};
pub use table::Opcode;
pub use target::{Feature, Generation, Os, Processor, Setting, Target, TargetError};
