//! Where a dead register had better be left alone.
//!
//! Overwriting it would be right, but would make a later pass add a wait or a nop.

use super::problem::{Group, Node, Problem, STATES_PER_STEP};
use super::range::State;
use crate::isa::{Feature, Target, Unit};
use crate::machine::Inst;

/// A wait so much later costs no stall, and longer shadows would make placement quadratic.
const LONGEST: State = 1024 * STATES_PER_STEP;

/// An instruction with the nodes of its operands.
struct Access<'a> {
    inst: &'a Inst,
    state: State,
    block_end: State,
    sources: &'a [Group],
    defs: &'a [Group],
}

pub fn find(problem: &Problem, target: Target) -> Vec<(Node, State, State)> {
    let accesses = accesses(problem);
    let mut shadows = Vec::new();
    for access in &accesses {
        let start = access.state + 1;
        let mut shade = |operands, end| {
            shadows.extend(nodes(problem, operands).map(|node| (node, start, end)));
        };
        match access.inst.unit() {
            // The registers are read some time after the export is issued.
            Some(Unit::Export) => shade(access.sources, access.block_end),
            // The instruction after a wide store must not overwrite its data.
            Some(Unit::VectorMemory) if access.defs.is_empty() => {
                let data = &access.sources[access.sources.len().saturating_sub(1)..];
                if data.iter().any(|data| data.count > 2) {
                    shade(data, (start + STATES_PER_STEP + 1).min(access.block_end));
                }
            }
            _ => shadows.extend(unread_results(problem, access)),
        }
    }
    if target.has(Feature::Xnack) {
        let is_clause = |a: &Access, b: &Access| {
            a.inst.unit() == b.inst.unit() && b.state == a.state + STATES_PER_STEP
        };
        for clause in accesses.chunk_by(is_clause).filter(|clause| clause.len() > 1) {
            if matches!(clause[0].inst.unit(), Some(Unit::ScalarMemory | Unit::VectorMemory)) {
                // A replay starts again from the first instruction of the clause.
                let end = clause[clause.len() - 1].state + 2;
                for access in clause {
                    let sources = nodes(problem, access.sources);
                    shadows.extend(sources.map(|node| (node, access.state + 1, end)));
                }
            }
        }
    }
    for (_, start, end) in &mut shadows {
        *end = (*start + LONGEST).min(*end);
    }
    shadows
}

/// The results of a load that nothing reads are in flight until another one is read.
fn unread_results(problem: &Problem, access: &Access) -> Vec<(Node, State, State)> {
    let written = access.state + 2;
    // A port holds the value of a temp, and the move to that reads it at once.
    let is_port = |node: Node| problem.nodes[node].value != node.0;
    let end_of = |node: Node| {
        let end = problem.ranges[node].segments().first().map_or(written, |it| it.end);
        end + State::from(is_port(node))
    };
    let results = || nodes(problem, access.defs);
    let arrival =
        results().map(end_of).filter(|&end| end > written).min().unwrap_or(access.block_end);
    let unread = results().filter(|&node| end_of(node) == written);
    unread.map(|node| (node, written, arrival)).collect()
}

/// The instructions that work on after they are issued.
fn accesses<'a>(problem: &'a Problem) -> Vec<Access<'a>> {
    let mut accesses = Vec::new();
    let mut start = 0;
    for steps in problem.steps.chunk_by(|a, b| a.block == b.block) {
        let block_end = start + steps.len() as State * STATES_PER_STEP;
        for (step, state) in steps.iter().zip((start..).step_by(STATES_PER_STEP as usize)) {
            let Some(inst) = step.inst else { continue };
            if matches!(
                inst.unit(),
                Some(Unit::ScalarMemory | Unit::VectorMemory | Unit::Lds | Unit::Export)
            ) {
                let (sources, defs) = problem.operands_of(step, inst);
                accesses.push(Access { inst, state, block_end, sources, defs });
            }
        }
        start = block_end;
    }
    accesses
}

fn nodes<'a>(problem: &'a Problem, operands: &'a [Group]) -> impl Iterator<Item = Node> {
    operands.iter().flat_map(|&group| problem.members(group)).copied()
}
