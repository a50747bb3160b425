//! Puts the assigned registers into the instructions, and the moves that remain between them.

use std::ops::Range;

use smallvec::SmallVec;

use super::assign::Assignment;
use super::copies::{self, Location, NoFreeSgpr, Transfer};
use super::file::RegisterFile;
use super::problem::{Group, Problem, STATES_PER_STEP, Source};
use super::range::{LiveRange, Segment, State, around};
use crate::abi::Bank;
use crate::finish::lists::Lists;
use crate::isa::{self, Kind, Register};
use crate::machine::{Inst, Op, Operand, Origin};

/// A part of a block after allocation.
#[derive(Clone, Debug)]
pub enum Item<'a> {
    /// A copy has no operands here: the transfers that follow it do what is left of its work.
    Inst {
        inst: &'a Inst,
        defs: SmallVec<[isa::Operand; 2]>,
        sources: SmallVec<[isa::Operand; 3]>,
    },
    Transfer(Transfer, Origin),
}

/// The items of each block.
pub fn rewrite<'a>(
    problem: &Problem<'a>,
    assignment: &Assignment,
    file: &RegisterFile,
) -> Result<Lists<Item<'a>>, NoFreeSgpr> {
    let rewriter = Rewriter { problem, assignment, file };
    let remaining = rewriter.remaining_moves();
    let mut batches = remaining.chunk_by(|a, b| a.0 == b.0).peekable();
    let insts = problem.steps.iter().flat_map(|step| step.inst).count();
    let mut blocks = Lists::with_capacity(problem.blocks.len(), insts + remaining.len());
    let mut states = (0..).step_by(STATES_PER_STEP as usize);
    for steps in problem.steps.chunk_by(|a, b| a.block == b.block) {
        let items = &mut blocks.items;
        for (step, now) in steps.iter().zip(&mut states) {
            if let Some(batch) = batches.next_if(|batch| batch[0].0 == now) {
                rewriter.transfer(batch, *step.origin, items)?;
            }
            items.extend(step.inst.map(|inst| {
                if inst.op == Op::Copy {
                    return Item::Inst { inst, defs: SmallVec::new(), sources: SmallVec::new() };
                }
                let (sources, defs) = problem.operands_of(step, inst);
                let defs = rewriter.operands(&inst.defs, defs, |index| inst.def_kind(index));
                let sources =
                    rewriter.operands(&inst.sources, sources, |index| inst.source_kind(index));
                Item::Inst { inst, defs: defs.collect(), sources: sources.collect() }
            }));
            while let Some(batch) = batches.next_if(|batch| batch[0].0 < now + STATES_PER_STEP) {
                rewriter.transfer(batch, *step.origin, items)?;
            }
        }
        blocks.close();
    }
    Ok(blocks)
}

struct Rewriter<'a> {
    problem: &'a Problem<'a>,
    assignment: &'a Assignment,
    file: &'a RegisterFile,
}

impl Rewriter<'_> {
    /// The moves that change something that is read later.
    fn remaining_moves(&self) -> Vec<(State, Transfer)> {
        let (nodes, locations) = (&self.problem.nodes, &self.assignment.locations);
        let mut is_needed: Vec<bool> = nodes.iter().map(|node| node.is_read).collect();
        let mut remaining = Vec::new();
        for it in self.problem.moves.iter().rev() {
            let Some(to) = locations[it.to].filter(|_| is_needed[it.to]) else { continue };
            // A register that may not be written is given only to the value that it holds.
            if to.register().is_some_and(|register| !self.file.is_writable(register)) {
                continue;
            }
            let transfer = match it.from {
                Source::Constant(bits) => Transfer::Set { to, bits },
                Source::Node(from) => match (locations[from], nodes[from].constant) {
                    (from, Some(bits)) if from != Some(to) => Transfer::Set { to, bits },
                    (location, _) => {
                        is_needed[from] = true;
                        let Some(from) = location.filter(|&from| from != to) else { continue };
                        Transfer::Move { to, from }
                    }
                },
            };
            remaining.push((it.state, transfer));
        }
        remaining.reverse();
        remaining
    }

    /// Adds the transfers of one state, which happen all at once.
    fn transfer(
        &self,
        batch: &[(State, Transfer)],
        origin: Origin,
        items: &mut Vec<Item>,
    ) -> Result<(), NoFreeSgpr> {
        let mut moves = SmallVec::<[(Location, Location); 8]>::new();
        let mut constants = SmallVec::<[(Location, u32); 8]>::new();
        for &(_, transfer) in batch {
            match transfer {
                Transfer::Move { to, from } => moves.push((to, from)),
                Transfer::Set { to, bits } => constants.push((to, bits)),
                Transfer::Swap(..) => {}
            }
        }
        // Ports with the same value can share a location. Where one of them is there already, the
        // others write what it holds.
        moves.sort_unstable();
        moves.dedup_by_key(|&mut (to, _)| to);
        constants.sort_unstable();
        constants.dedup();
        let mut emit = |transfer| items.push(Item::Transfer(transfer, origin));
        if !moves.is_empty() {
            copies::sequence(
                &moves,
                &self.assignment.frame,
                || self.free_sgpr(batch[0].0),
                &mut emit,
            )?;
        }
        constants.into_iter().for_each(|(to, bits)| emit(Transfer::Set { to, bits }));
        Ok(())
    }

    /// An SGPR that is free both before and after the moves that lead to `state`.
    fn free_sgpr(&self, state: State) -> Option<Register> {
        let Range { start, end } = around(state);
        let occupied =
            self.assignment.sgprs.during(&LiveRange::from_iter([Segment { start, end, value: 0 }]));
        self.file.registers(Bank::Sgpr).find(|register| !occupied.contains(register.index()))
    }

    fn operands(
        &self,
        operands: &[Operand],
        groups: &[Group],
        kind: impl Fn(usize) -> Option<Kind>,
    ) -> impl Iterator<Item = isa::Operand> {
        operands.iter().zip(groups).enumerate().map(move |(index, (operand, &group))| {
            let first = self.problem.members(group).first();
            match (first.and_then(|&node| self.assignment.locations[node]?.register()), operand) {
                (Some(register), _) => isa::Operand::Register(register, group.count as u8),
                _ if kind(index) == Some(Kind::Scc) => isa::Operand::SCC,
                (None, Operand::Temps(_)) => isa::Operand::SCC,
                (None, &Operand::Const(bits)) => isa::Operand::Constant(bits),
                (None, &Operand::Fixed(register, count)) => isa::Operand::Register(register, count),
                (None, Operand::Off) => isa::Operand::Off,
            }
        })
    }
}
