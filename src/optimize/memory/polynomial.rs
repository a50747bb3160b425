//! Sums with their products multiplied out, which shows when two differ by a simple step.

use smallvec::SmallVec;

use super::linear::{Extension, Reading, Sum, Term, is_exact};
use crate::flat::{Builder, Def, Value};
use crate::semantics::{Generic, Op};

/// The most terms that one product is multiplied out into.
const PRODUCT_TERMS: usize = 9;

type Factor = (Value, Extension);
/// One factor or two, with a scale.
type Monomial = ([Option<Factor>; 2], i64);
pub type Monomials = SmallVec<[Monomial; 6]>;

#[derive(Clone)]
pub struct Polynomial {
    /// Sorted.
    pub monomials: Monomials,
    pub constant: i64,
}

impl Polynomial {
    pub fn of(builder: &mut Builder, value: Value, reading: Reading) -> Self {
        let sum = Sum::whole(builder, value, reading);
        let mut polynomial = Self { monomials: Monomials::new(), constant: sum.constant };
        for term in sum.terms {
            if polynomial.add_product(builder, term, reading).is_none() {
                polynomial.monomials.push(([None, Some((term.value, term.extension))], term.scale));
            }
        }
        polynomial.monomials.sort_unstable();
        polynomial.monomials.dedup_by(|next, first| {
            first.1 = first.1.wrapping_add(if next.0 == first.0 { next.1 } else { 0 });
            next.0 == first.0
        });
        polynomial
    }

    fn add_product(&mut self, builder: &mut Builder, term: Term, reading: Reading) -> Option<()> {
        let Def::Pure { op: Op::Generic(Generic::Mul, _), flags, operands } =
            builder.def(term.value)
        else {
            return None;
        };
        let operands = [operands[0], operands[1]];
        // A product that is not negative was read as unsigned, though its flag is the signed one.
        let is_positive = builder.maximum(term.value) <= i32::MAX as u64;
        let extensions = [Some(term.extension), is_positive.then_some(Extension::Sign)];
        let is_usable = |&it: &Extension| is_exact(builder, it, Generic::Mul, *flags, operands);
        let extension = extensions.into_iter().flatten().find(is_usable)?;
        let [left, right] =
            operands.map(|it| Sum::whole(builder, it, Reading { extension, ..reading }));
        if (left.terms.len() + 1) * (right.terms.len() + 1) > PRODUCT_TERMS {
            return None;
        }
        let parts = |sum: &Sum| -> SmallVec<[(Option<Factor>, i64); 4]> {
            let terms = sum.terms.iter().map(|it| (Some((it.value, it.extension)), it.scale));
            terms.chain((sum.constant != 0).then_some((None, sum.constant))).collect()
        };
        for (a, a_scale) in parts(&left) {
            for (b, b_scale) in parts(&right) {
                let scale = a_scale.wrapping_mul(b_scale).wrapping_mul(term.scale);
                match a.max(b) {
                    None => self.constant = self.constant.wrapping_add(scale),
                    greater => self.monomials.push(([a.min(b), greater], scale)),
                }
            }
        }
        Some(())
    }

    pub fn factors(&self) -> impl Iterator<Item = Value> + '_ {
        self.monomials.iter().flat_map(|(factors, _)| factors).flatten().map(|&(value, _)| value)
    }

    pub fn has_product(&self) -> bool {
        self.monomials.iter().any(|([first, _], _)| first.is_some())
    }

    /// The one term by which this exceeds `earlier`, beside a constant. It is made of nothing that
    /// this is not made of, and neither is `earlier`.
    pub fn step_from(&self, earlier: &Self) -> Option<Term> {
        let scale_in = |polynomial: &Self, factors| {
            polynomial.monomials.iter().find(|it| it.0 == factors).map_or(0, |it| it.1)
        };
        let mut step = None;
        for &(factors, _) in self.monomials.iter().chain(&earlier.monomials) {
            let scale = scale_in(self, factors).wrapping_sub(scale_in(earlier, factors));
            let is_mine = |factor| self.monomials.iter().any(|it| it.0.contains(&factor));
            match factors {
                [first, second] if !is_mine(second) || !(first.is_none() || is_mine(first)) => {
                    return None;
                }
                _ if scale == 0 => {}
                [None, Some((value, extension))] => {
                    let term = Term { value, extension, scale };
                    if *step.get_or_insert(term) != term {
                        return None;
                    }
                }
                _ => return None,
            }
        }
        step
    }
}
