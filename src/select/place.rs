//! Placement: each chosen instruction sinks toward its uses, and rises out of the loops in which
//! it does not change.

use super::choices::{Choices, Demands, Recipe};
use super::extract::{SlotId, Solution};

use super::node::Position;
use super::outline::Outline;
use crate::index::BlockId;

pub struct Placement {
    /// By slot, where its operands are all there.
    pub earliest: Vec<Position>,
    /// By block, the slots whose instructions go there, each after those that it needs.
    pub blocks: Vec<Vec<SlotId>>,
    /// By slot, the block of a user of the instruction's second result.
    pub flag_users: Vec<Option<BlockId>>,
    /// By slot: some user takes its first result.
    pub is_read: Vec<bool>,
    /// The slots that the program needs.
    pub live_count: usize,
}

pub fn place(
    choices: &Choices,
    demands: &Demands,
    solution: &Solution,
    outline: &Outline,
) -> Placement {
    let Choices { problem, recipes, .. } = choices;
    let live = solution.live_slots(problem);
    let mut earliest = vec![Position(0); problem.slot_count()];
    for &slot in &live {
        let choice = solution.choice(slot);
        earliest[slot] = match recipes[choice] {
            Recipe::Leaf(leaf) => outline.position(leaf),
            _ => problem.needs(choice).iter().map(|&need| earliest[need]).max().unwrap_or_default(),
        };
    }
    let mut latest: Vec<Option<BlockId>> = vec![None; problem.slot_count()];
    let need_in = |latest: &mut Option<BlockId>, block: BlockId| {
        *latest =
            Some(latest.map_or(block, |other| outline.dominators.common_ancestor(other, block)));
    };
    for (&root, &block) in problem.roots.iter().zip(&demands.blocks) {
        need_in(&mut latest[root], block);
    }
    let mut blocks = vec![Vec::new(); demands.exits.len()];
    let mut is_read = vec![false; problem.slot_count()];
    problem.roots.iter().for_each(|&root| is_read[root] = true);
    let mut flag_users = vec![None; problem.slot_count()];
    for &slot in live.iter().rev() {
        let choice = solution.choice(slot);
        let mut block = latest[slot].expect("a live slot has a user");
        if let Recipe::Flag(instruction) = recipes[choice] {
            flag_users[instruction] = Some(block);
        } else {
            problem.needs(choice).iter().for_each(|&need| is_read[need] = true);
        }
        if is_placed(choices, recipes[choice], is_read[slot]) {
            block = outside_loops(outline, block, outline.block(earliest[slot]));
            blocks[block].push(slot);
        }
        problem.needs(choice).iter().for_each(|&need| need_in(&mut latest[need], block));
    }
    blocks.iter_mut().for_each(|slots| slots.reverse());
    Placement { earliest, blocks, flag_users, is_read, live_count: live.len() }
}

/// What only sets SCC is made anew in each block that reads it, since SCC does not last.
fn is_placed(choices: &Choices, recipe: Recipe, is_read: bool) -> bool {
    match recipe {
        Recipe::Instruction(plan) => !choices.plans.get(plan).only_sets_scc(is_read),
        Recipe::Copy(..) => true,
        _ => false,
    }
}

/// `block`, or the block before the outermost loop around it that does not hold `earliest`.
fn outside_loops(outline: &Outline, mut block: BlockId, earliest: BlockId) -> BlockId {
    while let Some(id) = outline.loops.innermost(block)
        && !outline.loops.contains(id, earliest)
        && let Some(before) = outline.dominators.parent(outline.loops[id].header)
    {
        block = before;
    }
    block
}
