//! Brings terms toward one form, so that the two sides of a claim share what they can.
//!
//! Shifts by constants and masks become slices, and wide products become products of 32-bit words.

use smallvec::SmallVec;

use super::Term;
use super::term::{Node, Operator};
use crate::semantics::{Arithmetic, Binary, Bits, Domain, Float};

pub(super) fn commutes(operator: Operator) -> bool {
    use Binary::*;
    matches!(
        operator,
        Operator::Binary(Add | Mul | And | Or | Xor | Eq)
            | Operator::MulHigh
            | Operator::Arithmetic(Arithmetic::Add | Arithmetic::Mul | Arithmetic::Fma)
    )
}

/// The order of commutative operands: a constant comes second.
pub(super) fn rank(term: Term) -> impl Ord {
    (term.known().is_some(), term)
}

pub(super) fn simplify(node: Node) -> Option<Term> {
    let [a, b, c] = node.terms;
    fold(node).or_else(|| match node.operator {
        Operator::Binary(op) => match b.known() {
            Some(constant) => with_constant(op, a, Bits::new(a.width(), constant)),
            None => None,
        }
        .or_else(|| binary(op, a, b)),
        Operator::MulHigh => {
            let power = b.known().filter(|factor| factor.count_ones() < 2)?;
            Some(if power < 2 { a.like(0) } else { a.lshr(a.like((32 - power.ilog2()).into())) })
        }
        Operator::Extract(low) => extract(a, low, node.width),
        Operator::Concat => concat(a, b),
        Operator::SignExtend => match a.node() {
            Node { operator: Operator::SignExtend, terms, .. } => Some(terms[0].sext(node.width)),
            _ => (a.sign().known() == Some(0)).then(|| a.zext(node.width)),
        },
        Operator::Select => select(a, b, c),
        Operator::Arithmetic(Arithmetic::Quiet) => makes_float(a).then_some(a),
        _ => None,
    })
}

/// Whether the term is the result of float arithmetic.
pub(super) fn makes_float(term: Term) -> bool {
    matches!(term.node().operator, Operator::Arithmetic(op) if !matches!(op, Arithmetic::ToInteger { .. }))
}

/// An approximation and the bits of a NaN are not known, even on constants.
fn fold(node: Node) -> Option<Term> {
    let constant = |term: &Term| Some(Bits::new(term.width(), term.known()?));
    let operands: SmallVec<[Bits; 3]> =
        node.operands().iter().map(constant).collect::<Option<_>>()?;
    let result = node.operator.apply(node.width, &operands)?;
    let certain = match node.operator {
        Operator::Arithmetic(Arithmetic::ToInteger { .. }) => true,
        Operator::Arithmetic(Arithmetic::Approximate(_)) => false,
        Operator::Arithmetic(_) => !result.is_nan().is_true(),
        _ => true,
    };
    certain.then(|| Term::constant(node.width, result.value()))
}

fn operands_of(term: Term, operator: Operator) -> Option<(Term, Term)> {
    let node = term.node();
    (node.operator == operator).then_some((node.terms[0], node.terms[1]))
}

/// `term` as some other term combined with a constant.
fn with_constant_operand(term: Term, op: Binary) -> Option<(Term, Term)> {
    operands_of(term, Operator::Binary(op)).filter(|(_, constant)| constant.known().is_some())
}

/// A term of at most 64 bits as another plus a constant.
pub fn split_offset(term: Term) -> (Term, i64) {
    let split = with_constant_operand(term, Binary::Add);
    split.and_then(|(base, offset)| Some((base, offset.known()? as i64))).unwrap_or((term, 0))
}

fn complement_of(term: Term) -> Option<Term> {
    let (inner, constant) = with_constant_operand(term, Binary::Xor)?;
    (constant == term.like(-1)).then_some(inner)
}

fn with_constant(op: Binary, a: Term, constant: Bits) -> Option<Term> {
    use Binary::*;
    let (width, b) = (a.width(), Term::constant(a.width(), constant.value()));
    let (is_zero, is_ones) = (constant.value() == 0, constant.signed() == -1);
    let amount = constant.value().min(width.into()) as u32;
    let power = constant.value().is_power_of_two().then(|| a.like(constant.value().ilog2().into()));
    Some(match op {
        Add | Sub | Or | Xor | Shl | Lshr | Ashr if is_zero => a,
        Mul | And if is_zero => b,
        Ult if is_zero => Term::truth(false),
        And if is_ones => a,
        Or if is_ones => b,
        Mul if is_ones => -a,
        Sub => a + -b,
        Mul => a.shl(power?),
        Udiv => a.lshr(power?),
        Urem => power.map(|_| a & (b - b.like(1)))?,
        Shl | Lshr if amount == width => a.like(0),
        Shl => Term::constant(amount, 0).concat(a.trunc(width - amount)),
        Lshr => a.extract(amount, width - amount).zext(width),
        Ashr => a.extract(amount.min(width - 1), width - amount.min(width - 1)).sext(width),
        Slt if is_zero => a.sign(),
        Eq if width == 1 => !(a ^ b),
        And | Or if (constant ^ constant.lshr(constant.like(1))).count_ones().value() <= 4 => {
            let low = if constant.bit(0).is_true() { !constant } else { constant };
            let run = low.value().trailing_zeros();
            let (from_a, from_b) = (a.extract(run, width - run), b.extract(run, width - run));
            a.trunc(run).binary(op, b.trunc(run)).concat(from_a.binary(op, from_b))
        }
        Add | And | Or | Xor => {
            let (inner, first) = with_constant_operand(a, op)?;
            inner.binary(op, first.binary(op, b))
        }
        _ => return None,
    })
}

fn binary(op: Binary, a: Term, b: Term) -> Option<Term> {
    use Binary::*;
    let opposite = || complement_of(a) == Some(b) || complement_of(b) == Some(a);
    Some(match op {
        And | Or if a == b => a,
        Sub | Xor if a == b => a.like(0),
        Eq | Ult | Slt if a == b => Term::truth(op == Eq),
        And if opposite() => a.like(0),
        Or | Xor if opposite() => a.like(-1),
        Add | Sub if a.width() == 1 => a ^ b,
        Mul if a.width() == 1 => a & b,
        Mul => return product(a, b),
        Add | Sub if b.known().is_none() => return constants_last(op, a, b),
        And | Or | Xor | Eq => return by_slices(op, a, b).or_else(|| by_slices(op, b, a)),
        _ => return None,
    })
}

/// Moves a constant term of either operand to the end of a sum.
fn constants_last(op: Binary, a: Term, b: Term) -> Option<Term> {
    if let Some((inner, constant)) = with_constant_operand(a, Binary::Add) {
        return Some(inner.binary(op, b) + constant);
    }
    let (inner, constant) = with_constant_operand(b, Binary::Add)?;
    Some(a.binary(op, inner).binary(op, constant))
}

/// Splits a bitwise operation or an equality where `a` is joined, if that meets a constant.
fn by_slices(op: Binary, a: Term, b: Term) -> Option<Term> {
    let (low, high) = operands_of(a, Operator::Concat)?;
    if b.known().is_none() && operands_of(b, Operator::Concat).is_none() {
        return None;
    }
    let upper = high.binary(op, b.extract(low.width(), high.width()));
    let lower = low.binary(op, b.trunc(low.width()));
    Some(if op == Binary::Eq { lower & upper } else { lower.concat(upper) })
}

/// A product by a row of equal bits is a choice, and a wide one is made of 32-bit products.
fn product(a: Term, b: Term) -> Option<Term> {
    for (row, other) in [(a, b), (b, a)] {
        if let Some((bit, _)) =
            operands_of(row, Operator::SignExtend).filter(|(bit, _)| bit.width() == 1)
        {
            return Some(bit.select(-other, other.like(0)));
        }
    }
    let width = a.width();
    if width <= 32 {
        return None;
    }
    let words = width.div_ceil(32);
    let word = |x: Term, index: u32| x.zext(32 * words).extract(32 * index, 32);
    let row = |place: u32, index: u32| {
        let (a, b) = (word(a, index), word(b, place - index));
        let product = (a * b).concat(Term::new(Operator::MulHigh, 32, &[a, b]));
        product.resize(width).shl(Term::constant(width, (32 * place).into()))
    };
    let rows = (0..words).flat_map(|place| (0..=place).map(move |index| (place, index)));
    rows.map(|(place, index)| row(place, index)).reduce(|sum, row| sum + row)
}

fn extract(x: Term, low: u32, width: u32) -> Option<Term> {
    let Node { operator, terms: [a, b, c], .. } = x.node();
    let slice = |term: Term| term.extract(low, width);
    Some(match operator {
        Operator::Extract(first) => a.extract(first + low, width),
        Operator::Concat | Operator::SignExtend if low + width <= a.width() => slice(a),
        Operator::Concat if low >= a.width() => b.extract(low - a.width(), width),
        Operator::Concat => {
            a.extract(low, a.width() - low).concat(b.trunc(low + width - a.width()))
        }
        Operator::SignExtend => {
            let low = low.min(a.width() - 1);
            a.extract(low, a.width() - low).sext(width)
        }
        Operator::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)) => {
            slice(a).binary(op, slice(b))
        }
        Operator::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul))
            if low == 0 && width.is_multiple_of(16) =>
        {
            slice(a).binary(op, slice(b))
        }
        Operator::Select
            if width.is_multiple_of(16) || b.known().is_some() && c.known().is_some() =>
        {
            a.select(slice(b), slice(c))
        }
        _ => return None,
    })
}

/// Joins lean to the right, and neighbouring slices of one term merge.
fn concat(low: Term, high: Term) -> Option<Term> {
    if let Some((first, second)) = operands_of(low, Operator::Concat) {
        return Some(first.concat(second.concat(high)));
    }
    let (next, rest) =
        operands_of(high, Operator::Concat).map_or((high, None), |(a, b)| (a, Some(b)));
    let merged = match next.node() {
        Node { operator: Operator::Constant(_), .. } if low.known().is_some() && rest.is_some() => {
            low.concat(next)
        }
        Node { operator: Operator::Extract(start), terms: [whole, ..], .. }
            if start >= low.width() && whole.extract(start - low.width(), low.width()) == low =>
        {
            whole.extract(start - low.width(), low.width() + next.width())
        }
        Node { operator: Operator::SignExtend, terms: [bit, ..], .. } if bit == low.sign() => {
            low.sext(low.width() + next.width())
        }
        _ => return None,
    };
    Some(rest.map_or(merged, |rest| merged.concat(rest)))
}

fn select(condition: Term, then: Term, otherwise: Term) -> Option<Term> {
    if let Some(known) = condition.known() {
        return Some(if known == 1 { then } else { otherwise });
    }
    if let Some(inverse) = complement_of(condition) {
        return Some(inverse.select(otherwise, then));
    }
    let decided = |arm: Term, taken: usize| match arm.node() {
        Node { operator: Operator::Select, terms, .. } if terms[0] == condition => {
            Some(terms[taken])
        }
        _ => None,
    };
    Some(match (then.known(), otherwise.known()) {
        _ if then == otherwise => then,
        (Some(1), _) if then.width() == 1 => condition | otherwise,
        (Some(0), _) if then.width() == 1 => !condition & otherwise,
        (_, Some(1)) if then.width() == 1 => !condition | then,
        (_, Some(0)) if then.width() == 1 => condition & then,
        _ => match (decided(then, 1), decided(otherwise, 2)) {
            (None, None) => return None,
            (first, second) => condition.select(first.unwrap_or(then), second.unwrap_or(otherwise)),
        },
    })
}
