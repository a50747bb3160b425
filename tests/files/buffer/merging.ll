; RUN: --mcpu gfx900
; Neighbours merge up to four dwords, unless they are swizzled, volatile or cached differently.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @two(<4 x i32> inreg %buffer, float %v0, float %v1) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @three(<4 x i32> inreg %buffer, float %v0, float %v1, float %v2) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v2, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @four(<4 x i32> inreg %buffer, float %v0, float %v1, float %v2, float %v3) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v2, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v3, <4 x i32> %buffer, i32 12, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @five(<4 x i32> inreg %buffer, float %v0, float %v1, float %v2, float %v3, float %v4) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v2, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v3, <4 x i32> %buffer, i32 12, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v4, <4 x i32> %buffer, i32 16, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @gap(<4 x i32> inreg %buffer, float %v0, float %v1) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @swizzled(<4 x i32> inreg %buffer, float %v0, float %v1) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 8)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 8)
  ret void
}

define amdgpu_cs void @cache_bits(<4 x i32> inreg %buffer, float %v0, float %v1) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 1)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @volatile(<4 x i32> inreg %buffer, float %v0, float %v1) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v0, <4 x i32> %buffer, i32 0, i32 0, i32 -2147483648)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v1, <4 x i32> %buffer, i32 4, i32 0, i32 -2147483648)
  ret void
}

define amdgpu_cs float @loads(<4 x i32> inreg %buffer) {
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 4, i32 0, i32 0)
  %b = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @store_between_loads(<4 x i32> inreg %buffer, i32 %offset) {
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %a, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %b = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 4, i32 0, i32 0)
  ret float %b
}
