//! The accuracy of float expansions and conversions, in both denormal modes.

use super::*;

const FLUSH: &str = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    bits: u32,
    fraction: u32,
}

const HALF: Format = Format { name: "half", bits: 16, fraction: 10 };
const BFLOAT: Format = Format { name: "bfloat", bits: 16, fraction: 7 };
const FLOAT: Format = Format { name: "float", bits: 32, fraction: 23 };
const DOUBLE: Format = Format { name: "double", bits: 64, fraction: 52 };

impl Format {
    fn bias(self) -> i32 {
        (1 << (self.bits - self.fraction - 2)) - 1
    }

    fn value(self, bits: u128) -> f64 {
        match self.fraction {
            7 => half::bf16::from_bits(bits as u16).into(),
            10 => half::f16::from_bits(bits as u16).into(),
            23 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    /// The distance between neighbours at `x`.
    fn unit(self, x: f64) -> f64 {
        let exponent = ((x.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(1 - self.bias());
        2f64.powi(exponent) * 2f64.powi(-(self.fraction as i32))
    }

    fn round(self, x: f64) -> f64 {
        let rounded =
            if x.is_finite() { (x / self.unit(x)).round_ties_even() * self.unit(x) } else { x };
        if rounded.abs() >= 2f64.powi(self.bias()) * 2.0 { x * f64::INFINITY } else { rounded }
    }

    /// Special values, denormals, numbers near one, and any others.
    fn random(self, random: &mut Rng) -> u128 {
        let (bias, top) = (self.bias() as u128, mask(self.bits - self.fraction - 1));
        let exponent = match random.u8(..8) {
            0 => [0, 0, 1, top - 1, top][random.usize(..5)],
            1..4 => bias - 4 + random.u128(..12),
            4 => (bias + random.u128(..130)).min(top),
            _ => random.u128(..top),
        };
        let fraction = random_integer(random, self.fraction)
            << (random.u32(..self.fraction) * random.u32(..2));
        (random.u128(..2) << (self.bits - 1))
            | exponent << self.fraction
            | fraction & mask(self.fraction)
    }
}

/// Checks that `%r` is within `error` units of the last place; 0 asks for the rounded result.
fn check(from: Format, to: Format, body: &str, error: f64, expected: impl Fn([f64; 3]) -> f64) {
    for (processor, mode) in PROCESSORS.into_iter().cartesian_product(["", FLUSH]) {
        let flushes = |format: Format| mode == FLUSH && format.bias() == 127;
        let is_tiny = |x: f64| x != 0.0 && x.abs() < f64::from(f32::MIN_POSITIVE) * 1.001;
        let mut probe =
            Probe::new(processor, &[from.name; 3], to.name, &body.replace('T', from.name), mode);
        let mut random = Rng::with_seed(3);
        for _ in 0..samples() {
            let operands = [(); 3].map(|()| from.random(&mut random));
            let numbers = operands.map(|bits| from.value(bits));
            let (exact, found) = (expected(numbers), to.value(probe.run(&operands)));
            if (flushes(from) && numbers.into_iter().any(is_tiny))
                || (flushes(to) && is_tiny(exact))
            {
                continue;
            }
            let is_right = found.to_bits() == to.round(exact).to_bits()
                || (found.is_nan() && exact.is_nan())
                || (error > 0.0 && (found - exact).abs() <= error * to.unit(exact))
                || (error > 0.0 && found == to.round(exact * (1.0 + error * to.unit(1.0))));
            assert!(
                is_right,
                "{numbers:?} gives {found:e}, not {exact:e}, on {processor}\n{}",
                probe.text
            );
        }
    }
}

fn check_unary(format: Format, name: &str, error: f64, expected: fn(f64) -> f64) {
    check(format, format, &format!("%r = call T @llvm.{name}(T %a)"), error, |[a, ..]| expected(a));
}

#[test]
fn division_roots_and_remainders_are_exact() {
    for format in [HALF, BFLOAT, FLOAT, DOUBLE] {
        check(format, format, "%r = fdiv T %a, %b", 0.0, |[a, b, _]| a / b);
        check(format, format, "%r = fdiv T %a, 4.0", 0.0, |[a, ..]| a / 4.0);
        check(format, format, "%r = frem T %a, %b", 0.0, |[a, b, _]| a % b);
        check_unary(format, "sqrt", 0.0, f64::sqrt);
        check_unary(format, "round", 0.0, f64::round);
    }
}

#[test]
fn relaxed_division_and_roots_keep_their_bounds() {
    check(FLOAT, FLOAT, "%r = fdiv T %a, %b, !fpmath !3", 2.5, |[a, b, _]| a / b);
    check(FLOAT, FLOAT, "%r = fdiv T %a, 3.0, !fpmath !3", 2.5, |[a, ..]| a / 3.0);
    check(FLOAT, FLOAT, "%r = fdiv T -1.0, %a, !fpmath !1", 1.0, |[a, ..]| -1.0 / a);
    check(FLOAT, FLOAT, "%r = call T @llvm.sqrt(T %a), !fpmath !1", 1.0, |[a, ..]| a.sqrt());
    let body = "%s = call contract T @llvm.sqrt(T %a), !fpmath !1\n%r = fdiv contract T 1.0, %s, !fpmath !1";
    check(FLOAT, FLOAT, body, 1.0, |[a, ..]| a.sqrt().recip());
    check(DOUBLE, DOUBLE, &body.replace(", !fpmath !1", ""), 2.0, |[a, ..]| a.sqrt().recip());
}

#[test]
fn exponentials_and_logarithms_keep_their_bounds() {
    for format in [HALF, FLOAT] {
        check_unary(format, "exp2", 1.0, f64::exp2);
        check_unary(format, "exp", 2.0, f64::exp);
        check_unary(format, "exp10", 2.0, |x| 10f64.powf(x));
        check_unary(format, "log2", 1.0, f64::log2);
        check_unary(format, "log", 2.0, f64::ln);
        check_unary(format, "log10", 2.0, f64::log10);
    }
    check(FLOAT, FLOAT, "%r = call T @llvm.pow(T %a, T %b)", 256.0, |[a, b, _]| a.powf(b));
}

#[test]
fn bfloat_arithmetic_rounds_once() {
    // Rounding to odd keeps what an f64 sum would lose.
    let fused = |[a, b, c]: [f64; 3]| {
        let (sum, product) = (a * b + c, a * b);
        let lost = (product - (sum - (sum - product))) + (c - (sum - product));
        match sum.to_bits() & 1 {
            0 if lost > 0.0 => sum.next_up(),
            0 if lost < 0.0 => sum.next_down(),
            _ => sum,
        }
    };
    check(BFLOAT, BFLOAT, "%r = fadd T %a, %b", 0.0, |[a, b, _]| a + b);
    check(BFLOAT, BFLOAT, "%r = fmul T %a, %b", 0.0, |[a, b, _]| a * b);
    check(BFLOAT, BFLOAT, "%r = call T @llvm.fma(T %a, T %b, T %c)", 0.0, fused);
}

#[test]
fn narrowing_rounds_once() {
    for (from, to) in [(DOUBLE, HALF), (DOUBLE, BFLOAT), (FLOAT, BFLOAT), (DOUBLE, FLOAT)] {
        check(from, to, &format!("%r = fptrunc T %a to {}", to.name), 0.0, |[a, ..]| a);
    }
}

const CONVERTED_WIDTHS: [u32; 8] = [1, 8, 16, 24, 32, 48, 64, 128];

#[test]
fn integers_become_the_nearest_float() {
    let cases = [HALF, BFLOAT, FLOAT, DOUBLE].into_iter().cartesian_product(CONVERTED_WIDTHS);
    for ((format, bits), cast) in cases.cartesian_product(["uitofp", "sitofp"]) {
        let (ty, mut random) = (format!("i{bits}"), Rng::with_seed(5));
        let body = format!("%r = {cast} {ty} %a to {}", format.name);
        let mut probe = Probe::new("gfx900", &[&ty], format.name, &body, "");
        for _ in 0..samples() {
            // Sparse numbers lie on and beside ties.
            let x = (0..random.u8(1..4)).fold(0, |x, _| x ^ random_integer(&mut random, bits));
            let is_negative = cast == "sitofp" && signed(x, bits) < 0;
            let magnitude = if is_negative { signed(x, bits).unsigned_abs() } else { x };
            let dropped =
                (128 - magnitude.leading_zeros()).saturating_sub(53) * u32::from(format.bits < 64);
            let odd = (magnitude >> dropped | u128::from(magnitude.trailing_zeros() < dropped))
                << dropped;
            let expected = format.round(odd as f64) * if is_negative { -1.0 } else { 1.0 };
            assert_eq!(
                format.value(probe.run(&[x])).to_bits(),
                expected.to_bits(),
                "{x:x}: {body}"
            );
        }
    }
}

#[test]
fn a_small_negative_number_is_large_without_its_sign() {
    let body = "%x = sext i25 %a to i32\n%r = uitofp i32 %x to bfloat";
    let mut probe = Probe::new("gfx900", &["i25"], "bfloat", body, "");
    // 0xff7fffff lies just below a tie, on which its nearest `float` lies.
    assert_eq!(BFLOAT.value(probe.run(&[0x17f_ffff])), f64::from(0xff00_0000u32));
}

#[test]
fn floats_become_their_whole_part() {
    let cases = [HALF, BFLOAT, FLOAT, DOUBLE].into_iter().cartesian_product(CONVERTED_WIDTHS);
    for ((format, bits), cast) in cases.cartesian_product(["fptoui", "fptosi"]) {
        let (ty, name, mut random) = (format!("i{bits}"), format.name, Rng::with_seed(5));
        let [mut plain, mut saturating] = [
            format!("%r = {cast} {name} %a to {ty}"),
            format!("%r = call {ty} @llvm.{cast}.sat({name} %a)"),
        ]
        .map(|body| Probe::new("tonga", &[name], &ty, &body, ""));
        for _ in 0..samples() {
            let x = format.random(&mut random);
            let (number, top) = (format.value(x), (mask(bits) >> 1) as i128);
            let (expected, whole) = match cast {
                "fptoui" => {
                    ((number as u128).min(mask(bits)), (number as u128).min(mask(bits)) as f64)
                }
                _ => (
                    (number as i128).clamp(!top, top) as u128,
                    (number as i128).clamp(!top, top) as f64,
                ),
            };
            assert_eq!(
                saturating.run(&[x]) & mask(bits),
                expected & mask(bits),
                "{number}: {}",
                saturating.text
            );
            if whole == number.trunc()
                && number < 2f64.powi(bits as i32 - i32::from(cast == "fptosi"))
            {
                assert_eq!(
                    plain.run(&[x]) & mask(bits),
                    expected & mask(bits),
                    "{number}: {}",
                    plain.text
                );
            }
        }
    }
}
