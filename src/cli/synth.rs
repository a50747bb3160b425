//! `eggcn synth`: finds and proves rules that make the given programs faster.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use indicatif::ProgressBar;

use super::compiler::CompilerFlags;
use super::files::{self, Source};
use super::{Failure, print_error};
use crate::flat;
use crate::pipeline::Compiler;
use crate::prove::{HOW_TO_GET_A_SOLVER, Solver, SolverError};
use crate::synth::{Limits, Progress, Synthesis, rule_file};

const EXAMPLES: &str = "Examples:
  eggcn synth shaders/ --mcpu gfx900 -o mine.rules
  eggcn synth blur.ll --mcpu gfx900 --instructions 1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files of LLVM IR, or folders of them
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The rule file to write; it is rewritten as rules are found
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Search this many of the most frequent expressions
    #[arg(long, value_name = "N", default_value_t = 2000)]
    fragments: usize,
    /// The longest sequence of instructions to try
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=4))]
    instructions: u32,
    /// The candidates to evaluate for each expression
    #[arg(long, value_name = "N", default_value_t = 1_500_000)]
    evaluations: u64,
    /// The number of threads [default: one for each core]
    #[arg(short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    flags: CompilerFlags,
}

impl From<SolverError> for Failure {
    fn from(error: SolverError) -> Self {
        Self::new(error)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let &Arguments { fragments, instructions, evaluations: steps, ref output, .. } = arguments;
    if let Some(jobs) = arguments.jobs {
        rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.get())
            .build_global()
            .map_err(Failure::new)?;
    }
    let compiler = arguments.flags.compiler()?;
    let solver = Solver::find().ok_or_else(|| Failure::new(HOW_TO_GET_A_SOLVER))?;
    let mut paths = Vec::new();
    for input in &arguments.inputs {
        paths.extend(files::expand(input, &["ll"])?);
    }
    files::protect_inputs(paths.iter().chain(arguments.flags.files()?.iter()), [output])?;
    let (labels, functions): (Vec<_>, Vec<_>) = flatten(&paths, &compiler)?.into_iter().unzip();
    let synthesis = Synthesis {
        functions: &functions,
        labels: &labels,
        rules: &compiler.rules,
        model: &compiler.model,
        target: compiler.target,
        solver: &solver,
        limits: Limits { fragments, instructions, steps },
    };

    // Standard output and devices take the text once, at the end.
    let is_file = !files::is_stream(output);
    let (bar, mut written) = (ProgressBar::no_length(), 0);
    let found = synthesis.run(|Progress { searched, fragments, found }| {
        bar.set_length(fragments as u64);
        bar.set_position(searched as u64);
        for discovery in &found[written..] {
            bar.suspend(|| {
                print_error(&format!("[{searched}/{fragments}] found {}\n", discovery.name))
            });
        }
        let has_news = std::mem::replace(&mut written, found.len()) < found.len();
        if is_file && has_news { files::write(output, rule_file(found).as_bytes()) } else { Ok(()) }
    });
    bar.finish_and_clear();
    let found = found?;
    print_error(&format!("rules found and proved: {}\n", found.len()));
    files::write(output, rule_file(&found).as_bytes())
}

/// A function that eggcn refuses has nothing to teach, and is passed over with a warning.
fn flatten(
    paths: &[PathBuf],
    compiler: &Compiler,
) -> Result<Vec<(String, flat::Function)>, Failure> {
    let mut functions = Vec::new();
    for path in paths {
        let (source, module) = Source::read_module(path)?;
        let pipeline = compiler.pipeline(&module).map_err(|fault| source.failure(&fault))?;
        for function in module.definitions() {
            match pipeline.flatten(&module, function) {
                Ok(flat) => {
                    let file = path.file_name().unwrap_or_default().display();
                    functions.push((format!("@{} of {file}", function.name), flat));
                }
                Err(fault) => {
                    let name = function.name.escape_debug();
                    print_error(&format!("warning: {}: skipping @{name}: {fault}\n", source.name));
                }
            }
        }
    }
    Ok(functions)
}
