//! `getelementptr`, as additions that say what cannot wrap.

use super::instruction::flat_flags;
use super::integer::{Integer, Sign};
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{self, TypeId};
use crate::semantics::ir::{Index, IndexWalk};
use crate::semantics::{Flags, Generic, Type};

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
        let (mut pointer, mut walk) = (lane[0].parts.clone(), IndexWalk::new(self.types(), source));
        let mut constant = 0u64;
        for index in &lane[1..] {
            let index = self.integer_as(index, index_type, Sign::Signed);
            let offset = match walk.step(self.bits(index)) {
                Index::Field(start) => self.constant(index_type, start),
                Index::Elements(size) if size.is_power_of_two() => {
                    self.flagged(Generic::Shl, scaling, index, size.ilog2())
                }
                Index::Elements(size) => self.flagged(Generic::Mul, scaling, index, size),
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
