//! The image intrinsics, and interpolation.

use smallvec::SmallVec;

use super::access::Manner;
use super::cell::Cell;
use super::column::{Column, Columns};
use super::control::At;
use super::scalar::Fields;
use super::tape::Kind;
use super::{Run, Stop};
use crate::ir::{FloatType, ImageIntrinsic, ImageOperation, Interpolation};
use crate::sim::world::Space;
use crate::sim::world::image::{self, Request};
use crate::sim::world::interpolation::Attribute;
use crate::sim::world::lanes::{self, LANES};

type Dwords = SmallVec<[u32; 12]>;

const OPEN_TEXEL: Stop = Stop::Undefined("an image's address is undefined or left open");

/// The operands of one lane, which are all known.
struct Operands {
    descriptor: Dwords,
    sampler: Dwords,
    address: Dwords,
}

/// An image instruction, with the operands of each lane that has them.
struct Plan {
    /// All but the lane's own operands.
    blank: Request<'static>,
    dmask: u32,
    lanes: Vec<Option<Operands>>,
}

impl Plan {
    fn request(&self, lane: usize) -> Option<Request<'_>> {
        let Operands { descriptor, sampler, address } = self.lanes[lane].as_ref()?;
        Some(Request { descriptor, sampler, address, ..self.blank })
    }
}

/// The bits of a coordinate. The model does not tell NaNs apart, nor zeros and denormals.
fn coordinate(cell: Cell, format: Option<FloatType>) -> Option<u32> {
    let is_settled = match format.map(Fields::of) {
        Some(fields) if fields.is_nan(cell.bits) || format == Some(FloatType::Float) => {
            fields.is_nan_or_tiny(cell)
        }
        Some(fields) => cell.open == fields.sign && cell.bits & !fields.sign == 0,
        None => false,
    };
    (cell.open == 0 || is_settled).then_some(cell.bits as u32)
}

impl<'a> Run<'a, '_> {
    fn plan_image(&mut self, at: &At, intrinsic: ImageIntrinsic) -> Plan {
        let (operands, types) =
            (intrinsic.operands(&at.operands), intrinsic.operands(&at.operand_types));
        let immediate =
            |operand: Option<&Columns>| operand.map_or(0, |it| it[0].get(0).bits as u32);
        let of_lane = |lane: usize| {
            let dwords = |columns: &[Column]| {
                columns.iter().map(|it| coordinate(it.get(lane), None)).collect::<Option<_>>()
            };
            let address = operands.address.iter().zip(types.address);
            Some(Operands {
                descriptor: dwords(operands.descriptor)?,
                sampler: dwords(operands.sampler.map_or(&[], |it| it))?,
                address: address
                    .map(|(it, &ty)| coordinate(it[0].get(lane), self.module.types.float(ty)))
                    .collect::<Option<_>>()?,
            })
        };
        let blank = Request {
            intrinsic,
            descriptor: &[],
            sampler: &[],
            unnormalized: immediate(operands.unnormalized) != 0,
            address: &[],
            is_a16: types.address.last().is_some_and(|&ty| self.module.types.bits(ty) == 16),
        };
        let lanes = (0..LANES)
            .map(|lane| lanes::is_active(at.mask, lane).then(|| of_lane(lane))?)
            .collect();
        let plan = Plan { blank, dmask: immediate(operands.dmask), lanes };
        for request in (0..LANES).filter_map(|lane| plan.request(lane)) {
            self.memory.world.images.note(&request);
        }
        plan
    }

    pub(super) fn image(
        &mut self,
        at: &At<'a>,
        intrinsic: ImageIntrinsic,
    ) -> Result<Columns, Stop> {
        let plan = self.plan_image(at, intrinsic);
        let data = intrinsic.operands(&at.operands).data;
        match intrinsic.operation {
            ImageOperation::Atomic(operation) => {
                self.atomic(at, (operation, at.ty), [&data[0], &data[data.len() - 1]], |_, lane| {
                    Ok(Some((Space::Image, plan.request(lane).ok_or(OPEN_TEXEL)?.texel_address(0))))
                })
            }
            ImageOperation::Store => self.image_store(at, &plan),
            _ => self.image_read(at, &plan),
        }
    }

    fn image_store(&mut self, at: &At, plan: &Plan) -> Result<Columns, Stop> {
        let is_d16 = self.shape(at.operand_types[0]).leaves[0].width == 16;
        self.rows(at.mask, false, 0, |run, lane, _| {
            let request = plan.request(lane).ok_or(OPEN_TEXEL)?;
            for (index, channel) in image::channels(plan.dmask).enumerate() {
                let mut cell =
                    at.operands[0].get(index).map_or(Cell::POISON, |column| column.get(lane));
                if is_d16 {
                    cell = cell
                        .known()
                        .map_or(Cell::POISON, |bits| Cell::exact(image::from_d16(bits as u16)));
                }
                let place = (Space::Image, request.texel_address(channel));
                run.write(lane, Some(place), 4, cell.frozen(32), Manner::default());
            }
            Ok(())
        })
    }

    fn image_read(&mut self, at: &At, plan: &Plan) -> Result<Columns, Stop> {
        let (ty, status) = self.data_and_status(at.ty);
        let (leaves, intrinsic) = (&self.shape(ty).leaves, plan.blank.intrinsic);
        let wanted = if intrinsic.operation == ImageOperation::Gather4 { 15 } else { plan.dmask };
        let mut columns = self.rows(at.mask, false, leaves.len(), |run, lane, cells| {
            let Some(request) = plan.request(lane) else { return Ok(()) };
            let mut sample = None;
            if intrinsic.operation != ImageOperation::Load {
                // A derivative is undefined unless the whole quad is here.
                let share = |index| Some(plan.request(lane & !3 | index)?.quad_share());
                let quad = match intrinsic.needs_whole_quad().then(|| [0, 1, 2, 3].map(share)) {
                    Some([Some(a), Some(b), Some(c), Some(d)]) => Some([a, b, c, d]),
                    Some(_) => return Ok(()),
                    None => None,
                };
                sample = Some(run.memory.world.images.sample(&request, plan.dmask, quad));
            }
            for (cell, channel) in cells.iter_mut().zip(image::channels(wanted)) {
                *cell = match sample {
                    Some(channels) => Cell::exact(channels[channel as usize]),
                    None => run.read(
                        lane,
                        Some((Space::Image, request.texel_address(channel))),
                        4,
                        Manner::default(),
                    ),
                };
                if leaves[0].width == 16 {
                    *cell = cell
                        .known()
                        .map_or(Cell::POISON, |bits| Cell::exact(image::to_d16(bits as u32)));
                }
            }
            Ok(())
        })?;
        columns.extend(status);
        Ok(columns)
    }

    pub(super) fn interpolate(&mut self, at: &At, which: Interpolation) -> Column {
        use Interpolation::*;
        let channel = 1 + usize::from(matches!(which, P2 | P2F16));
        let m0 = at.scalar(at.operands.len() - 1).of_any(at.mask).known();
        let high = matches!(which, P1F16 | P2F16) && at.immediate(channel + 2) != 0;
        let parameters = &self.memory.world.parameters;
        let (attribute, channel) = (at.immediate(channel + 1) as u8, at.immediate(channel) as u8);
        let place = |lane| Some(Attribute { attribute, channel, m0: m0? as u32, lane });
        let value = |lane: usize| {
            let place = place(lane)?;
            let operand = |index: usize| at.scalar(index).get(lane).known().map(|bits| bits as u32);
            Some(match which {
                Mov => parameters.flat(place, operand(0)?),
                P1 => parameters.first(place, operand(0)?),
                P2 => parameters.second(place, operand(0)?, operand(1)?),
                P1F16 => parameters.first_half(place, high, operand(0)?),
                P2F16 => parameters.second_half(place, high, operand(0)?, operand(1)?).into(),
            })
        };
        let mut column =
            Column::from_fn(at.mask, |lane| value(lane).map_or(Cell::POISON, Cell::exact));
        self.record(&mut column, 32, || {
            let flat = place(0).filter(|_| which == Mov)?.flat_value(at.immediate(0) as u32);
            Some((Kind::Attribute(flat), SmallVec::new()))
        });
        column
    }
}
