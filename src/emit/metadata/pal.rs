//! The metadata of a PAL pipeline: what the front end gave, and what the code needs.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;

use super::Node::{self, Number, Text};
use super::Note;
use super::tree::Key;
use crate::abi::Convention;
use crate::diagnostic::Diagnostic;
use crate::emit::Unit;
use crate::emit::registers::{SCRATCH_GRANULE, SPI_PS_INPUT_ADDR, SPI_PS_INPUT_ENA};
use crate::emit::resources::Resources;
use crate::ir::Module;

const TREE_NAME: &str = "amdgpu.pal.metadata.msgpack";
const PAIRS_NAME: &str = "amdgpu.pal.metadata";
const DEEPEST: usize = 32;
/// From this version on, PAL takes named fields in place of the registers.
const FIELDS_VERSION: u64 = 3;
/// The first of the pseudo-registers, one for each stage, that hold these figures among the pairs.
const USED_VGPRS: u32 = 0x1000_0021;
const USED_SGPRS: u32 = 0x1000_0028;
const SCRATCH_SIZE: u32 = 0x1000_0044;

/// The metadata that a module comes with. Its form decides that of the note.
#[derive(Clone, Debug)]
pub enum Pipeline {
    Tree(Node<'static>),
    /// The older form: registers and their values.
    Pairs(BTreeMap<u32, u32>),
}

impl Pipeline {
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let first =
            |name| module.named_metadata(name).first().map(|&it| module.metadata_elements(it));
        let refuse =
            |name, why| Diagnostic::new(module.span_of_metadata(name), format!("`!{name}` {why}"));
        match (first(TREE_NAME), first(PAIRS_NAME)) {
            (Some(&[blob, ..]), _) => {
                let tree = read_tree(module.metadata_bytes(blob).unwrap_or_default());
                tree.map(Self::Tree).map_err(|why| refuse(TREE_NAME, why))
            }
            (None, Some(numbers)) => {
                let mut pairs = BTreeMap::new();
                for pair in numbers.chunks(2) {
                    let pair = pair.iter().filter_map(|&id| module.metadata_bits(id));
                    let Some((register, value)) = pair.collect_tuple() else {
                        return Err(refuse(PAIRS_NAME, "is not a list of pairs of numbers"));
                    };
                    *pairs.entry(register as u32).or_default() |= value as u32;
                }
                Ok(Self::Pairs(pairs))
            }
            _ => Ok(Self::Tree(Node::default())),
        }
    }

    pub fn note(&self, unit: &Unit) -> Option<Note<'static>> {
        match self.clone() {
            Self::Tree(tree) => Some(Note::Tree(completed_tree(tree, unit))),
            Self::Pairs(pairs) => {
                Some(completed_pairs(pairs, unit)).filter(|it| !it.is_empty()).map(Note::Pairs)
            }
        }
    }

    /// Whether the note names every entry point. It has room for one of each stage.
    pub fn describes(&self, unit: &Unit) -> bool {
        matches!(self, Self::Tree(_)) && entry_points(unit).map(|it| it.stage().rsrc1).all_unique()
    }
}

fn read_tree(bytes: &[u8]) -> Result<Node<'static>, &'static str> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(DEEPEST);
    let Ok(tree @ Node::Map(_)) = Node::deserialize(&mut reader) else {
        return Err("is not a MessagePack map of integers, truths, strings, lists and maps");
    };
    match tree.clone().entry("amdpal.version").first() {
        Number(FIELDS_VERSION..) => Err("has a version after 2, which is not supported"),
        _ => Ok(tree),
    }
}

fn entry_points<'a>(unit: &'a Unit) -> impl Iterator<Item = Resources<'a>> {
    let functions = unit.functions.iter().copied();
    functions.filter(|code| code.interface.convention.is_entry()).map(Resources::of)
}

/// The first entry point of each stage.
fn stages<'a>(unit: &'a Unit) -> impl Iterator<Item = Resources<'a>> {
    entry_points(unit).unique_by(|entry| entry.stage().rsrc1)
}

/// The front end's bits stay, but for a pixel shader's inputs, whose masks decide its registers.
fn merged(register: u32, given: u32, needed: u32) -> u32 {
    if matches!(register, SPI_PS_INPUT_ENA | SPI_PS_INPUT_ADDR) { needed } else { given | needed }
}

fn scratch_size(entry: &Resources) -> u32 {
    entry.interface.scratch_bytes.next_multiple_of(SCRATCH_GRANULE)
}

fn completed_pairs(mut pairs: BTreeMap<u32, u32>, unit: &Unit) -> BTreeMap<u32, u32> {
    for entry in stages(unit) {
        for (register, needed) in entry.registers() {
            let value = pairs.entry(register).or_default();
            *value = merged(register, *value, needed);
        }
        let figures = [
            (USED_VGPRS, entry.vgprs),
            (USED_SGPRS, entry.sgprs),
            (SCRATCH_SIZE, scratch_size(&entry)),
        ];
        pairs.extend(figures.map(|(first, figure)| (first + entry.stage().position, figure)));
    }
    pairs
}

fn completed_tree(mut tree: Node<'static>, unit: &Unit) -> Node<'static> {
    let pipeline = tree.entry("amdpal.pipelines").first();
    pipeline.entry(".registers");
    for entry in stages(unit) {
        for (register, needed) in entry.registers() {
            let value = pipeline.entry(".registers").entry(Key::Number(register));
            let given = if let Number(given) = *value { given as u32 } else { 0 };
            *value = merged(register, given, needed).into();
        }
        let name = Key::Name(format!(".{}", entry.stage().name).into());
        describe_stage(pipeline.entry(".hardware_stages").entry(name), &entry);
    }
    for code in unit.functions.iter().filter(|it| it.interface.convention == Convention::Graphics) {
        let name = Key::Name(code.interface.name.clone().into());
        describe_function(pipeline.entry(".shader_functions").entry(name), &Resources::of(code));
    }
    tree
}

fn describe_stage(stage: &mut Node, entry: &Resources) {
    *stage.entry(".entry_point") = Text(format!("_amdgpu_{}_main", entry.stage().name));
    *stage.entry(".entry_point_symbol") = Text(entry.interface.name.clone());
    if entry.interface.lds.bytes > 0 {
        *stage.entry(".lds_size") = entry.interface.lds.bytes.into();
    }
    *stage.entry(".scratch_memory_size") = scratch_size(entry).into();
    *stage.entry(".sgpr_count") = entry.sgprs.into();
    *stage.entry(".vgpr_count") = entry.vgprs.into();
}

fn describe_function(node: &mut Node, function: &Resources) {
    let interface = function.interface;
    for (key, figure) in [
        (".backend_stack_size", interface.scratch_bytes),
        (".lds_size", interface.lds.bytes),
        (".sgpr_count", function.sgprs),
        (".stack_frame_size_in_bytes", interface.scratch_bytes),
        (".vgpr_count", function.vgprs),
    ] {
        *node.entry(key) = figure.into();
    }
}
