//! The IR interpreter. It runs the lanes of a wave in lockstep, and the waves of one work-group in
//! order, each as far as its next barrier.
//!
//! Where the IR allows several results, it leaves [bits open](Cell) or, where that would hide
//! faults, takes the permitted result that the machine code [computed](Guide).

mod access;
mod batch;
mod buffer;
mod cell;
mod column;
mod constants;
mod control;
mod effects;
mod elements;
mod guide;
mod image;
mod inexact;
mod lanes;
mod memory;
mod objects;
mod plan;
mod pointers;
mod races;
mod recording;
mod scalar;
mod structure;
pub mod tape;

use std::cell::OnceCell;

pub use cell::{Cell, ones, shifted};
pub use column::Column;
pub use effects::{Export, Message};
pub use guide::{Guide, Habits};
pub use inexact::{nearest, number};
pub use memory::Memory;
pub use races::Races;
pub use scalar::Fields;

use self::column::Columns;
use self::control::Wave;
use self::objects::Objects;
use self::plan::Plan;
use self::recording::Read;
use self::tape::{Site, Tape};
use super::world::World;
use super::world::dispatch::Grid;
use crate::abi::Interface;
use crate::ir::{Flags, Function, FunctionId, Module, TypeId};
use crate::semantics::Machine;
use crate::semantics::ir::Shape;

/// What `--fast-math` grants.
pub const FAST_MATH: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF);

/// The inputs of one work-group. Work-item `n` is lane `n % 64` of wave `n / 64`.
#[derive(Clone, Debug)]
pub struct Launch {
    pub grid: Grid,
    pub group_id: [u32; 3],
    /// The active lanes of each wave; of a pixel shader, the live ones.
    pub exec: Vec<u64>,
    /// By argument, scalar and work-item, for every lane of each wave. A kernel's arguments are
    /// in the world's memory instead.
    pub arguments: Vec<Vec<Vec<u128>>>,
    /// The most instructions that the waves may run, all together.
    pub step_limit: u64,
}

/// Why a run says nothing about the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the IR is undefined: {0}")]
    Undefined(&'static str),
    #[error("the IR does not end within the limit on steps")]
    StepLimit,
    #[error("the interpreter does not model {0}")]
    Unsupported(&'static str),
    #[error("the IR traps")]
    Trap,
}

/// A function, ready to be run any number of times.
pub struct Interpreter<'a> {
    module: &'a Module,
    function: FunctionId,
    interface: &'a Interface,
    /// The fast-math flags that every instruction has.
    granted: Flags,
    /// Where the object has each variable, if it says so.
    addresses: Vec<Option<u64>>,
    plans: Vec<OnceCell<Plan>>,
    shapes: Vec<OnceCell<Shape>>,
}

/// How to settle, in one run, what the IR leaves to the compiler.
pub struct Choices<'a> {
    pub guide: Guide<'a>,
    /// Finds races, and leaves open what those found earlier make uncertain.
    pub races: Option<&'a mut Races>,
    /// Puts allocas and LDS variables at other addresses.
    pub moves_objects: bool,
    /// Takes a record of the run.
    pub tape: Tape,
    pub assumptions: &'a [Assumption],
}

/// A value that an operation gives whatever its operands are. It shows what lies behind a test
/// that has not been passed, but the run is no longer one of the IR.
#[derive(Clone, Copy, Debug)]
pub struct Assumption {
    pub site: Site,
    pub bits: u128,
}

/// What a run did.
#[derive(Default)]
pub struct Observed {
    /// By scalar and work-item.
    pub results: Vec<Vec<Cell>>,
    /// For each wave, the live lanes that returned.
    pub returned: Vec<u64>,
    /// For each wave, the lanes that are live at its end.
    pub live: Vec<u64>,
    pub exports: Vec<Export>,
    pub messages: Vec<Message>,
    /// The waves met at a barrier with some lanes elsewhere, so that their order is uncertain.
    pub has_divergent_barrier: bool,
    /// The blocks of the function that a live lane ran.
    pub blocks: Vec<bool>,
    /// The instructions of the function that gave different values in two active lanes.
    #[cfg(test)]
    pub divergent: Vec<bool>,
    pub steps: u64,
    /// How often a lane was computed, or accessed memory, by itself.
    lane_steps: u64,
    /// Another attempt of the guide may give other results.
    pub had_choice: bool,
}

impl Observed {
    /// What the run cost, counted in instructions whose lanes are computed together.
    pub fn work(&self) -> u64 {
        self.steps + self.lane_steps / 8
    }
}

/// The state of one run.
struct Run<'a, 'c> {
    interpreter: &'a Interpreter<'a>,
    module: &'a Module,
    launch: &'a Launch,
    choices: Choices<'c>,
    memory: Memory,
    objects: Objects,
    constants: Vec<Option<Columns>>,
    /// The wave that is running.
    wave: Wave<'a>,
    observed: Observed,
    tape: Tape,
    /// Those of the running instruction.
    reads: Vec<Read>,
}

/// How a run ended, with what it did until then.
pub struct Ending {
    pub stop: Option<Stop>,
    pub observed: Observed,
    pub memory: Memory,
    pub tape: Tape,
}

impl<'a> Interpreter<'a> {
    /// `address` says where the object has a variable in global memory.
    pub fn new(
        module: &'a Module,
        function: FunctionId,
        interface: &'a Interface,
        granted: Flags,
        address: impl Fn(&str) -> Option<u64>,
    ) -> Self {
        Self {
            module,
            function,
            interface,
            granted,
            addresses: module.globals.iter().map(|global| address(&global.name)).collect(),
            plans: module.functions.iter().map(|_| OnceCell::new()).collect(),
            shapes: vec![OnceCell::new(); module.types.count()],
        }
    }

    pub fn run(&self, launch: &Launch, world: World, mut choices: Choices) -> Ending {
        let function = self.function();
        let waves = launch.exec.len();
        let scalars = self.shape(function.result).leaves.len();
        let observed = Observed {
            results: vec![vec![Cell::POISON; waves * super::world::lanes::LANES]; scalars],
            returned: vec![0; waves],
            live: vec![0; waves],
            blocks: vec![false; function.blocks.len()],
            #[cfg(test)]
            divergent: vec![false; function.instructions.len()],
            ..Observed::default()
        };
        let mut run = Run {
            interpreter: self,
            module: self.module,
            launch,
            objects: Objects::new(choices.moves_objects, self.module.globals.len()),
            tape: std::mem::take(&mut choices.tape),
            reads: Vec::new(),
            choices,
            memory: Memory::new(world),
            constants: vec![None; self.module.constants.count()],
            wave: Wave::default(),
            observed,
        };
        let stop = run.group().err();
        run.observed.had_choice = run.choices.guide.had_choice;
        Ending { stop, observed: run.observed, memory: run.memory, tape: run.tape }
    }

    /// What the meanings of the function's operations depend on.
    pub fn machine(&self) -> Machine {
        Machine { target: self.interface.target, mode: self.interface.float_mode }
    }

    fn function(&self) -> &'a Function {
        &self.module.functions[self.function]
    }

    fn plan(&self, id: FunctionId) -> &Plan {
        self.plans[id].get_or_init(|| Plan::of(&self.module.functions[id]))
    }

    fn shape(&self, ty: TypeId) -> &Shape {
        self.shapes[ty].get_or_init(|| Shape::of(&self.module.types, ty))
    }
}

impl<'a> Run<'a, '_> {
    fn shape(&self, ty: TypeId) -> &'a Shape {
        self.interpreter.shape(ty)
    }

    /// A value of this type with the same cell in each leaf.
    fn filled(&self, ty: TypeId, cell: impl Fn(u32) -> Cell) -> Columns {
        self.shape(ty).leaves.iter().map(|leaf| Column::uniform(cell(leaf.width))).collect()
    }

    fn count_steps(&mut self, steps: u64) -> Result<(), Stop> {
        self.observed.steps = self.observed.steps.saturating_add(steps);
        if self.observed.steps > self.launch.step_limit { Err(Stop::StepLimit) } else { Ok(()) }
    }
}
