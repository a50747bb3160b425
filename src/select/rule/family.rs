//! Splits a rule file into families, and expands a family's `for` clauses into its rules' texts.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::lexer::{Lexer, is_word};
use crate::diagnostic::{Diagnostic, Span};

const VERSION: &str = "1";
const MOST_MEMBERS: usize = 4096;
/// What the families of one file may expand to.
const MOST_RULES: usize = 32_768;
const MOST_BYTES: usize = 64 << 20;

/// `for NAMES in ROWS`. The values are stored row by row.
#[derive(Clone, Debug)]
struct Clause {
    names: SmallVec<[Range<usize>; 3]>,
    values: Vec<Range<usize>>,
}

/// A `rule` or `simplify` entry: one rule for each combination of its clauses' rows.
#[derive(Clone, Debug)]
pub struct Family {
    pub name: Range<usize>,
    pub simplifies: bool,
    clauses: Vec<Clause>,
    body: Range<usize>,
}

/// The text of one member, and the way back to the file.
pub struct Expansion<'a> {
    pub text: Cow<'a, str>,
    /// From each offset in `text` on, the bytes come from that offset in the file.
    origins: SmallVec<[(usize, usize); 16]>,
}

/// An entry begins on a line that starts with its keyword.
pub fn families(text: &str) -> Result<Vec<Family>, Diagnostic> {
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    let line_starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let mut starts: Vec<usize> = line_starts.filter(|&at| begins_entry(&text[at..])).collect();
    starts.push(text.len());
    check_version(&mut Lexer::new(text, first..starts[0]))?;
    let (mut rules, mut bytes) = (0, 0usize);
    let family = |bounds: &[usize]| {
        let family = Family::parse(text, bounds[0]..bounds[1])?;
        rules += family.members();
        bytes = bytes.saturating_add(family.expanded_bytes(text));
        if rules > MOST_RULES || bytes > MOST_BYTES {
            let limits = format!("{MOST_RULES} rules or {} MiB", MOST_BYTES >> 20);
            let message = format!("the file's families expand to more than {limits}");
            return Err(Diagnostic::new(family.name, message));
        }
        Ok(family)
    };
    starts.windows(2).map(family).collect()
}

fn begins_entry(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    let rest = line.strip_prefix("rule").or_else(|| line.strip_prefix("simplify"));
    rest.is_some_and(|rest| rest.starts_with([' ', '\t']))
}

fn check_version(lexer: &mut Lexer) -> Result<(), Diagnostic> {
    if !lexer.eat("version") {
        let message = format!("a rule file begins with `version {VERSION}`");
        return Err(Diagnostic::new(lexer.place(), message));
    }
    if !lexer.eat(VERSION) {
        let message = format!("this eggcn reads rule files of version {VERSION}");
        return Err(Diagnostic::new(lexer.place(), message));
    }
    if lexer.peek().is_empty() { Ok(()) } else { Err(lexer.unexpected("`rule` or `simplify`")) }
}

impl Clause {
    fn parse(lexer: &mut Lexer) -> Result<Self, Diagnostic> {
        let mut clause = Self { names: SmallVec::new(), values: Vec::new() };
        while clause.names.is_empty() || !lexer.eat("in") {
            clause.names.push(lexer.place());
            lexer.word("a parameter's name, or `in`")?;
        }
        let in_parentheses = clause.names.len() > 1;
        while clause.values.is_empty() || !matches!(lexer.peek(), ":" | "for") {
            if in_parentheses {
                lexer.expect("(")?;
            }
            for _ in &clause.names {
                clause.values.push(Self::value(lexer)?);
            }
            if in_parentheses {
                lexer.expect(")")?;
            }
        }
        Ok(clause)
    }

    fn value(lexer: &mut Lexer) -> Result<Range<usize>, Diagnostic> {
        let start = lexer.place().start;
        lexer.eat("-");
        let (token, place) = (lexer.peek(), lexer.place());
        let is_quoted = token.len() > 1 && token.starts_with('"') && token.ends_with('"');
        if !is_quoted && !is_word(token) {
            return Err(lexer.unexpected("a word or a quoted text"));
        }
        lexer.advance();
        Ok(if is_quoted { place.start + 1..place.end - 1 } else { start..place.end })
    }

    fn rows(&self) -> usize {
        self.values.len() / self.names.len()
    }

    fn row(&self, row: usize) -> &[Range<usize>] {
        &self.values[row * self.names.len()..][..self.names.len()]
    }
}

impl Family {
    fn parse(text: &str, range: Range<usize>) -> Result<Self, Diagnostic> {
        let mut lexer = Lexer::new(text, range.clone());
        let simplifies = lexer.advance() == "simplify";
        let name = lexer.place();
        lexer.word("the rule's name")?;
        let mut clauses = Vec::new();
        while lexer.eat("for") {
            clauses.push(Clause::parse(&mut lexer)?);
        }
        lexer.expect(":")?;
        let family = Self { name, simplifies, clauses, body: lexer.place().start..range.end };
        if family.members() > MOST_MEMBERS {
            let message = format!("this family has more than {MOST_MEMBERS} rules");
            return Err(Diagnostic::new(family.name, message));
        }
        Ok(family)
    }

    pub fn members(&self) -> usize {
        self.clauses.iter().fold(1, |count, clause| count.saturating_mul(clause.rows()))
    }

    /// An upper bound on the texts of all members, and on the work of making them.
    fn expanded_bytes(&self, text: &str) -> usize {
        let values = self.clauses.iter().flat_map(|clause| &clause.values);
        let longest = values.map(Range::len).max().unwrap_or(0);
        let parameters: usize = self.clauses.iter().map(|clause| clause.names.len()).sum();
        let uses = text[self.body.clone()].matches('$').count();
        (self.body.len() + (uses + 1) * (longest + parameters)).saturating_mul(self.members())
    }

    /// Each clause with the number of the row that `member` takes.
    fn rows(&self, mut member: usize) -> impl Iterator<Item = (&Clause, usize)> {
        self.clauses.iter().map(move |clause| {
            let row = member % clause.rows();
            member /= clause.rows();
            (clause, row)
        })
    }

    /// Each row goes by its first value if that is a word of its own, else by its number.
    pub fn member_name(&self, text: &str, member: usize) -> String {
        let mut name = text[self.name.clone()].to_owned();
        for (clause, row) in self.rows(member) {
            let first = |row: usize| &text[clause.row(row)[0].clone()];
            let is_unique =
                (0..clause.rows()).all(|other| other == row || first(other) != first(row));
            name.push('/');
            if is_unique && !first(row).contains(' ') {
                name.push_str(first(row));
            } else {
                name.push_str(&format!("#{}", row + 1));
            }
        }
        name
    }

    /// Replaces each `$NAME` by its value. A parameter's name is the longest that fits.
    pub fn expand<'a>(&self, text: &'a str, member: usize) -> Expansion<'a> {
        let range = self.body.clone();
        let mut origins = SmallVec::from_slice(&[(0, range.start)]);
        let (mut expanded, mut done) = (String::new(), range.start);
        for (offset, _) in text[range.clone()].match_indices('$') {
            let at = range.start + offset;
            let parameters = self
                .rows(member)
                .flat_map(|(clause, row)| clause.names.iter().zip(clause.row(row)));
            let fitting = parameters
                .filter(|(name, _)| text[at + 1..range.end].starts_with(&text[(*name).clone()]));
            let Some((name, value)) = fitting.max_by_key(|(name, _)| name.len()) else { continue };
            if at < done {
                continue;
            }
            expanded.reserve(range.len());
            expanded.push_str(&text[done..at]);
            origins.push((expanded.len(), value.start));
            expanded.push_str(&text[value.clone()]);
            done = at + 1 + name.len();
            origins.push((expanded.len(), done));
        }
        let rest = &text[done..range.end];
        let text = if done == range.start { rest.into() } else { (expanded + rest).into() };
        Expansion { text, origins }
    }
}

impl Expansion<'_> {
    /// Moves a diagnostic about the expanded text to its place in the file.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let (start, end) = (diagnostic.span.start as usize, diagnostic.span.end as usize);
        let piece = self.origins.partition_point(|&(offset, _)| offset <= start) - 1;
        let (offset, origin) = self.origins[piece];
        let piece_end = self.origins.get(piece + 1).map_or(end, |&(next, _)| next.min(end));
        let span = Span::from(origin + start - offset..origin + piece_end - offset);
        Diagnostic { span, ..diagnostic }
    }
}
