//! The metadata that bears on code generation. Debug information is skipped.

use super::ConstantId;
use crate::index::index_type;

index_type! {
    /// An entry of [`Module::metadata`](super::Module::metadata). Nodes may form cycles.
    MetadataId
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Metadata {
    /// `null`, or debug information.
    #[default]
    Skipped,
    String(Box<[u8]>),
    Constant(ConstantId),
    Node(Box<[MetadataId]>),
}

bitflags::bitflags! {
    /// The kinds of metadata on an instruction that the reader keeps.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MetadataKinds: u32 {
        const FPMATH = 1;
        /// `!range`, or a `range` attribute on a call's result, as a node of two constants.
        const RANGE = 1 << 1;
        const INVARIANT_LOAD = 1 << 2;
        const NONTEMPORAL = 1 << 3;
        /// `!amdgpu.uniform`
        const UNIFORM = 1 << 4;
        /// `!amdgpu.noclobber`
        const NOCLOBBER = 1 << 5;
        const NO_FINE_GRAINED_MEMORY = 1 << 6;
        const NO_REMOTE_MEMORY = 1 << 7;
        const IGNORE_DENORMAL_MODE = 1 << 8;
        const MMRA = 1 << 9;
        const ALIAS_SCOPE = 1 << 10;
        const NOALIAS = 1 << 11;
        const NOALIAS_ADDRSPACE = 1 << 12;
        const TBAA = 1 << 13;
        const NOUNDEF = 1 << 14;
        const NONNULL = 1 << 15;
        const ALIGN = 1 << 16;
        const DEREFERENCEABLE = 1 << 17;
        /// `!llvm.loop`
        const LOOP = 1 << 18;
        const PROF = 1 << 19;
    }
}
