//! Runs machine code on symbols, along each of its paths.

use super::memory::{Contents, Stores};
use super::registers::Registers;
use crate::abi::Ending;
use crate::isa::{
    self, Half, Instruction, Kind, MemoryOperation, Opcode, Operand, Register, Slot, Unit,
};
use crate::prove::{Term, term_count};
use crate::semantics::{self, Domain, Machine, Op, Variant};
use crate::sim::wave::{Entry, Program};

const MOST_PATHS: usize = 16;

/// One way through the code, so far.
#[derive(Clone)]
pub(super) struct Path {
    pub registers: Registers,
    pub stores: Stores,
    /// The wave takes this path.
    pub condition: Term,
    /// The accesses are where they were taken to be, and the path ends as the function should.
    pub is_on_course: Term,
    pc: u64,
    branches: Vec<u64>,
}

pub(super) struct Code<'a> {
    pub program: &'a Program,
    pub entry: &'a Entry,
    pub ending: Ending,
    pub machine: Machine,
    pub contents: &'a mut Contents,
}

impl Code<'_> {
    /// The paths at their ends, unless the code loops or does what has no symbolic meaning here.
    pub fn run(&mut self, registers: Registers) -> Option<Vec<Path>> {
        let (condition, stores) = (Term::truth(true), Stores::default());
        let pc = self.entry.address;
        let first = Path {
            registers,
            stores,
            condition,
            is_on_course: condition,
            pc,
            branches: Vec::new(),
        };
        let (mut pending, mut ended) = (vec![first], Vec::new());
        while let Some(mut path) = pending.pop() {
            let ending = loop {
                if path.pc == self.entry.end {
                    break Ending::Epilogue;
                }
                let (inst, bytes) = self.program.instruction(path.pc)?;
                path.pc += u64::from(bytes);
                match inst.opcode {
                    Opcode::s_endpgm => break Ending::EndProgram,
                    Opcode::s_setpc_b64 if inst.sources[0] == Operand::sgpr(30, 2) => {
                        break Ending::Return;
                    }
                    _ if inst.info().branch => pending.extend(path.branch(inst)?),
                    _ => self.step(&mut path, inst)?,
                }
                if term_count() > super::MOST_TERMS || pending.len() + ended.len() >= MOST_PATHS {
                    return None;
                }
            };
            if ending != self.ending {
                path.is_on_course = Term::truth(false);
            }
            ended.push(path);
        }
        Some(ended)
    }

    fn step(&mut self, path: &mut Path, inst: &Instruction) -> Option<()> {
        let (info, registers) = (inst.info(), &mut path.registers);
        match (inst.opcode, info.unit()) {
            (Opcode::s_waitcnt | Opcode::s_nop | Opcode::v_nop, _) => Some(()),
            (Opcode::v_readfirstlane_b32, _) => {
                let value = registers
                    .read(inst.sources[0], 32)
                    .filter(|_| registers.is_uniform(inst.sources[0]))?;
                registers.write(inst.defs[0].register()?, value);
                Some(())
            }
            (_, Unit::ScalarMemory) => self.scalar_load(path, inst),
            (_, Unit::VectorMemory) => self.vector_access(path, inst),
            (opcode, _) if !semantics::computes(opcode) || inst.modifiers.dpp.is_some() => None,
            (_, Unit::Scalar) => scalar(registers, inst, self.machine),
            _ => vector(registers, inst, self.machine),
        }
    }

    /// The scalar cache may or may not see the wave's own stores.
    fn scalar_load(&mut self, path: &mut Path, inst: &Instruction) -> Option<()> {
        let access = inst.info().memory.filter(|access| access.space == isa::Space::Scalar)?;
        let aligned = |term: Term| term.zext(64) & Term::constant(64, !3);
        let base = aligned(path.registers.read(inst.sources[0], 64)?);
        let offset =
            path.registers.read(inst.sources.get(1).copied().unwrap_or(Operand::Off), 32)?;
        let address = base + aligned(offset) + aligned(base.like(inst.modifiers.offset.into()));
        let (place, matches) = self.contents.recognise(address)?;
        let active = path.registers.is_active();
        path.is_on_course = path.is_on_course & active.implies(matches);
        for index in 0..u16::from(access.bytes / 4) {
            let place = place.after(4 * u32::from(index));
            let (stale, fresh) =
                (self.contents.load(place, 4), path.stores.load(self.contents, place, 4));
            let value = if stale == fresh { stale } else { Term::garbage(1).select(stale, fresh) };
            let value = if active.known() == Some(1) {
                value
            } else {
                active.select(value, Term::garbage(32))
            };
            path.registers.write(inst.defs[0].register()?.offset(index), value);
        }
        Some(())
    }

    fn vector_access(&mut self, path: &mut Path, inst: &Instruction) -> Option<()> {
        let is_global =
            |access: &isa::Memory| matches!(access.space, isa::Space::Flat | isa::Space::Global);
        let access = inst.info().memory.filter(is_global).filter(|_| !inst.modifiers.lds)?;
        let registers = &mut path.registers;
        let base =
            registers.read(inst.sources[1], 64)? + registers.read(inst.sources[0], 64)?.zext(64);
        let (place, matches) =
            self.contents.recognise(base + base.like(inst.modifiers.offset.into()))?;
        path.is_on_course = path.is_on_course & registers.is_active().implies(matches);
        let (bits, low) =
            (8 * u32::from(access.bytes), if access.half == Some(Half::High) { 16 } else { 0 });
        match access.operation {
            MemoryOperation::Load => {
                let loaded = path.stores.load(self.contents, place, access.bytes.into());
                let value = match access.half {
                    Some(_) => registers
                        .read(inst.defs[0], 32)?
                        .insert(low, loaded.extend(access.signed, 16)),
                    None => loaded.extend(access.signed, bits.max(32)),
                };
                let is_uniform = access.half.is_none() && registers.is_uniform(inst.sources[0]);
                registers.write_vector(inst.defs[0].register()?, value, is_uniform);
            }
            MemoryOperation::Store => {
                let value = registers.read(inst.sources[2], 32)?.extract(low, bits);
                path.stores.store(place, value, registers.is_active());
            }
            MemoryOperation::Atomic(_) => return None,
        }
        Some(())
    }
}

impl Path {
    /// Goes one way, and gives the path that goes the other, if there is one.
    fn branch(&mut self, inst: &Instruction) -> Option<Option<Self>> {
        use Opcode::*;
        if self.branches.contains(&self.pc) {
            return None;
        }
        self.branches.push(self.pc);
        let registers = &mut self.registers;
        let mut is_set = |mask| Some(registers.read_bit(mask)? | !registers.read(mask, 64)?.is(0));
        let taken = match inst.opcode {
            s_cbranch_vccnz | s_cbranch_vccz => is_set(Operand::VCC)?,
            s_cbranch_execnz | s_cbranch_execz => is_set(Operand::EXEC)?,
            s_cbranch_scc0 | s_cbranch_scc1 => registers.read(Operand::SCC, 1)?,
            _ => Term::truth(true),
        };
        let taken = taken
            ^ Term::truth(matches!(inst.opcode, s_cbranch_vccz | s_cbranch_execz | s_cbranch_scc0));
        let target =
            self.pc.wrapping_add_signed(4 * i64::from(inst.modifiers.simm16.cast_signed()));
        if let Some(known) = taken.known() {
            self.pc = if known == 1 { target } else { self.pc };
            return Some(None);
        }
        let other = Self { pc: target, condition: self.condition & taken, ..self.clone() };
        self.condition = self.condition & !taken;
        Some(Some(other))
    }
}

fn is_mask(slot: &Slot) -> bool {
    matches!(slot.kind, Kind::Mask | Kind::Vcc)
}

fn sources(registers: &mut Registers, inst: &Instruction) -> Option<Vec<Term>> {
    let read = |(slot, &source): (&Slot, &Operand)| match is_mask(slot) {
        true => registers.read_bit(source),
        false => registers.read(source, 32 * u32::from(slot.ty.dwords())),
    };
    inst.info().sources.iter().zip(&inst.sources).map(read).collect()
}

fn scalar(registers: &mut Registers, inst: &Instruction, machine: Machine) -> Option<()> {
    let (info, exec, active) = (inst.info(), registers.exec(), registers.is_active());
    let values = sources(registers, inst)?;
    let run = |values: &[Term], exec| {
        semantics::execute(inst.opcode, &inst.modifiers, values, exec, exec, machine)
    };
    let mut outputs = run(&values, exec);
    // A bitwise instruction gives the lane's bit of its result from the lane's bits of its sources.
    let on_lanes = Variant { lanes: true, ..Variant::default() };
    let bit = if info.writes_exec || Op::Machine(inst.opcode, on_lanes).has_meaning() {
        let bit = |&source: &Operand| match source {
            Operand::SCC => registers.read(source, 1),
            _ => registers.read_bit(source),
        };
        let bits = inst.sources.iter().map(bit).collect::<Option<Vec<_>>>()?;
        Some(run(&bits, active.zext(64)).value.bit(0))
    } else {
        None
    };
    match bit {
        Some(bit) if info.writes_exec => {
            let keeps_new =
                matches!(inst.opcode, Opcode::s_andn1_wrexec_b64 | Opcode::s_andn2_wrexec_b64);
            let (saved, saved_bit) = if keeps_new { (outputs.value, bit) } else { (exec, active) };
            registers.write_mask(inst.defs[0], saved, saved_bit);
            registers.write_mask(Operand::EXEC, outputs.value, bit);
        }
        Some(bit) => registers.write_mask(inst.defs[0], outputs.value, bit),
        None => registers.write(inst.defs[0].register()?, outputs.value),
    }
    if inst.defs.len() > 1 {
        outputs.flag = outputs.flag | bit.unwrap_or(outputs.flag);
        registers.write(Register::SCC, outputs.flag);
    }
    Some(())
}

fn vector(registers: &mut Registers, inst: &Instruction, machine: Machine) -> Option<()> {
    let info = inst.info();
    let values = sources(registers, inst)?;
    let old = registers.read(inst.defs[0], 32)?;
    let outputs =
        semantics::execute(inst.opcode, &inst.modifiers, &values, old, registers.lane, machine);
    let counts_lanes =
        matches!(inst.opcode, Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32);
    let keeps_part = inst.modifiers.sdwa.unused == isa::Unused::Preserve
        || info.keeps_other_half(machine.target);
    let is_uniform = !counts_lanes
        && (!keeps_part || registers.is_uniform(inst.defs[0]))
        && info.sources.iter().zip(&inst.sources).all(|(slot, &source)| {
            registers.is_uniform(source) && (!is_mask(slot) || registers.is_uniform_mask(source))
        });
    let (exec, active) = (registers.exec(), registers.is_active());
    for ((slot, &def), value) in info.defs.iter().zip(&inst.defs).zip([outputs.value, outputs.flag])
    {
        if !is_mask(slot) {
            registers.write_vector(def.register()?, value, is_uniform);
            continue;
        }
        let mask =
            if is_uniform { value.select(exec, exec.like(0)) } else { exec & Term::garbage(64) };
        registers.write_mask(def, mask, active & value);
        if info.writes_exec {
            registers.write_mask(Operand::EXEC, mask, active & value);
        }
    }
    Some(())
}
