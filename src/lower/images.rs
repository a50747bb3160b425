//! The image intrinsics.

use super::atomics::machine_atomic;
use super::buffers::CachePolicy;
use super::memory::Place;
use super::{Lowered, Lowering, Parts};
use crate::flat::{Memory, Regions, Value, Values};
use crate::ir::{self, ImageIntrinsic, ImageOperands, ImageOperation, ImageVariant, MetadataKinds};
use crate::isa::{self, MemoryOperation, Modifiers, Opcode};
use crate::semantics::{Space, Type};

/// An image instruction without its data.
struct Request {
    opcode: Opcode,
    modifiers: Modifiers,
    address: Values,
    descriptor: Values,
    sampler: Values,
    memory: Memory,
}

impl Lowering<'_> {
    pub fn image_intrinsic(
        &mut self,
        intrinsic: ImageIntrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let operands = intrinsic.operands(operands);
        let policy = CachePolicy(self.immediate(*operands.cache_policy) as u32);
        let (operation, is_atomic) = match intrinsic.operation {
            ImageOperation::Store => (MemoryOperation::Store, false),
            ImageOperation::Atomic(_) => {
                (MemoryOperation::Atomic(isa::AtomicOperation::Swap), true)
            }
            _ => (MemoryOperation::Load, false),
        };
        let mut place = Place::new(Space::Buffer, Value::default(), Regions::GLOBAL, 4);
        place.is_ordered = policy.is_volatile() || is_atomic;
        place.is_invariant = instruction.metadata.contains(MetadataKinds::INVARIANT_LOAD)
            || matches!(intrinsic.operation, ImageOperation::GetLod | ImageOperation::GetResInfo);
        place.modifiers = policy.modifiers(operation == MemoryOperation::Load);
        let request = self.image_request(intrinsic, &operands, &place, operation)?;
        let result = match operation {
            MemoryOperation::Load => self.image_load(request, intrinsic, instruction.ty)?,
            MemoryOperation::Store => self.image_store(request, operands.data[0])?,
            MemoryOperation::Atomic(_) => return self.image_atomic(request, operands.data),
        };
        if policy.is_volatile() {
            self.complete(&place);
        }
        Ok(result)
    }

    fn image_request(
        &mut self,
        intrinsic: ImageIntrinsic,
        operands: &ImageOperands<'_, ir::Value>,
        place: &Place,
        operation: MemoryOperation,
    ) -> Lowered<Request> {
        let (intrinsic, address) = self.without_zeros(intrinsic, operands.address)?;
        let Some(opcode) = describe(intrinsic).and_then(Opcode::for_image) else {
            return Err(self.refuse("GFX8 and GFX9 lack this image instruction"));
        };
        let (address, a16) = self.image_address(intrinsic, address)?;
        let failure = self.immediate(*operands.fail_control);
        let modifiers = Modifiers {
            dmask: operands.dmask.map_or(0, |&dmask| self.immediate(dmask) as u8 & 15),
            unorm: operands.unnormalized.is_none_or(|&flag| self.immediate(flag) != 0),
            da: intrinsic.dimension.is_array(),
            tfe: failure & 1 != 0,
            lwe: failure & 2 != 0,
            a16,
            ..place.modifiers
        };
        let descriptor = self.dwords(*operands.descriptor)?;
        if descriptor.len() != 8 {
            return Err(self.refuse("an image descriptor has to have eight dwords"));
        }
        let sampler = operands.sampler.map(|&it| self.dwords(it)).transpose()?.unwrap_or_default();
        let memory = place.footprint(operation);
        Ok(Request { opcode, modifiers, address, descriptor, sampler, memory })
    }

    /// The address without an offset, a bias or a level that is zero, and the intrinsic for it.
    fn without_zeros(
        &mut self,
        mut intrinsic: ImageIntrinsic,
        address: &[ir::Value],
    ) -> Lowered<(ImageIntrinsic, Values)> {
        let mut values: Values =
            address.iter().map(|&it| self.scalar(it)).collect::<Lowered<_>>()?;
        let variant = &mut intrinsic.variant;
        let (last, bias) = (values.len() - 1, usize::from(variant.contains(ImageVariant::OFFSET)));
        for (part, index, replacement) in [
            (ImageVariant::LOD, last, ImageVariant::LOD_ZERO),
            (ImageVariant::MIP, last, ImageVariant::empty()),
            (ImageVariant::BIAS, bias, ImageVariant::empty()),
            (ImageVariant::OFFSET, 0, ImageVariant::empty()),
        ] {
            if variant.contains(part) && self.bits(values[index]) == Some(0) {
                *variant = variant.difference(part) | replacement;
                values.remove(index);
            }
        }
        Ok((intrinsic, values))
    }

    /// The address registers, and whether they hold 16-bit values.
    fn image_address(
        &mut self,
        intrinsic: ImageIntrinsic,
        values: Values,
    ) -> Lowered<(Values, bool)> {
        let (extras, rest) = values.split_at(intrinsic.extra_count());
        let (derivatives, coordinates) = rest.split_at(intrinsic.derivative_count());
        let a16 = self.ty(coordinates[0]) == Type::B16;
        if rest.iter().any(|&value| (self.ty(value) == Type::B16) != a16) {
            return Err(self.refuse("derivatives and coordinates have to be of one width"));
        }
        if !a16 {
            return Ok((values, false));
        }
        if !self.target().is_gfx9() {
            return Err(self.refuse("GFX8 has no 16-bit image addresses"));
        }
        // Each extra value, and each direction's derivatives, begin a register.
        let (horizontal, vertical) = derivatives.split_at(derivatives.len() / 2);
        let groups = extras.chunks(1).chain([horizontal, vertical, coordinates]);
        let registers = groups.flat_map(|group| group.chunks(2)).map(|pair| match *pair {
            [low, high] => self.pack(low, high),
            _ if self.ty(pair[0]) == Type::B16 => self.widen(pair[0]),
            _ => pair[0],
        });
        Ok((registers.collect(), true))
    }

    fn issue(&mut self, request: &Request, data: &[Value], results: usize) -> Values {
        let Request { opcode, modifiers, address, descriptor, sampler, memory } = request;
        let sources = [&address[..], descriptor, sampler, data];
        let count = if data.is_empty() { 3 } else { 4 };
        self.abi.has_miscounted_image |= opcode.is_miscounted(modifiers, self.target());
        self.native(*opcode, *modifiers, &sources[..count], results, *memory)
    }

    fn image_load(
        &mut self,
        mut request: Request,
        intrinsic: ImageIntrinsic,
        ty: ir::TypeId,
    ) -> Lowered<Parts> {
        let components = self.components(ty)?;
        let modifiers = &mut request.modifiers;
        let has_status = modifiers.tfe || modifiers.lwe;
        modifiers.d16 = components.is_d16;
        if modifiers.dmask == 0 && !has_status {
            let mut parts = self.component_value(components, &[], 0);
            parts.extend(self.types().is_aggregate(ty).then(|| self.undef(Type::B32)));
            return Ok(parts);
        }
        modifiers.dmask = modifiers.dmask.max(1);
        let present = match intrinsic.operation {
            ImageOperation::Gather4 => 4,
            _ => modifiers.dmask.count_ones() as usize,
        };
        let count = components.registers(present) + usize::from(has_status);
        // A failure leaves the registers alone, so they start as zeros.
        let zeros = Values::from_elem(self.dword(0), if has_status { count } else { 0 });
        let results = self.issue(&request, &zeros, count);
        let mut parts = self.component_value(components, &results, present.min(components.count));
        if self.types().is_aggregate(ty) {
            parts.push(if has_status { results[count - 1] } else { self.undef(Type::B32) });
        }
        Ok(parts)
    }

    fn image_store(&mut self, mut request: Request, data: ir::Value) -> Lowered<Parts> {
        let components = self.components(self.type_of(data))?;
        let mut registers = self.component_registers(components, data)?;
        let written = request.modifiers.dmask.count_ones().max(1) as usize;
        registers.resize(components.registers(written), self.undef(Type::B32));
        request.modifiers.d16 = components.is_d16;
        self.issue(&request, &registers, 0);
        Ok(Parts::new())
    }

    fn image_atomic(&mut self, mut request: Request, data: &[ir::Value]) -> Lowered<Parts> {
        let ty = self.type_of(data[0]);
        if !matches!(self.types().bits(ty), 32 | 64) {
            return Err(self.refuse("an image atomic has 32 or 64 bits"));
        }
        let mut registers = Values::new();
        for &value in data {
            registers.extend(self.dwords(value)?);
        }
        request.modifiers.dmask = (1 << registers.len()) - 1;
        request.modifiers.glc = true;
        let results = self.issue(&request, &registers, registers.len());
        Ok(self.split_dwords(ty, &results[..registers.len() / data.len()]))
    }
}

fn describe(intrinsic: ImageIntrinsic) -> Option<isa::Image> {
    let has = |variant| intrinsic.variant.intersects(variant);
    Some(isa::Image {
        operation: match intrinsic.operation {
            ImageOperation::Load => isa::ImageOperation::Load,
            ImageOperation::Store => isa::ImageOperation::Store,
            ImageOperation::Atomic(it) => isa::ImageOperation::Atomic(machine_atomic(it)?),
            ImageOperation::Sample => isa::ImageOperation::Sample,
            ImageOperation::Gather4 => isa::ImageOperation::Gather4,
            ImageOperation::GetLod => isa::ImageOperation::GetLod,
            ImageOperation::GetResInfo => isa::ImageOperation::GetResinfo,
        },
        compare: has(ImageVariant::COMPARE),
        offset: has(ImageVariant::OFFSET),
        bias: has(ImageVariant::BIAS),
        lod: has(ImageVariant::LOD),
        lod_zero: has(ImageVariant::LOD_ZERO),
        clamp: has(ImageVariant::CLAMP),
        derivatives: has(ImageVariant::DERIVATIVES | ImageVariant::COARSE_DERIVATIVES),
        coarse: has(ImageVariant::COARSE_DERIVATIVES),
        mip: has(ImageVariant::MIP),
        ..isa::Image::default()
    })
}
