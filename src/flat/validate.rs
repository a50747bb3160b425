//! Where values exist, and a check of everything that the flat form promises.

use itertools::Itertools;

use super::{Def, Exit, Function, Value};
use crate::graph::Dominators;
use crate::index::BlockId;
use crate::semantics::{Op, Type};

impl Function {
    /// For each value, the highest block in the dominator tree at whose end it can be computed.
    pub fn earliest_blocks(&self, dominators: &Dominators) -> Vec<BlockId> {
        let mut earliest = vec![BlockId(0); self.values.len()];
        for (id, block) in self.block_ids().zip(&self.blocks) {
            let results = block.effects.iter().flat_map(|&effect| &self.effects[effect].results);
            results.chain(&block.phis).for_each(|&value| earliest[value] = id);
        }
        for value in self.value_ids() {
            let blocks = self.operands(value).iter().map(|&operand| earliest[operand]);
            if let Some(deepest) = blocks.max_by_key(|&block| dominators.depth(block)) {
                earliest[value] = deepest;
            }
        }
        earliest
    }

    /// Says which promise of the flat form is broken, if any is. Debug builds run it.
    pub fn validate(&self) -> Result<(), String> {
        self.validate_edges()?;
        let live = self.live_values();
        for value in self.value_ids().filter(|&value| live[value]) {
            self.validate_value(value).map_err(|fault| format!("v{} {fault}", value.0))?;
        }
        self.validate_dominance(&live)
    }

    fn validate_edges(&self) -> Result<(), String> {
        let graph = self.graph();
        for (id, block) in self.block_ids().zip(&self.blocks) {
            let is_at_home = |&phi: &Value| {
                matches!(&self.values[phi].def, Def::Phi { block: home, inputs }
                    if *home == id && inputs.len() == block.predecessors.len())
            };
            let fault = if !block
                .predecessors
                .iter()
                .sorted()
                .eq(graph.predecessors(id).iter().sorted())
            {
                "lists the wrong predecessors"
            } else if !block.exit.successors().iter().all_unique() {
                "branches twice to one block"
            } else if !block.phis.iter().all(is_at_home) {
                "has a phi that does not fit it"
            } else if matches!(block.exit, Exit::Branch { condition, .. } if self.values[condition].ty != Type::B1)
            {
                "branches on more than one bit"
            } else {
                continue;
            };
            return Err(format!("b{} {fault}", id.0));
        }
        Ok(())
    }

    fn validate_value(&self, value: Value) -> Result<(), &'static str> {
        let data = &self.values[value];
        let type_of = |&value: &Value| self.values[value].ty;
        let is_typed = match &data.def {
            Def::Const(bits) => bits & !data.ty.mask() == 0,
            Def::Phi { inputs, .. } => inputs.iter().all(|input| type_of(input) == data.ty),
            Def::Pure { op, operands, .. } => {
                let exists = match op {
                    Op::Generic(generic, ty) => generic.signature().widths.contains(&ty.bits()),
                    Op::Machine(opcode, _) => opcode.exists_on(self.interface.target),
                    Op::Address(..) => true,
                };
                exists
                    && op.result_type() == data.ty
                    && operands.iter().map(type_of).eq(op.operand_types())
            }
            _ => true,
        };
        let is_bad = |&operand: &Value| operand >= value || self.values[operand].def == Def::Undef;
        match (is_typed, self.operands(value).iter().any(is_bad)) {
            (false, _) => Err("is ill typed"),
            (_, true) => Err("has an operand that is undefined or comes later"),
            _ => Ok(()),
        }
    }

    fn validate_dominance(&self, live: &[bool]) -> Result<(), String> {
        let dominators = Dominators::of(&self.graph());
        let mut homes = vec![None; self.values.len()];
        let mut uses = Vec::new();
        for id in self.block_ids().filter(|&id| dominators.is_reachable(id)) {
            let block = &self.blocks[id];
            for &phi in block.phis.iter().filter(|&&phi| live[phi]) {
                homes[phi] = Some((id, 0));
                let sources = self.phi_inputs(phi).iter().zip(&block.predecessors);
                uses.extend(sources.map(|(&input, &from)| (input, from, usize::MAX)));
            }
            for (place, &effect) in block.effects.iter().enumerate() {
                let effect = &self.effects[effect];
                uses.extend(effect.operands.iter().map(|&operand| (operand, id, place + 1)));
                effect.results.iter().for_each(|&result| homes[result] = Some((id, place + 1)));
            }
            uses.extend(block.exit.operands().iter().map(|&operand| (operand, id, usize::MAX)));
        }
        let precedes = |(home, at): (BlockId, usize), (block, place): (BlockId, usize)| {
            if home == block { at < place } else { dominators.dominates(home, block) }
        };
        for value in self.value_ids().filter(|&value| live[value]) {
            if !matches!(self.values[value].def, Def::Phi { .. } | Def::Result(_)) {
                let mut places = self.operands(value).iter().map(|&operand| homes[operand]);
                homes[value] = places.try_fold((BlockId(0), 0), |latest, place| match place? {
                    place if place == latest || precedes(latest, place) => Some(place),
                    place => precedes(place, latest).then_some(latest),
                });
            }
        }
        uses.retain(|&(value, block, _)| live[value] && dominators.is_reachable(block));
        let exists = |&(value, block, place): &(Value, BlockId, usize)| {
            homes[value].is_some_and(|home| precedes(home, (block, place)))
        };
        match uses.iter().find(|used| !exists(used)) {
            Some((value, block, _)) => Err(format!("v{} does not exist in b{}", value.0, block.0)),
            None => Ok(()),
        }
    }
}
