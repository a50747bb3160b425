//! Writes the instructions for transfers, the remaining pseudo-operations and the exits of blocks.

use super::assign::Frame;
use super::copies::{Location, Transfer};
use super::rewrite::Item;
use crate::abi::{Ending, Interface, Source, SystemValue, WAVE_SIZE};
use crate::finish::lists::Lists;
use crate::finish::wave::{Block, Exit, Function};
use crate::flat::{Memory, Pseudo, Regions};
use crate::index::BlockId;
use crate::isa::Opcode::*;
use crate::isa::{
    self, Instruction, Modifiers, Opcode, Operand, Register, Relocation, SymbolLiteral, Wait,
};
use crate::machine::{CodeBlock, CodeInst, Op, Origin};

/// Returns the blocks, and the bytes of scratch memory that each lane needs in all.
///
/// A shader that runs off its end gets one more block, which is empty and has to stay last.
pub fn expand(
    function: &Function,
    items: &Lists<Item>,
    frame: &Frame,
    mut tidy: impl FnMut(&mut Vec<CodeInst>),
) -> (Vec<CodeBlock>, u32) {
    let interface = &function.interface;
    let saved = if interface.ending == Ending::Return { &frame.whole_wave[..] } else { &[] };
    let mut writer = Writer {
        interface,
        frame,
        saved,
        scratch: stack(interface),
        end: BlockId::new(function.blocks.len()),
        origin: function.blocks[0].exit_origin,
        insts: Vec::new(),
    };
    writer.access_saved(false);
    let mut blocks = Vec::with_capacity(function.blocks.len() + 1);
    for (block, index) in function.blocks.iter().zip(0..) {
        let items = items.get(index);
        writer.insts.reserve_exact(items.len() + 1);
        items.iter().for_each(|item| writer.item(item));
        writer.exit(block);
        tidy(&mut writer.insts);
        blocks.push(CodeBlock {
            insts: std::mem::take(&mut writer.insts),
            loop_depth: block.loop_depth,
        });
    }
    if interface.ending == Ending::Epilogue {
        blocks.push(CodeBlock::default());
    }
    let slots = frame.scratch_slots + saved.len() as u32;
    (blocks, if slots == 0 { interface.scratch_bytes } else { writer.offset_of(slots) })
}

/// The descriptor and the offset of a callable function's stack, as it finds them on entry.
fn stack(interface: &Interface) -> [Operand; 2] {
    [SystemValue::ScratchDescriptor, SystemValue::ScratchOffset].map(|value| {
        match interface.system_source(value, 0) {
            Some(Source::Fixed(first)) => Operand::Register(first, value.dwords() as u8),
            _ => Operand::Off,
        }
    })
}

struct Writer<'a> {
    interface: &'a Interface,
    frame: &'a Frame,
    /// The VGPRs whose inactive lanes belong to the caller, and are written.
    saved: &'a [Register],
    /// The descriptor and the offset of scratch memory.
    scratch: [Operand; 2],
    end: BlockId,
    origin: Origin,
    insts: Vec<CodeInst>,
}

fn one(register: Register) -> Operand {
    Operand::Register(register, 1)
}

impl Writer<'_> {
    fn add(&mut self, instruction: Instruction) -> &mut CodeInst {
        let inst =
            CodeInst { instruction, target: None, memory: Memory::default(), origin: self.origin };
        self.insts.push_mut(inst)
    }

    fn put(&mut self, opcode: Opcode, defs: &[Operand], sources: &[Operand]) -> &mut CodeInst {
        self.add(Instruction::new(opcode, defs, sources))
    }

    fn item(&mut self, item: &Item) {
        match *item {
            Item::Transfer(transfer, origin) => {
                self.origin = Origin { choice: None, ..origin };
                self.transfer(transfer);
            }
            Item::Inst { inst, ref defs, ref sources } => {
                self.origin = inst.origin;
                match inst.op {
                    Op::Real(opcode) => {
                        let instruction = Instruction {
                            modifiers: inst.modifiers.clone(),
                            ..Instruction::new(opcode, defs, sources)
                        };
                        self.add(instruction).memory = inst.memory;
                    }
                    Op::Pseudo(pseudo) => self.pseudo(pseudo, defs, sources),
                    Op::Copy => {}
                }
            }
        }
    }

    fn pseudo(&mut self, pseudo: Pseudo, defs: &[Operand], sources: &[Operand]) {
        let literal = |symbol, relocation, addend| {
            Operand::Symbol(SymbolLiteral { symbol, relocation, addend })
        };
        match (pseudo, defs, sources) {
            (
                Pseudo::SymbolAddress { symbol, through_table },
                &[Operand::Register(low, _), ..],
                _,
            ) => {
                let (low_half, high_half) = match through_table {
                    true => (Relocation::GotPcRel32Lo, Relocation::GotPcRel32Hi),
                    false => (Relocation::Rel32Lo, Relocation::Rel32Hi),
                };
                // The addends are the distances from the end of `s_getpc_b64` to the literals.
                let (low, high, scc) = (one(low), one(low.offset(1)), Operand::SCC);
                self.put(s_getpc_b64, &defs[..1], &[]);
                self.put(s_add_u32, &[low, scc], &[low, literal(symbol, low_half, 4)]);
                self.put(s_addc_u32, &[high, scc], &[high, literal(symbol, high_half, 12), scc]);
            }
            (Pseudo::SymbolHalf { symbol, high }, &[def], _) => {
                let relocation = if high { Relocation::Abs32Hi } else { Relocation::Abs32Lo };
                self.set(def, literal(symbol, relocation, 0));
            }
            (Pseudo::Trap(id), _, &[queue]) => {
                self.put(s_mov_b64, &[Operand::sgpr(0, 2)], &[queue]);
                self.add(Instruction::immediate(s_trap, id));
            }
            (Pseudo::Wait { vector: false, local: false }, ..) => {}
            (Pseudo::Wait { vector, local }, ..) => {
                let count = |waits| if waits { 0 } else { u8::MAX };
                let wait = Wait { vm: count(vector), lgkm: count(local), ..Wait::NOTHING };
                self.add(Instruction::immediate(s_waitcnt, wait.to_simm16(self.interface.target)));
            }
            (Pseudo::SpillBase, _, &[descriptor, offset]) => self.scratch = [descriptor, offset],
            _ => unreachable!("{pseudo:?} is expanded before registers are allocated"),
        }
    }

    fn exit(&mut self, block: &Block) {
        self.origin = block.exit_origin;
        let next = match (&block.exit, self.interface.ending) {
            (&Exit::Branch { taken, otherwise, .. }, _) => {
                self.insts.last_mut().expect("the branch is the last item").target = Some(taken);
                otherwise
            }
            (&Exit::Jump(target), _) => target,
            (Exit::End, _) => return,
            (Exit::Return(_), Ending::Epilogue) => self.end,
            (Exit::Return(_), Ending::EndProgram) => {
                self.put(s_endpgm, &[], &[]);
                return;
            }
            (Exit::Return(_), Ending::Return) => {
                self.access_saved(true);
                self.put(s_setpc_b64, &[], &[Operand::Register(Interface::RETURN_ADDRESS, 2)]);
                return;
            }
        };
        self.put(s_branch, &[], &[]).target = Some(next);
    }

    /// Stores or loads every lane of the saved VGPRs.
    fn access_saved(&mut self, is_load: bool) {
        if self.saved.is_empty() {
            return;
        }
        self.put(s_or_saveexec_b64, &[Operand::VCC, Operand::SCC], &[Operand::Constant(u64::MAX)]);
        let (base, [descriptor, stack]) = (self.scratch, stack(self.interface));
        // No VGPR is free in every lane, so a large offset goes through M0.
        let first = self.offset_of(self.frame.scratch_slots);
        self.scratch = [descriptor, stack];
        let is_far = !self.reaches(first + 4 * self.saved.len() as u32);
        if is_far {
            let distance = Operand::Constant(u64::from(first * WAVE_SIZE));
            self.put(s_add_u32, &[Operand::M0, Operand::SCC], &[stack, distance]);
            self.scratch = [descriptor, Operand::M0];
        }
        for (&register, index) in self.saved.iter().zip(0..) {
            let offset = if is_far { 0 } else { first } + 4 * index;
            self.access(register, offset, is_load);
        }
        self.scratch = base;
        self.put(s_mov_b64, &[Operand::EXEC], &[Operand::VCC]);
    }

    fn transfer(&mut self, transfer: Transfer) {
        match transfer {
            Transfer::Swap(a, b) if self.interface.target.is_gfx9() => {
                self.put(v_swap_b32, &[one(a), one(b)], &[one(b), one(a)]);
            }
            Transfer::Swap(a, b) => {
                for def in [a, b, a] {
                    self.put(v_xor_b32, &[one(def)], &[one(a), one(b)]);
                }
            }
            Transfer::Set { to, bits } => self.write(to, Operand::Constant(bits.into())),
            Transfer::Move { to, from } => {
                let direct = to.register().filter(|to| to.is_vgpr() == from.is_vector());
                let source = self.read(from, direct);
                if direct.map(one) != Some(source) {
                    self.write(to, source);
                }
            }
        }
    }

    /// Brings what is in a slot to a register, which is `wanted` or else the spare one.
    fn read(&mut self, from: Location, wanted: Option<Register>) -> Operand {
        let register = match from {
            Location::Register(register) => return one(register),
            _ => wanted.unwrap_or_else(|| self.spare(from.is_vector())),
        };
        match from {
            Location::Lane(slot) => {
                let (holder, lane) = self.lane(slot);
                self.access_overflow(slot, true);
                self.put(v_readlane_b32, &[one(register)], &[holder, lane]);
            }
            Location::Scratch(slot) => self.access(register, self.offset_of(slot), true),
            Location::Register(_) => {}
        }
        one(register)
    }

    fn write(&mut self, to: Location, source: Operand) {
        let mut in_bank = |vector: bool| match source {
            Operand::Register(register, _) if register.is_vgpr() == vector => register,
            _ => {
                let spare = self.spare(vector);
                self.set(one(spare), source);
                spare
            }
        };
        match to {
            Location::Register(register) => self.set(one(register), source),
            Location::Lane(slot) => {
                let (source, (holder, lane)) = (one(in_bank(false)), self.lane(slot));
                self.put(v_writelane_b32, &[holder], &[source, lane, holder]);
                self.access_overflow(slot, false);
            }
            Location::Scratch(slot) => {
                let register = in_bank(true);
                self.access(register, self.offset_of(slot), false);
            }
        }
    }

    fn set(&mut self, def: Operand, source: Operand) {
        let opcode = match (def.is_vgpr(), source.is_vgpr()) {
            (true, _) => v_mov_b32,
            (false, true) => v_readfirstlane_b32,
            (false, false) => s_mov_b32,
        };
        self.put(opcode, &[def], &[source]);
    }

    fn spare(&self, vector: bool) -> Register {
        let spare =
            if vector { self.frame.spare_vgprs.map(|it| it[0]) } else { self.frame.spare_sgpr };
        spare.expect("a frame with slots has spare registers")
    }

    fn lane(&self, slot: u32) -> (Operand, Operand) {
        let holder = self.frame.lane_holders.get((slot / WAVE_SIZE) as usize).copied();
        (
            one(holder.unwrap_or_else(|| self.spare(true))),
            Operand::Constant((slot % WAVE_SIZE).into()),
        )
    }

    /// Loads or stores the spare VGPR's lane, if it stands in for a slot that has no holder.
    fn access_overflow(&mut self, slot: u32, is_load: bool) {
        let page = (slot / WAVE_SIZE).checked_sub(self.frame.lane_holders.len() as u32);
        let Some((page, overflow)) = page.zip(self.frame.overflow) else { return };
        let saved = Operand::Register(overflow.saved_exec, 2);
        self.put(s_mov_b64, &[saved], &[Operand::EXEC]);
        let (_, lane) = self.lane(slot);
        self.put(s_bfm_b64, &[Operand::EXEC], &[Operand::Constant(1), lane]);
        self.access(self.spare(true), self.offset_of(overflow.first_scratch_slot + page), is_load);
        self.put(s_mov_b64, &[Operand::EXEC], &[saved]);
    }

    fn offset_of(&self, slot: u32) -> u32 {
        self.interface.scratch_bytes.next_multiple_of(4) + 4 * slot
    }

    fn reaches(&self, offset: u32) -> bool {
        isa::offset_range(self.interface.target, buffer_load_dword).contains(&(offset as i32))
    }

    fn access(&mut self, data: Register, offset: u32, is_load: bool) {
        let (address, modifiers) = match self.frame.spare_vgprs {
            Some([_, address]) if !self.reaches(offset) => {
                self.set(one(address), Operand::Constant(offset.into()));
                (one(address), Modifiers { offen: true, ..Modifiers::default() })
            }
            _ => (Operand::Off, Modifiers { offset: offset as i32, ..Modifiers::default() }),
        };
        let sources = [address, self.scratch[0], self.scratch[1], one(data)];
        let mut memory = Memory::default();
        let instruction = if is_load {
            memory.reads = Regions::PRIVATE;
            Instruction::new(buffer_load_dword, &[one(data)], &sources[..3])
        } else {
            memory.writes = Regions::PRIVATE;
            Instruction::new(buffer_store_dword, &[], &sources)
        };
        self.add(instruction.with(modifiers)).memory = memory;
    }
}
