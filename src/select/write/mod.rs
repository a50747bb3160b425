//! Writes the extracted program as machine SSA, in about the order of the original.

mod effect;
mod value;

use itertools::Itertools;
use smallvec::SmallVec;

use super::choices::{Choices, Demands, Inputs, Recipe};
use super::extract::{SlotId, Solution};

use super::homes::Home;

use super::place::Placement;
use crate::flat::{self, Def, Value};
use crate::index::BlockId;
use crate::machine::{Block, Exit, Function, Inst, Operand, Origin, Phi, Temp, TempData, Temps};

/// What extraction and placement have decided.
#[derive(Clone, Copy)]
pub struct Decisions<'a> {
    pub choices: &'a Choices,
    pub demands: &'a Demands,
    pub solution: &'a Solution,
    pub placement: &'a Placement,
}

struct Writer<'a> {
    inputs: Inputs<'a>,
    decisions: Decisions<'a>,
    temps: Vec<TempData>,
    /// By value, the first temp of a leaf; the second follows it.
    leaves: Vec<Option<Temp>>,
    written: Vec<Written>,
    /// By slot, its place in `written`; beyond the end if it has none.
    entries: Vec<u32>,
    block: BlockId,
    insts: Vec<Inst>,
    stack: Vec<SlotId>,
}

/// The operand that a slot has become.
struct Written {
    operand: Operand,
    /// The second result of its instruction.
    flag: Option<Temp>,
    /// The only block in which it may be used, if it is in SCC.
    only_in: Option<BlockId>,
}

pub fn write(
    inputs: Inputs,
    decisions: Decisions,
    is_divergent_branch: impl Fn(usize) -> bool,
) -> Function {
    let source = inputs.function;
    let mut writer = Writer {
        inputs,
        decisions,
        temps: Vec::new(),
        leaves: vec![None; source.values.len()],
        written: Vec::with_capacity(decisions.placement.live_count),
        entries: vec![u32::MAX; decisions.choices.problem.slot_count()],
        block: BlockId(0),
        insts: Vec::new(),
        stack: Vec::new(),
    };
    let numbered = source.blocks.iter().enumerate();
    let mut blocks: Vec<Block> = numbered
        .map(|(index, block)| writer.block(BlockId::new(index), block, is_divergent_branch(index)))
        .collect();
    for (index, block) in blocks.iter_mut().enumerate() {
        block.phis = writer.phis(BlockId::new(index));
    }
    writer.finish(blocks)
}

impl Writer<'_> {
    fn block(&mut self, id: BlockId, block: &flat::Block, divergent: bool) -> Block {
        let Decisions { placement, demands, .. } = self.decisions;
        self.block = id;
        self.insts.reserve_exact(block.effects.len() + placement.blocks[id].len() + 1);
        let mut anchors = self.anchors(block).into_iter().peekable();
        for (index, &effect) in block.effects.iter().enumerate() {
            while let Some((_, slot)) = anchors.next_if(|&((before, _), _)| before <= index) {
                self.operand(slot);
            }
            if !self.inputs.imported.idle[effect] {
                self.effect(effect);
            }
        }
        let (carrying, others): (Vec<_>, Vec<_>) =
            placement.blocks[id].iter().partition(|&&slot| self.anchor_can_wait(slot));
        for slot in anchors.map(|(_, slot)| slot).chain(others).chain(carrying) {
            self.operand(slot);
        }
        let exit = self.exit(&block.exit, demands.exits[id].clone(), divergent);
        Block {
            predecessors: block.predecessors.clone(),
            phis: Vec::new(),
            insts: std::mem::take(&mut self.insts),
            exit,
            exit_origin: Origin { span: block.span, choice: None },
            loop_depth: self.inputs.outline.loops.depth(id),
        }
    }

    fn recipe(&self, slot: SlotId) -> Recipe {
        self.decisions.choices.recipes[self.decisions.solution.choice(slot)]
    }

    /// The value of the program for whose sake the slot's node was made.
    fn cause(&self, slot: SlotId) -> Option<Value> {
        let birth = self.decisions.choices.births[self.decisions.solution.choice(slot)]?;
        Some(self.inputs.graph.births[birth as usize].value)
    }

    /// The block's slots in the order of the IR's text, each with the effect before which it is
    /// written unless a user comes first. Copies and constants have no place of their own.
    fn anchors(&self, block: &flat::Block) -> Vec<((usize, u32), SlotId)> {
        let (Inputs { function, outline, .. }, placement) = (self.inputs, self.decisions.placement);
        let starts = block.effects.iter().map(|&effect| function.effects[effect].span.start);
        let reached: Vec<u32> = starts
            .scan(0, |furthest, start| {
                *furthest = start.max(*furthest);
                Some(*furthest)
            })
            .collect();
        let anchor = |&slot: &SlotId| {
            let start = function.values
                [self.cause(slot).filter(|_| !self.anchor_can_wait(slot))?]
            .span
            .start;
            let possible = placement.earliest[slot].0.saturating_sub(outline.start(self.block).0);
            Some((
                (reached.partition_point(|&effect| effect < start).max(possible as usize), start),
                slot,
            ))
        };
        placement.blocks[self.block]
            .iter()
            .filter_map(anchor)
            .sorted_by_key(|&(place, _)| place)
            .collect()
    }

    /// An instruction whose carry this block reads is best written right before that reader.
    fn anchor_can_wait(&self, slot: SlotId) -> bool {
        self.decisions.placement.flag_users[slot] == Some(self.block)
    }

    fn roots(&self, range: std::ops::Range<usize>) -> SmallVec<[SlotId; 16]> {
        SmallVec::from_slice(&self.decisions.choices.problem.roots[range])
    }

    fn exit(&mut self, exit: &flat::Exit, roots: std::ops::Range<usize>, divergent: bool) -> Exit {
        let roots = self.roots(roots);
        match *exit {
            flat::Exit::Jump(target) => Exit::Jump(target),
            flat::Exit::Branch { mut then, mut otherwise, .. } => {
                if let Recipe::Negated(_) = self.recipe(roots[0]) {
                    std::mem::swap(&mut then, &mut otherwise);
                }
                Exit::Branch { condition: self.operand(roots[0]), divergent, then, otherwise }
            }
            flat::Exit::Return(_) => {
                Exit::Return(roots.into_iter().map(|root| self.operand(root)).collect())
            }
            flat::Exit::Unreachable => Exit::Unreachable,
        }
    }

    /// The inputs are all written by now, each in its predecessor or above it.
    fn phis(&mut self, block: BlockId) -> Vec<Phi> {
        let function = self.inputs.function;
        let mut roots = self.roots(self.decisions.demands.phis[block].clone()).into_iter();
        let phi = |&phi: &Value| Phi {
            def: self.leaf(phi),
            inputs: roots
                .by_ref()
                .take(function.phi_inputs(phi).len())
                .map(|root| self.operand(root))
                .collect(),
            is_lane_mask: self.inputs.homes.of_leaf(phi) == Home::Mask,
        };
        function.blocks[block].phis.iter().map(phi).collect()
    }

    fn new_temps(&mut self, home: Home, count: usize) -> Temps {
        let first = self.temps.len();
        self.temps.resize(first + count, TempData { bank: home.bank(), whole_wave: false });
        (first..first + count).map(Temp::new).collect()
    }

    fn leaf(&mut self, leaf: Value) -> Temps {
        self.leaf_temps(leaf).collect()
    }

    fn leaf_temps(&mut self, leaf: Value) -> impl Iterator<Item = Temp> + use<> {
        let home = self.inputs.homes.of_leaf(leaf);
        let count = home.dwords(self.inputs.function.values[leaf].ty);
        let first = self.leaves[leaf].unwrap_or_else(|| self.new_temps(home, count)[0]);
        self.leaves[leaf] = Some(first);
        (first.0..).take(count).map(Temp)
    }

    fn finish(self, blocks: Vec<Block>) -> Function {
        let source = self.inputs.function;
        let read =
            source.values.iter().zip(&self.leaves).filter_map(|(data, &temp)| match data.def {
                Def::Input(input) => Some((temp?, input as usize)),
                _ => None,
            });
        let read: Vec<(Temp, usize)> = read.collect();
        let mut interface = source.interface.clone();
        let mut used = vec![false; interface.inputs.len()];
        read.iter().for_each(|&(_, input)| used[input] = true);
        interface.place_inputs(&used);
        let register =
            |input: usize| interface.inputs[input].register.expect("a used input has a register");
        let inputs = read.into_iter().map(|(temp, input)| (temp, register(input))).collect();
        Function { interface, temps: self.temps, inputs, blocks, span: source.span }
    }
}
