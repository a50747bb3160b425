//! The states of the program in which a register is occupied.

use std::ops::Range;

use smallvec::SmallVec;

/// A moment between two writes of registers. States are numbered in layout order.
pub type State = u32;

/// The states before and after the moves that lead to `state`.
pub fn around(state: State) -> Range<State> {
    state - 1..state + 1
}

/// Names a value. Ranges may overlap where they hold the same one.
pub type Value = u32;

/// The states from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: State,
    pub end: State,
    pub value: Value,
}

/// Disjoint segments, in order.
#[derive(Clone, Debug, Default)]
pub struct LiveRange(SmallVec<[Segment; 2]>);

/// Beyond this many segments, sorting is cheaper than inserting each.
const FEW: usize = 8;

impl LiveRange {
    #[inline]
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn length(&self) -> u32 {
        self.0.iter().map(|segment| segment.end - segment.start).sum()
    }

    /// Adds a segment, which may overlap only those of its own value.
    pub fn insert(&mut self, mut new: Segment) {
        match self.0.last_mut() {
            Some(last) if last.start > new.start => {}
            Some(last) if last.value == new.value && last.end >= new.start => {
                return last.end = last.end.max(new.end);
            }
            _ => return self.0.push(new),
        }
        let value = new.value;
        let first = self.0.partition_point(|old| {
            old.end < new.start || old.end == new.start && old.value != value
        });
        let mut end = first;
        while let Some(old) =
            self.0.get(end).filter(|old| old.start <= new.end && old.value == value)
        {
            (new.start, new.end) = (new.start.min(old.start), new.end.max(old.end));
            end += 1;
        }
        if first == end {
            self.0.insert(first, new);
        } else {
            self.0[first] = new;
            self.0.drain(first + 1..end);
        }
    }

    /// Adds a range that does not conflict with this one.
    pub fn absorb(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        if other.0.len() > FEW {
            let first = self.0.partition_point(|segment| segment.end < other.0[0].start);
            other.0.extend(self.0.drain(first..));
            other.0.sort_by_key(|segment| segment.start);
        }
        other.0.into_iter().for_each(|segment| self.insert(segment));
    }

    /// Whether the two hold different values in some state.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let (short, long) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        short.0.iter().any(|&segment| long.conflicts_with_segment(segment))
    }

    pub fn conflicts_with_segment(&self, segment: Segment) -> bool {
        let rest = &self.0[self.0.partition_point(|other| other.end <= segment.start)..];
        let mut overlapping = rest.iter().take_while(|other| other.start < segment.end);
        overlapping.any(|other| other.value != segment.value)
    }
}

impl FromIterator<Segment> for LiveRange {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        let mut range = Self::default();
        segments.into_iter().for_each(|segment| range.insert(segment));
        range
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(segments: &[(State, State, Value)]) -> LiveRange {
        segments.iter().map(|&(start, end, value)| Segment { start, end, value }).collect()
    }

    #[test]
    fn joins_only_segments_of_one_value() {
        let joined = range(&[(8, 9, 2), (0, 2, 1), (6, 8, 0), (2, 4, 0), (3, 6, 0)]);
        assert_eq!(joined.segments(), range(&[(0, 2, 1), (2, 8, 0), (8, 9, 2)]).segments());
        assert_eq!(joined.segments().len(), 3);
    }

    #[test]
    fn equal_values_may_overlap() {
        let held = range(&[(0, 4, 0), (6, 9, 1)]);
        assert!(!held.conflicts_with(&range(&[(2, 6, 0)])));
        assert!(held.conflicts_with(&range(&[(2, 7, 0)])));
    }
}
