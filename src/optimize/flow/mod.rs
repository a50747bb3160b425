//! Fewer blocks, branches and phis.

mod blocks;
mod conditions;
mod duplicate;
mod flatten;
mod known_bits;
mod phis;
mod threading;
mod work;

use super::Options;
use super::structure::unify_returns;
use crate::cost::Model;
use crate::flat::{Builder, Function, Replacements};
use crate::graph::Dominators;

/// Each round finishes what it can reach, so that a further one is needed only for what one pass
/// opens up for an earlier one.
const ROUNDS: usize = 8;

pub fn run(function: &mut Function, model: &Model, options: Options) {
    if function.blocks.len() == 1 {
        return;
    }
    unify_returns(&mut Builder::new(function));
    simplify(function, model, options);
    if function.blocks.len() > 1 && threading::run(function) {
        clean_up(function, Replacements::default());
        simplify(function, model, options);
    }
    known_bits::propagate(function);
}

fn simplify(function: &mut Function, model: &Model, options: Options) {
    function.sort_blocks();
    for _ in 0..ROUNDS {
        let mut replacements = Replacements::default();
        let dominators = Dominators::of(&function.graph());
        phis::find_redundant(function, &dominators, &mut replacements);
        let mut changed = conditions::fold_branches(function, &dominators);
        if changed {
            function.sort_blocks();
        }
        if blocks::merge_all(function, &mut replacements) {
            function.sort_blocks();
            changed = true;
        }
        changed |= flatten::run(function, model, options, &mut replacements);
        if !changed && replacements.is_empty() {
            return;
        }
        clean_up(function, replacements);
    }
}

fn clean_up(function: &mut Function, mut replacements: Replacements) {
    function.sort_blocks();
    function.find_trivial_phis(&mut replacements);
    function.rebuild(replacements);
}
