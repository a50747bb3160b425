//! Picks, among the results that the IR permits, the one that the machine code computed.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::inexact::{Permitted, Product, nearest, number};
use super::scalar::layout;
use crate::sim::wave::Computed;
use crate::sim::world::mix;

/// How many of the values within an operation's bounds are worth trying.
const NEAR_VALUES: usize = 8;
/// From this attempt on, one instruction's elements choose apart: one dword may hold parts of two.
const ATTEMPTS_BY_INSTRUCTION: usize = 12;

/// For each instruction, how often each way to compute it was the only one seen.
#[derive(Default)]
pub struct Habits(FxHashMap<u32, [u32; 4]>);

/// A value that the machine computed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// Source modifiers may leave the sign to the instruction that uses the value.
    magnitude: u64,
    time: u32,
    is_negative: bool,
}

pub struct Guide<'a> {
    habits: &'a mut Habits,
    computed: Option<&'a Computed>,
    /// Which of several equally likely results to take, from 0.
    attempt: usize,
    choices_made: u64,
    /// Some operation had several results to choose from.
    pub(super) had_choice: bool,
    /// The sorted values of each work-item and width.
    sorted: FxHashMap<(usize, u32), Vec<Entry>>,
}

/// A guide as one lane of one instruction sees it.
pub(super) struct Chooser<'g, 'a> {
    guide: &'g mut Guide<'a>,
    item: usize,
    pub products: &'g [Product],
}

impl<'a> Guide<'a> {
    /// Without the machine's values, it goes by habit.
    pub fn new(habits: &'a mut Habits, computed: Option<&'a Computed>, attempt: usize) -> Self {
        Self {
            habits,
            computed,
            attempt,
            choices_made: 0,
            had_choice: false,
            sorted: FxHashMap::default(),
        }
    }

    /// Which of an instruction's first two ways is taken in every lane; none if the lanes may differ.
    pub(super) fn habitual_way(&self, site: u32) -> Option<usize> {
        let votes = self.habits.0.get(&site).copied().unwrap_or_default();
        self.computed.is_none().then_some(usize::from(votes[1] > votes[0]))
    }

    pub(super) fn for_item<'g>(
        &'g mut self,
        item: usize,
        products: &'g [Product],
    ) -> Chooser<'g, 'a> {
        Chooser { guide: self, item, products }
    }
}

fn sorted(computed: &Computed, item: usize, width: u32) -> Vec<Entry> {
    let values: Vec<u64> = match width {
        16 => computed
            .dwords(item)
            .flat_map(|both| [both & 0xffff, both >> 16])
            .map(u64::from)
            .collect(),
        32 => computed.dwords(item).map(u64::from).collect(),
        _ => computed.qwords(item).collect(),
    };
    let sign = 1 << (width - 1);
    let entry = |(time, bits): (u32, u64)| Entry {
        magnitude: bits & !sign,
        time,
        is_negative: bits & sign != 0,
    };
    let mut entries: Vec<_> = (0..).zip(values).map(entry).collect();
    entries.sort_unstable();
    entries
}

fn between(entries: &[Entry], low: u64, high: u64) -> &[Entry] {
    let rest = &entries[entries.partition_point(|entry| entry.magnitude < low)..];
    &rest[..rest.partition_point(|entry| entry.magnitude <= high)]
}

impl Chooser<'_, '_> {
    pub fn choose(&mut self, site: u32, permitted: &Permitted) -> u64 {
        let Guide { habits, computed, attempt, choices_made, had_choice, sorted: cache } =
            &mut *self.guide;
        let mut ways: SmallVec<[(usize, u64); 4]> = permitted
            .ways
            .iter()
            .enumerate()
            .filter_map(|(index, way)| Some((index, (*way)?)))
            .collect();
        let all_agree = ways.iter().all(|way| way.1 == ways[0].1);
        if all_agree && (permitted.bounds.is_none() || computed.is_none()) {
            return ways[0].1;
        }
        let votes = habits.0.entry(site).or_default();
        ways.sort_by_key(|&(index, _)| Reverse(votes[index]));
        let Some(computed) = computed else { return ways[0].1 };
        let width = permitted.format.bits();
        let entries =
            cache.entry((self.item, width)).or_insert_with(|| sorted(computed, self.item, width));
        let seen = seen(entries, &ways, permitted);
        if !all_agree && seen.iter().all(|way| way.1 == seen[0].1) {
            seen.iter().for_each(|&(index, _)| votes[index] += 1);
        }
        let mut choices: SmallVec<[u64; 8]> = seen.iter().map(|way| way.1).collect();
        if choices.is_empty() || *attempt > 0 {
            choices.extend(near(entries, permitted).into_iter().flatten());
        }
        if choices.is_empty() {
            choices.extend(ways.iter().map(|way| way.1));
        }
        let mut distinct = SmallVec::<[u64; 8]>::new();
        for choice in choices {
            if !distinct.contains(&choice) {
                distinct.push(choice);
            }
        }
        *had_choice |= distinct.len() > 1;
        // Later attempts vary each operation by itself, as two wrong choices can hide each other.
        *choices_made += 1;
        let index = match *attempt {
            ..2 => *attempt,
            2..ATTEMPTS_BY_INSTRUCTION => mix(site.into(), *attempt as u64) as usize,
            _ => mix(*choices_made, *attempt as u64) as usize,
        };
        distinct[index % distinct.len()]
    }
}

/// The ways whose results the machine computed; failing that, scaled by an output modifier.
fn seen(
    entries: &[Entry],
    ways: &[(usize, u64)],
    permitted: &Permitted,
) -> SmallVec<[(usize, u64); 4]> {
    let format = layout(permitted.format);
    let with_scales = |scales: &[i64]| -> SmallVec<_> {
        let was_computed = |&(_, bits): &(usize, u64)| {
            let scaled = |scale: &i64| {
                (bits & !format.sign()).wrapping_add_signed(scale << format.fraction_bits)
            };
            scales
                .iter()
                .map(scaled)
                .any(|magnitude| !between(entries, magnitude, magnitude).is_empty())
        };
        ways.iter().copied().filter(was_computed).collect()
    };
    Some(with_scales(&[0]))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| with_scales(&[-1, 1, 2]))
}

/// The values within the bounds that the machine computed, the last first.
fn near(entries: &[Entry], permitted: &Permitted) -> Option<Vec<u64>> {
    let (format, (low, high)) = (permitted.format, permitted.bounds?);
    let least = if low < 0.0 && 0.0 < high { 0.0 } else { low.abs().min(high.abs()) };
    let found =
        between(entries, nearest(least, format), nearest(low.abs().max(high.abs()), format));
    let signed = |entry: &Entry| {
        let sign = layout(format).sign();
        let bits = entry.magnitude | if entry.is_negative { sign } else { 0 };
        if (low..=high).contains(&number(bits, format)) { bits } else { bits ^ sign }
    };
    let latest = found.iter().k_largest_by_key(NEAR_VALUES, |entry| entry.time);
    Some(latest.chain(found.iter().min_by_key(|entry| entry.time)).map(signed).collect())
}
