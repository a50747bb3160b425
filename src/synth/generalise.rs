//! Turns one proved instance into the most general rule that the solver still proves.

use itertools::Itertools;

use super::constants::{Named, conditions, formulas};
use super::harvest::Fragment;
use super::oracle::STEPS;
use super::tree::{NAMES, Tree, number};
use crate::isa::Target;
use crate::prove::{self, Effort, Solver, SolverError, Verdict};
use crate::select::RuleSet;
use crate::semantics::Type;

const CONSTANT_NAMES: [&str; 3] = ["C", "D", "E"];
/// How many ways to explain the constants of the right side are tried.
const MOST_READINGS: usize = 6;

#[derive(Clone)]
struct Draft {
    sides: String,
    guards: Vec<String>,
}

impl Draft {
    fn body(&self) -> String {
        if self.guards.is_empty() {
            return self.sides.clone();
        }
        let gap = if self.sides.len() > 60 { "\n    " } else { " " };
        format!("{}{gap}if {}", self.sides, self.guards.join(" && "))
    }

    fn verdict(&self, solver: Option<&Solver>) -> Result<Verdict, SolverError> {
        let mut set = RuleSet::default();
        let parsed = set.add("", &format!("version 1\nrule draft: {}", self.body()));
        let Some(rule) = parsed.ok().and_then(|()| set.rules().next()) else {
            return Ok(Verdict::Unknown);
        };
        Ok(prove::check(&rule, Effort { solver, steps: STEPS, ..Effort::QUICK })?.verdict)
    }

    fn is_proved(&self, solver: &Solver) -> Result<bool, SolverError> {
        Ok(self.verdict(None)? != Verdict::Refuted
            && self.verdict(Some(solver))? == Verdict::Proved)
    }

    /// Drops each guard in turn that the proof can do without.
    fn loosened(mut self, solver: &Solver) -> Result<Self, SolverError> {
        for guard in self.guards.clone() {
            let mut looser = self.clone();
            looser.guards.retain(|other| *other != guard);
            if looser.is_proved(solver)? {
                self = looser;
            }
        }
        Ok(self)
    }
}

/// The text of a proved rule that rewrites the fragment to `right`, from its left side on.
pub(super) fn generalise(
    fragment: &Fragment,
    right: &Tree,
    target: Target,
    solver: &Solver,
) -> Result<Option<String>, SolverError> {
    let constants = fragment.tree.constants();
    let free_sets =
        constants.iter().copied().filter(|&(_, ty)| ty != Type::B1).powerset().collect_vec();
    for free in free_sets.into_iter().rev() {
        let named: Vec<Named> = CONSTANT_NAMES
            .iter()
            .zip(&free)
            .map(|(&name, &(bits, _))| (name.to_owned(), bits))
            .collect();
        let left =
            fragment.tree.text(&|bits, ty| match free.iter().position(|&it| it == (bits, ty)) {
                Some(index) => CONSTANT_NAMES[index].to_owned(),
                None => number(bits),
            });
        let widest = free.iter().map(|&(_, ty)| ty).max().unwrap_or(Type::B32);
        let guards = [circumstances(fragment, target), conditions(&named, widest.mask())].concat();
        for right in readings(right, &named) {
            let draft = Draft { sides: format!("{left} = {right}"), guards: guards.clone() };
            if !draft.is_proved(solver)? {
                continue;
            }
            let draft = draft.loosened(solver)?;
            if is_free_in_all(&draft, &named, solver)? {
                return Ok(Some(draft.body()));
            }
        }
    }
    Ok(None)
}

/// Guards that leave a constant one value only hide it.
fn is_free_in_all(draft: &Draft, named: &[Named], solver: &Solver) -> Result<bool, SolverError> {
    for (name, bits) in named {
        let mut other = draft.clone();
        other.guards.push(format!("{name} != {bits}"));
        if other.verdict(Some(solver))? != Verdict::Proved {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The right side with its constants as formulas, in some of the ways that give their values.
fn readings(right: &Tree, named: &[Named]) -> Vec<String> {
    let (constants, formulas) = (right.constants(), formulas(named));
    let spellings = constants.iter().map(|&(bits, ty)| {
        let fitting = formulas.iter().filter(|(_, value)| value & ty.mask() == bits);
        let spelt = fitting
            .map(|(text, _)| if text.len() == 1 { text.clone() } else { format!("{{{text}}}") });
        let mut spellings = spelt.take(3).collect_vec();
        spellings.insert(spellings.len().min(1), number(bits));
        spellings.into_iter().enumerate().collect_vec()
    });
    let choices = spellings
        .multi_cartesian_product()
        .sorted_by_key(|choice| choice.iter().map(|(rank, _)| rank).sum::<usize>());
    let text = |choice: Vec<(usize, String)>| {
        right.text(&|bits, ty| {
            choice[constants.iter().take_while(|&&it| it != (bits, ty)).count()].1.clone()
        })
    };
    choices.take(MOST_READINGS).map(text).collect()
}

/// What else was known of the instance: the processor, the float mode, and the variables' zeros.
fn circumstances(fragment: &Fragment, target: Target) -> Vec<String> {
    let mut guards = vec![if target.is_gfx9() { "gfx9" } else { "gfx8" }.to_owned()];
    guards.extend(prove::mode_settings(fragment.mode));
    for (&(ty, zeros), name) in fragment.variables.iter().zip(NAMES) {
        let fits =
            |&count: &u32| count < ty.bits() && (ty.mask() & !zeros) >> (ty.bits() - count) == 0;
        let high = [32, 31, 24, 16, 8, 1].into_iter().filter(fits);
        guards.extend(high.map(|count| format!("umax({name}) <= {}", number(ty.mask() >> count))));
        let low = [0xffff, 0xff].into_iter().filter(|mask| zeros & mask == *mask);
        guards.extend(low.map(|mask| format!("zeros({name}) & {mask:#x} == {mask:#x}")));
    }
    guards
}
