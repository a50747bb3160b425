//! What the interpreter works out about a function before it runs it.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::graph::Loops;
use crate::index::BlockId;
use crate::ir::{
    Flags, Function, Instruction, InstructionId, Intrinsic, LaneIntrinsic, Operation, Value,
};

/// The lanes in which an instruction must run, besides the live ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Helper lanes may or may not run it.
    #[default]
    Exact,
    /// The helper lanes that take this path do.
    Helpers,
    /// All lanes of each quad with an active one do.
    Quads,
    Wave,
}

pub(super) struct Plan {
    loops: Loops,
    /// When each block runs: waiting lanes go on at the lowest turn.
    turns: Vec<u32>,
    /// For a loop's header, the turn of the lanes that come round, which is after the whole loop.
    next_iteration: Vec<u32>,
    /// Whether lanes read the instruction's value after others may have computed it again.
    pub escapes: Vec<bool>,
    pub reach: Vec<Reach>,
    /// The fast-math flags that attributes give to every instruction.
    pub flags: Flags,
    /// The links of the chains that may be reordered.
    pub reordered_sites: OnceCell<FxHashSet<u32>>,
}

impl Plan {
    pub fn of(function: &Function) -> Self {
        let graph = function.graph();
        let loops = Loops::of(&graph);
        let (turns, next_iteration) =
            turns(&graph.reverse_postorder(), graph.block_count(), &loops);
        let escapes = escapes(function, &loops);
        Self {
            loops,
            turns,
            next_iteration,
            escapes,
            reach: reach(function),
            flags: flags(function),
            reordered_sites: OnceCell::new(),
        }
    }

    /// The turn of the lanes that take an edge.
    pub fn turn(&self, from: BlockId, to: BlockId) -> u32 {
        if self.loops.is_back_edge(from, to) { self.next_iteration[to] } else { self.turns[to] }
    }
}

/// Orders the blocks so that those of each loop stay together.
fn turns(order: &[BlockId], count: usize, loops: &Loops) -> (Vec<u32>, Vec<u32>) {
    let mut ranks = vec![0; count];
    for (rank, &block) in order.iter().enumerate() {
        ranks[block] = rank;
    }
    let mut entries = Vec::new();
    for &block in order {
        let mut path: Vec<_> = loops.around(block).map(|id| ranks[loops[id].header]).collect();
        path.reverse();
        if loops.headed_by(block).is_some() {
            entries.push(([&path[..], &[usize::MAX]].concat(), block, true));
        }
        path.push(ranks[block]);
        entries.push((path, block, false));
    }
    entries.sort_unstable();
    let mut turns = [vec![0; count], vec![0; count]];
    for (turn, &(_, block, comes_round)) in entries.iter().enumerate() {
        turns[usize::from(comes_round)][block] = turn as u32;
    }
    turns.into()
}

fn escapes(function: &Function, loops: &Loops) -> Vec<bool> {
    let is_irreducible = loops.ids().any(|id| !loops[id].is_reducible);
    let mut escapes = vec![is_irreducible; function.instructions.len()];
    let blocks = (0..function.blocks.len()).map(BlockId::new);
    let homes: Vec<_> = blocks
        .flat_map(|block| function.blocks[block].instructions().map(move |_| block))
        .collect();
    for (instruction, &block) in function.instructions.iter().zip(&homes) {
        for id in definitions(function, instruction) {
            escapes[id] |= loops.innermost(homes[id]).is_some_and(|it| !loops.contains(it, block));
        }
    }
    escapes
}

fn definitions(function: &Function, user: &Instruction) -> impl Iterator<Item = InstructionId> {
    function.operands(user).iter().filter_map(|operand| match *operand {
        Value::Instruction(id) => Some(id),
        _ => None,
    })
}

/// The lanes in which an instruction asks for its operands.
fn demand(operation: Operation) -> Reach {
    match operation {
        Operation::Intrinsic(Intrinsic::Image(image)) if image.needs_whole_quad() => Reach::Helpers,
        Operation::Intrinsic(Intrinsic::Lane(LaneIntrinsic::Wqm)) => Reach::Helpers,
        Operation::Intrinsic(Intrinsic::Lane(LaneIntrinsic::StrictWqm)) => Reach::Quads,
        Operation::Intrinsic(Intrinsic::Lane(LaneIntrinsic::StrictWwm)) => Reach::Wave,
        _ => Reach::Exact,
    }
}

fn reach(function: &Function) -> Vec<Reach> {
    let mut reach = vec![Reach::Exact; function.instructions.len()];
    let all = function.instructions.iter();
    let mut work: Vec<_> = all.map(|one| (one, demand(one.operation))).collect();
    while let Some((user, wanted)) = work.pop() {
        let wanted = match user.operation {
            Operation::Intrinsic(Intrinsic::Lane(LaneIntrinsic::SetInactive)) | Operation::Phi => {
                wanted.min(Reach::Helpers)
            }
            _ => wanted,
        };
        for id in definitions(function, user) {
            if reach[id] < wanted {
                reach[id] = wanted;
                work.push((&function.instructions[id], wanted));
            }
        }
    }
    reach
}

/// Whether anything in the function needs helper lanes.
pub(super) fn needs_helpers(function: &Function) -> bool {
    let mut demands = function.instructions.iter().map(|one| demand(one.operation));
    demands.any(|wanted| matches!(wanted, Reach::Helpers | Reach::Quads))
}

fn flags(function: &Function) -> Flags {
    let grants = [
        ("no-nans-fp-math", Flags::NNAN),
        ("no-infs-fp-math", Flags::NINF),
        ("no-signed-zeros-fp-math", Flags::NSZ),
        ("approx-func-fp-math", Flags::AFN),
        ("unsafe-fp-math", super::FAST_MATH),
    ];
    let granted = grants.into_iter().filter(|(name, _)| function.attributes.is_true(name));
    granted.map(|(_, flags)| flags).collect()
}
