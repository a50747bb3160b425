//! The known bits of phis, around loops too.
//!
//! Every phi starts as zero and loses bits until nothing changes. The test that guards an edge
//! bounds the value that passes along it, which is what keeps a counter's high bits zero.

use crate::flat::{Def, Exit, Function, Value};
use crate::index::BlockId;
use crate::semantics::{Flags, Generic, Type};

/// Past this many sweeps the phis that still change are given up at once.
const PATIENCE: u32 = 4;
const MOST_SWEEPS: u32 = 12;

/// Sets `known_zero` on phis, and folds what uses them.
pub fn propagate(function: &mut Function) {
    let mut phis: Vec<Value> =
        function.blocks.iter().flat_map(|block| &block.phis).copied().collect();
    if phis.is_empty() {
        return;
    }
    let before: Vec<u64> = function.values.iter().map(|data| data.known_zero).collect();
    let mut is_stale = vec![false; before.len()];
    for &phi in &phis {
        function.values[phi].known_zero = function.values[phi].ty.mask();
        function.values[phi].known_zero = before[phi] | incoming_zeros(function, phi, true);
        is_stale[phi] = function.values[phi].known_zero != before[phi];
    }
    let is_settled = (0..MOST_SWEEPS).any(|sweep| {
        refresh(function, &before, &mut is_stale);
        for &phi in &phis {
            let old = function.values[phi].known_zero;
            let new = if old == before[phi] {
                old
            } else {
                old & incoming_zeros(function, phi, false) | before[phi]
            };
            if new != old {
                function.values[phi].known_zero = widened(old, new, sweep) | before[phi];
                is_stale[phi] = true;
            }
        }
        !is_stale.contains(&true)
    });
    if !is_settled {
        function.values.iter_mut().zip(&before).for_each(|(data, &old)| data.known_zero = old);
    }
    phis.retain(|&phi| function.values[phi].known_zero != before[phi]);
    if !phis.is_empty() {
        function.refold(&phis);
    }
}

/// A sum that loses one high bit in each sweep would take too long.
fn widened(old: u64, new: u64, sweep: u32) -> u64 {
    let low = |zeros: u64| zeros & !zeros.wrapping_add(1);
    match sweep {
        PATIENCE.. if old ^ new > low(old) => low(new),
        PATIENCE.. => 0,
        _ => new,
    }
}

/// Derives anew the known bits of what depends on a stale value, and clears the marks.
fn refresh(function: &mut Function, before: &[u64], is_stale: &mut [bool]) {
    for value in function.value_ids() {
        let data = &function.values[value];
        if let Def::Pure { op, operands, .. } = &data.def
            && operands.iter().any(|&operand| is_stale[operand])
        {
            let zeros = function.derive_known_zero(*op, operands) & data.ty.mask() | before[value];
            is_stale[value] = zeros != data.known_zero;
            function.values[value].known_zero = zeros;
        }
    }
    is_stale.fill(false);
}

/// The bits that are zero on every way into the phi, or only on those from earlier blocks.
fn incoming_zeros(function: &Function, phi: Value, only_forward: bool) -> u64 {
    let Def::Phi { block, inputs } = &function.values[phi].def else { return 0 };
    let edges = function.blocks[*block].predecessors.iter().zip(inputs);
    let edges = edges.filter(|&(from, _)| !only_forward || from < block);
    edges.fold(function.values[phi].ty.mask(), |zeros, (&from, &input)| {
        let bound = bound_on_edge(function, (from, *block), phi, input);
        let high = bound.map_or(0, |bound| !u64::MAX.unbounded_shr(bound.leading_zeros()));
        let known = function.values[input].known_zero;
        // A counter goes to its bound in one sweep.
        zeros & if bound.is_some() { high | known & !known.wrapping_add(1) } else { known }
    })
}

/// The largest value that `input` can have when the edge is taken.
fn bound_on_edge(
    function: &Function,
    (from, to): (BlockId, BlockId),
    phi: Value,
    input: Value,
) -> Option<u64> {
    let (from, to) = match function.blocks[from].predecessors[..] {
        [only] if function.blocks[from].exit == Exit::Jump(to) => (only, from),
        _ => (from, to),
    };
    let Exit::Branch { condition, then, .. } = function.blocks[from].exit else { return None };
    let ty = Some(function.values[phi].ty).filter(|&ty| ty != Type::B1)?;
    let maximum = |value: Value| !function.values[value].known_zero & ty.mask();
    let signed_maximum = ty.mask() >> 1;
    let step =
        function.matches::<2>(Generic::Add, input).filter(|operands| operands.contains(&phi));
    let step = step.map(|[a, b]| if a == phi { b } else { a });
    // A branch on poison is undefined, so the flag of a value that is tested holds.
    let has_nsw =
        matches!(function.values[input].def, Def::Pure { flags, .. } if flags.contains(Flags::NSW));
    let is_not_negative = step.is_some_and(|step| {
        maximum(phi).max(maximum(step)) <= signed_maximum
            && (has_nsw || maximum(phi) + maximum(step) <= signed_maximum)
    });
    let limit = |generic| match function.matches(generic, condition)? {
        [a, b] if a == input && then == to => Some(maximum(b).saturating_sub(1)),
        [a, b] if b == input && then != to => Some(maximum(a)),
        _ => None,
    };
    let by_count = || {
        let (tested, end) = function.matches_constant(Generic::Eq, condition)?;
        let step =
            function.constant(step?).filter(|&step| step > 0 && tested == input && then != to)?;
        let is_met = |&other: &Value| {
            other == input
                || function
                    .constant(other)
                    .is_some_and(|start| start < end && (end - start) % step == 0)
        };
        let entries = function.phi_inputs(phi);
        (entries.len() == 2 && entries.iter().all(is_met) && entries[0] != entries[1])
            .then(|| end - step)
    };
    limit(Generic::Ult)
        .or_else(|| {
            limit(Generic::Slt).filter(|_| is_not_negative).map(|limit| limit.min(signed_maximum))
        })
        .or_else(by_count)
}
