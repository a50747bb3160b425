//! The intrinsics, by meaning rather than by name.

mod families;
mod memory;
pub(super) mod signature;
pub(super) mod table;

pub use memory::*;

use super::{BinaryOperation, Cast, FloatPredicate};

/// An intrinsic. Its overloaded types are those of the call, and its operands are LLVM 22's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// Pure, on integers, element by element.
    Integer(IntegerIntrinsic),
    /// Pure, on floats, element by element.
    Float(FloatIntrinsic),
    /// `llvm.vector.reduce.*`: `[vector]`, or `[start, vector]` for `FAdd` and `FMul`.
    Reduce(Reduction),
    /// `llvm.experimental.constrained.*`, with the plain operation's operands alone.
    Constrained {
        operation: Constrained,
        rounding: Rounding,
        strict_exceptions: bool,
    },
    /// `[destination, source, length, volatile]`; also `memcpy.inline`. A constant `!align`
    /// attachment holds the alignments of the two pointers.
    MemCopy,
    /// `[destination, source, length, volatile]`, with `!align` as for `MemCopy`.
    MemMove,
    /// `[destination, byte, length, volatile]`, with the destination's `!align`.
    MemSet,
    /// `[pointer, mask]`
    PtrMask,
    /// `[condition]`
    Assume,
    /// `[pointer]`; the older form's size is dropped.
    LifetimeStart,
    /// `[pointer]`
    LifetimeEnd,
    /// A hint with no result and no effect, such as `llvm.dbg.value` or `sched.barrier`.
    Hint,
    /// Gives its first operand: `llvm.expect`, `llvm.launder.invariant.group` and the like.
    Identity,
    /// `llvm.is.constant`, which may give false.
    IsConstant,
    /// `[pointer, minimum, null_is_unknown, dynamic]`, which may give 0 (minimum) or -1.
    ObjectSize,
    Trap,
    DebugTrap,
    /// `[depth]`
    ReturnAddress,
    GetRounding,
    /// `[mode]`
    SetRounding,
    GetFpMode,
    /// `[mode]`
    SetFpMode,
    /// `llvm.readcyclecounter`, `s.memtime`
    MemTime,
    /// `llvm.readsteadycounter`, `s.memrealtime`
    MemRealTime,
    /// Pure, and the meaning of one machine instruction.
    Arithmetic(ArithmeticIntrinsic),
    /// A value that the launch provides; no operands.
    Input(LaunchInput),
    /// Reads other lanes, or the set of active lanes.
    Lane(LaneIntrinsic),
    Interpolate(Interpolation),
    Buffer(BufferIntrinsic),
    Image(ImageIntrinsic),
    /// `s.buffer.load`: `[descriptor, offset, cache policy]`
    ScalarBufferLoad,
    /// `make.buffer.rsrc`: `[base, i16 stride, i32 or i64 records, i32 flags]`
    MakeBufferResource,
    /// `[target, enable mask, x, y, z, w, done, valid mask]`
    Export,
    /// `[target, enable mask, xy, zw, done, valid mask]`
    ExportCompressed,
    /// `[keep]`
    Kill,
    /// `wqm.demote`: `[keep]`
    Demote,
    EndProgram,
    /// `[i64 mask]`
    InitExec,
    /// `[input, shift]`
    InitExecFromInput,
    /// `s.barrier`
    Barrier,
    WaveBarrier,
    /// `[immediate]`
    WaitCount,
    /// `[message, m0]`
    SendMessage,
    /// `[message, m0]`
    SendMessageHalt,
    /// `[immediate]`
    Sleep,
    /// `[immediate]`
    Nop,
    /// `s.setprio`: `[immediate]`
    SetPriority,
    /// `s.getreg`: `[immediate]`
    GetRegister,
    /// `s.setreg`: `[immediate, value]`
    SetRegister,
    /// `s.getpc`
    GetProgramCounter,
    /// `[metadata]`, a node that holds the symbol's name.
    RelocationConstant,
    /// `[flat pointer]`
    IsShared,
    /// `[flat pointer]`
    IsPrivate,
    Cache(CacheOperation),
    DataShare(DataShareIntrinsic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerIntrinsic {
    /// `[value, minimum is poison]`
    Abs,
    SMax,
    SMin,
    UMax,
    UMin,
    SCmp,
    UCmp,
    BitReverse,
    ByteSwap,
    CtPop,
    /// `[value, zero is poison]`
    Ctlz,
    /// `[value, zero is poison]`
    Cttz,
    FShl,
    FShr,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    SShlSat,
    UShlSat,
    /// Gives `{ result, overflow }`, as the next five do.
    SAddOverflow,
    UAddOverflow,
    SSubOverflow,
    USubOverflow,
    SMulOverflow,
    UMulOverflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatIntrinsic {
    FAbs,
    CopySign,
    Canonicalize,
    ArithmeticFence,
    Fma,
    FMulAdd,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    MinimumNum,
    MaximumNum,
    Floor,
    Ceil,
    Trunc,
    /// `rint`, `nearbyint`, `roundeven`
    RoundEven,
    Round,
    /// `lrint`, `llrint`
    LRint,
    /// `lround`, `llround`
    LRound,
    FpToSiSat,
    FpToUiSat,
    Sqrt,
    Sin,
    Cos,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    /// `[value, scalar integer]`
    PowI,
    /// `[value, integer]`
    Ldexp,
    /// Gives `{ fraction, exponent }`.
    Frexp,
    /// `[value, immediate mask]`
    IsFpClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Add,
    Mul,
    And,
    Or,
    Xor,
    SMax,
    SMin,
    UMax,
    UMin,
    FAdd,
    FMul,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
}

/// The operation of a constrained intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constrained {
    Binary(BinaryOperation),
    Cast(Cast),
    Compare(FloatPredicate),
    Float(FloatIntrinsic),
}

/// The rounding mode that a constrained intrinsic may assume. It does not set the mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Dynamic,
    NearestEven,
    NearestAway,
    Downward,
    Upward,
    TowardZero,
}

/// `llvm.amdgcn.*` arithmetic, with the operands of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArithmeticIntrinsic {
    Rcp,
    Rsq,
    RsqClamp,
    Sqrt,
    Sin,
    Cos,
    Exp2,
    /// `llvm.amdgcn.log`, in base 2.
    Log2,
    Fract,
    FrexpMantissa,
    FrexpExponent,
    /// `[value, i32 mask]`
    Class,
    FMed3,
    FMulLegacy,
    /// `fmad.ftz`
    FMadFtz,
    /// `fdiv.fast`
    FDivFast,
    /// `[numerator, denominator, immediate: scale the numerator]`, giving `{ value, i1 }`.
    DivScale,
    /// `[a, b, c, i1]`
    DivFmas,
    DivFixup,
    TrigPreop,
    CubeId,
    CubeMa,
    CubeSc,
    CubeTc,
    CvtPkRtz,
    CvtPkNormI16,
    CvtPkNormU16,
    CvtPkI16,
    CvtPkU16,
    CvtPkU8F32,
    /// Gives i32 or i64, as `MulU24` does.
    MulI24,
    MulU24,
    MulHiI24,
    MulHiU24,
    /// `[i32 or i64 value, i32 offset, i32 width]`, as `SBfe` has.
    UBfe,
    SBfe,
    SFfbh,
    Perm,
    AlignByte,
    Lerp,
    SadU8,
    SadHiU8,
    SadU16,
    MsadU8,
    /// `[a, b, accumulator, immediate clamp]`, as the other dot products have.
    FDot2,
    SDot2,
    UDot2,
    SDot4,
    UDot4,
    SDot8,
    UDot8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchInput {
    /// With the dimension, 0 for x.
    WorkItemId(u8),
    WorkGroupId(u8),
    DispatchPointer,
    DispatchId,
    QueuePointer,
    KernargSegmentPointer,
    ImplicitArgumentPointer,
    ImplicitBufferPointer,
    GroupStaticSize,
    WavefrontSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneIntrinsic {
    /// `[value]`, of any type, as for the other moves between lanes.
    ReadFirstLane,
    /// `[value, lane]`
    ReadLane,
    /// `[value, lane, old]`
    WriteLane,
    /// `[i1]`, giving i64, or i32 for the low lanes.
    Ballot,
    /// `[i64]`
    InverseBallot,
    /// `[left, right, immediate predicate]`; the predicate is valid.
    ICmp,
    /// `[left, right, immediate predicate]`; the predicate is valid.
    FCmp,
    /// `[mask, addend]`
    MbcntLo,
    MbcntHi,
    /// `[source, control, row mask, bank mask, bound control]`
    MovDpp,
    /// `[old, source, control, row mask, bank mask, bound control]`
    UpdateDpp,
    /// `[value, immediate pattern]`
    Swizzle,
    /// `ds.permute`: `[byte address, value]`
    Permute,
    /// `ds.bpermute`: `[byte address, value]`
    BackwardPermute,
    /// `wave.reduce.*`: `[value, immediate strategy]`
    Reduce(WaveReduction),
    Wqm,
    SoftWqm,
    StrictWqm,
    /// `strict.wwm`, `wwm`
    StrictWwm,
    /// `[value, value in inactive lanes]`
    SetInactive,
    WqmVote,
    /// `ps.live`
    PsLive,
    LiveMask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveReduction {
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// `[i, channel, attribute, m0]`
    P1,
    /// `[p1, j, channel, attribute, m0]`
    P2,
    /// `[parameter, channel, attribute, m0]`
    Mov,
    /// `[i, channel, attribute, high, m0]`
    P1F16,
    /// `[p1, j, channel, attribute, high, m0]`
    P2F16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CacheOperation {
    /// `buffer.wbinvl1`
    BufferInvalidate,
    /// `buffer.wbinvl1.vol`
    BufferInvalidateVolatile,
    /// `s.dcache.inv`
    ScalarInvalidate,
    ScalarInvalidateVolatile,
    /// `s.dcache.wb`
    ScalarWriteBack,
    ScalarWriteBackVolatile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataShareIntrinsic {
    /// `[pointer, volatile]`
    Append,
    /// `[pointer, volatile]`
    Consume,
    /// `[pointer, value, ordering, scope, volatile, index, wave release, wave done]`
    OrderedAdd,
    /// As `OrderedAdd`.
    OrderedSwap,
    /// `[value, resource]`
    GwsInit,
    /// `[value, resource]`
    GwsBarrier,
    /// `[resource]`
    GwsSemaV,
    /// `[value, resource]`
    GwsSemaBr,
    /// `[resource]`
    GwsSemaP,
    /// `[resource]`
    GwsSemaReleaseAll,
}
