//! The parser. It checks types as it reads, since the text states the type of every operand.

mod attributes;
mod body;
mod call;
mod constant;
mod instruction;
mod lexer;
mod memory;
mod metadata;
mod number;
mod symbols;
mod top_level;
mod types;
mod typing;
mod upgrade;

use std::borrow::Cow;
use std::str::FromStr;

use lexer::{Kind, Lexer, Token, unescape};
use rustc_hash::FxHashSet;

use super::{ConstantId, Module, TypeId, Value, limits};
use crate::diagnostic::{Diagnostic, Span};

/// Boxed, so that the results that every step returns stay small.
type Parsed<T> = Result<T, Box<Diagnostic>>;

#[cold]
fn fault<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::new(span, message)))
}

/// An operand, with the type that the text gives it.
#[derive(Clone, Copy, Debug)]
struct Typed {
    value: Value,
    ty: TypeId,
    span: Span,
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The next token, not yet consumed.
    token: Token,
    previous_end: u32,
    depth: u32,
    /// The different splats so far, by type and element, and the sum of their lengths.
    splats: FxHashSet<(TypeId, ConstantId)>,
    splat_elements: u64,
    module: Module,
    named_types: types::NamedTypes<'a>,
    symbols: symbols::Symbols<'a>,
    groups: attributes::Groups<'a>,
    nodes: metadata::Nodes,
    body: body::Body<'a>,
}

pub(super) fn parse(text: &str) -> Result<Module, Diagnostic> {
    let mut lexer = Lexer::new(text);
    let parser = Parser {
        text,
        named_types: types::NamedTypes::new(lexer),
        token: lexer.next(),
        lexer,
        previous_end: 0,
        depth: 0,
        splats: FxHashSet::default(),
        splat_elements: 0,
        module: Module::default(),
        symbols: Default::default(),
        groups: Default::default(),
        nodes: Default::default(),
        body: Default::default(),
    };
    parser.module().map_err(|diagnostic| *diagnostic)
}

impl<'a> Parser<'a> {
    #[inline]
    fn advance(&mut self) -> Token {
        let token = std::mem::replace(&mut self.token, self.lexer.next());
        self.previous_end = token.span.end;
        token
    }

    /// The token after the next one.
    fn peek(&self) -> Token {
        { self.lexer }.next()
    }

    /// The text from `start` to the end of the last token consumed.
    #[inline]
    fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end.max(start.start) }
    }

    /// The next token if it is a word, and otherwise the empty string.
    #[inline]
    fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text(self.text) } else { "" }
    }

    #[inline]
    fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    #[inline]
    fn advance_if(&mut self, wanted: bool) -> bool {
        if wanted {
            self.advance();
        }
        wanted
    }

    #[inline]
    fn eat(&mut self, punctuation: u8) -> bool {
        self.advance_if(self.at(punctuation))
    }

    #[inline]
    fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.word() == word)
    }

    /// Consumes the next word if `meaning` knows it.
    #[inline]
    fn keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let known = meaning(self.word());
        self.advance_if(known.is_some());
        known
    }

    /// Consumes a comma unless it begins the metadata that ends an instruction.
    fn eat_operand_comma(&mut self) -> bool {
        self.advance_if(self.at(b',') && self.peek().kind != Kind::Metadata)
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::UnclosedString => "a string that is never closed".to_owned(),
            _ => format!("`{}`", self.quote(self.token)),
        };
        fault(self.token.span, format!("expected {what}, found {found}"))
    }

    /// A token's text, made fit for a message.
    fn quote(&self, token: Token) -> String {
        let printable = |character: char| if character.is_control() { '?' } else { character };
        token.text(self.text).chars().take(100).map(printable).collect()
    }

    #[inline]
    fn expect(&mut self, punctuation: u8) -> Parsed<()> {
        if self.eat(punctuation) {
            return Ok(());
        }
        self.expected(&format!("`{}`", char::from(punctuation)))
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    #[inline]
    fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Token> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let token = self.expect_kind(Kind::Number, "a number")?;
        let number = token.text(self.text).parse();
        number.or_else(|_| fault(token.span, "this is not a whole number in the allowed range"))
    }

    fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let quoted = self.expect_kind(Kind::String, "a string")?.text(self.text);
        let inner = &quoted[1..quoted.len() - 1];
        Ok(match unescape(inner.as_bytes()) {
            Cow::Borrowed(_) => inner.into(),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        })
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        let result = inner(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    /// Reads items with commas between them, and then `close`.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Skips `(...)` without reading tokens, and gives the text between the parentheses.
    fn skip_parenthesized(&mut self) -> Parsed<&'a str> {
        let open = self.token.span;
        if !self.at(b'(') {
            return self.expected("`(`");
        }
        if !self.lexer.skip_parenthesized() {
            return fault(open, "this parenthesis is never closed");
        }
        let end = self.lexer.position();
        self.advance();
        self.previous_end = end as u32;
        Ok(&self.text[open.end as usize..end - 1])
    }

    /// Runs a step that may recurse, within the limit on nesting.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return too_deep(self.token.span);
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}

fn too_deep<T>(span: Span) -> Parsed<T> {
    fault(span, format!("this is nested more deeply than the limit of {}", limits::NESTING))
}
