//! The skeleton of a flat function: its control flow, and the position of each leaf in it.

use super::node::Position;
use crate::flat::{Def, Function, Value};
use crate::graph::{Dominators, Loops};
use crate::index::BlockId;

pub struct Outline {
    pub dominators: Dominators,
    pub loops: Loops,
    /// By value. Only those of phis and results count.
    positions: Vec<Position>,
    /// By position.
    blocks: Vec<BlockId>,
    /// By block.
    starts: Vec<Position>,
    uses: Vec<u32>,
}

impl Outline {
    /// The blocks must be in an order in which each follows its dominators.
    pub fn of(function: &Function) -> Self {
        let graph = function.graph();
        let mut outline = Self {
            dominators: Dominators::of(&graph),
            loops: Loops::of(&graph),
            positions: vec![Position(0); function.values.len()],
            blocks: Vec::new(),
            starts: Vec::new(),
            uses: count_uses(function),
        };
        for (index, block) in function.blocks.iter().enumerate() {
            outline.starts.push(Position::new(outline.blocks.len()));
            outline.add_position(BlockId::new(index), &block.phis);
            for &effect in &block.effects {
                outline.add_position(BlockId::new(index), &function.effects[effect].results);
            }
        }
        outline
    }

    fn add_position(&mut self, block: BlockId, leaves: &[Value]) {
        leaves.iter().for_each(|&leaf| self.positions[leaf] = Position::new(self.blocks.len()));
        self.blocks.push(block);
    }

    pub fn position(&self, leaf: Value) -> Position {
        self.positions[leaf]
    }

    pub fn start(&self, block: BlockId) -> Position {
        self.starts[block]
    }

    pub fn block(&self, position: Position) -> BlockId {
        self.blocks[position]
    }

    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value]
    }
}

fn count_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.values.len()];
    for block in &function.blocks {
        let of_phis = block.phis.iter().flat_map(|&phi| function.phi_inputs(phi));
        let of_effects =
            block.effects.iter().flat_map(|&effect| &function.effects[effect].operands);
        of_phis.chain(of_effects).chain(block.exit.operands()).for_each(|&value| uses[value] += 1);
    }
    for (index, data) in function.values.iter().enumerate().rev() {
        if let (Def::Pure { operands, .. }, 1..) = (&data.def, uses[index]) {
            operands.iter().for_each(|&operand| uses[operand] += 1);
        }
    }
    uses
}
