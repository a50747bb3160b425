//! Reads a command's inputs and prints its results. `-` is standard input.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use super::Failure;
use crate::diagnostic::Diagnostic;

/// A text file.
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let text = String::from_utf8(read_bytes(path)?)
            .map_err(|_| Failure::in_file(path, "not UTF-8 text"))?;
        Ok(Self { name: path.display().to_string(), text })
    }

    pub fn failure(&self, diagnostic: &Diagnostic) -> Failure {
        Failure(diagnostic.render(&self.name, &self.text))
    }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    read.map_err(|error| Failure::in_file(path, error))
}

/// A reader that has closed the pipe is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::new(error)),
        _ => Ok(()),
    }
}
