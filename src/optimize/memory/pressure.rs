//! An estimate of the SGPRs that the results of scalar loads hold, along the program.

use std::ops::Range;

use super::{Shape, access_of};
use crate::flat::{Def, EffectId, Function, Value};
use crate::index::BlockId;
use crate::semantics::Space;

/// The program is cut into at most this many steps.
const RESOLUTION: usize = 256;
/// What loads may hold while the rest of the scalar work still fits in full occupancy.
const LOADED_SGPRS: u32 = 56;

/// Time counts the effects and the ends of blocks, in reverse postorder.
pub struct Pressure {
    effect_times: Vec<u32>,
    block_ends: Vec<u32>,
    /// When the outermost loop around each block ends.
    loop_ends: Vec<u32>,
    last_uses: Vec<u32>,
    held: Vec<u32>,
    times_per_step: u32,
}

impl Pressure {
    pub fn of(function: &Function, shape: &Shape) -> Self {
        let mut effect_times = vec![0; function.effects.len()];
        let mut block_ends = vec![0; function.blocks.len()];
        let mut ends_by_loop = vec![0; shape.loops.count()];
        let mut blocks = Vec::with_capacity(effect_times.len() + block_ends.len());
        for &block in &shape.order {
            for &id in &function.blocks[block].effects {
                effect_times[id] = blocks.len() as u32;
                blocks.push(block);
            }
            block_ends[block] = blocks.len() as u32;
            if let Some(id) = shape.loops.around(block).last() {
                ends_by_loop[id] = block_ends[block];
            }
            blocks.push(block);
        }
        let loop_end = |block| shape.loops.around(block).last().map_or(0, |id| ends_by_loop[id]);
        let times_per_step = blocks.len().div_ceil(RESOLUTION) as u32;
        let mut pressure = Self {
            loop_ends: function.block_ids().map(loop_end).collect(),
            last_uses: vec![0; function.values.len()],
            held: vec![0; blocks.len().div_ceil(times_per_step as usize)],
            effect_times,
            block_ends,
            times_per_step,
        };
        pressure.find_last_uses(function, shape);
        for (id, effect) in (0..).map(EffectId).zip(&function.effects) {
            if access_of(effect)
                .is_some_and(|it| matches!(it.space, Space::Scalar | Space::ScalarBuffer))
            {
                let start = pressure.time(id);
                for &result in &effect.results {
                    let last = pressure.last_uses[result];
                    let is_outside = pressure.loop_ends[blocks[start as usize]] == 0;
                    let end = if is_outside {
                        last.max(pressure.loop_ends[blocks[last as usize]])
                    } else {
                        last
                    };
                    pressure.hold(start..end + 1, 1);
                }
            }
        }
        pressure
    }

    /// A pure value counts as computed right after the latest result that the program made before it.
    fn find_last_uses(&mut self, function: &Function, shape: &Shape) {
        let mut now = 0;
        let mut note =
            |value: Value, time: u32| self.last_uses[value] = self.last_uses[value].max(time);
        for data in &function.values {
            match &data.def {
                Def::Result(id) => now = self.effect_times[*id],
                Def::Pure { operands, .. } => operands.iter().for_each(|&it| note(it, now)),
                _ => {}
            }
        }
        for &block in &shape.order {
            for &id in &function.blocks[block].effects {
                function.effects[id]
                    .operands
                    .iter()
                    .for_each(|&it| note(it, self.effect_times[id]));
            }
        }
    }

    pub fn time(&self, id: EffectId) -> u32 {
        self.effect_times[id]
    }

    pub fn end_of(&self, block: BlockId) -> u32 {
        self.block_ends[block]
    }

    /// When the loops around `block` end, or 0.
    pub fn end_of_loops(&self, block: BlockId) -> u32 {
        self.loop_ends[block]
    }

    fn steps(&self, times: Range<u32>) -> Range<usize> {
        let start = (times.start / self.times_per_step) as usize;
        start..((times.end / self.times_per_step) as usize).max(start)
    }

    pub fn has_room(&self, times: Range<u32>, dwords: u32) -> bool {
        self.held[self.steps(times)].iter().all(|&held| held + dwords <= LOADED_SGPRS)
    }

    pub fn hold(&mut self, times: Range<u32>, dwords: u32) {
        let steps = self.steps(times);
        self.held[steps].iter_mut().for_each(|held| *held += dwords);
    }
}
