//! The address that each mode of each space forms.

use super::{Domain, Machine, Mode, Space};
use crate::isa::{Opcode, offset_range};

pub(super) fn evaluate<D: Domain>(space: Space, mode: Mode, operands: &[D], machine: Machine) -> D {
    if let (Space::LocalPair, &[ref terms @ .., unit, room]) = (space, operands) {
        return pair(mode, terms, unit, room);
    }
    let (registers, immediate) = match (mode, operands) {
        (Mode::At, _) | (_, []) => (operands, D::constant(64, 0)),
        (_, [registers @ .., immediate]) => (registers, field(space, mode, *immediate, machine)),
    };
    // The scalar unit ignores the two low bits of each term.
    let scalar = matches!(space, Space::Scalar | Space::ScalarBuffer);
    let term = |x: D| if scalar { x.zext(64).insert(0, D::constant(2, 0)) } else { x.zext(64) };
    let sum = registers.iter().fold(term(immediate), |sum, &register| sum + term(register));
    if matches!(space, Space::Buffer | Space::Local) { sum.trunc(32).zext(64) } else { sum }
}

/// What the instruction's offset field makes of `immediate`, in 64 bits.
fn field<D: Domain>(space: Space, mode: Mode, immediate: D, machine: Machine) -> D {
    let opcode = match space {
        Space::Global => Opcode::global_load_dword,
        Space::Flat => Opcode::flat_load_dword,
        Space::Scalar => Opcode::s_load_dword,
        Space::ScalarBuffer => Opcode::s_buffer_load_dword,
        Space::Buffer | Space::Swizzled => Opcode::buffer_load_dword,
        Space::Local | Space::LocalPair => Opcode::ds_read_b32,
    };
    let range = offset_range(machine.target, opcode);
    // On GFX8 a scalar offset is a register or an immediate, never both.
    let taken = !machine.target.is_gfx9()
        && matches!(
            (space, mode),
            (Space::Scalar, Mode::SgprSgpr) | (Space::ScalarBuffer, Mode::Sgpr)
        );
    match (range.end() - range.start() + 1).ilog2() {
        bits if bits == 0 || taken => D::constant(64, 0),
        bits => immediate.trunc(bits).extend(*range.start() < 0, 64),
    }
}

/// The unit and the room are part of the result, so that a rule cannot change them. An immediate
/// counts only if it is a whole number of units, which are a power of two, and fits the room.
fn pair<D: Domain>(mode: Mode, terms: &[D], unit: D, room: D) -> D {
    let address = match (mode, terms) {
        (Mode::At, _) | (_, []) => terms[0],
        (_, &[ref registers @ .., immediate]) => {
            let fits = (immediate & (unit - unit.like(1))).is(0) & immediate.ule(room);
            let offset = fits.select(immediate, immediate.like(0));
            registers.iter().fold(offset, |sum, register| sum + register.trunc(32))
        }
    };
    address.concat(unit.trunc(12)).concat(room.trunc(20))
}
