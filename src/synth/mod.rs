//! Finds rules that the rule set lacks: harvest, search, generalise, prove, measure.

mod bank;
mod constants;
mod generalise;
mod harvest;
mod oracle;
mod probe;
mod repertoire;
mod search;
mod tree;

use itertools::Itertools;
use rayon::prelude::*;

use harvest::{Fragment, Harvested};
use oracle::Oracle;
use probe::Probe;
use search::Search;
use tree::Tree;

use crate::cost::Model;
use crate::flat;
use crate::isa::Target;
use crate::prove::{Solver, SolverError};
use crate::select::RuleSet;
use crate::semantics::{Machine, Op};

/// So many fragments are searched at once, under the rules found before them. The number is fixed
/// so that the result does not depend on the threads.
const BATCH: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many of the most frequent fragments are searched.
    pub fragments: usize,
    /// The longest sequence.
    pub instructions: u32,
    /// The evaluations that the search may spend on one fragment.
    pub steps: u64,
}

/// A proved rule that makes one of the functions faster.
#[derive(Clone, Debug)]
pub struct Discovery {
    pub name: String,
    body: String,
    /// The cycles of the fragment without the rule, and with it.
    cycles: (u32, u32),
    /// A function that it improves, by its index and its name.
    host: (usize, String),
}

pub struct Synthesis<'a> {
    pub functions: &'a [flat::Function],
    /// What to call each function in the rule file.
    pub labels: &'a [String],
    /// The rules to beat.
    pub rules: &'a RuleSet,
    pub model: &'a Model,
    pub target: Target,
    pub solver: &'a Solver,
    pub limits: Limits,
}

/// How far a synthesis has come.
pub struct Progress<'a> {
    pub searched: usize,
    pub fragments: usize,
    pub found: &'a [Discovery],
}

/// The text of a rule file.
pub fn rule_file(discoveries: &[Discovery]) -> String {
    let entries =
        discoveries.iter().map(|Discovery { name, body, cycles: (before, after), host }| {
            format!(
                "\n# {before} cycles become {after}, as in {}.\nrule {name}:\n    {body}\n",
                host.1.escape_debug()
            )
        });
    format!("# Rules that `eggcn synth` found and proved.\nversion 1\n{}", entries.format(""))
}

impl Synthesis<'_> {
    /// Calls `report` after each batch of fragments.
    pub fn run<E: From<SolverError>>(
        &self,
        mut report: impl FnMut(Progress) -> Result<(), E>,
    ) -> Result<Vec<Discovery>, E> {
        let (probe, mut found) = (Probe::new(self.model, self.target), Vec::new());
        // One ordinary instruction cannot be beaten.
        let has_room = |Harvested { fragment, .. }: &Harvested| {
            probe
                .cycles(fragment, &fragment.tree, self.rules)
                .is_some_and(|cycles| cycles > self.model.default_cycles())
        };
        let harvested = harvest::harvest(self.functions, self.model).into_iter().filter(has_room);
        let harvested = harvested.take(self.limits.fragments).collect_vec();
        let mut searched = 0;
        for batch in harvested.chunks(BATCH) {
            let rules = self.rules_with(&found);
            let searches = batch
                .par_iter()
                .with_max_len(1)
                .map(|it| self.search(&it.fragment, &probe, &rules));
            for (harvested, sequences) in batch.iter().zip(searches.collect::<Result<Vec<_>, _>>()?)
            {
                for sequence in sequences.iter().rev() {
                    if let Some(discovery) = self.adopt(harvested, sequence, &probe, &found)? {
                        found.push(discovery);
                        break;
                    }
                }
            }
            searched += batch.len();
            report(Progress { searched, fragments: harvested.len(), found: &found })?;
        }
        self.drop_implied(&mut found, &probe);
        Ok(found)
    }

    fn rules_with(&self, discoveries: &[Discovery]) -> RuleSet {
        let mut rules = self.rules.clone();
        rules.add("new.rules", &rule_file(discoveries)).expect("each rule was parsed to be proved");
        rules
    }

    fn search(
        &self,
        fragment: &Fragment,
        probe: &Probe,
        rules: &RuleSet,
    ) -> Result<Vec<Tree>, SolverError> {
        let Some(limit) = probe.cycles(fragment, &fragment.tree, rules) else {
            return Ok(Vec::new());
        };
        let parts = fragment
            .tree
            .parts()
            .into_iter()
            .skip(1)
            .filter(|part| matches!(part, Tree::Apply(..)));
        let parts = parts
            .unique()
            .filter_map(|part| Some((part.clone(), probe.cycles(fragment, part, rules)?)));
        let instructions = repertoire::instructions(fragment, self.target, self.model);
        let oracle = Oracle::new(
            fragment,
            Machine { target: self.target, mode: fragment.mode },
            self.solver,
        );
        Search::new(oracle, &instructions, parts.collect(), limit)
            .run(self.limits.instructions, self.limits.steps)
    }

    /// The general rule for a sequence, if selection gains by it on the fragment and in a real
    /// function.
    fn adopt(
        &self,
        harvested: &Harvested,
        sequence: &Tree,
        probe: &Probe,
        found: &[Discovery],
    ) -> Result<Option<Discovery>, SolverError> {
        let (fragment, old) = (&harvested.fragment, self.rules_with(found));
        let name = fresh_name(&fragment.tree, sequence, found);
        let measure = |body: String| {
            let draft =
                Discovery { name: name.clone(), body, cycles: (0, 0), host: Default::default() };
            let new = self.rules_with(&[found, std::slice::from_ref(&draft)].concat());
            let cycles = |rules| probe.cycles(fragment, &fragment.tree, rules);
            let cycles = cycles(&old).zip(cycles(&new)).filter(|(before, after)| after < before)?;
            let host = self.improved_host(&harvested.hosts, probe, &old, &new)?;
            Some(Discovery { cycles, host: (host, self.labels[host].clone()), ..draft })
        };
        // Measuring the instance costs far less than generalising it.
        let plain = |tree: &Tree| tree.text(&|bits, _| tree::number(bits));
        if measure(format!("{} = {}", plain(&fragment.tree), plain(sequence))).is_none() {
            return Ok(None);
        }
        Ok(generalise::generalise(fragment, sequence, self.target, self.solver)?.and_then(measure))
    }

    fn improved_host(
        &self,
        hosts: &[usize],
        probe: &Probe,
        old: &RuleSet,
        new: &RuleSet,
    ) -> Option<usize> {
        hosts.iter().copied().find(|&host| {
            let cycles = |rules| probe.function_cycles(&self.functions[host], rules);
            cycles(old).zip(cycles(new)).is_some_and(|(before, after)| after < before)
        })
    }

    /// Drops each rule that later ones have made needless.
    fn drop_implied(&self, found: &mut Vec<Discovery>, probe: &Probe) {
        for index in (0..found.len()).rev() {
            let (all, rule) = (self.rules_with(found), found.remove(index));
            if self.improved_host(&[rule.host.0], probe, &self.rules_with(found), &all).is_some() {
                found.insert(index, rule);
            }
        }
    }
}

/// The operations on the left, and the last instruction on the right.
fn fresh_name(left: &Tree, right: &Tree, found: &[Discovery]) -> String {
    let word = |op| match op {
        Op::Generic(generic, _) => generic.signature().name,
        Op::Machine(opcode, _) => opcode.name(),
        Op::Address(space, _) => space.name(),
    };
    let instruction = right.operations().find(|op| matches!(op, Op::Machine(..))).map_or("", word);
    let stem = format!("{}_by_{instruction}", left.operations().map(word).join("_"));
    let mut names =
        [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    names
        .find(|name| found.iter().all(|other| other.name != *name))
        .expect("there is no end to the names")
}
