//! Fewer blocks, branches and phis.

mod blocks;
mod conditions;
mod duplicate;
mod flatten;
mod known_bits;
mod phis;
mod threading;
mod work;

use super::structure::unify_returns;
use crate::cost::Model;
use crate::flat::{Builder, Function, Replacements};
use crate::graph::Dominators;

/// Each round finishes what it can reach, so that a further one is needed only for what one pass
/// opens up for an earlier one.
const ROUNDS: usize = 8;

pub fn run(function: &mut Function, model: &Model) {
    if function.blocks.len() == 1 {
        return;
    }
    unify_returns(&mut Builder::new(function));
    simplify(function, model);
    if function.blocks.len() > 1 && threading::run(function) {
        simplify(function, model);
    }
    if known_bits::propagate(function) {
        function.remove_dead_code();
    }
}

fn simplify(function: &mut Function, model: &Model) {
    let mut replacements = Replacements::default();
    for round in 0..ROUNDS {
        function.sort_blocks();
        let dominators = Dominators::of(&function.graph());
        phis::find_redundant(function, &dominators, &mut replacements);
        let mut changed = conditions::fold_branches(function, &dominators);
        changed |= blocks::merge_all(function, &mut replacements);
        if !changed && replacements.is_empty() {
            changed = flatten::run(function, model, &mut replacements);
        }
        if !changed && replacements.is_empty() && round > 0 {
            return;
        }
        function.sort_blocks();
        function.find_trivial_phis(&mut replacements);
        function.rebuild(std::mem::take(&mut replacements));
    }
}
