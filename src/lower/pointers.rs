//! The addresses of globals, casts between address spaces, and what a pointer can point to.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Lowered, Lowering, Parts};
use crate::abi::{Convention, Symbol, absolute_address};
use crate::diagnostic::Span;
use crate::flat::{EffectKind, Memory, Pseudo, Value};
use crate::ir::{
    self, AddressSpace, Cast, ConstantKind, GlobalId, Operation, ParameterFlags, Visibility,
};
use crate::isa::Os;
use crate::semantics::Type;

/// How many definitions the search for a pointer's origin visits.
const ORIGIN_STEPS: usize = 48;

/// Memory that no pointer to a different object reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object {
    /// What the parameters without `noalias` and the variables in global memory point to.
    Shared,
    Parameter(u32),
    Variable(GlobalId),
    /// An `alloca`, by its place in the text.
    Frame(Span),
}

#[derive(Default)]
pub(super) struct Objects {
    numbers: FxHashMap<Object, NonZeroU32>,
    addresses: FxHashMap<GlobalId, Value>,
    /// By name, the place of each symbol in the interface.
    symbols: FxHashMap<String, u32>,
}

/// What is known of everything that a pointer may point to.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub object: Option<NonZeroU32>,
    /// For a flat pointer, the space that it was cast from.
    pub space: AddressSpace,
    pub is_invariant: bool,
}

impl Lowering<'_> {
    pub fn origin(&mut self, pointer: ir::Value) -> Origin {
        let space = self.space_of(pointer);
        let unknown = Origin { object: None, space, is_invariant: is_constant_space(space) };
        let mut seen: SmallVec<[ir::Value; 16]> = smallvec![pointer];
        let mut found: Option<Origin> = None;
        let mut next = 0;
        while let Some(&value) = seen.get(next) {
            next += 1;
            let sources = self.pointer_sources(value);
            if seen.len() + sources.len() > ORIGIN_STEPS {
                return unknown;
            }
            if sources.is_empty() {
                let root = self.root_origin(value);
                found = Some(found.map_or(root, |other| Origin {
                    object: root.object.filter(|_| root.object == other.object),
                    space: if root.space == other.space { root.space } else { space },
                    is_invariant: root.is_invariant && other.is_invariant,
                }));
            }
            for source in sources {
                if !seen.contains(&source) {
                    seen.push(source);
                }
            }
        }
        found.map_or(unknown, |found| Origin {
            object: found.object,
            space: if space == AddressSpace::FLAT { found.space } else { space },
            is_invariant: found.is_invariant || unknown.is_invariant,
        })
    }

    pub fn space_of(&self, pointer: ir::Value) -> AddressSpace {
        self.types().address_space(self.type_of(pointer)).unwrap_or_default()
    }

    /// The pointers that `pointer` is derived from.
    fn pointer_sources(&self, pointer: ir::Value) -> SmallVec<[ir::Value; 4]> {
        let derives = |operation| {
            matches!(
                operation,
                Operation::GetElementPtr { .. }
                    | Operation::Cast(Cast::AddrSpaceCast | Cast::Bitcast)
            )
        };
        match pointer {
            ir::Value::Instruction(id) => {
                let instruction = &self.source().instructions[id];
                let operands = self.source().operands(instruction);
                SmallVec::from_slice(match instruction.operation {
                    operation if derives(operation) => &operands[..1],
                    Operation::Select => &operands[1..],
                    Operation::Phi => &operands[..operands.len().min(ORIGIN_STEPS)],
                    _ => &[],
                })
            }
            ir::Value::Constant(id) => match &self.module.constants[id].kind {
                ConstantKind::Expression { operation, operands, .. } if derives(*operation) => {
                    smallvec![ir::Value::Constant(operands[0])]
                }
                _ => SmallVec::new(),
            },
            ir::Value::Parameter(_) => SmallVec::new(),
        }
    }

    fn root_origin(&mut self, root: ir::Value) -> Origin {
        let mut space = self.space_of(root);
        let mut is_invariant = is_constant_space(space);
        let object = match root {
            ir::Value::Parameter(index) if std::ptr::eq(self.source(), self.entry) => {
                let flags = self.entry.parameters[index as usize].attributes.flags;
                // The host has no address of LDS or of private memory to give to a kernel.
                if space == AddressSpace::FLAT && self.entry.convention == Convention::Kernel {
                    space = AddressSpace::GLOBAL;
                }
                if flags.contains(ParameterFlags::NOALIAS) {
                    is_invariant |= flags.contains(ParameterFlags::READONLY)
                        && self.entry.convention.is_entry()
                        && space == AddressSpace::GLOBAL;
                    Some(Object::Parameter(index))
                } else {
                    Some(Object::Shared).filter(|_| space == AddressSpace::GLOBAL)
                }
            }
            ir::Value::Instruction(id) => {
                let instruction = &self.source().instructions[id];
                let is_alloca = matches!(instruction.operation, Operation::Alloca { .. });
                is_alloca.then_some(Object::Frame(instruction.span))
            }
            ir::Value::Constant(id) => match self.module.constants[id].kind {
                ConstantKind::Global(id) => {
                    let global = &self.module.globals[id];
                    is_invariant |= global.is_constant;
                    let has_own_bytes = self.types().alloc_size(global.ty) != 0
                        && absolute_address(self.module, global).is_none();
                    match space {
                        AddressSpace::LOCAL => has_own_bytes.then_some(Object::Variable(id)),
                        _ => Some(Object::Shared),
                    }
                }
                _ => None,
            },
            ir::Value::Parameter(_) => None,
        };
        let numbers = &mut self.abi.objects.numbers;
        let fresh = NonZeroU32::MIN.saturating_add(numbers.len() as u32);
        let object = object.map(|object| *numbers.entry(object).or_insert(fresh));
        Origin { object, space, is_invariant }
    }

    pub fn global_address(&mut self, id: GlobalId) -> Lowered<Parts> {
        let global = &self.module.globals[id];
        let space = global.address_space;
        if matches!(space, AddressSpace::LOCAL | AddressSpace::REGION) {
            let address = self.function.interface.lds.address(id).unwrap_or_default();
            // Such a function cannot be right except as inlined into a kernel.
            if self.function.interface.lds.lacks_launch {
                self.trap_at_entry()?;
            }
            return Ok(smallvec![self.dword(address)]);
        }
        if space.pointer_bits() != 64 && space != AddressSpace::CONSTANT_32BIT {
            let message = format!("a variable in address space {} is not supported", space.0);
            return Err(self.refuse(message));
        }
        let address = match self.abi.objects.addresses.get(&id) {
            Some(&address) => address,
            None => {
                let is_local = global.dso_local || global.visibility != Visibility::Default;
                let address = self.symbol_address(global.into(), is_local);
                *self.abi.objects.addresses.entry(id).or_insert(address)
            }
        };
        Ok(smallvec![if space.pointer_bits() == 64 { address } else { self.lo(address) }])
    }

    /// The address of a symbol, which `is_local` unless another object may define it.
    fn symbol_address(&mut self, symbol: Symbol, is_local: bool) -> Value {
        if matches!(self.target().os, Os::Pal | Os::Mesa) {
            let [low, high] = [false, true].map(|high| self.symbol_half(symbol.clone(), high));
            return self.pack(low, high);
        }
        let symbol = self.symbol_index(symbol);
        let kind = EffectKind::Pseudo(Pseudo::SymbolAddress { symbol, through_table: !is_local });
        let address = self.at_entry(kind, &[], &[Type::B64], Memory::default())[0];
        if is_local {
            return address;
        }
        let dwords = self.load_at_entry(address, 0, 2);
        self.pack(dwords[0], dwords[1])
    }

    /// The place of `symbol` in the interface, to which it is added if it is new.
    fn symbol_index(&mut self, symbol: Symbol) -> u32 {
        let next = self.function.interface.symbols.len() as u32;
        let index = *self.abi.objects.symbols.entry(symbol.name.clone()).or_insert(next);
        self.function.interface.symbols.extend((index == next).then_some(symbol));
        index
    }

    pub fn symbol_half(&mut self, symbol: Symbol, high: bool) -> Value {
        let symbol = self.symbol_index(symbol);
        let kind = EffectKind::Pseudo(Pseudo::SymbolHalf { symbol, high });
        self.at_entry(kind, &[], &[Type::B32], Memory::default())[0]
    }

    /// Casts one pointer.
    pub fn cast_address_space(
        &mut self,
        pointer: &[Value],
        from: AddressSpace,
        to: AddressSpace,
    ) -> Lowered<Parts> {
        let is_wide = |space: AddressSpace| space.pointer_bits() == 64;

        let address = pointer[0];
        let cast = match (from, to) {
            _ if from == to || (is_wide(from) && is_wide(to)) => return Ok(pointer.into()),
            (AddressSpace::CONSTANT_32BIT, _) if is_wide(to) => {
                self.widen_constant_pointer(address)
            }
            (_, AddressSpace::CONSTANT_32BIT) if is_wide(from) => self.lo(address),
            (AddressSpace::FLAT, _) if to.is_segment() => {
                let (is_null, low) = (self.equal(address, 0), self.lo(address));
                self.select(is_null, AddressSpace::SEGMENT_NULL, low)
            }
            (_, AddressSpace::FLAT) if from.is_segment() => {
                self.function.interface.makes_flat_lds_pointers |= from == AddressSpace::LOCAL;
                let is_null = self.equal(address, AddressSpace::SEGMENT_NULL);
                let aperture = self.aperture(from)?;
                let [low, high] = [address, aperture].map(|half| self.select(is_null, 0, half));
                self.pack(low, high)
            }
            (AddressSpace::BUFFER_RESOURCE, AddressSpace::BUFFER_FAT_POINTER) => {
                return Ok([self.dword(0)].into_iter().chain(pointer.iter().copied()).collect());
            }
            _ => {
                let message = format!("address space {} cannot be cast to {}", from.0, to.0);
                return Err(self.refuse(message));
            }
        };
        Ok(smallvec![cast])
    }

    pub fn widen_constant_pointer(&mut self, low: Value) -> Value {
        let high = self.function.interface.settings.address_high_bits;
        self.pack(low, high)
    }
}

fn is_constant_space(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::CONSTANT | AddressSpace::CONSTANT_32BIT)
}
