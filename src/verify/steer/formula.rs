//! One value of one lane as a function of a run's inputs, and a search for inputs that change it.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::inverse::Operator;
use super::{Target, Wish};
use crate::semantics::{Bits, Domain, Machine};
use crate::sim::interpret::tape::{Event, Input, Kind, Origin, Source, Tape};
use crate::sim::world::lanes::{self, LANES};
use crate::verify::recipe::Patch;

/// What lies beyond this many values counts as constant.
const MOST_VALUES: usize = 6_000;
/// The lane's latest decisions, which should stay as they are.
const KEPT_DECISIONS: usize = 48;
/// How many inputs may be changed for one wish.
const MOST_PATCHES: usize = 10;
/// The ways back to an input that are tried for each.
const DESCENTS: usize = 24;
/// An instruction of the interpreter takes about as long as a visit to this many nodes.
const NODES_PER_STEP: u64 = 24;

/// An event's value in one lane.
type Key = (Origin, usize);

enum Role {
    Constant,
    Input(Input),
    Computed(Operator),
}

struct Node {
    role: Role,
    operands: SmallVec<[usize; 3]>,
    value: Bits,
    /// The fewest operations between it and an input.
    distance: Option<u32>,
    /// A change would alter the lane's path, or a value that the formula takes as constant.
    should_stay: bool,
}

/// A new value for one input.
struct Proposal {
    patch: Patch,
    /// The node that it sets right, if more than one must be.
    milestone: Option<(usize, Bits)>,
}

/// Its nodes come after their operands.
pub(super) struct Formula {
    machine: Machine,
    nodes: Vec<Node>,
    numbers: FxHashMap<Key, usize>,
    root: usize,
    /// The root depends on none but this many first nodes.
    cone: usize,
    visits: u64,
}

impl Formula {
    /// None if the wish's value is not on the tape.
    pub fn of(tape: &Tape, wish: &Wish, lane: usize, machine: Machine) -> Option<Self> {
        let mut formula = Self::new(machine);
        formula.root = formula.add_values(tape, &[(wish.value?, lane)])[0];
        formula.nodes[formula.root].distance?;
        formula.cone = formula.nodes.len();
        let earlier = wish.way(tape, lane).unique_by(|it| it.edge);
        let kept = earlier.filter_map(|it| Some((it.condition?, lane)));
        for node in formula.add_values(tape, &kept.take(KEPT_DECISIONS).collect_vec()) {
            formula.nodes[node].should_stay = node != formula.root;
        }
        Some(formula)
    }

    /// The values on which a run was undefined.
    pub fn of_suspects(tape: &Tape, machine: Machine) -> Self {
        let mut formula = Self::new(machine);
        formula.add_values(tape, &tape.suspects);
        formula
    }

    fn new(machine: Machine) -> Self {
        Self {
            machine,
            nodes: Vec::new(),
            numbers: FxHashMap::default(),
            root: 0,
            cone: 0,
            visits: 0,
        }
    }

    /// The inputs with their values, those that the run read last first.
    pub fn inputs(&self) -> impl Iterator<Item = (Input, Bits)> {
        self.nodes.iter().rev().filter_map(|node| match node.role {
            Role::Input(input) => Some((input, node.value)),
            _ => None,
        })
    }

    /// What it has cost so far, counted as instructions of the interpreter.
    pub fn work(&self) -> u64 {
        self.visits / NODES_PER_STEP
    }

    /// Adds values with what they are made from, the nearest first while there is room.
    fn add_values(&mut self, tape: &Tape, values: &[Key]) -> Vec<usize> {
        let mut found = FxHashSet::default();
        let mut is_new = |key: &Key| !self.numbers.contains_key(key) && found.insert(*key);
        let mut needed = values.iter().copied().filter(&mut is_new).collect_vec();
        let mut visited = 0;
        while visited < needed.len() && needed.len() < MOST_VALUES {
            needed.extend(ingredients(tape, needed[visited]).filter(&mut is_new));
            visited += 1;
        }
        needed.sort_unstable();
        self.visits += 8 * needed.len() as u64;
        for key in needed {
            let number = self.add_event(tape, key);
            self.numbers.insert(key, number);
        }
        values.iter().map(|key| self.numbers[key]).collect()
    }

    fn add_event(&mut self, tape: &Tape, (origin, lane): Key) -> usize {
        let event = &tape[origin];
        let cell = event.value.get(lane);
        let value = Bits::new(event.width, cell.bits);
        let operands =
            event.operands.iter().enumerate().filter(|&(at, _)| is_read(event, at, lane));
        let mut operands: SmallVec<[usize; 3]> = operands
            .map(|(_, (column, width))| {
                let known =
                    column.origin.and_then(|origin| self.numbers.get(&(origin, lane)).copied());
                let known = known.filter(|&node| self.nodes[node].value.width() == *width);
                let value = Bits::new(*width, column.get(lane).bits);
                known.unwrap_or_else(|| self.add(Role::Constant, SmallVec::new(), value))
            })
            .collect();
        if matches!(event.kind, Kind::Load(_) | Kind::Opaque) {
            operands.drain(..).for_each(|node| self.nodes[node].should_stay = true);
        }
        let role = match (&event.kind, source(event, lane)) {
            (Kind::Merge(_), _) => return operands[0],
            _ if cell.is_poison() => Role::Constant,
            (&Kind::Argument { index, scalar }, _) => {
                Role::Input(Input::Argument { index, scalar, item: event.wave * LANES + lane })
            }
            (&Kind::Attribute(which), _) => Role::Input(Input::Attribute(which)),
            (&Kind::Step(step, _), _) => Role::Computed(Operator::Step(step)),
            (Kind::Select(_), _) => Role::Computed(Operator::Select),
            (Kind::Pack(shifts), _) => Role::Computed(Operator::Pack(shifts.clone(), event.width)),
            (_, Some(Source::Input(input))) => Role::Input(input),
            (_, Some(Source::Stored { origin, lane, first_bit })) => {
                operands.extend(self.numbers.get(&(origin, lane)).copied());
                let shifts = operands.iter().map(|_| -first_bit.cast_signed()).collect();
                Role::Computed(Operator::Pack(shifts, event.width))
            }
            _ => Role::Constant,
        };
        self.add(role, operands, value)
    }

    fn add(&mut self, role: Role, operands: SmallVec<[usize; 3]>, value: Bits) -> usize {
        let nearest = operands.iter().filter_map(|&node| self.nodes[node].distance).min();
        let distance = match role {
            Role::Constant => None,
            Role::Input(_) => Some(0),
            Role::Computed(_) => nearest.map(|distance| distance + 1),
        };
        self.nodes.push(Node { role, operands, value, distance, should_stay: false });
        self.nodes.len() - 1
    }

    /// The changes of inputs that make the wish come true, if they are found.
    pub fn solve(&mut self, target: Target, random: &mut Rng) -> Option<Vec<Patch>> {
        let (before, mut patches) = (self.nodes[self.root].value, Vec::new());
        while patches.len() < MOST_PATCHES {
            let (Proposal { patch, milestone }, values) =
                self.best_proposal(target, before, random)?;
            patches.push(patch);
            if target.is_met(before, values[self.root]) {
                return Some(patches);
            }
            self.nodes.iter_mut().zip(values).for_each(|(node, value)| node.value = value);
            self.nodes[milestone?.0].should_stay = true;
        }
        None
    }

    /// Of the proposals that make progress, one that disturbs least, with the values that it gives.
    fn best_proposal(
        &mut self,
        target: Target,
        before: Bits,
        random: &mut Rng,
    ) -> Option<(Proposal, Vec<Bits>)> {
        let mut best: Option<(usize, Proposal, Vec<Bits>)> = None;
        for _ in 0..DESCENTS {
            let wanted = target.example(before, random);
            let Some(proposal) = self.descend(wanted, random) else { continue };
            let mut values = Vec::with_capacity(self.nodes.len());
            self.evaluate(proposal.patch, self.cone, &mut values);
            let is_done = target.is_met(before, values[self.root]);
            if !is_done && proposal.milestone.is_none_or(|(node, bits)| values[node] != bits) {
                continue;
            }
            self.evaluate(proposal.patch, self.nodes.len(), &mut values);
            let pairs = self.nodes.iter().zip(&values);
            let disturbed =
                pairs.filter(|&(node, &now)| node.should_stay && node.value != now).count();
            if disturbed == 0 {
                return Some((proposal, values));
            } else if best.as_ref().is_none_or(|best| disturbed < best.0) {
                best = Some((disturbed, proposal, values));
            }
        }
        best.map(|(_, proposal, values)| (proposal, values))
    }

    /// Passes a wanted value from the root down to an input, mostly by the shortest way.
    fn descend(&self, mut wanted: Bits, random: &mut Rng) -> Option<Proposal> {
        let (mut node, mut milestone) = (&self.nodes[self.root], None);
        loop {
            let operator = match &node.role {
                Role::Constant => return None,
                &Role::Input(input) => {
                    return Some(Proposal {
                        patch: Patch { input, value: wanted.value() },
                        milestone,
                    });
                }
                Role::Computed(operator) => operator,
            };
            let mut ways: SmallVec<[_; 4]> = node.operands.iter().copied().enumerate().collect();
            ways.retain(|way| self.nodes[way.1].distance.is_some());
            random.shuffle(&mut ways);
            if random.u8(..3) != 0 {
                ways.sort_by_key(|way| self.nodes[way.1].distance);
            }
            let (operand, value, suffices) = ways.into_iter().find_map(|(position, operand)| {
                let (value, suffices) = self.invert(node, operator, position, wanted, random)?;
                Some((operand, value, suffices))
            })?;
            if !suffices && operator.joins_parts() {
                milestone = Some((operand, value));
            }
            (node, wanted) = (&self.nodes[operand], value);
        }
    }

    /// A new value for one operand, and whether that alone gives the wanted result.
    fn invert(
        &self,
        node: &Node,
        operator: &Operator,
        position: usize,
        wanted: Bits,
        random: &mut Rng,
    ) -> Option<(Bits, bool)> {
        let operand = node.operands[position];
        let with = |guess: Bits| -> SmallVec<[Bits; 3]> {
            let value =
                |&other: &usize| if other == operand { guess } else { self.nodes[other].value };
            node.operands.iter().map(value).collect()
        };
        let present = self.nodes[operand].value;
        let mut guesses = operator.guesses(&with(present), position, wanted, random);
        guesses.retain(|guess| *guess != present);
        if random.u8(..3) == 0 {
            random.shuffle(&mut guesses);
        }
        let result = |guess: Bits| operator.apply(&with(guess), self.machine);
        let rank =
            |&guess: &Bits| (result(guess) != Some(wanted), result(guess) == Some(node.value));
        guesses.into_iter().min_by_key(rank).map(|guess| (guess, result(guess) == Some(wanted)))
    }

    /// Extends the values that a patch gives to `count` nodes. What has no meaning keeps its value.
    fn evaluate(&mut self, Patch { input, value }: Patch, count: usize, values: &mut Vec<Bits>) {
        self.visits += (count - values.len()) as u64;
        for node in &self.nodes[values.len()..count] {
            let has_changed = |&operand: &usize| values[operand] != self.nodes[operand].value;
            let new = match &node.role {
                Role::Input(own) if *own == input => Some(Bits::new(node.value.width(), value)),
                Role::Computed(operator) if node.operands.iter().any(has_changed) => {
                    let operands: SmallVec<[_; 3]> =
                        node.operands.iter().map(|&it| values[it]).collect();
                    self.visits += 4;
                    operator.apply(&operands, self.machine)
                }
                _ => None,
            };
            values.push(new.unwrap_or(node.value));
        }
    }
}

/// The values that one is made from.
fn ingredients(tape: &Tape, (origin, lane): Key) -> impl Iterator<Item = Key> {
    let event = &tape[origin];
    let operands =
        event.operands.iter().enumerate().filter(move |&(at, _)| is_read(event, at, lane));
    let stored = match source(event, lane) {
        Some(Source::Stored { origin, lane, .. }) => Some((origin, lane)),
        _ => None,
    };
    operands.filter_map(move |(_, (column, _))| Some((column.origin?, lane))).chain(stored)
}

/// Whether a lane's value depends on the operand in this position.
fn is_read(event: &Event, position: usize, lane: usize) -> bool {
    match event.kind {
        Kind::Merge(first) => lanes::is_active(first, lane) == (position == 0),
        _ => true,
    }
}

/// Where a lane's loaded value came from. One lane's read may stand for all.
fn source(event: &Event, lane: usize) -> Option<Source> {
    let Kind::Load(sources) = &event.kind else { return None };
    sources.iter().find(|it| it.0 == lane || event.value.is_uniform()).map(|it| it.1)
}
