//! The e-graph for Graphviz: a box for each value in one place, with its alternatives inside.

use std::fmt::{self, Display, Formatter};

use super::Explanation;
use crate::report::escape::Html;

const CHOSEN: &str = "#c8ecc8";

pub struct Dot<'a>(pub &'a Explanation<'a>);

impl Display for Dot<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "digraph {{\n  rankdir=RL\n  node [shape=plain fontname=monospace fontsize=10]"
        )?;
        for (number, function) in self.0.functions.iter().enumerate() {
            writeln!(
                out,
                "  subgraph cluster_{number} {{\n    label=<{}>",
                Html(&function.name.escape_debug().to_string())
            )?;
            for (index, need) in function
                .account
                .needs
                .iter()
                .enumerate()
                .filter(|(_, need)| !need.alternatives.is_empty())
            {
                let color = if need.chosen.is_some() { "black" } else { "gray" };
                write!(
                    out,
                    "    f{number}n{index} [label=<<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" color=\"{color}\">"
                )?;
                write!(out, "<tr><td port=\"in\"><b>#{index} {}</b></td></tr>", Html(&need.text))?;
                for (row, alternative) in need.alternatives.iter().enumerate() {
                    let fill = if need.chosen == Some(row) { CHOSEN } else { "white" };
                    write!(
                        out,
                        "<tr><td port=\"a{row}\" bgcolor=\"{fill}\">{} ({})</td></tr>",
                        Html(&alternative.text),
                        alternative.cost
                    )?;
                }
                writeln!(out, "</table>>]")?;
                for (row, alternative) in need.alternatives.iter().enumerate() {
                    let style = if need.chosen == Some(row) { "penwidth=2" } else { "color=gray" };
                    for operand in &alternative.needs {
                        writeln!(
                            out,
                            "    f{number}n{index}:a{row} -> f{number}n{operand}:in [{style}]"
                        )?;
                    }
                }
            }
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }
}
