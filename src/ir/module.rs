//! Modules and their global variables.

use super::{
    AddressSpace, ConstantId, ConstantKind, Constants, Function, Instruction, Metadata, MetadataId,
    MetadataKinds, TypeId, Types, Value,
};
use crate::diagnostic::{Diagnostic, Span};
use crate::index::index_type;

index_type! {
    /// A global variable of a module.
    GlobalId
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    /// `weak`, `linkonce` and `common`: the linker may choose a different definition.
    Weak,
    /// `weak_odr` and `linkonce_odr`: the linker may choose an equivalent definition.
    WeakOdr,
    ExternWeak,
    AvailableExternally,
    Appending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// A global variable.
#[derive(Clone, Debug, Default)]
pub struct Global {
    pub name: String,
    /// The name in the text.
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// `dso_local`, written or implied by linkage or visibility.
    pub dso_local: bool,
    pub address_space: AddressSpace,
    /// Declared `constant`, and not `externally_initialized`.
    pub is_constant: bool,
    /// The type of its contents.
    pub ty: TypeId,
    pub initializer: Option<ConstantId>,
    /// In bytes, where the text gives it.
    pub alignment: Option<u32>,
    pub section: Option<String>,
    /// Attachments such as `absolute_symbol`.
    pub metadata: Vec<(Box<str>, MetadataId)>,
}

/// One file of LLVM IR.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The `target triple`, which is one of amdgcn's.
    pub(crate) triple: Option<String>,
    pub(crate) source_filename: Option<String>,
    pub(crate) types: Types,
    pub(crate) constants: Constants,
    pub(crate) globals: Vec<Global>,
    /// The functions in the order of the text.
    pub(crate) functions: Vec<Function>,
    pub(crate) metadata: Vec<Metadata>,
    pub(crate) named_metadata: Vec<NamedMetadata>,
}

#[derive(Clone, Debug)]
pub struct NamedMetadata {
    /// It has no `!`.
    pub name: Box<str>,
    pub span: Span,
    /// A [`Metadata::Node`].
    pub node: MetadataId,
}

impl Module {
    /// The names of the functions that get code: those with a body, unless that is only lent
    /// for inlining (`available_externally`).
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.definitions().map(|function| function.name.as_str())
    }

    /// The functions that get code.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_defined_here())
    }

    /// The refusals of the wanted functions that are known without compiling any.
    pub(crate) fn refusals(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &Diagnostic> {
        self.definitions()
            .filter(move |it| is_wanted(&it.name))
            .filter_map(|it| it.refusal.as_ref())
    }

    /// The type of an operand in `function`.
    #[inline]
    pub(crate) fn type_of(&self, function: &Function, value: Value) -> TypeId {
        match value {
            Value::Parameter(index) => function.parameters[index as usize].ty,
            Value::Instruction(id) => function.instructions[id].ty,
            Value::Constant(id) => self.constants[id].ty,
        }
    }

    /// The bits of an operand that is a constant scalar, such as an intrinsic's immediate.
    #[inline]
    pub(crate) fn constant_bits(&self, value: Value) -> Option<u128> {
        match value {
            Value::Constant(id) => self.constants.bits(id),
            _ => None,
        }
    }

    /// The metadata that an intrinsic's operand is.
    pub(crate) fn metadata_operand(&self, value: Value) -> Option<MetadataId> {
        let Value::Constant(id) = value else { return None };
        match self.constants[id].kind {
            ConstantKind::Metadata(metadata) => Some(metadata),
            _ => None,
        }
    }

    /// The elements of a metadata node; none for any other metadata.
    pub(crate) fn metadata_elements(&self, id: MetadataId) -> &[MetadataId] {
        match &self.metadata[id] {
            Metadata::Node(elements) => elements,
            _ => &[],
        }
    }

    pub(crate) fn metadata_string(&self, id: MetadataId) -> Option<&str> {
        str::from_utf8(self.metadata_bytes(id)?).ok()
    }

    /// A string in metadata, which need not be text.
    pub(crate) fn metadata_bytes(&self, id: MetadataId) -> Option<&[u8]> {
        match &self.metadata[id] {
            Metadata::String(string) => Some(string),
            _ => None,
        }
    }

    /// The bits of a number in metadata.
    pub(crate) fn metadata_bits(&self, id: MetadataId) -> Option<u128> {
        self.constants.bits(self.metadata_constant(id)?)
    }

    pub(crate) fn metadata_constant(&self, id: MetadataId) -> Option<ConstantId> {
        match self.metadata[id] {
            Metadata::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The nodes of the named metadata `name`, which has no `!`.
    pub(crate) fn named_metadata(&self, name: &str) -> &[MetadataId] {
        self.find_metadata(name).map_or(&[], |it| self.metadata_elements(it.node))
    }

    /// Where the named metadata `name` is defined.
    pub(crate) fn span_of_metadata(&self, name: &str) -> Span {
        self.find_metadata(name).map(|it| it.span).unwrap_or_default()
    }

    fn find_metadata(&self, name: &str) -> Option<&NamedMetadata> {
        self.named_metadata.iter().find(|it| *it.name == *name)
    }

    /// Where the function or variable `name` is, or else a variable in the section of that name.
    pub(crate) fn span_of_symbol(&self, name: &str) -> Option<Span> {
        let functions = self.functions.iter().map(|it| (&it.name, it.span));
        let variables = self.globals.iter().map(|it| (&it.name, it.span));
        let sections = self.globals.iter().filter_map(|it| Some((it.section.as_ref()?, it.span)));
        functions.chain(variables).chain(sections).find(|it| it.0 == name).map(|it| it.1)
    }

    /// The value of a module flag, such as `amdhsa_code_object_version`.
    pub(crate) fn flag(&self, name: &str) -> Option<MetadataId> {
        self.named_metadata("llvm.module.flags").iter().find_map(|&flag| {
            match *self.metadata_elements(flag) {
                [_, key, value] if self.metadata_string(key) == Some(name) => Some(value),
                _ => None,
            }
        })
    }

    /// The error that `!fpmath` allows, in units of the last place.
    pub(crate) fn allowed_error(
        &self,
        function: &Function,
        instruction: &Instruction,
    ) -> Option<f32> {
        let node = function.attachment(instruction, MetadataKinds::FPMATH)?;
        let bits = self.metadata_bits(*self.metadata_elements(node).first()?)?;
        Some(f32::from_bits(bits as u32))
    }

    /// The intervals of `!range`, each from its first number up to but not including its second,
    /// wrapping. The result is poison outside them all; there are none without `!range`.
    pub(crate) fn ranges(
        &self,
        function: &Function,
        instruction: &Instruction,
    ) -> Vec<(u128, u128)> {
        let node = function.attachment(instruction, MetadataKinds::RANGE);
        let (bounds, _) = node.map_or(&[][..], |node| self.metadata_elements(node)).as_chunks();
        let interval = |&[low, high]: &[MetadataId; 2]| {
            Some((self.metadata_bits(low)?, self.metadata_bits(high)?))
        };
        bounds.iter().map(interval).collect::<Option<_>>().unwrap_or_default()
    }
}
