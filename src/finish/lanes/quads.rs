//! Whole quad mode, in which helper lanes compute what derivatives need.
//!
//! A function that needs helpers has them from its entry to the first point after the last need
//! that all lanes pass together. Until then, they are switched off around stores and exports.

use std::mem::take;

use super::{as_mask, kill};
use crate::abi::Convention;
use crate::finish::census::Census;
use crate::finish::exec::{EXEC, Run, can_run_in_more_lanes, compute, copy, move_mask, runs};
use crate::finish::masks::Variable;
use crate::flat::{Pseudo, Regions};
use crate::isa::{Format, Info, MemoryOperation, Opcode, Unit};
use crate::machine::{Exit, Function, Inst, Op, Operand, Origin};

/// A block, and the number of its instructions that come before.
type Point = (usize, usize);

struct Quads<'a> {
    function: &'a mut Function,
    live_on_entry: Operand,
    /// The lanes that are no helpers. It may still have some that have been killed.
    live: Operand,
    has_kills: bool,
}

pub(super) fn switch_modes(function: &mut Function, census: &Census) -> Option<Variable> {
    let (need_block, need_index) = last_need(function, census)?;
    let together = passed_together(function);
    let end = match (need_block..together.len()).find(|&block| together[block]) {
        Some(block) if block == need_block => {
            let later = &function.blocks[block].insts[need_index..];
            (block, need_index + later.iter().take_while(|inst| is_indifferent(inst)).count())
        }
        Some(block) => (block, 0),
        None => (together.len(), 0),
    };
    let demotes = census.any(|op| op == Op::Pseudo(Pseudo::Demote));
    let live_on_entry = function.new_mask();
    let live = if demotes { function.new_mask() } else { live_on_entry.clone() };
    let mut quads = Quads { function, live_on_entry, live, has_kills: false };
    for (block, &is_together) in together.iter().enumerate().take(end.0 + 1) {
        quads.block(block, is_together, (block == end.0).then_some(end.1));
    }
    quads.answer_queries();
    quads.enter();
    demotes.then(|| Variable { name: quads.live, initial: quads.live_on_entry, scope: 0..u32::MAX })
}

fn last_need(function: &Function, census: &Census) -> Option<Point> {
    let is_pixel = function.interface.convention == Convention::Pixel;
    let needs = |op| match op {
        Op::Real(opcode) => is_pixel && opcode.info().image.is_some_and(|it| it.needs_whole_quad()),
        _ => op == Op::Pseudo(Pseudo::Wqm),
    };
    let (index, block) = function.blocks.iter().enumerate().next_back()?;
    let returns_values = matches!(&block.exit, Exit::Return(results) if !results.is_empty());
    if is_pixel && returns_values && function.interface.settings.whole_quad_results {
        return Some((index, block.insts.len()));
    }
    let wants = |inst: &Inst| needs(inst.op) || inst.op == Op::Pseudo(Pseudo::SoftWqm);
    let mut blocks = census.any(needs).then(|| function.blocks.iter().enumerate().rev())?;
    blocks.find_map(|(index, block)| Some((index, block.insts.iter().rposition(wants)? + 1)))
}

/// For each block, whether it is in no loop and no edge passes it by.
fn passed_together(function: &Function) -> Vec<bool> {
    let mut reach = 0;
    let together = function.blocks.iter().enumerate().map(|(index, block)| {
        let is_passed = reach > index;
        reach = block.exit.successors().iter().fold(reach, |reach, next| reach.max(next.index()));
        !is_passed && block.loop_depth == 0
    });
    together.collect()
}

/// Whether a helper lane must not run the instruction. It does need its own private memory.
fn is_for_live_lanes(inst: &Inst) -> bool {
    let Some(info) = inst.info() else { return false };
    let only_loads = info.memory.is_some_and(|memory| memory.operation == MemoryOperation::Load);
    let accesses =
        (info.memory.is_some() || info.image.is_some() || info.unit() == Unit::Lds) && !only_loads;
    info.unit() == Unit::Export || (accesses && !(inst.memory.writes - Regions::PRIVATE).is_empty())
}

/// Whether helpers do no harm to the instruction. The later they leave, the more the scheduler
/// may move.
fn is_indifferent(inst: &Inst) -> bool {
    let is_checked_load = |info: &Info| {
        matches!(info.format, Format::Smem | Format::Mubuf | Format::Mtbuf | Format::Mimg)
            && !inst.memory.has_side_effects()
    };
    can_run_in_more_lanes(inst) || inst.info().is_some_and(is_checked_load)
}

impl Quads<'_> {
    /// Rewrites a block that starts with helpers, and loses them after `end` instructions.
    fn block(&mut self, block: usize, is_together: bool, end: Option<usize>) {
        let mut with_helpers = take(&mut self.function.blocks[block].insts);
        let without = with_helpers.split_off(end.unwrap_or(with_helpers.len()));
        let last = with_helpers.last().or(without.first());
        let origin = last.map_or(self.function.blocks[block].exit_origin, |inst| inst.origin);
        let mut insts = Vec::with_capacity(with_helpers.len() + without.len() + 4);
        for run in runs(with_helpers, |inst| is_for_live_lanes(inst).then_some(()), |_, _| true) {
            match run {
                Run::Group((), group) => {
                    let (saved, origin) = (self.function.new_mask(), group[0].origin);
                    insts.push(compute(Opcode::s_and_saveexec_b64, &saved, [&self.live], origin));
                    insts.extend(group);
                    insts.push(move_mask(&EXEC, &saved, origin));
                }
                Run::Plain(inst) if inst.op == Op::Pseudo(Pseudo::Demote) => {
                    self.demote(&inst, is_together, &mut insts);
                }
                Run::Plain(inst)
                    if inst.op == Op::Pseudo(Pseudo::StrictWqm)
                        && is_together
                        && !self.has_kills =>
                {
                    insts.push(Inst { op: Op::Pseudo(Pseudo::Wqm), ..inst });
                }
                Run::Plain(inst) => {
                    self.has_kills |= inst.op == Op::Pseudo(Pseudo::Kill);
                    insts.push(inst);
                }
            }
        }
        if end.is_some() {
            insts.push(match self.has_kills {
                true => kill(self.live.clone(), origin),
                false => move_mask(&EXEC, &self.live, origin),
            });
        }
        insts.extend(without);
        self.function.blocks[block].insts = insts;
    }

    /// A quad that has only helpers left ends.
    fn demote(&mut self, inst: &Inst, is_together: bool, insts: &mut Vec<Inst>) {
        let (live, origin) = (&self.live, inst.origin);
        let keep = as_mask(self.function, &inst.sources[0], origin, insts);
        if is_together {
            insts.push(compute(Opcode::s_and_b64, live, [live, &keep], origin));
        } else if keep == Operand::Const(0) {
            insts.push(compute(Opcode::s_andn2_b64, live, [live, &EXEC], origin));
        } else {
            let demoted = self.function.new_mask();
            insts.push(compute(Opcode::s_andn2_b64, &demoted, [&EXEC, &keep], origin));
            insts.push(compute(Opcode::s_andn2_b64, live, [live, &demoted], origin));
        }
        let quads = self.function.new_mask();
        insts.extend([compute(Opcode::s_wqm_b64, &quads, [live], origin), kill(quads, origin)]);
        self.has_kills = true;
    }

    fn answer_queries(&mut self) {
        for inst in self.function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            let answer = match inst.op {
                Op::Pseudo(Pseudo::LiveMask) => &self.live,
                Op::Pseudo(Pseudo::LiveOnEntry) => &self.live_on_entry,
                _ => continue,
            };
            *inst = copy(&inst.defs[0], answer, inst.origin);
        }
    }

    fn enter(&mut self) {
        let origin = Origin { span: self.function.span, choice: None };
        let insts = &mut self.function.blocks[0].insts;
        let start = insts.iter().rposition(super::initializes_exec).map_or(0, |index| index + 1);
        let save = move_mask(&self.live_on_entry, &EXEC, origin);
        insts.splice(start..start, [save, compute(Opcode::s_wqm_b64, &EXEC, [&EXEC], origin)]);
    }
}
