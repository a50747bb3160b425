//! An estimate of the SGPRs that the results of scalar loads hold, along the program.

use std::ops::Range;

use super::{Shape, access_of};
use crate::flat::{Def, EffectId, Function, Value};
use crate::index::BlockId;

/// The program is cut into at most this many steps.
const RESOLUTION: usize = 256;
/// What loads may hold while the rest of the scalar work still fits in full occupancy.
const LOADED_SGPRS: u32 = 64;

/// Registers that are taken from one time up to and including another.
#[derive(Clone, Copy)]
pub struct Holding {
    pub from: u32,
    pub to: u32,
    pub dwords: u32,
}

/// Time counts the effects and the ends of blocks, in reverse postorder.
pub struct Pressure {
    effect_times: Vec<u32>,
    block_ends: Vec<u32>,
    /// For each time, when the outermost loop around it begins and ends.
    loop_spans: Vec<(u32, u32)>,
    last_uses: Vec<u32>,
    held: Vec<u32>,
    times_per_step: u32,
}

impl Pressure {
    pub fn of(function: &Function, shape: &Shape) -> Self {
        let mut effect_times = vec![0; function.effects.len()];
        let mut block_ends = vec![0; function.blocks.len()];
        let mut spans = vec![(u32::MAX, 0); shape.loops.count()];
        let mut loops = Vec::with_capacity(effect_times.len() + block_ends.len());
        for &block in &shape.order {
            let (start, outermost) = (loops.len() as u32, shape.outermost_loops[block]);
            for &id in &function.blocks[block].effects {
                effect_times[id] = loops.len() as u32;
                loops.push(outermost);
            }
            block_ends[block] = loops.len() as u32;
            loops.push(outermost);
            if let Some(id) = outermost {
                spans[id] = (spans[id].0.min(start), block_ends[block]);
            }
        }
        let times_per_step = loops.len().div_ceil(RESOLUTION);
        let mut pressure = Self {
            last_uses: last_uses(function, &effect_times),
            held: vec![0; loops.len().div_ceil(times_per_step)],
            loop_spans: loops.iter().map(|it| it.map_or((0, 0), |id| spans[id])).collect(),
            effect_times,
            block_ends,
            times_per_step: times_per_step as u32,
        };
        for &id in function.blocks.iter().flat_map(|block| &block.effects) {
            let effect = &function.effects[id];
            if access_of(effect).is_some_and(|it| it.space.is_scalar()) {
                effect
                    .results
                    .iter()
                    .for_each(|&result| pressure.hold(pressure.holding_of(id, result)));
            }
        }
        pressure
    }

    pub fn time(&self, id: EffectId) -> u32 {
        self.effect_times[id]
    }

    pub fn end_of(&self, block: BlockId) -> u32 {
        self.block_ends[block]
    }

    /// What is held from `from` for a last use at `to`: to the end of a loop that begins between.
    pub fn holding(&self, from: u32, to: u32, dwords: u32) -> Holding {
        let (start, end) = self.loop_spans[to as usize];
        Holding { from, to: if from < start { end } else { to }, dwords }
    }

    /// What a result holds where its load stands.
    pub fn holding_of(&self, load: EffectId, result: Value) -> Holding {
        let from = self.time(load);
        self.holding(from, self.last_uses[result].max(from), 1)
    }

    /// Takes `new` in place of `old`, unless that adds to a time that is full.
    pub fn exchange(&mut self, old: &[Holding], new: Holding) -> bool {
        let fits = self.steps(new).all(|step| {
            self.held[step] + new.dwords <= LOADED_SGPRS || {
                let freed = old.iter().filter(|&&it| self.steps(it).contains(&step));
                let freed: u32 = freed.map(|it| it.dwords).sum();
                new.dwords <= freed || self.held[step] + new.dwords - freed <= LOADED_SGPRS
            }
        });
        if fits {
            self.force(old, new);
        }
        fits
    }

    pub fn force(&mut self, old: &[Holding], new: Holding) {
        self.hold(new);
        for &holding in old {
            let steps = self.steps(holding);
            self.held[steps].iter_mut().for_each(|held| *held -= holding.dwords);
        }
    }

    fn hold(&mut self, holding: Holding) {
        let steps = self.steps(holding);
        self.held[steps].iter_mut().for_each(|held| *held += holding.dwords);
    }

    fn steps(&self, holding: Holding) -> Range<usize> {
        (holding.from / self.times_per_step) as usize
            ..(holding.to / self.times_per_step) as usize + 1
    }
}

/// A pure value counts as computed right after the latest result that the program made before it.
fn last_uses(function: &Function, effect_times: &[u32]) -> Vec<u32> {
    let mut last_uses = vec![0; function.values.len()];
    let mut note = |value: Value, time: u32| last_uses[value] = time.max(last_uses[value]);
    let mut now = 0;
    for data in &function.values {
        match &data.def {
            Def::Result(id) => now = effect_times[*id],
            Def::Pure { operands, .. } => operands.iter().for_each(|&it| note(it, now)),
            _ => {}
        }
    }
    for &id in function.blocks.iter().flat_map(|block| &block.effects) {
        function.effects[id].operands.iter().for_each(|&it| note(it, effect_times[id]));
    }
    last_uses
}
