//! Decides whether a candidate computes a fragment, and learns from those that do not.

use fastrand::Rng;
use itertools::Itertools;

use super::harvest::Fragment;
use super::tree::{NAMES, Tree};
use crate::prove::{
    Claim, Effort, Outcome, Solver, SolverError, Term, edge_value, refines, scope, value_of,
};
use crate::semantics::{Bits, Column, Domain, Machine, Type};

pub(super) const SAMPLES: usize = 64;
/// On the first few samples most expressions have one of few values.
pub(super) const PLAIN_SAMPLES: [i128; 4] = [0, -1, 1, 2];
/// The solver's budget for a query about a candidate.
pub(super) const STEPS: u32 = 2_000_000;

pub(super) struct Oracle<'a> {
    pub fragment: &'a Fragment,
    pub machine: Machine,
    solver: &'a Solver,
    /// The values of the variables. Counterexamples go to the end.
    samples: Vec<Vec<Bits>>,
}

impl<'a> Oracle<'a> {
    pub fn new(fragment: &'a Fragment, machine: Machine, solver: &'a Solver) -> Self {
        let (mut random, constants) = (Rng::with_seed(1), fragment.tree.constants());
        let sample = |index: usize| {
            let shared = random.u64(..) >> random.u32(..64);
            let value = |&(ty, zeros): &(Type, u64)| {
                let any = Bits::new(ty.bits(), random.u64(..));
                let near = |bits: u64, random: &mut Rng| {
                    Bits::new(ty.bits(), bits) + any.like(random.i128(-1..=1))
                };
                let value = match (PLAIN_SAMPLES.get(index), index % 4, random.choice(&constants)) {
                    (Some(&plain), ..) => any.like(plain),
                    (_, 0, _) => any,
                    (_, 1, Some(&(constant, _))) if random.bool() => near(constant, &mut random),
                    (_, 2, _) if random.bool() => near(shared, &mut random),
                    _ => edge_value(&mut random, ty.bits()),
                };
                value & Bits::new(ty.bits(), !zeros)
            };
            fragment.variables.iter().map(value).collect()
        };
        Self { fragment, machine, solver, samples: (0..SAMPLES).map(sample).collect() }
    }

    /// Each variable's values on the latest samples.
    pub fn columns(&self) -> Vec<Column> {
        let latest = &self.samples[self.samples.len() - SAMPLES..];
        let column = |index: usize| {
            Column::from_fn(latest[0][index].width(), |lane| latest[lane][index].u64())
        };
        (0..self.fragment.variables.len()).map(column).collect()
    }

    pub fn fits_samples(&self, candidate: &Tree) -> bool {
        let (goal, machine) = (&self.fragment.tree, self.machine);
        let agree = |sample: &Vec<Bits>| {
            candidate.evaluate(sample, machine) == goal.evaluate(sample, machine)
        };
        self.samples.iter().rev().all(agree)
    }

    /// Whether the solver proves the candidate. A counterexample becomes a sample.
    pub fn accepts(&mut self, candidate: &Tree) -> Result<bool, SolverError> {
        let (goal, machine) = (&self.fragment.tree, self.machine);
        scope(|| {
            let variables =
                self.fragment.variables.iter().zip(NAMES).map(|(&(ty, zeros), name)| {
                    Term::input(name, ty.bits()) & Term::constant(ty.bits(), (!zeros).into())
                });
            let variables = variables.collect_vec();
            let [old, new] = [goal, candidate].map(|tree| tree.evaluate(&variables, machine));
            let claim = Claim {
                assumption: Term::truth(true),
                goal: refines(new, old, &[]) & refines(old, new, &[]),
            };
            let outcome = claim.decide(Effort {
                solver: Some(self.solver),
                steps: STEPS,
                ..Effort::QUICK
            })?;
            if let Outcome::Refuted(inputs) = &outcome {
                self.samples
                    .push(variables.iter().map(|&variable| value_of(variable, inputs)).collect());
            }
            Ok(matches!(outcome, Outcome::Proved))
        })
    }
}
