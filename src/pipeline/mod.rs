//! The order of the passes, and what each optimisation level spends on them.

mod module;
mod search;
mod times;

pub use module::{Compilation, Compiler};
pub use times::{Phase, Times};

use search::Search;

use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::finish::{self, AllocationError};
use crate::isa::Target;
use crate::machine::Code;
use crate::select::{Account, Effort, Extraction, Extractor, RuleSet, Selection, Summary};
use crate::{flat, ir, lower, machine, optimize};

/// The steps that `-O3` may spend on one function, unless told otherwise.
pub const DEFAULT_BUDGET: u64 = 30_000_000;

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

/// How much is recorded beside the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The time of each phase.
    #[default]
    Times,
    /// The figures of selection too.
    Summary,
    /// Every choice of selection too, with its alternatives.
    Account,
}

/// What a compilation may do and spend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How hard to try.
    pub level: Level,
    /// Grants every float operation contract, reassoc, nsz, arcp and afn.
    pub fast_math: bool,
    /// In place of the level's own.
    pub extractor: Option<Extractor>,
    /// The steps that exact extraction and search may spend on each function.
    pub budget: Option<u64>,
    /// How much is recorded beside the code.
    pub(crate) detail: Detail,
}

/// A function's code, and how it came about.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub code: Code,
    pub times: Times,
    pub record: Record,
}

/// What selection has told of itself, as far as [`Detail`] asks.
#[derive(Clone, Debug)]
pub struct Record {
    pub summary: Option<Summary>,
    pub account: Option<Account>,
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
        let result = match self.attempt(module, function, false) {
            Err(AllocationError::NeedsScratch) => self.attempt(module, function, true),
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

    fn attempt(
        &self,
        module: &ir::Module,
        function: &ir::Function,
        force_scratch: bool,
    ) -> Result<Compiled, AllocationError> {
        let mut times = Times::default();
        let lowered = times.of(Phase::Lower, || self.lower(module, function, force_scratch))?;
        let searches = self.options.level == Level::Search;
        let others =
            optimize::Options::OTHERS.into_iter().filter(|_| searches && lowered.blocks.len() > 1);
        let mut variants: Vec<_> = times.of(Phase::Optimize, || {
            others.map(|options| self.optimize(lowered.clone(), options)).collect::<Result<_, _>>()
        })?;
        let usual =
            times.of(Phase::Optimize, || self.optimize(lowered, optimize::Options::USUAL))?;
        let (machine, record) = self.select(&usual, &mut times)?;
        variants.retain(|variant| variant.blocks.len() != usual.blocks.len());
        if searches {
            variants.insert(0, usual);
        } else {
            // Finishing can have its memory.
            drop(usual);
        }
        let code = times.of(Phase::Finish, || {
            finish::finish(machine, self.model, &finish::Options::default())
        })?;
        let compiled = Compiled { code, times, record };
        if searches { Search::new(self, compiled).run(&variants) } else { Ok(compiled) }
    }

    /// The function as selection sees it.
    pub fn flatten(
        &self,
        module: &ir::Module,
        function: &ir::Function,
    ) -> Result<flat::Function, Diagnostic> {
        self.optimize(self.lower(module, function, false)?, optimize::Options::USUAL)
    }

    fn lower(
        &self,
        module: &ir::Module,
        function: &ir::Function,
        force_scratch: bool,
    ) -> Result<flat::Function, Diagnostic> {
        let Self { target, options: Options { fast_math, .. }, .. } = *self;
        lower::lower(module, function, &lower::Options { target, fast_math, force_scratch })
    }

    fn optimize(
        &self,
        mut function: flat::Function,
        options: optimize::Options,
    ) -> Result<flat::Function, Diagnostic> {
        optimize::optimize(&mut function, self.model, options).map(|()| function)
    }

    /// The e-graph is gone by the end, so that finishing can have its memory.
    fn select(
        &self,
        flat: &flat::Function,
        times: &mut Times,
    ) -> Result<(machine::Function, Record), Diagnostic> {
        let (largest_pattern, extractor) = match (self.options.level, self.options.extractor) {
            (Level::Quick, extractor) => (2, extractor.unwrap_or(Extractor::Greedy)),
            (Level::Normal, Some(extractor)) => (u32::MAX, extractor),
            (Level::Normal | Level::Search, _) => (u32::MAX, Extractor::Local),
        };
        let effort = Effort { largest_pattern, extra_rounds: 0 };
        let selection = times
            .of(Phase::Saturate, || Selection::saturate(flat, self.rules, self.model, effort))?;
        let extraction =
            times.of(Phase::Extract, || selection.extract(extractor, self.budget()))?;
        let machine = times.of(Phase::Place, || selection.write(&extraction.solution));
        Ok((machine, self.record(&selection, &extraction)))
    }

    fn budget(&self) -> u64 {
        self.options.budget.unwrap_or(DEFAULT_BUDGET)
    }

    fn record(&self, selection: &Selection, extraction: &Extraction) -> Record {
        let summary =
            (self.options.detail >= Detail::Summary).then(|| selection.summary(extraction));
        let account =
            (self.options.detail >= Detail::Account).then(|| selection.account(extraction));
        Record { summary, account }
    }
}
