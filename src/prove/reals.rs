//! What `reassoc` allows: any regrouping that is an identity over the real numbers.

use fastrand::Rng;
use itertools::Itertools;

use super::protocol::{Method, Reply};
use super::{Effort, Script, SolverError, Verdict};
use crate::select::rule::{Pattern, Rule};
use crate::semantics::{Bits, Flags, Generic, Op};

#[derive(Clone)]
enum Polynomial {
    Unknown(usize),
    Number(f64),
    Sum(Box<[Self; 2]>),
    Product(Box<[Self; 2]>),
}

/// The two sides of a rule. What the left may not regroup is an unknown.
pub struct Identity {
    sides: [Polynomial; 2],
    unknowns: usize,
}

struct Reader {
    /// What each variable of the rule stands for.
    variables: Vec<Polynomial>,
    unknowns: usize,
    /// The flags of the root, which decide what the right side may use.
    granted: Flags,
}

impl Identity {
    /// There is one only for a rule whose root has both `reassoc` and `nsz`, as LLVM asks.
    pub fn of(rule: &Rule) -> Option<Self> {
        let &Pattern::Apply { flags, .. } = rule.left.unnamed() else { return None };
        let unknowns =
            flags.contains(Flags::REASSOC | Flags::NSZ).then_some(rule.variables.len())?;
        let variables = (0..unknowns).map(Polynomial::Unknown).collect();
        let mut reader = Reader { variables, unknowns, granted: flags };
        let sides = [reader.read(&rule.left, Some(flags))?, reader.read(&rule.right, None)?];
        Some(Self { sides, unknowns: reader.unknowns })
    }

    /// Nothing if the sides differ.
    pub fn verdict(&self, effort: Effort) -> Result<Option<Verdict>, SolverError> {
        let mut random = Rng::with_seed(1);
        let agree = |_| {
            // On small whole numbers the arithmetic is exact.
            let point = (0..self.unknowns).map(|_| f64::from(random.i8(-9..=9))).collect_vec();
            self.sides.iter().map(|side| side.at(&point)).all_equal()
        };
        if !(0..200).all(agree) {
            return Ok(None);
        }
        let reply =
            effort.solver.map(|solver| solver.ask(&self.script(), Method::Integers, effort.steps));
        Ok(match reply.transpose()? {
            Some(Reply::Unsatisfiable) => Some(Verdict::Proved),
            Some(Reply::Satisfiable(_)) => None,
            _ => Some(Verdict::Tested),
        })
    }

    pub fn script(&self) -> Script {
        let declarations =
            (0..self.unknowns).map(|index| format!("(declare-const x{index} Real)\n"));
        let sides = self.sides.iter().map(Polynomial::text).join(" ");
        let text = format!("{}(assert (distinct {sides}))\n", declarations.format(""));
        Script { text, assertions: 1, ..Script::default() }
    }
}

impl Reader {
    /// On the left, `user` has the flags of the operation that reads the pattern.
    fn read(&mut self, pattern: &Pattern, user: Option<Flags>) -> Option<Polynomial> {
        use Generic::{Fadd, Fma, Fmul, Fneg};
        let (op, flags, operands) = match pattern {
            Pattern::Variable(id) => return Some(self.variables[id.index()].clone()),
            Pattern::Const(bits, ty) => {
                let number = Bits::new(ty.bits(), *bits).f64();
                return number.is_finite().then_some(Polynomial::Number(number));
            }
            Pattern::Named(id, inner) => {
                self.variables[id.index()] = self.read(inner, user)?;
                return Some(self.variables[id.index()].clone());
            }
            Pattern::Computed(..) => return None,
            Pattern::Apply { op, flags, operands } => (*op, *flags, operands),
        };
        let is_open = match (op, user) {
            (Op::Generic(Fneg, _), _) | (Op::Generic(Fadd | Fmul, _), None) => true,
            (Op::Generic(Fma, _), None) => self.granted.contains(Flags::CONTRACT),
            (Op::Generic(Fmul, _), Some(user)) if (flags & user).contains(Flags::CONTRACT) => true,
            (Op::Generic(Fadd | Fmul | Fma, _), Some(_)) => flags.contains(Flags::REASSOC),
            _ => false,
        };
        if !is_open {
            self.unknowns += 1;
            return user.map(|_| Polynomial::Unknown(self.unknowns - 1));
        }
        let user = user.map(|user| if let Op::Generic(Fneg, _) = op { user } else { flags });
        let operands: Vec<_> =
            operands.iter().map(|operand| self.read(operand, user)).collect::<Option<_>>()?;
        let product =
            |a: &Polynomial, b: &Polynomial| Polynomial::Product(Box::new([a.clone(), b.clone()]));
        Some(match (op, &operands[..]) {
            (Op::Generic(Fadd, _), [a, b]) => Polynomial::Sum(Box::new([a.clone(), b.clone()])),
            (_, [a, b]) => product(a, b),
            (_, [a, b, c]) => Polynomial::Sum(Box::new([product(a, b), c.clone()])),
            _ => product(&operands[0], &Polynomial::Number(-1.0)),
        })
    }
}

impl Polynomial {
    fn at(&self, point: &[f64]) -> f64 {
        match self {
            Self::Unknown(index) => point[*index],
            Self::Number(number) => *number,
            Self::Sum(terms) => terms[0].at(point) + terms[1].at(point),
            Self::Product(factors) => factors[0].at(point) * factors[1].at(point),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Unknown(index) => format!("x{index}"),
            // No float has more decimal places than this.
            Self::Number(number) => {
                let digits = format!("{:.1074}", number.abs());
                format!(
                    "({} 0.0 {}0)",
                    if *number < 0.0 { '-' } else { '+' },
                    digits.trim_end_matches('0')
                )
            }
            Self::Sum(terms) => format!("(+ {} {})", terms[0].text(), terms[1].text()),
            Self::Product(factors) => format!("(* {} {})", factors[0].text(), factors[1].text()),
        }
    }
}
