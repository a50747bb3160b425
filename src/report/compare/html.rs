//! A comparison as one self-contained page, with a plot of every function's ratio.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Change, Comparison, Focus, Key, Total};
use crate::report::escape::Html;

const STYLE: &str = "
:root { color-scheme: light dark; --helped: #2c7bb6; --hurt: #d9541e }
body { font: 15px system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; width: 100% }
th, td { padding: .25rem .75rem; text-align: right; border-bottom: 1px solid #8884 }
th:first-child, td:first-child { text-align: left; overflow-wrap: anywhere }
svg { width: 100% } line { stroke: #8886 } text { fill: currentColor; font-size: 13px; text-anchor: end }
.helped { fill: var(--helped) } .hurt { fill: var(--hurt) } rect:hover { opacity: .6 }
";
const WIDTH: f64 = 900.0;
const MARGIN: f64 = 50.0;
/// The height of the plot on each side of the ratio 1.
const REACH: f64 = 140.0;

pub struct Page<'a>(pub &'a Comparison, pub Focus);

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(comparison, focus) = *self;
        writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(out, "<meta name=\"viewport\" content=\"width=device-width\">")?;
        writeln!(out, "<title>eggcn report</title>\n<style>{STYLE}</style>")?;
        writeln!(out, "<h1>Functions compared: {}</h1>", comparison.functions.len())?;
        table(out, Total::HEADINGS, comparison.totals.iter().map(Total::cells))?;
        writeln!(out, "<h2>Each function's {}, after over before</h2>", focus.metric.name)?;
        plot(out, &comparison.ranked(focus.metric))?;
        for (heading, changes) in comparison.extremes(focus) {
            writeln!(out, "<h2>{heading}</h2>")?;
            let rows = changes.iter().map(|(key, change)| {
                [
                    key.to_string(),
                    change.before.to_string(),
                    change.after.to_string(),
                    change.percentage(),
                ]
            });
            table(out, ["function", "before", "after", "change"], rows)?;
        }
        for (heading, keys) in comparison.caveats() {
            writeln!(out, "<h2>{heading}: {}</h2>", keys.len())?;
            table(out, ["function"], keys.iter().take(focus.count).map(|key| [key.to_string()]))?;
        }
        Ok(())
    }
}

fn table<const COLUMNS: usize>(
    out: &mut Formatter,
    headings: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> fmt::Result {
    writeln!(out, "<table>\n<tr><th>{}", headings.join("<th>"))?;
    for row in rows {
        writeln!(out, "<tr><td>{}", row.iter().map(|cell| Html(cell)).format("<td>"))?;
    }
    writeln!(out, "</table>")
}

/// A bar for each function, on a logarithmic scale.
fn plot(out: &mut Formatter, changes: &[(&Key, Change)]) -> fmt::Result {
    let bars =
        changes.iter().filter_map(|&(key, change)| Some((key, change, change.ratio()?.log2())));
    let bars = bars.collect_vec();
    let largest = bars.iter().map(|bar| bar.2.abs()).fold(0.1, f64::max);
    let middle = REACH + 10.0;
    let y = |logarithm: f64| middle - REACH * logarithm / largest;
    writeln!(out, "<svg viewBox=\"0 0 {} {}\" role=\"img\">", MARGIN + WIDTH, 2.0 * middle)?;
    for tick in [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share| share * largest) {
        let (y, label) = (y(tick), tick.exp2());
        write!(
            out,
            "<line x1=\"{MARGIN}\" x2=\"{}\" y1=\"{y:.1}\" y2=\"{y:.1}\"/>",
            MARGIN + WIDTH
        )?;
        writeln!(out, "<text x=\"{}\" y=\"{:.1}\">{label:.2}</text>", MARGIN - 8.0, y + 4.0)?;
    }
    let step = WIDTH / bars.len() as f64;
    let width = if step > 4.0 { (0.8 * step).min(60.0) } else { step };
    for (index, (key, change, logarithm)) in bars.into_iter().enumerate() {
        let class = if change.gain() > 0.0 { "helped" } else { "hurt" };
        let x = MARGIN + step * (index as f64 + 0.5) - width / 2.0;
        let (top, height) = (y(logarithm).min(middle), (y(logarithm) - middle).abs());
        write!(
            out,
            "<rect class=\"{class}\" x=\"{x:.2}\" y=\"{top:.1}\" width=\"{width:.2}\" height=\"{height:.1}\">"
        )?;
        let (name, before, after) = (key.to_string(), change.before, change.after);
        writeln!(out, "<title>{}: {before} to {after}</title></rect>", Html(&name))?;
    }
    writeln!(out, "</svg>")
}
