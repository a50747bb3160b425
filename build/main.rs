//! Compiles the built-in rules and cost models, and lets the solver program find its z3 with no variable set.

#![expect(dead_code, unused_imports, reason = "the library uses more of the shared modules")]

#[path = "../src/diagnostic.rs"]
mod diagnostic;
#[path = "../src/index.rs"]
mod index;
#[path = "../src/isa/mod.rs"]
mod isa;
#[path = "../src/select/rule/mod.rs"]
mod rule;
#[path = "../src/semantics"]
mod semantics {
    mod op;
    mod typing;
    pub use op::*;
}
#[path = "../src/cost/file.rs"]
mod cost_model;
mod source;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use walkdir::WalkDir;

use isa::{Generation, Os, Processor, Target};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=cost-models");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("built_in_rules.rs"), built_in_rules()?)?;
    fs::write(out.join("built_in_models.rs"), built_in_models()?)?;
    if cfg!(feature = "smt") {
        println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
        if let Ok(directory) = env::var("Z3_LIBRARY_PATH_OVERRIDE") {
            println!("cargo::rustc-link-arg-bin=eggcn-z3=-Wl,-rpath,$ORIGIN:{directory}");
        }
    }
    Ok(())
}

/// Rust source for the tables of rules/, whose files count in the order of their names.
fn built_in_rules() -> Result<String, Box<dyn Error>> {
    let (mut rules, mut files) = (Vec::new(), Vec::new());
    for entry in WalkDir::new("rules").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rules") {
            let (name, text) = (path.display().to_string(), fs::read_to_string(&path)?);
            // Only the library knows meanings, and a test reads these files with them.
            let read = rule::read(&text, files.len(), rules.len(), |_| true);
            rules.extend(read.unwrap_or_else(|error| panic!("{}", error.render(&name, &text))));
            files.push((name, text));
        }
    }
    Ok(source::tables(&files, &rules))
}

/// A Rust expression for the model of `target`.
fn built_in_models() -> Result<String, Box<dyn Error>> {
    let mut arms = String::new();
    for processor in Processor::all() {
        let target = Target::new(processor, Os::None);
        let name = match target.generation() {
            Generation::Gfx8 => "cost-models/gfx8.toml",
            Generation::Gfx9 => "cost-models/gfx9.toml",
        };
        let text = fs::read_to_string(name)?;
        let model = cost_model::Model::parse(&text, target)
            .unwrap_or_else(|error| panic!("{}", error.render(name, &text)));
        let model = format!("{model:?}").replace('[', "Cow::Borrowed(&[").replace(']', "])");
        arms += &format!("Processor::{processor:?} => {model},\n");
    }
    Ok(format!("match target.processor {{\n{arms}}}"))
}
