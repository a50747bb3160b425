; RUN: --mcpu tonga
; RUN: --mcpu gfx810
; RUN: --mcpu gfx900
; 16-bit format accesses: one lane in a register on tonga, two on gfx810 and GFX9.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @store_f16(<4 x i32> inreg %buffer, half %value) {
  call void @llvm.amdgcn.raw.buffer.store.format.f16(half %value, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @store_v2f16(<4 x i32> inreg %buffer, <2 x half> %value) {
  call void @llvm.amdgcn.raw.buffer.store.format.v2f16(<2 x half> %value, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @store_v3f16(<4 x i32> inreg %buffer, <3 x half> %value) {
  call void @llvm.amdgcn.raw.buffer.store.format.v3f16(<3 x half> %value, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @store_v4f16(<4 x i32> inreg %buffer, <4 x half> %value) {
  call void @llvm.amdgcn.raw.buffer.store.format.v4f16(<4 x half> %value, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @copy_f16(<4 x i32> inreg %buffer) {
  %value = call half @llvm.amdgcn.raw.buffer.load.format.f16(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.format.f16(half %value, <4 x i32> %buffer, i32 16, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @copy_v2f16(<4 x i32> inreg %buffer) {
  %value = call <2 x half> @llvm.amdgcn.raw.buffer.load.format.v2f16(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.format.v2f16(<2 x half> %value, <4 x i32> %buffer, i32 16, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @copy_v3f16(<4 x i32> inreg %buffer) {
  %value = call <3 x half> @llvm.amdgcn.raw.buffer.load.format.v3f16(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.format.v3f16(<3 x half> %value, <4 x i32> %buffer, i32 16, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @copy_v4f16(<4 x i32> inreg %buffer) {
  %value = call <4 x half> @llvm.amdgcn.raw.buffer.load.format.v4f16(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.format.v4f16(<4 x half> %value, <4 x i32> %buffer, i32 16, i32 0, i32 0)
  ret void
}

define amdgpu_cs float @unused_components(<4 x i32> inreg %buffer) {
  %all = call <4 x float> @llvm.amdgcn.raw.tbuffer.load.v4f32(<4 x i32> %buffer, i32 0, i32 0, i32 126, i32 0)
  %y = extractelement <4 x float> %all, i32 1
  ret float %y
}
