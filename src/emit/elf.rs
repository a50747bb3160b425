//! A unit as a relocatable ELF object.

use object::build::elf::{self as build, Builder, SectionData, SectionId, SymbolId};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;

use super::metadata::Note;
use super::registers::*;
use super::resources::Resources;
use super::sections::DataSection;
use super::unit::{Encoded, alignment};
use super::{EmitError, Unit};
use crate::abi::{DataObject, Symbol};
use crate::ir::{Linkage, Visibility};
use crate::isa::{Feature, Os, Relocation, Target};
use crate::machine::Code;

const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_REL64: u32 = 5;
const R_AMDGPU_ABS32: u32 = 6;
/// Where a kernel descriptor holds the distance from itself to the code.
pub(super) const ENTRY_FIELD: u64 = 16;

fn relocation_type(relocation: Relocation) -> u32 {
    match relocation {
        Relocation::Abs32Lo => 1,
        Relocation::Abs32Hi => 2,
        Relocation::GotPcRel32Lo => 8,
        Relocation::GotPcRel32Hi => 9,
        Relocation::Rel32Lo => 10,
        Relocation::Rel32Hi => 11,
    }
}

struct Reference {
    offset: u64,
    symbol: Symbol,
    kind: u32,
    addend: i64,
}

/// A section that is being filled.
struct Section {
    id: SectionId,
    bytes: Vec<u8>,
    /// More than the bytes, in a section of zeros.
    size: u64,
    references: Vec<Reference>,
    symbol: Option<SymbolId>,
}

struct Writer<'a> {
    builder: Builder<'a>,
    sections: Vec<(&'a str, Section)>,
    /// With the index of its section, if it is defined.
    symbols: FxHashMap<String, (SymbolId, Option<usize>)>,
    /// HSA's relocations hold their addends. The others leave them in the section.
    has_addends: bool,
}

pub fn write(unit: &Unit, encoded: Encoded) -> Result<Vec<u8>, EmitError> {
    let mut writer = Writer::new(unit);
    writer.add_code(unit, encoded);
    if unit.target.os == Os::Hsa {
        unit.functions.iter().for_each(|code| writer.add_kernel_descriptor(code));
    }
    unit.data.iter().for_each(|object| writer.add_variable(object));
    if unit.has_config_section() {
        let records = unit.functions.iter().flat_map(|code| Resources::of(code).config_record());
        let bytes = little_endian(records);
        let section = writer.section(CONFIG_SECTION, elf::SHT_PROGBITS, elf::SectionFlags(0));
        writer.append(section, &bytes, bytes.len() as u64, 4);
    }
    match unit.note() {
        Some(Note::Tree(tree)) => {
            let contents = rmp_serde::to_vec(&tree).map_err(container_error)?;
            writer.add_note(NOTE_OWNER, NT_AMDGPU_METADATA, &contents);
        }
        Some(Note::Pairs(pairs)) => {
            let contents = little_endian(pairs.into_iter().map(<[u32; 2]>::from));
            writer.add_note(PAIRS_NOTE_OWNER, NT_AMD_PAL_METADATA, &contents);
        }
        None => {}
    }
    writer.finish()
}

fn little_endian(pairs: impl Iterator<Item = [u32; 2]>) -> Vec<u8> {
    pairs.flatten().flat_map(u32::to_le_bytes).collect()
}

fn container_error(error: impl ToString) -> EmitError {
    EmitError::Container(error.to_string())
}

fn header_flags(target: Target) -> u32 {
    let features = match target.os {
        Os::Hsa => (target.xnack as u32) | (target.sram_ecc as u32) << 2,
        _ => u32::from(target.has(Feature::Xnack)) | u32::from(target.has(Feature::SramEcc)) << 1,
    };
    u32::from(target.processor.elf_machine()) | features << 8
}

impl<'a> Writer<'a> {
    fn new(unit: &Unit) -> Self {
        let is_hsa = unit.target.os == Os::Hsa;
        let mut builder = Builder::new(Endianness::Little, true);
        builder.header.e_type = elf::ET_REL;
        builder.header.e_machine = elf::EM_AMDGPU;
        builder.header.os_abi = elf::OsAbi(unit.target.os.elf_abi());
        builder.header.abi_version = unit.code_object_version().map_or(0, |version| version - 2);
        builder.header.e_flags = elf::FileFlags(header_flags(unit.target));
        Self { builder, sections: Vec::new(), symbols: FxHashMap::default(), has_addends: is_hsa }
    }

    /// The index of the section with this name, which is added if it is new.
    fn section(
        &mut self,
        name: &'a str,
        kind: elf::SectionType,
        flags: elf::SectionFlags,
    ) -> usize {
        self.sections.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
            let header = self.builder.sections.add();
            (header.name, header.sh_type, header.sh_flags) = (name.into(), kind, flags);
            let (id, bytes, references) = (header.id(), Vec::new(), Vec::new());
            self.sections.push((name, Section { id, bytes, size: 0, references, symbol: None }));
            self.sections.len() - 1
        })
    }

    fn data_section(&mut self, section: DataSection<'a>) -> usize {
        let kind = if section.is_zeros { elf::SHT_NOBITS } else { elf::SHT_PROGBITS };
        let flags =
            if section.is_writable { elf::SHF_ALLOC | elf::SHF_WRITE } else { elf::SHF_ALLOC };
        self.section(section.name, kind, flags)
    }

    /// Adds `bytes` and zeros up to `size`, and returns their offset.
    fn append(&mut self, index: usize, bytes: &[u8], size: u64, alignment: u64) -> u64 {
        let section = &mut self.sections[index].1;
        let header = self.builder.sections.get_mut(section.id);
        header.sh_addralign = header.sh_addralign.max(alignment);
        let offset = section.size.next_multiple_of(alignment);
        section.size = offset + size;
        if header.sh_type != elf::SHT_NOBITS {
            section.bytes.resize(section.size as usize, 0);
            section.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        offset
    }

    fn declare(&mut self, symbol: &Symbol, kind: elf::SymbolType) -> &mut build::Symbol<'a> {
        let binding = match symbol.linkage {
            Linkage::Private | Linkage::Internal if kind != elf::STT_NOTYPE => elf::STB_LOCAL,
            Linkage::Weak | Linkage::WeakOdr | Linkage::ExternWeak => elf::STB_WEAK,
            _ => elf::STB_GLOBAL,
        };
        let entry = self.builder.symbols.add();
        entry.name = symbol.name.clone().into_bytes().into();
        entry.set_st_info(binding, kind);
        entry.st_other = entry.st_other.with_visibility(match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        });
        entry
    }

    fn define(
        &mut self,
        symbol: &Symbol,
        kind: elf::SymbolType,
        section: usize,
        (offset, size): (u64, u64),
    ) {
        let section_id = self.sections[section].1.id;
        let entry = self.declare(symbol, kind);
        (entry.section, entry.st_value, entry.st_size) = (Some(section_id), offset, size);
        let id = entry.id();
        self.symbols.insert(symbol.name.clone(), (id, Some(section)));
    }

    fn add_code(&mut self, unit: &Unit, encoded: Encoded) {
        let text = self.section(".text", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR);
        let widest = unit.functions.iter().map(|code| alignment(&code.interface)).max();
        self.append(text, &encoded.bytes, encoded.bytes.len() as u64, widest.unwrap_or(4) as u64);
        for (code, range) in unit.functions.iter().zip(encoded.ranges) {
            let mut symbol = function_symbol(code);
            let kind = match (code.interface.kernel.is_some(), unit.target.os) {
                (true, Os::Mesa) => elf::SymbolType(STT_AMDGPU_HSA_KERNEL),
                // Its descriptor must reach it without a relocation at load time.
                (true, Os::Hsa) if symbol.visibility == Visibility::Default => {
                    symbol.visibility = Visibility::Protected;
                    elf::STT_FUNC
                }
                _ => elf::STT_FUNC,
            };
            self.define(&symbol, kind, text, (range.start as u64, range.len() as u64));
        }
        let references =
            encoded.references.into_iter().map(|(offset, symbol, literal)| Reference {
                offset: offset as u64,
                symbol: symbol.clone(),
                kind: relocation_type(literal.relocation),
                addend: literal.addend.into(),
            });
        self.sections[text].1.references.extend(references);
    }

    fn add_kernel_descriptor(&mut self, code: &Code) {
        let Some(kernel) = &code.interface.kernel else { return };
        let (section, size) = (self.data_section(DataSection::CONSTANTS), DESCRIPTOR_BYTES as u64);
        let offset =
            self.append(section, &Resources::of(code).kernel_descriptor(kernel), size, size);
        let symbol = function_symbol(code);
        let descriptor = Symbol { name: format!("{}.kd", symbol.name), ..symbol };
        let (field, addend) = (offset + ENTRY_FIELD, ENTRY_FIELD as i64);
        let entry = Reference { offset: field, symbol, kind: R_AMDGPU_REL64, addend };
        self.sections[section].1.references.push(entry);
        self.define(&descriptor, elf::STT_OBJECT, section, (offset, size));
    }

    fn add_variable(&mut self, object: &'a DataObject) {
        let section = self.data_section(DataSection::of(object));
        let offset = self.append(section, &object.bytes, object.size, object.alignment.into());
        let references = object.relocations.iter().map(|relocation| Reference {
            offset: offset + relocation.offset,
            symbol: relocation.symbol.clone(),
            kind: if relocation.bytes == 8 { R_AMDGPU_ABS64 } else { R_AMDGPU_ABS32 },
            addend: relocation.addend,
        });
        self.sections[section].1.references.extend(references);
        self.define(&object.symbol, elf::STT_OBJECT, section, (offset, object.size));
    }

    fn add_note(&mut self, owner: &[u8], kind: u32, contents: &[u8]) {
        let flags = if self.has_addends { elf::SHF_ALLOC } else { elf::SectionFlags(0) };
        let section = self.section(".note", elf::SHT_NOTE, flags);
        let header = [owner.len() as u32 + 1, contents.len() as u32, kind];
        for part in [header.map(u32::to_le_bytes).as_flattened(), owner, contents] {
            self.append(section, part, part.len().next_multiple_of(4) as u64, 4);
        }
    }

    /// As assemblers do, this refers to a local symbol through its section.
    fn resolve(&mut self, reference: &Reference) -> (SymbolId, i64) {
        let name = &reference.symbol.name;
        let Some(&(id, home)) = self.symbols.get(name) else {
            let id = self.declare(&reference.symbol, elf::STT_NOTYPE).id();
            self.symbols.insert(name.clone(), (id, None));
            return (id, reference.addend);
        };
        let entry = self.builder.symbols.get(id);
        let (is_local, offset) = (entry.st_info.st_bind() == elf::STB_LOCAL, entry.st_value as i64);
        let Some(home) = home.filter(|_| is_local && !self.has_addends) else {
            return (id, reference.addend);
        };
        let section = &mut self.sections[home].1;
        let id = section.symbol.get_or_insert_with(|| {
            let entry = self.builder.symbols.add();
            entry.set_st_info(elf::STB_LOCAL, elf::STT_SECTION);
            entry.section = Some(section.id);
            entry.id()
        });
        (*id, offset.wrapping_add(reference.addend))
    }

    fn add_relocations(&mut self, index: usize, symbol_table: SectionId) {
        let mut relocations = Vec::new();
        for reference in std::mem::take(&mut self.sections[index].1.references) {
            let (symbol, mut r_addend) = self.resolve(&reference);
            if !self.has_addends {
                let width = if reference.kind == R_AMDGPU_ABS64 { 8 } else { 4 };
                let field = &mut self.sections[index].1.bytes[reference.offset as usize..][..width];
                field.copy_from_slice(&std::mem::take(&mut r_addend).to_le_bytes()[..width]);
            }
            let (r_offset, r_type) = (reference.offset, elf::RelocationType(reference.kind));
            relocations.push(build::Relocation {
                r_offset,
                symbol: Some(symbol),
                r_type,
                r_addend,
            });
        }
        if !relocations.is_empty() {
            let (name, section) = &self.sections[index];
            let (prefix, kind, entry_size) = match self.has_addends {
                true => (".rela", elf::SHT_RELA, size_of::<elf::Rela64<Endianness>>()),
                false => (".rel", elf::SHT_REL, size_of::<elf::Rel64<Endianness>>()),
            };
            let header = self.builder.sections.add();
            header.sh_entsize = entry_size as u64;
            header.name = format!("{prefix}{name}").into_bytes().into();
            (header.sh_type, header.sh_flags, header.sh_addralign) = (kind, elf::SHF_INFO_LINK, 8);
            (header.sh_link_section, header.sh_info_section) =
                (Some(symbol_table), Some(section.id));
            header.data = SectionData::Relocation(relocations);
        }
    }

    fn finish(mut self) -> Result<Vec<u8>, EmitError> {
        let [symbol_table, ..] = [
            (".symtab", elf::SHT_SYMTAB, SectionData::Symbol, 8),
            (".strtab", elf::SHT_STRTAB, SectionData::String, 1),
            (".shstrtab", elf::SHT_STRTAB, SectionData::SectionString, 1),
        ]
        .map(|(name, kind, data, alignment)| {
            let header = self.builder.sections.add();
            (header.name, header.sh_type) = (name.into(), kind);
            (header.data, header.sh_addralign) = (data, alignment);
            header.id()
        });
        (0..self.sections.len()).for_each(|index| self.add_relocations(index, symbol_table));
        for (_, section) in self.sections {
            let header = self.builder.sections.get_mut(section.id);
            header.data = match header.sh_type {
                elf::SHT_NOBITS => SectionData::UninitializedData(section.size),
                elf::SHT_NOTE => SectionData::Note(section.bytes.into()),
                _ => SectionData::Data(section.bytes.into()),
            };
        }
        let mut bytes = Vec::new();
        self.builder.write(&mut bytes).map_err(container_error)?;
        Ok(bytes)
    }
}

fn function_symbol(code: &Code) -> Symbol {
    let interface = &code.interface;
    let name = interface.name.clone();
    Symbol { name, linkage: interface.linkage, visibility: interface.visibility }
}
