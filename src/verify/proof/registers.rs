//! The registers of a wave, with one lane of the VGPRs.
//!
//! The lane stands for any active one. Of a lane mask, its bit is exact and the others are unknown,
//! unless all lanes are known to agree.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::isa::{Operand, Register};
use crate::prove::Term;
use crate::semantics::Domain;

#[derive(Clone)]
pub(super) struct Registers {
    /// The lane's number.
    pub lane: Term,
    values: FxHashMap<Register, Term>,
    /// The lane's bit of the pair that starts at a register.
    lane_bits: FxHashMap<Register, Term>,
    /// The VGPRs that hold one value in all lanes that were active on entry.
    uniform: FxHashSet<Register>,
    /// EXEC on entry.
    launched: Term,
}

impl Registers {
    /// Every register holds garbage, and `exec` has the lane.
    pub fn new(lane: Term, exec: Term) -> Self {
        let (values, lane_bits, uniform) = Default::default();
        let mut registers = Self { lane, values, lane_bits, uniform, launched: exec };
        registers.write_mask(Operand::EXEC, exec, Term::truth(true));
        registers
    }

    /// The value of at most four registers, or of a constant at that width.
    pub fn read(&mut self, operand: Operand, width: u32) -> Option<Term> {
        match operand {
            Operand::Constant(bits) => Some(Term::constant(width, bits.into())),
            Operand::Off => Some(Term::constant(width, 0)),
            Operand::Register(Register::SCC, _) => {
                Some(self.dword(Register::SCC).bit(0).zext(width))
            }
            Operand::Register(first, dwords @ 1..=4)
                if first.is_vgpr() || first <= Register::EXEC_HI =>
            {
                (0..dwords).map(|index| self.dword(first.offset(index.into()))).reduce(Term::concat)
            }
            _ => None,
        }
    }

    fn dword(&mut self, register: Register) -> Term {
        *self.values.entry(register).or_insert_with(|| Term::garbage(32))
    }

    /// The lane's bit of a mask.
    pub fn read_bit(&mut self, operand: Operand) -> Option<Term> {
        if let Some(&bit) = operand.register().and_then(|first| self.lane_bits.get(&first)) {
            return Some(bit);
        }
        let mask = self.read(operand, 64)?;
        Some(if mask == mask.like(-1) { Term::truth(true) } else { mask.lshr(self.lane).bit(0) })
    }

    pub fn is_active(&self) -> Term {
        self.lane_bits.get(&Register::EXEC).copied().unwrap_or_else(|| Term::garbage(1))
    }

    pub fn exec(&mut self) -> Term {
        self.dword(Register::EXEC).concat(self.dword(Register::EXEC_HI))
    }

    /// Whether every active lane sees the same value as this one, and this one is active.
    pub fn is_uniform(&mut self, operand: Operand) -> bool {
        let whole_wave = self.exec() == self.launched;
        let mut registers = operand.indices().map(|index| Register(index as u16));
        whole_wave
            && registers.all(|register| !register.is_vgpr() || self.uniform.contains(&register))
    }

    /// Whether a mask is the same in every active lane.
    pub fn is_uniform_mask(&mut self, operand: Operand) -> bool {
        let exec = self.exec();
        let (Some(mask), Some(bit)) = (self.read(operand, 64), self.read_bit(operand)) else {
            return false;
        };
        [exec, exec.like(-1)].iter().any(|&all| mask == bit.select(all, exec.like(0)))
    }

    /// Writes scalar registers, or VGPRs whatever EXEC is.
    pub fn write(&mut self, first: Register, value: Term) {
        for index in 0..value.width().div_ceil(32) {
            let register = first.offset(index as u16);
            self.values.insert(register, value.zext(value.width().max(32)).extract(32 * index, 32));
            self.lane_bits.remove(&register);
            self.lane_bits.remove(&Register(register.0.saturating_sub(1)));
            self.uniform.remove(&register);
        }
    }

    pub fn write_mask(&mut self, operand: Operand, mask: Term, bit: Term) {
        if let Some(first) = operand.register() {
            self.write(first, mask);
            self.lane_bits.insert(first, bit);
        }
    }

    /// Writes VGPRs if the lane is active.
    pub fn write_vector(&mut self, first: Register, value: Term, is_uniform: bool) {
        for index in 0..value.width() / 32 {
            let register = first.offset(index as u16);
            let new = self.is_active().select(value.extract(32 * index, 32), self.dword(register));
            self.write(register, new);
            if is_uniform {
                self.uniform.insert(register);
            }
        }
    }
}
