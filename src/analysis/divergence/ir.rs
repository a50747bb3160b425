//! Divergence in LLVM IR.

use itertools::Itertools;

use super::{Problem, Rule};
use crate::graph::Graph;
use crate::index::BlockId;
use crate::ir::{
    AddressSpace, AssemblyRegister, BufferOperation, CallingConvention, Function, ImageOperation,
    Instruction, InstructionId, Intrinsic, LaneIntrinsic, LaunchInput, Module, Operation,
    ParameterFlags, TypeId, Value,
};

/// Which parameters and instructions of a function may differ between lanes.
#[derive(Clone, Debug)]
pub struct IrDivergence {
    /// The instructions, then the parameters.
    nodes: Vec<bool>,
    first_parameter: u32,
}

impl IrDivergence {
    pub fn of(module: &Module, function: &Function) -> Self {
        let blocks = (0..function.blocks.len()).map(BlockId::new);
        let graph = Graph::new(blocks.map(|block| function.successors(block).iter().copied()));
        let first_parameter = function.instructions.len() as u32;
        let mut problem = Problem::default();
        for block in graph.blocks() {
            for id in function.blocks[block].instructions() {
                let instruction = &function.instructions[id];
                let operands = function.operands(instruction).iter();
                let operands = operands.filter_map(|&value| node(value, first_parameter));
                problem.add(rule(module, function, instruction), block, operands);
            }
        }
        for parameter in &function.parameters {
            let is_scalar = function.convention == CallingConvention::Kernel
                || parameter.attributes.flags.contains(ParameterFlags::INREG);
            problem.add(if is_scalar { Rule::Uniform } else { Rule::Divergent }, BlockId(0), []);
        }
        Self { nodes: problem.solve(&graph).nodes, first_parameter }
    }

    /// For a terminator, whether lanes may take different edges; for another instruction without
    /// a result, whether any of its operands diverges.
    pub fn is_divergent(&self, value: Value) -> bool {
        node(value, self.first_parameter).is_some_and(|node| self.nodes[node as usize])
    }
}

fn node(value: Value, first_parameter: u32) -> Option<u32> {
    match value {
        Value::Instruction(InstructionId(index)) => Some(index),
        Value::Parameter(index) => Some(first_parameter + index),
        Value::Constant(_) => None,
    }
}

fn rule(module: &Module, function: &Function, instruction: &Instruction) -> Rule {
    let operands = function.operands(instruction);
    match instruction.operation {
        Operation::Branch | Operation::Switch => Rule::Branch,
        Operation::Return => Rule::Uniform,
        _ if instruction.ty == TypeId::VOID => Rule::Operands,
        Operation::Phi if !operands.iter().all_equal() => Rule::Phi,
        Operation::Load(_) => {
            match module.types.address_space(module.type_of(function, operands[0])) {
                Some(AddressSpace::PRIVATE | AddressSpace::FLAT) => Rule::Divergent,
                _ => Rule::Operands,
            }
        }
        Operation::AtomicRmw(..)
        | Operation::CmpXchg { .. }
        | Operation::Call(_)
        | Operation::Unsupported
        | Operation::EmptyAssembly(AssemblyRegister::Vector) => Rule::Divergent,
        Operation::Intrinsic(intrinsic) => intrinsic_rule(intrinsic),
        _ => Rule::Operands,
    }
}

fn intrinsic_rule(intrinsic: Intrinsic) -> Rule {
    use LaneIntrinsic::*;
    match intrinsic {
        Intrinsic::Lane(ReadFirstLane | ReadLane | Ballot | ICmp | FCmp | Reduce(_)) => {
            Rule::Uniform
        }
        Intrinsic::Lane(Wqm | SoftWqm | StrictWqm | StrictWwm | WqmVote) => Rule::Operands,
        Intrinsic::Lane(_)
        | Intrinsic::Input(LaunchInput::WorkItemId(_))
        | Intrinsic::Interpolate(_)
        | Intrinsic::DataShare(_) => Rule::Divergent,
        Intrinsic::Buffer(it) if matches!(it.operation, BufferOperation::Atomic(_)) => {
            Rule::Divergent
        }
        Intrinsic::Image(it) if matches!(it.operation, ImageOperation::Atomic(_)) => {
            Rule::Divergent
        }
        _ => Rule::Operands,
    }
}
