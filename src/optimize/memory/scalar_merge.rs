//! Covers the dwords that scalar loads need with a few wide loads, outside loops where possible.
//!
//! Nothing has written what a scalar load reads, so it can always run earlier in its block. It can
//! run in another block if its bytes are always readable, and its descriptor always valid. Bytes
//! between two loads that both run belong to the same object.

use itertools::Itertools;
use smallvec::SmallVec;

use super::descriptors::is_always_valid;
use super::linear::displaced;
use super::locations::Locations;
use super::pressure::{Holding, Pressure};
use super::{Shape, access_of, may_end_lanes};
use crate::flat::{
    Access, Builder, Effect, EffectId, EffectKind, Exit, Function, Memory, Replacements,
};
use crate::index::BlockId;
use crate::isa::MemoryOperation;
use crate::semantics::{Space, Type};

const WIDEST: i64 = 16;
/// How many of the loads begun last are tried for each further piece.
const OPEN_LOADS: usize = 6;
/// The most pieces in one load, which bounds the work for each.
const MOST_PIECES: usize = 64;

/// Loads that may share an instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    base: u32,
    /// The offsets modulo 4.
    phase: u8,
    glc: bool,
    /// The stretch of one block that the loads may not leave.
    stretch: Option<u32>,
}

/// Results of one load that have to stay together, as a tuple of registers.
#[derive(Clone, Copy)]
struct Piece {
    family: Family,
    /// In dwords from the base.
    start: i64,
    dwords: i64,
    effect: EffectId,
    /// The first of the effect's results that it holds.
    first: usize,
    /// Where the effect's bytes end, in dwords from the base.
    limit: i64,
    /// It runs whenever its block is entered, and once would do.
    runs_with_block: bool,
    block: BlockId,
    time: u32,
}

/// A load that is being planned.
#[derive(Clone)]
struct Load {
    pieces: Vec<Piece>,
    start: i64,
    dwords: i64,
    block: BlockId,
    /// It runs before the effect at the start of this, or at the end of the block. It holds all its
    /// registers until the last one is free.
    holding: Holding,
}

struct Planner<'a> {
    function: &'a Function,
    shape: &'a Shape,
    locations: &'a Locations,
    pressure: Pressure,
    earliest: Vec<BlockId>,
}

/// Merges the loads of `spaces`, which are scalar ones.
pub fn run(
    builder: &mut Builder,
    shape: &Shape,
    locations: &Locations,
    spaces: &[Space],
    replacements: &mut Replacements,
) {
    let function = &*builder.function;
    let is_scalar =
        |effect: &Effect| access_of(effect).is_some_and(|it| spaces.contains(&it.space));
    if !function.effects.iter().any(is_scalar) {
        return;
    }
    let (pressure, earliest) =
        (Pressure::of(function, shape), function.earliest_blocks(&shape.dominators));
    let mut planner = Planner { function, shape, locations, pressure, earliest };
    let pieces = planner.pieces(spaces);
    let mut loads = Vec::new();
    // A descriptor's family comes before those of the loads that use it.
    for family in pieces.chunk_by(|a, b| a.family == b.family) {
        planner.plan(family, &mut loads);
    }
    let pressure = planner.pressure;
    loads.sort_by_key(|load| load.holding.from);
    let mut loads = loads.iter().peekable();
    for &block in &shape.order {
        let old = std::mem::take(&mut builder.function.blocks[block].effects);
        let mut effects = Vec::with_capacity(old.len());
        for id in old.into_iter().map(Some).chain([None]) {
            let time = id.map_or(pressure.end_of(block), |id| pressure.time(id));
            while let Some(load) = loads.next_if(|load| load.holding.from == time) {
                effects.push(issue(builder, load, locations, replacements));
            }
            effects.extend(id.filter(|&id| !is_scalar(&builder.function.effects[id])));
        }
        builder.function.blocks[block].effects = effects;
    }
}

impl Planner<'_> {
    /// Whether a load of these bytes is harmless, and right, where the program does not make it.
    fn can_always_read(&self, space: Space, base: u32, offset: i64, bytes: i64) -> bool {
        match space {
            Space::ScalarBuffer => self.locations.is_never_negative(base, offset),
            _ => self.locations.is_readable(base, offset, offset + bytes),
        }
    }

    /// The live pieces, sorted by family and offset.
    fn pieces(&self, spaces: &[Space]) -> Vec<Piece> {
        let live = self.function.live_values();
        let (mut pieces, mut stretch) = (Vec::new(), 0);
        for &block in &self.shape.order {
            stretch += 1;
            let first_stretch = stretch;
            for &id in &self.function.blocks[block].effects {
                let effect = &self.function.effects[id];
                stretch += u32::from(may_end_lanes(&effect.memory));
                let (Some(access), Some(location)) = (access_of(effect), self.locations.get(id))
                else {
                    continue;
                };
                if !spaces.contains(&access.space) {
                    continue;
                }
                let (count, base) = (effect.results.len(), location.base);
                let is_free =
                    self.can_always_read(access.space, base, location.offset, 4 * count as i64)
                        && is_always_valid(self.function, &effect.operands[1..]);
                let (phase, glc) = (location.offset.rem_euclid(4) as u8, access.modifiers.glc);
                let family =
                    Family { base, phase, glc, stretch: (!is_free || glc).then_some(stretch) };
                let width =
                    if effect.results.iter().all(|&result| live[result]) { count } else { 1 };
                let time = self.pressure.time(id);
                for first in (0..count).step_by(width).filter(|&first| live[effect.results[first]])
                {
                    let start = location.offset.div_euclid(4) + first as i64;
                    pieces.push(Piece {
                        family,
                        start,
                        dwords: width as i64,
                        effect: id,
                        first,
                        runs_with_block: !glc && stretch == first_stretch,
                        limit: location.offset.div_euclid(4) + count as i64,
                        block,
                        time,
                    });
                }
            }
        }
        pieces.sort_by_key(|piece| (piece.family, piece.start, -piece.dwords, piece.time));
        pieces
    }

    fn plan(&mut self, pieces: &[Piece], loads: &mut Vec<Load>) {
        let first = loads.len();
        let mut next = 0;
        while let Some(&piece) = pieces.get(next) {
            let open = first.max(loads.len().saturating_sub(OPEN_LOADS));
            // A longer run may fit in a load where a shorter one would read past the end.
            let reach = pieces[next..]
                .iter()
                .take(WIDEST as usize)
                .take_while(|it| it.start < piece.start + WIDEST)
                .count();
            let mut choices = (open..loads.len()).rev().cartesian_product(1..=reach);
            let joined = choices
                .find(|&(index, count)| self.join(&mut loads[index], &pieces[next..next + count]));
            if joined.is_none() {
                loads.push(self.alone(piece));
            }
            next += joined.map_or(1, |(_, count)| count);
        }
        for load in &loads[first..] {
            for piece in &load.pieces {
                let results = &self.function.effects[piece.effect].results[piece.first..];
                results[..piece.dwords as usize]
                    .iter()
                    .for_each(|&it| self.earliest[it] = load.block);
            }
        }
    }

    /// What the pieces hold where their loads stand.
    fn holdings(&self, pieces: &[Piece]) -> SmallVec<[Holding; 16]> {
        let results = pieces.iter().flat_map(|piece| {
            let results = &self.function.effects[piece.effect].results[piece.first..];
            results[..piece.dwords as usize]
                .iter()
                .map(|&result| self.pressure.holding_of(piece.effect, result))
        });
        results.collect()
    }

    /// A load of one piece, moved out of the loops in which its address does not change.
    fn alone(&mut self, piece: Piece) -> Load {
        let Piece { start, dwords, mut block, time, .. } = piece;
        let own = self.holdings(&[piece]);
        let to = own.iter().fold(time, |to, holding| to.max(holding.to));
        let mut holding = Holding { from: time, to, dwords: dwords as u32 };
        self.pressure.force(&own, holding);
        let loops = &self.shape.loops;
        while let Some(id) = loops.innermost(block)
            && let Some(before) = self.shape.dominators.parent(loops[id].header)
            && self.shape.reaches(before, piece.block)
            && self.is_available(&piece, before)
            && (piece.family.stretch.is_none()
                || (piece.runs_with_block
                    && block == piece.block
                    && self.function.blocks[before].exit == Exit::Jump(block)))
            && let longer = self.pressure.holding(self.pressure.end_of(before), to, holding.dwords)
            && self.pressure.exchange(&[holding], longer)
        {
            (block, holding) = (before, longer);
        }
        Load {
            pieces: vec![Piece { block, time: holding.from, ..piece }],
            start,
            dwords,
            block,
            holding,
        }
    }

    fn is_available(&self, piece: &Piece, block: BlockId) -> bool {
        let operands = &self.function.effects[piece.effect].operands;
        operands
            .iter()
            .all(|&operand| self.shape.dominators.dominates(self.earliest[operand], block))
    }

    /// Adds pieces to `load`, if one instruction can serve them all at no great cost.
    fn join(&mut self, load: &mut Load, more: &[Piece]) -> bool {
        if load.pieces.len() >= MOST_PIECES || more[0].start - load.pieces[0].start >= WIDEST {
            return false;
        }
        let all = || load.pieces.iter().chain(more);
        let Some((start, dwords)) = self.window(all()) else { return false };
        let (mut block, mut time) = (load.block, load.holding.from);
        for piece in more {
            let common = self.shape.dominators.common_ancestor(block, piece.block);
            let within =
                |own, time| if own == common { time } else { self.pressure.end_of(common) };
            (block, time) = (common, within(block, time).min(within(piece.block, piece.time)));
        }
        let leader = all().min_by_key(|piece| piece.time);
        let is_placeable = leader
            .is_some_and(|it| it.block == block || self.is_available(it, block))
            && all().all(|piece| self.shape.reaches(block, piece.block));
        let mut old = self.holdings(more);
        old.push(load.holding);
        let to = old.iter().fold(time, |to, holding| to.max(holding.to));
        let holding = self.pressure.holding(time, to, dwords as u32);
        if !is_placeable || !self.pressure.exchange(&old, holding) {
            return false;
        }
        load.pieces.extend_from_slice(more);
        (load.start, load.dwords, load.block, load.holding) = (start, dwords, block, holding);
        true
    }

    /// The start and size of the narrowest load that holds the pieces, each aligned as a tuple.
    fn window<'p>(&self, pieces: impl Iterator<Item = &'p Piece> + Clone) -> Option<(i64, i64)> {
        let first = pieces.clone().min_by_key(|piece| piece.start)?;
        let end = pieces.clone().map(|piece| piece.start + piece.dwords).max()?;
        let limit = pieces.clone().map(|piece| piece.limit).max()?;
        let needed: i64 = pieces.clone().map(|piece| piece.dwords).sum();
        let space = access_of(&self.function.effects[first.effect])?.space;
        let Family { base, phase, .. } = first.family;
        let can_read = |from: i64, to: i64| {
            from >= to
                || self.can_always_read(space, base, 4 * from + i64::from(phase), 4 * (to - from))
        };
        let sizes = [1, 2, 4, 8, WIDEST].into_iter().filter(|&size| size <= 4 * needed + 4);
        sizes
            .flat_map(|size| (end - size..=first.start).rev().map(move |start| (start, size)))
            .find(|&(start, size)| {
                can_read(start, first.start)
                    && (space == Space::ScalarBuffer || can_read(limit, start + size))
                    && pieces.clone().all(|piece| (piece.start - start) % piece.dwords.min(4) == 0)
            })
    }
}

fn issue(
    builder: &mut Builder,
    load: &Load,
    locations: &Locations,
    replacements: &mut Replacements,
) -> EffectId {
    let leader = load.pieces.iter().min_by_key(|piece| piece.time).expect("a load has a piece");
    let effect = &builder.function.effects[leader.effect];
    let (access, mut operands) =
        (access_of(effect).expect("it is a load").clone(), effect.operands.clone());
    builder.span = effect.span;
    let offset = locations.get(leader.effect).map_or(0, |location| location.offset.div_euclid(4));
    operands[0] = displaced(builder, operands[0], 4 * (load.start - offset), access.space);
    let mut memory = Memory::default();
    for (index, piece) in load.pieces.iter().enumerate() {
        let own = builder.function.effects[piece.effect].memory;
        memory.reads |= own.reads;
        memory.object = own.object.filter(|_| index == 0 || own.object == memory.object);
    }
    let wide = Access::plain(
        access.space,
        MemoryOperation::Load,
        4 * load.dwords as u32,
        access.modifiers,
        4,
    );
    let kind = EffectKind::Access(wide.expect("the size is a power of two"));
    let id =
        builder.detached_effect(kind, &operands, &[Type::B32; 16][..load.dwords as usize], memory);
    for piece in &load.pieces {
        for index in 0..piece.dwords as usize {
            let old = builder.function.effects[piece.effect].results[piece.first + index];
            let new =
                builder.function.effects[id].results[(piece.start - load.start) as usize + index];
            // What the IR says of a result holds only if that load runs.
            if piece.family.stretch.is_some() || piece.block == BlockId(0) {
                builder.assume_zero(new, builder.known_zero(old));
            }
            replacements.insert(old, new);
        }
    }
    id
}
