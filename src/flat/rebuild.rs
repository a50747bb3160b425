//! Replaces values, and makes the function anew without what is dead.

use std::mem;

use super::{Builder, Def, EffectId, Exit, Function, Value, ValueData, Values};
use crate::semantics::Type;

/// Values that are to stand for others. Chains are followed, and must not form a cycle.
#[derive(Clone, Debug, Default)]
pub struct Replacements {
    targets: Vec<Option<Value>>,
}

impl Replacements {
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Makes every use of `old` a use of `new`, which may come later but must not depend on `old`
    /// other than through a phi or an effect.
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            if self.targets.len() <= old.index() {
                self.targets.resize(old.index() + 1, None);
            }
            self.targets[old] = Some(new);
        }
    }

    /// What stands for `value` now.
    pub fn resolve(&mut self, mut value: Value) -> Value {
        let mut end = value;
        while let Some(&Some(next)) = self.targets.get(end.index()) {
            end = next;
        }
        while value != end {
            value = self.targets[value].replace(end).unwrap_or(end);
        }
        end
    }
}

impl Function {
    /// Applies the replacements, folds what they make constant, and drops the values, phis and
    /// effects that nothing needs. Values and effects get new numbers; blocks keep theirs.
    ///
    /// Folding may leave an unused value behind, which the next call drops.
    pub fn rebuild(&mut self, mut replacements: Replacements) {
        let mut is_changed = vec![false; self.values.len()];
        if !replacements.is_empty() {
            self.for_each_use(|value| {
                let old = mem::replace(value, replacements.resolve(*value));
                is_changed[*value] |= old != *value;
            });
        }
        self.copy_values(is_changed);
    }

    /// As [`Self::rebuild`], after more has become known of the `changed` values.
    pub fn refold(&mut self, changed: &[Value]) {
        let mut is_changed = vec![false; self.values.len()];
        changed.iter().for_each(|&value| is_changed[value] = true);
        self.copy_values(is_changed);
    }

    fn copy_values(&mut self, is_changed: Vec<bool>) {
        let live = self.live_values();
        let effect_numbers = self.compact_effects(&live);
        let old = mem::replace(&mut self.values, Vec::with_capacity(live.len()));
        let mut copier = Copier {
            copies: vec![None; old.len()],
            old: &old,
            is_changed,
            effect_numbers,
            builder: Builder::new(self),
            pending: Vec::new(),
        };
        for index in (0..old.len()).filter(|&index| live[index]) {
            copier.copy(Value::new(index));
        }
        copier.finish(&live);
    }

    /// Drops the values, phis and effects that nothing needs.
    pub fn remove_dead_code(&mut self) {
        self.rebuild(Replacements::default());
    }

    /// Adds a replacement for each phi that can only ever have one other value.
    pub fn find_trivial_phis(&self, replacements: &mut Replacements) {
        let mut pending: Vec<Value> =
            self.blocks.iter().flat_map(|block| &block.phis).rev().copied().collect();
        // A phi that is not trivial waits for a change in the two inputs that show it.
        let mut waiting: rustc_hash::FxHashMap<Value, Values> = Default::default();
        while let Some(phi) = pending.pop() {
            if replacements.resolve(phi) != phi {
                continue;
            }
            let inputs = self.phi_inputs(phi).iter().map(|&input| replacements.resolve(input));
            let mut others = inputs.filter(|&input| input != phi);
            let Some(first) = others.next() else { continue };
            if let Some(second) = others.find(|&input| input != first) {
                for input in [first, second] {
                    if !self.phi_inputs(input).is_empty() {
                        waiting.entry(input).or_default().push(phi);
                    }
                }
            } else {
                replacements.insert(phi, first);
                pending.extend(waiting.remove(&phi).unwrap_or_default());
            }
        }
    }

    /// Visits every operand of a value, an effect or an exit, dead ones too.
    pub fn for_each_use(&mut self, mut visit: impl FnMut(&mut Value)) {
        for data in &mut self.values {
            if let Def::Pure { operands: used, .. } | Def::Phi { inputs: used, .. } = &mut data.def
            {
                used.iter_mut().for_each(&mut visit);
            }
        }
        self.effects.iter_mut().flat_map(|effect| &mut effect.operands).for_each(&mut visit);
        self.blocks.iter_mut().flat_map(|block| block.exit.operands_mut()).for_each(&mut visit);
    }

    /// For each value, whether an exit or an effect that must happen depends on it.
    pub fn live_values(&self) -> Vec<bool> {
        let mut live = vec![false; self.values.len()];
        let mut pending = Vec::new();
        for block in &self.blocks {
            pending.extend(block.exit.operands());
            for &id in block.effects.iter().filter(|&&id| self.must_happen(id)) {
                pending.extend(&self.effects[id].operands);
            }
        }
        while let Some(value) = pending.pop() {
            if !mem::replace(&mut live[value], true) {
                pending.extend_from_slice(match &self.values[value as Value].def {
                    Def::Pure { operands: used, .. } | Def::Phi { inputs: used, .. } => used,
                    &Def::Result(id) => &self.effects[id].operands,
                    _ => &[],
                });
            }
        }
        live
    }

    /// How often each value is an operand of a live value, an effect or an exit.
    pub fn use_counts(&self) -> Vec<u32> {
        let live = self.live_values();
        let mut counts = vec![0; self.values.len()];
        let values = self.value_ids().filter(|&value| live[value]);
        let by_values =
            values.flat_map(|value| self.operands(value).iter().chain(self.phi_inputs(value)));
        let by_effects = self.effects.iter().flat_map(|effect| &effect.operands);
        let by_exits = self.blocks.iter().flat_map(|block| block.exit.operands());
        by_values.chain(by_effects).chain(by_exits).for_each(|&value| counts[value] += 1);
        counts
    }

    /// Whether the effect is needed even if its results are not.
    fn must_happen(&self, id: EffectId) -> bool {
        self.effects[id].memory.has_side_effects() || self.effects[id].results.is_empty()
    }

    /// Keeps the needed effects, in the order of the blocks, and gives each its new number.
    fn compact_effects(&mut self, live: &[bool]) -> Vec<EffectId> {
        let needed = |id: EffectId| {
            self.must_happen(id) || self.effects[id].results.iter().any(|&result| live[result])
        };
        let needed: Vec<bool> = (0..self.effects.len()).map(EffectId::new).map(needed).collect();
        let mut numbers = vec![EffectId::default(); needed.len()];
        let mut order = Vec::with_capacity(needed.len());
        for block in &mut self.blocks {
            block.effects.retain(|&id| needed[id]);
            for id in &mut block.effects {
                numbers[*id] = EffectId::new(order.len());
                order.push(mem::replace(id, numbers[*id]));
            }
        }
        if !order.iter().copied().eq((0..needed.len()).map(EffectId::new)) {
            let mut old: Vec<_> = mem::take(&mut self.effects).into_iter().map(Some).collect();
            self.effects.reserve_exact(order.len());
            self.effects.extend(order.into_iter().filter_map(|id| old[id].take()));
        }
        numbers
    }
}

/// Copies old values into the function, operands first.
struct Copier<'a> {
    old: &'a [ValueData],
    copies: Vec<Option<Value>>,
    /// The old values whose users may now fold. The others are copied as they are.
    is_changed: Vec<bool>,
    effect_numbers: Vec<EffectId>,
    builder: Builder<'a>,
    pending: Vec<Value>,
}

impl Copier<'_> {
    fn copy(&mut self, root: Value) -> Value {
        let mut value = root;
        loop {
            if let Some(copy) = self.copies[value] {
                let Some(user) = self.pending.pop() else { return copy };
                value = user;
            } else if let Def::Pure { operands, .. } = &self.old[value].def
                && let Some(&missing) = operands.iter().find(|&&used| self.copies[used].is_none())
            {
                self.pending.push(value);
                value = missing;
            } else {
                self.copies[value] = Some(self.make(value));
            }
        }
    }

    fn make(&mut self, value: Value) -> Value {
        let &ValueData { ty, ref def, known_zero, span } = &self.old[value];
        self.builder.span = span;
        let def = match *def {
            Def::Pure { op, flags, operands: ref old } => {
                let mut operands = old.clone();
                operands.iter_mut().for_each(|used| *used = self.copies[*used].unwrap_or(*used));
                if old.iter().any(|&used| self.is_changed[used]) {
                    self.is_changed[value] = true;
                    return self.builder.pure(op, ty, flags, &operands);
                }
                Def::Pure { op, flags, operands }
            }
            Def::Result(id) => Def::Result(self.effect_numbers[id]),
            _ => def.clone(),
        };
        self.builder.adopt(ty, def, known_zero)
    }

    /// Renames the values that effects, phis and exits hold.
    fn finish(mut self, live: &[bool]) {
        let mut effects = mem::take(&mut self.builder.function.effects);
        for effect in &mut effects {
            for value in effect.operands.iter_mut().chain(&mut effect.results) {
                *value = self.copy(*value);
            }
        }
        let mut blocks = mem::take(&mut self.builder.function.blocks);
        for block in &mut blocks {
            block.phis.retain(|&phi| live[phi]);
            for value in block.phis.iter_mut().chain(block.exit.operands_mut()) {
                *value = self.copy(*value);
            }
            for &phi in &block.phis {
                for input in self.builder.function.phi_inputs_mut(phi) {
                    *input = self.copies[*input].expect("the inputs of a live phi are live");
                }
            }
            if let Exit::Branch { condition, .. } = &mut block.exit
                && self.builder.is_undef(*condition)
            {
                *condition = self.builder.constant(Type::B1, 0);
            }
        }
        self.builder.function.effects = effects;
        self.builder.function.blocks = blocks;
    }
}
