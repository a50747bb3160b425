//! What integer atomics write.

use crate::ir::AtomicOperation;

/// The value that replaces `old`, of `bits` bits. Only a compare-exchange reads `expected`.
///
/// Gives `None` for a float operation, which is the ordinary one in the function's float mode.
pub fn update(
    operation: AtomicOperation,
    bits: u32,
    old: u64,
    data: u64,
    expected: u64,
) -> Option<u64> {
    use AtomicOperation::*;
    let mask = u64::MAX >> (64 - bits);
    let signed = |value: &u64| (value << (64 - bits)).cast_signed();
    let (old, data) = (old & mask, data & mask);
    let new = match operation {
        Exchange => data,
        CompareExchange if old == expected & mask => data,
        CompareExchange => old,
        Add => old.wrapping_add(data),
        Sub => old.wrapping_sub(data),
        And => old & data,
        Nand => !(old & data),
        Or => old | data,
        Xor => old ^ data,
        SMax => std::cmp::max_by_key(old, data, signed),
        SMin => std::cmp::min_by_key(old, data, signed),
        UMax => old.max(data),
        UMin => old.min(data),
        Increment if old >= data => 0,
        Increment => old + 1,
        Decrement if old == 0 || old > data => data,
        Decrement => old - 1,
        USubCond => old.checked_sub(data).unwrap_or(old),
        USubSat => old.saturating_sub(data),
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum => return None,
    };
    Some(new & mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_wrap_at_their_limit() {
        assert_eq!(update(AtomicOperation::Increment, 32, 7, 7, 0), Some(0));
        assert_eq!(update(AtomicOperation::Decrement, 32, 0, 7, 0), Some(7));
        assert_eq!(update(AtomicOperation::Decrement, 32, 9, 7, 0), Some(7));
    }

    #[test]
    fn the_sign_is_that_of_the_width() {
        assert_eq!(update(AtomicOperation::SMin, 16, 0x8000, 1, 0), Some(0x8000));
        assert_eq!(update(AtomicOperation::SMin, 32, 0x8000, 1, 0), Some(1));
    }
}
