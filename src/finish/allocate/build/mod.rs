//! States the allocation problem of a scheduled function.

mod operands;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::problem::{
    BlockStates, Class, Move, Node, NodeData, Problem, Rank, STATES_PER_STEP, Source, Step,
};
use super::range::{LiveRange, Segment, State, Value};
use super::shadows;
use super::spill::Spills;
use crate::abi::Bank;
use crate::finish::liveness::Liveness;
use crate::finish::schedule::Schedule;
use crate::finish::wave::{Exit, Function};
use crate::index::BlockId;
use crate::machine::{Dword, Inst, Operand, Origin, Temp};

/// Constants are numbered as values from here on; other values are named by a node.
const FIRST_CONSTANT: Value = 1 << 31;

/// The tuple that the inputs in VGPRs count as members of.
const INPUT_TUPLE: u32 = u32::MAX;

pub fn build<'a>(
    function: &'a Function,
    liveness: &Liveness,
    schedule: &Schedule,
    spills: &Spills,
) -> Problem<'a> {
    let mut builder = Builder::new(function, liveness, schedule, spills);
    for block in (0..function.blocks.len()).map(BlockId::new) {
        builder.block(block);
    }
    builder.add_runs();
    let mut problem = builder.problem;
    problem.shadows = shadows::find(&problem, function.interface.target);
    problem
}

struct Builder<'a, 'b> {
    function: &'a Function,
    liveness: &'b Liveness,
    schedule: &'b Schedule,
    spills: &'b Spills,
    problem: Problem<'a>,
    block: BlockId,
    /// The first state of the current step.
    now: State,
    lanes_since: State,
    /// How often the current block runs, roughly.
    frequency: u32,
    /// Exec may hold lanes that are on another path, so any VGPR written must be a whole-wave one.
    is_widened: bool,
    has_whole_wave: bool,
    /// By temp: the state in which it is first there.
    births: Vec<State>,
    /// By temp: the tuple that it is defined in, and its position there.
    memberships: Vec<Option<(u32, u8)>>,
    /// By a phi's def.
    phi_ports: Vec<Node>,
    constants: FxHashMap<u32, Value>,
    /// Spilled inputs that wait in their registers for scratch memory.
    unsaved_inputs: Vec<(Temp, Node)>,
}

/// Besides its instructions, a block has a step for each bank's phis, one for each bank's inputs
/// to the phis of successors, and one for its exit.
const EXTRA_STEPS: usize = 5;

impl<'a, 'b> Builder<'a, 'b> {
    fn new(
        function: &'a Function,
        liveness: &'b Liveness,
        schedule: &'b Schedule,
        spills: &'b Spills,
    ) -> Self {
        let mut problem = Problem::default();
        for block in &function.blocks {
            let steps = block.head.len() + block.insts.len() + block.tail.len() + EXTRA_STEPS;
            let (start, end) = (problem.states, problem.states + steps as State * STATES_PER_STEP);
            let before = BlockId::new(problem.blocks.len().saturating_sub(1));
            let predecessors = [false, true].map(|by_lane| {
                block
                    .predecessors(by_lane)
                    .iter()
                    .copied()
                    .minmax()
                    .into_option()
                    .map_or([before; 2], Into::into)
            });
            problem.blocks.push(BlockStates { start, end, predecessors });
            problem.states = end;
        }
        let (count, steps) = (function.temps.len(), (problem.states / STATES_PER_STEP) as usize);
        problem.steps.reserve(steps);
        problem.operands.reserve(4 * steps);
        problem.members.reserve(5 * steps);
        problem.nodes.reserve(2 * count);
        problem.ranges.reserve(2 * count);
        let mut builder = Self {
            function,
            liveness,
            schedule,
            spills,
            problem,
            lanes_since: 0,
            block: BlockId(0),
            now: 0,
            frequency: 1,
            is_widened: false,
            has_whole_wave: function.temps.iter().any(|temp| temp.whole_wave),
            births: vec![0; count],
            memberships: vec![None; count],
            phi_ports: vec![Node::default(); count],
            constants: FxHashMap::default(),
            unsaved_inputs: Vec::new(),
        };
        for temp in (0..count).map(Temp::new) {
            let node = builder.node(builder.home_class(temp));
            builder.problem.nodes[node].is_read = false;
        }
        for phi in function.blocks.iter().flat_map(|block| &block.phis) {
            let ports = builder.group(phi.def.len(), |builder, position| {
                let def = phi.def[position];
                let port = builder.node(builder.home_class(def));
                builder.phi_ports[def] = port;
                builder.problem.phi_ports.push((port, Node(def.0)));
                port
            });
            if builder.are_in_sgprs(&phi.def) {
                builder.line_up(ports, Class::Sgpr);
            }
        }
        builder
    }

    fn register_class(&self, temp: Temp) -> Class {
        let data = self.function.temps[temp];
        match data.bank {
            Bank::Sgpr => Class::Sgpr,
            Bank::Vgpr if data.follows_lanes() => Class::Vgpr,
            Bank::Vgpr => Class::WholeWave,
            Bank::Scc => Class::Nowhere,
        }
    }

    fn home_class(&self, temp: Temp) -> Class {
        match self.register_class(temp) {
            Class::Sgpr if self.spills.contains(temp) => Class::LaneSlot,
            Class::Vgpr if self.spills.contains(temp) => Class::ScratchSlot,
            class => class,
        }
    }

    fn are_in_sgprs(&self, temps: &[Temp]) -> bool {
        temps.iter().all(|&temp| temp != Temp::UNDEF && self.home_class(temp) == Class::Sgpr)
    }

    fn node(&mut self, class: Class) -> Node {
        let node = Node::new(self.problem.nodes.len());
        let data = NodeData { class, value: node.0, constant: None, fits_m0: true, is_read: true };
        self.problem.nodes.push(data);
        self.problem.ranges.push(LiveRange::default());
        node
    }

    fn occupy(&mut self, node: Node, start: State, end: State) {
        let value = self.problem.nodes[node].value;
        self.problem.ranges[node].insert(Segment { start, end, value });
    }

    fn define(&mut self, temp: Temp, state: State) {
        self.births[temp] = state;
        self.occupy(Node(temp.0), state, state + 1);
    }

    /// Keeps `temp` live in this block until just before `end`.
    fn keep(&mut self, temp: Temp, end: State) {
        self.occupy(
            Node(temp.0),
            self.births[temp].max(self.problem.blocks[self.block].start),
            end,
        );
    }

    fn step(&mut self, inst: Option<&'a Inst>, origin: &'a Origin) {
        self.now = self.problem.steps.len() as State * STATES_PER_STEP;
        let first_operand = self.problem.operands.len() as u32;
        let (block, lanes_since) = (self.block, self.lanes_since);
        self.problem.steps.push(Step { block, inst, origin, first_operand, lanes_since });
    }

    /// Adds a move, and gives `to` the source's value. Returns whether there is a source.
    fn copy(&mut self, state: State, to: Node, from: Dword) -> bool {
        let (from, value, constant) = match from {
            Dword::Undefined => return false,
            Dword::Constant(bits) => {
                let next = FIRST_CONSTANT + self.constants.len() as Value;
                (Source::Constant(bits), *self.constants.entry(bits).or_insert(next), Some(bits))
            }
            Dword::Temp(temp) => {
                self.keep(temp, state);
                let data = self.problem.nodes[temp.index()];
                (Source::Node(Node(temp.0)), data.value, data.constant)
            }
        };
        let data = &mut self.problem.nodes[to];
        // Inactive lanes differ between a whole-wave copy and its source.
        if data.class != Class::WholeWave {
            (data.value, data.constant) = (value, constant);
        }
        let value = data.value;
        let rank = if constant.is_some() { Rank::Constant } else { Rank::Ordinary };
        self.problem.moves.push(Move { state, to, from, value, frequency: self.frequency, rank });
        true
    }

    /// Defines `temp` by a move from `port`, after the current step.
    fn take_from(&mut self, temp: Temp, port: Node, rank: Rank) {
        let (state, to, from) = (self.now + 2, Node(temp.0), Source::Node(port));
        self.problem.moves.push(Move {
            state,
            to,
            from,
            value: temp.0,
            frequency: self.frequency,
            rank,
        });
        self.define(temp, state);
    }

    fn block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        (self.block, self.frequency) = (id, super::frequency(block.loop_depth));
        self.phis(false);
        if id == BlockId(0) {
            self.inputs();
        }
        block.head.iter().for_each(|inst| self.inst(inst));
        self.phis(true);
        let has_whole_wave = self.has_whole_wave;
        let inst = |&index: &u32| &block.insts[index as usize];
        for run in self
            .schedule
            .order(id)
            .split_inclusive(|index| has_whole_wave && inst(index).writes_exec())
        {
            let mut defs = run.iter().map(inst).flat_map(Inst::defined);
            self.is_widened = has_whole_wave && defs.any(|def| self.function.temps[def].whole_wave);
            for inst in run.iter().map(inst) {
                self.inst(inst);
                if inst.writes_exec() {
                    self.lanes_since = self.now + STATES_PER_STEP;
                }
            }
        }
        self.is_widened = false;
        self.phi_inputs(true);
        block.tail.iter().for_each(|inst| self.inst(inst));
        self.phi_inputs(false);
        match &block.exit {
            Exit::Branch { inst, .. } => self.inst(inst),
            Exit::Return(results) => self.results(results),
            Exit::Jump(_) | Exit::End => self.step(None, &block.exit_origin),
        }
    }

    /// A VGPR input stays where it is if the entry block changes exec: lanes may be off until then.
    fn inputs(&mut self) {
        let entry = &self.function.blocks[0];
        let must_stay =
            self.has_whole_wave || entry.head.iter().chain(&entry.insts).any(Inst::writes_exec);
        for &(temp, register) in &self.function.inputs {
            let class = self.home_class(temp);
            if class == Class::Vgpr && must_stay {
                self.define(temp, 0);
                self.memberships[temp] = Some((INPUT_TUPLE, register.number() as u8));
                self.problem.pins.push((Node(temp.0), register));
                continue;
            }
            let port = self.node(self.register_class(temp));
            self.problem.nodes[port].value = temp.0;
            self.problem.pins.push((port, register));
            if class == Class::ScratchSlot {
                self.unsaved_inputs.push((temp, port));
            } else {
                self.occupy(port, 0, 2);
                self.take_from(temp, port, Rank::Convention);
            }
        }
    }

    fn results(&mut self, results: &[Operand]) {
        self.step(None, &self.function.blocks[self.block].exit_origin);
        let first_move = self.problem.moves.len();
        for (result, &register) in results.iter().zip(&self.function.interface.results) {
            let port = self.node(if register.is_vgpr() { Class::Vgpr } else { Class::Sgpr });
            if self.copy(self.now, port, result.dword(0)) {
                self.occupy(port, self.now, self.now + STATES_PER_STEP);
                self.problem.pins.push((port, register));
            }
        }
        self.problem.moves[first_move..]
            .iter_mut()
            .for_each(|it| it.rank = it.rank.min(Rank::Convention));
    }

    fn phis(&mut self, by_lane: bool) {
        let (function, block) = (self.function, &self.function.blocks[self.block]);
        self.step(None, block.insts.first().map_or(&block.exit_origin, |inst| &inst.origin));
        let defs = block.phis.iter().flat_map(|phi| phi.def.iter());
        for &def in defs.filter(|&&def| function.temps[def].follows_lanes() == by_lane) {
            let port = self.phi_ports[def];
            self.problem.nodes[port].value = def.0;
            self.occupy(port, self.problem.blocks[self.block].start, self.now + 2);
            self.take_from(def, port, Rank::Ordinary);
        }
    }

    fn phi_inputs(&mut self, by_lane: bool) {
        self.step(None, &self.function.blocks[self.block].exit_origin);
        let end = self.problem.blocks[self.block].end;
        for input in self.liveness.phi_inputs(self.block) {
            if self.function.temps[input.def].follows_lanes() == by_lane {
                let port = self.phi_ports[input.def];
                if self.copy(self.now, port, input.source) {
                    self.occupy(port, self.now, end);
                }
                self.problem.nodes[port].constant = None;
            }
        }
    }

    /// Adds where each temp lives across the boundaries of blocks.
    fn add_runs(&mut self) {
        for temp in (0..self.function.temps.len()).map(Temp::new) {
            let runs = self.liveness.runs(temp);
            if runs.is_empty() {
                continue;
            }
            let value = self.problem.nodes[temp.index()].value;
            let segments = runs.iter().map(|run| {
                let start = self.problem.blocks[run.first.block()].start.max(self.births[temp]);
                let end = match run.last.is_end() {
                    true => self.problem.blocks[run.last.block()].end,
                    false => self.problem.blocks[run.last.block()].start + 1,
                };
                Segment { start, end, value }
            });
            self.problem.ranges[temp.index()].absorb(segments.collect());
        }
    }
}
