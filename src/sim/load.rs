//! The loader: places an object's sections in memory and applies its relocations.

use object::elf::SHF_ALLOC;
use object::read::elf::{ElfFile64, ElfSymbol64, Sym};
use object::{
    LittleEndian, Object, ObjectKind, ObjectSection, ObjectSymbol, Relocation, RelocationFlags,
    RelocationTarget, SectionFlags,
};
use rustc_hash::FxHashMap;

use super::wave::scratch;
use super::world::{Memory, differing_bytes, layout};

/// The most bytes that an object may occupy once loaded.
const MAX_BYTES: u64 = 1 << 28;
const OFFSET_TABLE: u64 = layout::CODE + 2 * MAX_BYTES;
/// The buffer from which the symbols that the object does not define are numbered.
const FIRST_EXTERNAL: usize = 96;
/// The section index of a variable that the loader places in LDS.
const LDS_SECTION: u16 = 0xff00;

type File<'a> = ElfFile64<'a, LittleEndian>;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Unreadable(#[from] crate::emit::ReadError),
    #[error("the object is damaged: {0}")]
    Damaged(#[from] object::Error),
    #[error("the object's sections take more than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the object has a relocation of the unknown type {0}")]
    UnknownRelocation(u32),
    #[error("the object has a relocation outside its sections")]
    StrayRelocation,
}

#[derive(Debug)]
struct Section {
    index: usize,
    address: u64,
    bytes: Vec<u8>,
}

/// An object as it lies in memory.
#[derive(Debug, Default)]
pub struct Image {
    sections: Vec<Section>,
    symbols: FxHashMap<String, u64>,
    offset_table: Vec<u64>,
    /// The end of the LDS variables that the loader placed.
    pub lds_end: u32,
}

impl Image {
    /// Variables that the object leaves to the loader go into LDS from `lds_start` up.
    pub fn load(bytes: &[u8], lds_start: u32) -> Result<Self, LoadError> {
        let file = File::parse(bytes)?;
        let mut image = Self::default();
        image.place_sections(&file)?;
        let symbols = image.place_symbols(&file, file.symbols(), lds_start);
        for section in file.sections() {
            let Some(start) = image.section_address(section.index().0) else { continue };
            if file.kind() == ObjectKind::Relocatable {
                for (offset, relocation) in section.relocations() {
                    image.relocate(start.wrapping_add(offset), &relocation, &symbols)?;
                }
            }
        }
        let symbols = image.place_symbols(&file, file.dynamic_symbols(), lds_start);
        for (offset, relocation) in file.dynamic_relocations().into_iter().flatten() {
            image.relocate(layout::CODE.wrapping_add(offset), &relocation, &symbols)?;
        }
        Ok(image)
    }

    /// The address of a symbol in global memory, or of a variable that the loader placed in LDS.
    pub fn symbol_address(&self, name: &str) -> Option<u64> {
        self.symbols.get(name).copied()
    }

    pub fn section_address(&self, index: usize) -> Option<u64> {
        self.sections.iter().find(|section| section.index == index).map(|section| section.address)
    }

    /// The bytes from `address` to the end of its section.
    pub fn bytes_at(&self, address: u64) -> Option<&[u8]> {
        let (index, offset) = self.find(address)?;
        Some(&self.sections[index].bytes[offset..])
    }

    pub fn map_into(&self, global: &mut Memory) {
        for section in &self.sections {
            global.map(section.address, section.bytes.clone());
        }
        global.map(
            OFFSET_TABLE,
            self.offset_table.iter().flat_map(|entry| entry.to_le_bytes()).collect(),
        );
    }

    /// The address and the first value of each byte that `global` no longer holds as it was mapped.
    pub fn changes(&self, global: &Memory) -> impl Iterator<Item = (u64, u8)> {
        self.sections.iter().flat_map(|section| {
            let now = global.region(section.address).unwrap_or_default();
            let offsets = differing_bytes(&section.bytes, now);
            offsets.map(|offset| (section.address + offset as u64, section.bytes[offset]))
        })
    }

    fn find(&self, address: u64) -> Option<(usize, usize)> {
        self.sections.iter().enumerate().find_map(|(index, section)| {
            let offset = usize::try_from(address.checked_sub(section.address)?).ok()?;
            (offset < section.bytes.len()).then_some((index, offset))
        })
    }

    fn place_sections(&mut self, file: &File) -> Result<(), LoadError> {
        let mut end = 0u64;
        for section in file.sections() {
            let SectionFlags::Elf { sh_flags, .. } = section.flags() else { continue };
            if !sh_flags.contains(SHF_ALLOC) {
                continue;
            }
            let offset = match file.kind() {
                ObjectKind::Relocatable => {
                    (end + 1).next_multiple_of(section.align().clamp(4096, MAX_BYTES))
                }
                _ => section.address(),
            };
            end = offset.saturating_add(section.size());
            if end > MAX_BYTES {
                return Err(LoadError::TooLarge);
            }
            let mut bytes = section.data()?.to_vec();
            bytes.resize(section.size() as usize, 0);
            // An aligned load may be widened up to its alignment.
            if file.kind() == ObjectKind::Relocatable {
                bytes
                    .resize(bytes.len().next_multiple_of(section.align().clamp(4, 64) as usize), 0);
            }
            if !bytes.is_empty() || file.kind() == ObjectKind::Relocatable {
                self.sections.push(Section {
                    index: section.index().0,
                    address: layout::CODE + offset,
                    bytes,
                });
            }
        }
        Ok(())
    }

    /// Gives the value of each symbol, by its index.
    fn place_symbols<'a>(
        &mut self,
        file: &File,
        symbols: impl Iterator<Item = ElfSymbol64<'a, 'a, LittleEndian>>,
        lds_start: u32,
    ) -> FxHashMap<usize, u64> {
        let mut values = FxHashMap::default();
        for symbol in symbols {
            let name = symbol.name().unwrap_or_default();
            let is_lds = symbol.elf_symbol().st_shndx(LittleEndian).0 == LDS_SECTION;
            let section = symbol.section_index().filter(|_| !is_lds);
            let value = match (section.and_then(|index| self.section_address(index.0)), name) {
                (Some(start), _) if file.kind() == ObjectKind::Relocatable => {
                    start.wrapping_add(symbol.address())
                }
                (Some(_), _) => layout::CODE.wrapping_add(symbol.address()),
                (_, "SCRATCH_RSRC_DWORD0") => scratch::DESCRIPTOR[0].into(),
                (_, "SCRATCH_RSRC_DWORD1") => scratch::DESCRIPTOR[1].into(),
                _ if self.symbols.contains_key(name) => self.symbols[name],
                _ if is_lds => self.place_in_lds(lds_start, symbol.address(), symbol.size()),
                _ if symbol.is_undefined() => layout::buffer(FIRST_EXTERNAL + values.len()) + 0x100,
                _ => symbol.address(),
            };
            values.insert(symbol.index().0, value);
            self.symbols.insert(name.to_owned(), value);
        }
        values
    }

    /// A variable without a size reaches to the end of LDS.
    fn place_in_lds(&mut self, start: u32, alignment: u64, size: u64) -> u64 {
        let capacity = u64::from(crate::isa::Target::LDS_BYTES);
        let free = u64::from(self.lds_end.max(start)) % capacity;
        let address = free.next_multiple_of(alignment.clamp(1, capacity));
        self.lds_end =
            if size == 0 { capacity } else { address.saturating_add(size).min(capacity) } as u32;
        address
    }

    fn relocate(
        &mut self,
        place: u64,
        relocation: &Relocation,
        symbols: &FxHashMap<usize, u64>,
    ) -> Result<(), LoadError> {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return Ok(()) };
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => {
                *symbols.get(&index.0).ok_or(LoadError::StrayRelocation)?
            }
            _ => layout::CODE,
        };
        let (section, offset) = self.find(place).ok_or(LoadError::StrayRelocation)?;
        let mut addend = relocation.addend();
        if relocation.has_implicit_addend() {
            let stored = self.sections[section].bytes[offset..]
                .first_chunk()
                .ok_or(LoadError::StrayRelocation)?;
            addend = i32::from_le_bytes(*stored).into();
        }
        let target = if let 7..=9 = r_type.0 { self.table_entry(symbol) } else { symbol };
        let absolute = target.wrapping_add_signed(addend);
        let relative = absolute.wrapping_sub(place);
        let (value, bytes) = match r_type.0 {
            0 => return Ok(()),
            // ABS32_LO and ABS32, ABS32_HI, ABS64 and RELATIVE64.
            1 | 6 => (absolute, 4),
            2 => (absolute >> 32, 4),
            3 | 13 => (absolute, 8),
            // REL32 and the low halves of GOTPCREL and REL32, their high halves, REL64.
            4 | 7 | 8 | 10 => (relative, 4),
            9 | 11 => (relative >> 32, 4),
            5 => (relative, 8),
            other => return Err(LoadError::UnknownRelocation(other)),
        };
        let field = self.sections[section].bytes[offset..]
            .get_mut(..bytes)
            .ok_or(LoadError::StrayRelocation)?;
        field.copy_from_slice(&value.to_le_bytes()[..bytes]);
        Ok(())
    }

    fn table_entry(&mut self, address: u64) -> u64 {
        let index =
            self.offset_table.iter().position(|&entry| entry == address).unwrap_or_else(|| {
                self.offset_table.push(address);
                self.offset_table.len() - 1
            });
        OFFSET_TABLE + 8 * index as u64
    }
}
