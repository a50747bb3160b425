//! The operations that stay in order in a block: all that depend on memory, exec or other lanes.

use smallvec::SmallVec;

use super::{Memory, Value};
use crate::diagnostic::Span;
use crate::isa::{Modifiers, Opcode, Register};
use crate::semantics::Space;

#[derive(Clone, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    pub operands: SmallVec<[Value; 8]>,
    pub results: SmallVec<[Value; 4]>,
    pub memory: Memory,
    pub span: Span,
}

impl Effect {
    /// The value of which it reads one lane, if it does.
    pub fn lane_source(&self) -> Option<Value> {
        let EffectKind::Native(Native { opcode, .. }) = self.kind else { return None };
        matches!(opcode, Opcode::v_readfirstlane_b32 | Opcode::v_readlane_b32)
            .then(|| self.operands[0])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    Access(Access),
    Native(Native),
    Pseudo(Pseudo),
}

/// A load, store or atomic that one instruction can make; rules choose its address mode.
///
/// The operands are the address (or byte offset), then for a buffer the four dwords of its
/// descriptor, then for a vector buffer access `soffset` and, if `modifiers.idxen`, the index,
/// then for GDS the value of M0, and last the data. Data and results are dwords; an access of fewer
/// bytes uses the low ones. An atomic without results returns nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    pub kind: AccessKind,
    pub opcode: Opcode,
    /// All but the offset and `offen`. For [`Space::LocalPair`], the two offsets as well.
    pub modifiers: Modifiers,
    /// The known alignment of the address, in bytes.
    pub align: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load,
    Store,
    Atomic,
}

/// A given instruction, such as an image sample, an export or a DPP move.
///
/// Selection puts each source in a bank that the instruction takes. A divergent value for a scalar
/// source stays in VGPRs and gets a waterfall loop. The results are the dwords of the first def.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Native {
    pub opcode: Opcode,
    pub modifiers: Modifiers,
    /// How many of the 32-bit operands make up each source; 0 for one that is off.
    pub shape: SmallVec<[u8; 8]>,
}

/// An effect that selection passes on, for a later pass to expand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pseudo {
    /// `(keep: B1)`: ends the other lanes.
    Kill,
    /// `(keep: B1)`: makes helpers of the other lanes.
    Demote,
    /// `() -> B1`: the lane is not a helper now.
    LiveMask,
    /// `() -> B1`: the lane was not a helper on entry.
    LiveOnEntry,
    /// `(B32) -> B32`: the operand is computed in helper lanes too.
    Wqm,
    /// `(B32) -> B32`: as `Wqm`, if anything else in the function needs helper lanes.
    SoftWqm,
    /// `(B32) -> B32`: the operand is computed in every lane of the wave.
    StrictWwm,
    /// `(B32) -> B32`: the operand is computed in every lane of each quad with an active one.
    StrictWqm,
    /// `(active: B32, inactive: B32) -> B32`
    SetInactive,
    /// `(B1) -> B64`: the active lanes in which the operand holds.
    Ballot,
    /// `(B64) -> B1`: each lane's bit of a uniform value.
    LaneBit,
    /// Sets exec on entry.
    InitExec(u64),
    /// `(B32)`: on entry, enables as many lanes as the seven bits at this offset say.
    InitExecFromInput(u32),
    /// `() -> B64`: the address of a symbol, or of its entry in the global offset table.
    SymbolAddress { symbol: u32, through_table: bool },
    /// `() -> B32`: a half of a symbol's absolute address, as a literal.
    SymbolHalf { symbol: u32, high: bool },
    /// `() -> B64`: the value of a special register pair, such as an aperture.
    ReadPair(Register),
    /// `(B64)`: sets a register pair that is not allocated.
    WritePair(Register),
    /// `(queue: B64)`: enters the trap handler with this id, and with the queue in `s[0:1]`. It
    /// does not return.
    Trap(u16),
    /// Waits until all earlier accesses of the vector memory unit, or to LDS and GDS, are done.
    Wait { vector: bool, local: bool },
    /// `(descriptor: 4 x B32, soffset: B32)`: where the allocator may spill VGPRs.
    SpillBase,
}
