//! The types and names of pure operations.

use std::fmt;

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::{Generic, Mode, Op, Space, Type, Variant};
use crate::isa::{self, Kind, Slot};

impl Op {
    #[inline]
    pub fn operand_types(self) -> SmallVec<[Type; 4]> {
        match self {
            Self::Generic(generic, ty) => few(generic.signature().operands, |shape| shape.at(ty)),
            Self::Machine(opcode, variant) => {
                few(&opcode.info().sources, |slot| slot_type(slot, variant))
            }
            Self::Address(space, mode) => address_types(space, mode),
        }
    }

    #[inline]
    pub fn result_type(self) -> Type {
        match self {
            Self::Generic(generic, ty) => generic.signature().result.at(ty),
            Self::Machine(opcode, variant) => {
                let def = opcode.info().defs.get(usize::from(variant.flag));
                def.map_or(Type::B1, |&slot| slot_type(slot, variant))
            }
            Self::Address(..) => Type::B64,
        }
    }

    /// Whether the first two operands may be exchanged.
    #[inline]
    pub fn is_commutative(self) -> bool {
        use isa::Opcode::*;
        match self {
            Self::Generic(generic, _) => generic.signature().commutative,
            // Their SCC says which operand won.
            Self::Machine(s_min_i32 | s_min_u32 | s_max_i32 | s_max_u32, variant) => !variant.flag,
            Self::Machine(opcode, _) => opcode.info().commutative,
            Self::Address(..) => false,
        }
    }

    /// Whether lanes with the same operands may get different results.
    #[inline]
    pub fn depends_on_lane(self) -> bool {
        use isa::Opcode::{v_mbcnt_hi_u32_b32, v_mbcnt_lo_u32_b32};
        matches!(self, Self::Machine(v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32, _))
    }

    /// The type of the result, if float arithmetic makes it.
    pub fn float_result(self) -> Option<isa::Type> {
        use Generic::*;
        match self {
            Self::Generic(DstClampHalves, _) => Some(isa::Type::PackedF16),
            Self::Generic(
                Fadd | Fmul | Fma | Fmuladd | Fmin | Fmax | Canonicalize | SrcMix | DstClamp
                | DstTimes2 | DstTimes4 | DstHalve,
                ty,
            ) => Some(match ty {
                Type::B16 => isa::Type::F16,
                Type::B64 => isa::Type::F64,
                _ => isa::Type::F32,
            }),
            Self::Machine(opcode, Variant { flag: false, .. }) => {
                opcode.info().defs.first().map(|def| def.ty).filter(|ty| ty.is_float())
            }
            _ => None,
        }
    }
}

/// The types of at most four operands, without the checks of `collect`.
#[inline]
fn few<T: Copy>(operands: &[T], ty: impl Fn(T) -> Type) -> SmallVec<[Type; 4]> {
    let types = std::array::from_fn(|index| operands.get(index).map_or(Type::B1, |&it| ty(it)));
    SmallVec::from_buf_and_len(types, operands.len())
}

fn address_types(space: Space, mode: Mode) -> SmallVec<[Type; 4]> {
    let mut types = match mode {
        Mode::At => smallvec![space.address_type()],
        Mode::Imm => smallvec![Type::B32],
        Mode::Vgpr | Mode::Sgpr => smallvec![space.address_type(), Type::B32],
        Mode::SgprVgpr | Mode::SgprSgpr => smallvec![Type::B64, Type::B32, Type::B32],
    };
    if space == Space::LocalPair {
        SmallVec::extend(&mut types, [Type::B32; 2]);
    }
    types
}

#[inline]
fn slot_type(slot: Slot, variant: Variant) -> Type {
    match (slot.kind, slot.ty.bits()) {
        (Kind::Mask | Kind::Vcc | Kind::Scc, _) => Type::B1,
        (_, 16) => Type::B16,
        (_, 32) => Type::B32,
        _ if variant.lanes => Type::B1,
        _ => Type::B64,
    }
}

impl Space {
    pub const ALL: [Self; 8] = [
        Self::Global,
        Self::Flat,
        Self::Scalar,
        Self::ScalarBuffer,
        Self::Buffer,
        Self::Swizzled,
        Self::Local,
        Self::LocalPair,
    ];

    pub const fn name(self) -> &'static str {
        ["global", "flat", "scalar", "scalar_buffer", "buffer", "swizzled", "local", "local_pair"]
            [self as usize]
    }
}

impl Mode {
    pub const fn name(self) -> &'static str {
        ["at", "imm", "vgpr", "sgpr", "sgpr_vgpr", "sgpr_sgpr"][self as usize]
    }
}

/// As rules spell it: `add.32`, `v_add_co_u32[flag]`, `buffer.vgpr`.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Generic(generic, ty) => write!(f, "{}.{}", generic.signature().name, ty.bits()),
            Self::Machine(opcode, Variant { flag, clamp, lanes }) => {
                let attributes = [(flag, "flag"), (clamp, "clamp"), (lanes, "lanes")];
                let present = attributes.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name);
                match present.format(" ").to_string() {
                    none if none.is_empty() => write!(f, "{opcode}"),
                    names => write!(f, "{opcode}[{names}]"),
                }
            }
            Self::Address(space, mode) => write!(f, "{}.{}", space.name(), mode.name()),
        }
    }
}
