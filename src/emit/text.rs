//! An instruction in the assembly language of LLVM.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::encode;
use super::fields::explicit_sources;
use crate::isa::{
    Dpp, Form, Format, Info, Instruction, Kind, Modifiers, Omod, Opcode, Operand, RegisterField,
    Relocation, Select, Space, Target, Type, Unit, Unused, Wait, inline_code, literal_word,
};

const FLOATS: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const INVERSE_TWO_PI_64: &str = "0.15915494309189532";

/// An instruction on its own: a branch shows its distance, and a symbol its number.
pub fn instruction_text(instruction: &Instruction, target: Target) -> String {
    Text { instruction, target, reference: None }.to_string()
}

/// An instruction that can be displayed.
pub struct Text<'a> {
    pub instruction: &'a Instruction,
    pub target: Target,
    /// The label that it branches to, or the symbol that it names.
    pub reference: Option<&'a dyn Display>,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let info = self.instruction.info();
        // The assembler has no names for the reserved targets of an export.
        if matches!(self.instruction.modifiers.export_target, 10 | 11 | 16..32) {
            let words = encode(self.target, self.instruction).unwrap_or_default();
            write!(out, ".long {:#x} ; ", words.iter().format(", "))?;
        }
        let form = self.instruction.encoding(self.target).map_or(Form::Native, |it| it.form);
        let suffix = match (form, info.format) {
            (Form::Long, _) => "_e64",
            (Form::Sdwa, _) => "_sdwa",
            (Form::Dpp, _) => "_dpp",
            (_, Format::Vop1 | Format::Vop2 | Format::Vopc) if info.long_form => "_e32",
            (_, Format::Vintrp) => "_e32",
            _ => "",
        };
        write!(out, "{}{suffix}", self.instruction.opcode.name_on(self.target))?;
        let modifiers = &self.instruction.modifiers;
        let mut line = Line { text: self, info, modifiers, form, out, separator: " " };
        match info.unit() {
            Unit::Scalar | Unit::Control => line.scalar(),
            Unit::Vector => line.vector(),
            Unit::ScalarMemory => line.scalar_memory(),
            Unit::Lds => line.lds(),
            Unit::VectorMemory => line.vector_memory(),
            Unit::Export => line.export(),
        }
    }
}

/// What follows the mnemonic.
struct Line<'a, 'f> {
    text: &'a Text<'a>,
    info: &'static Info,
    modifiers: &'a Modifiers,
    form: Form,
    out: &'a mut Formatter<'f>,
    separator: &'static str,
}

impl Line<'_, '_> {
    fn item(&mut self, item: impl Display) -> fmt::Result {
        self.out.write_str(std::mem::replace(&mut self.separator, ", "))?;
        item.fmt(self.out)
    }

    fn flags(&mut self, flags: &[(bool, &str)]) -> fmt::Result {
        flags.iter().filter(|flag| flag.0).try_for_each(|(_, name)| write!(self.out, " {name}"))
    }

    fn number(&mut self, name: &str, value: i32) -> fmt::Result {
        if value == 0 { Ok(()) } else { write!(self.out, " {name}:{value}") }
    }

    fn bits(&mut self, name: &str, mask: u8, count: usize, default: u8) -> fmt::Result {
        if (mask ^ default) & ((1 << count) - 1) == 0 {
            return Ok(());
        }
        write!(self.out, " {name}:[{}]", (0..count).map(|index| mask >> index & 1).format(","))
    }

    fn operand(&mut self, operand: Operand, ty: Type, is_literal: bool) -> fmt::Result {
        match operand {
            Operand::Register(first, dwords) => first.write_range(dwords, self.out),
            Operand::Off => self.out.write_str("off"),
            Operand::Constant(bits) => match inline_code(bits, ty).filter(|_| !is_literal) {
                Some(code @ ..=192) => write!(self.out, "{}", code - 128),
                Some(code @ ..=208) => write!(self.out, "-{}", code - 192),
                Some(248) if ty.dwords() == 2 => self.out.write_str(INVERSE_TWO_PI_64),
                Some(code) => self.out.write_str(FLOATS[usize::from(code - 240)]),
                None => write!(self.out, "{:#x}", literal_word(bits, ty).map_or(bits, u64::from)),
            },
            Operand::Symbol(literal) => {
                let name = self.text.reference.unwrap_or(&literal.symbol);
                write!(self.out, "{name}@{}", relocation_name(literal.relocation))?;
                if literal.addend == 0 { Ok(()) } else { write!(self.out, "{:+}", literal.addend) }
            }
        }
    }

    fn defs(&mut self) -> fmt::Result {
        for (&def, slot) in self.text.instruction.defs.iter().zip(self.info.defs.iter()) {
            if def != Operand::Off && !matches!(slot.kind, Kind::Scc | Kind::M0) {
                self.item("")?;
                // The assembler counts the register for the status only with `tfe`.
                let uncounted = u8::from(self.modifiers.lwe && !self.modifiers.tfe);
                match def {
                    Operand::Register(first, dwords) => {
                        first.write_range(dwords - uncounted, self.out)?
                    }
                    _ => self.operand(def, slot.ty, false)?,
                }
            }
        }
        Ok(())
    }

    fn source_operand(&self, index: usize) -> Operand {
        self.text.instruction.sources.get(index).copied().unwrap_or_default()
    }

    fn source(&mut self, index: usize) -> fmt::Result {
        let operand = self.source_operand(index);
        let has = |mask: u8| mask >> index & 1 != 0;
        let ty = self.text.instruction.source_type(index);
        let is_packed = self.info.format == Format::Vop3p && self.info.sources[0].ty != Type::Mixed;
        let is_constant = matches!(operand, Operand::Constant(_));
        let (open, close) = match (has(self.modifiers.neg) && !is_packed, has(self.modifiers.abs)) {
            _ if self.form == Form::Sdwa && has(self.modifiers.sdwa.sign_extend) => ("sext(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if is_constant => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("", ""),
        };
        self.item(open)?;
        self.operand(operand, ty, self.info.sources[index].kind == Kind::Literal)?;
        self.out.write_str(close)
    }

    fn sources(&mut self) -> fmt::Result {
        let info = self.info;
        let is_shown = |&index: &usize| {
            info.sources[index].kind == Kind::Literal || explicit_sources(info).contains(&index)
        };
        (0..info.sources.len()).filter(is_shown).try_for_each(|index| self.source(index))
    }

    fn scalar(&mut self) -> fmt::Result {
        use Opcode::*;
        let (opcode, simm16) = (self.text.instruction.opcode, self.modifiers.simm16);
        let RegisterField { register, first, bits } = RegisterField::from_simm16(simm16);
        let hardware_register = format_args!("hwreg({register}, {first}, {bits})");
        if matches!(opcode, s_setreg_b32 | s_setreg_imm32_b32) {
            self.item(hardware_register)?;
            return self.sources();
        }
        self.defs()?;
        self.sources()?;
        match (opcode, self.info.format) {
            (s_getreg_b32, _) => self.item(hardware_register),
            (s_waitcnt, _) => self.wait(),
            (s_set_gpr_idx_on, _) => self.item(simm16),
            (s_endpgm | s_barrier | s_wakeup | s_icache_inv | s_ttracedata, _)
            | (s_set_gpr_idx_off, _) => Ok(()),
            _ if self.info.branch => self.item(self.text.reference.unwrap_or(&(simm16 as i16))),
            (_, Format::Sopk) => self.item(format_args!("{simm16:#x}")),
            (_, Format::Sopp) => self.item(simm16),
            _ => Ok(()),
        }
    }

    fn wait(&mut self) -> fmt::Result {
        let (simm16, target) = (self.modifiers.simm16, self.text.target);
        let wait = Wait::from_simm16(simm16, target);
        if wait == Wait::NOTHING || wait.to_simm16(target) != simm16 {
            return self.item(format_args!("{simm16:#x}"));
        }
        let counts = [("vmcnt", wait.vm), ("expcnt", wait.exp), ("lgkmcnt", wait.lgkm)];
        let mut waited = counts.into_iter().filter(|&(_, count)| count != u8::MAX);
        waited.try_for_each(|(name, count)| write!(self.out, " {name}({count})"))
    }

    fn vector(&mut self) -> fmt::Result {
        let modifiers = self.modifiers;
        self.defs()?;
        if self.info.interpolation {
            self.interpolation()?;
        } else if self.text.instruction.opcode != Opcode::v_swap_b32 {
            self.sources()?;
            self.halves()?;
        }
        self.flags(&[
            (modifiers.clamp, "clamp"),
            (modifiers.omod == Omod::Mul2, "mul:2"),
            (modifiers.omod == Omod::Mul4, "mul:4"),
            (modifiers.omod == Omod::Div2, "div:2"),
        ])?;
        match (self.form, modifiers.dpp) {
            (Form::Sdwa, _) => self.sdwa(),
            (_, Some(dpp)) => self.dpp(dpp),
            _ => Ok(()),
        }
    }

    fn interpolation(&mut self) -> fmt::Result {
        let Modifiers { attribute, channel, parameter, op_sel, .. } = *self.modifiers;
        let mut sources = explicit_sources(self.info);
        match sources.next() {
            Some(index) => self.source(index)?,
            None => self.item(["p10", "p20", "p0"][usize::from(parameter.min(2))])?,
        }
        let channel = ['x', 'y', 'z', 'w'][usize::from(channel & 3)];
        self.item(format_args!("attr{attribute}.{channel}"))?;
        sources.try_for_each(|index| self.source(index))?;
        self.flags(&[(op_sel & 1 != 0, "high")])
    }

    fn halves(&mut self) -> fmt::Result {
        let Modifiers { op_sel, op_sel_hi, neg, neg_hi, .. } = *self.modifiers;
        let count = self.info.sources.len();
        match self.info.sources.first().map(|slot| slot.ty) {
            _ if !self.info.op_sel => Ok(()),
            // The result's bit follows those of the sources.
            _ if self.info.format == Format::Vop3 => {
                let sources = op_sel & ((1 << count) - 1);
                self.bits("op_sel", sources | (op_sel >> 3) << count, count + 1, 0)
            }
            Some(Type::Mixed) => {
                self.bits("op_sel", op_sel, count, 0)?;
                self.bits("op_sel_hi", op_sel_hi, count, 0)
            }
            _ => {
                self.bits("op_sel", op_sel, count, 0)?;
                self.bits("op_sel_hi", op_sel_hi, count, 7)?;
                self.bits("neg_lo", neg, count, 0)?;
                self.bits("neg_hi", neg_hi, count, 0)
            }
        }
    }

    fn sdwa(&mut self) -> fmt::Result {
        let sdwa = self.modifiers.sdwa;
        let name = |select: Select| {
            ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"][select as usize]
        };
        if self.info.format != Format::Vopc {
            let unused = match sdwa.unused {
                Unused::Pad => "PAD",
                Unused::SignExtend => "SEXT",
                Unused::Preserve => "PRESERVE",
            };
            write!(self.out, " dst_sel:{} dst_unused:UNUSED_{unused}", name(sdwa.destination))?;
        }
        let count = if self.info.format == Format::Vop1 { 1 } else { 2 };
        (0..count).try_for_each(|it| write!(self.out, " src{it}_sel:{}", name(sdwa.sources[it])))
    }

    fn dpp(&mut self, dpp: Dpp) -> fmt::Result {
        let Dpp { control, row_mask, bank_mask, bound_control } = dpp;
        match control {
            0..=0xff => {
                let lanes = (0..4).map(|lane| control >> (2 * lane) & 3);
                write!(self.out, " quad_perm:[{}]", lanes.format(","))?;
            }
            0x100..0x130 => {
                let name = ["row_shl", "row_shr", "row_ror"][usize::from(control >> 4 & 3)];
                write!(self.out, " {name}:{}", control & 15)?;
            }
            0x130..0x140 => {
                let names = ["wave_shl", "wave_rol", "wave_shr", "wave_ror"];
                write!(self.out, " {}:1", names[usize::from(control >> 2 & 3)])?;
            }
            _ => {
                let names = ["row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"];
                write!(self.out, " {}", names[usize::from(control & 3)])?;
            }
        }
        write!(self.out, " row_mask:{row_mask:#x} bank_mask:{bank_mask:#x}")?;
        self.flags(&[(bound_control, "bound_ctrl:1")])
    }

    fn scalar_memory(&mut self) -> fmt::Result {
        self.defs()?;
        if self.info.sources.is_empty() {
            return Ok(());
        }
        self.source(0)?;
        let offset = self.modifiers.offset;
        if self.source_operand(1) == Operand::Off {
            let sign = if offset < 0 { "-" } else { "" };
            self.item(format_args!("{sign}{:#x}", offset.unsigned_abs()))?;
        } else {
            self.source(1)?;
            self.number("offset", offset)?;
        }
        self.flags(&[(self.modifiers.glc, "glc")])
    }

    fn lds(&mut self) -> fmt::Result {
        self.defs()?;
        self.sources()?;
        let is_pair = self.info.memory.is_some_and(|access| access.pair_stride != 0);
        self.number(if is_pair { "offset0" } else { "offset" }, self.modifiers.offset)?;
        self.number("offset1", self.modifiers.offset1.into())?;
        self.flags(&[(self.modifiers.gds, "gds")])
    }

    fn vector_memory(&mut self) -> fmt::Result {
        let (info, modifiers) = (self.info, self.modifiers);
        if info.sources.is_empty() {
            return Ok(());
        }
        let space = info.memory.map(|access| access.space);
        let is_flat = matches!(space, Some(Space::Flat | Space::Global | Space::Scratch));
        if is_flat || !info.effect {
            self.defs()?;
        }
        let order: &[usize] = match (space, info.effect) {
            (Some(Space::Flat), true) => &[0, 2],
            (Some(Space::Flat), false) => &[0],
            (_, true) if is_flat => &[0, 2, 1],
            (_, false) if is_flat || info.sources[2].optional => &[0, 1],
            (_, false) => &[0, 1, 2],
            (None, true) => &[3, 0, 1],
            (_, true) => &[3, 0, 1, 2],
        };
        order.iter().try_for_each(|&index| self.source(index))?;
        if info.format == Format::Mtbuf {
            write!(self.out, " format:{}", modifiers.format)?;
        }
        self.flags(&[(modifiers.idxen, "idxen"), (modifiers.offen, "offen")])?;
        self.number("offset", modifiers.offset)?;
        if modifiers.dmask != 0 {
            write!(self.out, " dmask:{:#x}", modifiers.dmask)?;
        }
        self.flags(&[
            (modifiers.unorm, "unorm"),
            (modifiers.glc, "glc"),
            (modifiers.slc, "slc"),
            (modifiers.a16, "a16"),
            (modifiers.lds, "lds"),
            (modifiers.tfe, "tfe"),
            (modifiers.lwe, "lwe"),
            (modifiers.da, "da"),
            (modifiers.d16, "d16"),
        ])
    }

    fn export(&mut self) -> fmt::Result {
        let Modifiers { export_target, compressed, done, valid_mask, .. } = *self.modifiers;
        match export_target {
            0..8 => write!(self.out, " mrt{export_target}")?,
            8 => self.out.write_str(" mrtz")?,
            9 => self.out.write_str(" null")?,
            12..16 => write!(self.out, " pos{}", export_target - 12)?,
            32.. => write!(self.out, " param{}", export_target - 32)?,
            _ => write!(self.out, " invalid_target_{export_target}")?,
        }
        (0..4).try_for_each(|channel| self.source(channel >> usize::from(compressed)))?;
        self.flags(&[(done, "done"), (compressed, "compr"), (valid_mask, "vm")])
    }
}

fn relocation_name(relocation: Relocation) -> &'static str {
    match relocation {
        Relocation::Abs32Lo => "abs32@lo",
        Relocation::Abs32Hi => "abs32@hi",
        Relocation::Rel32Lo => "rel32@lo",
        Relocation::Rel32Hi => "rel32@hi",
        Relocation::GotPcRel32Lo => "gotpcrel32@lo",
        Relocation::GotPcRel32Hi => "gotpcrel32@hi",
    }
}
