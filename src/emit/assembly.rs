//! A unit as assembly text, from which `llvm-mc` makes the same code and metadata as [`super::elf`].

use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;

use super::Unit;
use super::elf::ENTRY_FIELD;
use super::metadata::Note;
use super::registers::CONFIG_SECTION;
use super::resources::Resources;
use super::sections::DataSection;
use super::text::Text;
use super::unit::{alignment, kernel_header, symbol_of};
use crate::abi::{DataObject, Kernel, Symbol, SystemValue};
use crate::ir::{Linkage, Visibility};
use crate::isa::Os;
use crate::machine::Code;

const BYTES_IN_A_LINE: usize = 16;

pub struct Listing<'a>(pub &'a Unit<'a>);

impl Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let unit = self.0;
        let is_hsa = unit.target.os == Os::Hsa;
        if let Some(version) = unit.code_object_version() {
            writeln!(out, "\t.amdgcn_target \"{}\"", unit.target_id())?;
            writeln!(out, "\t.amdhsa_code_object_version {version}")?;
        }
        writeln!(out, "\t.text")?;
        for (index, code) in unit.functions.iter().enumerate() {
            function(out, index, code)?;
        }
        for code in unit.functions.iter().filter(|_| is_hsa) {
            let Some(kernel) = &code.interface.kernel else { continue };
            writeln!(out, "\n\t.section .rodata,\"a\",@progbits\n\t.p2align 6")?;
            match code.interface.name.contains(['"', '\\']) {
                true => descriptor_as_data(out, &Resources::of(code), kernel)?,
                false => kernel_descriptor(out, &Resources::of(code), kernel)?,
            }
        }
        unit.data.iter().try_for_each(|object| variable(out, object))?;
        if unit.has_config_section() {
            writeln!(out, "\n\t.section {CONFIG_SECTION},\"\",@progbits")?;
            let records = unit.functions.iter().flat_map(|it| Resources::of(it).config_record());
            for [address, value] in records {
                writeln!(out, "\t.long {address:#x}, {value:#x}")?;
            }
        }
        let directive = if is_hsa { "amdgpu_metadata" } else { "amdgpu_pal_metadata" };
        match unit.note() {
            Some(Note::Tree(tree)) => {
                writeln!(out, "\n\t.{directive}\n---\n{tree}\n...\n\t.end_{directive}")
            }
            Some(Note::Pairs(pairs)) => {
                let words = pairs.into_iter().flat_map(<[u32; 2]>::from);
                writeln!(out, "\n\t.amd_{directive} {:#x}", words.format(","))
            }
            None => Ok(()),
        }
    }
}

/// Whether the listing or the assembler gives a symbol of this name a meaning of its own.
pub fn is_reserved(name: &str, linkage: Linkage) -> bool {
    let labels = [".LBB", ".Lend"];
    let predefined = [".amdgcn.", ".option.", ".kernel.", "UC_VERSION_"];
    // These are directives even in quotes.
    let conditionals = [".if", ".else", ".endif"];
    let mut prefixes = labels.into_iter().chain(predefined).chain(conditionals);
    let is_local = matches!(linkage, Linkage::Private | Linkage::Internal);
    name == "." || name.starts_with(".L") && !is_local || prefixes.any(|it| name.starts_with(it))
}

/// A symbol's name, in quotes if it is not an identifier or could be taken for a register.
struct Name<'a> {
    text: &'a str,
    is_operand: bool,
}

impl Name<'_> {
    fn is_identifier(&self) -> bool {
        let is_letter = |character: char| character.is_ascii_alphabetic() || character == '_';
        self.text.starts_with(is_letter)
            && self.text.chars().all(|it| is_letter(it) || it.is_ascii_digit() || it == '.')
    }
}

impl Display for Name<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.is_identifier() && !self.is_operand {
            return out.write_str(self.text);
        }
        out.write_char('"')?;
        for character in self.text.chars() {
            match character {
                '"' | '\\' => write!(out, "\\{character}")?,
                // There is no escape for a line break, but one may stand between the quotes.
                _ => out.write_char(character)?,
            }
        }
        out.write_char('"')
    }
}

fn name(text: &str) -> Name<'_> {
    Name { text, is_operand: false }
}

fn declare(
    out: &mut Formatter,
    name: &Name,
    linkage: Linkage,
    visibility: Visibility,
) -> fmt::Result {
    match linkage {
        Linkage::Private | Linkage::Internal => return Ok(()),
        Linkage::Weak | Linkage::WeakOdr | Linkage::ExternWeak => writeln!(out, "\t.weak {name}")?,
        _ => writeln!(out, "\t.globl {name}")?,
    }
    match visibility {
        Visibility::Default => Ok(()),
        Visibility::Hidden => writeln!(out, "\t.hidden {name}"),
        Visibility::Protected => writeln!(out, "\t.protected {name}"),
    }
}

/// A symbol that is only referred to is taken to be global and of default visibility.
fn declare_reference(out: &mut Formatter, symbol: &Symbol) -> fmt::Result {
    if symbol.linkage == Linkage::ExternWeak || symbol.visibility != Visibility::Default {
        declare(out, &name(&symbol.name), symbol.linkage, symbol.visibility)?;
    }
    Ok(())
}

fn function(out: &mut Formatter, index: usize, code: &Code) -> fmt::Result {
    let interface = &code.interface;
    let name = name(&interface.name);
    writeln!(out)?;
    interface.symbols.iter().try_for_each(|symbol| declare_reference(out, symbol))?;
    declare(out, &name, interface.linkage, interface.visibility)?;
    writeln!(out, "\t.p2align {}\n\t.type {name},@function", alignment(interface).ilog2())?;
    let header = kernel_header(code);
    // This directive only sets the symbol's type, and takes no quoted name.
    if header.is_some() && name.is_identifier() {
        writeln!(out, "\t.amdgpu_hsa_kernel {name}")?;
    }
    writeln!(out, "{name}:")?;
    header.iter().try_for_each(|header| bytes(out, header))?;
    instructions(out, index, code)?;
    writeln!(out, ".Lend{index}:\n\t.size {name}, .Lend{index}-{name}")
}

fn instructions(out: &mut Formatter, function: usize, code: &Code) -> fmt::Result {
    let mut is_target = vec![false; code.blocks.len()];
    for target in code.blocks.iter().flat_map(|block| &block.insts).filter_map(|inst| inst.target) {
        is_target[target] = true;
    }
    let target = code.interface.target;
    for (index, block) in code.blocks.iter().enumerate() {
        if is_target[index] {
            writeln!(out, ".LBB{function}_{index}:")?;
        }
        for inst in &block.insts {
            let mut line = |reference: Option<&dyn Display>| {
                writeln!(out, "\t{}", Text { instruction: &inst.instruction, target, reference })
            };
            match (inst.target, symbol_of(inst, &code.interface)) {
                (Some(block), _) => line(Some(&format_args!(".LBB{function}_{}", block.0)))?,
                (_, Some((symbol, _))) => {
                    line(Some(&Name { text: &symbol.name, is_operand: true }))?
                }
                _ => line(None)?,
            }
        }
    }
    Ok(())
}

fn kernel_descriptor(out: &mut Formatter, resources: &Resources, kernel: &Kernel) -> fmt::Result {
    use SystemValue::*;
    let (interface, settings) = (resources.interface, &resources.interface.settings);
    let enables = |value| u32::from(resources.enables(value));
    let fields = [
        ("group_segment_fixed_size", interface.lds.bytes),
        ("private_segment_fixed_size", interface.scratch_bytes),
        ("kernarg_size", kernel.segment_bytes),
        ("user_sgpr_count", interface.user_sgprs()),
        ("user_sgpr_private_segment_buffer", enables(ScratchDescriptor)),
        ("user_sgpr_dispatch_ptr", enables(DispatchPointer)),
        ("user_sgpr_queue_ptr", enables(QueuePointer)),
        ("user_sgpr_kernarg_segment_ptr", enables(ArgumentPointer)),
        ("user_sgpr_dispatch_id", enables(DispatchId)),
        ("user_sgpr_flat_scratch_init", enables(FlatScratchInit)),
        ("system_sgpr_private_segment_wavefront_offset", enables(ScratchOffset)),
        ("system_sgpr_workgroup_id_x", enables(WorkGroupX)),
        ("system_sgpr_workgroup_id_y", enables(WorkGroupY)),
        ("system_sgpr_workgroup_id_z", enables(WorkGroupZ)),
        ("system_vgpr_workitem_id", resources.extra_work_item_ids()),
        ("next_free_vgpr", resources.vgprs),
        ("next_free_sgpr", resources.numbered_sgprs),
        ("reserve_vcc", resources.code.usage.vcc.into()),
        ("reserve_flat_scratch", interface.uses_flat_scratch.into()),
        ("float_denorm_mode_32", settings.denormals32 as u32),
        ("float_denorm_mode_16_64", settings.denormals16_64 as u32),
        ("dx10_clamp", settings.dx10_clamp.into()),
        ("ieee_mode", settings.ieee.into()),
    ];
    writeln!(out, "\t.amdhsa_kernel {}", name(&interface.name))?;
    fields.iter().try_for_each(|(field, value)| writeln!(out, "\t\t.amdhsa_{field} {value}"))?;
    writeln!(out, "\t.end_amdhsa_kernel")
}

/// For a name that needs escapes, which `.amdhsa_kernel` does not read.
fn descriptor_as_data(out: &mut Formatter, resources: &Resources, kernel: &Kernel) -> fmt::Result {
    let (interface, descriptor) = (resources.interface, resources.kernel_descriptor(kernel));
    let text = format!("{}.kd", interface.name);
    let (code, symbol) = (name(&interface.name), name(&text));
    declare(out, &symbol, interface.linkage, interface.visibility)?;
    if interface.visibility == Visibility::Default {
        declare(out, &code, interface.linkage, Visibility::Protected)?;
    }
    writeln!(out, "\t.type {symbol},@object\n{symbol}:")?;
    let (before, rest) = descriptor.split_at(ENTRY_FIELD as usize);
    bytes(out, before)?;
    writeln!(out, "\t.quad {code}@rel64-{symbol}")?;
    bytes(out, &rest[size_of::<u64>()..])?;
    writeln!(out, "\t.size {symbol}, {}", descriptor.len())
}

fn variable(out: &mut Formatter, object: &DataObject) -> fmt::Result {
    let (section, symbol) = (DataSection::of(object), name(&object.symbol.name));
    let flags = if section.is_writable { "aw" } else { "a" };
    let kind = if section.is_zeros { "nobits" } else { "progbits" };
    writeln!(out, "\n\t.section \"{}\",\"{flags}\",@{kind}", section.name)?;
    declare(out, &symbol, object.symbol.linkage, object.symbol.visibility)?;
    writeln!(out, "\t.p2align {}\n\t.type {symbol},@object\n{symbol}:", object.alignment.ilog2())?;
    let mut written = 0;
    for relocation in &object.relocations {
        bytes(out, &object.bytes[written..relocation.offset as usize])?;
        declare_reference(out, &relocation.symbol)?;
        let directive = if relocation.bytes == 8 { "quad" } else { "long" };
        writeln!(out, "\t.{directive} {}{:+}", name(&relocation.symbol.name), relocation.addend)?;
        written = relocation.offset as usize + relocation.bytes as usize;
    }
    bytes(out, &object.bytes[written..])?;
    if object.bytes.is_empty() {
        writeln!(out, "\t.zero {}", object.size)?;
    }
    writeln!(out, "\t.size {symbol}, {}", object.size)
}

fn bytes(out: &mut Formatter, bytes: &[u8]) -> fmt::Result {
    let mut lines = bytes.chunks(BYTES_IN_A_LINE);
    lines.try_for_each(|line| writeln!(out, "\t.byte {}", line.iter().format(",")))
}
