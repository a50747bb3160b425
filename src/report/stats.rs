//! The figures of one compilation, function by function.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::Serialize;

use crate::cost::{Figures, Model};
use crate::pipeline::Compilation;
use crate::select::Summary;

/// The text names this many rules; JSON has them all.
const RULES_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct FunctionStats {
    file: String,
    name: String,
    #[serde(flatten)]
    figures: Figures,
    #[serde(flatten)]
    selection: Summary,
    #[serde(serialize_with = "as_map")]
    milliseconds: Vec<(&'static str, f64)>,
}

fn as_map<S: serde::Serializer>(times: &[(&str, f64)], out: S) -> Result<S::Ok, S::Error> {
    times.iter().copied().collect::<BTreeMap<_, _>>().serialize(out)
}

pub fn collect(file: &str, compilation: &Compilation, model: &Model) -> Vec<FunctionStats> {
    let functions = compilation.functions.iter().zip(compilation.figures(model));
    let stats = functions.map(|(function, (name, figures))| FunctionStats {
        file: file.to_owned(),
        name: name.to_owned(),
        figures,
        selection: function.record.summary.clone().unwrap_or_default(),
        milliseconds: function
            .times
            .iter()
            .map(|(phase, time)| (phase, 1e3 * time.as_secs_f64()))
            .collect(),
    });
    stats.collect()
}

impl Display for FunctionStats {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Figures { cycles, valu, latency, instructions, bytes, sgprs, vgprs, spills, waves } =
            self.figures;
        let Summary { classes, nodes, saturated, cost, lower_bound, optimal, .. } = self.selection;
        writeln!(out, "{}: {}", self.file, self.name.escape_debug())?;
        writeln!(out, "  cycles     {cycles} ({valu} vector ALU), {latency} with stalls")?;
        writeln!(out, "  code       {instructions} instructions, {bytes} bytes")?;
        writeln!(
            out,
            "  registers  {sgprs} SGPRs, {vgprs} VGPRs, {spills} spilled, {waves} waves"
        )?;
        let saturation = if saturated { "saturated" } else { "not saturated" };
        writeln!(out, "  e-graph    {classes} classes, {nodes} nodes, {saturation}")?;
        match lower_bound {
            _ if optimal => writeln!(out, "  cost       {cost}, optimal in this e-graph")?,
            Some(bound) => writeln!(out, "  cost       {cost}, lower bound {bound}")?,
            None => writeln!(out, "  cost       {cost}")?,
        }
        let times = self.milliseconds.iter().map(|(phase, time)| format!("{phase} {time:.2}"));
        writeln!(out, "  time (ms)  {}", times.format(", "))?;
        writeln!(out, "  {:>7} {:>7}  rule", "wins", "matches")?;
        let rules = self.selection.rules.iter();
        let mut rules = rules.k_largest_by_key(RULES_SHOWN, |rule| (rule.wins, rule.matches));
        rules.try_for_each(|rule| {
            writeln!(out, "  {:7} {:7}  {}", rule.wins, rule.matches, rule.name)
        })
    }
}
