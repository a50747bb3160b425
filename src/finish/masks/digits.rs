//! Keeps the lanes that wait for very many blocks in few masks.
//!
//! Each gate has a number, and there is a mask for each value of each digit. A lane waits for one
//! gate only, so the lanes of a gate are those that are in the masks of all its digits. Gates for
//! which lanes never wait at once may have the same number.

use std::ops::Range;

use smallvec::SmallVec;

use super::Variable;
use crate::finish::exec::{NO_LANES, compute};
use crate::finish::numbering::number_apart;
use crate::isa::Opcode;
use crate::machine::{Function, Inst, Operand, Origin};

const BASE: usize = 8;

/// The variables to which an edge adds its lanes.
pub(super) type Masks = SmallVec<[Operand; 1]>;

pub(super) struct Digits {
    /// `BASE` for each digit.
    masks: Vec<Operand>,
    /// Of the gates that are still to come.
    numbers: std::vec::IntoIter<u32>,
}

impl Digits {
    /// Declares the masks. Each gate comes with the blocks in which lanes may be waiting for it.
    pub fn new(
        gates: &[Range<u32>],
        function: &mut Function,
        variables: &mut Vec<Variable>,
    ) -> Self {
        let (numbers, count) = number_apart(gates);
        let digits = (count as usize).saturating_sub(1).max(BASE).ilog(BASE) as usize + 1;
        let masks: Vec<_> = (0..digits * BASE).map(|_| function.new_mask()).collect();
        let variable =
            |name: &Operand| Variable { name: name.clone(), initial: NO_LANES, scope: 0..u32::MAX };
        variables.extend(masks.iter().map(variable));
        Self { masks, numbers: numbers.into_iter() }
    }

    pub fn next_gate(&mut self) -> Masks {
        let mut rest = self.numbers.next().expect("every gate has been declared") as usize;
        let pick = |masks: &[Operand]| {
            let digit = rest % BASE;
            rest /= BASE;
            masks[digit].clone()
        };
        self.masks.chunks(BASE).map(pick).collect()
    }
}

/// The lanes that wait in all of `masks`. Shared masks have to give them up, by the new `insts`.
pub(super) fn take_lanes(
    masks: &[Operand],
    function: &mut Function,
    insts: &mut Vec<Inst>,
    origin: Origin,
) -> Option<Operand> {
    let lanes = masks.iter().cloned().reduce(|lanes, mask| {
        let both = function.new_mask();
        insts.push(compute(Opcode::s_and_b64, &both, [&lanes, &mask], origin));
        both
    })?;
    let shared = masks.iter().filter(|_| masks.len() > 1);
    insts.extend(shared.map(|mask| compute(Opcode::s_andn2_b64, mask, [mask, &lanes], origin)));
    Some(lanes)
}
