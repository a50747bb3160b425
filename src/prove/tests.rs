//! The symbolic domain against the concrete one, and the solver against both.

use fastrand::Rng;

use super::sample::Circuit;
use super::*;
use crate::semantics::{Arithmetic, Binary, Bits, Domain, Float, Rounding};

const WIDTHS: [u32; 7] = [1, 8, 16, 24, 32, 64, 128];

/// The same random computation in any domain, for the same seed.
fn computation<D: Domain>(seed: u64, inputs: &[D]) -> Vec<D> {
    use Binary::*;
    let mut random = Rng::with_seed(seed);
    let mut values = inputs.to_vec();
    for _ in 0..40 {
        let a = values[values.len() - 1 - random.usize(..values.len()).min(random.usize(..8))];
        let other = values[random.usize(..values.len())];
        let constant = D::constant(a.width(), edge_value(&mut random, a.width()).value());
        let b = if random.bool() { other.resize(a.width()) } else { constant };
        let width = WIDTHS[random.usize(..WIDTHS.len())];
        let ops = [Add, Sub, Mul, And, Or, Xor, Shl, Lshr, Ashr, Udiv, Urem, Eq, Ult, Slt];
        values.push(match random.u8(..10) {
            0 if width < a.width() => a.extract(random.u32(..=a.width() - width), width),
            0 | 1 => a.extend(random.bool(), width.max(a.width())),
            2 if a.width() + other.width() <= 128 => a.concat(other),
            3 => other.sign().select(a, b),
            4 => a.resize(width),
            _ => a.binary(ops[random.usize(..ops.len())], b),
        });
    }
    values
}

fn inputs(random: &mut Rng, widths: &[u32]) -> (Vec<Term>, Vec<Bits>, Assignment) {
    let terms: Vec<_> = widths.iter().map(|&width| Term::input("x", width)).collect();
    let bits: Vec<_> = widths.iter().map(|&width| edge_value(random, width)).collect();
    let assignment = terms.iter().copied().zip(bits.iter().copied()).collect();
    (terms, bits, assignment)
}

#[test]
fn simplifying_keeps_every_value() {
    for seed in 0..1000 {
        scope(|| {
            let (terms, bits, assignment) = inputs(&mut Rng::with_seed(seed), &WIDTHS);
            let mut circuit = Circuit::new(&computation(seed, &terms));
            circuit.run(Some(&assignment));
            for (index, expected) in computation(seed, &bits).into_iter().enumerate() {
                assert_eq!(circuit.root(index), expected, "seed {seed}, value {index}");
            }
        });
    }
}

fn hard_operations<D: Domain>([a, b, c]: [D; 3]) -> Vec<D> {
    let narrow = Arithmetic::Convert(16, Rounding::TowardZero);
    vec![
        a.zext(2 * a.width()) * b.zext(2 * a.width()),
        a.fadd(b),
        a.fmul(b),
        a.fma(b, c),
        a.fdiv(b),
        a.sqrt(),
        a.integral(Rounding::Down),
        a.ldexp(b.trunc(12)),
        D::arithmetic(narrow, &[a]),
        a.to_float(true, 16),
        a.to_float(false, 32),
        a.to_integer(true, 32),
        a.to_integer(false, 16),
    ]
}

fn effort(solver: Option<&Solver>) -> Effort<'_> {
    Effort { solver, steps: 5_000_000, splits: false, gates: 600_000, exhaustive_bits: 16 }
}

#[test]
fn the_facts_about_hidden_operations_hold() {
    for width in [16, 32, 64] {
        scope(|| {
            let roots = hard_operations(["a", "b", "c"].map(|name| Term::input(name, width)));
            for term in Term::cone(&roots).into_iter().filter(|&term| lemma::is_hidden(term)) {
                let goal = lemma::facts(term) & lemma::definition(term);
                let outcome = Claim { assumption: Term::truth(true), goal }.decide(effort(None));
                assert!(
                    matches!(outcome, Ok(Outcome::Tested { .. })),
                    "{:?}: {outcome:?}",
                    term.node()
                );
            }
        });
    }
}

#[test]
#[cfg(feature = "smt")]
fn the_solver_reads_terms_as_they_evaluate() {
    let solver = Solver::find().expect("cargo builds the solver for the tests");
    for seed in 0..24 {
        scope(|| {
            let width = [16, 32, 64][seed as usize % 3];
            let (terms, bits, _) = inputs(&mut Rng::with_seed(seed), &[width; 3]);
            let symbolic =
                [computation(seed, &terms), hard_operations([terms[0], terms[1], terms[2]])];
            let concrete = [computation(seed, &bits), hard_operations([bits[0], bits[1], bits[2]])];
            let agree = |terms: &[Term], bits: &[Bits]| {
                terms.iter().zip(bits).fold(Term::truth(true), |all, (&term, bits)| {
                    let constant = term.like(bits.signed());
                    all & if simplify::makes_float(term) && bits.is_nan().is_true() {
                        term.is_nan()
                    } else {
                        term.equals(constant)
                    }
                })
            };
            let claim = Claim {
                assumption: agree(&terms, &bits),
                goal: agree(&symbolic.concat(), &concrete.concat()),
            };
            assert!(
                matches!(claim.solve(effort(Some(&solver))), Ok(Some(Outcome::Proved))),
                "seed {seed}"
            );
        });
    }
}

#[test]
fn only_a_nan_made_by_arithmetic_has_open_bits() {
    scope(|| {
        let [a, b] = ["a", "b"].map(|name| Term::input(name, 32));
        let holds = |new, old| {
            let claim = Claim { assumption: Term::truth(true), goal: refines(new, old, &[]) };
            matches!(claim.decide(effort(None)), Ok(Outcome::Tested { .. }))
        };
        assert!(holds(a.fneg().fmul(b), a.fmul(b).fneg()));
        assert!(!holds(a.fabs().fmul(b.fabs()), a.fmul(b).fabs()));
        assert!(!holds(a.is_nan().select(a | a.like(1), a), a));
        assert!(!holds(a.quiet(), a));
    });
}
