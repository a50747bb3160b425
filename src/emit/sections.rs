//! The sections of an object, and which of them a variable goes to.

use super::registers::CONFIG_SECTION;
use crate::abi::DataObject;

/// Those that hold no variables.
pub const OWN_SECTIONS: [&str; 6] =
    [".text", ".note", CONFIG_SECTION, ".symtab", ".strtab", ".shstrtab"];

#[derive(Clone, Copy)]
pub struct DataSection<'a> {
    pub name: &'a str,
    pub is_writable: bool,
    /// The file holds only its size.
    pub is_zeros: bool,
}

impl<'a> DataSection<'a> {
    pub const CONSTANTS: Self = Self { name: ".rodata", is_writable: false, is_zeros: false };
    const VARIABLES: Self = Self { name: ".data", is_writable: true, is_zeros: false };
    /// Constant once the loader has filled in its addresses.
    const RELOCATED: Self = Self { name: ".data.rel.ro", ..Self::VARIABLES };
    const ZEROS: Self = Self { name: ".bss", is_zeros: true, ..Self::VARIABLES };
    pub const USUAL: [Self; 4] = [Self::CONSTANTS, Self::VARIABLES, Self::RELOCATED, Self::ZEROS];

    /// A variable that names one of the usual sections gets the one that suits it.
    pub fn of(object: &'a DataObject) -> Self {
        let is_own = |name: &&str| Self::USUAL.iter().all(|usual| usual.name != *name);
        match object.section.as_deref().filter(is_own) {
            Some(name) => Self { name, is_writable: !object.is_constant, is_zeros: false },
            None if object.is_constant && object.relocations.is_empty() => Self::CONSTANTS,
            None if object.is_constant => Self::RELOCATED,
            None if object.bytes.is_empty() => Self::ZEROS,
            None => Self::VARIABLES,
        }
    }

    /// An assembler takes no escapes in a section's name, and some names decide its kind.
    pub fn may_be_named(name: &str) -> bool {
        let special = [".tdata", ".tbss", ".debug_", ".rel.", ".rela."];
        !name.is_empty()
            && !special.iter().any(|prefix| name.starts_with(prefix))
            && !OWN_SECTIONS.contains(&name)
            && !name.contains(|it: char| it.is_control() || it == '"' || it == '\\')
    }
}
