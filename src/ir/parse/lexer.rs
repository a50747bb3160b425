//! Splits the text into tokens, which are ranges of it.

use std::borrow::Cow;

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// `name:`, `"name":` or `7:`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name` or `!7`
    Metadata,
    /// `#7` or `#dbg_value`
    Hash,
    /// Anything that begins with a digit or a sign.
    Number,
    String,
    /// `c"..."`
    Bytes,
    Punctuation(u8),
    UnclosedString,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// What a value, a block, a type or a symbol is called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

const IS_NAME_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'\\');
        byte += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let position = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { bytes: text.as_bytes(), position }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    #[inline]
    fn at(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }

    #[inline]
    fn name_end(&self, mut position: usize) -> usize {
        while IS_NAME_BYTE[usize::from(self.at(position))] {
            position += 1;
        }
        position
    }

    fn find(&self, from: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        Some(from + self.bytes[from..].iter().position(|&byte| wanted(byte))?)
    }

    /// The token of `kind` that ends with the string opened at `quote`.
    fn quoted(&self, kind: Kind, quote: usize) -> (Kind, usize) {
        match self.find(quote + 1, |byte| byte == b'"') {
            Some(close) => (kind, close + 1),
            None => (Kind::UnclosedString, quote + 1),
        }
    }

    #[inline]
    fn after_sigil(&self, kind: Kind, start: usize) -> (Kind, usize) {
        match self.name_end(start + 1) {
            end if end > start + 1 => (kind, end),
            end if self.at(end) == b'"' && kind != Kind::Metadata => self.quoted(kind, end),
            end => (Kind::Punctuation(self.at(start)), end),
        }
    }

    #[inline]
    fn label_or(&self, (kind, end): (Kind, usize)) -> (Kind, usize) {
        if self.at(end) == b':' { (Kind::Label, end + 1) } else { (kind, end) }
    }

    #[inline]
    fn skip_blanks(&self) -> usize {
        let mut position = self.position;
        loop {
            position = match self.at(position) {
                b' ' | b'\n' | b'\r' | b'\t' => position + 1,
                b';' => self
                    .find(position, |byte| byte == b'\n' || byte == b'\r')
                    .unwrap_or(self.bytes.len()),
                b'/' if self.at(position + 1) == b'*' => {
                    match self.bytes[position + 2..].windows(2).position(|pair| pair == b"*/") {
                        Some(length) => position + length + 4,
                        None => return position,
                    }
                }
                _ => return position,
            }
        }
    }

    pub fn next(&mut self) -> Token {
        let start = self.skip_blanks();
        let (kind, end) = match self.at(start) {
            b'%' => self.after_sigil(Kind::Local, start),
            b'@' => self.after_sigil(Kind::Global, start),
            b'!' => self.after_sigil(Kind::Metadata, start),
            b'#' => self.after_sigil(Kind::Hash, start),
            b'$' if self.at(start + 1) == b'"' => self.quoted(Kind::Word, start + 1),
            b'c' if self.at(start + 1) == b'"' => self.quoted(Kind::Bytes, start + 1),
            b'"' => self.label_or(self.quoted(Kind::String, start)),
            b'0'..=b'9' | b'-' | b'+' => {
                let end = self.name_end(start + 1);
                let end = if self.at(end) == b'+' { self.name_end(end + 1) } else { end };
                self.label_or((Kind::Number, end))
            }
            byte if IS_NAME_BYTE[usize::from(byte)] => {
                self.label_or((Kind::Word, self.name_end(start + 1)))
            }
            _ if start >= self.bytes.len() => (Kind::End, start),
            byte => (Kind::Punctuation(byte), start + (byte.leading_ones() as usize).max(1)),
        };
        self.position = end;
        Token { kind, span: (start..end).into() }
    }

    /// Moves past the `)` that closes the `(` just read. False if there is none.
    pub fn skip_parenthesized(&mut self) -> bool {
        let mut depth = 1;
        while let Some(found) = self.find(self.position, |byte| matches!(byte, b'(' | b')' | b'"'))
        {
            self.position = found + 1;
            match self.bytes[found] {
                b'(' => depth += 1,
                b')' if depth == 1 => return true,
                b')' => depth -= 1,
                _ => self.position = self.quoted(Kind::String, found).1,
            }
        }
        false
    }
}

impl Token {
    #[inline]
    pub fn text(self, source: &str) -> &str {
        &source[self.span.start as usize..self.span.end as usize]
    }

    /// The name without its sigil, colon and quotes.
    #[inline]
    pub fn name(self, source: &str) -> Name<'_> {
        let text = &source.as_bytes()[self.span.start as usize..self.span.end as usize];
        let text = if self.kind == Kind::Label { &text[..text.len() - 1] } else { &text[1..] };
        let append = |number: u32, &byte: &u8| {
            number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?)
        };
        match text {
            [b'"', inner @ .., b'"'] => Name::Text(unescape(inner)),
            _ => text.iter().try_fold(0, append).map_or(Name::Text(text.into()), Name::Number),
        }
    }
}

/// Replaces `\\` and `\XX` by the bytes that they stand for.
pub(super) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return text.into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some(&first) = rest.first() {
        let mut byte = [first];
        let length = match rest {
            [b'\\', b'\\', ..] => 2,
            [b'\\', high, low, ..] if hex::decode_to_slice([*high, *low], &mut byte).is_ok() => 3,
            _ => 1,
        };
        bytes.push(byte[0]);
        rest = &rest[length..];
    }
    bytes.into()
}
