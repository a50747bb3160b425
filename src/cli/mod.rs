//! The command line.

mod analyze;
mod files;
mod rules;
mod run;

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print what an analysis finds in LLVM IR
    #[command(subcommand)]
    Analyze(analyze::Command),
    /// Run a kernel in the simulator
    Run(run::Arguments),
    /// Prove or list rules
    #[command(subcommand)]
    Rules(rules::Command),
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

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match CommandLine::parse().command {
        Command::Analyze(command) => analyze::run(&command),
        Command::Rules(command) => rules::run(&command),
        Command::Run(arguments) => run::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(message)) => {
            eprint!("{message}");
            ExitCode::FAILURE
        }
    }
}
