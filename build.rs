//! Indexes the built-in rules, and lets the solver program find its z3 with no variable set.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

#[path = "src/select/rule/catalog.rs"]
#[expect(dead_code, reason = "only the library looks rules up")]
mod catalog;
#[path = "src/diagnostic.rs"]
#[expect(dead_code, reason = "only the library suggests names")]
mod diagnostic;
#[path = "src/select/rule/family.rs"]
#[expect(dead_code, reason = "only the library parses a rule's body")]
mod family;
#[path = "src/select/rule/lexer.rs"]
mod lexer;

fn main() -> Result<(), Box<dyn std::error::Error>> {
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

/// Rust source for the catalog of rules/, whose files count in the order of their names.
fn built_in_rules() -> Result<String, Box<dyn std::error::Error>> {
    let (mut catalog, mut files) = (catalog::Catalog::default(), Vec::new());
    for entry in WalkDir::new("rules").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rules") {
            let (name, text) = (path.display().to_string(), fs::read_to_string(&path)?);
            let families = family::families(&text)
                .unwrap_or_else(|error| panic!("{}", error.render(&name, &text)));
            catalog.add(files.len(), &text, &families);
            files.push((name, text));
        }
    }
    let mut source = format!("static FILES: &[(&str, &str)] = &{files:?};\n");
    writeln!(source, "static TEXT: &str = {:?};", catalog.text)?;
    writeln!(source, "static ENTRIES: &[Entry] = &{:?};", catalog.entries)?;
    writeln!(source, "static BY_ROOT: &[u32] = &{:?};", catalog.by_root)?;
    Ok(source)
}
