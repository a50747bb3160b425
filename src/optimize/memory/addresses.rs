//! Rebuilds addresses as a shared base plus a constant that fits the instruction's offset field.
//!
//! The terms of a base are added from the outermost loop inward, so that the invariant part leaves
//! the loop. On GFX9 a global address becomes a scalar base plus a 32-bit offset where that is exact.

use std::ops::RangeInclusive;

use itertools::Itertools;
use smallvec::SmallVec;

use super::linear::{Extension, Sum, Term, Terms, adds_exactly};
use super::locations::Locations;
use super::{Shape, Variation, access_of};
use crate::abi::{SystemValue, WAVE_SIZE};
use crate::flat::{Access, Builder, Def, EffectId, Function, Regions, Value};
use crate::index::BlockId;
use crate::isa::{self, Target};
use crate::semantics::{Flags, Generic, Space, Type};

/// How many earlier bases of one family an access tries to share.
const SHARED_BASES: usize = 4;

struct Site {
    base: u32,
    offset: i64,
    id: EffectId,
    block: BlockId,
    /// The constants that the instruction can add, and their unit.
    field: RangeInclusive<i64>,
    unit: i64,
    /// The part of `offset` that is left to a register.
    anchor: i64,
}

/// An address without its constant: `outer + anchor + inner`.
#[derive(Clone, Copy)]
struct Base {
    block: BlockId,
    /// The part that is cheapest to add a constant to.
    outer: Option<Value>,
    inner: Option<Value>,
    /// What the sum exceeds the family's base by.
    excess: i64,
    /// The instruction itself adds the two parts.
    is_scalar: bool,
    /// The frame's address is left out of the sum, and this is the `soffset` that adds it.
    stack_pointer: Option<Value>,
}

impl Base {
    /// An empty base for the address of `site` without `constant`.
    fn new(site: &Site, constant: i64) -> Self {
        let excess = site.offset.wrapping_sub(constant);
        Self {
            block: site.block,
            outer: None,
            inner: None,
            excess,
            is_scalar: false,
            stack_pointer: None,
        }
    }
}

/// The stack pointer, if `term` is the address of the frame.
fn stack_pointer(function: &Function, term: &Term) -> Option<Value> {
    let (pointer, shift) = function.matches_constant(Generic::Lshr, term.value)?;
    let Def::Input(index) = function.values[pointer].def else { return None };
    let interface = &function.interface;
    let is_its_source = Some(interface.inputs[index as usize].source)
        == interface.system_source(SystemValue::ScratchOffset, 0);
    let is_frame =
        !interface.convention.is_entry() && (shift, term.scale) == (WAVE_SIZE.ilog2().into(), 1);
    (is_its_source && is_frame).then_some(pointer)
}

struct Rebuilder<'a, 'f> {
    builder: &'a mut Builder<'f>,
    variation: Variation,
}

pub fn rebuild(builder: &mut Builder, shape: &Shape) {
    let variation = Variation::of(builder.function, shape);
    let locations = Locations::of(builder);
    let target = builder.function.interface.target;
    let mut sites = Vec::new();
    for &block in &shape.order {
        for &id in &builder.function.blocks[block].effects {
            if let (Some(access), Some(location)) =
                (access_of(&builder.function.effects[id]), locations.get(id))
            {
                let (field, unit) = offset_field(target, access);
                sites.push(Site {
                    base: location.base,
                    offset: location.offset,
                    id,
                    block,
                    field,
                    unit,
                    anchor: 0,
                });
            }
        }
    }
    sites.sort_by_key(|site| site.base);
    let mut rebuilder = Rebuilder { builder, variation };
    for family in sites.chunk_by_mut(|a, b| a.base == b.base) {
        choose_anchors(family);
        let has_many_anchors = !family.iter().map(|site| site.anchor).all_equal();
        let mut bases: Vec<Base> = Vec::new();
        for site in &*family {
            let shared = bases
                .iter()
                .rev()
                .take(SHARED_BASES)
                .find(|base| shape.reaches(base.block, site.block));
            let base = shared.copied().unwrap_or_else(|| {
                let base = rebuilder.base_of(site);
                bases.push(base);
                base
            });
            rebuilder.set_address(site, base, has_many_anchors && !base.is_scalar);
        }
    }
}

fn offset_field(target: Target, access: &Access) -> (RangeInclusive<i64>, i64) {
    let description = access.description();
    if access.space == Space::LocalPair {
        let unit = i64::from(description.bytes) * i64::from(description.pair_stride);
        return (0..=unit * i64::from(u8::MAX - access.modifiers.offset1), unit);
    }
    let range = isa::offset_range(target, access.opcode);
    // No rule gives a scalar load a negative immediate.
    let least = if access.space == Space::Scalar { 0 } else { *range.start() };
    (least.into()..=(*range.end()).into(), 1)
}

/// Leaves as few different constants to registers as the offset fields allow.
fn choose_anchors(family: &mut [Site]) {
    let mut order: SmallVec<[usize; 16]> = (0..family.len()).collect();
    order.sort_by_key(|&index| family[index].offset);
    let mut anchors: SmallVec<[i64; 8]> = SmallVec::new();
    let fits = |site: &Site, anchor: i64| {
        let rest = site.offset.wrapping_sub(anchor);
        site.field.contains(&rest) && rest % site.unit == 0
    };
    for (position, &index) in order.iter().enumerate() {
        let site = &family[index];
        let recent = anchors.iter().rev().take(SHARED_BASES).copied();
        family[index].anchor =
            recent.chain([0]).find(|&anchor| fits(site, anchor)).unwrap_or_else(|| {
                // Negative immediates are worth having only if the positive ones do not reach.
                let lowest = site.offset.wrapping_sub(*site.field.start());
                let later = order[position..].iter().map(|&index| &family[index]);
                let reaches =
                    later.take_while(|it| fits(it, lowest)).all(|it| fits(it, site.offset));
                anchors.push(if reaches { site.offset } else { lowest });
                anchors[anchors.len() - 1]
            });
    }
}

impl Rebuilder<'_, '_> {
    fn space(&self, site: &Site) -> Space {
        access_of(&self.builder.function.effects[site.id])
            .map_or(Space::Flat, |access| access.space)
    }

    fn base_of(&mut self, site: &Site) -> Base {
        let (space, address) =
            (self.space(site), self.builder.function.effects[site.id].operands[0]);
        self.builder.span = self.builder.function.values[address].span;
        if matches!(space, Space::Global | Space::Scalar)
            && let Some(base) = self.scalar_base(site, address, space)
        {
            return base;
        }
        let variation = &mut self.variation;
        let mut is_one_depth = |builder: &Builder, terms: &[Term]| {
            terms.iter().map(|term| variation.depth(builder.function, term.value)).all_equal()
                && terms.iter().all(|term| stack_pointer(builder.function, term).is_none())
        };
        let sum = Sum::of(self.builder, address, space, &mut is_one_depth);
        let mut base = Base::new(site, sum.constant);
        let ty = space.address_type();
        // The base of an exact sum has to be a number of its own.
        if adds_exactly(space) && (sum.constant < 0 || sum.terms.iter().any(|term| term.scale < 0))
        {
            return Base { outer: Some(address), ..Base::new(site, 0) };
        }
        let mut terms = sum.terms;
        let memory = self.builder.function.effects[site.id].memory;
        if memory.reads | memory.writes == Regions::PRIVATE {
            let frame =
                terms.iter().position(|term| stack_pointer(self.builder.function, term).is_some());
            base.stack_pointer =
                frame.and_then(|index| stack_pointer(self.builder.function, &terms.remove(index)));
        }
        terms.sort_by_cached_key(|term| self.rank(term));
        let outermost = terms.first().map(|term| self.rank(term));
        let split = terms.iter().take_while(|term| Some(self.rank(term)) == outermost).count();
        let innermost = terms.last().map(|term| self.rank(term).0);
        let split =
            split.max(terms.iter().take_while(|term| Some(self.rank(term).0) < innermost).count());
        let (outer, inner) = (self.total(&terms[..split], ty), self.total(&terms[split..], ty));
        Base { outer, inner, ..base }
    }

    /// The order in which terms are added.
    fn rank(&mut self, term: &Term) -> (u32, bool) {
        let function = &*self.builder.function;
        (
            self.variation.depth(function, term.value),
            self.variation.is_divergent(function, term.value),
        )
    }

    /// A uniform 64-bit base and an unsigned 32-bit offset, if the address is exactly that.
    fn scalar_base(&mut self, site: &Site, address: Value, space: Space) -> Option<Base> {
        let variation = &mut self.variation;
        let mut is_uniform = |builder: &Builder, terms: &[Term]| {
            let depths = terms.iter().map(|term| variation.depth(builder.function, term.value));
            let is_one_depth = { depths }.all_equal();
            let mut divergent =
                terms.iter().map(|term| variation.is_divergent(builder.function, term.value));
            space != Space::Scalar && is_one_depth && !divergent.any(|it| it)
        };
        let sum = Sum::of(self.builder, address, space, &mut is_uniform);
        let largest =
            |builder: &Builder, term: &Term| match (term.extension, u64::try_from(term.scale)) {
                (Extension::Zero | Extension::None, Ok(scale)) => {
                    builder.maximum(term.value).saturating_mul(scale)
                }
                _ => u64::MAX,
            };
        let (mut outer, mut inner) = (Terms::new(), Terms::new());
        let is_divergent = sum.terms.iter().any(|term| self.rank(term).1);
        for term in sum.terms {
            let is_narrow = largest(self.builder, &term) <= u32::MAX.into();
            let is_offset = if is_divergent { self.rank(&term).1 } else { is_narrow };
            if is_offset { &mut inner } else { &mut outer }.push(term);
        }
        let most =
            inner.iter().fold(0u64, |most, term| most.saturating_add(largest(self.builder, term)));
        if most > u32::MAX.into() || outer.is_empty() || inner.is_empty() {
            return None;
        }
        outer.sort_by_cached_key(|term| self.rank(term));
        inner.sort_by_cached_key(|term| self.rank(term));
        let offset = self.total(&inner, Type::B32)?;
        let (outer, inner) = (self.total(&outer, Type::B64), Some(self.builder.pack(offset, 0)));
        Some(Base { outer, inner, is_scalar: true, ..Base::new(site, sum.constant) })
    }

    /// The sum of terms that are in the order of their ranks. Equal scales are applied once.
    fn total(&mut self, terms: &[Term], ty: Type) -> Option<Value> {
        let mut total = None;
        let mut rest: Terms = terms.iter().filter(|term| term.scale != 0).copied().collect();
        while let Some(&first) = rest.first() {
            let depth = self.rank(&first).0;
            let mut group = None;
            rest.retain(|term| {
                let belongs = term.scale == first.scale && self.rank(term).0 == depth;
                if belongs {
                    let value = match term.extension {
                        Extension::Sign => self.builder.resize_signed(term.value, ty),
                        _ => self.builder.resize(term.value, ty),
                    };
                    group = self.plus(group, Some(value));
                }
                !belongs
            });
            let (group, builder) = (group?, &mut *self.builder);
            let is_subtracted = first.scale < 0 && total.is_some();
            let scale = if is_subtracted { first.scale.unsigned_abs() } else { first.scale as u64 }
                & ty.mask();
            let scaled = if scale.is_power_of_two() {
                builder.shl(group, scale.ilog2())
            } else {
                builder.mul(group, scale)
            };
            total = match total {
                Some(total) if is_subtracted => Some(builder.sub(total, scaled)),
                _ => self.plus(total, Some(scaled)),
            };
        }
        total
    }

    fn plus(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        a.into_iter().chain(b).reduce(|a, b| self.builder.add(a, b))
    }

    fn set_address(&mut self, site: &Site, base: Base, has_many_anchors: bool) {
        let space = self.space(site);
        let (ty, constant) = (space.address_type(), site.anchor.wrapping_sub(base.excess));
        if adds_exactly(space) && constant < 0 {
            return;
        }
        let constant = Some(self.builder.constant(ty, constant as u64)).filter(|_| constant != 0);
        // Several anchors are each one addition from a shared sum, unless that sum is not needed.
        let register = if has_many_anchors {
            let shared = self.plus(base.outer, base.inner);
            self.plus(shared, constant)
        } else {
            let outer = self.plus(base.outer, constant);
            self.plus(outer, base.inner)
        };
        let mut register = register.unwrap_or_else(|| self.builder.constant(ty, 0));
        let immediate = site.offset.wrapping_sub(site.anchor) as u64;
        // The rules would add the two constants up again. They may, if a register can hold the sum.
        let has_free_offset =
            space == Space::Global && !self.variation.is_divergent(self.builder.function, register);
        if immediate != 0
            && !has_free_offset
            && self.builder.matches_constant(Generic::Add, register).is_some()
        {
            register = self.builder.freeze(register);
        }
        if let Some(pointer) = base.stack_pointer {
            self.builder.function.effects[site.id].operands[Access::SOFFSET] = pointer;
        }
        let flags = if adds_exactly(space) { Flags::NUW } else { Flags::empty() };
        self.builder.function.effects[site.id].operands[0] =
            self.builder.flagged(Generic::Add, flags, register, immediate);
    }
}
