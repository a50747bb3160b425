//! The expressions found so far, one for each fingerprint: its values on the samples.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::repertoire::Need;
use super::tree::Tree;
use crate::semantics::{Bits, Column, Domain, Op, Type};

pub(super) type Operands = SmallVec<[usize; 4]>;

pub(super) enum Form {
    Given(Tree),
    Built(Op, Operands),
}

pub(super) struct Entry {
    pub form: Form,
    pub ty: Type,
    pub need: Need,
    pub cycles: u32,
    pub values: Column,
}

#[derive(Default)]
pub(super) struct Bank {
    pub entries: Vec<Entry>,
    /// The fewest cycles for each fingerprint.
    cheapest: FxHashMap<u64, u32>,
}

impl Bank {
    /// Adds the entry unless one as good is there.
    pub fn add(&mut self, entry: Entry) {
        let fingerprint = FxBuildHasher.hash_one((entry.ty, entry.values.values()));
        let cheapest = self.cheapest.entry(fingerprint).or_insert(u32::MAX);
        if entry.cycles < *cheapest {
            // What needs a modifier does not stand in for what does not.
            if matches!(entry.need, Need::Nothing | Need::Constant(_)) {
                *cheapest = entry.cycles;
            }
            self.entries.push(entry);
        }
    }

    #[inline]
    pub fn value(&self, entry: usize, sample: usize) -> Bits {
        let values = &self.entries[entry].values;
        Bits::new(self.entries[entry].ty.bits(), values.values()[sample])
    }

    pub fn tree(&self, entry: usize) -> Tree {
        match &self.entries[entry].form {
            Form::Given(tree) => tree.clone(),
            Form::Built(op, operands) => self.apply(*op, operands),
        }
    }

    pub fn apply(&self, op: Op, operands: &[usize]) -> Tree {
        Tree::Apply(op, operands.iter().map(|&operand| self.tree(operand)).collect())
    }

    /// Of `entries`, which are sorted by their values from `sample` on, those on which `fits` holds
    /// for every sample. Entries that share a value are tried together.
    pub fn filter(
        &self,
        mut entries: &[usize],
        sample: usize,
        fits: &mut impl FnMut(usize, usize) -> bool,
        found: &mut Vec<usize>,
    ) {
        while let [first, ..] = *entries {
            let value = |entry: usize| self.entries[entry].values.values()[sample];
            let mut reach = 1;
            while entries.get(reach).is_some_and(|&entry| value(entry) == value(first)) {
                reach *= 2;
            }
            let count = entries[..reach.min(entries.len())]
                .partition_point(|&entry| value(entry) == value(first));
            let (group, rest) = entries.split_at(count);
            entries = rest;
            match fits(first, sample) {
                true if sample + 1 == super::oracle::SAMPLES => found.extend(group),
                true => self.filter(group, sample + 1, fits, found),
                false => {}
            }
        }
    }
}

impl Entry {
    pub fn is_constant(&self) -> bool {
        self.values.known().is_some()
    }
}
