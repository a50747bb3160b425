//! Rewrites calls in the spellings of 2016 to today's.

use super::{Parser, Typed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::intrinsic::table::Old;
use crate::ir::{
    BufferIntrinsic, BufferOperation, Cast, Flags, FloatPredicate, ImageDimension, ImageIntrinsic,
    ImageOperation, ImageVariant, Intrinsic, Operation, TypeId,
};

impl Parser<'_> {
    /// Replaces the operands, which have the old signature, and gives the new operation.
    pub(super) fn upgrade(
        &mut self,
        old: Old,
        span: Span,
        ty: TypeId,
    ) -> Result<Operation, Diagnostic> {
        let operands = std::mem::take(&mut self.body.operands);
        let intrinsic = match old {
            Old::Kill => {
                let zero = self.implied(TypeId::FLOAT, 0);
                let head = (Operation::FCmp(FloatPredicate::Oge), TypeId::I1, Flags::empty());
                self.body.operands = vec![self.append(head, &[operands[0], zero], span)];
                Intrinsic::Kill
            }
            Old::Buffer(operation) => self.upgrade_buffer(operation, &operands),
            Old::Image(operation, variant) => {
                self.upgrade_image(operation, variant, &operands, (ty, span))?
            }
        };
        Ok(Operation::Intrinsic(intrinsic))
    }

    /// The operand made of the immediate flags given, the first in bit 0.
    fn pack_flags(&mut self, flags: &[Typed]) -> Typed {
        let bits = flags.iter().rfold(0, |high, &flag| high << 1 | u128::from(self.is_set(flag)));
        self.implied(TypeId::I32, bits)
    }

    fn is_set(&self, operand: Typed) -> bool {
        self.module.constant_bits(operand.value) != Some(0)
    }

    /// From `[data..., descriptor, index, offset, glc, slc]`, where atomics have no glc.
    fn upgrade_buffer(&mut self, operation: BufferOperation, old: &[Typed]) -> Intrinsic {
        let mut buffer = BufferIntrinsic { operation, structured: false };
        let (leading, rest) = old.split_at(buffer.data_count() + 1);
        let zero = self.implied(TypeId::I32, 0);
        let policy = match rest[2..] {
            [slc] => self.pack_flags(&[zero, slc]),
            _ => self.pack_flags(&rest[2..]),
        };
        buffer.structured = self.is_set(rest[0]);
        let address = &rest[usize::from(!buffer.structured)..2];
        self.body.operands = [leading, address, &[zero, policy]].concat();
        Intrinsic::Buffer(buffer)
    }

    /// From `[data, address, descriptor, dmask, r128, da, glc, slc]`, or for a sample from
    /// `[address, descriptor, sampler, dmask, unorm, r128, da, glc, slc, tfe, lwe]`.
    fn upgrade_image(
        &mut self,
        operation: ImageOperation,
        variant: ImageVariant,
        old: &[Typed],
        (ty, span): (TypeId, Span),
    ) -> Result<Intrinsic, Diagnostic> {
        let mut image = ImageIntrinsic { operation, variant, dimension: ImageDimension::D1 };
        let (data, rest) = old.split_at(image.data_count());
        let sampled = usize::from(image.has_sampler());
        let (descriptors, dmask) = (&rest[1..2 + sampled], rest[2 + sampled]);
        let flags = &rest[3 + 2 * sampled..];
        let data_type = data.first().map_or(ty, |data| data.ty);
        if self.is_set(flags[0])
            || flags[4..].iter().any(|&flag| self.is_set(flag))
            || self.module.types.bits(data_type) > 128
        {
            return Err(Diagnostic::new(span, "r128, tfe and lwe need today's image intrinsics"));
        }
        let dimensions = match self.is_set(flags[1]) {
            true => &[ImageDimension::D2Array, ImageDimension::D1Array][..],
            false => &[ImageDimension::D3, ImageDimension::D2, ImageDimension::D1],
        };
        // The old form leaves the dimension to the descriptor, so pass all that might be read.
        let available = self.module.types.vector_length(rest[0].ty).unwrap_or(1) as usize;
        let fits = |&dimension| {
            image.dimension = dimension;
            image.address_count() <= available
        };
        if !dimensions.iter().any(fits) {
            return Err(Diagnostic::new(rest[0].span, "this address has too few components"));
        }
        let mut operands = [data, &[dmask]].concat();
        operands
            .extend((0..image.address_count()).map(|i| self.component(image, rest[0], i, span)));
        operands.extend(descriptors);
        if image.has_sampler() {
            operands.push(self.implied(TypeId::I1, self.is_set(rest[4]).into()));
        }
        operands.extend([self.implied(TypeId::I32, 0), self.pack_flags(&flags[2..4])]);
        self.body.operands = operands;
        Ok(Intrinsic::Image(image))
    }

    /// One operand of today's address, from the old vector of `i32`.
    fn component(&mut self, image: ImageIntrinsic, all: Typed, index: usize, span: Span) -> Typed {
        let mut value = all;
        if all.ty != TypeId::I32 {
            let operands = [all, self.implied(TypeId::I32, index as u128)];
            let head = (Operation::ExtractElement, TypeId::I32, Flags::empty());
            value = self.append(head, &operands, span);
        }
        let is_offset = index == 0 && image.variant.contains(ImageVariant::OFFSET);
        if image.has_sampler() && !is_offset {
            let head = (Operation::Cast(Cast::Bitcast), TypeId::FLOAT, Flags::empty());
            value = self.append(head, &[value], span);
        }
        value
    }
}
