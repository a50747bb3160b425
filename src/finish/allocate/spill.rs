//! Chooses the temps that live in slots: SGPRs in the lanes of a VGPR, VGPRs in scratch memory.
//!
//! Such a temp is stored where it is defined and loaded where it is used. A constant is instead
//! made again at each use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{Class, Node, Problem, STATES_PER_STEP, Source};
use crate::abi::Bank;
use crate::finish::wave::Function;
use crate::isa::Unit;
use crate::machine::{Inst, Temp};

/// What a store or a load costs, beside making a constant.
const MEMORY_COST: u64 = 8;

#[derive(Default)]
pub struct Spills {
    /// By temp; empty while there are none.
    spilled: Vec<bool>,
    /// The operands of `Pseudo::SpillBase` have to stay in their registers.
    pub uses_scratch: bool,
}

impl Spills {
    pub fn contains(&self, temp: Temp) -> bool {
        self.spilled.get(temp.index()).is_some_and(|&spilled| spilled)
    }

    /// Spills until at most `limit` nodes of `bank` are live at once, where that can be done.
    pub fn relieve(&mut self, function: &Function, problem: &Problem, bank: Bank, limit: usize) {
        self.spilled.resize(function.temps.len(), false);
        let class = if bank == Bank::Vgpr { Class::Vgpr } else { Class::Sgpr };
        let owners = owners(function, problem, class);
        let worth = worth(function, problem, &owners);
        let nodes = (0..problem.nodes.len()).filter(|&node| problem.nodes[node].class == class);
        let segments =
            nodes.flat_map(|node| problem.ranges[node].segments().iter().map(move |it| (node, it)));
        let mut events: Vec<_> = segments
            .flat_map(|(node, it)| [(it.start, true, node), (it.end, false, node)])
            .collect();
        events.sort_unstable();
        let mut live_nodes = vec![0; function.temps.len()];
        let mut candidates = BinaryHeap::new();
        let mut pressure = 0;
        for (_, begins, node) in events {
            let owner = owners[node];
            if owner.is_some_and(|temp| self.spilled[temp]) {
                continue;
            }
            pressure = if begins { pressure + 1 } else { pressure - 1 };
            match owner {
                Some(temp) if begins => {
                    live_nodes[temp] += 1;
                    candidates.push(Reverse((worth[temp], temp)));
                }
                Some(temp) => live_nodes[temp] -= 1,
                None => {}
            }
            while pressure > limit {
                let Some(Reverse((_, temp))) = candidates.pop() else { break };
                if live_nodes[temp] > 0 {
                    pressure -= std::mem::take(&mut live_nodes[temp]);
                    self.spilled[temp] = true;
                    self.uses_scratch |=
                        bank == Bank::Vgpr && problem.nodes[temp.index()].constant.is_none();
                }
            }
        }
    }
}

/// By node: the temp whose spilling would take it out of the registers of `class`.
fn owners(function: &Function, problem: &Problem, class: Class) -> Vec<Option<Temp>> {
    let mut owners = vec![None; problem.nodes.len()];
    for temp in (0..function.temps.len()).map(Temp::new) {
        owners[temp.index()] = (problem.nodes[temp.index()].class == class).then_some(temp);
    }
    if let Some(scratch_from) = problem.scratch_from.filter(|_| class == Class::Vgpr) {
        let early_steps =
            problem.steps.iter().take(scratch_from.div_ceil(STATES_PER_STEP) as usize);
        for inst in early_steps.filter_map(|step| step.inst) {
            inst.used().chain(inst.defined()).for_each(|temp| owners[temp.index()] = None);
        }
    }
    for &(port, def) in &problem.phi_ports {
        owners[port] = owners[def];
    }
    owners
}

/// By temp: what spilling it would cost, for each state in which it frees a register.
fn worth(function: &Function, problem: &Problem, owners: &[Option<Temp>]) -> Vec<u64> {
    let mut costs = vec![0; problem.nodes.len()];
    for step in &problem.steps {
        let frequency = u64::from(super::frequency(function.blocks[step.block].loop_depth));
        for temp in step.inst.iter().flat_map(|inst| inst.used().chain(inst.defined())) {
            // The vector memory unit cannot read an SGPR until some time after it is reloaded.
            let needs_nops = function.temps[temp].bank == Bank::Sgpr
                && step.inst.and_then(Inst::unit) == Some(Unit::VectorMemory);
            costs[temp.index()] += if needs_nops { 4 * frequency } else { frequency };
        }
    }
    let is_phi_step = |state| problem.steps[(state / STATES_PER_STEP) as usize].inst.is_none();
    for it in problem.moves.iter().filter(|it| is_phi_step(it.state)) {
        let from = if let Source::Node(from) = it.from { from } else { it.to };
        for temp in [from, it.to].into_iter().filter_map(|node| owners[node]) {
            costs[temp.index()] += u64::from(it.frequency);
        }
    }
    let temps = (0..function.temps.len()).map(Node::new);
    let worth = temps.map(|node| {
        let each = if problem.nodes[node].constant.is_some() { 1 } else { MEMORY_COST };
        ((each * costs[node]) << 16) / u64::from(problem.ranges[node].length().max(1))
    });
    worth.collect()
}
