//! The metadata of an HSA code object.

use itertools::Itertools;

use super::Node::{self, Bool, List, Text, Word};
use crate::abi::{HiddenArgument, Kernel, KernelArgument, WAVE_SIZE};
use crate::diagnostic::Diagnostic;
use crate::emit::Unit;
use crate::emit::resources::Resources;
use crate::ir::Module;
use crate::machine::Code;

/// What a module says of its code object.
#[derive(Clone, Debug)]
pub struct CodeObject {
    /// 5 or 6.
    pub version: u8,
    /// The runtime prints what kernels leave in the `printf` buffer by these.
    printf_formats: Vec<String>,
}

impl CodeObject {
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let formats = module.named_metadata("llvm.printf.fmts").iter();
        let formats = formats
            .filter_map(|&node| module.metadata_bytes(*module.metadata_elements(node).first()?));
        let printf_formats = formats.map(|bytes| String::from_utf8_lossy(bytes).into()).collect();
        Ok(Self { version: version(module)?, printf_formats })
    }

    pub fn note<'a>(&self, unit: &Unit<'a>) -> Node<'a> {
        let kernels = unit.functions.iter();
        let kernels =
            kernels.filter_map(|code| Some(Node::Kernel(code, code.interface.kernel.as_ref()?)));
        let formats = self.printf_formats.iter().cloned().map(Text).collect_vec();
        Node::map([
            ("amdhsa.kernels", Some(List(kernels.collect()))),
            ("amdhsa.printf", (!formats.is_empty()).then_some(List(formats))),
            ("amdhsa.target", Some(Text(unit.target_id()))),
            ("amdhsa.version", Some(numbers([1, 2]))),
        ])
    }
}

/// The version that the module's flags ask for; otherwise 6.
fn version(module: &Module) -> Result<u8, Diagnostic> {
    let names = ["amdhsa_code_object_version", "amdgpu_code_object_version"];
    let asked = names.into_iter().find_map(|name| module.metadata_bits(module.flag(name)?));
    match asked {
        Some(500) => Ok(5),
        Some(600 | 0) | None => Ok(6),
        Some(other) => {
            let message = format!("code object version {} is not supported", other / 100);
            Err(Diagnostic::new(module.span_of_metadata("llvm.module.flags"), message)
                .with_help("make the IR with `-mcode-object-version=5` or 6"))
        }
    }
}

fn number(value: u32) -> Option<Node<'static>> {
    Some(value.into())
}

fn numbers<const COUNT: usize>(values: [u32; COUNT]) -> Node<'static> {
    List(values.map(Node::from).into())
}

fn flag(is_set: bool) -> Option<Node<'static>> {
    is_set.then_some(Bool(true))
}

pub fn kernel(code: &Code, kernel: &Kernel) -> Node<'static> {
    let (interface, usage, resources) = (&code.interface, code.usage, Resources::of(code));
    let hidden = kernel.hidden_arguments.iter().map(hidden_argument);
    let arguments = kernel.arguments.iter().map(argument).chain(hidden).collect();
    Node::map([
        (".args", Some(List(arguments))),
        (".device_enqueue_symbol", kernel.enqueue_symbol.clone().map(Text)),
        (".group_segment_fixed_size", number(interface.lds.bytes)),
        (".kernarg_segment_align", number(kernel.segment_alignment)),
        (".kernarg_segment_size", number(kernel.segment_bytes)),
        (".kind", kernel.kind.map(Word)),
        (".language", kernel.language_version.map(|_| Word("OpenCL C"))),
        (".language_version", kernel.language_version.map(numbers)),
        (".max_flat_workgroup_size", number(interface.settings.max_work_group_size)),
        (".max_num_workgroups_x", kernel.max_work_groups[0].map(Node::from)),
        (".max_num_workgroups_y", kernel.max_work_groups[1].map(Node::from)),
        (".max_num_workgroups_z", kernel.max_work_groups[2].map(Node::from)),
        (".name", Some(Text(interface.name.clone()))),
        (".private_segment_fixed_size", number(interface.scratch_bytes)),
        (".reqd_workgroup_size", interface.settings.required_work_group_size.map(numbers)),
        (".sgpr_count", number(resources.sgprs)),
        (".sgpr_spill_count", number(usage.spilled_sgprs)),
        (".symbol", Some(Text(format!("{}.kd", interface.name)))),
        (".uniform_work_group_size", kernel.uniform_work_group_size.then_some(1.into())),
        (".uses_dynamic_stack", Some(Bool(false))),
        (".vec_type_hint", kernel.vector_type_hint.clone().map(Text)),
        (".vgpr_count", number(resources.vgprs)),
        (".vgpr_spill_count", number(usage.spilled_vgprs)),
        (".wavefront_size", number(WAVE_SIZE)),
        (".workgroup_size_hint", kernel.work_group_size_hint.map(numbers)),
    ])
}

fn hidden_argument(argument: &HiddenArgument) -> Node<'static> {
    Node::map([
        (".offset", number(argument.offset)),
        (".size", number(argument.size)),
        (".value_kind", Some(Word(argument.kind))),
    ])
}

fn argument(argument: &KernelArgument) -> Node<'static> {
    Node::map([
        (".access", argument.access.map(Word)),
        (".actual_access", argument.actual_access.map(Word)),
        (".address_space", argument.address_space.map(Word)),
        (".is_const", flag(argument.is_const)),
        (".is_pipe", flag(argument.is_pipe)),
        (".is_restrict", flag(argument.is_restrict)),
        (".is_volatile", flag(argument.is_volatile)),
        (".name", argument.name.clone().map(Text)),
        (".offset", number(argument.offset)),
        (".pointee_align", argument.pointee_align.map(Node::from)),
        (".size", number(argument.size)),
        (".type_name", argument.type_name.clone().map(Text)),
        (".value_kind", Some(Word(argument.value_kind.name()))),
    ])
}
