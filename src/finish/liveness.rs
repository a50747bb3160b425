//! Which temps are live where blocks begin and end.
//!
//! A VGPR is live along the path of one lane, an SGPR or a whole-wave VGPR along the wave's.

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
    starts: Vec<u32>,
    runs: Vec<Run>,
    /// In the order of their blocks.
    phi_inputs: Vec<PhiInput>,
}

/// What following one temp needs, kept for the next.
struct Search {
    work: Vec<BlockId>,
    /// By boundary, the last temp that was found live there.
    marks: Vec<Temp>,
    reached: Vec<Boundary>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let homes = homes(function);
        let mut uses = Vec::new();
        if function.blocks.len() > 1 {
            for_each_use(function, |temp, block| {
                if homes[temp] != block {
                    uses.push((temp, block));
                }
            });
        }
        uses.sort_unstable();
        let mut phi_inputs: Vec<_> = phi_inputs(function).collect();
        phi_inputs.sort_by_key(|input| input.from);
        let mut liveness = Self { homes, starts: Vec::new(), runs: Vec::new(), phi_inputs };
        let marks = vec![Temp::UNDEF; 2 * function.blocks.len()];
        let mut search = Search { marks, work: Vec::new(), reached: Vec::new() };
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let temp = uses[0].0;
            liveness.starts.resize(temp.index() + 1, liveness.runs.len() as u32);
            search.work.extend(uses.iter().map(|&(_, block)| block));
            liveness.explore(function, temp, &mut search);
        }
        liveness.starts.resize(function.temps.len() + 1, liveness.runs.len() as u32);
        liveness
    }

    /// Follows `temp` back from the blocks in `search.work` to its definition.
    fn explore(&mut self, function: &Function, temp: Temp, search: &mut Search) {
        let Search { work, marks, reached } = search;
        let home = self.homes[temp];
        let by_lane = function.temps[temp].follows_lanes();
        let mut reach = |boundary: Boundary| {
            let is_new = std::mem::replace(&mut marks[boundary.0 as usize], temp) != temp;
            reached.extend(is_new.then_some(boundary));
            is_new
        };
        while let Some(block) = work.pop() {
            if block > home && reach(Boundary::start_of(block)) {
                // A wave that skips the definition has no lane that needs the value.
                let earlier = function.blocks[block].predecessors(by_lane).iter().copied();
                work.extend(earlier.filter(|&it| it >= home && reach(Boundary::end_of(it))));
            }
        }
        // Looking only for the ends of runs keeps the sorting small.
        let is_live = |index: u32| marks.get(index as usize) == Some(&temp);
        reached.retain(|it| !is_live(it.0 - 1) || !is_live(it.0 + 1));
        reached.sort_unstable();
        let mut ends = reached.drain(..);
        while let Some(first) = ends.next() {
            let last = if is_live(first.0 + 1) { ends.next() } else { None };
            self.runs.push(Run { first, last: last.unwrap_or(first) });
        }
    }

    pub fn phi_inputs(&self, from: BlockId) -> &[PhiInput] {
        let rest = &self.phi_inputs[self.phi_inputs.partition_point(|input| input.from < from)..];
        &rest[..rest.partition_point(|input| input.from == from)]
    }

    pub fn runs(&self, temp: Temp) -> &[Run] {
        &self.runs[self.starts[temp] as usize..self.starts[temp.index() + 1] as usize]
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
