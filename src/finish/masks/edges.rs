//! What lanes leave behind when they wait for a block: their own bits, and their scalar phi inputs.

use super::known::Known;
use super::route::{Edge, parts_lanes};
use crate::finish::exec::{ALL_LANES, EXEC, NO_LANES, compute, copy};
use crate::isa::Opcode;
use crate::machine::{Exit, Function, Inst, Operand, Origin};

/// How the inputs of a scalar phi get into the variable that stands for it at the gate.
#[derive(Clone)]
pub(super) enum Merge {
    /// Only one edge has both lanes and an input.
    Uniform,
    /// A lane mask that starts as the input of this edge, which the wave passes before the others.
    Over(Edge, Operand),
    /// A lane mask that starts with this bit in every lane.
    From(bool),
}

/// The condition of an edge that only some lanes may take, and whether it holds in those.
pub(super) fn condition(exit: &Exit, side: usize) -> Option<(&Operand, bool)> {
    exit.condition().filter(|_| parts_lanes(exit)).map(|condition| (condition, side == 0))
}

/// Sets `def` to those of `lanes` in which the condition has that truth.
pub(super) fn narrow(
    def: &Operand,
    lanes: &Operand,
    (condition, holds): (&Operand, bool),
    origin: Origin,
) -> Inst {
    compute(
        if holds { Opcode::s_and_b64 } else { Opcode::s_andn2_b64 },
        def,
        [lanes, condition],
        origin,
    )
}

/// The bit that a lane mask has in all the lanes of an edge, if that is known.
pub(super) fn truth(mask: &Operand, exit: &Exit, side: usize) -> Option<bool> {
    match mask {
        Operand::Const(bits) => Some(*bits != 0),
        _ => (exit.condition() == Some(mask)).then_some(side == 0),
    }
}

pub(super) struct EdgeWriter<'a> {
    function: &'a mut Function,
    known: &'a Known,
    edge: Edge,
    origin: Origin,
    lanes: Option<Operand>,
    pub insts: Vec<Inst>,
}

impl<'a> EdgeWriter<'a> {
    pub fn new(function: &'a mut Function, known: &'a Known, edge: Edge) -> Self {
        let origin = function.blocks[edge.from].exit_origin;
        Self { function, known, edge, origin, lanes: None, insts: Vec::new() }
    }

    pub fn add_lanes_to(&mut self, variable: &Operand) {
        let lanes = self.lanes();
        self.update(Opcode::s_or_b64, variable, &lanes);
    }

    pub fn merge(&mut self, variable: &Operand, merge: &Merge, input: &Operand) {
        let truth = truth(input, &self.function.blocks[self.edge.from].exit, self.edge.side);
        match (merge, truth) {
            _ if *input == Operand::Off => {}
            (Merge::Uniform, _) => self.insts.push(copy(variable, input, self.origin)),
            (Merge::Over(edge, _), _) if *edge == self.edge => {
                self.insts.push(copy(variable, input, self.origin))
            }
            (Merge::Over(_, first), _) if first == input => {}
            (&Merge::From(start), Some(truth)) if start == truth => {}
            (_, Some(true)) => self.add_lanes_to(variable),
            (_, Some(false)) => self.remove_lanes_from(variable),
            (Merge::From(true), None) => {
                let lanes = self.lanes();
                let cleared = self.narrowed(&lanes, (input, false));
                self.update(Opcode::s_andn2_b64, variable, &cleared);
            }
            (_, None) => {
                if matches!(merge, Merge::Over(..)) {
                    self.remove_lanes_from(variable);
                }
                let lanes = self.lanes();
                let set = self.narrowed(&lanes, (input, true));
                self.update(Opcode::s_or_b64, variable, &set);
            }
        }
    }

    fn remove_lanes_from(&mut self, variable: &Operand) {
        let lanes = self.lanes();
        self.update(Opcode::s_andn2_b64, variable, &lanes);
    }

    fn update(&mut self, opcode: Opcode, variable: &Operand, mask: &Operand) {
        self.insts.push(compute(opcode, variable, [variable, mask], self.origin));
    }

    /// Exactly the lanes that take the edge.
    fn lanes(&mut self) -> Operand {
        if let Some(lanes) = &self.lanes {
            return lanes.clone();
        }
        let exit = self.function.blocks[self.edge.from].exit.clone();
        let lanes = condition(&exit, self.edge.side).map_or(EXEC, |it| self.narrowed(&EXEC, it));
        self.lanes.insert(lanes).clone()
    }

    fn narrowed(&mut self, lanes: &Operand, (mask, holds): (&Operand, bool)) -> Operand {
        if holds && *lanes == EXEC && self.known.is_within(mask, self.edge.from) {
            return mask.clone();
        }
        let result = self.function.new_mask();
        self.insts.push(narrow(&result, lanes, (mask, holds), self.origin));
        result
    }
}

impl Merge {
    /// What the variable holds until an edge changes it.
    pub fn initial(&self) -> Operand {
        match self {
            Self::Uniform | Self::Over(..) => Operand::Off,
            Self::From(false) => NO_LANES,
            Self::From(true) => ALL_LANES,
        }
    }
}
