//! An instruction with physical registers.

use smallvec::SmallVec;

use super::{
    Encoding, Info, Modifiers, Opcode, Operand, OperandClass, Register, Target, ThinModifiers, Type,
};

/// A finished instruction. The [module's documentation](super) gives the order of the operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub defs: SmallVec<[Operand; 2]>,
    pub sources: SmallVec<[Operand; 3]>,
    pub modifiers: ThinModifiers,
}

impl Instruction {
    /// An instruction without modifiers.
    pub fn new(opcode: Opcode, defs: &[Operand], sources: &[Operand]) -> Self {
        let (defs, sources) = (SmallVec::from_slice(defs), SmallVec::from_slice(sources));
        Self { opcode, defs, sources, modifiers: ThinModifiers::default() }
    }

    /// A SOPP instruction that has only its immediate.
    pub fn immediate(opcode: Opcode, simm16: u16) -> Self {
        Self::new(opcode, &[], &[]).with(Modifiers::immediate(simm16))
    }

    pub fn with(self, modifiers: Modifiers) -> Self {
        Self { modifiers: modifiers.into(), ..self }
    }

    #[inline]
    pub fn info(&self) -> &'static Info {
        self.opcode.info()
    }

    /// The source that shares the registers of the first def.
    pub fn tied_source(&self) -> Option<usize> {
        self.info().tied_source(self.defs.len(), self.sources.len())
    }

    /// Whether it writes any of EXEC, named or not.
    pub fn writes_exec(&self) -> bool {
        self.info().writes_exec || self.defs.iter().any(|def| def.overlaps(Operand::EXEC))
    }

    /// The type as which source `index` is read.
    pub fn source_type(&self, index: usize) -> Type {
        self.opcode.source_type(index, &self.modifiers)
    }

    /// Its shortest encoding, or `None` if `target` has none for it.
    pub fn encoding(&self, target: Target) -> Option<Encoding> {
        let mut defs = [OperandClass::Off; 2];
        let mut sources = [OperandClass::Off; 5];
        let defs = defs.get_mut(..self.defs.len())?;
        let sources = sources.get_mut(..self.sources.len())?;
        for (class, &def) in defs.iter_mut().zip(&self.defs) {
            *class = classify(def, Type::B32)?;
        }
        for (index, class) in sources.iter_mut().enumerate() {
            *class = classify(self.sources[index], self.source_type(index))?;
        }
        super::encoding(target, self.opcode, defs, sources, &self.modifiers)
    }
}

impl Opcode {
    /// The type as which source `index` is read under these modifiers; never `Mixed`.
    #[inline]
    pub fn source_type(self, index: usize, modifiers: &Modifiers) -> Type {
        match self.info().sources.get(index).map_or(Type::Variable, |slot| slot.ty) {
            Type::Mixed if modifiers.op_sel_hi >> index & 1 != 0 => Type::F16,
            Type::Mixed => Type::F32,
            ty => ty,
        }
    }
}

fn classify(operand: Operand, ty: Type) -> Option<OperandClass> {
    Some(match operand {
        Operand::Register(first, _) if first.is_vgpr() => OperandClass::Vgpr,
        Operand::Register(Register::VCC, 2) => OperandClass::Vcc,
        Operand::Register(Register::M0, _) => OperandClass::M0,
        // A pair and its low half count as two on the constant bus.
        Operand::Register(first, dwords) => {
            OperandClass::Sgpr(u32::from(first.0) << 8 | u32::from(dwords))
        }
        Operand::Constant(bits) => OperandClass::of_constant(bits, ty)?,
        Operand::Symbol(_) => OperandClass::Symbol,
        Operand::Off => OperandClass::Off,
    })
}
