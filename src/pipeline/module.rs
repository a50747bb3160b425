//! Compiles whole modules.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Compiled, Options, Pipeline};
use crate::abi::{DataObject, data_objects};
use crate::cost::{Figures, Model};
use crate::diagnostic::{Diagnostic, Span};
use crate::emit::{EmitError, Metadata, Output, Unit};
use crate::ir::{Function, Module};
use crate::isa::{Os, Target};
use crate::select::RuleSet;

/// Below this many IR instructions, starting threads takes longer than they save.
const WORTH_THREADS: usize = 2000;

/// Turns modules into machine code. Threads may share one.
#[derive(Debug)]
pub struct Compiler {
    /// The processor and its features, and the system for a module that names none.
    pub target: Target,
    /// Whether `target`'s system also takes the place of the one that a module names.
    pub overrides_triple: bool,
    /// What selection may choose from.
    pub rules: RuleSet,
    /// What selection and scheduling minimise.
    pub model: Model,
    /// What a compilation may do and spend.
    pub options: Options,
}

/// What became of a module.
#[derive(Debug)]
pub struct Compilation {
    pub(crate) functions: Vec<Compiled>,
    /// Why each function that is left out was refused.
    pub refusals: Vec<Diagnostic>,
    target: Target,
    data: Vec<DataObject>,
    metadata: Metadata,
}

impl Compiler {
    /// A compiler with the built-in rules and cost model, at `-O2`.
    pub fn new(target: Target) -> Self {
        let (rules, model) = (RuleSet::built_in(), Model::built_in(target));
        Self { target, overrides_triple: false, rules, model, options: Options::default() }
    }

    /// Compiles every function that `module` defines, or fails with one that is refused.
    pub fn compile(&self, module: &Module) -> Result<Compilation, Diagnostic> {
        if let Some(refusal) = module.refusals(|_| true).next() {
            return Err(refusal.clone());
        }
        let mut compilation = self.compile_some(module, |_| true)?;
        if compilation.refusals.is_empty() {
            Ok(compilation)
        } else {
            Err(compilation.refusals.remove(0))
        }
    }

    /// Compiles the functions whose names `is_wanted` accepts, and goes on past a refused one.
    pub fn compile_some(
        &self,
        module: &Module,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Compilation, Diagnostic> {
        let pipeline = self.pipeline(module)?;
        let metadata = Metadata::of(module, pipeline.target.os)?;
        let data = data_objects(module)?;
        let wanted: Vec<_> = module.definitions().filter(|it| is_wanted(&it.name)).collect();
        let size: usize = wanted.iter().map(|function| function.instructions.len()).sum();
        let compile = |function: &&Function| pipeline.compile(module, function);
        let results: Vec<_> = match wanted.len() > 1 && size >= WORTH_THREADS {
            true => wanted.par_iter().map(compile).collect(),
            false => wanted.iter().map(compile).collect(),
        };
        let (functions, refusals) = results.into_iter().partition_result();
        Ok(Compilation { functions, refusals, target: pipeline.target, data, metadata })
    }

    /// The passes, set up for the system that `module` is compiled for.
    pub(crate) fn pipeline(&self, module: &Module) -> Result<Pipeline<'_>, Diagnostic> {
        let os = match module.triple.as_deref().filter(|_| !self.overrides_triple) {
            Some(triple) => Os::from_triple(triple)
                .map_err(|error| Diagnostic::new(Span::default(), error.to_string()))?,
            None => self.target.os,
        };
        let target = Target { os, ..self.target };
        Ok(Pipeline { target, rules: &self.rules, model: &self.model, options: self.options })
    }
}

impl Compilation {
    /// The contents of an output file with the functions that compiled.
    pub fn write(&self, output: Output) -> Result<Vec<u8>, EmitError> {
        let Self { target, data, metadata, .. } = self;
        let functions = self.functions.iter().map(|function| &function.code).collect();
        Unit { target: *target, functions, data, metadata }.write(output)
    }

    /// The name of each function, with its figures under `model`.
    pub fn figures<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = (&'a str, Figures)> {
        let functions = self.functions.iter().map(|function| &function.code);
        functions.map(|code| (code.interface.name.as_str(), Figures::of(code, model)))
    }
}
