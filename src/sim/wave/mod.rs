//! A strict simulator of GFX8 and GFX9 waves.

mod access;
mod address;
mod alu;
mod computed;
mod control;
mod fault;
mod hazards;
mod image;
mod indexing;
mod lane_ops;
pub mod mode;
mod program;
pub mod scratch;
mod state;
mod waits;

pub use computed::Computed;
pub use fault::{Cause, Fault};
pub use program::{Entry, Program};
pub use state::{Status, Wave};

use std::io::Write;

use fault::{Step, Stop};
use program::Decoded;
use waits::Queue;

use super::world::{Memory, Space, World, lanes};
use crate::isa::{Format, Instruction, Operand, Target, Unit};

/// The part of LDS or of private memory that a program may touch.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The bytes that it declares, from address 0.
    pub own: u32,
    /// Where the memory that its arguments point to starts.
    pub callers: Option<u32>,
}

/// What a run must stay within.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// With VCC, the XNACK mask and FLAT_SCRATCH.
    pub sgprs: u32,
    pub local: Extent,
    pub private: Extent,
    /// The instructions of all waves together.
    pub steps: u64,
    /// The address at which a wave has returned.
    pub exit: Option<u64>,
}

/// Runs the work-groups of one launch.
pub struct Simulator<'a> {
    program: &'a Program,
    target: Target,
    limits: Limits,
    pub world: World,
    /// The scalar cache does not see vector stores, so it may hold what memory held at the launch.
    scalar_view: Memory,
    /// Set it for the other extreme: scalar loads find nothing in the cache, and see every store.
    pub scalar_loads_miss: bool,
    /// Set it to record the results of the ALU, and the accesses in the world's trace.
    pub computed: Option<Computed>,
    /// Set it to get a line for each instruction.
    pub log: Option<&'a mut dyn Write>,
    pub steps: u64,
    /// The issue cycles of all waves together.
    pub cycles: u64,
}

impl<'a> Simulator<'a> {
    /// Maps the program into `world`.
    pub fn new(program: &'a Program, limits: Limits, mut world: World) -> Self {
        program.image().map_into(world.memory_mut(Space::Global));
        Self {
            program,
            target: program.target(),
            limits,
            scalar_view: world.memory(Space::Global).clone(),
            scalar_loads_miss: false,
            world,
            computed: None,
            log: None,
            steps: 0,
            cycles: 0,
        }
    }

    /// Runs the waves in order, each up to a barrier, until all have ended or returned.
    pub fn run_group(&mut self, waves: &mut [Wave]) -> Result<(), Box<Fault>> {
        let is_unfinished =
            |wave: &Wave| matches!(wave.status, Status::Running | Status::AtBarrier);
        while waves.iter().any(is_unfinished) {
            for wave in waves.iter_mut().filter(|wave| is_unfinished(wave)) {
                wave.status = Status::Running;
                while wave.status == Status::Running {
                    let pc = wave.pc;
                    self.step(wave).map_err(|stop| self.fault(wave, pc, *stop))?;
                }
            }
        }
        Ok(())
    }

    fn fault(&self, wave: &Wave, pc: u64, Stop { cause, lane }: Stop) -> Box<Fault> {
        let is_per_lane = self.program.decoded(pc).is_some_and(|decoded| {
            !matches!(decoded.inst.info().unit(), Unit::Scalar | Unit::Control | Unit::ScalarMemory)
        });
        let lane = lane.or(lanes::active(wave.exec()).next().filter(|_| is_per_lane));
        Box::new(Fault { cause, place: self.program.describe(pc), wave: wave.index, lane })
    }

    fn step(&mut self, wave: &mut Wave) -> Step {
        let pc = wave.pc;
        if Some(pc) == self.limits.exit {
            wave.status = Status::Returned;
            return Ok(());
        }
        if self.steps == self.limits.steps {
            return Err(Cause::StepLimit(self.steps).into());
        }
        let decoded = self.program.decoded(pc).ok_or(Cause::NoInstruction)?;
        self.steps += 1;
        self.cycles += u64::from(decoded.cycles);
        wave.pc += u64::from(decoded.bytes);
        self.check_declared(wave, decoded)?;
        let indexed = indexing::resolve(wave, &decoded.inst);
        let inst = indexed.as_ref().unwrap_or(&decoded.inst);
        check_waits(wave, inst)?;
        wave.hazards.advance(inst, self.target)?;
        self.execute(wave, inst)?;
        if let Some(log) = &mut self.log {
            // A closed pipe must not change the run.
            let _ = writeln!(log, "{}", self.program.log_line(pc, wave, inst));
        }
        Ok(())
    }

    fn execute(&mut self, wave: &mut Wave, inst: &Instruction) -> Step {
        match inst.info().unit() {
            Unit::Scalar => self.scalar(wave, inst),
            Unit::Control => self.control(wave, inst),
            Unit::ScalarMemory => self.scalar_memory(wave, inst),
            Unit::Vector => self.vector(wave, inst),
            Unit::Lds if inst.info().memory.is_none() => self.lds_without_address(wave, inst),
            Unit::VectorMemory if inst.info().image.is_some() => self.image(wave, inst),
            Unit::Lds | Unit::VectorMemory => self.access(wave, inst),
            Unit::Export => {
                self.export(wave, inst);
                Ok(())
            }
        }
    }

    fn check_declared(&self, wave: &mut Wave, decoded: &Decoded) -> Result<(), Cause> {
        let (numbered, extra) = &mut wave.sgprs_used;
        (*numbered, *extra) = (decoded.sgprs.max(*numbered), decoded.extra_sgprs.max(*extra));
        check_count("SGPR", *numbered + *extra, self.limits.sgprs)?;
        check_count("VGPR", decoded.vgprs, wave.vgpr_count())
    }
}

fn check_count(bank: &'static str, used: u32, declared: u32) -> Result<(), Cause> {
    if used > declared { Err(Cause::Undeclared { bank, used, declared }) } else { Ok(()) }
}

fn check_waits(wave: &Wave, inst: &Instruction) -> Result<(), Cause> {
    if wave.waits.is_idle() {
        return Ok(());
    }
    program::read_operands(inst).try_for_each(|source| wave.waits.check_read(source))?;
    if !matches!(inst.info().unit(), Unit::Scalar | Unit::Control | Unit::ScalarMemory) {
        wave.waits.check_read(Operand::EXEC)?;
    }
    let queue = match inst.info().format {
        Format::Ds if inst.modifiers.gds => Some(Queue::Gds),
        Format::Ds => Some(Queue::Lds),
        format => (format.unit() == Unit::VectorMemory).then_some(Queue::Vector),
    };
    inst.defs.iter().try_for_each(|&def| wave.waits.check_write(def, queue))
}
