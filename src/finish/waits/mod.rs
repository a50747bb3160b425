//! Inserts `s_waitcnt`: as late as possible, and one for several results where that loses little.

mod pending;

use itertools::Itertools;

use self::pending::{Operation, Pending, Queue};
use super::insertion::{self, Place, State, is_arithmetic};
use crate::abi::Ending;
use crate::cost::Model;
use crate::isa::{Instruction, Opcode, Operand, Target, Wait};
use crate::machine::{Code, CodeBlock, CodeInst};

/// How many instructions of a loop are searched for uses of what is in flight at its entry.
const LOOP_LOOKAHEAD: usize = 256;
/// The same for each way from a branch.
const BRANCH_LOOKAHEAD: usize = 16;
/// To save a wait, a wave may stall longer by this fraction of a vector load's latency.
const PATIENCE_DIVISOR: u32 = 8;
const MESSAGE_GS_DONE: u16 = 3;

/// An `s_waitcnt` already in the code is a demand: it is merged with the others, or dropped if
/// nothing that it waits for can be in flight.
pub fn run(code: &mut Code, model: &Model) {
    let (target, ending) = (code.interface.target, code.interface.ending);
    let has_prologue = code.interface.convention.is_shader();
    let rules = Rules { target, ending, has_prologue, model };
    insertion::insert(
        code,
        Waits { rules: &rules, pending: Pending::default(), demanded: Wait::NOTHING },
    );
}

struct Rules<'a> {
    target: Target,
    ending: Ending,
    /// A driver may put code before a shader, and the shader's own waits may be meant for it.
    has_prologue: bool,
    model: &'a Model,
}

#[derive(Clone)]
struct Waits<'a> {
    rules: &'a Rules<'a>,
    pending: Pending,
    /// What must be waited for before the next instruction with an effect.
    demanded: Wait,
}

impl State for Waits<'_> {
    const REPLACES: Option<Opcode> = Some(Opcode::s_waitcnt);

    fn step(&mut self, place: Place) -> Option<Instruction> {
        let Rules { target, model, .. } = *self.rules;
        let next = place.rest.first();
        let is_forced = place.previous().is_some_and(|it| it.instruction.synchronizes_waves());
        if let Some(inst) = next.filter(|inst| inst.instruction.opcode == Opcode::s_waitcnt)
            && !is_forced
        {
            self.demand(Wait::from_simm16(inst.instruction.modifiers.simm16, target));
            return None;
        }
        let mut wait = next.map_or(Wait::NOTHING, |inst| self.needed_by(inst));
        if is_forced {
            wait = Wait::EVERYTHING;
        }
        if next.is_none_or(|inst| inst.target.is_some()) {
            wait = wait.and(self.needed_on_leaving(place));
        }
        if wait != Wait::NOTHING || !next.is_some_and(is_arithmetic) {
            wait = wait.and(std::mem::replace(&mut self.demanded, Wait::NOTHING));
        }
        if wait != Wait::NOTHING {
            wait = self.widened(wait, place.rest);
            self.pending.complete(wait);
        }
        if let Some(inst) = next {
            self.pending.issue(inst, model, Wait::limit(target));
        }
        (wait != Wait::NOTHING)
            .then(|| Instruction::immediate(Opcode::s_waitcnt, wait.to_simm16(target)))
    }

    fn leave(&self) -> Self {
        Self { pending: self.pending.in_next_block(), ..*self }
    }

    fn join(&mut self, other: &Self) -> bool {
        let operations = other.pending.operations.iter();
        operations.fold(false, |is_news, operation| self.pending.include(operation) | is_news)
    }
}

impl Waits<'_> {
    fn demand(&mut self, wait: Wait) {
        let in_flight = self.pending.wait_for(|_| true);
        let useful = |count: u8, newest: u8| {
            if newest == u8::MAX && !self.rules.has_prologue { u8::MAX } else { count }
        };
        self.demanded = self.demanded.and(Wait {
            vm: useful(wait.vm, in_flight.vm),
            exp: useful(wait.exp, in_flight.exp),
            lgkm: useful(wait.lgkm, in_flight.lgkm),
        });
    }

    fn needed_by(&self, inst: &CodeInst) -> Wait {
        let is_vector =
            |operation: &Operation| matches!(operation.queue, Queue::Vector | Queue::Flat);
        match inst.instruction.opcode {
            Opcode::s_setpc_b64 | Opcode::s_barrier => self.pending.wait_for(|_| true),
            Opcode::buffer_wbinvl1 | Opcode::buffer_wbinvl1_vol => self.pending.wait_for(is_vector),
            Opcode::s_sendmsg | Opcode::s_sendmsghalt
                if inst.instruction.modifiers.simm16 & 15 == MESSAGE_GS_DONE =>
            {
                self.pending.wait_for(|operation| is_vector(operation) || operation.blocks(inst))
            }
            _ => self.pending.wait_for(|operation| operation.blocks(inst)),
        }
    }

    fn needed_on_leaving(&self, place: Place) -> Wait {
        let Place { blocks, block, rest } = place;
        let successor =
            rest.first().and_then(|inst| inst.target).map_or(block + 1, |it| it.index());
        let is_jump = rest.first().is_some_and(|inst| !inst.instruction.opcode.falls_through());
        match blocks.get(successor) {
            None if self.rules.ending == Ending::Epilogue => self.pending.wait_for(|_| true),
            Some(header) if header.loop_depth > blocks[block].loop_depth => {
                let body = blocks[successor..].iter().take(LOOP_LOOKAHEAD);
                let body = body.take_while(|inner| inner.loop_depth >= header.loop_depth);
                self.needed_before_loop(body.flat_map(|inner| &inner.insts).take(LOOP_LOOKAHEAD))
            }
            Some(_) if successor > block + 1 && rest.len() == 1 && !is_jump => {
                let [near, far] =
                    [block + 1, successor].map(|it| self.needed_at_once(&blocks[it..]));
                // One wait before the branch does for one on each way.
                if near == Wait::NOTHING || far == Wait::NOTHING {
                    Wait::NOTHING
                } else {
                    near.and(far)
                }
            }
            _ => Wait::NOTHING,
        }
    }

    /// What the arithmetic at the start of `blocks`, and the instruction after it, wait for.
    fn needed_at_once(&self, blocks: &[CodeBlock]) -> Wait {
        let insts = blocks.iter().take(BRANCH_LOOKAHEAD).flat_map(|block| &block.insts);
        let insts = insts.take(BRANCH_LOOKAHEAD).take_while_inclusive(|inst| is_arithmetic(inst));
        insts.fold(Wait::NOTHING, |wait, inst| wait.and(self.needed_by(inst)))
    }

    /// Waits once for what a loop would otherwise wait for in every trip, unless one of the
    /// loop's own waits will have covered it by then.
    fn needed_before_loop<'a>(&self, body: impl Iterator<Item = &'a CodeInst>) -> Wait {
        let Rules { target, model, .. } = *self.rules;
        let (mut wait, mut covered, mut own) = (Wait::NOTHING, Wait::NOTHING, Pending::default());
        for inst in body.take_while(|_| !self.pending.operations.is_empty()) {
            let blocking = own.operations.iter().filter(|operation| operation.blocks(inst));
            let own_wait =
                blocking.fold(Wait::NOTHING, |it, operation| it.and(operation.queue.wait(0)));
            covered = covered.and(own_wait);
            let is_needed = |it: &Operation| it.blocks(inst) && !it.is_completed_by(covered);
            wait = wait.and(self.pending.wait_for(is_needed));
            own.complete(own_wait);
            own.issue(inst, model, Wait::limit(target));
        }
        wait
    }

    /// Adds the results that are due about when `wait` ends, and those that the next few
    /// instructions would stall for anyway.
    fn widened(&self, mut wait: Wait, rest: &[CodeInst]) -> Wait {
        let model = self.rules.model;
        let patience = u32::from(model.latency.vector_memory) / PATIENCE_DIVISOR;
        let soon = rest.iter().take((patience / model.default_cycles().max(1)) as usize);
        // Stalling before a later access is issued would keep the two from overlapping.
        for inst in soon.take_while_inclusive(|inst| is_arithmetic(inst)) {
            wait = wait.and(self.needed_by(inst));
        }
        let deadline = self.pending.end_of(wait).saturating_add(patience);
        let is_due = |it: &Operation| it.registers != Operand::Off && it.ready <= deadline;
        let due = self.pending.operations.iter().filter(|operation| is_due(operation));
        let affordable = |&wait: &Wait| self.pending.end_of(wait) <= deadline;
        wait = due.map(Operation::wait).filter(affordable).fold(wait, Wait::and);
        // A flat access may overtake the others, so their counts prove nothing while one is out.
        if wait.vm != u8::MAX && self.pending.operations.iter().any(|it| it.queue == Queue::Flat) {
            wait.vm = 0;
        }
        wait
    }
}
