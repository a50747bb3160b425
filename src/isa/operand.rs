//! Physical registers and the operands of finished instructions.

use std::ops::Range;

/// One 32-bit register, by its number in a source field: SGPRs from 0, VGPRs from 256.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u16);

impl Register {
    pub const FLAT_SCRATCH: Self = Self(102);
    pub const VCC: Self = Self(106);
    pub const VCC_HI: Self = Self(107);
    pub const M0: Self = Self(124);
    pub const EXEC: Self = Self(126);
    pub const EXEC_HI: Self = Self(127);
    /// GFX9's read-only apertures, 64 bits each.
    pub const SHARED_BASE: Self = Self(235);
    pub const SHARED_LIMIT: Self = Self(236);
    pub const PRIVATE_BASE: Self = Self(237);
    pub const PRIVATE_LIMIT: Self = Self(238);
    pub const VCCZ: Self = Self(251);
    pub const EXECZ: Self = Self(252);
    pub const SCC: Self = Self(253);
    /// One more than the highest number.
    pub const COUNT: usize = 512;

    #[inline]
    pub const fn sgpr(number: u16) -> Self {
        Self(number)
    }

    #[inline]
    pub const fn vgpr(number: u16) -> Self {
        Self(256 + number)
    }

    #[inline]
    pub const fn is_vgpr(self) -> bool {
        self.0 >= 256
    }

    /// Whether it is one of s0 to s101.
    #[inline]
    pub const fn is_sgpr(self) -> bool {
        self.0 < Self::FLAT_SCRATCH.0
    }

    /// Its number among the SGPRs or among the VGPRs.
    #[inline]
    pub const fn number(self) -> u16 {
        self.0 & 255
    }

    /// Its place in a table of [`Register::COUNT`] entries.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn offset(self, dwords: u16) -> Self {
        Self(self.0 + dwords)
    }

    /// Writes `dwords` registers from this one on, as assembly spells them.
    pub fn write_range(self, dwords: u8, out: &mut impl std::fmt::Write) -> std::fmt::Result {
        let (file, first) = match self.0 {
            0..102 => ("s", self.0),
            256.. => ("v", self.number()),
            108..124 => ("ttmp", self.0 - 108),
            102..108 | 126..128 => {
                let pair = match self.0 & !1 {
                    102 => "flat_scratch",
                    104 => "xnack_mask",
                    106 => "vcc",
                    _ => "exec",
                };
                let half = if dwords > 1 { "" } else { ["_lo", "_hi"][self.index() & 1] };
                return write!(out, "{pair}{half}");
            }
            _ => return out.write_str(self.special_name()),
        };
        match dwords {
            0 | 1 => write!(out, "{file}{first}"),
            _ => write!(out, "{file}[{first}:{}]", first + u16::from(dwords) - 1),
        }
    }

    fn special_name(self) -> &'static str {
        match self {
            Self::M0 => "m0",
            Self::SHARED_BASE => "src_shared_base",
            Self::SHARED_LIMIT => "src_shared_limit",
            Self::PRIVATE_BASE => "src_private_base",
            Self::PRIVATE_LIMIT => "src_private_limit",
            Self::VCCZ => "src_vccz",
            Self::EXECZ => "src_execz",
            Self::SCC => "src_scc",
            _ => "reserved",
        }
    }
}

impl std::fmt::Debug for Register {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.write_range(1, formatter)
    }
}

impl std::fmt::Display for Register {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.write_range(1, formatter)
    }
}

/// Which 32 bits a linker makes of a symbol's address plus the addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relocation {
    Abs32Lo,
    Abs32Hi,
    /// Relative to the literal's own address.
    Rel32Lo,
    Rel32Hi,
    /// The symbol's entry in the global offset table, relative to the literal's own address.
    GotPcRel32Lo,
    GotPcRel32Hi,
}

/// A literal that a linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolLiteral {
    /// An index into the symbols of the module.
    pub symbol: u32,
    pub relocation: Relocation,
    pub addend: i32,
}

/// An operand of a finished instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The first register and the number of them.
    Register(Register, u8),
    /// The bits that the instruction sees, zero-extended from the width of the operand's type.
    Constant(u64),
    Symbol(SymbolLiteral),
    #[default]
    Off,
}

impl Operand {
    pub const VCC: Self = Self::Register(Register::VCC, 2);
    pub const EXEC: Self = Self::Register(Register::EXEC, 2);
    pub const M0: Self = Self::Register(Register::M0, 1);
    pub const SCC: Self = Self::Register(Register::SCC, 1);

    #[inline]
    pub const fn sgpr(number: u16, dwords: u8) -> Self {
        Self::Register(Register::sgpr(number), dwords)
    }

    #[inline]
    pub const fn vgpr(number: u16, dwords: u8) -> Self {
        Self::Register(Register::vgpr(number), dwords)
    }

    /// Its first register.
    #[inline]
    pub const fn register(self) -> Option<Register> {
        match self {
            Self::Register(first, _) => Some(first),
            _ => None,
        }
    }

    /// The [`Register::index`] of each of its registers; empty if it has none.
    #[inline]
    pub const fn indices(self) -> Range<usize> {
        match self {
            Self::Register(first, dwords) => first.index()..first.index() + dwords as usize,
            _ => 0..0,
        }
    }

    #[inline]
    pub const fn is_vgpr(self) -> bool {
        matches!(self, Self::Register(first, _) if first.is_vgpr())
    }

    /// Whether the two share a register.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        let (these, those) = (self.indices(), other.indices());
        these.start < those.end && those.start < these.end
    }
}
