//! The constants that may stand on a rule's right, and the guards that may make it general.

use itertools::Itertools;

use super::tree::number;

/// A constant of the left side, with its name or its digits.
pub(super) type Named = (String, u64);

fn mask(bits: u64) -> u64 {
    !u64::MAX.unbounded_shl(bits.min(64) as u32)
}

fn shift_left(x: u64, by: u64) -> u64 {
    x.unbounded_shl(by.min(64) as u32)
}

fn shift_right(x: u64, by: u64) -> u64 {
    x.unbounded_shr(by.min(64) as u32)
}

/// Values that follow from those of the left side, each with its formula, the simplest first.
pub(super) fn formulas(constants: &[Named]) -> Vec<Named> {
    let of_one = |&(ref name, c): &Named| {
        let (zeros, ones) = (u64::from(c.trailing_zeros()), u64::from(c.count_ones()));
        [
            (format!("~{name}"), !c),
            (format!("-{name}"), c.wrapping_neg()),
            (format!("1 << {name}"), shift_left(1, c)),
            (format!("32 - {name}"), 32_u64.wrapping_sub(c)),
            (format!("mask({name})"), mask(c)),
            (format!("popcount({name})"), ones),
            (format!("trailing_zeros({name})"), zeros),
            (format!("{name} + 1"), c.wrapping_add(1)),
            (format!("{name} - 1"), c.wrapping_sub(1)),
            (format!("-(1 << {name})"), shift_left(1, c).wrapping_neg()),
        ]
    };
    let of_two = |(&(ref x, a), &(ref y, b)): (&Named, &Named)| {
        [
            (format!("{x} + {y}"), a.wrapping_add(b)),
            (format!("{x} - {y}"), a.wrapping_sub(b)),
            (format!("{x} << {y}"), shift_left(a, b)),
            (format!("{x} >> {y}"), shift_right(a, b)),
            (format!("{x} * {y}"), a.wrapping_mul(b)),
            (format!("{x} | {y}"), a | b),
            (format!("{x} ^ {y}"), a ^ b),
        ]
    };
    let pairs = pairs(constants).flat_map(of_two);
    constants.iter().cloned().chain(constants.iter().flat_map(of_one)).chain(pairs).collect()
}

fn pairs(constants: &[Named]) -> impl Iterator<Item = (&Named, &Named)> {
    constants.iter().cartesian_product(constants).filter(|(a, b)| a.0 != b.0)
}

/// Conditions that these constants meet, the narrowest first. `all` has every bit of their width.
pub(super) fn conditions(constants: &[Named], all: u64) -> Vec<String> {
    let (width, top) = (u64::from(all.count_ones()), number(all));
    let of_one = |&(ref name, c): &Named| {
        let bounds = [8, 16, 24, width, 0x100, 0x1_0000, 0x80_0000, 0x100_0000, all / 2 + 1];
        let bounds = bounds.into_iter().sorted().dedup();
        let bounds = bounds.map(|bound| (format!("{name} < {}", number(bound)), c < bound));
        let kinds = [
            (format!("is_power_of_two({name})"), c.is_power_of_two()),
            (format!("is_mask({name})"), c != 0 && c & c.wrapping_add(1) == 0),
            (
                format!("is_mask({name} ^ {top})"),
                c != all && (c ^ all) & (c ^ all).wrapping_add(1) == 0,
            ),
            (format!("{name} & 1 == 0"), c & 1 == 0),
        ];
        kinds.into_iter().chain(bounds).chain([(format!("{name} != 0"), c != 0)]).collect_vec()
    };
    let of_two = |(&(ref x, a), &(ref y, b)): (&Named, &Named)| {
        let (sum, ordered) = (a.saturating_add(b), x < y);
        [
            (format!("{x} + {y} == {width}"), ordered && sum == width),
            (format!("{x} ^ {y} == {top}"), ordered && a ^ b == all),
            (format!("{x} == {y} + 1"), a == b.wrapping_add(1)),
            (format!("{x} == 1 << {y}"), a == shift_left(1, b)),
            (format!("{x} == mask({y})"), a == mask(b)),
            (format!("{x} & {y} == 0"), ordered && a & b == 0),
            (format!("{x} + {y} < {width}"), ordered && sum < width),
            (format!("{x} & mask({y}) == 0"), b < width && a & mask(b) == 0),
            (format!("{x} >> {y} == 0"), b < width && shift_right(a, b) == 0),
            (
                format!("{x} + popcount({y}) <= {width}"),
                a.saturating_add(b.count_ones().into()) <= width,
            ),
            (format!("{x} <= {y}"), a <= b),
        ]
    };
    let relations = pairs(constants).flat_map(|pair| of_two(pair).into_iter().enumerate());
    let relations = relations.sorted_by_key(|&(rank, _)| rank).map(|(_, relation)| relation);
    let all = relations.chain(constants.iter().flat_map(of_one));
    all.filter(|(_, holds)| *holds).map(|(text, _)| text).collect()
}
