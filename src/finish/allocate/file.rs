//! The registers that a function may use, and which of them are occupied when.

use super::range::{LiveRange, Segment, State};
use crate::abi::{Bank, Interface, Role};
use crate::isa::Register;

/// What the convention and the budget allow.
///
/// Callee-saved registers are never written. Nothing is called, so a spill serves as well.
pub struct RegisterFile {
    writable: [bool; Register::COUNT],
}

impl RegisterFile {
    pub fn of(interface: &Interface) -> Self {
        let mut writable = [false; Register::COUNT];
        let sgprs =
            (0..interface.budget.sgprs as u16).map(Register::sgpr).filter(|it| it.is_sgpr());
        let vgprs = (0..interface.budget.vgprs.min(256) as u16).map(Register::vgpr);
        for register in sgprs.chain(vgprs) {
            writable[register.index()] = interface.role(register) == Role::Free;
        }
        let special = [Register::VCC, Register::VCC_HI, Register::M0];
        for register in special.iter().chain(&interface.results) {
            writable[register.index()] = true;
        }
        Self { writable }
    }

    pub fn is_writable(&self, register: Register) -> bool {
        self.writable[register.index()]
    }

    /// The numbered registers of a bank that may be written, in order.
    pub fn registers(&self, bank: Bank) -> impl DoubleEndedIterator<Item = Register> {
        let all = if bank == Bank::Vgpr { 256..512 } else { 0..Register::FLAT_SCRATCH.0 };
        all.map(Register).filter(|&register| self.is_writable(register))
    }
}

/// A bit for each state and each register of one bank.
pub struct Occupancy {
    states: State,
    /// The words of each register in turn; those of registers that were never marked are missing.
    bits: Vec<u64>,
}

impl Occupancy {
    pub fn new(states: State) -> Self {
        Self { states, bits: Vec::new() }
    }

    fn row(&self, number: usize) -> std::ops::Range<usize> {
        let words = self.states.div_ceil(64) as usize;
        number * words..(number + 1) * words
    }

    #[inline]
    pub fn is_free(&self, number: usize, range: &LiveRange) -> bool {
        self.bits.get(self.row(number)).is_none_or(|row| {
            let is_clear = |segment| words(segment).all(|(word, mask)| row[word] & mask == 0);
            range.segments().iter().all(is_clear)
        })
    }

    pub fn mark(&mut self, number: usize, range: &LiveRange) {
        let row = self.row(number);
        for segment in range.segments() {
            if self.bits.len() < row.end {
                self.bits.resize(row.end, 0);
            }
            words(segment).for_each(|(word, mask)| self.bits[row.start + word] |= mask);
        }
    }
}

/// The words that a segment touches, with its bits in each.
#[inline]
fn words(segment: &Segment) -> impl Iterator<Item = (usize, u64)> {
    let (start, last) = (segment.start as usize, segment.end as usize - 1);
    (start / 64..last / 64 + 1).map(move |word| {
        let from = if word == start / 64 { u64::MAX << (start % 64) } else { u64::MAX };
        let to = if word == last / 64 { u64::MAX >> (63 - last % 64) } else { u64::MAX };
        (word, from & to)
    })
}
