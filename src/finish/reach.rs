//! Leads branches that reach too far for their 16 bits through islands of further branches.
//!
//! Unlike a computed jump, this needs no registers and leaves SCC alone.

use std::collections::BTreeMap;

use super::insertion::plain;
use crate::diagnostic::{Diagnostic, Span};
use crate::index::BlockId;
use crate::isa::{Instruction, Opcode, Target};
use crate::machine::{CodeBlock, CodeInst, Origin};

const REACH: usize = i16::MAX as usize;
/// The words of code between two islands. A branch crosses at most two such stretches and one
/// island, or one stretch and two islands.
const STRETCH: usize = REACH / 4;
/// Two islands of this size and the stretch between them are still in reach.
const MOST_HOPS: usize = 12_000;

pub fn run(blocks: &mut Vec<CodeBlock>, target: Target, span: Span) -> Result<(), Diagnostic> {
    let most_words = 2 * blocks.iter().map(|block| block.insts.len()).sum::<usize>();
    let survey = (most_words > REACH).then(|| Survey::of(blocks, target));
    let Some(survey) = survey.filter(|survey| !survey.is_in_reach()) else { return Ok(()) };
    let (mut stretches, homes) = cut(std::mem::take(blocks), &survey.sizes, target);
    // After each stretch, the hop that its island has for each far block.
    let mut islands = vec![BTreeMap::new(); stretches.len()];
    for (index, stretch) in stretches.iter().enumerate() {
        for goal in stretch.iter().flat_map(|block| &block.insts).filter_map(|inst| inst.target) {
            let home = homes[goal].0;
            if home.abs_diff(index) > 1 {
                for island in &mut islands[home.min(index)..home.max(index)] {
                    let count = island.len();
                    island.entry(goal).or_insert(count);
                }
            }
        }
    }
    if islands.iter().any(|island| island.len() > MOST_HOPS) {
        let message =
            format!("far branches to more than the limit of {MOST_HOPS} blocks pass one place");
        return Err(Diagnostic::new(span, message));
    }
    // An island is a branch over it, then its hops.
    let mut starts = vec![0];
    for (stretch, island) in stretches.iter().zip(&islands) {
        let hops = if island.is_empty() { 0 } else { 1 + island.len() };
        starts.push(starts[starts.len() - 1] + stretch.len() + hops);
    }
    let place_of = |goal: BlockId| BlockId::new(starts[homes[goal].0] + homes[goal].1);
    let hop = |island: usize, goal| {
        BlockId::new(starts[island + 1] - islands[island].len() + islands[island][&goal])
    };
    let toward = |from: usize, goal: BlockId, direct: usize| match homes[goal].0 {
        home if home.abs_diff(from) <= direct => place_of(goal),
        home => hop(if home > from { from } else { from - 1 }, goal),
    };
    for (index, (stretch, island)) in stretches.iter_mut().zip(&islands).enumerate() {
        for inst in stretch.iter_mut().flat_map(|block| &mut block.insts) {
            inst.target = inst.target.map(|goal| toward(index, goal, 1));
        }
        let loop_depth = stretch.last().map_or(0, |block| block.loop_depth);
        blocks.append(stretch);
        if !island.is_empty() {
            let mut hops = vec![BlockId::new(starts[index + 1]); 1 + island.len()];
            for (&goal, &number) in island {
                hops[1 + number] = toward(index + usize::from(homes[goal].0 > index), goal, 0);
            }
            blocks
                .extend(hops.into_iter().map(|to| CodeBlock { insts: vec![jump(to)], loop_depth }));
        }
    }
    Ok(())
}

fn jump(to: BlockId) -> CodeInst {
    let branch = Instruction::immediate(Opcode::s_branch, 0);
    CodeInst { target: Some(to), ..plain(branch, Origin::default()) }
}

fn words(inst: &CodeInst, target: Target) -> usize {
    inst.instruction.encoding(target).map_or(2, |encoding| usize::from(encoding.size) / 4)
}

/// Where the blocks and the branches are, in words.
struct Survey {
    sizes: Vec<usize>,
    /// The address after each branch, and its target.
    branches: Vec<(usize, BlockId)>,
}

impl Survey {
    fn of(blocks: &[CodeBlock], target: Target) -> Self {
        let (mut sizes, mut branches, mut address) = (Vec::new(), Vec::new(), 0);
        for block in blocks {
            let start = address;
            for inst in &block.insts {
                address += words(inst, target);
                branches.extend(inst.target.map(|goal| (address, goal)));
            }
            sizes.push(address - start);
        }
        Self { sizes, branches }
    }

    fn is_in_reach(&self) -> bool {
        let starts =
            self.sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
        let starts: Vec<usize> = starts.collect();
        self.branches.iter().all(|&(from, goal)| from.abs_diff(starts[goal]) <= REACH)
    }
}

/// Cuts the code into stretches, and tells in which, and where in it, each block now starts.
fn cut(
    blocks: Vec<CodeBlock>,
    sizes: &[usize],
    target: Target,
) -> (Vec<Vec<CodeBlock>>, Vec<(usize, usize)>) {
    let (mut stretches, mut stretch, mut homes) = (Vec::new(), Vec::new(), Vec::new());
    let mut length = 0;
    for (CodeBlock { mut insts, loop_depth }, &size) in blocks.into_iter().zip(sizes) {
        homes.push((stretches.len(), stretch.len()));
        if length + size < STRETCH {
            length += size;
        } else {
            for inst in std::mem::take(&mut insts) {
                if length >= STRETCH && may_end(&insts) {
                    stretch.push(CodeBlock { insts: std::mem::take(&mut insts), loop_depth });
                    stretches.push(std::mem::take(&mut stretch));
                    length = 0;
                }
                length += words(&inst, target);
                insts.push(inst);
            }
        }
        stretch.push(CodeBlock { insts, loop_depth });
    }
    stretches.push(stretch);
    (stretches, homes)
}

/// The additions after `s_getpc_b64` count on their distance from it, and a wave sync on its wait.
fn may_end(piece: &[CodeInst]) -> bool {
    let mut recent = piece.iter().rev().take(2).map(|inst| &inst.instruction);
    !recent.any(|it| it.opcode == Opcode::s_getpc_b64 || it.synchronizes_waves())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Os, Processor};

    /// The first instruction that is no jump, from `block` on.
    fn arrival(blocks: &[CodeBlock], mut block: usize) -> u16 {
        loop {
            match blocks[block].insts.first() {
                None => block += 1,
                Some(inst) if inst.instruction.opcode != Opcode::s_branch => {
                    return inst.instruction.modifiers.simm16;
                }
                Some(inst) => block = inst.target.unwrap().index(),
            }
        }
    }

    #[test]
    fn islands_are_refused_before_they_outgrow_a_branch() {
        let target = Target::new(Processor::Gfx900, Os::None);
        let crossing = |count: usize| {
            let block = |insts| CodeBlock { insts, loop_depth: 0 };
            let filling = |length| {
                vec![plain(Instruction::immediate(Opcode::s_nop, 0), Origin::default()); length]
            };
            let jumps = (0..count).map(|goal| jump(BlockId::new(2 + goal))).collect();
            let mut blocks = vec![block(jumps), block(filling(REACH))];
            blocks.extend((0..count).map(|_| block(filling(1))));
            run(&mut blocks, target, Span::default())
                .map(|()| Survey::of(&blocks, target).is_in_reach())
        };
        assert_eq!(crossing(MOST_HOPS), Ok(true));
        assert!(crossing(MOST_HOPS + 1).is_err());
    }

    #[test]
    fn far_branches_in_both_directions_still_arrive() {
        let target = Target::new(Processor::Gfx900, Os::None);
        let goals = [7, 0, 9, 4, 1, 5, 0, 8, 2, 0];
        let block = |(number, &goal): (usize, &u32)| {
            let marker = Instruction::immediate(Opcode::s_nop, number as u16);
            let mut insts = vec![plain(marker, Origin::default()); 7000];
            insts.push(jump(BlockId(goal)));
            insts[7000].instruction.opcode = Opcode::s_cbranch_execz;
            CodeBlock { insts, loop_depth: 0 }
        };
        let mut blocks: Vec<_> = goals.iter().enumerate().map(block).collect();
        assert!(!Survey::of(&blocks, target).is_in_reach());
        run(&mut blocks, target, Span::default()).unwrap();
        assert!(Survey::of(&blocks, target).is_in_reach());
        let insts = blocks.iter().flat_map(|block| &block.insts);
        let branches = insts.filter(|inst| inst.instruction.opcode == Opcode::s_cbranch_execz);
        let arrivals = branches.map(|inst| arrival(&blocks, inst.target.unwrap().index()).into());
        assert_eq!(arrivals.collect::<Vec<u32>>(), goals);
    }
}
