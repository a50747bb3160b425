//! The metadata notes of HSA and PAL, as a tree that becomes MessagePack or YAML.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::Unit;
use super::resources::Resources;
use crate::abi::{Convention, Kernel, KernelArgument, WAVE_SIZE};
use crate::isa::Os;
use crate::machine::Code;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Node<'a> {
    Number(u32),
    Bool(bool),
    /// A word of the format, which needs no quotes.
    Word(&'static str),
    Text(String),
    List(Vec<Node<'a>>),
    /// In the order of its keys, as LLVM writes them.
    #[serde(serialize_with = "serialize_map")]
    Map(Entries<'a>),
    /// It becomes a map only while it is written, since a module may have thousands.
    #[serde(serialize_with = "serialize_kernel")]
    Kernel(&'a Code, &'a Kernel),
}

type Entries<'a> = Vec<(Node<'a>, Node<'a>)>;

use Node::{Bool, List, Map, Number, Text, Word};

fn serialize_map<S: Serializer>(entries: &Entries, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

fn serialize_kernel<S: Serializer>(code: &Code, it: &Kernel, out: S) -> Result<S::Ok, S::Error> {
    kernel(code, it).serialize(out)
}

fn map<'a, const COUNT: usize>(entries: [(&'static str, Option<Node<'a>>); COUNT]) -> Node<'a> {
    Map(entries.into_iter().filter_map(|(key, value)| Some((Word(key), value?))).collect())
}

/// `None` if there are no entries.
fn by_name(entries: BTreeMap<String, Node>) -> Option<Node> {
    let entries = entries.into_iter().map(|(name, value)| (Text(name), value)).collect_vec();
    (!entries.is_empty()).then_some(Map(entries))
}

fn number(value: u32) -> Option<Node<'static>> {
    Some(Number(value))
}

fn numbers<const COUNT: usize>(values: [u32; COUNT]) -> Node<'static> {
    List(values.map(Number).into())
}

fn flag(is_set: bool) -> Option<Node<'static>> {
    is_set.then_some(Bool(true))
}

/// The note that the unit's system reads, if it reads one.
pub fn note<'a>(unit: &Unit<'a>) -> Option<Node<'a>> {
    match unit.target.os {
        Os::Hsa => Some(hsa(unit)),
        Os::Pal => Some(pal(unit)),
        Os::Mesa | Os::None => None,
    }
}

/// Whether Mesa's section is written. A PAL object has it too when its note, which holds one
/// shader of each stage, cannot describe all the shaders.
pub fn has_config_section(unit: &Unit) -> bool {
    match unit.target.os {
        Os::Hsa => false,
        Os::Pal => !entry_points(unit).map(|entry| entry.stage().rsrc1).all_unique(),
        Os::Mesa | Os::None => true,
    }
}

fn entry_points<'a>(unit: &'a Unit) -> impl Iterator<Item = Resources<'a>> {
    unit.functions
        .iter()
        .copied()
        .filter(|code| code.interface.convention.is_entry())
        .map(Resources::of)
}

fn hsa<'a>(unit: &Unit<'a>) -> Node<'a> {
    let kernels = unit.functions.iter();
    let kernels =
        kernels.filter_map(|code| Some(Node::Kernel(code, code.interface.kernel.as_ref()?)));
    map([
        ("amdhsa.kernels", Some(List(kernels.collect()))),
        ("amdhsa.target", Some(Text(unit.target_id()))),
        ("amdhsa.version", Some(numbers([1, 2]))),
    ])
}

fn kernel(code: &Code, kernel: &Kernel) -> Node<'static> {
    let (interface, usage, resources) = (&code.interface, code.usage, Resources::of(code));
    let arguments = kernel.arguments.iter().chain(&kernel.hidden_arguments);
    let arguments = arguments.map(argument).collect_vec();
    map([
        (".args", Some(List(arguments))),
        (".group_segment_fixed_size", number(interface.lds.bytes)),
        (".kernarg_segment_align", number(kernel.segment_alignment)),
        (".kernarg_segment_size", number(kernel.segment_bytes)),
        (".language", kernel.language_version.map(|_| Word("OpenCL C"))),
        (".language_version", kernel.language_version.map(numbers)),
        (".max_flat_workgroup_size", number(interface.settings.max_work_group_size)),
        (".name", Some(Text(interface.name.clone()))),
        (".private_segment_fixed_size", number(interface.scratch_bytes)),
        (".reqd_workgroup_size", interface.settings.required_work_group_size.map(numbers)),
        (".sgpr_count", number(resources.sgprs)),
        (".sgpr_spill_count", number(usage.spilled_sgprs)),
        (".symbol", Some(Text(format!("{}.kd", interface.name)))),
        (".uniform_work_group_size", kernel.uniform_work_group_size.then_some(Number(1))),
        (".uses_dynamic_stack", Some(Bool(false))),
        (".vgpr_count", number(resources.vgprs)),
        (".vgpr_spill_count", number(usage.spilled_vgprs)),
        (".wavefront_size", number(WAVE_SIZE)),
        (".workgroup_size_hint", kernel.work_group_size_hint.map(numbers)),
    ])
}

fn argument(argument: &KernelArgument) -> Node<'static> {
    map([
        (".access", argument.access.map(Word)),
        (".actual_access", argument.actual_access.map(Word)),
        (".address_space", argument.address_space.map(Word)),
        (".is_const", flag(argument.is_const)),
        (".is_pipe", flag(argument.is_pipe)),
        (".is_restrict", flag(argument.is_restrict)),
        (".is_volatile", flag(argument.is_volatile)),
        (".name", argument.name.clone().map(Text)),
        (".offset", number(argument.offset)),
        (".pointee_align", argument.pointee_align.map(Number)),
        (".size", number(argument.size)),
        (".type_name", argument.type_name.clone().map(Text)),
        (".value_kind", Some(Word(argument.value_kind.name()))),
    ])
}

fn pal(unit: &Unit) -> Node<'static> {
    let (mut stages, mut registers) = (BTreeMap::new(), BTreeMap::new());
    for entry in entry_points(unit).unique_by(|entry| entry.stage().rsrc1) {
        let (name, interface) = (entry.stage().name, entry.interface);
        let stage = map([
            (".entry_point", Some(Text(format!("_amdgpu_{name}_main")))),
            (".entry_point_symbol", Some(Text(interface.name.clone()))),
            (".lds_size", number(interface.lds.bytes).filter(|_| interface.lds.bytes > 0)),
            (".scratch_memory_size", number(interface.scratch_bytes.next_multiple_of(16))),
            (".sgpr_count", number(entry.sgprs)),
            (".vgpr_count", number(entry.vgprs)),
        ]);
        stages.insert(format!(".{name}"), stage);
        registers.extend(entry.registers());
    }
    let callable = unit
        .functions
        .iter()
        .copied()
        .filter(|code| code.interface.convention == Convention::Graphics);
    let functions = callable.map(Resources::of).map(|function| {
        let interface = function.interface;
        let needs = map([
            (".backend_stack_size", number(interface.scratch_bytes)),
            (".lds_size", number(interface.lds.bytes)),
            (".sgpr_count", number(function.sgprs)),
            (".stack_frame_size_in_bytes", number(interface.scratch_bytes)),
            (".vgpr_count", number(function.vgprs)),
        ]);
        (interface.name.clone(), needs)
    });
    let registers = registers.into_iter().map(|(key, value)| (Number(key), Number(value)));
    let pipeline = map([
        (".hardware_stages", by_name(stages)),
        (".registers", Some(Map(registers.collect()))),
        (".shader_functions", by_name(functions.collect())),
    ]);
    map([("amdpal.pipelines", Some(List(vec![pipeline])))])
}

impl Node<'_> {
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
            Bool(value) => value.fmt(out),
            Word(word) => out.write_str(word),
            Text(text) => write_string(out, text),
            Node::Kernel(code, it) => kernel(code, it).write_yaml(out, indent),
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
    let is_key = text.starts_with('.') && text.len() == 3;
    let is_number = ["inf", "nan"].iter().any(|start| text.to_lowercase().starts_with(start));
    let is_text = is_word && !is_number || is_key;
    out.write_str(if is_text { "\"" } else { "!str \"" })?;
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
