//! Functions and their blocks.

use super::instruction::Run;
use super::{
    Attributes, Instruction, InstructionId, Linkage, MetadataId, MetadataKinds, Operation,
    ParameterAttributes, TypeId, Value, Visibility,
};
use crate::diagnostic::{Diagnostic, Span};
use crate::graph::Graph;
use crate::index::{BlockId, index_type};

index_type! {
    /// A function of a module. Intrinsics are not among them.
    FunctionId
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CallingConvention {
    /// The convention of plain functions; also `fastcc` and `coldcc`.
    #[default]
    Default,
    /// `amdgpu_gfx`
    Graphics,
    /// `amdgpu_kernel`, `spir_kernel`
    Kernel,
    /// `amdgpu_ps`
    Pixel,
    /// `amdgpu_vs`
    Vertex,
    /// `amdgpu_gs`
    Geometry,
    /// `amdgpu_cs`
    Compute,
    /// `amdgpu_hs`
    Hull,
    /// `amdgpu_ls`
    Local,
    /// `amdgpu_es`
    Export,
}

impl CallingConvention {
    /// Whether it is one of the shader stages.
    pub fn is_shader(self) -> bool {
        !matches!(self, Self::Default | Self::Graphics | Self::Kernel)
    }

    /// Whether the hardware starts the function, rather than a call.
    pub fn is_entry(self) -> bool {
        !matches!(self, Self::Default | Self::Graphics)
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub ty: TypeId,
    pub attributes: ParameterAttributes,
    /// Empty for a numbered or unnamed parameter.
    pub name: Box<str>,
    /// The text from its type to its name.
    pub span: Span,
}

/// A basic block: its phis, other instructions, and one terminator.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// The label without its colon; empty where the text has none.
    pub label: Span,
    pub(super) instructions: Run,
}

impl Block {
    pub fn instructions(
        &self,
    ) -> impl DoubleEndedIterator<Item = InstructionId> + ExactSizeIterator + Clone + use<> {
        (self.instructions.start..self.instructions.end).map(InstructionId)
    }

    pub fn terminator(&self) -> InstructionId {
        InstructionId(self.instructions.end - 1)
    }
}

/// A function. A declaration has no blocks.
///
/// Blocks are in the order of the text. Some may be unreachable, and in those an instruction may
/// use any value, even its own.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// The name in the text.
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub convention: CallingConvention,
    pub parameters: Vec<Parameter>,
    pub result: TypeId,
    pub result_attributes: ParameterAttributes,
    pub attributes: Attributes,
    pub alignment: Option<u32>,
    pub section: Option<String>,
    /// Attachments such as `kernel_arg_type` and `reqd_work_group_size`.
    pub metadata: Vec<(Box<str>, MetadataId)>,
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
    /// Why this function, though valid LLVM IR, cannot be compiled or run. Check it first: the
    /// instructions of a refused function may be [`Unsupported`](super::Operation::Unsupported)
    /// or have unsupported types.
    pub refusal: Option<Diagnostic>,
    pub(super) operand_pool: Vec<Value>,
    pub(super) block_pool: Vec<BlockId>,
    pub(super) attachment_pool: Vec<(MetadataKinds, MetadataId)>,
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether this module's object holds its code.
    pub fn is_defined_here(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Value] {
        &self.operand_pool[instruction.operands.range()]
    }

    /// The successors of a terminator, or the predecessor of each operand of a phi.
    #[inline]
    pub fn blocks_of(&self, instruction: &Instruction) -> &[BlockId] {
        &self.block_pool[instruction.blocks.range()]
    }

    /// The successors of a block, one for each edge.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.blocks_of(&self.instructions[self.blocks[block].terminator()])
    }

    /// The edges between the blocks.
    pub fn graph(&self) -> Graph {
        let blocks = (0..self.blocks.len()).map(BlockId::new);
        Graph::new(blocks.map(|block| self.successors(block).iter().copied()))
    }

    pub fn instructions_of(&self, block: BlockId) -> &[Instruction] {
        &self.instructions[self.blocks[block].instructions.range()]
    }

    /// How many phis begin the block.
    pub fn phi_count(&self, block: BlockId) -> usize {
        self.instructions_of(block).iter().take_while(|one| one.operation == Operation::Phi).count()
    }

    /// Each predecessor of a phi with its value, in the order of the blocks.
    pub fn incoming(&self, phi: &Instruction) -> impl Iterator<Item = (BlockId, Value)> {
        self.blocks_of(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    /// The value that a phi takes from a predecessor.
    pub fn incoming_from(&self, phi: &Instruction, from: BlockId) -> Option<Value> {
        self.blocks_of(phi).binary_search(&from).ok().map(|index| self.operands(phi)[index])
    }

    /// Puts each phi's inputs in the order of their blocks.
    pub(super) fn sort_phi_inputs(&mut self) {
        let mut inputs = Vec::new();
        for phi in self.instructions.iter().filter(|it| it.operation == Operation::Phi) {
            inputs.clear();
            inputs.extend(self.incoming(phi));
            inputs.sort_by_key(|&(from, _)| from);
            let places = phi.blocks.range().zip(phi.operands.range());
            for ((block, operand), &input) in places.zip(&inputs) {
                (self.block_pool[block], self.operand_pool[operand]) = input;
            }
        }
    }

    /// The instruction's metadata of one kind.
    pub fn attachment(&self, instruction: &Instruction, kind: MetadataKinds) -> Option<MetadataId> {
        let attachments = &self.attachment_pool[instruction.attachments.range()];
        attachments.iter().find(|(attached, _)| *attached == kind).map(|&(_, id)| id)
    }

    /// The function's own metadata of this name, which has no `!`.
    pub fn named_metadata(&self, name: &str) -> Option<MetadataId> {
        self.metadata.iter().find(|(key, _)| **key == *name).map(|&(_, id)| id)
    }
}
