//! `eggcn run`: runs a kernel's cases in the simulator.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::json;

use super::{Failure, files};
use crate::diagnostic::nearest;
use crate::sim::cases::{Case, CaseFile, CaseResult, run_case};
use crate::sim::wave::{Entry, Program};

const EXAMPLES: &str = "Examples:
  eggcn run kernel.o --cases cases.json
  eggcn run kernel.o --cases cases.json --case small --trace";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An HSA code object from any compiler
    object: PathBuf,
    /// The JSON file with the inputs, and optionally the expected outputs
    #[arg(long, value_name = "FILE")]
    cases: PathBuf,
    /// Run only the case of this name
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Print the buffers and cycles as JSON
    #[arg(long)]
    json: bool,
    /// Print each instruction to standard error as it runs
    #[arg(long)]
    trace: bool,
    /// Stop a case after this many instructions
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    max_steps: u64,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let object = &arguments.object;
    let program = Program::load(&files::read_bytes(object)?)
        .map_err(|error| Failure::in_file(object, error))?;
    let source = files::Source::read(&arguments.cases)?;
    let file = CaseFile::parse(&source.text).map_err(|diagnostic| source.failure(&diagnostic))?;
    let kernel = find_kernel(&program, file.kernel.as_deref())
        .map_err(|cause| Failure::in_file(object, cause))?;
    let cases = choose_cases(&file, arguments.case.as_deref())
        .map_err(|cause| Failure::in_file(&arguments.cases, cause))?;

    let (mut results, mut errors) = (Vec::new(), Vec::new());
    for case in cases {
        let mut log = arguments.trace.then(|| BufWriter::new(std::io::stderr()));
        let log = log.as_mut().map(|log| log as &mut dyn Write);
        let outcome = run_case(&program, kernel, case, arguments.max_steps, log);
        let error = match &outcome {
            Ok(result) => {
                result.first_mismatch(case).map(|(index, it)| format!("in argument {index}, {it}"))
            }
            Err(error) => Some(error.to_string()),
        };
        errors.extend(error.map(|error| format!("case {:?}: {error}", case.name)));
        results.extend(outcome.ok().map(|result| (case, result)));
    }
    files::print(&if arguments.json { json(&results) } else { text(&results) })?;
    if errors.is_empty() { Ok(()) } else { Err(Failure::new(errors.join("\nerror: "))) }
}

fn find_kernel<'a>(program: &'a Program, name: Option<&str>) -> Result<&'a Entry, String> {
    let kernels = || program.entries().iter().filter(|entry| entry.config.is_some());
    let names = || kernels().map(|kernel| kernel.name.as_str());
    match name {
        _ if kernels().next().is_none() => Err("the object has no kernel".to_owned()),
        Some(name) => program.entry(name).ok_or_else(|| not_found("kernel", name, names())),
        None => kernels().exactly_one().map_err(|_| {
            format!("the case file needs a `kernel`, one of {:?}", names().format(", "))
        }),
    }
}

fn choose_cases<'a>(file: &'a CaseFile, name: Option<&str>) -> Result<Vec<&'a Case>, String> {
    let cases =
        file.cases.iter().filter(|case| name.is_none_or(|name| case.name == name)).collect_vec();
    match name {
        _ if !cases.is_empty() => Ok(cases),
        Some(name) => {
            Err(not_found("case", name, file.cases.iter().map(|case| case.name.as_str())))
        }
        None => Err("there are no cases".to_owned()),
    }
}

fn not_found<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let hint = nearest(name, known).map(|other| format!("; did you mean {other:?}?"));
    format!("there is no {what} {name:?}{}", hint.unwrap_or_default())
}

fn json(results: &[(&Case, CaseResult)]) -> String {
    let cases = results.iter().map(|(case, result)| {
        let buffers = result.buffers.iter().map(hex::encode).collect_vec();
        json!({"name": case.name, "buffers": buffers, "cycles": result.cycles, "instructions": result.instructions})
    });
    format!("{}\n", json!({"cases": cases.collect_vec()}))
}

/// Shows the buffers of a case that expects nothing of them.
fn text(results: &[(&Case, CaseResult)]) -> String {
    let mut text = String::new();
    for (case, result) in results {
        let verdict = match result.first_mismatch(case) {
            Some(_) => "failed",
            None if case.has_expectations() => "passed",
            None => "ran",
        };
        let CaseResult { cycles, instructions, buffers } = result;
        text +=
            &format!("{:?} {verdict}: {cycles} cycles, {instructions} instructions\n", case.name);
        for (index, buffer) in buffers.iter().enumerate().filter(|_| !case.has_expectations()) {
            text +=
                &format!("  buffer {index}: {}\n", buffer.chunks(4).map(hex::encode).format(" "));
        }
    }
    text
}
