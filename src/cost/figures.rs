//! The figures of finished code: modelled cycles, size, registers and occupancy.

use serde::Serialize;

use super::Model;
use super::flow::Flow;
use crate::isa::{Instruction, Opcode, Register, Target, Unit, Wait};
use crate::machine::Code;

/// How far the two ways from a branch are followed to see what it skips.
const SKIP_HORIZON: usize = 64;

/// What one function costs. Cycles are those of one wave that runs every block, weighted by loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Figures {
    /// Issue cycles.
    pub cycles: u64,
    /// The vector ALU's share of them.
    pub valu: u64,
    /// The cycles and the stalls of a wave that has its SIMD to itself.
    pub latency: u64,
    /// The number of instructions.
    pub instructions: u64,
    /// The size of the code.
    pub bytes: u64,
    /// One more than the highest numbered SGPR that the code names.
    pub sgprs: u32,
    /// The same for VGPRs.
    pub vgprs: u32,
    /// The registers spilled, where that is known.
    pub spills: u32,
    /// The waves on a SIMD that the registers allow.
    pub waves: u32,
}

/// An instruction in the order of the code.
pub struct Step<'a> {
    pub instruction: &'a Instruction,
    pub bytes: u32,
    /// The index of the step that it may branch to.
    pub target: Option<usize>,
}

/// What one instruction takes, each time that it runs.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub cycles: u32,
    /// The cycles that a lone wave loses at it.
    pub stall: u64,
}

fn steps_of(code: &Code) -> Vec<Step<'_>> {
    let target = code.interface.target;
    let mut starts = vec![0];
    for block in &code.blocks {
        starts.push(starts[starts.len() - 1] + block.insts.len());
    }
    let steps = code.blocks.iter().flat_map(|block| &block.insts).map(|inst| Step {
        instruction: &inst.instruction,
        bytes: inst.instruction.encoding(target).map_or(0, |encoding| encoding.size.into()),
        target: inst.target.map(|block| starts[block]),
    });
    steps.collect()
}

impl Timing {
    /// In the order of the code.
    pub fn of_each(code: &Code, model: &Model) -> Vec<Self> {
        let steps = steps_of(code);
        Self::of_steps(&steps, &Flow::new(&steps), code.interface.target, model)
    }

    fn of_steps(steps: &[Step], flow: &Flow, target: Target, model: &Model) -> Vec<Self> {
        let mut issue: Vec<u32> =
            steps.iter().map(|it| issue_cycles(it.instruction, model)).collect();
        let free: Vec<usize> =
            (0..steps.len()).filter(|&it| is_useful_skip(it, steps, flow, &issue, model)).collect();
        free.into_iter().for_each(|index| issue[index] = 0);
        let stalls = stalls(steps, flow, &issue, target, model);
        issue.into_iter().zip(stalls).map(|(cycles, stall)| Self { cycles, stall }).collect()
    }
}

impl Figures {
    pub(crate) fn of(code: &Code, model: &Model) -> Self {
        let spills = code.usage.spilled_sgprs + code.usage.spilled_vgprs;
        Self { spills, ..Self::of_steps(&steps_of(code), code.interface.target, model) }
    }

    pub(crate) fn of_steps(steps: &[Step], target: Target, model: &Model) -> Self {
        let flow = Flow::new(steps);
        let timings = Timing::of_steps(steps, &flow, target, model);
        let mut figures = Self { instructions: steps.len() as u64, ..Self::default() };
        for (index, Step { instruction, bytes, .. }) in steps.iter().enumerate() {
            let weight = model.loop_weight(flow.depths[index]);
            let cycles = weight * u64::from(timings[index].cycles);
            figures.cycles += cycles;
            figures.valu += if instruction.info().unit() == Unit::Vector { cycles } else { 0 };
            figures.latency += cycles + weight * timings[index].stall;
            figures.bytes += u64::from(*bytes);
            figures.count_registers(instruction);
        }
        let sgprs = figures.sgprs + target.extra_sgprs(true, true);
        Self { waves: target.occupancy(sgprs, figures.vgprs), ..figures }
    }

    fn count_registers(&mut self, instruction: &Instruction) {
        let operands = instruction.defs.iter().chain(&instruction.sources);
        for last in operands.filter_map(|operand| operand.indices().last()) {
            let last = Register(last as u16);
            let count = u32::from(last.number()) + 1;
            if last.is_vgpr() {
                self.vgprs = self.vgprs.max(count);
            } else if last.is_sgpr() {
                self.sgprs = self.sgprs.max(count);
            }
        }
    }
}

fn issue_cycles(instruction: &Instruction, model: &Model) -> u32 {
    let repeats =
        if instruction.opcode == Opcode::s_nop { instruction.modifiers.simm16 & 15 } else { 0 };
    model.cycles(instruction.opcode) * (1 + u32::from(repeats))
}

/// The counter (vm, exp or lgkm) that an instruction raises, and its latency.
fn event_of(instruction: &Instruction, model: &Model) -> Option<(usize, u16)> {
    let info = instruction.info();
    match info.unit() {
        Unit::VectorMemory => Some((0, model.latency.vector_memory)),
        Unit::Export => Some((1, model.latency.export)),
        Unit::ScalarMemory if info.memory.is_some() => Some((2, model.latency.scalar_memory)),
        Unit::Lds => Some((2, model.latency.local_memory)),
        _ => None,
    }
}

/// A branch that spares an idle wave real work is free, so that dropping it is no gain.
fn is_useful_skip(index: usize, steps: &[Step], flow: &Flow, issue: &[u32], model: &Model) -> bool {
    let (busy, idle) = match (steps[index].instruction.opcode, flow.successors[index].as_slice()) {
        (Opcode::s_cbranch_execz, &[next, target]) => (next, target),
        (Opcode::s_cbranch_execnz, &[next, target]) => (target, next),
        _ => return false,
    };
    let shared = flow.nearest(idle, &[index as u32], SKIP_HORIZON);
    let skipped = flow.nearest(busy, &shared, SKIP_HORIZON).split_off(shared.len());
    let skipped = skipped.into_iter().map(|step| step as usize);
    flow.depths[idle as usize] >= flow.depths[index]
        && (skipped.clone().any(|step| event_of(steps[step].instruction, model).is_some())
            || skipped.map(|step| issue[step]).sum::<u32>() >= model.control.worth_skipping.into())
}

/// The cycles lost at each step.
fn stalls(steps: &[Step], flow: &Flow, issue: &[u32], target: Target, model: &Model) -> Vec<u64> {
    let mut pending: [Vec<u64>; 3] = Default::default();
    let (mut now, mut lost) = (0, vec![0; steps.len()]);
    for index in flow.order() {
        let (instruction, mut ready) = (steps[index].instruction, now);
        if instruction.opcode == Opcode::s_waitcnt {
            let Wait { vm, exp, lgkm } = Wait::from_simm16(instruction.modifiers.simm16, target);
            for (events, left) in pending.iter_mut().zip([vm, exp, lgkm]) {
                let done =
                    if left == u8::MAX { 0 } else { events.len().saturating_sub(left.into()) };
                ready = events.drain(..done).fold(ready, u64::max);
            }
        }
        lost[index] = ready - now;
        now = ready + u64::from(issue[index]);
        if let Some((counter, latency)) = event_of(instruction, model) {
            pending[counter].push(now + u64::from(latency));
        }
    }
    lost
}
