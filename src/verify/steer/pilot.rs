//! Keeps the list of goals, and derives from each trial the recipes that are worth trying next.

use std::cmp::Reverse;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assume::assumption;
use super::formula::Formula;
use super::survey::{Survey, loop_exits, way_on};
use super::{Goal, Wish};
use crate::ir::{Function, Module};
use crate::semantics::{Bits, Domain, Machine};
use crate::sim::interpret::tape::{Input, Tape};
use crate::sim::interpret::{Ending, Stop};
use crate::sim::world::lanes;
use crate::verify::recipe::{Patch, Recipe};
use crate::verify::values::pick;

/// How often each goal is steered for, at the least effort.
const ATTEMPTS: u32 = 4;
/// How many goals are steered for from one run that made progress.
const GOALS_PER_RUN: usize = 6;
/// How many more are tried if some cannot be solved for.
const SPARE_GOALS: usize = 2;
const MOST_ASSUMPTIONS: usize = 4;
/// How many loops are tried for the one that keeps a run from ending.
const LOOPS_PER_RUN: usize = 4;
/// How often a recipe is changed or given more steps, so that its run counts.
const MOST_REPAIRS: u32 = 5;
/// A run that has cost more than this gets no more steps.
const MOST_WORK_TO_STRETCH: u64 = 50_000;
/// An input above this may be why an index is out of range.
const TAME_LIMIT: u128 = 1024;
const TAME_VALUES: [u8; 8] = [0, 1, 2, 4, 16, 16, 32, 64];
const TAMED_INPUTS: usize = 8;

/// What came of comparing a run with the machine's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::verify) enum Worth {
    /// It does not count, or most of its outputs are open.
    Void,
    /// It has no outputs.
    Idle,
    Telling,
}

/// How much further a run got than those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    None,
    Some,
    NewEdge,
}

/// A recipe, and what it was made for.
struct Lead {
    goal: Goal,
    recipe: Recipe,
}

pub(in crate::verify) struct Pilot<'a> {
    module: &'a Module,
    function: &'a Function,
    machine: Machine,
    most_attempts: u32,
    /// How often it may still start over.
    restarts: u32,
    spare_stretches: u32,
    random: Rng,
    /// The goals attained in trials that counted.
    met: FxHashSet<Goal>,
    /// The goals that are not met, but have come in sight.
    open: FxHashSet<Goal>,
    /// The goals attained in any run, and whether that run had assumptions.
    touched: FxHashSet<(Goal, bool)>,
    /// By goal, and by whether the run had assumptions.
    attempts: FxHashMap<(Goal, bool), u32>,
    /// The last is tried first.
    leads: Vec<Lead>,
    /// It goes before the leads.
    repaired: Option<Recipe>,
    /// What solving has cost, counted as instructions of the interpreter.
    pub work: u64,
}

impl<'a> Pilot<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        machine: Machine,
        effort: u32,
        seed: u64,
    ) -> Self {
        Self {
            module,
            function,
            machine,
            most_attempts: ATTEMPTS.saturating_mul(effort),
            restarts: effort,
            spare_stretches: effort,
            random: Rng::with_seed(seed),
            met: FxHashSet::default(),
            open: FxHashSet::default(),
            touched: FxHashSet::default(),
            attempts: FxHashMap::default(),
            leads: Vec::new(),
            repaired: None,
            work: 0,
        }
    }

    pub fn has_open_goals(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn has_leads(&self) -> bool {
        self.repaired.is_some() || self.leads.iter().any(|lead| !self.met.contains(&lead.goal))
    }

    /// The latest recipe whose goal is still not met.
    pub fn next_recipe(&mut self) -> Option<Recipe> {
        let mut leads = std::iter::from_fn(|| self.leads.pop());
        self.repaired
            .take()
            .or_else(|| Some(leads.find(|lead| !self.met.contains(&lead.goal))?.recipe))
    }

    /// Learns from a run, and says whether it got further than any before it.
    pub fn learn(&mut self, recipe: &Recipe, run: &Ending, worth: Worth) -> bool {
        let survey =
            Survey::of(self.module, self.function, &run.tape, worth == Worth::Idle, &self.met);
        let is_assumed = !recipe.assumptions.is_empty();
        let progress = self.note(&survey, is_assumed, worth != Worth::Void);
        let is_progress = progress != Progress::None;
        let deserves_repair = match worth {
            Worth::Idle => {
                progress != Progress::NewEdge && !survey.missed.keys().all(Goal::is_edge)
            }
            _ => survey.attained.iter().any(Goal::is_edge),
        };
        let has_turn = is_progress || recipe.is_steered() || !self.has_leads();
        if deserves_repair && has_turn && self.repaired.is_none() {
            self.repaired = self.repair(recipe, run, worth, progress);
        }
        if run.stop.is_none() && (is_progress || is_assumed || !self.has_leads()) {
            let count = if is_progress && !is_assumed { GOALS_PER_RUN } else { 1 };
            self.steer(recipe, &run.tape, survey.missed, count);
        }
        is_progress
    }

    fn note(
        &mut self,
        Survey { attained, missed }: &Survey,
        is_assumed: bool,
        counts: bool,
    ) -> Progress {
        let untouched =
            attained.iter().filter(|&&goal| self.touched.insert((goal, is_assumed))).collect_vec();
        self.open.extend(missed.keys().chain(attained));
        if counts {
            self.open.retain(|goal| !attained.contains(goal));
            self.met.extend(attained);
        }
        if untouched.iter().any(|goal| goal.is_edge()) {
            // What could not be solved on another way here may be solvable on this one.
            self.attempts.retain(|(goal, _), _| !goal.is_edge() || !missed.contains_key(goal));
            Progress::NewEdge
        } else if untouched.is_empty() && (attained.is_empty() || !counts) {
            Progress::None
        } else {
            Progress::Some
        }
    }

    /// Starts afresh on the edges, since an open goal may need another way to its block. Says
    /// whether that is worth it.
    pub fn start_over(&mut self, must: bool) -> bool {
        let is_worthwhile = (must || self.restarts > 0)
            && self.has_open_goals()
            && self.met.iter().any(Goal::is_edge);
        if is_worthwhile {
            self.restarts = self.restarts.saturating_sub(1);
            self.met.retain(|goal| !goal.is_edge());
            self.touched.retain(|(goal, _)| !goal.is_edge());
            self.attempts.clear();
        }
        is_worthwhile
    }

    /// Changes the recipe of a run that did not end, was undefined, or had no outputs.
    fn repair(
        &mut self,
        recipe: &Recipe,
        run: &Ending,
        worth: Worth,
        progress: Progress,
    ) -> Option<Recipe> {
        let mut repaired = match run.stop {
            _ if recipe.repairs >= MOST_REPAIRS => None,
            Some(Stop::StepLimit) => {
                self.shortened(recipe, &run.tape).or_else(|| self.stretched(recipe, run, progress))
            }
            Some(Stop::Undefined(_)) => self.tamed(recipe, &run.tape),
            None if worth == Worth::Idle => {
                self.grant(recipe, &run.tape, &way_on(self.function, run)?)
            }
            _ => None,
        }?;
        repaired.repairs = recipe.repairs + 1;
        Some(repaired)
    }

    /// Long runs are dear, so few get more steps without having found a new edge.
    fn stretched(&mut self, recipe: &Recipe, run: &Ending, progress: Progress) -> Option<Recipe> {
        if run.observed.work() > MOST_WORK_TO_STRETCH {
            return None;
        } else if progress != Progress::NewEdge {
            self.spare_stretches = self.spare_stretches.checked_sub(1)?;
        }
        recipe.stretched()
    }

    /// Leaves a loop early.
    fn shortened(&mut self, recipe: &Recipe, tape: &Tape) -> Option<Recipe> {
        let exits = loop_exits(tape, self.random.usize(..3));
        exits.iter().take(LOOPS_PER_RUN).find_map(|wish| self.grant(recipe, tape, wish))
    }

    /// Gives small, round values to inputs of what was undefined: to the large ones, if any.
    fn tamed(&mut self, recipe: &Recipe, tape: &Tape) -> Option<Recipe> {
        let formula = Formula::of_suspects(tape, self.machine);
        self.work += formula.work();
        let (large, small): (Vec<_>, Vec<_>) =
            formula.inputs().partition(|(_, value)| value.value() > TAME_LIMIT);
        let free = large.into_iter().filter(|&(input, _)| !recipe.is_patched(input));
        let mut chosen = free.take(TAMED_INPUTS).collect_vec();
        if chosen.is_empty() {
            chosen = self.random.choose_multiple(small.into_iter().take(2 * TAMED_INPUTS), 3);
        }
        let patch = |(input, old): (Input, Bits)| {
            let value = Bits::new(old.width(), pick(&mut self.random, &TAME_VALUES)).value();
            Patch { input, value }
        };
        let patches = chosen.into_iter().map(patch).collect_vec();
        (!patches.is_empty()).then(|| recipe.patched(&patches))
    }

    /// Makes up to `count` leads for goals that a run missed: the less tried first, then edges,
    /// then the latest.
    fn steer(
        &mut self,
        recipe: &Recipe,
        tape: &Tape,
        missed: FxHashMap<Goal, Vec<Wish>>,
        count: usize,
    ) {
        let is_assumed = !recipe.assumptions.is_empty();
        let worthwhile = missed.into_iter().filter_map(|(goal, wishes)| {
            let attempts = self.attempts.get(&(goal, is_assumed)).copied().unwrap_or(0);
            let earliest = wishes.iter().map(|wish| wish.time).min()?;
            let rank = (attempts, !goal.is_edge(), Reverse(earliest), goal);
            let is_ahead = goal.is_edge() && !self.touched.contains(&(goal, false));
            (attempts < self.most_attempts && (is_ahead || !is_assumed))
                .then_some((rank, goal, wishes))
        });
        let mut leads = Vec::new();
        for (_, goal, mut wishes) in
            worthwhile.k_smallest_by_key(count + SPARE_GOALS, |entry| entry.0)
        {
            *self.attempts.entry((goal, is_assumed)).or_default() += 1;
            // A wish from early in the run has the fewest decisions to keep.
            wishes.sort_by_key(|wish| wish.time);
            let last = self.random.usize(..wishes.len());
            let wish = &wishes[self.random.usize(..=last)];
            let recipes = self.recipes_for(recipe, tape, goal, wish);
            leads.extend(recipes.into_iter().flatten().map(|recipe| Lead { goal, recipe }));
            if leads.len() >= count {
                break;
            }
        }
        self.leads.extend(leads.into_iter().rev());
    }

    /// What is solved under assumptions may make them true, and so is also tried without them.
    fn recipes_for(
        &mut self,
        recipe: &Recipe,
        tape: &Tape,
        goal: Goal,
        wish: &Wish,
    ) -> [Option<Recipe>; 2] {
        let Some(granted) = self.grant(recipe, tape, wish) else {
            let is_new = goal.is_edge() && !self.touched.contains(&(goal, false));
            let may_assume = is_new && recipe.assumptions.len() < MOST_ASSUMPTIONS;
            let assumed = assumption(tape, wish, &mut self.random).filter(|_| may_assume);
            return [
                assumed.map(|it| recipe.assuming([&recipe.assumptions[..], &[it]].concat())),
                None,
            ];
        };
        [(!recipe.assumptions.is_empty()).then(|| granted.assuming(Vec::new())), Some(granted)]
    }

    /// The recipe, changed so that the wish comes true.
    fn grant(&mut self, recipe: &Recipe, tape: &Tape, wish: &Wish) -> Option<Recipe> {
        let lane = self.random.choice(lanes::active(wish.lanes).collect_vec())?;
        let mut formula = Formula::of(tape, wish, lane, self.machine)?;
        let patches = formula.solve(wish.target, &mut self.random);
        self.work += formula.work();
        Some(recipe.patched(&patches?))
    }
}
