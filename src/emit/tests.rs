//! Every entry of the instruction table, with varied operands and modifiers, decodes to what was
//! encoded, and `llvm-mc` assembles its text to the same bytes.

use std::process::Command;

use fastrand::Rng;
use itertools::Itertools;

use super::{decode, encode, instruction_text};
use crate::isa::{
    Clamp, Dpp, Format, ImageOperation, Info, Instruction, Kind, Modifiers, Omod, Opcode, Operand,
    Os, Processor, Register, Select, Target, Type, Unused, inline_value, literal_value,
    offset_range,
};

const VARIANTS: usize = 40;
const ATTEMPTS: usize = 2000;

struct Generator {
    random: Rng,
    target: Target,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn sometimes(&mut self) -> bool {
        self.random.u8(..3) == 0
    }

    fn bits_of(&mut self, allowed: u8) -> u8 {
        if self.sometimes() { self.random.u8(..) & allowed } else { 0 }
    }

    fn vgpr(&mut self, dwords: u8) -> Operand {
        Operand::vgpr(self.random.u16(..=256 - u16::from(dwords)), dwords)
    }

    fn sgpr(&mut self, dwords: u8) -> Operand {
        let alignment = u16::from(dwords.min(4));
        Operand::sgpr(self.random.u16(..80) / alignment * alignment, dwords)
    }

    fn constant(&mut self, ty: Type) -> Operand {
        // LLVM reads a float written for a 16-bit integer in a way of its own.
        let last = if ty == Type::B16 { 208 } else { 248 };
        let inline = inline_value(self.random.u16(128..=last), ty).filter(|_| self.random.bool());
        Operand::Constant(inline.unwrap_or(literal_value(self.random.u32(..), ty)))
    }

    fn operand(&mut self, kind: Kind, ty: Type, dwords: u8) -> Operand {
        match (kind, self.random.u8(..8)) {
            (Kind::Scc, _) => Operand::SCC,
            (Kind::M0, _) => Operand::M0,
            (Kind::Vcc, _) | (Kind::Mask, ..4) => Operand::VCC,
            (Kind::Vgpr, _) | (Kind::Any, 4..) => self.vgpr(dwords),
            (Kind::Literal, _) | (Kind::Scalar | Kind::Any, ..2) => self.constant(ty),
            (Kind::Scalar | Kind::Any, 2) => {
                Operand::Register(self.pick(&[Register::VCC, Register::EXEC]), dwords)
            }
            _ => self.sgpr(dwords),
        }
    }

    fn vector_modifiers(&mut self, info: &Info) -> Modifiers {
        let mut modifiers = Modifiers {
            neg: self.bits_of(info.neg),
            abs: self.bits_of(info.abs),
            clamp: info.clamp != Clamp::None && self.sometimes(),
            ..Modifiers::default()
        };
        if info.omod && self.sometimes() {
            modifiers.omod = self.pick(&[Omod::Mul2, Omod::Mul4, Omod::Div2]);
        }
        let sources = (1 << info.sources.len()) - 1;
        if info.interpolation {
            (modifiers.attribute, modifiers.channel) = (self.random.u8(..33), self.random.u8(..4));
            modifiers.op_sel = self.bits_of((info.format == Format::Vop3).into());
        } else if info.op_sel && info.format == Format::Vop3 {
            modifiers.op_sel = self.bits_of(sources | 8);
        } else if info.op_sel {
            (modifiers.op_sel, modifiers.op_sel_hi) =
                (self.bits_of(sources), !self.bits_of(7) & sources);
            modifiers.neg_hi = self.bits_of(info.neg & !info.abs);
        } else if info.sdwa && self.sometimes() {
            self.select_parts(info, &mut modifiers);
        } else if info.dpp && self.sometimes() {
            let (row_mask, bank_mask) = (self.random.u8(..16), self.random.u8(..16));
            let (control, bound_control) = (self.random.u16(0xf0..0x144), self.random.bool());
            modifiers.dpp = Some(Dpp { control, row_mask, bank_mask, bound_control });
        }
        modifiers
    }

    fn select_parts(&mut self, info: &Info, modifiers: &mut Modifiers) {
        let sdwa = &mut modifiers.sdwa;
        sdwa.sign_extend = self.bits_of(1);
        sdwa.sources[0] = self.pick(&Select::ALL[..6]);
        if info.format != Format::Vop1 {
            sdwa.sources[1] = self.pick(&Select::ALL);
            sdwa.sign_extend |= self.bits_of(2);
        }
        if info.format != Format::Vopc {
            sdwa.destination = self.pick(&Select::ALL);
            sdwa.unused = self.pick(&[Unused::Pad, Unused::SignExtend, Unused::Preserve]);
        }
    }

    fn modifiers(&mut self, opcode: Opcode) -> Modifiers {
        use Opcode::*;
        let info = opcode.info();
        let mut modifiers = Modifiers::default();
        let [glc, slc, first, second, third] = [(); 5].map(|()| self.random.bool());
        if info.memory.is_some() {
            modifiers.offset = self.random.i32(offset_range(self.target, opcode));
        }
        match info.format {
            Format::Sopk => modifiers.simm16 = self.random.u16(..),
            Format::Sopp if info.branch || matches!(opcode, s_waitcnt | s_nop | s_sleep) => {
                modifiers.simm16 = self.random.u16(..);
            }
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp => {}
            Format::Smem => modifiers.glc = glc && info.memory.is_some(),
            Format::Ds => {
                let is_pair = info.memory.is_some_and(|access| access.pair_stride != 0);
                modifiers.offset1 = if is_pair { self.random.u8(..) } else { 0 };
                modifiers.gds = first && info.memory.is_some()
                    || opcode == ds_ordered_count
                    || info.name.contains("gws");
            }
            Format::Mubuf if info.memory.is_none() => {}
            Format::Mubuf | Format::Mtbuf => {
                modifiers = Modifiers { glc, slc, offen: first, idxen: second, ..modifiers };
                modifiers.format =
                    if info.format == Format::Mtbuf { self.random.u8(..128) } else { 0 };
            }
            Format::Flat | Format::Global | Format::Scratch => {
                (modifiers.glc, modifiers.slc) = (glc, slc)
            }
            Format::Mimg => {
                modifiers =
                    Modifiers { glc, slc, unorm: first, da: second, ..self.image_data(info) }
            }
            Format::Exp => {
                modifiers =
                    Modifiers { done: first, valid_mask: second, compressed: third, ..modifiers };
                modifiers.export_target = self.pick(&[0, 7, 8, 9, 12, 15, 32, 63]);
            }
            _ => modifiers = self.vector_modifiers(info),
        }
        modifiers
    }

    fn image_data(&mut self, info: &Info) -> Modifiers {
        let image = info.image.unwrap();
        let (dmask, has_d16) = match image.operation {
            ImageOperation::Atomic(_) => (3, false),
            ImageOperation::Gather4 => (1 << self.random.u8(..4), true),
            ImageOperation::GetLod | ImageOperation::GetResinfo => (self.random.u8(1..16), false),
            _ => (self.random.u8(1..16), !image.packed),
        };
        let is_load = image.operation == ImageOperation::Load;
        let [d16, tfe, lwe] = [has_d16, is_load, is_load].map(|may| may && self.sometimes());
        Modifiers { dmask, d16, tfe, lwe, ..Modifiers::default() }
    }

    fn instruction(&mut self, opcode: Opcode) -> Instruction {
        let (info, modifiers, target) = (opcode.info(), self.modifiers(opcode), self.target);
        let mut instruction = Instruction::new(opcode, &[], &[]).with(modifiers);
        let has_second = self.random.bool() && info.format != Format::Mimg;
        for (index, slot) in info.sources.iter().enumerate() {
            let dwords = opcode.source_dwords(index, &modifiers, has_second, target);
            let dwords = dwords.unwrap_or_else(|| shortest_address(info));
            let is_off = match (slot.kind, index) {
                _ if !slot.optional || info.tied == Some(index as u8) => false,
                (Kind::M0, _) if target.is_gfx9() && !modifiers.gds => continue,
                (Kind::M0, _) if info.format == Format::Flat => continue,
                (Kind::M0, _) => false,
                (Kind::Sgpr, _) => !has_second,
                _ => dwords == 0 || self.sometimes() || modifiers.compressed && index > 1,
            };
            let ty = opcode.source_type(index, &modifiers);
            let source = if is_off { Operand::Off } else { self.operand(slot.kind, ty, dwords) };
            instruction.sources.push(source);
        }
        for (index, slot) in
            info.defs.iter().enumerate().filter(|(_, it)| !it.optional || modifiers.glc)
        {
            let dwords = opcode.def_dwords(index, &modifiers, target);
            instruction.defs.push(self.operand(slot.kind, slot.ty, dwords));
        }
        if let Some(tied) = instruction.tied_source() {
            instruction.sources[tied] = instruction.defs[0];
        }
        if opcode == Opcode::v_swap_b32 {
            instruction.sources = instruction.defs.iter().rev().copied().collect();
        }
        instruction
    }

    fn variants(&mut self, opcode: Opcode) -> Vec<Instruction> {
        let target = self.target;
        let overlaps =
            |it: &Instruction| it.sources.iter().any(|source| source.overlaps(it.defs[0]));
        let candidates = (0..ATTEMPTS).map(|_| self.instruction(opcode));
        let legal = candidates.filter(|it| {
            it.encoding(target).is_some() && !(it.info().early_clobber && overlaps(it))
        });
        let variants = legal.take(VARIANTS).collect_vec();
        assert!(!variants.is_empty(), "{opcode} has no encoding");
        variants
    }
}

/// That of a one-dimensional image.
fn shortest_address(info: &Info) -> u8 {
    let image = info.image.unwrap();
    let extras = [image.offset, image.bias, image.compare, image.lod, image.clamp, image.mip];
    1 + 2 * u8::from(image.derivatives) + extras.map(u8::from).iter().sum::<u8>()
}

fn check_round_trip(target: Target, instruction: &Instruction) {
    let words = encode(target, instruction).unwrap();
    let (mut decoded, length) = decode(target, &words).unwrap_or_else(|| panic!("{instruction:?}"));
    assert_eq!(length, words.len(), "{instruction:?}");
    // The decoder adds a destination's old value, and cannot know an image's dimensions.
    decoded.sources.truncate(instruction.sources.len());
    if instruction.info().format == Format::Mimg {
        let first = decoded.sources[0].register().unwrap();
        decoded.sources[0] = Operand::Register(first, shortest_address(instruction.info()));
    }
    assert_eq!(&decoded, instruction);
}

fn assemble(text: &str, processor: Processor) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple=amdgcn", "-show-encoding", "-mcpu", processor.name()]).arg(file.path());
    let output = command.output().expect("scripts/test installs llvm-mc-22");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn check(processor: Processor) {
    let target = Target::new(processor, Os::None);
    let mut generator = Generator { random: Rng::with_seed(processor as u64), target };
    let opcodes = Opcode::ALL.iter().filter(|opcode| opcode.exists_on(target));
    let instructions = opcodes.flat_map(|&opcode| generator.variants(opcode)).collect_vec();
    let text = instructions.iter().map(|it| instruction_text(it, target)).join("\n");
    let listing = assemble(&text, processor);
    let encodings = listing.lines().filter_map(|line| line.split_once("; encoding: "));
    let differences =
        instructions.iter().zip_eq(encodings).filter_map(|(instruction, (line, theirs))| {
            let bytes = encode(target, instruction).unwrap().into_iter().flat_map(u32::to_le_bytes);
            let ours = format!("[{}]", bytes.map(|byte| format!("{byte:#04x}")).join(","));
            (ours != theirs).then(|| format!("{line} is {theirs}, not {ours}"))
        });
    let differences = differences.collect_vec();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    instructions.iter().for_each(|instruction| check_round_trip(target, instruction));
}

#[test]
fn gfx8_with_unpacked_d16_agrees_with_llvm() {
    check(Processor::Gfx802);
}

#[test]
fn gfx8_with_packed_d16_agrees_with_llvm() {
    check(Processor::Gfx810);
}

#[test]
fn gfx900_agrees_with_llvm() {
    check(Processor::Gfx900);
}

#[test]
fn gfx906_agrees_with_llvm() {
    check(Processor::Gfx906);
}

#[test]
fn any_words_decode_and_print_without_a_panic() {
    let mut random = Rng::with_seed(1);
    let mut decoded = 0;
    for target in Processor::all().map(|processor| Target::new(processor, Os::None)) {
        for _ in 0..20_000 {
            let words = [random.u32(..), random.u32(..)];
            if let Some((instruction, _)) = decode(target, &words) {
                assert!(
                    instruction_text(&instruction, target)
                        .contains(instruction.opcode.name_on(target))
                );
                decoded += 1;
            }
        }
    }
    assert!(decoded > 50_000);
}

#[test]
fn twins_are_mutual_and_names_find_their_opcodes() {
    for &opcode in Opcode::ALL {
        let info = opcode.info();
        assert_eq!(Opcode::from_name(info.name), Some(opcode));
        assert!(info.swapped.is_none_or(|twin| twin.info().swapped == Some(opcode)), "{opcode}");
        assert!(info.inverse.is_none_or(|twin| twin.info().inverse == Some(opcode)), "{opcode}");
        assert!(
            info.cmpx.is_none_or(
                |twin| twin.info().writes_exec && twin.info().condition == info.condition
            )
        );
        assert!(
            info.memory.is_none_or(|access| Opcode::for_memory(access) == Some(opcode)),
            "{opcode}"
        );
        assert!(
            info.image.is_none_or(|image| Opcode::for_image(image) == Some(opcode)),
            "{opcode}"
        );
    }
}
