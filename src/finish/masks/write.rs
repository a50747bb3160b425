//! Writes the blocks of the wave's graph.

use std::mem::take;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::Variable;
use super::digits::{Digits, Masks, take_lanes};
use super::edges::{EdgeWriter, Merge, condition, narrow, truth};
use super::known::Known;
use super::route::{Edge, Gate, Lanes, Route, Stop, parts_lanes};
use super::shape::Shape;
use crate::abi::{Bank, Convention};
use crate::finish::exec::{EXEC, NO_LANES, compute, move_mask};
use crate::finish::wave;
use crate::flat::{Memory, Regions};
use crate::graph::LoopId;
use crate::index::BlockId;
use crate::isa::{Modifiers, Opcode, Unit};
use crate::machine::{Exit, Function, Inst, Operand, Origin, Phi};

/// The export target that takes no data.
const NULL_TARGET: u8 = 9;

/// With more blocks awaited at once, a mask for each would not fit in the SGPRs.
const MOST_OWN_MASKS: usize = 48;

/// The wave's blocks that stand for one of the lanes'.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The body itself, if the gate does not branch and nothing passes it by.
    gate: BlockId,
    body: BlockId,
    /// For the sides of a uniform branch whose lanes wait.
    edges: [Option<BlockId>; 2],
}

/// The variables that the edges into a gate assign to.
#[derive(Default)]
struct Inbox {
    lanes: Masks,
    /// One for each of the block's phis that is scalar.
    phis: Vec<Option<(Operand, Merge)>>,
}

struct Writer<'a> {
    function: Function,
    shape: &'a Shape,
    route: &'a Route,
    known: &'a Known,
    places: Vec<Place>,
    closes: Vec<BlockId>,
    finishes: [Option<BlockId>; 2],
    inboxes: Vec<Inbox>,
    blocks: Vec<wave::Block>,
    /// For each of a block's wave predecessors, the phi input that it brings, unless a gate does.
    arrivals: Vec<SmallVec<[Option<usize>; 2]>>,
}

pub(super) fn write(
    function: Function,
    shape: &Shape,
    route: &Route,
    known: &Known,
    variables: &mut Vec<Variable>,
) -> wave::Function {
    let ids = (0..function.blocks.len()).map(BlockId::new);
    let (places, closes, inboxes, blocks, arrivals) = Default::default();
    let mut writer = Writer {
        function,
        shape,
        route,
        known,
        places,
        closes,
        finishes: [None; 2],
        inboxes,
        blocks,
        arrivals,
    };
    writer.closes.resize(shape.loops.count(), BlockId(0));
    let mut digits = (route.most_awaited > MOST_OWN_MASKS).then(|| {
        let gates: Vec<_> = ids.clone().filter_map(|block| writer.collection(block)).collect();
        Digits::new(&gates, &mut writer.function, variables)
    });
    for block in ids.clone() {
        writer.place(block);
        writer.add_inbox(block, variables, digits.as_mut());
    }
    for block in ids.clone() {
        writer.gate(block);
        writer.body(block);
    }
    shape.loops.ids().for_each(|id| writer.close(id));
    ids.for_each(|block| writer.phis(block));
    let Function { interface, temps, inputs, span, .. } = writer.function;
    wave::Function { interface, temps, inputs, blocks: writer.blocks, span }
}

impl Writer<'_> {
    fn add_block(&mut self, loop_depth: u32, exit_origin: Origin) -> BlockId {
        self.blocks.push(wave::Block { loop_depth, exit_origin, ..Default::default() });
        self.arrivals.push(SmallVec::new());
        BlockId::new(self.blocks.len() - 1)
    }

    fn place(&mut self, block: BlockId) {
        let (here, data) = (&self.route.blocks[block], &self.function.blocks[block]);
        let (depth, origin) = (self.shape.loops.depth(block), data.exit_origin);
        let is_uniform_branch = matches!(data.exit, Exit::Branch { divergent: false, .. });
        let targets = data.exit.successors();
        let gate = self.add_block(depth, origin);
        let is_apart =
            here.gate.as_ref().is_some_and(|gate| gate.skip.is_some() || !here.direct.is_empty());
        let body = if is_apart { self.add_block(depth, origin) } else { gate };
        let edges = [0, 1].map(|side| {
            (is_uniform_branch && here.waits[side])
                .then(|| self.add_block(depth.min(self.shape.loops.depth(targets[side])), origin))
        });
        self.places.push(Place { gate, body, edges });
        if let Some(id) = self.shape.loops.innermost(block)
            && self.shape.latches[id] == block
            && self.route.loops[id].after.is_some()
        {
            self.closes[id] = self.add_block(depth, origin);
        }
    }

    fn add_inbox(
        &mut self,
        block: BlockId,
        variables: &mut Vec<Variable>,
        digits: Option<&mut Digits>,
    ) {
        let mut inbox = Inbox::default();
        if let Some(gate) = &self.route.blocks[block].gate {
            let header = self.shape.loops.innermost(block).map(|id| self.shape.loops[id].header);
            let scope =
                self.places[header.unwrap_or_default()].body.0 + 1..self.places[block].gate.0 + 1;
            let mut declare = |function: &mut Function, dwords, initial| {
                let name = Operand::Temps(function.new_temps(Bank::Sgpr, dwords));
                variables.push(Variable { name: name.clone(), initial, scope: scope.clone() });
                name
            };
            if self.collection(block).is_some() {
                inbox.lanes = match digits {
                    Some(digits) => digits.next_gate(),
                    None => smallvec![declare(&mut self.function, 2, NO_LANES)],
                };
            }
            for index in 0..self.function.blocks[block].phis.len() {
                let phi = &self.function.blocks[block].phis[index];
                let (merge, dwords) = (self.merge(block, gate, phi), phi.def.len());
                inbox
                    .phis
                    .push(merge.map(|it| (declare(&mut self.function, dwords, it.initial()), it)));
            }
        }
        self.inboxes.push(inbox);
    }

    /// The blocks in which a mask may hold lanes for the gate of `block`, if one ever does.
    fn collection(&self, block: BlockId) -> Option<Range<u32>> {
        let edges = self.route.blocks[block].gate.as_ref()?.edges.iter();
        let first = edges.filter(|&&edge| self.is_collected(edge)).map(|edge| edge.from).min()?;
        Some(self.shape.lift(first, block).0..block.0 + 1)
    }

    fn is_collected(&self, edge: Edge) -> bool {
        self.route.collects(&self.function.blocks[edge.from].exit, edge)
    }

    fn input<'p>(&self, phi: &'p Phi, edge: Edge) -> &'p Operand {
        &phi.inputs[self.shape.edge_indices[edge.from][edge.side]]
    }

    fn merge(&self, block: BlockId, gate: &Gate, phi: &Phi) -> Option<Merge> {
        if !phi.is_lane_mask {
            return (self.function.temps[phi.def[0]].bank != Bank::Vgpr).then_some(Merge::Uniform);
        }
        let mut defined = gate.edges.iter().filter(|&&edge| *self.input(phi, edge) != Operand::Off);
        if defined.next().is_none_or(|edge| self.shape.lift(edge.from, block) == edge.from)
            && defined.next().is_none()
        {
            return Some(Merge::Uniform);
        }
        let exit = |edge: Edge| &self.function.blocks[edge.from].exit;
        let truth = |&edge: &Edge| truth(self.input(phi, edge), exit(edge), edge.side);
        let first = *gate.edges.iter().min_by_key(|edge| edge.from)?;
        let count = |wanted| gate.edges.iter().filter(|&edge| truth(edge) == Some(wanted)).count();
        let input = self.input(phi, first);
        let comes_first = parts_lanes(exit(first))
            && self.route.covers(self.shape, first.from, block)
            && gate.edges.iter().all(|edge| self.shape.dominators.dominates(first.from, edge.from));
        Some(match truth(&first) {
            None if comes_first && *input != Operand::Off => Merge::Over(first, input.clone()),
            Some(truth) if comes_first => Merge::From(truth),
            _ => Merge::From(count(true) > count(false)),
        })
    }

    fn gate(&mut self, block: BlockId) {
        let Some(gate) = &self.route.blocks[block].gate else { return };
        let Place { gate: id, body, .. } = self.places[block];
        let origin = self.function.blocks[gate.edges[0].from].exit_origin;
        let (masks, head) = (&self.inboxes[block].lanes, &mut self.blocks[id].head);
        let collected = take_lanes(masks, &mut self.function, head, origin);
        let saved = |block: BlockId| self.known.saved[block].as_ref();
        let inst = match (gate.lanes, &collected) {
            (Lanes::Restored(from), _) => match self.known.quad_source(from) {
                Some(live) => Some(compute(Opcode::s_wqm_b64, &EXEC, [live], origin)),
                None => saved(from).map(|saved| move_mask(&EXEC, saved, origin)),
            },
            (Lanes::Narrowed(edge), _) => self.narrow_exec(edge, &EXEC),
            (Lanes::Chosen(edge), _) => {
                saved(edge.from).and_then(|saved| self.narrow_exec(edge, saved))
            }
            (Lanes::Collected, Some(lanes)) => Some(move_mask(&EXEC, lanes, origin)),
            (_, lanes) => {
                lanes.as_ref().map(|lanes| compute(Opcode::s_or_b64, &EXEC, [&EXEC, lanes], origin))
            }
        };
        append(&mut self.blocks[id].head, inst);
        if let Some(skip) = gate.skip {
            let inst = Inst::new(Opcode::s_cbranch_execz, [], [], origin);
            let taken = self.link(id, skip, None);
            self.blocks[id].exit = wave::Exit::Branch {
                inst: Box::new(inst),
                taken,
                otherwise: self.link(id, Stop::Body(block), None),
            };
        } else if id != body {
            self.blocks[id].exit = wave::Exit::Jump(self.link(id, Stop::Body(block), None));
        }
    }

    /// Leaves in exec those of `lanes`, the ones at the edge's start, that take it.
    fn narrow_exec(&self, edge: Edge, lanes: &Operand) -> Option<Inst> {
        let from = &self.function.blocks[edge.from];
        let (mask, holds) = condition(&from.exit, edge.side)?;
        // After a save, the `and` becomes part of it.
        let is_saved_here = *lanes == EXEC && self.known.saves[edge.from].is_some();
        Some(match holds && self.known.is_within(mask, edge.from) && !is_saved_here {
            true => move_mask(&EXEC, mask, from.exit_origin),
            false => narrow(&EXEC, lanes, (mask, holds), from.exit_origin),
        })
    }

    fn body(&mut self, block: BlockId) {
        let Place { body: id, edges, .. } = self.places[block];
        let data = &mut self.function.blocks[block];
        let (mut insts, origin, targets) =
            (take(&mut data.insts), data.exit_origin, data.exit.successors());
        self.blocks[id].lane_predecessors =
            data.predecessors.iter().map(|&from| self.places[from].body).collect();
        if block == BlockId(0) {
            self.blocks[id].head = insts.drain(..prologue_length(&insts)).collect();
        }
        let comparison = self.deciding_comparison(block, &insts).map(|index| insts.remove(index));
        append(&mut self.blocks[id].tail, comparison);
        self.blocks[id].insts = insts;
        for (side, &target) in
            targets.iter().enumerate().filter(|&(side, _)| self.route.blocks[block].waits[side])
        {
            let insts = self.edge(Edge { from: block, side }, target);
            append(&mut self.blocks[edges[side].unwrap_or(id)].tail, insts);
        }
        let save = self.known.saves[block].iter().map(|mask| move_mask(mask, &EXEC, origin));
        append(&mut self.blocks[id].tail, save);
        if let Some(side) = targets.iter().position(|&target| target <= block) {
            let inst = self.narrow_exec(Edge { from: block, side }, &EXEC);
            append(&mut self.blocks[id].tail, inst);
        }
        self.blocks[id].exit = self.exit(block);
    }

    /// The comparison that should follow the copies for phis, so that it can become a `v_cmpx`.
    fn deciding_comparison(&self, block: BlockId, insts: &[Inst]) -> Option<usize> {
        let exit = &self.function.blocks[block].exit;
        let (mask, _) = condition(exit, 0)?;
        let needs_copies = exit.successors().iter().enumerate().any(|(side, &next)| {
            let mut inputs = self.function.blocks[next]
                .phis
                .iter()
                .map(|phi| self.input(phi, Edge { from: block, side }));
            inputs.any(|input| *input != Operand::Off && !self.function.is_in(Bank::Vgpr, input))
        });
        let mentions_mask = |inst: &Inst| {
            inst.defined().chain(inst.used()).any(|temp| mask.temps().any(|it| it == temp))
        };
        let index = insts
            .iter()
            .rposition(|inst| inst.writes_exec() || mentions_mask(inst))
            .filter(|_| needs_copies)?;
        (insts[index].defs.first() == Some(mask) && insts[index].info()?.cmpx.is_some())
            .then_some(index)
    }

    fn edge(&mut self, edge: Edge, target: BlockId) -> Vec<Inst> {
        let inbox = &self.inboxes[target];
        let is_collected = self.is_collected(edge);
        let phis = self.function.blocks[target].phis.iter().zip(&inbox.phis);
        let merges: Vec<_> = phis
            .filter_map(|(phi, it)| Some((it.as_ref()?, self.input(phi, edge).clone())))
            .collect();
        let mut writer = EdgeWriter::new(&mut self.function, self.known, edge);
        for ((variable, merge), input) in merges {
            writer.merge(variable, merge, &input);
        }
        for mask in inbox.lanes.iter().filter(|_| is_collected) {
            writer.add_lanes_to(mask);
        }
        writer.insts
    }

    fn exit(&mut self, block: BlockId) -> wave::Exit {
        match &self.function.blocks[block].exit {
            Exit::Return(results) => wave::Exit::Return(results.clone()),
            Exit::Branch { condition, divergent: false, .. } => {
                let inst = self.test(block, condition.clone());
                wave::Exit::Branch {
                    inst: Box::new(inst),
                    taken: self.way(block, 0),
                    otherwise: self.way(block, 1),
                }
            }
            _ => wave::Exit::Jump(self.way(block, 0)),
        }
    }

    /// The branch that is taken if a uniform condition holds.
    fn test(&mut self, block: BlockId, condition: Operand) -> Inst {
        let origin = self.function.blocks[block].exit_origin;
        let branch = |opcode, condition| Inst::new(opcode, [], [condition], origin);
        if self.function.is_in(Bank::Scc, &condition) {
            return branch(Opcode::s_cbranch_scc1, condition);
        }
        let is_mask = self.function.is_in(Bank::Sgpr, &condition);
        if is_mask && self.known.is_within(&condition, block) {
            return branch(Opcode::s_cbranch_vccnz, condition);
        }
        let flag = Operand::temp(self.function.new_temp(Bank::Scc));
        let holds = Operand::Const(matches!(condition, Operand::Const(1..)).into());
        self.blocks[self.places[block].body].tail.push(match is_mask {
            true => Inst::new(
                Opcode::s_and_b64,
                [Operand::Off, flag.clone()],
                [EXEC, condition],
                origin,
            ),
            false => compute(Opcode::s_cmp_lg_u32, &flag, [&holds, &Operand::Const(0)], origin),
        });
        branch(Opcode::s_cbranch_scc1, flag)
    }

    /// Links the wave's way from one side of a block, and gives its first step.
    fn way(&mut self, block: BlockId, side: usize) -> BlockId {
        let Place { body, edges, .. } = self.places[block];
        let stop =
            self.route.blocks[block].ways[side].expect("the route has a way from every side");
        let input = matches!(stop, Stop::Body(_)).then_some(self.shape.edge_indices[block][side]);
        let Some(edge) = edges[side] else { return self.link(body, stop, input) };
        self.blocks[edge].exit = wave::Exit::Jump(self.link(edge, stop, input));
        self.blocks[edge].wave_predecessors.push(body);
        edge
    }

    fn link(&mut self, from: BlockId, stop: Stop, input: Option<usize>) -> BlockId {
        let to = match stop {
            Stop::Body(block) => self.places[block].body,
            Stop::Gate(block) => self.places[block].gate,
            Stop::Close(id) => self.closes[id],
            Stop::Finish { has_exported } => {
                self.finish(has_exported, self.blocks[from].exit_origin)
            }
        };
        self.blocks[to].wave_predecessors.push(from);
        self.arrivals[to].push(input);
        to
    }

    fn close(&mut self, id: LoopId) {
        let Some(after) = self.route.loops[id].after else { return };
        let (close, header, latch) =
            (self.closes[id], self.shape.loops[id].header, self.shape.latches[id]);
        if !self.route.blocks[latch].ways.contains(&Some(Stop::Close(id))) {
            self.blocks[close].exit = wave::Exit::Jump(self.link(close, after, None));
            return;
        }
        let input =
            self.function.blocks[header].predecessors.iter().position(|&from| from == latch);
        // Only the lanes that go round need the header's phis, so their copies can follow a `v_cmpx`.
        if let Some(input) = input.filter(|_| parts_lanes(&self.function.blocks[latch].exit)) {
            self.blocks[self.places[header].body].lane_predecessors[input] = close;
            self.blocks[close].lane_predecessors.push(self.places[latch].body);
        }
        let inst = Inst::new(Opcode::s_cbranch_execnz, [], [], self.blocks[close].exit_origin);
        let (taken, otherwise) =
            (self.link(close, Stop::Body(header), input), self.link(close, after, None));
        self.blocks[close].exit = wave::Exit::Branch { inst: Box::new(inst), taken, otherwise };
    }

    /// The hardware waits for a pixel shader's last export, even if no pixel is left.
    fn finish(&mut self, has_exported: bool, origin: Origin) -> BlockId {
        if let Some(block) = self.finishes[usize::from(has_exported)] {
            return block;
        }
        let block = self.add_block(0, origin);
        let memory = Memory { writes: Regions::all(), ordered: true, ..Memory::default() };
        if self.function.interface.convention == Convention::Pixel && !has_exported {
            let modifiers = Modifiers {
                export_target: NULL_TARGET,
                done: true,
                valid_mask: true,
                ..Modifiers::default()
            };
            let export = Inst::new(Opcode::exp, [], [const { Operand::Off }; 4], origin);
            self.blocks[block].insts.push(Inst { modifiers: modifiers.into(), memory, ..export });
        }
        self.blocks[block]
            .tail
            .push(Inst { memory, ..Inst::new(Opcode::s_endpgm, [], [], origin) });
        *self.finishes[usize::from(has_exported)].insert(block)
    }

    fn phis(&mut self, block: BlockId) {
        let body = self.places[block].body;
        let mut phis = take(&mut self.function.blocks[block].phis);
        for (index, phi) in phis.iter_mut().enumerate() {
            if self.function.temps[phi.def[0]].bank != Bank::Vgpr {
                let variable =
                    self.inboxes[block].phis.get(index).and_then(|it| Some(&it.as_ref()?.0));
                let input =
                    |arrival: &Option<usize>| arrival.map(|input| &phi.inputs[input]).or(variable);
                phi.inputs = self.arrivals[body].iter().filter_map(input).cloned().collect();
                phi.is_lane_mask = false;
            }
        }
        self.blocks[body].phis = phis;
    }
}

/// Heads and tails are many and short, so they get no room to spare.
fn append(insts: &mut Vec<Inst>, more: impl IntoIterator<Item = Inst>) {
    let more = more.into_iter();
    insts.reserve_exact(more.size_hint().0);
    insts.extend(more);
}

/// How many scalar instructions at the start of a function decide the lanes that it starts with.
fn prologue_length(insts: &[Inst]) -> usize {
    let is_scalar = |inst: &&Inst| inst.unit() == Some(Unit::Scalar);
    let scalar = insts.iter().take_while(is_scalar).count();
    insts[..scalar].iter().rposition(Inst::writes_exec).map_or(0, |last| last + 1)
}
