//! Image instructions, read back into the intrinsics that they stand for.

use smallvec::SmallVec;

use super::access::ir_operation;
use super::{Cause, Simulator, Step, Wave, check_count};
use crate::ir::{self, ImageIntrinsic, ImageVariant};
use crate::isa::{Image, ImageOperation, Instruction, Operand};
use crate::sim::world::image::{self, Request};
use crate::sim::world::{Space, lanes};

type Dwords = SmallVec<[u32; 16]>;

/// What is the same for all lanes.
struct Plan<'a> {
    inst: &'a Instruction,
    operation: ImageOperation,
    intrinsic: ImageIntrinsic,
    descriptor: Dwords,
    sampler: Dwords,
    /// The address of every lane, active or not, read before any result is written.
    addresses: Vec<Dwords>,
}

impl Plan<'_> {
    fn request(&self, lane: usize) -> Request<'_> {
        Request {
            intrinsic: self.intrinsic,
            descriptor: &self.descriptor,
            sampler: &self.sampler,
            unnormalized: self.inst.modifiers.unorm && !self.sampler.is_empty(),
            address: &self.addresses[lane],
            is_a16: self.inst.modifiers.a16,
        }
    }
}

impl Simulator<'_> {
    pub(super) fn image(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        let plan = self.plan_image(wave, inst)?;
        for lane in lanes::active(wave.exec()) {
            self.image_lane(wave, &plan, lane).map_err(|cause| cause.in_lane(lane))?;
        }
        Ok(wave.waits.issue_load(&inst.defs, inst.is_sampled())?)
    }

    fn plan_image<'i>(&self, wave: &Wave, inst: &'i Instruction) -> Result<Plan<'i>, Cause> {
        let unsupported = Cause::Unsupported("packed image access");
        let facts = inst.info().image.filter(|facts| !facts.packed).ok_or(unsupported.clone())?;
        let operation = ir_image_operation(facts.operation).ok_or(unsupported)?;
        let descriptor = Dwords::from_slice(wave.scalars(inst.sources[1]));
        let dimension = self.world.images.dimension(&descriptor, operation, inst.modifiers.da);
        let intrinsic = ImageIntrinsic { operation, dimension, variant: variant(facts) };
        let fields = address_fields(intrinsic, inst.modifiers.a16);

        let first = inst.sources[0].register().ok_or(Cause::NoInstruction)?;
        let dwords = fields.last().map_or(1, |&(half, _)| half / 2 + 1);
        check_count("VGPR", u32::from(first.number()) + dwords as u32, wave.vgpr_count())?;
        let address = Operand::Register(first, dwords as u8);
        wave.check_arrived(address)?;
        let registers = wave.vectors(address);
        let field =
            |lane: usize, &(half, is_narrow): &(usize, bool)| match registers[half / 2][lane] {
                dword if is_narrow => dword >> (16 * (half % 2)) & 0xffff,
                dword => dword,
            };
        let addresses = (0..lanes::LANES)
            .map(|lane| fields.iter().map(|at| field(lane, at)).collect())
            .collect();
        let sampler = Dwords::from_slice(wave.scalars(inst.sources[2]));
        Ok(Plan { inst, operation: facts.operation, intrinsic, descriptor, sampler, addresses })
    }

    fn image_lane(&mut self, wave: &mut Wave, plan: &Plan, lane: usize) -> Result<(), Cause> {
        let (request, modifiers) = (plan.request(lane), &plan.inst.modifiers);
        let dmask = u32::from(modifiers.dmask);
        let texel = |channel| Some((Space::Image, request.texel_address(channel)));
        let data = plan.inst.sources.get(3).map_or(&[][..], |&data| wave.vectors(data));
        let data = data
            .iter()
            .take(4)
            .rfold(0, |above, register| above << 32 | u128::from(register[lane]));
        let mut results = Dwords::new();
        match plan.operation {
            ImageOperation::Load => {
                for channel in image::channels(dmask) {
                    let mut bytes = [0; 4];
                    self.read(wave, lane, texel(channel), &mut bytes)?;
                    results.push(u32::from_le_bytes(bytes));
                }
            }
            ImageOperation::Store => {
                for (index, channel) in image::channels(dmask).enumerate() {
                    let value = match modifiers.d16 {
                        true => image::from_d16((data >> (self.d16_spacing() * index)) as u16),
                        false => (data >> (32 * index)) as u32,
                    };
                    self.write(wave, lane, texel(channel), &value.to_le_bytes())?;
                }
            }
            ImageOperation::Atomic(operation) => {
                let takes_two = operation == crate::isa::AtomicOperation::CompareSwap;
                let bytes =
                    (dmask.count_ones() as usize * if takes_two { 2 } else { 4 }).clamp(4, 8);
                let values = [data as u64, (data >> (8 * bytes)) as u64];
                let old = self.atomic(wave, lane, texel(0), bytes, operation, values)?;
                results.extend([old as u32, (old >> 32) as u32].into_iter().take(bytes / 4));
            }
            operation => {
                let shares =
                    || std::array::from_fn(|index| plan.request(lane & !3 | index).quad_share());
                let quad = plan.intrinsic.needs_whole_quad().then(shares);
                let channels = self.world.images.sample(&request, dmask, quad);
                let wanted = if operation == ImageOperation::Gather4 { 15 } else { dmask };
                results.extend(image::channels(wanted).map(|channel| channels[channel as usize]));
            }
        }
        if modifiers.d16 {
            let pack = |channels: &[u32]| {
                channels.iter().rfold(0, |above: u32, &channel| {
                    above << 16 | u32::from(image::to_d16(channel))
                })
            };
            results = results.chunks(32 / self.d16_spacing()).map(pack).collect();
        }
        // Every texel is resident, so the status is 0.
        results.extend((modifiers.tfe || modifiers.lwe).then_some(0));
        let def = plan.inst.defs.first().copied().unwrap_or_default();
        for (register, result) in wave.vectors_mut(def).iter_mut().zip(results) {
            register[lane] = result;
        }
        Ok(())
    }
}

/// For each address operand, the half of the address registers at which it starts, and whether
/// it has 16 bits. Each group of 16-bit operands starts a new register.
fn address_fields(intrinsic: ImageIntrinsic, is_a16: bool) -> SmallVec<[(usize, bool); 16]> {
    let has = |part| usize::from(intrinsic.variant.contains(part));
    let groups = [
        (has(ImageVariant::OFFSET), false),
        (has(ImageVariant::BIAS), is_a16),
        (has(ImageVariant::COMPARE), false),
        (intrinsic.derivative_count() / 2, is_a16),
        (intrinsic.derivative_count() / 2, is_a16),
        (intrinsic.coordinate_count(), is_a16),
    ];
    let (mut fields, mut half) = (SmallVec::new(), 0);
    for (count, is_narrow) in groups {
        let size = if is_narrow { 1 } else { 2 };
        fields.extend((0..count).map(|index| (half + index * size, is_narrow)));
        half = (half + count * size).next_multiple_of(2);
    }
    fields
}

fn ir_image_operation(operation: ImageOperation) -> Option<ir::ImageOperation> {
    Some(match operation {
        ImageOperation::Load => ir::ImageOperation::Load,
        ImageOperation::Store => ir::ImageOperation::Store,
        ImageOperation::Atomic(operation) => ir::ImageOperation::Atomic(ir_operation(operation)?),
        ImageOperation::Sample => ir::ImageOperation::Sample,
        ImageOperation::Gather4 => ir::ImageOperation::Gather4,
        ImageOperation::GetLod => ir::ImageOperation::GetLod,
        ImageOperation::GetResinfo => ir::ImageOperation::GetResInfo,
    })
}

fn variant(facts: Image) -> ImageVariant {
    let parts = [
        (facts.offset, ImageVariant::OFFSET),
        (facts.bias, ImageVariant::BIAS),
        (facts.compare, ImageVariant::COMPARE),
        (facts.derivatives && !facts.coarse, ImageVariant::DERIVATIVES),
        (facts.coarse, ImageVariant::COARSE_DERIVATIVES),
        (facts.lod, ImageVariant::LOD),
        (facts.lod_zero, ImageVariant::LOD_ZERO),
        (facts.clamp, ImageVariant::CLAMP),
        (facts.mip, ImageVariant::MIP),
    ];
    parts.into_iter().filter_map(|(is_present, part)| is_present.then_some(part)).collect()
}
