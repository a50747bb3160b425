//! Reads from a tape which edges a run took and which values reached its outputs.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Goal, Target, Wish};
use crate::index::BlockId;
use crate::ir::{
    ArithmeticIntrinsic, BinaryOperation, FloatIntrinsic, FloatType, Function, IntegerIntrinsic,
    Intrinsic, Module, Operation,
};
use crate::semantics::ir::Step;
use crate::sim::interpret::tape::{Decision, Event, Kind, Site, Source, Tape};
use crate::sim::interpret::{Column, Ending, Fields};
use crate::sim::world::lanes;

/// What a run did for the goals that were not met before it.
#[derive(Default)]
pub(super) struct Survey {
    pub attained: FxHashSet<Goal>,
    /// The goals that came in sight, each with the changes that might have attained it.
    pub missed: FxHashMap<Goal, Vec<Wish>>,
}

/// How a value bears on the outputs.
#[derive(Clone, Copy, Default)]
struct Bearing {
    /// Some output is made from it.
    is_used: bool,
    /// The lanes in which an output would change with it.
    lanes: u64,
}

impl Bearing {
    fn add(&mut self, lanes: u64) {
        *self = Self { is_used: true, lanes: self.lanes | lanes };
    }
}

/// The lanes in which an operand has a say in an event's value, and what silences it elsewhere.
struct Passage<'a> {
    lanes: u64,
    obstacle: Option<(&'a Column, Option<FloatType>)>,
}

impl Survey {
    /// A run that is idle compares nothing, so that none of its values shows.
    pub fn of(
        module: &Module,
        function: &Function,
        tape: &Tape,
        is_idle: bool,
        met: &FxHashSet<Goal>,
    ) -> Self {
        let mut survey = Self::default();
        for decision in &tape.decisions {
            survey.follow(module, function, decision, met);
        }
        survey.trace_back(tape, is_idle, met);
        survey.missed.retain(|goal, _| !survey.attained.contains(goal));
        survey
    }

    fn follow(
        &mut self,
        module: &Module,
        function: &Function,
        decision: &Decision,
        met: &FxHashSet<Goal>,
    ) {
        let Some((from, taken)) = decision.edge else { return };
        let terminator = &function.instructions[function.blocks[from].terminator()];
        for (index, &to) in function.blocks_of(terminator).iter().enumerate() {
            let goal = Goal::Edge(from, to);
            if met.contains(&goal) {
                continue;
            } else if to == taken {
                self.attained.insert(goal);
                continue;
            }
            let case = function.operands(terminator).get(index).filter(|_| index > 0);
            let case = case.and_then(|&value| module.constant_bits(value));
            let wish = reversal(decision);
            let target = case.map_or(wish.target, Target::Exactly);
            self.missed.entry(goal).or_default().push(Wish { target, ..wish });
        }
    }

    /// Goes from the outputs back to all that they were made from.
    fn trace_back(&mut self, tape: &Tape, is_idle: bool, met: &FxHashSet<Goal>) {
        let unmet = unmet_goals(tape, met);
        let mut bearings = vec![Bearing::default(); tape.events.len()];
        let conditions = tape.decisions.iter().filter_map(|it| Some((it.condition?, it.lanes)));
        for (origin, lanes) in tape.outputs().chain(conditions) {
            bearings[origin.index()].add(if is_idle { 0 } else { lanes });
        }
        for (time, event) in tape.events.iter().enumerate().rev() {
            let Bearing { is_used: true, lanes } = bearings[time] else { continue };
            let lanes = telling_lanes(event, lanes);
            let wish = |value: &Column, target| {
                (lanes != 0).then_some(Wish {
                    value: value.origin,
                    wave: event.wave,
                    lanes,
                    target,
                    time,
                })
            };
            for goal in goals(event).filter(|goal| !met.contains(goal)) {
                if let Some((value, target)) = shortfall(event, goal, lanes) {
                    self.missed.entry(goal).or_default().extend(wish(value, target));
                } else {
                    self.attained.insert(goal);
                }
            }
            for (position, (operand, _)) in event.operands.iter().enumerate() {
                let Some(origin) = operand.origin else { continue };
                let Passage { lanes, obstacle } = passage(event, position, lanes);
                bearings[origin.index()].add(lanes);
                if let (0, Some(goal)) = (lanes, unmet[origin.index()]) {
                    let wish =
                        obstacle.and_then(|(value, format)| wish(value, Target::Other(format)));
                    self.missed.entry(goal).or_default().extend(wish);
                }
            }
            if let Kind::Load(sources) = &event.kind {
                for &(reader, source) in sources {
                    if let Source::Stored { origin, lane, .. } = source {
                        bearings[origin.index()].add((lanes >> reader & 1) << lane);
                    }
                }
            }
        }
    }
}

/// For a run that did not end: the early decisions that might have left a loop, innermost first.
pub(super) fn loop_exits(tape: &Tape, skipped: usize) -> Vec<Wish> {
    let Some(last) = tape.decisions.last() else { return Vec::new() };
    let lane = 1 << lanes::first(last.lanes);
    let own = tape.decisions.iter().filter(|it| it.wave == last.wave && it.lanes & lane != 0);
    let by_block = own.into_group_map_by(|it| it.edge.map(|(from, _): (BlockId, _)| from));
    let repeated = by_block
        .into_values()
        .filter(|all| all.len() > 1 && all.iter().map(|it| it.edge).all_equal())
        .sorted_by_key(|all| (usize::MAX - all.len(), usize::MAX - all[0].time, all[0].edge));
    repeated.map(|all| Wish { lanes: lane, ..reversal(all[skipped % all.len()]) }).collect()
}

/// Reverses the latest decision that kept the run out of a block.
pub(super) fn way_on(function: &Function, run: &Ending) -> Option<Wish> {
    let misses_block =
        |(from, _)| function.successors(from).iter().any(|&to| !run.observed.blocks[to]);
    run.tape.decisions.iter().rfind(|it| it.edge.is_some_and(misses_block)).map(reversal)
}

fn reversal(&Decision { condition, wave, lanes, time, .. }: &Decision) -> Wish {
    Wish { value: condition, wave, lanes, target: Target::Other(None), time }
}

fn site(event: &Event) -> Option<Site> {
    match event.kind {
        Kind::Step(_, site) | Kind::Select(site) => Some(site),
        _ => None,
    }
}

fn format(event: &Event) -> Option<FloatType> {
    match event.kind {
        Kind::Step(step, _) => step.result,
        _ => None,
    }
}

fn goals(event: &Event) -> impl Iterator<Item = Goal> {
    use BinaryOperation::{SDiv, SRem, UDiv, URem};
    let large_operands = match event.kind {
        Kind::Step(Step { operation: Operation::Binary(UDiv | URem), .. }, _) => 1,
        Kind::Step(Step { operation: Operation::Binary(SDiv | SRem), .. }, _) => 2,
        _ => 0,
    };
    let variable =
        (0..large_operands).filter(|&at| event.operands[usize::from(at)].0.origin.is_some());
    let large = variable.filter_map(|at| Some(Goal::DividesLarge(site(event)?, at)));
    let if_truth = site(event).filter(|_| event.width == 1);
    site(event).map(Goal::Shows).into_iter().chain(if_truth.map(Goal::ShowsFalse)).chain(large)
}

/// What must change for an event to attain its goal in one of these lanes; none if it does.
fn shortfall(event: &Event, goal: Goal, lanes: u64) -> Option<(&Column, Target)> {
    if let Goal::DividesLarge(_, position) = goal {
        let operand = &event.operands[usize::from(position)].0;
        let large = operand.lanes_where(lanes, |bits| bits >> (event.width - 1) != 0);
        return (large == 0).then_some((operand, Target::Negative));
    }
    let unwanted = if matches!(goal, Goal::ShowsFalse(_)) { lanes } else { 0 };
    let is_short = nonzero(&event.value, lanes, format(event)) == unwanted;
    is_short.then(|| (&event.value, Target::Other(format(event))))
}

/// For each event, a goal that is not met: its own, or one of a value that it merely passes on.
fn unmet_goals(tape: &Tape, met: &FxHashSet<Goal>) -> Vec<Option<Goal>> {
    let mut unmet: Vec<Option<Goal>> = Vec::with_capacity(tape.events.len());
    for event in &tape.events {
        let mut inherited = event.operands.iter().filter_map(|(it, _)| unmet[it.origin?.index()]);
        let goal = match event.kind {
            Kind::Step(..) | Kind::Select(_) => goals(event).find(|goal| !met.contains(goal)),
            _ => inherited.next(),
        };
        unmet.push(goal);
    }
    unmet
}

/// A value that is open, infinite or a NaN says little about its operands.
fn telling_lanes(event: &Event, lanes: u64) -> u64 {
    match format(event).map(Fields::of) {
        Some(fields) => event.value.lanes_where(lanes, |bits| !bits & fields.exponent != 0),
        None if lanes & !event.value.word_lanes() == 0 => lanes,
        None => event.value.lanes_where(lanes, |_| true),
    }
}

/// A float that is denormal is as good as zero.
fn nonzero(column: &Column, lanes: u64, format: Option<FloatType>) -> u64 {
    let significant = format.map_or(u128::MAX, |format| Fields::of(format).exponent);
    column.lanes_where(lanes, |bits| bits & significant != 0)
}

fn passage(event: &Event, position: usize, lanes: u64) -> Passage<'_> {
    let operand = |position: usize| &event.operands[position].0;
    match (&event.kind, position) {
        (&Kind::Step(step, _), _) => step_passage(event, step, position, lanes),
        (Kind::Select(_), 0) => Passage {
            lanes: lanes::among(lanes, |lane| operand(1).get(lane) != operand(2).get(lane)),
            obstacle: None,
        },
        (Kind::Select(_), _) => Passage {
            lanes: operand(0).lanes_where(lanes, |bits| (bits != 0) == (position == 1)),
            obstacle: Some((operand(0), None)),
        },
        (Kind::Merge(first), 0) => Passage { lanes: lanes & first, obstacle: None },
        (Kind::Merge(first), _) => Passage { lanes: lanes & !first, obstacle: None },
        _ => Passage { lanes, obstacle: None },
    }
}

fn step_passage(event: &Event, step: Step, position: usize, lanes: u64) -> Passage<'_> {
    use BinaryOperation::{And, FMul, Mul, Or};
    use FloatIntrinsic::{FMulAdd, Fma, MaxNum, Maximum, MinNum, Minimum};
    use IntegerIntrinsic::{SMax, SMin, UMax, UMin};
    let operand = |position: usize| &event.operands[position].0;
    match step.operation {
        Operation::Binary(Mul | FMul | And)
        | Operation::Intrinsic(Intrinsic::Float(Fma | FMulAdd))
            if position < 2 =>
        {
            let other = operand(1 - position);
            Passage {
                lanes: nonzero(other, lanes, step.operand),
                obstacle: Some((other, step.operand)),
            }
        }
        Operation::Binary(Or) if event.width == 1 => {
            let other = operand(1 - position);
            Passage { lanes: lanes & !nonzero(other, lanes, None), obstacle: Some((other, None)) }
        }
        Operation::Intrinsic(
            Intrinsic::Integer(SMax | SMin | UMax | UMin)
            | Intrinsic::Float(MinNum | MaxNum | Minimum | Maximum)
            | Intrinsic::Arithmetic(ArithmeticIntrinsic::FMed3),
        ) => Passage {
            lanes: lanes::among(lanes, |lane| operand(position).get(lane) == event.value.get(lane)),
            obstacle: Some((&event.value, step.result)),
        },
        _ => Passage { lanes, obstacle: None },
    }
}
