//! Waterfall loops, for scalar operands that differ between lanes.
//!
//! Each iteration takes the first lane's value, and serves all the lanes that have the same.

use std::mem::take;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::exec::{EXEC, Run, compute, copy, move_mask, runs};
use super::wave::{Block, Exit, Function};
use crate::abi::Bank;
use crate::diagnostic::Diagnostic;
use crate::flat::Pseudo;
use crate::index::BlockId;
use crate::isa::{self, Kind, Modifiers, Opcode, Os, Space, Unit};
use crate::machine::{Inst, Op, Operand, Temp, TempData, Temps};

/// The most accesses that share a loop.
const LONGEST_GROUP: usize = 16;

/// The VGPRs that stand where the instruction needs SGPRs.
fn misplaced(inst: &Inst, temps: &[TempData]) -> Option<Temps> {
    let scalar = scalar_sources(inst).flat_map(|index| inst.sources[index].temps());
    let mut vector = scalar.filter(|&temp| temps[temp].bank == Bank::Vgpr).peekable();
    vector.peek().is_some().then(|| vector.sorted().dedup().collect())
}

fn scalar_sources(inst: &Inst) -> impl Iterator<Item = usize> + '_ {
    (0..inst.sources.len()).filter(|&index| {
        matches!(inst.source_kind(index), Some(Kind::Sgpr | Kind::Scalar | Kind::M0))
    })
}

/// `may_start_empty` says that the function may run with no lane at all.
pub fn add_loops(function: &mut Function, may_start_empty: bool) -> Result<(), Diagnostic> {
    let temps = &function.temps;
    let mut needy = function
        .blocks
        .iter()
        .flat_map(|block| &block.insts)
        .filter(|inst| misplaced(inst, temps).is_some())
        .peekable();
    if needy.peek().is_none() {
        return Ok(());
    }
    if let Some(inst) = needy.find(|inst| inst.unit() == Some(Unit::ScalarMemory)) {
        return Err(Diagnostic::new(
            inst.origin.span,
            "this scalar load's address differs between lanes",
        ));
    }
    let loads = if may_start_empty { Loads::default() } else { Loads::of(function) };
    let may_join = |group: &[Inst], inst: &Inst| {
        group.len() < LONGEST_GROUP
            && [&group[0], inst].iter().all(|it| it.tied_source().is_none())
            && group.iter().all(|other| !other.memory.conflicts_with(&inst.memory))
    };
    let mut firsts = vec![BlockId(0)];
    let mut contents = Vec::new();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let runs = runs(take(&mut block.insts), |inst| misplaced(inst, temps), may_join);
        let loops = runs.iter().filter(|run| matches!(run, Run::Group(..))).count();
        firsts.push(BlockId::new(firsts[index].index() + 1 + 2 * loops));
        contents.push(runs);
    }
    for (mut block, runs) in take(&mut function.blocks).into_iter().zip(contents) {
        renumber(&mut block, &firsts);
        // Where helper lanes are switched off, no lane may be left to give a valid address.
        let mut may_be_empty = false;
        for run in runs {
            match run {
                Run::Plain(inst) => {
                    if inst.writes_exec() {
                        may_be_empty = inst.op == Op::Real(Opcode::s_and_saveexec_b64);
                    }
                    block.insts.push(inst);
                }
                Run::Group(vgprs, group) => {
                    let loads = if may_be_empty { Vec::new() } else { loads.behind(&vgprs) };
                    add_loop(function, &mut block, &vgprs, &loads, group);
                }
            }
        }
        function.blocks.push(block);
    }
    Ok(())
}

fn renumber(block: &mut Block, firsts: &[BlockId]) {
    for from in block.lane_predecessors.iter_mut().chain(&mut block.wave_predecessors) {
        *from = BlockId(firsts[from.index() + 1].0 - 1);
    }
    match &mut block.exit {
        Exit::Jump(next) => *next = firsts[*next],
        Exit::Branch { taken, otherwise, .. } => {
            (*taken, *otherwise) = (firsts[*taken], firsts[*otherwise])
        }
        Exit::Return(_) | Exit::End => {}
    }
}

/// Writes out `block` so far and the loop. `block` becomes what follows them.
fn add_loop(
    function: &mut Function,
    block: &mut Block,
    vgprs: &[Temp],
    loads: &[&Inst],
    mut group: Vec<Inst>,
) {
    let origin = group[0].origin;
    let is_atomic = copy_tied_data(function, block, &mut group);
    let [before, body, after] = [0, 1, 2].map(|index| BlockId::new(function.blocks.len() + index));
    let [all, left] = [(); 2].map(|()| function.new_mask());
    let only_from = |from: SmallVec<[BlockId; 4]>, block: Block| Block {
        lane_predecessors: from.clone(),
        wave_predecessors: from,
        ..block
    };
    let rest = Block {
        head: vec![move_mask(&EXEC, &all, origin)],
        tail: take(&mut block.tail),
        exit: take(&mut block.exit),
        exit_origin: block.exit_origin,
        loop_depth: block.loop_depth,
        ..Block::default()
    };
    let first = std::mem::replace(block, only_from(smallvec![body], rest));
    let tail = vec![move_mask(&all, &EXEC, origin)];
    function.blocks.push(Block { tail, exit: Exit::Jump(body), exit_origin: origin, ..first });
    let inst = Inst::new(Opcode::s_cbranch_execnz, [], [], origin);
    let keys = if loads.is_empty() { vgprs.to_vec() } else { addresses(loads).collect() };
    // The lanes that are left need the keys again, so these stay live until the others are served.
    let nothing = Op::Pseudo(Pseudo::Wait { vector: false, local: false });
    let hold = Inst::new(nothing, [], keys.iter().copied().map(Operand::temp), origin);
    let repeated = Block {
        insts: serve(function, &keys, loads, &left, group),
        tail: vec![hold, compute(Opcode::s_xor_b64, &EXEC, [&EXEC, &left], origin)],
        exit: Exit::Branch { inst: Box::new(inst), taken: body, otherwise: after },
        exit_origin: origin,
        loop_depth: block.loop_depth + 1,
        ..Block::default()
    };
    let repeated = only_from(smallvec![before, body], repeated);
    // Each lane makes the access once. The back edge only keeps a load's result apart from the
    // operands of later iterations, but for an atomic those are the same registers.
    let lane_predecessors = if is_atomic { smallvec![before] } else { repeated.lane_predecessors };
    function.blocks.push(Block { lane_predecessors, ..repeated });
}

/// Gives a lone access that overwrites its data a copy of its own before the loop, and says if it did.
fn copy_tied_data(function: &mut Function, block: &mut Block, group: &mut [Inst]) -> bool {
    let [access] = group else { return false };
    let Some(Operand::Temps(data)) = access.tied_source().map(|tied| &mut access.sources[tied])
    else {
        return false;
    };
    for temp in data.iter_mut().filter(|temp| **temp != Temp::UNDEF) {
        let own = function.new_temp(Bank::Vgpr);
        block.insts.push(copy(
            &Operand::temp(own),
            &Operand::temp(std::mem::replace(temp, own)),
            access.origin,
        ));
    }
    true
}

/// One iteration, which saves in `left` the lanes that it starts with.
///
/// A memory access waits five instructions for the SGPRs, so narrow comparisons cost no more.
fn serve(
    function: &mut Function,
    keys: &[Temp],
    loads: &[&Inst],
    left: &Operand,
    group: Vec<Inst>,
) -> Vec<Inst> {
    let origin = group[0].origin;

    let mut scalars: Vec<(Temp, Temp)> =
        keys.iter().map(|&key| (key, function.new_temp(Bank::Sgpr))).collect();
    let pairs = || scalars.iter().map(|&(vgpr, sgpr)| (Operand::temp(vgpr), Operand::temp(sgpr)));
    let mut insts = pairs()
        .map(|(vgpr, sgpr)| compute(Opcode::v_readfirstlane_b32, &sgpr, [&vgpr], origin))
        .collect_vec();
    insts.push(move_mask(left, &EXEC, origin));
    insts.extend(
        pairs().map(|(vgpr, sgpr)| {
            compute(Opcode::v_cmpx_eq_u32, &Operand::Off, [&sgpr, &vgpr], origin)
        }),
    );
    for load in loads {
        let results = function.new_temps(Bank::Sgpr, load.defined().count());
        scalars.extend(load.defined().zip(results.iter().copied()));
        insts.extend(
            scalar_load(load).map(|inst| Inst { defs: smallvec![Operand::Temps(results)], ..inst }),
        );
    }
    let reading = 2 * keys.len() + 1;
    insts.extend(group);
    for inst in &mut insts[reading..] {
        for index in scalar_sources(inst).collect_vec() {
            let Operand::Temps(temps) = &mut inst.sources[index] else { continue };
            for temp in temps.iter_mut() {
                *temp = scalars.iter().find(|pair| pair.0 == *temp).map_or(*temp, |pair| pair.1);
            }
        }
    }
    insts
}

/// The same access for a uniform address, if it is a load of global memory that never changes.
fn scalar_load(load: &Inst) -> Option<Inst> {
    let access = load.info()?.memory.filter(|access| access.space == Space::Global)?;
    let opcode = Opcode::for_memory(isa::Memory { space: Space::Scalar, ..access })?;
    let sources = match &load.sources[..] {
        [address, Operand::Off] => [address.clone(), Operand::Off],
        [offset, base] => [base.clone(), offset.clone()],
        _ => return None,
    };
    let is_constant = load.memory.reads.is_empty() && !load.memory.has_side_effects();
    let modifiers = Modifiers { offset: load.modifiers.offset, ..Modifiers::default() };
    (is_constant && modifiers.offset >= 0).then(|| Inst {
        modifiers: modifiers.into(),
        memory: load.memory,
        ..Inst::new(opcode, [], sources, load.origin)
    })
}

/// The VGPRs in the addresses of the loads.
fn addresses(loads: &[&Inst]) -> impl Iterator<Item = Temp> {
    loads.iter().flat_map(|load| load.sources[0].temps()).unique()
}

/// The loads that could be scalar ones, by each of their results.
#[derive(Default)]
struct Loads(FxHashMap<Temp, Inst>);

impl Loads {
    /// Under HSA a vector load may be unaligned. What a callable function never changes, its caller
    /// may have stored, and the scalar cache would not show that.
    fn of(function: &Function) -> Self {
        let interface = &function.interface;
        let is_safe = interface.target.os != Os::Hsa && interface.convention.is_entry();
        let insts = function.blocks.iter().flat_map(|block| &block.insts);
        let loads = insts.filter(|inst| is_safe && scalar_load(inst).is_some());
        Self(loads.flat_map(|load| load.defined().map(|temp| (temp, load.clone()))).collect())
    }

    /// The loads that make all of `vgprs` from fewer others, or none. The loop then runs over those.
    fn behind(&self, vgprs: &[Temp]) -> Vec<&Inst> {
        let loads: Option<Vec<&Inst>> = vgprs.iter().map(|vgpr| self.0.get(vgpr)).collect();
        let loads = loads.into_iter().flatten().unique_by(|load| &load.defs[0]).collect_vec();
        if addresses(&loads).count() < vgprs.len() { loads } else { Vec::new() }
    }
}
