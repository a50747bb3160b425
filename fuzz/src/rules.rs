//! Reads a rule file, and compiles with the rules if they are well formed, true or not.

#![no_main]

mod words;

use std::sync::LazyLock;

use eggcn::{Compiler, Module, Os, Processor, Target};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

static MODULE: LazyLock<Module> =
    LazyLock::new(|| eggcn::parse(include_str!("program.ll")).expect("the program is valid"));

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let mut compiler = Compiler::new(Target::new(Processor::Gfx900, Os::Hsa));
    match compiler.rules.add("input", &text) {
        Ok(()) => _ = compiler.compile(&MODULE),
        Err(fault) => assert!(fault.render("input", &text).contains("input:")),
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    words::mutate(data, size, max_size, seed)
});
