//! Instructions and their operands.

use super::{ConstantId, FunctionId, Intrinsic, MetadataKinds, TypeId};
use crate::diagnostic::Span;
use crate::index::index_type;

index_type! {
    /// An instruction of a function. Indices follow the order of the text.
    InstructionId
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A parameter, by its position.
    Parameter(u32),
    Instruction(InstructionId),
    Constant(ConstantId),
}

/// A run of entries in one of a function's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An instruction. Its [`Function`](super::Function) holds its operands, blocks and metadata.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub operation: Operation,
    /// The type of the result, or `void`.
    pub ty: TypeId,
    pub flags: Flags,
    /// The kinds of metadata that are attached.
    pub metadata: MetadataKinds,
    /// The text from the result's name to the last attachment.
    pub span: Span,
    pub(super) operands: Run,
    pub(super) blocks: Run,
    pub(super) attachments: Run,
}

/// What an instruction does. Each variant's comment lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// `[left, right]`
    Binary(BinaryOperation),
    /// `[value]`
    FNeg,
    /// `[value]`
    Cast(Cast),
    /// `[left, right]`, integers or pointers.
    ICmp(IntegerPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[condition, if_true, if_false]`
    Select,
    /// `[value]`
    Freeze,
    /// One operand for each of its blocks. A predecessor with several edges comes several times.
    Phi,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`; see [`Constants::shuffle_index`](super::Constants::shuffle_index).
    ShuffleVector,
    /// `[aggregate, indices...]`, the indices being `i32` constants in range.
    ExtractValue,
    /// `[aggregate, member, indices...]`, the indices being `i32` constants in range.
    InsertValue,
    /// `[pointer, indices...]`; an index into a structure is a scalar constant in range.
    GetElementPtr {
        source: TypeId,
    },
    /// `[count]`, which is a constant 1 where the text gives none.
    Alloca {
        allocated: TypeId,
        alignment: u32,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, value]`
    AtomicRmw(AtomicOperation, Access),
    /// `[pointer, expected, new]`, giving `{ old, i1 }`.
    CmpXchg {
        access: Access,
        failure: AtomicOrdering,
        weak: bool,
    },
    Fence {
        ordering: AtomicOrdering,
        scope: SyncScope,
    },
    /// The arguments. The callee is no intrinsic, and its signature agrees with them.
    Call(FunctionId),
    /// The arguments, which have the intrinsic's types; its immediates are [`Value::Constant`]
    /// with [`ConstantKind::Bits`](super::ConstantKind::Bits).
    Intrinsic(Intrinsic),
    /// Inline assembly with no instructions, only comments: `[]` and no result, or `[value]` and
    /// that value as its result, in the kind of register given.
    EmptyAssembly(AssemblyRegister),
    /// What parses but has no meaning here: an unknown intrinsic, an indirect call, inline
    /// assembly. The function's [`refusal`](super::Function::refusal) says which.
    Unsupported,
    /// `[]` or `[value]`
    Return,
    /// One block.
    Jump,
    /// `[condition]`, with the blocks `[if_true, if_false]`.
    Branch,
    /// `[value, case constants...]`, with the blocks `[default, case blocks...]`.
    Switch,
    Unreachable,
}

impl Operation {
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Return | Self::Jump | Self::Branch | Self::Switch | Self::Unreachable)
    }
}

/// Where empty inline assembly holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssemblyRegister {
    /// It has no value.
    None,
    /// `"=s,0"`
    Scalar,
    /// `"=v,0"`
    Vector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperation {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

impl BinaryOperation {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::enum_variant_names, reason = "the variants have LLVM's names")]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    /// `ptrtoint`, and `ptrtoaddr`, which is the same at the index width.
    PtrToInt,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl IntegerPredicate {
    /// The predicate that LLVM numbers `code`, as `llvm.amdgcn.icmp` takes it.
    pub fn from_code(code: u128) -> Option<Self> {
        use IntegerPredicate::*;
        let index = usize::try_from(code.checked_sub(32)?).ok()?;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle].get(index).copied()
    }
}

/// As a number, the set of relations that make it true: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl FloatPredicate {
    /// The predicate that LLVM numbers `code`, as `llvm.amdgcn.fcmp` takes it.
    pub fn from_code(code: u128) -> Option<Self> {
        use FloatPredicate::*;
        [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True]
            .get(usize::try_from(code).ok()?)
            .copied()
    }
}

bitflags::bitflags! {
    /// The flags that make poison, and the fast-math flags.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Comes with `NUSW`, which it implies.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        const FAST = 0x7f00;
    }
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// In bytes; the type's own where the text gives none.
    pub alignment: u32,
    pub volatile: bool,
    pub ordering: AtomicOrdering,
    pub scope: SyncScope,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AtomicOrdering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl AtomicOrdering {
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::SequentiallyConsistent)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::SequentiallyConsistent)
    }
}

/// With whom an atomic operation synchronises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyncScope {
    pub level: ScopeLevel,
    /// `-one-as`: it orders only the address space that it accesses.
    pub one_address_space: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ScopeLevel {
    SingleThread,
    Wavefront,
    Workgroup,
    /// `agent`, and `cluster` on these processors.
    Agent,
    #[default]
    System,
}

/// The update made by `atomicrmw` or by a buffer or image atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOperation {
    Exchange,
    /// Only in buffer and image intrinsics, with the operands `[new, expected, ...]`.
    CompareExchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    SMax,
    SMin,
    UMax,
    UMin,
    /// `uinc_wrap`, `inc`
    Increment,
    /// `udec_wrap`, `dec`
    Decrement,
    USubCond,
    USubSat,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
}
