//! Builds sums from their terms, from the outermost loop inward, so that invariant parts leave it.

use rustc_hash::FxHashMap;

use super::borrow::{Position, with_common_flags};
use super::linear::{Extension, Reading, Sum, Term, Terms};
use super::polynomial::{Monomials, Polynomial};
use super::{Shape, Variation, access_of};
use crate::flat::{Builder, Function, Value};
use crate::semantics::{Generic, Type};

/// How many of the latest sums a new one is compared with.
pub const NEIGHBOURS: usize = 6;

/// An index, and the access that it was made for.
#[derive(Clone, Copy)]
struct Index {
    value: Value,
    position: Position,
}

pub struct Adder<'a, 'f> {
    pub builder: &'a mut Builder<'f>,
    pub variation: Variation,
    pub shape: &'a Shape,
    /// The access whose address is being built.
    pub position: Position,
    /// For each value, whether anything but an address needs it.
    is_data: Vec<bool>,
    /// What each index has become.
    indices: FxHashMap<Value, Index>,
    /// The first index with these monomials, and its constant.
    by_monomials: FxHashMap<Monomials, (Index, i64)>,
    latest: Vec<(Polynomial, Index)>,
}

impl<'a, 'f> Adder<'a, 'f> {
    pub fn new(builder: &'a mut Builder<'f>, shape: &'a Shape) -> Self {
        Self {
            variation: Variation::of(builder.function, shape),
            is_data: needed_as_data(builder.function),
            indices: FxHashMap::default(),
            by_monomials: FxHashMap::default(),
            latest: Vec::new(),
            position: Position::default(),
            shape,
            builder,
        }
    }

    /// The order in which terms are added: the loop depth, and whether it is divergent.
    pub fn rank(&mut self, value: Value) -> (u32, bool) {
        let function = &*self.builder.function;
        (self.variation.depth(function, value), self.variation.is_divergent(function, value))
    }

    /// `value` as terms, each of which changes in one loop alone or satisfies `is_wanted`.
    pub fn by_depth(
        &mut self,
        value: Value,
        reading: Reading,
        is_wanted: impl Fn(&Function, &Term) -> bool,
    ) -> Sum {
        let variation = &mut self.variation;
        let mut keep = |builder: &Builder, terms: &[Term]| {
            variation.have_one_depth(builder.function, terms)
                && !terms.iter().any(|term| is_wanted(builder.function, term))
        };
        let mut sum = Sum::of(self.builder, value, reading, &mut keep);
        sum.terms.sort_by_cached_key(|term| self.rank(term.value));
        sum
    }

    /// The sum of terms that are in the order of their ranks. Equal scales are applied once.
    pub fn total(&mut self, terms: &[Term], ty: Type) -> Option<Value> {
        let mut total = None;
        let mut rest: Terms = terms.iter().filter(|term| term.scale != 0).copied().collect();
        while let Some(&first) = rest.first() {
            let depth = self.rank(first.value).0;
            let mut group = None;
            rest.retain(|term| {
                let belongs = term.scale == first.scale && self.rank(term.value).0 == depth;
                if belongs {
                    let value = self.extended(term, ty);
                    group = self.plus(group, Some(value));
                }
                !belongs
            });
            total = Some(self.add_scaled(total, group?, first.scale));
        }
        total
    }

    pub fn add_term(&mut self, total: Value, term: &Term) -> Value {
        let value = self.extended(term, self.builder.ty(total));
        self.add_scaled(Some(total), value, term.scale)
    }

    fn add_scaled(&mut self, total: Option<Value>, value: Value, scale: i64) -> Value {
        let builder = &mut *self.builder;
        let is_subtracted = scale < 0 && total.is_some();
        let scale = if is_subtracted { scale.unsigned_abs() } else { scale as u64 }
            & builder.ty(value).mask();
        let scaled = if scale.is_power_of_two() {
            builder.shl(value, scale.ilog2())
        } else {
            builder.mul(value, scale)
        };
        match total {
            Some(total) if is_subtracted => builder.sub(total, scaled),
            Some(total) => builder.add(total, scaled),
            None => scaled,
        }
    }

    pub fn plus(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        a.into_iter().chain(b).reduce(|a, b| self.builder.add(a, b))
    }

    fn extended(&mut self, term: &Term, ty: Type) -> Value {
        match (term.extension, ty) {
            (Extension::Sign, Type::B64) => {
                let index = self.index(term.value);
                self.builder.resize_signed(index, ty)
            }
            // Known bits would not survive another order of the additions.
            (Extension::Zero, Type::B64) if self.builder.maximum(term.value) >> 30 != 0 => {
                let index = self.index(term.value);
                self.builder.resize(index, ty)
            }
            _ => self.builder.resize(term.value, ty),
        }
    }

    /// An index that may wrap, as an earlier one plus a step, or else in the order of its loops.
    pub fn index(&mut self, value: Value) -> Value {
        if let Some(&known) = self.indices.get(&value) {
            return self.borrow(known, value).unwrap_or(value);
        }
        let is_sum = [Generic::Add, Generic::Sub, Generic::Mul]
            .iter()
            .any(|&it| self.builder.matches::<2>(it, value).is_some());
        let polynomial = Polynomial::of(self.builder, value, Reading::WRAPPING);
        let index = match self.is_data.get(value.index()) {
            Some(false) if is_sum => {
                self.derive(value, &polynomial).unwrap_or_else(|| self.reorder(value))
            }
            _ => value,
        };
        let index = Index { value: index, position: self.position };
        self.indices.insert(value, index);
        self.by_monomials
            .entry(polynomial.monomials.clone())
            .or_insert((index, polynomial.constant));
        self.latest.push((polynomial, index));
        index.value
    }

    /// An earlier index, for use in that of the current access.
    fn borrow(&mut self, earlier: Index, index: Value) -> Option<Value> {
        match earlier.position.precedes(self.position, self.shape) {
            true => Some(earlier.value),
            false => with_common_flags(self.builder, earlier.value, index),
        }
    }

    fn derive(&mut self, index: Value, polynomial: &Polynomial) -> Option<Value> {
        if let Some(&(first, constant)) = self.by_monomials.get(&polynomial.monomials) {
            let first = self.borrow(first, index)?;
            let difference = polynomial.constant.wrapping_sub(constant);
            return Some(self.builder.add(first, difference as u64));
        }
        let mut neighbours =
            self.latest.iter().rev().take(NEIGHBOURS).filter(|it| it.0.has_product());
        let (step, earlier, constant) = neighbours.find_map(|(earlier, value)| {
            let step = polynomial.step_from(earlier)?;
            Some((step, *value, polynomial.constant.wrapping_sub(earlier.constant)))
        })?;
        if self.rank(step.value).1 && !step.scale.unsigned_abs().is_power_of_two() {
            return None;
        }
        let earlier = self.borrow(earlier, index)?;
        let step = self.add_scaled(None, step.value, step.scale);
        let step = self.builder.add(step, constant as u64);
        Some(self.builder.add(earlier, step))
    }

    fn reorder(&mut self, value: Value) -> Value {
        let sum = self.by_depth(value, Reading::WRAPPING, |_, _| false);
        let innermost = sum.terms.last().map(|term| self.rank(term.value).0);
        let (outer, inner) = sum
            .terms
            .split_at(sum.terms.partition_point(|it| Some(self.rank(it.value).0) < innermost));
        if outer.len() + usize::from(sum.constant != 0) < 2 {
            return value;
        }
        let (outer, constant) =
            (self.total(outer, Type::B32), self.builder.dword(sum.constant as u32));
        let outer = self.plus(outer, Some(constant)).unwrap_or(constant);
        inner.iter().fold(outer, |total, term| self.add_term(total, term))
    }
}

fn needed_as_data(function: &Function) -> Vec<bool> {
    let mut needed = vec![false; function.values.len()];
    for block in &function.blocks {
        let operands = block.effects.iter().flat_map(|&id| {
            let effect = &function.effects[id];
            &effect.operands[usize::from(access_of(effect).is_some())..]
        });
        let inputs = block.phis.iter().flat_map(|&phi| function.phi_inputs(phi));
        operands.chain(inputs).chain(block.exit.operands()).for_each(|&value| needed[value] = true);
    }
    for value in function.value_ids().rev() {
        if needed[value] {
            function.operands(value).iter().for_each(|&operand| needed[operand] = true);
        }
    }
    needed
}
