//! Reads a cost model. The build script reads the built-in ones with this too.

use std::borrow::Cow;

use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Diagnostic, Span};
use crate::isa::{Feature, Opcode, Target};

const VERSION: u32 = 1;

/// Cycles from issue until a result has arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Latency {
    pub vector_memory: u16,
    pub scalar_memory: u16,
    pub local_memory: u16,
    pub export: u16,
}

/// The terms of what selection minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    pub cycle: u8,
    pub vector_cycle: u8,
    pub byte: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub loop_trips: u8,
    /// The cycles of work from which a branch over them pays.
    pub worth_skipping: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    names: Vec<Spanned<String>>,
    cycles: u16,
    /// A processor feature that makes the entry void.
    unless: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Spanned<u32>,
    default_cycles: u16,
    #[serde(default)]
    instructions: Vec<Entry>,
    latency: Latency,
    weights: Weights,
    control: Control,
}

/// What instructions cost on one processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub(crate) latency: Latency,
    pub(crate) weights: Weights,
    pub(crate) control: Control,
    pub(super) default_cycles: u16,
    /// By opcode.
    pub(super) cycles: Cow<'static, [u16]>,
}

impl Model {
    /// Reads a model in the format of `cost-models/`.
    pub fn parse(text: &str, target: Target) -> Result<Self, Diagnostic> {
        let file: File = toml::from_str(text).map_err(|error| {
            Diagnostic::new(error.span().map(Span::from).unwrap_or_default(), error.message())
        })?;
        if *file.version.get_ref() != VERSION {
            let message = format!("this eggcn reads cost models of version {VERSION}");
            return Err(Diagnostic::new(file.version.span(), message));
        }
        let mut cycles = vec![None; Opcode::ALL.len()];
        for entry in &file.instructions {
            if entry.is_void_on(target)? {
                continue;
            }
            for pattern in &entry.names {
                for opcode in opcodes(pattern)? {
                    cycles[opcode as usize].get_or_insert(entry.cycles);
                }
            }
        }
        let File { default_cycles, latency, weights, control, .. } = file;
        let cycles = cycles.into_iter().map(|it| it.unwrap_or(default_cycles)).collect();
        Ok(Self { latency, weights, control, default_cycles, cycles })
    }
}

fn opcodes(pattern: &Spanned<String>) -> Result<Vec<Opcode>, Diagnostic> {
    let glob = glob::Pattern::new(pattern.get_ref())
        .map_err(|error| Diagnostic::new(pattern.span(), error.msg))?;
    let all = || Opcode::ALL.iter().copied();
    let opcodes: Vec<_> = all().filter(|opcode| glob.matches(opcode.name())).collect();
    if opcodes.is_empty() {
        let fault = Diagnostic::new(pattern.span(), format!("`{glob}` names no instruction"));
        return Err(fault.suggest(glob.as_str(), all().map(Opcode::name)));
    }
    Ok(opcodes)
}

impl Entry {
    fn is_void_on(&self, target: Target) -> Result<bool, Diagnostic> {
        let Some(name) = &self.unless else { return Ok(false) };
        let feature = Feature::from_name(name.get_ref()).ok_or_else(|| {
            Diagnostic::new(name.span(), format!("unknown processor feature `{name}`"))
        })?;
        Ok(target.has(feature))
    }
}
