//! Makes the test that ends a counted loop a by-product of counting.

use super::facts::{Shape, count_uses};
use crate::flat::{Builder, Exit, Function, Value};
use crate::graph::LoopId;
use crate::index::BlockId;
use crate::semantics::{Generic, Type};

/// A loop's last test: whether `tested`, which is `phi` or `next`, equals the invariant `limit`.
struct Test {
    block: BlockId,
    is_negated: bool,
    tested: Value,
    limit: Value,
    phi: Value,
    next: Value,
    step: Value,
    /// The step is subtracted.
    counts_down: bool,
    /// The latch's place among the header's two predecessors.
    latch: usize,
}

pub fn simplify(builder: &mut Builder, shape: &Shape) {
    let earliest = builder.function.earliest_blocks(&shape.dominators);
    let uses = count_uses(builder.function);
    let tests = shape
        .loops
        .ids()
        .filter_map(|id| Some((id, find_test(builder.function, shape, &earliest, id)?)));
    for (id, mut test) in tests.collect::<Vec<_>>() {
        if test.counts_down {
            test.step = builder.sub(0, test.step);
        }
        let Test { tested, phi, next, step, .. } = test;
        builder.span = builder.function.blocks[test.block].span;
        let limit = if tested == phi { builder.add(test.limit, step) } else { test.limit };
        let only_counts = uses[phi].count + uses[next].count == 3;
        let carry =
            only_counts.then(|| count_up_to_zero(builder, &test, limit, shape.loops[id].header));
        // Testing the old value would keep it alive beside the new one.
        let is_done = carry.flatten().unwrap_or_else(|| {
            // The rules would move a constant step back into a constant limit.
            let is_constant = builder.bits(step).and(builder.bits(limit)).is_some();
            let next = if is_constant { builder.freeze(next) } else { next };
            builder.function.phi_inputs_mut(phi)[test.latch] = next;
            builder.equal(next, limit)
        });
        let replacement = if test.is_negated { builder.not(is_done) } else { is_done };
        if let Exit::Branch { condition, .. } = &mut builder.function.blocks[test.block].exit {
            *condition = replacement;
        }
    }
}

fn find_test(function: &Function, shape: &Shape, earliest: &[BlockId], id: LoopId) -> Option<Test> {
    let header = shape.loops[id].header;
    let (latch, mut block) = shape.latch(function, id)?;
    if let (Exit::Jump(_), &[only]) =
        (&function.blocks[block].exit, &function.blocks[block].predecessors[..])
    {
        block = only;
    }
    let Exit::Branch { condition, .. } = function.blocks[block].exit else { return None };
    let opposite = function.matches(Generic::Not, condition).map(|[opposite]| opposite);
    let [a, b] = function.matches(Generic::Eq, opposite.unwrap_or(condition))?;
    let is_invariant = |value: Value| !shape.loops.contains(id, earliest[value]);
    let (tested, limit) = if is_invariant(b) { (a, b) } else { (b, a) };
    function.blocks[header].phis.iter().find_map(|&phi| {
        let next = function.phi_inputs(phi)[latch];
        let difference = function.matches(Generic::Sub, next);
        let [own, step] = function.matches(Generic::Add, next).or(difference)?;
        let is_counter = own == phi && is_invariant(step) && (tested == phi || tested == next);
        (is_counter && is_invariant(limit) && shape.loops.innermost(block) == Some(id)).then_some(
            Test {
                block,
                is_negated: opposite.is_some(),
                tested,
                limit,
                phi,
                next,
                step,
                counts_down: difference.is_some(),
                latch,
            },
        )
    })
}

/// A new counter that reaches zero when the old one reaches `limit`, and the carry that says so.
fn count_up_to_zero(
    builder: &mut Builder,
    test: &Test,
    limit: Value,
    header: BlockId,
) -> Option<Value> {
    let step = builder.bits(test.step).filter(|_| builder.ty(test.phi) == Type::B32)? as i32;
    let (start, stride) =
        (builder.function.phi_inputs(test.phi)[1 - test.latch], step.unsigned_abs());
    let is_aligned = |value| builder.maximum(value) & u64::from(stride.wrapping_sub(1)) == 0;
    if !stride.is_power_of_two() || !is_aligned(start) || !is_aligned(limit) {
        return None;
    }
    let first = if step > 0 { builder.sub(start, limit) } else { builder.sub(limit, start) };
    let counter = builder.phi(header, Type::B32, &[first, first]);
    builder.function.phi_inputs_mut(counter)[test.latch] = builder.add(counter, stride);
    Some(builder.carry(counter, stride, 0))
}
