//! The values that a buffer should hold after a run.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::semantics::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl ElementType {
    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

#[derive(Debug)]
pub struct Expectation {
    pub bytes: Vec<u8>,
    pub element: ElementType,
    /// How many floats may lie between a value and the expected one.
    pub ulp: Option<u64>,
    /// How far a value may lie from the expected one.
    pub abs: Option<f64>,
    /// The elements that may hold anything.
    pub skip: BTreeSet<usize>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("element {index} is {actual:?}, expected {expected:?}")]
pub struct Mismatch {
    pub index: usize,
    pub actual: Bits,
    pub expected: Bits,
}

impl Expectation {
    pub(super) fn check_fits(&self, buffer_bytes: usize) -> Result<(), String> {
        if self.bytes.len() > buffer_bytes {
            Err("`expect` is longer than its buffer".to_owned())
        } else if !self.bytes.len().is_multiple_of(self.element.bytes()) {
            Err("`expect` is not a whole number of elements of its `type`".to_owned())
        } else {
            Ok(())
        }
    }

    pub fn first_mismatch(&self, actual: &[u8]) -> Option<Mismatch> {
        let size = self.element.bytes();
        let bits = |bytes: &[u8]| {
            Bits::new(
                8 * size as u32,
                bytes.iter().rfold(0, |above, &byte| above << 8 | u64::from(byte)),
            )
        };
        let pairs = actual.chunks(size).map(bits).zip(self.bytes.chunks(size).map(bits));
        pairs
            .enumerate()
            .map(|(index, (actual, expected))| Mismatch { index, actual, expected })
            .find(|it| !self.accepts(it.actual, it.expected) && !self.skip.contains(&it.index))
    }

    fn accepts(&self, actual: Bits, expected: Bits) -> bool {
        use ElementType::*;
        let is_near = |distance: f64| self.abs.is_some_and(|limit| distance <= limit);
        match self.element {
            _ if actual == expected => true,
            I8 | I16 | I32 | I64 => is_near(actual.signed().abs_diff(expected.signed()) as f64),
            U8 | U16 | U32 | U64 => is_near(actual.value().abs_diff(expected.value()) as f64),
            _ if actual.f64().is_nan() || expected.f64().is_nan() => {
                actual.f64().is_nan() && expected.f64().is_nan()
            }
            _ => {
                let floats_apart = self.rank(actual).abs_diff(self.rank(expected));
                self.ulp.is_some_and(|ulp| floats_apart <= ulp.into())
                    || is_near((actual.f64() - expected.f64()).abs())
            }
        }
    }

    /// A float's place among all of its width, so that neighbours differ by one.
    fn rank(&self, float: Bits) -> i128 {
        let sign = 1i128 << (8 * self.element.bytes() - 1);
        let magnitude = float.value().cast_signed() & (sign - 1);
        if float.signed() < 0 { -magnitude } else { magnitude }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(actual: f32, expected: f32, ulp: Option<u64>) -> bool {
        let bytes = expected.to_le_bytes().to_vec();
        let expectation =
            Expectation { bytes, element: ElementType::F32, ulp, abs: None, skip: BTreeSet::new() };
        expectation.first_mismatch(&actual.to_le_bytes()).is_none()
    }

    #[test]
    fn zeros_match_only_with_a_tolerance() {
        assert!(accepts(-0.0, 0.0, Some(0)));
        assert!(!accepts(-0.0, 0.0, None));
    }

    #[test]
    fn either_tolerance_is_enough() {
        let (bytes, skip) = (0f32.to_le_bytes().to_vec(), BTreeSet::new());
        let both =
            Expectation { bytes, element: ElementType::F32, ulp: Some(1), abs: Some(0.5), skip };
        assert_eq!(both.first_mismatch(&0.25f32.to_le_bytes()), None);
    }

    #[test]
    fn a_tolerance_counts_floats() {
        assert!(accepts(1f32.next_up(), 1f32.next_down(), Some(2)));
        assert!(!accepts(1f32.next_up(), 1f32.next_down(), Some(1)));
        assert!(accepts(-f32::NAN, f32::NAN, None));
        assert!(!accepts(f32::NAN, f32::INFINITY, Some(u64::MAX)));
    }
}
