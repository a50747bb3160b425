//! Puts arguments where the convention wants them, and fetches results.

use super::Machine;
use super::callable::{RESULT_BUFFER, STACK};
use crate::abi::{Extension, Location, Piece};
use crate::isa::{Operand, Register};
use crate::semantics::ir::Leaf;
use crate::semantics::{Bits, Domain};
use crate::sim::wave::{Cause, Wave};
use crate::sim::world::lanes::{self, LANES};
use crate::sim::world::layout::private_address;
use crate::sim::world::{Content, Memory};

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
            let part = |(index, leaf): (usize, &Leaf)| {
                moved(scalars[index][first_item + lane], leaf.offset, piece.memory_bit.into())
            };
            let bits = overlapping(piece, leaves).map(part).fold(0, |bits, part| bits | part);
            extend(
                piece,
                bits as u32,
                Content::GARBAGE.dword(u64::from(piece.memory_bit) << 8 | lane as u64),
            )
        });
        if let Location::Stack(offset) = piece.location {
            for (item, dword) in (first_item..).zip(dwords) {
                private.store(private_address(item, STACK + offset), 4, dword.into())?;
            }
        }
        let Some(register) = self.register_of(piece) else { return Ok(()) };
        let operand = Operand::Register(register, 1);
        if !register.is_vgpr() {
            wave.set_scalar(operand, dwords[lanes::first(wave.exec())].into());
        } else if u32::from(register.number()) < wave.vgpr_count() {
            wave.vectors_mut(operand)[0] = dwords;
        }
        Ok(())
    }

    /// The register in which an argument's piece arrives, unless it is on the stack or left out.
    pub(in crate::verify) fn register_of(&self, piece: &Piece) -> Option<Register> {
        match piece.location {
            Location::Register(register) => Some(register),
            Location::Pixel { slot, dword } => {
                let config = self.config.as_ref()?;
                // Inputs beyond the hardware's sixteen come from a prologue.
                let is_written = slot >= 16 || config.ps_input_ena >> slot & 1 == 1;
                self.interface
                    .signature
                    .pixel
                    .vgpr(config.ps_input_addr, slot, dword)
                    .filter(|_| is_written)
            }
            Location::Stack(_) => None,
        }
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
                        private_address(item, RESULT_BUFFER + leaf.offset as u32 / 8),
                        &mut bytes,
                    )?;
                    values[item] =
                        Bits::new(leaf.width, u128::from_le_bytes(bytes) >> (leaf.offset % 8))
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
            let operand = Operand::Register(register, 1);
            wave.check_arrived(operand)?;
            for lane in 0..LANES {
                let (dword, item) = (wave.lane(operand, lane) as u32, wave.item(lane));
                if lanes::is_active(wave.exec(), lane) && dword != extend(piece, dword, dword) {
                    return Err(Cause::Convention(format!(
                        "lane {lane} of the result in {register} is not extended"
                    )));
                }
                for (index, leaf) in overlapping(piece, &self.result) {
                    let part = moved(
                        Bits::new(piece.bits, dword).value(),
                        piece.memory_bit.into(),
                        leaf.offset,
                    );
                    results[index][item] |= Bits::new(leaf.width, part).value();
                }
            }
        }
        Ok(())
    }
}

/// The scalars that have bits in a piece, with their indices.
fn overlapping<'a>(piece: &Piece, leaves: &'a [Leaf]) -> impl Iterator<Item = (usize, &'a Leaf)> {
    let (start, end) = (piece.memory_bit.into(), u64::from(piece.memory_bit + piece.bits));
    let first = leaves.partition_point(|leaf| leaf.end() <= start);
    (first..).zip(&leaves[first..]).take_while(move |(_, leaf)| leaf.offset < end)
}

/// Bits that start at position `from`, as seen from position `to`.
fn moved(bits: u128, from: u64, to: u64) -> u128 {
    if from < to { bits >> (to - from) } else { bits << (from - to) }
}

/// The whole register of a piece, whose upper bits may be those of `garbage`.
fn extend(piece: &Piece, bits: u32, garbage: u32) -> u32 {
    let value = Bits::new(piece.bits, bits);
    let extended = if piece.extension == Extension::Sign { value.sext(32) } else { value };
    let above = u32::MAX.checked_shl(piece.extended_bits).unwrap_or(0);
    extended.u32() & !above | garbage & above
}
