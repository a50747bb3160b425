//! Cost models: what each instruction costs on a family of chips.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Diagnostic, Span};
use crate::isa::{Feature, Generation, Opcode, Target, Unit};
use crate::machine::Op;

const VERSION: u32 = 1;
/// Deeper loops weigh no more, so that sums of costs stay far from overflow.
const DEEPEST_WEIGHTED_LOOP: u32 = 4;
const UNKNOWN: u32 = u32::MAX;

/// Cycles from issue until a result has arrived.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Latency {
    pub vector_memory: u16,
    pub scalar_memory: u16,
    pub local_memory: u16,
    pub export: u16,
}

/// The terms of what selection minimises.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    pub cycle: u8,
    pub vector_cycle: u8,
    pub byte: u8,
}

#[derive(Clone, Copy, Debug, Deserialize)]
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
#[derive(Debug)]
pub struct Model {
    pub(crate) latency: Latency,
    pub(crate) weights: Weights,
    pub(crate) control: Control,
    default_cycles: u16,
    patterns: Vec<(Spanned<glob::Pattern>, u16)>,
    /// By opcode, filled on demand: matching every name would double the time of a small compile.
    cycles: Vec<AtomicU32>,
}

impl Model {
    /// The model that eggcn carries for the target's family.
    pub fn built_in(target: Target) -> Self {
        let text = match target.generation() {
            Generation::Gfx8 => include_str!("../../cost-models/gfx8.toml"),
            Generation::Gfx9 => include_str!("../../cost-models/gfx9.toml"),
        };
        Self::read(text, target).expect("the built-in cost models are tested")
    }

    /// Reads a model in the format of `cost-models/`.
    pub fn parse(text: &str, target: Target) -> Result<Self, Diagnostic> {
        let model = Self::read(text, target)?;
        let names = || Opcode::ALL.iter().map(|opcode| opcode.name());
        for (pattern, _) in &model.patterns {
            let glob = pattern.get_ref();
            if !names().any(|name| glob.matches(name)) {
                let message = format!("`{glob}` names no instruction");
                return Err(
                    Diagnostic::new(pattern.span(), message).suggest(glob.as_str(), names())
                );
            }
        }
        Ok(model)
    }

    fn read(text: &str, target: Target) -> Result<Self, Diagnostic> {
        let file: File = toml::from_str(text).map_err(|error| {
            Diagnostic::new(error.span().map(Span::from).unwrap_or_default(), error.message())
        })?;
        if *file.version.get_ref() != VERSION {
            let message = format!("this eggcn reads cost models of version {VERSION}");
            return Err(Diagnostic::new(file.version.span(), message));
        }
        let mut patterns = Vec::new();
        for entry in file.instructions {
            if entry.is_void_on(target)? {
                continue;
            }
            for name in entry.names {
                let glob = glob::Pattern::new(name.get_ref())
                    .map_err(|error| Diagnostic::new(name.span(), error.msg))?;
                patterns.push((Spanned::new(name.span(), glob), entry.cycles));
            }
        }
        let File { default_cycles, latency, weights, control, .. } = file;
        let cycles = Opcode::ALL.iter().map(|_| AtomicU32::new(UNKNOWN)).collect();
        Ok(Self { latency, weights, control, default_cycles, patterns, cycles })
    }

    /// As [`Self::cycles`]. A copy or a pseudo-operation counts as an ordinary instruction.
    pub(crate) fn cycles_of(&self, op: Op) -> u32 {
        if let Op::Real(opcode) = op { self.cycles(opcode) } else { self.default_cycles() }
    }

    /// The cycles in which one wave issues the instruction.
    pub(crate) fn cycles(&self, opcode: Opcode) -> u32 {
        let cached = &self.cycles[opcode as usize];
        let mut cycles = cached.load(Ordering::Relaxed);
        if cycles == UNKNOWN {
            let entry =
                self.patterns.iter().find(|(glob, _)| glob.get_ref().matches(opcode.name()));
            cycles = entry.map_or(self.default_cycles, |&(_, cycles)| cycles).into();
            cached.store(cycles, Ordering::Relaxed);
        }
        cycles
    }

    /// The cycles of an ordinary instruction.
    pub(crate) fn default_cycles(&self) -> u32 {
        self.default_cycles.into()
    }

    /// What selection pays for one instruction of that many bytes.
    pub(crate) fn price(&self, opcode: Opcode, bytes: u32) -> u64 {
        let vector =
            if opcode.info().unit() == Unit::Vector { self.weights.vector_cycle } else { 0 };
        u64::from(self.cycles(opcode)) * (u64::from(self.weights.cycle) + u64::from(vector))
            + u64::from(bytes) * u64::from(self.weights.byte)
    }

    /// How many times more an instruction counts inside that many loops.
    pub(crate) fn loop_weight(&self, depth: u32) -> u64 {
        u64::from(self.control.loop_trips.clamp(1, 64)).pow(depth.min(DEEPEST_WEIGHTED_LOOP))
    }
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
