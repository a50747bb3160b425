//! Gets past a test of equality that cannot be solved, by assuming one of its sides.
//!
//! Such a test is often an early form of a later one, as when a hash is compared with a digest
//! whose last rounds have been undone. What solves the later test then passes the early one too.

use fastrand::Rng;

use super::Wish;
use super::inverse::Operator;
use crate::ir::{BinaryOperation, IntegerPredicate, Operation};
use crate::semantics::Bits;
use crate::semantics::ir::Step;
use crate::sim::interpret::Assumption;
use crate::sim::interpret::tape::{Event, Kind, Tape};
use crate::sim::world::lanes;

/// What makes the wish's own test find equality. Failing that, what keeps the last equality on
/// its way true, so that the inputs of that one are free to change.
pub(super) fn assumption(tape: &Tape, wish: &Wish, random: &mut Rng) -> Option<Assumption> {
    let lane = lanes::first(wish.lanes);
    let own = equality(tape, &tape[wish.value?], lane, random);
    own.or_else(|| {
        let last = &tape[wish.way(tape, lane).next()?.condition?];
        let [(one, _), (other, _)] = &last.operands[..] else { return None };
        equality(tape, last, lane, random).filter(|_| one.get(lane) == other.get(lane))
    })
}

/// Behind the test an optimizer uses the earlier value for both, so that is the one to assume.
fn equality(tape: &Tape, test: &Event, lane: usize, random: &mut Rng) -> Option<Assumption> {
    use IntegerPredicate::{Eq, Ne};
    let (
        Kind::Step(Step { operation: Operation::ICmp(Eq | Ne), .. }, _),
        [(one, width), (other, _)],
    ) = (&test.kind, &test.operands[..])
    else {
        return None;
    };
    let (earlier, later) = if one.origin? < other.origin? { (one, other) } else { (other, one) };
    let mut assumed = (&tape[earlier.origin?], Bits::new(*width, later.get(lane).known()?));
    while let Some(behind) = without_constant(tape, assumed, lane, random) {
        assumed = behind;
    }
    let Kind::Step(_, site) = assumed.0.kind else { return None };
    Some(Assumption { site, bits: assumed.1.value() })
}

/// Goes back over the addition of a constant, which an optimizer merges with those that follow.
fn without_constant<'t>(
    tape: &'t Tape,
    (event, wanted): (&Event, Bits),
    lane: usize,
    random: &mut Rng,
) -> Option<(&'t Event, Bits)> {
    use BinaryOperation::{Add, Sub, Xor};
    let Kind::Step(step @ Step { operation: Operation::Binary(Add | Sub | Xor), .. }, _) =
        event.kind
    else {
        return None;
    };
    let constant = event.operands.iter().position(|(it, _)| it.origin.is_none())?;
    let source = &tape[event.operands[1 - constant].0.origin?];
    let values = [0, 1].map(|at| Bits::new(event.width, event.operands[at].0.get(lane).bits));
    let guess = *Operator::Step(step).guesses(&values, 1 - constant, wanted, random).first()?;
    matches!(source.kind, Kind::Step(..)).then_some((source, guess))
}
