//! Phis that repeat another value.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::flat::{Def, Function, Replacements, Value};
use crate::graph::Dominators;
use crate::semantics::{Flags, Op};

/// A phi's input, in a form that is equal for two counters that start and step alike.
#[derive(PartialEq, Eq, Hash)]
enum Input {
    Other(Value),
    Itself,
    /// An operation on the phi itself, where `None` stands for it.
    Step(Op, Flags, SmallVec<[Option<Value>; 4]>),
}

pub fn find_redundant(
    function: &Function,
    dominators: &Dominators,
    replacements: &mut Replacements,
) {
    let mut earliest = None;
    let mut seen = FxHashMap::default();
    for (id, block) in function.block_ids().zip(&function.blocks) {
        seen.clear();
        for &phi in &block.phis {
            if let Some(value) = only_defined_input(function, phi) {
                let home =
                    earliest.get_or_insert_with(|| function.earliest_blocks(dominators))[value];
                if home != id && dominators.dominates(home, id) {
                    replacements.insert(phi, value);
                    continue;
                }
            }
            if block.phis.len() > 1 {
                let inputs =
                    function.phi_inputs(phi).iter().map(|&input| describe(function, phi, input));
                let first = *seen.entry(inputs.collect::<SmallVec<[Input; 2]>>()).or_insert(phi);
                replacements.insert(phi, first);
            }
        }
    }
}

/// The one input that is neither undefined nor the phi itself.
fn only_defined_input(function: &Function, phi: Value) -> Option<Value> {
    let is_defined = |&input: &Value| input != phi && function.values[input].def != Def::Undef;
    let mut defined = function.phi_inputs(phi).iter().copied().filter(is_defined);
    let first = defined.next()?;
    defined.all(|input| input == first).then_some(first)
}

fn describe(function: &Function, phi: Value, input: Value) -> Input {
    match &function.values[input].def {
        _ if input == phi => Input::Itself,
        Def::Pure { op, flags, operands } if operands.contains(&phi) => Input::Step(
            *op,
            *flags,
            operands.iter().map(|&used| (used != phi).then_some(used)).collect(),
        ),
        _ => Input::Other(input),
    }
}
