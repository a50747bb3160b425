//! The notes from which HSA and PAL learn how to launch the code.

mod hsa;
mod pal;
mod tree;

use std::collections::BTreeMap;

use self::tree::Node;
use super::Unit;
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::isa::Os;

/// What a module has to tell the system that loads it, apart from its functions.
#[derive(Clone, Debug)]
pub enum Metadata {
    Hsa(hsa::CodeObject),
    Pal(pal::Pipeline),
    /// Mesa reads a section of registers, and no note.
    None,
}

pub enum Note<'a> {
    Tree(Node<'a>),
    /// PAL's older form: registers and their values.
    Pairs(BTreeMap<u32, u32>),
}

impl Metadata {
    pub fn of(module: &Module, os: Os) -> Result<Self, Diagnostic> {
        match os {
            Os::Hsa => hsa::CodeObject::of(module).map(Self::Hsa),
            Os::Pal => pal::Pipeline::of(module).map(Self::Pal),
            Os::Mesa | Os::None => Ok(Self::None),
        }
    }
}

impl<'a> Unit<'a> {
    pub(super) fn note(&self) -> Option<Note<'a>> {
        match self.metadata {
            Metadata::Hsa(object) => Some(Note::Tree(object.note(self))),
            Metadata::Pal(pipeline) => pipeline.note(self),
            Metadata::None => None,
        }
    }

    /// Whether Mesa's section is written. A PAL object has it too when its note falls short.
    pub(super) fn has_config_section(&self) -> bool {
        match self.metadata {
            Metadata::Hsa(_) => false,
            Metadata::Pal(pipeline) => !pipeline.describes(self),
            Metadata::None => true,
        }
    }

    /// Only HSA objects have one.
    pub(super) fn code_object_version(&self) -> Option<u8> {
        if let Metadata::Hsa(object) = self.metadata { Some(object.version) } else { None }
    }
}
