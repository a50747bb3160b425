//! The addresses of a function's variables in LDS and GDS.

use std::cmp::Reverse;

use super::attributes::{invalid, numbers};
use crate::diagnostic::Diagnostic;
use crate::ir::{AddressSpace, ConstantKind, Function, Global, GlobalId, Module, Operation, Value};

const CAPACITY: u64 = 1 << 16;

/// The LDS and GDS variables that a function and its callees mention, after the bytes that its
/// attributes reserve.
#[derive(Clone, Debug, Default)]
pub struct LdsLayout {
    /// The bytes of LDS. Variables without a size begin here, and the launch gives them one.
    pub bytes: u32,
    pub gds_bytes: u32,
    /// The function is callable, and only a launch could say where some variable is.
    pub lacks_launch: bool,
    /// Sorted by variable.
    addresses: Vec<(GlobalId, u32)>,
}

impl LdsLayout {
    pub fn of(module: &Module, function: &Function) -> Result<Self, Diagnostic> {
        let reserved = |name| match numbers(function, name)?.first().copied().unwrap_or(0) {
            bytes if u64::from(bytes) <= CAPACITY => Ok(bytes),
            _ => Err(invalid(function, name)),
        };
        let (bytes, gds_bytes) = (reserved("amdgpu-lds-size")?, reserved("amdgpu-gds-size")?);
        let mut layout = Self { bytes, gds_bytes, ..Self::default() };
        if !module.globals.iter().any(is_shared) {
            return Ok(layout);
        }
        let size = |id: GlobalId| module.types.alloc_size(module.globals[id].ty);
        let mut variables = mentioned_variables(module, function);
        variables.sort_by_key(|&id| {
            let is_placed = absolute_address(module, &module.globals[id]).is_some();
            (!is_placed, size(id) == 0, Reverse(Self::alignment(module, id)), Reverse(size(id)))
        });
        for id in variables {
            let global = &module.globals[id];
            let is_defined = |initializer| {
                !matches!(
                    module.constants[initializer].kind,
                    ConstantKind::Undef | ConstantKind::Poison
                )
            };
            if global.initializer.is_some_and(is_defined) {
                let message = "a variable in LDS or GDS cannot have an initial value";
                return Err(Diagnostic::new(global.span, message));
            }
            let is_local = global.address_space == AddressSpace::LOCAL;
            let used = if is_local { &mut layout.bytes } else { &mut layout.gds_bytes };
            let fixed = absolute_address(module, global);
            layout.lacks_launch |= fixed.is_none() && !function.convention.is_entry();
            let address = fixed.unwrap_or(used.next_multiple_of(Self::alignment(module, id)));
            let end = size(id).saturating_add(address.into());
            if end > CAPACITY {
                let message =
                    format!("`{}` needs more than {CAPACITY} bytes of LDS", function.name);
                return Err(Diagnostic::new(global.span, message));
            }
            *used = (*used).max(end as u32);
            layout.addresses.push((id, address));
        }
        layout.addresses.sort_unstable();
        Ok(layout)
    }

    pub fn address(&self, variable: GlobalId) -> Option<u32> {
        let index = self.addresses.binary_search_by_key(&variable, |&(id, _)| id).ok()?;
        Some(self.addresses[index].1)
    }

    /// The declared alignment, raised to that of the widest access that fits in the variable.
    fn alignment(module: &Module, id: GlobalId) -> u32 {
        let global = &module.globals[id];
        let declared = global.alignment.unwrap_or(module.types.alignment(global.ty));
        let size = module.types.alloc_size(global.ty);
        declared.max(1 << size.trailing_zeros().min(4).min(size.max(1).ilog2()))
    }
}

fn is_shared(global: &Global) -> bool {
    matches!(global.address_space, AddressSpace::LOCAL | AddressSpace::REGION)
}

/// The address that `!absolute_symbol` gives a variable.
pub fn absolute_address(module: &Module, global: &Global) -> Option<u32> {
    let &(_, node) = global.metadata.iter().find(|(name, _)| &**name == "absolute_symbol")?;
    let &[low, high] = module.metadata_elements(node) else { return None };
    let (low, high) = (module.metadata_bits(low)?, module.metadata_bits(high)?);
    (high == low + 1).then_some(low as u32)
}

fn mentioned_variables(module: &Module, function: &Function) -> Vec<GlobalId> {
    let mut seen_functions = vec![false; module.functions.len()];
    let mut functions = vec![function];
    let mut constants = Vec::new();
    while let Some(function) = functions.pop() {
        for instruction in &function.instructions {
            if let Operation::Call(callee) = instruction.operation
                && !std::mem::replace(&mut seen_functions[callee], true)
            {
                functions.push(&module.functions[callee]);
            }
            constants.extend(function.operands(instruction).iter().filter_map(|operand| {
                if let Value::Constant(id) = *operand { Some(id) } else { None }
            }));
        }
    }
    let mut seen_constants = vec![false; module.constants.count()];
    let mut variables = Vec::new();
    while let Some(id) = constants.pop() {
        if std::mem::replace(&mut seen_constants[id], true) {
            continue;
        }
        match &module.constants[id].kind {
            ConstantKind::Global(global) if is_shared(&module.globals[*global]) => {
                variables.push(*global);
            }
            ConstantKind::Aggregate(parts) | ConstantKind::Expression { operands: parts, .. } => {
                constants.extend(parts);
            }
            _ => {}
        }
    }
    variables.sort_unstable();
    variables.dedup();
    variables
}
