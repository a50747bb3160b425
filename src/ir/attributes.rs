//! Attributes of functions, parameters and results.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ConstantId, TypeId};

/// Each name with its value, which is empty for a bare word. `memory(none)` has the value `none`.
pub(super) type AttributeValues = FxHashMap<Box<str>, Box<str>>;

/// The attributes of a function.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub(super) own: AttributeValues,
    /// Thousands of functions may share one.
    pub(super) groups: Vec<Arc<AttributeValues>>,
}

impl Attributes {
    /// The value of `"name"="value"` or `name(value)`. The last one written counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        let in_group = self.groups.iter().rev().find_map(|group| group.get(name));
        in_group.or_else(|| self.own.get(name)).map(|value| &**value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether the attribute is there as `"name"="true"`.
    pub fn is_true(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }
}

bitflags::bitflags! {
    /// The attributes of a parameter or result that are a bare word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ParameterFlags: u16 {
        const INREG = 1;
        const ZEROEXT = 1 << 1;
        const SIGNEXT = 1 << 2;
        const NOALIAS = 1 << 3;
        const NOUNDEF = 1 << 4;
        const NONNULL = 1 << 5;
        const READONLY = 1 << 6;
        const WRITEONLY = 1 << 7;
        const READNONE = 1 << 8;
        const SRET = 1 << 9;
    }
}

/// The attributes of a parameter or result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParameterAttributes {
    pub flags: ParameterFlags,
    /// `align`, in bytes.
    pub alignment: Option<u32>,
    /// `dereferenceable`, in bytes.
    pub dereferenceable: u64,
    pub by_value: Option<TypeId>,
    pub by_reference: Option<TypeId>,
    /// `range`: from the first constant up to but not including the second, wrapping.
    pub range: Option<(ConstantId, ConstantId)>,
    /// `nofpclass`: the excluded classes, as the mask of `llvm.is.fpclass`.
    pub excluded_classes: u16,
}
