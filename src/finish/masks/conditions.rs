//! Puts branch conditions in the form that takes the fewest mask operations.
//!
//! Negations move down into the comparisons. That leaves no bits outside exec, so the mask can
//! become exec or be tested as it is.

use rustc_hash::FxHashMap;

use super::route::{Edge, Route};
use crate::abi::Bank;
use crate::index::BlockId;
use crate::isa::Format;
use crate::isa::Opcode::{self, *};
use crate::machine::{Exit, Function, Inst, Op, Operand, Temp};

/// How many operations deep a condition is rewritten.
const DEPTH: u32 = 8;

/// Only a lane mask can diverge.
pub(super) fn find_uniform(function: &mut Function) {
    for block in &mut function.blocks {
        if let Exit::Branch { condition, divergent, .. } = &mut block.exit {
            *divergent &= condition.temps().any(|temp| function.temps[temp].bank == Bank::Sgpr);
        }
    }
}

/// Says whether any branch has changed sides.
///
/// A condition should hold in the lanes that a mask collects, or else in those that go first, which
/// `v_cmpx` and `s_and_saveexec` keep.
pub(super) fn orient(function: &mut Function, route: &Route) -> bool {
    let has_mask = |exit: &Exit| exit.condition().is_some_and(|it| function.is_in(Bank::Sgpr, it));
    if !function.blocks.iter().any(|block| has_mask(&block.exit)) {
        return false;
    }
    let mut trees = Trees::of(function);
    let mut changed = false;
    for from in (0..trees.function.blocks.len()).map(BlockId::new) {
        let exit = &trees.function.blocks[from].exit;
        let Some(mask) = exit.condition().cloned() else { continue };
        let rank = |side| (!route.collects(exit, Edge { from, side }), exit.successors()[side]);
        let is_backward = matches!(exit, Exit::Branch { divergent: true, .. }) && rank(1) < rank(0);
        let inverts = is_backward && trees.can_negate(&mask, DEPTH);
        trees.rewrite(&mask, inverts, DEPTH);
        if let (true, Exit::Branch { then, otherwise, .. }) =
            (inverts, &mut trees.function.blocks[from].exit)
        {
            std::mem::swap(then, otherwise);
            changed = true;
        }
    }
    changed
}

/// An `and` or an `or` of two masks, either of which may be negated.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Logic {
    is_and: bool,
    negated: [bool; 2],
}

const LOGIC: [(Opcode, Logic); 6] = [
    (s_and_b64, Logic { is_and: true, negated: [false, false] }),
    (s_andn2_b64, Logic { is_and: true, negated: [false, true] }),
    (s_nor_b64, Logic { is_and: true, negated: [true, true] }),
    (s_or_b64, Logic { is_and: false, negated: [false, false] }),
    (s_orn2_b64, Logic { is_and: false, negated: [false, true] }),
    (s_nand_b64, Logic { is_and: false, negated: [true, true] }),
];

fn logic(inst: &Inst) -> Option<Logic> {
    LOGIC.iter().find(|(opcode, _)| inst.op == Op::Real(*opcode)).map(|entry| entry.1)
}

fn opposite(inst: &Inst) -> Option<Opcode> {
    match inst.op {
        Op::Real(s_xor_b64) => Some(s_xnor_b64),
        Op::Real(s_xnor_b64) => Some(s_xor_b64),
        _ => inst.info().filter(|info| info.format == Format::Vopc)?.inverse,
    }
}

/// The instructions whose only result is a mask with one use, which is free to change them.
struct Trees<'a> {
    function: &'a mut Function,
    places: FxHashMap<Temp, (BlockId, usize)>,
}

impl<'a> Trees<'a> {
    fn of(function: &'a mut Function) -> Self {
        let uses = function.use_counts();
        let mut places = FxHashMap::default();
        for (block, data) in (0..).map(BlockId).zip(&function.blocks) {
            for (index, inst) in data.insts.iter().enumerate() {
                if let [Operand::Temps(mask), others @ ..] = &inst.defs[..]
                    && let [low, high] = mask[..]
                    && function.temps[low].bank == Bank::Sgpr
                    && (uses[low], uses[high]) == (1, 1)
                    && others.iter().all(|def| *def == Operand::Off)
                    && !inst.writes_exec()
                {
                    places.insert(low, (block, index));
                }
            }
        }
        Self { function, places }
    }

    fn place(&self, mask: &Operand, depth: u32) -> Option<(BlockId, usize)> {
        let &(block, index) = self.places.get(&mask.temps().next().filter(|_| depth > 0)?)?;
        (self.function.blocks[block].insts[index].defs[0] == *mask).then_some((block, index))
    }

    fn can_negate(&self, mask: &Operand, depth: u32) -> bool {
        let Some((block, index)) = self.place(mask, depth) else { return false };
        let inst = &self.function.blocks[block].insts[index];
        let can_negate = |arm: &Operand| {
            matches!(arm, Operand::Const(0 | u64::MAX)) || self.can_negate(arm, depth - 1)
        };
        logic(inst).is_some()
            || opposite(inst).is_some()
            || (inst.op == Op::Real(s_cselect_b64) && inst.sources[..2].iter().all(can_negate))
    }

    fn rewrite(&mut self, mask: &Operand, negate: bool, depth: u32) {
        let Some((block, index)) = self.place(mask, depth) else { return };
        let mut inst = self.function.blocks[block].insts[index].clone();
        if let Some(Logic { is_and, negated }) = logic(&inst) {
            let mut negated = [0, 1].map(|side| {
                let (source, is_negated) = (&inst.sources[side], negated[side] != negate);
                let absorbs = is_negated && self.can_negate(source, depth - 1);
                self.rewrite(source, absorbs, depth - 1);
                is_negated && !absorbs
            });
            if negated == [true, false] {
                inst.sources.swap(0, 1);
                negated.reverse();
            }
            let wanted = Logic { is_and: is_and != negate, negated };
            inst.op = LOGIC
                .iter()
                .find(|entry| entry.1 == wanted)
                .map_or(inst.op, |entry| Op::Real(entry.0));
        } else if inst.op == Op::Real(s_cselect_b64) {
            for arm in &mut inst.sources[..2] {
                match arm {
                    Operand::Const(bits) if negate => *bits = !*bits,
                    _ => self.rewrite(arm, negate, depth - 1),
                }
            }
        } else if let Some(opposite) = opposite(&inst).filter(|_| negate) {
            inst.op = Op::Real(opposite);
        }
        self.function.blocks[block].insts[index] = inst;
    }
}
