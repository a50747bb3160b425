//! Drops the waits that have nothing to order.

use super::Shape;
use crate::flat::{EffectKind, Function, Pseudo};

/// A wave begins with no access in flight.
pub fn drop_leading(function: &mut Function) {
    let mut is_quiet = function.interface.convention.is_entry();
    let effects = &function.effects;
    function.blocks[0].effects.retain(|&id| {
        let is_wait = matches!(effects[id].kind, EffectKind::Pseudo(Pseudo::Wait { .. }));
        is_quiet &= is_wait;
        !is_quiet
    });
}

/// The wait after a volatile access is needless where no ordered effect can follow it.
pub fn drop_trailing(function: &mut Function, shape: &Shape) {
    let mut is_followed = vec![false; function.blocks.len()];
    for &block in shape.order.iter().rev() {
        let successors = shape.graph.successors(block);
        let mut followed =
            shape.loops.depth(block) != 0 || successors.iter().any(|&to| is_followed[to]);
        let effects = &mut function.blocks[block].effects;
        for position in (0..effects.len()).rev() {
            if followed {
                break;
            }
            let effect = &function.effects[effects[position]];
            if matches!(effect.kind, EffectKind::Pseudo(Pseudo::Wait { .. }))
                && effect.memory.writes.is_empty()
            {
                effects.remove(position);
            } else {
                followed = effect.memory.ordered;
            }
        }
        is_followed[block] = followed;
    }
}
