//! Random programs, compiled and verified.

mod generate;
mod operations;
mod program;
mod render;
mod shrink;

use std::panic::{AssertUnwindSafe, catch_unwind};

use eggcn::{Compiler, Effort, Level, Os, Output, Processor, Target, Verdict};

/// The processors and levels that the seeds take in turn.
const SETTINGS: [(Processor, Level); 11] = [
    (Processor::Gfx900, Level::Normal),
    (Processor::Gfx802, Level::Normal),
    (Processor::Gfx900, Level::Normal),
    (Processor::Gfx906, Level::Normal),
    (Processor::Gfx810, Level::Normal),
    (Processor::Gfx900, Level::Quick),
    (Processor::Gfx803, Level::Quick),
    (Processor::Gfx900, Level::Normal),
    (Processor::Gfx802, Level::Normal),
    (Processor::Gfx904, Level::Normal),
    (Processor::Gfx900, Level::Search),
];

/// Keeps `-O3` quick.
const BUDGET: u64 = 100_000;

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Agrees,
    /// No input gave anything to compare.
    Unchecked(String),
    /// The kind of failure, and its cause.
    Fails(&'static str, String),
}

pub struct Fuzzer {
    compilers: Vec<Compiler>,
    inputs: u64,
}

impl Fuzzer {
    /// Each program is tested on up to this many inputs.
    pub fn new(inputs: u64) -> Self {
        let compiler = |(processor, level)| {
            let mut compiler = Compiler::new(Target::new(processor, Os::Hsa));
            compiler.options.level = level;
            compiler.options.budget = Some(BUDGET);
            compiler
        };
        Self { compilers: SETTINGS.map(compiler).into(), inputs }
    }

    pub fn check(&self, seed: u64) -> Outcome {
        self.check_text(seed, &render::render(&generate::generate(seed)))
    }

    /// The smallest form found of a failing program, under comments that say how it fails.
    pub fn smallest_case(&self, seed: u64) -> String {
        let failure = |program: &_| match self.check_text(seed, &render::render(program)) {
            Outcome::Fails(kind, cause) => Some((kind, cause)),
            _ => None,
        };
        let program = generate::generate(seed);
        let kind = failure(&program).map(|(kind, _)| kind);
        let program =
            shrink::shrink(program, |program| failure(program).map(|(kind, _)| kind) == kind);
        let (kind, cause) = failure(&program).unwrap_or_default();
        let (processor, level) = SETTINGS[seed as usize % SETTINGS.len()];
        let (cause, level) = (cause.replace('\n', " "), level as u8 + 1);
        format!(
            "; {kind}: {cause}\n; --mcpu {} -O{level} --budget {BUDGET}\n{}",
            processor.name(),
            render::render(&program)
        )
    }

    fn check_text(&self, seed: u64, text: &str) -> Outcome {
        let compiler = &self.compilers[seed as usize % SETTINGS.len()];
        let effort = Effort { seed, enough_inputs: self.inputs, ..Effort::default() };
        match catch_unwind(AssertUnwindSafe(|| verdict(compiler, text, effort))) {
            Ok(Ok(Verdict::Proved(_) | Verdict::Tested(_))) => Outcome::Agrees,
            Ok(Ok(Verdict::Unchecked(reason))) => Outcome::Unchecked(reason),
            Ok(Ok(Verdict::Differs(cause))) => Outcome::Fails("differs", cause),
            Ok(Err(error)) => Outcome::Fails("refused", error.to_string()),
            Err(panic) => {
                let cause = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
                Outcome::Fails("panics", cause.unwrap_or_default().to_owned())
            }
        }
    }
}

fn verdict(
    compiler: &Compiler,
    text: &str,
    effort: Effort,
) -> Result<Verdict, Box<dyn std::error::Error>> {
    let module = eggcn::parse(text)?;
    let object = compiler.compile(&module)?.write(Output::Object)?;
    let name = module.function_names().next().ok_or("the program has no function")?;
    Ok(compiler.verify_object(&module, name, &object, effort))
}
