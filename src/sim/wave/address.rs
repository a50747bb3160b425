//! Where each lane of a memory instruction reads or writes.

use super::{Cause, Extent, Simulator, Wave, scratch};
use crate::isa::{self, Instruction, Operand, Os, Register};
use crate::sim::world::buffer::{Descriptor, Position};
use crate::sim::world::{Space, layout};

/// `None` where a buffer's range check fails.
pub(super) type Place = Option<(Space, u64)>;

/// What is the same in the addresses of all lanes.
pub(super) enum Addressing {
    Lds { space: Space, base: u32, limit: u32 },
    Buffer { descriptor: Descriptor, scalar_offset: u32 },
    Global { base: u64 },
    Flat { base: u64 },
    Scratch { base: u32 },
}

impl Simulator<'_> {
    pub(super) fn descriptor(&self, wave: &Wave, operand: Operand) -> Descriptor {
        self.world.descriptor(std::array::from_fn(|index| wave.scalars(operand)[index]))
    }

    pub(super) fn addressing(
        &self,
        wave: &Wave,
        inst: &Instruction,
        space: isa::Space,
    ) -> Addressing {
        let m0 = wave.scalar(Operand::M0) as u32;
        let base =
            || wave.scalar(inst.sources[1]).wrapping_add_signed(inst.modifiers.offset.into());
        match space {
            isa::Space::Lds if inst.modifiers.gds => {
                let limit = if m0 == u32::MAX { m0 } else { m0 & 0xffff };
                Addressing::Lds { space: Space::Gds, base: (m0 >> 16) % 0xffff, limit }
            }
            isa::Space::Lds => {
                let limit = if self.target.is_gfx9() { u32::MAX } else { m0 };
                Addressing::Lds { space: Space::Local, base: 0, limit }
            }
            isa::Space::Buffer | isa::Space::TypedBuffer => Addressing::Buffer {
                descriptor: self.descriptor(wave, inst.sources[1]),
                scalar_offset: wave.scalar(inst.sources[2]) as u32,
            },
            isa::Space::Flat => Addressing::Flat { base: base() },
            isa::Space::Scratch => Addressing::Scratch { base: base() as u32 },
            _ => Addressing::Global { base: base() },
        }
    }

    /// The place of the `bytes` that start `start` bytes into a lane's access. For LDS, `start`
    /// includes the immediate offset.
    #[inline]
    pub(super) fn locate(
        &self,
        wave: &Wave,
        inst: &Instruction,
        addressing: &Addressing,
        lane: usize,
        (start, bytes): (u32, usize),
    ) -> Result<Place, Cause> {
        let vector = wave.lane(inst.sources[0], lane);
        let (space, address) = match *addressing {
            Addressing::Global { base } => {
                return Ok(Some((Space::Global, base.wrapping_add(vector))));
            }
            Addressing::Lds { space, base, limit } => {
                let offset = (vector as u32).wrapping_add(start);
                self.check_lds(offset, bytes as u32, limit)?;
                (space, base.wrapping_add(offset).into())
            }
            Addressing::Flat { base } => {
                let place = layout::resolve_flat(wave.item(lane), base.wrapping_add(vector));
                if layout::resolve_flat(wave.item(lane), vector).0 != place.0 {
                    return Err(Cause::FlatAperture);
                }
                place
            }
            Addressing::Scratch { base } => {
                let offset = base.wrapping_add(vector as u32);
                (Space::Private, layout::private_address(wave.item(lane), offset))
            }
            Addressing::Buffer { descriptor, scalar_offset } => {
                let modifiers = &inst.modifiers;
                let index = modifiers.idxen.then_some(vector as u32);
                let offset = (vector >> (32 * u32::from(modifiers.idxen))) as u32;
                if descriptor.add_lane && offset.cast_signed() < 0 && !self.target.is_gfx9() {
                    return Err(Cause::NegativeScratchOffset);
                }
                let offset = offset.wrapping_add_signed(modifiers.offset);
                let position = Position { index, offset, scalar_offset, lane };
                let Some(address) = descriptor.locate(position, start) else { return Ok(None) };
                scratch::unswizzle(address)
                    .map_or((Space::Global, address), |at| (Space::Private, at))
            }
        };
        match space {
            Space::Local => self.limits.local.check("LDS", address as u32, bytes)?,
            Space::Private => {
                if !matches!(addressing, Addressing::Buffer { .. }) {
                    self.check_flat_scratch(wave)?;
                }
                self.limits.private.check("private memory", address as u32, bytes)?;
            }
            _ => {}
        }
        Ok(Some((space, address)))
    }

    fn check_lds(&self, address: u32, bytes: u32, limit: u32) -> Result<(), Cause> {
        // Only HSA promises the mode in which GFX9 takes any address.
        let takes_any = self.target.is_gfx9() && self.target.os == Os::Hsa;
        let alignment = bytes.next_power_of_two();
        if !takes_any && !address.is_multiple_of(alignment) {
            return Err(Cause::Misaligned { address, alignment });
        }
        if address.saturating_add(bytes) > limit {
            return Err(Cause::BeyondLimit {
                memory: "LDS that M0 allows",
                offset: address.into(),
                limit,
            });
        }
        Ok(())
    }

    fn check_flat_scratch(&self, wave: &Wave) -> Result<(), Cause> {
        let is_gfx9 = self.target.is_gfx9();
        let significant = if is_gfx9 { u64::MAX } else { u64::MAX << 32 };
        let actual = wave.scalar(Operand::Register(Register::FLAT_SCRATCH, 2)) & significant;
        if actual == scratch::flat_scratch(wave.index, is_gfx9) {
            Ok(())
        } else {
            Err(Cause::FlatScratch)
        }
    }
}

impl Extent {
    fn check(self, memory: &'static str, offset: u32, bytes: usize) -> Result<(), Cause> {
        let is_own = u64::from(offset) + bytes as u64 <= self.own.into();
        if is_own || self.callers.is_some_and(|start| offset >= start) {
            return Ok(());
        }
        Err(Cause::BeyondLimit { memory, offset: offset.into(), limit: self.own })
    }
}
