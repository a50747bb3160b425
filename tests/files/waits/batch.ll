; RUN: --mcpu gfx900
; Two loads that are issued together get one wait.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @two_loads(<4 x i32> inreg %buffer, i32 %a, i32 %b) {
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %a, i32 0, i32 0)
  %y = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %b, i32 0, i32 0)
  %square = fmul float %x, %x
  %sum = fadd float %square, %y
  ret float %sum
}

declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
