//! Drops the wait after a volatile access where no ordered effect can follow it.

use super::Shape;
use crate::flat::{EffectKind, Function, Pseudo};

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
