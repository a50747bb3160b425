//! The registers of one wave.

use super::Cause;
use super::hazards::Hazards;
use super::waits::{Queue, Waits};
use crate::isa::{Operand, Register};
use crate::sim::world::lanes::{LANES, Lanes};
use crate::sim::world::{Content, layout};

/// How far a wave has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    /// By `s_endpgm`.
    Ended,
    /// It has reached its exit address.
    Returned,
}

#[derive(Clone)]
pub struct Wave {
    /// Its number in the work-group.
    pub index: usize,
    pub pc: u64,
    pub status: Status,
    /// The hardware's MODE register.
    pub mode: u32,
    scalars: [u32; 256],
    vectors: Vec<Lanes>,
    /// One more than the highest SGPR used so far, and the extra ones for VCC and its kin.
    pub(super) sgprs_used: (u32, u32),
    pub(super) indexes_vgprs: bool,
    pub(super) waits: Waits,
    pub(super) hazards: Hazards,
}

impl Wave {
    /// A wave whose registers hold garbage.
    pub fn new(index: usize, pc: u64, mode: u32, vgprs: u32) -> Self {
        let garbage = Content::GARBAGE.derive(index as u64);
        let vector = |number: u32| {
            let first = garbage.dword(u64::from(256 + number));
            std::array::from_fn(|lane| first.wrapping_add((lane as u32).wrapping_mul(0x9e37_79b9)))
        };
        let mut scalars = std::array::from_fn(|number| garbage.dword(number as u64));
        scalars[Register::SCC.index()] &= 1;
        Self {
            index,
            pc,
            status: Status::Running,
            mode,
            scalars,
            vectors: (0..vgprs).map(vector).collect(),
            sgprs_used: (0, 0),
            indexes_vgprs: false,
            waits: Waits::new(vgprs as usize),
            hazards: Hazards::new(),
        }
    }

    pub fn vgpr_count(&self) -> u32 {
        self.vectors.len() as u32
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.scalar(Operand::EXEC)
    }

    pub fn set_exec(&mut self, exec: u64) {
        self.set_scalar(Operand::EXEC, exec);
    }

    /// The work-item of a lane.
    pub fn item(&self, lane: usize) -> usize {
        self.index * LANES + lane
    }

    /// A constant, or the first one or two scalar registers of an operand. `Off` gives 0.
    #[inline]
    pub fn scalar(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Register(first, dwords) if first > Register::EXEC_HI => {
                self.special(first) & if dwords > 1 { u64::MAX } else { u32::MAX.into() }
            }
            Operand::Register(first, 1) => self.scalars[first.index()].into(),
            Operand::Register(first, _) => {
                join(self.scalars[first.index()], self.scalars[first.index() + 1])
            }
            Operand::Constant(bits) => bits,
            Operand::Symbol(_) | Operand::Off => 0,
        }
    }

    #[inline]
    pub fn set_scalar(&mut self, operand: Operand, value: u64) {
        for (register, dword) in operand.indices().zip([value as u32, (value >> 32) as u32]) {
            self.scalars[register] = dword;
        }
    }

    /// The dwords of a scalar operand.
    pub fn scalars(&self, operand: Operand) -> &[u32] {
        &self.scalars[operand.indices()]
    }

    pub fn scalars_mut(&mut self, operand: Operand) -> &mut [u32] {
        &mut self.scalars[operand.indices()]
    }

    /// The registers of an operand; none unless it is in VGPRs.
    #[inline]
    pub fn vectors(&self, operand: Operand) -> &[Lanes] {
        &self.vectors[vector_range(operand)]
    }

    #[inline]
    pub fn vectors_mut(&mut self, operand: Operand) -> &mut [Lanes] {
        &mut self.vectors[vector_range(operand)]
    }

    /// The first one or two dwords of any operand, as a lane sees them.
    #[inline]
    pub fn lane(&self, operand: Operand, lane: usize) -> u64 {
        match self.vectors(operand) {
            [] => self.scalar(operand),
            [only] => only[lane].into(),
            [low, high, ..] => join(low[lane], high[lane]),
        }
    }

    /// Leaves loads to these registers in flight, as a caller may.
    pub fn leave_in_flight(&mut self, operands: &[Operand]) {
        self.waits.issue(Queue::Vector, operands);
        self.waits.issue(Queue::Unordered, operands);
    }

    /// Checks that no load has still to write an operand.
    pub fn check_arrived(&self, operand: Operand) -> Result<(), Cause> {
        self.waits.check_read(operand)
    }

    fn special(&self, register: Register) -> u64 {
        match register {
            Register::SHARED_BASE => join(0, layout::LOCAL_APERTURE),
            Register::SHARED_LIMIT => join(u32::MAX, layout::LOCAL_APERTURE),
            Register::PRIVATE_BASE => join(0, layout::PRIVATE_APERTURE),
            Register::PRIVATE_LIMIT => join(u32::MAX, layout::PRIVATE_APERTURE),
            Register::VCCZ => (self.scalar(Operand::VCC) == 0).into(),
            Register::EXECZ => (self.exec() == 0).into(),
            _ => self.scalars[usize::from(register.number())].into(),
        }
    }
}

#[inline]
pub(super) fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

#[inline]
fn vector_range(operand: Operand) -> std::ops::Range<usize> {
    match operand {
        Operand::Register(first, dwords) if first.is_vgpr() => {
            usize::from(first.number())..usize::from(first.number() + u16::from(dwords))
        }
        _ => 0..0,
    }
}
