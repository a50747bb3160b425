//! Inserts the `s_nop`s that the hardware leaves to the program.
//!
//! The distances are those of section 4.5 of the Vega manual. Under XNACK a run of memory
//! instructions may be replayed from its start, so it must not change what it has read, and no
//! atomic or volatile store that others can see may follow a load in it.

use smallvec::SmallVec;

use super::insertion::{self, Place, State};
use crate::flat::{Memory, Regions};
use crate::isa::{Feature, Instruction, Opcode, Operand, RegisterField, Target, Unit};
use crate::machine::{Code, CodeInst};

/// No hazard reaches over more wait states.
pub const LONGEST: u8 = 5;
/// A longer clause is broken, which bounds the work for each instruction.
const LONGEST_CLAUSE: usize = 256;

pub fn run(code: &mut Code) {
    let target = code.interface.target;
    insertion::insert(
        code,
        Hazards { target, recent: SmallVec::new(), clauses: Default::default() },
    );
}

/// Something that a later instruction may have to keep its distance from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    VectorWrite(Operand),
    M0Write,
    SetRegister(RegisterField),
    /// A store of more than 64 bits goes on reading its data.
    WideStore(Operand),
}

/// What the memory instructions of one unit that came last, without a break, have touched.
#[derive(Clone, Default)]
struct Clause {
    read: Vec<Operand>,
    written: Vec<Operand>,
    loaded: Vec<Memory>,
}

#[derive(Clone)]
struct Hazards {
    target: Target,
    /// Each with the wait states since.
    recent: SmallVec<[(Event, u8); 6]>,
    /// For scalar and for vector memory. Only after a join can both have members.
    clauses: [Clause; 2],
}

impl State for Hazards {
    fn step(&mut self, place: Place) -> Option<Instruction> {
        let inst = place.rest.first()?;
        let instruction = &inst.instruction;
        let missing = |&(event, since): &(Event, u8)| {
            distance(event, instruction, self.target).saturating_sub(since)
        };
        let mut nops = self.recent.iter().map(missing).max().unwrap_or(0);
        if self.target.has(Feature::Xnack) {
            nops = nops.max(self.extend_clause(inst, nops > 0).into());
        }
        let own =
            if instruction.opcode == Opcode::s_nop { instruction.modifiers.simm16 & 7 } else { 0 };
        self.recent.retain(|(_, since)| {
            *since += nops + 1 + own as u8;
            *since < LONGEST
        });
        for_each_event(instruction, |event| self.recent.push((event, 0)));
        (nops > 0).then(|| Instruction::immediate(Opcode::s_nop, u16::from(nops) - 1))
    }

    fn leave(&self) -> Self {
        let mut state = self.clone();
        let loaded = state.clauses.iter_mut().flat_map(|clause| &mut clause.loaded);
        loaded.for_each(|memory| memory.extent = None);
        state
    }

    fn join(&mut self, other: &Self) -> bool {
        let mut is_news = false;
        for &(event, since) in &other.recent {
            if !self.recent.iter().any(|&(known, earlier)| known == event && earlier <= since) {
                self.recent.push((event, since));
                is_news = true;
            }
        }
        for (clause, other) in self.clauses.iter_mut().zip(&other.clauses) {
            is_news |= unite(&mut clause.read, &other.read)
                | unite(&mut clause.written, &other.written)
                | unite(&mut clause.loaded, &other.loaded);
        }
        is_news
    }
}

fn unite<T: Copy + PartialEq>(set: &mut Vec<T>, items: &[T]) -> bool {
    let before = set.len();
    for item in items {
        if !set.contains(item) {
            set.push(*item);
        }
    }
    set.len() > before
}

impl Hazards {
    /// Tells whether the clause has to be broken before `inst`.
    fn extend_clause(&mut self, inst: &CodeInst, is_broken: bool) -> bool {
        let unit = inst.instruction.info().unit();
        let mut must_break = false;
        for (clause, own) in self.clauses.iter_mut().zip([Unit::ScalarMemory, Unit::VectorMemory]) {
            must_break |= unit == own && !clause.admits(inst);
            if unit != own || is_broken || must_break {
                clause.read.clear();
                clause.written.clear();
                clause.loaded.clear();
            }
            if unit == own {
                unite(&mut clause.read, &inst.instruction.sources);
                unite(&mut clause.written, &inst.instruction.defs);
                let read = Memory { ordered: false, writes: Regions::empty(), ..inst.memory };
                clause.loaded.extend(Some(read).filter(|read| !read.reads.is_empty()));
            }
        }
        must_break
    }
}

impl Clause {
    fn admits(&self, inst: &CodeInst) -> bool {
        let Instruction { defs, sources, .. } = &inst.instruction;
        let is_read = |def: &Operand| self.read.iter().chain(sources).any(|it| it.overlaps(*def));
        let bears_replay = !(inst.memory.ordered && inst.memory.writes.intersects(Regions::SHARED));
        self.written.is_empty()
            || self.loaded.len().max(self.written.len()) < LONGEST_CLAUSE
                && bears_replay
                && !self.written.iter().chain(defs).any(is_read)
                && !self.loaded.iter().any(|loaded| loaded.conflicts_with(&inst.memory))
    }
}

fn for_each_event(instruction: &Instruction, mut happened: impl FnMut(Event)) {
    let event = match instruction.info().unit() {
        Unit::Vector => {
            instruction.defs.iter().for_each(|&def| happened(Event::VectorWrite(def)));
            instruction.info().writes_exec.then_some(Event::VectorWrite(Operand::EXEC))
        }
        Unit::Scalar if instruction.defs.contains(&Operand::M0) => Some(Event::M0Write),
        Unit::Scalar if instruction.defs.is_empty() => {
            instruction.register_field().map(Event::SetRegister)
        }
        Unit::VectorMemory => instruction.late_data().map(Event::WideStore),
        _ => None,
    };
    event.into_iter().for_each(happened);
}

/// The wait states that must lie between two instructions.
pub fn distance_between(earlier: &Instruction, later: &Instruction, target: Target) -> u8 {
    let mut needed = 0;
    for_each_event(earlier, |event| needed = needed.max(distance(event, later, target)));
    needed
}

/// The wait states that `instruction` needs after `event`.
fn distance(event: Event, instruction: &Instruction, target: Target) -> u8 {
    let writes = |data| instruction.defs.iter().any(|def| def.overlaps(data));
    match event {
        Event::VectorWrite(written) => distance_from_write(written, instruction),
        Event::M0Write => instruction.reads_m0_early(target).into(),
        Event::SetRegister(field) if is_affected_by(field, instruction) => 2,
        Event::WideStore(data) if instruction.info().unit() == Unit::Vector && writes(data) => 1,
        _ => 0,
    }
}

fn is_affected_by(set: RegisterField, instruction: &Instruction) -> bool {
    match instruction.info().unit() {
        Unit::Scalar | Unit::Control | Unit::ScalarMemory => {
            instruction.register_field().is_some_and(|field| field.register == set.register)
        }
        _ => set.overlaps(RegisterField::VSKIP),
    }
}

fn distance_from_write(written: Operand, instruction: &Instruction) -> u8 {
    use Opcode::*;
    let is_read = || instruction.sources.iter().any(|source| source.overlaps(written));
    let is_dpp = instruction.modifiers.dpp.is_some();
    if written.is_vgpr() {
        return if is_dpp && is_read() { 2 } else { 0 };
    }
    match instruction.opcode {
        v_readlane_b32 | v_writelane_b32 if instruction.sources[1].overlaps(written) => 4,
        v_div_fmas_f32 | v_div_fmas_f64 if written.overlaps(Operand::VCC) => 4,
        _ if is_dpp && written.overlaps(Operand::EXEC) => 5,
        _ if instruction.info().unit() == Unit::VectorMemory && is_read() => 5,
        _ => 0,
    }
}
