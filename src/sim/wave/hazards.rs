//! The wait states that the hardware leaves to the program, and clauses that XNACK may replay.

use super::Cause;
use crate::isa::{Feature, Instruction, Opcode, Operand, Register, RegisterField, Target, Unit};

/// Earlier than any hazard reaches.
const START: u64 = 8;

/// When each thing last happened, counted in wait states.
#[derive(Clone)]
pub(super) struct Hazards {
    now: u64,
    vector_writes: Vec<u64>,
    m0_write: u64,
    setreg: (u64, RegisterField),
    /// The time and the data of a store of more than 64 bits.
    wide_store: (u64, Operand),
    clause: Clause,
}

/// An unbroken run of scalar, or of vector, memory instructions.
#[derive(Clone, Default)]
struct Clause {
    unit: Option<Unit>,
    reads: Vec<Operand>,
    writes: Vec<Operand>,
}

impl Hazards {
    pub fn new() -> Self {
        Self {
            now: START,
            vector_writes: vec![0; Register::COUNT],
            m0_write: 0,
            setreg: (0, RegisterField::VSKIP),
            wide_store: (0, Operand::Off),
            clause: Clause::default(),
        }
    }

    /// Checks the next instruction, and notes what it does.
    pub fn advance(&mut self, inst: &Instruction, target: Target) -> Result<(), Cause> {
        let unit = inst.info().unit();
        match unit {
            Unit::Vector => self.check_vector(inst)?,
            Unit::VectorMemory => {
                for &source in inst.sources.iter().filter(|source| !source.is_vgpr()) {
                    self.since_vector_write(source, 5, "a vector write of an SGPR for memory")?;
                }
            }
            _ => {}
        }
        if inst.reads_m0_early(target) {
            self.since(self.m0_write, 1, "a scalar write of M0")?;
        }
        let (set_at, set) = self.setreg;
        let is_vector = !matches!(unit, Unit::Scalar | Unit::Control | Unit::ScalarMemory);
        if self.now - set_at < 2
            && (inst.register_field().is_some_and(|field| field.register == set.register)
                || is_vector && set.overlaps(RegisterField::VSKIP))
        {
            self.since(set_at, 2, "s_setreg")?;
        }
        if target.has(Feature::Xnack) {
            self.clause.extend(inst, unit)?;
        }
        self.note(inst, unit);
        Ok(())
    }

    fn check_vector(&self, inst: &Instruction) -> Result<(), Cause> {
        use Opcode::*;
        if inst.defs.iter().any(|def| def.overlaps(self.wide_store.1)) {
            self.since(self.wide_store.0, 1, "a store of more than 64 bits from this register")?;
        }
        if inst.modifiers.dpp.is_some() {
            self.since_vector_write(inst.sources[0], 2, "a write of the VGPR that DPP reads")?;
            self.since_vector_write(Operand::EXEC, 5, "a vector write of EXEC before DPP")?;
        }
        for source in &inst.sources {
            let mask = match source.register() {
                Some(Register::VCCZ) => Operand::VCC,
                Some(Register::EXECZ) => Operand::EXEC,
                _ => continue,
            };
            self.since_vector_write(mask, 5, "a vector write of the mask whose zero flag is read")?;
        }
        match inst.opcode {
            v_readlane_b32 | v_writelane_b32 => {
                self.since_vector_write(inst.sources[1], 4, "a vector write of a lane select")
            }
            v_div_fmas_f32 | v_div_fmas_f64 => {
                self.since_vector_write(Operand::VCC, 4, "a vector write of VCC for v_div_fmas")
            }
            _ => Ok(()),
        }
    }

    fn note(&mut self, inst: &Instruction, unit: Unit) {
        let extra = if inst.opcode == Opcode::s_nop { inst.modifiers.simm16 & 15 } else { 0 };
        self.now += 1 + u64::from(extra);
        match unit {
            Unit::Vector => {
                let exec = inst.info().writes_exec.then_some(&Operand::EXEC);
                for def in inst.defs.iter().chain(exec) {
                    self.vector_writes[def.indices()].fill(self.now);
                }
            }
            Unit::Scalar if inst.defs.iter().any(|def| def.overlaps(Operand::M0)) => {
                self.m0_write = self.now;
            }
            Unit::Scalar if inst.defs.is_empty() => {
                self.setreg = inst.register_field().map_or(self.setreg, |it| (self.now, it));
            }
            Unit::VectorMemory => {
                self.wide_store = inst.late_data().map_or(self.wide_store, |data| (self.now, data));
            }
            _ => {}
        }
    }

    fn since_vector_write(
        &self,
        operand: Operand,
        needed: u64,
        after: &'static str,
    ) -> Result<(), Cause> {
        let last = self.vector_writes[operand.indices()].iter().max();
        self.since(last.copied().unwrap_or(0), needed, after)
    }

    fn since(&self, time: u64, needed: u64, after: &'static str) -> Result<(), Cause> {
        let found = self.now - time;
        if found < needed { Err(Cause::Hazard { after, needed, found }) } else { Ok(()) }
    }
}

impl Clause {
    fn extend(&mut self, inst: &Instruction, unit: Unit) -> Result<(), Cause> {
        let continues = self.unit.replace(unit) == Some(unit);
        if !continues {
            self.reads.clear();
            self.writes.clear();
        }
        if !matches!(unit, Unit::ScalarMemory | Unit::VectorMemory) {
            return Ok(());
        }
        let follows_load = !self.writes.is_empty();
        self.writes.extend_from_slice(&inst.defs);
        self.reads.extend(super::program::read_operands(inst));
        let is_read = |written: &&Operand| self.reads.iter().any(|read| read.overlaps(**written));
        match self.writes.iter().find(is_read).and_then(|written| written.register()) {
            Some(register) if follows_load => Err(Cause::UnsafeClause(register)),
            _ => Ok(()),
        }
    }
}
