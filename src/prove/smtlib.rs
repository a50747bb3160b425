//! Writes a satisfiability query in SMT-LIB.

use std::fmt::Write;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::simplify::{commutes, makes_float};
use super::term::{Node, Operator};
use super::{Term, lemma};
use crate::semantics::{Arithmetic, Binary, Domain, Format, Rounding};

/// How much the solver is told about products, quotients and floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// They are unknown functions with a few facts, so only `unsat` means anything.
    Abstract,
    Exact,
}

/// A query: can the formula be true?
#[derive(Debug, Default)]
pub struct Script {
    pub text: String,
    pub assertions: usize,
    /// The terms that a model gives values to, by their names in the text.
    pub(super) unknowns: Vec<(String, Term)>,
    pub(super) has_floats: bool,
}

struct Writer {
    script: Script,
    precision: Precision,
    names: FxHashMap<Term, usize>,
    functions: FxHashSet<String>,
}

impl Script {
    pub fn new(formula: Term, precision: Precision) -> Self {
        let mut assertions = vec![formula];
        if precision == Precision::Abstract {
            let hidden = Term::cone(&[formula]).into_iter().filter(|&term| lemma::is_hidden(term));
            assertions.extend(hidden.map(lemma::facts));
        }
        let definitions = Term::cone(&assertions).into_iter().map(lemma::definition);
        assertions.extend(definitions.filter(|definition| definition.known().is_none()));
        let mut writer = Writer {
            script: Self::default(),
            precision,
            names: FxHashMap::default(),
            functions: FxHashSet::default(),
        };
        Term::cone(&assertions).into_iter().for_each(|term| writer.define(term));
        assertions.iter().for_each(|&assertion| writer.assert(&writer.name(assertion)));
        writer.script
    }
}

/// One bit is a Boolean.
fn sort(width: u32) -> String {
    if width == 1 { "Bool".to_owned() } else { format!("(_ BitVec {width})") }
}

impl Writer {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.script.text, "{line}").expect("a string takes any text");
    }

    fn assert(&mut self, formula: &str) {
        self.script.assertions += 1;
        self.line(format_args!("(assert {formula})"));
    }

    fn name(&self, term: Term) -> String {
        match (term.known(), term.width()) {
            (Some(value), 1) => (value == 1).to_string(),
            (Some(value), width) => format!("(_ bv{value} {width})"),
            (None, _) => format!("t{}", self.names[&term]),
        }
    }

    fn vector(&self, term: Term) -> String {
        if term.width() == 1 {
            format!("(ite {} #b1 #b0)", self.name(term))
        } else {
            self.name(term)
        }
    }

    fn define(&mut self, term: Term) {
        let node = term.node();
        if term.known().is_some() {
            return;
        }
        self.names.insert(term, self.names.len());
        let (name, sort) = (self.name(term), sort(node.width));
        let is_hidden = self.precision == Precision::Abstract && lemma::is_hidden(term);
        if !is_hidden && let Some(body) = self.expression(node) {
            return self.line(format_args!("(define-fun {name} () {sort} {body})"));
        }
        let comment = term.name().map(|name| format!(" ; {}", name.escape_default()));
        self.line(format_args!("(declare-const {name} {sort}){}", comment.unwrap_or_default()));
        self.script.unknowns.push((name, term));
        let exact = match node.operator {
            Operator::Input(_) => return,
            Operator::Arithmetic(op) if !is_hidden => self.float(op, term, node.operands()),
            _ => None,
        };
        match exact {
            Some(formula) => {
                self.script.has_floats = true;
                self.assert(&formula);
            }
            None => self.apply_unknown_function(term, node),
        }
    }

    fn apply_unknown_function(&mut self, term: Term, node: Node) {
        let widths = node.operands().iter().map(|operand| operand.width());
        let function = format!("|{:?} {} {}|", node.operator, widths.clone().join(" "), node.width);
        if self.functions.insert(function.clone()) {
            let (operands, result) = (widths.map(sort).join(" "), sort(node.width));
            self.line(format_args!("(declare-fun {function} ({operands}) {result})"));
        }
        let mut operands = node.operands().iter().map(|&operand| self.name(operand)).collect_vec();
        for _ in 0..=usize::from(commutes(node.operator)) {
            self.assert(&format!("(= {} ({function} {}))", self.name(term), operands.join(" ")));
            let second = operands.len().min(2) - 1;
            operands.swap(0, second);
        }
    }

    fn expression(&self, node: Node) -> Option<String> {
        let [a, b, c] = node.terms;
        let (name, vector) = (|term| self.name(term), |term| self.vector(term));
        let bits = match node.operator {
            Operator::Select => return Some(format!("(ite {} {} {})", name(a), name(b), name(c))),
            Operator::Binary(op) => {
                let logical = |function| Some(format!("({function} {} {})", name(a), name(b)));
                let compare = |function| Some(format!("({function} {} {})", vector(a), vector(b)));
                match op {
                    Binary::And if node.width == 1 => return logical("and"),
                    Binary::Or if node.width == 1 => return logical("or"),
                    Binary::Xor if node.width == 1 => return logical("xor"),
                    Binary::Eq => return logical("="),
                    Binary::Ult => return compare("bvult"),
                    Binary::Slt => return compare("bvslt"),
                    _ => compare(&format!("bv{op:?}").to_lowercase())?,
                }
            }
            Operator::MulHigh => {
                let wide = |term| format!("((_ zero_extend 32) {})", name(term));
                format!("((_ extract 63 32) (bvmul {} {}))", wide(a), wide(b))
            }
            Operator::Extract(low) => {
                format!("((_ extract {} {low}) {})", low + node.width - 1, name(a))
            }
            Operator::Concat => format!("(concat {} {})", vector(b), vector(a)),
            Operator::SignExtend => {
                format!("((_ sign_extend {}) {})", node.width - a.width(), vector(a))
            }
            _ => return None,
        };
        Some(if node.width == 1 { format!("(= {bits} #b1)") } else { bits })
    }

    /// The formula that ties `term` to its operands in the theory of floats, if there is one.
    fn float(&self, op: Arithmetic, term: Term, operands: &[Term]) -> Option<String> {
        let number = |term: Term| format!("({} {})", to_float(term.width()), self.name(term));
        let numbers = || operands.iter().map(|&operand| number(operand)).join(" ");
        let target = || to_float(term.width());
        let value = match op {
            Arithmetic::Add => format!("(fp.add RNE {})", numbers()),
            Arithmetic::Mul => format!("(fp.mul RNE {})", numbers()),
            Arithmetic::Div => format!("(fp.div RNE {})", numbers()),
            Arithmetic::Fma => format!("(fp.fma RNE {})", numbers()),
            Arithmetic::Sqrt => format!("(fp.sqrt RNE {})", numbers()),
            Arithmetic::Integral(way) => {
                format!("(fp.roundToIntegral {} {})", rounding(way), numbers())
            }
            Arithmetic::Convert(_, way) => {
                format!("({} {} {})", target(), rounding(way), numbers())
            }
            Arithmetic::FromInteger { signed, .. } => {
                let extra = if signed { "sign" } else { "zero" };
                format!("({} RNE ((_ {extra}_extend 1) {}))", target(), self.vector(operands[0]))
            }
            Arithmetic::Scale => self.scaled(&number(operands[0]), operands[1], term.width()),
            Arithmetic::ToInteger { signed, width } => integer(&numbers(), signed, width),
            Arithmetic::Quiet | Arithmetic::Rem | Arithmetic::Approximate(_) => return None,
        };
        let result = if makes_float(term) { number(term) } else { self.vector(term) };
        Some(format!("(= {result} {value})"))
    }

    /// The product is exact in a format with a 15-bit exponent, and is then rounded once.
    fn scaled(&self, number: &str, power: Term, width: u32) -> String {
        let (power, fraction) = (self.name(power), Format::of(width).fraction_bits);
        let limited = format!(
            "(ite (bvslt {power} #xfffff000) #xfffff000 (ite (bvslt #x00001000 {power}) #x00001000 {power}))"
        );
        let factor =
            format!("(fp #b0 ((_ extract 14 0) (bvadd {limited} #x00003fff)) (_ bv0 {fraction}))");
        let wide = format!("((_ to_fp 15 {}) RNE {number})", fraction + 1);
        format!("({} RNE (fp.mul RNE {wide} {factor}))", to_float(width))
    }
}

fn to_float(width: u32) -> String {
    let Format { exponent_bits, fraction_bits } = Format::of(width);
    format!("(_ to_fp {exponent_bits} {})", fraction_bits + 1)
}

fn rounding(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::TowardZero => "RTZ",
        Rounding::Up => "RTP",
        Rounding::Down => "RTN",
    }
}

/// SMT-LIB's conversion is unspecified out of range, so the limits are tested first, in f64.
fn integer(number: &str, signed: bool, width: u32) -> String {
    let wide = format!("({} RNE {number})", to_float(64));
    let limit = |value: f64| format!("({} #x{:016x})", to_float(64), value.to_bits());
    let size = width - u32::from(signed);
    let most = u128::MAX.unbounded_shr(128 - size);
    let (above, below) =
        (2f64.powi(size as i32), if signed { -(2f64.powi(size as i32)) } else { 0.0 });
    let (least, kind) = if signed { (most + 1, 's') } else { (0, 'u') };
    format!(
        "(ite (fp.isNaN {number}) (_ bv0 {width}) (ite (fp.geq {wide} {}) (_ bv{most} {width}) \
         (ite (fp.leq {wide} {}) (_ bv{least} {width}) ((_ fp.to_{kind}bv {width}) RTZ {number}))))",
        limit(above),
        limit(below),
    )
}
