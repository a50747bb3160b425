//! Reads IR, and compiles what is valid to every kind of output.

#![no_main]

mod words;

use std::sync::LazyLock;

use eggcn::{Compiler, Diagnostic, Os, Output, Processor, Target};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

static COMPILERS: LazyLock<[Compiler; 2]> = LazyLock::new(|| {
    [Processor::Gfx900, Processor::Gfx802].map(|it| Compiler::new(Target::new(it, Os::Pal)))
});

/// Gives the reasons for which functions were refused.
fn compile(text: &str) -> Result<Vec<Diagnostic>, Diagnostic> {
    let compiler = &COMPILERS[text.len() % COMPILERS.len()];
    let compilation = compiler.compile_some(&eggcn::parse(text)?, |_| true)?;
    _ = compilation.write(Output::Assembly);
    _ = compilation.write(Output::Raw);
    if let Ok(object) = compilation.write(Output::Object) {
        eggcn::measure(&object).expect("eggcn reads its own objects");
    }
    Ok(compilation.refusals)
}

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    for fault in compile(&text).unwrap_or_else(|fault| vec![fault]) {
        assert!(fault.render("input", &text).contains("input:"));
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    words::mutate(data, size, max_size, seed)
});
