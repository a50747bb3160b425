; RUN: --mcpu gfx900
; Each buffer atomic, its four address modes, and `glc` only where the result is used.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @operations(<4 x i32> inreg %buffer, i32 %v0, i32 %offset) {
  %v1 = call i32 @llvm.amdgcn.raw.buffer.atomic.swap.i32(i32 %v0, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v2 = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %v1, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v3 = call i32 @llvm.amdgcn.raw.buffer.atomic.sub.i32(i32 %v2, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v4 = call i32 @llvm.amdgcn.raw.buffer.atomic.smin.i32(i32 %v3, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v5 = call i32 @llvm.amdgcn.raw.buffer.atomic.umin.i32(i32 %v4, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v6 = call i32 @llvm.amdgcn.raw.buffer.atomic.smax.i32(i32 %v5, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v7 = call i32 @llvm.amdgcn.raw.buffer.atomic.umax.i32(i32 %v6, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v8 = call i32 @llvm.amdgcn.raw.buffer.atomic.and.i32(i32 %v7, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v9 = call i32 @llvm.amdgcn.raw.buffer.atomic.or.i32(i32 %v8, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %v10 = call i32 @llvm.amdgcn.raw.buffer.atomic.xor.i32(i32 %v9, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @modes(<4 x i32> inreg %buffer, i32 %value, i32 %index, i32 %offset) {
  call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %value, <4 x i32> %buffer, i32 12, i32 0, i32 0)
  call i32 @llvm.amdgcn.struct.buffer.atomic.add.i32(i32 %value, <4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0)
  call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %value, <4 x i32> %buffer, i32 %offset, i32 0, i32 2)
  call i32 @llvm.amdgcn.struct.buffer.atomic.add.i32(i32 %value, <4 x i32> %buffer, i32 %index, i32 %offset, i32 0, i32 0)
  ret void
}

define amdgpu_cs float @compare_and_swap(<4 x i32> inreg %buffer, i32 %new, i32 %expected) {
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.cmpswap.i32(i32 %new, i32 %expected, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  %result = bitcast i32 %old to float
  ret float %result
}
