//! Makes each access move only the bytes that matter, in the form in which they are used.

use super::facts::{Uses, count_uses};
use super::fields::source_of;
use super::linear::displaced;
use super::{access_of, is_range_checked};
use crate::flat::{
    Access, AccessKind, Builder, Def, EffectId, EffectKind, Function, Replacements, Value, Values,
    alignment_at,
};
use crate::isa::{self, Feature, Half, ImageOperation};
use crate::semantics::{Generic, Op, Space, Type};

struct Trimmer<'a, 'f> {
    builder: &'a mut Builder<'f>,
    replacements: &'a mut Replacements,
    uses: Vec<Uses>,
}

pub fn run(builder: &mut Builder, replacements: &mut Replacements) {
    let mut trimmer = Trimmer { uses: Vec::new(), builder, replacements };
    for id in (0..trimmer.builder.function.effects.len()).map(EffectId::new) {
        let effect = &trimmer.builder.function.effects[id];
        if let Some(access) = access_of(effect).filter(|it| it.kind == AccessKind::Store).cloned() {
            trimmer.builder.span = effect.span;
            trimmer.narrow_store(id, &access);
        }
    }
    trimmer.uses = count_uses(trimmer.builder.function);
    for id in (0..trimmer.builder.function.effects.len()).map(EffectId::new) {
        let effect = &trimmer.builder.function.effects[id];
        trimmer.builder.span = effect.span;
        match access_of(effect).cloned() {
            Some(access) if access.space.is_scalar() || access.space == Space::LocalPair => {}
            Some(access) => match access.kind {
                AccessKind::Atomic => trimmer.drop_atomic_result(id, &access),
                AccessKind::Store => {}
                AccessKind::Load => trimmer.load(id, access),
            },
            None => trimmer.image(id),
        }
    }
}

impl Trimmer<'_, '_> {
    /// Which results are used, a bit for each.
    fn used_results(&self, id: EffectId) -> u32 {
        let results = self.builder.function.effects[id].results.iter().enumerate();
        results.map(|(index, &result)| u32::from(self.uses[result].count != 0) << index).sum()
    }

    fn set_access(&mut self, id: EffectId, access: Access) {
        self.builder.function.effects[id].kind = EffectKind::Access(access);
    }

    fn drop_atomic_result(&mut self, id: EffectId, access: &Access) {
        let silent = access.described_as(isa::Memory { returns: false, ..access.description() });
        if let (0, Some(mut silent)) = (self.used_results(id), silent) {
            silent.modifiers.glc = false;
            self.set_access(id, silent);
            self.builder.function.effects[id].results.clear();
        }
    }

    /// Drops the masks on the data of a narrow store, and on GFX9 a shift by 16.
    fn narrow_store(&mut self, id: EffectId, access: &Access) {
        let (description, position) = (access.description(), access.address_operands());
        if description.bytes > 2 {
            return;
        }
        let data = self.builder.function.effects[id].operands[position];
        let (source, shift) =
            source_of(self.builder.function, data, 8 * u32::from(description.bytes));
        let is_high = shift >= 16 && self.builder.function.interface.target.is_gfx9();
        let high = isa::Memory { half: Some(Half::High), ..description };
        let high = if is_high { access.described_as(high) } else { None };
        // The two bytes at odd places then share one shift.
        let data = self.builder.lshr(source, if high.is_some() { shift - 16 } else { shift });
        self.builder.function.effects[id].operands[position] = data;
        if let Some(high) = high {
            self.set_access(id, high);
        }
    }

    fn load(&mut self, id: EffectId, mut access: Access) {
        let (used, description) = (self.used_results(id), access.description());
        let effect = &self.builder.function.effects[id];
        let (count, is_ordered) = (effect.results.len(), effect.memory.ordered);
        if used == 0 || description.half.is_some() {
            return;
        }
        let first = if self.can_move(id, &access) { used.trailing_zeros() as usize } else { 0 };
        let end = used.ilog2() as usize + 1;
        if description.components != 0 {
            if end < count && !is_ordered {
                self.drop_components(id, &access, end);
            }
            return;
        }
        let bytes = 4 * (end - first) as u32;
        let is_aligned = access.space != Space::Local
            || bytes.next_power_of_two() <= alignment_at(access.align, 4 * first as u32);
        if end - first < count && !is_ordered && is_aligned {
            let description = isa::Memory { bytes: bytes as u8, ..description };
            access = self.move_load(id, &access, 4 * first as u32, description);
            let results = &mut self.builder.function.effects[id].results;
            *results = Values::from_slice(&results[first..end]);
        }
        if let [result] = self.builder.function.effects[id].results[..] {
            self.load_field(id, &access, result);
            self.load_half(id, result);
        }
    }

    /// Whether a constant can be added to the address for nothing.
    fn can_move(&self, id: EffectId, access: &Access) -> bool {
        let function = &self.builder.function;
        *isa::offset_range(function.interface.target, access.opcode).end() > 0
            || function.matches_constant(Generic::Add, function.effects[id].operands[0]).is_some()
    }

    fn move_load(
        &mut self,
        id: EffectId,
        access: &Access,
        offset: u32,
        description: isa::Memory,
    ) -> Access {
        let address = self.builder.function.effects[id].operands[0];
        self.builder.function.effects[id].operands[0] =
            displaced(self.builder, address, offset.into(), access.space);
        let moved = access.described_as(description).expect("every space has the narrow loads");
        let moved = Access { align: alignment_at(access.align, offset), ..moved };
        self.set_access(id, moved.clone());
        moved
    }

    /// Keeps the components of a format load that lie in its first `registers`.
    fn drop_components(&mut self, id: EffectId, access: &Access, registers: usize) {
        let description = access.description();
        let is_unpacked = self.builder.function.interface.target.has(Feature::UnpackedD16);
        let is_packed = description.is_d16_format() && !is_unpacked;
        let components = (registers << u8::from(is_packed)) as u8;
        let bytes = description.bytes / description.components * components;
        self.move_load(id, access, 0, isa::Memory { components, bytes, ..description });
        self.builder.function.effects[id].results.truncate(registers);
    }

    /// Lets a load extend the one byte or half that is taken from its result.
    fn load_field(&mut self, id: EffectId, access: &Access, result: Value) {
        let Uses { count, user: Some(user), truncation, .. } = self.uses[result] else { return };
        let Some((shift, bits, signed)) = field_of(self.builder.function, user) else { return };
        let (description, memory) =
            (access.description(), self.builder.function.effects[id].memory);
        let is_whole = (shift, bits) == (0, 8 * u32::from(description.bytes));
        // A narrower access could pass a buffer's range check where the dword fails it.
        let is_checked = is_range_checked(access, &memory);
        let can_narrow = !memory.ordered
            && !is_checked
            && (shift == 0 || self.can_move(id, access))
            && shift + bits <= 8 * u32::from(description.bytes);
        let keeps_low_half = (shift, bits) == (0, 16);
        if !(is_whole || can_narrow)
            || count != 1 + u32::from(keeps_low_half && truncation.is_some())
        {
            return;
        }
        self.move_load(
            id,
            access,
            shift / 8,
            isa::Memory { bytes: (bits / 8) as u8, signed, ..description },
        );
        self.builder.function.values[result].known_zero =
            if signed { 0 } else { u64::from(u32::MAX << bits) };
        let field = self.builder.resize(result, self.builder.ty(user));
        self.replacements.insert(user, field);
    }

    /// Lets GFX9 load straight into one half of a register, beside a half that is already there.
    fn load_half(&mut self, id: EffectId, result: Value) -> Option<()> {
        let function = &*self.builder.function;
        let target = function.interface.target;
        let half = self.uses[result].truncation.filter(|_| self.uses[result].count == 1)?;
        let pack = self.uses[half].user.filter(|_| self.uses[half].count == 1)?;
        let [low, high] = function.matches(Generic::Pack, pack)?;
        let (written, other) = if half == low { (Half::Low, high) } else { (Half::High, low) };
        let taken = if written == Half::Low { Generic::Hi } else { Generic::Lo };
        let [old] = function.matches(taken, other)?;
        let access = access_of(&function.effects[id])?;
        let is_ready = matches!(function.values[old].def, Def::Input(_));
        if !target.is_gfx9() || target.has(Feature::SramEcc) || !is_ready {
            return None;
        }
        let access =
            access.described_as(isa::Memory { half: Some(written), ..access.description() })?;
        self.set_access(id, access);
        self.builder.function.effects[id].operands.push(old);
        self.builder.function.values[result].known_zero = 0;
        self.replacements.insert(pack, result);
        Some(())
    }

    fn image(&mut self, id: EffectId) {
        let used = self.used_results(id);
        let is_unpacked = self.builder.function.interface.target.has(Feature::UnpackedD16);
        let effect = &mut self.builder.function.effects[id];
        let EffectKind::Native(native) = &mut effect.kind else { return };
        let Some(image) = native.opcode.info().image else { return };
        let modifiers = &mut native.modifiers;
        match image.operation {
            ImageOperation::Atomic(_) if used == 0 => {
                modifiers.glc = false;
                effect.results.clear();
            }
            ImageOperation::Atomic(_) | ImageOperation::Store | ImageOperation::Gather4 => {}
            _ if used == 0 || effect.memory.ordered => {}
            _ => {
                let (count, has_status) = (effect.results.len(), modifiers.tfe || modifiers.lwe);
                // The status comes last, after at least one channel.
                let status = u32::from(has_status) << (count - 1);
                let used = (used & !status).max(1) | status;
                let per_register = if modifiers.d16 && !is_unpacked { 2 } else { 1 };
                let channels =
                    (0..4).filter(|channel| modifiers.dmask >> channel & 1 != 0).zip(0..);
                let kept = channels.filter(|(_, index)| used >> (index / per_register) & 1 != 0);
                modifiers.dmask = kept.map(|(channel, _)| 1 << channel).sum();
                effect.results = (0..count)
                    .filter(|index| used >> index & 1 != 0)
                    .map(|it| effect.results[it])
                    .collect();
                if let (true, Some(zeros)) = (has_status, native.shape.last_mut()) {
                    *zeros = effect.results.len() as u8;
                    effect.operands.truncate(effect.operands.len() + effect.results.len() - count);
                }
            }
        }
    }
}

/// The first bit, the size and the signedness of the byte or half that `user` takes from a dword.
fn field_of(function: &Function, user: Value) -> Option<(u32, u32, bool)> {
    let Def::Pure { op: Op::Generic(generic, Type::B32), operands, .. } =
        &function.values[user].def
    else {
        return None;
    };
    let constant = |index: usize| function.constant(*operands.get(index)?).map(|bits| bits as u32);
    let (shift, bits) = match generic {
        Generic::And => (0, constant(1).filter(|mask| matches!(mask, 0xff | 0xffff))?.count_ones()),
        Generic::Lshr | Generic::Ashr => (constant(1)?, 32u32.checked_sub(constant(1)?)?),
        Generic::Ubfe | Generic::Sbfe => (constant(1)?, constant(2)?),
        Generic::Hi => (16, 16),
        _ => return None,
    };
    let is_field = matches!(bits, 8 | 16) && shift < 32 && shift % bits == 0;
    is_field.then_some((shift, bits, matches!(generic, Generic::Ashr | Generic::Sbfe)))
}
