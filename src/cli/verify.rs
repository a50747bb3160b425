//! `eggcn verify`: compares machine code with the meaning of its IR.

use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::Failure;
use super::compiler::{CompilerFlags, check_function_names};
use super::files::{self, Source};
use crate::ir::{FunctionId, Module};
use crate::pipeline::Compiler;
use crate::sim::wave::Program;
use crate::verify::{self, Effort, Options, Verdict};

const EXAMPLES: &str = "Examples:
  eggcn verify shader.ll --mcpu gfx900
  eggcn verify shader.ll --mcpu gfx900 --object llc.o --effort 10";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The LLVM IR, or - for standard input
    input: PathBuf,
    /// Check this object, from any compiler, instead of eggcn's own code
    #[arg(long, value_name = "FILE")]
    object: Option<PathBuf>,
    /// Check only the function of this name
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
    /// Try other inputs
    #[arg(long, value_name = "N", default_value_t = Effort::default().seed)]
    seed: u64,
    /// Try this many times as many inputs
    #[arg(long, value_name = "N", default_value_t = Effort::default().factor)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    effort: u32,
    /// Only test, which is quicker
    #[arg(long)]
    no_proof: bool,
    #[command(flatten)]
    compiler: CompilerFlags,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let compiler = arguments.compiler.compiler()?;
    let (source, module) = Source::read_module(&arguments.input)?;
    check_function_names(&module, &arguments.function).map_err(|error| source.failure(&error))?;
    let wanted = arguments.wanted(&module);
    let program = arguments.load_object(&compiler, &module)?;
    let effort = Effort {
        seed: arguments.seed,
        factor: arguments.effort,
        proves: !arguments.no_proof,
        ..Effort::default()
    };
    let options = Options { fast_math: compiler.options.fast_math, effort };
    let check = |id: FunctionId| match &program {
        Some(program) => Ok(verify::verify(&module, id, program, options)),
        None => verify::compile_and_verify(&compiler, &module, id, effort),
    };
    let results: Vec<_> = wanted.par_iter().map(|&id| check(id)).collect();
    let refusals: Vec<_> = results.iter().filter_map(|it| it.clone().err()).dedup().collect();
    let names = wanted.iter().map(|&id| module.functions[id].name.as_str());
    let verdicts: Vec<_> =
        names.zip(results.into_iter().map(|it| it.unwrap_or_else(verify::refused))).collect();
    files::print(&if arguments.json { json(&verdicts) } else { text(&verdicts) })?;
    let failures = source.failures(&refusals).into_iter().chain(differences(&verdicts));
    let text: String = failures.map(|failure| failure.0).collect();
    if text.is_empty() { Ok(()) } else { Err(Failure(text)) }
}

fn differences(verdicts: &[(&str, Verdict)]) -> Option<Failure> {
    match verdicts.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Differs(_))).count() {
        0 => None,
        1 => Some(Failure::new("the code of 1 function differs from its IR")),
        count => Some(Failure::new(format!("the code of {count} functions differs from its IR"))),
    }
}

impl Arguments {
    fn load_object(
        &self,
        compiler: &Compiler,
        module: &Module,
    ) -> Result<Option<Program>, Failure> {
        let Some(path) = &self.object else { return Ok(None) };
        let bytes = files::read_bytes(path)?;
        let program = Program::load(&bytes).map_err(|error| Failure::in_file(path, error))?;
        let (found, wanted) = (program.target().processor.name(), compiler.target.processor.name());
        if found != wanted {
            return Err(Failure::in_file(path, format_args!("it is for {found}, not {wanted}")));
        }
        let has_code = |name: &str| program.entry(name).is_some();
        if let Some(name) = module.function_names().next()
            && !module.function_names().any(has_code)
        {
            let cause = format!("it has none of the IR's functions, such as {name:?}");
            return Err(Failure::in_file(path, cause));
        }
        Ok(Some(program))
    }

    fn wanted(&self, module: &Module) -> Vec<FunctionId> {
        let is_wanted = |&id: &FunctionId| {
            let function = &module.functions[id];
            function.is_defined_here()
                && (self.function.is_empty() || self.function.contains(&function.name))
        };
        (0..module.functions.len()).map(FunctionId::new).filter(is_wanted).collect()
    }
}

fn text(verdicts: &[(&str, Verdict)]) -> String {
    let line = |(name, verdict): &(&str, Verdict)| {
        format!("{}: {}: {}\n", name.escape_debug(), verdict.name(), verdict.why())
    };
    verdicts.iter().map(line).collect()
}

fn json(verdicts: &[(&str, Verdict)]) -> String {
    let entry = |(name, verdict): &(&str, Verdict)| {
        let (verdict, why) = (verdict.name(), verdict.why());
        json!({"name": name, "verdict": verdict, "why": why})
    };
    format!("{}\n", json!({"functions": Vec::from_iter(verdicts.iter().map(entry))}))
}
