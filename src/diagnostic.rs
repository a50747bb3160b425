//! A fault in a user's file, with its place and cause.

use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::{self, DisplayStyle};

/// A message gives only the place in a line of more bytes than this.
const LONGEST_QUOTED_LINE: usize = 1000;

/// A range of bytes in a source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Why an input was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// The cause.
    pub message: String,
    /// Where in the source the cause lies.
    pub span: Span,
    /// What the user can do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(span: impl Into<Span>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: span.into(), help: None }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the candidate nearest to a misspelt `word`, if one is near.
    pub(crate) fn suggest<'a>(
        self,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match nearest(word, candidates) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// The message with the file's name, the line, the column and the source text.
    pub fn render(&self, file_name: &str, source: &str) -> String {
        self.render_in(&SimpleFile::new(file_name, source))
    }

    /// Finding the lines of a file reads all of it, so many diagnostics should share one.
    pub(crate) fn render_in(&self, file: &SimpleFile<&str, &str>) -> String {
        let range = self.span.start as usize..self.span.end as usize;
        let report = Report::error()
            .with_message(&self.message)
            .with_label(Label::primary((), range.clone()))
            .with_notes_iter(self.help.clone());
        let line = file.line_index((), range.start).and_then(|line| file.line_range((), line));
        let is_long = line.is_ok_and(|line| line.len() > LONGEST_QUOTED_LINE);
        let display_style = if is_long { DisplayStyle::Medium } else { DisplayStyle::Rich };
        term::emit_into_string(&term::Config { display_style, ..Default::default() }, file, &report)
            .unwrap_or_else(|_| format!("error: {}: {}\n", file.name(), self.message))
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let farthest = word.len().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= farthest)
        .map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate))
        .filter(|&(distance, _)| distance <= farthest)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
