//! Compares the functions of two sets of objects, figure by figure.

mod html;
mod measure;
mod text;

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

pub use self::html::Page;
pub use self::measure::{Measurement, measure, measure_object};
pub use self::text::{Csv, Text};
use crate::cost::Figures;

/// One of the figures of a function.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    pub name: &'static str,
    read: fn(&Figures) -> u64,
}

impl Metric {
    pub const ALL: [Self; 9] = [
        Self { name: "cycles", read: |figures| figures.cycles },
        Self { name: "valu", read: |figures| figures.valu },
        Self { name: "latency", read: |figures| figures.latency },
        Self { name: "instructions", read: |figures| figures.instructions },
        Self { name: "bytes", read: |figures| figures.bytes },
        Self { name: "sgprs", read: |figures| figures.sgprs.into() },
        Self { name: "vgprs", read: |figures| figures.vgprs.into() },
        Self { name: "spills", read: |figures| figures.spills.into() },
        Self { name: "waves", read: |figures| figures.waves.into() },
    ];

    fn of(self, pair: &Pair) -> Change {
        let (before, after) = ((self.read)(&pair.before), (self.read)(&pair.after));
        Change { before, after, more_is_better: self.name == "waves" }
    }
}

/// A figure on both sides.
#[derive(Clone, Copy, Debug, Serialize)]
struct Change {
    before: u64,
    after: u64,
    #[serde(skip)]
    more_is_better: bool,
}

impl Change {
    /// `None` if either side is zero.
    fn ratio(self) -> Option<f64> {
        (self.before > 0 && self.after > 0).then(|| self.after as f64 / self.before as f64)
    }

    /// From -1 to 1, and positive where it helps.
    fn gain(self) -> f64 {
        let fall =
            (self.before as f64 - self.after as f64) / self.before.max(self.after).max(1) as f64;
        if self.more_is_better { -fall } else { fall }
    }

    fn percentage(self) -> String {
        match (self.before, self.after) {
            (0, 0) => "+0.0%".to_owned(),
            (0, _) => "new".to_owned(),
            (before, after) => format!("{:+.1}%", 100.0 * (after as f64 / before as f64 - 1.0)),
        }
    }
}

/// What makes two functions the same one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Key {
    /// The object's path in its folder, without its extension; empty if two files are compared.
    pub file: String,
    pub name: String,
}

impl std::fmt::Display for Key {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let separator = if self.file.is_empty() { "" } else { ": " };
        write!(out, "{}{separator}{}", self.file.escape_debug(), self.name.escape_debug())
    }
}

#[derive(Debug, Serialize)]
struct Pair {
    #[serde(flatten)]
    key: Key,
    before: Figures,
    after: Figures,
}

/// A metric over all the functions.
#[derive(Debug, Serialize)]
struct Total {
    metric: &'static str,
    #[serde(flatten)]
    sum: Change,
    /// Of after over before, among the functions where neither is zero.
    geometric_mean: Option<f64>,
    helped: usize,
    hurt: usize,
}

impl Total {
    const HEADINGS: [&str; 7] = ["", "before", "after", "change", "geomean", "helped", "hurt"];

    fn of(metric: Metric, functions: &[Pair]) -> Self {
        let changes = || functions.iter().map(|pair| metric.of(pair));
        let (before, after) =
            (changes().map(|it| it.before).sum(), changes().map(|it| it.after).sum());
        let logarithms = changes().filter_map(Change::ratio).map(f64::ln).collect_vec();
        let mean = || (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        Self {
            metric: metric.name,
            sum: Change { before, after, more_is_better: false },
            geometric_mean: (!logarithms.is_empty()).then(mean),
            helped: changes().filter(|change| change.gain() > 0.0).count(),
            hurt: changes().filter(|change| change.gain() < 0.0).count(),
        }
    }

    fn cells(&self) -> [String; 7] {
        [
            self.metric.to_owned(),
            self.sum.before.to_string(),
            self.sum.after.to_string(),
            self.sum.percentage(),
            self.geometric_mean.map_or("-".to_owned(), |mean| format!("{mean:.3}")),
            self.helped.to_string(),
            self.hurt.to_string(),
        ]
    }
}

/// Functions that only one side has count in no total.
#[derive(Debug, Serialize)]
pub struct Comparison {
    totals: Vec<Total>,
    functions: Vec<Pair>,
    only_before: Vec<Key>,
    only_after: Vec<Key>,
    /// Those compared that make a call on either side.
    callers: Vec<Key>,
}

/// Which of the changes a report lists.
#[derive(Clone, Copy)]
pub struct Focus {
    pub metric: Metric,
    pub count: usize,
}

impl Comparison {
    /// `None` if the two sides have no function in common.
    pub fn new(
        before: BTreeMap<Key, Measurement>,
        after: BTreeMap<Key, Measurement>,
    ) -> Option<Self> {
        let (mut functions, mut only_before, mut only_after) = (Vec::new(), Vec::new(), Vec::new());
        let mut callers = Vec::new();
        for entry in before.into_iter().merge_join_by(after, |one, other| one.0.cmp(&other.0)) {
            match entry {
                EitherOrBoth::Both((key, before), (_, after)) => {
                    callers.extend((before.calls || after.calls).then(|| key.clone()));
                    functions.push(Pair { key, before: before.figures, after: after.figures })
                }
                EitherOrBoth::Left((key, _)) => only_before.push(key),
                EitherOrBoth::Right((key, _)) => only_after.push(key),
            }
        }
        let totals = Metric::ALL.map(|metric| Total::of(metric, &functions)).into();
        (!functions.is_empty()).then_some(Self {
            totals,
            functions,
            only_before,
            only_after,
            callers,
        })
    }

    /// The most helped first.
    fn ranked(&self, metric: Metric) -> Vec<(&Key, Change)> {
        let changes = self.functions.iter().map(|pair| (&pair.key, metric.of(pair)));
        changes.sorted_by(|one, other| other.1.gain().total_cmp(&one.1.gain())).collect()
    }

    /// The functions that are helped most, and those that are hurt most, under their headings.
    fn extremes(&self, focus: Focus) -> impl Iterator<Item = (String, Vec<(&Key, Change)>)> {
        let ranked = self.ranked(focus.metric);
        let helped = ranked.iter().take(focus.count).filter(|(_, it)| it.gain() > 0.0);
        let hurt = ranked.iter().rev().take(focus.count).filter(|(_, it)| it.gain() < 0.0);
        [("helped", helped.copied().collect_vec()), ("hurt", hurt.copied().collect_vec())]
            .into_iter()
            .filter(|(_, changes)| !changes.is_empty())
            .map(move |(how, changes)| (format!("Most {how} in {}", focus.metric.name), changes))
    }

    /// The functions that the totals do not tell the whole of, under their headings.
    fn caveats(&self) -> impl Iterator<Item = (&'static str, &Vec<Key>)> {
        let lists = [
            ("With calls, whose work is not counted", &self.callers),
            ("Only before, and left out", &self.only_before),
            ("Only after, and left out", &self.only_after),
        ];
        lists.into_iter().filter(|(_, keys)| !keys.is_empty())
    }
}
