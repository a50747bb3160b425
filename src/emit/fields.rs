//! The bit fields of each format, described once for both the encoder and the decoder.

use std::ops::Range;

use crate::isa::{
    Dpp, Form, Format, Info, Kind, Modifiers, Omod, Opcode, Register, Select, Target, Type, Unused,
};

/// Operand codes beside those of registers and inline constants.
pub const OFF: u16 = u16::MAX;
pub const LITERAL: u16 = 255;
pub const SDWA: u16 = 249;
pub const DPP: u16 = 250;

const FIRST_VGPR: u16 = Register::vgpr(0).0;
const NO_SCALAR_ADDRESS: u16 = 0x7f;

/// The bits that identify a format, and the place of its opcode.
pub struct Signature {
    pub format: Format,
    pub mask: u32,
    pub bits: u32,
    pub opcode: Range<u32>,
}

const fn signature(format: Format, mask: u32, bits: u32, opcode: Range<u32>) -> Signature {
    Signature { format, mask, bits, opcode }
}

/// The first that matches a word is its format.
pub static SIGNATURES: [Signature; 20] = [
    signature(Format::Vop1, 0xfe00_0000, 0x7e00_0000, 9..17),
    signature(Format::Vopc, 0xfe00_0000, 0x7c00_0000, 17..25),
    signature(Format::Vop2, 0x8000_0000, 0, 25..31),
    signature(Format::Sop1, 0xff80_0000, 0xbe80_0000, 8..16),
    signature(Format::Sopc, 0xff80_0000, 0xbf00_0000, 16..23),
    signature(Format::Sopp, 0xff80_0000, 0xbf80_0000, 16..23),
    signature(Format::Sopk, 0xf000_0000, 0xb000_0000, 23..28),
    signature(Format::Sop2, 0xc000_0000, 0x8000_0000, 23..30),
    signature(Format::Vop3p, 0xff80_0000, 0xd380_0000, 16..23),
    signature(Format::Vop3, 0xfc00_0000, 0xd000_0000, 16..26),
    signature(Format::Smem, 0xfc00_0000, 0xc000_0000, 18..26),
    signature(Format::Exp, 0xfc00_0000, 0xc400_0000, 0..0),
    signature(Format::Vintrp, 0xfc00_0000, 0xd400_0000, 16..18),
    signature(Format::Ds, 0xfc00_0000, 0xd800_0000, 17..25),
    signature(Format::Flat, 0xfc00_c000, 0xdc00_0000, 18..25),
    signature(Format::Scratch, 0xfc00_c000, 0xdc00_4000, 18..25),
    signature(Format::Global, 0xfc00_c000, 0xdc00_8000, 18..25),
    signature(Format::Mubuf, 0xfc00_0000, 0xe000_0000, 18..25),
    signature(Format::Mtbuf, 0xfc00_0000, 0xe800_0000, 15..19),
    signature(Format::Mimg, 0xfc00_0000, 0xf000_0000, 18..25),
];

/// Where the opcodes of the short vector formats lie among those of VOP3.
pub const LONG_OPCODES: [(Format, Range<u16>); 3] =
    [(Format::Vopc, 0..0x100), (Format::Vop2, 0x100..0x140), (Format::Vop1, 0x140..0x1c0)];

/// An instruction with each operand as its code in a source field.
pub struct Parts {
    pub defs: [u16; 2],
    pub sources: [u16; 4],
    pub modifiers: Modifiers,
}

/// The first 64 bits of an instruction. Each method stores a value in a field when encoding, and
/// loads it from the field when decoding.
pub struct Fields {
    pub bits: u64,
    pub decoding: bool,
    pub target: Target,
}

impl Fields {
    pub fn describe(&mut self, opcode: Opcode, form: Form, parts: &mut Parts) {
        let info = opcode.info();
        match (info.format, form) {
            (Format::Vop3, _) | (_, Form::Long) => self.long_vector(info, parts),
            (Format::Vop1 | Format::Vop2 | Format::Vopc, _) => self.short_vector(info, form, parts),
            (Format::Vop3p, _) => self.packed(info, parts),
            (Format::Vintrp, _) => self.interpolation(info, parts),
            (Format::Sop1 | Format::Sop2 | Format::Sopc, _) => self.scalar(opcode, parts),
            (Format::Sopk | Format::Sopp, _) => self.scalar_immediate(info, parts),
            (Format::Smem, _) => self.scalar_memory(info, parts),
            (Format::Ds, _) => self.lds(info, parts),
            (Format::Mubuf | Format::Mtbuf, _) => self.buffer(info, parts),
            (Format::Mimg, _) => self.image(info, parts),
            (Format::Flat | Format::Global | Format::Scratch, _) => self.flat(info, parts),
            (Format::Exp, _) => self.export(parts),
        }
    }

    #[inline]
    pub fn exchange(&mut self, at: Range<u32>, value: u32) -> u32 {
        let mask = (1u64 << at.len()) - 1;
        if !self.decoding {
            self.bits |= (u64::from(value) & mask) << at.start;
        }
        (self.bits >> at.start & mask) as u32
    }

    fn test(&mut self, at: u32, value: bool) -> bool {
        self.exchange(at..at + 1, value.into()) != 0
    }

    fn flag(&mut self, at: u32, value: &mut bool) {
        *value = self.test(at, *value);
    }

    fn byte(&mut self, at: Range<u32>, value: &mut u8) {
        *value = self.exchange(at, (*value).into()) as u8;
    }

    /// Some bits of a mask, from its bit `first` up.
    fn part(&mut self, at: Range<u32>, mask: &mut u8, first: u32) {
        *mask |= (self.exchange(at, u32::from(*mask) >> first) << first) as u8;
    }

    fn code(&mut self, at: Range<u32>, code: &mut u16) {
        *code = self.exchange(at, (*code).into()) as u16;
    }

    fn vgpr(&mut self, start: u32, code: &mut u16) {
        *code = FIRST_VGPR + self.exchange(start..start + 8, (*code).into()) as u16;
    }

    fn vgpr_if(&mut self, present: bool, start: u32, code: &mut u16) {
        if present { self.vgpr(start, code) } else { *code = OFF }
    }

    /// A group of SGPRs, whose field leaves out `shift` low bits.
    fn aligned(&mut self, at: Range<u32>, shift: u32, code: &mut u16) {
        *code = (self.exchange(at, u32::from(*code) >> shift) << shift) as u16;
    }

    fn unsigned_offset(&mut self, at: Range<u32>, offset: &mut i32) {
        *offset = self.exchange(at, *offset as u32) as i32;
    }

    fn signed_offset(&mut self, at: Range<u32>, offset: &mut i32) {
        let spare = 32 - at.len();
        *offset = (self.exchange(at, *offset as u32) as i32) << spare >> spare;
    }

    /// One of `choices`, which are in the order of their numbers. A reserved number is the last.
    fn choice<T: Copy + PartialEq>(&mut self, at: Range<u32>, choices: &[T], value: &mut T) {
        let number = choices.iter().position(|choice| choice == value).unwrap_or(0);
        *value = choices[(self.exchange(at, number as u32) as usize).min(choices.len() - 1)];
    }

    fn omod(&mut self, start: u32, omod: &mut Omod) {
        self.choice(start..start + 2, &[Omod::None, Omod::Mul2, Omod::Mul4, Omod::Div2], omod);
    }

    /// The 8-bit result field of a vector instruction.
    fn result(&mut self, start: u32, info: &Info, code: &mut u16) {
        match info.defs.first().map(|slot| slot.kind) {
            Some(Kind::Vgpr) => self.vgpr(start, code),
            Some(_) => self.code(start..start + 8, code),
            None => {}
        }
    }

    fn scalar(&mut self, opcode: Opcode, parts: &mut Parts) {
        let info = opcode.info();
        if info.defs.first().is_some_and(|slot| slot.kind == Kind::Sgpr) {
            self.code(16..23, &mut parts.defs[0]);
        }
        for (index, start) in explicit_sources(info).zip([0, 8]) {
            self.code(start..start + 8, &mut parts.sources[index]);
        }
        if opcode == Opcode::s_set_gpr_idx_on {
            self.code(8..12, &mut parts.modifiers.simm16);
        }
    }

    fn scalar_immediate(&mut self, info: &Info, parts: &mut Parts) {
        self.code(0..16, &mut parts.modifiers.simm16);
        if info.defs.first().is_some_and(|slot| slot.kind == Kind::Sgpr) {
            self.code(16..23, &mut parts.defs[0]);
        } else if info.sources.first().is_some_and(|slot| slot.kind == Kind::Sgpr) {
            self.code(16..23, &mut parts.sources[0]);
        }
    }

    fn scalar_memory(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { defs, sources: [base, register, ..], modifiers } = parts;
        if !info.defs.is_empty() {
            self.code(6..13, &mut defs[0]);
        }
        if info.sources.is_empty() {
            return;
        }
        self.aligned(0..6, 1, base);
        self.flag(16, &mut modifiers.glc);
        let has_immediate = self.test(17, *register == OFF || modifiers.offset != 0);
        let has_last_field = self.test(14, has_immediate && *register != OFF);
        match (has_immediate, self.target.is_gfx9()) {
            (true, true) => self.signed_offset(32..53, &mut modifiers.offset),
            (true, false) => self.unsigned_offset(32..52, &mut modifiers.offset),
            (false, _) => self.code(32..39, register),
        }
        if has_last_field {
            self.code(57..64, register);
        }
    }

    fn short_vector(&mut self, info: &Info, form: Form, parts: &mut Parts) {
        if info.format != Format::Vopc {
            self.result(17, info, &mut parts.defs[0]);
        }
        let mut sources = explicit_sources(info).filter(|&it| info.sources[it].kind != Kind::Mask);
        let (first, second) = (sources.next(), sources.next());
        match form {
            Form::Sdwa => return self.sdwa(info, parts),
            Form::Dpp => self.dpp(parts),
            _ => first.into_iter().for_each(|index| self.code(0..9, &mut parts.sources[index])),
        }
        match (info.format, second) {
            // v_swap_b32 names each of its registers once.
            (Format::Vop1, Some(_)) => {
                (parts.defs[1], parts.sources[1]) = (parts.sources[0], parts.defs[0]);
            }
            (_, Some(index)) => self.vgpr(9, &mut parts.sources[index]),
            (_, None) => {}
        }
    }

    fn sdwa(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { defs, sources, modifiers } = parts;
        self.exchange(0..9, SDWA.into());
        let count = if info.format == Format::Vop1 { 1 } else { 2 };
        for (index, (field, start)) in [(32, 48), (9, 56)].into_iter().enumerate().take(count) {
            if self.test(start + 7, sources[index] < FIRST_VGPR) {
                self.code(field..field + 8, &mut sources[index]);
            } else {
                self.vgpr(field, &mut sources[index]);
            }
            self.choice(start..start + 3, &Select::ALL, &mut modifiers.sdwa.sources[index]);
            self.part(start + 3..start + 4, &mut modifiers.sdwa.sign_extend, index as u32);
            self.part(start + 4..start + 5, &mut modifiers.neg, index as u32);
            self.part(start + 5..start + 6, &mut modifiers.abs, index as u32);
        }
        if info.format != Format::Vopc {
            self.choice(40..43, &Select::ALL, &mut modifiers.sdwa.destination);
            let choices = [Unused::Pad, Unused::SignExtend, Unused::Preserve];
            self.choice(43..45, &choices, &mut modifiers.sdwa.unused);
            self.flag(45, &mut modifiers.clamp);
            self.omod(46, &mut modifiers.omod);
        } else if self.test(47, defs[0] != Register::VCC.0) {
            self.code(40..47, &mut defs[0]);
        }
    }

    fn dpp(&mut self, parts: &mut Parts) {
        let Parts { sources, modifiers, .. } = parts;
        self.exchange(0..9, DPP.into());
        self.vgpr(32, &mut sources[0]);
        let blank = Dpp { control: 0, row_mask: 0, bank_mask: 0, bound_control: false };
        let dpp = modifiers.dpp.get_or_insert(blank);
        self.code(40..49, &mut dpp.control);
        self.flag(51, &mut dpp.bound_control);
        self.byte(56..60, &mut dpp.bank_mask);
        self.byte(60..64, &mut dpp.row_mask);
        for (index, start) in [(0, 52), (1, 54)] {
            self.part(start..start + 1, &mut modifiers.neg, index);
            self.part(start + 1..start + 2, &mut modifiers.abs, index);
        }
    }

    fn long_vector(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { defs, sources, modifiers } = parts;
        // The attribute takes the place of the first source.
        let skipped = u32::from(info.interpolation);
        if info.interpolation {
            self.byte(32..38, &mut modifiers.attribute);
            self.byte(38..40, &mut modifiers.channel);
            self.part(40..41, &mut modifiers.op_sel, 0);
        }
        self.result(0, info, &mut defs[0]);
        if info.defs.len() == 2 {
            self.code(8..15, &mut defs[1]);
        } else {
            self.byte(8 + skipped..11, &mut modifiers.abs);
            if info.op_sel {
                self.byte(11..15, &mut modifiers.op_sel);
            }
        }
        self.flag(15, &mut modifiers.clamp);
        for (index, start) in explicit_sources(info).zip((32 + 9 * skipped..).step_by(9)) {
            self.code(start..start + 9, &mut sources[index]);
        }
        self.omod(59, &mut modifiers.omod);
        self.byte(61 + skipped..64, &mut modifiers.neg);
    }

    fn packed(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { defs, sources, modifiers } = parts;
        self.vgpr(0, &mut defs[0]);
        let is_mix = info.sources[0].ty == Type::Mixed;
        self.byte(8..11, if is_mix { &mut modifiers.abs } else { &mut modifiers.neg_hi });
        self.byte(11..11 + info.sources.len() as u32, &mut modifiers.op_sel);
        if !info.op_sel {
            self.exchange(59..61, 3);
        } else {
            self.part(59..61, &mut modifiers.op_sel_hi, 0);
        }
        // The bit of a source that has no halves is set, as LLVM sets it.
        if info.sources.len() == 2 || !info.op_sel {
            self.test(14, true);
        } else {
            self.part(14..15, &mut modifiers.op_sel_hi, 2);
        }
        self.flag(15, &mut modifiers.clamp);
        for (index, start) in explicit_sources(info).zip([32, 41, 50]) {
            self.code(start..start + 9, &mut sources[index]);
        }
        self.byte(61..64, &mut modifiers.neg);
    }

    fn interpolation(&mut self, info: &Info, parts: &mut Parts) {
        match explicit_sources(info).next() {
            Some(index) => self.vgpr(0, &mut parts.sources[index]),
            None => self.byte(0..8, &mut parts.modifiers.parameter),
        }
        self.byte(8..10, &mut parts.modifiers.channel);
        self.byte(10..16, &mut parts.modifiers.attribute);
        self.vgpr(18, &mut parts.defs[0]);
    }

    fn lds(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { defs, sources, modifiers } = parts;
        if info.memory.is_some_and(|access| access.pair_stride != 0) {
            self.unsigned_offset(0..8, &mut modifiers.offset);
            self.byte(8..16, &mut modifiers.offset1);
        } else {
            self.unsigned_offset(0..16, &mut modifiers.offset);
        }
        self.flag(16, &mut modifiers.gds);
        for (index, start) in explicit_sources(info).zip([32, 40, 48]) {
            self.vgpr(start, &mut sources[index]);
        }
        self.vgpr_if(!info.defs.is_empty(), 56, &mut defs[0]);
    }

    /// The one field for what a buffer or image instruction reads and what it writes.
    fn data(&mut self, info: &Info, parts: &mut Parts) {
        if info.effect {
            self.vgpr(40, &mut parts.sources[3]);
            let returns = !info.defs.is_empty() && parts.modifiers.glc;
            parts.defs[0] = if returns { parts.sources[3] } else { OFF };
        } else {
            self.vgpr_if(!parts.modifiers.lds, 40, &mut parts.defs[0]);
        }
    }

    fn buffer(&mut self, info: &Info, parts: &mut Parts) {
        if info.sources.is_empty() {
            return;
        }
        let Parts { sources, modifiers, .. } = parts;
        self.unsigned_offset(0..12, &mut modifiers.offset);
        self.flag(12, &mut modifiers.offen);
        self.flag(13, &mut modifiers.idxen);
        self.flag(14, &mut modifiers.glc);
        if info.format == Format::Mtbuf {
            self.byte(19..26, &mut modifiers.format);
            self.flag(54, &mut modifiers.slc);
        } else {
            self.flag(16, &mut modifiers.lds);
            self.flag(17, &mut modifiers.slc);
        }
        self.vgpr_if(modifiers.offen || modifiers.idxen, 32, &mut sources[0]);
        self.aligned(48..53, 2, &mut sources[1]);
        self.flag(55, &mut modifiers.tfe);
        self.code(56..64, &mut sources[2]);
        self.data(info, parts);
    }

    fn image(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { sources, modifiers, .. } = parts;
        self.byte(8..12, &mut modifiers.dmask);
        self.flag(12, &mut modifiers.unorm);
        self.flag(13, &mut modifiers.glc);
        self.flag(14, &mut modifiers.da);
        self.flag(15, &mut modifiers.a16);
        self.flag(16, &mut modifiers.tfe);
        self.flag(17, &mut modifiers.lwe);
        self.flag(25, &mut modifiers.slc);
        self.vgpr(32, &mut sources[0]);
        self.aligned(48..53, 2, &mut sources[1]);
        if !info.sources[2].optional {
            self.aligned(53..58, 2, &mut sources[2]);
        }
        self.flag(63, &mut modifiers.d16);
        self.data(info, parts);
    }

    fn flat(&mut self, info: &Info, parts: &mut Parts) {
        let Parts { defs, sources: [vector, scalar, data, _], modifiers } = parts;
        if info.format == Format::Flat {
            self.unsigned_offset(0..12, &mut modifiers.offset);
        } else {
            self.signed_offset(0..13, &mut modifiers.offset);
            self.code(48..55, scalar);
            if *scalar == NO_SCALAR_ADDRESS {
                *scalar = OFF;
            }
        }
        self.flag(13, &mut modifiers.lds);
        self.flag(16, &mut modifiers.glc);
        self.flag(17, &mut modifiers.slc);
        self.vgpr_if(info.format != Format::Scratch || *scalar == OFF, 32, vector);
        if info.effect {
            self.vgpr(40, data);
        }
        let returns = if info.effect { modifiers.glc } else { !modifiers.lds };
        self.vgpr_if(returns && !info.defs.is_empty(), 56, &mut defs[0]);
    }

    fn export(&mut self, parts: &mut Parts) {
        let Parts { sources, modifiers, .. } = parts;
        self.byte(4..10, &mut modifiers.export_target);
        self.flag(10, &mut modifiers.compressed);
        self.flag(11, &mut modifiers.done);
        self.flag(12, &mut modifiers.valid_mask);
        let (count, channels) = if modifiers.compressed { (2, 2) } else { (4, 1) };
        for (source, index) in sources.iter_mut().zip(0..count) {
            let enable = if *source == OFF { 0 } else { 3 };
            let enabled = self.exchange(channels * index..channels * (index + 1), enable) != 0;
            self.vgpr_if(enabled, 32 + 8 * index, source);
        }
    }
}

/// The sources that have a field in the long form: not the tied one, a literal, SCC, VCC or M0.
pub fn explicit_sources(info: &Info) -> impl Iterator<Item = usize> {
    (0..info.sources.len()).filter(|&index| {
        info.tied != Some(index as u8)
            && !matches!(info.sources[index].kind, Kind::Scc | Kind::Vcc | Kind::M0 | Kind::Literal)
    })
}
