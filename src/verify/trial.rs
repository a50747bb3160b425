//! Runs both sides on one set of inputs, and decides whether a difference is a fault.

use super::compare::{Comparison, Sides};
use super::inputs::{Generator, Inputs};
use super::machine::{Machine, Outcome};
use crate::abi::Interface;
use crate::ir::{Function, Module};
use crate::isa::Os;
use crate::sim::interpret::tape::Tape;
use crate::sim::interpret::{
    Assumption, Choices, Ending, Guide, Habits, Interpreter, Launch, Races, Stop,
};
use crate::sim::wave::Computed;

/// The machine's steps for each of the IR's: a waterfall or exchange loop goes round 64 times.
const MACHINE_STEPS: u64 = 400;
/// How many of the equally likely permitted results are tried.
const ATTEMPTS: usize = 48;
/// Values left open by one race may uncover another, this many times.
const RACE_ROUNDS: usize = 3;
/// The steps of a copy that is too long are counted, but not taken.
const MOST_WORK_PER_STEP: u64 = 8;
/// Bounds the memory that a tape takes, to about 70 MB.
const TAPE_EVENTS: usize = 80_000;

pub(super) enum Judgement {
    /// With the numbers of values that were compared and that were open.
    Agrees {
        checked: usize,
        open: usize,
    },
    Differs(String),
    /// The inputs count for nothing, for this reason.
    Void(String),
}

pub(super) struct Bench<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub interface: &'a Interface,
    pub generator: Generator<'a>,
    pub interpreter: Interpreter<'a>,
    pub machine: Machine<'a>,
    pub habits: Habits,
    /// The IR instructions run so far, counting a run of the machine like one of the IR.
    pub work: u64,
}

/// How one run of the IR settles what it leaves open.
#[derive(Default)]
pub(super) struct Attempt<'a> {
    computed: Option<&'a Computed>,
    number: usize,
    races: Option<&'a mut Races>,
    moves_objects: bool,
    tape: Tape,
    assumptions: &'a [Assumption],
}

impl<'a> Attempt<'a> {
    /// The first run on some inputs, which keeps a tape.
    pub fn recorded(assumptions: &'a [Assumption]) -> Self {
        Self { tape: Tape::with_capacity(TAPE_EVENTS), assumptions, ..Self::default() }
    }
}

impl Bench<'_> {
    pub fn interpret(&mut self, inputs: &Inputs, attempt: Attempt) -> Ending {
        let Attempt { computed, number, races, moves_objects, tape, assumptions } = attempt;
        let guide = Guide::new(&mut self.habits, computed, number);
        let choices = Choices { guide, races, moves_objects, tape, assumptions };
        let ending = self.interpreter.run(&inputs.launch, inputs.world.clone(), choices);
        self.work += ending.observed.work().min(MOST_WORK_PER_STEP * inputs.launch.step_limit);
        ending
    }

    fn compare(&self, inputs: &Inputs, ir: &Ending, machine: &Outcome) -> Comparison {
        Comparison::of(&Sides {
            module: self.module,
            function: self.function,
            interface: self.interface,
            inputs,
            ir,
            machine,
        })
    }

    /// `first` is a run of the IR on these inputs that ended or trapped.
    pub fn judge(&mut self, inputs: &Inputs, first: &Ending) -> Judgement {
        let mut world = inputs.world.clone();
        world.images.learn_from(&first.memory.world.images);
        let step_limit = MACHINE_STEPS * (first.observed.steps + 256);
        let outcome = self.machine.run(&Launch { step_limit, ..inputs.launch.clone() }, world);
        self.work += first.observed.steps;
        match &outcome.fault {
            Some(fault) if fault.is_unsupported() => return Judgement::Void(fault.to_string()),
            Some(fault) if fault.is_trap() && first.stop == Some(Stop::Trap) => {
                return Judgement::Agrees { checked: 1, open: 0 };
            }
            None if first.stop.is_some() && self.must_trap(inputs, &outcome) => {
                let item = inputs.launch.exec[0].trailing_zeros() as usize;
                let inputs = self.generator.describe(inputs, item);
                return Judgement::Differs(format!(
                    "the IR traps, and the code does not; inputs: {inputs}"
                ));
            }
            _ if first.stop.is_some() => return Judgement::Void(Stop::Trap.to_string()),
            Some(_) => {}
            None => {
                let Comparison { differences, checked, open } =
                    self.compare(inputs, first, &outcome);
                if differences.is_empty() {
                    return Judgement::Agrees { checked, open };
                }
            }
        }
        self.investigate(inputs, &outcome).unwrap_or_else(Judgement::Void)
    }

    /// Whether the IR traps however its choices and races go. Outside HSA, a trap only ends the wave.
    fn must_trap(&mut self, inputs: &Inputs, outcome: &Outcome) -> bool {
        let (computed, mut races) = (Some(&outcome.computed), Races::default());
        self.interface.target.os == Os::Hsa
            && (0..ATTEMPTS).all(|number| {
                races.rewind();
                let (races, moves_objects) = (Some(&mut races), number % 2 == 1);
                let attempt =
                    Attempt { computed, number, races, moves_objects, ..Attempt::default() };
                self.interpret(inputs, attempt).stop == Some(Stop::Trap)
            })
    }

    /// Looks for a permitted behaviour of the IR that explains each difference.
    fn investigate(&mut self, inputs: &Inputs, outcome: &Outcome) -> Result<Judgement, String> {
        let computed = Some(&outcome.computed);
        let run = |bench: &mut Self, attempt: Attempt| {
            let ending = bench.interpret(inputs, Attempt { computed, ..attempt });
            match ending.stop {
                Some(stop) => Err(stop.to_string()),
                None if ending.observed.has_divergent_barrier => {
                    Err("some lanes miss a barrier".to_owned())
                }
                None => Ok((bench.compare(inputs, &ending, outcome), ending.observed.had_choice)),
            }
        };
        let is_settled =
            |comparison: &Comparison| outcome.fault.is_none() && comparison.differences.is_empty();
        let (mut remaining, _) = run(self, Attempt::default())?;
        let (mut races, mut number, mut had_choice) = (Races::default(), 0, false);
        let mut race_rounds = 0;
        while !is_settled(&remaining) && number < if had_choice { ATTEMPTS } else { 2 } {
            let known = races.count();
            races.rewind();
            let watches = race_rounds == 0 || known > 0;
            let (next, choices) = run(
                self,
                Attempt { number, races: watches.then_some(&mut races), ..Attempt::default() },
            )?;
            if races.breaks_invariance() {
                return Err("the IR writes memory that it calls constant".to_owned());
            }
            remaining.differences.retain(|spot, _| next.differences.contains_key(spot));
            (remaining.checked, remaining.open) = (next.checked, next.open);
            had_choice |= choices;
            race_rounds += 1;
            number += usize::from(races.count() == known || race_rounds > RACE_ROUNDS);
        }
        if !is_settled(&remaining) {
            let [here, there] = [false, true]
                .map(|moves_objects| run(self, Attempt { moves_objects, ..Attempt::default() }));
            if here?.0.differences != there?.0.differences {
                return Err("an output depends on where an alloca or a variable lies".to_owned());
            }
        }
        Ok(self.report(inputs, outcome, remaining))
    }

    fn report(&self, inputs: &Inputs, outcome: &Outcome, comparison: Comparison) -> Judgement {
        let first_item = inputs.launch.exec[0].trailing_zeros() as usize;
        let (what, item) = match (&outcome.fault, comparison.differences.first_key_value()) {
            (Some(fault), _) => (fault.to_string(), fault.lane.map(|lane| 64 * fault.wave + lane)),
            (None, Some((spot, difference))) => (format!("{spot} {difference}"), spot.item()),
            (None, None) => {
                return Judgement::Agrees { checked: comparison.checked, open: comparison.open };
            }
        };
        Judgement::Differs(format!(
            "{what}; inputs: {}",
            self.generator.describe(inputs, item.unwrap_or(first_item))
        ))
    }
}
