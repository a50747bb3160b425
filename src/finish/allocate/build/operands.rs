//! The nodes of an instruction's operands: its temps where they will do, and ports otherwise.

use smallvec::SmallVec;

use super::Builder;
use crate::finish::allocate::constraints;
use crate::finish::allocate::problem::{Class, Group, Move, Node, Rank, Source};
use crate::finish::allocate::range::State;
use crate::flat::Pseudo;
use crate::isa::{Kind, Register, Unit};
use crate::machine::{Dword, Inst, Op, Operand, Temp};

impl<'a> Builder<'a, '_> {
    pub(super) fn inst(&mut self, inst: &'a Inst) {
        self.step(Some(inst), &inst.origin);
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

    pub(super) fn group(
        &mut self,
        count: usize,
        mut member: impl FnMut(&mut Self, usize) -> Node,
    ) -> Group {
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
            self.take_from(temp, port, Rank::Convention);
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

    /// Ranks the moves to one tuple that come from other tuples.
    fn rank_runs(&mut self, first_move: usize) {
        let moves = &mut self.problem.moves[first_move..];
        let run = |it: &Move| match it.from {
            Source::Node(from) if it.rank != Rank::Constant => self.memberships[from.index()]
                .map(|(tuple, at)| (tuple, it.to.0.wrapping_sub(at.into()))),
            _ => None,
        };
        let runs: SmallVec<[_; 8]> = moves.iter().map(run).collect();
        for (it, run) in
            moves.iter_mut().zip(&runs).filter(|(_, run)| run.is_some() && runs.len() > 1)
        {
            it.rank = match runs.iter().filter(|&other| other == run).count() {
                1 => Rank::LoneLane,
                length => Rank::Run(length as u8),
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

    pub(super) fn line_up(&mut self, group: Group, class: Class) -> Group {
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
                    builder.take_from(temp, port, Rank::Ordinary);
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
}

fn alignment(class: Class, count: usize) -> u8 {
    match (class, count) {
        (Class::Sgpr, 2) => 2,
        (Class::Sgpr, 3..) => 4,
        _ => 1,
    }
}
