; RUN: --mcpu gfx900
; A constant folds into the immediate up to 4095, and larger ones share their high part.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @largest_immediate(<4 x i32> inreg %buffer, float %value, i32 %offset) {
  %at0 = add i32 %offset, 4095
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @first_split(<4 x i32> inreg %buffer, float %value, i32 %offset) {
  %at0 = add i32 %offset, 4096
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @shared_high_part(<4 x i32> inreg %buffer, float %value, i32 %offset) {
  %at0 = add i32 %offset, 8192
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at0, i32 0, i32 0)
  %at1 = add i32 %offset, 8200
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at1, i32 0, i32 0)
  %at2 = add i32 %offset, 12284
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at2, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @negative(<4 x i32> inreg %buffer, float %value, i32 %offset) {
  %at0 = add i32 %offset, -4
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at0, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @swizzled_may_wrap(<4 x i32> inreg %buffer, float %value, i32 %offset) {
  %at0 = add i32 %offset, 16
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at0, i32 0, i32 8)
  ret void
}

define amdgpu_cs void @swizzled_cannot_wrap(<4 x i32> inreg %buffer, float %value, i32 %offset) {
  %at0 = add nuw i32 %offset, 16
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 %at0, i32 0, i32 8)
  ret void
}

define amdgpu_cs void @constant_offsets(<4 x i32> inreg %buffer, float %value) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 4095, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 8192, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @constant_soffsets(<4 x i32> inreg %buffer, float %value) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 0, i32 64, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 0, i32 65, i32 0)
  ret void
}
