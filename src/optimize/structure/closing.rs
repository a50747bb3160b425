//! Puts a phi between a value in a loop with divergent exits and its uses after the loop.
//!
//! Each lane needs the value of its own last iteration, which an SGPR or a lane mask loses. The
//! phis take values that the loop computes anyway; what only the uses need is computed after it.

use rustc_hash::FxHashMap;

use crate::analysis::Divergence;
use crate::flat::{Def, EffectId, Function, Value, ValueData};
use crate::graph::Dominators;
use crate::index::BlockId;

/// Where a value is used.
#[derive(Clone, Copy)]
enum Use {
    /// By a pure operation or a phi, as its nth operand.
    Value(Value, usize),
    Effect(EffectId, usize),
    Exit(BlockId, usize),
}

impl Use {
    fn operand(self, function: &mut Function) -> &mut Value {
        match self {
            Self::Value(user, index) => match &mut function.values[user].def {
                Def::Pure { operands: used, .. } | Def::Phi { inputs: used, .. } => {
                    &mut used[index]
                }
                other => unreachable!("{other:?} has no operands"),
            },
            Self::Effect(effect, index) => &mut function.effects[effect].operands[index],
            Self::Exit(block, index) => &mut function.blocks[block].exit.operands_mut()[index],
        }
    }
}

struct Closer<'a> {
    function: &'a mut Function,
    divergence: &'a Divergence,
    dominators: Dominators,
    homes: Vec<BlockId>,
    /// The values that are needed in the divergent loops that make them.
    needed_inside: Vec<bool>,
    /// What stands for a value from a block on.
    closed: FxHashMap<(Value, BlockId), Value>,
    work: Vec<(Use, BlockId)>,
}

pub(super) fn close_divergent_loops(function: &mut Function) {
    let divergence = Divergence::of(function);
    if !divergence.loops().ids().any(|id| divergence.is_divergent_loop(id)) {
        return;
    }
    let mut closer = Closer {
        divergence: &divergence,
        dominators: Dominators::of(&function.graph()),
        homes: function.value_ids().map(|value| divergence.home(value)).collect(),
        needed_inside: vec![false; function.values.len()],
        closed: FxHashMap::default(),
        work: Vec::new(),
        function,
    };
    closer.find_uses();
    while let Some((place, block)) = closer.work.pop() {
        let value = *place.operand(closer.function);
        *place.operand(closer.function) = closer.close(value, block);
    }
    if !closer.closed.is_empty() {
        function.remove_dead_code();
    }
}

impl Closer<'_> {
    fn find_uses(&mut self) {
        let function = &*self.function;
        let mut note = |needed_inside: &mut [bool], value: Value, place, block| match self
            .divergence
            .loop_left(self.homes[value], block)
        {
            Some(_) => self.work.push((place, block)),
            None => needed_inside[value] = true,
        };
        let needed = &mut self.needed_inside[..];
        for (id, block) in function.block_ids().zip(&function.blocks) {
            for &phi in &block.phis {
                for (index, &input) in function.phi_inputs(phi).iter().enumerate() {
                    note(needed, input, Use::Value(phi, index), block.predecessors[index]);
                }
            }
            for &effect in &block.effects {
                for (index, &operand) in function.effects[effect].operands.iter().enumerate() {
                    note(needed, operand, Use::Effect(effect, index), id);
                }
            }
            for (index, &operand) in block.exit.operands().iter().enumerate() {
                note(needed, operand, Use::Exit(id, index), id);
            }
        }
        for value in function.value_ids().rev() {
            // Any other is dead, or has copies whose operands are closed in their turn.
            let operands = if needed[value] { function.operands(value) } else { &[] };
            for (index, &operand) in operands.iter().enumerate() {
                note(needed, operand, Use::Value(value, index), self.homes[value]);
            }
        }
    }

    /// What stands for `value` in `block`. The operands of a new value are closed later.
    fn close(&mut self, value: Value, block: BlockId) -> Value {
        let Some(id) = self.divergence.loop_left(self.homes[value], block) else {
            self.keep(value);
            return value;
        };
        let (dominators, loops) = (&self.dominators, self.divergence.loops());
        let header = loops[id].header;
        let inside = dominators
            .climb(block, |up| loops.contains(id, up) || dominators.dominates(up, header));
        let outside =
            dominators.climb(block, |up| dominators.depth(up) <= dominators.depth(inside) + 1);
        if let Some(&known) = self.closed.get(&(value, outside)) {
            return known;
        }
        let new = Value::new(self.function.values.len());
        let mut data: ValueData = self.function.values[value].clone();
        match &data.def {
            Def::Pure { operands, .. } if !self.needed_inside[value] => {
                self.work
                    .extend((0..operands.len()).map(|index| (Use::Value(new, index), outside)));
            }
            _ => {
                let block = &mut self.function.blocks[outside];
                block.phis.push(new);
                let edges = block.predecessors.iter().enumerate();
                self.work.extend(edges.map(|(index, &from)| (Use::Value(new, index), from)));
                let inputs = block.predecessors.iter().map(|_| value).collect();
                data.def = Def::Phi { block: outside, inputs };
            }
        }
        self.function.values.push(data);
        self.homes.push(outside);
        self.needed_inside.push(true);
        self.closed.insert((value, outside), new);
        new
    }

    /// Closes the operands of a value that a copy has turned out to need as it is.
    fn keep(&mut self, value: Value) {
        if !std::mem::replace(&mut self.needed_inside[value], true) {
            let operands = 0..self.function.operands(value).len();
            self.work.extend(operands.map(|index| (Use::Value(value, index), self.homes[value])));
        }
    }
}
