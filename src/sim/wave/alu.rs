//! Moves operands between the registers and the meanings of the ALU instructions.

use super::state::join;
use super::{Cause, Simulator, Step, Wave};
use crate::isa::{AtomicOperation, Instruction, Kind, Opcode, Operand, Slot};
use crate::semantics::{self, Bits, Column, Domain, Machine};
use crate::sim::world::lanes::{self, Dpp, DppSource, is_active};

impl Simulator<'_> {
    pub(super) fn scalar_alu(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        let info = inst.info();
        let mut sources = [Bits::new(1, 0u8); 4];
        for ((bits, &slot), &source) in sources.iter_mut().zip(&*info.sources).zip(&inst.sources) {
            *bits = Bits::new(width(slot), wave.scalar(source));
        }
        let (exec, lane) = (Bits::new(64, wave.exec()), Bits::new(6, 0u8));
        let machine = self.machine(wave, false)?;
        let outputs =
            semantics::execute(inst.opcode, &inst.modifiers, &sources, exec, lane, machine);
        let mut value = outputs.value.u64();
        if info.writes_exec {
            wave.set_exec(value);
            if !matches!(inst.opcode, Opcode::s_andn1_wrexec_b64 | Opcode::s_andn2_wrexec_b64) {
                value = exec.u64();
            }
        }
        for (&def, value) in inst.defs.iter().zip([value, outputs.flag.u64()]) {
            wave.set_scalar(def, value);
        }
        Ok(())
    }

    pub(super) fn vector_alu(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        let info = inst.info();
        let has_floats = info.defs.iter().chain(&*info.sources).any(|slot| slot.ty.is_float());
        let machine = self.machine(wave, has_floats)?;
        if info.defs[0].ty.dwords() > 2 {
            return Err(Cause::Unsupported("results of more than 64 bits").into());
        }
        let mut exec = wave.exec();
        let number = Column::from_fn(6, |lane| lane as u64);
        let mut sources = [number; 4];
        for ((column, &slot), &source) in sources.iter_mut().zip(&*info.sources).zip(&inst.sources)
        {
            *column = gather(wave, source, slot);
        }
        if let Some(dpp) = inst.modifiers.dpp {
            (sources[0], exec) = permute(&sources[0], dpp, exec);
        }
        let old = gather(wave, inst.defs[0], info.defs[0]);
        let outputs =
            semantics::execute(inst.opcode, &inst.modifiers, &sources, old, number, machine);
        for ((&def, &slot), column) in
            inst.defs.iter().zip(&*info.defs).zip([&outputs.value, &outputs.flag])
        {
            scatter(wave, def, slot, column, exec);
        }
        if info.writes_exec {
            wave.set_exec(wave.scalar(inst.defs[0]));
        }
        if let Some(computed) = &mut self.computed {
            computed.record(wave.index, exec, wave.vectors(inst.defs[0]));
        }
        Ok(())
    }

    /// What a float atomic in LDS writes.
    pub(super) fn float_atomic(
        &self,
        wave: &Wave,
        operation: AtomicOperation,
        bits: u32,
        operands: [u64; 2],
    ) -> Result<u64, Cause> {
        let ([old, data], machine) =
            (operands.map(|value| Bits::new(bits, value)), self.machine(wave, true)?);
        match operation {
            AtomicOperation::FloatAdd => Ok(machine.fadd(old, data).u64()),
            AtomicOperation::FloatMin => Ok(machine.fmin(old, data).u64()),
            AtomicOperation::FloatMax => Ok(machine.fmax(old, data).u64()),
            _ => Err(Cause::Unsupported("a float compare-and-swap")),
        }
    }

    /// A mode that is not modelled matters only to floats.
    fn machine(&self, wave: &Wave, has_floats: bool) -> Result<Machine, Cause> {
        let mode = if has_floats { wave.mode } else { 0 };
        Ok(Machine { target: self.target, mode: super::mode::float_mode(mode)? })
    }
}

fn is_bit(slot: Slot) -> bool {
    matches!(slot.kind, Kind::Mask | Kind::Vcc | Kind::Scc)
}

/// The bits of an operand that one lane sees.
fn width(slot: Slot) -> u32 {
    if is_bit(slot) { 1 } else { 32 * u32::from(slot.ty.dwords()) }
}

fn gather(wave: &Wave, operand: Operand, slot: Slot) -> Column {
    match wave.vectors(operand) {
        [] if is_bit(slot) => {
            let mask = wave.scalar(operand);
            Column::from_fn(1, |lane| is_active(mask, lane).into())
        }
        [] => Column::constant(width(slot), wave.scalar(operand).into()),
        [only] => Column::from_fn(32, |lane| only[lane].into()),
        [low, high, ..] => Column::from_fn(64, |lane| join(low[lane], high[lane])),
    }
}

/// Writes the lanes of `exec`. A lane mask gets 0 in the others.
fn scatter(wave: &mut Wave, def: Operand, slot: Slot, column: &Column, exec: u64) {
    let values = column.values();
    if is_bit(slot) {
        return wave.set_scalar(def, values.iter().rfold(0, |above, bit| above << 1 | bit) & exec);
    }
    for (register, shift) in wave.vectors_mut(def).iter_mut().zip([0, 32]) {
        for lane in lanes::active(exec) {
            register[lane] = (values[lane] >> shift) as u32;
        }
    }
}

/// The first source under DPP, and the lanes that stay enabled.
fn permute(source: &Column, dpp: Dpp, exec: u64) -> (Column, u64) {
    let permuted = Column::from_fn(32, |lane| match dpp.source(lane, exec) {
        DppSource::Lane(other) => source.values()[other],
        DppSource::Zero | DppSource::Disabled => 0,
    });
    let enabled = lanes::active(exec).filter(|&lane| dpp.source(lane, exec) != DppSource::Disabled);
    (permuted, enabled.map(|lane| 1 << lane).sum())
}
