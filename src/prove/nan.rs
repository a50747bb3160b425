//! When two results count as the same, given that arithmetic leaves a NaN's bits open.

use rustc_hash::FxHashMap;

use super::Term;
use super::simplify::makes_float;
use super::term::Operator;
use crate::semantics::{Binary, Domain, Float};

/// The bits of `term` that are the sign or the payload of a NaN that arithmetic made.
///
/// They stay open through moves, selects and masks; any other use sees one fixed but unknown NaN.
/// Each of `marked` is an input, with the condition under which it is such a result.
pub fn open_bits(term: Term, marked: &[(Term, Term)]) -> Term {
    let mut open: FxHashMap<Term, Term> = FxHashMap::default();
    for part in Term::cone(&[term]) {
        let (node, none) = (part.node(), part.like(0));
        let of = |index: usize| open[&node.terms[index]];
        let if_nan = |condition: Term| {
            (condition & part.is_nan()).select(!part.like(part.format().nan().into()), none)
        };
        let bits = match node.operator {
            _ if makes_float(part) => if_nan(Term::truth(true)),
            Operator::Input(_) if node.width > 1 => marked
                .iter()
                .find(|(input, _)| *input == part)
                .map_or(none, |&(_, made)| if_nan(made)),
            Operator::Extract(low) => of(0).extract(low, node.width),
            Operator::Concat => of(0).concat(of(1)),
            Operator::Select => node.terms[0].select(of(1), of(2)),
            Operator::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)) => {
                let through = |index: usize| {
                    let other = node.terms[1 - index];
                    let passes = match op {
                        Binary::And => other,
                        Binary::Or => !other,
                        _ => !none,
                    };
                    of(index) & passes & !of(1 - index)
                };
                through(0) | through(1)
            }
            _ => none,
        };
        open.insert(part, bits);
    }
    open[&term]
}

/// Whether every value that `new` may have is one that `old` may have.
pub fn refines(new: Term, old: Term, marked: &[(Term, Term)]) -> Term {
    let allowed = open_bits(old, marked);
    if new == old {
        return Term::truth(true);
    }
    let within = (open_bits(new, marked) & !allowed).is(0);
    within
        & if allowed.known() == Some(0) { new.equals(old) } else { ((new ^ old) & !allowed).is(0) }
}
