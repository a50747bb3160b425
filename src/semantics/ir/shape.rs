//! How a value of any type divides into pieces that a domain can hold.

use crate::ir::{Type, TypeId, Types};

/// A scalar of a value, or a part of one that has more than 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub width: u32,
    /// Its first bit in the value as it lies in memory.
    pub offset: u64,
    /// The type of the scalar.
    pub ty: TypeId,
}

impl Leaf {
    pub fn end(self) -> u64 {
        self.offset + u64::from(self.width)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// In the order of vector elements, array elements and fields.
    pub leaves: Vec<Leaf>,
    /// The same bits in pieces that each begin a byte.
    pub stored: Vec<Leaf>,
}

impl Shape {
    pub fn of(types: &Types, ty: TypeId) -> Self {
        let mut shape = Self::default();
        shape.add(types, ty, 0);
        shape
    }

    /// `bits` bits in pieces of `width`, of which the last may be shorter.
    pub fn pieces(bits: u32, width: u32, offset: u64, ty: TypeId) -> impl Iterator<Item = Leaf> {
        (0..bits).step_by(width as usize).map(move |low| Leaf {
            width: width.min(bits - low),
            offset: offset + u64::from(low),
            ty,
        })
    }

    /// The whole bytes, among the `bytes` that are stored, that lie between and after the members.
    pub fn padding(&self, bytes: u64) -> impl Iterator<Item = Leaf> {
        let next = self.stored.iter().skip(1).map(|leaf| leaf.offset).chain([8 * bytes]);
        self.stored.iter().zip(next).flat_map(|(leaf, next)| {
            let start = leaf.end().next_multiple_of(8);
            Self::pieces((next - start) as u32, 128, start, leaf.ty)
        })
    }

    fn add(&mut self, types: &Types, ty: TypeId, offset: u64) {
        if types.is_aggregate(ty) {
            for (index, member) in (0..).map_while(|index| Some((index, types.member(ty, index)?)))
            {
                self.add(types, member, offset + 8 * types.member_offset(ty, index));
            }
            return;
        }
        let (element, first) = (types.scalar(ty), self.leaves.len());
        let width = types.bits(element);
        for index in 0..types.vector_length(ty).unwrap_or(1) {
            let start = offset + u64::from(index * width);
            // A fat pointer's offset is kept apart from its descriptor.
            let low = if matches!(types[element], Type::Pointer(_)) { width % 128 } else { 0 };
            self.leaves.extend(Self::pieces(low, 64, start, element));
            self.leaves.extend(Self::pieces(width - low, 128, start + u64::from(low), element));
        }
        if width.is_multiple_of(8) {
            self.stored.extend_from_slice(&self.leaves[first..]);
        } else {
            self.stored.extend(Self::pieces(types.bits(ty), 128, offset, element));
        }
    }
}
