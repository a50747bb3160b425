//! `getelementptr`, as additions that say what cannot wrap.

use super::instruction::flat_flags;
use super::integer::{Integer, Sign};
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{self, TypeId};
use crate::semantics::{Flags, Generic, Type};

/// The type of each element of an array or a vector, even an empty one.
pub(super) fn element_type(types: &ir::Types, ty: TypeId) -> TypeId {
    match types[ty] {
        ir::Type::Array { element, .. } => element,
        _ => types.scalar(ty),
    }
}

impl Lowering<'_> {
    /// `getelementptr` on one lane. Offsets are added in their order, in which the flags hold.
    pub fn element_address(
        &mut self,
        source: TypeId,
        space: ir::AddressSpace,
        flags: ir::Flags,
        lane: &[Integer],
    ) -> Lowered<Parts> {
        let Some(index_type) = Type::with_bits(space.index_bits()) else {
            return Err(self.refuse("`getelementptr` on a buffer resource is not supported"));
        };
        let mut scaling = flat_flags(flags) & Flags::NUW;
        scaling.set(Flags::NSW, flags.contains(ir::Flags::NUSW));
        let (mut pointer, mut ty) = (lane[0].parts.clone(), source);
        let mut constant = 0u64;
        for (position, index) in lane[1..].iter().enumerate() {
            let index = self.integer_as(index, index_type, Sign::Signed);
            if position > 0 && matches!(self.types()[ty], ir::Type::Struct { .. }) {
                let field = self.bits(index).unwrap_or_default();
                constant = constant.wrapping_add(self.types().member_offset(ty, field));
                ty = self.types().member(ty, field).unwrap_or_default();
                continue;
            }
            if position > 0 {
                ty = element_type(self.types(), ty);
            }
            let offset = match self.types().alloc_size(ty) {
                size if size.is_power_of_two() => {
                    self.flagged(Generic::Shl, scaling, index, size.ilog2())
                }
                size => self.flagged(Generic::Mul, scaling, index, size),
            };
            if let Some(bytes) = self.bits(offset) {
                constant = constant.wrapping_add(bytes);
            } else {
                let earlier = self.constant(index_type, std::mem::take(&mut constant));
                pointer[0] = self.add_offset(pointer[0], earlier, scaling);
                pointer[0] = self.add_offset(pointer[0], offset, scaling);
            }
        }
        let rest = self.constant(index_type, constant);
        pointer[0] = self.add_offset(pointer[0], rest, scaling);
        Ok(pointer)
    }

    /// A signed offset that does not wrap is also an unsigned one if it is not negative.
    fn add_offset(&mut self, address: Value, offset: Value, flags: Flags) -> Value {
        let is_forward = self.unsigned_width(offset) < self.ty(offset).bits();
        let mut wrapping = flags & Flags::NUW;
        if flags.contains(Flags::NSW) && is_forward {
            wrapping = Flags::NUW;
        }
        self.flagged(Generic::Add, wrapping, address, offset)
    }
}
