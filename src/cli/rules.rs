//! `eggcn rules`: proves and lists rules.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::{Failure, files, print_error};
use crate::diagnostic::Diagnostic;
use crate::prove::{self, Analysis, Effort, Finding, Obligation, Precision, Solver, Verdict};
use crate::select::RuleSet;
use crate::select::rule::Rule;

const EXAMPLES: &str = "Examples:
  eggcn rules check mine.rules
  eggcn rules check --only 'fold_*' --smtlib queries/";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Prove rules with the SMT solver, or find a counterexample
    Check(CheckArguments),
    /// Print each rule's name and place
    List(Choice),
}

#[derive(clap::Args)]
pub struct Choice {
    /// Rule files, or folders of them [default: the built-in rules]
    paths: Vec<PathBuf>,
    /// Only the rules whose names match
    #[arg(long, value_name = "GLOB")]
    only: Option<glob::Pattern>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArguments {
    #[command(flatten)]
    choice: Choice,
    /// Also write the solver's queries to this folder
    #[arg(long, value_name = "DIR")]
    smtlib: Option<PathBuf>,
    /// The solver's steps for one query
    #[arg(long, value_name = "STEPS", default_value_t = Effort::STEPS, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// Test what is not proved on every input, if it has at most this many input bits
    #[arg(long, value_name = "BITS", default_value_t = 32, value_parser = clap::value_parser!(u32).range(..=32))]
    exhaustive: u32,
}

pub fn run(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Check(arguments) => check(arguments),
        Command::List(choice) => list(choice),
    }
}

pub fn rule_files(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    files::expand(path, &["rules"])
}

/// Adds a rule file, or each `.rules` file under a folder. This does not check the rules.
fn add_rules(set: &mut RuleSet, path: &Path) -> Result<(), Failure> {
    rule_files(path)?.iter().try_for_each(|path| {
        let source = files::Source::read(path)?;
        set.add(&source.name, &source.text).map_err(|diagnostic| source.failure(&diagnostic))
    })
}

/// Adds a user's rules for a compilation, unless a quick test refutes one.
pub fn add_tested_rules(set: &mut RuleSet, path: &Path) -> Result<(), Failure> {
    let mut own = RuleSet::default();
    add_rules(&mut own, path)?;
    for rule in own.rules() {
        let finding = prove::check(&rule, Effort::QUICK).map_err(Failure::new)?;
        if finding.verdict == Verdict::Refuted {
            return Err(Failure(render(&own, &rule, &finding)));
        }
    }
    own.files().iter().try_for_each(|file| {
        set.add(&file.name, &file.text)
            .map_err(|fault| Failure(fault.render(&file.name, &file.text)))
    })
}

impl Choice {
    fn load(&self) -> Result<(RuleSet, Vec<Rule>), Failure> {
        let mut set = if self.paths.is_empty() { RuleSet::built_in() } else { RuleSet::default() };
        self.paths.iter().try_for_each(|path| add_rules(&mut set, path))?;
        let rules = set.rules().filter(|rule| self.includes(&rule.name)).collect();
        Ok((set, rules))
    }

    fn includes(&self, name: &str) -> bool {
        let family = name.split('/').next().unwrap_or(name);
        self.only.as_ref().is_none_or(|glob| glob.matches(name) || glob.matches(family))
    }

    fn check_not_empty(&self, count: usize) -> Result<(), Failure> {
        match &self.only {
            Some(glob) if count == 0 => Err(Failure::new(format_args!("no rule matches `{glob}`"))),
            _ => Ok(()),
        }
    }
}

fn list(choice: &Choice) -> Result<(), Failure> {
    let (set, rules) = choice.load()?;
    choice.check_not_empty(rules.len())?;
    let places = rules.iter().map(|rule| {
        let file = &set.files()[rule.file];
        (&rule.name, &file.name, 1 + file.text[..rule.span.start as usize].matches('\n').count())
    });
    files::print(&if choice.json {
        let entries =
            places.map(|(name, file, line)| json!({"name": name, "file": file, "line": line}));
        format!("{}\n", json!({"rules": entries.collect_vec()}))
    } else {
        places.map(|(name, file, line)| format!("{name:47} {file}:{line}\n")).collect()
    })
}

fn check(arguments: &CheckArguments) -> Result<(), Failure> {
    let choice = &arguments.choice;
    let (set, rules) = choice.load()?;
    let mut analyses = if choice.paths.is_empty() { Analysis::all() } else { Vec::new() };
    analyses.retain(|analysis| choice.includes(&analysis.name()));
    choice.check_not_empty(rules.len() + analyses.len())?;
    let rule_obligations = rules.iter().map(|rule| rule as &dyn Obligation);
    let obligations = rule_obligations.chain(analyses.iter().map(|it| it as _)).collect_vec();
    if let Some(folder) = &arguments.smtlib {
        export(folder, &obligations)?;
    }

    let solver = Solver::find();
    if solver.is_none() {
        print_error(&format!("warning: {}\n", prove::HOW_TO_GET_A_SOLVER));
    }
    let effort = Effort {
        steps: arguments.budget,
        exhaustive_bits: if solver.is_some() {
            arguments.exhaustive
        } else {
            arguments.exhaustive.min(16)
        },
        ..Effort::thorough(solver.as_ref())
    };
    let progress = ProgressBar::new(obligations.len() as u64);
    let findings = obligations.par_iter().with_max_len(1).map(|&it| prove::check(it, effort));
    let findings: Result<Vec<_>, _> = findings.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    let findings = findings.map_err(Failure::new)?;

    let (of_rules, of_analyses) = findings.split_at(rules.len());
    files::print(&if choice.json {
        format!("{}\n", json!({"rules": of_rules, "analyses": of_analyses}))
    } else {
        summary(&[("rules", of_rules), ("analyses", of_analyses)])
    })?;
    let failed =
        findings.iter().enumerate().filter(|(_, finding)| finding.verdict > Verdict::Tested);
    let messages = failed.map(|(index, finding)| match rules.get(index) {
        Some(rule) => render(&set, rule, finding),
        None => Failure::new(complaint(finding)).0,
    });
    let text: String = messages.collect();
    if text.is_empty() { Ok(()) } else { Err(Failure(text)) }
}

fn complaint(Finding { name, verdict, why }: &Finding) -> String {
    match verdict {
        Verdict::Refuted => format!("`{name}` is wrong {why}"),
        _ => format!("`{name}` cannot be checked: {why}"),
    }
}

fn render(set: &RuleSet, rule: &Rule, finding: &Finding) -> String {
    let file = &set.files()[rule.file];
    Diagnostic::new(rule.span, complaint(finding)).render(&file.name, &file.text)
}

/// A line for each finding that is not a proof, and the totals.
fn summary(groups: &[(&str, &[Finding])]) -> String {
    let mut text = String::new();
    for Finding { name, verdict, why } in groups.iter().flat_map(|(_, findings)| *findings) {
        if *verdict != Verdict::Proved {
            _ = writeln!(text, "{verdict:8}{name}: {why}");
        }
    }
    for (kind, findings) in
        groups.iter().filter(|(kind, findings)| *kind == "rules" || !findings.is_empty())
    {
        let counts =
            [Verdict::Proved, Verdict::Tested, Verdict::Unknown, Verdict::Refuted].map(|verdict| {
                format!(
                    "{} {verdict}",
                    findings.iter().filter(|finding| finding.verdict == verdict).count()
                )
            });
        _ = writeln!(text, "{kind}: {}", counts.join(", "));
    }
    text
}

/// The number in front keeps apart the names that differ only in what a file name cannot hold.
fn export(folder: &Path, obligations: &[&dyn Obligation]) -> Result<(), Failure> {
    std::fs::create_dir_all(folder).map_err(|error| Failure::in_file(folder, error))?;
    for (number, &obligation) in obligations.iter().enumerate() {
        let name = obligation.name().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        for (case, queries) in prove::queries(obligation).into_iter().enumerate() {
            for (precision, text) in queries {
                let kind = if precision == Precision::Abstract { ".abstract" } else { "" };
                let path = folder.join(format!("{number:04}-{name:.100}-{case}{kind}.smt2"));
                files::write(&path, text.as_bytes())?;
            }
        }
    }
    Ok(())
}
