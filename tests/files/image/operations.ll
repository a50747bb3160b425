; RUN: --mcpu gfx900
; Image loads, stores, samples and atomics.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @copy(<8 x i32> inreg %image, i32 %x, i32 %y) {
  %color = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1darray.v4f32.i32(<4 x float> %color, i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 1)
  ret void
}

define amdgpu_cs <2 x float> @unused_channels(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
  %color = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %kept = shufflevector <4 x float> %color, <4 x float> poison, <2 x i32> <i32 1, i32 3>
  ret <2 x float> %kept
}

define amdgpu_cs <4 x float> @level_zero(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
  %color = call <4 x float> @llvm.amdgcn.image.sample.l.2d.v4f32.f32(i32 15, float %s, float %t, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %color
}

define amdgpu_cs void @atomics(<8 x i32> inreg %image, i32 %value, i32 %expected, i32 %x) {
  %a = call i32 @llvm.amdgcn.image.atomic.cmpswap.1d.i32.i32(i32 %value, i32 %expected, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.image.atomic.inc.1d.i32.i32(i32 %a, i32 %x, <8 x i32> %image, i32 0, i32 0)
  call i32 @llvm.amdgcn.image.atomic.dec.1d.i32.i32(i32 %b, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
