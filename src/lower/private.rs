//! Keeps private variables and small arrays in registers.
//!
//! A variable whose address never escapes is cut into cells of one size, each a value in SSA form.
//! A pointer into it is lowered as its offset.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::indexing::Element;
use super::integer::{Integer, Sign};
use super::layout::part_type;
use super::{Lowered, Lowering, Parts};
use crate::diagnostic::Diagnostic;
use crate::flat::Value;
use crate::graph::{Dominators, Graph, Loops, Marked, PhiPlaces};
use crate::index::BlockId;
use crate::ir::{self, Cast, Instruction, InstructionId, Intrinsic, Operation, TypeId};
use crate::semantics::Type;
use crate::semantics::ir::{Index, IndexWalk};

const MAX_BYTES: u64 = 1024;
/// An access at a variable offset selects among all cells, which pays only for a few.
const MAX_INDEXED_CELLS: u64 = 16;
/// A cell's value is looked for through so many blocks. Then a phi stands in for it.
const LONGEST_WALK: usize = 64;
/// With larger dominance frontiers, every join that a cell is live across gets a phi.
const FRONTIER_EDGES_PER_BLOCK: usize = 64;

#[derive(Clone, Copy)]
struct Variable {
    bytes: u64,
    /// Every access begins and ends at a multiple of this, which is at most 8.
    cell_bytes: u64,
    first_cell: u32,
    is_indexed: bool,
    escapes: bool,
}

impl Variable {
    fn cells(self) -> Range<u32> {
        self.first_cell..self.first_cell + self.bytes.div_ceil(self.cell_bytes) as u32
    }
}

#[derive(Clone, Copy)]
struct Pointer {
    variable: usize,
    /// Has no low bit clear that the offset may have set.
    offset_bits: u64,
    is_indexed: bool,
}

/// The variables of one function, and the instructions that point into them.
#[derive(Default)]
pub(super) struct Promotions {
    variables: Vec<Variable>,
    pointers: FxHashMap<InstructionId, Pointer>,
}

impl Promotions {
    fn pointer(&self, value: ir::Value) -> Option<Pointer> {
        let ir::Value::Instruction(id) = value else { return None };
        self.pointers.get(&id).copied()
    }

    fn variable(&self, pointer: ir::Value) -> Option<Variable> {
        Some(self.variables[self.pointer(pointer)?.variable]).filter(|variable| !variable.escapes)
    }
}

/// The cells of all variables.
#[derive(Default)]
pub(super) struct Variables {
    types: Vec<Type>,
    /// The value of a cell at the end of a block, or so far in the current one.
    values: FxHashMap<(BlockId, u32), Value>,
    /// The blocks that have all their predecessors.
    sealed: Vec<bool>,
    /// The phis that still lack their inputs.
    incomplete: Vec<(Value, BlockId, u32)>,
}

impl Variables {
    pub fn seal(&mut self, block: BlockId) {
        self.sealed.resize(self.sealed.len().max(block.index() + 1), false);
        self.sealed[block] = true;
    }
}

fn is_alloca(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Operation::Alloca { .. })
}

impl Lowering<'_> {
    /// Finds the variables of the current function that can live in registers.
    pub fn plan_promotions(&mut self, graph: &Graph, order: &[BlockId]) -> Lowered<()> {
        let function = self.source();

        if !function.instructions.iter().any(is_alloca) {
            return Ok(());
        }
        let mut plan = Promotions::default();
        let instructions = || order.iter().flat_map(|&block| function.blocks[block].instructions());
        for id in instructions() {
            if let Some(pointer) = self.derived_pointer(&mut plan, &function.instructions[id]) {
                plan.pointers.insert(id, pointer);
            }
        }
        for id in instructions() {
            self.record_uses(&mut plan, id);
        }
        for variable in &mut plan.variables {
            let cells = variable.bytes.div_ceil(variable.cell_bytes);
            variable.escapes |= variable.is_indexed && cells > MAX_INDEXED_CELLS;
            if !variable.escapes {
                variable.first_cell = self.variables.types.len() as u32;
                let ty = part_type(8 * variable.cell_bytes as u32);
                self.variables.types.extend(std::iter::repeat_n(ty, cells as usize));
            }
        }
        self.frame.promotions = plan;
        self.check_repeated_allocas(graph)
    }

    /// Each run of an `alloca` gives new bytes, but the frame has them only once.
    fn check_repeated_allocas(&self, graph: &Graph) -> Lowered<()> {
        let (function, loops) = (self.source(), Loops::of(graph));
        let repeated = graph.blocks().filter(|&block| loops.depth(block) != 0);
        for id in repeated.flat_map(|block| function.blocks[block].instructions()) {
            let instruction = &function.instructions[id];
            if is_alloca(instruction)
                && self.frame.promotions.variable(ir::Value::Instruction(id)).is_none()
            {
                let message = "an `alloca` in a loop is supported only if it can live in registers";
                return Err(Diagnostic::new(instruction.span, message)
                    .with_help("move it to the entry block"));
            }
        }
        Ok(())
    }

    fn derived_pointer(&self, plan: &mut Promotions, instruction: &Instruction) -> Option<Pointer> {
        let (types, operands) = (self.types(), self.source().operands(instruction));
        types
            .address_space(instruction.ty)
            .filter(|_| types.vector_length(instruction.ty).is_none())?;
        match instruction.operation {
            Operation::Alloca { allocated, .. } => {
                let count = u64::try_from(self.module.constant_bits(operands[0])?).ok()?;
                let bytes = types
                    .alloc_size(allocated)
                    .checked_mul(count)
                    .filter(|&bytes| bytes <= MAX_BYTES)?;
                plan.variables.push(Variable {
                    bytes,
                    cell_bytes: 8,
                    first_cell: 0,
                    is_indexed: false,
                    escapes: false,
                });
                Some(Pointer {
                    variable: plan.variables.len() - 1,
                    offset_bits: 0,
                    is_indexed: false,
                })
            }
            Operation::Cast(Cast::Bitcast | Cast::AddrSpaceCast) => plan.pointer(operands[0]),
            Operation::GetElementPtr { source } => {
                let (mut pointer, mut walk) =
                    (plan.pointer(operands[0])?, IndexWalk::new(types, source));
                for &index in &operands[1..] {
                    let constant = self.module.constant_bits(index).map(|bits| bits as u64);
                    pointer.offset_bits |= match walk.step(constant) {
                        Index::Field(start) => start,
                        Index::Elements(size) => {
                            size.wrapping_mul(constant.unwrap_or_else(|| self.known_factor(index)))
                        }
                    };
                    pointer.is_indexed |= constant.is_none();
                }
                Some(pointer)
            }
            _ => None,
        }
    }

    /// A number that an index is a multiple of, as far as its last operation shows.
    fn known_factor(&self, index: ir::Value) -> u64 {
        let ir::Value::Instruction(id) = index else { return 1 };
        let instruction = &self.source().instructions[id];
        let constant = || self.module.constant_bits(self.source().operands(instruction)[1]);
        match instruction.operation {
            Operation::Binary(ir::BinaryOperation::Shl) => 1 << constant().unwrap_or(0).min(3),
            Operation::Binary(ir::BinaryOperation::Mul) => constant().unwrap_or(1) as u64,
            _ => 1,
        }
    }

    fn record_uses(&self, plan: &mut Promotions, id: InstructionId) {
        let instruction = &self.source().instructions[id];
        let operands = self.source().operands(instruction);
        for (position, &operand) in operands.iter().enumerate() {
            let Some(pointer) = plan.pointer(operand) else { continue };
            let is_marker = matches!(
                instruction.operation,
                Operation::Intrinsic(
                    Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Hint
                )
            );
            if is_marker || plan.pointers.contains_key(&id) {
                continue;
            }
            let variable = &mut plan.variables[pointer.variable];
            match self
                .accessed_bytes(instruction, position, operands)
                .filter(|&bytes| bytes <= variable.bytes)
            {
                Some(bytes) => {
                    let widest = if self.accesses_pairs(instruction, operands) { 8 } else { 4 };
                    let bits = bytes | pointer.offset_bits | variable.cell_bytes | widest;
                    variable.cell_bytes = 1 << bits.trailing_zeros();
                    variable.is_indexed |= pointer.is_indexed;
                }
                None => variable.escapes = true,
            }
        }
    }

    /// The bytes that the instruction reads or writes through the operand at `position`, if it
    /// does no more with it.
    fn accessed_bytes(
        &self,
        instruction: &Instruction,
        position: usize,
        operands: &[ir::Value],
    ) -> Option<u64> {
        match (instruction.operation, position) {
            (Operation::Load(access), 0) if !access.volatile => {
                Some(self.types().store_size(instruction.ty))
            }
            (Operation::Store(access), 1) if !access.volatile => {
                Some(self.types().store_size(self.type_of(operands[0])))
            }
            (
                Operation::Intrinsic(Intrinsic::MemSet | Intrinsic::MemCopy | Intrinsic::MemMove),
                _,
            ) if self.immediate(operands[3]) == 0 => {
                self.module.constant_bits(operands[2]).and_then(|bytes| bytes.try_into().ok())
            }
            _ => None,
        }
    }

    /// Whether cells of 64 bits suit the access.
    fn accesses_pairs(&self, instruction: &Instruction, operands: &[ir::Value]) -> bool {
        let ty = match instruction.operation {
            Operation::Store(_) => self.type_of(operands[0]),
            _ => instruction.ty,
        };
        ty == TypeId::VOID || self.lane_bits(ty) == 64
    }

    /// The result of an instruction that makes or uses a pointer to a variable in registers.
    pub fn promoted_instruction(
        &mut self,
        id: InstructionId,
        instruction: &Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Option<Parts>> {
        let plan = &self.frame.promotions;
        if plan.pointers.is_empty() {
            return Ok(None);
        }
        let is_promoted = |position: usize| plan.variable(operands[position]).is_some();
        let (ty, bits) = (instruction.ty, self.types().bits(instruction.ty));
        Ok(Some(match instruction.operation {
            Operation::Alloca { .. } if plan.variable(ir::Value::Instruction(id)).is_some() => {
                self.integer(bits, 0).parts
            }
            Operation::Cast(Cast::AddrSpaceCast) if is_promoted(0) => {
                let offset = self.integer_operand(operands[0])?;
                self.resize_integer(&offset, bits, Sign::Signed).parts
            }
            Operation::Load(_) if is_promoted(0) => {
                let dwords = self.read_variable(operands[0], self.types().store_size(ty))?;
                self.split_dwords(ty, &dwords)
            }
            Operation::Store(_) if is_promoted(1) => {
                let (dwords, bytes) =
                    (self.dwords(operands[0])?, self.types().store_size(self.type_of(operands[0])));
                self.write_variable(operands[1], bytes, &dwords)?;
                Parts::new()
            }
            Operation::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                if is_promoted(0) =>
            {
                self.forget_variable(operands[0]);
                Parts::new()
            }
            Operation::Intrinsic(
                intrinsic @ (Intrinsic::MemSet | Intrinsic::MemCopy | Intrinsic::MemMove),
            ) if is_promoted(0) || is_promoted(1) => {
                self.transfer_variable(intrinsic, instruction, operands)?;
                Parts::new()
            }
            _ => return Ok(None),
        }))
    }

    fn transfer_variable(
        &mut self,
        intrinsic: Intrinsic,
        instruction: &Instruction,
        operands: &[ir::Value],
    ) -> Lowered<()> {
        let bytes = self.immediate(operands[2]);
        let dwords = if intrinsic == Intrinsic::MemSet {
            let byte = self.scalar(operands[1])?;
            Parts::from_elem(self.permute_bytes(byte, 0), bytes.div_ceil(4) as usize)
        } else if self.frame.promotions.variable(operands[1]).is_some() {
            self.read_variable(operands[1], bytes)?
        } else {
            let source = self.transfer_place(instruction, operands, 1)?;
            self.load_bytes(&source, bytes as u32)
        };
        if self.frame.promotions.variable(operands[0]).is_some() {
            return self.write_variable(operands[0], bytes, &dwords);
        }
        let destination = self.transfer_place(instruction, operands, 0)?;
        self.store_bytes(&destination, bytes as u32, &dwords);
        Ok(())
    }

    /// The variable that `pointer` leads into, and the offset there.
    fn locate(&mut self, pointer: ir::Value) -> Lowered<(Variable, Value)> {
        let variable = self.frame.promotions.variable(pointer).expect("the caller has looked");
        let offset =
            Integer { bits: self.lane_bits(self.type_of(pointer)), parts: self.parts(pointer)? };
        Ok((variable, self.integer_as(&offset, Type::B32, Sign::Signed)))
    }

    /// Each first cell that an access of `bytes` may have, with its condition.
    fn candidates(&mut self, variable: Variable, offset: Value, bytes: u64) -> Vec<(u32, Value)> {
        let starts = match self.bits(offset) {
            Some(start) => start..=start.min(variable.bytes - bytes),
            None => 0..=variable.bytes - bytes,
        };
        let mut candidates = Vec::new();
        for start in starts.step_by(variable.cell_bytes as usize) {
            let is_here = self.equal(offset, start);
            if self.bits(is_here) != Some(0) {
                candidates
                    .push((variable.first_cell + (start / variable.cell_bytes) as u32, is_here));
            }
        }
        candidates
    }

    /// All the cells and the index of the one at `offset`, if that varies and they fill registers.
    fn indexed_cells(&mut self, variable: Variable, offset: Value) -> Option<(Parts, Value)> {
        if self.bits(offset).is_some() || variable.cell_bytes < 4 {
            return None;
        }
        let cells = variable.cells().map(|cell| self.cell_value(self.block, cell)).collect();
        Some((cells, self.lshr(offset, variable.cell_bytes.ilog2())))
    }

    fn read_variable(&mut self, pointer: ir::Value, bytes: u64) -> Lowered<Parts> {
        let (variable, offset) = self.locate(pointer)?;
        let (bits, length) =
            (8 * variable.cell_bytes as u32, (bytes / variable.cell_bytes) as usize);
        if let Some((ref parts, index)) = self.indexed_cells(variable, offset)
            && let Some(cells) = self.read_indexed(Element { parts, index, stride: 1, length })
        {
            return Ok(self.join_lanes(bits, &cells));
        }
        let mut cells = Parts::from_elem(self.undef(part_type(bits)), length);
        for (first, is_here) in self.candidates(variable, offset, bytes) {
            for (index, cell) in (first..).zip(&mut cells) {
                let value = self.cell_value(self.block, index);
                *cell = self.select(is_here, value, *cell);
            }
        }
        Ok(self.join_lanes(bits, &cells))
    }

    fn write_variable(&mut self, pointer: ir::Value, bytes: u64, dwords: &[Value]) -> Lowered<()> {
        let (variable, offset) = self.locate(pointer)?;
        let length = (bytes / variable.cell_bytes) as usize;
        let cells = self.split_lanes(8 * variable.cell_bytes as u32, length as u32, dwords);
        if let Some((ref parts, index)) = self.indexed_cells(variable, offset)
            && let Some(all) =
                self.write_indexed(Element { parts, index, stride: 1, length }, &cells)
        {
            let block = self.block;
            self.variables.values.extend(variable.cells().map(|cell| (block, cell)).zip(all));
            return Ok(());
        }
        for (first, is_here) in self.candidates(variable, offset, bytes) {
            for (index, &new) in (first..).zip(&cells) {
                let old = if self.bits(is_here).is_some() {
                    new
                } else {
                    self.cell_value(self.block, index)
                };
                let value = self.select(is_here, new, old);
                self.variables.values.insert((self.block, index), value);
            }
        }
        Ok(())
    }

    /// Ends the life of the contents, so that no loop carries them around.
    fn forget_variable(&mut self, pointer: ir::Value) {
        let Some(variable) = self.frame.promotions.variable(pointer) else { return };
        for index in variable.cells() {
            let nothing = self.undef(part_type(8 * variable.cell_bytes as u32));
            self.variables.values.insert((self.block, index), nothing);
        }
    }

    /// The value of a cell at the end of `block`: a phi, if several ways may lead there.
    fn cell_value(&mut self, block: BlockId, cell: u32) -> Value {
        let (ty, mut at) = (self.variables.types[cell as usize], block);
        let mut walk = 0..LONGEST_WALK;
        let value = loop {
            if let Some(&value) = self.variables.values.get(&(at, cell)) {
                break value;
            }
            let is_sealed = self.variables.sealed.get(at.index()) == Some(&true);
            match self.function.blocks[at].predecessors[..] {
                [] => break self.undef(ty),
                [only] if is_sealed && walk.next().is_some() => at = only,
                _ => {
                    let phi = self.phi(at, ty, &[]);
                    self.variables.incomplete.push((phi, at, cell));
                    self.variables.values.insert((at, cell), phi);
                    break phi;
                }
            }
        };
        self.variables.values.insert((block, cell), value);
        value
    }

    /// Gives the phis of the cells their inputs, once every block is there.
    pub fn complete_variables(&mut self) {
        if self.variables.incomplete.is_empty() {
            return;
        }
        let graph = self.function.graph();
        let dominators = Dominators::of(&graph);
        let most_edges = FRONTIER_EDGES_PER_BLOCK * graph.block_count();
        let mut places = dominators.frontiers_within(&graph, most_edges).map(PhiPlaces::new);
        let mut known = vec![Vec::new(); self.variables.types.len()];
        self.variables.values.keys().for_each(|&(block, cell)| known[cell as usize].push(block));
        let phis = std::mem::take(&mut self.variables.incomplete);
        for (cell, phis) in &phis.into_iter().sorted_by_key(|it| it.2).chunk_by(|it| it.2) {
            self.variables.incomplete.extend(phis);
            // The value changes only in these blocks, so the search leaps from one to the next.
            let changes = places.as_mut().map(|places| {
                let mut blocks = std::mem::take(&mut known[cell as usize]);
                let top = blocks.iter().copied().reduce(|a, b| dominators.common_ancestor(a, b));
                // No search gets past a block that sets the cell before any other uses it.
                let start = top.filter(|top| {
                    blocks.contains(top) && self.variables.incomplete.iter().all(|it| it.1 != *top)
                });
                let matters = |join| start.is_none_or(|start| dominators.dominates(start, join));
                blocks.extend(places.of(&blocks, matters));
                Marked::new(&dominators, blocks)
            });
            while let Some((phi, block, _)) = self.variables.incomplete.pop() {
                for from in self.function.blocks[block].predecessors.clone() {
                    let source = changes.as_ref().and_then(|changes| changes.above(from));
                    let input = self.cell_value(source.unwrap_or(from), cell);
                    self.function.phi_inputs_mut(phi).push(input);
                }
            }
        }
    }
}
