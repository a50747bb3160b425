//! Reads, decodes and loads an object, and simulates its function `f` if it has one.

#![no_main]

use std::sync::LazyLock;

use eggcn::{Compiler, Effort, Module, Os, Processor, Target};
use libfuzzer_sys::fuzz_target;

static COMPILER: LazyLock<Compiler> =
    LazyLock::new(|| Compiler::new(Target::new(Processor::Gfx900, Os::Hsa)));
static MODULE: LazyLock<Module> =
    LazyLock::new(|| eggcn::parse(include_str!("program.ll")).expect("the program is valid"));

fuzz_target!(|object: &[u8]| {
    _ = eggcn::measure(object);
    COMPILER.verify_object(&MODULE, "f", object, Effort { enough_inputs: 1, ..Effort::default() });
});
