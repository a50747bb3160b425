; RUN: --mcpu gfx900
; What feeds a sample runs in whole quads, and a store in the live lanes alone.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps void @sample_then_store(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %buffer, <2 x float> %at) {
  %s = extractelement <2 x float> %at, i32 0
  %t = extractelement <2 x float> %at, i32 1
  %u = fmul float %s, %t
  %color = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float> %color, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @no_derivatives(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %buffer, <2 x float> %at) {
  %s = extractelement <2 x float> %at, i32 0
  %t = extractelement <2 x float> %at, i32 1
  %color = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float> %color, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}
