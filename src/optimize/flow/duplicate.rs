//! Gives some predecessors of a block their own copy of it, and keeps the function in SSA form.

use rustc_hash::FxHashMap;

use crate::flat::{Builder, Def, Value, Values};
use crate::graph::Dominators;
use crate::index::BlockId;

/// Copies a block without effects for the `chosen` predecessors, and gives the copy.
///
/// Below the block its phis then have several versions: its own, the copy's, and a new one
/// wherever two meet. Each version is named by the block that holds it. Unused and trivial phis
/// are left for the caller to remove.
pub fn duplicate(
    builder: &mut Builder,
    dominators: &Dominators,
    block: BlockId,
    chosen: &[BlockId],
) -> BlockId {
    let originals = builder.function.blocks[block].phis.clone();
    let mut renamer = Renamer::new(builder, &originals);
    let mut region = builder.function.graph().reverse_postorder();
    region.retain(|&below| below != block && dominators.dominates(block, below));
    let copy = copy_block(builder, block, chosen);
    let versions = find_versions(builder, [block, copy], &region);
    let version_of = |block: BlockId| versions[block].unwrap_or(block);

    let meetings: Vec<BlockId> =
        region.iter().copied().filter(|&at| version_of(at) == at).collect();
    for &meeting in &meetings {
        for &original in &originals {
            let inputs =
                Values::from_elem(original, builder.function.blocks[meeting].predecessors.len());
            let phi = builder.phi(meeting, builder.ty(original), &inputs);
            renamer.copies.insert((meeting, original), phi);
        }
    }
    for (&original, &phi) in originals.iter().zip(&builder.function.blocks[copy].phis) {
        renamer.copies.insert((copy, original), phi);
    }
    for &user in region.iter().chain([&copy]).filter(|&&user| version_of(user) != block) {
        renamer.rename_uses(builder, user, version_of(user));
    }
    copy
}

fn copy_block(builder: &mut Builder, block: BlockId, chosen: &[BlockId]) -> BlockId {
    let copy = builder.function.add_block(builder.function.blocks[block].span);
    for phi in builder.function.blocks[block].phis.clone() {
        builder.span = builder.function.values[phi].span;
        builder.phi(copy, builder.ty(phi), &[]);
    }
    let function = &mut *builder.function;
    for &from in chosen {
        function.add_predecessor(from, copy, &function.edge_values(from, block));
        function.remove_predecessor(from, block);
        function.replace_successor(from, block, copy);
    }
    function.blocks[copy].exit = function.blocks[block].exit.clone();
    for successor in function.blocks[block].exit.successors() {
        function.add_predecessor(copy, successor, &function.edge_values(block, successor));
    }
    copy
}

fn find_versions(
    builder: &Builder,
    sources: [BlockId; 2],
    region: &[BlockId],
) -> Vec<Option<BlockId>> {
    let mut versions = vec![None; builder.function.blocks.len()];
    sources.into_iter().for_each(|source| versions[source] = Some(source));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in region {
            let mut incoming = builder.function.blocks[block]
                .predecessors
                .iter()
                .filter_map(|&from| versions[from]);
            let first = incoming.next();
            let is_meeting =
                versions[block] == Some(block) || incoming.any(|other| Some(other) != first);
            let version = if is_meeting { Some(block) } else { first };
            changed |= std::mem::replace(&mut versions[block], version) != version;
        }
    }
    versions
}

/// Makes the pure values that depend on some phis anew, for each version of those.
struct Renamer {
    depends: Vec<bool>,
    copies: FxHashMap<(BlockId, Value), Value>,
}

impl Renamer {
    fn new(builder: &Builder, phis: &[Value]) -> Self {
        let function = &*builder.function;
        let mut depends = vec![false; function.values.len()];
        phis.iter().for_each(|&phi| depends[phi] = true);
        let first = phis.iter().min().map_or(depends.len(), |phi| phi.index());
        for value in (first..depends.len()).map(Value::new) {
            depends[value] |= function.operands(value).iter().any(|&operand| depends[operand]);
        }
        Self { depends, copies: FxHashMap::default() }
    }

    fn known(&self, version: BlockId, value: Value) -> Option<Value> {
        match self.depends.get(value.index()) {
            Some(true) => self.copies.get(&(version, value)).copied(),
            _ => Some(value),
        }
    }

    fn rename(&mut self, builder: &mut Builder, version: BlockId, root: Value) -> Value {
        let mut pending = Values::new();
        let mut value = root;
        loop {
            if let Some(copy) = self.known(version, value) {
                let Some(user) = pending.pop() else { return copy };
                value = user;
                continue;
            }
            let data = &builder.function.values[value];
            let Def::Pure { op, flags, operands } = &data.def else {
                unreachable!("each phi has a copy")
            };
            let renamed: Result<Values, Value> = operands
                .iter()
                .map(|&operand| self.known(version, operand).ok_or(operand))
                .collect();
            match renamed {
                Ok(operands) => {
                    let (op, flags, ty) = (*op, *flags, data.ty);
                    builder.span = data.span;
                    self.copies.insert((version, value), builder.pure(op, ty, flags, &operands));
                }
                Err(missing) => pending.push(std::mem::replace(&mut value, missing)),
            }
        }
    }

    /// Renames what the block's effects and exit use, and what it gives to phis.
    fn rename_uses(&mut self, builder: &mut Builder, block: BlockId, version: BlockId) {
        for id in builder.function.blocks[block].effects.clone() {
            let mut operands = std::mem::take(&mut builder.function.effects[id].operands);
            operands.iter_mut().for_each(|value| *value = self.rename(builder, version, *value));
            builder.function.effects[id].operands = operands;
        }
        let mut exit = builder.function.blocks[block].exit.clone();
        exit.operands_mut()
            .iter_mut()
            .for_each(|value| *value = self.rename(builder, version, *value));
        for successor in exit.successors() {
            let edge = builder.function.edge_index(block, successor);
            for phi in builder.function.blocks[successor].phis.clone() {
                let input = builder.function.phi_inputs(phi)[edge];
                builder.function.phi_inputs_mut(phi)[edge] = self.rename(builder, version, input);
            }
        }
        builder.function.blocks[block].exit = exit;
    }
}
