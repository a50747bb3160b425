//! The rules of some files, expanded and indexed by their root, but not yet parsed.
//!
//! The build script shares this file, so that the built-in rules cost nothing at start-up.

use std::borrow::Cow;

use super::family::Family;
use super::lexer::{Lexer, is_word};

/// The attributes that make another operation of an instruction. Each is a bit of a variant.
const VARIANTS: [&str; 3] = ["flag", "clamp", "lanes"];

/// One rule. Its pairs are ranges of the catalog's text, but for `span`, which is in its file.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub file: u32,
    pub span: [u32; 2],
    pub simplifies: bool,
    pub name: [u32; 2],
    pub body: [u32; 2],
    /// The operation at the root, without its width; that is 0 where it is not spelt out.
    pub root: [u32; 2],
    pub width: u32,
    pub variant: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub text: Cow<'static, str>,
    pub entries: Cow<'static, [Entry]>,
    /// The entries' indices, sorted by root.
    pub by_root: Cow<'static, [u32]>,
}

impl Catalog {
    pub fn add(&mut self, file: usize, text: &str, families: &[Family]) {
        for family in families {
            for member in 0..family.members() {
                let body = family.expand(text, member).text;
                let (root, width, variant) = root_of(&body);
                let entry = Entry {
                    file: file as u32,
                    span: [family.name.start as u32, family.name.end as u32],
                    simplifies: family.simplifies,
                    name: self.keep(&family.member_name(text, member)),
                    root: self.keep(root),
                    body: self.keep(&compact(&body)),
                    width,
                    variant,
                };
                self.entries.to_mut().push(entry);
            }
        }
        let mut by_root: Vec<u32> = (0..self.entries.len() as u32).collect();
        by_root.sort_by_key(|&index| self.root(index));
        self.by_root = by_root.into();
    }

    fn keep(&mut self, text: &str) -> [u32; 2] {
        let start = self.text.len();
        self.text.to_mut().push_str(text);
        [start as u32, self.text.len() as u32]
    }

    pub fn text(&self, [start, end]: [u32; 2]) -> &str {
        &self.text[start as usize..end as usize]
    }

    fn root(&self, index: u32) -> &str {
        self.text(self.entries[index as usize].root)
    }

    /// The indices of the entries with that root, in the order of the files.
    pub fn with_root(
        &self,
        root: &str,
        width: u32,
        attributes: [bool; 3],
    ) -> impl Iterator<Item = u32> {
        let variant =
            attributes.iter().rev().fold(0, |bits, &present| bits << 1 | u8::from(present));
        let first = self.by_root.partition_point(|&index| self.root(index) < root);
        let named = self.by_root[first..]
            .iter()
            .copied()
            .take_while(move |&index| self.root(index) == root);
        named.filter(move |&index| {
            let entry = &self.entries[index as usize];
            entry.variant == variant && (entry.width == 0 || entry.width == width)
        })
    }
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut lexer = Lexer::new(text, 0..text.len());
    std::iter::from_fn(move || Some(lexer.advance()).filter(|token| !token.is_empty()))
}

/// The same tokens, without comments and with few spaces.
fn compact(body: &str) -> String {
    let mut text = String::new();
    for token in tokens(body) {
        if !text.ends_with(['(', ')']) && !token.starts_with(['(', ')']) {
            text.push(' ');
        }
        text.push_str(token);
    }
    text
}

/// Splits `add.32` into its name and width.
pub fn split_width(word: &str) -> (&str, Option<u32>) {
    let split =
        word.rsplit_once('.').and_then(|(name, bits)| Some((name, Some(bits.parse().ok()?))));
    split.unwrap_or((word, None))
}

fn root_of(body: &str) -> (&str, u32, u8) {
    let mut tokens = tokens(body).skip_while(|&token| token != "(").skip(1);
    let (root, width) = split_width(tokens.next().unwrap_or_default());
    let has_attributes = tokens.next() == Some("[");
    let attributes = tokens.take_while(|token| has_attributes && is_word(token));
    let bits = attributes.filter_map(|word| VARIANTS.iter().position(|&known| known == word));
    (root, width.unwrap_or(0), bits.fold(0, |variant, bit| variant | 1 << bit))
}
