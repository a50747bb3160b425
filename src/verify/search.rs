//! Tries inputs until every edge and value of the function has shown, or the budget is spent.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use fastrand::Rng;

use super::recipe::Recipe;
use super::steer::{Pilot, Worth};
use super::trial::{Attempt, Bench, Judgement};
use super::{Effort, Verdict};
use crate::sim::interpret::Stop;

/// The share of wild values, trial by trial.
const WILDNESS: [f64; 6] = [0.0, 0.6, 0.0, 1.0, 0.25, 0.5];

/// An amount of searching. Work is counted in instructions of the IR.
#[derive(Clone, Copy, Default)]
struct Span {
    trials: u64,
    work: u64,
}

/// What every function gets.
const BASE: Span = Span { trials: 64, work: 60_000 };
/// How long open goals are sought without progress.
const PATIENCE: Span = Span { trials: 48, work: 150_000 };
const MOST: Span = Span { trials: 600, work: 1_200_000 };
/// What a trial costs besides its instructions.
const TRIAL_WORK: u64 = 50;
/// The fewest inputs with known outputs that even a costly function should get.
const FEWEST_INPUTS: usize = 12;

pub(super) struct Search<'a> {
    bench: Bench<'a>,
    pilot: Pilot<'a>,
    effort: u64,
    enough_inputs: u64,
    random: Rng,
    trials: u64,
    /// The limit on a run. It grows until some run has ended.
    usual_steps: u64,
    /// What had been spent when a run last got further than those before it.
    last_progress: Span,
    /// The blocks run in trials that counted.
    covered: Vec<bool>,
    /// The recipes that got further than those before them.
    fruitful: Vec<Recipe>,
    /// The recipes under which most outputs were known and compared.
    telling: Vec<Recipe>,
    agreed: u64,
    checked: usize,
    open: usize,
    /// How often each reason made a trial void.
    reasons: BTreeMap<String, u64>,
}

impl<'a> Search<'a> {
    pub fn new(bench: Bench<'a>, Effort { seed, factor, enough_inputs, .. }: Effort) -> Self {
        let machine = bench.interpreter.machine();
        Self {
            pilot: Pilot::new(bench.module, bench.function, machine, factor, seed),
            effort: factor.into(),
            enough_inputs,
            random: Rng::with_seed(seed),
            trials: 0,
            usual_steps: 2_000 + 6 * bench.function.instructions.len() as u64,
            last_progress: Span::default(),
            covered: vec![false; bench.function.blocks.len()],
            fruitful: Vec::new(),
            telling: Vec::new(),
            agreed: 0,
            checked: 0,
            open: 0,
            reasons: BTreeMap::new(),
            bench,
        }
    }

    pub fn run(mut self) -> Verdict {
        while self.goes_on() {
            if let Some(verdict) = self.trial() {
                return verdict;
            }
        }
        let reached = self.covered.iter().filter(|&&covered| covered).count();
        let does_nothing = self.agreed > 0 && self.open == 0 && reached == self.covered.len();
        if self.checked > 0 || does_nothing {
            let blocks = self.covered.len();
            return Verdict::Tested(format!(
                "{} inputs reached {reached} of {blocks} blocks",
                self.agreed
            ));
        }
        let commonest = self.reasons.into_iter().max_by_key(|&(_, count)| count);
        Verdict::Unchecked(match commonest {
            _ if self.open > 0 => "the IR leaves every output undefined or open".to_owned(),
            Some((reason, count)) if count > self.agreed / 4 => {
                format!("no input counts: {reason}")
            }
            _ => "no input made the function give any output".to_owned(),
        })
    }

    fn spent(&self) -> Span {
        Span { trials: self.trials, work: self.bench.work + self.pilot.work }
    }

    fn is_within(&self, span: Span, since: Span) -> bool {
        let Span { trials, work } = self.spent();
        trials - since.trials < self.effort * span.trials
            && work - since.work < self.effort * span.work
    }

    fn goes_on(&mut self) -> bool {
        let start = Span::default();
        let has_few = self.agreed < 3
            || self.telling.len() < FEWEST_INPUTS
                && self.is_within(Span { work: MOST.work / 3, ..BASE }, start);
        let wants_more = has_few
            || self.is_within(BASE, start)
            || self.pilot.has_leads()
            || self.pilot.has_open_goals() && self.is_within(PATIENCE, self.last_progress)
            || self.starts_over()
            || self.checked == 0;
        wants_more && self.is_within(MOST, start) && self.agreed < self.enough_inputs
    }

    fn starts_over(&mut self) -> bool {
        self.last_progress = self.spent();
        self.pilot.start_over(self.checked == 0)
    }

    fn recipe(&mut self) -> Recipe {
        let has_begun = self.trials >= WILDNESS.len() as u64;
        // Every fourth trial is left to chance, which finds what steering cannot.
        if has_begun
            && !self.trials.is_multiple_of(4)
            && let Some(recipe) = self.pilot.next_recipe()
        {
            return recipe;
        }
        // Varying a few inputs of a good trial keeps its path open while the values change.
        let parents = match self.random.u8(..3) {
            0 if has_begun => &self.fruitful[self.fruitful.len() / 2..],
            1 if has_begun => &self.telling[..],
            _ => &[],
        };
        if let Some(parent) = self.random.choice(parents) {
            return parent.varied(&mut self.random);
        }
        let is_tame = self.agreed == 0 && self.random.bool();
        let wildness = if is_tame { 0.0 } else { WILDNESS[self.random.usize(..WILDNESS.len())] };
        Recipe::new(&mut self.random, self.bench.function.parameters.len(), wildness)
    }

    /// Gives a verdict if this trial settles it.
    fn trial(&mut self) -> Option<Verdict> {
        let recipe = self.recipe();
        self.trials += 1;
        self.bench.work += TRIAL_WORK;
        let inputs = self.bench.generator.inputs(&recipe, self.usual_steps);
        let is_exploring = self.agreed == 0 || self.pilot.has_open_goals();
        let attempt =
            if is_exploring { Attempt::recorded(&recipe.assumptions) } else { Attempt::default() };
        let first = self.bench.interpret(&inputs, attempt);
        if first.stop == Some(Stop::StepLimit)
            && self.agreed == 0
            && self.usual_steps < MOST.work / 64
        {
            self.usual_steps += self.usual_steps / 2;
        }
        let judgement = match first.stop {
            _ if !recipe.assumptions.is_empty() => None,
            Some(stop @ Stop::Unsupported(_)) if self.checked == 0 => {
                return Some(Verdict::Unchecked(stop.to_string()));
            }
            None | Some(Stop::Trap) => Some(self.bench.judge(&inputs, &first)),
            Some(stop) => Some(Judgement::Void(stop.to_string())),
        };
        let worth = match judgement {
            Some(Judgement::Differs(why)) => return Some(Verdict::Differs(why)),
            Some(Judgement::Agrees { checked, open }) => {
                self.count(&recipe, &first.observed.blocks, checked, open)
            }
            Some(Judgement::Void(reason)) => {
                *self.reasons.entry(reason).or_default() += 1;
                Worth::Void
            }
            None => Worth::Void,
        };
        if self.pilot.learn(&recipe, &first, worth) {
            self.last_progress = self.spent();
            self.fruitful.extend((first.stop != Some(Stop::StepLimit)).then_some(recipe));
        }
        None
    }

    /// Counts a trial in which the two sides agreed.
    fn count(&mut self, recipe: &Recipe, blocks: &[bool], checked: usize, open: usize) -> Worth {
        self.agreed += 1;
        self.checked += checked;
        self.open += open;
        self.covered.iter_mut().zip(blocks).for_each(|(covered, ran)| *covered |= ran);
        self.telling.extend((checked > open).then(|| recipe.clone()));
        match checked.cmp(&open) {
            Ordering::Equal if checked == 0 => Worth::Idle,
            Ordering::Less => Worth::Void,
            _ => Worth::Telling,
        }
    }
}
