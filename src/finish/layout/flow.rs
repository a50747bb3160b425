//! Allocated code as a graph whose blocks have no order yet.

use std::mem::take;

use smallvec::SmallVec;

use crate::abi::{Ending, Interface};
use crate::finish::insertion::plain;
use crate::graph::Graph;
use crate::index::BlockId;
use crate::isa::{Instruction, Opcode, Operand};
use crate::machine::{CodeBlock, CodeInst, Origin};

/// A branch or a jump, without what other instructions need.
#[derive(Clone, Copy)]
pub(super) struct Way {
    opcode: Opcode,
    condition: Option<Operand>,
    target: BlockId,
    origin: Origin,
}

impl Way {
    /// Takes the last instruction, if it branches, and is conditional or not as asked.
    fn take(insts: &mut Vec<CodeInst>, is_conditional: bool) -> Option<Self> {
        let CodeInst { instruction, target, origin, .. } = insts.pop_if(|inst| {
            inst.target.is_some() && inst.instruction.opcode.falls_through() == is_conditional
        })?;
        let condition = instruction.sources.first().copied();
        Some(Self { opcode: instruction.opcode, condition, target: target?, origin })
    }

    pub fn instruction(&self) -> Instruction {
        Instruction::new(self.opcode, &[], self.condition.as_slice())
    }
}

#[derive(Default)]
pub(super) struct Block {
    pub insts: Vec<CodeInst>,
    /// A conditional branch.
    pub branch: Option<Way>,
    /// The jump that follows, unless the program ends here.
    pub jump: Option<Way>,
    pub loop_depth: u32,
}

impl Block {
    pub fn taken(&self) -> Option<BlockId> {
        Some(self.branch?.target)
    }

    pub fn next(&self) -> Option<BlockId> {
        Some(self.jump?.target)
    }

    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        self.next().into_iter().chain(self.taken()).collect()
    }

    /// Where a wave with no active lanes goes, if the block branches on that.
    fn way_without_lanes(&self) -> Option<BlockId> {
        match self.branch?.opcode {
            Opcode::s_cbranch_execz => self.taken(),
            Opcode::s_cbranch_execnz => self.next(),
            _ => None,
        }
    }

    fn only_ends_program(&self) -> bool {
        matches!(&self.insts[..], [only] if only.instruction.opcode == Opcode::s_endpgm)
    }
}

/// A block that has been merged into another, or that nothing reaches, is left empty.
pub(super) struct Flow {
    pub blocks: Vec<Block>,
    /// The block that runs off the end of the code.
    pub last: Option<BlockId>,
}

impl Flow {
    pub fn read(blocks: Vec<CodeBlock>, interface: &Interface) -> Self {
        let read = |CodeBlock { mut insts, loop_depth }| {
            let jump = Way::take(&mut insts, false);
            let branch = Way::take(&mut insts, true);
            let Some(end) =
                insts.iter().position(|inst| inst.instruction.opcode == Opcode::s_endpgm)
            else {
                return Block { insts, branch, jump, loop_depth };
            };
            insts.truncate(end + 1);
            Block { insts, branch: None, jump: None, loop_depth }
        };
        let last = (interface.ending == Ending::Epilogue).then(|| BlockId::new(blocks.len() - 1));
        Self { blocks: blocks.into_iter().map(read).collect(), last }
    }

    pub fn graph(&self) -> Graph {
        Graph::new(self.blocks.iter().map(Block::successors))
    }

    pub fn simplify(&mut self) {
        if self.blocks.len() > 1 {
            self.thread_jumps();
            self.merge_chains();
        }
    }

    /// Later blocks come first, so that one step leads past a whole chain of empty ones.
    fn thread_jumps(&mut self) {
        for index in (0..self.blocks.len()).rev() {
            let onward = |way: Way| {
                let is_skip = way.opcode == Opcode::s_cbranch_execz;
                Way { target: self.past_empty(way.target, index, is_skip), ..way }
            };
            let Block { branch, jump, .. } = self.blocks[index];
            let (branch, jump) = (branch.map(onward), jump.map(onward));
            let block = &mut self.blocks[index];
            block.jump = jump;
            block.branch = branch.filter(|branch| Some(branch.target) != block.next());
        }
    }

    /// A skip stays inside its loop, whose one test at the end serves them all.
    fn past_empty(&self, target: BlockId, from: usize, is_skip: bool) -> BlockId {
        let block = &self.blocks[target];
        let onward = match block.branch {
            None => block.next(),
            Some(_) => block
                .way_without_lanes()
                .filter(|_| is_skip && block.successors().iter().all(|&it| it > target)),
        };
        onward.filter(|_| block.insts.is_empty() && target.index() != from).unwrap_or(target)
    }

    fn merge_chains(&mut self) {
        let mut entries = vec![0; self.blocks.len()];
        entries[0] = 1;
        for block in self.graph().reverse_postorder() {
            self.blocks[block].successors().into_iter().for_each(|next| entries[next] += 1);
        }
        for block in (0..self.blocks.len()).map(BlockId::new) {
            if entries[block] == 0 {
                self.blocks[block] = Block::default();
            }
            while let Some(next) = self.blocks[block].next()
                && self.blocks[block].branch.is_none()
                && entries[next] == 1
                && Some(next) != self.last
            {
                let Block { insts, branch, jump, .. } = take(&mut self.blocks[next]);
                let merged = &mut self.blocks[block];
                merged.insts.extend(insts);
                (merged.branch, merged.jump, entries[next]) = (branch, jump, 0);
            }
        }
    }

    /// The blocks in that order, with only the jumps that it needs.
    pub fn write(mut self, order: &[BlockId]) -> Vec<CodeBlock> {
        let mut numbers = vec![BlockId(0); self.blocks.len()];
        for (number, &block) in (0..).zip(order) {
            numbers[block] = BlockId(number);
        }
        let ends: Vec<bool> = self.blocks.iter().map(Block::only_ends_program).collect();
        let depths: Vec<u32> = self.blocks.iter().map(|block| block.loop_depth).collect();
        let inst = |way: Way| match way.opcode {
            Opcode::s_branch if ends[way.target] => {
                plain(Instruction::new(Opcode::s_endpgm, &[], &[]), way.origin)
            }
            _ => CodeInst {
                target: Some(numbers[way.target]),
                ..plain(way.instruction(), way.origin)
            },
        };
        let write = |(index, &id): (usize, &BlockId)| {
            let Block { mut insts, mut branch, mut jump, loop_depth } = take(&mut self.blocks[id]);
            let follows = |way: &Way| order.get(index + 1) == Some(&way.target);
            if let (Some(branch), Some(jump)) = (&mut branch, &mut jump)
                && let Some(inverse) = branch.opcode.info().inverse
                && !follows(jump)
                && (follows(branch) || depths[jump.target] > depths[branch.target])
            {
                branch.opcode = inverse;
                std::mem::swap(&mut branch.target, &mut jump.target);
            }
            insts.extend(branch.into_iter().chain(jump.filter(|jump| !follows(jump))).map(inst));
            CodeBlock { insts, loop_depth }
        };
        order.iter().enumerate().map(write).collect()
    }
}
