//! Instructions to and from bytes, assembly text, and object files with their metadata.

mod decode;
mod encode;
mod fields;
mod read;
mod registers;
mod text;

pub use decode::decode;
pub use encode::{Words, encode};
pub use read::{ArgumentSlot, Config, Function, Object, ReadError, read_object};
pub use text::instruction_text;
