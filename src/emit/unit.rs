//! What goes into one output file, and the bytes of its functions.

use rustc_hash::FxHashSet;

use super::registers::KERNEL_HEADER_BYTES;
use super::resources::Resources;
use super::sections::{DataSection, OWN_SECTIONS};
use super::{Metadata, assembly, elf, encode, instruction_text};
use crate::abi::{DataObject, Interface, Symbol, data_objects};
use crate::diagnostic::Diagnostic;
use crate::ir::{Linkage, Module};
use crate::isa::{Operand, Os, Setting, SymbolLiteral, Target};
use crate::machine::{Code, CodeInst};

/// `s_nop 0`, which fills the gaps between functions.
const PADDING: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();

/// The most bytes of variables that a file stores.
const MAX_DATA_BYTES: u64 = 1 << 30;

/// The kind of an output file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// Text that `llvm-mc` assembles.
    #[default]
    Assembly,
    /// A relocatable ELF object.
    Object,
    /// The code section alone.
    Raw,
}

/// Why compiled code could not be written.
#[derive(Debug, thiserror::Error)]
pub enum EmitError {
    /// Raw code would refer to this symbol.
    #[error("raw code cannot hold the address of `{}`; write an object with `--emit obj`", .0.escape_debug())]
    NeedsRelocation(String),
    /// A kernel's descriptor or a section needs this name, or an assembler gives it a meaning.
    #[error("the name `{}` is reserved in this kind of output", .0.escape_debug())]
    ReservedName(String),
    /// The file would be too large.
    #[error("the module's variables, with their alignment, take more than {} MiB", MAX_DATA_BYTES >> 20)]
    TooMuchData,
    /// An instruction and its function. This is a fault in eggcn.
    #[error("internal error: `{}` in `{}` has no encoding", .0, .1.escape_debug())]
    Unencodable(String, String),
    /// The ELF or MessagePack writer refused, for this reason.
    #[error("the object cannot be written: {0}")]
    Container(String),
}

impl EmitError {
    /// The error with its place in the text of `module`, if it has one.
    pub fn diagnose(&self, module: &Module) -> Diagnostic {
        let span = match self {
            Self::NeedsRelocation(name) | Self::ReservedName(name) | Self::Unencodable(_, name) => {
                module.span_of_symbol(name)
            }
            Self::TooMuchData => (data_objects(module).iter().flatten())
                .max_by_key(|it| it.size.max(it.alignment.into()))
                .and_then(|largest| module.span_of_symbol(&largest.symbol.name)),
            Self::Container(_) => None,
        };
        Diagnostic::new(span.unwrap_or_default(), self.to_string())
    }
}

/// The compiled functions and the variables of one module.
#[derive(Clone, Debug)]
pub struct Unit<'a> {
    pub target: Target,
    pub functions: Vec<&'a Code>,
    pub data: &'a [DataObject],
    pub metadata: &'a Metadata,
}

/// The code section.
#[derive(Default)]
pub(super) struct Encoded<'a> {
    pub bytes: Vec<u8>,
    /// Where each function lies.
    pub ranges: Vec<std::ops::Range<usize>>,
    /// The literals that a linker fills in, by their offsets.
    pub references: Vec<(usize, &'a Symbol, SymbolLiteral)>,
}

impl Unit<'_> {
    /// The contents of the output file.
    pub fn write(&self, output: Output) -> Result<Vec<u8>, EmitError> {
        self.check_size()?;
        self.check_names(output)?;
        let encoded = self.encode()?;
        match (output, encoded.references.first()) {
            (Output::Assembly, _) => Ok(assembly::Listing(self).to_string().into_bytes()),
            (Output::Object, _) => elf::write(self, encoded),
            (Output::Raw, None) => Ok(encoded.bytes),
            (Output::Raw, Some((_, symbol, _))) => {
                Err(EmitError::NeedsRelocation(symbol.name.clone()))
            }
        }
    }

    /// The name of the target in the notation of HSA, with the features that are set.
    pub(super) fn target_id(&self) -> String {
        let Target { processor, os, xnack, sram_ecc } = self.target;
        let triple = if os == Os::None { "amdgcn-unknown-unknown" } else { os.triple() };
        let mut id = format!("{triple}--{}", processor.name());
        for (name, setting) in [("sramecc", sram_ecc), ("xnack", xnack)] {
            match setting {
                Setting::On => id.extend([":", name, "+"]),
                Setting::Off => id.extend([":", name, "-"]),
                Setting::Any | Setting::Unsupported => {}
            }
        }
        id
    }

    fn check_size(&self) -> Result<(), EmitError> {
        let (zeros, stored): (Vec<_>, Vec<_>) =
            self.data.iter().partition(|object| DataSection::of(object).is_zeros);
        let fits = |objects: Vec<&DataObject>, limit| {
            let sizes = objects.into_iter().flat_map(|it| [it.size, it.alignment.into()]);
            sizes.fold(0, u64::saturating_add) <= limit
        };
        let all_fit = fits(stored, MAX_DATA_BYTES) && fits(zeros, i64::MAX as u64);
        if all_fit { Ok(()) } else { Err(EmitError::TooMuchData) }
    }

    fn check_names(&self, output: Output) -> Result<(), EmitError> {
        let interfaces = || self.functions.iter().map(|code| &code.interface);
        let kernels = interfaces().filter(|it| it.kernel.is_some() && self.target.os == Os::Hsa);
        let kernels: FxHashSet<_> = kernels.map(|interface| interface.name.as_str()).collect();
        let descriptor = self
            .defined_symbols()
            .map(|(name, _)| name)
            .find(|name| name.strip_suffix(".kd").is_some_and(|kernel| kernels.contains(kernel)));
        let mut sections = self.data.iter().filter_map(|object| object.section.as_deref());
        let reserved = descriptor
            .or_else(|| sections.find(|name| !DataSection::may_be_named(name)))
            .or_else(|| (output == Output::Assembly).then(|| self.reserved_in_assembly())?);
        match reserved {
            Some(name) => Err(EmitError::ReservedName(name.to_owned())),
            None => Ok(()),
        }
    }

    fn defined_symbols(&self) -> impl Iterator<Item = (&str, Linkage)> {
        let functions = self.functions.iter().map(|it| (&*it.interface.name, it.interface.linkage));
        functions.chain(self.data.iter().map(|it| (&*it.symbol.name, it.symbol.linkage)))
    }

    /// A symbol, defined or referred to, that an assembler would take for something else.
    fn reserved_in_assembly(&self) -> Option<&str> {
        let sections = self.data.iter().map(|object| DataSection::of(object).name);
        let sections: FxHashSet<_> =
            sections.chain(OWN_SECTIONS).chain(DataSection::USUAL.map(|it| it.name)).collect();
        let is_section = |name: &str| {
            let relocated = name.strip_prefix(".rela").or(name.strip_prefix(".rel"));
            sections.contains(name) || relocated.is_some_and(|it| sections.contains(it))
        };
        let in_code = self.functions.iter().flat_map(|code| &code.interface.symbols);
        let in_data = self.data.iter().flat_map(|it| &it.relocations).map(|it| &it.symbol);
        let references = in_code.chain(in_data).map(|it| (&*it.name, it.linkage));
        self.defined_symbols()
            .chain(references)
            .find(|&(name, linkage)| assembly::is_reserved(name, linkage) || is_section(name))
            .map(|(name, _)| name)
    }

    fn encode(&self) -> Result<Encoded<'_>, EmitError> {
        let mut encoded = Encoded::default();
        for code in &self.functions {
            while !encoded.bytes.len().is_multiple_of(alignment(&code.interface)) {
                encoded.bytes.extend(PADDING);
            }
            let start = encoded.bytes.len();
            encoded.bytes.extend(kernel_header(code).iter().flatten());
            encoded.add_function(code)?;
            encoded.ranges.push(start..encoded.bytes.len());
        }
        Ok(encoded)
    }
}

impl<'a> Encoded<'a> {
    fn add_function(&mut self, code: &'a Code) -> Result<(), EmitError> {
        let interface = &code.interface;
        let unencodable = |inst: &CodeInst| {
            let text = instruction_text(&inst.instruction, interface.target);
            EmitError::Unencodable(text, interface.name.clone())
        };
        let (mut starts, mut branches) = (Vec::with_capacity(code.blocks.len()), Vec::new());
        for block in &code.blocks {
            starts.push(self.bytes.len());
            for inst in &block.insts {
                let words =
                    encode(interface.target, &inst.instruction).ok_or_else(|| unencodable(inst))?;
                let offset = self.bytes.len();
                branches.extend(inst.target.map(|target| (offset, target, inst)));
                if let Some((symbol, literal)) = symbol_of(inst, interface) {
                    self.references.push((offset + 4, symbol, literal));
                }
                self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            }
        }
        for (offset, target, inst) in branches {
            let words = (starts[target] as isize - offset as isize) / 4 - 1;
            let distance = i16::try_from(words).map_err(|_| unencodable(inst))?;
            self.bytes[offset..offset + 2].copy_from_slice(&distance.to_le_bytes());
        }
        Ok(())
    }
}

pub(super) fn symbol_of<'a>(
    inst: &CodeInst,
    interface: &'a Interface,
) -> Option<(&'a Symbol, SymbolLiteral)> {
    inst.instruction.sources.iter().find_map(|source| match *source {
        Operand::Symbol(literal) => Some((&interface.symbols[literal.symbol as usize], literal)),
        _ => None,
    })
}

/// The hardware starts a program only at a multiple of 256 bytes.
pub(super) fn alignment(interface: &Interface) -> usize {
    interface.alignment.max(if interface.convention.is_entry() { 256 } else { 4 }) as usize
}

/// What precedes the code of a kernel for Mesa.
pub(super) fn kernel_header(code: &Code) -> Option<[u8; KERNEL_HEADER_BYTES]> {
    let kernel = code.interface.kernel.as_ref().filter(|_| code.interface.target.os == Os::Mesa)?;
    Some(Resources::of(code).kernel_header(kernel))
}
