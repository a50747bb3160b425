//! A tree that becomes MessagePack in an object and YAML in assembly.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::hsa;
use crate::abi::Kernel;
use crate::machine::Code;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    Number(u32),
    Name(Cow<'static, str>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Node<'a> {
    Number(u64),
    Negative(i64),
    Bool(bool),
    /// A word of the format, which needs no quotes.
    #[serde(skip_deserializing)]
    Word(#[serde(skip_deserializing)] &'static str),
    Text(String),
    List(Vec<Node<'a>>),
    /// In the order of its keys, as LLVM writes them.
    #[serde(serialize_with = "serialize_map", deserialize_with = "deserialize_map")]
    Map(Entries<'a>),
    /// It becomes a map only while it is written, since a module may have thousands.
    #[serde(serialize_with = "serialize_kernel", skip_deserializing)]
    Kernel(&'a Code, &'a Kernel),
}

type Entries<'a> = Vec<(Key, Node<'a>)>;

use Node::{Bool, List, Map, Negative, Number, Text, Word};

fn serialize_map<S: Serializer>(entries: &Entries, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

fn deserialize_map<'a, 'de, D: Deserializer<'de>>(input: D) -> Result<Entries<'a>, D::Error> {
    BTreeMap::deserialize(input).map(Vec::from_iter)
}

fn serialize_kernel<S: Serializer>(code: &Code, it: &Kernel, out: S) -> Result<S::Ok, S::Error> {
    hsa::kernel(code, it).serialize(out)
}

impl From<&'static str> for Key {
    fn from(name: &'static str) -> Self {
        Self::Name(name.into())
    }
}

impl From<u32> for Node<'_> {
    fn from(number: u32) -> Self {
        Number(number.into())
    }
}

impl Default for Node<'_> {
    fn default() -> Self {
        Map(Vec::new())
    }
}

impl Node<'_> {
    /// The entries that have a value. Their keys are in order.
    pub fn map<const COUNT: usize>(entries: [(&'static str, Option<Self>); COUNT]) -> Self {
        Map(entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
    }

    /// The value of `key` in this node, which becomes a map with that key if it is none.
    pub fn entry(&mut self, key: impl Into<Key>) -> &mut Self {
        if !matches!(self, Map(_)) {
            *self = Self::default();
        }
        let Map(entries) = self else { unreachable!("it has just been made a map") };
        let key = key.into();
        let index = entries.binary_search_by(|entry| entry.0.cmp(&key)).unwrap_or_else(|index| {
            entries.insert(index, (key, Self::default()));
            index
        });
        &mut entries[index].1
    }

    /// The first item of this node, which becomes a list with one if it is none.
    pub fn first(&mut self) -> &mut Self {
        if !matches!(self, List(items) if !items.is_empty()) {
            *self = List(vec![Self::default()]);
        }
        let List(items) = self else { unreachable!("it has just been made a list") };
        &mut items[0]
    }

    fn is_block(&self) -> bool {
        match self {
            List(items) => items.iter().any(Self::is_block),
            Map(entries) => !entries.is_empty(),
            Node::Kernel(..) => true,
            _ => false,
        }
    }

    /// Writes YAML from the cursor, which is at column `indent`, to the end of the last line.
    fn write_yaml(&self, out: &mut Formatter, indent: usize) -> fmt::Result {
        let next_line = |out: &mut Formatter, is_needed: bool, indent: usize| {
            if is_needed { write!(out, "\n{:indent$}", "") } else { Ok(()) }
        };
        match self {
            Number(value) if *value > 0x2000 => write!(out, "{value:#x}"),
            Number(value) => value.fmt(out),
            Negative(value) => value.fmt(out),
            Bool(value) => value.fmt(out),
            Word(word) => out.write_str(word),
            Text(text) => write_string(out, text),
            Node::Kernel(code, it) => hsa::kernel(code, it).write_yaml(out, indent),
            List(items) if !self.is_block() => write!(out, "[{}]", items.iter().format(", ")),
            List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                next_line(out, index > 0, indent)?;
                out.write_str("- ")?;
                item.write_yaml(out, indent + 2)
            }),
            Map(entries) if entries.is_empty() => out.write_str("{}"),
            Map(entries) => entries.iter().enumerate().try_for_each(|(index, (key, value))| {
                next_line(out, index > 0, indent)?;
                write!(out, "{key}:{}", if value.is_block() { "" } else { " " })?;
                next_line(out, value.is_block(), indent + 2)?;
                value.write_yaml(out, indent + 2)
            }),
        }
    }
}

/// Quotes do not stop LLVM from reading a name such as `n` or `1` as a value; the tag does.
fn write_string(out: &mut Formatter, text: &str) -> fmt::Result {
    let is_word =
        text.len() > 5 && text.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let is_number = ["inf", "nan"].iter().any(|start| text.to_lowercase().starts_with(start));
    out.write_str(if is_word && !is_number { "\"" } else { "!str \"" })?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(out, "\\{character}")?,
            ' '..='~' => out.write_char(character)?,
            _ => write!(out, "\\U{:08x}", u32::from(character))?,
        }
    }
    out.write_char('"')
}

impl Display for Node<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_yaml(out, 0)
    }
}

impl Display for Key {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let is_of_format = |name: &str| {
            let is_word = |it: char| it.is_ascii_lowercase() || it == '_' || it == '.';
            let rest = name.strip_prefix('.').or(name.strip_prefix("amd")).unwrap_or_default();
            rest.starts_with(char::is_alphabetic) && rest.chars().all(is_word)
        };
        match self {
            Self::Number(number) => Node::from(*number).fmt(out),
            Self::Name(name) if is_of_format(name) => out.write_str(name),
            Self::Name(name) => write_string(out, name),
        }
    }
}
