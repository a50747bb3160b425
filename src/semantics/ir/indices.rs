//! What each index of a `getelementptr` adds to the address.

use crate::ir::{Type, TypeId, Types};

/// The meaning of one index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    /// It picks the field of a structure that begins at this byte.
    Field(u64),
    /// It is a signed count of elements of this many bytes.
    Elements(u64),
}

/// Follows the indices of a well-typed `getelementptr` through its source type.
pub struct IndexWalk<'a> {
    types: &'a Types,
    reached: TypeId,
    is_first: bool,
}

impl<'a> IndexWalk<'a> {
    pub fn new(types: &'a Types, source: TypeId) -> Self {
        Self { types, reached: source, is_first: true }
    }

    /// Takes the next index. `constant` is its value, which one that picks a field always has.
    pub fn step(&mut self, constant: Option<u64>) -> Index {
        let whole = self.reached;
        match self.types[whole] {
            _ if std::mem::take(&mut self.is_first) => {}
            Type::Array { element, .. } | Type::Vector { element, .. } => self.reached = element,
            _ => {
                let field = constant.unwrap_or_default();
                self.reached = self.types.member(whole, field).unwrap_or_default();
                return Index::Field(self.types.member_offset(whole, field));
            }
        }
        Index::Elements(self.types.alloc_size(self.reached))
    }
}
