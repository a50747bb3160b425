//! Each access as a constant offset from a base that it may share with others.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::access_of;
use super::linear::{Extension, Reading, Sum, Term, Terms};
use crate::flat::{Builder, Def, EffectId, Extent, Function, Value};
use crate::semantics::{Generic, Space};

#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// Equal for accesses whose addresses differ only by `offset`.
    pub base: u32,
    pub offset: i64,
    /// The known alignment of the address, in bytes.
    pub align: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct Base {
    space: Space,
    terms: Terms,
    /// The descriptor and the other operands that take part in the address.
    context: SmallVec<[Value; 6]>,
}

#[derive(Default)]
pub struct Locations {
    by_effect: Vec<Option<Location>>,
    /// For each base, the bytes after it that can be read at any time.
    readable: Vec<u32>,
    /// For each base, whether it only adds its terms.
    only_adds: Vec<bool>,
}

impl Locations {
    /// Also gives each access its [`Extent`].
    pub fn of(builder: &mut Builder) -> Self {
        let mut locations =
            Self { by_effect: vec![None; builder.function.effects.len()], ..Self::default() };
        let mut bases = FxHashMap::default();
        for id in (0..locations.by_effect.len()).map(EffectId::new) {
            let effect = &builder.function.effects[id];
            let Some(access) = access_of(effect) else { continue };
            let (space, align, description) = (access.space, access.align, access.description());
            let context = effect.operands[1..access.address_operands()].into();
            let sum = Sum::whole(builder, effect.operands[0], Reading::address(space));
            let known = 1 << sum.aligned_bits(builder).min(sum.constant.trailing_zeros());
            let space = if space == Space::LocalPair { Space::Local } else { space };
            let base = *bases.entry(Base { space, terms: sum.terms, context }).or_insert_with_key(
                |base| {
                    locations.readable.push(readable_bytes(builder.function, &base.terms));
                    locations.only_adds.push(base.terms.iter().all(|term| term.scale >= 0));
                    locations.readable.len() as u32 - 1
                },
            );
            // A descriptor may add any base to a buffer's offset.
            let align = if space.is_buffer() { align } else { align.max(known) };
            locations.by_effect[id] = Some(Location { base, offset: sum.constant, align });
            let is_contiguous = description.components == 0 && description.pair_stride == 0;
            let offset =
                i32::try_from(sum.constant).ok().filter(|offset| offset.unsigned_abs() < 1 << 30);
            builder.function.effects[id].memory.extent = offset
                .filter(|_| is_contiguous)
                .map(|offset| Extent { base, offset, bytes: description.bytes.into() });
        }
        locations
    }

    pub fn get(&self, id: EffectId) -> Option<Location> {
        self.by_effect.get(id.index()).copied().flatten()
    }

    /// Whether `offset` after the `base` of an exact sum is never below zero, where it would wrap.
    pub fn is_never_negative(&self, base: u32, offset: i64) -> bool {
        offset >= 0 && self.only_adds[base as usize]
    }

    /// Whether the bytes from `start` to `end` after `base` can be read at any time.
    pub fn is_readable(&self, base: u32, start: i64, end: i64) -> bool {
        start >= 0 && end <= self.readable[base as usize].into()
    }
}

/// What the convention or an attribute promises of a pointer that is an input.
fn readable_bytes(function: &Function, terms: &[Term]) -> u32 {
    let &[Term { value, extension: Extension::None, scale: 1 }] = terms else { return 0 };
    let Some([low, high]) = function.matches(Generic::Pack, value) else { return 0 };
    let Def::Input(index) = function.values[low].def else { return 0 };
    let interface = &function.interface;
    let is_its_own = match function.values[high].def {
        Def::Input(other) => other == index + 1,
        Def::Const(bits) => bits == u64::from(interface.settings.address_high_bits),
        _ => false,
    };
    if is_its_own { interface.inputs[index as usize].readable_bytes } else { 0 }
}
