//! Makes every use of a `freeze` see one value, and drops it where they do so anyway.

use crate::analysis::demanded_bits;
use crate::flat::{Builder, Def, Effect, EffectKind, Function, Replacements, Value};
use crate::semantics::{Generic, Op, Space, Type};

/// What the later passes have to know of the `freeze`s, most of which are gone by then.
#[derive(Clone, Copy, Default)]
pub struct Frozen {
    /// One depends on a load, and trusts that its result has one value.
    has_loads: bool,
}

impl Frozen {
    /// Whether a load may give way to the value that was stored.
    pub fn may_replace_load(self, function: &Function, stored: Value) -> bool {
        !self.has_loads
            || match function.values[stored].def {
                Def::Const(_) | Def::Input(_) => true,
                Def::Result(id) => function.effects[id].lane_source().is_none(),
                _ => false,
            }
    }
}

/// Puts 0 for the undefined phi inputs and high halves that a `freeze` depends on.
///
/// Each copy of a block, each unit, and each reader of a dword that has no register, would choose
/// its own value for those. So would each lane, where a uniform value is in a VGPR.
pub fn define_operands(function: &mut Function) -> Frozen {
    let freezes = function.value_ids().filter_map(|value| function.matches(Generic::Freeze, value));
    let mut pending: Vec<_> = freezes.map(|[operand]| operand).collect();
    let mut frozen = Frozen::default();
    if pending.is_empty() {
        return frozen;
    }
    let (mut is_seen, demanded) = (vec![false; function.values.len()], demanded_bits(function));
    let (mut builder, mut replacements) = (Builder::new(function), Replacements::default());
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_seen[value], true) {
            continue;
        }
        pending.extend(builder.function.operands(value));
        if let Def::Result(id) = *builder.def(value) {
            let effect = &builder.function.effects[id];
            frozen.has_loads |= matches!(effect.kind, EffectKind::Access(_));
            pending.extend(effect.lane_source());
        }
        for edge in 0..builder.function.phi_inputs(value).len() {
            let input = builder.function.phi_inputs(value)[edge];
            if builder.is_undef(input) {
                let zero = builder.constant(builder.ty(value), 0);
                builder.function.phi_inputs_mut(value)[edge] = zero;
            } else {
                pending.push(input);
            }
        }
        if let Some([low]) = builder.matches(Generic::Widen, value)
            && demanded[value] >> builder.ty(low).bits() != 0
        {
            builder.span = builder.function.values[value].span;
            replacements.insert(value, builder.pack(low, 0));
        }
    }
    if !replacements.is_empty() {
        function.rebuild(replacements);
    }
    frozen
}

/// A value can differ between its uses only if the rules have a choice beneath it. Phis and the
/// results of effects are in registers, so this runs once the phis are final. Only a counter's
/// flags still give a choice: strength reduction may count in more bits. So does the reading of a
/// lane, which gives way to its source if that is uniform.
pub fn drop_needless(function: &mut Function) {
    // On GFX9, lowering freezes a flat address to keep its constants out of the immediate.
    let is_flat = |effect: &Effect| matches!(&effect.kind, EffectKind::Access(access) if access.space == Space::Flat);
    let keeps_addresses =
        function.interface.target.is_gfx9() && function.effects.iter().any(is_flat);
    let mut replacements = Replacements::default();
    let mut has_choice = vec![false; function.values.len()];
    let may_overflow = |&input: &Value| matches!(function.values[input].def, Def::Pure { op: Op::Generic(Generic::Add, _), flags, .. } if !flags.is_empty());
    for value in function.value_ids() {
        has_choice[value] = match function.values[value].def {
            Def::Result(id) => function.effects[id].lane_source().is_some(),
            _ => function.phi_inputs(value).iter().any(may_overflow),
        };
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
