//! An instruction as machine words.

use smallvec::{SmallVec, smallvec};

use super::fields::{Fields, LITERAL, LONG_OPCODES, OFF, Parts, SIGNATURES};
use crate::isa::{Form, Format, Instruction, Kind, Operand, Target, inline_code, literal_word};

/// One or two words. A literal is the second; that of a symbol is zero.
pub type Words = SmallVec<[u32; 2]>;

/// The shortest encoding, or `None` if `target` has none.
pub fn encode(target: Target, instruction: &Instruction) -> Option<Words> {
    let encoding = instruction.encoding(target)?;
    let info = instruction.info();
    let (format, code) = match LONG_OPCODES.iter().find(|(format, _)| *format == info.format) {
        Some((_, codes)) if encoding.form == Form::Long => (Format::Vop3, codes.start + info.code),
        _ => (info.format, info.code),
    };
    let signature = SIGNATURES.iter().find(|signature| signature.format == format)?;
    let (mut parts, literal) = take_apart(instruction)?;
    let mut fields = Fields { bits: signature.bits.into(), decoding: false, target };
    fields.exchange(signature.opcode.clone(), code.into());
    fields.describe(instruction.opcode, encoding.form, &mut parts);
    let mut words = smallvec![fields.bits as u32];
    if encoding.size == 8 {
        words.push(literal.unwrap_or((fields.bits >> 32) as u32));
    }
    Some(words)
}

fn take_apart(instruction: &Instruction) -> Option<(Parts, Option<u32>)> {
    let mut parts = Parts { defs: [OFF; 2], sources: [OFF; 4], modifiers: *instruction.modifiers };
    for (code, def) in parts.defs.iter_mut().zip(&instruction.defs) {
        *code = def.register().map_or(OFF, |register| register.0);
    }
    let mut literal = None;
    let sources = instruction.sources.iter().zip(instruction.info().sources.iter());
    for (index, (&source, slot)) in sources.enumerate() {
        let ty = instruction.source_type(index);
        parts.sources[index] = match source {
            Operand::Register(first, _) => first.0,
            Operand::Off => OFF,
            Operand::Symbol(_) => {
                literal = Some(0);
                LITERAL
            }
            Operand::Constant(bits) => match inline_code(bits, ty) {
                Some(code) if slot.kind != Kind::Literal => code,
                _ => {
                    literal = Some(literal_word(bits, ty)?);
                    LITERAL
                }
            },
        };
    }
    Some((parts, literal))
}
