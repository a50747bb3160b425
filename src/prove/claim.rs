//! Decides a claim: by the solver if it can, and else by testing.

use std::hash::Hash;

use super::protocol::{Method, Reply};
use super::sample::{Assignment, Circuit, Sampler};
use super::term::{Node, Operator};
use super::{Precision, Script, Solver, SolverError, Term, lemma};
use crate::semantics::{Arithmetic, Binary, Bits, Domain};

/// For all inputs on which `assumption` holds, `goal` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    pub assumption: Term,
    pub goal: Term,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Proved,
    /// It held on this many inputs that meet the assumption, which may be none.
    Tested {
        inputs: u64,
        exhaustively: bool,
    },
    Refuted(Assignment),
}

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub struct Effort<'a> {
    pub solver: Option<&'a Solver>,
    /// The solver's budget for one query.
    pub steps: u32,
    /// What one query does not prove is tried case by case.
    pub splits: bool,
    /// How many gates testing may evaluate, if the solver does not decide.
    pub gates: u64,
    /// Up to this many input bits, it tries every input instead.
    pub exhaustive_bits: u32,
}

impl<'a> Effort<'a> {
    /// A few seconds.
    pub const STEPS: u32 = 20_000_000;
    /// Only a few hundred tests, for a rule that is about to be used.
    pub const QUICK: Self =
        Self { solver: None, steps: 0, splits: false, gates: 30_000, exhaustive_bits: 8 };

    pub fn thorough(solver: Option<&'a Solver>) -> Self {
        let gates = if solver.is_some() { 10_000_000 } else { 300_000 };
        Self { solver, steps: Self::STEPS, splits: true, gates, exhaustive_bits: 16 }
    }
}

/// Most wrong claims fail on one of so many inputs, which cost less than a query.
const FIRST_TESTS: u64 = 48;

impl Claim {
    pub fn decide(self, effort: Effort) -> Result<Outcome, SolverError> {
        let mut circuit = Circuit::new(&[self.assumption, self.goal]);
        let mut sampler = Sampler::new(&circuit);
        if let refuted @ Outcome::Refuted(_) =
            test(&mut circuit, FIRST_TESTS, |circuit, _| sampler.run(circuit))
        {
            return Ok(refuted);
        }
        if let Some(outcome) = self.solve(effort)? {
            return Ok(outcome);
        }
        if effort.splits && self.holds_for_each_shift(effort)? {
            return Ok(Outcome::Proved);
        }
        let bits = circuit.input_bits();
        if bits <= effort.exhaustive_bits {
            let outcome = test(&mut circuit, 1 << bits, |circuit, number| {
                circuit.enumerate(number);
                circuit.run(None);
                circuit.root(0).is_true()
            });
            return Ok(match outcome {
                Outcome::Tested { inputs, .. } => Outcome::Tested { inputs, exhaustively: true },
                refuted => refuted,
            });
        }
        if let Some(Outcome::Refuted(witness)) = self.never_applies().solve(effort)? {
            circuit.run(Some(&witness));
            sampler.keep(&circuit);
        }
        let count = (effort.gates / circuit.size() as u64).max(FIRST_TESTS);
        Ok(test(&mut circuit, count, |circuit, _| sampler.run(circuit)))
    }

    /// Whether the solver proves it for each amount of its last shift, which is then mere wiring.
    fn holds_for_each_shift(self, effort: Effort) -> Result<bool, SolverError> {
        let Some(amount) = Term::cone(&[self.goal]).into_iter().rev().find_map(|term| {
            let Node { operator, terms: [_, amount, _], .. } = term.node();
            matches!(operator, Operator::Binary(Binary::Shl | Binary::Lshr | Binary::Ashr))
                .then_some(amount)
        }) else {
            return Ok(false);
        };
        let width = amount.width().into();
        let fixed = (0..width).map(|value| {
            let value = amount.like(value);
            Self {
                assumption: self.assumption & amount.equals(value),
                goal: self.goal.substitute(&[(amount, value)]),
            }
        });
        let beyond = Self { assumption: self.assumption & !amount.ult(amount.like(width)), ..self };
        for case in fixed.chain([beyond]) {
            if !matches!(case.solve(effort)?, Some(Outcome::Proved)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the solver proves it within `steps`. It does not try where there is little hope.
    pub fn is_provable(self, solver: &Solver, steps: u32) -> Result<bool, SolverError> {
        let mut hidden = Term::cone(&[self.assumption & !self.goal]);
        hidden.retain(|&term| lemma::is_hidden(term));
        let any = |test: fn(Operator) -> bool| hidden.iter().any(|term| test(term.node().operator));
        if any(|operator| {
            matches!(
                operator,
                Operator::Binary(Binary::Udiv | Binary::Urem)
                    | Operator::Arithmetic(Arithmetic::Div)
            )
        }) {
            return Ok(false);
        }
        let is_small =
            hidden.len() <= 8 && !any(|operator| matches!(operator, Operator::Arithmetic(_)));
        for &precision in self.precisions() {
            if (precision == Precision::Abstract || is_small)
                && let Reply::Unsatisfiable =
                    solver.ask(&self.script(precision), Method::Circuits, steps)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// False only if the solver shows that no input meets the assumption.
    pub fn may_apply(self, effort: Effort) -> Result<bool, SolverError> {
        let mut circuit = Circuit::new(&[self.assumption]);
        let mut sampler = Sampler::new(&circuit);
        Ok((0..FIRST_TESTS).any(|_| sampler.run(&mut circuit))
            || !matches!(self.never_applies().solve(effort)?, Some(Outcome::Proved)))
    }

    /// Equal for two claims, of any scopes, only if they say the same.
    pub fn fingerprint(self) -> impl Eq + Hash + use<> {
        Circuit::new(&[self.assumption, self.goal]).shape()
    }

    pub fn has_floats(self) -> bool {
        let is_float = |term: &Term| matches!(term.node().operator, Operator::Arithmetic(_));
        Term::cone(&[self.assumption, self.goal]).iter().any(is_float)
    }

    /// The queries that differ for this claim, the cheapest first.
    pub fn precisions(self) -> &'static [Precision] {
        let hides = Term::cone(&[self.assumption & !self.goal]).into_iter().any(lemma::is_hidden);
        if hides { &[Precision::Abstract, Precision::Exact] } else { &[Precision::Exact] }
    }

    /// The claim that no input meets this one's assumption.
    fn never_applies(self) -> Self {
        Self { goal: Term::truth(false), ..self }
    }

    /// The query that is unsatisfiable if the claim holds.
    pub fn script(self, precision: Precision) -> Script {
        Script::new(self.assumption & !self.goal, precision)
    }

    /// The solver's verdict, if there is a solver and it reaches one.
    pub fn solve(self, effort: Effort) -> Result<Option<Outcome>, SolverError> {
        let Some(solver) = effort.solver else { return Ok(None) };
        let hides = self.precisions().contains(&Precision::Abstract);
        if hides
            && let Reply::Unsatisfiable =
                solver.ask(&self.script(Precision::Abstract), Method::Circuits, effort.steps)?
        {
            return Ok(Some(Outcome::Proved));
        }
        let script = self.script(Precision::Exact);
        let mut reply = solver.ask(&script, Method::Circuits, effort.steps)?;
        if matches!(reply, Reply::OutOfSteps) && hides && !script.has_floats {
            reply = solver.ask(&script, Method::Integers, effort.steps.div_ceil(16))?;
        }
        Ok(match reply {
            Reply::Unsatisfiable => Some(Outcome::Proved),
            Reply::Satisfiable(model) => {
                let value = |(name, term): &(String, Term)| {
                    (*term, Bits::new(term.width(), model.get(name).copied().unwrap_or(0)))
                };
                let assignment = script.unknowns.iter().map(value).collect();
                let fails = !value_of(self.assumption.implies(self.goal), &assignment).is_true();
                fails.then_some(Outcome::Refuted(assignment))
            }
            _ => None,
        })
    }
}

/// `next` runs the circuit, and says whether its inputs meet the assumption.
fn test(
    circuit: &mut Circuit,
    count: u64,
    mut next: impl FnMut(&mut Circuit, u64) -> bool,
) -> Outcome {
    let mut inputs = 0;
    for number in 0..count {
        if next(circuit, number) {
            if !circuit.root(1).is_true() {
                return Outcome::Refuted(circuit.assignment());
            }
            inputs += 1;
        }
    }
    Outcome::Tested { inputs, exhaustively: false }
}

/// The value of a term. An input that has no value assigned is zero.
pub fn value_of(term: Term, assignment: &Assignment) -> Bits {
    let mut circuit = Circuit::new(&[term]);
    circuit.run(Some(assignment));
    circuit.root(0)
}
