//! Reads a command's inputs and writes its results. `-` is standard input or output.

use std::cell::LazyCell;
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use codespan_reporting::files::SimpleFile;
use itertools::Itertools;

use super::Failure;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{self, Module};

/// As many as Linux follows, so that a cycle of links ends.
const MOST_LINKS: usize = 40;

/// A text file.
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let bytes = read_bytes(path)?;
        let mut source = Self { name: name_of(path), text: String::new() };
        source.text = ir::source_text(&bytes).map_err(|fault| source.failure(&fault))?.to_owned();
        Ok(source)
    }

    /// Reads and parses a file of LLVM IR.
    pub fn read_module(path: &Path) -> Result<(Self, Module), Failure> {
        let source = Self::read(path)?;
        let module = ir::parse(&source.text).map_err(|fault| source.failure(&fault))?;
        Ok((source, module))
    }

    pub fn failure(&self, diagnostic: &Diagnostic) -> Failure {
        self.failures(std::slice::from_ref(diagnostic)).remove(0)
    }

    pub fn failures(&self, diagnostics: &[Diagnostic]) -> Vec<Failure> {
        let file = LazyCell::new(|| SimpleFile::new(&*self.name, &*self.text));
        let failure = |diagnostic: &Diagnostic| {
            if diagnostic.span != Span::default() {
                return Failure(diagnostic.render_in(&file));
            }
            let help = diagnostic.help.as_ref().map(|help| format!("\n  = {help}"));
            Failure::new(format_args!("{}: {diagnostic}{}", self.name, help.unwrap_or_default()))
        };
        diagnostics.iter().map(failure).collect()
    }
}

fn name_of(path: &Path) -> String {
    if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let read = if path == "-" {
        read_limited(io::stdin(), 0)
    } else {
        fs::File::open(path).and_then(|file| read_limited(&file, file.metadata()?.len()))
    };
    read.map_err(|error| Failure::in_file(path, error))
}

/// A pipe or a device has no `known_size`, and may have no end.
fn read_limited(input: impl Read, known_size: u64) -> io::Result<Vec<u8>> {
    ir::check_file_size(known_size).map_err(io::Error::other)?;
    let mut bytes = Vec::with_capacity(known_size as usize);
    let size = input.take(ir::limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ir::check_file_size(size as u64).map_err(io::Error::other)?;
    Ok(bytes)
}

/// The files under `folder` that have one of these extensions, sorted. A pipe is passed over, as
/// reading it might never end.
pub fn find(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Failure> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut paths: Vec<_> =
        entries.map_ok(walkdir::DirEntry::into_path).try_collect().map_err(Failure::new)?;
    paths.retain(|path| {
        path.extension().is_some_and(|it| extensions.iter().any(|&wanted| it == wanted))
            && (path.is_file() || !path.exists())
    });
    if paths.is_empty() {
        let cause = format!("this folder has no .{} file", extensions.join(" or ."));
        return Err(Failure::in_file(folder, cause));
    }
    Ok(paths)
}

/// The file at `path`, or if that is a folder, the files that [`find`] gives.
pub fn expand(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Failure> {
    if path.is_dir() { find(path, extensions) } else { Ok(vec![path.to_owned()]) }
}

pub fn print(text: &str) -> Result<(), Failure> {
    write(Path::new("-"), text.as_bytes())
}

/// Writes the whole file or none of it. A reader that has closed the pipe is no failure.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = if is_standard_output(path) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if is_stream(path) {
        fs::File::options().append(true).open(path).and_then(|mut it| it.write_all(bytes))
    } else {
        replace(path, bytes)
    };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let name = if path == "-" { "the output".into() } else { path.to_string_lossy() };
            Err(Failure::new(format_args!("cannot write {name}: {error}")))
        }
        _ => Ok(()),
    }
}

/// `path`, and the places to which its links lead in turn.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS)
}

pub fn is_standard_output(path: &Path) -> bool {
    let names = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
    path == "-" || links(path).any(|it| names.iter().any(|&name| it == *name))
}

/// Whether an output is a device, a pipe or an open descriptor, which must stay what it is.
pub fn is_stream(path: &Path) -> bool {
    path == "-"
        || path.metadata().is_ok_and(|it| !it.is_file())
        || links(path).any(|it| it.starts_with("/dev/fd") || it.starts_with("/proc/self/fd"))
}

/// Links to the file stay, and so do its permissions.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        existing => Some(existing?.permissions()),
    };
    let target = links(path).last().unwrap_or_default();
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(permissions) = permissions {
        // Some file systems have none to set.
        _ = file.as_file().set_permissions(permissions);
    }
    file.as_file_mut().write_all(bytes)?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Refuses outputs that would replace an input.
pub fn protect_inputs<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let real = |path: &'a PathBuf| {
        fs::canonicalize(path)
            .ok()
            .filter(|real| path != "-" && real.is_file())
            .map(|it| (it, path))
    };
    let existing: rustc_hash::FxHashMap<_, _> = outputs.into_iter().filter_map(real).collect();
    let mut inputs = inputs.into_iter().take_while(|_| !existing.is_empty()).filter_map(real);
    match inputs.find_map(|(input, _)| existing.get(&input)) {
        Some(output) => Err(Failure::in_file(output, "the output would overwrite an input")),
        None => Ok(()),
    }
}
