//! Instructions to and from bytes, assembly text, and object files with their metadata.

mod assembly;
mod decode;
mod elf;
mod encode;
mod fields;
mod metadata;
mod read;
mod registers;
mod resources;
mod sections;
#[cfg(test)]
mod tests;
mod text;
mod unit;

pub use decode::decode;
use encode::encode;
pub use metadata::Metadata;
pub use read::{ArgumentSlot, Config, Function, Object, ReadError, read_object};
pub use text::instruction_text;
pub use unit::{EmitError, Output, Unit};
