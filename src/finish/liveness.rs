//! Which temps are live where blocks begin and end.
//!
//! A VGPR is live along the path of one lane, an SGPR or a whole-wave VGPR along the wave's.
//!
//! Many temps that each cross many branches have quadratically many holes. So once a budget is
//! spent, a temp that is slow to follow counts as live all the way to where it is last needed.

use itertools::{Itertools, MinMaxResult};

use super::lists::Lists;
use super::wave::Function;
use crate::abi::Bank;
use crate::index::BlockId;
use crate::machine::{Dword, Temp};

/// The budget for following temps: so many edges, and more for each temp.
const STEPS: usize = 1 << 17;
const STEPS_PER_TEMP: usize = 32;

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
    steps_left: usize,
}

/// A loop, as the blocks from its header to its last latch.
#[derive(Clone, Copy)]
struct Cycle {
    header: BlockId,
    latch: BlockId,
}

/// For each block, the innermost loop that holds it and has an earlier header, and its own.
struct Nesting(Vec<[Option<Cycle>; 2]>);

impl Nesting {
    fn of(function: &Function) -> Self {
        let mut open: Vec<Cycle> = Vec::new();
        let loops = (0..).map(BlockId).zip(&function.blocks).map(|(header, block)| {
            while open.pop_if(|it| it.latch < header).is_some() {}
            let last = block.lane_predecessors.iter().chain(&block.wave_predecessors).max();
            let own = last.filter(|&&last| last >= header).map(|&latch| Cycle { header, latch });
            let around = open.last().copied();
            open.extend(own);
            [around, own]
        });
        Self(loops.collect())
    }

    /// The last boundary at which a temp from `home` can be live, if no block after `user` uses it.
    fn reach(&self, home: BlockId, user: BlockId) -> Boundary {
        let [around, own] = self.0[user];
        let loops = std::iter::successors(own.or(around), |it| self.0[it.header][0]);
        let ends = loops.take_while(|it| it.header > home).map(|it| Boundary::end_of(it.latch));
        ends.fold(Boundary::start_of(user), Boundary::max)
    }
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
            steps_left: STEPS,
        };
        let mut nesting = None;
        for temp in (0..function.temps.len()).map(Temp::new) {
            if let Some(&user) = uses.get(temp.0).iter().max() {
                search.work.extend(uses.get(temp.0));
                search.steps_left += STEPS_PER_TEMP + search.work.len();
                if !liveness.explore(function, temp, &mut search) {
                    let home = liveness.homes[temp];
                    let last =
                        nesting.get_or_insert_with(|| Nesting::of(function)).reach(home, user);
                    liveness.runs.items.push(Run { first: Boundary::end_of(home), last });
                }
            }
            liveness.runs.close();
        }
        liveness
    }

    /// Follows `temp` back from the blocks in `search.work` to its definition, unless that takes too long.
    fn explore(&mut self, function: &Function, temp: Temp, search: &mut Search) -> bool {
        let Search { floors, work, marks, found, steps_left } = search;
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
            let predecessors = function.blocks[block].predecessors(by_lane);
            let jumps = floor.block < block && floor.lowest_predecessor.max(home) >= floor.block;
            let steps = if jumps { 1 } else { predecessors.len() };
            if steps > *steps_left && !must_be_exact(function, temp) {
                work.clear();
                found.clear();
                return false;
            }
            *steps_left = steps_left.saturating_sub(steps);
            if jumps {
                add(Boundary::end_of(floor.block.max(home)), start);
                work.push(floor.block);
                continue;
            }
            add(start, start);
            // A wave that skips the definition has no lane that needs the value.
            for &earlier in predecessors.iter().filter(|&&it| it >= home) {
                add(Boundary::end_of(earlier), Boundary::end_of(earlier));
                work.push(earlier);
            }
        }
        found.sort_unstable_by_key(|run| run.first);
        self.runs.items.extend(found.drain(..).coalesce(|a, b| match a.last.0 + 1 >= b.first.0 {
            true => Ok(Run { last: a.last.max(b.last), ..a }),
            false => Err((a, b)),
        }));
        true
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

/// These cannot give way where something else needs their register.
fn must_be_exact(function: &Function, temp: Temp) -> bool {
    function.temps[temp].bank == Bank::Scc || function.inputs.iter().any(|input| input.0 == temp)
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
