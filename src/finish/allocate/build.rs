//! States the allocation problem of a scheduled function.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::problem::{
    BlockStates, Class, Group, Move, Node, NodeData, Problem, STATES_PER_STEP, Source, Step,
};
use super::range::{LiveRange, Segment, State, Value};
use super::spill::Spills;
use super::{constraints, shadows};
use crate::abi::Bank;
use crate::finish::liveness::Liveness;
use crate::finish::schedule::Schedule;
use crate::finish::wave::{Exit, Function};
use crate::flat::Pseudo;
use crate::index::BlockId;
use crate::isa::{Kind, Register, Unit};
use crate::machine::{Dword, Inst, Op, Operand, Origin, Temp};

/// Constants are numbered as values from here on; other values are named by a node.
const FIRST_CONSTANT: Value = 1 << 31;

/// Writing a constant afresh is no worse than copying it.
const CONSTANT_RANK: u8 = 0;
/// One move on entry can serve many uses, and is out of the way of hazards.
const INPUT_RANK: u8 = 1;
const LONE_LANE_RANK: u8 = 2;
const ORDINARY_RANK: u8 = 3;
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
    phi_ports: FxHashMap<Temp, Node>,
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
            phi_ports: FxHashMap::default(),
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
                builder.phi_ports.insert(def, port);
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

    fn step(&mut self, inst: Option<&'a Inst>, origin: Origin) {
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
        let rank = if constant.is_some() { CONSTANT_RANK } else { ORDINARY_RANK };
        self.problem.moves.push(Move { state, to, from, value, frequency: self.frequency, rank });
        true
    }

    /// Defines `temp` by a move from `port`, after the current step.
    fn take_from(&mut self, temp: Temp, port: Node, rank: u8) {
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
            Exit::Jump(_) | Exit::End => self.step(None, block.exit_origin),
        }
    }

    /// A VGPR input is never copied on entry, when helper lanes may still be off.
    fn inputs(&mut self) {
        for &(temp, register) in &self.function.inputs {
            if self.home_class(temp) == Class::Vgpr {
                self.define(temp, 0);
                self.memberships[temp] = Some((INPUT_TUPLE, register.number() as u8));
                self.problem.pins.push((Node(temp.0), register));
                continue;
            }
            let port = self.node(self.register_class(temp));
            self.problem.nodes[port].value = temp.0;
            self.problem.pins.push((port, register));
            if register.is_vgpr() {
                self.unsaved_inputs.push((temp, port));
            } else {
                self.occupy(port, 0, 2);
                self.take_from(temp, port, INPUT_RANK);
            }
        }
    }

    fn results(&mut self, results: &[Operand]) {
        self.step(None, self.function.blocks[self.block].exit_origin);
        for (result, &register) in results.iter().zip(&self.function.interface.results) {
            let port = self.node(if register.is_vgpr() { Class::Vgpr } else { Class::Sgpr });
            if self.copy(self.now, port, result.dword(0)) {
                self.occupy(port, self.now, self.now + STATES_PER_STEP);
                self.problem.pins.push((port, register));
            }
        }
    }

    fn phis(&mut self, by_lane: bool) {
        let (function, block) = (self.function, &self.function.blocks[self.block]);
        self.step(None, block.insts.first().map_or(block.exit_origin, |inst| inst.origin));
        let defs = block.phis.iter().flat_map(|phi| &phi.def);
        for &def in defs.filter(|&&def| function.temps[def].follows_lanes() == by_lane) {
            let port = self.phi_ports[&def];
            self.problem.nodes[port].value = def.0;
            self.occupy(port, self.problem.blocks[self.block].start, self.now + 2);
            self.take_from(def, port, ORDINARY_RANK);
        }
    }

    fn phi_inputs(&mut self, by_lane: bool) {
        self.step(None, self.function.blocks[self.block].exit_origin);
        let end = self.problem.blocks[self.block].end;
        for input in self.liveness.phi_inputs(self.block) {
            if self.function.temps[input.def].follows_lanes() == by_lane {
                let port = self.phi_ports[&input.def];
                if self.copy(self.now, port, input.source) {
                    self.occupy(port, self.now, end);
                }
                self.problem.nodes[port].constant = None;
            }
        }
    }

    fn inst(&mut self, inst: &'a Inst) {
        self.step(Some(inst), inst.origin);
        if inst.op == Op::Copy {
            return self.copies(inst);
        }
        let needs_vcc = constraints::needs_vcc(inst, self.function.interface.target);
        let (first, tied) = (self.problem.operands.len(), inst.tied_source());
        for (index, source) in inst.sources.iter().enumerate() {
            let kind = inst.source_kind(index);
            let pin = constraints::register_for(kind, needs_vcc)
                .or(constraints::lane_select(inst, index));
            // Two places for one value would both count on the constant bus.
            let twin = (0..index).find(|&other| {
                inst.sources[other] == *source
                    && Some(other) != tied
                    && inst.source_kind(other) == kind
            });
            let group = match twin {
                _ if Some(index) == tied => self.tied_ports(inst, source),
                Some(twin) => self.problem.operands[first + twin],
                None => self.source(source, kind, pin),
            };
            self.add_operand(group, kind, pin);
        }
        for index in 0..inst.defs.len() {
            let kind = inst.def_kind(index);
            let pin = constraints::register_for(kind, needs_vcc);
            let group = self.def(inst, index, pin.is_some());
            self.add_operand(group, kind, pin);
        }
        let problem = &mut self.problem;
        let nodes = |index: usize| {
            let group = problem.operands[first + index];
            problem.members[group.start as usize..][..group.count as usize].iter().copied()
        };
        if let Some(tied) = tied {
            problem.ties.extend(nodes(tied).zip(nodes(inst.sources.len())));
        } else if constraints::can_accumulate(inst) {
            problem.hints.extend(nodes(3).zip(nodes(2)));
        } else if inst.op == Op::Pseudo(Pseudo::SpillBase) {
            self.spill_base(first);
        }
    }

    fn add_operand(&mut self, group: Group, kind: Option<Kind>, pin: Option<Register>) {
        match (self.problem.members(group).first(), pin) {
            (Some(&node), Some(register)) => self.problem.pins.push((node, register)),
            (Some(&node), None) if kind == Some(Kind::Mask) => {
                self.problem.wants_vcc.push((node, self.frequency));
            }
            _ => {}
        }
        self.problem.operands.push(group);
    }

    fn group(&mut self, count: usize, mut member: impl FnMut(&mut Self, usize) -> Node) -> Group {
        let start = self.problem.members.len() as u32;
        for position in 0..count {
            let node = member(self, position);
            self.problem.members.push(node);
        }
        Group { start, count: count as u32 }
    }

    fn copies(&mut self, inst: &Inst) {
        for (def, source) in inst.copied() {
            let node = Node(def.0);
            let bank = |temp: Temp| self.function.temps[temp].bank;
            let changes_bank = matches!(source, Dword::Temp(source) if bank(source) != bank(def));
            self.copy(self.now + 1, node, source);
            let data = &mut self.problem.nodes[node];
            match (data.constant, self.problem.moves.last_mut()) {
                (Some(_), _) if self.spills.contains(def) => data.class = Class::Nowhere,
                // A lane that has left a loop keeps the copy, while the SGPR goes on changing.
                (None, Some(it)) if changes_bank => (data.value, it.value) = (def.0, def.0),
                _ => {}
            }
            self.define(def, self.now + 1);
        }
        for def in &inst.defs {
            if let Operand::Temps(temps) = def
                && temps.len() > 1
                && self.are_in_sgprs(temps)
            {
                let tuple = self.problem.tuples.len() as u32;
                let nodes = self.group(temps.len(), |builder, position| {
                    builder.memberships[temps[position]] = Some((tuple, position as u8));
                    Node(temps[position].0)
                });
                self.line_up(nodes, Class::Sgpr);
            }
        }
    }

    fn spill_base(&mut self, first_operand: usize) {
        self.problem.scratch_from = Some(self.now + 2);
        for (temp, port) in std::mem::take(&mut self.unsaved_inputs) {
            self.occupy(port, 0, self.now + 2);
            self.take_from(temp, port, INPUT_RANK);
        }
        if self.spills.uses_scratch {
            let groups = self.problem.operands[first_operand..].iter();
            let nodes: Vec<Node> =
                groups.flat_map(|&it| self.problem.members(it)).copied().collect();
            nodes.into_iter().for_each(|node| self.occupy(node, self.now, self.problem.states));
        }
    }

    fn source(&mut self, source: &Operand, kind: Option<Kind>, pin: Option<Register>) -> Group {
        let class = self.operand_class(source, kind);
        match (source, pin) {
            _ if class == Class::Nowhere => Group::default(),
            (Operand::Temps(temps), None) if self.is_in_place(temps, class) => {
                self.group(temps.len(), |builder, position| {
                    let temp = temps[position];
                    builder.keep(temp, builder.now + 1);
                    builder.problem.nodes[temp.index()].is_read = true;
                    Node(temp.0)
                })
            }
            (Operand::Temps(temps), _) if self.is_widened && class == Class::Vgpr => {
                self.source_ports(source, temps.len(), Class::WholeWave)
            }
            (Operand::Temps(temps), _) => self.source_ports(source, temps.len(), class),
            (Operand::Const(_), Some(Register::M0)) => self.source_ports(source, 1, class),
            (Operand::Const(_), Some(_)) => self.source_ports(source, 2, class),
            _ => Group::default(),
        }
    }

    fn operand_class(&self, operand: &Operand, kind: Option<Kind>) -> Class {
        match (operand.temps().next().map(|temp| self.register_class(temp)), kind) {
            (Some(Class::Sgpr), Some(Kind::Vgpr)) | (None, Some(Kind::Vgpr | Kind::Any)) => {
                Class::Vgpr
            }
            (Some(class), _) => class,
            (None, _) => Class::Sgpr,
        }
    }

    /// Whether the temps are a single one or an aligned part of one definition, in registers.
    fn is_in_place(&self, temps: &[Temp], class: Class) -> bool {
        let fits =
            |temp: Temp| temp != Temp::UNDEF && self.problem.nodes[temp.index()].class == class;
        if temps.len() == 1 || !temps.iter().all(|&temp| fits(temp)) {
            return temps.len() == 1 && fits(temps[0]);
        }
        self.memberships[temps[0]].is_some_and(|(tuple, start)| {
            start % alignment(class, temps.len()) == 0
                && temps
                    .iter()
                    .zip(start..=u8::MAX)
                    .all(|(&temp, at)| self.memberships[temp] == Some((tuple, at)))
        })
    }

    fn source_ports(&mut self, source: &Operand, count: usize, class: Class) -> Group {
        let first_move = self.problem.moves.len();
        let ports = self.group(count, |builder, position| {
            let port = builder.node(class);
            // Even a wholly undefined operand has to name a register.
            let is_blank = position == 0 && source.temps().next().is_none();
            if builder.copy(builder.now, port, source.dword(position)) || is_blank {
                builder.occupy(port, builder.now, builder.now + 1);
            }
            port
        });
        self.rank_runs(first_move);
        self.line_up(ports, class)
    }

    /// Ranks the moves to one tuple. Joining it to another tuple or to an input ties down all its
    /// lanes, which is done first if that removes several moves, and last if only one.
    fn rank_runs(&mut self, first_move: usize) {
        let moves = &mut self.problem.moves[first_move..];
        let run = |it: &Move| match it.from {
            Source::Node(from) if it.rank != CONSTANT_RANK => self.memberships[from.index()]
                .map(|(tuple, at)| (tuple, it.to.0.wrapping_sub(at.into()))),
            _ => None,
        };
        let runs: SmallVec<[_; 8]> = moves.iter().map(run).collect();
        for (it, run) in
            moves.iter_mut().zip(&runs).filter(|(_, run)| run.is_some() && runs.len() > 1)
        {
            it.rank = match runs.iter().filter(|&other| other == run).count() {
                1 => LONE_LANE_RANK,
                length => ORDINARY_RANK + length as u8,
            };
        }
    }

    fn tied_ports(&mut self, inst: &Inst, source: &Operand) -> Group {
        if matches!(source, Operand::Fixed(..) | Operand::Off) {
            return Group::default();
        }
        let class = self.operand_class(&inst.defs[0], inst.def_kind(0));
        self.source_ports(source, constraints::def_width(inst, 0), class)
    }

    fn line_up(&mut self, group: Group, class: Class) -> Group {
        if group.count > 1 {
            self.problem.tuples.push((group, alignment(class, group.count as usize)));
        }
        group
    }

    fn def(&mut self, inst: &Inst, index: usize, is_pinned: bool) -> Group {
        let def = &inst.defs[index];
        let class = self.operand_class(def, inst.def_kind(index));
        let count = if class == Class::Nowhere { 0 } else { constraints::def_width(inst, index) };
        let early = constraints::clobbers_early(inst, self.function.interface.target);
        let written = self.now + State::from(!early);
        let tuple = (count > 1).then_some(self.problem.tuples.len() as u32);
        let nodes = self.group(count, |builder, position| {
            let node = match def.dword(position) {
                Dword::Temp(temp) if !is_pinned && builder.home_class(temp) == class => {
                    builder.births[temp] = written;
                    builder.memberships[temp] = tuple.map(|tuple| (tuple, position as u8));
                    Node(temp.0)
                }
                Dword::Temp(temp) => {
                    let port = builder.node(class);
                    builder.problem.nodes[port].value = temp.0;
                    builder.take_from(temp, port, ORDINARY_RANK);
                    port
                }
                _ => builder.node(class),
            };
            builder.occupy(node, written, builder.now + 2);
            builder.problem.nodes[node].fits_m0 = inst.unit() == Some(Unit::Scalar);
            node
        });
        self.line_up(nodes, class)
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

fn alignment(class: Class, count: usize) -> u8 {
    match (class, count) {
        (Class::Sgpr, 2) => 2,
        (Class::Sgpr, 3..) => 4,
        _ => 1,
    }
}
