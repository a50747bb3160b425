//! The file tests: each `tests/files/TOPIC/NAME.ll` is compiled once for each of its `; RUN: FLAGS`
//! lines, and the code or the diagnostics must equal `NAME.expected`. The code must also verify,
//! and be what `llvm-mc` makes of the assembly.
//!
//! `BLESS=1` writes the expected files instead. `FILES=TEXT` takes only the paths that contain TEXT.

use std::path::{Path, PathBuf};

use eggcn::Os;
use itertools::Itertools;
use rayon::prelude::*;

use crate::support::{EGGCN, Folder, Run, run_in};

#[test]
fn every_file_gives_its_expected_code() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let filter = std::env::var("FILES").unwrap_or_default();
    let paths = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
    let paths: Vec<PathBuf> = paths
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "ll"))
        .filter(|path| path.strip_prefix(&root).unwrap().to_string_lossy().contains(&filter))
        .collect();
    assert!(!paths.is_empty(), "no file test matches `{filter}`");
    let faults: Vec<_> = paths
        .par_iter()
        .filter_map(|path| Some(format!("{}: {}", path.display(), check(path).err()?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn check(path: &Path) -> Result<(), String> {
    let source = std::fs::read_to_string(path).unwrap();
    let runs = source.lines().filter_map(|line| line.strip_prefix("; RUN:")).map(str::trim);
    let cases = runs.map(|flags| Case { path, flags }).collect_vec();
    if cases.is_empty() {
        return Err("it has no `; RUN:` line".into());
    }
    let listings = cases.iter().map(|case| case.eggcn("compile", &[])).collect_vec();
    let sections = cases.iter().zip(&listings).map(|(case, listing)| {
        format!("; {}\n{}{}", case.flags, code_in(&listing.stdout), listing.stderr)
    });
    compare(&path.with_extension("expected"), &sections.format("\n").to_string())?;
    cases.iter().zip(&listings).try_for_each(|(case, listing)| match listing.status {
        Some(0) => case.assemble(&listing.stdout).and_then(|()| case.verify()),
        Some(1) => Ok(()),
        _ => Err(format!("`{}` crashed or was misused: {}", case.flags, listing.stderr)),
    })
}

/// The labels and instructions.
fn code_in(assembly: &str) -> String {
    let text =
        assembly.lines().take_while(|line| !line.contains("\t.amdgpu_") || line.contains("kernel"));
    let code = text.filter(|line| {
        !(line.trim_start().starts_with('.') || line.is_empty()) || line.starts_with(".LBB")
    });
    code.map(|line| format!("{}\n", line.replace('\t', "  "))).collect()
}

fn compare(path: &Path, actual: &str) -> Result<(), String> {
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    if expected == actual {
        return Ok(());
    }
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write(path, actual).map_err(|error| error.to_string());
    }
    let difference = run_in(Path::new("."), "diff", &["-uN", path.to_str().unwrap(), "-"], actual);
    Err(format!(
        "the output has changed (`scripts/test --bless` accepts it):\n{}",
        difference.stdout
    ))
}

struct Case<'a> {
    path: &'a Path,
    flags: &'a str,
}

impl Case<'_> {
    fn eggcn(&self, command: &str, more: &[&str]) -> Run {
        let mut arguments = vec![command, self.path.file_name().unwrap().to_str().unwrap()];
        arguments.extend(self.flags.split_whitespace().chain(more.iter().copied()));
        run_in(self.path.parent().unwrap(), EGGCN, &arguments, "")
    }

    fn verify(&self) -> Result<(), String> {
        let run = self.eggcn("verify", &[]);
        match run.status {
            Some(0) => Ok(()),
            _ => Err(format!("`{}` does not verify: {}{}", self.flags, run.stdout, run.stderr)),
        }
    }

    fn assemble(&self, assembly: &str) -> Result<(), String> {
        let folder = Folder::with(&[]);
        self.eggcn("compile", &["--emit", "obj", "-o", folder.path("own.o").to_str().unwrap()])
            .output();
        let os = match folder.read("own.o")[7] {
            64 => Os::Hsa,
            65 => Os::Pal,
            66 => Os::Mesa,
            _ => Os::None,
        };
        let flags = self.flags.replace("--mcpu ", "--mcpu=").replace("--mattr ", "--mattr=");
        let is_shared = |flag: &&str| flag.contains("-mcpu=") || flag.contains("-mattr=");
        let flags = flags.split_whitespace().filter(is_shared).join(" ");
        let flags = format!("-triple={} {flags} -filetype=obj", os.triple());
        let run = folder.pipe(assembly, &format!("llvm-mc-22 {flags} -o llvm.o"));
        if run.status != Some(0) {
            return Err(format!(
                "llvm-mc refuses the assembly of `{}`: {}",
                self.flags, run.stderr
            ));
        }
        let (own, theirs) = (folder.contents_of("own.o"), folder.contents_of("llvm.o"));
        match own.symmetric_difference(&theirs).take(8).join("\n") {
            lines if lines.is_empty() => Ok(()),
            lines => Err(format!("`{}`: the object is not llvm-mc's:\n{lines}", self.flags)),
        }
    }
}
