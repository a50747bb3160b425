//! Runs the sessions that the README and the manual show.
//!
//! In a `console` block, `$ ` starts a command and the other lines are parts of what it prints, in
//! order. A command is expected to fail if one of those starts with `error`.

use std::fs;
use std::path::Path;

use crate::support::{EGGCN, Folder, run_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn check_session(page: &Path, session: &str, folder: &Folder) {
    let programs = Path::new(EGGCN).parent().unwrap().display();
    for step in session.split("\n$ ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let script = format!("PATH='{programs}':$PATH; exec 2>&1; {command}");
        let run = run_in(&folder.path(""), "sh", &["-c", &script], "");
        let place = format!("{}: `{command}` printed\n{}", page.display(), run.stdout);
        let fails = shown.lines().any(|line| line.starts_with("error"));
        assert_eq!(run.status, Some(fails.into()), "{place}");
        let mut rest = run.stdout.as_str();
        for part in shown.lines().flat_map(|line| line.split('…')).map(str::trim) {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{place}\nwithout `{part}`")).1;
        }
    }
}

#[test]
fn every_session_runs_as_shown() {
    let docs =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut sessions = 0;
    for page in docs.chain([Path::new(ROOT).join("README.md")]) {
        let folder = Folder::with(&[]);
        for name in ["examples", "cost-models", "rules", "scripts"] {
            run_in(Path::new(ROOT), "cp", &["-r", name, folder.path("").to_str().unwrap()], "")
                .output();
        }
        for block in fs::read_to_string(&page).unwrap().split("```console").skip(1) {
            check_session(&page, block.split_once("```").unwrap().0, &folder);
            sessions += 1;
        }
    }
    assert!(sessions >= 5, "only {sessions} sessions were found");
}
