//! What a run does that is not left in memory. Work-item `n` is lane `n % 64` of wave `n / 64`.

use super::Space;
use super::lanes::Lanes;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub exports: Vec<Export>,
    pub messages: Vec<Message>,
    /// The interpreter lists the volatile and atomic accesses. Machine code does not say which
    /// are volatile, so the simulator lists all but the private ones.
    pub accesses: Vec<Access>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub wave: usize,
    pub exec: u64,
    pub target: u8,
    /// Four bits. When compressed, bits 0-1 stand for `values[0]` and bits 2-3 for `values[1]`.
    pub enabled: u8,
    pub compressed: bool,
    pub done: bool,
    pub valid_mask: bool,
    pub values: Box<[Lanes; 4]>,
}

/// An `s_sendmsg` or `s_sendmsghalt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    pub wave: usize,
    pub message: u16,
    pub m0: u32,
    pub halt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load,
    Store,
    Atomic,
}

/// One work-item's access. A scalar access is listed for the first lane of its wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub item: u32,
    pub is_scalar: bool,
    pub kind: AccessKind,
    pub space: Space,
    pub address: u64,
    pub bytes: u32,
}
