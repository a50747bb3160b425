//! Regroups the float sums and products whose flags allow it, where that saves instructions.
//!
//! A sum becomes a chain in which each product feeds one addition, constants are gathered into
//! one, and what is invariant in a loop comes first. Only values with one use are taken apart.

use smallvec::SmallVec;

use crate::flat::{Builder, Def, Function, Replacements, Value, is_moderate};
use crate::graph::{Dominators, Loops};
use crate::semantics::{Flags, Generic, Op};

const NEEDED: Flags = Flags::REASSOC.union(Flags::NSZ).union(Flags::CONTRACT);

/// `scale` times the factors, which are no constants.
#[derive(Clone)]
struct Term {
    scale: f64,
    factors: SmallVec<[Value; 2]>,
}

impl Term {
    fn is_product(&self) -> bool {
        self.factors.len() + usize::from(self.scale.abs() != 1.0) > 1
    }
}

/// A tree of additions and multiplications, taken apart.
#[derive(Default)]
struct Sum {
    terms: Vec<Term>,
    constant: f64,
    /// The instructions that the tree takes as it is written.
    instructions: usize,
    /// The flags that all its operations have.
    flags: Flags,
    inner: Vec<Value>,
}

struct Regrouper<'a> {
    builder: Builder<'a>,
    uses: Vec<u32>,
    /// The loop depth of the first block that can compute each value.
    depths: Vec<u32>,
}

pub fn run(function: &mut Function) {
    if !function.value_ids().any(|value| operation(function, value).is_some()) {
        return;
    }
    let graph = function.graph();
    let (loops, blocks) = (Loops::of(&graph), function.earliest_blocks(&Dominators::of(&graph)));
    let depths = blocks.into_iter().map(|block| loops.depth(block)).collect();
    let (uses, mut is_inner) = (function.use_counts(), vec![false; function.values.len()]);
    let mut regrouper = Regrouper { builder: Builder::new(function), uses, depths };
    let mut replacements = Replacements::default();
    for root in regrouper.builder.function.value_ids().rev() {
        if is_inner[root] || operation(regrouper.builder.function, root).is_none() {
            continue;
        }
        let sum = regrouper.take_apart(root);
        sum.inner.iter().for_each(|&value| is_inner[value] = true);
        if regrouper.is_worth_regrouping(root, &sum) {
            replacements.insert(root, regrouper.put_together(root, sum));
        }
    }
    function.rebuild(replacements);
}

/// The operation and its flags, if the value is arithmetic that may be regrouped.
fn operation(function: &Function, value: Value) -> Option<(Generic, Flags)> {
    use Generic::{Fadd, Fma, Fmul, Fmuladd};
    match function.values[value].def {
        Def::Pure {
            op: Op::Generic(generic @ (Fadd | Fmul | Fma | Fmuladd), _), flags, ..
        } => flags.contains(NEEDED).then_some((generic, flags)),
        _ => None,
    }
}

impl Regrouper<'_> {
    /// The value without its negations, their sign, and its operation if it may be taken apart.
    fn inspect(&self, mut value: Value, root: Value) -> (Value, f64, Option<(Generic, Flags)>) {
        let (mut sign, mut is_own) = (1.0, true);
        while let Some([inner]) = self.builder.matches(Generic::Fneg, value) {
            is_own &= self.uses[value] == 1;
            (value, sign) = (inner, -sign);
        }
        is_own &=
            value == root || (self.uses[value] == 1 && self.depths[value] == self.depths[root]);
        (value, sign, operation(self.builder.function, value).filter(|_| is_own))
    }

    fn take_apart(&self, root: Value) -> Sum {
        let function = &*self.builder.function;
        let mut sum = Sum { flags: Flags::all(), ..Sum::default() };
        let mut pending = vec![(root, 1.0)];
        let is_product = |value| matches!(self.inspect(value, root).2, Some((Generic::Fmul, _)));
        let is_constant = |value| function.constant(value).is_some();
        while let Some((value, scale)) = pending.pop() {
            let (value, sign, found) = self.inspect(value, root);
            let scale: f64 = scale * sign;
            // A factor goes into a sum only if it then multiplies no more than before.
            let is_unscaled = scale.abs() == 1.0;
            match (found, function.operands(value)) {
                (Some((Generic::Fadd, _)), &[a, b]) if is_unscaled || is_constant(b) => {
                    pending.extend([(b, scale), (a, scale)]);
                    sum.instructions += usize::from(!is_product(a) && !is_product(b));
                }
                (Some((Generic::Fma | Generic::Fmuladd, _)), &[a, b, c]) if is_unscaled => {
                    pending.push((c, scale));
                    self.add_term(&mut sum, root, scale, &[a, b]);
                    sum.instructions += 1;
                }
                (Some((Generic::Fmul, _)), &[a, b])
                    if let Some(factor) = function.float_constant(b) =>
                {
                    pending.push((a, scale * factor));
                    sum.instructions += 1;
                }
                _ => {
                    self.add_term(&mut sum, root, scale, &[value]);
                    continue;
                }
            }
            sum.inner.push(value);
            sum.flags &= found.map_or(sum.flags, |(_, flags)| flags);
        }
        sum
    }

    fn add_term(&self, sum: &mut Sum, root: Value, scale: f64, factors: &[Value]) {
        let mut term = Term { scale, factors: SmallVec::new() };
        let mut pending: SmallVec<[Value; 4]> = factors.iter().rev().copied().collect();
        while let Some(factor) = pending.pop() {
            let (factor, sign, found) = self.inspect(factor, root);
            term.scale *= sign * self.builder.function.float_constant(factor).unwrap_or(1.0);
            if let Some((Generic::Fmul, flags)) = found {
                pending.extend(self.builder.function.operands(factor).iter().rev().copied());
                sum.inner.push(factor);
                sum.flags &= flags;
                sum.instructions += 1;
            } else if self.builder.bits(factor).is_none() {
                term.factors.push(factor);
            }
        }
        term.factors.sort_by_key(|&factor| self.depths[factor]);
        if term.factors.is_empty() {
            sum.constant += term.scale;
        } else {
            sum.terms.push(term);
        }
    }

    fn depth(&self, term: &Term) -> u32 {
        self.depths[term.factors[term.factors.len() - 1]]
    }

    fn is_worth_regrouping(&self, root: Value, sum: &Sum) -> bool {
        let ty = self.builder.ty(root);
        let mut constants = sum
            .terms
            .iter()
            .map(|term| term.scale)
            .chain((sum.constant != 0.0).then_some(sum.constant));
        if sum.terms.is_empty() || !constants.all(|constant| is_moderate(ty, constant)) {
            return false;
        }
        let multiplications =
            |term: &Term| term.factors.len() + usize::from(term.scale.abs() != 1.0) - 1;
        let plain = sum.terms.iter().filter(|term| !term.is_product()).count()
            + usize::from(sum.constant != 0.0);
        let instructions =
            sum.terms.iter().map(multiplications).sum::<usize>() + plain.saturating_sub(1);
        let is_invariant = |&factor: &Value| self.depths[factor] < self.depths[root];
        let invariant_terms =
            sum.terms.iter().filter(|term| term.factors.iter().all(is_invariant)).count();
        let hoists_factors = |term: &Term| {
            term.factors.iter().filter(|factor| is_invariant(factor)).count()
                + usize::from(term.scale.abs() != 1.0)
                > 1
                && !term.factors.iter().all(is_invariant)
        };
        instructions < sum.instructions
            || invariant_terms + usize::from(sum.constant != 0.0) > 1
            || sum.terms.iter().any(hoists_factors)
    }

    fn put_together(&mut self, root: Value, mut sum: Sum) -> Value {
        self.builder.span = self.builder.function.values[root].span;
        sum.terms.sort_by_key(|term| (self.depth(term), term.is_product()));
        let ty = self.builder.ty(root);
        let mut total = (sum.constant != 0.0).then(|| self.builder.operand(ty, sum.constant));
        for term in &sum.terms {
            let product = self.multiply_out(term, sum.flags);
            total = Some(total.map_or(product, |total| {
                self.builder.flagged(Generic::Fadd, sum.flags, product, total)
            }));
        }
        total.unwrap_or(root)
    }

    fn multiply_out(&mut self, term: &Term, flags: Flags) -> Value {
        let mut product = term.factors[0];
        if term.scale == -1.0 {
            product = self.builder.fneg(product);
        } else if term.scale != 1.0 {
            product = self.builder.flagged(Generic::Fmul, flags, product, term.scale);
        }
        term.factors[1..].iter().fold(product, |product, &factor| {
            self.builder.flagged(Generic::Fmul, flags, product, factor)
        })
    }
}
