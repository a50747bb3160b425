//! What a function's instructions suggest about the inputs that suit it.

use crate::ir::{
    BinaryOperation, Cast, Flags, Function, ImageIntrinsic, Intrinsic, MetadataKinds, Module,
    Operation, TypeId, Value,
};

/// How a parameter is used.
#[derive(Clone, Copy, Default)]
pub(super) struct ParameterUse {
    /// The type of the scalars that are read through it.
    pub pointee: Option<TypeId>,
    /// The type last read through it, which differs where it points to a structure.
    pub last_pointee: Option<TypeId>,
    /// The most bytes that one access through it takes or is aligned to.
    pub access_bytes: u64,
    /// The float type that its bits are read as.
    pub read_as: Option<TypeId>,
}

#[derive(Default)]
pub(super) struct Usage {
    pub parameters: Vec<ParameterUse>,
    /// The type and bits of each constant that a value is compared with.
    pub constants: Vec<(TypeId, u128)>,
    pub images: Vec<ImageIntrinsic>,
    pub divides: bool,
    /// Some float operation has `reassoc`.
    pub reorders: bool,
    /// Metadata promises that some accesses do not overlap.
    pub promises_no_overlap: bool,
    pub has_barrier: bool,
    /// The float types that it computes in, once for each instruction.
    pub floats: Vec<TypeId>,
}

impl Usage {
    pub fn of(module: &Module, function: &Function) -> Self {
        let mut usage = Self::default();
        usage.follow_parameters(module, function);
        let mut seen = vec![false; module.functions.len()];
        let mut pending = vec![function];
        while let Some(function) = pending.pop() {
            for instruction in &function.instructions {
                if let Operation::Call(callee) = instruction.operation
                    && !std::mem::replace(&mut seen[callee], true)
                {
                    pending.push(&module.functions[callee]);
                }
            }
            usage.survey(module, function);
        }
        usage
    }

    fn survey(&mut self, module: &Module, function: &Function) {
        use BinaryOperation::{SDiv, SRem, UDiv, URem};
        let promises = MetadataKinds::TBAA
            | MetadataKinds::NOALIAS
            | MetadataKinds::INVARIANT_LOAD
            | MetadataKinds::NOCLOBBER;
        for instruction in &function.instructions {
            self.reorders |= instruction.flags.contains(Flags::REASSOC);
            self.promises_no_overlap |= instruction.metadata.intersects(promises);
            match instruction.operation {
                Operation::Binary(UDiv | SDiv | URem | SRem) => self.divides = true,
                Operation::Binary(binary) if binary.is_float() => {
                    self.floats.push(module.types.scalar(instruction.ty))
                }
                Operation::Intrinsic(Intrinsic::Image(image)) => self.images.push(image),
                Operation::Intrinsic(Intrinsic::Barrier) => self.has_barrier = true,
                Operation::ICmp(_) | Operation::FCmp(_) | Operation::Switch => {
                    let constant = |&value| {
                        Some((module.type_of(function, value), module.constant_bits(value)?))
                    };
                    self.constants
                        .extend(function.operands(instruction).iter().filter_map(constant));
                }
                _ => {}
            }
        }
    }

    fn follow_parameters(&mut self, module: &Module, function: &Function) {
        self.parameters = vec![ParameterUse::default(); function.parameters.len()];
        let types = &module.types;
        let mut origins: Vec<Option<usize>> = Vec::with_capacity(function.instructions.len());
        for instruction in &function.instructions {
            let operands = function.operands(instruction);
            let origin = |value: &Value| match *value {
                Value::Parameter(index) => Some(index as usize),
                Value::Instruction(id) => origins.get(id.index()).copied().flatten(),
                Value::Constant(_) => None,
            };
            let (source, accessed) = match instruction.operation {
                Operation::Phi | Operation::Select => {
                    (operands.iter().rev().find_map(origin), None)
                }
                Operation::Load(access) | Operation::AtomicRmw(_, access) => {
                    (origin(&operands[0]), Some((instruction.ty, access, true)))
                }
                Operation::CmpXchg { access, .. } => (
                    origin(&operands[0]),
                    Some((module.type_of(function, operands[1]), access, true)),
                ),
                Operation::Store(access) => (
                    origin(&operands[1]),
                    Some((module.type_of(function, operands[0]), access, false)),
                ),
                Operation::GetElementPtr { .. }
                | Operation::ExtractElement
                | Operation::Cast(Cast::Bitcast | Cast::AddrSpaceCast) => {
                    (origin(&operands[0]), None)
                }
                _ => (None, None),
            };
            origins.push(source.filter(|_| accessed.is_none()));
            let Some(usage) = source.map(|index| &mut self.parameters[index]) else { continue };
            if let Some((ty, access, reads)) = accessed {
                usage.access_bytes =
                    usage.access_bytes.max(types.alloc_size(ty)).max(access.alignment.into());
                let read = (reads && !types.is_aggregate(ty)).then(|| types.scalar(ty));
                usage.pointee = usage.pointee.or(read);
                usage.last_pointee = read.or(usage.last_pointee);
            } else if instruction.operation == Operation::Cast(Cast::Bitcast)
                && types.float(instruction.ty).is_some()
            {
                usage.read_as = Some(types.scalar(instruction.ty));
            }
        }
    }
}
