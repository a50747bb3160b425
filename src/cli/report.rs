//! `eggcn report`: compares two objects, or two folders of them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::compiler::read_cost_model;
use super::{Failure, files, usage_error};
use crate::cost::Model;
use crate::emit::read_object;
use crate::isa::{Processor, Target};
use crate::report::compare::{
    Comparison, Csv, Focus, Key, Measurement, Metric, Page, Text, measure,
};

const EXAMPLES: &str = "Examples:
  eggcn report llc.o eggcn.o
  eggcn report before/ after/ --metric latency --format html -o report.html";
const EXTENSIONS: [&str; 4] = ["o", "co", "hsaco", "elf"];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An object from any compiler, or a folder of .o, .co, .hsaco or .elf files
    before: PathBuf,
    /// The object or folder to compare with it
    after: PathBuf,
    /// The kind of report
    #[arg(long, default_value = "text")]
    format: Format,
    /// The output file
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The figure whose biggest changes are listed and plotted
    #[arg(long, default_value = "cycles", value_parser = metric())]
    metric: Metric,
    /// The length of each list
    #[arg(long, value_name = "N", default_value_t = 10)]
    show: usize,
    /// Use this cost model instead of the built-in one
    #[arg(long, value_name = "FILE")]
    cost_model: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Html,
}

fn metric() -> impl TypedValueParser<Value = Metric> {
    PossibleValuesParser::new(Metric::ALL.map(|metric| metric.name))
        .try_map(|name| Metric::ALL.into_iter().find(|it| it.name == name).ok_or("no such figure"))
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { before, after, output, cost_model, .. } = arguments;
    let (old, new) = (objects_in(before)?, objects_in(after)?);
    if before.is_dir() != after.is_dir() {
        usage_error("compare two objects, or two folders");
    }
    files::protect_inputs(old.iter().chain(&new).chain(cost_model), [output])?;
    let mut models = Models { file: cost_model.as_deref(), loaded: BTreeMap::new() };
    let comparison = Comparison::new(models.measure(before, &old)?, models.measure(after, &new)?);
    let comparison = comparison.ok_or_else(|| {
        let (before, after) = (before.display(), after.display());
        Failure::new(format_args!("{before} and {after} have no function in common"))
    })?;
    let focus = Focus { metric: arguments.metric, count: arguments.show };
    let report = match arguments.format {
        Format::Text => Text(&comparison, focus).to_string(),
        Format::Json => format!("{}\n", serde_json::json!(comparison)),
        Format::Csv => Csv(&comparison).to_string(),
        Format::Html => Page(&comparison, focus).to_string(),
    };
    files::write(output, report.as_bytes())
}

fn objects_in(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => files::find(path, &EXTENSIONS),
        Err(error) if path != "-" => Err(Failure::in_file(path, error)),
        _ => Ok(vec![path.to_owned()]),
    }
}

/// A cost model for each processor that the objects name.
struct Models<'a> {
    file: Option<&'a Path>,
    loaded: BTreeMap<Processor, Model>,
}

impl Models<'_> {
    fn get(&mut self, target: Target) -> Result<&Model, Failure> {
        Ok(match (self.loaded.entry(target.processor), self.file) {
            (Entry::Occupied(entry), _) => entry.into_mut(),
            (Entry::Vacant(entry), Some(path)) => entry.insert(read_cost_model(path, target)?),
            (Entry::Vacant(entry), None) => entry.insert(Model::built_in(target)),
        })
    }

    fn measure(
        &mut self,
        root: &Path,
        paths: &[PathBuf],
    ) -> Result<BTreeMap<Key, Measurement>, Failure> {
        let mut functions = BTreeMap::new();
        for path in paths {
            let bytes = files::read_bytes(path)?;
            let object = read_object(&bytes).map_err(|error| Failure::in_file(path, error))?;
            let file = path.strip_prefix(root).unwrap_or(path).with_extension("");
            for function in &object.functions {
                let measured = measure(function, object.target, self.get(object.target)?)
                    .map_err(|error| Failure::in_file(path, error))?;
                let key = Key { file: file.display().to_string(), name: function.name.clone() };
                if functions.insert(key.clone(), measured).is_some_and(|other| other != measured) {
                    return Err(Failure::in_file(path, format!("two functions would be `{key}`")));
                }
            }
        }
        Ok(functions)
    }
}
