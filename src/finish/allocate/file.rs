//! The registers that a function may use.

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

    /// How many VGPRs may hold spilled SGPRs in their lanes.
    pub fn most_holders(&self) -> u32 {
        (self.registers(Bank::Vgpr).count() as u32 / 2).max(1)
    }

    /// The numbered registers of a bank that may be written, in order.
    pub fn registers(&self, bank: Bank) -> impl DoubleEndedIterator<Item = Register> {
        let all = if bank == Bank::Vgpr { 256..512 } else { 0..Register::FLAT_SCRATCH.0 };
        all.map(Register).filter(|&register| self.is_writable(register))
    }
}
