//! Waves, calls and control flow. Lanes that part meet again as early as they can.

use std::collections::BTreeMap;
use std::mem::take;

use smallvec::{SmallVec, smallvec};

use super::cell::Cell;
use super::column::{Column, Columns, all_uniform};
use super::plan::{self, Plan, Reach};
use super::{Run, Stop};
use crate::abi::Convention;
use crate::index::BlockId;
use crate::ir::{
    Flags, Function, FunctionId, Instruction, InstructionId, Intrinsic, Operation,
    ParameterAttributes, ParameterFlags, TypeId, Value,
};
use crate::sim::world::lanes::{self, LANES};

const CALL_DEPTH: usize = 64;

/// A block, and the lanes that go to it.
pub(super) type Edge = (BlockId, u64);

/// A value, and the lanes for which it has been computed.
#[derive(Clone, Default)]
struct Slot {
    columns: Columns,
    lanes: u64,
}

pub(super) struct Frame<'a> {
    function: &'a Function,
    pub plan: &'a Plan,
    parameters: Vec<Columns>,
    values: Vec<Slot>,
    /// The lanes that wait for each turn.
    waiting: BTreeMap<u32, Edge>,
    /// The block that each lane ran last.
    previous: [BlockId; LANES],
    block: BlockId,
    next: InstructionId,
    /// The lanes in the block; none between two blocks.
    pub mask: u64,
    result: Slot,
    /// The number of the wave's allocas before the call.
    allocas: usize,
}

#[derive(Default)]
pub(super) struct Wave<'a> {
    pub index: usize,
    /// The lanes whose effects count.
    pub live: u64,
    /// The live lanes and their helpers.
    pub running: u64,
    /// Helpers that met an undefined branch or kill: they may be anywhere, or gone.
    pub lost: u64,
    /// The lanes that the launch made live.
    pub launched: u64,
    /// The barriers that it has passed.
    pub epoch: u32,
    /// The start and size of each of its allocas.
    pub allocas: Vec<(u32, u32)>,
    frames: Vec<Frame<'a>>,
}

impl Wave<'_> {
    pub fn item(&self, lane: usize) -> usize {
        self.index * LANES + lane
    }

    /// Replaces the lanes of a wave that has not branched yet.
    pub fn restart(&mut self, exec: u64) {
        (self.live, self.running, self.launched) = (exec, exec, exec);
        self.frames.iter_mut().for_each(|frame| frame.mask = exec);
    }
}

/// An instruction or a constant expression, with its operands.
pub(super) struct At<'a> {
    pub operation: Operation,
    pub flags: Flags,
    pub ty: TypeId,
    pub operands: SmallVec<[Columns; 3]>,
    pub operand_types: SmallVec<[TypeId; 4]>,
    /// The lanes that run it.
    pub mask: u64,
    pub reach: Reach,
    pub source: Option<(&'a Function, InstructionId)>,
}

impl At<'_> {
    /// An operand that is a scalar.
    pub fn scalar(&self, index: usize) -> &Column {
        &self.operands[index][0]
    }

    pub fn immediate(&self, index: usize) -> u128 {
        self.scalar(index).get(0).bits
    }
}

impl<'a> Run<'a, '_> {
    pub(super) fn group(&mut self) -> Result<(), Stop> {
        let mut waves = Vec::new();
        for (index, &live) in self.launch.exec.iter().enumerate() {
            let function = self.interpreter.function();
            let has_helpers =
                function.convention == Convention::Pixel && plan::needs_helpers(function);
            let running = if has_helpers { lanes::whole_quads(live) } else { live };
            self.wave = Wave { index, live, running, launched: live, ..Wave::default() };
            let mut arguments = self.arguments()?;
            self.record_arguments(&mut arguments);
            self.enter(self.interpreter.function, arguments, running)?;
            waves.push(take(&mut self.wave));
        }
        while waves.iter().any(|wave| !wave.frames.is_empty()) {
            for wave in &mut waves {
                std::mem::swap(&mut self.wave, wave);
                self.until_barrier()?;
                self.observed.live[self.wave.index] = self.wave.live;
                std::mem::swap(&mut self.wave, wave);
            }
        }
        Ok(())
    }

    fn arguments(&mut self) -> Result<Vec<Columns>, Stop> {
        if self.interpreter.interface.kernel.is_some() {
            return self.kernel_arguments();
        }
        let first = self.wave.item(0);
        let column = |items: &Vec<u128>| {
            let lanes = &items[first..first + LANES];
            let is_uniform = lanes.iter().all(|&value| value == lanes[0]);
            Column::build(!0, is_uniform, |lane| Cell::exact(lanes[lane]))
        };
        Ok(self
            .launch
            .arguments
            .iter()
            .map(|scalars| scalars.iter().map(column).collect())
            .collect())
    }

    fn enter(
        &mut self,
        id: FunctionId,
        mut parameters: Vec<Columns>,
        mask: u64,
    ) -> Result<(), Stop> {
        let function = &self.module.functions[id];
        if function.is_declaration() || function.refusal.is_some() {
            return Err(Stop::Unsupported("a call of a function that it cannot run"));
        } else if self.wave.frames.len() == CALL_DEPTH {
            return Err(Stop::StepLimit);
        }
        let allocas = self.wave.allocas.len();
        for (parameter, columns) in function.parameters.iter().zip(&mut parameters) {
            self.check_attributes(&parameter.attributes, parameter.ty, mask, columns)?;
            if let (Some(ty), false) = (parameter.attributes.by_value, self.wave.frames.is_empty())
            {
                columns[0] = self.copy_argument(parameter, ty, mask, &columns[0])?;
            }
        }
        self.wave.frames.push(Frame {
            function,
            plan: self.interpreter.plan(id),
            parameters,
            values: vec![Slot::default(); function.instructions.len()],
            waiting: BTreeMap::from([(0, (BlockId(0), mask))]),
            previous: [BlockId(0); LANES],
            block: BlockId(0),
            next: InstructionId(0),
            mask: 0,
            result: Slot::default(),
            allocas,
        });
        Ok(())
    }

    /// Makes poison of what the attributes of a parameter or a result rule out.
    fn check_attributes(
        &self,
        attributes: &ParameterAttributes,
        ty: TypeId,
        mask: u64,
        columns: &mut Columns,
    ) -> Result<(), Stop> {
        let bits = |id| self.module.constants.bits(id);
        let range = attributes.range.and_then(|(low, high)| bits(low).zip(bits(high)));
        self.restrict(ty, mask, columns, range.as_slice(), attributes.excluded_classes);
        let is_poison = |column: &Column| column.of_any(mask & self.wave.live).is_poison();
        if attributes.flags.contains(ParameterFlags::NOUNDEF)
            && mask & self.wave.live != 0
            && columns.iter().any(is_poison)
        {
            return Err(Stop::Undefined("a `noundef` value is poison"));
        }
        Ok(())
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        self.wave.frames.last_mut().expect("a running wave has a frame")
    }

    pub(super) fn running_frame(&self) -> &Frame<'a> {
        self.wave.frames.last().expect("a running wave has a frame")
    }

    fn until_barrier(&mut self) -> Result<(), Stop> {
        while let Some(frame) = self.wave.frames.last_mut() {
            frame.mask &= self.wave.running;
            if frame.mask != 0 {
                if self.step()? {
                    break;
                }
            } else if let Some((_, (block, mask))) = frame.waiting.pop_first() {
                self.begin_block(block, mask & self.wave.running)?;
            } else {
                self.leave()?;
            }
        }
        Ok(())
    }

    fn begin_block(&mut self, block: BlockId, mask: u64) -> Result<(), Stop> {
        if self.wave.frames.len() == 1 {
            self.observed.blocks[block] |= mask & self.wave.live != 0;
        }
        let function = self.frame().function;
        let mut ids = function.blocks[block].instructions();
        let phis: Vec<_> = ids.by_ref().take(function.phi_count(block)).collect();
        if mask != 0 {
            self.count_steps(phis.len() as u64)?;
            let values = phis.iter().map(|&id| self.phi(&function.instructions[id], mask));
            for (columns, &id) in values.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&phis) {
                self.define(id, mask, columns);
            }
        }
        let frame = self.frame();
        (frame.block, frame.mask, frame.next) = (block, mask, ids.next().unwrap_or_default());
        Ok(())
    }

    fn phi(&mut self, phi: &'a Instruction, mut mask: u64) -> Result<Columns, Stop> {
        let (function, all) = (self.frame().function, mask);
        let mut result = Slot::default();
        for (block, value) in function.incoming(phi) {
            let previous = &self.frame().previous;
            let came = lanes::among(mask, |lane| previous[lane] == block);
            if came != 0 {
                let columns = self.value(value)?;
                result = self.updated(result, came, columns);
                mask &= !came;
            }
        }
        Ok(self.with_fast_math(phi.flags, phi.ty, all, result.columns))
    }

    pub(super) fn value(&mut self, value: Value) -> Result<Columns, Stop> {
        match value {
            Value::Parameter(index) => Ok(self.frame().parameters[index as usize].clone()),
            Value::Instruction(id) => Ok(self.frame().values[id].columns.clone()),
            Value::Constant(id) => self.constant(id),
        }
    }

    fn define(&mut self, id: InstructionId, mask: u64, columns: Columns) {
        #[cfg(test)]
        if self.wave.frames.len() == 1 {
            let differs = |column: &Column| {
                let mut known = lanes::active(mask).filter_map(|lane| column.get(lane).known());
                known.next().is_some_and(|first| known.any(|other| other != first))
            };
            self.observed.divergent[id] |= columns.iter().any(differs);
        }
        let frame = self.frame();
        let old =
            if frame.plan.escapes[id] { take(&mut frame.values[id]) } else { Slot::default() };
        self.frame().values[id] = self.updated(old, mask, columns);
    }

    /// The fast-math flags that hold for an instruction of the running function.
    pub(super) fn flags_of(&self, instruction: &Instruction) -> Flags {
        let of_function = self.wave.frames.last().map(|frame| frame.plan.flags);
        instruction.flags | self.interpreter.granted | of_function.unwrap_or_default()
    }

    /// Runs one instruction, and says whether it was a barrier.
    fn step(&mut self) -> Result<bool, Stop> {
        self.count_steps(1)?;
        let frame = self.frame();
        let (function, id, mask) = (frame.function, frame.next, frame.mask);
        let (instruction, reach) = (&function.instructions[id], frame.plan.reach[id]);
        frame.next.0 += 1;
        let values = function.operands(instruction);
        let at = At {
            operation: instruction.operation,
            flags: self.flags_of(instruction),
            ty: instruction.ty,
            operands: values.iter().map(|&value| self.value(value)).collect::<Result<_, _>>()?,
            operand_types: values.iter().map(|&one| self.module.type_of(function, one)).collect(),
            mask: match reach {
                _ if !self.may_run_in_any_lane(instruction.operation) => mask,
                Reach::Wave => !0,
                Reach::Quads => lanes::whole_quads(mask),
                _ => mask,
            },
            reach,
            source: Some((function, id)),
        };
        match instruction.operation {
            Operation::Call(callee) => self.enter(callee, at.operands.into_vec(), mask)?,
            operation if operation.is_terminator() => self.terminate(instruction, at)?,
            _ => {
                let first_event = self.tape.events.len();
                let mut columns =
                    self.execute(&at, mask).inspect_err(|_| self.record_failure(&at))?;
                self.restrict(
                    at.ty,
                    at.mask,
                    &mut columns,
                    &self.module.ranges(function, instruction),
                    0,
                );
                self.record_rest(&at, first_event, &mut columns);
                self.define(id, at.mask, columns);
            }
        }
        Ok(instruction.operation == Operation::Intrinsic(Intrinsic::Barrier))
    }

    fn terminate(&mut self, instruction: &Instruction, mut at: At) -> Result<(), Stop> {
        let frame = self.frame();
        let (from, targets) = (frame.block, frame.function.blocks_of(instruction));
        frame.mask = 0;
        if at.operation == Operation::Return {
            let earlier = take(&mut frame.result);
            if self.wave.frames.len() == 1 {
                self.record_effects(&at);
            }
            let columns = at.operands.pop().unwrap_or_default();
            self.frame().result = self.updated(earlier, at.mask, columns);
            return Ok(());
        }
        let edges = self.edges(&at, targets).inspect_err(|_| self.record_failure(&at))?;
        if at.operation != Operation::Jump {
            self.record_decisions(&at, (self.wave.frames.len() == 1).then_some(from), &edges);
        }
        let frame = self.frame();
        lanes::active(at.mask).for_each(|lane| frame.previous[lane] = from);
        for (to, mask) in edges {
            frame.waiting.entry(frame.plan.turn(from, to)).or_insert((to, 0)).1 |= mask;
        }
        Ok(())
    }

    /// Where a terminator sends its lanes.
    fn edges(&mut self, at: &At, targets: &[BlockId]) -> Result<SmallVec<[Edge; 2]>, Stop> {
        if all_uniform(at.operands.iter().flatten())
            && let Ok(index) = successor(at, 0)
        {
            return Ok(smallvec![(targets[index], at.mask)]);
        }
        let mut edges: SmallVec<[Edge; 2]> = SmallVec::new();
        for lane in lanes::active(at.mask) {
            match successor(at, lane) {
                Ok(index) => match edges.iter_mut().find(|edge| edge.0 == targets[index]) {
                    Some(edge) => edge.1 |= 1 << lane,
                    None => edges.push((targets[index], 1 << lane)),
                },
                Err(stop) if lanes::is_active(self.wave.live, lane) => return Err(stop),
                Err(_) => {
                    self.wave.running &= !(1 << lane);
                    self.wave.lost |= 1 << lane;
                }
            }
        }
        Ok(edges)
    }

    /// Gives a slot new columns in the lanes of `mask`, and keeps the others.
    fn updated(&mut self, slot: Slot, mask: u64, mut columns: Columns) -> Slot {
        if slot.lanes & !mask != 0 {
            let pairs = columns.iter().zip(&slot.columns);
            columns = pairs.map(|(new, old)| self.merge(mask, new, old)).collect();
        }
        Slot { columns, lanes: slot.lanes | mask }
    }

    /// Ends the call whose lanes have all returned or died.
    fn leave(&mut self) -> Result<(), Stop> {
        let Some(Frame { function, mut result, allocas, .. }) = self.wave.frames.pop() else {
            return Ok(());
        };
        self.wave.allocas.truncate(allocas);
        let (attributes, lanes) = (&function.result_attributes, result.lanes);
        self.check_attributes(attributes, function.result, lanes, &mut result.columns)?;
        if let Some(caller) = self.wave.frames.last() {
            self.define(InstructionId(caller.next.0 - 1), lanes, result.columns);
            return Ok(());
        }
        self.observed.returned[self.wave.index] = lanes & self.wave.live;
        for (items, column) in self.observed.results.iter_mut().zip(&result.columns) {
            for lane in lanes::active(lanes & self.wave.live) {
                items[self.wave.item(lane)] = column.get(lane);
            }
        }
        Ok(())
    }
}

/// Which of a terminator's blocks a lane goes to.
fn successor(at: &At, lane: usize) -> Result<usize, Stop> {
    let open = Stop::Undefined("a branch depends on a value that is undefined or left open");
    match at.operation {
        Operation::Jump => Ok(0),
        Operation::Branch => Ok(usize::from(at.scalar(0).get(lane).known().ok_or(open)? == 0)),
        Operation::Switch => {
            let cells = |index: usize| at.operands[index].iter().map(|column| column.get(lane));
            if cells(0).any(|cell| cell.open != 0) {
                return Err(open);
            }
            Ok((1..at.operands.len()).find(|&case| cells(case).eq(cells(0))).unwrap_or(0))
        }
        _ => Err(Stop::Undefined("it reaches `unreachable`")),
    }
}
