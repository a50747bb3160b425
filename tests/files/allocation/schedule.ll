; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; The descriptor is asked for first, both loads go out together, and arithmetic fills the gaps.
define amdgpu_ps float @loads_first(ptr addrspace(4) inreg %table, i32 %a, i32 %b, float %x) {
  %square = fmul float %x, %x
  %cube = fmul float %square, %x
  %buffer = load <4 x i32>, ptr addrspace(4) %table
  %first = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %a, i32 0, i32 0)
  %product = fmul float %first, %cube
  %second = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %b, i32 0, i32 0)
  %sum = fadd float %product, %second
  ret float %sum
}

; A load stays behind a store that may write its bytes.
define amdgpu_ps float @store_first(<4 x i32> inreg %buffer, i32 %a, i32 %b, float %x) {
  %square = fmul float %x, %x
  call void @llvm.amdgcn.raw.buffer.store.f32(float %square, <4 x i32> %buffer, i32 %a, i32 0, i32 0)
  %loaded = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %b, i32 0, i32 0)
  ret float %loaded
}

declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
declare void @llvm.amdgcn.raw.buffer.store.f32(float, <4 x i32>, i32, i32, i32)
