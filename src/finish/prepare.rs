//! Gives moves one spelling, and builds once the scalar operands that would be built at each use.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::liveness::homes;
use super::wave::Function;
use super::{scc, unused};
use crate::abi::Bank;
use crate::flat::Pseudo;
use crate::graph::{Dominators, Graph};
use crate::index::BlockId;
use crate::isa::{Kind, Modifiers, Opcode};
use crate::machine::{Dword, Inst, Op, Operand, Temp, TempData, Temps};

/// How many dominators are tried as a place outside loops.
const HIGHEST_CLIMB: usize = 64;

pub fn prepare(function: &mut Function) {
    for inst in function.blocks.iter_mut().flat_map(|block| block.all_insts_mut()) {
        normalize(inst, &function.temps);
    }
    spill_base_first(&mut function.blocks[0].insts);
    scc::legalize(function);
    unused::remove(function);
    share_operands(function);
}

/// A move among temps and constants becomes a copy, and any other copy a move.
fn normalize(inst: &mut Inst, temps: &[TempData]) {
    let is_vector = |operand: &Operand| operand.temps().any(|temp| temps[temp].bank == Bank::Vgpr);
    let is_special = |operand: &Operand| {
        matches!(operand, Operand::Fixed(..))
            || operand.temps().any(|temp| temps[temp].bank == Bank::Scc)
    };
    let is_plain = || {
        inst.defs.len() == inst.sources.len()
            && !inst.defs.iter().chain(&inst.sources).any(is_special)
    };
    match (inst.op, inst.defs.first()) {
        (Op::Real(Opcode::s_mov_b32 | Opcode::s_mov_b64 | Opcode::v_mov_b32), _)
            if is_plain() && *inst.modifiers == Modifiers::NONE =>
        {
            inst.op = Op::Copy
        }
        (Op::Copy, Some(def)) if !is_plain() => {
            inst.op = Op::Real(match def {
                _ if is_vector(def) => Opcode::v_mov_b32,
                Operand::Fixed(_, 2) => Opcode::s_mov_b64,
                _ if def.temps().count() == 2 => Opcode::s_mov_b64,
                _ => Opcode::s_mov_b32,
            });
        }
        (Op::Pseudo(Pseudo::ReadPair(register)), _) => {
            (inst.op, inst.sources) =
                (Opcode::s_mov_b64.into(), smallvec![Operand::Fixed(register, 2)]);
        }
        (Op::Pseudo(Pseudo::WritePair(register)), _) => {
            (inst.op, inst.defs) =
                (Opcode::s_mov_b64.into(), smallvec![Operand::Fixed(register, 2)]);
        }
        (Op::Pseudo(Pseudo::SpillBase), _) => {
            let offset = inst.sources.pop().unwrap_or(Operand::Off);
            inst.sources = smallvec![Operand::Temps(inst.used().collect()), offset];
        }
        (Op::Real(opcode), _) if !inst.modifiers.lds => {
            let missing = opcode.info().defs.iter().skip(inst.defs.len());
            inst.defs.extend(missing.filter(|slot| !slot.optional).map(|_| Operand::Off));
        }
        _ => {}
    }
}

/// No VGPR can be spilled before `Pseudo::SpillBase`, so only what it needs may come before it.
fn spill_base_first(insts: &mut Vec<Inst>) {
    let Some(last) = insts.iter().position(|inst| inst.op == Op::Pseudo(Pseudo::SpillBase)) else {
        return;
    };
    let mut needed: SmallVec<[Temp; 16]> = insts[last].used().collect();
    let mut is_early = vec![true; last + 1];
    for (inst, is_early) in insts[..last].iter().zip(&mut is_early).rev() {
        *is_early = inst.defined().any(|def| needed.contains(&def));
        needed.extend(inst.used().filter(|_| *is_early));
    }
    let mut is_early = is_early.into_iter();
    let early: Vec<_> = insts.extract_if(..=last, |_| is_early.next() == Some(true)).collect();
    insts.splice(..0, early);
}

/// A source, by its block, instruction and position.
type Site = (BlockId, u32, u8);

/// An SGPR tuple whose temps may have to be elsewhere too, or a constant in M0, is built by one
/// copy that dominates its uses, outside their loops. Coalescing removes what it can of that.
fn share_operands(function: &mut Function) {
    let shared = contested_operands(function);
    if shared.is_empty() {
        return;
    }
    let homes = homes(function);
    let dominators =
        Dominators::of(&Graph::new(function.blocks.iter().map(|it| it.exit.successors())));
    let mut copies = Vec::new();
    for (operand, sites) in shared {
        let Some(block) = place(function, &dominators, &homes, &operand, &sites) else { continue };
        let (first_block, first_index, _) = sites[0];
        let origin = function.blocks[first_block].insts[first_index as usize].origin;
        let width = if let Operand::Temps(temps) = &operand { temps.len() } else { 1 };
        let temps: Temps =
            (0..width).map(|index| Temp::new(function.temps.len() + index)).collect();
        function
            .temps
            .extend(temps.iter().map(|_| TempData { bank: Bank::Sgpr, whole_wave: false }));
        for &(block, index, position) in &sites {
            function.blocks[block].insts[index as usize].sources[usize::from(position)] =
                Operand::Temps(temps.clone());
        }
        let before = if block == first_block { first_index } else { u32::MAX };
        copies.push((
            block,
            before,
            Inst::new(Op::Copy, [Operand::Temps(temps)], [operand], origin),
        ));
    }
    copies.sort_by_key(|&(block, before, _)| (block, before));
    let mut copies = copies.into_iter().peekable();
    while let Some(&(block, ..)) = copies.peek() {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let insts = &mut function.blocks[block].insts;
        insts.reserve(old.len() + 4);
        for (inst, index) in old.into_iter().map(Some).zip(0..).chain([(None, u32::MAX)]) {
            while let Some((.., copy)) = copies.next_if(|it| (it.0, it.1) == (block, index)) {
                insts.push(copy);
            }
            insts.extend(inst);
        }
    }
}

/// Where a temp is bound to be: in which tuple, and at which position.
type Seat = Option<(u32, usize)>;

/// The operands worth sharing, in the order of their first uses.
fn contested_operands(function: &Function) -> Vec<(Operand, SmallVec<[Site; 4]>)> {
    let seats = seats(function);
    let mut indices = FxHashMap::<&Operand, usize>::default();
    let mut found: Vec<(&Operand, SmallVec<[Site; 4]>)> = Vec::new();
    let mut tuples_joined = vec![0u32; function.temps.len()];
    for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
        for (inst, index) in block.insts.iter().zip(0..).filter(|(inst, _)| inst.op != Op::Copy) {
            for (position, source) in inst.sources.iter().enumerate() {
                let is_built = match source {
                    Operand::Const(_) => inst.source_kind(position) == Some(Kind::M0),
                    Operand::Temps(temps)
                        if temps.len() > 1 && inst.tied_source() != Some(position) =>
                    {
                        source.temps().all(|temp| function.temps[temp].bank == Bank::Sgpr)
                            && !is_seated(&seats, source, temps.len())
                    }
                    _ => false,
                };
                if is_built {
                    let entry = *indices.entry(source).or_insert_with(|| {
                        source.temps().for_each(|temp| tuples_joined[temp] += 1);
                        found.push((source, SmallVec::new()));
                        found.len() - 1
                    });
                    found[entry].1.push((id, index, position as u8));
                }
            }
        }
    }
    let is_contested = |operand: &Operand| {
        matches!(operand, Operand::Const(_))
            || operand.temps().any(|temp| seats[temp].is_some() || tuples_joined[temp] > 1)
    };
    let is_repeated =
        |sites: &[Site]| sites.len() > 1 || function.blocks[sites[0].0].loop_depth > 0;
    found.retain(|(operand, sites)| is_contested(operand) && is_repeated(sites));
    found.into_iter().map(|(operand, sites)| (operand.clone(), sites)).collect()
}

fn seats(function: &Function) -> Vec<Seat> {
    let mut seats = vec![None; function.temps.len()];
    for &(temp, register) in &function.inputs {
        seats[temp] = Some((u32::MAX, register.index()));
    }
    let mut seat = |temps: &Temps| {
        for (position, &temp) in temps.iter().enumerate().filter(|(_, temp)| **temp != Temp::UNDEF)
        {
            seats[temp] = (temps.len() > 1).then_some((temps[0].0, position));
        }
    };
    for block in &function.blocks {
        block.phis.iter().for_each(|phi| seat(&phi.def));
        for def in block.all_insts().flat_map(|inst| &inst.defs) {
            if let Operand::Temps(temps) = def {
                seat(temps);
            }
        }
    }
    seats
}

fn is_seated(seats: &[Seat], operand: &Operand, width: usize) -> bool {
    let seat =
        |index| if let Dword::Temp(temp) = operand.dword(index) { seats[temp] } else { None };
    seat(0).is_some_and(|(tuple, start)| {
        start % width.min(4) == 0
            && (1..width).all(|index| seat(index) == Some((tuple, start + index)))
    })
}

/// The block to build `operand` in, if one is any better than building it at each site.
fn place(
    function: &Function,
    dominators: &Dominators,
    homes: &[BlockId],
    operand: &Operand,
    sites: &[Site],
) -> Option<BlockId> {
    let is_available = |block: BlockId| {
        operand.temps().all(|temp| {
            let is_in_tail =
                || function.blocks[block].tail.iter().flat_map(Inst::defined).any(|it| it == temp);
            dominators.dominates(homes[temp], block) && !(homes[temp] == block && is_in_tail())
        })
    };
    let blocks = sites.iter().map(|site| site.0);
    if !blocks.clone().all(|block| dominators.is_reachable(block)) {
        return None;
    }
    let common = blocks.reduce(|a, b| dominators.common_ancestor(a, b))?;
    let depth = |block: BlockId| function.blocks[block].loop_depth;
    let above = std::iter::successors(Some(common), |&block| {
        dominators.parent(block).filter(|_| depth(block) > 0)
    });
    let best = above
        .take(HIGHEST_CLIMB)
        .take_while(|&block| is_available(block))
        .min_by_key(|&block| depth(block))?;
    let is_gain = sites.len() > 1 || depth(best) < depth(common);
    (is_gain && sites.iter().any(|site| depth(site.0) >= depth(best))).then_some(best)
}
