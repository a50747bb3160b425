//! Which bits of each value the program reads. One-way rules may change the others.

use crate::abi::{Extension, Location};
use crate::flat::{AccessKind, Def, Effect, EffectKind, Exit, Function};
use crate::semantics::{Generic, Op, Type};

/// By value. Phis read all of their inputs.
pub fn demanded_bits(function: &Function) -> Vec<u64> {
    let mut demanded = vec![0; function.values.len()];
    for block in &function.blocks {
        let of_phis = block.phis.iter().flat_map(|&phi| function.phi_inputs(phi));
        of_phis.for_each(|&value| demanded[value] = u64::MAX);
        let read = returned_bits(function).filter(|_| matches!(block.exit, Exit::Return(_)));
        for (&value, read) in
            block.exit.operands().iter().zip(read.chain(std::iter::repeat(u64::MAX)))
        {
            demanded[value] |= read;
        }
        for effect in block.effects.iter().map(|&effect| &function.effects[effect]) {
            let Some((&last, others)) = effect.operands.split_last() else { continue };
            others.iter().for_each(|&value| demanded[value] = u64::MAX);
            demanded[last] |= stored_bits(effect);
        }
    }
    for (index, data) in function.values.iter().enumerate().rev() {
        demanded[index] &= data.ty.mask();
        if let (Def::Pure { op, operands, .. }, wanted @ 1..) = (&data.def, demanded[index]) {
            let constant = |index: usize| function.constant(operands[index]);
            for (index, &operand) in operands.iter().enumerate() {
                demanded[operand] |= read_bits(*op, index, wanted, constant);
            }
        }
    }
    demanded
}

/// What the caller may rely on, of each result in a register.
fn returned_bits(function: &Function) -> impl Iterator<Item = u64> {
    let pieces = function.interface.signature.result.iter();
    pieces.filter(|piece| matches!(piece.location, Location::Register(_))).map(|piece| match piece
        .extension
    {
        Extension::Any => (1 << piece.bits.min(32)) - 1,
        _ => u64::MAX,
    })
}

/// What an effect reads of its last operand.
fn stored_bits(effect: &Effect) -> u64 {
    let EffectKind::Access(access) = &effect.kind else { return u64::MAX };
    match access.opcode.info().memory {
        Some(memory)
            if access.kind == AccessKind::Store
                && memory.half.is_none()
                && (1..4).contains(&memory.bytes) =>
        {
            (1 << (8 * memory.bytes)) - 1
        }
        _ => u64::MAX,
    }
}

/// The bits of operand `index` on which the `wanted` bits of the result depend.
fn read_bits(op: Op, index: usize, wanted: u64, constant: impl Fn(usize) -> Option<u64>) -> u64 {
    use Generic::*;
    let Op::Generic(generic, width) = op else { return u64::MAX };
    let (bits, half) = (width.bits(), width.bits() / 2);
    let and_below = u64::MAX >> wanted.leading_zeros();
    let amount = |index| constant(index).map(|amount| amount as u32 & (bits - 1));
    match (generic, index) {
        (Add | Sub | Mul, _) => and_below,
        (And, _) => wanted & constant(1 - index).unwrap_or(u64::MAX),
        (Or, _) => wanted & !constant(1 - index).unwrap_or(0),
        (Xor | Not | Lo | Widen | Freeze, _) | (Select, 1..) | (Pack, 0) => wanted,
        (Hi, _) => wanted << half,
        (Pack, _) => wanted >> half,
        (Shl | Lshr | Ashr, 1) | (Fshr, 2) | (Ubfe | Sbfe, 1..) => u64::from(bits - 1),
        (Shl, _) => amount(1).map_or(and_below, |amount| wanted >> amount),
        (Lshr, _) => amount(1).map_or(u64::MAX, |amount| wanted << amount),
        (Ashr, _) => amount(1).map_or(u64::MAX, |amount| wanted << amount | 1 << (bits - 1)),
        (Ubfe | Sbfe, _) => amount(1).zip(amount(2)).map_or(u64::MAX, |(offset, length)| {
            let field = ((1 << length) - 1) << offset;
            if field > Type::B32.mask() { u64::MAX } else { field }
        }),
        _ => u64::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Os, Processor, Target};
    use crate::semantics::{FloatMode, Machine, fold};

    #[test]
    fn bits_that_are_not_read_change_none_that_is_wanted() {
        let mode = FloatMode {
            denormals32: true,
            denormals16_64: true,
            may_flush: false,
            ieee: true,
            dx10_clamp: true,
        };
        let machine = Machine { target: Target::new(Processor::Gfx900, Os::Pal), mode };
        let mut random = fastrand::Rng::with_seed(7);
        let mut changed = 0;
        for &generic in Generic::ALL.iter().filter(|&&generic| generic < Generic::Fadd) {
            let widths =
                generic.signature().widths.iter().filter_map(|&bits| Type::with_bits(bits));
            for op in widths.flat_map(|width| [Op::Generic(generic, width); 400]) {
                let types = op.operand_types();
                let values: Vec<u64> = types.iter().map(|ty| random.u64(..) & ty.mask()).collect();
                let wanted = (random.u64(..) >> random.u32(..64) << random.u32(..16))
                    & op.result_type().mask()
                    | 1 << random.u32(..op.result_type().bits());
                let (index, known) = (random.usize(..types.len()), random.u8(..));
                let read = read_bits(op, index, wanted, |other| {
                    (known >> other & 1 == 1).then_some(values[other])
                });
                let mut others = values.clone();
                others[index] ^= random.u64(..) & !read & types[index].mask();
                changed += usize::from(others != values);
                let result =
                    |operands: &[u64]| fold(op, operands, machine).map(|bits| bits & wanted);
                assert_eq!(result(&values), result(&others), "{op} on {values:x?} and {others:x?}");
            }
        }
        assert!(changed > 5000);
    }
}
