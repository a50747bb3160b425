//! The integer functions that generic operations and instructions share.

use super::Domain;

/// A shift amount for `x`, modulo its width.
#[inline]
pub(super) fn amount<D: Domain>(x: D, amount: D) -> D {
    amount.trunc(x.width().ilog2())
}

#[inline]
pub(super) fn shift_left<D: Domain>(x: D, by: D) -> D {
    x.shl(amount(x, by))
}

#[inline]
pub(super) fn shift_right<D: Domain>(signed: bool, x: D, by: D) -> D {
    if signed { x.ashr(amount(x, by)) } else { x.lshr(amount(x, by)) }
}

#[inline]
pub(super) fn funnel_right<D: Domain>(high: D, low: D, by: D) -> D {
    low.concat(high).lshr(amount(low, by)).low_half()
}

/// The product at twice the width.
#[inline]
pub(super) fn wide_product<D: Domain>(signed: bool, a: D, b: D) -> D {
    a.extend(signed, 2 * a.width()) * b.extend(signed, 2 * a.width())
}

/// The 32-bit sum and its carry.
#[inline]
pub(super) fn add_with_carry<D: Domain>(a: D, b: D, carry: D) -> (D, D) {
    (a + b + carry.zext(32), carry.select((!a).ule(b), (a + b).ult(a)))
}

/// The 32-bit difference and its borrow.
#[inline]
pub(super) fn subtract_with_borrow<D: Domain>(a: D, b: D, borrow: D) -> (D, D) {
    (a - b - borrow.zext(32), borrow.select(a.ule(b), a.ult(b)))
}

/// `count` ones, at the width of `like`.
#[inline]
pub(super) fn ones<D: Domain>(like: D, count: D) -> D {
    !like.like(-1).shl(count)
}

/// `width` bits of `x` from `offset` up. Beyond the top of `x` lies its sign, or zeros.
#[inline]
pub(super) fn bit_field<D: Domain>(signed: bool, x: D, offset: D, width: D) -> D {
    let mask = ones(x, width);
    let field = shift_right(signed, x, offset) & mask;
    if !signed {
        return field;
    }
    let top = mask ^ mask.lshr(x.like(1));
    (field & top).is(0).select(field, field | !mask)
}

/// The 32-bit number of zeros above the highest one, or -1.
#[inline]
pub(super) fn first_one_from_top<D: Domain>(x: D) -> D {
    x.is(0).select(D::constant(32, u128::MAX), x.leading_zeros().resize(32))
}

#[inline]
pub(super) fn first_one_from_bottom<D: Domain>(x: D) -> D {
    first_one_from_top(x.reverse_bits())
}

/// As [`first_one_from_top`], for the first bit that differs from the sign.
pub(super) fn first_unlike_sign<D: Domain>(x: D) -> D {
    first_one_from_top(x.sign().select(!x, x))
}

/// The value whose `count` parts, from the lowest, are given by their index.
#[inline]
pub(super) fn from_parts<D: Domain>(count: u32, part: impl Fn(u32) -> D) -> D {
    (1..count).fold(part(0), |low, index| low.concat(part(index)))
}

/// The part of `width` bits with this index, which is taken modulo the number of parts.
#[inline]
pub(super) fn part<D: Domain>(x: D, index: D, width: u32) -> D {
    x.lshr(part_offset(x, index, width)).trunc(width)
}

/// `x` with `new` as its part of this index.
#[inline]
pub(super) fn with_part<D: Domain>(x: D, index: D, new: D) -> D {
    let offset = part_offset(x, index, new.width());
    let placed = |part: D| part.zext(x.width()).shl(offset);
    (x & !placed(new.like(-1))) | placed(new)
}

#[inline]
fn part_offset<D: Domain>(x: D, index: D, width: u32) -> D {
    D::constant(width.ilog2(), 0).concat(index.trunc((x.width() / width).ilog2()))
}
