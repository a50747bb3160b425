//! The memory operations that may still be in flight, and the waits that complete them.

use smallvec::SmallVec;

use crate::cost::Model;
use crate::flat::{Memory, Regions};
use crate::isa::{Format, Instruction, Opcode, Operand, Unit, Wait};
use crate::machine::CodeInst;

/// Operations that share a counter and, unless it says otherwise, complete in the order of issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    Vector,
    /// A flat access that may reach LDS. It counts twice, and keeps no order on either counter.
    Flat,
    Lds,
    Gds,
    /// Scalar loads and messages, in any order.
    Scalar,
    ColorExport,
    PositionExport,
    ParameterExport,
    GdsData,
}

impl Queue {
    /// The queue of an instruction's results, or of an export.
    pub fn of(inst: &CodeInst) -> Option<Self> {
        let Instruction { opcode, modifiers, .. } = &inst.instruction;
        let info = opcode.info();
        let may_be_local = (inst.memory.reads | inst.memory.writes).contains(Regions::LOCAL);
        Some(match info.unit() {
            Unit::VectorMemory if info.format == Format::Flat && may_be_local => Self::Flat,
            // An invalidation of the cache is not counted.
            Unit::VectorMemory if !info.sources.is_empty() => Self::Vector,
            Unit::Lds if modifiers.gds => Self::Gds,
            Unit::Lds => Self::Lds,
            Unit::ScalarMemory => Self::Scalar,
            Unit::Control if matches!(opcode, Opcode::s_sendmsg | Opcode::s_sendmsghalt) => {
                Self::Scalar
            }
            Unit::Export => match modifiers.export_target {
                ..12 => Self::ColorExport,
                12..32 => Self::PositionExport,
                32.. => Self::ParameterExport,
            },
            _ => return None,
        })
    }

    /// Whether its operations read their registers late, rather than write them.
    fn reads_late(self) -> bool {
        self as u8 >= Self::ColorExport as u8
    }

    fn is_ordered(self) -> bool {
        !matches!(self, Self::Flat | Self::Scalar)
    }

    fn latency(self, model: &Model) -> u32 {
        u32::from(match self {
            Self::Vector | Self::Flat => model.latency.vector_memory,
            Self::Lds | Self::Gds => model.latency.local_memory,
            Self::Scalar => model.latency.scalar_memory,
            _ => model.latency.export,
        })
    }

    /// The wait that leaves only this many of its newest operations.
    pub fn wait(self, newer: u8) -> Wait {
        match self {
            Self::Vector => Wait { vm: newer, ..Wait::NOTHING },
            Self::Flat => Wait { vm: 0, lgkm: 0, ..Wait::NOTHING },
            Self::Lds | Self::Gds => Wait { lgkm: newer, ..Wait::NOTHING },
            Self::Scalar => Wait { lgkm: 0, ..Wait::NOTHING },
            _ => Wait { exp: newer, ..Wait::NOTHING },
        }
    }
}

/// An operation in flight.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub queue: Queue,
    /// `Off` for one without registers, such as a store.
    pub registers: Operand,
    /// How many later operations its queue surely has.
    newer: u8,
    /// When the cost model expects it to be done.
    pub ready: u32,
    /// What it accesses out of order with other units.
    memory: Memory,
    /// Whether it goes through the sampler; `None` if that depends on the way here.
    is_sampled: Option<bool>,
}

impl Operation {
    pub fn wait(&self) -> Wait {
        self.queue.wait(self.newer)
    }

    pub fn is_completed_by(&self, wait: Wait) -> bool {
        wait.and(self.wait()) == wait
    }

    /// Whether `inst` must not start before this is done.
    pub fn blocks(&self, inst: &CodeInst) -> bool {
        let instruction = &inst.instruction;
        let touches = |operands: &[Operand]| operands.iter().any(|it| it.overlaps(self.registers));
        if self.queue.reads_late() {
            // Such an operation reads EXEC late too.
            return touches(&instruction.defs) || instruction.writes_exec();
        }
        let is_own_queue = || Queue::of(inst) == Some(self.queue);
        let writes_in_order = || {
            self.queue.is_ordered()
                && is_own_queue()
                && self.is_sampled == Some(instruction.is_sampled())
        };
        touches(&instruction.sources)
            || touches(&instruction.defs) && !writes_in_order()
            || self.memory.conflicts_with(&inst.memory) && !is_own_queue()
            || self.may_be_released_by(&inst.memory)
    }

    /// An atomic may tell others that they can overwrite what this reads.
    fn may_be_released_by(&self, later: &Memory) -> bool {
        later.ordered && (self.memory.reads & later.writes).contains(Regions::GLOBAL)
    }

    fn absorb(&mut self, other: &Self) {
        self.newer = self.newer.min(other.newer);
        self.ready = self.ready.max(other.ready);
        self.is_sampled = self.is_sampled.filter(|_| self.is_sampled == other.is_sampled);
        if self.memory != other.memory {
            let (reads, writes) = (other.memory.reads, other.memory.writes);
            let (reads, writes) = (self.memory.reads | reads, self.memory.writes | writes);
            self.memory = Memory { reads, writes, ..Memory::default() };
        }
    }
}

/// No two operations have the same queue and registers, which bounds their number.
#[derive(Clone, Default)]
pub struct Pending {
    pub operations: Vec<Operation>,
    /// Cycles since the start of the block.
    pub now: u32,
}

impl Pending {
    /// The wait that completes the operations which `is_wanted` picks.
    pub fn wait_for(&self, is_wanted: impl Fn(&Operation) -> bool) -> Wait {
        let wanted = self.operations.iter().filter(|operation| is_wanted(operation));
        wanted.fold(Wait::NOTHING, |wait, operation| wait.and(operation.wait()))
    }

    /// When `wait` is expected to end.
    pub fn end_of(&self, wait: Wait) -> u32 {
        let completed = self.operations.iter().filter(|operation| operation.is_completed_by(wait));
        completed.map(|operation| operation.ready).fold(self.now, u32::max)
    }

    pub fn complete(&mut self, wait: Wait) {
        self.now = self.end_of(wait);
        self.operations.retain(|operation| !operation.is_completed_by(wait));
    }

    /// `limit` holds the counts that mean no wait at all.
    pub fn issue(&mut self, inst: &CodeInst, model: &Model, limit: Wait) {
        let instruction = &inst.instruction;
        self.now = self.now.saturating_add(model.cycles(instruction.opcode));
        let Some(queue) = Queue::of(inst) else { return };
        let read = || instruction.sources.iter().copied().filter(|source| source.is_vgpr());
        if queue.reads_late() {
            self.add(queue, read().collect(), inst, model, limit);
        } else {
            self.add(queue, instruction.defs.iter().copied().collect(), inst, model, limit);
        }
        if queue == Queue::Gds {
            self.add(Queue::GdsData, read().collect(), inst, model, limit);
        }
    }

    fn add(
        &mut self,
        queue: Queue,
        mut operands: SmallVec<[Operand; 4]>,
        inst: &CodeInst,
        model: &Model,
        limit: Wait,
    ) {
        let most = match queue {
            Queue::Vector => limit.vm,
            _ if queue.reads_late() => limit.exp,
            _ => limit.lgkm,
        };
        for operation in self.operations.iter_mut().filter(|operation| operation.queue == queue) {
            operation.newer = (operation.newer + u8::from(queue.is_ordered())).min(most - 1);
        }
        if operands.is_empty() {
            operands.push(Operand::Off);
        }
        let ready = self.now.saturating_add(queue.latency(model));
        let memory = match queue {
            Queue::Scalar => Memory { ordered: false, ..inst.memory },
            _ => Memory::default(),
        };
        let is_sampled = Some(inst.instruction.is_sampled());
        for registers in operands {
            self.include(&Operation { queue, registers, newer: 0, ready, memory, is_sampled });
        }
    }

    /// Tells whether that makes any wait stricter.
    pub fn include(&mut self, new: &Operation) -> bool {
        let is_same =
            |old: &&mut Operation| old.queue == new.queue && old.registers == new.registers;
        let Some(old) = self.operations.iter_mut().find(is_same) else {
            self.operations.push(*new);
            return true;
        };
        let before = (old.newer, old.memory, old.is_sampled);
        old.absorb(new);
        before != (old.newer, old.memory, old.is_sampled)
    }

    /// The same, seen from the start of the next block.
    pub fn in_next_block(&self) -> Self {
        let moved = self.operations.iter().map(|operation| Operation {
            ready: operation.ready.saturating_sub(self.now),
            memory: Memory { extent: None, ..operation.memory },
            ..*operation
        });
        Self { operations: moved.collect(), now: 0 }
    }
}
