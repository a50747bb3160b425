; RUN: --mcpu gfx900
; Scalar buffer loads merge across small gaps, and only where the offset cannot wrap.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs float @small_gap(<4 x i32> inreg %buffer) {
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 28, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @large_gap(<4 x i32> inreg %buffer) {
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 64, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @may_wrap(<4 x i32> inreg %buffer, i32 inreg %offset) {
  %next = add i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %next, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @cannot_wrap(<4 x i32> inreg %buffer, i32 inreg %index) {
  %offset = shl i32 %index, 4
  %next = add i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %next, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @divergent(<4 x i32> inreg %buffer, i32 %offset) {
  %next = add i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %next, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}
