//! The flags that set up a compiler, which every command that compiles shares.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;

use super::files::Source;
use super::{Failure, rules};
use crate::cost::Model;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Module;
use crate::isa::{Os, Processor, Target};
use crate::pipeline::{Compiler, Level, Options};
use crate::select::Extractor;

#[derive(clap::Args)]
#[command(next_help_heading = "Compiler")]
pub struct CompilerFlags {
    /// The processor: tonga, fiji, polaris10, carrizo, stoney, gfx801 to gfx810, gfx900 to gfx90c
    #[arg(long, value_name = "CPU", overrides_with = "mcpu")]
    mcpu: String,
    /// amdgcn-amd-amdhsa, amdgcn-amd-amdpal, amdgcn-mesa-mesa3d or amdgcn-- [default: the module's]
    #[arg(long, value_name = "TRIPLE", overrides_with = "mtriple")]
    mtriple: Option<String>,
    /// Processor features, such as -xnack or +sramecc
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// 1: quick; 2: the best code at a compiler's speed; 3: exact extraction and deeper search
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "level", value_parser = level())]
    level: Level,
    /// Grant every float operation contract, reassoc, nsz, arcp and afn
    #[arg(long)]
    fast_math: bool,
    /// The steps that exact extraction and search may spend on each function
    #[arg(long, value_name = "STEPS")]
    budget: Option<u64>,
    /// The extraction algorithm [default: that of the level]
    #[arg(long, value_name = "NAME", value_parser = extractor())]
    extractor: Option<Extractor>,
    /// Add a rule file, or a folder of them, unless a quick test refutes a rule
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// Switch off the rules whose names match
    #[arg(long, value_name = "GLOB")]
    disable_rule: Vec<glob::Pattern>,
    /// Use this cost model instead of the built-in one
    #[arg(long, value_name = "FILE")]
    cost_model: Option<PathBuf>,
}

fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["1", "2", "3"]).map(|digit| match &*digit {
        "1" => Level::Quick,
        "2" => Level::Normal,
        _ => Level::Search,
    })
}

fn extractor() -> impl TypedValueParser<Value = Extractor> {
    PossibleValuesParser::new(["greedy", "local", "exact"]).map(|name| match &*name {
        "greedy" => Extractor::Greedy,
        "local" => Extractor::Local,
        _ => Extractor::Exact,
    })
}

impl CompilerFlags {
    pub fn compiler(&self) -> Result<Compiler, Failure> {
        let processor = Processor::from_name(&self.mcpu).map_err(Failure::new)?;
        let os = self.mtriple.as_deref().map(Os::from_triple).transpose().map_err(Failure::new)?;
        let target = Target::new(processor, os.unwrap_or_default());
        let target = target.with_attributes(&self.mattr.join(",")).map_err(Failure::new)?;
        let mut compiler = Compiler::new(target);
        compiler.overrides_triple = os.is_some();
        let Self { level, fast_math, extractor, budget, .. } = *self;
        compiler.options = Options { level, fast_math, extractor, budget, ..Options::default() };
        for path in &self.rules {
            rules::add_tested_rules(&mut compiler.rules, path)?;
        }
        if let Some(glob) = self.disable_rule.iter().find(|glob| compiler.rules.disable(glob) == 0)
        {
            return Err(Failure::new(format_args!(
                "no rule matches `{glob}`; see `eggcn rules list`"
            )));
        }
        if let Some(path) = &self.cost_model {
            compiler.model = read_cost_model(path, target)?;
        }
        Ok(compiler)
    }

    /// The files that the flags name, which no output may replace.
    pub fn files(&self) -> Result<Vec<PathBuf>, Failure> {
        let rules = self.rules.iter().map(|path| rules::rule_files(path)).flatten_ok();
        rules.chain(self.cost_model.clone().map(Ok)).collect()
    }
}

pub fn read_cost_model(path: &Path, target: Target) -> Result<Model, Failure> {
    let source = Source::read(path)?;
    Model::parse(&source.text, target).map_err(|diagnostic| source.failure(&diagnostic))
}

/// Refuses a `--function` that the module does not define.
pub fn check_function_names(module: &Module, wanted: &[String]) -> Result<(), Diagnostic> {
    let names = || module.function_names();
    match wanted.iter().find(|&wanted| names().all(|name| name != wanted)) {
        None => Ok(()),
        Some(name) => {
            let message = format!("the module defines no function `{}`", name.escape_debug());
            Err(Diagnostic::new(Span::default(), message).suggest(name, names()))
        }
    }
}
