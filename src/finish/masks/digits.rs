//! Keeps the lanes that wait for very many blocks in few masks.
//!
//! Each gate has a number, and there is a mask for each value of each digit. A lane waits for one
//! gate only, so the lanes of a gate are those that are in the masks of all its digits.

use smallvec::SmallVec;

use super::Variable;
use crate::finish::exec::{NO_LANES, compute};
use crate::isa::Opcode;
use crate::machine::{Function, Inst, Operand, Origin};

const BASE: usize = 8;

/// The variables to which an edge adds its lanes.
pub(super) type Masks = SmallVec<[Operand; 1]>;

pub(super) struct Digits {
    /// `BASE` for each digit.
    masks: Vec<Operand>,
    next: usize,
}

impl Digits {
    /// Declares the masks for so many gates.
    pub fn new(gates: usize, function: &mut Function, variables: &mut Vec<Variable>) -> Self {
        let digits = gates.max(BASE).ilog(BASE) as usize + 1;
        let masks: Vec<_> = (0..digits * BASE).map(|_| function.new_mask()).collect();
        let variable =
            |name: &Operand| Variable { name: name.clone(), initial: NO_LANES, scope: 0..u32::MAX };
        variables.extend(masks.iter().map(variable));
        Self { masks, next: 0 }
    }

    pub fn next_gate(&mut self) -> Masks {
        let mut rest = self.next;
        self.next += 1;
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
