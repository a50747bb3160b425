//! `eggcn explain`: why each instruction was chosen.

use std::path::PathBuf;

use super::Failure;
use super::compiler::{CompilerFlags, check_function_names};
use super::files::{self, Source};
use crate::pipeline::Detail;
use crate::report::explain::{self, Format};

const EXAMPLES: &str = "Examples:
  eggcn explain shader.ll --mcpu gfx900
  eggcn explain shader.ll --mcpu gfx900 --format html -o shader.html
  eggcn explain shader.ll --mcpu gfx900 --format dot | dot -Tsvg -o egraph.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The LLVM IR, or - for standard input
    input: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Where to write it
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Explain only the function of this name
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    #[command(flatten)]
    compiler: CompilerFlags,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { input, output, function, format, .. } = arguments;
    files::protect_inputs(arguments.compiler.files()?.iter().chain([input]), [output])?;
    let mut compiler = arguments.compiler.compiler()?;
    compiler.options.detail = Detail::Account;
    let (source, module) = Source::read_module(input)?;
    let is_wanted =
        |name: &str| function.is_empty() || function.iter().any(|wanted| wanted == name);
    let compilation = check_function_names(&module, function)
        .and_then(|()| compiler.compile_some(&module, is_wanted))
        .map_err(|error| source.failure(&error))?;
    if let Some(refusal) = compilation.refusals.first() {
        return Err(source.failure(refusal));
    }
    let text = explain::render(
        &source.name,
        &source.text,
        &compilation.functions,
        &compiler.model,
        *format,
    );
    files::write(output, text.as_bytes())
}
