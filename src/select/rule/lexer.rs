//! The tokens of a rule file.

use std::ops::Range;

use crate::diagnostic::Diagnostic;

const TWO_CHARACTER_SYMBOLS: [&str; 9] = ["~>", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"];

/// A cursor over a stretch of text. A token is a word, a quoted text or a symbol; the end is "".
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    token: Range<usize>,
}

pub fn is_word(token: &str) -> bool {
    token.bytes().next().is_some_and(is_word_byte)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        let mut lexer = Self { text: &text[..range.end], token: range.start..range.start };
        lexer.advance();
        lexer
    }

    pub fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    /// The place of the token that `peek` gives.
    pub fn place(&self) -> Range<usize> {
        self.token.clone()
    }

    pub fn advance(&mut self) -> &'a str {
        let current = self.peek();
        let mut rest = self.text[self.token.end..].trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_ascii_start();
        }
        let length = match rest.as_bytes() {
            [] => 0,
            [b'"', ..] => rest[1..].find(['"', '\n']).map_or(rest.len(), |end| end + 2),
            [first, ..] if is_word_byte(*first) => {
                rest.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(rest.len())
            }
            [b'(' | b')', ..] => 1,
            _ if TWO_CHARACTER_SYMBOLS.iter().any(|symbol| rest.starts_with(symbol)) => 2,
            _ => rest.ceil_char_boundary(1),
        };
        let start = self.text.len() - rest.len();
        self.token = start..start + length;
        current
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str, Diagnostic> {
        if is_word(self.peek()) { Ok(self.advance()) } else { Err(self.unexpected(what)) }
    }

    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let message = match self.peek() {
            "" => format!("expected {wanted}, but the rule ends here"),
            found => format!("expected {wanted}, found `{found}`"),
        };
        let end = self.text[..self.token.start].trim_ascii_end().len();
        Diagnostic::new(if self.token.is_empty() { end..end } else { self.place() }, message)
    }
}
