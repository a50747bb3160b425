//! Which temps are live where blocks begin and end.
//!
//! A VGPR is live along the path of one lane, an SGPR or a whole-wave VGPR along the wave's.

use itertools::{Itertools, MinMaxResult};

use super::lists::Lists;
use super::wave::Function;
use crate::abi::Bank;
use crate::index::BlockId;
use crate::machine::{Dword, Temp};

/// The start or the end of a block, numbered in layout order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Boundary(u32);

impl Boundary {
    fn start_of(block: BlockId) -> Self {
        Self(2 * block.0)
    }

    fn end_of(block: BlockId) -> Self {
        Self(2 * block.0 + 1)
    }

    pub fn block(self) -> BlockId {
        BlockId(self.0 / 2)
    }

    pub fn is_end(self) -> bool {
        self.0 % 2 == 1
    }
}

/// A temp is live at every boundary from `first` to `last`.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub first: Boundary,
    pub last: Boundary,
}

/// One dword that a block passes to a phi.
#[derive(Clone, Copy, Debug)]
pub struct PhiInput {
    pub from: BlockId,
    pub def: Temp,
    pub source: Dword,
}

/// A phi's input counts as used within the predecessor, and its def as made within its block.
pub struct Liveness {
    /// The block that defines each temp.
    pub homes: Vec<BlockId>,
    /// By temp.
    runs: Lists<Run>,
    /// By the block that passes them.
    phi_inputs: Lists<PhiInput>,
}

/// What following one temp needs, kept for the next.
struct Search {
    /// On the wave's path and on a lane's, by block.
    floors: [Vec<Floor>; 2],
    work: Vec<BlockId>,
    /// By block, the last temp that was found live at its start.
    marks: Vec<Temp>,
    found: Vec<Run>,
}

/// How far the blocks before one all lead to it, with no way in from behind it. What is live at the
/// start of that one is live in them all, so that a search can jump over them.
#[derive(Clone, Copy)]
struct Floor {
    block: BlockId,
    /// Among those of the blocks after the floor.
    lowest_predecessor: BlockId,
}

fn floors(function: &Function, by_lane: bool) -> Vec<Floor> {
    let predecessors =
        |block: BlockId| function.blocks[block].predecessors(by_lane).iter().copied();
    let mut leads_on = vec![false; function.blocks.len()];
    let mut floors: Vec<Floor> = Vec::with_capacity(leads_on.len());
    let bounds = (0..leads_on.len()).map(|block| predecessors(BlockId::new(block)).minmax());
    let bounds: Vec<_> = bounds.map(MinMaxResult::into_option).collect();
    for block in (0..leads_on.len()).map(BlockId::new) {
        predecessors(block).filter(|&from| from < block).for_each(|from| leads_on[from] = true);
        let mut floor = Floor { block, lowest_predecessor: block };
        while let Some((lowest, highest)) = bounds[floor.block]
            && highest < block
            && let Some(before) = floor.block.index().checked_sub(1).filter(|&it| leads_on[it])
        {
            let lowest =
                lowest.min(floor.lowest_predecessor).min(floors[before].lowest_predecessor);
            floor = Floor { lowest_predecessor: lowest, ..floors[before] };
        }
        floors.push(floor);
    }
    floors
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let homes = homes(function);
        let mut uses = Vec::new();
        if function.blocks.len() > 1 {
            for_each_use(function, |temp, block| {
                if homes[temp] != block {
                    uses.push((temp.0, block));
                }
            });
        }
        let uses = Lists::of(function.temps.len(), uses.iter().copied());
        let inputs: Vec<_> = phi_inputs(function).map(|input| (input.from.0, input)).collect();
        let phi_inputs = Lists::of(function.blocks.len(), inputs.iter().copied());
        let runs = Lists::with_capacity(function.temps.len(), 0);
        let mut liveness = Self { homes, runs, phi_inputs };
        let mut search = Search {
            floors: [false, true].map(|by_lane| floors(function, by_lane)),
            marks: vec![Temp::UNDEF; function.blocks.len()],
            work: Vec::new(),
            found: Vec::new(),
        };
        for temp in (0..function.temps.len()).map(Temp::new) {
            if !uses.get(temp.0).is_empty() {
                search.work.extend(uses.get(temp.0));
                liveness.explore(function, temp, &mut search);
            }
            liveness.runs.close();
        }
        liveness
    }

    /// Follows `temp` back from the blocks in `search.work` to its definition.
    fn explore(&mut self, function: &Function, temp: Temp, search: &mut Search) {
        let Search { floors, work, marks, found } = search;
        let home = self.homes[temp];
        let by_lane = function.temps[temp].follows_lanes();
        let mut add = |first: Boundary, last: Boundary| match found.last_mut() {
            Some(run) if run.first.0 == last.0 + 1 => run.first = first,
            _ => found.push(Run { first, last }),
        };
        while let Some(block) = work.pop() {
            if block <= home || std::mem::replace(&mut marks[block], temp) == temp {
                continue;
            }
            let (floor, start) = (floors[usize::from(by_lane)][block], Boundary::start_of(block));
            if floor.block < block && floor.lowest_predecessor.max(home) >= floor.block {
                add(Boundary::end_of(floor.block.max(home)), start);
                work.push(floor.block);
                continue;
            }
            add(start, start);
            // A wave that skips the definition has no lane that needs the value.
            for &earlier in
                function.blocks[block].predecessors(by_lane).iter().filter(|&&it| it >= home)
            {
                add(Boundary::end_of(earlier), Boundary::end_of(earlier));
                work.push(earlier);
            }
        }
        found.sort_unstable_by_key(|run| run.first);
        self.runs.items.extend(found.drain(..).coalesce(|a, b| match a.last.0 + 1 >= b.first.0 {
            true => Ok(Run { last: a.last.max(b.last), ..a }),
            false => Err((a, b)),
        }));
    }

    pub fn phi_inputs(&self, from: BlockId) -> &[PhiInput] {
        self.phi_inputs.get(from.0)
    }

    pub fn runs(&self, temp: Temp) -> &[Run] {
        self.runs.get(temp.0)
    }

    pub fn is_live_out(&self, temp: Temp, block: BlockId) -> bool {
        let (runs, end) = (self.runs(temp), Boundary::end_of(block));
        runs.get(runs.partition_point(|run| run.last < end)).is_some_and(|run| run.first <= end)
    }

    /// How many temps of `bank` are live out of each block.
    pub fn counts_out(&self, function: &Function, bank: Bank) -> Vec<i32> {
        let mut counts = vec![0; function.blocks.len() + 1];
        for temp in (0..function.temps.len()).map(Temp::new) {
            for run in self.runs(temp).iter().filter(|_| function.temps[temp].bank == bank) {
                counts[run.first.block()] += 1;
                counts[run.last.block().index() + usize::from(run.last.is_end())] -= 1;
            }
        }
        (1..counts.len()).for_each(|block| counts[block] += counts[block - 1]);
        counts
    }
}

/// The block that defines each temp.
pub fn homes(function: &Function) -> Vec<BlockId> {
    let mut homes = vec![BlockId(0); function.temps.len()];
    for (index, block) in function.blocks.iter().enumerate().skip(1) {
        let phis = block.phis.iter().flat_map(|phi| phi.def.iter().copied());
        for temp in phis.chain(block.all_insts().flat_map(|inst| inst.defined())) {
            homes[temp] = BlockId::new(index);
        }
    }
    homes
}

/// Visits each use of a temp, with the block that makes it.
pub fn for_each_use(function: &Function, mut visit: impl FnMut(Temp, BlockId)) {
    for (index, block) in function.blocks.iter().enumerate() {
        let operands =
            block.all_insts().flat_map(|inst| &inst.sources).chain(block.exit.operands());
        for operand in operands {
            operand.temps().for_each(|temp| visit(temp, BlockId::new(index)));
        }
    }
    for input in phi_inputs(function) {
        if let Dword::Temp(temp) = input.source {
            visit(temp, input.from);
        }
    }
}

fn phi_inputs(function: &Function) -> impl Iterator<Item = PhiInput> {
    let phis =
        function.blocks.iter().flat_map(|block| block.phis.iter().map(move |phi| (block, phi)));
    phis.flat_map(|(block, phi)| {
        let predecessors = block.predecessors(function.temps[phi.def[0]].follows_lanes());
        phi.inputs.iter().zip(predecessors).flat_map(|(input, &from)| {
            let defs = phi.def.iter().enumerate();
            defs.map(move |(index, &def)| PhiInput { from, def, source: input.dword(index) })
        })
    })
}
