//! The order of the passes, and what each optimisation level spends on them.

use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::finish::{self, AllocationError};
use crate::isa::Target;
use crate::machine::Code;
use crate::select::{Effort, Extractor, RuleSet, Selection};
use crate::{flat, ir, lower, optimize};

/// How hard to try.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// `-O1`: the same passes on a smaller budget.
    Quick,
    /// `-O2`: the best code at a compiler's speed.
    #[default]
    Normal,
    /// `-O3`: exact extraction, and a search over what follows it.
    Search,
}

/// What a compilation may do and spend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Grants every float operation contract, reassoc, nsz, arcp and afn.
    pub fast_math: bool,
    /// In place of the level's own.
    pub extractor: Option<Extractor>,
    /// The steps that [`Level::Search`] may spend on each function, in place of the default.
    pub budget: Option<u64>,
}

/// A function's code.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub code: Code,
}

/// Everything that decides what code a function becomes. Threads may share one.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<'a> {
    pub target: Target,
    pub rules: &'a RuleSet,
    pub model: &'a Model,
    pub options: Options,
}

impl Pipeline<'_> {
    /// Compiles one defined function of `module`.
    pub fn compile(
        &self,
        module: &ir::Module,
        function: &ir::Function,
    ) -> Result<Compiled, Diagnostic> {
        let attempt = |force_scratch| {
            let flat =
                self.flatten(module, function, force_scratch).map_err(AllocationError::Refused)?;
            self.select_and_finish(&flat)
        };
        let result = match attempt(false) {
            Err(AllocationError::NeedsScratch) => attempt(true),
            result => result,
        };
        result.map_err(|error| match error {
            AllocationError::Refused(diagnostic) => diagnostic,
            AllocationError::NeedsScratch => Diagnostic::new(
                function.span,
                "this function needs more registers than there are, and has no scratch memory",
            ),
        })
    }

    fn flatten(
        &self,
        module: &ir::Module,
        function: &ir::Function,
        force_scratch: bool,
    ) -> Result<flat::Function, Diagnostic> {
        let options = lower::Options {
            target: self.target,
            fast_math: self.options.fast_math,
            force_scratch,
        };
        let mut flat = lower::lower(module, function, &options)?;
        optimize::optimize(&mut flat, self.model);
        Ok(flat)
    }

    fn select_and_finish(&self, flat: &flat::Function) -> Result<Compiled, AllocationError> {
        let (effort, extractor) = match self.options.level {
            Level::Quick => (Effort { largest_pattern: 2, extra_rounds: 0 }, Extractor::Greedy),
            Level::Normal | Level::Search => {
                (Effort { largest_pattern: u32::MAX, extra_rounds: 0 }, Extractor::Local)
            }
        };
        let selection = Selection::saturate(flat, self.rules, self.model, effort)
            .map_err(AllocationError::Refused)?;
        let solution = selection
            .extract(self.options.extractor.unwrap_or(extractor))
            .map_err(AllocationError::Refused)?;
        let code =
            finish::finish(selection.write(&solution), self.model, &finish::Options::default())?;
        Ok(Compiled { code })
    }
}
