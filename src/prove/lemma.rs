//! What the solver is told about an operation that it treats as an unknown function.
//!
//! Circuits for products and floats are too large for most queries, and most claims need only these
//! few facts about them.

use super::Term;
use super::simplify::makes_float;
use super::term::Operator;
use crate::semantics::{Arithmetic, Binary, Domain, Float, Format, Rounding};

/// Whether an abstract query hides the circuit of this term.
pub(super) fn is_hidden(term: Term) -> bool {
    let node = term.node();
    match node.operator {
        Operator::Binary(Binary::Mul) => node.width > 8,
        Operator::Binary(Binary::Udiv | Binary::Urem) | Operator::MulHigh => true,
        Operator::Arithmetic(op) => op != Arithmetic::Quiet,
        _ => false,
    }
}

/// What holds of a float result even where the solver knows its value: the bits of a NaN.
pub(super) fn definition(term: Term) -> Term {
    let node = term.node();
    match node.operator {
        Operator::Arithmetic(Arithmetic::Quiet) => {
            let operand = node.terms[0];
            operand.is_nan().select(term.is_nan() & !term.is_signalling(), term.equals(operand))
        }
        _ if makes_float(term) => !term.is_signalling(),
        _ => Term::truth(true),
    }
}

/// Facts about a hidden term. They may bring in further terms.
pub(super) fn facts(term: Term) -> Term {
    let node = term.node();
    let [a, b, _] = node.terms;
    match node.operator {
        Operator::Binary(Binary::Mul) => {
            let by = |a: Term, b: Term| {
                b.ule(b.like(1)).implies(term.equals(b.is(0).select(b, a)))
                    & b.is(-1).implies(term.equals(-a))
            };
            let low = if node.width == 32 { low_product(term, a, b) } else { Term::truth(true) };
            by(a, b) & by(b, a) & low
        }
        Operator::MulHigh => {
            let short = |x: Term, bits: u32| x.extract(bits, 32 - bits).is(0);
            let sizes = [(1, 31), (31, 1), (8, 24), (24, 8), (16, 16), (24, 24)];
            sizes.iter().fold(term.ule(a) & term.ule(b), |all, &(first, second)| {
                all & (short(a, first) & short(b, second)).implies(short(term, first + second - 32))
            })
        }
        Operator::Arithmetic(op) => float_facts(op, term, node.operands()),
        _ => Term::truth(true),
    }
}

/// The simplifier turns the low half of a product into a product, so the two are tied as a whole.
fn low_product(product: Term, a: Term, b: Term) -> Term {
    product.equals((a.low_half() * b.low_half()).concat(product.high_half()))
}

fn float_facts(op: Arithmetic, term: Term, operands: &[Term]) -> Term {
    let a = operands[0];
    let any_nan =
        |operands: &[Term]| operands.iter().fold(Term::truth(false), |any, x| any | x.is_nan());
    let same_number = |other: Term| term.is_nan().select(other.is_nan(), term.equals(other));
    let is_one = |x: Term| x.fabs().equals(x.like_float(1.0));
    let flip = |x: Term, flipped: Term| x.with_sign(x.sign() ^ flipped);
    let keeps_sign_and_nan =
        || term.is_nan().equals(a.is_nan()) & (a.is_nan() | term.sign().equals(a.sign()));
    // An exact zero sum is +0 whichever way the signs go, unless both terms are -0.
    let sum = |plain: Term, flipped: Term, addend: Term| {
        let zero = term.is_fzero() & plain.is_fzero();
        let cancelled = zero & !(flipped.equals(addend.sign()));
        cancelled | same_number(flip(plain, flipped))
    };
    match op {
        Arithmetic::Add => {
            let b = operands[1];
            let plain = a.fabs().fadd(flip(b, a.sign()));
            let turned = b.fabs().fadd(flip(a, b.sign()));
            let zero_sign = term.is_fzero().implies(term.sign().equals(a.sign() & b.sign()));
            let invalid = a.is_infinite() & a.fneg().equals(b);
            let nan = term.is_nan().equals(any_nan(operands) | invalid);
            let exact = |a: Term, b: Term| (b.is_fzero() & !a.is_fzero()).implies(same_number(a));
            nan & zero_sign
                & exact(a, b)
                & exact(b, a)
                & sum(plain, a.sign(), b)
                & sum(turned, b.sign(), a)
        }
        Arithmetic::Mul => {
            let b = operands[1];
            let invalid = (a.is_infinite() & b.is_fzero()) | (a.is_fzero() & b.is_infinite());
            let nan = term.is_nan().equals(any_nan(operands) | invalid);
            let exact = |a: Term, b: Term| is_one(b).implies(same_number(flip(a, b.sign())));
            nan & exact(a, b)
                & exact(b, a)
                & same_number(a.fabs().fmul(b.fabs()).with_sign(a.sign() ^ b.sign()))
        }
        Arithmetic::Fma => {
            let (b, c) = (operands[1], operands[2]);
            let negative = a.sign() ^ b.sign();
            let size = |addend: Term| a.fabs().fma(b.fabs(), addend);
            let turned = a.fabs().fneg().fma(b.fabs(), c);
            let as_sum =
                |a: Term, b: Term| is_one(b).implies(same_number(flip(a, b.sign()).fadd(c)));
            any_nan(operands).implies(term.is_nan())
                & (as_sum(a, b) & as_sum(b, a))
                & c.equals(c.signed_least()).implies(same_number(a.fmul(b)))
                & same_number(negative.select(turned, size(c)))
                & sum(size(flip(c, negative)), negative, c)
        }
        Arithmetic::Convert(..) | Arithmetic::Integral(_) => keeps_sign_and_nan(),
        Arithmetic::Scale => {
            let format = Format::of(a.width());
            let (power, bias) = (operands[1], operands[1].like(format.bias().into()));
            let is_normal = (-bias).slt(power) & power.sle(bias);
            let factor = (power + bias).resize(a.width()).shl(a.like(format.fraction_bits.into()));
            let product = a.fabs().fmul(factor).with_sign(a.sign());
            keeps_sign_and_nan() & is_normal.implies(same_number(product))
        }
        Arithmetic::FromInteger { .. } => !term.is_nan() & !term.is_denormal(),
        Arithmetic::ToInteger { .. } => {
            let truncated = Term::arithmetic(op, &[a.integral(Rounding::TowardZero)]);
            (a.is_nan() | a.exponent().is(0)).implies(term.is(0)) & term.equals(truncated)
        }
        _ => any_nan(operands).implies(term.is_nan()),
    }
}
