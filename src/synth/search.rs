//! Enumerates instruction sequences that compute a fragment in fewer cycles.
//!
//! A sequence is a last instruction over leaves and at most one entry of the bank. Each round puts
//! one more instruction into the bank's entries.

use std::ops::Range;

use itertools::Itertools;
use smallvec::SmallVec;

use super::bank::{Bank, Entry, Form, Operands};
use super::constants::formulas;
use super::oracle::{Oracle, PLAIN_SAMPLES, SAMPLES};
use super::repertoire::{Instruction, Need, placements, readings};
use super::tree::Tree;
use crate::prove::SolverError;
use crate::semantics::{Bits, Column, Domain, Type, evaluate};

const MOST_ENTRIES: usize = 40_000;
const MOST_CONSTANTS: usize = 24;
/// Instructions with three operands, and those of a long sequence, take only the likeliest.
const LIKELY_CONSTANTS: usize = 10;
const MOST_QUESTIONS: u32 = 24;
/// The steps of an evaluation on all samples, where one on a single sample is one step.
const COLUMN_STEPS: i64 = 12;

pub(super) struct Search<'a> {
    oracle: Oracle<'a>,
    instructions: &'a [Instruction],
    bank: Bank,
    /// The first entries, of which the unlikely constants are the last.
    leaves: usize,
    likely_leaves: usize,
    goal: Column,
    /// A sequence must take fewer cycles than this.
    limit: u32,
    steps: i64,
    questions: u32,
    found: Vec<Tree>,
}

type Step = Result<(), SolverError>;

impl<'a> Search<'a> {
    /// `parts` are subexpressions of the fragment with their cycles, which a sequence may keep.
    pub fn new(
        oracle: Oracle<'a>,
        instructions: &'a [Instruction],
        parts: Vec<(Tree, u32)>,
        limit: u32,
    ) -> Self {
        let (fragment, machine, columns) = (oracle.fragment, oracle.machine, oracle.columns());
        let goal = fragment.tree.evaluate(&columns, machine);
        let mut bank = Bank::default();
        let mut add = |tree: Tree, need, cycles| {
            let (ty, values) = (tree.ty(), tree.evaluate(&columns, machine));
            bank.add(Entry { form: Form::Given(tree), ty, need, cycles, values });
            bank.entries.len()
        };
        let mut counts = [0; 2];
        for (index, &(ty, _)) in fragment.variables.iter().enumerate() {
            readings(&Tree::Variable(index, ty), fragment)
                .into_iter()
                .for_each(|(tree, need)| _ = add(tree, need, 0));
        }
        parts.into_iter().for_each(|(tree, cycles)| _ = add(tree, Need::Nothing, cycles));
        let types = fragment
            .tree
            .parts()
            .into_iter()
            .map(Tree::ty)
            .chain([Type::B32])
            .filter(|&ty| ty != Type::B1)
            .unique()
            .collect_vec();
        for (rank, bits) in constants(&fragment.tree, &goal).into_iter().enumerate() {
            for &ty in &types {
                counts[1] =
                    add(Tree::Const(bits & ty.mask(), ty), Need::Constant(bits & ty.mask()), 0);
            }
            counts[0] = if rank < LIKELY_CONSTANTS { counts[1] } else { counts[0] };
        }
        let [likely_leaves, leaves] = counts;
        Self {
            oracle,
            instructions,
            bank,
            leaves,
            likely_leaves,
            goal,
            limit,
            steps: 0,
            questions: 0,
            found: Vec::new(),
        }
    }

    /// Proved sequences of at most `length` instructions, each better than the one before.
    pub fn run(mut self, length: u32, steps: u64) -> Result<Vec<Tree>, SolverError> {
        let share = (steps / u64::from(2 * length)).try_into().unwrap_or(i64::MAX);
        // No instruction joins two halves, so a longer sequence would need several results.
        let length = if self.goal.width() == 64 { 1 } else { length };
        let mut newest = 0..self.leaves;
        self.steps = share;
        self.finish_with(newest.clone())?;
        self.steps = share;
        if !self.oracle.fragment.tree.constants().is_empty() {
            self.solve_constants()?;
        }
        let cheapest = self
            .instructions
            .iter()
            .map(|instruction| instruction.cycles)
            .min()
            .unwrap_or(u32::MAX);
        for count in 2..=length.max(2) {
            let may_be_longer = count <= length && cheapest.saturating_mul(count) < self.limit;
            // The first round also finds single instructions with a result modifier.
            if !(may_be_longer || (count == 2 && cheapest < self.limit && self.goal_is_a_part())) {
                break;
            }
            self.steps = share;
            newest = self.grow(newest)?;
            if may_be_longer {
                self.steps = share;
                self.finish_with(newest.clone())?;
            }
        }
        Ok(self.found)
    }

    /// Whether the goal lies within one half of a dword, where SDWA could put it.
    fn goal_is_a_part(&self) -> bool {
        let bits = self.goal.values().iter().fold(0, |all, value| all | value);
        self.goal.width() == 32 && (bits >> 16 == 0 || bits & 0xffff == 0)
    }

    fn offer(&mut self, tree: Tree, cycles: u32) -> Result<bool, SolverError> {
        let is_simpler =
            self.found.last().is_some_and(|best| tree.parts().len() < best.parts().len());
        let is_better = cycles < self.limit || (cycles == self.limit && is_simpler);
        let is_worth_asking = is_better && self.questions < MOST_QUESTIONS;
        if !(is_worth_asking && self.oracle.fits_samples(&tree)) {
            return Ok(false);
        }
        self.questions += 1;
        let accepted = self.oracle.accepts(&tree)?;
        if accepted {
            self.limit = cycles;
            self.found.push(tree);
        }
        Ok(accepted)
    }

    /// The lists of operands with leaves at every place but `open`, where they have entry 0.
    fn contexts(
        &self,
        instruction: &Instruction,
        open: Option<usize>,
        leaves: usize,
    ) -> impl Iterator<Item = Operands> + use<> {
        let choices = instruction.operands.iter().enumerate().map(|(place, &ty)| {
            let fits = |&leaf: &usize| {
                let entry = &self.bank.entries[leaf];
                entry.ty == ty
                    && instruction.takes(place, entry.need)
                    && entry.cycles + instruction.cycles < self.limit
            };
            if open == Some(place) { vec![0] } else { (0..leaves).filter(fits).collect() }
        });
        let is_symmetric = instruction.op.is_commutative() && open.is_none_or(|place| place > 1);
        let all = choices.collect_vec().into_iter().multi_cartesian_product();
        all.filter(move |operands| !is_symmetric || operands[0] <= operands[1])
            .map(Operands::from_vec)
    }

    /// The places that are worth leaving open.
    fn places(instruction: &Instruction) -> impl Iterator<Item = usize> {
        (0..instruction.operands.len())
            .filter(|&place| place != 1 || !instruction.op.is_commutative())
    }

    fn cycles(&self, instruction: &Instruction, operands: &[usize], selects: bool) -> u32 {
        let needs: SmallVec<[Need; 4]> =
            operands.iter().map(|&entry| self.bank.entries[entry].need).collect();
        let inner = operands.iter().unique().map(|&entry| self.bank.entries[entry].cycles);
        instruction.cycles_with(&needs, selects) + inner.sum::<u32>()
    }

    fn last_instructions(&self) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let ty = self.oracle.fragment.tree.ty();
        self.instructions.iter().filter(move |instruction| instruction.op.result_type() == ty)
    }

    /// Tries each instruction as the last, with one operand from `entries`.
    fn finish_with(&mut self, entries: Range<usize>) -> Step {
        let is_first = entries.start == 0;
        let sorted =
            entries.sorted_by_key(|&entry| self.bank.entries[entry].values.values()).collect_vec();
        for instruction in self.last_instructions() {
            let leaves = if is_first || instruction.operands.len() < 3 {
                self.leaves
            } else {
                self.likely_leaves
            };
            for open in Self::places(instruction).take(if is_first { 1 } else { 4 }) {
                let suits = |&&entry: &&usize| {
                    let Entry { ty, need, cycles, .. } = self.bank.entries[entry];
                    ty == instruction.operands[open]
                        && instruction.takes(open, need)
                        && cycles + instruction.cycles < self.limit
                };
                let candidates = sorted.iter().filter(suits).copied().collect_vec();
                let least =
                    candidates.iter().copied().min_by_key(|&entry| self.bank.entries[entry].cycles);
                for mut operands in self.contexts(instruction, Some(open), leaves) {
                    let Some(least) = least.filter(|_| self.steps > 0) else { break };
                    operands[open] = least;
                    if is_first || self.cycles(instruction, &operands, false) < self.limit {
                        self.fill(instruction, operands, open, &candidates)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn fill(
        &mut self,
        instruction: &Instruction,
        mut operands: Operands,
        open: usize,
        candidates: &[usize],
    ) -> Step {
        let (mut found, mut steps) = (Vec::new(), 0);
        let mut fits = |entry: usize, sample: usize| {
            (operands[open], steps) = (entry, steps + 1);
            let values: SmallVec<[Bits; 4]> =
                operands.iter().map(|&operand| self.bank.value(operand, sample)).collect();
            evaluate(instruction.op, &values, self.oracle.machine).u64()
                == self.goal.values()[sample]
        };
        self.bank.filter(candidates, 0, &mut fits, &mut found);
        self.steps -= steps;
        for entry in found {
            operands[open] = entry;
            self.offer(
                self.bank.apply(instruction.op, &operands),
                self.cycles(instruction, &operands, false),
            )?;
        }
        Ok(())
    }

    /// Adds instructions with one operand from `newest`, and gives the range of the new entries.
    fn grow(&mut self, newest: Range<usize>) -> Result<Range<usize>, SolverError> {
        let first = self.bank.entries.len();
        let inner: Vec<Option<usize>> =
            if newest.start == 0 { vec![None] } else { newest.map(Some).collect() };
        for (entry, instruction) in inner.into_iter().cartesian_product(self.instructions) {
            let suits = |place: usize| {
                entry
                    .is_some_and(|entry| self.bank.entries[entry].ty == instruction.operands[place])
            };
            let places = match entry {
                None => vec![None],
                Some(_) if instruction.operands.len() > 2 => continue,
                Some(_) => {
                    Self::places(instruction).filter(|&place| suits(place)).map(Some).collect()
                }
            };
            for open in places {
                for mut operands in self.contexts(instruction, open, self.likely_leaves) {
                    if self.steps <= 0 || self.bank.entries.len() - first >= MOST_ENTRIES {
                        return Ok(first..self.bank.entries.len());
                    }
                    if let Some((open, entry)) = open.zip(entry) {
                        operands[open] = entry;
                    }
                    self.build(instruction, operands)?;
                }
            }
        }
        Ok(first..self.bank.entries.len())
    }

    fn build(&mut self, instruction: &Instruction, operands: Operands) -> Step {
        let (cycles, machine) = (self.cycles(instruction, &operands, false), self.oracle.machine);
        if cycles >= self.limit
            || operands.iter().all(|&operand| self.bank.entries[operand].is_constant())
        {
            return Ok(());
        }
        self.steps -= COLUMN_STEPS;
        let columns: SmallVec<[Column; 3]> =
            operands.iter().map(|&operand| self.bank.entries[operand].values).collect();
        let (op, values) = (instruction.op, evaluate(instruction.op, &columns, machine));
        // SDWA keeps the low byte, and moves it by whole bytes.
        let may_be_placed = |sample: usize| {
            let (value, goal) = (values.values()[sample] as u8, self.goal.values()[sample]);
            goal.to_le_bytes()[..4].contains(&value)
        };
        if instruction.can_select_result()
            && self.goal.width() == 32
            && (0..SAMPLES).all(may_be_placed)
        {
            let (tree, cycles) =
                (self.bank.apply(op, &operands), self.cycles(instruction, &operands, true));
            placements(&tree).try_for_each(|placed| self.offer(placed, cycles).map(drop))?;
        }
        if values.known().is_none() {
            self.bank.add(Entry {
                form: Form::Built(op, operands),
                ty: op.result_type(),
                need: Need::Nothing,
                cycles,
                values,
            });
        }
        Ok(())
    }

    /// Tries each instruction with one constant that no formula gives. Each counterexample to the
    /// constant found joins the samples, and guides the next attempt.
    fn solve_constants(&mut self) -> Step {
        let fragment = self.oracle.fragment;
        let variables = fragment.variables.iter().enumerate();
        let variables = variables.map(|(index, &(ty, _))| Tree::Variable(index, ty)).collect_vec();
        let takes_all =
            |instruction: &&Instruction| instruction.operands.len() == variables.len() + 1;
        for instruction in self.last_instructions().filter(takes_all) {
            let orders = variables.iter().cloned().permutations(variables.len());
            for (mut trees, open) in
                orders.cartesian_product(Self::places(instruction).collect_vec())
            {
                trees.insert(open, Tree::Const(0, Type::B32));
                if trees.iter().map(Tree::ty).eq(instruction.operands.iter().copied()) {
                    self.solve_constant(instruction, trees, open)?;
                }
            }
        }
        Ok(())
    }

    fn solve_constant(
        &mut self,
        instruction: &Instruction,
        mut trees: Vec<Tree>,
        open: usize,
    ) -> Step {
        let mut needs = vec![Need::Nothing; trees.len()];
        while self.steps > 0
            && instruction.cycles < self.limit
            && let Some(bits) = self.climb(instruction, &trees, open)
        {
            (trees[open], needs[open]) = (Tree::Const(bits, Type::B32), Need::Constant(bits));
            let (cycles, asked) = (instruction.cycles_with(&needs, false), self.questions);
            if self.offer(Tree::Apply(instruction.op, trees.clone()), cycles)?
                || asked == self.questions
            {
                break;
            }
        }
        Ok(())
    }

    /// Chooses a constant four bits at a time, to get the most bits of the goal right.
    fn climb(&mut self, instruction: &Instruction, trees: &[Tree], open: usize) -> Option<u64> {
        let (variables, machine) = (self.oracle.columns(), self.oracle.machine);
        let goal = self.oracle.fragment.tree.evaluate(&variables, machine);
        let mut columns = trees.iter().map(|tree| tree.evaluate(&variables, machine)).collect_vec();
        let mut errors = |bits: u64| {
            self.steps -= COLUMN_STEPS;
            columns[open] = Column::constant(32, bits.into());
            let wrong = evaluate(instruction.op, &columns, machine) ^ goal;
            (wrong.values().iter().map(|bits| bits.count_ones()).sum::<u32>(), bits)
        };
        let mut best = errors(0);
        for low in (0..32).step_by(4) {
            best = (1..16).map(|digit| errors(best.1 | digit << low)).fold(best, Ord::min);
        }
        (best.0 == 0).then_some(best.1)
    }
}

/// The likeliest first: the fragment's own, its values on plain samples, and what follows from them.
fn constants(tree: &Tree, goal: &Column) -> Vec<u64> {
    let own = tree
        .constants()
        .into_iter()
        .enumerate()
        .map(|(index, (bits, _))| (index.to_string(), bits))
        .collect_vec();
    let [at_zero, at_ones, at_one, _] =
        std::array::from_fn::<_, { PLAIN_SAMPLES.len() }, _>(|sample| goal.values()[sample]);
    let observed = [0, at_zero, 1, at_one.wrapping_sub(at_zero), u64::MAX, at_ones];
    let derived = formulas(&own).into_iter().map(|(_, bits)| bits);
    let (small, large): (Vec<u64>, Vec<u64>) = derived.partition(|&bits| bits <= 32);
    let all = own
        .iter()
        .map(|&(_, bits)| bits)
        .chain(observed)
        .chain(small)
        .chain(large)
        .chain([31, 16, 8]);
    all.unique_by(|&bits| bits as u32).take(MOST_CONSTANTS).collect()
}
