//! Integer instructions and intrinsics.

use super::Meaning;
use crate::ir::{BinaryOperation, Cast, Flags, IntegerIntrinsic, IntegerPredicate};
use crate::semantics::Domain;
use crate::semantics::integer::from_parts;

/// What makes poison if `flag` is set. It is not even built otherwise.
#[inline]
fn when<D: Domain>(flags: Flags, flag: Flags, condition: impl FnOnce() -> D) -> D {
    if flags.contains(flag) { condition() } else { D::truth(false) }
}

#[inline]
fn wraps<D: Domain>(flags: Flags, overflows: impl Fn(bool) -> D) -> D {
    when(flags, Flags::NUW, || overflows(false)) | when(flags, Flags::NSW, || overflows(true))
}

#[inline]
fn shifts_too_far<D: Domain>(amount: D) -> D {
    !amount.ult(amount.like(amount.width().into()))
}

#[inline]
fn shift_overflows<D: Domain>(signed: bool, a: D, amount: D) -> D {
    let shifted = a.shl(amount);
    !(if signed { shifted.ashr(amount) } else { shifted.lshr(amount) }).equals(a)
}

#[inline]
pub(super) fn binary<D: Domain>(op: BinaryOperation, flags: Flags, a: D, b: D) -> Meaning<D> {
    use BinaryOperation::*;
    let plain = Meaning::plain;
    match op {
        Add => plain(a + b).poison_if(wraps(flags, |signed| a.add_overflows(signed, b))),
        Sub => plain(a - b).poison_if(wraps(flags, |signed| a.sub_overflows(signed, b))),
        Mul => plain(a * b).poison_if(wraps(flags, |signed| a.mul_overflows(signed, b))),
        And => plain(a & b),
        Or => plain(a | b).poison_if(when(flags, Flags::DISJOINT, || !(a & b).is(0))),
        Xor => plain(a ^ b),
        Shl => plain(a.shl(b))
            .poison_if(shifts_too_far(b) | wraps(flags, |signed| shift_overflows(signed, a, b))),
        LShr | AShr => {
            let value = if op == AShr { a.ashr(b) } else { a.lshr(b) };
            let inexact = when(flags, Flags::EXACT, || !value.shl(b).equals(a));
            plain(value).poison_if(shifts_too_far(b) | inexact)
        }
        _ => {
            let signed = matches!(op, SDiv | SRem);
            let remainder = || if signed { a.srem(b) } else { a.urem(b) };
            let value = match op {
                UDiv => a.udiv(b),
                SDiv => a.sdiv(b),
                _ => remainder(),
            };
            let overflows = D::truth(signed) & a.equals(a.signed_least()) & b.is(-1);
            Meaning { undefined: b.is(0) | overflows, ..plain(value) }.poison_if(when(
                flags,
                Flags::EXACT,
                || !remainder().is(0),
            ))
        }
    }
}

#[inline]
pub(super) fn compare<D: Domain>(test: IntegerPredicate, flags: Flags, a: D, b: D) -> Meaning<D> {
    use IntegerPredicate::*;
    let signed = matches!(test, Sgt | Sge | Slt | Sle);
    let value = match test {
        Eq => a.equals(b),
        Ne => !a.equals(b),
        Ult | Slt => a.less(signed, b),
        Ugt | Sgt => b.less(signed, a),
        Ule | Sle => !b.less(signed, a),
        Uge | Sge => !a.less(signed, b),
    };
    Meaning::plain(value).poison_if(when(flags, Flags::SAMESIGN, || a.sign() ^ b.sign()))
}

#[inline]
pub(super) fn cast<D: Domain>(cast: Cast, flags: Flags, a: D, width: u32) -> Meaning<D> {
    if cast == Cast::Trunc {
        let value = a.trunc(width);
        let loses = |signed| !value.extend(signed, a.width()).equals(a);
        return Meaning::plain(value).poison_if(wraps(flags, loses));
    }
    let value = a.extend(cast == Cast::SExt, width);
    Meaning::plain(value).poison_if(when(flags, Flags::NNEG, || a.sign()))
}

pub(super) fn intrinsic<D: Domain>(
    which: IntegerIntrinsic,
    [a, b, c]: [D; 3],
    width: u32,
) -> Meaning<D> {
    use IntegerIntrinsic::*;
    let plain = Meaning::plain;
    match which {
        Abs => plain(a.abs()).poison_if(b & a.equals(a.signed_least())),
        SMax | UMax => plain(a.maximum(which == SMax, b)),
        SMin | UMin => plain(a.minimum(which == SMin, b)),
        SCmp | UCmp => {
            let is_less = |a: D, b: D| a.less(which == SCmp, b).zext(width);
            plain(is_less(b, a) - is_less(a, b))
        }
        BitReverse => plain(a.reverse_bits()),
        ByteSwap if width.is_multiple_of(8) => {
            plain(from_parts(width / 8, |index| a.extract(width - 8 - 8 * index, 8)))
        }
        ByteSwap => plain(a).poison_if(D::truth(true)),
        CtPop => plain(a.count_ones()),
        Ctlz => plain(a.leading_zeros()).poison_if(b & a.is(0)),
        Cttz => plain(a.trailing_zeros()).poison_if(b & a.is(0)),
        FShl | FShr => {
            let whole = a.like(width.into());
            let amount =
                if width.is_power_of_two() { c & (whole - a.like(1)) } else { c.urem(whole) };
            let left = if which == FShl { amount } else { whole - amount };
            plain(a.shl(left) | b.lshr(whole - left))
        }
        SAddSat | UAddSat => plain(a.add_saturating(which == SAddSat, b)),
        SSubSat | USubSat => plain(a.sub_saturating(which == SSubSat, b)),
        SShlSat | UShlSat => {
            let limit = if which == SShlSat { a.signed_limit() } else { a.like(-1) };
            let value = shift_overflows(which == SShlSat, a, b).select(limit, a.shl(b));
            plain(value).poison_if(shifts_too_far(b))
        }
        SAddOverflow | UAddOverflow => {
            Meaning::pair(a + b, a.add_overflows(which == SAddOverflow, b))
        }
        SSubOverflow | USubOverflow => {
            Meaning::pair(a - b, a.sub_overflows(which == SSubOverflow, b))
        }
        SMulOverflow | UMulOverflow => {
            Meaning::pair(a * b, a.mul_overflows(which == SMulOverflow, b))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::semantics::Bits;

    fn byte(value: i8) -> Bits {
        Bits::new(8, value.cast_unsigned())
    }

    #[test]
    fn flags_make_poison_exactly_where_rust_sees_overflow() {
        for (a, b) in itertools::iproduct!(i8::MIN..=i8::MAX, i8::MIN..=i8::MAX) {
            let is_poison = |op, flags| binary(op, flags, byte(a), byte(b)).poison.is_true();
            assert_eq!(is_poison(BinaryOperation::Mul, Flags::NSW), a.checked_mul(b).is_none());
            assert_eq!(is_poison(BinaryOperation::Sub, Flags::NUW), (a as u8) < (b as u8));
            let division = binary(BinaryOperation::SDiv, Flags::empty(), byte(a), byte(b));
            let quotient = (!division.undefined.is_true()).then_some(division.value);
            assert_eq!(quotient, a.checked_div(b).map(byte));
        }
    }

    #[test]
    fn funnel_shifts_take_their_amount_modulo_any_width() {
        let shift = |which, by: u8| {
            intrinsic(which, [0b1000001u8, 0b1100000, by].map(|x| Bits::new(7, x)), 7).value.u32()
        };
        assert_eq!(shift(IntegerIntrinsic::FShl, 9), 0b0000111);
        assert_eq!(shift(IntegerIntrinsic::FShl, 7), 0b1000001);
        assert_eq!(shift(IntegerIntrinsic::FShr, 7), 0b1100000);
    }
}
