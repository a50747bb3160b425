//! Drops each `freeze` of a value that every use sees alike anyway.

use crate::flat::{Def, Effect, EffectKind, Function, Replacements};
use crate::semantics::{Generic, Op, Space, Type};

/// A value can differ between its uses only if the rules have a choice beneath it. Phis and the
/// results of effects are in registers, so this runs once the phis are final.
pub fn drop_needless(function: &mut Function) {
    // On GFX9, lowering freezes a flat address to keep its constants out of the immediate.
    let is_flat = |effect: &Effect| matches!(&effect.kind, EffectKind::Access(access) if access.space == Space::Flat);
    let keeps_addresses =
        function.interface.target.is_gfx9() && function.effects.iter().any(is_flat);
    let mut replacements = Replacements::default();
    let mut has_choice = vec![false; function.values.len()];
    for value in function.value_ids() {
        let Def::Pure { op, flags, operands } = &function.values[value].def else { continue };
        let is_inherited = operands.iter().any(|&operand| has_choice[operand]);
        match op {
            Op::Generic(Generic::Freeze, _) if is_inherited => {}
            Op::Generic(Generic::Freeze, Type::B64) if keeps_addresses => {}
            Op::Generic(Generic::Freeze, _) => replacements.insert(value, operands[0]),
            Op::Generic(Generic::Widen | Generic::Fmuladd, _) => has_choice[value] = true,
            _ => has_choice[value] = is_inherited || !flags.is_empty(),
        }
    }
    if !replacements.is_empty() {
        function.rebuild(replacements);
    }
}
