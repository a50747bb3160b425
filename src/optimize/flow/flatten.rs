//! Replaces a branch over little work by selects, and two branches in a row by one.

use smallvec::SmallVec;

use super::blocks::absorb_successors;
use super::work::Uses;
use crate::cost::Model;
use crate::flat::{
    Builder, EffectId, EffectKind, Exit, Function, Pseudo, Replacements, Value, Values,
};
use crate::graph::Loops;
use crate::index::BlockId;
use crate::optimize::Options;
use crate::semantics::Type;

/// One way out of a branch, up to the first block that does something or that others lead to.
#[derive(Clone, Copy)]
struct Side {
    /// The condition's value on this side.
    truth: bool,
    /// The last block before `end`: the branch's own, or one that only passes on.
    last: BlockId,
    end: BlockId,
}

struct Flattener<'a> {
    builder: Builder<'a>,
    model: &'a Model,
    options: Options,
    uses: Uses,
    loops: Loops,
    replacements: &'a mut Replacements,
}

/// The blocks must be in reverse postorder. Those that go are left without edges.
pub fn run(
    function: &mut Function,
    model: &Model,
    options: Options,
    replacements: &mut Replacements,
) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let (uses, loops) = (Uses::of(function), Loops::of(&function.graph()));
    let mut flattener =
        Flattener { builder: Builder::new(function), model, options, uses, loops, replacements };
    let mut changed = false;
    for block in flattener.builder.function.block_ids().rev() {
        while flattener.flatten(block) {
            absorb_successors(flattener.builder.function, block, flattener.replacements);
            changed = true;
        }
    }
    changed
}

impl Flattener<'_> {
    fn flatten(&mut self, block: BlockId) -> bool {
        let function = &*self.builder.function;
        let Exit::Branch { condition, then, otherwise } = function.blocks[block].exit else {
            return false;
        };
        self.builder.span = function.blocks[block].span;
        let sides = [self.side(block, true, then), self.side(block, false, otherwise)];
        if sides[0].end == sides[1].end {
            return self.convert(block, condition, sides);
        }
        self.fuse(block, condition, sides[0], sides[1])
            || self.fuse(block, condition, sides[1], sides[0])
    }

    fn side(&self, block: BlockId, truth: bool, target: BlockId) -> Side {
        let data = &self.builder.function.blocks[target];
        match data.exit {
            Exit::Jump(end) if self.is_passage(target) => Side { truth, last: target, end },
            _ => Side { truth, last: block, end: target },
        }
    }

    /// Whether the block has one way in, and no effect that cannot take a condition instead.
    fn is_passage(&self, block: BlockId) -> bool {
        let function = &*self.builder.function;
        let data = &function.blocks[block];
        let takes_condition = |&id: &EffectId| {
            matches!(function.effects[id].kind, EffectKind::Pseudo(Pseudo::Kill | Pseudo::Demote))
        };
        data.predecessors.len() == 1
            && data.phis.is_empty()
            && data.effects.iter().all(takes_condition)
    }

    fn holds(&mut self, condition: Value, truth: bool) -> Value {
        if truth { condition } else { self.builder.not(condition) }
    }

    /// Whether a select takes the place of a move, or of the merging of lane masks.
    fn is_free_to_select(&self, a: Value, b: Value) -> bool {
        let is_fixed = |value| self.builder.is_undef(value) || self.builder.bits(value).is_some();
        self.builder.ty(a) == Type::B1 || is_fixed(a) || is_fixed(b)
    }

    /// Whether running both ways and selecting among their phi inputs costs less than a branch.
    fn is_cheap(&mut self, inputs: [&[Value]; 2], also_needed: &[Value]) -> bool {
        let function = &*self.builder.function;
        let is_computed =
            |&value: &Value| self.uses.count(value) == 1 && !function.operands(value).is_empty();
        let mut work = [SmallVec::<[Value; 8]>::from_slice(also_needed), SmallVec::new()];
        let mut selects = 0;
        for (a, b) in inputs[0].iter().zip(inputs[1]).filter(|(a, b)| a != b) {
            work[0].push(*a);
            work[1].push(*b);
            if (is_computed(a) || is_computed(b)) && !self.is_free_to_select(*a, *b) {
                selects += self.builder.ty(*a).bits().div_ceil(32);
            }
        }
        let limit = u32::from(self.model.control.worth_skipping);
        // Even selects that replace moves need both sides' values in registers at once.
        if work[1].len() as u32 * self.model.default_cycles() > limit {
            return false;
        }
        let mut sides = 0;
        for roots in &work {
            match self.uses.exclusive_cycles(function, self.model, self.replacements, roots, limit)
            {
                Some(cycles) => sides += u32::from(cycles > 0),
                None => return false,
            }
        }
        selects <= self.options.selects_per_side * sides.max(1)
    }

    /// Takes a side's block out of the graph. Its kills and demotes move to `block`.
    fn dissolve(&mut self, block: BlockId, condition: Value, side: Side) {
        self.builder.function.remove_predecessor(side.last, side.end);
        if side.last == block {
            return;
        }
        let passage = &mut self.builder.function.blocks[side.last];
        passage.predecessors.clear();
        passage.exit = Exit::Unreachable;
        for id in std::mem::take(&mut passage.effects) {
            let (elsewhere, keep) =
                (self.holds(condition, !side.truth), self.builder.function.effects[id].operands[0]);
            self.builder.function.effects[id].operands[0] = self.builder.or(elsewhere, keep);
            self.builder.function.blocks[block].effects.push(id);
        }
    }

    fn select_all(&mut self, condition: Value, a: &[Value], b: &[Value]) -> Values {
        a.iter().zip(b).map(|(&a, &b)| self.builder.select(condition, a, b)).collect()
    }

    /// Both sides end in one block.
    fn convert(&mut self, block: BlockId, condition: Value, sides: [Side; 2]) -> bool {
        let [a, b] = sides.map(|side| self.builder.function.edge_values(side.last, side.end));
        if !self.is_cheap([&a, &b], &[]) {
            return false;
        }
        sides.into_iter().for_each(|side| self.dissolve(block, condition, side));
        let inputs = self.select_all(condition, &a, &b);
        self.builder.function.add_predecessor(block, sides[0].end, &inputs);
        self.builder.function.blocks[block].exit = Exit::Jump(sides[0].end);
        true
    }

    /// One side is only a second branch, of which one side ends where the `direct` one does.
    fn fuse(&mut self, block: BlockId, first: Value, inner: Side, direct: Side) -> bool {
        let (function, test) = (&*self.builder.function, inner.end);
        let Exit::Branch { condition: second, then, otherwise } = function.blocks[test].exit else {
            return false;
        };
        if inner.last != block
            || !self.is_passage(test)
            || !function.blocks[test].effects.is_empty()
        {
            return false;
        }
        let ways =
            [(self.side(test, true, then), otherwise), (self.side(test, false, otherwise), then)];
        let Some((shared, onward)) = ways.into_iter().find(|(side, _)| side.end == direct.end)
        else {
            return false;
        };
        let has_effects =
            |side: Side, from| side.last != from && !function.blocks[side.last].effects.is_empty();
        if has_effects(shared, test) || has_effects(direct, block) || onward == direct.end {
            return false;
        }
        let [late, early] = [shared, direct].map(|side| function.edge_values(side.last, side.end));
        // A second exit of a loop costs less than a select that saves no move.
        let is_exit = self.loops.innermost(block) != self.loops.innermost(direct.end);
        let needs_select = |(&a, &b): (&Value, &Value)| a != b && !self.is_free_to_select(a, b);
        if (is_exit && late.iter().zip(&early).any(needs_select))
            || !self.is_cheap([&late, &early], &[second])
        {
            return false;
        }
        self.dissolve(test, second, shared);
        self.dissolve(block, first, direct);
        let (passes_first, passes_second) =
            (self.holds(first, inner.truth), self.holds(second, !shared.truth));
        let inputs = self.select_all(passes_first, &late, &early);
        let condition = self.builder.and(passes_first, passes_second);
        let function = &mut *self.builder.function;
        function.add_predecessor(block, direct.end, &inputs);
        function.replace_predecessor(onward, test, block);
        function.blocks[test].predecessors.clear();
        function.blocks[test].exit = Exit::Unreachable;
        function.blocks[block].exit =
            Exit::Branch { condition, then: onward, otherwise: direct.end };
        true
    }
}
