//! Interned constants.

use rustc_hash::FxHashMap;

use super::{Flags, FunctionId, GlobalId, MetadataId, Operation, TypeId};
use crate::index::index_type;

index_type! {
    /// A constant in a module's [`Constants`]. Its parts have lower indices than it has.
    ConstantId
}

/// A constant with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The bits of an integer, a float or a pointer, zero-extended. `null` is 0 in every address
    /// space, and so is a scalar `zeroinitializer`.
    Bits(u128),
    /// An integer that needs more than 128 bits, in 64-bit words from the lowest.
    WideBits(Box<[u64]>),
    /// `zeroinitializer` of a vector, an array or a structure.
    Zero,
    Undef,
    Poison,
    /// Each member of a vector (also one written with `splat`), an array or a structure.
    Aggregate(Box<[ConstantId]>),
    /// An array of `i8`, written as a string.
    Bytes(Box<[u8]>),
    /// The address of a global variable.
    Global(GlobalId),
    /// The address of a function.
    Function(FunctionId),
    /// A cast, `getelementptr` or arithmetic on constants, with the instruction's operands.
    Expression {
        operation: Operation,
        flags: Flags,
        operands: Box<[ConstantId]>,
    },
    /// A `metadata` argument of an intrinsic.
    Metadata(MetadataId),
}

/// The constants of a module.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    constants: Vec<Constant>,
    ids: FxHashMap<Constant, ConstantId>,
}

impl std::ops::Index<ConstantId> for Constants {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstantId) -> &Constant {
        &self.constants[id]
    }
}

impl Constants {
    /// The number of constants; every [`ConstantId`] is below it.
    pub fn count(&self) -> usize {
        self.constants.len()
    }

    pub fn intern(&mut self, ty: TypeId, kind: ConstantKind) -> ConstantId {
        *self.ids.entry(Constant { ty, kind }).or_insert_with_key(|constant| {
            self.constants.push(constant.clone());
            ConstantId::new(self.constants.len() - 1)
        })
    }

    /// Gives each of the constants its new kind, all at once.
    pub(super) fn replace(&mut self, changes: Vec<(ConstantId, ConstantKind)>) {
        for (id, _) in &changes {
            self.ids.remove(&self.constants[*id]);
        }
        for (id, kind) in changes {
            self.constants[id].kind = kind;
            self.ids.insert(self.constants[id].clone(), id);
        }
    }

    /// The bits of a scalar number of up to 128 bits.
    #[inline]
    pub fn bits(&self, id: ConstantId) -> Option<u128> {
        match self[id].kind {
            ConstantKind::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// The element that a `shufflevector` mask picks at `position`; none where it is undefined.
    pub fn shuffle_index(&self, mask: ConstantId, position: usize) -> Option<usize> {
        match &self[mask].kind {
            ConstantKind::Zero => Some(0),
            ConstantKind::Aggregate(elements) => self.bits(elements[position]).map(|i| i as usize),
            _ => None,
        }
    }
}
