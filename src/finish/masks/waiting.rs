//! The set of blocks for which lanes may be waiting.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::index::BlockId;

/// Every edge copies or merges one, and the blocks of a large one lie close together. So it is kept
/// as the words of a bit set that are not zero, each with its index, the first one last.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Waiting(SmallVec<[(u32, u64); 1]>);

impl Waiting {
    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, word)| word.count_ones() as usize).sum()
    }

    pub fn first(&self) -> Option<BlockId> {
        self.0.last().map(|(index, word)| BlockId(index * u64::BITS + word.trailing_zeros()))
    }

    pub fn remove_first(&mut self) {
        let rest = self.0.pop().map(|(index, word)| (index, word & (word - 1)));
        self.0.extend(rest.filter(|&(_, word)| word != 0));
    }

    pub fn insert(&mut self, block: BlockId) {
        let (index, bit) = (block.0 / u64::BITS, 1 << (block.0 % u64::BITS));
        match self.0.binary_search_by(|(other, _)| index.cmp(other)) {
            Ok(place) => self.0[place].1 |= bit,
            Err(place) => self.0.insert(place, (index, bit)),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else if *self != other {
            let words = self.0.iter().merge_by(&other.0, |a, b| a.0 > b.0).copied();
            let unite = |a: (u32, u64), b: (u32, u64)| match a.0 == b.0 {
                true => Ok((a.0, a.1 | b.1)),
                false => Err((a, b)),
            };
            self.0 = words.coalesce(unite).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn gives_the_blocks_of_both_sets_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..100 {
            let (mut expected, mut sets) = (BTreeSet::new(), <[Waiting; 2]>::default());
            for _ in 0..count {
                let block = BlockId(random.u32(..500));
                expected.insert(block);
                sets[random.usize(..2)].insert(block);
            }
            let [mut waiting, other] = sets;
            waiting.absorb(other);
            while let Some(block) = expected.pop_first() {
                assert_eq!((waiting.first(), waiting.len()), (Some(block), expected.len() + 1));
                waiting.remove_first();
            }
            assert!(waiting == Waiting::default());
        }
    }
}
