//! What the table says about an instruction.

use super::{Feature, Generation, Image, Memory, Opcode, Target};

/// An instruction's native encoding. VOP1, VOP2 and VOPC have longer forms as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vintrp,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Global,
    Scratch,
    Exp,
}

/// The part of the processor that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// The scalar ALU.
    Scalar,
    /// Branches, waits, barriers and messages.
    Control,
    ScalarMemory,
    /// The vector ALU, interpolation included.
    Vector,
    Lds,
    /// Buffer, image, flat, global and scratch access.
    VectorMemory,
    Export,
}

impl Format {
    #[inline]
    pub const fn unit(self) -> Unit {
        use Format::*;
        match self {
            Sop1 | Sop2 | Sopk | Sopc => Unit::Scalar,
            Sopp => Unit::Control,
            Smem => Unit::ScalarMemory,
            Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vintrp => Unit::Vector,
            Ds => Unit::Lds,
            Mubuf | Mtbuf | Mimg | Flat | Global | Scratch => Unit::VectorMemory,
            Exp => Unit::Export,
        }
    }
}

/// Where an operand may live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Vgpr,
    /// A scalar register, also VCC, EXEC or M0.
    Sgpr,
    /// A scalar register or a constant.
    Scalar,
    /// A VGPR, a scalar register or a constant.
    Any,
    /// A lane mask in a pair of scalar registers, which the short encodings want to be VCC.
    Mask,
    /// A lane mask that is always in VCC.
    Vcc,
    Scc,
    M0,
    /// A constant that always follows the instruction.
    Literal,
}

/// How an instruction reads or writes an operand. It decides which constants are inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A 16-bit integer of either sign.
    B16,
    F16,
    PackedB16,
    PackedF16,
    /// F16 where the source's bit of `op_sel_hi` is set, else F32.
    Mixed,
    B32,
    F32,
    /// 64 bits, to which a literal is zero-extended.
    B64,
    /// A signed integer, to which a literal is sign-extended.
    I64,
    F64,
    Dwords(u8),
    /// As many registers as the modifiers and the processor say.
    Variable,
}

impl Type {
    /// The number of registers; 0 for `Variable`.
    #[inline]
    pub const fn dwords(self) -> u8 {
        match self {
            Self::B64 | Self::I64 | Self::F64 => 2,
            Self::Dwords(count) => count,
            Self::Variable => 0,
            _ => 1,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::B16 | Self::F16 => 16,
            _ => 32 * self.dwords() as u32,
        }
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::PackedF16 | Self::Mixed | Self::F32 | Self::F64)
    }
}

/// The description of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub kind: Kind,
    pub ty: Type,
    /// It may be off or, at the end of its list, left out.
    pub optional: bool,
}

/// A short list of slots, which derefs to a slice.
#[derive(Clone, Copy, Debug)]
pub struct Slots<const CAPACITY: usize> {
    pub(super) slots: [Slot; CAPACITY],
    count: u8,
}

impl<const CAPACITY: usize> Slots<CAPACITY> {
    const EMPTY: Self = Self {
        slots: [Slot { kind: Kind::Vgpr, ty: Type::B32, optional: false }; CAPACITY],
        count: 0,
    };

    #[inline]
    pub const fn len(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(super) const fn push(&mut self, slot: Slot) {
        self.slots[self.len()] = slot;
        self.count += 1;
    }
}

impl<const CAPACITY: usize> std::ops::Deref for Slots<CAPACITY> {
    type Target = [Slot];
    #[inline]
    fn deref(&self) -> &[Slot] {
        &self.slots[..self.len()]
    }
}

/// What the `clamp` modifier does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clamp {
    /// It is not allowed.
    None,
    /// It limits the result to [0, 1].
    Float,
    /// It saturates the result.
    Integer,
}

/// The outcomes for which a comparison is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
    /// The operands are signed integers.
    pub signed: bool,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    pub name: &'static str,
    pub gfx8_name: Option<&'static str>,
    pub format: Format,
    /// The opcode's number in its format.
    pub code: u16,
    pub requires: Option<Feature>,
    pub defs: Slots<2>,
    pub sources: Slots<4>,
    /// The source that shares the registers of the first def.
    pub tied: Option<u8>,
    /// The first two sources may change places.
    pub commutative: bool,
    /// The opcode that gives the same result with the first two sources exchanged; for a
    /// commutative one, itself.
    pub swapped: Option<Opcode>,
    /// The comparison or branch with the opposite condition.
    pub inverse: Option<Opcode>,
    /// The comparison that writes EXEC too.
    pub cmpx: Option<Opcode>,
    pub condition: Option<Condition>,
    /// The sources that take `neg`, a bit each.
    pub neg: u8,
    /// The sources that take `abs`, a bit each.
    pub abs: u8,
    pub clamp: Clamp,
    pub omod: bool,
    pub sdwa: bool,
    pub dpp: bool,
    pub op_sel: bool,
    /// It can be encoded as VOP3 or VOP3P.
    pub long_form: bool,
    /// See [`Info::keeps_other_half`].
    pub keeps_half_on_gfx9: bool,
    /// Its result must not overlap a source.
    pub early_clobber: bool,
    /// It sets SCC to whether its result is not zero.
    pub scc_is_nonzero: bool,
    /// It writes EXEC without naming it.
    pub writes_exec: bool,
    /// It writes memory, or reads or writes state that its operands do not show.
    pub effect: bool,
    /// It jumps by `simm16` words from the next instruction.
    pub branch: bool,
    /// It reads the attribute that its modifiers name.
    pub interpolation: bool,
    pub memory: Option<Memory>,
    pub image: Option<Image>,
}

impl Info {
    pub(super) const fn blank(format: Format, code: u16) -> Self {
        Self {
            name: "",
            gfx8_name: None,
            format,
            code,
            requires: None,
            defs: Slots::EMPTY,
            sources: Slots::EMPTY,
            tied: None,
            commutative: false,
            swapped: None,
            inverse: None,
            cmpx: None,
            condition: None,
            neg: 0,
            abs: 0,
            clamp: Clamp::None,
            omod: false,
            sdwa: false,
            dpp: false,
            op_sel: false,
            long_form: false,
            keeps_half_on_gfx9: false,
            early_clobber: false,
            scc_is_nonzero: false,
            writes_exec: false,
            effect: false,
            branch: false,
            interpolation: false,
            memory: None,
            image: None,
        }
    }

    #[inline]
    pub const fn unit(&self) -> Unit {
        self.format.unit()
    }

    /// Whether a 16-bit result leaves the other half of its register alone, or else zeroes it.
    #[inline]
    pub fn keeps_other_half(&self, target: Target) -> bool {
        self.keeps_half_on_gfx9 && target.generation() == Generation::Gfx9
    }

    /// Whether the result must not overlap a source on `target`.
    pub fn clobbers_early_on(&self, target: Target) -> bool {
        let first_step = self.interpolation && self.name.starts_with("v_interp_p1");
        self.early_clobber || first_step && target.has(Feature::Lds16Banks)
    }

    /// The source tied to the first def, in an instruction with this many operands.
    #[inline]
    pub fn tied_source(&self, defs: usize, sources: usize) -> Option<usize> {
        match self.tied {
            _ if defs == 0 => None,
            Some(source) => Some(usize::from(source)).filter(|&source| source < sources),
            None => (sources > self.sources.len()).then(|| sources - 1),
        }
    }
}
