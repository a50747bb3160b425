//! The dependences among the instructions of one block, and the values that they pass.

use std::ops::Range;

use crate::abi::Bank;
use crate::cost::Model;
use crate::finish::lists::Lists;
use crate::finish::liveness::Liveness;
use crate::finish::wave::{Block, Function};
use crate::flat::{Memory, Pseudo};
use crate::index::BlockId;
use crate::isa::{Format, Kind, Opcode, Register, Unit};
use crate::machine::{Dword, Inst, Op, Operand, Temp};

/// Live SGPRs and VGPRs, indexed by [`Bank`].
pub type Pressure = [i32; 2];

/// An access is compared with at most this many earlier ones, and follows all before those.
const MEMORY_WINDOW: usize = 64;

/// What is moved as a whole: one instruction, or all from a write of SCC to its last use.
pub struct Task {
    pub insts: Range<u32>,
    /// The memory unit that delivers its results.
    pub loads_from: Option<Unit>,
    pub is_export: bool,
    pub cycles: u32,
    /// It reads M0, which may have been set on entry, so it had better not be the first instruction.
    pub avoids_start: bool,
    /// The registers that its results take.
    pub results: Pressure,
}

#[derive(Clone, Copy)]
pub struct Value {
    pub temp: Temp,
    pub bank: Bank,
    /// 1, or more if unread results of the same load hold registers until this one arrives.
    pub weight: i32,
    pub maker: Option<u32>,
    pub outlives_block: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    pub task: u32,
    /// The instructions that have to come between the two, or else nops will.
    pub gap: u8,
    pub carries_value: bool,
}

pub struct Region {
    pub tasks: Vec<Task>,
    pub values: Vec<Value>,
    /// By task.
    pub reads: Lists<u32>,
    pub predecessors: Lists<u32>,
    pub successors: Lists<Edge>,
    /// By value.
    pub readers: Lists<u32>,
    /// What is live before the first task.
    pub entry: Pressure,
    /// `(from, to)`
    edges: Vec<(u32, Edge)>,
}

/// Builds the regions of a function, one after another.
pub struct Builder<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    model: &'a Model,
    live_out: [Vec<i32>; 2],
    /// By temp: its index among the values of the last region that had it.
    indices: Vec<u32>,
    /// By value: the instruction that defines it, and the last task that read it.
    notes: Vec<(Option<&'a Inst>, u32)>,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a Function, liveness: &'a Liveness, model: &'a Model) -> Self {
        let live_out = [Bank::Sgpr, Bank::Vgpr].map(|bank| liveness.counts_out(function, bank));
        Self {
            function,
            liveness,
            model,
            live_out,
            indices: vec![0; function.temps.len()],
            notes: Vec::new(),
        }
    }

    /// The value of `temp` in `region`, if that is the last one built.
    pub fn value_of(&self, region: &Region, temp: Temp) -> Option<u32> {
        let index = self.indices[temp];
        region.values.get(index as usize).is_some_and(|value| value.temp == temp).then_some(index)
    }

    fn value(&mut self, region: &mut Region, temp: Temp, block: BlockId) -> u32 {
        self.value_of(region, temp).unwrap_or_else(|| {
            let (bank, outlives_block) =
                (self.function.temps[temp].bank, self.liveness.is_live_out(temp, block));
            self.indices[temp] = region.values.len() as u32;
            region.values.push(Value { temp, bank, weight: 1, maker: None, outlives_block });
            self.notes.push((None, u32::MAX));
            self.indices[temp]
        })
    }

    pub fn region(&mut self, id: BlockId) -> Region {
        let function = self.function;
        let block = &function.blocks[id];
        let (tasks, fixed) = tasks(function, block, self.model);
        let mut region = Region {
            values: Vec::with_capacity(2 * tasks.len()),
            edges: Vec::with_capacity(3 * tasks.len()),
            tasks,
            reads: Lists::default(),
            predecessors: Lists::default(),
            successors: Lists::default(),
            readers: Lists::default(),
            entry: [0, 1].map(|bank| self.live_out[bank][id]),
        };
        self.notes.clear();
        let mut reads = Vec::with_capacity(3 * region.tasks.len());
        let mut order = Ordering::default();
        for task in 0..region.tasks.len() as u32 {
            let insts = region.tasks[task as usize].insts.clone();
            for inst in &block.insts[insts.start as usize..insts.end as usize] {
                self.add_values(&mut region, (task, inst), id, &mut reads);
                order.add(function, (task, inst), fixed.contains(&Some(task)), &mut region.edges);
            }
        }
        self.add_final_uses(&mut region, id);
        region.reads = Lists::of(region.tasks.len(), reads.iter().copied());
        region.readers =
            Lists::of(region.values.len(), reads.iter().map(|&(task, value)| (value, task)));
        region.weigh_values();
        region.link([]);
        region
    }

    fn add_values(
        &mut self,
        region: &mut Region,
        (task, inst): (u32, &'a Inst),
        id: BlockId,
        reads: &mut Vec<(u32, u32)>,
    ) {
        let function = self.function;
        let is_register = |temp: &Temp| function.temps[*temp].bank != Bank::Scc;
        for (position, source) in inst.sources.iter().enumerate() {
            for temp in source.temps().filter(is_register) {
                let index = self.value(region, temp, id);
                let (value, (maker, reader)) =
                    (region.values[index as usize], &mut self.notes[index as usize]);
                if value.maker == Some(task) {
                    continue;
                }
                if std::mem::replace(reader, task) != task {
                    reads.push((task, index));
                }
                if let Some((from, maker)) = value.maker.zip(*maker) {
                    let gap = hazard_gap(maker, value.bank, inst, position);
                    let is_new = region.edges.last().is_none_or(|&(last, edge)| {
                        (last, edge.task, edge.gap, edge.carries_value) != (from, task, gap, true)
                    });
                    region
                        .edges
                        .extend(is_new.then_some((from, Edge { task, gap, carries_value: true })));
                }
            }
        }
        for temp in inst.defined().filter(is_register) {
            let index = self.value(region, temp, id) as usize;
            (region.values[index].maker, self.notes[index].0) = (Some(task), Some(inst));
        }
    }

    /// Counts what the tail, the exit and the successors' phis read as live at the region's end.
    fn add_final_uses(&mut self, region: &mut Region, id: BlockId) {
        let (function, liveness) = (self.function, self.liveness);
        let block = &function.blocks[id];
        let operands =
            block.tail.iter().flat_map(|inst| &inst.sources).chain(block.exit.operands());
        let passed = liveness.phi_inputs(id).iter().filter_map(|input| match input.source {
            Dword::Temp(temp) => Some(temp),
            _ => None,
        });
        for temp in operands.flat_map(Operand::temps).chain(passed) {
            let bank = function.temps[temp].bank;
            if bank != Bank::Scc {
                let index = self.value(region, temp, id) as usize;
                let is_new = !std::mem::replace(&mut region.values[index].outlives_block, true);
                region.entry[bank as usize] += i32::from(is_new);
            }
        }
    }
}

impl Region {
    pub fn task_ids(&self) -> Range<u32> {
        0..self.tasks.len() as u32
    }

    pub fn reads(&self, task: u32) -> impl Iterator<Item = (u32, &Value)> {
        self.reads.get(task).iter().map(|&index| (index, &self.values[index as usize]))
    }

    /// Adds edges `(from, to)`, which must not close a cycle.
    pub fn link(&mut self, more: impl IntoIterator<Item = (u32, u32)>) {
        self.edges
            .extend(more.into_iter().map(|(from, task)| (from, Edge { task, ..Edge::default() })));
        self.successors = Lists::of(self.tasks.len(), self.edges.iter().copied());
        self.predecessors =
            Lists::of(self.tasks.len(), self.edges.iter().map(|&(from, edge)| (edge.task, from)));
    }

    /// Frees what only [`Self::link`] needs.
    pub fn seal(&mut self) {
        self.edges = Vec::new();
    }

    /// Sums each task's results, and turns `entry` from what is live at the end into what it says.
    fn weigh_values(&mut self) {
        let mut last_read: Option<usize> = None;
        let mut unread = Vec::new();
        for index in 0..self.values.len() {
            let value = self.values[index];
            let is_read = value.outlives_block || !self.readers.get(index as u32).is_empty();
            match value.maker {
                None => self.entry[value.bank as usize] += i32::from(!value.outlives_block),
                Some(task) if is_read => {
                    self.entry[value.bank as usize] -= i32::from(value.outlives_block);
                    self.tasks[task as usize].results[value.bank as usize] += 1;
                    last_read = Some(index).filter(|_| !value.outlives_block).or(last_read);
                }
                Some(task) if self.tasks[task as usize].loads_from.is_some() => {
                    unread.push((task, last_read))
                }
                Some(_) => {}
            }
        }
        for (task, sibling) in unread {
            if let Some(sibling) =
                sibling.map(|it| &mut self.values[it]).filter(|it| it.maker == Some(task))
            {
                sibling.weight += 1;
                self.tasks[task as usize].results[sibling.bank as usize] += 1;
            }
        }
    }
}

/// The tasks, and the first or last of them if SCC ties it to the block's head or its end.
fn tasks(function: &Function, block: &Block, model: &Model) -> (Vec<Task>, [Option<u32>; 2]) {
    let is_scc = |temp: Temp| function.temps[temp].bank == Bank::Scc;
    let mut awaited = block.exit.operands().iter().flat_map(Operand::temps).any(is_scc);
    let mut step_back = |inst: &Inst| {
        let was_awaited = awaited;
        awaited = awaited && !inst.defined().any(is_scc) || inst.used().any(is_scc);
        (was_awaited, awaited)
    };
    block.tail.iter().rev().for_each(|inst| _ = step_back(inst));
    let mut tasks: Vec<Task> = Vec::with_capacity(block.insts.len());
    let (mut joins_head, mut joins_end) = (false, false);
    for (index, inst) in block.insts.iter().enumerate().rev() {
        let (joins_next, joins_previous) = step_back(inst);
        (joins_head, joins_end) = (joins_previous, joins_end || joins_next && tasks.is_empty());
        if !joins_next || tasks.is_empty() {
            let insts = index as u32..index as u32 + 1;
            tasks.push(Task {
                insts,
                loads_from: None,
                is_export: false,
                cycles: 0,
                avoids_start: false,
                results: [0; 2],
            });
        }
        if let Some(task) = tasks.last_mut() {
            task.insts.start = index as u32;
            task.cycles += model.cycles_of(inst.op);
            task.avoids_start |= inst.info().is_some_and(|info| info.interpolation);
            task.is_export |= inst.unit() == Some(Unit::Export);
            let is_memory =
                |unit: &Unit| matches!(unit, Unit::ScalarMemory | Unit::Lds | Unit::VectorMemory);
            task.loads_from = inst
                .unit()
                .filter(|unit| is_memory(unit) && !inst.defs.is_empty())
                .or(task.loads_from);
        }
    }
    tasks.reverse();
    let fixed = [joins_head.then_some(0), joins_end.then(|| tasks.len() as u32 - 1)];
    (tasks, fixed)
}

/// The wait states between `maker` and a `reader` of its result, for the hazards that are common.
fn hazard_gap(maker: &Inst, bank: Bank, reader: &Inst, position: usize) -> u8 {
    let Op::Real(opcode) = reader.op else { return 0 };
    match (maker.unit(), bank) {
        (Some(Unit::Vector), Bank::Sgpr) => match opcode {
            Opcode::v_div_fmas_f32 | Opcode::v_div_fmas_f64 if position == 3 => 4,
            Opcode::v_readlane_b32 | Opcode::v_writelane_b32 if position == 1 => 4,
            _ if reader.unit() == Some(Unit::VectorMemory) => 5,
            _ => 0,
        },
        (Some(Unit::Vector) | None, Bank::Vgpr) if reader.modifiers.dpp.is_some() => 2,
        (Some(Unit::Scalar), _) => u8::from(
            reader.source_kind(position) == Some(Kind::M0) && opcode.info().format != Format::Ds,
        ),
        _ => 0,
    }
}

/// The edges that pass no value.
#[derive(Default)]
struct Ordering {
    /// The last task that nothing may cross.
    barrier: Option<u32>,
    exec_writer: Option<u32>,
    exec_readers: Vec<u32>,
    last_export: Option<u32>,
    /// The access that all later ones follow, and those since.
    oldest_access: Option<u32>,
    accesses: Vec<(u32, Memory)>,
}

impl Ordering {
    fn add(
        &mut self,
        function: &Function,
        (task, inst): (u32, &Inst),
        is_fixed: bool,
        edges: &mut Vec<(u32, Edge)>,
    ) {
        let mut follow = |from: u32| {
            if from != task {
                edges.push((from, Edge { task, ..Edge::default() }));
            }
        };
        if is_fixed || is_barrier(inst) {
            (self.barrier.unwrap_or(0)..task).for_each(&mut follow);
            self.barrier = Some(task);
        }
        if let Some(barrier) = self.barrier {
            follow(barrier);
        }
        if inst.writes_exec() {
            self.exec_readers.drain(..).chain(self.exec_writer.replace(task)).for_each(&mut follow);
        } else if reads_exec(function, inst) {
            if let Some(writer) = self.exec_writer {
                follow(writer);
            }
            self.exec_readers.push(task);
        }
        if inst.unit() == Some(Unit::Export)
            && let Some(export) = self.last_export.replace(task)
        {
            follow(export);
        }
        if touches_memory(inst) {
            let is_full = self.accesses.len() == MEMORY_WINDOW;
            let conflicting =
                self.accesses.iter().filter(|(_, it)| is_full || it.conflicts_with(&inst.memory));
            conflicting.map(|&(from, _)| from).chain(self.oldest_access).for_each(&mut follow);
            if is_full {
                self.accesses.clear();
                self.oldest_access = Some(task);
            } else {
                self.accesses.push((task, inst.memory));
            }
        }
    }
}

fn touches_memory(inst: &Inst) -> bool {
    inst.memory.has_side_effects() || !inst.memory.reads.is_empty()
}

/// Whether it has an effect that neither its operands nor its footprint show.
fn is_barrier(inst: &Inst) -> bool {
    let is_exec = |register: Register| [Register::EXEC, Register::EXEC_HI].contains(&register);
    let writes_fixed =
        inst.defs.iter().any(|def| matches!(*def, Operand::Fixed(it, _) if !is_exec(it)));
    writes_fixed
        || match inst.op {
            Op::Real(Opcode::s_getpc_b64 | Opcode::exp) | Op::Copy => false,
            Op::Real(Opcode::s_setreg_b32 | Opcode::s_setreg_imm32_b32 | Opcode::s_getreg_b32) => {
                true
            }
            Op::Real(opcode) => {
                opcode.info().effect && !touches_memory(inst) && !opcode.moves_relative()
            }
            Op::Pseudo(Pseudo::Wait { .. }) => !touches_memory(inst),
            Op::Pseudo(pseudo) => pseudo == Pseudo::SpillBase,
        }
}

fn reads_exec(function: &Function, inst: &Inst) -> bool {
    match inst.unit() {
        Some(Unit::Scalar | Unit::ScalarMemory) => {
            inst.sources.iter().any(|it| matches!(it, Operand::Fixed(..)))
        }
        Some(_) => true,
        None => inst.defined().any(|def| function.temps[def].bank == Bank::Vgpr),
    }
}
