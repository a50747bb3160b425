//! Reads the instructions that allocate, access and order memory.

use super::typing::Class;
use super::{Parsed, Parser, fault};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    Access, AddressSpace, AtomicOperation, AtomicOrdering, Cast, Flags, Operation, ScopeLevel,
    SyncScope, Type, TypeId, limits,
};

fn atomic_operation(word: &str) -> Option<AtomicOperation> {
    use AtomicOperation::*;
    Some(match word {
        "xchg" => Exchange,
        "add" => Add,
        "sub" => Sub,
        "and" => And,
        "nand" => Nand,
        "or" => Or,
        "xor" => Xor,
        "max" => SMax,
        "min" => SMin,
        "umax" => UMax,
        "umin" => UMin,
        "uinc_wrap" => Increment,
        "udec_wrap" => Decrement,
        "usub_cond" => USubCond,
        "usub_sat" => USubSat,
        "fadd" => FAdd,
        "fsub" => FSub,
        "fmax" => FMax,
        "fmin" => FMin,
        "fmaximum" => FMaximum,
        "fminimum" => FMinimum,
        _ => return None,
    })
}

fn atomic_ordering(word: &str) -> Option<AtomicOrdering> {
    use AtomicOrdering::*;
    Some(match word {
        "unordered" => Unordered,
        "monotonic" => Monotonic,
        "acquire" => Acquire,
        "release" => Release,
        "acq_rel" => AcquireRelease,
        "seq_cst" => SequentiallyConsistent,
        _ => return None,
    })
}

impl Parser<'_> {
    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let span = self.token.span;
        match self.number::<u64>()? {
            bytes if !bytes.is_power_of_two() => fault(span, "an alignment is a power of two"),
            // A larger alignment promises nothing more that any code could use.
            bytes => Ok(bytes.min(limits::ALIGNMENT.into()) as u32),
        }
    }

    fn pointer(&mut self) -> Parsed<()> {
        let pointer = self.push_typed_operand()?;
        self.require_scalar(pointer, Class::Pointer)
    }

    fn sync_scope(&mut self) -> Parsed<SyncScope> {
        if self.eat_word("singlethread") {
            return Ok(SyncScope { level: ScopeLevel::SingleThread, one_address_space: false });
        } else if !self.eat_word("syncscope") {
            return Ok(SyncScope::default());
        }
        let start = self.token.span;
        let name = self.parenthesized(Self::string)?;
        let without_suffix = name.strip_suffix("one-as");
        let level = match without_suffix.unwrap_or(&name).trim_end_matches('-') {
            "singlethread" => ScopeLevel::SingleThread,
            "wavefront" => ScopeLevel::Wavefront,
            "workgroup" => ScopeLevel::Workgroup,
            "agent" | "cluster" => ScopeLevel::Agent,
            "" => ScopeLevel::System,
            _ => {
                self.refuse(Diagnostic::new(self.since(start), "AMD GPUs have no such scope"));
                ScopeLevel::System
            }
        };
        Ok(SyncScope { level, one_address_space: without_suffix.is_some() })
    }

    fn ordering(&mut self, allowed: fn(AtomicOrdering) -> bool) -> Parsed<AtomicOrdering> {
        let ordering = self.keyword(|word| atomic_ordering(word).filter(|&found| allowed(found)));
        ordering.map_or_else(|| self.expected("an ordering that this instruction can have"), Ok)
    }

    /// The scope and ordering of an atomic access, whose alignment is at first its size.
    fn atomic_access(
        &mut self,
        ty: TypeId,
        volatile: bool,
        allowed: fn(AtomicOrdering) -> bool,
    ) -> Parsed<Access> {
        let bits = self.module.types.bits(ty);
        if self.module.types.is_supported(ty) && (bits < 8 || !bits.is_power_of_two()) {
            return self.wrong_type(self.token.span, ty, "a size of a power of two bytes");
        }
        let scope = self.sync_scope()?;
        Ok(Access { alignment: bits / 8, volatile, scope, ordering: self.ordering(allowed)? })
    }

    fn aligned(&mut self, mut access: Access) -> Parsed<Access> {
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            access.alignment = self.alignment()?;
        }
        Ok(access)
    }

    /// Reads what a load and a store share; `value` reads the part between.
    fn plain_access(
        &mut self,
        value: fn(&mut Self) -> Parsed<TypeId>,
        allowed: fn(AtomicOrdering) -> bool,
    ) -> Parsed<(Access, TypeId)> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = value(self)?;
        self.expect(b',')?;
        self.pointer()?;
        let access = if atomic {
            self.atomic_access(ty, volatile, allowed)?
        } else {
            let (ordering, scope) = Default::default();
            Access { alignment: self.module.types.alignment(ty), volatile, ordering, scope }
        };
        Ok((self.aligned(access)?, ty))
    }

    pub(super) fn load(&mut self) -> Parsed<(Operation, TypeId)> {
        let (access, ty) = self.plain_access(Self::value_type, suits_load)?;
        Ok((Operation::Load(access), ty))
    }

    pub(super) fn store(&mut self) -> Parsed<Operation> {
        let (access, _) = self.plain_access(
            |parser| Ok(parser.push_typed_operand()?.ty),
            |ordering| {
                !matches!(ordering, AtomicOrdering::Acquire | AtomicOrdering::AcquireRelease)
            },
        )?;
        Ok(Operation::Store(access))
    }

    pub(super) fn atomic_rmw(&mut self) -> Parsed<(Operation, TypeId)> {
        use AtomicOperation::*;
        let volatile = self.eat_word("volatile");
        let Some(operation) = self.keyword(atomic_operation) else {
            return self.expected("an operation of `atomicrmw`");
        };
        self.pointer()?;
        self.expect(b',')?;
        let value = self.push_typed_operand()?;
        match operation {
            Exchange => {}
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum => self.require(value, Class::Float)?,
            _ => self.require_scalar(value, Class::Integer)?,
        }
        let access = self.atomic_access(value.ty, volatile, suits_update)?;
        Ok((Operation::AtomicRmw(operation, self.aligned(access)?), value.ty))
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<(Operation, TypeId)> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        self.pointer()?;
        self.expect(b',')?;
        let expected = self.push_typed_operand()?;
        self.require_scalar(expected, Class::IntegerOrPointer)?;
        self.expect(b',')?;
        let new = self.push_typed_operand()?;
        self.same_type(new.span, new.ty, expected.ty)?;
        let access = self.atomic_access(new.ty, volatile, suits_update)?;
        let failure = self.ordering(|ordering| suits_load(ordering) && suits_update(ordering))?;
        let access = self.aligned(access)?;
        let pair = Type::Struct { fields: [new.ty, TypeId::I1].into(), packed: false };
        Ok((Operation::CmpXchg { access, failure, weak }, self.module.types.intern(pair)))
    }

    pub(super) fn fence(&mut self) -> Parsed<Operation> {
        let scope = self.sync_scope()?;
        let ordering = self.ordering(|ordering| ordering.acquires() || ordering.releases())?;
        Ok(Operation::Fence { ordering, scope })
    }

    pub(super) fn alloca(&mut self, start: Span) -> Parsed<(Operation, TypeId)> {
        let allocated = self.value_type()?;
        let mut alignment = self.module.types.alignment(allocated);
        let mut space = AddressSpace::FLAT;
        let mut count = self.implied(TypeId::I32, 1);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                alignment = self.alignment()?;
            } else if let Some(given) = self.address_space()? {
                space = given;
            } else {
                let ty = self.value_type()?;
                count = self.operand(ty)?;
                self.require_scalar(count, Class::Integer)?;
            }
        }
        let operation = Operation::Alloca { allocated, alignment };
        let private = self.module.types.intern(Type::Pointer(AddressSpace::PRIVATE));
        let span = self.since(start);
        if space == AddressSpace::FLAT {
            // IR that was made without a data layout asks for a flat pointer.
            let pointer = self.append((operation, private, Flags::empty()), &[count], span);
            self.body.operands.push(pointer);
            return Ok((Operation::Cast(Cast::AddrSpaceCast), TypeId::POINTER));
        } else if space != AddressSpace::PRIVATE {
            self.refuse(Diagnostic::new(span, "an alloca on an AMD GPU must be in `addrspace(5)`"));
        }
        self.body.operands.push(count);
        Ok((operation, self.module.types.intern(Type::Pointer(space))))
    }
}

fn suits_load(ordering: AtomicOrdering) -> bool {
    !matches!(ordering, AtomicOrdering::Release | AtomicOrdering::AcquireRelease)
}

fn suits_update(ordering: AtomicOrdering) -> bool {
    ordering != AtomicOrdering::Unordered
}
