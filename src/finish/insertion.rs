//! Inserts instructions into finished code by a state that flows along its edges.

use std::collections::BTreeSet;

use crate::isa::{Instruction, Opcode, Unit};
use crate::machine::{Code, CodeBlock, CodeInst, Origin};

/// A place between instructions.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub blocks: &'a [CodeBlock],
    pub block: usize,
    /// The instructions from here to the end of the block.
    pub rest: &'a [CodeInst],
}

impl Place<'_> {
    /// The instruction before, in the same block.
    pub fn previous(&self) -> Option<&CodeInst> {
        self.blocks[self.block].insts.iter().nth_back(self.rest.len())
    }
}

/// What a pass knows at a place.
pub trait State: Clone {
    /// The instructions that the insertions take the place of.
    const REPLACES: Option<Opcode> = None;

    /// Passes the next instruction, or the end of the block, and gives what must go before it.
    fn step(&mut self, place: Place) -> Option<Instruction>;

    /// What the next block needs to know.
    fn leave(&self) -> Self;

    /// Adds what is possible on another edge, and tells whether that was news.
    fn join(&mut self, other: &Self) -> bool;
}

/// Visits blocks until their first states hold for every edge, then makes the insertions.
pub fn insert<S: State>(code: &mut Code, entry: S) {
    let count = code.blocks.len();
    let mut states = vec![None; count];
    let mut insertions = vec![Vec::new(); count];
    let mut waiting = BTreeSet::new();
    offer(&mut states, &mut waiting, 0, &entry);
    let mut cursor = 0;
    // Whole sweeps, since going back at once would redo an inner loop for each outer one.
    while let Some(&block) = waiting.range(cursor..).next().or(waiting.first()) {
        waiting.remove(&block);
        cursor = block + 1;
        let Some(mut state) = states[block].clone() else { continue };
        let insts = &code.blocks[block].insts;
        insertions[block].clear();
        for index in 0..=insts.len() {
            let place = Place { blocks: &code.blocks, block, rest: &insts[index..] };
            insertions[block].extend(state.step(place).map(|inserted| (index, inserted)));
            let Some(inst) = insts.get(index) else {
                offer(&mut states, &mut waiting, block + 1, &state);
                break;
            };
            if let Some(target) = inst.target {
                offer(&mut states, &mut waiting, target.index(), &state);
            }
            if index + 1 == insts.len() && !inst.instruction.opcode.falls_through() {
                break;
            }
        }
    }
    for (block, insertions) in code.blocks.iter_mut().zip(insertions) {
        apply(block, insertions, S::REPLACES);
    }
}

fn offer<S: State>(
    states: &mut [Option<S>],
    waiting: &mut BTreeSet<usize>,
    block: usize,
    state: &S,
) {
    let is_news = match states.get_mut(block) {
        Some(Some(known)) => known.join(&state.leave()),
        Some(unknown) => {
            *unknown = Some(state.leave());
            true
        }
        None => false,
    };
    if is_news {
        waiting.insert(block);
    }
}

/// Whether it only computes, from registers to registers.
pub fn is_arithmetic(inst: &CodeInst) -> bool {
    let info = inst.instruction.info();
    matches!(info.unit(), Unit::Scalar | Unit::Vector) && !info.effect
}

/// An instruction that touches no memory and is no branch.
pub fn plain(instruction: Instruction, origin: Origin) -> CodeInst {
    CodeInst { instruction, target: None, memory: Default::default(), origin }
}

fn apply(block: &mut CodeBlock, insertions: Vec<(usize, Instruction)>, replaced: Option<Opcode>) {
    let stays = |inst: &CodeInst| Some(inst.instruction.opcode) != replaced;
    if insertions.is_empty() {
        block.insts.retain(stays);
        return;
    }
    let capacity = block.insts.len() + insertions.len();
    let old = std::mem::replace(&mut block.insts, Vec::with_capacity(capacity));
    let mut insertions = insertions.into_iter().peekable();
    let mut origin = Origin::default();
    for (index, inst) in old.into_iter().enumerate() {
        origin = Origin { choice: None, ..inst.origin };
        let inserted = insertions.next_if(|&(place, _)| place == index);
        block.insts.extend(inserted.map(|(_, instruction)| plain(instruction, origin)));
        block.insts.extend(Some(inst).filter(stays));
    }
    block.insts.extend(insertions.map(|(_, instruction)| plain(instruction, origin)));
}
