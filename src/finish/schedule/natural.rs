//! The order that selection gave, adjusted so that results can take the registers meant for them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::region::{Builder, Region, Task};
use crate::finish::allocate::requires_vcc;
use crate::finish::lists::Lists;
use crate::finish::wave::{Block, Exit, Function};
use crate::isa::{Format, Target, Unit};
use crate::machine::{Dword, Op, Operand, Temp};

/// How many tasks a search for a path looks at.
const SEARCH_LIMIT: usize = 48;
/// How many of a phi's other inputs each input is compared with.
const RIVALS: usize = 3;
/// How many readers of an input may go before the tuple that displaces it.
const PROMPT_READERS: usize = 4;
/// How many instructions are searched for such tuples.
const TUPLE_SEARCH: usize = 128;

/// For a temp, those whose register it should take over.
pub struct Successions {
    olds: FxHashMap<Temp, SmallVec<[Temp; 2]>>,
    /// Inputs that are in the way of a tuple: the new temp, and the input.
    displaced: Vec<(Temp, Temp)>,
}

impl Successions {
    /// Phis, results and tied operands need a copy unless the old value dies before the new is made.
    pub fn of(function: &Function) -> Self {
        let mut olds = FxHashMap::<Temp, SmallVec<[Temp; 2]>>::default();
        let (mut is_scheduled, mut tied) = (vec![false; function.temps.len()], Vec::new());
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            inst.defined().for_each(|temp| is_scheduled[temp] = true);
            tied.extend(inst.tied_source().map(|source| (&inst.defs[0], &inst.sources[source])));
        }
        let mut add = |new: Dword, old: Dword| {
            if let (Dword::Temp(new), Dword::Temp(old)) = (new, old)
                && is_scheduled[new]
            {
                olds.entry(new).or_default().push(old);
            }
        };
        for block in &function.blocks {
            for phi in &block.phis {
                for (position, &def) in phi.def.iter().enumerate() {
                    let inputs = phi.inputs.iter().map(|input| input.dword(position));
                    for new in inputs.clone() {
                        inputs
                            .clone()
                            .take(RIVALS)
                            .chain([Dword::Temp(def)])
                            .for_each(|old| add(new, old));
                    }
                }
            }
            if let Exit::Return(results) = &block.exit {
                for (result, register) in results.iter().zip(&function.interface.results) {
                    let input = function.inputs.iter().find(|(_, at)| at == register);
                    if let Some(&(old, _)) = input {
                        add(result.dword(0), Dword::Temp(old));
                    }
                }
            }
        }
        for (def, source) in tied.into_iter().rev() {
            for (position, new) in def.temps().enumerate() {
                if let Dword::Temp(old) = source.dword(position) {
                    // A chain of tied operands takes its register at its start.
                    let inherited = olds.insert(new, SmallVec::from_slice(&[old]));
                    olds.extend(inherited.map(|inherited| (old, inherited)));
                }
            }
        }
        Self { olds, displaced: displaced_inputs(function) }
    }

    /// Pairs of tasks that had better run in that order.
    pub fn wishes(&self, builder: &Builder, region: &Region) -> Vec<(u32, u32)> {
        let mut wishes = Vec::new();
        for new in region.values.iter().filter(|_| !self.olds.is_empty()) {
            let Some((maker, olds)) = new.maker.zip(self.olds.get(&new.temp)) else { continue };
            let olds = olds.iter().filter(|&&old| old != new.temp);
            for old in olds.filter_map(|&old| builder.value_of(region, old)) {
                wish_dead_before(region, old, maker, &mut wishes);
            }
        }
        for &(new, old) in &self.displaced {
            let Some((new, old)) = builder.value_of(region, new).zip(builder.value_of(region, old))
            else {
                continue;
            };
            // The tuple is most likely an address, which must not wait for much.
            let is_prompt = |&reader: &u32| {
                region
                    .reads(reader)
                    .filter_map(|(_, value)| value.maker)
                    .all(|maker| region.reads.get(maker).is_empty())
            };
            let readers = region.readers.get(old);
            if let Some(maker) = region.values[new as usize]
                .maker
                .filter(|_| readers.len() <= PROMPT_READERS && readers.iter().all(is_prompt))
            {
                wish_dead_before(region, old, maker, &mut wishes);
            }
        }
        wishes
    }
}

/// A tuple that holds an input can stay where that is, in place of the inputs beside it.
fn displaced_inputs(function: &Function) -> Vec<(Temp, Temp)> {
    let inputs = &function.inputs;
    let register_of = |temp| inputs.iter().find(|input| input.0 == temp).map(|input| input.1);
    let mut displaced = Vec::new();
    for inst in function.blocks[0].insts.iter().take(TUPLE_SEARCH) {
        for (index, source) in inst.sources.iter().enumerate() {
            let Operand::Temps(temps) = source else { continue };
            let first = temps.iter().enumerate().filter(|_| temps.len() > 1).find_map(
                |(position, &temp)| {
                    let register = register_of(temp)?;
                    register
                        .index()
                        .checked_sub(position)
                        .filter(|first| register.is_vgpr() || first % 2 == 0)
                },
            );
            let tuple = if inst.op == Op::Copy { &inst.defs[index] } else { source };
            let Some(first) = first else { continue };
            for &(old, register) in inputs {
                if let Some(position) = register.index().checked_sub(first)
                    && let Dword::Temp(new) = tuple.dword(position)
                    && temps[position] != old
                    && displaced.iter().all(|&(_, known)| known != old)
                {
                    displaced.push((new, old));
                }
            }
        }
    }
    displaced
}

fn wish_dead_before(region: &Region, value: u32, task: u32, wishes: &mut Vec<(u32, u32)>) {
    let readers = region.readers.get(value);
    if !region.values[value as usize].outlives_block && !reaches_any(region, task, readers) {
        let others = readers.iter().rev().take(SEARCH_LIMIT).filter(|&&it| it != task);
        wishes.extend(others.map(|&reader| (reader, task)));
    }
}

/// The masks that have to be in VCC had better take turns there.
pub fn turns_in_vcc(
    block: &Block,
    builder: &Builder,
    region: &Region,
    target: Target,
    wishes: &mut Vec<(u32, u32)>,
) {
    let mut turns = Vec::new();
    for (task, Task { insts, .. }) in (0..).zip(&region.tasks) {
        let insts = block.insts[insts.start as usize..insts.end as usize].iter();
        for operand in insts
            .filter(|inst| inst.unit() == Some(Unit::Vector))
            .flat_map(|inst| requires_vcc(inst, target))
        {
            let value = operand.temps().next().and_then(|temp| builder.value_of(region, temp));
            let maker = value.map_or(Some(task), |value| region.values[value as usize].maker);
            turns.extend(maker.map(|maker| (maker, value)));
        }
    }
    turns.sort_unstable();
    turns.dedup();
    let mut held = None;
    for (maker, value) in turns {
        if let Some(held) = held {
            wish_dead_before(region, held, maker, wishes);
        }
        if let Some(value) = value.filter(|&it| !region.readers.get(it).is_empty()) {
            held = Some(value);
        }
    }
}

/// The comparison that decides a branch goes last, where it can have VCC or write exec itself.
pub fn deciding_comparison_last(block: &Block, region: &Region, wishes: &mut Vec<(u32, u32)>) {
    let operands = || block.tail.iter().flat_map(|inst| &inst.sources).chain(block.exit.operands());
    let is_sink = |task: &u32| region.successors.get(*task).is_empty();
    let decides = |task: &u32| {
        let insts = &region.tasks[*task as usize].insts;
        let inst = &block.insts[insts.start as usize];
        inst.info().is_some_and(|info| info.format == Format::Vopc)
            && (insts.end as usize == block.insts.len() || operands().any(|it| *it == inst.defs[0]))
    };
    let sinks = || region.task_ids().filter(is_sink);
    let last = sinks().rfind(decides).filter(|_| !matches!(block.exit, Exit::Return(_)));
    if let Some(last) = last.filter(|&last| wishes.iter().all(|&(first, _)| first != last)) {
        wishes.extend(sinks().filter(|&it| it != last).map(|it| (it, last)));
    }
}

/// Whether a short search finds a path from `start` to one of the sorted `goals`.
fn reaches_any(region: &Region, start: u32, goals: &[u32]) -> bool {
    let last = goals.last().copied().unwrap_or(0);
    let mut found = SmallVec::<[u32; SEARCH_LIMIT]>::from_slice(&[start]);
    let mut next = 0;
    while let Some(&task) = found.get(next) {
        for edge in region.successors.get(task).iter().take_while(|edge| edge.task <= last) {
            if goals.binary_search(&edge.task).is_ok() {
                return true;
            }
            if found.len() < SEARCH_LIMIT && !found.contains(&edge.task) {
                found.push(edge.task);
            }
        }
        next += 1;
    }
    false
}

/// Grants the wishes that can be granted, which become edges, and leaves exports to the end, since
/// their sources cannot be overwritten without a wait.
pub fn order(region: &mut Region, wishes: &[(u32, u32)]) -> Vec<u32> {
    let count = region.tasks.len();
    let order: Vec<u32> = match wishes.iter().any(|(first, then)| first > then)
        || region.tasks.iter().any(|task| task.is_export)
    {
        true => sort(region, wishes),
        false => region.task_ids().collect(),
    };
    if !wishes.is_empty() {
        let mut positions = vec![0; count];
        order.iter().zip(0..).for_each(|(&task, position)| positions[task as usize] = position);
        let is_granted =
            |&(first, then): &(u32, u32)| positions[first as usize] < positions[then as usize];
        region.link(wishes.iter().copied().filter(is_granted));
    }
    order
}

fn sort(region: &Region, wishes: &[(u32, u32)]) -> Vec<u32> {
    let count = region.tasks.len();
    let wishers = Lists::of(count, wishes.iter().copied());
    let mut needs: Vec<_> =
        region.task_ids().map(|task| region.predecessors.get(task).len()).collect();
    let mut wants = vec![0; count];
    wishes.iter().for_each(|&(_, then)| wants[then as usize] += 1);
    let rank = |task: u32, wants: &[u32]| {
        Reverse((wants[task as usize] > 0, region.tasks[task as usize].is_export, task))
    };
    let roots = region.task_ids().filter(|&task| needs[task as usize] == 0);
    let mut ready: BinaryHeap<_> = roots.map(|task| rank(task, &wants)).collect();
    let (mut order, mut is_done) = (Vec::with_capacity(count), vec![false; count]);
    while let Some(Reverse((.., task))) = ready.pop() {
        if std::mem::replace(&mut is_done[task as usize], true) {
            continue;
        }
        order.push(task);
        for &then in wishers.get(task) {
            wants[then as usize] -= 1;
            if wants[then as usize] == 0 && needs[then as usize] == 0 {
                ready.push(rank(then, &wants));
            }
        }
        for edge in region.successors.get(task) {
            needs[edge.task as usize] -= 1;
            if needs[edge.task as usize] == 0 {
                ready.push(rank(edge.task, &wants));
            }
        }
    }
    order
}
