//! Machine instructions: in SSA form, and finished.

mod code;
mod function;
mod inst;
mod temps;

pub use code::{Code, CodeBlock, CodeInst, Usage};
pub use function::{Block, Exit, Function, Phi, TempData};
pub use inst::{Dword, Inst, Op, Operand, Origin};
pub use temps::{Temp, Temps};
