//! An independent check of an allocation. It shares neither liveness nor ranges with the allocator.
//!
//! Each use demands a value in a location. Demands travel backward, through transfers, copies and
//! phis, and must meet the value's definition before anything else writes the location.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::copies::{Location, Transfer};
use super::rewrite::Item;
use crate::abi::{Bank, Role};
use crate::finish::lists::Lists;
use crate::finish::wave::{Exit, Function};
use crate::index::BlockId;
use crate::isa::{self, Instruction, Register};
use crate::machine::{Dword, Inst, Op, Operand, Temp};

type Demands = FxHashMap<Location, SmallVec<[Dword; 2]>>;

/// The demands that are followed over edges. They grow with the blocks times the values live across
/// them, so in a huge function the check ends early.
const MOST_DEMANDS: usize = 1 << 19;

pub fn check(function: &Function, items: &Lists<Item>) -> Result<(), String> {
    let mut checker = Checker::new(function, items);
    checker.check_instructions()?;
    let mut first_visit = vec![true; function.blocks.len()];
    let mut work: std::collections::BTreeSet<_> =
        (0..function.blocks.len()).map(BlockId::new).collect();
    while let Some(block) = work.pop_last().filter(|_| checker.seen.len() < MOST_DEMANDS) {
        let with_uses = std::mem::take(&mut first_visit[block]);
        let demands =
            checker.walk(block, with_uses).map_err(|why| format!("block {}: {why}", block.0))?;
        checker.pass_on(block, demands, &mut work)?;
    }
    Ok(())
}

struct Checker<'a> {
    function: &'a Function,
    items: &'a Lists<Item<'a>>,
    /// By temp.
    homes: Vec<BlockId>,
    constants: Vec<Option<u32>>,
    /// By a phi's def: the phi's index in its block, and the def's in the phi.
    phis: FxHashMap<Temp, (usize, usize)>,
    /// The demands at each block's end that have yet to be followed.
    pending: Vec<Demands>,
    seen: FxHashSet<(BlockId, Location, Dword)>,
    whole_wave: FxHashSet<Register>,
}

/// Each dword of the operands, with its register.
fn placed<'a>(
    operands: &'a [Operand],
    places: &'a [isa::Operand],
) -> impl Iterator<Item = (Register, Dword)> {
    operands.iter().zip(places).flat_map(|(operand, place)| {
        let registers = place.indices().map(|index| Register(index as u16));
        registers.enumerate().map(|(index, register)| (register, operand.dword(index)))
    })
}

fn demand(demands: &mut Demands, location: Location, value: Dword) {
    if value != Dword::Undefined {
        let values = demands.entry(location).or_default();
        if !values.contains(&value) {
            values.push(value);
        }
    }
}

impl<'a> Checker<'a> {
    fn new(function: &'a Function, items: &'a Lists<Item>) -> Self {
        let mut checker = Self {
            function,
            items,
            homes: vec![BlockId(0); function.temps.len()],
            constants: vec![None; function.temps.len()],
            phis: FxHashMap::default(),
            pending: vec![Demands::default(); function.blocks.len()],
            seen: FxHashSet::default(),
            whole_wave: FxHashSet::default(),
        };
        for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
            for (index, phi) in block.phis.iter().enumerate() {
                for (position, &def) in phi.def.iter().enumerate() {
                    checker.homes[def] = id;
                    checker.phis.insert(def, (index, position));
                }
            }
            for inst in block.all_insts() {
                inst.defined().for_each(|def| checker.homes[def] = id);
                inst.copied()
                    .for_each(|(def, source)| checker.constants[def] = checker.constant(source));
            }
        }
        checker
    }

    fn constant(&self, value: Dword) -> Option<u32> {
        match value {
            Dword::Constant(bits) => Some(bits),
            Dword::Temp(temp) => self.constants[temp],
            Dword::Undefined => None,
        }
    }

    /// What each instruction asks of its own registers.
    fn check_instructions(&mut self) -> Result<(), String> {
        let mut ordinary = FxHashSet::default();
        for item in &self.items.items {
            let Item::Inst { inst, defs, sources } = item else { continue };
            self.check_operands(inst, defs, sources).map_err(|why| format!("{why}: {item:?}"))?;
            for (register, value) in
                placed(&inst.defs, defs).filter(|(register, _)| register.is_vgpr())
            {
                match value {
                    Dword::Temp(temp) if self.function.temps[temp].follows_lanes() => {
                        ordinary.insert(register)
                    }
                    Dword::Temp(_) => self.whole_wave.insert(register),
                    _ => false,
                };
            }
        }
        match ordinary.intersection(&self.whole_wave).min() {
            Some(shared) => Err(format!("{shared} holds both whole-wave and ordinary values")),
            None => Ok(()),
        }
    }

    fn check_operands(
        &self,
        inst: &Inst,
        defs: &[isa::Operand],
        sources: &[isa::Operand],
    ) -> Result<(), &str> {
        let Op::Real(opcode) = inst.op else { return Ok(()) };
        let target = self.function.interface.target;
        let instruction = Instruction::new(opcode, defs, sources).with(*inst.modifiers);
        let is_aligned = |operand: &isa::Operand| match *operand {
            isa::Operand::Register(first, count) if first.is_sgpr() => {
                first.0 % u16::from(count.next_power_of_two().min(4)) == 0
            }
            _ => true,
        };
        let in_required_register = |(slot, operand): (&isa::Slot, &isa::Operand)| match slot.kind {
            _ if *operand == isa::Operand::Off => true,
            isa::Kind::M0 => *operand == isa::Operand::M0,
            isa::Kind::Vcc => *operand == isa::Operand::VCC,
            _ => true,
        };
        let is_tied =
            |source: usize| sources[source] == isa::Operand::Off || sources[source] == defs[0];
        let overlaps = || defs.iter().any(|def| sources.iter().any(|source| source.overlaps(*def)));
        if instruction.encoding(target).is_none() && !opcode.moves_relative() {
            Err("no encoding")
        } else if !defs.iter().chain(sources).all(is_aligned) {
            Err("misaligned")
        } else if !opcode.info().sources.iter().zip(sources).all(in_required_register) {
            Err("not in M0 or VCC")
        } else if !instruction.tied_source().is_none_or(is_tied) {
            Err("not tied")
        } else if opcode.info().clobbers_early_on(target) && overlaps() {
            Err("a result overlaps a source")
        } else {
            Ok(())
        }
    }

    /// Takes the block's pending demands to its start.
    fn walk(&mut self, block: BlockId, with_uses: bool) -> Result<Demands, String> {
        let mut demands = std::mem::take(&mut self.pending[block]);
        if let Exit::Return(results) = &self.function.blocks[block].exit {
            for (result, &register) in results.iter().zip(&self.function.interface.results) {
                demand(&mut demands, Location::Register(register), result.dword(0));
            }
        }
        for item in self.items.get(block.0).iter().rev() {
            match item {
                Item::Transfer(transfer, _) => self.undo_transfer(*transfer, &mut demands)?,
                Item::Inst { inst, .. } if inst.op == Op::Copy => {
                    self.undo_copy(inst, &mut demands)
                }
                Item::Inst { inst, defs, sources } => {
                    for (register, written) in placed(&inst.defs, defs) {
                        self.write(Location::Register(register), &mut demands, |it| it == written)?;
                    }
                    for (register, value) in placed(&inst.sources, sources).filter(|_| with_uses) {
                        demand(&mut demands, Location::Register(register), value);
                    }
                }
            }
        }
        Ok(demands)
    }

    /// Meets the demands on a location that is written.
    fn write(
        &self,
        to: Location,
        demands: &mut Demands,
        gives: impl Fn(Dword) -> bool,
    ) -> Result<(), String> {
        self.check_writable(to)?;
        match demands.remove(&to).into_iter().flatten().find(|&value| !gives(value)) {
            Some(value) => Err(format!("{value:?} is overwritten in {to:?}")),
            None => Ok(()),
        }
    }

    fn check_writable(&self, location: Location) -> Result<(), String> {
        let interface = &self.function.interface;
        let is_allowed = |register: Register| {
            let budget =
                if register.is_vgpr() { interface.budget.vgprs } else { interface.budget.sgprs };
            interface.results.contains(&register)
                || interface.role(register) == Role::Free && u32::from(register.number()) < budget
        };
        match location.register().filter(|it| (it.is_sgpr() || it.is_vgpr()) && !is_allowed(*it)) {
            Some(register) => Err(format!("{register} may not be written")),
            None => Ok(()),
        }
    }

    fn undo_transfer(&self, transfer: Transfer, demands: &mut Demands) -> Result<(), String> {
        let pairs: &[_] = match transfer {
            Transfer::Set { to, bits } => {
                return self.write(to, demands, |it| self.constant(it) == Some(bits));
            }
            Transfer::Move { to, from } => &[(to, from)],
            Transfer::Swap(a, b) => {
                let (a, b) = (Location::Register(a), Location::Register(b));
                &[(a, b), (b, a)]
            }
        };
        let moved: SmallVec<[_; 2]> = pairs.iter().map(|(to, _)| demands.remove(to)).collect();
        for (&(to, from), values) in pairs.iter().zip(moved) {
            self.check_writable(to)?;
            values.into_iter().flatten().for_each(|value| demand(demands, from, value));
        }
        Ok(())
    }

    fn undo_copy(&self, inst: &Inst, demands: &mut Demands) {
        for (def, source) in inst.copied() {
            for values in demands.values_mut().filter(|values| values.contains(&Dword::Temp(def))) {
                values.retain(|value| *value != Dword::Temp(def));
                values.extend(Some(source).filter(|&source| source != Dword::Undefined));
            }
        }
    }

    /// Hands the demands at a block's start to its predecessors.
    fn pass_on(
        &mut self,
        id: BlockId,
        demands: Demands,
        work: &mut impl Extend<BlockId>,
    ) -> Result<(), String> {
        let block = &self.function.blocks[id];
        for (location, value) in
            demands.into_iter().flat_map(|(at, all)| all.into_iter().map(move |it| (at, it)))
        {
            let temp = if let Dword::Temp(temp) = value { Some(temp) } else { None };
            let is_input =
                |it: &(Temp, Register)| Some(it.0) == temp && Location::Register(it.1) == location;
            if id == BlockId(0) && self.function.inputs.iter().any(is_input) {
                continue;
            }
            let home = temp.map(|temp| self.homes[temp]);
            let phi = temp.and_then(|temp| self.phis.get(&temp)).filter(|_| home == Some(id));
            let is_scc = temp.is_some_and(|temp| self.function.temps[temp].bank == Bank::Scc);
            if phi.is_none() && (home.unwrap_or_default() >= id || is_scc) {
                return Err(format!("block {}: {value:?} never gets to {location:?}", id.0));
            }
            let by_lane =
                location.is_vector() && temp.is_none_or(|it| !self.function.temps[it].whole_wave);
            for (edge, &from) in block.predecessors(by_lane).iter().enumerate() {
                let value = match phi {
                    Some(&(index, position)) => block.phis[index].inputs[edge].dword(position),
                    // The wave has skipped the definition, and with it every lane that needs it.
                    None if !by_lane && home.is_some_and(|home| from < home) => continue,
                    None => value,
                };
                if self.seen.insert((from, location, value)) {
                    demand(&mut self.pending[from], location, value);
                    work.extend([from]);
                }
            }
        }
        Ok(())
    }
}
