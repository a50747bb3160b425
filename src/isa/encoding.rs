//! Which instructions can be encoded, and in which form.

use std::ops::RangeInclusive;

use super::{
    Clamp, Dpp, Format, Generation, Info, Kind, Modifiers, Omod, Opcode, Select, Slot, Target,
    Type, Unit, is_inline, literal_word,
};

/// What decides whether an operand can be encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandClass {
    Vgpr,
    /// A scalar register or SCC. Equal numbers are the same register.
    Sgpr(u32),
    /// A lane mask in VCC, which the short, SDWA and DPP forms need.
    Vcc,
    /// M0, where that is known; any `Sgpr` does for an operand that is always M0.
    M0,
    Inline,
    /// A literal with this word.
    Literal(u32),
    /// A literal that a linker fills in.
    Symbol,
    Off,
}

impl OperandClass {
    /// `None` for a 64-bit constant that is neither inline nor a literal.
    #[inline]
    pub fn of_constant(bits: u64, ty: Type) -> Option<Self> {
        if is_inline(bits, ty) {
            Some(Self::Inline)
        } else {
            literal_word(bits, ty).map(Self::Literal)
        }
    }

    #[inline]
    fn is_literal(self) -> bool {
        matches!(self, Self::Literal(_) | Self::Symbol)
    }

    #[inline]
    fn is_scalar_register(self) -> bool {
        matches!(self, Self::Sgpr(_) | Self::Vcc | Self::M0)
    }

    #[inline]
    fn fits(self, slot: Slot) -> bool {
        match (self, slot.kind) {
            (Self::Off, _) => slot.optional,
            (_, Kind::Any) | (Self::Vgpr, Kind::Vgpr) => true,
            (Self::Vgpr, _) | (_, Kind::Vgpr) => false,
            (_, Kind::Scalar) => true,
            (class, Kind::Literal) => !class.is_scalar_register(),
            (class, _) => class.is_scalar_register(),
        }
    }
}

/// One of the ways to encode an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// That of the opcode's format; `_e32` for VOP1, VOP2 and VOPC.
    Native,
    /// VOP1, VOP2 or VOPC as VOP3: `_e64`.
    Long,
    Sdwa,
    Dpp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub form: Form,
    /// In bytes, with the literal.
    pub size: u8,
}

/// The shortest encoding of an instruction with such operands, or `None` if `target` has none.
///
/// Sources are never exchanged. Before registers are allocated, pass [`OperandClass::Vcc`] for a
/// lane mask to ask what would be possible with it in VCC.
pub fn encoding(
    target: Target,
    opcode: Opcode,
    defs: &[OperandClass],
    sources: &[OperandClass],
    modifiers: &Modifiers,
) -> Option<Encoding> {
    let info = opcode.info();
    let most_sources = info.sources.len() + usize::from(info.tied.is_none() && !defs.is_empty());
    let load_to_lds = modifiers.lds && defs.is_empty();
    if !opcode.exists_on(target)
        || defs.len() > info.defs.len()
        || sources.len() > most_sources + usize::from(load_to_lds)
        || !(all_fit(defs, &info.defs) || load_to_lds)
        || !all_fit(sources, &info.sources)
    {
        return None;
    }
    let sources = &sources[..sources.len().min(info.sources.len())];
    let literal = sources.iter().any(|source| source.is_literal());
    let size = match info.unit() {
        Unit::Vector => return vector_encoding(target, opcode, defs, sources, modifiers),
        Unit::Scalar | Unit::Control => {
            let two_literals = matches!(sources, [a, b, ..] if a.is_literal() && b.is_literal() && (a != b || *a == OperandClass::Symbol));
            if two_literals {
                return None;
            }
            if literal || opcode == Opcode::s_setreg_imm32_b32 { 8 } else { 4 }
        }
        _ if !literal && memory_is_legal(target, opcode, sources, modifiers) => 8,
        _ => return None,
    };
    Some(Encoding { form: Form::Native, size })
}

#[inline]
fn all_fit(classes: &[OperandClass], slots: &[Slot]) -> bool {
    let class = |index| classes.get(index).copied().unwrap_or(OperandClass::Off);
    slots.iter().enumerate().all(|(index, &slot)| class(index).fits(slot))
}

/// The values that `Modifiers::offset` can have.
pub fn offset_range(target: Target, opcode: Opcode) -> RangeInclusive<i32> {
    let info = opcode.info();
    match (info.format, target.generation()) {
        (Format::Smem, Generation::Gfx9) if info.sources.first().is_some_and(is_pointer) => {
            -0x10_0000..=0xf_ffff
        }
        (Format::Smem, _) => 0..=0xf_ffff,
        (Format::Ds, _) if info.memory.is_some_and(|access| access.pair_stride != 0) => 0..=255,
        (Format::Ds, _) => 0..=0xffff,
        (Format::Mubuf | Format::Mtbuf, _) | (Format::Flat, Generation::Gfx9) => 0..=4095,
        (Format::Global | Format::Scratch, _) => -4096..=4095,
        _ => 0..=0,
    }
}

fn is_pointer(base: &Slot) -> bool {
    base.ty == Type::B64
}

fn memory_is_legal(
    target: Target,
    opcode: Opcode,
    sources: &[OperandClass],
    modifiers: &Modifiers,
) -> bool {
    let present = |index| sources.get(index).is_some_and(|&class| class != OperandClass::Off);
    let gfx9 = target.generation() == Generation::Gfx9;
    offset_range(target, opcode).contains(&modifiers.offset)
        && match opcode.info().format {
            Format::Smem => gfx9 || !present(1) || modifiers.offset == 0,
            Format::Mubuf | Format::Mtbuf => present(0) == (modifiers.offen || modifiers.idxen),
            Format::Mimg => gfx9 || !modifiers.a16,
            Format::Flat => !present(1),
            Format::Scratch => present(0) != present(1),
            _ => true,
        }
}

fn vector_encoding(
    target: Target,
    opcode: Opcode,
    defs: &[OperandClass],
    sources: &[OperandClass],
    modifiers: &Modifiers,
) -> Option<Encoding> {
    let info = opcode.info();
    if !modifiers_are_allowed(info, modifiers) || !fits_constant_bus(opcode, sources) {
        return None;
    }
    let literal = sources.iter().any(|source| source.is_literal());
    if !matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc) {
        let size = if info.format == Format::Vintrp { 4 } else { 8 };
        return (!literal).then_some(Encoding { form: Form::Native, size });
    }
    let in_vcc = |classes: &[OperandClass], slots: &[Slot]| {
        let mut operands = classes.iter().zip(slots);
        operands.all(|(&class, slot)| slot.kind != Kind::Mask || class == OperandClass::Vcc)
    };
    let masks_in_vcc = in_vcc(defs, &info.defs) && in_vcc(sources, &info.sources);
    let is_vgpr = |index: usize| {
        info.sources.get(index).is_none_or(|slot| slot.kind != Kind::Any)
            || sources[index] == OperandClass::Vgpr
    };
    let scales = modifiers.clamp || modifiers.omod != Omod::None;
    let (form, legal) = if let Some(dpp) = modifiers.dpp {
        let plain = !scales && !modifiers.has_sdwa() && Dpp::is_valid_control(dpp.control);
        (Form::Dpp, info.dpp && plain && masks_in_vcc && is_vgpr(0) && is_vgpr(1))
    } else if modifiers.has_sdwa() {
        let operands_fit = match target.generation() {
            Generation::Gfx8 => {
                masks_in_vcc && is_vgpr(0) && is_vgpr(1) && modifiers.omod == Omod::None
            }
            Generation::Gfx9 => !literal && (masks_in_vcc || info.format == Format::Vopc),
        };
        (Form::Sdwa, operands_fit && selects_are_allowed(info, sources, modifiers))
    } else if masks_in_vcc && is_vgpr(1) && !scales && modifiers.neg | modifiers.abs == 0 {
        let long = literal || info.sources.iter().any(|slot| slot.kind == Kind::Literal);
        return Some(Encoding { form: Form::Native, size: if long { 8 } else { 4 } });
    } else {
        (Form::Long, info.long_form && !literal)
    };
    legal.then_some(Encoding { form, size: 8 })
}

#[inline]
fn modifiers_are_allowed(info: &Info, modifiers: &Modifiers) -> bool {
    let short = matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc);
    let packed = info.format == Format::Vop3p;
    let negates_high = if packed { info.neg & !info.abs } else { 0 };
    let high_attribute = info.interpolation && info.format == Format::Vop3;
    modifiers.neg & !info.neg == 0
        && modifiers.abs & !info.abs == 0
        && modifiers.neg_hi & !negates_high == 0
        && (!modifiers.clamp || info.clamp != Clamp::None)
        && (modifiers.omod == Omod::None || info.omod)
        && (modifiers.op_sel == 0 || info.op_sel || high_attribute)
        && (modifiers.op_sel_hi == 0 || packed)
        && (short || modifiers.dpp.is_none() && !modifiers.has_sdwa())
}

fn selects_are_allowed(info: &Info, sources: &[OperandClass], modifiers: &Modifiers) -> bool {
    let sdwa = modifiers.sdwa;
    let extends_constant = |index: usize| {
        sdwa.sign_extend >> index & 1 != 0 && sources.get(index) == Some(&OperandClass::Inline)
    };
    info.sdwa
        && !(0..2).any(extends_constant)
        && sdwa.sign_extend & info.neg == 0
        && (info.format != Format::Vopc || sdwa.destination == Select::Dword)
        && (info.format != Format::Vop1 || sdwa.sources[1] == Select::Dword)
}

/// A vector instruction reads at most one scalar register or literal.
#[inline]
fn fits_constant_bus(opcode: Opcode, sources: &[OperandClass]) -> bool {
    let info = opcode.info();
    let mut on_bus = None;
    for (&class, slot) in sources.iter().zip(info.sources.iter()) {
        let class = match (class, slot.kind) {
            (OperandClass::Inline, Kind::Literal) => OperandClass::Symbol,
            (OperandClass::Vgpr | OperandClass::Inline | OperandClass::Off, _) => continue,
            // A lane select in M0 does not use the bus.
            (OperandClass::M0, _) if opcode == Opcode::v_writelane_b32 => continue,
            _ => class,
        };
        if on_bus
            .replace(class)
            .is_some_and(|other| other != class || class == OperandClass::Symbol)
        {
            return false;
        }
    }
    true
}
