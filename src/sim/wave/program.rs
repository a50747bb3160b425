//! A loaded object, whose instructions are decoded when they are first reached.

use std::fmt::Write;
use std::sync::OnceLock;

use itertools::Itertools;

use super::Wave;
use crate::cost::Model;
use crate::emit::{self, Config};
use crate::isa::{Instruction, Opcode, Operand, Register, Target, Unit};
use crate::sim::load::{Image, LoadError};
use crate::sim::world::lanes;

/// An instruction, with what the simulator checks at each of its runs.
#[derive(Debug)]
pub(super) struct Decoded {
    pub inst: Instruction,
    pub bytes: u32,
    pub cycles: u32,
    /// One more than the highest number of each kind of register that it names.
    pub sgprs: u32,
    pub vgprs: u32,
    /// The SGPRs that VCC and its kin take, if it names them.
    pub extra_sgprs: u32,
}

/// A function of the object.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub address: u64,
    pub end: u64,
    /// How to launch it, if the object says.
    pub config: Option<Config>,
    /// By dword.
    code: Vec<OnceLock<Option<Box<Decoded>>>>,
}

#[derive(Debug)]
pub struct Program {
    target: Target,
    image: Image,
    /// Sorted by address.
    entries: Vec<Entry>,
    model: Model,
}

impl Program {
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let emit::Object { target, functions } = emit::read_object(bytes)?;
        let static_lds =
            functions.iter().filter_map(|it| Some(it.config.as_ref()?.lds_bytes)).max();
        let image = Image::load(bytes, static_lds.unwrap_or(0))?;
        let entries = functions.into_iter().filter_map(|function| {
            let address = image.section_address(function.section)? + function.offset;
            Some(Entry {
                name: function.name,
                address,
                end: address + function.code.len() as u64,
                config: function.config,
                code: (0..function.code.len() / 4).map(|_| OnceLock::new()).collect(),
            })
        });
        let entries = entries.sorted_by_key(|entry| (entry.address, entry.end)).collect();
        Ok(Self { target, image, entries, model: Model::built_in(target) })
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// The instruction at an address, and its size.
    pub fn instruction(&self, pc: u64) -> Option<(&Instruction, u32)> {
        self.decoded(pc).map(|decoded| (&decoded.inst, decoded.bytes))
    }

    #[inline]
    pub(super) fn decoded(&self, pc: u64) -> Option<&Decoded> {
        let entry = self.entry_at(pc).filter(|_| pc.is_multiple_of(4))?;
        let cell = entry.code.get((pc - entry.address) as usize / 4)?;
        cell.get_or_init(|| self.decode(pc).map(Box::new)).as_deref()
    }

    /// The function, the offset in it, and the instruction.
    pub(super) fn describe(&self, pc: u64) -> String {
        let mut text = match self.entry_at(pc).filter(|entry| pc <= entry.end) {
            Some(entry) => format!("{}+{:#x}", entry.name.escape_debug(), pc - entry.address),
            None => format!("{pc:#x}"),
        };
        if let Some(decoded) = self.decoded(pc) {
            let _ = write!(text, " `{}`", emit::instruction_text(&decoded.inst, self.target));
        }
        text
    }

    /// An instruction that has just run, and what it wrote in the first active lane.
    pub(super) fn log_line(&self, pc: u64, wave: &Wave, inst: &Instruction) -> String {
        let lane = lanes::first(wave.exec());
        let written = inst.defs.iter().flat_map(|def| def.indices()).map(|index| {
            let register = Register(index as u16);
            format!(" {register}={:#x}", wave.lane(Operand::Register(register, 1), lane))
        });
        format!(
            "wave {} exec {:016x} {}{}",
            wave.index,
            wave.exec(),
            self.describe(pc),
            written.format("")
        )
    }

    fn entry_at(&self, pc: u64) -> Option<&Entry> {
        self.entries[..self.entries.partition_point(|entry| entry.address <= pc)].last()
    }

    fn decode(&self, pc: u64) -> Option<Decoded> {
        let (words, _) = self.image.bytes_at(pc)?.as_chunks();
        let words = words.iter().take(2).map(|&word| u32::from_le_bytes(word)).collect_vec();
        let (inst, length) = emit::decode(self.target, &words)?;
        let registers =
            || inst.defs.iter().chain(&inst.sources).flat_map(|operand| operand.indices());
        let registers = || registers().map(|index| Register(index as u16));
        let count = |is_kind: fn(Register) -> bool| {
            registers()
                .filter(|&it| is_kind(it))
                .map(|it| u32::from(it.number()) + 1)
                .max()
                .unwrap_or(0)
        };
        let uses = |pair: Register| registers().any(|register| register.0 & !1 == pair.0);
        let nops = if inst.opcode == Opcode::s_nop {
            1 + u32::from(inst.modifiers.simm16 & 15)
        } else {
            1
        };
        Some(Decoded {
            bytes: 4 * length as u32,
            cycles: self.model.cycles(inst.opcode) * nops,
            sgprs: count(Register::is_sgpr),
            vgprs: count(Register::is_vgpr),
            extra_sgprs: self.target.extra_sgprs(uses(Register::VCC), uses(Register::FLAT_SCRATCH)),
            inst,
        })
    }
}

/// The sources that an instruction reads at issue. A load's old result is merged as data arrives.
pub(super) fn read_operands(inst: &Instruction) -> impl Iterator<Item = Operand> {
    let is_load = inst.info().unit() != Unit::Vector
        && inst.info().unit() != Unit::Scalar
        && !inst.info().effect;
    let merged = inst.tied_source().filter(|_| is_load);
    inst.sources
        .iter()
        .enumerate()
        .filter(move |&(index, _)| Some(index) != merged)
        .map(|(_, &source)| source)
}
