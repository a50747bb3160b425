//! The table of intrinsics: each name with its meaning and [signature](super::signature).

use std::borrow::Cow;

use super::Intrinsic::*;
use super::{
    ArithmeticIntrinsic as A, BufferOperation, CacheOperation, Constrained as C,
    DataShareIntrinsic as D, FloatIntrinsic as F, ImageOperation, ImageVariant,
    IntegerIntrinsic as I, Interpolation, Intrinsic, LaneIntrinsic as L, LaunchInput,
    Reduction as R, Rounding, WaveReduction as W, families,
};
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOperation, Cast, FloatPredicate};

/// What a name means, with its signature.
#[derive(Clone, Debug)]
pub(in crate::ir) enum Known {
    Current(Intrinsic, Cow<'static, str>),
    Old(Old, Cow<'static, str>),
}

/// An intrinsic of 2016, whose operands differ from those of its successor.
#[derive(Clone, Copy, Debug)]
pub(in crate::ir) enum Old {
    Kill,
    Buffer(BufferOperation),
    Image(ImageOperation, ImageVariant),
}

impl Known {
    pub fn signature(&self) -> &str {
        let (Self::Current(_, signature) | Self::Old(_, signature)) = self;
        signature
    }
}

/// Finds the intrinsic of this name, which has no `llvm.`.
pub(in crate::ir) fn look_up(name: &str) -> Result<Known, Diagnostic> {
    let mut stem = name;
    loop {
        if let Some(known) = look_up_exactly(stem) {
            return Ok(known);
        }
        match stem.rsplit_once('.') {
            Some((shorter, suffix)) if names_a_type(suffix) => stem = shorter,
            _ => return Err(unknown(name, stem)),
        }
    }
}

fn look_up_exactly(name: &str) -> Option<Known> {
    fn find<T: Copy>(table: &[Row<T>], name: &str) -> Option<(T, Cow<'static, str>)> {
        table.iter().find(|row| row.0 == name).map(|row| (row.1, row.2.into()))
    }
    let found = if name == "AMDGPU.kill" {
        return Some(Known::Old(Old::Kill, "v:f".into()));
    } else if let Some(rest) = name.strip_prefix("amdgcn.") {
        find(AMDGCN, rest)
    } else if let Some(rest) = name.strip_prefix("experimental.constrained.") {
        // The parser replaces these modes by those of each call.
        let (rounding, strict_exceptions) = (Rounding::Dynamic, true);
        let (operation, signature) = find(CONSTRAINED, rest)?;
        Some((Constrained { operation, rounding, strict_exceptions }, signature))
    } else {
        find(GENERIC, name)
    };
    found.map(|(one, signature)| Known::Current(one, signature)).or_else(|| families::look_up(name))
}

/// Whether a part of a name is an overloaded type, such as `v4f32`, `p1` or `sl_f32i32s`.
fn names_a_type(suffix: &str) -> bool {
    matches!(
        suffix.as_bytes(),
        [b'i' | b'f' | b'v' | b'p' | b'a', b'0'..=b'9', ..] | b"bf16" | [b's', b'l', b'_', ..]
    )
}

fn unknown(name: &str, stem: &str) -> Diagnostic {
    let shown: String = name.escape_debug().take(100).collect();
    let message = format!("`llvm.{shown}` is not an intrinsic that eggcn knows for GFX8 and GFX9");
    if ["tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"].contains(&stem) {
        let help = "call a math library's function instead, and link that into the module";
        return Diagnostic::new(0..0, message).with_help(help);
    }
    let generic = GENERIC.iter().map(|row| format!("llvm.{}", row.0));
    let target = AMDGCN.iter().map(|row| row.0).chain(FAMILY_EXAMPLES.iter().copied());
    let names: Vec<_> = generic.chain(target.map(|rest| format!("llvm.amdgcn.{rest}"))).collect();
    let stem: String = stem.chars().take(100).collect();
    Diagnostic::new(0..0, message).suggest(&format!("llvm.{stem}"), names.iter().map(|s| &**s))
}

/// Members of the families, to suggest for a misspelt name.
const FAMILY_EXAMPLES: &[&str] = &[
    "raw.buffer.load",
    "raw.buffer.store",
    "raw.buffer.atomic.add",
    "raw.ptr.buffer.load",
    "raw.ptr.buffer.store",
    "struct.buffer.load",
    "struct.buffer.store",
    "image.load.2d",
    "image.store.2d",
    "image.sample.2d",
    "image.gather4.2d",
    "image.atomic.add.2d",
];

type Row<T> = (&'static str, T, &'static str);

const GENERIC: &[Row<Intrinsic>] = &[
    ("abs", Integer(I::Abs), "I:I#b"),
    ("ctlz", Integer(I::Ctlz), "I:I#b"),
    ("cttz", Integer(I::Cttz), "I:I#b"),
    ("smax", Integer(I::SMax), "I:II"),
    ("smin", Integer(I::SMin), "I:II"),
    ("umax", Integer(I::UMax), "I:II"),
    ("umin", Integer(I::UMin), "I:II"),
    ("sadd.sat", Integer(I::SAddSat), "I:II"),
    ("uadd.sat", Integer(I::UAddSat), "I:II"),
    ("ssub.sat", Integer(I::SSubSat), "I:II"),
    ("usub.sat", Integer(I::USubSat), "I:II"),
    ("sshl.sat", Integer(I::SShlSat), "I:II"),
    ("ushl.sat", Integer(I::UShlSat), "I:II"),
    ("scmp", Integer(I::SCmp), "J:II"),
    ("ucmp", Integer(I::UCmp), "J:II"),
    ("bitreverse", Integer(I::BitReverse), "I:I"),
    ("bswap", Integer(I::ByteSwap), "I:I"),
    ("ctpop", Integer(I::CtPop), "I:I"),
    ("fshl", Integer(I::FShl), "I:III"),
    ("fshr", Integer(I::FShr), "I:III"),
    ("sadd.with.overflow", Integer(I::SAddOverflow), "{IB}:II"),
    ("uadd.with.overflow", Integer(I::UAddOverflow), "{IB}:II"),
    ("ssub.with.overflow", Integer(I::SSubOverflow), "{IB}:II"),
    ("usub.with.overflow", Integer(I::USubOverflow), "{IB}:II"),
    ("smul.with.overflow", Integer(I::SMulOverflow), "{IB}:II"),
    ("umul.with.overflow", Integer(I::UMulOverflow), "{IB}:II"),
    ("fabs", Float(F::FAbs), "F:F"),
    ("canonicalize", Float(F::Canonicalize), "F:F"),
    ("arithmetic.fence", Float(F::ArithmeticFence), "F:F"),
    ("floor", Float(F::Floor), "F:F"),
    ("ceil", Float(F::Ceil), "F:F"),
    ("trunc", Float(F::Trunc), "F:F"),
    ("rint", Float(F::RoundEven), "F:F"),
    ("nearbyint", Float(F::RoundEven), "F:F"),
    ("roundeven", Float(F::RoundEven), "F:F"),
    ("round", Float(F::Round), "F:F"),
    ("sqrt", Float(F::Sqrt), "F:F"),
    ("sin", Float(F::Sin), "F:F"),
    ("cos", Float(F::Cos), "F:F"),
    ("exp", Float(F::Exp), "F:F"),
    ("exp2", Float(F::Exp2), "F:F"),
    ("exp10", Float(F::Exp10), "F:F"),
    ("log", Float(F::Log), "F:F"),
    ("log2", Float(F::Log2), "F:F"),
    ("log10", Float(F::Log10), "F:F"),
    ("copysign", Float(F::CopySign), "F:FF"),
    ("minnum", Float(F::MinNum), "F:FF"),
    ("maxnum", Float(F::MaxNum), "F:FF"),
    ("minimum", Float(F::Minimum), "F:FF"),
    ("maximum", Float(F::Maximum), "F:FF"),
    ("minimumnum", Float(F::MinimumNum), "F:FF"),
    ("maximumnum", Float(F::MaximumNum), "F:FF"),
    ("pow", Float(F::Pow), "F:FF"),
    ("fma", Float(F::Fma), "F:FFF"),
    ("fmuladd", Float(F::FMulAdd), "F:FFF"),
    ("lrint", Float(F::LRint), "I:F"),
    ("llrint", Float(F::LRint), "I:F"),
    ("lround", Float(F::LRound), "I:F"),
    ("llround", Float(F::LRound), "I:F"),
    ("fptosi.sat", Float(F::FpToSiSat), "I:F"),
    ("fptoui.sat", Float(F::FpToUiSat), "I:F"),
    ("powi", Float(F::PowI), "F:Fj"),
    ("ldexp", Float(F::Ldexp), "F:FI"),
    ("frexp", Float(F::Frexp), "{FI}:F"),
    ("is.fpclass", Float(F::IsFpClass), "B:F#w"),
    ("vector.reduce.add", Reduce(R::Add), "E:V"),
    ("vector.reduce.mul", Reduce(R::Mul), "E:V"),
    ("vector.reduce.and", Reduce(R::And), "E:V"),
    ("vector.reduce.or", Reduce(R::Or), "E:V"),
    ("vector.reduce.xor", Reduce(R::Xor), "E:V"),
    ("vector.reduce.smax", Reduce(R::SMax), "E:V"),
    ("vector.reduce.smin", Reduce(R::SMin), "E:V"),
    ("vector.reduce.umax", Reduce(R::UMax), "E:V"),
    ("vector.reduce.umin", Reduce(R::UMin), "E:V"),
    ("vector.reduce.fadd", Reduce(R::FAdd), "E:EU"),
    ("vector.reduce.fmul", Reduce(R::FMul), "E:EU"),
    ("vector.reduce.fmax", Reduce(R::FMax), "E:U"),
    ("vector.reduce.fmin", Reduce(R::FMin), "E:U"),
    ("vector.reduce.fmaximum", Reduce(R::FMaximum), "E:U"),
    ("vector.reduce.fminimum", Reduce(R::FMinimum), "E:U"),
    ("memcpy", MemCopy, "v:ppj#b"),
    ("memcpy.inline", MemCopy, "v:ppj#b"),
    ("memmove", MemMove, "v:ppj#b"),
    ("memset", MemSet, "v:pcj#b"),
    ("memset.inline", MemSet, "v:pcj#b"),
    ("ptrmask", PtrMask, "P:PI"),
    ("assume", Assume, "v:b"),
    ("lifetime.start", LifetimeStart, "v:?qp"),
    ("lifetime.end", LifetimeEnd, "v:?qp"),
    ("dbg.value", Hint, "v:*"),
    ("dbg.declare", Hint, "v:*"),
    ("dbg.label", Hint, "v:*"),
    ("dbg.assign", Hint, "v:*"),
    ("donothing", Hint, "v:*"),
    ("sideeffect", Hint, "v:*"),
    ("prefetch", Hint, "v:*"),
    ("var.annotation", Hint, "v:*"),
    ("fake.use", Hint, "v:*"),
    ("experimental.noalias.scope.decl", Hint, "v:*"),
    ("expect", Identity, "A:A*"),
    ("expect.with.probability", Identity, "A:A*"),
    ("launder.invariant.group", Identity, "A:A*"),
    ("strip.invariant.group", Identity, "A:A*"),
    ("ssa.copy", Identity, "A:A*"),
    ("annotation", Identity, "A:A*"),
    ("ptr.annotation", Identity, "A:A*"),
    ("is.constant", IsConstant, "b:A"),
    ("objectsize", ObjectSize, "j:p#b#b#b"),
    ("trap", Trap, "v:"),
    ("debugtrap", DebugTrap, "v:"),
    ("returnaddress", ReturnAddress, "p:#w"),
    ("get.rounding", GetRounding, "w:"),
    ("get.fpmode", GetFpMode, "w:"),
    ("set.rounding", SetRounding, "v:w"),
    ("set.fpmode", SetFpMode, "v:w"),
    ("readcyclecounter", MemTime, "q:"),
    ("readsteadycounter", MemRealTime, "q:"),
];

const CONSTRAINED: &[Row<C>] = &[
    ("fadd", C::Binary(BinaryOperation::FAdd), "F:FFmm"),
    ("fsub", C::Binary(BinaryOperation::FSub), "F:FFmm"),
    ("fmul", C::Binary(BinaryOperation::FMul), "F:FFmm"),
    ("fdiv", C::Binary(BinaryOperation::FDiv), "F:FFmm"),
    ("frem", C::Binary(BinaryOperation::FRem), "F:FFmm"),
    ("fpext", C::Cast(Cast::FpExt), "K:Fm"),
    ("fptrunc", C::Cast(Cast::FpTrunc), "K:Fmm"),
    ("fptosi", C::Cast(Cast::FpToSi), "I:Fm"),
    ("fptoui", C::Cast(Cast::FpToUi), "I:Fm"),
    ("sitofp", C::Cast(Cast::SiToFp), "F:Imm"),
    ("uitofp", C::Cast(Cast::UiToFp), "F:Imm"),
    ("fcmp", C::Compare(FloatPredicate::False), "B:FFmm"),
    ("fcmps", C::Compare(FloatPredicate::False), "B:FFmm"),
    ("fma", C::Float(F::Fma), "F:FFFmm"),
    ("fmuladd", C::Float(F::FMulAdd), "F:FFFmm"),
    ("sqrt", C::Float(F::Sqrt), "F:Fmm"),
    ("ldexp", C::Float(F::Ldexp), "F:FImm"),
    ("floor", C::Float(F::Floor), "F:Fm"),
    ("ceil", C::Float(F::Ceil), "F:Fm"),
    ("trunc", C::Float(F::Trunc), "F:Fm"),
    ("roundeven", C::Float(F::RoundEven), "F:Fm"),
    ("minnum", C::Float(F::MinNum), "F:FFm"),
    ("maxnum", C::Float(F::MaxNum), "F:FFm"),
];

const AMDGCN: &[Row<Intrinsic>] = &[
    ("rcp", Arithmetic(A::Rcp), "G:G"),
    ("rsq", Arithmetic(A::Rsq), "G:G"),
    ("rsq.clamp", Arithmetic(A::RsqClamp), "G:G"),
    ("sqrt", Arithmetic(A::Sqrt), "G:G"),
    ("fract", Arithmetic(A::Fract), "G:G"),
    ("frexp.mant", Arithmetic(A::FrexpMantissa), "G:G"),
    ("sin", Arithmetic(A::Sin), "X:X"),
    ("cos", Arithmetic(A::Cos), "X:X"),
    ("exp2", Arithmetic(A::Exp2), "X:X"),
    ("log", Arithmetic(A::Log2), "X:X"),
    ("frexp.exp", Arithmetic(A::FrexpExponent), "Z:G"),
    ("class", Arithmetic(A::Class), "b:Gw"),
    ("fmed3", Arithmetic(A::FMed3), "X:XXX"),
    ("fmad.ftz", Arithmetic(A::FMadFtz), "X:XXX"),
    ("fmul.legacy", Arithmetic(A::FMulLegacy), "f:ff"),
    ("fdiv.fast", Arithmetic(A::FDivFast), "f:ff"),
    ("div.scale", Arithmetic(A::DivScale), "{Gb}:GG#b"),
    ("div.fmas", Arithmetic(A::DivFmas), "G:GGGb"),
    ("div.fixup", Arithmetic(A::DivFixup), "G:GGG"),
    ("trig.preop", Arithmetic(A::TrigPreop), "d:dw"),
    ("cubeid", Arithmetic(A::CubeId), "f:fff"),
    ("cubema", Arithmetic(A::CubeMa), "f:fff"),
    ("cubesc", Arithmetic(A::CubeSc), "f:fff"),
    ("cubetc", Arithmetic(A::CubeTc), "f:fff"),
    ("cvt.pkrtz", Arithmetic(A::CvtPkRtz), "H:ff"),
    ("cvt.pknorm.i16", Arithmetic(A::CvtPkNormI16), "S:ff"),
    ("cvt.pknorm.u16", Arithmetic(A::CvtPkNormU16), "S:ff"),
    ("cvt.pk.i16", Arithmetic(A::CvtPkI16), "S:ww"),
    ("cvt.pk.u16", Arithmetic(A::CvtPkU16), "S:ww"),
    ("cvt.pk.u8.f32", Arithmetic(A::CvtPkU8F32), "w:fww"),
    ("mul.i24", Arithmetic(A::MulI24), "n:ww"),
    ("mul.u24", Arithmetic(A::MulU24), "n:ww"),
    ("mulhi.i24", Arithmetic(A::MulHiI24), "w:ww"),
    ("mulhi.u24", Arithmetic(A::MulHiU24), "w:ww"),
    ("ubfe", Arithmetic(A::UBfe), "N:Nww"),
    ("sbfe", Arithmetic(A::SBfe), "N:Nww"),
    ("sffbh", Arithmetic(A::SFfbh), "w:w"),
    ("perm", Arithmetic(A::Perm), "w:www"),
    ("alignbyte", Arithmetic(A::AlignByte), "w:www"),
    ("lerp", Arithmetic(A::Lerp), "w:www"),
    ("sad.u8", Arithmetic(A::SadU8), "w:www"),
    ("sad.hi.u8", Arithmetic(A::SadHiU8), "w:www"),
    ("sad.u16", Arithmetic(A::SadU16), "w:www"),
    ("msad.u8", Arithmetic(A::MsadU8), "w:www"),
    ("fdot2", Arithmetic(A::FDot2), "f:HHf#b"),
    ("sdot2", Arithmetic(A::SDot2), "w:SSw#b"),
    ("udot2", Arithmetic(A::UDot2), "w:SSw#b"),
    ("sdot4", Arithmetic(A::SDot4), "w:www#b"),
    ("udot4", Arithmetic(A::UDot4), "w:www#b"),
    ("sdot8", Arithmetic(A::SDot8), "w:www#b"),
    ("udot8", Arithmetic(A::UDot8), "w:www#b"),
    ("ldexp", Float(F::Ldexp), "G:Gw"),
    ("workitem.id.x", Input(LaunchInput::WorkItemId(0)), "w:"),
    ("workitem.id.y", Input(LaunchInput::WorkItemId(1)), "w:"),
    ("workitem.id.z", Input(LaunchInput::WorkItemId(2)), "w:"),
    ("workgroup.id.x", Input(LaunchInput::WorkGroupId(0)), "w:"),
    ("workgroup.id.y", Input(LaunchInput::WorkGroupId(1)), "w:"),
    ("workgroup.id.z", Input(LaunchInput::WorkGroupId(2)), "w:"),
    ("groupstaticsize", Input(LaunchInput::GroupStaticSize), "w:"),
    ("wavefrontsize", Input(LaunchInput::WavefrontSize), "w:"),
    ("dispatch.ptr", Input(LaunchInput::DispatchPointer), "C:"),
    ("queue.ptr", Input(LaunchInput::QueuePointer), "C:"),
    ("kernarg.segment.ptr", Input(LaunchInput::KernargSegmentPointer), "C:"),
    ("implicitarg.ptr", Input(LaunchInput::ImplicitArgumentPointer), "C:"),
    ("implicit.buffer.ptr", Input(LaunchInput::ImplicitBufferPointer), "C:"),
    ("dispatch.id", Input(LaunchInput::DispatchId), "q:"),
    ("readfirstlane", Lane(L::ReadFirstLane), "A:A"),
    ("wqm", Lane(L::Wqm), "A:A"),
    ("softwqm", Lane(L::SoftWqm), "A:A"),
    ("strict.wqm", Lane(L::StrictWqm), "A:A"),
    ("strict.wwm", Lane(L::StrictWwm), "A:A"),
    ("wwm", Lane(L::StrictWwm), "A:A"),
    ("readlane", Lane(L::ReadLane), "A:Aw"),
    ("writelane", Lane(L::WriteLane), "A:AwA"),
    ("ballot", Lane(L::Ballot), "n:b"),
    ("inverse.ballot", Lane(L::InverseBallot), "b:q"),
    ("icmp", Lane(L::ICmp), "n:WW#w"),
    ("fcmp", Lane(L::FCmp), "n:GG#w"),
    ("mbcnt.lo", Lane(L::MbcntLo), "w:ww"),
    ("mbcnt.hi", Lane(L::MbcntHi), "w:ww"),
    ("ds.permute", Lane(L::Permute), "w:ww"),
    ("ds.bpermute", Lane(L::BackwardPermute), "w:ww"),
    ("mov.dpp", Lane(L::MovDpp), "A:A#w#4w#4w#b"),
    ("update.dpp", Lane(L::UpdateDpp), "A:AA#w#4w#4w#b"),
    ("ds.swizzle", Lane(L::Swizzle), "w:w#16w"),
    ("wave.reduce.add", Lane(L::Reduce(W::Add)), "N:N#w"),
    ("wave.reduce.sub", Lane(L::Reduce(W::Sub)), "N:N#w"),
    ("wave.reduce.and", Lane(L::Reduce(W::And)), "N:N#w"),
    ("wave.reduce.or", Lane(L::Reduce(W::Or)), "N:N#w"),
    ("wave.reduce.xor", Lane(L::Reduce(W::Xor)), "N:N#w"),
    ("wave.reduce.min", Lane(L::Reduce(W::SMin)), "N:N#w"),
    ("wave.reduce.max", Lane(L::Reduce(W::SMax)), "N:N#w"),
    ("wave.reduce.umin", Lane(L::Reduce(W::UMin)), "N:N#w"),
    ("wave.reduce.umax", Lane(L::Reduce(W::UMax)), "N:N#w"),
    ("set.inactive", Lane(L::SetInactive), "A:AA"),
    ("wqm.vote", Lane(L::WqmVote), "b:b"),
    ("ps.live", Lane(L::PsLive), "b:"),
    ("live.mask", Lane(L::LiveMask), "b:"),
    ("interp.p1", Interpolate(Interpolation::P1), "f:f#w#ww"),
    ("interp.p2", Interpolate(Interpolation::P2), "f:ff#w#ww"),
    ("interp.mov", Interpolate(Interpolation::Mov), "f:#w#w#ww"),
    ("interp.p1.f16", Interpolate(Interpolation::P1F16), "f:f#w#w#bw"),
    ("interp.p2.f16", Interpolate(Interpolation::P2F16), "h:ff#w#w#bw"),
    ("s.buffer.load", ScalarBufferLoad, "A:Qw#w"),
    ("make.buffer.rsrc", MakeBufferResource, "p:psnw"),
    ("exp", Export, "v:#w#wOOOO#b#b"),
    ("exp.compr", ExportCompressed, "v:#w#wOO#b#b"),
    ("kill", Kill, "v:b"),
    ("wqm.demote", Demote, "v:b"),
    ("endpgm", EndProgram, "v:"),
    ("s.barrier", Barrier, "v:"),
    ("wave.barrier", WaveBarrier, "v:"),
    ("init.exec", InitExec, "v:#q"),
    ("init.exec.from.input", InitExecFromInput, "v:w#w"),
    ("s.waitcnt", WaitCount, "v:#16w"),
    ("s.sleep", Sleep, "v:#16w"),
    ("s.sendmsg", SendMessage, "v:#16ww"),
    ("s.sendmsghalt", SendMessageHalt, "v:#16ww"),
    ("s.setreg", SetRegister, "v:#16ww"),
    ("s.nop", Nop, "v:#s"),
    ("s.setprio", SetPriority, "v:#s"),
    ("s.getreg", GetRegister, "w:#16w"),
    ("s.getpc", GetProgramCounter, "q:"),
    ("s.memtime", MemTime, "q:"),
    ("s.memrealtime", MemRealTime, "q:"),
    ("reloc.constant", RelocationConstant, "w:m"),
    ("is.shared", IsShared, "b:p"),
    ("is.private", IsPrivate, "b:p"),
    ("sched.barrier", Hint, "v:*"),
    ("sched.group.barrier", Hint, "v:*"),
    ("iglp.opt", Hint, "v:*"),
    ("unreachable", Hint, "v:*"),
    ("buffer.wbinvl1", Cache(CacheOperation::BufferInvalidate), "v:"),
    ("buffer.wbinvl1.vol", Cache(CacheOperation::BufferInvalidateVolatile), "v:"),
    ("s.dcache.inv", Cache(CacheOperation::ScalarInvalidate), "v:"),
    ("s.dcache.inv.vol", Cache(CacheOperation::ScalarInvalidateVolatile), "v:"),
    ("s.dcache.wb", Cache(CacheOperation::ScalarWriteBack), "v:"),
    ("s.dcache.wb.vol", Cache(CacheOperation::ScalarWriteBackVolatile), "v:"),
    ("ds.append", DataShare(D::Append), "w:l#b"),
    ("ds.consume", DataShare(D::Consume), "w:l#b"),
    ("ds.ordered.add", DataShare(D::OrderedAdd), "w:lw#w#w#b#w#b#b"),
    ("ds.ordered.swap", DataShare(D::OrderedSwap), "w:lw#w#w#b#w#b#b"),
    ("ds.gws.init", DataShare(D::GwsInit), "v:ww"),
    ("ds.gws.barrier", DataShare(D::GwsBarrier), "v:ww"),
    ("ds.gws.sema.br", DataShare(D::GwsSemaBr), "v:ww"),
    ("ds.gws.sema.v", DataShare(D::GwsSemaV), "v:w"),
    ("ds.gws.sema.p", DataShare(D::GwsSemaP), "v:w"),
    ("ds.gws.sema.release.all", DataShare(D::GwsSemaReleaseAll), "v:w"),
];
