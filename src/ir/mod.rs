//! LLVM IR: its data types, and the reader and checker of its text.
//!
//! A [`Module`] that [`parse`] returns is well typed and in SSA form, and the calls of known
//! intrinsics have the right operands, so later passes index operands without checks.

mod attributes;
mod calls;
mod check;
mod constant;
mod function;
mod instruction;
mod intrinsic;
pub mod limits;
mod metadata;
mod module;
mod parse;
#[cfg(test)]
mod tests;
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
///
/// ```
/// let module = eggcn::parse("define i32 @same(i32 %x) { ret i32 %x }").unwrap();
/// assert_eq!(module.function_names().collect::<Vec<_>>(), ["same"]);
/// ```
pub fn parse(text: &str) -> Result<Module, Diagnostic> {
    refuse_binary_formats(text.as_bytes())?;
    check_file_size(text.len() as u64)?;
    let mut module = parse::parse(text)?;
    calls::refuse_oversized(&mut module);
    Ok(module)
}

/// Refuses a file of any kind that is past the limit.
pub fn check_file_size(bytes: u64) -> Result<(), Diagnostic> {
    let message = || format!("the file is larger than the limit of {} bytes", limits::FILE_BYTES);
    if bytes > limits::FILE_BYTES { Err(Diagnostic::new(0..0, message())) } else { Ok(()) }
}

/// The text of a file, or what the file is instead and how to convert it.
pub fn source_text(bytes: &[u8]) -> Result<&str, Diagnostic> {
    refuse_binary_formats(bytes)?;
    str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        Diagnostic::new(0..0, format!("line {line} is not UTF-8 text"))
            .with_help("save the file as UTF-8")
    })
}

fn refuse_binary_formats(bytes: &[u8]) -> Result<(), Diagnostic> {
    let (format, help) = match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            ("LLVM bitcode", "convert it with `llvm-dis FILE -o FILE.ll`")
        }
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => (
            "SPIR-V",
            "convert a shader with `scripts/shader-to-ir`, and a kernel with `llvm-spirv -r`",
        ),
        [0x7f, b'E', b'L', b'F', ..] => ("an ELF object", "give the `.ll` file that it came from"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("UTF-16 text", "save the file as UTF-8"),
        _ => return Ok(()),
    };
    Err(Diagnostic::new(0..0, format!("this file is {format}, not UTF-8 text")).with_help(help))
}
