; RUN: --mcpu gfx900
; 16-bit interpolation rounds toward zero, and the addition after it must not.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps half @interpolate(i32 inreg %primitive, float %i, float %j) {
  %first = call float @llvm.amdgcn.interp.p1.f16(float %i, i32 1, i32 2, i1 false, i32 %primitive)
  %x = call half @llvm.amdgcn.interp.p2.f16(float %first, float %j, i32 1, i32 2, i1 false, i32 %primitive)
  %y = fadd half %x, 1.0
  ret half %y
}

declare float @llvm.amdgcn.interp.p1.f16(float, i32, i32, i1, i32)
declare half @llvm.amdgcn.interp.p2.f16(float, float, i32, i32, i1, i32)
