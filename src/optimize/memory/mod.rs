//! Fewer, wider and cheaper memory accesses, and their addresses.
//!
//! The passes read divergence, so values that leave a loop must already do so through phis.

mod adder;
mod addresses;
mod borrow;
mod descriptors;
mod exit_tests;
mod facts;
mod fields;
mod induction;
mod linear;
mod locations;
mod polynomial;
mod pressure;
mod redundancy;
mod scalar_merge;
mod trim;
mod unit;
mod vector_merge;
mod waits;

use self::facts::{Shape, Variation};
use self::locations::Locations;
use super::freeze::Frozen;
use crate::flat::{Access, Builder, Effect, EffectKind, Function, Memory, Regions, Replacements};
use crate::semantics::Space;

/// Chooses the unit of each load, removes and merges accesses, and rebuilds their addresses.
pub(super) fn run(function: &mut Function, frozen: Frozen) {
    if function.effects.is_empty() {
        return;
    }
    let shape = Shape::of(function);
    waits::drop_trailing(function, &shape);
    let has_accesses = function.effects.iter().any(|effect| access_of(effect).is_some());
    // Bytes have to be joined before it shows that they make an aligned dword, or a copy of one.
    let is_narrow =
        |effect: &&Effect| access_of(effect).is_some_and(|it| it.description().bytes < 4);
    if function.effects.iter().filter(is_narrow).nth(1).is_some() {
        pass(function, |builder, replacements| {
            let locations = Locations::of(builder);
            vector_merge::run(builder, &locations, frozen, replacements);
        });
    }
    pass(function, |builder, replacements| {
        unit::choose(builder, &shape, replacements);
        waits::drop_leading(builder.function);
        redundancy::remove(builder.function, &shape, replacements);
    });
    if has_accesses {
        let mut spaces: &[Space] = &[Space::Scalar, Space::ScalarBuffer];
        // Loads of one descriptor in different branches have to be one before its users can merge.
        let is_in =
            |space| function.effects.iter().filter_map(access_of).any(|it| it.space == space);
        if function.blocks.len() > 1 && is_in(Space::Scalar) && is_in(Space::ScalarBuffer) {
            pass(function, |builder, replacements| {
                let locations = Locations::of(builder);
                scalar_merge::run(builder, &shape, &locations, &[Space::Scalar], replacements);
            });
            spaces = &[Space::ScalarBuffer];
        }
        pass(function, |builder, replacements| {
            let locations = Locations::of(builder);
            scalar_merge::run(builder, &shape, &locations, spaces, replacements);
            vector_merge::run(builder, &locations, frozen, replacements);
        });
    }
    pass(function, |builder, replacements| {
        trim::run(builder, replacements);
        if has_accesses {
            addresses::rebuild(builder, &shape);
        }
    });
    if shape.loops.count() != 0 && !shape.has_strict_modes {
        pass(function, |builder, replacements| induction::reduce(builder, &shape, replacements));
        pass(function, |builder, _| exit_tests::simplify(builder, &shape));
    }
}

fn pass(function: &mut Function, change: impl FnOnce(&mut Builder, &mut Replacements)) {
    let mut replacements = Replacements::default();
    let sizes = |function: &Function| (function.values.len(), function.effects.len());
    let before = sizes(function);
    change(&mut Builder::new(function), &mut replacements);
    if !replacements.is_empty() || sizes(function) != before {
        function.rebuild(replacements);
    }
}

fn access_of(effect: &Effect) -> Option<&Access> {
    match &effect.kind {
        EffectKind::Access(access) => Some(access),
        _ => None,
    }
}

/// Whether a load may lie past the end of its buffer, and then gives zero.
fn is_range_checked(load: &Access, memory: &Memory) -> bool {
    load.space.is_buffer() && memory.reads != Regions::PRIVATE
}

/// Whether it may be a kill, a trap or the end of the program.
fn may_end_lanes(memory: &Memory) -> bool {
    memory.ordered && memory.writes.contains(Regions::OUTSIDE)
}
