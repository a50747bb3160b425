//! The pure operations that the flat form, the rules and the e-graph are made of.
//!
//! Every operation is a total function on bit patterns: floats have no type of their own, and
//! what LLVM leaves as poison has here the value that the hardware gives.

use std::hash::{Hash, Hasher};

use crate::isa::Opcode;

/// The width of a value in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    B1,
    /// Lives in the low half of a register, and says nothing about the high half.
    B16,
    B32,
    B64,
}

impl Type {
    pub const ALL: [Self; 4] = [Self::B1, Self::B16, Self::B32, Self::B64];

    pub const fn bits(self) -> u32 {
        match self {
            Self::B1 => 1,
            Self::B16 => 16,
            Self::B32 => 32,
            Self::B64 => 64,
        }
    }

    /// The value with every bit set.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn with_bits(bits: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.bits() == bits)
    }
}

/// A pure operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    /// An operation that rules must turn into instructions, at the width `T` of its signature.
    Generic(Generic, Type),
    /// One result of an ALU instruction. The operands are the instruction's sources.
    Machine(Opcode, Variant),
    /// An address, or one way for an instruction to form it. The result has 64 bits.
    Address(Space, Mode),
}

impl Op {
    /// A different number for each operation.
    #[inline]
    pub fn code(self) -> u32 {
        match self {
            Self::Generic(generic, ty) => (generic as u32) << 5 | (ty as u32) << 2,
            Self::Machine(opcode, Variant { flag, clamp, lanes }) => {
                let variant = u32::from(flag) | u32::from(clamp) << 1 | u32::from(lanes) << 2;
                (opcode as u32) << 5 | variant << 2 | 1
            }
            Self::Address(space, mode) => (space as u32) << 5 | (mode as u32) << 2 | 2,
        }
    }
}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.code());
    }
}

/// How an instruction is used as a pure operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variant {
    /// The value is the second result: the carry or SCC.
    pub flag: bool,
    /// The clamp bit is set.
    pub clamp: bool,
    /// A 64-bit scalar bitwise instruction or select works on lane masks: one bit in each lane.
    pub lanes: bool,
}

/// The type of an operand or result, given the operation's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The operation's width.
    T,
    /// Half of the operation's width.
    Half,
    /// A shift amount: 16 bits for a 16-bit operation, else 32.
    Amount,
    Bool,
    Word,
    Dword,
}

impl Shape {
    pub const fn at(self, width: Type) -> Type {
        match (self, width) {
            (Self::T, _) => width,
            (Self::Bool, _) => Type::B1,
            (Self::Word, _) | (Self::Half, Type::B32) | (Self::Amount, Type::B16) => Type::B16,
            _ => Type::B32,
        }
    }
}

/// What is known of a generic operation without running it.
#[derive(Debug)]
pub struct Signature {
    pub name: &'static str,
    /// The widths, in bits, at which it exists.
    pub widths: &'static [u32],
    pub operands: &'static [Shape],
    pub result: Shape,
    /// The first two operands may be exchanged.
    pub commutative: bool,
}

macro_rules! generic_operations {
    (@commutative) => { false };
    (@commutative commutative) => { true };
    ($($(#[$doc:meta])* $variant:ident $name:literal $widths:tt ($($operand:ident)*) -> $result:ident $($mark:ident)?;)*) => {
        /// An operation that is not itself an instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Generic { $($(#[$doc])* $variant),* }

        impl Generic {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn signature(self) -> &'static Signature {
                const TABLE: &[Signature] = &[$(Signature {
                    name: $name,
                    widths: &$widths,
                    operands: &[$(Shape::$operand),*],
                    result: Shape::$result,
                    commutative: generic_operations!(@commutative $($mark)?),
                }),*];
                &TABLE[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

generic_operations! {
    Add "add" [16, 32, 64] (T T) -> T commutative;
    Sub "sub" [16, 32, 64] (T T) -> T;
    Mul "mul" [16, 32, 64] (T T) -> T commutative;
    /// The high half of the unsigned product.
    MulHighU "mulhu" [32] (T T) -> T commutative;
    /// The high half of the signed product.
    MulHighS "mulhs" [32] (T T) -> T commutative;
    And "and" [1, 16, 32, 64] (T T) -> T commutative;
    Or "or" [1, 16, 32, 64] (T T) -> T commutative;
    Xor "xor" [1, 16, 32, 64] (T T) -> T commutative;
    Not "not" [1, 16, 32, 64] (T) -> T;
    /// Shifts take their amount modulo the width.
    Shl "shl" [16, 32, 64] (T Amount) -> T;
    Lshr "lshr" [16, 32, 64] (T Amount) -> T;
    Ashr "ashr" [16, 32, 64] (T Amount) -> T;
    /// The low half of `high:low` shifted right by the third operand modulo 32.
    Fshr "fshr" [32] (T T T) -> T;
    Smin "smin" [16, 32, 64] (T T) -> T commutative;
    Smax "smax" [16, 32, 64] (T T) -> T commutative;
    Umin "umin" [16, 32, 64] (T T) -> T commutative;
    Umax "umax" [16, 32, 64] (T T) -> T commutative;
    Abs "abs" [16, 32, 64] (T) -> T;
    UaddSat "uaddsat" [16, 32] (T T) -> T commutative;
    UsubSat "usubsat" [16, 32] (T T) -> T;
    SaddSat "saddsat" [16, 32] (T T) -> T commutative;
    SsubSat "ssubsat" [16, 32] (T T) -> T;
    /// The number of set bits.
    Ctpop "ctpop" [32, 64] (T) -> Dword;
    /// The number of leading zeros, or -1 for zero.
    Ffbh "ffbh" [32, 64] (T) -> Dword;
    /// The number of trailing zeros, or -1 for zero.
    Ffbl "ffbl" [32, 64] (T) -> Dword;
    BitReverse "bitreverse" [32, 64] (T) -> T;
    /// `(x, offset, width)`, the last two modulo 32, as `v_bfe_u32`.
    Ubfe "ubfe" [32] (T T T) -> T;
    /// `(x, offset, width)`, the last two modulo 32, as `v_bfe_i32`.
    Sbfe "sbfe" [32] (T T T) -> T;
    /// The carry out of `a + b + carry`.
    Carry "carry" [32] (T T Bool) -> Bool commutative;
    /// The borrow out of `a - b - borrow`.
    Borrow "borrow" [32] (T T Bool) -> Bool;
    Select "select" [1, 16, 32, 64] (Bool T T) -> T;
    /// The other comparisons are these three, negated or with their operands exchanged.
    Eq "eq" [16, 32, 64] (T T) -> Bool commutative;
    Ult "ult" [16, 32, 64] (T T) -> Bool;
    Slt "slt" [16, 32, 64] (T T) -> Bool;

    Lo "lo" [32, 64] (T) -> Half;
    Hi "hi" [32, 64] (T) -> Half;
    /// `(low, high)`. Zero extension is a pack with 0, and sign extension of 32 bits a pack with
    /// `ashr x 31`.
    Pack "pack" [32, 64] (Half Half) -> T;
    /// A value under a high half that may be anything. Sign extension of 16 bits is `sbfe` of this.
    Widen "widen" [32, 64] (Half) -> T;
    /// A pack with `ashr x 31`, in a form whose sign bits the analyses can count.
    SignExtend "sext" [64] (Half) -> T;
    /// The identity, behind which no rule looks.
    Freeze "freeze" [1, 16, 32, 64] (T) -> T;

    /// Float arithmetic follows the function's float mode. Subtraction adds an `fneg`.
    Fadd "fadd" [16, 32, 64] (T T) -> T commutative;
    Fmul "fmul" [16, 32, 64] (T T) -> T commutative;
    Fma "fma" [16, 32, 64] (T T T) -> T commutative;
    /// Either `fma`, or `fmul` and then `fadd`. A one-way rule must choose.
    Fmuladd "fmuladd" [16, 32, 64] (T T T) -> T commutative;
    Fneg "fneg" [16, 32, 64] (T) -> T;
    Fabs "fabs" [16, 32, 64] (T) -> T;
    Copysign "copysign" [16, 32, 64] (T T) -> T;
    /// As `v_min_f32` and its kin. In IEEE mode a signalling NaN gives a NaN.
    Fmin "fmin" [16, 32, 64] (T T) -> T commutative;
    Fmax "fmax" [16, 32, 64] (T T) -> T commutative;
    /// Quiets a NaN, and flushes a denormal if the mode says so.
    Canonicalize "canonicalize" [16, 32, 64] (T) -> T;
    /// The ordered comparisons; the others are these, negated or with their operands exchanged.
    Feq "feq" [16, 32, 64] (T T) -> Bool commutative;
    Flt "flt" [16, 32, 64] (T T) -> Bool;
    Fle "fle" [16, 32, 64] (T T) -> Bool;
    /// Less or greater.
    Flg "flg" [16, 32, 64] (T T) -> Bool commutative;
    /// Neither is a NaN.
    Ford "ford" [16, 32, 64] (T T) -> Bool commutative;

    /// Source modifiers, which only rules make. They cost nothing, and exist only as an operand
    /// of an instruction that accepts them. An index or a set of halves is a constant.
    SrcNeg "src.neg" [16, 32, 64] (T) -> T;
    SrcAbs "src.abs" [16, 32, 64] (T) -> T;
    /// `(x, index)`: a byte, zero-extended, by SDWA.
    SrcByte "src.byte" [16, 32] (Dword Dword) -> T;
    SrcSignedByte "src.sbyte" [16, 32] (Dword Dword) -> T;
    /// `(x, index)`: a half, zero-extended, by SDWA or op_sel.
    SrcWord "src.word" [16, 32] (Dword Dword) -> T;
    SrcSignedWord "src.sword" [32] (Dword Dword) -> T;
    /// `(x, low, high)`: the two halves of a packed operand, each by its index in `x`.
    SrcHalves "src.halves" [32] (T T T) -> T;
    /// `(x, halves)`: flips the sign of the low half (bit 0) and of the high half (bit 1).
    SrcNegHalves "src.neg_halves" [32] (T T) -> T;
    /// An f16 operand of a mix instruction, converted to f32.
    SrcMix "src.mix" [32] (Word) -> T;

    /// Result modifiers, which exist only on an instruction that accepts them.
    DstClamp "dst.clamp" [16, 32, 64] (T) -> T;
    /// The clamp of a packed f16 instruction.
    DstClampHalves "dst.clamp_halves" [32] (T) -> T;
    DstTimes2 "dst.times2" [16, 32, 64] (T) -> T;
    DstTimes4 "dst.times4" [16, 32, 64] (T) -> T;
    DstHalve "dst.halve" [16, 32, 64] (T) -> T;
    /// `(x, index)`: the low byte of `x` at that byte, among zeros.
    DstByte "dst.byte" [32] (T T) -> T;
    /// `(x, index)`: the low half of `x` at that half, beside zeros.
    DstWord "dst.word" [32] (T T) -> T;
    /// `(x, index, old)`: `old` with that byte replaced by the low byte of `x`.
    DstInsertByte "dst.insert_byte" [32] (T T T) -> T;
    /// `(x, index, old)`: `old` with that half replaced by the low half of `x`.
    DstInsertWord "dst.insert_word" [32] (T T T) -> T;
}

/// The family of instructions that makes a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    /// `global_*`, which GFX8 lacks.
    Global,
    Flat,
    /// `s_load_*`.
    Scalar,
    /// `s_buffer_load_*`, whose offsets add up in 64 bits.
    ScalarBuffer,
    /// An unswizzled buffer, whose offsets add up modulo 2^32.
    Buffer,
    /// A swizzled buffer, scratch included, whose offsets add up in 64 bits.
    Swizzled,
    /// LDS or GDS.
    Local,
    /// `ds_read2` and `ds_write2`. [`Mode::At`] takes two more constants: the bytes in one unit
    /// of the offset fields, and the most bytes that can still be added to both.
    LocalPair,
}

/// How an address is formed. An immediate is a 32-bit constant, cut to the field that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    /// `(address)`: what the program asks for. Rules find the other modes equal to it.
    At,
    /// `(immediate)`
    Imm,
    /// `(vgpr, immediate)`
    Vgpr,
    /// `(sgpr, immediate)`
    Sgpr,
    /// `(64-bit sgpr, unsigned 32-bit vgpr, immediate)`
    SgprVgpr,
    /// `(64-bit sgpr, unsigned 32-bit sgpr, immediate)`
    SgprSgpr,
}

impl Space {
    /// The type of an address or offset in this space.
    pub const fn address_type(self) -> Type {
        match self {
            Self::Global | Self::Flat | Self::Scalar => Type::B64,
            _ => Type::B32,
        }
    }

    /// Whether its addresses are offsets from a descriptor.
    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::Buffer | Self::Swizzled | Self::ScalarBuffer)
    }

    /// Whether the scalar unit makes its accesses.
    pub const fn is_scalar(self) -> bool {
        matches!(self, Self::Scalar | Self::ScalarBuffer)
    }
}

bitflags::bitflags! {
    /// LLVM's licences on one use of an operation. They never enter the e-graph: one-way rules
    /// read them from the program.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNAN = 1 << 4;
        const NINF = 1 << 5;
        const NSZ = 1 << 6;
        const ARCP = 1 << 7;
        const CONTRACT = 1 << 8;
        const AFN = 1 << 9;
        const REASSOC = 1 << 10;
    }
}

/// The hardware's float mode during a function. Rounding is to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatMode {
    /// f32 denormals are kept, in operands and results.
    pub denormals32: bool,
    /// f16 and f64 denormals are kept.
    pub denormals16_64: bool,
    /// The denormals that count as kept may yet be flushed, so the code has to suit both.
    pub may_flush: bool,
    pub ieee: bool,
    /// Clamping turns a NaN into 0.
    pub dx10_clamp: bool,
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Self {
        Self::Machine(opcode, Variant::default())
    }
}
