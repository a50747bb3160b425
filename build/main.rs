//! Compiles the built-in rules, and lets the solver program find its z3 with no variable set.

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
mod source;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in_rules.rs"), built_in_rules()?)?;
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
