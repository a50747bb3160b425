//! Strength reduction: an address or a product that grows by a fixed step gets a counter of its own.

use rustc_hash::FxHashMap;

use super::facts::{Uses, count_uses};
use super::linear::{Extension, is_disjoint, is_exact};
use super::{Shape, Variation, access_of};
use crate::flat::{Builder, Def, EffectId, Function, Replacements, Value};
use crate::graph::LoopId;
use crate::index::BlockId;
use crate::semantics::{Flags, Generic, Op, Space, Type};

/// The most operations between a counter and what is reduced.
const DEPTH: u32 = 8;
/// The most dwords of new counters in one loop.
const COUNTER_DWORDS: u32 = 16;
/// Costs count quarters of an instruction, since the loop runs several times for each start.
const INSTRUCTION: u32 = 4;

/// A value that is `start + step * n` in iteration `n`. Without a step it is invariant.
#[derive(Clone, Copy)]
struct Progression {
    start: Value,
    step: Option<Value>,
}

/// The loop being reduced.
#[derive(Clone, Copy)]
struct Scope {
    id: LoopId,
    header: BlockId,
    /// The latch's place among the header's two predecessors.
    latch: usize,
    /// The value is known to be used in the first iteration, if it is used at all.
    is_used_first: bool,
}

struct Reducer<'a, 'f> {
    builder: &'a mut Builder<'f>,
    shape: &'a Shape,
    variation: Variation,
    earliest: Vec<BlockId>,
    uses: Vec<Uses>,
    counters: FxHashMap<(LoopId, Value, Value), Value>,
    spent: Vec<u32>,
    has_inner_loops: Vec<bool>,
    /// What each address, and each part of one, has become.
    addresses: FxHashMap<Value, Value>,
}

pub fn reduce(builder: &mut Builder, shape: &Shape, replacements: &mut Replacements) {
    let function = &*builder.function;
    let uses = count_uses(function);
    let (variation, earliest) =
        (Variation::of(function, shape), function.earliest_blocks(&shape.dominators));
    let products = repeated_products(function, shape, &earliest);
    let spent = vec![0; shape.loops.count()];
    let mut has_inner_loops = vec![false; spent.len()];
    for parent in shape.loops.ids().filter_map(|id| shape.loops[id].parent) {
        has_inner_loops[parent] = true;
    }
    let mut reducer = Reducer {
        builder,
        shape,
        variation,
        earliest,
        uses,
        counters: FxHashMap::default(),
        addresses: FxHashMap::default(),
        has_inner_loops,
        spent,
    };
    for &block in shape.order.iter().filter(|&&block| shape.loops.depth(block) != 0) {
        for id in reducer.builder.function.blocks[block].effects.clone() {
            reducer.reduce_address(id, block);
        }
    }
    for product in products {
        let product = reducer.with_sums(product);
        if let Some(counter) = reducer.counter_for(product, None) {
            replacements.insert(product, counter);
        }
    }
}

/// The products that are used in the loop in which they vary.
fn repeated_products(function: &Function, shape: &Shape, earliest: &[BlockId]) -> Vec<Value> {
    let mut depths = vec![0; function.values.len()];
    for (id, block) in function.block_ids().zip(&function.blocks) {
        let operands = block.effects.iter().flat_map(|&effect| &function.effects[effect].operands);
        let used = operands.chain(block.exit.operands()).map(|&value| (value, id));
        let inputs = block
            .phis
            .iter()
            .flat_map(|&phi| function.phi_inputs(phi).iter().zip(&block.predecessors));
        for (value, place) in used.chain(inputs.map(|(&value, &from)| (value, from))) {
            depths[value] = shape.loops.depth(place).max(depths[value]);
        }
    }
    for value in function.value_ids().rev() {
        function.operands(value).iter().for_each(|&it| depths[it] = depths[it].max(depths[value]));
    }
    let is_product = |&value: &Value| function.matches::<2>(Generic::Mul, value).is_some();
    let is_repeated = |&value: &Value| depths[value] >= shape.loops.depth(earliest[value]);
    function.value_ids().filter(is_product).filter(is_repeated).collect()
}

impl Reducer<'_, '_> {
    /// `value` with the invariant terms that are added to it and to nothing else.
    fn with_sums(&self, mut value: Value) -> Value {
        while let Uses { count: 1, user: Some(user), .. } = self.uses[value]
            && let Some([a, b]) = self.builder.matches(Generic::Add, user)
            && let Some(id) = self.shape.loops.innermost(self.earliest[value])
            && self.builder.bits(b).is_none()
            && !self.shape.loops.contains(id, self.earliest[if a == value { b } else { a }])
        {
            value = user;
        }
        value
    }

    fn reduce_address(&mut self, id: EffectId, block: BlockId) {
        let effect = &self.builder.function.effects[id];
        if let Some(access) = access_of(effect) {
            let (address, has_scalar_base) =
                (effect.operands[0], matches!(access.space, Space::Global | Space::Scalar));
            self.builder.function.effects[id].operands[0] =
                self.reduced(address, block, has_scalar_base, DEPTH);
        }
    }

    /// `address` with a counter in it. What the instruction adds by itself stays as it is, and so
    /// does the step from an earlier address.
    fn reduced(
        &mut self,
        address: Value,
        block: BlockId,
        has_scalar_base: bool,
        depth: u32,
    ) -> Value {
        if let Some(&known) = self.addresses.get(&address) {
            return known;
        }
        let reduced = match self.builder.def(address).clone() {
            Def::Pure { op: Op::Generic(Generic::Freeze, _), operands, .. } if depth != 0 => {
                let inner = self.reduced(operands[0], block, has_scalar_base, depth - 1);
                Some(self.builder.freeze(inner))
            }
            Def::Pure {
                op: Op::Generic(generic @ (Generic::Add | Generic::Sub), _),
                flags,
                operands,
            } if depth != 0 => {
                let (base, offset) = (operands[0], operands[1]);
                let narrow =
                    self.builder.matches_constant(Generic::Pack, offset).filter(|&(_, high)| {
                        high == 0
                            && has_scalar_base
                            && !self.variation.is_divergent(self.builder.function, base)
                    });
                let depths =
                    [offset, base].map(|it| self.variation.depth(self.builder.function, it));
                let is_step = depths[0] < depths[1] && self.addresses.contains_key(&base);
                (self.builder.bits(offset).is_some() || narrow.is_some() || is_step).then(|| {
                    let base =
                        self.reduced(base, block, has_scalar_base && narrow.is_none(), depth - 1);
                    let counter = narrow.and_then(|(low, _)| self.counter_for(low, Some(block)));
                    let offset = counter.map_or(offset, |counter| self.builder.pack(counter, 0));
                    self.builder.flagged(generic, flags, base, offset)
                })
            }
            _ => None,
        };
        let reduced = reduced.or_else(|| self.counter_for(address, Some(block))).unwrap_or(address);
        self.addresses.insert(address, reduced);
        reduced
    }

    /// A phi that has the value of `value`, where that is cheaper. `access` is the block of the
    /// access whose address it is.
    fn counter_for(&mut self, value: Value, access: Option<BlockId>) -> Option<Value> {
        let loops = &self.shape.loops;
        let id = loops.innermost(*self.earliest.get(value.index())?)?;
        let header = loops[id].header;
        let (latch, latch_block) = self.shape.latch(self.builder.function, id)?;
        let is_used_first =
            access.is_some_and(|block| self.shape.dominators.dominates(block, latch_block));
        let scope = Scope { id, header, latch, is_used_first };
        let ty = self.builder.ty(value);
        let dwords = ty.bits() / 32;
        // A pair of VGPRs is not worth holding through inner loops, or for an access that may not run.
        let is_brief = is_used_first && !self.has_inner_loops[id];
        if dwords == 2 && !is_brief && self.variation.is_divergent(self.builder.function, value) {
            return None;
        }
        // The start costs about what the value did, and runs a quarter as often.
        if dwords == 0 || 3 * self.cost(scope, value, DEPTH) <= 4 * dwords * INSTRUCTION {
            return None;
        }
        self.builder.span = self.builder.function.values[value].span;
        let Progression { start, step } = self.progression(scope, value, Extension::None, DEPTH)?;
        let step = step?;
        let key = (id, start, step);
        if let Some(&counter) = self.counters.get(&key) {
            return Some(counter);
        }
        if self.spent[id] + dwords > COUNTER_DWORDS {
            return None;
        }
        self.spent[id] += dwords;
        let counter = self.builder.phi(header, ty, &[start, start]);
        self.builder.function.phi_inputs_mut(counter)[latch] = self.builder.add(counter, step);
        self.counters.insert(key, counter);
        Some(counter)
    }

    fn is_invariant(&self, scope: Scope, value: Value) -> bool {
        !self.shape.loops.contains(scope.id, self.earliest[value])
    }

    /// What computing `value` takes in each iteration. Shared operands count in part.
    fn cost(&mut self, scope: Scope, value: Value, depth: u32) -> u32 {
        let Def::Pure { op: Op::Generic(generic, ty), operands, .. } =
            self.builder.def(value).clone()
        else {
            return 0;
        };
        if depth == 0 || self.is_invariant(scope, value) {
            return 0;
        }
        let is_divergent = self.variation.is_divergent(self.builder.function, value);
        let is_short = operands.iter().all(|&operand| self.builder.maximum(operand) >> 24 == 0);
        let instructions = match (generic, ty, is_divergent) {
            (Generic::Mul, Type::B64, _) => 6,
            (Generic::Mul, _, true) if !is_short => 4,
            (Generic::Lo | Generic::Hi, ..) => 0,
            (Generic::Pack, ..) => u32::from(self.builder.bits(operands[1]).is_some()),
            (Generic::Shl, Type::B64, false) => 1,
            _ => ty.bits().div_ceil(32),
        };
        let shares = operands.iter().map(|&operand| match self.uses[operand] {
            Uses { is_merged: true, .. } => 0,
            Uses { count, .. } => self.cost(scope, operand, depth - 1) / count.max(1),
        });
        instructions * INSTRUCTION + shares.sum::<u32>()
    }

    fn extend(&mut self, value: Value, extension: Extension) -> Value {
        match extension {
            Extension::None => value,
            Extension::Zero => self.builder.resize(value, Type::B64),
            Extension::Sign => self.builder.resize_signed(value, Type::B64),
        }
    }

    /// The progression of `value`, extended to 64 bits unless `extension` is none.
    fn progression(
        &mut self,
        scope: Scope,
        value: Value,
        extension: Extension,
        depth: u32,
    ) -> Option<Progression> {
        if self.is_invariant(scope, value) {
            return Some(Progression { start: self.extend(value, extension), step: None });
        }
        let (generic, flags, a, b) = match self.builder.def(value) {
            Def::Phi { block, .. } if *block == scope.header => {
                return self.counter(scope, value, extension);
            }
            Def::Pure { op: Op::Generic(generic, _), flags, operands } if depth != 0 => {
                (*generic, *flags, operands[0], operands[operands.len() - 1])
            }
            _ => return None,
        };

        match generic {
            Generic::Pack if self.builder.ty(value) == Type::B64 => {
                return self.extended(scope, flags, a, b, depth - 1);
            }
            Generic::Lo if extension == Extension::None && self.builder.ty(a) == Type::B64 => {
                let Progression { start, step } =
                    self.progression(scope, a, extension, depth - 1)?;
                return Some(Progression {
                    start: self.builder.lo(start),
                    step: step.map(|it| self.builder.lo(it)),
                });
            }
            Generic::Or if is_disjoint(self.builder, flags, [a, b]) => {}
            Generic::Add | Generic::Sub | Generic::Mul
                if is_exact(self.builder, extension, generic, flags, [a, b]) => {}
            Generic::Shl
                if self.builder.bits(b).is_some_and(|amount| amount < 31)
                    && is_exact(self.builder, extension, generic, flags, [a, b]) => {}
            _ => return None,
        }
        let left = self.progression(scope, a, extension, depth - 1)?;
        let right_extension = if generic == Generic::Shl { Extension::None } else { extension };
        let right = self.progression(scope, b, right_extension, depth - 1)?;
        let generic = if generic == Generic::Or { Generic::Add } else { generic };
        let mut apply = |a: Value, b: Value| self.builder.flagged(generic, Flags::empty(), a, b);
        let start = apply(left.start, right.start);
        let step = match (generic, left.step, right.step) {
            (Generic::Add | Generic::Sub, Some(a), Some(b)) => apply(a, b),
            (Generic::Add | Generic::Sub, Some(step), None) | (Generic::Add, None, Some(step)) => {
                step
            }
            (Generic::Sub, None, Some(step)) => self.builder.sub(0, step),
            (_, Some(step), None) => apply(step, right.start),
            (Generic::Mul, None, Some(step)) => apply(step, left.start),
            _ => return None,
        };
        Some(Progression { start, step: Some(step) })
    }

    /// The progression of a 64-bit value whose halves are `low` and `high`.
    fn extended(
        &mut self,
        scope: Scope,
        flags: Flags,
        low: Value,
        high: Value,
        depth: u32,
    ) -> Option<Progression> {
        let extensions: &[Extension] = match self.builder.bits(high) {
            Some(0) if flags.contains(Flags::NSW) => &[Extension::Zero, Extension::Sign],
            Some(0) => &[Extension::Zero],
            _ if self.builder.matches_constant(Generic::Ashr, high) == Some((low, 31)) => {
                &[Extension::Sign]
            }
            _ => return None,
        };
        let (wide, extension) = extensions
            .iter()
            .find_map(|&it| Some((self.progression(scope, low, it, depth)?, it)))?;
        if !scope.is_used_first {
            return Some(wide);
        }
        // The first value does not wrap either, so it can be computed in 32 bits.
        let narrow = self.progression(scope, low, Extension::None, depth)?;
        Some(Progression { start: self.extend(narrow.start, extension), ..wide })
    }

    /// The progression of a phi of the header, if it only ever adds one invariant step.
    fn counter(&mut self, scope: Scope, phi: Value, extension: Extension) -> Option<Progression> {
        let inputs = self.builder.function.phi_inputs(phi);
        let (start, next) = (inputs[1 - scope.latch], inputs[scope.latch]);
        let Def::Pure { op: Op::Generic(Generic::Add, _), flags, operands } =
            self.builder.def(next)
        else {
            return None;
        };
        let step = match operands[..] {
            [own, step] | [step, own] if own == phi && step.index() < self.earliest.len() => step,
            _ => return None,
        };
        let is_steady = self.is_invariant(scope, step) && !self.builder.is_undef(start);
        (is_steady && is_exact(self.builder, extension, Generic::Add, *flags, [phi, step])).then(
            || Progression {
                start: self.extend(start, extension),
                step: Some(self.extend(step, extension)),
            },
        )
    }
}
