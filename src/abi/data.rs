//! A module's variables in global memory, as bytes and relocations.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::ir::{
    AddressSpace, Cast, ConstantId, ConstantKind, Function, Global, Linkage, Module, Operation,
    TypeId, Visibility, limits,
};
use crate::semantics::ir::{Index, IndexWalk};

/// A name that code or data refers to. Another object may define it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub linkage: Linkage,
    pub visibility: Visibility,
}

impl Symbol {
    pub fn external(name: &str) -> Self {
        Self { name: name.to_owned(), linkage: Linkage::External, visibility: Visibility::Default }
    }
}

impl From<&Global> for Symbol {
    fn from(global: &Global) -> Self {
        Self { name: global.name.clone(), linkage: global.linkage, visibility: global.visibility }
    }
}

impl From<&Function> for Symbol {
    fn from(function: &Function) -> Self {
        let name = function.name.clone();
        Self { name, linkage: function.linkage, visibility: function.visibility }
    }
}

/// An address in a variable: `R_AMDGPU_ABS64`, or `R_AMDGPU_ABS32` if it has four bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataRelocation {
    pub offset: u64,
    pub bytes: u32,
    pub symbol: Symbol,
    pub addend: i64,
}

/// A variable that the object defines.
#[derive(Clone, Debug)]
pub struct DataObject {
    pub symbol: Symbol,
    /// The section that it asks for.
    pub section: Option<String>,
    /// In a section that it asks for, this holds of all its variables or of none.
    pub is_constant: bool,
    pub alignment: u32,
    pub size: u64,
    /// `size` bytes, or none if they are all zero and there is no relocation.
    pub bytes: Vec<u8>,
    pub relocations: Vec<DataRelocation>,
}

/// The variables that a module defines in global and constant memory.
pub fn data_objects(module: &Module) -> Result<Vec<DataObject>, Diagnostic> {
    let is_emitted = |global: &&Global| {
        !matches!(
            global.address_space,
            AddressSpace::LOCAL | AddressSpace::REGION | AddressSpace::PRIVATE
        ) && !matches!(global.linkage, Linkage::AvailableExternally | Linkage::Appending)
            && global.section.as_deref() != Some("llvm.metadata")
    };
    module.globals.iter().try_for_each(|global| refuse_constructors(module, global))?;
    let globals = module.globals.iter().filter(is_emitted);
    check_limits(module, globals.clone())?;
    let mut objects: Vec<_> = globals
        .filter_map(|global| Some(DataObject::of(module, global, global.initializer?)))
        .try_collect()?;
    let written = objects.iter().filter(|it| !it.is_constant || !it.relocations.is_empty());
    let writable: FxHashSet<_> = written.filter_map(|object| object.section.clone()).collect();
    for object in &mut objects {
        object.is_constant &= object.section.as_ref().is_none_or(|name| !writable.contains(name));
    }
    Ok(objects)
}

fn is_blank(module: &Module, value: ConstantId) -> bool {
    use ConstantKind::{Poison, Undef, Zero};
    matches!(module.constants[value].kind, Zero | Undef | Poison)
}

/// A short text can stand for gigabytes, so this comes before any variable is filled.
fn check_limits<'a>(
    module: &Module,
    globals: impl Iterator<Item = &'a Global>,
) -> Result<(), Diagnostic> {
    let (mut bytes, mut sections) = (0u64, FxHashSet::default());
    for global in globals {
        if global.initializer.is_some_and(|value| !is_blank(module, value)) {
            bytes = bytes.saturating_add(module.types.alloc_size(global.ty));
        }
        sections.extend(&global.section);
        let excess = if bytes > limits::INITIALIZED_BYTES {
            format!("{} bytes of initial values", limits::INITIALIZED_BYTES)
        } else if sections.len() > limits::SECTIONS {
            format!("{} sections", limits::SECTIONS)
        } else {
            continue;
        };
        let message = format!("the variables have more than the limit of {excess}");
        return Err(Diagnostic::new(global.span, message));
    }
    Ok(())
}

/// Nothing would run them: that takes a kernel that calls through pointers.
fn refuse_constructors(module: &Module, global: &Global) -> Result<(), Diagnostic> {
    let is_list = matches!(&*global.name, "llvm.global_ctors" | "llvm.global_dtors");
    if is_list && module.types.alloc_size(global.ty) != 0 {
        let message = "global constructors and destructors are not supported";
        return Err(Diagnostic::new(global.span, message));
    }
    Ok(())
}

impl DataObject {
    fn of(module: &Module, global: &Global, value: ConstantId) -> Result<Self, Diagnostic> {
        let types = &module.types;
        let mut object = Self {
            symbol: global.into(),
            section: global.section.clone(),
            is_constant: global.is_constant,
            alignment: global.alignment.unwrap_or(types.alignment(global.ty)).max(4),
            size: types.alloc_size(global.ty),
            bytes: Vec::new(),
            relocations: Vec::new(),
        };
        let refuse = |why: &str| Diagnostic::new(global.span, format!("`{}` {why}", global.name));
        let mut pending = vec![(value, 0u64)];
        while let Some((id, bit)) = pending.pop() {
            let constant = &module.constants[id];
            if is_blank(module, id) {
                continue;
            }
            object.bytes.resize(object.size as usize, 0);
            match &constant.kind {
                ConstantKind::Bits(bits) => object.write(bit, bits.to_le_bytes()),
                ConstantKind::WideBits(words) => {
                    object.write(bit, words.iter().flat_map(|word| word.to_le_bytes()));
                }
                ConstantKind::Bytes(bytes) => object.write(bit, bytes.iter().copied()),
                ConstantKind::Aggregate(members) => {
                    let start = |index: u64| match types.vector_length(constant.ty) {
                        Some(_) => index * u64::from(types.bits(types.scalar(constant.ty))),
                        None => 8 * types.member_offset(constant.ty, index),
                    };
                    pending.extend(members.iter().zip(0..).map(|(&id, i)| (id, bit + start(i))));
                }
                _ => object.write_address(module, id, bit).ok_or_else(|| {
                    refuse("has an initial value that is neither a number nor a symbol's address")
                })?,
            }
        }
        object.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(object)
    }

    /// Sets the bits of a zero-extended number, from `bit` on.
    fn write(&mut self, bit: u64, number: impl IntoIterator<Item = u8>) {
        for (byte, index) in number.into_iter().zip(bit as usize / 8..) {
            let halves = (u16::from(byte) << (bit % 8)).to_le_bytes();
            for (target, half) in self.bytes.iter_mut().skip(index).zip(halves) {
                *target |= half;
            }
        }
    }

    fn write_address(&mut self, module: &Module, id: ConstantId, bit: u64) -> Option<()> {
        let bits = module.types.bits(module.constants[id].ty);
        let (symbol, addend) = symbolic_address(module, id).filter(|_| matches!(bits, 32 | 64))?;
        let bytes = bits / 8;
        match symbol {
            Some(symbol) => {
                self.relocations.push(DataRelocation { offset: bit / 8, bytes, symbol, addend });
            }
            None => self.write(bit, addend.to_le_bytes().into_iter().take(bytes as usize)),
        }
        Some(())
    }
}

/// A constant as a symbol's address, if it has one, plus a number.
fn symbolic_address(module: &Module, mut id: ConstantId) -> Option<(Option<Symbol>, i64)> {
    let is_narrow = |ty| module.types.bits(ty) < 64;
    let mut addend = 0i64;
    loop {
        let constant = &module.constants[id];
        let (operation, operands) = match &constant.kind {
            ConstantKind::Bits(bits) => return Some((None, addend.wrapping_add(*bits as i64))),
            ConstantKind::Global(global) if !is_narrow(constant.ty) => {
                return Some((Some((&module.globals[*global]).into()), addend));
            }
            ConstantKind::Function(function) => {
                return Some((Some((&module.functions[*function]).into()), addend));
            }
            ConstantKind::Expression { operation, operands, .. } => (*operation, operands),
            _ => return None,
        };
        id = operands[0];
        let (source, space) = (&module.constants[id], |ty| module.types.address_space(ty));
        let is_null = matches!(source.kind, ConstantKind::Bits(0));
        // No relocation cuts an address short and then extends it.
        let extends = is_narrow(source.ty) && !is_narrow(constant.ty);
        match operation {
            _ if extends && !matches!(source.kind, ConstantKind::Bits(_)) => return None,
            Operation::Cast(Cast::AddrSpaceCast)
                if is_null
                    && space(source.ty) == Some(AddressSpace::FLAT)
                    && space(constant.ty)?.is_segment() =>
            {
                return Some((None, addend.wrapping_add(AddressSpace::SEGMENT_NULL.into())));
            }
            Operation::GetElementPtr { source } => {
                addend = addend.wrapping_add(element_offset(module, source, &operands[1..])?);
            }
            Operation::Cast(Cast::Bitcast | Cast::PtrToInt | Cast::IntToPtr) => {}
            Operation::Cast(Cast::AddrSpaceCast)
                if !is_narrow(constant.ty) && !is_narrow(source.ty) => {}
            _ => return None,
        }
    }
}

/// The bytes that a `getelementptr` with constant indices adds.
fn element_offset(module: &Module, source: TypeId, indices: &[ConstantId]) -> Option<i64> {
    let types = &module.types;
    let (mut walk, mut offset) = (IndexWalk::new(types, source), 0u64);
    for &index in indices {
        let unused = 64u32.checked_sub(types.bits(module.constants[index].ty))?;
        let index = ((module.constants.bits(index)? as i64) << unused >> unused) as u64;
        offset = offset.wrapping_add(match walk.step(Some(index)) {
            Index::Field(start) => start,
            Index::Elements(size) => size.wrapping_mul(index),
        });
    }
    Some(offset as i64)
}
