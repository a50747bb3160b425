//! The words in which the table's rows are written.

use crate::isa::{
    AtomicOperation, Clamp, Condition, Feature, Format, Half, Image, ImageOperation, Info, Kind,
    Memory, MemoryOperation, Opcode, Slot, Space, Type,
};

const fn slot(kind: Kind, ty: Type) -> Slot {
    Slot { kind, ty, optional: false }
}

const fn optional(kind: Kind, ty: Type) -> Slot {
    Slot { kind, ty, optional: true }
}

pub const S32: Slot = slot(Kind::Sgpr, Type::B32);
pub const S64: Slot = slot(Kind::Sgpr, Type::B64);
pub const SRC32: Slot = slot(Kind::Scalar, Type::B32);
pub const SRC64: Slot = slot(Kind::Scalar, Type::B64);
pub const SRC_I64: Slot = slot(Kind::Scalar, Type::I64);
pub const SCC: Slot = slot(Kind::Scc, Type::B32);
pub const M0: Slot = slot(Kind::M0, Type::B32);
pub const VCC: Slot = slot(Kind::Vcc, Type::B64);
pub const MASK: Slot = slot(Kind::Mask, Type::B64);
pub const K32: Slot = slot(Kind::Literal, Type::B32);
pub const K_F16: Slot = slot(Kind::Literal, Type::F16);
pub const K_F32: Slot = slot(Kind::Literal, Type::F32);
pub const V32: Slot = slot(Kind::Vgpr, Type::B32);
pub const V128: Slot = slot(Kind::Vgpr, Type::Dwords(4));
pub const V_F16: Slot = slot(Kind::Vgpr, Type::F16);
pub const V_F32: Slot = slot(Kind::Vgpr, Type::F32);
pub const EXPORTED: Slot = optional(Kind::Vgpr, Type::B32);
// Any source of a vector instruction; as a def, a VGPR.
pub const B16: Slot = slot(Kind::Any, Type::B16);
pub const B32: Slot = slot(Kind::Any, Type::B32);
pub const B64: Slot = slot(Kind::Any, Type::B64);
pub const B128: Slot = slot(Kind::Any, Type::Dwords(4));
pub const I64: Slot = slot(Kind::Any, Type::I64);
pub const F16: Slot = slot(Kind::Any, Type::F16);
pub const F32: Slot = slot(Kind::Any, Type::F32);
pub const F64: Slot = slot(Kind::Any, Type::F64);
pub const PK_B16: Slot = slot(Kind::Any, Type::PackedB16);
pub const PK_F16: Slot = slot(Kind::Any, Type::PackedF16);
pub const MIXED: Slot = slot(Kind::Any, Type::Mixed);

// The outcomes for which a comparison holds, numbered as in the low bits of a VOPC opcode.
pub const LT: u16 = 1;
pub const EQ: u16 = 2;
pub const GT: u16 = 4;
const NAN: u16 = 8;
pub const SIGNED: u16 = 16;

// The suffixes of an image mnemonic.
pub const C: u16 = 1;
pub const O: u16 = 1 << 1;
pub const B: u16 = 1 << 2;
pub const L: u16 = 1 << 3;
pub const LZ: u16 = 1 << 4;
pub const CL: u16 = 1 << 5;
pub const D: u16 = 1 << 6;
pub const CD: u16 = 1 << 7;
pub const MIP: u16 = 1 << 8;
pub const PCK: u16 = 1 << 9;
pub const SGN: u16 = 1 << 10;

pub const fn row(format: Format, code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    let mut info = Info::blank(format, code);
    while info.defs.len() < defs.len() {
        let def = defs[info.defs.len()];
        info.defs.push(if matches!(def.kind, Kind::Any) { slot(Kind::Vgpr, def.ty) } else { def });
    }
    while info.sources.len() < sources.len() {
        info.sources.push(sources[info.sources.len()]);
    }
    info
}

pub const fn sop1(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    row(Format::Sop1, code, defs, sources)
}

pub const fn sop2(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    row(Format::Sop2, code, defs, sources)
}

pub const fn sopk(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    row(Format::Sopk, code, defs, sources)
}

pub const fn sopc(code: u16, sources: &[Slot]) -> Info {
    row(Format::Sopc, code, &[SCC], sources)
}

pub const fn sopp(code: u16, sources: &[Slot]) -> Info {
    row(Format::Sopp, code, &[], sources).has_effect()
}

/// A vector ALU row, with the modifiers that follow from its types.
const fn vector(format: Format, code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    let mut info = row(format, code, defs, sources);
    let mut narrow = true;
    let mut index = 0;
    while index < sources.len() {
        let source = sources[index];
        if source.ty.is_float() && !matches!(source.kind, Kind::Literal) {
            info.neg |= 1 << index;
        }
        narrow &= source.ty.dwords() == 1 || matches!(source.kind, Kind::Mask);
        index += 1;
    }
    let packed = matches!(format, Format::Vop3p);
    // A second def takes the bits of `abs`.
    if defs.len() < 2 && (!packed || matches!(sources[0].ty, Type::Mixed)) {
        info.abs = info.neg;
    }
    if let [result, ..] = defs {
        narrow &= result.ty.dwords() == 1 || matches!(result.kind, Kind::Mask);
        if result.ty.is_float() {
            info.clamp = Clamp::Float;
            info.omod = !packed && !matches!(result.ty, Type::PackedF16);
        }
    }
    info.sdwa = narrow && matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc);
    info.dpp = info.sdwa && !matches!(format, Format::Vopc);
    info.long_form = true;
    info.op_sel = packed && !matches!(sources[0].ty, Type::B32);
    info
}

pub const fn vop1(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    vector(Format::Vop1, code, defs, sources)
}

pub const fn vop2(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    vector(Format::Vop2, code, defs, sources)
}

pub const fn vop3(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    vector(Format::Vop3, code, defs, sources)
}

pub const fn vop3p(code: u16, defs: &[Slot], sources: &[Slot]) -> Info {
    vector(Format::Vop3p, code, defs, sources)
}

pub const fn vopc(code: u16, sources: &[Slot]) -> Info {
    vector(Format::Vopc, code, &[MASK], sources)
}

/// A vector comparison, whose opcode spells its condition.
pub const fn compare(code: u16, sources: &[Slot]) -> Info {
    let outcomes = match (sources[0].ty.is_float(), code & 8) {
        (true, _) => code & 15,
        (false, 0) => code & 7 | SIGNED,
        (false, _) => code & 7,
    };
    vopc(code, sources).tests(outcomes)
}

pub const fn vintrp(code: u16, sources: &[Slot]) -> Info {
    row(Format::Vintrp, code, &[F32], sources).interpolates()
}

pub const fn load(bytes: u8) -> Memory {
    Memory::new(Space::Lds, MemoryOperation::Load, bytes)
}

pub const fn store(bytes: u8) -> Memory {
    Memory::new(Space::Lds, MemoryOperation::Store, bytes)
}

pub const fn atomic(operation: AtomicOperation, bytes: u8) -> Memory {
    Memory::new(Space::Lds, MemoryOperation::Atomic(operation), bytes)
}

const fn registers(kind: Kind, bytes: u8) -> Slot {
    match bytes.div_ceil(4) {
        1 => slot(kind, Type::B32),
        2 => slot(kind, Type::B64),
        dwords => slot(kind, Type::Dwords(dwords)),
    }
}

pub const fn scalar_load(code: u16, space: Space, bytes: u8) -> Info {
    let base = registers(Kind::Sgpr, if matches!(space, Space::Scalar) { 8 } else { 16 });
    let sources = [base, optional(Kind::Sgpr, Type::B32)];
    row(Format::Smem, code, &[registers(Kind::Sgpr, bytes)], &sources).accesses(space, load(bytes))
}

pub const fn lds(code: u16, access: Memory) -> Info {
    let mut info = row(Format::Ds, code, &[], &[V32]).accesses(Space::Lds, access);
    let data = registers(Kind::Vgpr, access.bytes);
    let paired = access.pair_stride != 0;
    if let MemoryOperation::Load = access.operation {
        info.defs.push(registers(Kind::Vgpr, access.bytes << paired as u8));
        info = info.keeping_other_half(access);
    } else {
        info.sources.push(data);
        if paired || access.operation.takes_two_values() {
            info.sources.push(data);
        }
        if access.returns {
            info.defs.push(data);
        }
    }
    info.sources.push(optional(Kind::M0, Type::B32));
    info
}

pub const fn buffer(code: u16, space: Space, access: Memory) -> Info {
    let format = if matches!(space, Space::Buffer) { Format::Mubuf } else { Format::Mtbuf };
    let sources = [optional(Kind::Vgpr, Type::Variable), registers(Kind::Sgpr, 16), SRC32];
    let mut info = row(format, code, &[], &sources).with_data(space, access);
    if let MemoryOperation::Atomic(_) = access.operation {
        info.defs.slots[0].ty = info.sources.slots[3].ty;
        info.tied = Some(3);
    }
    info
}

pub const fn flat(code: u16, space: Space, access: Memory) -> Info {
    let (format, vector, scalar) = match space {
        Space::Global => (Format::Global, slot(Kind::Vgpr, Type::Variable), Type::B64),
        Space::Scratch => (Format::Scratch, optional(Kind::Vgpr, Type::B32), Type::B32),
        _ => (Format::Flat, slot(Kind::Vgpr, Type::B64), Type::B64),
    };
    let sources = [vector, optional(Kind::Sgpr, scalar)];
    let mut info = row(format, code, &[], &sources).with_data(space, access);
    if !matches!(space, Space::Flat) {
        return info.needs(Feature::Gfx9);
    }
    info.sources.push(optional(Kind::M0, Type::B32));
    info
}

pub const fn image(code: u16, operation: ImageOperation, suffixes: u16) -> Info {
    let data = slot(Kind::Vgpr, Type::Variable);
    let sampler =
        Slot { kind: Kind::Sgpr, ty: Type::Dwords(4), optional: !operation.takes_sampler() };
    let mut info = row(Format::Mimg, code, &[], &[data, registers(Kind::Sgpr, 32), sampler]);
    match operation {
        ImageOperation::Store => info.sources.push(data),
        ImageOperation::Atomic(_) => {
            info.sources.push(data);
            info.defs.push(optional(Kind::Vgpr, Type::Variable));
            info.tied = Some(3);
        }
        _ => info.defs.push(data),
    }
    info.effect = matches!(operation, ImageOperation::Store | ImageOperation::Atomic(_));
    info.image = Some(Image {
        operation,
        compare: suffixes & C != 0,
        offset: suffixes & O != 0,
        bias: suffixes & B != 0,
        lod: suffixes & L != 0,
        lod_zero: suffixes & LZ != 0,
        clamp: suffixes & CL != 0,
        derivatives: suffixes & (D | CD) != 0,
        coarse: suffixes & CD != 0,
        mip: suffixes & MIP != 0,
        packed: suffixes & PCK != 0,
        signed: suffixes & SGN != 0,
    });
    info
}

impl Memory {
    pub(super) const fn sign_extended(self) -> Self {
        Self { signed: true, ..self }
    }

    pub(super) const fn low(self) -> Self {
        Self { half: Some(Half::Low), ..self }
    }

    pub(super) const fn high(self) -> Self {
        Self { half: Some(Half::High), ..self }
    }

    pub(super) const fn formatted(self, components: u8) -> Self {
        Self { components, ..self }
    }

    pub(super) const fn paired(self, pair_stride: u8) -> Self {
        Self { pair_stride, ..self }
    }

    pub(super) const fn returning(self) -> Self {
        Self { returns: true, ..self }
    }
}

impl Info {
    pub(super) const fn named(self, name: &'static str, opcode: Opcode) -> Self {
        Self { name, swapped: if self.commutative { Some(opcode) } else { self.swapped }, ..self }
    }

    pub(super) const fn on_gfx8(self, name: &'static str) -> Self {
        Self { gfx8_name: Some(name), ..self }
    }

    pub(super) const fn needs(self, feature: Feature) -> Self {
        Self { requires: Some(feature), ..self }
    }

    pub(super) const fn commutes(self) -> Self {
        Self { commutative: true, ..self }
    }

    pub(super) const fn swaps_to(self, twin: Opcode) -> Self {
        Self { swapped: Some(twin), ..self }
    }

    pub(super) const fn inverse(self, twin: Opcode) -> Self {
        Self { inverse: Some(twin), ..self }
    }

    pub(super) const fn cmpx(self, twin: Opcode) -> Self {
        Self { cmpx: Some(twin), ..self }
    }

    pub(super) const fn tests(self, outcomes: u16) -> Self {
        let condition = Condition {
            less: outcomes & LT != 0,
            equal: outcomes & EQ != 0,
            greater: outcomes & GT != 0,
            unordered: outcomes & NAN != 0,
            signed: outcomes & SIGNED != 0,
        };
        Self { condition: Some(condition), ..self }
    }

    /// The tied source has no field of its own, and so no modifiers.
    pub(super) const fn ties(self, source: u8) -> Self {
        let others = !(1 << source);
        let (neg, abs) = (self.neg & others, self.abs & others);
        Self { tied: Some(source), neg, abs, sdwa: false, ..self }
    }

    pub(super) const fn tests_result(self) -> Self {
        Self { scc_is_nonzero: true, ..self }
    }

    pub(super) const fn sets_exec(self) -> Self {
        Self { writes_exec: true, ..self }
    }

    pub(super) const fn has_effect(self) -> Self {
        Self { effect: true, ..self }
    }

    pub(super) const fn branches(self) -> Self {
        Self { branch: true, ..self }
    }

    pub(super) const fn interpolates(self) -> Self {
        Self { interpolation: true, omod: false, ..self }
    }

    pub(super) const fn saturates(self) -> Self {
        Self { clamp: Clamp::Integer, ..self }
    }

    pub(super) const fn takes_signs(self, sources: u8) -> Self {
        Self { neg: sources, abs: sources, ..self }
    }

    pub(super) const fn selects_halves(self) -> Self {
        Self { op_sel: true, omod: false, ..self }
    }

    pub(super) const fn keeps_half(self) -> Self {
        Self { keeps_half_on_gfx9: true, ..self }
    }

    pub(super) const fn clobbers_early(self) -> Self {
        Self { early_clobber: true, ..self }
    }

    /// Only the 32-bit encoding, without modifiers.
    pub(super) const fn plain(self) -> Self {
        let (neg, abs, clamp) = (0, 0, Clamp::None);
        Self { neg, abs, clamp, omod: false, sdwa: false, dpp: false, long_form: false, ..self }
    }

    const fn accesses(self, space: Space, access: Memory) -> Self {
        let effect = !matches!(access.operation, MemoryOperation::Load);
        Self { memory: Some(Memory { space, ..access }), effect, ..self }
    }

    const fn keeping_other_half(mut self, load: Memory) -> Self {
        if load.half.is_some() {
            self.tied = Some(self.sources.len() as u8);
            self.sources.push(optional(Kind::Vgpr, Type::B32));
        }
        self
    }

    /// Adds the data operands of a buffer or flat access.
    const fn with_data(mut self, space: Space, access: Memory) -> Self {
        let mut data = registers(Kind::Vgpr, access.bytes);
        if access.is_d16_format() && access.components > 1 {
            data.ty = Type::Variable;
        }
        match access.operation {
            MemoryOperation::Load => {
                self.defs.push(data);
                self = self.keeping_other_half(access);
            }
            MemoryOperation::Store => self.sources.push(data),
            MemoryOperation::Atomic(_) => {
                let bytes = access.bytes << access.operation.takes_two_values() as u8;
                self.sources.push(registers(Kind::Vgpr, bytes));
                self.defs.push(optional(Kind::Vgpr, data.ty));
            }
        }
        self.accesses(space, access)
    }
}
