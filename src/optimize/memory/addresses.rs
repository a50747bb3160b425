//! Rebuilds addresses as a shared base plus a constant that fits the instruction's offset field.
//!
//! On GFX9 a global address becomes a scalar base plus a 32-bit offset where that is exact. An
//! address that is one step from an earlier one is made from that.

use std::ops::RangeInclusive;

use itertools::Itertools;
use smallvec::SmallVec;

use super::adder::{Adder, NEIGHBOURS};
use super::borrow::Position;
use super::linear::{Extension, Reading, Sum, Term, Terms, adds_exactly};
use super::locations::Locations;
use super::polynomial::Polynomial;
use super::{Shape, access_of};
use crate::abi::{SystemValue, WAVE_SIZE};
use crate::flat::{Access, Builder, Def, Function, Regions, Value};

use crate::isa::{self, Target};
use crate::semantics::{Flags, Generic, Space, Type};

/// How many earlier bases of one family an access tries to share.
const SHARED_BASES: usize = 4;

struct Site {
    base: u32,
    offset: i64,
    position: Position,
    space: Space,
    /// The constants that the instruction can add, and their unit.
    field: RangeInclusive<i64>,
    unit: i64,
    /// The part of `offset` that is left to a register.
    anchor: i64,
}

/// An address without its constant: `outer + anchor + inner`.
#[derive(Clone, Copy)]
struct Base {
    /// The access that it was made for.
    position: Position,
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
    /// Whether it is right at `site`, and can be used there without a phi.
    fn reaches(&self, site: &Site, shape: &Shape) -> bool {
        self.position.precedes(site.position, shape)
            && shape.reaches(self.position.block, site.position.block)
    }

    /// An empty base for the address of `site` without `constant`.
    fn new(site: &Site, constant: i64) -> Self {
        let excess = site.offset.wrapping_sub(constant);
        Self {
            position: site.position,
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
    adder: Adder<'a, 'f>,
    /// The bases made so far, each with the polynomial that its two parts add up to.
    latest: Vec<(Polynomial, Base)>,
}

pub fn rebuild(builder: &mut Builder, shape: &Shape) {
    let mut rebuilder = Rebuilder { adder: Adder::new(builder, shape), latest: Vec::new() };
    let builder = &mut *rebuilder.adder.builder;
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
                    position: Position { block, id },
                    space: access.space,
                    field,
                    unit,
                    anchor: 0,
                });
            }
        }
    }
    sites.sort_by_key(|site| site.base);

    for family in sites.chunk_by_mut(|a, b| a.base == b.base) {
        choose_anchors(family);
        let has_many_anchors = !family.iter().map(|site| site.anchor).all_equal();
        let mut bases: Vec<Base> = Vec::new();
        for site in &*family {
            let shared =
                bases.iter().rev().take(SHARED_BASES).find(|base| base.reaches(site, shape));
            let base = shared.copied().unwrap_or_else(|| {
                let base = rebuilder.base_of(site);
                bases.push(base);
                base
            });
            rebuilder.set_address(
                site,
                base,
                has_many_anchors && !(base.is_scalar && site.space != Space::Flat),
            );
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
    fn base_of(&mut self, site: &Site) -> Base {
        self.adder.position = site.position;
        let builder = &mut *self.adder.builder;
        let address = builder.function.effects[site.position.id].operands[0];
        builder.span = builder.function.values[address].span;
        let memory = builder.function.effects[site.position.id].memory;
        let is_private = memory.reads | memory.writes == Regions::PRIVATE;
        if is_private || adds_exactly(site.space) {
            return self.plain_base(site, address, is_private);
        }
        let mut polynomial = Polynomial::of(builder, address, Reading::address(site.space));
        let base = self
            .stepped_base(site, &polynomial)
            .or_else(|| self.scalar_base(site, address, false))
            .or_else(|| self.scalar_base(site, address, true))
            .unwrap_or_else(|| self.plain_base(site, address, false));
        polynomial.constant =
            polynomial.constant.wrapping_sub(site.offset).wrapping_add(base.excess);
        self.latest.push((polynomial, base));
        base
    }

    /// An earlier base plus one term, such as the stride of a row.
    fn stepped_base(&mut self, site: &Site, polynomial: &Polynomial) -> Option<Base> {
        let Self { adder, latest } = self;
        let shape = adder.shape;
        let highest = polynomial.factors().map(|factor| adder.rank(factor)).max()?;
        let neighbours = latest.iter().rev().take(NEIGHBOURS);
        let mut neighbours = neighbours.filter(|(_, base)| base.reaches(site, shape));
        let (step, constant, earlier) = neighbours.find_map(|(earlier, base)| {
            let step = polynomial.step_from(earlier)?;
            let constant = polynomial.constant.wrapping_sub(earlier.constant);
            (earlier.has_product() || adder.rank(step.value) < highest)
                .then_some((step, constant, *base))
        })?;
        let is_divergent = self.adder.rank(step.value).1;
        let is_scalar = earlier.is_scalar && site.space == Space::Global && !is_divergent;
        let (outer, inner) = match is_scalar {
            true => (earlier.outer?, earlier.inner),
            false => (self.adder.plus(earlier.outer, earlier.inner)?, None),
        };
        let is_cheap = !is_divergent || step.scale.unsigned_abs().is_power_of_two();
        (is_cheap && self.adder.builder.ty(outer) == site.space.address_type()).then(|| {
            let outer = Some(self.adder.add_term(outer, &step));
            Base { outer, inner, is_scalar, ..Base::new(site, constant) }
        })
    }

    fn plain_base(&mut self, site: &Site, address: Value, is_private: bool) -> Base {
        let is_frame = |function: &Function, term: &Term| {
            is_private && stack_pointer(function, term).is_some()
        };
        let Sum { mut terms, constant } =
            self.adder.by_depth(address, Reading::address(site.space), is_frame);
        // The base of an exact sum has to be a number of its own.
        if adds_exactly(site.space) && (constant < 0 || terms.iter().any(|term| term.scale < 0)) {
            return Base { outer: Some(address), ..Base::new(site, 0) };
        }
        let function = &*self.adder.builder.function;
        let frame = terms.iter().position(|term| is_frame(function, term));
        let stack_pointer = frame.and_then(|index| stack_pointer(function, &terms.remove(index)));
        let ranks: SmallVec<[(u32, bool); 4]> =
            terms.iter().map(|term| self.adder.rank(term.value)).collect();
        let split =
            ranks.partition_point(|rank| *rank == ranks[0] || rank.0 < ranks[ranks.len() - 1].0);
        let ty = site.space.address_type();
        let (outer, inner) =
            (self.adder.total(&terms[..split], ty), self.adder.total(&terms[split..], ty));
        Base { outer, inner, stack_pointer, ..Base::new(site, constant) }
    }

    /// A uniform 64-bit base and an unsigned 32-bit offset, if the address is exactly that.
    /// With `keeps_indices`, 32-bit sums stay whole, which may fit where their terms do not.
    fn scalar_base(&mut self, site: &Site, address: Value, keeps_indices: bool) -> Option<Base> {
        if site.space.address_type() != Type::B64 || (keeps_indices && site.space != Space::Global)
        {
            return None;
        }
        let Adder { builder, variation, .. } = &mut self.adder;
        let mut stays_whole = |builder: &Builder, terms: &[Term]| {
            let function = &*builder.function;
            let is_index =
                keeps_indices && terms.iter().all(|term| term.extension != Extension::None);
            let is_uniform = site.space != Space::Scalar
                && !terms.iter().any(|term| variation.is_divergent(function, term.value));
            (is_index || is_uniform) && variation.have_one_depth(function, terms)
        };
        let Sum { mut terms, constant } =
            Sum::of(builder, address, Reading::address(site.space), &mut stays_whole);
        terms.sort_by_cached_key(|term| self.adder.rank(term.value));
        let largest =
            |builder: &Builder, term: &Term| match (term.extension, u64::try_from(term.scale)) {
                (Extension::Zero | Extension::None, Ok(scale)) => {
                    builder.maximum(term.value).saturating_mul(scale)
                }
                _ => u64::MAX,
            };
        let is_divergent = terms.iter().any(|term| self.adder.rank(term.value).1);
        let (inner, outer): (Terms, Terms) =
            terms.into_iter().partition(|term| match is_divergent {
                true => self.adder.rank(term.value).1,
                false => largest(self.adder.builder, term) <= u32::MAX.into(),
            });
        let most = inner
            .iter()
            .fold(0u64, |most, term| most.saturating_add(largest(self.adder.builder, term)));
        let (offset, bias) = match inner[..] {
            _ if outer.is_empty() || (site.space == Space::Flat && !is_divergent) => return None,
            _ if most <= u32::MAX.into() => (self.adder.total(&inner, Type::B32)?, 0),
            // A signed index of bytes is an unsigned one from 2 GiB before the base.
            [Term { value, extension: Extension::Sign, scale: 1 }]
                if site.space == Space::Global =>
            {
                let index = self.adder.index(value);
                (self.adder.builder.add(index, i32::MIN), i32::MIN)
            }
            _ => return None,
        };
        let outer = self.adder.total(&outer, Type::B64)?;
        let builder = &mut *self.adder.builder;
        let biased = builder.add(outer, bias);
        let outer = Some(if bias == 0 { outer } else { builder.freeze(biased) });
        Some(Base {
            outer,
            inner: Some(builder.pack(offset, 0)),
            is_scalar: true,
            ..Base::new(site, constant)
        })
    }

    /// The 32-bit offset of a scalar base with `constant` in it, which takes one addition, not two.
    fn offset_with(&mut self, base: Base, constant: Value) -> Option<Value> {
        let (outer, inner) = base.outer.zip(base.inner).filter(|_| base.is_scalar)?;
        let is_as_rare = self.adder.rank(inner).0 <= self.adder.rank(outer).0;
        let builder = &mut *self.adder.builder;
        let most = builder.maximum(inner).checked_add(builder.bits(constant)?)?;
        (is_as_rare && most <= u32::MAX.into()).then(|| {
            let [offset, constant] = [inner, constant].map(|it| builder.lo(it));
            let sum = builder.add(offset, constant);
            builder.pack(sum, 0)
        })
    }

    fn set_address(&mut self, site: &Site, base: Base, has_many_anchors: bool) {
        let space = site.space;
        let (ty, constant) = (space.address_type(), site.anchor.wrapping_sub(base.excess));
        if adds_exactly(space) && constant < 0 {
            return;
        }
        let constant =
            Some(self.adder.builder.constant(ty, constant as u64)).filter(|_| constant != 0);
        // Several anchors are each one addition from a shared sum, unless that sum is not needed.
        let register = if has_many_anchors {
            let shared = self.adder.plus(base.outer, base.inner);
            self.adder.plus(shared, constant)
        } else if let Some(inner) = constant.and_then(|constant| self.offset_with(base, constant)) {
            self.adder.plus(base.outer, Some(inner))
        } else {
            let outer = self.adder.plus(base.outer, constant);
            self.adder.plus(outer, base.inner)
        };
        let mut register = register.unwrap_or_else(|| self.adder.builder.constant(ty, 0));
        let immediate = site.offset.wrapping_sub(site.anchor) as u64;
        // The rules would add the two constants up again. They may, if a register can hold the sum.
        let has_free_offset = space == Space::Global && !self.adder.rank(register).1;
        if immediate != 0
            && !has_free_offset
            && self.adder.builder.matches_constant(Generic::Add, register).is_some()
        {
            register = self.adder.builder.freeze(register);
        }
        if let Some(pointer) = base.stack_pointer {
            self.adder.builder.function.effects[site.position.id].operands[Access::SOFFSET] =
                pointer;
        }
        let flags = if adds_exactly(space) { Flags::NUW } else { Flags::empty() };
        self.adder.builder.function.effects[site.position.id].operands[0] =
            self.adder.builder.flagged(Generic::Add, flags, register, immediate);
    }
}
