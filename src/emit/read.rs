//! The functions of any compiler's object, and what its metadata says about launching them.

use itertools::Itertools;
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian, Object as _, ObjectSection, ObjectSymbol, SectionIndex, elf};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::registers::*;
use crate::abi::Convention;
use crate::isa::{Os, Processor, Setting, Target};

type File<'a> = ElfFile64<'a, LittleEndian>;
type Registers = FxHashMap<u32, u32>;

/// Why an object could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It is another kind of file.
    #[error("not a 64-bit ELF object for AMD GPUs")]
    NotAmdgpu,
    /// With the processor's number.
    #[error("the object is for a processor ({0:#x} in e_flags) that is neither GFX8 nor GFX9")]
    OtherProcessor(u8),
    /// With the cause.
    #[error("the object is damaged: {0}")]
    Damaged(String),
}

impl From<object::Error> for ReadError {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// A relocatable or linked object.
#[derive(Debug)]
pub struct Object<'a> {
    pub target: Target,
    /// In the order of their sections and offsets.
    pub functions: Vec<Function<'a>>,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub name: String,
    /// The index of its section, and where in that its first instruction lies.
    pub section: usize,
    pub offset: u64,
    pub code: &'a [u8],
    /// Where several shaders of one stage share PAL's registers, only the stage's entry point has
    /// this, and LLVM has merged into it the registers of them all.
    pub config: Option<Config>,
}

/// How to launch a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub rsrc1: u32,
    pub rsrc2: u32,
    pub ps_input_ena: u32,
    pub ps_input_addr: u32,
    /// In each lane.
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
    /// A kernel descriptor's `kernel_code_properties`.
    pub properties: u32,
    pub kernarg_bytes: u32,
    pub arguments: Vec<ArgumentSlot>,
    /// Only some objects say.
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

/// A kernel argument in the metadata.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ArgumentSlot {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub value_kind: String,
}

#[derive(Default, Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<KernelNote>,
    #[serde(rename = "amdpal.pipelines", default)]
    pipelines: Vec<PipelineNote>,
}

#[derive(Deserialize)]
struct KernelNote {
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".args", default)]
    arguments: Vec<ArgumentSlot>,
    #[serde(rename = ".kernarg_segment_size", default)]
    kernarg_bytes: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    spilled_sgprs: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    spilled_vgprs: u32,
}

#[derive(Deserialize)]
struct PipelineNote {
    #[serde(rename = ".hardware_stages", default)]
    stages: FxHashMap<String, StageNote>,
    #[serde(rename = ".registers", default)]
    registers: Registers,
}

#[derive(Deserialize)]
struct StageNote {
    #[serde(rename = ".entry_point_symbol")]
    symbol: Option<String>,
    #[serde(rename = ".entry_point")]
    entry_point: Option<String>,
    #[serde(rename = ".scratch_memory_size", default)]
    scratch_bytes: u32,
    #[serde(rename = ".lds_size", default)]
    lds_bytes: u32,
}

/// Reads an object for HSA, PAL or Mesa.
pub fn read_object(bytes: &[u8]) -> Result<Object<'_>, ReadError> {
    if !bytes.starts_with(b"\x7fELF\x02\x01") {
        return Err(ReadError::NotAmdgpu);
    }
    let file = File::parse(bytes)?;
    let target = target_of(&file)?;
    let (mut functions, mut configs) = symbols_of(&file)?;
    let note = note_of(&file)?;
    for kernel in note.kernels {
        if let Some(config) = configs.get_mut(kernel.symbol.strip_suffix(".kd").unwrap_or("")) {
            config.arguments = kernel.arguments;
            config.kernarg_bytes = config.kernarg_bytes.max(kernel.kernarg_bytes);
            config.spilled_sgprs = kernel.spilled_sgprs;
            config.spilled_vgprs = kernel.spilled_vgprs;
        }
    }
    configs.extend(note.pipelines.iter().flat_map(pal_configs));
    let mut records = mesa_configs(&file)?.into_iter();
    let has_records = records.len() == functions.len();
    for function in &mut functions {
        let record = records.next().filter(|_| has_records);
        function.config = function.config.take().or(record).or(configs.remove(&function.name));
    }
    Ok(Object { target, functions })
}

fn target_of(file: &File) -> Result<Target, ReadError> {
    let header = file.elf_header();
    if header.e_machine(LittleEndian) != elf::EM_AMDGPU {
        return Err(ReadError::NotAmdgpu);
    }
    let flags = header.e_flags(LittleEndian).0;
    let processor =
        Processor::from_elf_machine(flags as u8).ok_or(ReadError::OtherProcessor(flags as u8))?;
    let mut systems = [Os::Hsa, Os::Pal, Os::Mesa].into_iter();
    let os = systems.find(|os| os.elf_abi() == header.e_ident.os_abi.0).unwrap_or(Os::None);
    let mut target = Target::new(processor, os);
    let has_settings = os == Os::Hsa && header.e_ident.abi_version >= 2;
    for (setting, index) in [(&mut target.xnack, 0), (&mut target.sram_ecc, 1)] {
        let number = if has_settings {
            flags >> (8 + 2 * index) & 3
        } else {
            2 - (flags >> (8 + index) & 1)
        };
        if *setting != Setting::Unsupported {
            *setting = [Setting::Off, Setting::Any, Setting::Off, Setting::On][number as usize];
        }
    }
    Ok(target)
}

/// The functions, and the kernel descriptors by their kernels' names.
fn symbols_of<'a>(
    file: &File<'a>,
) -> Result<(Vec<Function<'a>>, FxHashMap<String, Config>), ReadError> {
    let (mut functions, mut descriptors) = (Vec::new(), FxHashMap::default());
    let is_stripped = file.symbols().next().is_none();
    for symbol in if is_stripped { file.dynamic_symbols() } else { file.symbols() } {
        let Some(section) = symbol.section_index() else { continue };
        let name = String::from_utf8_lossy(symbol.name_bytes()?).into_owned();
        let contents = || contents_of(file, section, symbol.address(), symbol.size(), &name);
        let kind = symbol.elf_symbol().st_type();
        if kind == elf::STT_FUNC || kind.0 == STT_AMDGPU_HSA_KERNEL {
            let (offset, code) = contents()?;
            let header = code.first_chunk().filter(|_| kind != elf::STT_FUNC);
            let start = header.map_or(0, |_| KERNEL_HEADER_BYTES);
            let (offset, config) = (offset + start as u64, header.map(kernel_header));
            functions.push(Function {
                name,
                section: section.0,
                offset,
                code: &code[start..],
                config,
            });
        } else if let Some(kernel) = name.strip_suffix(".kd")
            && let Some(bytes) = contents()?.1.first_chunk()
        {
            descriptors.insert(kernel.to_owned(), kernel_descriptor(bytes));
        }
    }
    functions.sort_by_key(|function| (function.section, function.offset));
    Ok((functions, descriptors))
}

fn contents_of<'a>(
    file: &File<'a>,
    section: SectionIndex,
    address: u64,
    size: u64,
    name: &str,
) -> Result<(u64, &'a [u8]), ReadError> {
    let section = file.section_by_index(section)?;
    let outside =
        || ReadError::Damaged(format!("`{}` lies outside its section", name.escape_debug()));
    let bytes = section.data_range(address, size)?.ok_or_else(outside)?;
    Ok((address - section.address(), bytes))
}

fn word_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[offset + index]))
}

fn kernel_descriptor(bytes: &[u8; DESCRIPTOR_BYTES]) -> Config {
    Config {
        lds_bytes: word_at(bytes, 0),
        scratch_bytes: word_at(bytes, 4),
        kernarg_bytes: word_at(bytes, 8),
        rsrc1: word_at(bytes, 48),
        rsrc2: word_at(bytes, 52),
        properties: word_at(bytes, 56) & 0xffff,
        ..Config::default()
    }
}

fn kernel_header(bytes: &[u8; KERNEL_HEADER_BYTES]) -> Config {
    Config {
        rsrc1: word_at(bytes, 48),
        rsrc2: word_at(bytes, 52),
        properties: word_at(bytes, 56) & 0x7f,
        scratch_bytes: word_at(bytes, 60),
        lds_bytes: word_at(bytes, 64),
        kernarg_bytes: word_at(bytes, 72),
        ..Config::default()
    }
}

fn note_of(file: &File) -> Result<Note, ReadError> {
    let mut merged = Note::default();
    for section in file.sections() {
        let header = section.elf_section_header();
        for note in header.notes(LittleEndian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == NOTE_OWNER && note.n_type(LittleEndian).0 == NT_AMDGPU_METADATA {
                let Note { kernels, pipelines } = rmp_serde::from_slice(note.desc())
                    .map_err(|error| ReadError::Damaged(format!("in its metadata, {error}")))?;
                merged.kernels.extend(kernels);
                merged.pipelines.extend(pipelines);
            }
        }
    }
    Ok(merged)
}

fn config_from(registers: &Registers, stage: Stage) -> Config {
    let read = |number| registers.get(&number).copied().unwrap_or(0);
    let for_pixels = |number| if stage.convention == Convention::Pixel { read(number) } else { 0 };
    let rsrc2 = read(stage.rsrc1 + 1);
    let lds = stage.lds_field().map_or(0, |(start, width)| rsrc2 >> start & ((1 << width) - 1));
    let scratch = (read(SPI_TMPRING_SIZE) | read(COMPUTE_TMPRING_SIZE)) >> 12 & 0x1fff;
    Config {
        rsrc1: read(stage.rsrc1),
        // Mesa's drivers enable scratch memory themselves.
        rsrc2: rsrc2 | u32::from(scratch != 0),
        ps_input_ena: for_pixels(SPI_PS_INPUT_ENA),
        ps_input_addr: for_pixels(SPI_PS_INPUT_ADDR),
        scratch_bytes: scratch * SCRATCH_GRANULE,
        lds_bytes: lds * LDS_GRANULE,
        spilled_sgprs: read(SPILLED_SGPRS),
        spilled_vgprs: read(SPILLED_VGPRS),
        ..Config::default()
    }
}

fn pal_configs(pipeline: &PipelineNote) -> impl Iterator<Item = (String, Config)> {
    STAGES.into_iter().filter_map(|stage| {
        let note = pipeline.stages.get(&format!(".{}", stage.name))?;
        let mut config = config_from(&pipeline.registers, stage);
        config.scratch_bytes = note.scratch_bytes;
        config.lds_bytes = config.lds_bytes.max(note.lds_bytes);
        Some((note.symbol.as_ref().or(note.entry_point.as_ref())?.clone(), config))
    })
}

/// One for each function, in the order of the code.
fn mesa_configs(file: &File) -> Result<Vec<Config>, ReadError> {
    let Some(section) = file.section_by_name(CONFIG_SECTION) else { return Ok(Vec::new()) };
    let (pairs, _) = section.data()?.as_chunks::<8>();
    let pairs = pairs.iter().map(|pair| (word_at(pair, 0) / 4, word_at(pair, 4))).collect_vec();
    let records = pairs.split_inclusive(|&(register, _)| register == SPILLED_VGPRS).map(|record| {
        let registers: Registers = record.iter().copied().collect();
        let stage = STAGES.into_iter().find(|stage| registers.contains_key(&stage.rsrc1));
        config_from(&registers, stage.unwrap_or(STAGES[0]))
    });
    Ok(records.collect())
}
