//! The results that the IR permits of a float operation that it does not fix exactly.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use smallvec::{SmallVec, smallvec};

use super::cell::Cell;
use super::guide::Chooser;
use super::scalar::{Fields, Scalar, layout};
use crate::ir::{
    ArithmeticIntrinsic, BinaryOperation, Flags, FloatIntrinsic, FloatType, Intrinsic, Operation,
};
use crate::semantics::ir::{narrow, widen};
use crate::semantics::{Approximation, Bits, Domain, Float, Machine};

/// The error of `exp`, `log` and their kin in units of the last place, as in OpenCL.
const LIBRARY_ULPS: f64 = 3.0;
/// The error that `afn` allows a division, a root or a reciprocal.
const APPROXIMATE_ULPS: f64 = 4.0;

/// What an instruction's context allows it.
#[derive(Clone, Copy, Default)]
pub(super) struct Latitude {
    /// Identifies the instruction.
    pub site: u32,
    /// From `!fpmath`.
    pub ulps: f64,
    /// It may be merged with the square root that it divides by.
    pub fuses_root: bool,
    /// It may be reordered with an operation that gives one of its operands, or uses its result.
    pub reorders: bool,
}

/// A product that an addition may be fused with.
#[derive(Clone, Copy)]
pub(super) struct Product {
    pub factors: [Bits; 2],
    pub negated: bool,
    /// Which operand of the addition it is.
    pub position: usize,
}

/// The results that an operation may have.
pub(super) struct Permitted {
    pub format: FloatType,
    /// What each usual way to compute it gives, if that is permitted.
    pub ways: SmallVec<[Option<u64>; 4]>,
    /// Any number between these two is permitted as well.
    pub bounds: Option<(f64, f64)>,
}

/// The value of a float.
pub fn number(bits: u64, format: FloatType) -> f64 {
    widen(Bits::new(format.bits(), bits), Some(format)).f64()
}

/// A float in any format, rounded to `format`.
fn rounded(x: Bits, format: FloatType) -> u64 {
    match format {
        FloatType::BFloat => narrow(x).u64(),
        _ if x.width() == format.bits() => x.u64(),
        _ => x.convert(format.bits()).u64(),
    }
}

/// The bits of the float of this format that is nearest to `value`.
pub fn nearest(value: f64, format: FloatType) -> u64 {
    rounded(Bits::new(64, value.to_bits()), format)
}

fn unit_in_last_place(value: f64, format: FloatType) -> f64 {
    let layout = layout(format);
    let exponent =
        ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(1 - layout.bias(), layout.bias());
    2f64.powi(exponent) * 0.5f64.powi(layout.fraction_bits as i32)
}

/// An operation on exact operands, in the form that its ways are computed in.
struct Case<'a> {
    scalar: &'a Scalar,
    format: FloatType,
    machine: Machine,
    /// Widened, and flushed as the mode says.
    operands: [Bits; 3],
}

/// Whether the IR defines the operation only roughly.
#[inline]
fn is_rough(operation: Operation) -> bool {
    use FloatIntrinsic::*;
    matches!(
        operation,
        Operation::Intrinsic(
            Intrinsic::Float(Sin | Cos | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow | PowI)
                | Intrinsic::Arithmetic(ArithmeticIntrinsic::FDivFast)
        )
    )
}

/// Whether the operation by itself may have several results.
#[inline]
pub(super) fn has_latitude(scalar: &Scalar) -> bool {
    let Latitude { ulps, fuses_root, reorders, .. } = scalar.latitude;
    is_rough(scalar.step.operation)
        || ulps > 0.0
        || fuses_root
        || reorders
        || scalar.step.flags.intersects(Flags::AFN | Flags::ARCP) && scalar.step.result.is_some()
        || scalar.step.operation == Operation::Intrinsic(Intrinsic::Float(FloatIntrinsic::FMulAdd))
}

#[inline]
pub(super) fn result(
    scalar: &Scalar,
    operands: &[Bits],
    machine: Machine,
    chooser: &mut Chooser,
) -> Option<[Cell; 2]> {
    let has_latitude = has_latitude(scalar) || !chooser.products.is_empty();
    let Some(format) =
        scalar.step.result.filter(|&format| has_latitude && scalar.step.operand == Some(format))
    else {
        return scalar.plain(operands, machine);
    };
    let plain = scalar.plain(operands, machine)?;
    if plain[0].is_poison() && !is_rough(scalar.step.operation) {
        return Some(plain);
    }
    let prepare = |index: usize| match scalar.operands.get(index) {
        Some((_, None)) => operands[index],
        _ => machine.flush(widen(operands[index.min(operands.len() - 1)], Some(format))),
    };
    let case = Case { scalar, format, machine, operands: [0, 1, 2].map(prepare) };
    Some([case.choose(plain[0], chooser), plain[1]])
}

impl Case<'_> {
    fn choose(&self, plain: Cell, chooser: &mut Chooser) -> Cell {
        use ArithmeticIntrinsic as Target;
        use BinaryOperation::{FAdd, FDiv, FMul, FRem, FSub};
        use FloatIntrinsic::*;
        let reorders = self.scalar.latitude.reorders;
        let permitted = match self.scalar.step.operation {
            Operation::Binary(FAdd | FSub | FMul | FDiv)
            | Operation::Intrinsic(Intrinsic::Float(Fma | FMulAdd))
                if reorders =>
            {
                return if self.is_exact_in_any_order(plain) { plain } else { Cell::POISON };
            }
            Operation::Binary(FRem) if self.is_approximate() => {
                return if self.is_exact_in_any_order(plain) { plain } else { Cell::POISON };
            }
            Operation::Binary(FAdd | FSub) => Some(self.sums(plain, chooser.products)),
            Operation::Intrinsic(Intrinsic::Float(FMulAdd)) => Some(self.multiply_add(plain)),
            Operation::Binary(FDiv)
            | Operation::Intrinsic(Intrinsic::Arithmetic(Target::FDivFast)) => self.quotient(),
            Operation::Intrinsic(Intrinsic::Arithmetic(Target::Rcp))
                if self.scalar.latitude.fuses_root =>
            {
                self.within(1.0 / self.operands[0].f64(), APPROXIMATE_ULPS, 0.0, &[])
            }
            Operation::Intrinsic(Intrinsic::Float(Sqrt)) => {
                let estimate = self.unit(Approximation::Root, self.operands[0]);
                self.within(self.operands[0].f64().sqrt(), self.allowed_ulps(), 0.0, &[estimate])
            }
            Operation::Intrinsic(Intrinsic::Float(which @ (Exp | Exp2 | Exp10))) => {
                self.exponential(which)
            }
            Operation::Intrinsic(Intrinsic::Float(which @ (Log | Log2 | Log10))) => {
                self.logarithm(which)
            }
            Operation::Intrinsic(Intrinsic::Float(which @ (Sin | Cos))) => {
                self.trigonometric(which)
            }
            Operation::Intrinsic(Intrinsic::Float(which @ (Pow | PowI))) => self.power(which),
            _ => return plain,
        };
        let chosen =
            permitted.map(|permitted| chooser.choose(self.scalar.latitude.site, &permitted));
        chosen.filter(|&bits| !self.is_excluded(bits)).map_or(Cell::POISON, Cell::exact)
    }

    /// Whether `nnan` or `ninf` makes poison of this result.
    fn is_excluded(&self, result: u64) -> bool {
        let flags = self.scalar.step.flags;
        [number(result, self.format), self.operands[0].f64()].iter().any(|value| {
            flags.contains(Flags::NNAN) && value.is_nan()
                || flags.contains(Flags::NINF) && value.is_infinite()
        })
    }

    /// Whether the operands and the result have so few digits that no order of them rounds.
    fn is_exact_in_any_order(&self, result: Cell) -> bool {
        let digits = layout(self.format).fraction_bits as i32;
        let is_short = |value: f64| {
            let scaled = value * 2f64.powi(digits / 4);
            scaled.fract() == 0.0 && scaled.abs() < 2f64.powi(digits - 1)
        };
        let divides = matches!(
            self.scalar.step.operation,
            Operation::Binary(BinaryOperation::FDiv | BinaryOperation::FRem)
        );
        let has_exact_reciprocal = self.operands[1].fraction().value() == 0;
        self.operands.iter().map(|operand| operand.f64()).all(is_short)
            && is_short(number(result.bits as u64, self.format))
            && (!divides || has_exact_reciprocal)
    }

    fn ways(&self, plain: Cell, others: impl IntoIterator<Item = Bits>) -> Permitted {
        let mut ways = smallvec![Some(plain.bits as u64)];
        ways.extend(others.into_iter().map(|way| Some(rounded(way, self.format))));
        Permitted { format: self.format, ways, bounds: None }
    }

    fn sums(&self, plain: Cell, products: &[Product]) -> Permitted {
        let [a, b, _] = self.operands;
        let subtracts = self.scalar.step.operation == Operation::Binary(BinaryOperation::FSub);
        let terms = [a, if subtracts { b.fneg() } else { b }];
        let fused = |product: &Product| {
            let [left, right] = product.factors.map(|factor| match self.format {
                FloatType::BFloat => widen(factor, Some(self.format)),
                _ => self.machine.flush(factor).convert(a.width()),
            });
            let negated = product.negated ^ (subtracts && product.position == 1);
            self.machine.fma(
                if negated { left.fneg() } else { left },
                right,
                terms[1 - product.position],
            )
        };
        self.ways(plain, products.iter().map(fused))
    }

    fn multiply_add(&self, fused: Cell) -> Permitted {
        let [a, b, c] = self.operands;
        let product = rounded(self.machine.fmul(a, b), self.format);
        let product = widen(Bits::new(self.format.bits(), product), Some(self.format));
        self.ways(fused, [self.machine.fadd(product, c)])
    }

    fn is_approximate(&self) -> bool {
        self.scalar.step.flags.contains(Flags::AFN)
    }

    fn allowed_ulps(&self) -> f64 {
        let Latitude { ulps, fuses_root, .. } = self.scalar.latitude;
        if self.is_approximate() || fuses_root { ulps.max(APPROXIMATE_ULPS) } else { ulps }
    }

    fn unit(&self, function: Approximation, x: Bits) -> Bits {
        self.machine.transcendental(function, x)
    }

    fn times(&self, x: Bits, factor: f64) -> Bits {
        self.machine.fmul(x, x.like_float(factor))
    }

    /// The numbers within `ulps` plus `absolute` of `exact`, with those `estimates` that are.
    /// `afn` promises nothing of denormals: then there is none.
    fn within(
        &self,
        exact: f64,
        ulps: f64,
        absolute: f64,
        estimates: &[Bits],
    ) -> Option<Permitted> {
        let least_normal = 2f64.powi(1 - layout(self.format).bias());
        let is_tiny = |value: f64| value != 0.0 && value.abs() < 2.0 * least_normal;
        let is_flushed = !self.machine.keeps_denormals(self.operands[0].width());
        if self.is_approximate() && is_tiny(self.operands[0].f64())
            || (self.is_approximate() || is_flushed && ulps > 0.0) && is_tiny(exact)
        {
            return None;
        }
        let correct = self.machine.flush(widen(
            Bits::new(self.format.bits(), nearest(exact, self.format)),
            Some(self.format),
        ));
        let error = ulps * unit_in_last_place(exact, self.format) + absolute;
        let round = |value| number(nearest(value, self.format), self.format);
        let has_bounds = error > 0.0 && exact.is_finite() && (exact != 0.0 || absolute > 0.0);
        let bounds = has_bounds.then(|| (round(exact - error), round(exact + error)));
        let is_within = |&bits: &u64| {
            bounds.is_some_and(|(low, high)| (low..=high).contains(&number(bits, self.format)))
        };
        let estimates =
            estimates.iter().map(|&way| Some(rounded(way, self.format)).filter(is_within));
        let ways = estimates.chain([Some(rounded(correct, self.format))]).collect();
        Some(Permitted { format: self.format, ways, bounds })
    }

    fn quotient(&self) -> Option<Permitted> {
        let [a, b, _] = self.operands;
        let is_fast = !matches!(self.scalar.step.operation, Operation::Binary(_));
        let may_invert = is_fast || self.scalar.step.flags.intersects(Flags::ARCP | Flags::AFN);
        let reciprocal = self.unit(Approximation::Reciprocal, b);
        let fields = Fields::of(self.format);
        let is_extreme = |value: f64| fields.is_denormal(nearest(value, self.format).into());
        // The Newton steps that refine a double's reciprocal keep neither infinities nor zeros.
        let is_unrefinable = self.is_approximate()
            && self.format == FloatType::Double
            && ![a.f64() / b.f64(), a.f64(), b.f64()].iter().all(|value| value.is_normal());
        // The scaling that a huge divisor needs may be fused into the quotient's use.
        let may_vanish =
            self.scalar.latitude.ulps > 0.0 && self.scalar.step.flags.contains(Flags::CONTRACT);
        if is_unrefinable
            || (may_invert || may_vanish) && (is_extreme(b.f64()) || is_extreme(1.0 / b.f64()))
        {
            return None;
        }
        let estimate = self.machine.fmul(a, reciprocal);
        let ulps = self.allowed_ulps().max(if may_invert { 2.5 } else { 0.0 });
        self.within(a.f64() / b.f64(), ulps, 0.0, &[estimate])
    }

    fn exponential(&self, which: FloatIntrinsic) -> Option<Permitted> {
        let (x, value) = (self.operands[0], self.operands[0].f64());
        let (exact, factor) = match which {
            FloatIntrinsic::Exp => (value.exp(), LOG2_E),
            FloatIntrinsic::Exp10 => (10f64.powf(value), LOG2_10),
            _ => (value.exp2(), 1.0),
        };
        let estimate = |x| self.unit(Approximation::Exp2, self.times(x, factor));
        let growth =
            if self.is_approximate() { 2.0 * (value * factor).abs().min(2048.0) } else { 0.0 };
        let ulps = self.scalar.latitude.ulps.max(LIBRARY_ULPS + growth);
        self.within(exact, ulps, 0.0, &[estimate(x), estimate(x.convert(x.width().max(32)))])
    }

    fn logarithm(&self, which: FloatIntrinsic) -> Option<Permitted> {
        let (x, value) = (self.operands[0], self.operands[0].f64());
        let (exact, factor) = match which {
            FloatIntrinsic::Log => (value.ln(), LN_2),
            FloatIntrinsic::Log10 => (value.log10(), LOG10_2),
            _ => (value.log2(), 1.0),
        };
        let estimate = |x| self.times(self.unit(Approximation::Log2, x), factor);
        let ulps = self.allowed_ulps().max(LIBRARY_ULPS);
        self.within(exact, ulps, 0.0, &[estimate(x), estimate(x.convert(x.width().max(32)))])
    }

    /// The angle is scaled to turns in the format's own precision, so the error grows with it.
    fn trigonometric(&self, which: FloatIntrinsic) -> Option<Permitted> {
        let (x, value) = (self.operands[0], self.operands[0].f64());
        let (exact, function) = match which {
            FloatIntrinsic::Sin => (value.sin(), Approximation::Sin),
            _ => (value.cos(), Approximation::Cos),
        };
        let error = 8.0 * unit_in_last_place(1.0, self.format) * value.abs().max(1.0);
        if value.is_finite() && (error > 0.25 || value.abs() > 256.0 * TAU) {
            return None;
        }
        let turns = self.times(x, TAU.recip());
        let reduced =
            self.machine.fadd(turns, turns.integral(crate::semantics::Rounding::Down).fneg());
        let error = if value.is_finite() { error } else { 0.0 };
        self.within(exact, 0.0, error, &[self.unit(function, turns), self.unit(function, reduced)])
    }

    /// As in GLSL, `pow` is `exp2(y * log2(x))`, and promises nothing unless x is positive.
    fn power(&self, which: FloatIntrinsic) -> Option<Permitted> {
        let [x, y, _] = self.operands;
        let base = x.f64();
        let (power, is_defined) = match which {
            FloatIntrinsic::Pow => (y.f64(), base > 0.0),
            _ => (y.signed() as f64, base != 0.0),
        };
        let exact = base.powf(power);
        let is_normal = |value: f64| {
            let bits = u128::from(nearest(value, self.format));
            let exponent = Fields::of(self.format).exponent;
            bits & exponent != 0 && !bits & exponent != 0
        };
        if !is_defined || ![base, exact, exact.recip()].into_iter().all(is_normal) {
            return None;
        }
        let scaled = self.machine.fmul(self.unit(Approximation::Log2, x), x.like_float(power));
        let ulps = 16.0 + 4.0 * (exact.abs().log2().abs() + power.abs());
        self.within(exact, ulps, 0.0, &[self.unit(Approximation::Exp2, scaled)])
    }
}
