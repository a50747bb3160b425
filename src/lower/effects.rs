//! The intrinsics that are not arithmetic: which family each belongs to, and the small ones.

use smallvec::{SmallVec, smallvec};

use super::{Lowered, Lowering, Parts};
use crate::abi::{Convention, Ending, Interface, Kernel, Source, Symbol, SystemValue, WAVE_SIZE};
use crate::flat::{Def, EffectKind, Memory, Native, Pseudo, Regions, Value, Values};
use crate::ir::{self, AddressSpace, CacheOperation, Intrinsic};
use crate::isa::{Modifiers, Opcode, Os, RegisterField, Wait};
use crate::semantics::Type;

const TRAP_ID: u16 = 2;
const DEBUG_TRAP_ID: u16 = 3;

impl Lowering<'_> {
    pub fn effect_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        use Intrinsic::*;
        let value = match intrinsic {
            Buffer(buffer) => return self.buffer_intrinsic(buffer, instruction, operands),
            Image(image) => return self.image_intrinsic(image, instruction, operands),
            Lane(lane) => return self.lane_intrinsic(lane, instruction, operands),
            DataShare(operation) => return self.data_share(operation, operands),
            ScalarBufferLoad => return self.scalar_buffer_load(instruction.ty, operands),
            MakeBufferResource => return self.make_buffer_resource(instruction.ty, operands),
            Input(input) => self.launch_input(input)?,
            Interpolate(interpolation) => self.interpolate(interpolation, operands)?,
            IsShared | IsPrivate => {
                let space =
                    if intrinsic == IsShared { AddressSpace::LOCAL } else { AddressSpace::PRIVATE };
                let address = self.scalar(operands[0])?;
                self.points_into(address, space)?
            }
            MemTime => self.read_pair(Opcode::s_memtime, Memory::barrier(Regions::all())),
            MemRealTime => self.read_pair(Opcode::s_memrealtime, Memory::barrier(Regions::all())),
            GetProgramCounter => self.read_pair(Opcode::s_getpc_b64, Memory::default()),
            ReturnAddress => self.return_address(operands[0]),
            RelocationConstant => self.relocation_constant(operands[0])?,
            GetRegister => {
                self.get_register(RegisterField::from_simm16(self.immediate(operands[0]) as u16))
            }
            GetRounding => self.get_rounding(),
            GetFpMode => self.get_float_mode(),
            _ => {
                self.command(intrinsic, instruction, operands)?;
                return Ok(Parts::new());
            }
        };
        Ok(smallvec![value])
    }

    /// An intrinsic without a result.
    fn command(
        &mut self,
        intrinsic: Intrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<()> {
        use Intrinsic::*;
        let immediate = |cx: &Self| cx.immediate(operands[0]) as u16;
        match intrinsic {
            MemCopy | MemMove | MemSet => self.transfer(intrinsic, instruction, operands)?,
            Export | ExportCompressed => self.export(intrinsic == ExportCompressed, operands)?,
            Kill => self.discard(Pseudo::Kill, operands[0])?,
            Demote => self.discard(Pseudo::Demote, operands[0])?,
            InitExec => self.initialize_exec(Pseudo::InitExec(self.immediate(operands[0])), &[]),
            InitExecFromInput => {
                let (input, shift) = (self.scalar(operands[0])?, self.scalar(operands[1])?);
                let (Def::Input(_), Some(shift)) = (self.def(input), self.bits(shift)) else {
                    return Err(self.refuse("this takes an `inreg` argument and a constant"));
                };
                self.initialize_exec(Pseudo::InitExecFromInput(shift as u32 % 32), &[input]);
            }
            Barrier => self.barrier(),
            WaveBarrier => self.order_accesses(),
            WaitCount => {
                // The immediate may have been written for the other generation.
                let simm16 =
                    Wait::from_simm16(immediate(self), self.target()).to_simm16(self.target());
                self.control(Opcode::s_waitcnt, simm16, &[], Regions::SHARED);
            }
            SendMessage | SendMessageHalt => {
                let opcode = if intrinsic == SendMessage {
                    Opcode::s_sendmsg
                } else {
                    Opcode::s_sendmsghalt
                };
                let payload = self.scalar(operands[1])?;
                let m0 = self.make_uniform(payload);
                self.control(opcode, immediate(self), &[&[m0]], Regions::all());
            }
            Sleep => self.control(Opcode::s_sleep, immediate(self), &[], Regions::OUTSIDE),
            Nop => self.control(Opcode::s_nop, immediate(self), &[], Regions::OUTSIDE),
            SetPriority => self.control(Opcode::s_setprio, immediate(self), &[], Regions::OUTSIDE),
            EndProgram => self.control(Opcode::s_endpgm, 0, &[], Regions::all()),
            Trap => self.trap()?,
            DebugTrap if self.target().os == Os::Hsa => {
                self.control(Opcode::s_trap, DEBUG_TRAP_ID, &[], Regions::all());
            }
            DebugTrap => {}
            Cache(operation) => self.control(cache_opcode(operation), 0, &[], Regions::GLOBAL),
            SetRegister => {
                let value = self.scalar(operands[1])?;
                self.set_register(RegisterField::from_simm16(immediate(self)), value);
            }
            SetRounding => {
                let rounding = self.scalar(operands[0])?;
                self.set_rounding(rounding);
            }
            SetFpMode => {
                let mode = self.dwords(operands[0])?[0];
                self.set_register(self.float_mode_field().0, mode);
            }
            _ => return Err(self.refuse("this intrinsic is not supported")),
        }
        Ok(())
    }

    /// A given instruction with `results` dwords of result.
    pub fn native(
        &mut self,
        opcode: Opcode,
        modifiers: Modifiers,
        sources: &[&[Value]],
        results: usize,
        memory: Memory,
    ) -> Values {
        let shape = sources.iter().map(|source| source.len() as u8).collect();
        let operands: SmallVec<[Value; 24]> = sources.iter().copied().flatten().copied().collect();
        let kind = EffectKind::Native(Native { opcode, modifiers, shape });
        self.emit(kind, &operands, &[Type::B32; 32][..results], memory)
    }

    /// An instruction that no access to `regions` passes.
    fn control(&mut self, opcode: Opcode, simm16: u16, sources: &[&[Value]], regions: Regions) {
        self.native(opcode, Modifiers::immediate(simm16), sources, 0, Memory::barrier(regions));
    }

    fn read_pair(&mut self, opcode: Opcode, memory: Memory) -> Value {
        let dwords = self.native(opcode, Modifiers::default(), &[], 2, memory);
        self.pack(dwords[0], dwords[1])
    }

    /// A work-group of one wave is always in step with itself.
    fn barrier(&mut self) {
        let interface = &self.function.interface;
        let is_compute = matches!(interface.convention, Convention::Kernel | Convention::Compute);
        let is_declared = self.entry.attributes.has("amdgpu-flat-work-group-size");
        if interface.settings.max_work_group_size <= WAVE_SIZE && (is_compute || is_declared) {
            self.order_accesses();
        } else {
            self.control(Opcode::s_barrier, 0, &[], Regions::SHARED);
        }
    }

    pub fn order_accesses(&mut self) {
        let nothing = EffectKind::Pseudo(Pseudo::Wait { vector: false, local: false });
        self.emit(nothing, &[], &[], Memory::barrier(Regions::SHARED));
    }

    /// Without HSA's trap handler, a trap ends the wave.
    fn trap(&mut self) -> Lowered<()> {
        if self.target().os != Os::Hsa {
            self.control(Opcode::s_endpgm, 0, &[], Regions::all());
        } else if self.target().is_gfx9() {
            self.control(Opcode::s_trap, TRAP_ID, &[], Regions::all());
        } else {
            let (kind, queue) = (EffectKind::Pseudo(Pseudo::Trap(TRAP_ID)), self.queue_for_trap()?);
            self.emit(kind, &[queue], &[], Memory::barrier(Regions::all()));
        }
        Ok(())
    }

    /// GFX8's handler cannot find the queue by itself.
    fn queue_for_trap(&mut self) -> Lowered<Value> {
        if self.entry.convention == Convention::Kernel {
            return self.system_pair(SystemValue::QueuePointer);
        }
        let hidden = self.hidden_argument_pointer()?;
        let dwords = self.load_at_entry(hidden, Kernel::QUEUE_POINTER, 2);
        Ok(self.pack(dwords[0], dwords[1]))
    }

    /// Makes the function trap before it does anything else.
    pub fn trap_at_entry(&mut self) -> Lowered<()> {
        if !std::mem::replace(&mut self.abi.traps_at_entry, true) {
            let (block, start) = (self.block, self.function.blocks[self.block].effects.len());
            self.trap()?;
            let effects = self.function.blocks[block].effects.split_off(start);
            self.abi.prologue.extend(effects);
        }
        Ok(())
    }

    fn return_address(&mut self, depth: ir::Value) -> Value {
        let is_own = std::ptr::eq(self.source(), self.entry) && self.immediate(depth) == 0;
        if !is_own || self.function.interface.ending != Ending::Return {
            return self.constant(Type::B64, 0);
        }
        let first = Interface::RETURN_ADDRESS;
        let [low, high] = [0, 1].map(|it| self.input_from(Source::Fixed(first.offset(it))));
        self.pack(low, high)
    }

    fn relocation_constant(&mut self, operand: ir::Value) -> Lowered<Value> {
        if let Some(node) = self.module.metadata_operand(operand)
            && let &[name, ..] = self.module.metadata_elements(node)
            && let Some(name) = self.module.metadata_string(name)
        {
            return Ok(self.symbol_half(Symbol::external(name), false));
        }
        Err(self.refuse("this takes a metadata node that holds the name of a symbol"))
    }
}

fn cache_opcode(operation: CacheOperation) -> Opcode {
    match operation {
        CacheOperation::BufferInvalidate => Opcode::buffer_wbinvl1,
        CacheOperation::BufferInvalidateVolatile => Opcode::buffer_wbinvl1_vol,
        CacheOperation::ScalarInvalidate => Opcode::s_dcache_inv,
        CacheOperation::ScalarInvalidateVolatile => Opcode::s_dcache_inv_vol,
        CacheOperation::ScalarWriteBack => Opcode::s_dcache_wb,
        CacheOperation::ScalarWriteBackVolatile => Opcode::s_dcache_wb_vol,
    }
}
