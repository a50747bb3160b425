//! Writes the instructions of a slot, after those of the slots that it needs.

use smallvec::SmallVec;

use super::{Writer, Written};
use crate::abi::Bank;
use crate::isa::{Kind, Opcode, Register};
use crate::machine::{Inst, Operand, Origin, Temp, Temps};
use crate::select::choices::{Plan, Recipe, Source};
use crate::select::extract::SlotId;
use crate::select::homes::Home;

impl Writer<'_> {
    /// The operand for a slot. Whatever of it is not yet written goes at the end of this block.
    pub(super) fn operand(&mut self, root: SlotId) -> Operand {
        self.stack.push(root);
        while let Some(&slot) = self.stack.last() {
            if self.is_written(slot) {
                self.stack.pop();
            } else if let Some(need) = self.next_need(slot) {
                self.stack.push(need);
            } else {
                let written = self.write_slot(slot);
                self.entries[slot] = self.written.len() as u32;
                self.written.push(written);
            }
        }
        self.written(root).clone()
    }

    fn entry(&self, slot: SlotId) -> Option<&Written> {
        self.written.get(self.entries[slot] as usize)
    }

    fn is_written(&self, slot: SlotId) -> bool {
        self.entry(slot)
            .is_some_and(|written| written.only_in.is_none_or(|block| block == self.block))
    }

    fn written(&self, slot: SlotId) -> &Operand {
        &self.entry(slot).expect("needs are written before their users").operand
    }

    /// SCC is the last source, so it is set last. A pair's high half goes first for that reason:
    /// it takes the low half's carry.
    fn next_need(&self, slot: SlotId) -> Option<SlotId> {
        let choice = self.decisions.solution.choice(slot);
        let mut missing = self
            .decisions
            .choices
            .problem
            .needs(choice)
            .iter()
            .copied()
            .filter(|&need| !self.is_written(need));
        match self.recipe(slot) {
            Recipe::Pair([low, _]) if self.carries(low) => missing.next_back(),
            _ => missing.next(),
        }
    }

    fn carries(&self, slot: SlotId) -> bool {
        matches!(self.recipe(slot), Recipe::Same(instruction) if self.anchor_can_wait(instruction))
    }

    fn temps_of(&self, slot: SlotId) -> &[Temp] {
        match self.written(slot) {
            Operand::Temps(temps) => temps,
            _ => &[Temp::UNDEF],
        }
    }

    fn write_slot(&mut self, slot: SlotId) -> Written {
        let mut flag = None;
        let operand = match self.recipe(slot) {
            Recipe::Instruction(plan) => {
                let [first, second] =
                    self.instruction(slot, self.decisions.choices.plans.get(plan));
                flag = second.temps().next();
                first
            }
            Recipe::Copy(opcode, from) => Operand::Temps(self.copy(slot, opcode, from)),
            Recipe::Leaf(leaf) => Operand::Temps(self.leaf(leaf)),
            Recipe::Immediate(bits) => Operand::Const(bits),
            Recipe::Undefined | Recipe::Address(..) => Operand::Off,
            Recipe::Same(other) | Recipe::Negated(other) => self.written(other).clone(),
            Recipe::Flag(instruction) => {
                let first = self.entry(instruction).and_then(|written| written.flag);
                let first = first.expect("an instruction with a flag user has its second result");
                let count = if self.temps[first].bank == Bank::Scc { 1 } else { 2 };
                Operand::Temps((first.0..).take(count).map(Temp).collect())
            }
            Recipe::Half(pair, index) => Operand::temp(self.temps_of(pair)[usize::from(index)]),
            Recipe::Pair([low, high]) => {
                Operand::Temps([low, high].iter().map(|&half| self.temps_of(half)[0]).collect())
            }
        };
        let in_scc =
            operand.temps().next().or(flag).is_some_and(|temp| self.temps[temp].bank == Bank::Scc);
        Written { operand, flag, only_in: in_scc.then_some(self.block) }
    }

    fn origin(&self, slot: SlotId) -> Origin {
        let of_class =
            || Some(self.inputs.graph.cause_of(self.decisions.choices.wants[slot].class()?));
        let function = self.inputs.function;
        let value = self.cause(slot).or_else(of_class);
        let span =
            value.map_or(function.blocks[self.block].span, |value| function.values[value].span);
        Origin { span, choice: Some(slot.0) }
    }

    /// The slot's value, and the instruction's second result if another slot takes it.
    fn instruction(&mut self, slot: SlotId, plan: Plan) -> [Operand; 2] {
        let info = plan.opcode.info();
        let wants_flag = plan.flag || self.decisions.placement.flag_users[slot].is_some();
        let mut defs: SmallVec<[Operand; 2]> = SmallVec::new();
        for (def, wanted) in
            info.defs.iter().zip([!plan.flag && self.decisions.placement.is_read[slot], wants_flag])
        {
            let count = if def.kind == Kind::Scc { 1 } else { def.ty.dwords().into() };
            defs.push(if wanted {
                Operand::Temps(self.new_temps(Home::of_result(def.kind), count))
            } else {
                Operand::Off
            });
        }
        let results =
            [defs[usize::from(plan.flag)].clone(), defs.get(1).cloned().unwrap_or(Operand::Off)];
        let sources = plan.sources.iter().map(|source| match *source {
            Source::Slot(slot) => self.written(slot).clone(),
            Source::Const(bits) => Operand::Const(bits),
            Source::Exec => Operand::Fixed(Register::EXEC, 2),
        });
        let inst = Inst::new(plan.opcode, defs, sources, self.origin(slot));
        self.insts.push(Inst { modifiers: plan.modifiers().into(), ..inst });
        results
    }

    fn copy(&mut self, slot: SlotId, opcode: Opcode, from: SlotId) -> Temps {
        let sources = Temps::from(self.temps_of(from));
        let defs = self.new_temps(Home::of_result(opcode.info().defs[0].kind), sources.len());
        for (&def, &source) in defs.iter().zip(sources.iter()) {
            self.insts.push(Inst::new(
                opcode,
                [Operand::temp(def)],
                [Operand::temp(source)],
                self.origin(slot),
            ));
        }
        defs
    }
}
