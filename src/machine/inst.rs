//! An instruction on virtual registers.

use smallvec::SmallVec;

use super::{Temp, Temps};
use crate::diagnostic::Span;
use crate::flat::{Memory, Pseudo};

use crate::isa::{Info, Kind, Opcode, Register, ThinModifiers, Unit};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// In an M0 or VCC position, the allocator has to bring the temps to that register.
    Temps(Temps),
    /// The bits that the instruction reads, at the operand's width.
    Const(u64),
    /// A register that is not allocated, such as exec, with its number of dwords.
    Fixed(Register, u8),
    /// A source that is switched off, or a result that nothing reads. The allocator still finds
    /// room for such a result, if the instruction writes one.
    Off,
}

/// What one dword of an operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dword {
    Temp(Temp),
    Constant(u32),
    /// Also a register that is not allocated.
    Undefined,
}

impl Operand {
    pub fn dword(&self, index: usize) -> Dword {
        match self {
            Self::Temps(temps) => match temps.get(index) {
                None | Some(&Temp::UNDEF) => Dword::Undefined,
                Some(&temp) => Dword::Temp(temp),
            },
            Self::Const(bits) => Dword::Constant(bits.unbounded_shr(32 * index as u32) as u32),
            Self::Fixed(..) | Self::Off => Dword::Undefined,
        }
    }

    pub fn temp(temp: Temp) -> Self {
        Self::Temps(Temps::from_iter([temp]))
    }

    /// The temps that the operand names, without the undefined ones.
    pub fn temps(&self) -> impl Iterator<Item = Temp> + Clone + '_ {
        let temps: &[Temp] = if let Self::Temps(temps) = self { temps } else { &[] };
        temps.iter().copied().filter(|&temp| temp != Temp::UNDEF)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The operands are in the order of the instruction table, implicit ones included.
    Real(Opcode),
    /// Operands and results as in the flat form. A B1 is a lane mask, a constant or an SCC temp.
    Pseudo(Pseudo),
    /// Each def takes the value of its source, all at once. A source is temps or a constant.
    Copy,
}

/// Why an instruction exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The IR instruction that it came from.
    pub span: Span,
    /// Its entry in selection's record of choices, if extraction chose it.
    pub choice: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub defs: SmallVec<[Operand; 2]>,
    pub sources: SmallVec<[Operand; 3]>,
    pub modifiers: ThinModifiers,
    pub memory: Memory,
    pub origin: Origin,
}

impl Inst {
    /// An instruction without modifiers that touches no memory.
    pub fn new(
        op: impl Into<Op>,
        defs: impl IntoIterator<Item = Operand>,
        sources: impl IntoIterator<Item = Operand>,
        origin: Origin,
    ) -> Self {
        Self {
            op: op.into(),
            defs: defs.into_iter().collect(),
            sources: sources.into_iter().collect(),
            modifiers: ThinModifiers::default(),
            memory: Memory::default(),
            origin,
        }
    }

    pub fn defined(&self) -> impl Iterator<Item = Temp> + Clone + '_ {
        self.defs.iter().flat_map(Operand::temps)
    }

    pub fn used(&self) -> impl Iterator<Item = Temp> + '_ {
        self.sources.iter().flat_map(Operand::temps)
    }

    /// For a copy, each temp that it defines, with its source.
    pub fn copied(&self) -> impl Iterator<Item = (Temp, Dword)> + '_ {
        let pairs = self.defs.iter().zip(&self.sources).filter(|_| self.op == Op::Copy);
        pairs.flat_map(|(def, source)| def.temps().zip((0..).map(|index| source.dword(index))))
    }

    #[inline]
    pub fn info(&self) -> Option<&'static Info> {
        if let Op::Real(opcode) = self.op { Some(opcode.info()) } else { None }
    }

    #[inline]
    pub fn unit(&self) -> Option<Unit> {
        self.info().map(Info::unit)
    }

    pub fn def_kind(&self, index: usize) -> Option<Kind> {
        Some(self.info()?.defs.get(index)?.kind)
    }

    pub fn source_kind(&self, index: usize) -> Option<Kind> {
        Some(self.info()?.sources.get(index)?.kind)
    }

    /// The source that shares the registers of the first def.
    pub fn tied_source(&self) -> Option<usize> {
        self.info()?.tied_source(self.defs.len(), self.sources.len())
    }

    /// Whether it writes any of exec, named or not.
    pub fn writes_exec(&self) -> bool {
        let is_exec =
            |def: &Operand| matches!(def, Operand::Fixed(Register::EXEC | Register::EXEC_HI, _));
        self.info().is_some_and(|info| info.writes_exec) || self.defs.iter().any(is_exec)
    }
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Self {
        Self::Real(opcode)
    }
}
