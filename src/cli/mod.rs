//! The command line.

mod analyze;
mod compile;
mod compiler;
mod explain;
mod files;
mod llc;
mod report;
mod rules;
mod run;
mod synth;
mod verify;

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  eggcn compile shader.ll --mcpu gfx900
  eggcn verify shader.ll --mcpu gfx900
  eggcn -mtriple=amdgcn-amd-amdhsa -mcpu=tonga -filetype=obj kernel.ll -o kernel.o   (as llc)";

#[derive(Parser)]
#[command(name = "eggcn", version, about, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile LLVM IR to assembly, an object or raw code
    Compile(compile::Arguments),
    /// Print what an analysis finds in LLVM IR
    #[command(subcommand)]
    Analyze(analyze::Command),
    /// Run a kernel in the simulator
    Run(run::Arguments),
    /// Compare machine code with the meaning of its LLVM IR
    Verify(verify::Arguments),
    /// Prove or list rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// Find and prove new rules that make the given programs faster
    Synth(synth::Arguments),
    /// Show why each instruction was chosen
    Explain(explain::Arguments),
    /// Compare two objects, or folders of them, from any compiler
    Report(report::Arguments),
    /// Print a script that completes eggcn's command line in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Why a command ends with status 1, as it is printed.
struct Failure(String);

impl Failure {
    fn new(cause: impl Display) -> Self {
        Self(format!("error: {cause}\n"))
    }

    fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }
}

/// Ends the process with status 2.
fn usage_error(cause: impl Display) -> ! {
    CommandLine::command().error(ErrorKind::ArgumentConflict, cause).exit()
}

/// If standard error is closed, there is nobody left to tell.
fn print_error(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "eggcn", &mut script);
    files::write(Path::new("-"), &script)
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let words = llc::translate(std::env::args_os().skip(1).collect(), Command::has_subcommand);
    let words = words.unwrap_or_else(|cause| usage_error(cause));
    let outcome = match CommandLine::parse_from(["eggcn".into()].into_iter().chain(words)).command {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Completions { shell } => print_completions(shell),
        Command::Analyze(command) => analyze::run(&command),
        Command::Synth(arguments) => synth::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Rules(command) => rules::run(&command),
        Command::Run(arguments) => run::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(message)) => {
            print_error(&message);
            ExitCode::FAILURE
        }
    }
}
