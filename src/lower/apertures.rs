//! Flat addresses, whose high half says whether they are in LDS, private or global memory.

use super::memory::Place;
use super::{Lowered, Lowering};
use crate::abi::{Kernel, SystemValue};
use crate::flat::{EffectKind, Memory, Pseudo, Regions, Value};
use crate::ir::{self, AddressSpace, Cast, Operation};
use crate::isa::{Os, Register};
use crate::semantics::{Generic, Space, Type};

/// Where `amd_queue_t` holds the apertures.
const QUEUE_SHARED_BASE: u32 = 0x40;
const QUEUE_PRIVATE_BASE: u32 = 0x44;
/// How many `getelementptr`s are searched for a flat address's constant.
const OFFSET_STEPS: usize = 8;

#[derive(Default)]
pub(super) struct Apertures {
    /// The high halves of the flat addresses of LDS and of private memory.
    bases: [Option<Value>; 2],
    has_private_pointers: Option<bool>,
    /// A flat access may reach private memory.
    needs_flat_scratch: bool,
}

impl Lowering<'_> {
    pub fn flat_place(&mut self, pointer: ir::Value) -> Lowered<Place> {
        let mut regions = Regions::GLOBAL | Regions::LOCAL;
        if self.has_flat_private_pointers() {
            regions |= Regions::PRIVATE;
            self.abi.apertures.needs_flat_scratch = true;
        }
        let (base, offset) = self.split_within_object(pointer)?;
        let base = self.indivisible(Space::Flat, base);
        Ok(Place::new(Space::Flat, self.add(base, offset), regions, 1))
    }

    /// Keeps later passes from moving a constant of a flat address into the immediate of GFX9.
    /// The hardware picks the memory without it, and the rest may lie outside the aperture.
    pub fn indivisible(&mut self, space: Space, address: Value) -> Value {
        if space == Space::Flat && self.target().is_gfx9() { self.freeze(address) } else { address }
    }

    /// A pointer as an address in the same object, and a constant that is not negative.
    fn split_within_object(&mut self, mut pointer: ir::Value) -> Lowered<(Value, u64)> {
        let (mut base, mut offset) = (self.scalar(pointer)?, 0);
        for _ in 0..if self.target().is_gfx9() { OFFSET_STEPS } else { 0 } {
            let ir::Value::Instruction(id) = pointer else { break };
            let instruction = &self.source().instructions[id];
            if !instruction.flags.contains(ir::Flags::INBOUNDS) {
                break;
            }
            pointer = self.source().operands(instruction)[0];
            let start = self.scalar(pointer)?;
            if base != start
                && let Some((rest, step @ ..=0x7fff_ffff)) =
                    self.matches_constant(Generic::Add, base)
            {
                (base, offset) = (rest, offset + step);
            }
            if base != start {
                break;
            }
        }
        Ok((base, offset))
    }

    /// Whether a flat address lies in the aperture of `space`.
    pub fn points_into(&mut self, address: Value, space: AddressSpace) -> Lowered<Value> {
        let (high, aperture) = (self.hi(address), self.aperture(space)?);
        Ok(self.equal(high, aperture))
    }

    /// The high half of the flat addresses of `space`, which is LDS or private memory.
    pub fn aperture(&mut self, space: AddressSpace) -> Lowered<Value> {
        let is_private = space == AddressSpace::PRIVATE;
        if let Some(aperture) = self.abi.apertures.bases[usize::from(is_private)] {
            return Ok(aperture);
        }
        let kernel = self.function.interface.kernel.as_ref();
        let lacks_hidden = kernel.is_some_and(|kernel| kernel.hidden_arguments.is_empty());
        let aperture = if self.target().is_gfx9() {
            let register = if is_private { Register::PRIVATE_BASE } else { Register::SHARED_BASE };
            let kind = EffectKind::Pseudo(Pseudo::ReadPair(register));
            let base = self.at_entry(kind, &[], &[Type::B64], Memory::default())[0];
            self.hi(base)
        } else if lacks_hidden {
            let queue = self.system_pair(SystemValue::QueuePointer)?;
            let offset = if is_private { QUEUE_PRIVATE_BASE } else { QUEUE_SHARED_BASE };
            self.load_at_entry(queue, offset, 1)[0]
        } else {
            let hidden = self.hidden_argument_pointer()?;
            let offset = if is_private { Kernel::PRIVATE_BASE } else { Kernel::SHARED_BASE };
            self.load_at_entry(hidden, offset, 1)[0]
        };
        Ok(*self.abi.apertures.bases[usize::from(is_private)].insert(aperture))
    }

    /// Whether a flat pointer can point to private memory: a caller or a cast has to make one.
    fn has_flat_private_pointers(&mut self) -> bool {
        let (module, entry) = (self.module, self.entry);
        let casts_private = |function: &ir::Function| {
            function.instructions.iter().any(|instruction| {
                instruction.operation == Operation::Cast(Cast::AddrSpaceCast) && {
                    let ty = module.type_of(function, function.operands(instruction)[0]);
                    module.types.address_space(ty) == Some(AddressSpace::PRIVATE)
                }
            })
        };
        let calls =
            || entry.instructions.iter().any(|it| matches!(it.operation, Operation::Call(_)));
        *self.abi.apertures.has_private_pointers.get_or_insert_with(|| {
            !entry.convention.is_entry()
                || casts_private(entry)
                || (calls() && module.functions.iter().any(casts_private))
        })
    }

    /// A callable function finds `flat_scratch` set up.
    pub fn set_up_flat_scratch(&mut self) -> Lowered<()> {
        self.function.interface.uses_flat_scratch = self.abi.apertures.needs_flat_scratch;
        if !self.abi.apertures.needs_flat_scratch || !self.entry.convention.is_entry() {
            return Ok(());
        }
        if self.entry.convention.is_shader() || !matches!(self.target().os, Os::Hsa | Os::Mesa) {
            let message = "a flat pointer to private memory needs a kernel for HSA or Mesa";
            return Err(self.refuse(message));
        }
        let initial = self.system_pair(SystemValue::FlatScratchInit)?;
        let offset = self.system_dwords(SystemValue::ScratchOffset)?[0];
        let value = if self.target().is_gfx9() {
            let offset = self.resize(offset, Type::B64);
            self.add(initial, offset)
        } else {
            // GFX8 wants the size of a lane's share, then the wave's start in units of 256 bytes.
            let [start, size] = self.halves(initial);
            let start = self.add(start, offset);
            let start = self.lshr(start, 8);
            self.pack(size, start)
        };
        let kind = EffectKind::Pseudo(Pseudo::WritePair(Register::FLAT_SCRATCH));
        self.at_entry(kind, &[value], &[], Memory::writing(Regions::PRIVATE));
        Ok(())
    }
}
