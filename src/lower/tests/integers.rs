//! Integer operations at each kind of width.

use super::*;

const WIDTHS: [u32; 13] = [1, 3, 7, 8, 16, 20, 24, 32, 33, 48, 64, 65, 128];

/// Checks `body`, in which `T` is the type, on three operands. Poison is `None`.
fn check(bits: u32, body: &str, expected: impl Fn([u128; 3]) -> Option<u128>) {
    let ty = format!("i{bits}");
    let mut probe = Probe::new("gfx900", &[ty.as_str(); 3], &ty, &body.replace('T', &ty), "");
    let mut random = Rng::with_seed(bits.into());
    let is_slow = probe.function.blocks.len() > 1;
    for _ in 0..samples() / if is_slow { 20 } else { 1 } {
        let mut operands = [(); 3].map(|()| random_integer(&mut random, bits));
        if random.u8(..4) == 0 {
            // Near a multiple, where an estimated quotient goes wrong first.
            let multiple = operands[0] - operands[0] % operands[1].max(1);
            operands[0] = multiple.wrapping_sub(random.u128(..2)) & mask(bits);
        } else if random.u8(..4) == 0 {
            operands[1] %= u128::from(bits);
        }
        if let Some(expected) = expected(operands) {
            let found = probe.run(&operands) & mask(bits);
            assert_eq!(
                found,
                expected & mask(bits),
                "{operands:x?}\n{}{}",
                probe.text,
                probe.function
            );
        }
    }
}

fn divide(name: &str, bits: u32, a: u128, b: u128) -> Option<u128> {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let overflows = y == -1 && a == 1 << (bits - 1);
    match name {
        "udiv" => a.checked_div(b),
        "urem" => a.checked_rem(b),
        "sdiv" => x.checked_div(y).filter(|_| !overflows).map(|q| q as u128),
        _ => x.checked_rem(y).filter(|_| !overflows).map(|r| r as u128),
    }
}

const DIVISIONS: [&str; 4] = ["udiv", "urem", "sdiv", "srem"];

#[test]
fn arithmetic_and_shifts() {
    for bits in WIDTHS {
        let amount = |b: u128| (b < bits.into()).then_some(b as u32);
        check(bits, "%r = add T %a, %b", |[a, b, _]| Some(a.wrapping_add(b)));
        check(bits, "%r = sub T %a, %b", |[a, b, _]| Some(a.wrapping_sub(b)));
        check(bits, "%r = mul T %a, %b", |[a, b, _]| Some(a.wrapping_mul(b)));
        check(bits, "%r = shl T %a, %b", |[a, b, _]| Some(a << amount(b)?));
        check(bits, "%r = lshr T %a, %b", |[a, b, _]| Some(a >> amount(b)?));
        check(bits, "%r = ashr T %a, %b", |[a, b, _]| {
            Some((signed(a, bits) >> amount(b)?) as u128)
        });
        for by in [0, bits / 3, bits / 2, bits - 1] {
            check(bits, &format!("%r = shl T %a, {by}"), |[a, ..]| Some(a << by));
            check(bits, &format!("%r = ashr T %a, {by}"), |[a, ..]| {
                Some((signed(a, bits) >> by) as u128)
            });
        }
    }
}

#[test]
fn comparisons() {
    for bits in WIDTHS {
        let compare = |predicate: &str, holds: &dyn Fn(u128, u128) -> bool| {
            let body = format!("%t = icmp {predicate} T %a, %b\n%r = select i1 %t, T %a, T %c");
            check(bits, &body, |[a, b, c]| Some(if holds(a, b) { a } else { c }));
        };
        compare("ne", &|a, b| a != b);
        compare("ult", &|a, b| a < b);
        compare("ule", &|a, b| a <= b);
        compare("sgt", &|a, b| signed(a, bits) > signed(b, bits));
        compare("sge", &|a, b| signed(a, bits) >= signed(b, bits));
    }
}

#[test]
fn division_by_a_variable() {
    for (bits, name) in WIDTHS.into_iter().cartesian_product(DIVISIONS) {
        check(bits, &format!("%r = {name} T %a, %b"), |[a, b, _]| divide(name, bits, a, b));
    }
}

#[test]
fn division_of_extended_operands() {
    let widths = [
        (32, 16),
        (32, 19),
        (32, 20),
        (32, 21),
        (32, 22),
        (32, 24),
        (64, 24),
        (64, 31),
        (64, 32),
        (64, 45),
    ];
    for ((bits, narrow), name) in widths.into_iter().cartesian_product(DIVISIONS) {
        let is_signed = name.starts_with('s');
        let extension = if is_signed { "sext" } else { "zext" };
        let extend = |x: u128| {
            if is_signed { signed(x, narrow) as u128 & mask(bits) } else { x & mask(narrow) }
        };
        let narrowed = ["a", "b"].map(|x| {
            format!("%{x}1 = trunc T %{x} to i{narrow}\n%{x}2 = {extension} i{narrow} %{x}1 to T\n")
        });
        let body = |divisor| format!("{}%r = {name} T %a2, {divisor}", narrowed.concat());
        check(bits, &body("%b2"), |[a, b, _]| divide(name, bits, extend(a), extend(b)));
        check(bits, &body("%b"), |[a, b, _]| divide(name, bits, extend(a), b));
        let long = body("%b2").replace("T %a2,", "T %a,");
        check(bits, &long, |[a, b, _]| divide(name, bits, a, extend(b)));
        check(bits, &body("7"), |[a, ..]| divide(name, bits, extend(a), 7));
    }
}

#[test]
fn division_by_a_constant() {
    let divisors: [i128; 16] = [
        1,
        -1,
        2,
        -2,
        3,
        7,
        -7,
        14,
        64,
        641,
        1_000_000,
        0x7fff_ffff,
        -0x8000_0000,
        0xffff_fffb,
        0x12_3456_789b,
        i64::MIN as _,
    ];
    for ((bits, name), divisor) in
        [8, 16, 32, 64].into_iter().cartesian_product(DIVISIONS).cartesian_product(divisors)
    {
        let divisor = divisor as u128 & mask(bits);
        let spelt = signed(divisor, bits);
        check(bits, &format!("%r = {name} T %a, {spelt}"), |[a, ..]| {
            divide(name, bits, a, divisor)
        });
        if name.ends_with("div") {
            let is_exact = |a| divide(&name.replace("div", "rem"), bits, a, divisor) == Some(0);
            let body = format!("%r = {name} exact T %a, {spelt}");
            check(bits, &body, |[a, ..]| divide(name, bits, a, divisor).filter(|_| is_exact(a)));
        }
    }
}

#[test]
fn division_of_a_choice_between_constants() {
    for (bits, name) in [32, 64].into_iter().cartesian_product(DIVISIONS) {
        let choice = "%t = trunc T %a to i1\n%s = select i1 %t, T -40, T 23";
        let chosen = |a: u128| if a & 1 != 0 { -40i128 as u128 & mask(bits) } else { 23 };
        check(bits, &format!("{choice}\n%r = {name} T 120, %s"), |[a, ..]| {
            divide(name, bits, 120, chosen(a))
        });
        check(bits, &format!("{choice}\n%r = {name} T %s, 7"), |[a, ..]| {
            divide(name, bits, chosen(a), 7)
        });
    }
}

#[test]
fn counting_and_reversing() {
    for bits in WIDTHS {
        let spare = 128 - bits;
        check(bits, "%r = call T @llvm.ctpop.T(T %a)", |[a, ..]| Some(a.count_ones().into()));
        check(bits, "%r = call T @llvm.ctlz.T(T %a, i1 0)", |[a, ..]| {
            Some((a.leading_zeros() - spare).into())
        });
        check(bits, "%r = call T @llvm.cttz.T(T %a, i1 0)", |[a, ..]| {
            Some(a.trailing_zeros().min(bits).into())
        });
        check(bits, "%r = call T @llvm.bitreverse.T(T %a)", |[a, ..]| {
            Some(a.reverse_bits() >> spare)
        });
        check(bits, "%r = call T @llvm.abs.T(T %a, i1 0)", |[a, ..]| {
            Some(signed(a, bits).unsigned_abs())
        });
        if bits % 16 == 0 {
            check(bits, "%r = call T @llvm.bswap.T(T %a)", |[a, ..]| Some(a.swap_bytes() >> spare));
        }
    }
}

#[test]
fn funnel_shifts() {
    for bits in WIDTHS {
        let left = |a: u128, b: u128, by: u32| a.unbounded_shl(by) | b.unbounded_shr(bits - by);
        let modulo = |c: u128| (c % u128::from(bits)) as u32;
        check(bits, "%r = call T @llvm.fshl.T(T %a, T %b, T %c)", |[a, b, c]| {
            Some(left(a, b, modulo(c)))
        });
        check(bits, "%r = call T @llvm.fshl.T(T %a, T %a, T %c)", |[a, _, c]| {
            Some(left(a, a, modulo(c)))
        });
        check(bits, "%r = call T @llvm.fshr.T(T %a, T %b, T %c)", |[a, b, c]| {
            Some(left(a, b, bits - modulo(c)))
        });
        for by in [0, bits / 2, bits - 1] {
            let body = format!("%r = call T @llvm.fshl.T(T %a, T %b, T {by})");
            check(bits, &body, |[a, b, _]| Some(left(a, b, by)));
        }
    }
}

#[test]
fn saturation_and_overflow() {
    type Exact = (fn(u128, u128) -> Option<u128>, fn(i128, i128) -> Option<i128>);
    let operations: [(&str, Exact); 3] = [
        ("add", (u128::checked_add, i128::checked_add)),
        ("sub", (u128::checked_sub, i128::checked_sub)),
        ("mul", (u128::checked_mul, i128::checked_mul)),
    ];
    for (bits, (name, exact)) in WIDTHS.into_iter().cartesian_product(operations) {
        let unsigned = |a, b| exact.0(a, b).filter(|&x| x <= mask(bits));
        let with_sign = |a, b| {
            exact.1(signed(a, bits), signed(b, bits))
                .filter(|&x| signed(x as u128, bits) == x)
                .map(|x| x as u128)
        };
        let checked = |sign| {
            format!(
                "%p = call {{T, i1}} @llvm.{sign}{name}.with.overflow.T(T %a, T %b)\n%x = extractvalue {{T, i1}} %p, 0\n\
                 %o = extractvalue {{T, i1}} %p, 1\n%r = select i1 %o, T %c, T %x"
            )
        };
        check(bits, &checked('u'), |[a, b, c]| unsigned(a, b).or(Some(c)));
        check(bits, &checked('s'), |[a, b, c]| with_sign(a, b).or(Some(c)));
        if name != "mul" {
            let saturating = |sign| format!("%r = call T @llvm.{sign}{name}.sat.T(T %a, T %b)");
            let limit = if name == "add" { mask(bits) } else { 0 };
            check(bits, &saturating('u'), |[a, b, _]| unsigned(a, b).or(Some(limit)));
            check(bits, &saturating('s'), |[a, b, _]| {
                with_sign(a, b).or(Some((mask(bits) >> 1) + (a >> (bits - 1))))
            });
        }
    }
}

#[test]
fn lanes_by_a_variable_index() {
    for (bits, lane) in [
        (8u32, 1u32),
        (32, 8),
        (64, 8),
        (48, 16),
        (64, 16),
        (128, 16),
        (128, 8),
        (96, 32),
        (128, 64),
        (21, 7),
    ] {
        let (count, vector) = (u128::from(bits / lane), format!("<{} x i{lane}>", bits / lane));
        let start = format!("%v = bitcast T %a to {vector}\n%i = urem T %b, {count}\n");
        let offset = |b: u128| (b % count) as u32 * lane;
        let body =
            format!("{start}%e = extractelement {vector} %v, T %i\n%r = zext i{lane} %e to T");
        check(bits, &body, |[a, b, _]| Some(a >> offset(b) & mask(lane)));
        let body = format!(
            "{start}%e = trunc T %c to i{lane}\n%w = insertelement {vector} %v, i{lane} %e, T %i\n%r = bitcast {vector} %w to T"
        );
        check(bits, &body, |[a, b, c]| {
            Some(a & !(mask(lane) << offset(b)) | (c & mask(lane)) << offset(b))
        });
    }
}
