//! `-O3`: carries several selections and schedules through allocation, and keeps the best code.

use super::{Compiled, Phase, Pipeline, Times};
use crate::cost::Figures;
use crate::finish::{self, AllocationError};
use crate::flat;
use crate::machine::Code;
use crate::select::{Effort, Extraction, Extractor, Selection};

const DEEP: Effort = Effort { largest_pattern: u32::MAX, extra_rounds: 6 };
/// What carrying one instruction through allocation counts as, in steps of the exact extractor.
const STEPS_PER_INSTRUCTION: u64 = 200;

pub(super) struct Search<'a> {
    pipeline: &'a Pipeline<'a>,
    budget: u64,
    best: Compiled,
    best_figures: Figures,
    /// Code with fewer waves than that of `-O2` is never taken.
    least_waves: u32,
    times: Times,
}

/// An extraction, finished in one way.
struct Candidate {
    extraction: Extraction,
    finishing: finish::Options,
    code: Code,
    figures: Figures,
}

fn rank(figures: &Figures) -> impl Ord + use<> {
    (figures.cycles, std::cmp::Reverse(figures.waves), figures.latency, figures.bytes)
}

impl<'a> Search<'a> {
    /// `first` is the code of `-O2`.
    pub fn new(pipeline: &'a Pipeline, first: Compiled) -> Self {
        let best_figures = Figures::of(&first.code, pipeline.model);
        let (budget, times) = (pipeline.budget(), first.times);
        Self { pipeline, budget, best: first, least_waves: best_figures.waves, best_figures, times }
    }

    /// Spends the budget on `variants` of one function, most of it on the first.
    pub fn run(mut self, variants: &[flat::Function]) -> Result<Compiled, AllocationError> {
        let Pipeline { rules, model, options, .. } = *self.pipeline;
        let mut leader: Option<(Selection, Extraction, Candidate)> = None;
        for flat in variants {
            let selection =
                self.times.of(Phase::Saturate, || Selection::saturate(flat, rules, model, DEEP))?;
            let allowance = self.budget / 2;
            let extractor = options.extractor.unwrap_or(Extractor::Exact);
            let exact =
                self.times.of(Phase::Extract, || selection.extract(extractor, allowance))?;
            self.budget -= exact.steps.min(self.budget);
            let local = options
                .extractor
                .is_none()
                .then(|| selection.extract(Extractor::Local, 0))
                .transpose()?;
            let starts = [&exact].into_iter().chain(&local);
            let starts = itertools::iproduct!(starts, finish::Options::VARIANTS);
            let finished = starts.filter_map(|(extraction, finishing)| {
                self.finish(&selection, extraction.clone(), finishing)
            });
            let Some(best) = finished.min_by_key(|candidate| rank(&candidate.figures)) else {
                continue;
            };
            if leader
                .as_ref()
                .is_none_or(|(.., leader)| rank(&best.figures) < rank(&leader.figures))
            {
                leader = Some((selection, exact, best));
            }
        }
        if let Some((selection, exact, start)) = leader {
            let Candidate { extraction, code, figures, .. } = self.climb(&selection, start);
            if rank(&figures) <= rank(&self.best_figures) {
                (self.best.code, self.best.record) =
                    (code, self.pipeline.record(&selection, &extraction));
            }
            self.best.record.summary = self.best.record.summary.map(|_| selection.summary(&exact));
        }
        Ok(Compiled { times: self.times, ..self.best })
    }

    /// Tries choices that cost the model little or no more, since they may spare the allocator a copy.
    fn climb(&mut self, selection: &Selection, mut best: Candidate) -> Candidate {
        for change in selection.near_choices(&best.extraction) {
            if self.budget == 0 {
                break;
            }
            let changed = selection.with_change(&best.extraction, change);
            let candidate =
                changed.and_then(|extraction| self.finish(selection, extraction, best.finishing));
            if let Some(better) =
                candidate.filter(|candidate| rank(&candidate.figures) < rank(&best.figures))
            {
                best = better;
            }
        }
        best
    }

    /// `None` if the code cannot be allocated, or loses occupancy.
    fn finish(
        &mut self,
        selection: &Selection,
        extraction: Extraction,
        finishing: finish::Options,
    ) -> Option<Candidate> {
        let machine = self.times.of(Phase::Place, || selection.write(&extraction.solution));
        let size: usize = machine.blocks.iter().map(|block| block.insts.len() + 1).sum();
        self.budget = self.budget.saturating_sub(STEPS_PER_INSTRUCTION * size as u64);
        let code = self
            .times
            .of(Phase::Finish, || finish::finish(machine, self.pipeline.model, &finishing))
            .ok()?;
        let figures = Figures::of(&code, self.pipeline.model);
        (figures.waves >= self.least_waves).then_some(Candidate {
            extraction,
            finishing,
            code,
            figures,
        })
    }
}
