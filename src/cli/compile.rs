//! `eggcn compile`: compiles files and folders of IR.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use indicatif::ProgressBar;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::compiler::{CompilerFlags, check_function_names};
use super::files::{self, Source};
use super::{Failure, usage_error};
use crate::emit::Output;
use crate::pipeline::{Compiler, Detail};
use crate::report::stats::{self, FunctionStats};

const EXAMPLES: &str = "Examples:
  eggcn compile shader.ll --mcpu gfx900
  eggcn compile kernel.ll --mcpu tonga --emit obj -o kernel.o --stats text
  eggcn compile shaders/ --mcpu gfx900 --emit obj --out-dir objects/ -j 8";
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files of LLVM IR, or folders of .ll files; - is standard input
    #[arg(required = true, value_name = "IN.ll")]
    inputs: Vec<PathBuf>,
    /// The kind of output
    #[arg(long, value_name = "KIND", default_value = "asm")]
    emit: Emit,
    /// The output file [default: standard output]
    #[arg(short, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// The folder for the outputs, which keep the structure of an input folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Compile only the function of this name
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Write the functions that compile, and report each of the others
    #[arg(long)]
    keep_going: bool,
    /// Print each function's figures; to standard error, if the code goes to standard output
    #[arg(long, value_name = "FORMAT")]
    stats: Option<StatsFormat>,
    #[command(flatten)]
    compiler: CompilerFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// Assembly for llvm-mc
    Asm,
    /// A relocatable ELF object
    Obj,
    /// The raw code
    Bin,
}

impl Emit {
    fn output_and_extension(self) -> (Output, &'static str) {
        match self {
            Self::Asm => (Output::Assembly, "s"),
            Self::Obj => (Output::Object, "o"),
            Self::Bin => (Output::Raw, "bin"),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum StatsFormat {
    Text,
    Json,
}

struct Job {
    input: PathBuf,
    output: PathBuf,
}

/// What a job has to tell.
#[derive(Default)]
struct Outcome {
    stats: Vec<FunctionStats>,
    failures: Vec<Failure>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let jobs = arguments.plan()?;
    let settings = arguments.compiler.files()?;
    let inputs = jobs.iter().map(|job| &job.input).chain(&settings);
    files::protect_inputs(inputs, jobs.iter().map(|job| &job.output))?;
    if jobs.len() > 1 || arguments.jobs.is_some() {
        let threads =
            arguments.jobs.map_or(0, |count| count.get().min(rayon::max_num_threads()).min(1024));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        pool.use_current_thread().build_global().map_err(Failure::new)?;
    }
    let mut compiler = arguments.compiler.compiler()?;
    if arguments.stats.is_some() {
        compiler.options.detail = Detail::Summary;
    }
    let outcomes = arguments.run_jobs(&compiler, &jobs);
    // The process is about to end, which frees the rules faster than dropping them would.
    std::mem::forget(compiler);
    arguments.print_stats(&outcomes, &jobs)?;
    summarize(&jobs, &outcomes)
}

impl Arguments {
    fn plan(&self) -> Result<Vec<Job>, Failure> {
        let Some(folder) = &self.out_dir else { return Ok(vec![self.single_job()]) };
        let (_, extension) = self.emit.output_and_extension();
        let job = |input: &Path, relative: &Path| Job {
            input: input.to_owned(),
            output: folder.join(relative).with_extension(extension),
        };
        let mut jobs = Vec::new();
        for input in &self.inputs {
            if input.is_dir() {
                let found = files::find(input, &["ll"])?;
                jobs.extend(found.iter().map(|it| job(it, it.strip_prefix(input).unwrap_or(it))));
            } else if let Some(name) = input.file_name().filter(|_| input != "-") {
                jobs.push(job(input, name.as_ref()));
            } else {
                usage_error("an input without a name needs `-o FILE` instead of `--out-dir`");
            }
        }
        check_outputs_apart(&jobs)?;
        Ok(jobs)
    }

    fn single_job(&self) -> Job {
        let input = match &self.inputs[..] {
            [input] if !input.is_dir() => input.clone(),
            _ => usage_error("several files or a folder need `--out-dir DIR`"),
        };
        if self.output.is_none() && self.emit != Emit::Asm && std::io::stdout().is_terminal() {
            usage_error("binary output needs `-o FILE`");
        }
        Job { input, output: self.output.clone().unwrap_or("-".into()) }
    }

    fn run_jobs(&self, compiler: &Compiler, jobs: &[Job]) -> Vec<Outcome> {
        let run = |job| {
            let mut outcome = Outcome::default();
            let failure = self.run_job(compiler, job, &mut outcome).err();
            outcome.failures.extend(failure);
            outcome
        };
        if let [job] = jobs {
            return vec![run(job)];
        }
        let progress = ProgressBar::new(jobs.len() as u64);
        // A large file that began last would leave the other threads idle.
        let size = |job: &Job| job.input.metadata().map_or(0, |it| it.len());
        let queue = jobs.iter().enumerate().sorted_by_cached_key(|(_, job)| Reverse(size(job)));
        let done = queue.par_bridge().map(|(index, job)| (index, run(job)));
        let done: BTreeMap<_, _> = done.inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        done.into_values().collect()
    }

    fn run_job(
        &self,
        compiler: &Compiler,
        job: &Job,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (source, module) = Source::read_module(&job.input)?;
        let is_wanted =
            |name: &str| self.function.is_empty() || self.function.iter().any(|it| it == name);
        check_function_names(&module, &self.function).map_err(|fault| source.failure(&fault))?;
        let known: Vec<_> = module.refusals(is_wanted).cloned().collect();
        if !known.is_empty() && !self.keep_going {
            outcome.failures = source.failures(&known);
            return Ok(());
        }
        let compilation =
            compiler.compile_some(&module, is_wanted).map_err(|fault| source.failure(&fault))?;
        outcome.failures = source.failures(&compilation.refusals);
        if !outcome.failures.is_empty() && !self.keep_going {
            return Ok(());
        }
        let (output, _) = self.emit.output_and_extension();
        let bytes =
            compilation.write(output).map_err(|error| source.failure(&error.diagnose(&module)))?;
        if let Some(folder) = job.output.parent().filter(|_| self.out_dir.is_some()) {
            std::fs::create_dir_all(folder).map_err(|error| Failure::in_file(folder, error))?;
        }
        if self.stats.is_some() {
            outcome.stats = stats::collect(&source.name, &compilation, &compiler.model);
        }
        files::write(&job.output, &bytes)
    }

    fn print_stats(&self, outcomes: &[Outcome], jobs: &[Job]) -> Result<(), Failure> {
        let functions: Vec<_> = outcomes.iter().flat_map(|outcome| &outcome.stats).collect();
        let text = match self.stats {
            None => return Ok(()),
            Some(StatsFormat::Text) => functions.iter().map(ToString::to_string).collect(),
            Some(StatsFormat::Json) => format!("{}\n", serde_json::json!({"functions": functions})),
        };
        if jobs.iter().any(|job| files::is_standard_output(&job.output)) {
            super::print_error(&text);
            return Ok(());
        }
        files::print(&text)
    }
}

/// Refuses two outputs in one place, and an output where another needs a folder.
fn check_outputs_apart(jobs: &[Job]) -> Result<(), Failure> {
    let mut writers = FxHashMap::<&Path, _>::default();
    // A path sorts before those under it.
    for Job { input, output } in jobs.iter().sorted_by_key(|job| &job.output) {
        if let Some((place, other)) = output.ancestors().find_map(|it| writers.get_key_value(it)) {
            let cause = format!("both {other} and {} would be written here", input.display());
            return Err(Failure::in_file(place, cause));
        }
        writers.insert(output.as_path(), input.display());
    }
    Ok(())
}

/// Every diagnostic in the order of the inputs, and for a batch the list of failed files.
fn summarize(jobs: &[Job], outcomes: &[Outcome]) -> Result<(), Failure> {
    let failures = outcomes.iter().flat_map(|outcome| &outcome.failures);
    let mut text: String = failures.map(|failure| failure.0.as_str()).collect();
    if text.is_empty() {
        return Ok(());
    }
    if jobs.len() > 1 {
        let failed = jobs.iter().zip(outcomes).filter(|(_, outcome)| !outcome.failures.is_empty());
        let names: Vec<_> = failed.map(|(job, _)| format!("  {}\n", job.input.display())).collect();
        text +=
            &format!("error: {} of {} files failed:\n{}", names.len(), jobs.len(), names.concat());
    }
    Err(Failure(text))
}
