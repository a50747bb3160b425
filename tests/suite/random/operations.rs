//! The operations that random programs are made of, each guarded against undefined behaviour.
//!
//! `{T}` is the result's type, `{U}` another type of the same length, `{E}` the element type and
//! `{B}` the booleans; `{M}` and `{N}` are the first two as intrinsics spell them. The operands are
//! `{a}`, `{b}`, `{c}` of `{T}`; `{u}`, `{v}` of `{U}`; `{p}` of `{B}`; `{e}` of `{E}`; `{i}`, `{j}`
//! of `i32`; `{x}`, `{y}` of `float`; and `{q}` of `i1`. `{k}` is a constant, `{s}` a shift amount,
//! `{m}` a mask of shift amounts, and `{one|two}` a choice.

pub const ANY: &[&str] = &["select {B} {p}, {T} {a}, {T} {b}", "select i1 {q}, {T} {a}, {T} {b}"];

pub const BOOLEAN: &[&str] = &["{and|or|xor} {T} {a}, {b}", "xor {T} {a}, {ones}"];
pub const COMPARE_INTEGERS: &[&str] =
    &["icmp {eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge} {U} {u}, {v}"];
pub const COMPARE_FLOATS: &[&str] = &[
    "fcmp {oeq|one|olt|ole|ogt|oge|ord|ueq|une|ult|ule|ugt|uge|uno} {U} {u}, {v}",
    "fcmp {olt|ogt|ule|uge} {U} {u}, {v}",
    "call {T} @llvm.is.fpclass.{N}({U} {u}, i32 {3|96|144|264|504|516|60|960})",
];

pub const INTEGER: &[&str] = &[
    "{add|sub} {T} {a}, {b}",
    "{add|sub|mul} {T} {a}, {b}",
    "{and|or|xor} {T} {a}, {b}",
    "{add|mul|and|or|xor} {T} {a}, {k}",
    "{shl|lshr|ashr} {T} {a}, {s}",
    "and {T} {b}, {m}; {shl|lshr|ashr} {T} {a}, #0",
    "{lshr|ashr} {T} {a}, {s}; and {T} #0, {k}",
    "shl {T} {a}, {s}; {add|or|ashr} {T} #0, {s}",
    "shl {T} {a}, {s}; {add|or} {T} #0, {b}",
    "mul {T} {a}, {b}; add {T} #0, {c}",
    "lshr {T} {a}, {two}; lshr {T} {b}, {two}; add {nuw|nsw|nuw nsw} {T} #0, #1",
    "and {T} {a}, {c}; xor {T} {c}, {ones}; and {T} {b}, #1; or {|disjoint} {T} #0, #2",
    "icmp {ult|slt|ugt|sge} {T} {a}, {b}; select {B} #0, {T} {a}, {T} {b}",
    "{zext|sext} {B} {p} to {T}; {add|sub|and} {T} {a}, #0",
    "call {T} @llvm.{smin|smax|umin|umax}.{M}({T} {a}, {T} {b})",
    "call {T} @llvm.smax.{M}({T} {a}, {T} {k}); call {T} @llvm.smin.{M}({T} #0, {T} {k})",
    "call {T} @llvm.{sadd|uadd|ssub|usub}.sat.{M}({T} {a}, {T} {b})",
    "call {T} @llvm.{abs|ctlz|cttz}.{M}({T} {a}, i1 false)",
    "call {T} @llvm.{ctpop|bitreverse}.{M}({T} {a})",
    "call {T} @llvm.{fshl|fshr}.{M}({T} {a}, {T} {b}, {T} {c})",
    "call {T} @llvm.{fshl|fshr}.{M}({T} {a}, {T} {a}, {T} {s})",
    "call {pair} @llvm.{sadd|uadd|ssub|usub|smul|umul}.with.overflow.{M}({T} {a}, {T} {b}); \
     extractvalue {pair} #0, 0; extractvalue {pair} #0, 1; select {B} #2, {T} {c}, {T} #1",
];

/// For integers of up to 64 bits.
pub const DIVISION: &[&str] = &[
    "or {T} {b}, {one}; {udiv|urem} {T} {a}, #0",
    "or {T} {a}, {one}; or {T} {b}, {two}; {sdiv|srem} {T} #0, #1",
    "{udiv|urem|sdiv|srem} {T} {a}, {divisor}",
];

pub const BYTE_SWAP: &[&str] = &["call {T} @llvm.bswap.{M}({T} {a})"];

pub const DWORD: &[&str] = &[
    "and i32 {a}, 16777215; and i32 {b}, {16777215|65535|255}; mul i32 #0, #1",
    "shl i32 {a}, 8; ashr i32 #0, 8; ashr i32 {b}, {8|16|7}; mul i32 #1, #2",
    "zext i32 {a} to i64; zext i32 {b} to i64; mul i64 #0, #1; lshr i64 #2, 32; trunc i64 #3 to i32",
    "call i32 @llvm.amdgcn.{ubfe|sbfe}.i32(i32 {a}, i32 {0|3|8|16}, i32 {1|5|8|16})",
    "call i32 @llvm.amdgcn.perm(i32 {a}, i32 {b}, i32 {117835012|201589762|50462976})",
    "add i32 {a}, %id",
    "lshr i32 {a}, {0|8|16|24}; trunc i32 #0 to i8; {sext|zext} i8 #1 to i32; {add|sub|mul|or|and} i32 #2, {b}",
    "lshr i32 {a}, {0|16}; trunc i32 #0 to i16; {sext|zext} i16 #1 to i32; {add|sub|mul|or|xor} i32 #2, {b}",
    "and i32 {a}, {255|65535}; shl i32 #0, {0|8|16|24}; and i32 {b}, {255|65280|65535|-65536}; or i32 #1, #2",
    "{zext|sext} i32 {a} to i64; {zext|sext} i32 {b} to i64; {add|sub|mul} i64 #0, #1; lshr i64 #2, {1|16|31|32}; trunc i64 #3 to i32",
    "bitcast float {x} to i32; {and|xor|or|add} i32 #0, {2147483647|-2147483648|1}",
    "fcmp olt float {x}, 1024.0; fcmp ogt float {x}, 0.0; and i1 #0, #1; {fptosi|fptoui} float {x} to i32; select i1 #2, i32 #3, i32 {a}",
];

pub const FLOAT: &[&str] = &[
    "{fadd|fsub|fmul} {T} {a}, {b}",
    "{fadd|fsub|fmul} {T} {a}, {b}",
    "{fadd|fmul} {T} {a}, {k}",
    "fmul {T} {a}, {b}; {fadd|fsub} {T} #0, {c}",
    "fneg {T} {a}",
    "call {T} @llvm.fabs.{M}({T} {a})",
    "fcmp {olt|ogt|ule|uge} {T} {a}, {b}; select {B} #0, {T} {a}, {T} {b}",
];

/// For all floats but bfloat.
pub const NATIVE_FLOAT: &[&str] = &[
    "fdiv {||arcp|afn} {T} {a}, {b}",
    "fmul contract {T} {a}, {b}; {fadd|fsub} contract {|nsz} {T} #0, {c}",
    "{fadd|fsub|fmul} {|nsz} {T} {a}, {b}; fmul {|nsz} {T} #0, {factor}",
    "call {T} @llvm.{minnum|maxnum}.{M}({T} {a}, {T} {b}); call {T} @llvm.{minnum|maxnum}.{M}({T} #0, {T} {c})",
    "call {T} @llvm.copysign.{M}({T} {a}, {T} {b})",
    "call {T} @llvm.{fma|fma|fmuladd}.{M}({T} {a}, {T} {b}, {T} {c})",
    "call {T} @llvm.{minnum|maxnum|minimum|maximum}.{M}({T} {a}, {T} {b})",
    "call {T} @llvm.maxnum.{M}({T} {a}, {T} zeroinitializer); call {T} @llvm.minnum.{M}({T} #0, {T} {one})",
    "call {T} @llvm.{floor|ceil|trunc|rint|round|sqrt|canonicalize}.{M}({T} {a})",
    "call {T} @llvm.copysign.{M}({T} {a}, {T} {k})",
];

pub const SINGLE: &[&str] = &[
    "call float @llvm.amdgcn.{rcp|rsq|fract|exp2}.f32(float {a})",
    "call float @llvm.amdgcn.fmul.legacy(float {a}, float {b})",
    "call float @llvm.amdgcn.fmed3.f32(float {a}, float 0.0, float 1.0)",
    "call <2 x half> @llvm.amdgcn.cvt.pkrtz(float {a}, float {b}); extractelement <2 x half> #0, i32 {0|1}; fpext half #1 to float",
    "bitcast i32 {i} to <2 x half>; extractelement <2 x half> #0, i32 {0|1}; fpext half #1 to float; \
     call float @llvm.{fma|fmuladd}.f32(float #2, float {a}, float {b})",
    "lshr i32 {i}, {0|8|16|24}; and i32 #0, 255; uitofp i32 #1 to float",
    "and i32 {i}, 255; uitofp i32 #0 to float",
    "call float @llvm.ldexp.f32.i32(float {a}, i32 {i})",
];

pub const VECTOR: &[&str] = &[
    "insertelement {T} {a}, {E} {e}, i32 {index}",
    "urem i32 {i}, {length}; insertelement {T} {a}, {E} {e}, i32 #0",
    "shufflevector {T} {a}, {T} {b}, {shuffle}",
];

/// `{U}` is a vector of `{T}`.
pub const EXTRACT: &[&str] =
    &["extractelement {U} {u}, i32 {0|1}", "and i32 {i}, 1; extractelement {U} {u}, i32 #0"];
pub const REDUCE: &[&str] =
    &["call {T} @llvm.vector.reduce.{add|mul|and|or|xor|smax|umin}.{N}({U} {u})"];

pub const TRUNCATE: &[&str] = &["trunc {U} {u} to {T}"];
pub const EXTEND: &[&str] = &["{zext|sext} {U} {u} to {T}"];
pub const FLOAT_TRUNCATE: &[&str] = &["fptrunc {U} {u} to {T}"];
pub const FLOAT_EXTEND: &[&str] = &["fpext {U} {u} to {T}"];
pub const TO_FLOAT: &[&str] = &["{uitofp|sitofp} {U} {u} to {T}"];
pub const TO_INTEGER: &[&str] = &["call {T} @llvm.{fptoui|fptosi}.sat.{M}.{N}({U} {u})"];
pub const BITCAST: &[&str] = &["bitcast {U} {u} to {T}"];

/// Each lane has 128 bytes of its own in every memory. `{address}` points into those that the
/// operation's `{P}` names, at a constant or computed multiple of `{align}`.
pub const LOAD: &[&str] = &["{address}; load {|||||volatile} {T}, {P} #2, align {align}"];
pub const STORE: &[&str] = &[
    "{address}; store {|||||volatile} {T} {a}, {P} #2, align {align}",
    "{address}; store {T} {a}, {P} #2, align {align}; getelementptr {T}, {P} #2, i32 1; store {T} {b}, {P} #4, align {element_align}",
];
pub const LOAD_PAIR: &[&str] = &[
    "{address}; load {T}, {P} #2, align {align}; getelementptr {T}, {P} #2, i32 1; load {T}, {P} #4, align {element_align}; \
     select i1 {q}, {T} #3, {T} #5",
];
pub const BLOCK_STORE: &[&str] = &[
    "{address}; call void @llvm.memset.{space}.i32({P} align {align} #2, i8 {0|7|-1}, i32 {3|4|16|22}, i1 false)",
    "{address}; call void @llvm.memcpy.{space}.p1.i32({P} align {align} #2, ptr addrspace(1) align 16 %lane, i32 {3|8|16|22}, i1 false)",
];
/// The first lane's part of the output is uniform to the others, and may have been written.
pub const SHARED_LOAD: &[&str] = &[
    "and i32 {i}, 48; getelementptr inbounds i8, ptr addrspace(1) %in, i32 #0; \
     getelementptr inbounds i8, ptr addrspace(1) #1, i32 {offset}; load {T}, ptr addrspace(1) #2, align {align}",
    "getelementptr i8, ptr addrspace(1) {%in|%in|%out}, i32 {offset}; load {T}, ptr addrspace(1) #0, align {align}",
];
/// For `i32`: an array that can live in registers.
pub const ARRAY_LOAD: &[&str] = &[
    "and i32 {i}, 7; getelementptr inbounds i32, ptr addrspace(5) %array, i32 #0; load i32, ptr addrspace(5) #1",
];
pub const ARRAY_STORE: &[&str] = &[
    "and i32 {i}, {0|7|7}; getelementptr inbounds i32, ptr addrspace(5) %array, i32 #0; store i32 {a}, ptr addrspace(5) #1",
];
/// For `i32` and `i64`.
pub const ATOMIC: &[&str] = &[
    "atomicrmw {add|sub|xchg|and|or|xor|max|umin|nand|uinc_wrap} ptr addrspace(1) %own, {T} {a} monotonic",
    "cmpxchg ptr addrspace(1) %own, {T} {a}, {T} {b} monotonic monotonic; extractvalue {pair} #0, 0",
];

/// For types of whole dwords, in shaders.
pub const BUFFER_LOAD: &[&str] = &[
    "and i32 {i}, 96; add i32 #0, {0|16|4080|4096}; call {T} @llvm.amdgcn.raw.buffer.load.{M}(<4 x i32> %table, i32 #1, i32 0, i32 0)",
    "call {T} @llvm.amdgcn.s.buffer.load.{M}(<4 x i32> %table, i32 {dword_offset}, i32 0)",
    "add i32 %base, {dword_offset}; call {T} @llvm.amdgcn.raw.buffer.load.{M}(<4 x i32> %buffer, i32 #0, i32 0, i32 0)",
    "select i1 {q}, <4 x i32> %table, <4 x i32> %buffer; call {T} @llvm.amdgcn.raw.buffer.load.{M}(<4 x i32> #0, i32 %base, i32 0, i32 0)",
];
pub const BUFFER_STORE: &[&str] = &[
    "add i32 %base, {dword_offset}; call void @llvm.amdgcn.raw.buffer.store.{M}({T} {a}, <4 x i32> %buffer, i32 #0, i32 0, i32 0)",
];

pub const SAMPLE_LEVEL: &[&str] = &[
    "call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float {x}, float {y}, <8 x i32> %image, <4 x i32> %table, i1 false, i32 0, i32 0); \
     extractelement <4 x float> #0, i32 {0|1|2|3}",
];
/// Where whole quads run together.
pub const SAMPLE: &[&str] = &[
    "call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 {1|2|8}, float {x}, float {y}, <8 x i32> %image, <4 x i32> %table, i1 false, i32 0, i32 0)",
    "bitcast float {x} to i32; call i32 @llvm.amdgcn.update.dpp.i32(i32 #0, i32 #0, i32 {0|85|170|177}, i32 15, i32 15, i1 false); \
     bitcast i32 #1 to float; fsub float {x}, #2; call float @llvm.amdgcn.wqm.f32(float #3)",
];
pub const INTERPOLATE: &[&str] =
    &["call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 {0|1|2}, i32 %primitive); \
     call float @llvm.amdgcn.interp.p2(float #0, float %j, i32 0, i32 1, i32 %primitive)"];
pub const DISCARD: &[&str] = &["call void @llvm.amdgcn.{kill|wqm.demote}(i1 {q})"];

/// For `i32`, where it is clear which lanes run together.
pub const CROSS_LANE: &[&str] = &[
    "call i32 @llvm.amdgcn.readfirstlane.i32(i32 {a})",
    "call i32 @llvm.amdgcn.ds.swizzle(i32 {a}, i32 {1055|32795|2079})",
    "call i32 @llvm.amdgcn.set.inactive.i32(i32 {a}, i32 0); \
     call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 #0, i32 {273|274|177}, i32 15, i32 15, i1 false); \
     {add|or} i32 #0, #1; call i32 @llvm.amdgcn.strict.wwm.i32(i32 #2)",
    "call i64 @llvm.amdgcn.ballot.i64(i1 {q}); lshr i64 #0, {0|16|32}; trunc i64 #1 to i32",
    "call i32 @llvm.amdgcn.update.dpp.i32(i32 {a}, i32 {b}, i32 {27|273|289|320|322}, i32 {15|10}, i32 15, i1 {false|true})",
];
