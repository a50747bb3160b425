//! Blocks, phis, branches and returns.

use std::collections::HashMap;

use super::instruction::granted_flags;
use super::private::Promotions;
use super::{Lowered, Lowering, Options, Parts};
use crate::flat::Exit;
use crate::index::BlockId;
use crate::ir::limits::OPERATIONS;
use crate::ir::{self, Instruction, InstructionId, Operation};
use crate::semantics::Flags;

/// The classes of `nofpclass(sub)`.
const DENORMALS: u16 = 0x90;
/// So many parts of results take about the memory of one operation.
const PARTS_PER_OPERATION: usize = 16;

/// One function while its instructions are lowered.
pub(super) struct Frame<'a> {
    pub function: &'a ir::Function,
    pub parameters: Vec<Parts>,
    pub results: Vec<Parts>,
    pub promotions: Promotions,
    /// The flags of every float operation.
    pub granted_flags: Flags,
    /// How many divisions with `arcp` each divisor has, once one asks.
    pub divisors: Option<HashMap<ir::Value, usize>>,
    /// The last load from memory, its block, and the number of effects just after it.
    pub latest_load: Option<(InstructionId, BlockId, usize)>,
    /// Where each IR block begins, once an edge leads to it.
    joins: Vec<Option<Join>>,
    /// Where the returns of an inlined function meet.
    pub continuation: Option<Join>,
}

impl<'a> Frame<'a> {
    pub fn new(function: &'a ir::Function, options: &Options) -> Self {
        Self {
            granted_flags: granted_flags(function, options.fast_math),
            function,
            parameters: Vec::new(),
            results: vec![Parts::new(); function.instructions.len()],
            promotions: Promotions::default(),
            joins: vec![None; function.blocks.len()],
            continuation: None,
            divisors: None,
            latest_load: None,
        }
    }
}

/// A flat block, and the values that each edge so far brings to it.
#[derive(Clone)]
pub(super) struct Join {
    block: BlockId,
    pub incoming: Vec<Parts>,
    /// The phis of a block that was begun before all its edges were known.
    open_phis: Option<Parts>,
}

impl<'a> Lowering<'a> {
    pub fn lower_entry_function(&mut self) -> Lowered<()> {
        self.check_size(self.entry.result)?;
        self.entry.parameters.iter().try_for_each(|parameter| self.check_size(parameter.ty))?;
        self.check_by_value(self.entry)?;
        self.frame.parameters = self.enter()?;
        for (parameter, parts) in self.entry.parameters.iter().zip(&self.frame.parameters) {
            if parameter.attributes.excluded_classes & DENORMALS == DENORMALS {
                self.normal_floats.extend(parts);
            }
        }
        self.lower_body()?;

        self.complete_variables();
        self.finish()
    }

    pub fn lower_body(&mut self) -> Lowered<()> {
        let function = self.source();
        let graph = function.graph();
        let order = graph.reverse_postorder();
        self.plan_promotions(&graph, &order)?;
        let mut pending = vec![false; function.blocks.len()];
        order.iter().for_each(|&block| pending[block] = true);
        for &block in &order {
            let is_open = graph.predecessors(block).iter().any(|&from| pending[from]);
            if block == BlockId(0) || self.begin_block(block, is_open) {
                self.lower_block(block)?;
            }
            pending[block] = false;
        }
        Ok(())
    }

    fn phis_of(&self, block: BlockId) -> impl Iterator<Item = InstructionId> + use<'a> {
        let function = self.source();
        let is_phi = |&id: &InstructionId| function.instructions[id].operation == Operation::Phi;
        function.blocks[block].instructions().take_while(is_phi)
    }

    /// Makes the block current and gives its phis their values, unless no edge leads to it.
    fn begin_block(&mut self, block: BlockId, is_open: bool) -> bool {
        let Some(mut join) = self.frame.joins[block].take() else { return false };
        let function = self.source();
        if let Some(first) = self.phis_of(block).next() {
            self.span = function.instructions[first].span;
        }
        let mut merged = &self.enter_join(&mut join, is_open)[..];
        for id in self.phis_of(block) {
            let ty = function.instructions[id].ty;
            let count = match self.has_packed_lanes(ty) {
                true => self.types().bits(ty).div_ceil(32) as usize,
                false => self.part_count(ty),
            };
            let packed = merged.split_off(..count).unwrap_or_default();
            self.frame.results[id] = self.unpack_lanes(ty, Parts::from_slice(packed));
        }
        self.frame.joins[block] = Some(join);
        true
    }

    pub fn enter_join(&mut self, join: &mut Join, is_open: bool) -> Parts {
        self.block = join.block;
        let mut merged = Parts::new();
        for index in 0..join.incoming.first().map_or(0, Parts::len) {
            let inputs: Parts = join.incoming.iter().map(|values| values[index]).collect();
            let ty = self.ty(inputs[0]);
            merged.push(match is_open {
                true => self.phi(join.block, ty, &inputs),
                false => self.merge(join.block, &inputs),
            });
        }
        join.open_phis = is_open.then(|| merged.clone());
        if !is_open {
            self.variables.seal(join.block);
        }
        merged
    }

    fn lower_block(&mut self, block: BlockId) -> Lowered<()> {
        let function = self.source();
        for id in function.blocks[block].instructions() {
            let instruction = &function.instructions[id];
            self.span = instruction.span;
            if instruction.operation.is_terminator() {
                self.terminator(block, instruction)?;
            } else if instruction.operation != Operation::Phi {
                self.check_size(instruction.ty)?;
                self.frame.results[id] = self.instruction(id, instruction)?;
                self.result_parts += self.frame.results[id].len();
            }
            if self.function.values.len().max(self.result_parts / PARTS_PER_OPERATION) > OPERATIONS
            {
                let message = format!(
                    "the function expands to more than the limit of {OPERATIONS} operations"
                );
                return Err(self.refuse(message));
            }
        }
        Ok(())
    }

    fn terminator(&mut self, block: BlockId, instruction: &Instruction) -> Lowered<()> {
        let operands = self.source().operands(instruction);
        match (instruction.operation, self.source().blocks_of(instruction)) {
            (Operation::Return, _) => self.lower_return(operands.first().copied()),
            (Operation::Switch, targets) => self.switch(block, operands, targets),
            (_, &[then, otherwise]) if then != otherwise => {
                let condition = self.scalar(operands[0])?;
                let (then, otherwise) = (self.edge(block, then)?, self.edge(block, otherwise)?);
                self.branch(condition, then, otherwise);
                Ok(())
            }
            (_, &[target, ..]) => self.edge(block, target).map(|target| self.jump(target)),
            _ => Ok(()),
        }
    }

    /// Records the values that an edge brings to the phis of `to`, and gives the flat block that
    /// the current one must lead to.
    pub fn edge(&mut self, from: BlockId, to: BlockId) -> Lowered<BlockId> {
        let function = self.source();
        let mut values = Parts::new();
        for id in self.phis_of(to) {
            if let Some(operand) = function.incoming_from(&function.instructions[id], from) {
                values.extend(self.packed(operand)?);
            }
        }
        let mut join = self.frame.joins[to].take().unwrap_or_else(|| self.new_join());
        match &join.open_phis {
            Some(phis) => {
                for (&phi, value) in phis.iter().zip(values) {
                    self.function.phi_inputs_mut(phi).push(value);
                }
            }
            None => join.incoming.push(values),
        }
        Ok(self.frame.joins[to].insert(join).block)
    }

    pub fn new_join(&mut self) -> Join {
        Join { block: self.new_block(), incoming: Vec::new(), open_phis: None }
    }

    fn lower_return(&mut self, value: Option<ir::Value>) -> Lowered<()> {
        let Some(mut continuation) = self.frame.continuation.take() else {
            let result = value.map(|value| Ok((self.type_of(value), self.parts(value)?)));
            return self.leave(result.transpose()?);
        };
        continuation.incoming.push(value.map_or(Ok(Parts::new()), |value| self.packed(value))?);
        self.end_block(Exit::Jump(continuation.block));
        self.frame.continuation = Some(continuation);
        Ok(())
    }
}
