//! What goes into one output file, and the bytes of its functions.

use rustc_hash::FxHashSet;

use super::registers::KERNEL_HEADER_BYTES;
use super::resources::Resources;
use super::{assembly, elf, encode, instruction_text};
use crate::abi::{DataObject, Interface, Symbol};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Module;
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
    #[error("raw code cannot hold the address of `{0}`; write an object with `--emit obj`")]
    NeedsRelocation(String),
    /// A kernel's descriptor needs this name, or an assembler gives it a meaning.
    #[error("the name `{0}` is reserved in this kind of output")]
    ReservedName(String),
    /// The file would be too large.
    #[error("the module's variables, with their alignment, take more than {} MiB", MAX_DATA_BYTES >> 20)]
    TooMuchData,
    /// An instruction and its function. This is a fault in eggcn.
    #[error("internal error: `{0}` in `{1}` has no encoding")]
    Unencodable(String, String),
    /// The ELF or MessagePack writer refused, for this reason.
    #[error("the object cannot be written: {0}")]
    Container(String),
}

/// The compiled functions and the variables of one module.
#[derive(Clone, Debug)]
pub struct Unit<'a> {
    pub target: Target,
    pub functions: Vec<&'a Code>,
    pub data: &'a [DataObject],
    /// 5 or 6. Only HSA objects have one.
    pub code_object_version: u8,
}

/// The version that the module's flags ask for; otherwise 6.
pub fn code_object_version(module: &Module) -> Result<u8, Diagnostic> {
    let names = ["amdhsa_code_object_version", "amdgpu_code_object_version"];
    let asked = names.into_iter().find_map(|name| module.metadata_bits(module.flag(name)?));
    match asked {
        Some(500) => Ok(5),
        Some(600 | 0) | None => Ok(6),
        Some(other) => {
            let message = format!("code object version {} is not supported", other / 100);
            Err(Diagnostic::new(Span::default(), message)
                .with_help("make the IR with `-mcode-object-version=5` or 6"))
        }
    }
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
                Err(EmitError::NeedsRelocation(symbol.name.escape_debug().to_string()))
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
            self.data.iter().partition(|object| DataSection::of(object) == DataSection::Zeros);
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
        let is_reserved = |name: &&String| {
            name.strip_suffix(".kd").is_some_and(|kernel| kernels.contains(kernel))
                || output == Output::Assembly && assembly::is_reserved(name)
        };
        let variables = self.data.iter().map(|object| &object.symbol.name);
        match interfaces().map(|interface| &interface.name).chain(variables).find(is_reserved) {
            Some(name) => Err(EmitError::ReservedName(name.escape_debug().to_string())),
            None => Ok(()),
        }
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
            EmitError::Unencodable(text, interface.name.escape_debug().to_string())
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
    if interface.convention.is_entry() { 256 } else { 4 }
}

/// What precedes the code of a kernel for Mesa.
pub(super) fn kernel_header(code: &Code) -> Option<[u8; KERNEL_HEADER_BYTES]> {
    let kernel = code.interface.kernel.as_ref().filter(|_| code.interface.target.os == Os::Mesa)?;
    Some(Resources::of(code).kernel_header(kernel))
}

/// Where a variable goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DataSection {
    Constants,
    /// Constant once the loader has filled in its addresses.
    RelocatedConstants,
    Variables,
    Zeros,
}

impl DataSection {
    pub fn of(object: &DataObject) -> Self {
        match (object.is_constant, object.relocations.is_empty()) {
            (true, true) => Self::Constants,
            (true, false) => Self::RelocatedConstants,
            (false, _) if object.bytes.is_empty() => Self::Zeros,
            (false, _) => Self::Variables,
        }
    }

    pub fn name(self) -> &'static str {
        [".rodata", ".data.rel.ro", ".data", ".bss"][self as usize]
    }
}
