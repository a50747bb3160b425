//! A kernel's argument segment, as its metadata describes it.

use super::attributes::{dimensions, numbers};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    AddressSpace, ConstantKind, FloatType, Function, Module, ParameterFlags, Type, TypeId, Types,
};
use crate::isa::{Os, Target};

const MAX_SEGMENT_BYTES: u64 = 1 << 20;

/// How the runtime fills an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    ByValue,
    GlobalBuffer,
    DynamicSharedPointer,
    Sampler,
    Image,
    Pipe,
    Queue,
}

impl ValueKind {
    /// The `.value_kind` in the metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::ByValue => "by_value",
            Self::GlobalBuffer => "global_buffer",
            Self::DynamicSharedPointer => "dynamic_shared_pointer",
            Self::Sampler => "sampler",
            Self::Image => "image",
            Self::Pipe => "pipe",
            Self::Queue => "queue",
        }
    }
}

/// A parameter's entry of `.args` in the metadata.
#[derive(Clone, Debug)]
pub struct KernelArgument {
    pub offset: u32,
    pub size: u32,
    pub value_kind: ValueKind,
    pub name: Option<String>,
    pub type_name: Option<String>,
    pub address_space: Option<&'static str>,
    pub pointee_align: Option<u32>,
    pub access: Option<&'static str>,
    pub actual_access: Option<&'static str>,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
    pub is_pipe: bool,
}

/// An entry of `.args` that the runtime fills by itself.
#[derive(Clone, Copy, Debug)]
pub struct HiddenArgument {
    pub offset: u32,
    pub size: u32,
    /// Its `.value_kind`.
    pub kind: &'static str,
}

/// The hidden arguments of code objects 5 and 6: offset, size, kind, and the attribute that waives
/// each.
const HIDDEN_ARGUMENTS: [(u32, u32, &str, &str); 23] = [
    (0, 4, "hidden_block_count_x", ""),
    (4, 4, "hidden_block_count_y", ""),
    (8, 4, "hidden_block_count_z", ""),
    (12, 2, "hidden_group_size_x", ""),
    (14, 2, "hidden_group_size_y", ""),
    (16, 2, "hidden_group_size_z", ""),
    (18, 2, "hidden_remainder_x", ""),
    (20, 2, "hidden_remainder_y", ""),
    (22, 2, "hidden_remainder_z", ""),
    (40, 8, "hidden_global_offset_x", ""),
    (48, 8, "hidden_global_offset_y", ""),
    (56, 8, "hidden_global_offset_z", ""),
    (64, 2, "hidden_grid_dims", ""),
    (72, 8, "hidden_printf_buffer", ""),
    (80, 8, "hidden_hostcall_buffer", "amdgpu-no-hostcall-ptr"),
    (88, 8, "hidden_multigrid_sync_arg", "amdgpu-no-multigrid-sync-arg"),
    (96, 8, "hidden_heap_v1", "amdgpu-no-heap-ptr"),
    (104, 8, "hidden_default_queue", "amdgpu-no-default-queue"),
    (112, 8, "hidden_completion_action", "amdgpu-no-completion-action"),
    (120, 4, "hidden_dynamic_lds_size", ""),
    (Kernel::PRIVATE_BASE, 4, "hidden_private_base", ""),
    (Kernel::SHARED_BASE, 4, "hidden_shared_base", ""),
    (Kernel::QUEUE_POINTER, 8, "hidden_queue_ptr", "amdgpu-no-queue-ptr"),
];

/// What only a kernel has.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// One for each parameter.
    pub arguments: Vec<KernelArgument>,
    pub hidden_arguments: Vec<HiddenArgument>,
    /// Where the hidden arguments begin.
    pub hidden_offset: u32,
    pub segment_bytes: u32,
    pub segment_alignment: u32,
    pub uniform_work_group_size: bool,
    pub work_group_size_hint: Option<[u32; 3]>,
    /// The version of OpenCL C that the module was written in.
    pub language_version: Option<[u32; 2]>,
    /// The name of the type in `!vec_type_hint`.
    pub vector_type_hint: Option<String>,
    /// The most work-groups in each dimension of a launch.
    pub max_work_groups: [Option<u32>; 3],
    /// Set if the runtime is to launch it when it loads or unloads the object.
    pub kind: Option<&'static str>,
    /// The variable through which other kernels enqueue it.
    pub enqueue_symbol: Option<String>,
}

impl Kernel {
    /// Offsets among the hidden arguments. GFX8 finds the apertures of flat addresses there.
    pub const PRIVATE_BASE: u32 = 192;
    pub const SHARED_BASE: u32 = 196;
    pub const QUEUE_POINTER: u32 = 200;
    /// The runtime aligns the segment at least this much.
    pub const BASE_ALIGNMENT: u32 = 16;

    pub fn of(module: &Module, function: &Function, target: Target) -> Result<Self, Diagnostic> {
        let types = &module.types;
        // Without an operating system, the sizes of the grid come first.
        let first = if target.os == Os::None { 36 } else { 0 };
        let (mut end, mut segment_alignment) = (0u64, 4);
        let mut arguments = Vec::with_capacity(function.parameters.len());
        for (index, parameter) in function.parameters.iter().enumerate() {
            let attributes = &parameter.attributes;
            let ty = attributes.by_reference.unwrap_or(parameter.ty);
            let alignment = attributes.by_reference.and(attributes.alignment);
            let alignment = alignment.unwrap_or(argument_alignment(types, ty));
            let offset = end.next_multiple_of(alignment.into());
            end = offset.saturating_add(types.alloc_size(ty));
            if end > MAX_SEGMENT_BYTES {
                let message = format!("the arguments take more than {MAX_SEGMENT_BYTES} bytes");
                return Err(Diagnostic::new(parameter.span, message));
            }
            segment_alignment = segment_alignment.max(alignment);
            let (offset, size) = (first + offset as u32, (end - offset) as u32);
            arguments.push(describe(module, function, index, offset, size));
        }

        let (hidden_alignment, hidden_bytes) = match target.os {
            Os::Hsa => (8, 256),
            Os::Mesa => (4, 16),
            Os::Pal | Os::None => (4, 256),
        };
        let hidden_offset = first + (end as u32).next_multiple_of(hidden_alignment);
        let groups = numbers(function, "amdgpu-max-num-workgroups")?;
        let is_limit = |count: &u32| (1..u32::MAX).contains(count);
        let mut kernel = Self {
            arguments,
            hidden_arguments: Vec::new(),
            hidden_offset,
            segment_bytes: (first + end as u32).next_multiple_of(4),
            segment_alignment,
            uniform_work_group_size: function.attributes.is_true("uniform-work-group-size"),
            work_group_size_hint: dimensions(module, function, "work_group_size_hint"),
            language_version: language_version(module),
            vector_type_hint: vector_type_hint(module, function),
            max_work_groups: [0, 1, 2].map(|index| groups.get(index).copied().filter(is_limit)),
            kind: [("device-init", "init"), ("device-fini", "fini")]
                .into_iter()
                .find_map(|(attribute, kind)| function.attributes.has(attribute).then_some(kind)),
            enqueue_symbol: enqueue_symbol(module, function),
        };
        if !function.attributes.has("amdgpu-no-implicitarg-ptr") {
            kernel.segment_bytes = hidden_offset + hidden_bytes;
            kernel.segment_alignment = segment_alignment.max(hidden_alignment);
            kernel.hidden_arguments = hidden_arguments(module, function, target, hidden_offset);
        }
        Ok(kernel)
    }
}

/// A fat pointer is passed as a structure of its descriptor and its offset.
fn argument_alignment(types: &Types, ty: TypeId) -> u32 {
    if types[ty] == Type::Pointer(AddressSpace::BUFFER_FAT_POINTER) {
        16
    } else {
        types.alignment(ty)
    }
}

fn language_version(module: &Module) -> Option<[u32; 2]> {
    let number = |id| module.metadata_bits(id).map(|bits| bits as u32);
    match *module.metadata_elements(*module.named_metadata("opencl.ocl.version").first()?) {
        [major, minor, ..] => Some([number(major)?, number(minor)?]),
        _ => None,
    }
}

/// As OpenCL C spells it.
fn vector_type_hint(module: &Module, function: &Function) -> Option<String> {
    let &[value, is_signed] = module.metadata_elements(function.named_metadata("vec_type_hint")?)
    else {
        return None;
    };
    let (types, ty) = (&module.types, module.constants[module.metadata_constant(value)?].ty);
    let is_unsigned = types.float(ty).is_none() && module.metadata_bits(is_signed)? == 0;
    let name = match (types.float(ty), types.bits(types.scalar(ty))) {
        (None, 8) => "char",
        (None, 16) => "short",
        (None, 32) => "int",
        (None, 64) => "long",
        (Some(FloatType::Half), _) => "half",
        (Some(FloatType::Float), _) => "float",
        (Some(FloatType::Double), _) => "double",
        _ => return None,
    };
    let length = types.vector_length(ty).map_or(String::new(), |length| length.to_string());
    Some(format!("{}{name}{length}", if is_unsigned { "u" } else { "" }))
}

fn enqueue_symbol(module: &Module, function: &Function) -> Option<String> {
    let &handle = module.metadata_elements(function.named_metadata("associated")?).first()?;
    let ConstantKind::Global(id) = module.constants[module.metadata_constant(handle)?].kind else {
        return None;
    };
    let global = &module.globals[id];
    (global.section.as_deref()? == ".amdgpu.kernel.runtime.handle").then(|| global.name.clone())
}

fn hidden_arguments(
    module: &Module,
    function: &Function,
    target: Target,
    start: u32,
) -> Vec<HiddenArgument> {
    let types = &module.types;
    let has_dynamic_lds = || {
        let is_local = |space| space == Some(AddressSpace::LOCAL);
        function.parameters.iter().any(|parameter| is_local(types.address_space(parameter.ty)))
            || module.globals.iter().any(|global| {
                is_local(Some(global.address_space)) && types.alloc_size(global.ty) == 0
            })
    };
    let is_present = |kind, waiver| match kind {
        "hidden_printf_buffer" => !module.named_metadata("llvm.printf.fmts").is_empty(),
        "hidden_dynamic_lds_size" => has_dynamic_lds(),
        "hidden_private_base" | "hidden_shared_base" => !target.is_gfx9(),
        _ => !function.attributes.has(waiver),
    };
    HIDDEN_ARGUMENTS
        .into_iter()
        .filter(|&(_, _, kind, waiver)| is_present(kind, waiver))
        .map(|(offset, size, kind, _)| HiddenArgument { offset: start + offset, size, kind })
        .collect()
}

/// The metadata of the parameter at `index`, from its type and from OpenCL's annotations.
fn describe(
    module: &Module,
    function: &Function,
    index: usize,
    offset: u32,
    size: u32,
) -> KernelArgument {
    let parameter = &function.parameters[index];
    let annotation = |name| {
        let entries = module.metadata_elements(function.named_metadata(name)?);
        module.metadata_string(*entries.get(index)?).filter(|text| !text.is_empty())
    };
    let qualifiers = annotation("kernel_arg_type_qual").unwrap_or_default();
    let is = |qualifier| qualifiers.split(' ').any(|word| word == qualifier);
    let space = match module.types[parameter.attributes.by_reference.unwrap_or(parameter.ty)] {
        Type::Pointer(space) if space != AddressSpace::BUFFER_FAT_POINTER => Some(space),
        _ => None,
    };
    let value_kind = match (annotation("kernel_arg_base_type").unwrap_or_default(), space) {
        _ if is("pipe") => ValueKind::Pipe,
        ("sampler_t", _) => ValueKind::Sampler,
        ("queue_t", _) => ValueKind::Queue,
        (name, Some(_)) if name.starts_with("image") && name.ends_with("_t") => ValueKind::Image,
        (_, Some(AddressSpace::LOCAL)) => ValueKind::DynamicSharedPointer,
        (_, Some(_)) => ValueKind::GlobalBuffer,
        (_, None) => ValueKind::ByValue,
    };
    let is_buffer = matches!(value_kind, ValueKind::GlobalBuffer | ValueKind::DynamicSharedPointer);
    let has = |flags| space.is_some() && parameter.attributes.flags.contains(flags);
    let actual_access = match has(ParameterFlags::NOALIAS) {
        true if has(ParameterFlags::READONLY) || has(ParameterFlags::READNONE) => Some("read_only"),
        true if has(ParameterFlags::WRITEONLY) => Some("write_only"),
        _ => None,
    };
    let own_name = Some(&*parameter.name).filter(|name| !name.is_empty());
    KernelArgument {
        offset,
        size,
        value_kind,
        name: annotation("kernel_arg_name").or(own_name).map(str::to_owned),
        type_name: annotation("kernel_arg_type").map(str::to_owned),
        address_space: space.filter(|_| is_buffer).and_then(address_space_name),
        pointee_align: (space == Some(AddressSpace::LOCAL))
            .then(|| parameter.attributes.alignment.unwrap_or(1)),
        access: ["read_only", "write_only", "read_write"]
            .into_iter()
            .find(|&access| annotation("kernel_arg_access_qual") == Some(access)),
        actual_access,
        is_const: is("const"),
        is_restrict: is("restrict"),
        is_volatile: is("volatile"),
        is_pipe: is("pipe"),
    }
}

fn address_space_name(space: AddressSpace) -> Option<&'static str> {
    ["generic", "global", "region", "local", "constant", "private"].get(space.0 as usize).copied()
}
