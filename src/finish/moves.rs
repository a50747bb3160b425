//! Drops the moves that change nothing, and pairs scalar ones, within each block.

use crate::isa::Opcode::{s_cbranch_vccnz, s_cbranch_vccz, s_mov_b32, s_mov_b64, v_mov_b32};
use crate::isa::{self, Instruction, Modifiers, Operand, Register, Type, Unit};
use crate::machine::{CodeBlock, CodeInst};

/// How far back the other half of a pair is looked for.
const PAIRING_REACH: usize = 8;

pub struct Simplifier {
    contents: Contents,
    /// Whether any block so far writes VCC in a way that leaves VCCZ stale.
    has_stale_vccz: bool,
}

impl Simplifier {
    pub fn new() -> Self {
        let registers = vec![(0, 0); Register::COUNT];
        let contents = Contents { registers, next: 1 << 32, epoch: 0, vector_epoch: 0 };
        Self { contents, has_stale_vccz: false }
    }

    pub fn block(&mut self, insts: &mut Vec<CodeInst>) {
        self.contents.forget_all();
        insts.retain(|inst| self.contents.changes(&inst.instruction));
        pair_up(insts);
        self.has_stale_vccz |= insts.iter().any(|inst| updates_vccz(inst) == Some(false));
    }

    pub fn finish(self, blocks: &mut [CodeBlock]) {
        if self.has_stale_vccz {
            refresh_vccz(blocks);
        }
    }
}

/// The destination and the source of a plain move of one dword.
fn as_move(instruction: &Instruction) -> Option<(Register, Operand)> {
    match (instruction.opcode, &instruction.defs[..], &instruction.sources[..]) {
        (s_mov_b32 | v_mov_b32, &[Operand::Register(to, 1)], &[from]) if is_allocated(to) => {
            let is_known =
                matches!(from, Operand::Constant(_)) || from.register().is_some_and(is_allocated);
            (is_known && *instruction.modifiers == Modifiers::NONE).then_some((to, from))
        }
        _ => None,
    }
}

fn is_allocated(register: Register) -> bool {
    register.is_sgpr()
        || register.is_vgpr()
        || [Register::VCC, Register::VCC_HI, Register::M0].contains(&register)
}

/// Value numbers. A constant is its own number.
struct Contents {
    /// Each register's number, and the epoch in which it got it.
    registers: Vec<(u64, u32)>,
    next: u64,
    /// Numbers from before these epochs are void. The second moves on when exec changes.
    epoch: u32,
    vector_epoch: u32,
}

impl Contents {
    fn forget_all(&mut self) {
        self.vector_epoch += 1;
        self.epoch = self.vector_epoch;
    }

    fn number(&mut self, register: Register) -> u64 {
        let valid_from = if register.is_vgpr() { self.vector_epoch } else { self.epoch };
        if self.registers[register.index()].1 < valid_from {
            self.next += 1;
            self.registers[register.index()] = (self.next, self.vector_epoch);
        }
        self.registers[register.index()].0
    }

    /// Notes what the instruction does, and returns whether that is anything.
    fn changes(&mut self, instruction: &Instruction) -> bool {
        if let Some((to, from)) = as_move(instruction) {
            let number = match from {
                Operand::Register(from, _) => self.number(from),
                Operand::Constant(bits) => bits & u64::from(u32::MAX),
                _ => return true,
            };
            let old = self.number(to);
            self.registers[to.index()].0 = number;
            return old != number;
        }
        instruction
            .defs
            .iter()
            .flat_map(|def| def.indices())
            .for_each(|index| self.registers[index].1 = 0);
        self.vector_epoch += u32::from(instruction.writes_exec());
        true
    }
}

/// Makes one `s_mov_b64` of two moves, in the place of the later.
fn pair_up(insts: &mut Vec<CodeInst>) {
    let mut merged = Vec::new();
    for later in 1..insts.len() {
        let Some(second) = as_move(&insts[later].instruction).filter(|(to, _)| !to.is_vgpr())
        else {
            continue;
        };
        let other_half = Operand::Register(Register(second.0.0 ^ 1), 1);
        let reach = later.saturating_sub(PAIRING_REACH)..later;
        let touches = |index: &usize| {
            let instruction = &insts[*index].instruction;
            instruction.defs.iter().chain(&instruction.sources).any(|it| it.overlaps(other_half))
        };
        let Some(earlier) = reach
            .rev()
            .find(touches)
            .filter(|it| !merged.iter().rev().take(PAIRING_REACH).any(|done| done == it))
        else {
            continue;
        };
        let Some(first) = as_move(&insts[earlier].instruction)
            .filter(|&(to, _)| Operand::Register(to, 1) == other_half)
        else {
            continue;
        };
        let mut written = insts[earlier + 1..later].iter().flat_map(|inst| &inst.instruction.defs);
        let halves = if first.0 < second.0 { [first, second] } else { [second, first] };
        if let Some(source) =
            pair(halves[0].1, halves[1].1).filter(|_| !written.any(|def| def.overlaps(first.1)))
        {
            insts[later].instruction =
                Instruction::new(s_mov_b64, &[Operand::Register(halves[0].0, 2)], &[source]);
            merged.push(earlier);
        }
    }
    merged.sort_unstable();
    let mut indices = 0..;
    insts.retain(|_| indices.next().is_some_and(|index| merged.binary_search(&index).is_err()));
}

fn pair(low: Operand, high: Operand) -> Option<Operand> {
    match (low, high) {
        (Operand::Register(low, _), Operand::Register(high, _)) => {
            (low.0 % 2 == 0 && high == low.offset(1)).then_some(Operand::Register(low, 2))
        }
        (Operand::Constant(low), Operand::Constant(high)) => {
            let bits = high << 32 | low;
            let is_encodable =
                isa::is_inline(bits, Type::B64) || isa::literal_word(bits, Type::I64).is_some();
            is_encodable.then_some(Operand::Constant(bits))
        }
        _ => None,
    }
}

/// For a write of VCC: one to a half does not update the VCCZ bit that branches test.
fn updates_vccz(inst: &CodeInst) -> Option<bool> {
    let def = inst.instruction.defs.iter().find(|def| def.overlaps(Operand::VCC))?;
    Some(*def == Operand::VCC && inst.instruction.info().unit() != Unit::ScalarMemory)
}

fn refresh_vccz(blocks: &mut [CodeBlock]) {
    for CodeBlock { insts, .. } in blocks {
        let is_test =
            |inst: &CodeInst| matches!(inst.instruction.opcode, s_cbranch_vccz | s_cbranch_vccnz);
        if let Some(branch) = insts.iter().rposition(is_test)
            && insts[..branch].iter().rev().find_map(updates_vccz) != Some(true)
        {
            let instruction = Instruction::new(s_mov_b64, &[Operand::VCC], &[Operand::VCC]);
            insts.insert(branch, CodeInst { instruction, target: None, ..insts[branch].clone() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finish::insertion::plain;
    use crate::isa::Opcode::s_mul_i32;

    fn simplified(instructions: &[Instruction]) -> Vec<Instruction> {
        let insts = instructions.iter().map(|it| plain(it.clone(), Default::default())).collect();
        let mut blocks = [CodeBlock { insts, ..CodeBlock::default() }];
        let mut simplifier = Simplifier::new();
        simplifier.block(&mut blocks[0].insts);
        simplifier.finish(&mut blocks);
        blocks[0].insts.iter().map(|inst| inst.instruction.clone()).collect()
    }

    fn scalar(to: u16, from: u16) -> Instruction {
        Instruction::new(s_mov_b32, &[Operand::sgpr(to, 1)], &[Operand::sgpr(from, 1)])
    }

    #[test]
    fn a_vector_move_is_repeated_only_under_another_mask() {
        let copy = Instruction::new(v_mov_b32, &[Operand::vgpr(1, 1)], &[Operand::vgpr(0, 1)]);
        let widen = Instruction::new(s_mov_b64, &[Operand::EXEC], &[Operand::sgpr(0, 2)]);
        assert_eq!(simplified(&[copy.clone(), copy.clone()]).len(), 1);
        assert_eq!(simplified(&[copy.clone(), widen, copy]).len(), 3);
    }

    #[test]
    fn pairs_only_aligned_moves_whose_source_is_intact() {
        let both = Instruction::new(s_mov_b64, &[Operand::sgpr(0, 2)], &[Operand::sgpr(4, 2)]);
        let clobber = Instruction::new(s_mul_i32, &[Operand::sgpr(4, 1)], &[Operand::M0; 2]);
        assert_eq!(simplified(&[scalar(1, 5), scalar(0, 4)]), [both]);
        assert_eq!(simplified(&[scalar(0, 5), scalar(1, 6)]).len(), 2);
        assert_eq!(simplified(&[scalar(0, 4), clobber, scalar(1, 5)]).len(), 3);
    }

    #[test]
    fn a_branch_sees_a_write_to_half_of_vcc() {
        let branch = Instruction::new(s_cbranch_vccz, &[], &[Operand::VCC]);
        let refresh = Instruction::new(s_mov_b64, &[Operand::VCC], &[Operand::VCC]);
        assert_eq!(simplified(&[scalar(Register::VCC.0, 3), branch])[1], refresh);
    }
}
