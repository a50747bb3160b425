//! Gives ranges as few numbers as can keep those apart that overlap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use itertools::Itertools;

/// A linear scan. Returns each range's number, and how many numbers there are.
pub fn number_apart(ranges: &[Range<u32>]) -> (Vec<u32>, u32) {
    let mut numbers = vec![0; ranges.len()];
    let mut busy = BinaryHeap::new();
    let ranges = ranges.iter().enumerate().map(|(index, range)| (range.start, range.end, index));
    for (start, end, index) in ranges.sorted_unstable() {
        numbers[index] = match busy.peek() {
            Some(&Reverse((free_from, number))) if free_from <= start => {
                busy.pop();
                number
            }
            _ => busy.len() as u32,
        };
        busy.push(Reverse((end, numbers[index])));
    }
    (numbers, busy.len() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_used_again_once_its_range_has_ended() {
        assert_eq!(number_apart(&[4..9, 0..4, 3..5, 5..6, 5..7]), (vec![0, 0, 1, 1, 2], 3));
    }
}
