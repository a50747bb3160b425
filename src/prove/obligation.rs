//! Checks one statement on every machine that it applies to, and gives a verdict.

use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::reals::Identity;
use super::{
    Assignment, Claim, Effort, Outcome, Precision, Script, SolverError, Term, scope, value_of,
};
use crate::isa::{Os, Processor, Target};
use crate::semantics::{Domain, FloatMode, Machine};

/// Something that must hold for the compiler to be right, such as a rule.
pub trait Obligation: Sync {
    fn name(&self) -> String;

    /// Of the processors with one key, only one is checked.
    fn key(&self, _machine: Machine) -> Vec<bool> {
        Vec::new()
    }

    /// An identity over the real numbers that is enough to justify it.
    fn identity(&self) -> Option<Identity> {
        None
    }

    /// What it says on this machine, if it applies there, or why it cannot be checked.
    fn instance(&self, machine: Machine) -> Result<Option<Instance>, String>;
}

pub struct Instance {
    pub claim: Claim,
    /// What a counterexample shows.
    pub shown: Vec<(String, Term)>,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Tested,
    Unknown,
    Refuted,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["proved", "tested", "unknown", "refuted"][*self as usize])
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub name: String,
    pub verdict: Verdict,
    /// The counterexample, what kept it from being proved, or in what sense it is.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub why: String,
}

/// Every processor in every float mode.
pub fn machines() -> impl Iterator<Item = Machine> {
    Processor::all().cartesian_product(0..16).map(|(processor, bits)| {
        let [denormals32, denormals16_64, ieee, dx10_clamp] =
            [1, 2, 4, 8].map(|bit| bits & bit == 0);
        let mode = FloatMode { denormals32, denormals16_64, may_flush: false, ieee, dx10_clamp };
        Machine { target: Target::new(processor, Os::Hsa), mode }
    })
}

/// Calls `visit` on each instance that differs from those before it, until it returns false.
fn each_instance<E>(
    obligation: &dyn Obligation,
    mut visit: impl FnMut(Machine, Result<Instance, String>) -> Result<bool, E>,
) -> Result<(), E> {
    let mut seen = FxHashSet::default();
    let key =
        |&machine: &Machine| (machine.target.is_gfx9(), machine.mode, obligation.key(machine));
    for machine in machines().unique_by(key) {
        let goes_on = scope(|| match obligation.instance(machine).transpose() {
            None => Ok(true),
            Some(Ok(instance)) if !seen.insert(instance.claim.fingerprint()) => Ok(true),
            Some(instance) => visit(machine, instance),
        })?;
        if !goes_on {
            break;
        }
    }
    Ok(())
}

pub fn check(obligation: &dyn Obligation, effort: Effort) -> Result<Finding, SolverError> {
    if let Some(identity) = obligation.identity()
        && let Some(verdict) = identity.verdict(effort)?
    {
        let why = "over the real numbers, as `reassoc` allows".to_owned();
        return Ok(Finding { name: obligation.name(), verdict, why });
    }
    let (mut worst, mut may_apply) = ((Verdict::Proved, String::new()), false);
    each_instance(obligation, |machine, instance| {
        let found = match instance {
            Ok(instance) => {
                may_apply = may_apply || instance.claim.may_apply(effort)?;
                // Where the solver has failed once, it would only fail again.
                let effort = Effort {
                    solver: effort.solver.filter(|_| worst.0 == Verdict::Proved),
                    ..effort
                };
                judge(&instance, machine, instance.claim.decide(effort)?)
            }
            Err(reason) => (Verdict::Unknown, reason),
        };
        if found.0 > worst.0 {
            worst = found;
        }
        Ok::<_, SolverError>(worst.0 != Verdict::Refuted)
    })?;
    if !may_apply && worst.0 < Verdict::Unknown {
        worst = (Verdict::Unknown, "its guards can never hold".to_owned());
    }
    Ok(Finding { name: obligation.name(), verdict: worst.0, why: worst.1 })
}

fn judge(instance: &Instance, machine: Machine, outcome: Outcome) -> (Verdict, String) {
    match outcome {
        Outcome::Proved => (Verdict::Proved, String::new()),
        Outcome::Tested { inputs, exhaustively: true } => {
            (Verdict::Tested, format!("on all {inputs} inputs"))
        }
        Outcome::Tested { inputs: 0, .. } => (
            Verdict::Unknown,
            format!("no input that meets its guards was found {}", place(machine)),
        ),
        Outcome::Tested { inputs, .. } => (Verdict::Tested, format!("on {inputs} inputs")),
        Outcome::Refuted(inputs) => (Verdict::Refuted, counterexample(instance, machine, &inputs)),
    }
}

fn counterexample(instance: &Instance, machine: Machine, inputs: &Assignment) -> String {
    let show = |(name, term): &(String, Term)| {
        let value = value_of(*term, inputs);
        let is_float = matches!(value.width(), 16 | 32 | 64) && instance.claim.has_floats();
        if is_float {
            format!("{name} = {value:?} ({:?})", value.f64())
        } else {
            format!("{name} = {value:?}")
        }
    };
    format!("{}: {}", place(machine), instance.shown.iter().map(show).join(", "))
}

fn place(Machine { target, mode }: Machine) -> String {
    format!("on {} with {}", target.processor.name(), mode_settings(mode).join(" "))
}

/// The guards that hold in this float mode alone.
pub fn mode_settings(mode: FloatMode) -> [String; 4] {
    let settings = [
        (mode.denormals32, "denormals32"),
        (mode.denormals16_64, "denormals16"),
        (mode.ieee, "ieee"),
        (mode.dx10_clamp, "dx10_clamp"),
    ];
    settings.map(|(holds, name)| format!("{}{name}", if holds { "" } else { "!" }))
}

/// The obligation's queries as SMT-LIB files. It holds if one of each list is unsatisfiable.
pub fn queries(obligation: &dyn Obligation) -> Vec<Vec<(Precision, String)>> {
    let wrap = |script: Script| format!("(set-logic ALL)\n{}(check-sat)\n", script.text);
    if let Some(identity) = obligation.identity() {
        return vec![vec![(Precision::Exact, wrap(identity.script()))]];
    }
    let mut queries = Vec::new();
    let Ok(()) = each_instance(obligation, |machine, instance| {
        queries.extend(instance.map(|Instance { claim, .. }| {
            let heading = format!("; {} {}", obligation.name().escape_default(), place(machine));
            let file =
                |precision| (precision, format!("{heading}\n{}", wrap(claim.script(precision))));
            claim.precisions().iter().copied().map(file).collect()
        }));
        Ok::<_, std::convert::Infallible>(true)
    });
    queries
}
