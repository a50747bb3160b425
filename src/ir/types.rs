//! Interned types, and their layout in the memory of an AMD GPU.

use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::index::index_type;

index_type! {
    /// A type in a module's [`Types`]. Equal types have equal indices.
    TypeId
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I16: Self = Self(3);
    pub const I32: Self = Self(4);
    pub const I64: Self = Self(5);
    pub const HALF: Self = Self(6);
    pub const BFLOAT: Self = Self(7);
    pub const FLOAT: Self = Self(8);
    pub const DOUBLE: Self = Self(9);
    /// `ptr`, in the flat address space.
    pub const POINTER: Self = Self(10);
    pub const METADATA: Self = Self(11);
}

/// The types that have the fixed indices above, in their order.
const COMMON_TYPES: [Type; 12] = [
    Type::Void,
    Type::Integer(1),
    Type::Integer(8),
    Type::Integer(16),
    Type::Integer(32),
    Type::Integer(64),
    Type::Float(FloatType::Half),
    Type::Float(FloatType::BFloat),
    Type::Float(FloatType::Float),
    Type::Float(FloatType::Double),
    Type::Pointer(AddressSpace::FLAT),
    Type::Metadata,
];

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    Half,
    BFloat,
    Float,
    Double,
}

impl FloatType {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Float => "float",
            Self::Double => "double",
        }
    }
}

/// The number in `addrspace(N)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AddressSpace(pub u32);

impl AddressSpace {
    pub const FLAT: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    /// The global data share (GDS).
    pub const REGION: Self = Self(2);
    /// The local data share (LDS).
    pub const LOCAL: Self = Self(3);
    pub const CONSTANT: Self = Self(4);
    pub const PRIVATE: Self = Self(5);
    pub const CONSTANT_32BIT: Self = Self(6);
    /// A 32-bit offset in the low bits, and a buffer descriptor above it.
    pub const BUFFER_FAT_POINTER: Self = Self(7);
    pub const BUFFER_RESOURCE: Self = Self(8);
    pub const BUFFER_STRIDED_POINTER: Self = Self(9);

    /// What a flat null pointer becomes in a [segment](Self::is_segment), where 0 is an address.
    pub const SEGMENT_NULL: u32 = u32::MAX;

    /// Whether flat pointers reach the space through an aperture.
    pub const fn is_segment(self) -> bool {
        matches!(self, Self::LOCAL | Self::PRIVATE)
    }

    /// The width of a pointer.
    pub const fn pointer_bits(self) -> u32 {
        match self.0 {
            2 | 3 | 5 | 6 => 32,
            7 => 160,
            8 => 128,
            9 => 192,
            _ => 64,
        }
    }

    /// The width in which `getelementptr` adds offsets.
    pub const fn index_bits(self) -> u32 {
        match self.0 {
            7 | 9 => 32,
            8 => 48,
            _ => self.pointer_bits(),
        }
    }
}

/// An LLVM type. Typed pointers are read as opaque ones, and named structures by their fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Integer(u32),
    Float(FloatType),
    Pointer(AddressSpace),
    Vector {
        element: TypeId,
        length: u32,
    },
    Array {
        element: TypeId,
        length: u64,
    },
    Struct {
        fields: Box<[TypeId]>,
        packed: bool,
    },
    Metadata,
    /// A type with no meaning on this target (`fp128`, `token`, an opaque structure), by its name.
    /// A function that has a value of it is [refused](super::Function::refusal).
    Unsupported(Box<str>),
}

#[derive(Clone, Debug)]
struct Entry {
    ty: Type,
    /// The width of a scalar or vector, and 0 for the rest.
    bits: u32,
    store_size: u64,
    alignment: u32,
    field_offsets: Box<[u64]>,
    /// How many types lie within one another in this one.
    depth: u32,
    /// How many scalars a value of the type holds, counting an empty aggregate as one.
    scalars: u64,
    supported: bool,
}

/// The types of a module.
#[derive(Clone, Debug)]
pub struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Type, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let ids = FxHashMap::with_capacity_and_hasher(48, Default::default());
        let mut types = Self { entries: Vec::with_capacity(48), ids };
        for ty in COMMON_TYPES {
            types.intern(ty);
        }
        types
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.entries[id].ty
    }
}

impl Types {
    /// The number of types; every [`TypeId`] is below it.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let id = TypeId::new(self.entries.len());
        self.entries.push(self.lay_out(ty.clone()));
        self.ids.insert(ty, id);
        id
    }

    fn lay_out(&self, ty: Type) -> Entry {
        let bits = match ty {
            Type::Integer(bits) => bits,
            Type::Float(float) => float.bits(),
            Type::Pointer(space) => space.pointer_bits(),
            Type::Vector { element, length } => self.bits(element) * length,
            _ => 0,
        };
        let mut store_size = u64::from(bits.div_ceil(8));
        let mut alignment = bits.div_ceil(8).next_power_of_two();
        let mut field_offsets = Vec::new();
        let (mut parts, mut repeats): (&[TypeId], u64) = (&[], 1);
        match &ty {
            Type::Integer(_) => alignment = alignment.min(8),
            Type::Vector { element, length } => {
                (parts, repeats) = (std::slice::from_ref(element), u64::from(*length));
            }
            Type::Array { element, length } => {
                (parts, repeats) = (std::slice::from_ref(element), *length);
                store_size = self.alloc_size(*element).saturating_mul(*length);
                alignment = self.alignment(*element);
            }
            Type::Struct { fields, packed } => {
                parts = fields;
                for &field in fields {
                    let field_alignment = if *packed { 1 } else { self.alignment(field) };
                    let offset = round_up(store_size, field_alignment);
                    field_offsets.push(offset);
                    store_size = offset.saturating_add(self.alloc_size(field));
                    alignment = alignment.max(field_alignment);
                }
                store_size = round_up(store_size, alignment);
            }
            _ => {}
        }
        let depth = parts.iter().map(|&part| self.depth(part) + 1).max().unwrap_or(0);
        let supported = !matches!(ty, Type::Unsupported(_))
            && parts.iter().all(|&part| self.is_supported(part));
        let in_parts = parts.iter().map(|&part| self.scalar_count(part));
        let scalars = in_parts.fold(0, u64::saturating_add).saturating_mul(repeats).max(1);
        let field_offsets = field_offsets.into();
        Entry { ty, bits, store_size, alignment, field_offsets, depth, scalars, supported }
    }

    /// The width of a scalar or a vector, and 0 for any other type.
    #[inline]
    pub fn bits(&self, id: TypeId) -> u32 {
        self.entries[id].bits
    }

    /// The bytes that a store writes. The elements of a vector are packed bit to bit.
    pub fn store_size(&self, id: TypeId) -> u64 {
        self.entries[id].store_size
    }

    /// The bytes from one element of an array to the next.
    pub fn alloc_size(&self, id: TypeId) -> u64 {
        round_up(self.store_size(id), self.alignment(id))
    }

    /// The ABI alignment in bytes.
    pub fn alignment(&self, id: TypeId) -> u32 {
        self.entries[id].alignment
    }

    /// The byte offset of a structure's field or an array's element.
    pub fn member_offset(&self, id: TypeId, index: u64) -> u64 {
        match self[id] {
            Type::Array { element, .. } | Type::Vector { element, .. } => {
                self.alloc_size(element).wrapping_mul(index)
            }
            _ => self.entries[id].field_offsets[index as usize],
        }
    }

    /// The type of a field or element, if there is one at `index`.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match &self[id] {
            Type::Struct { fields, .. } => fields.get(index as usize).copied(),
            &Type::Array { element, length } => (index < length).then_some(element),
            &Type::Vector { element, length } => (index < length.into()).then_some(element),
            _ => None,
        }
    }

    /// The number of fields or elements, and 0 for a scalar.
    pub fn member_count(&self, id: TypeId) -> u64 {
        match &self[id] {
            Type::Struct { fields, .. } => fields.len() as u64,
            &Type::Array { length, .. } => length,
            &Type::Vector { length, .. } => length.into(),
            _ => 0,
        }
    }

    /// The element type of a vector; any other type itself.
    #[inline]
    pub fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } => element,
            _ => id,
        }
    }

    /// The length of a vector.
    #[inline]
    pub fn vector_length(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Vector { length, .. } => Some(length),
            _ => None,
        }
    }

    /// Whether the type is an integer or a vector of them.
    pub fn is_integer(&self, id: TypeId) -> bool {
        matches!(self[self.scalar(id)], Type::Integer(_))
    }

    /// The format of a float or of a vector of them.
    pub fn float(&self, id: TypeId) -> Option<FloatType> {
        match self[self.scalar(id)] {
            Type::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The address space of a pointer or of a vector of them.
    pub fn address_space(&self, id: TypeId) -> Option<AddressSpace> {
        match self[self.scalar(id)] {
            Type::Pointer(space) => Some(space),
            _ => None,
        }
    }

    /// Whether the type is a structure or an array.
    pub fn is_aggregate(&self, id: TypeId) -> bool {
        matches!(self[id], Type::Struct { .. } | Type::Array { .. })
    }

    /// Whether the type holds no [`Type::Unsupported`].
    pub fn is_supported(&self, id: TypeId) -> bool {
        self.entries[id].supported
    }

    pub(super) fn scalar_count(&self, id: TypeId) -> u64 {
        self.entries[id].scalars
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    pub(super) fn shaped_like(&mut self, shape: TypeId, scalar: TypeId) -> TypeId {
        match self.vector_length(shape) {
            Some(length) => self.intern(Type::Vector { element: scalar, length }),
            None => scalar,
        }
    }

    pub(super) fn depth(&self, id: TypeId) -> u32 {
        self.entries[id].depth
    }

    /// The type as LLVM spells it, with the middle of a large structure left out.
    pub fn display(&self, id: TypeId) -> impl fmt::Display {
        TypeName { types: self, id, depth: 0 }
    }
}

fn round_up(size: u64, alignment: u32) -> u64 {
    size.checked_next_multiple_of(alignment.into()).unwrap_or(u64::MAX)
}

struct TypeName<'a> {
    types: &'a Types,
    id: TypeId,
    depth: usize,
}

impl fmt::Display for TypeName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner = |&id| TypeName { types: self.types, id, depth: self.depth + 1 };
        match &self.types[self.id] {
            Type::Void => out.write_str("void"),
            Type::Integer(bits) => write!(out, "i{bits}"),
            Type::Float(float) => out.write_str(float.name()),
            Type::Pointer(AddressSpace::FLAT) => out.write_str("ptr"),
            Type::Pointer(space) => write!(out, "ptr addrspace({})", space.0),
            Type::Vector { element, length } => write!(out, "<{length} x {}>", inner(element)),
            Type::Array { element, length } => write!(out, "[{length} x {}]", inner(element)),
            Type::Struct { fields, packed } => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                if self.depth > 2 || fields.len() > 16 {
                    return write!(out, "{open} ... {close}");
                }
                write!(out, "{open} {} {close}", fields.iter().map(inner).format(", "))
            }
            Type::Metadata => out.write_str("metadata"),
            Type::Unsupported(name) => out.write_str(name),
        }
    }
}
