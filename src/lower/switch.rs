//! `switch`, as a search by halves that ends in short chains of tests.

use itertools::Itertools;

use super::integer::Integer;
use super::{Lowered, Lowering};
use crate::flat::Value;
use crate::index::BlockId;
use crate::ir::{self, IntegerPredicate, Operation};

/// A switch with more runs of cases than this is searched by halves.
const SWITCH_CHAIN_LIMIT: usize = 8;

/// Consecutive values of a switch that lead to one block.
#[derive(Clone, Copy)]
struct Run {
    first: u128,
    last: u128,
    target: BlockId,
}

impl Lowering<'_> {
    pub fn switch(
        &mut self,
        from: BlockId,
        operands: &[ir::Value],
        targets: &[BlockId],
    ) -> Lowered<()> {
        let value = self.integer_operand(operands[0])?;
        if value.bits > 128 {
            return Err(self.refuse("a switch on more than 128 bits is not supported"));
        }
        let cases = operands.iter().zip(targets).skip(1).filter(|&(_, &to)| to != targets[0]);
        let runs: Vec<Run> = cases
            .filter_map(|(&case, &target)| Some((self.module.constant_bits(case)?, target)))
            .sorted()
            .map(|(case, target)| Run { first: case, last: case, target })
            .coalesce(|a, b| match a.target == b.target && a.last + 1 == b.first {
                true => Ok(Run { last: b.last, ..a }),
                false => Err((a, b)),
            })
            .collect();
        self.search_cases(from, &value, &runs, targets[0])
    }

    fn search_cases(
        &mut self,
        from: BlockId,
        value: &Integer,
        runs: &[Run],
        default: BlockId,
    ) -> Lowered<()> {
        if runs.len() <= SWITCH_CHAIN_LIMIT {
            return self.test_cases(from, value, runs, default);
        }
        let (lower, upper) = runs.split_at(runs.len() / 2);
        let pivot = self.integer(value.bits, upper[0].first);
        let is_lower = self.compare(IntegerPredicate::Ult, value, &pivot);
        let blocks = [self.new_block(), self.new_block()];
        self.branch(is_lower, blocks[0], blocks[1]);
        for (block, runs) in blocks.into_iter().zip([lower, upper]) {
            self.block = block;
            self.search_cases(from, value, runs, default)?;
        }
        Ok(())
    }

    /// One branch for each target, and none for the last if the default cannot be taken.
    fn test_cases(
        &mut self,
        from: BlockId,
        value: &Integer,
        runs: &[Run],
        default: BlockId,
    ) -> Lowered<()> {
        let mut targets: Vec<BlockId> = runs.iter().map(|run| run.target).unique().collect();
        let block = &self.source().blocks[default];
        let is_impossible = block.instructions().len() == 1
            && self.source().instructions[block.terminator()].operation == Operation::Unreachable;
        let last = targets.pop_if(|_| is_impossible).unwrap_or(default);
        for target in targets {
            let mut condition = self.boolean(false);
            for run in runs.iter().filter(|run| run.target == target) {
                let is_inside = self.is_in_run(value, run);
                condition = self.or(condition, is_inside);
            }
            let (then, next) = (self.edge(from, target)?, self.new_block());
            self.branch(condition, then, next);
            self.block = next;
        }
        self.edge(from, last).map(|target| self.jump(target))
    }

    fn is_in_run(&mut self, value: &Integer, run: &Run) -> Value {
        let first = self.integer(value.bits, run.first);
        if run.first == run.last {
            return self.compare(IntegerPredicate::Eq, value, &first);
        }
        let distance = self.subtract(value, &first);
        let span = self.integer(value.bits, run.last - run.first);
        self.compare(IntegerPredicate::Ule, &distance, &span)
    }
}
