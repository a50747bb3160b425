; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdpal"

; GFX9 needs a wait state between a write of M0 and interpolation.
define amdgpu_ps float @m0_then_interpolation(i32 inreg %primitive) {
  %x = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 0, i32 %primitive)
  ret float %x
}

; Useful work takes the place of the nop.
define amdgpu_ps float @filled(i32 inreg %primitive, float %a) {
  %x = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 0, i32 %primitive)
  %square = fmul float %a, %a
  %sum = fadd float %x, %square
  ret float %sum
}

; Five between a vector write of an SGPR and a vector memory access that reads it.
define amdgpu_ps float @sgpr_then_load(<4 x i32> inreg %buffer, i32 %offset) {
  %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %offset)
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 %uniform, i32 0)
  ret float %x
}

; Four before it selects a lane.
define amdgpu_ps i32 @sgpr_then_lane(i32 %values, i32 %lane) {
  %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %x = call i32 @llvm.amdgcn.readlane.i32(i32 %values, i32 %uniform)
  ret i32 %x
}

; Two between a write of a VGPR and DPP.
define amdgpu_cs float @vgpr_then_dpp(i32 %a) {
  %b = xor i32 %a, 7
  %c = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %b, i32 177, i32 15, i32 15, i1 true)
  %result = bitcast i32 %c to float
  ret float %result
}

declare float @llvm.amdgcn.interp.mov(i32, i32, i32, i32)
declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.amdgcn.readlane.i32(i32, i32)
declare i32 @llvm.amdgcn.mov.dpp.i32(i32, i32, i32, i32, i1)
