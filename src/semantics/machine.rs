//! The hardware's float arithmetic, which depends on the processor and the float mode.

use super::{Approximation, Arithmetic, Domain, Float, FloatMode, Rounding};
use crate::isa::{Omod, Target};

/// All that a meaning depends on besides its operands.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub target: Target,
    pub mode: FloatMode,
}

impl Machine {
    #[inline]
    pub fn keeps_denormals(self, width: u32) -> bool {
        if width == 32 { self.mode.denormals32 } else { self.mode.denormals16_64 }
    }

    /// Flushes a denormal if the mode says so.
    #[inline]
    pub fn flush<D: Domain>(self, x: D) -> D {
        if self.keeps_denormals(x.width()) { x } else { x.flush() }
    }

    #[inline]
    pub fn canonicalize<D: Domain>(self, x: D) -> D {
        self.flush(x.quiet())
    }

    #[inline]
    pub fn fadd<D: Domain>(self, a: D, b: D) -> D {
        self.flush(self.flush(a).fadd(self.flush(b)))
    }

    #[inline]
    pub fn fmul<D: Domain>(self, a: D, b: D) -> D {
        self.flush(self.flush(a).fmul(self.flush(b)))
    }

    #[inline]
    pub fn fma<D: Domain>(self, a: D, b: D, c: D) -> D {
        self.flush(self.flush(a).fma(self.flush(b), self.flush(c)))
    }

    /// The same machine in a mode that flushes every denormal.
    #[inline]
    pub fn flushing(self) -> Self {
        Self { mode: FloatMode { denormals32: false, denormals16_64: false, ..self.mode }, ..self }
    }

    /// Whether `test` holds in each mode that the hardware may be in.
    #[inline]
    pub fn in_every_mode(self, test: impl Fn(Self) -> bool) -> bool {
        let keeping = |[single, others]: [bool; 2]| {
            let denormals32 = self.mode.denormals32 && single;
            let denormals16_64 = self.mode.denormals16_64 && others;
            Self { mode: FloatMode { denormals32, denormals16_64, ..self.mode }, ..self }
        };
        let fewer = [[false, false], [false, true], [true, false]];
        test(self) && (!self.mode.may_flush || fewer.into_iter().map(keeping).all(test))
    }

    /// Whether the denormals of this width are kept in each mode that the hardware may be in.
    #[inline]
    pub fn always_keeps_denormals(self, width: u32) -> bool {
        self.keeps_denormals(width) && !self.mode.may_flush
    }

    /// Rounds twice, and flushes denormals in every mode.
    #[inline]
    pub fn mad<D: Domain>(self, a: D, b: D, c: D) -> D {
        self.flushing().fadd(self.flushing().fmul(a, b), c)
    }

    /// Zero times anything is +0.
    pub fn legacy_multiply<D: Domain>(self, a: D, b: D) -> D {
        (self.flush(a).is_fzero() | self.flush(b).is_fzero()).select(a.like(0), self.fmul(a, b))
    }

    #[inline]
    pub fn fmin<D: Domain>(self, a: D, b: D) -> D {
        self.extreme(a, b, |a, b| a.is_below(b))
    }

    #[inline]
    pub fn fmax<D: Domain>(self, a: D, b: D) -> D {
        self.extreme(a, b, |a, b| b.is_below(a))
    }

    #[inline]
    fn extreme<D: Domain>(self, a: D, b: D, prefers_first: impl Fn(D, D) -> D) -> D {
        let (a, b) = (self.flush_for_choice(a), self.flush_for_choice(b));
        let signals = D::truth(self.mode.ieee) & (a.is_signalling() | b.is_signalling());
        let first = b.is_nan() | (!a.is_nan() & prefers_first(a, b));
        (signals | (a.is_nan() & b.is_nan())).select(a.some_nan(), first.select(a, b))
    }

    /// Where GFX8 only chooses among floats, it passes denormals through in every mode.
    #[inline]
    fn flush_for_choice<D: Domain>(self, x: D) -> D {
        if self.target.is_gfx9() { self.flush(x) } else { x }
    }

    pub fn fmed3<D: Domain>(self, a: D, b: D, c: D) -> D {
        let median = self.fmax(self.fmin(a, b), self.fmin(self.fmax(a, b), c));
        (a.ford(b) & !c.is_nan()).select(median, self.fmin(self.fmin(a, b), c))
    }

    #[inline]
    pub fn convert<D: Domain>(self, x: D, width: u32, rounding: Rounding) -> D {
        let result = D::arithmetic(Arithmetic::Convert(width, rounding), &[self.flush(x)]);
        // The widening of an f16 is exact, and keeps the sign even of a NaN.
        if x.width() == 16 { result.copysign(x) } else { self.flush(result) }
    }

    /// The transcendental unit, which flushes f32 denormals in every mode.
    pub fn transcendental<D: Domain>(self, function: Approximation, x: D) -> D {
        let trigonometric = matches!(function, Approximation::Sin | Approximation::Cos);
        let unit = if x.width() == 32 && !trigonometric { self.flushing() } else { self };
        let x = unit.flush(x);
        let out_of_range = x.is_finite() & x.like_float(256.0).flt(x.fabs());
        let odd = |result: D| result.with_sign(result.sign() ^ x.sign());
        let of = |x: D| unit.flush(x.approximate(function));
        match function {
            Approximation::Reciprocal => odd(of(x.fabs())),
            Approximation::Sin => odd(out_of_range.select(x.like(0), of(x.fabs()))),
            Approximation::Cos => out_of_range.select(x.like_float(1.0), of(x.fabs())),
            _ => of(x),
        }
    }

    /// The clamp bit of a float instruction.
    #[inline]
    pub fn clamp<D: Domain>(self, x: D) -> D {
        let (zero, one) = (x.like(0), x.like_float(1.0));
        let number = x.sign().select(zero, self.flush_for_choice(x).minimum(false, one));
        x.is_nan().select(if self.mode.dx10_clamp { zero } else { x.some_nan() }, number)
    }

    /// The hardware ignores an output modifier in IEEE mode, or while it keeps denormals.
    #[inline]
    pub fn omod<D: Domain>(self, x: D, omod: Omod) -> D {
        let factor = match omod {
            Omod::None => return x,
            _ if self.mode.ieee || self.keeps_denormals(x.width()) => return x,
            Omod::Mul2 => 2.0,
            Omod::Mul4 => 4.0,
            Omod::Div2 => 0.5,
        };
        let scaled = self.fmul(x, x.like_float(factor));
        scaled.is_fzero().select(x.like(0), scaled)
    }
}
