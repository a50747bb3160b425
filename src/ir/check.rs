//! The checks that need a whole function: its edges, its phis and dominance.

use itertools::Itertools;

use super::{Function, Instruction, Module, Operation, TypeId, Types, Value, limits};
use crate::diagnostic::{Diagnostic, Span};
use crate::graph::{Dominators, Graph};
use crate::index::BlockId;

/// Fails if the function is invalid, and notes in it why a valid one cannot be compiled.
pub(super) fn function(module: &Module, function: &mut Function) -> Result<(), Diagnostic> {
    if !function.is_declaration() {
        let graph = function.graph();
        edges(function, &graph)?;
        dominance(function, &graph)?;
        function.sort_phi_inputs();
    }
    if function.refusal.is_none() {
        function.refusal = supported(module, function).err();
    }
    Ok(())
}

fn edges(function: &Function, graph: &Graph) -> Result<(), Diagnostic> {
    let mut incoming = Vec::new();
    for block in graph.blocks() {
        let all = function.instructions_of(block);
        let (phis, rest) = all.split_at(function.phi_count(block));
        if let Some(late) = rest.iter().find(|one| one.operation == Operation::Phi) {
            return Err(Diagnostic::new(late.span, "phis must come first in their block"));
        }
        if function.successors(block).contains(&BlockId(0)) {
            let terminator = rest[rest.len() - 1].span;
            return Err(Diagnostic::new(terminator, "nothing may branch to the entry block"));
        }
        for phi in phis {
            incoming.clear();
            incoming.extend(function.incoming(phi));
            incoming.sort_by_key(|&(from, _)| from);
            incoming.dedup();
            if !incoming.iter().map(|(from, _)| from).eq(graph.predecessors(block).iter().dedup()) {
                let message = "a phi must have one value for each predecessor of its block";
                return Err(Diagnostic::new(phi.span, message));
            }
        }
    }
    Ok(())
}

fn dominance(function: &Function, graph: &Graph) -> Result<(), Diagnostic> {
    let dominators = Dominators::of(graph);
    let mut homes = Vec::with_capacity(function.instructions.len());
    for block in graph.blocks() {
        homes.resize(homes.len() + function.instructions_of(block).len(), block);
    }
    for (position, instruction) in function.instructions.iter().enumerate() {
        let is_phi = instruction.operation == Operation::Phi;
        for (index, operand) in function.operands(instruction).iter().enumerate() {
            let &Value::Instruction(definition) = operand else { continue };
            let place =
                if is_phi { function.blocks_of(instruction)[index] } else { homes[position] };
            let available = match homes[definition] {
                home if home == place => is_phi || definition.index() < position,
                home => dominators.dominates(home, place),
            };
            if !available && dominators.is_reachable(place) {
                let message = format!("operand {} is not defined on every path to here", index + 1);
                return Err(Diagnostic::new(instruction.span, message));
            }
        }
    }
    Ok(())
}

fn supported(module: &Module, function: &Function) -> Result<(), Diagnostic> {
    let types = &module.types;
    value_type(types, function.result, function.span)?;
    for parameter in &function.parameters {
        value_type(types, parameter.ty, parameter.span)?;
    }
    function.instructions.iter().try_for_each(|one| supported_instruction(module, function, one))
}

fn supported_instruction(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
) -> Result<(), Diagnostic> {
    let (types, span) = (&module.types, instruction.span);
    if let Operation::Alloca { allocated: ty, .. } | Operation::GetElementPtr { source: ty } =
        instruction.operation
    {
        memory_type(types, ty, span)?;
    }
    for operand in function.operands(instruction) {
        if let &Value::Constant(id) = operand {
            value_type(types, module.constants[id].ty, span)?;
        }
    }
    value_type(types, instruction.ty, span)
}

#[inline]
fn memory_type(types: &Types, ty: TypeId, span: Span) -> Result<(), Diagnostic> {
    if types.is_supported(ty) {
        return Ok(());
    }
    Err(Diagnostic::new(span, format!("the type `{}` is not supported", types.display(ty))))
}

#[inline]
fn value_type(types: &Types, ty: TypeId, span: Span) -> Result<(), Diagnostic> {
    if types.scalar_count(ty) <= limits::VALUE_SCALARS {
        return memory_type(types, ty, span);
    }
    let limit = limits::VALUE_SCALARS;
    Err(Diagnostic::new(span, format!("this value holds more than the limit of {limit} scalars")))
}
