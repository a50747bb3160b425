//! Runs eggcn and LLVM's tools in a scratch folder.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const EGGCN: &str = env!("CARGO_BIN_EXE_eggcn");

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Checks that the command ended with `status`, and that its message names `cause`.
    #[track_caller]
    pub fn fails_with(&self, status: i32, cause: &str) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "`{cause}` is not in: {}", self.stderr);
    }
}

/// Runs a program in `folder`, with `input` on its standard input.
pub fn run_in(folder: &Path, program: &str, arguments: &[&str], input: &str) -> Run {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| {
        panic!("cannot run {program}, which scripts/test installs: {error}")
    });
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may end without reading.
        scope.spawn(move || pipe.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A scratch folder, in which commands run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// A folder with these files, by name and contents.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Runs a command line whose words hold no spaces. `eggcn` is the one under test.
    pub fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }

    /// The lines of a dump of an object's code, data and metadata, in whatever order it has them.
    pub fn contents_of(&self, object: &str) -> BTreeSet<String> {
        let sections = "-x .text -x .rodata -x .data -x .data.rel.ro -x .note -x .AMDGPU.config";
        let dump = self.run(&format!("llvm-readelf-22 {sections} {object}")).output();
        dump.lines().map(String::from).collect()
    }

    pub fn pipe(&self, input: &str, line: &str) -> Run {
        let words: Vec<_> = line.split_whitespace().collect();
        let program = if words[0] == "eggcn" { EGGCN } else { words[0] };
        run_in(self.0.path(), program, &words[1..], input)
    }
}
