//! Removes an effect that reads no memory that changes, where an equal one has already run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Shape;
use crate::flat::{Effect, EffectId, EffectKind, Function, Pseudo, Replacements, Value};
use crate::index::BlockId;
use crate::isa::Opcode;

/// How many earlier copies of one effect are remembered.
const COPIES: usize = 4;

/// Where the results of an effect can stand for those of its repetition.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Each lane's results depend only on its own operands.
    Dominated,
    /// They depend on which lanes are active.
    SameLanes,
}

fn reach(effect: &Effect) -> Option<Reach> {
    let memory = &effect.memory;
    if memory.has_side_effects() || !memory.reads.is_empty() || effect.results.is_empty() {
        return None;
    }
    match &effect.kind {
        EffectKind::Access(_) => Some(Reach::Dominated),
        EffectKind::Native(native) => {
            let info = native.opcode.info();
            let is_own = info.interpolation
                || info.image.is_some_and(|image| !image.needs_whole_quad())
                || matches!(native.opcode, Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32);
            (!info.effect).then_some(if is_own { Reach::Dominated } else { Reach::SameLanes })
        }
        EffectKind::Pseudo(Pseudo::Ballot | Pseudo::Wqm | Pseudo::SoftWqm) => {
            Some(Reach::SameLanes)
        }
        EffectKind::Pseudo(_) => None,
    }
}

/// An effect that has run, with its block and the stretch of code in which exec was the same.
#[derive(Clone, Copy)]
struct Earlier {
    id: EffectId,
    block: BlockId,
    stretch: u32,
}

pub fn remove(function: &Function, shape: &Shape, replacements: &mut Replacements) {
    type Key<'a> = (&'a EffectKind, SmallVec<[Value; 8]>);
    let mut seen: FxHashMap<Key, SmallVec<[Earlier; 1]>> = FxHashMap::default();
    let mut stretch = 0;
    for &block in &shape.order {
        stretch += 1;
        for &id in &function.blocks[block].effects {
            let effect = &function.effects[id];
            if matches!(effect.kind, EffectKind::Pseudo(Pseudo::Kill | Pseudo::Demote)) {
                stretch += 1;
            }
            let Some(reach) = reach(effect).filter(|_| !shape.has_strict_modes) else { continue };
            let operands = effect.operands.iter().map(|&it| replacements.resolve(it)).collect();
            let copies = seen.entry((&effect.kind, operands)).or_default();
            let is_usable = |earlier: &&Earlier| match reach {
                Reach::Dominated => shape.reaches(earlier.block, block),
                Reach::SameLanes => earlier.stretch == stretch,
            };
            match copies.iter().rev().take(COPIES).find(is_usable) {
                Some(earlier) => {
                    let results = effect.results.iter().zip(&function.effects[earlier.id].results);
                    results.for_each(|(&old, &new)| replacements.insert(old, new));
                }
                None => copies.push(Earlier { id, block, stretch }),
            }
        }
    }
}
