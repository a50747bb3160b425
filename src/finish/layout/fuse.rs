//! Drops dead scalar instructions, and fuses the writes of exec with their neighbours.

use smallvec::smallvec;

use super::live::{self, EXEC, SCC, Scalars, bits, reads, writes};
use crate::abi::Interface;
use crate::isa::Opcode::*;
use crate::isa::{Instruction, Opcode, Operand, Target, Unit};
use crate::machine::CodeInst;

/// How many instructions back a partner is looked for.
const REACH: usize = 24;

/// Says whether anything changed. `live` holds after the last instruction, and `done` is empty.
pub(super) fn improve(
    insts: &mut Vec<CodeInst>,
    mut live: Scalars,
    interface: &Interface,
    done: &mut Vec<CodeInst>,
) -> bool {
    let mut changed = false;
    while let Some(mut inst) = insts.pop() {
        if live::is_dead(&inst.instruction, live) {
            changed = true;
            continue;
        }
        let next = done.last().map(|next: &CodeInst| &next.instruction);
        let mut site =
            Site { earlier: insts, inst: &mut inst, next, live, target: interface.target };
        if site.inst.instruction.info().unit() == Unit::Scalar && site.fuse().is_some() {
            changed = true;
            insts.push(inst);
            continue;
        }
        live = live::before(&inst.instruction, live);
        done.push(inst);
    }
    insts.extend(done.drain(..).rev());
    changed
}

/// A scalar instruction, with those before it and the registers that are live after it.
struct Site<'a> {
    earlier: &'a mut Vec<CodeInst>,
    inst: &'a mut CodeInst,
    next: Option<&'a Instruction>,
    live: Scalars,
    target: Target,
}

impl Site<'_> {
    fn fuse(&mut self) -> Option<()> {
        let instruction = &self.inst.instruction;
        match (instruction.opcode, instruction.defs.first()?, &instruction.sources[..]) {
            (s_mov_b64, &Operand::EXEC, &[mask]) => self
                .compare_into_exec(mask, false)
                .or_else(|| self.split_conjunction(mask, false))
                .or_else(|| self.compute_into_exec(mask)),
            (s_and_b64, &Operand::EXEC, &[Operand::EXEC, mask]) => self
                .read_restored_mask()
                .or_else(|| self.split_conjunction(mask, true))
                .or_else(|| self.save_too(s_and_saveexec_b64, mask))
                .or_else(|| self.compare_into_exec(mask, true))
                .or_else(|| self.move_into_exec(mask)),
            (s_andn2_b64, &Operand::EXEC, &[Operand::EXEC, mask]) => {
                self.read_restored_mask().or_else(|| self.save_too(s_andn1_saveexec_b64, mask))
            }
            (s_cmp_lg_u32 | s_cmp_lg_u64 | s_cmp_lg_i32, _, &[value, Operand::Constant(0)]) => {
                self.reuse_scc(value)
            }
            (s_mov_b64, &saved, &[Operand::EXEC]) => {
                self.keep_saved_mask(saved).or_else(|| self.read_restored_mask())
            }
            (s_mov_b32, &Operand::M0, _) => self.set_m0_earlier(self.next?),
            (_, _, sources) if sources.contains(&Operand::EXEC) => self.read_restored_mask(),
            _ => None,
        }
    }

    /// The nearest earlier instruction that satisfies `wanted`.
    fn find(&self, wanted: impl Fn(&Instruction) -> bool) -> Option<usize> {
        let start = self.earlier.len().saturating_sub(REACH);
        Some(start + self.earlier[start..].iter().rposition(|inst| wanted(&inst.instruction))?)
    }

    fn since(&self, index: usize) -> impl Iterator<Item = &Instruction> {
        self.earlier[index + 1..].iter().map(|inst| &inst.instruction)
    }

    /// Whether an earlier instruction would do the same here, as far as its first def goes.
    fn can_sink(&self, index: usize) -> bool {
        let moved = &self.earlier[index].instruction;
        let (result, needed) = (bits(moved.defs[0]), reads(moved));
        self.since(index).all(|other| {
            (reads(other) | writes(other)) & result == 0
                && writes(other) & needed == 0
                && !other
                    .defs
                    .iter()
                    .any(|def| moved.sources.iter().any(|&source| def.overlaps(source)))
        })
    }

    fn last_definition(&self, operand: Operand) -> Option<usize> {
        let index = self.find(|other| writes(other) & bits(operand) != 0)?;
        (self.earlier[index].instruction.defs.first() == Some(&operand)).then_some(index)
    }

    /// Reads a mask from where exec has just been restored from, so that the restoring dies.
    fn read_restored_mask(&mut self) -> Option<()> {
        let index = self.find(|other| {
            (reads(other) | writes(other)) & EXEC != 0 && other.info().unit() != Unit::Scalar
                || writes(other) & EXEC != 0
        })?;
        let restore = &self.earlier[index].instruction;
        let (s_mov_b64, [Operand::EXEC], &[mask]) =
            (restore.opcode, &restore.defs[..], &restore.sources[..])
        else {
            return None;
        };
        let is_needed = self.live & !writes(&self.inst.instruction) & EXEC != 0;
        if is_needed
            || mask == Operand::EXEC
            || self.since(index).any(|other| writes(other) & bits(mask) != 0)
        {
            return None;
        }
        let mut new = self.inst.instruction.clone();
        new.sources
            .iter_mut()
            .filter(|source| **source == Operand::EXEC)
            .for_each(|source| *source = mask);
        self.replace(new)
    }

    /// Exec need not be saved where it has just been restored from.
    fn keep_saved_mask(&mut self, saved: Operand) -> Option<()> {
        let restore = &self.earlier
            [self.find(|other| writes(other) & (EXEC | bits(saved)) != 0)?]
        .instruction;
        (*restore == Instruction::new(s_mov_b64, &[Operand::EXEC], &[saved]))
            .then(|| self.discard())
    }

    /// Takes away the results, which makes the instruction dead.
    fn discard(&mut self) {
        self.inst.instruction.defs.clear();
    }

    fn save_too(&mut self, opcode: Opcode, mask: Operand) -> Option<()> {
        let index =
            self.find(|other| other.opcode == s_mov_b64 && other.sources[0] == Operand::EXEC)?;
        let saved = self.earlier[index].instruction.defs[0];
        (opcode.exists_on(self.target)
            && self.live & bits(saved) != 0
            && !saved.overlaps(mask)
            && self.can_sink(index))
        .then_some(())?;
        self.replace(Instruction::new(opcode, &[saved, Operand::SCC], &[mask]))?;
        self.earlier.remove(index);
        Some(())
    }

    fn compare_into_exec(&mut self, mask: Operand, sets_scc: bool) -> Option<()> {
        let index = self.last_definition(mask).filter(|_| !sets_scc || self.live & SCC == 0)?;
        let compare = &self.earlier[index].instruction;
        let opcode = compare.info().cmpx.filter(|_| self.can_sink(index))?;
        self.replace(Instruction { opcode, ..compare.clone() })?;
        self.inst.origin = self.earlier.remove(index).origin;
        Some(())
    }

    /// Narrows exec by the two halves of an `and` in turn, the second by `v_cmpx`. A comparison
    /// leaves no bits outside exec, but its negation does, which matters unless only its `and` with exec is read.
    fn split_conjunction(&mut self, mask: Operand, is_anded: bool) -> Option<()> {
        let index = self
            .last_definition(mask)
            .filter(|&index| self.live & SCC == 0 && self.can_sink(index))?;
        let both = &self.earlier[index].instruction;
        let (s_and_b64 | s_andn2_b64, &[first, second]) = (both.opcode, &both.sources[..]) else {
            return None;
        };
        let is_and = both.opcode == s_and_b64;
        self.since(index).all(|other| reads(other) & SCC == 0).then_some(())?;
        let is_masked = is_anded && self.live & bits(mask) == 0;
        let both = self.earlier.remove(index);
        let orders = [Some((first, second)), is_and.then_some((second, first))];
        for (kept, compared) in orders.into_iter().flatten() {
            let is_free = !compared.overlaps(kept) && self.live & bits(compared) & !bits(mask) == 0;
            if let Some(at) = self
                .last_definition(compared)
                .filter(|&at| is_free && at < index && self.can_sink(at))
                && let compare = &self.earlier[at].instruction
                && let opcode = if is_and { Some(compare.opcode) } else { compare.info().inverse }
                && let Some(opcode) = opcode
                    .and_then(|it| it.info().cmpx)
                    .filter(|_| is_and || is_masked || self.is_within_exec(kept, index))
                && let def = if self.live & bits(mask) == 0 { compared } else { mask }
                && self
                    .replace(Instruction { opcode, defs: smallvec![def], ..compare.clone() })
                    .is_some()
            {
                self.inst.origin = self.earlier.remove(at).origin;
                let instruction = Instruction::new(
                    s_and_b64,
                    &[Operand::EXEC, Operand::SCC],
                    &[Operand::EXEC, kept],
                );
                self.earlier.push(CodeInst { instruction, ..both });
                return Some(());
            }
        }
        self.earlier.insert(index, both);
        None
    }

    /// Whether the instructions before `end` have made the mask without bits outside exec as it is now.
    fn is_within_exec(&self, mask: Operand, end: usize) -> bool {
        let start = self.earlier.len().saturating_sub(REACH).min(end);
        let last = self.earlier[start..end]
            .iter()
            .rposition(|it| writes(&it.instruction) & bits(mask) != 0);
        let Some(index) = last.map(|index| start + index) else {
            return mask == Operand::Constant(0);
        };
        let maker = &self.earlier[index].instruction;
        let within = |source: usize| self.is_within_exec(maker.sources[source], index);
        maker.defs.first() == Some(&mask)
            && self.since(index).all(|other| writes(other) & EXEC == 0)
            && match maker.opcode {
                s_and_b64 => within(0) || within(1),
                s_andn2_b64 => within(0),
                s_or_b64 | s_cselect_b64 => within(0) && within(1),
                opcode => opcode.info().cmpx.is_some(),
            }
    }

    /// Drops an `and` with exec that changes nothing.
    fn move_into_exec(&mut self, mask: Operand) -> Option<()> {
        (self.live & SCC == 0 && self.is_within_exec(mask, self.earlier.len())).then_some(())?;
        self.replace(Instruction::new(s_mov_b64, &[Operand::EXEC], &[mask]))
    }

    /// Moves ahead of its neighbour, so that the next instruction need not wait for M0.
    fn set_m0_earlier(&mut self, next: &Instruction) -> Option<()> {
        let (before, this) = (&self.earlier.last()?.instruction, &self.inst.instruction);
        let is_placed = before.sources.iter().any(|source| matches!(source, Operand::Symbol(_)));
        let is_apart = (reads(before) | writes(before)) & writes(this) == 0
            && writes(before) & reads(this) == 0;
        let waits = next.sources.contains(&Operand::M0) && next.info().unit() != Unit::Lds;
        (waits && is_apart && !is_placed).then_some(())?;
        std::mem::swap(self.inst, self.earlier.last_mut()?);
        Some(())
    }

    fn compute_into_exec(&mut self, mask: Operand) -> Option<()> {
        let index = self.last_definition(mask).filter(|_| self.live & (bits(mask) | SCC) == 0)?;
        let mut new = self.earlier[index].instruction.clone();
        let info = new.info();
        let is_plain = info.unit() == Unit::Scalar
            && !info.effect
            && !info.writes_exec
            && new.tied_source().is_none();
        let keeps_scc = self.since(index).all(|other| reads(other) & SCC == 0);
        (is_plain && keeps_scc && self.can_sink(index)).then_some(())?;
        new.defs[0] = Operand::EXEC;
        self.replace(new)?;
        self.earlier.remove(index);
        Some(())
    }

    /// The instruction that made a value has said whether it is zero.
    fn reuse_scc(&mut self, value: Operand) -> Option<()> {
        let index = self.last_definition(value)?;
        let says_nonzero = self.earlier[index].instruction.info().scc_is_nonzero;
        (says_nonzero && self.since(index).all(|other| writes(other) & SCC == 0))
            .then(|| self.discard())
    }

    fn replace(&mut self, new: Instruction) -> Option<()> {
        new.encoding(self.target)?;
        self.inst.instruction = new;
        Some(())
    }
}
