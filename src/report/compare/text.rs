//! A comparison as plain text and as CSV.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Comparison, Focus, Metric, Total};

pub struct Text<'a>(pub &'a Comparison, pub Focus);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(comparison, focus) = *self;
        writeln!(out, "Functions compared: {}\n", comparison.functions.len())?;
        let rows = comparison.totals.iter().map(Total::cells);
        for row in [Total::HEADINGS.map(String::from)].into_iter().chain(rows) {
            let [name, before, after, change, mean, helped, hurt] = row;
            writeln!(
                out,
                "{name:12} {before:>11} {after:>11} {change:>8} {mean:>8} {helped:>7} {hurt:>7}"
            )?;
        }
        for (heading, changes) in comparison.extremes(focus) {
            writeln!(out, "\n{heading}:")?;
            for (key, change) in changes {
                let (before, after) = (change.before, change.after);
                writeln!(out, "{:>8} {before:>9} -> {after:<9} {key}", change.percentage())?;
            }
        }
        for (heading, keys) in comparison.caveats() {
            writeln!(out, "\n{heading}: {}", keys.len())?;
            keys.iter().take(focus.count).try_for_each(|key| writeln!(out, "  {key}"))?;
        }
        Ok(())
    }
}

/// A row for each function.
pub struct Csv<'a>(pub &'a Comparison);

impl Display for Csv<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let headings = Metric::ALL.map(|Metric { name, .. }| format!("{name}_before,{name}_after"));
        writeln!(out, "file,function,{}", headings.join(","))?;
        self.0.functions.iter().try_for_each(|pair| {
            let figures = Metric::ALL.iter().map(|metric| metric.of(pair));
            let figures = figures.flat_map(|change| [change.before, change.after]).format(",");
            writeln!(out, "{},{},{figures}", cell(&pair.key.file), cell(&pair.key.name))
        })
    }
}

/// The apostrophe keeps a spreadsheet from taking a name for a formula.
fn cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
