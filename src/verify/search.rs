//! Tries inputs until the function's blocks are covered or the budget is spent.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::inputs::Recipe;
use super::trial::{Attempt, Bench, Judgement};
use super::{Effort, Verdict};
use crate::sim::interpret::Stop;

/// The share of wild values, trial by trial.
const WILDNESS: [f64; 6] = [0.0, 0.6, 0.0, 1.0, 0.25, 0.5];
/// What a trial costs besides its instructions, counted as instructions.
const TRIAL_WORK: u64 = 50;
/// The work that every function gets, unless it has had this many trials.
const BASE_WORK: u64 = 40_000;
const BASE_TRIALS: u64 = 64;
/// The most work for reaching more blocks, and for finding any input that counts.
const COVERAGE_WORK: u64 = 150_000;
const MOST_WORK: u64 = 600_000;
const MOST_TRIALS: u64 = 400;
/// The fewest inputs with known outputs that even a costly function should get.
const FEWEST_INPUTS: usize = 12;
/// How many of a run's last comparisons with memory are made to go the other way.
const NEAR_MISSES: usize = 4;

pub(super) struct Search<'a> {
    bench: Bench<'a>,
    effort: u64,
    enough_inputs: u64,
    random: Rng,
    trials: u64,
    step_limit: u64,
    /// The blocks run in trials that counted.
    covered: Vec<bool>,
    /// The blocks run in any trial.
    reached: Vec<bool>,
    /// The recipes that reached new blocks, or first made one count.
    fruitful: Vec<Recipe>,
    /// Fruitful recipes, changed so that a comparison goes the other way.
    promising: Vec<Recipe>,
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
        Self {
            effort: factor.into(),
            enough_inputs,
            random: Rng::with_seed(seed),
            trials: 0,
            step_limit: 2_000 + 6 * bench.function.instructions.len() as u64,
            covered: vec![false; bench.function.blocks.len()],
            reached: vec![false; bench.function.blocks.len()],
            fruitful: Vec::new(),
            promising: Vec::new(),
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

    fn has_base_budget(&self) -> bool {
        self.telling.len() < FEWEST_INPUTS && self.trials < self.effort * BASE_TRIALS
            || self.agreed < 3
            || self.bench.work < self.effort * BASE_WORK && self.trials < self.effort * BASE_TRIALS
    }

    fn goes_on(&self) -> bool {
        let (work, is_covered) =
            (self.bench.work / self.effort, self.covered.iter().all(|&covered| covered));
        let wants_more =
            self.has_base_budget() && work < MOST_WORK / 2 || !is_covered && work < COVERAGE_WORK;
        (wants_more || self.checked == 0 && work < MOST_WORK)
            && self.trials < self.effort * MOST_TRIALS
            && self.agreed < self.enough_inputs
    }

    fn recipe(&mut self) -> Recipe {
        let has_begun = self.trials >= WILDNESS.len() as u64 && self.covered.len() > 1;
        let seeks_blocks = has_begun && self.covered.contains(&false);
        if seeks_blocks && let Some(recipe) = self.promising.pop() {
            return recipe;
        }
        // Varying a few inputs of a good trial keeps its path open while the values change.
        let parents = match self.random.u8(..3) {
            0 | 1 if seeks_blocks => &self.fruitful[self.fruitful.len() / 2..],
            0 if has_begun => &self.fruitful[self.fruitful.len() / 2..],
            1 if has_begun => &self.telling[..],
            _ => &[],
        };
        if let Some(parent) = self.random.choice(parents) {
            return parent.varied(&mut self.random);
        }
        let is_tame = self.agreed == 0 && self.random.bool();
        let wildness = if is_tame { 0.0 } else { WILDNESS[self.trials as usize % WILDNESS.len()] };
        Recipe::new(&mut self.random, self.bench.function.parameters.len(), wildness)
    }

    /// Gives a verdict if this trial settles it.
    fn trial(&mut self) -> Option<Verdict> {
        let recipe = self.recipe();
        self.trials += 1;
        self.bench.work += TRIAL_WORK;
        let inputs = self.bench.generator.inputs(&recipe, self.step_limit);
        let first = self.bench.interpret(&inputs, Attempt::default());
        let blocks = &first.observed.blocks;
        let is_new = blocks.iter().zip(&self.covered).any(|(&ran, &covered)| ran && !covered);
        let is_fruitful = is_new && first.stop.is_none()
            || blocks.iter().zip(&self.reached).any(|(&ran, &reached)| ran && !reached);

        if is_fruitful && first.stop != Some(Stop::StepLimit) {
            self.reached.iter_mut().zip(blocks).for_each(|(reached, ran)| *reached |= ran);
            let last = first.observed.near_misses.iter().rev().take(NEAR_MISSES).rev();
            self.promising = last.map(|&patch| recipe.patched(patch)).collect();
            self.fruitful.push(recipe.clone());
        }
        let judgement = match first.stop {
            Some(stop @ Stop::Unsupported(_)) if self.checked == 0 => {
                return Some(Verdict::Unchecked(stop.to_string()));
            }
            None | Some(Stop::Trap) if is_new || self.checked == 0 || self.has_base_budget() => {
                self.bench.judge(&inputs, &first)
            }
            None | Some(Stop::Trap) => return None,
            Some(stop) => Judgement::Void(stop.to_string()),
        };
        if first.stop == Some(Stop::StepLimit)
            && self.checked == 0
            && self.step_limit < MOST_WORK / 8
        {
            self.step_limit += self.step_limit / 2;
        }
        match judgement {
            Judgement::Differs(why) => return Some(Verdict::Differs(why)),
            Judgement::Void(reason) => *self.reasons.entry(reason).or_default() += 1,
            Judgement::Agrees { checked, open } => {
                (self.agreed, self.checked, self.open) =
                    (self.agreed + 1, self.checked + checked, self.open + open);
                self.covered.iter_mut().zip(blocks).for_each(|(covered, ran)| *covered |= ran);
                self.telling.extend((checked > open).then_some(recipe));
            }
        }
        None
    }
}
