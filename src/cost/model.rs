//! What a cost model says of instructions and loops.

use std::borrow::Cow;

use super::file::{Control, Latency, Model, Weights};
use crate::isa::{Opcode, Processor, Target, Unit};
use crate::machine::Op;

/// Deeper loops weigh no more, so that sums of costs stay far from overflow.
const DEEPEST_WEIGHTED_LOOP: u32 = 4;

impl Model {
    /// The model that eggcn carries for the target's family.
    pub fn built_in(target: Target) -> Self {
        include!(concat!(env!("OUT_DIR"), "/built_in_models.rs"))
    }

    /// As [`Self::cycles`]. A copy or a pseudo-operation counts as an ordinary instruction.
    pub(crate) fn cycles_of(&self, op: Op) -> u32 {
        if let Op::Real(opcode) = op { self.cycles(opcode) } else { self.default_cycles() }
    }

    /// The cycles in which one wave issues the instruction.
    pub(crate) fn cycles(&self, opcode: Opcode) -> u32 {
        self.cycles[opcode as usize].into()
    }

    /// The cycles of an ordinary instruction.
    pub(crate) fn default_cycles(&self) -> u32 {
        self.default_cycles.into()
    }

    /// What selection pays for one instruction of that many bytes.
    pub(crate) fn price(&self, opcode: Opcode, bytes: u32) -> u64 {
        let vector =
            if opcode.info().unit() == Unit::Vector { self.weights.vector_cycle } else { 0 };
        u64::from(self.cycles(opcode)) * (u64::from(self.weights.cycle) + u64::from(vector))
            + u64::from(bytes) * u64::from(self.weights.byte)
    }

    /// How many times more an instruction counts inside that many loops.
    pub(crate) fn loop_weight(&self, depth: u32) -> u64 {
        u64::from(self.control.loop_trips.clamp(1, 64)).pow(depth.min(DEEPEST_WEIGHTED_LOOP))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Os;

    #[test]
    fn each_processor_has_the_model_of_its_file() {
        for target in Processor::all().map(|processor| Target::new(processor, Os::Hsa)) {
            let text = match target.is_gfx9() {
                true => include_str!("../../cost-models/gfx9.toml"),
                false => include_str!("../../cost-models/gfx8.toml"),
            };
            assert_eq!(Model::parse(text, target), Ok(Model::built_in(target)));
        }
    }
}
