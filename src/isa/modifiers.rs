//! The fields of an instruction besides its opcode and operands.

use std::ops::{Deref, DerefMut};

use super::{Generation, Target};

/// A factor applied to a float result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Omod {
    #[default]
    None,
    Mul2,
    Mul4,
    Div2,
}

/// The part of a register that SDWA reads or writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Select {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
}

impl Select {
    /// In the order of their encodings.
    pub const ALL: [Self; 7] =
        [Self::Byte0, Self::Byte1, Self::Byte2, Self::Byte3, Self::Word0, Self::Word1, Self::Dword];

    /// The lowest bit of the part, and its number of bits.
    pub const fn field(self) -> (u32, u32) {
        match self {
            Self::Dword => (0, 32),
            Self::Word0 => (0, 16),
            Self::Word1 => (16, 16),
            byte => (8 * byte as u32, 8),
        }
    }
}

/// What SDWA does with the rest of the destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unused {
    /// Zeroes it.
    #[default]
    Pad,
    /// Sign-extends above the part and zeroes below it.
    SignExtend,
    Preserve,
}

/// Sub-dword addressing. The default selects whole registers, and needs no SDWA encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sdwa {
    pub sources: [Select; 2],
    /// The integer sources that are sign-extended, a bit each.
    pub sign_extend: u8,
    pub destination: Select,
    pub unused: Unused,
}

/// Data-parallel primitives: the first source comes from another lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dpp {
    /// The hardware's `dpp_ctrl`, which is also that of `llvm.amdgcn.update.dpp`.
    pub control: u16,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// A lane whose source is out of range or inactive reads 0, instead of being disabled.
    pub bound_control: bool,
}

impl Dpp {
    /// Whether GFX8 and GFX9 define this `dpp_ctrl`.
    pub const fn is_valid_control(control: u16) -> bool {
        matches!(
            control,
            0..=0xff
                | 0x101..=0x10f
                | 0x111..=0x11f
                | 0x121..=0x12f
                | 0x130
                | 0x134
                | 0x138
                | 0x13c
                | 0x140..=0x143
        )
    }
}

/// Every modifier of every format. Those that a format lacks stay at their defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Modifiers {
    /// A bit for each source; for a packed source, its low half.
    pub neg: u8,
    /// A bit for each source, those of the mix instructions too. It applies before `neg`.
    pub abs: u8,
    /// A bit for each packed source.
    pub neg_hi: u8,
    /// A bit for each source whose high half is read (for the low result, if packed). Bit 3 makes
    /// a VOP3 instruction write the high half. For 16-bit interpolation, bit 0 is `high`.
    pub op_sel: u8,
    /// A bit for each packed source whose high half is read for the high result, so an ordinary
    /// packed instruction has them all set. For the mix instructions, the sources that are f16.
    pub op_sel_hi: u8,
    pub clamp: bool,
    pub omod: Omod,
    pub sdwa: Sdwa,
    pub dpp: Option<Dpp>,
    /// The immediate offset in bytes; for a DS pair, `offset0` in the pair's units.
    pub offset: i32,
    /// The second offset of a DS pair.
    pub offset1: u8,
    pub glc: bool,
    pub slc: bool,
    pub offen: bool,
    pub idxen: bool,
    pub gds: bool,
    /// A buffer, global or scratch load writes to LDS.
    pub lds: bool,
    pub tfe: bool,
    pub lwe: bool,
    pub dmask: u8,
    pub unorm: bool,
    pub da: bool,
    pub d16: bool,
    /// 16-bit image addresses on GFX9.
    pub a16: bool,
    /// A typed buffer's data format in bits 0 to 3, and its number format in bits 4 to 6.
    pub format: u8,
    pub export_target: u8,
    pub compressed: bool,
    pub done: bool,
    pub valid_mask: bool,
    pub attribute: u8,
    pub channel: u8,
    /// What `v_interp_mov_f32` reads: P10, P20 or P0 for 0, 1 or 2.
    pub parameter: u8,
    /// The immediate of SOPK and SOPP, and the mode of `s_set_gpr_idx_on`.
    pub simm16: u16,
}

impl Default for Modifiers {
    #[inline]
    fn default() -> Self {
        Self::NONE
    }
}

impl Modifiers {
    pub const NONE: Self = Self {
        neg: 0,
        abs: 0,
        neg_hi: 0,
        op_sel: 0,
        op_sel_hi: 0,
        clamp: false,
        omod: Omod::None,
        sdwa: Sdwa {
            sources: [Select::Dword; 2],
            sign_extend: 0,
            destination: Select::Dword,
            unused: Unused::Pad,
        },
        dpp: None,
        offset: 0,
        offset1: 0,
        glc: false,
        slc: false,
        offen: false,
        idxen: false,
        gds: false,
        lds: false,
        tfe: false,
        lwe: false,
        dmask: 0,
        unorm: false,
        da: false,
        d16: false,
        a16: false,
        format: 0,
        export_target: 0,
        compressed: false,
        done: false,
        valid_mask: false,
        attribute: 0,
        channel: 0,
        parameter: 0,
        simm16: 0,
    };

    /// Only the immediate of a SOPK or SOPP instruction.
    pub fn immediate(simm16: u16) -> Self {
        Self { simm16, ..Self::default() }
    }

    /// Whether some part of a register is selected.
    #[inline]
    pub fn has_sdwa(&self) -> bool {
        self.sdwa.sources != [Select::Dword; 2] || self.sdwa.destination != Select::Dword
    }

    /// The modifiers for the same instruction with its first two sources exchanged.
    pub fn with_sources_swapped(mut self) -> Self {
        let Self { neg, abs, neg_hi, op_sel, op_sel_hi, sdwa, .. } = &mut self;
        for bits in [neg, abs, neg_hi, op_sel, op_sel_hi, &mut sdwa.sign_extend] {
            *bits = *bits & !3 | (*bits & 1) << 1 | (*bits & 2) >> 1;
        }
        self.sdwa.sources.swap(0, 1);
        self
    }
}

/// Modifiers in one word. Most instructions have none, and every pass reads all instructions.
#[derive(Clone, Debug, Default)]
pub struct ThinModifiers(Option<Box<Modifiers>>);

impl From<Modifiers> for ThinModifiers {
    #[inline]
    fn from(modifiers: Modifiers) -> Self {
        Self((modifiers != Modifiers::NONE).then(|| Box::new(modifiers)))
    }
}

impl Deref for ThinModifiers {
    type Target = Modifiers;

    #[inline]
    fn deref(&self) -> &Modifiers {
        self.0.as_deref().unwrap_or(&Modifiers::NONE)
    }
}

impl DerefMut for ThinModifiers {
    fn deref_mut(&mut self) -> &mut Modifiers {
        self.0.get_or_insert_default()
    }
}

impl PartialEq for ThinModifiers {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for ThinModifiers {}

/// The operand of `s_getreg` and `s_setreg`: some bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterField {
    pub register: u16,
    pub first: u16,
    pub bits: u16,
}

impl RegisterField {
    /// The number of the MODE register.
    pub const MODE: u16 = 1;
    /// The mode in which vector instructions are skipped.
    pub const VSKIP: Self = Self::of_mode(28, 1);

    pub const fn of_mode(first: u16, bits: u16) -> Self {
        Self { register: Self::MODE, first, bits }
    }

    pub const fn from_simm16(simm16: u16) -> Self {
        Self { register: simm16 & 63, first: simm16 >> 6 & 31, bits: (simm16 >> 11) + 1 }
    }

    pub fn to_modifiers(self) -> Modifiers {
        Modifiers::immediate(self.register | self.first << 6 | (self.bits - 1) << 11)
    }

    /// Its bits, where they lie in the register.
    pub const fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.first
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.register == other.register && self.mask() & other.mask() != 0
    }
}

/// The operand of `s_waitcnt`: how many events of each counter may stay outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    pub vm: u8,
    pub exp: u8,
    pub lgkm: u8,
}

impl Wait {
    /// Waits for nothing. Any count from its counter's [`Wait::limit`] up means the same.
    pub const NOTHING: Self = Self { vm: u8::MAX, exp: u8::MAX, lgkm: u8::MAX };
    pub const EVERYTHING: Self = Self { vm: 0, exp: 0, lgkm: 0 };

    /// The largest count of each field.
    pub fn limit(target: Target) -> Self {
        Self { vm: if target.generation() == Generation::Gfx9 { 63 } else { 15 }, exp: 7, lgkm: 15 }
    }

    /// Waits for what either waits for.
    pub fn and(self, other: Self) -> Self {
        Self {
            vm: self.vm.min(other.vm),
            exp: self.exp.min(other.exp),
            lgkm: self.lgkm.min(other.lgkm),
        }
    }

    pub fn to_simm16(self, target: Target) -> u16 {
        let Self { vm, exp, lgkm } = self.and(Self::limit(target));
        u16::from(vm & 15 | exp << 4) | u16::from(lgkm) << 8 | u16::from(vm >> 4) << 14
    }

    /// Fields at their limit become those of [`Wait::NOTHING`].
    pub fn from_simm16(simm16: u16, target: Target) -> Self {
        let limit = Self::limit(target);
        let field = |bits: u16, limit: u8| match bits as u8 & limit {
            count if count == limit => u8::MAX,
            count => count,
        };
        Self {
            vm: field(simm16 & 15 | simm16 >> 14 << 4, limit.vm),
            exp: field(simm16 >> 4, limit.exp),
            lgkm: field(simm16 >> 8, limit.lgkm),
        }
    }
}
