//! Puts arguments where the convention wants them, and fetches results.

use super::Machine;
use super::callable::{RESULT_BUFFER, STACK};
use crate::abi::{Extension, Location, Piece};
use crate::ir::{TypeId, Types};
use crate::isa::Operand;
use crate::semantics::{Bits, Domain};
use crate::sim::wave::{Cause, Wave};
use crate::sim::world::lanes::{self, LANES};
use crate::sim::world::layout::private_address;
use crate::sim::world::{Content, Memory};

/// One scalar of a value.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    memory_bit: u32,
    pub bits: u32,
}

/// The scalars of a type, in order.
pub(super) fn leaves(types: &Types, ty: TypeId) -> Vec<Leaf> {
    let (mut leaves, mut pending) = (Vec::new(), vec![(ty, 0)]);
    while let Some((ty, offset)) = pending.pop() {
        if types.store_size(ty) == 0 {
            continue;
        }
        if types.is_aggregate(ty) {
            let member =
                |index| Some((types.member(ty, index)?, offset + types.member_offset(ty, index)));
            pending.extend((0..types.member_count(ty)).rev().filter_map(member));
        } else {
            let (bits, length) =
                (types.bits(types.scalar(ty)), types.vector_length(ty).unwrap_or(1));
            leaves.extend(
                (0..length)
                    .map(|index| Leaf { memory_bit: 8 * offset as u32 + index * bits, bits }),
            );
        }
    }
    leaves
}

/// How a parameter travels.
pub(super) enum Passing {
    Pieces(Vec<Leaf>),
    /// As a copy on the stack of this many bytes, which the argument points to.
    Copy(u32),
}

impl Machine<'_> {
    pub(super) fn pass_arguments(
        &self,
        arguments: &[Vec<Vec<u128>>],
        wave: &mut Wave,
        private: &mut Memory,
    ) -> Result<(), Cause> {
        let signature = &self.interface.signature;
        for ((pieces, passing), scalars) in
            signature.parameters.iter().zip(&self.parameters).zip(arguments)
        {
            for piece in pieces {
                match (passing, piece.location) {
                    (&Passing::Copy(size), Location::Stack(offset)) => {
                        for item in (0..LANES).map(|lane| wave.item(lane)) {
                            let mut bytes = vec![0; size as usize];
                            private
                                .read(private_address(item, scalars[0][item] as u32), &mut bytes)?;
                            private.write(private_address(item, STACK + offset), &bytes)?;
                        }
                    }
                    (Passing::Pieces(leaves), _) => {
                        self.pass_piece(piece, leaves, scalars, wave, private)?
                    }
                    _ => return Err(Cause::Unsupported("`byval` outside the stack")),
                }
            }
        }
        if let Some(register) = signature.result_pointer {
            wave.vectors_mut(Operand::Register(register, 1))[0] = [RESULT_BUFFER; LANES];
        }
        Ok(())
    }

    fn pass_piece(
        &self,
        piece: &Piece,
        leaves: &[Leaf],
        scalars: &[Vec<u128>],
        wave: &mut Wave,
        private: &mut Memory,
    ) -> Result<(), Cause> {
        let first_item = wave.item(0);
        let dwords: [u32; LANES] = std::array::from_fn(|lane| {
            let scalar = |index: u32| scalars[(piece.scalar + index) as usize][first_item + lane];
            let bits = if is_pair(piece, leaves) {
                scalar(0) & 0xffff | scalar(1) << 16
            } else {
                scalar(0) >> piece.shift
            };
            extend(
                piece,
                bits as u32,
                Content::GARBAGE.dword(u64::from(piece.memory_bit) << 8 | lane as u64),
            )
        });
        let register = match piece.location {
            Location::Register(register) => register,
            Location::Pixel { slot, dword } => {
                let Some(config) = &self.config else { return Ok(()) };
                let is_written =
                    config.ps_input_ena.checked_shr(slot).is_none_or(|bits| bits & 1 == 1);
                match self.interface.signature.pixel.vgpr(config.ps_input_addr, slot, dword) {
                    Some(register) if is_written => register,
                    _ => return Ok(()),
                }
            }
            Location::Stack(offset) => {
                let mut slots =
                    (first_item..).map(|item| private_address(item, STACK + offset)).zip(dwords);
                return Ok(slots
                    .try_for_each(|(address, dword)| private.store(address, 4, dword.into()))?);
            }
        };
        let operand = Operand::Register(register, 1);
        if !register.is_vgpr() {
            wave.set_scalar(operand, dwords[lanes::first(wave.exec())].into());
        } else if u32::from(register.number()) < wave.vgpr_count() {
            wave.vectors_mut(operand)[0] = dwords;
        }
        Ok(())
    }

    /// Adds a wave's results to `results`, which is by scalar and work-item.
    pub(super) fn take_results(
        &self,
        wave: &Wave,
        private: &Memory,
        results: &mut [Vec<u128>],
    ) -> Result<(), Cause> {
        let signature = &self.interface.signature;
        if signature.result_pointer.is_some() {
            for (leaf, values) in self.result.iter().zip(results) {
                for item in lanes::active(wave.exec()).map(|lane| wave.item(lane)) {
                    let mut bytes = [0; 16];
                    private.read(
                        private_address(item, RESULT_BUFFER + leaf.memory_bit / 8),
                        &mut bytes,
                    )?;
                    values[item] =
                        Bits::new(leaf.bits, u128::from_le_bytes(bytes) >> (leaf.memory_bit % 8))
                            .value();
                }
            }
            return Ok(());
        }
        for piece in &signature.result {
            let Location::Register(register) = piece.location else { continue };
            // A result that is never written need not be declared.
            if register.is_vgpr() && u32::from(register.number()) >= wave.vgpr_count() {
                continue;
            }
            let (operand, scalar) = (Operand::Register(register, 1), piece.scalar as usize);
            wave.check_arrived(operand)?;
            for lane in 0..LANES {
                let (dword, item) = (wave.lane(operand, lane) as u32, wave.item(lane));
                if lanes::is_active(wave.exec(), lane) && dword != extend(piece, dword, dword) {
                    return Err(Cause::Convention(format!(
                        "lane {lane} of the result in {register} is not extended"
                    )));
                }
                if is_pair(piece, &self.result) {
                    (results[scalar][item], results[scalar + 1][item]) =
                        ((dword & 0xffff).into(), (dword >> 16).into());
                } else {
                    results[scalar][item] |= Bits::new(piece.bits, dword).value() << piece.shift;
                }
            }
        }
        Ok(())
    }
}

fn is_pair(piece: &Piece, leaves: &[Leaf]) -> bool {
    piece.bits > leaves[piece.scalar as usize].bits
}

/// The whole register of a piece, whose upper bits may be those of `garbage`.
fn extend(piece: &Piece, bits: u32, garbage: u32) -> u32 {
    let value = Bits::new(piece.bits, bits);
    match piece.extension {
        Extension::Any => value.u32() | garbage & u32::MAX.checked_shl(piece.bits).unwrap_or(0),
        Extension::Zero => value.u32(),
        Extension::Sign => value.sext(32).u32(),
    }
}
