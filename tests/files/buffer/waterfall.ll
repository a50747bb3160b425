; RUN: --mcpu tonga
; RUN: --mcpu gfx900
; A divergent descriptor or soffset gets a loop that holds only the access.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @descriptor(<4 x i32> %buffer, <4 x half> %value, i32 %offset) {
  %at = add i32 %offset, 4096
  call void @llvm.amdgcn.raw.buffer.store.format.v4f16(<4 x half> %value, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @soffset(<4 x i32> inreg %buffer, float %value, i32 %soffset) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 0, i32 %soffset, i32 0)
  ret void
}
