; RUN: --mcpu gfx900
; Raw loads and stores of each kind of type, with `glc` and `slc`.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @copy_i8(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i8(i8 %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_i16(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_i64(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call i64 @llvm.amdgcn.raw.ptr.buffer.load.i64(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i64(i64 %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_f16(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call half @llvm.amdgcn.raw.ptr.buffer.load.f16(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.f16(half %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_bf16(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call bfloat @llvm.amdgcn.raw.ptr.buffer.load.bf16(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.bf16(bfloat %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_f64(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call double @llvm.amdgcn.raw.ptr.buffer.load.f64(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.f64(double %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_p0(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call ptr @llvm.amdgcn.raw.ptr.buffer.load.p0(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.p0(ptr %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_p3(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call ptr addrspace(3) @llvm.amdgcn.raw.ptr.buffer.load.p3(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.p3(ptr addrspace(3) %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_p6(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call ptr addrspace(6) @llvm.amdgcn.raw.ptr.buffer.load.p6(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.p6(ptr addrspace(6) %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_v3i16(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call <3 x i16> @llvm.amdgcn.raw.ptr.buffer.load.v3i16(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v3i16(<3 x i16> %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_v3f32(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call <3 x float> @llvm.amdgcn.raw.ptr.buffer.load.v3f32(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v3f32(<3 x float> %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_v2p1(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call <2 x ptr addrspace(1)> @llvm.amdgcn.raw.ptr.buffer.load.v2p1(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v2p1(<2 x ptr addrspace(1)> %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}

define amdgpu_cs void @copy_v6i32(ptr addrspace(8) inreg %buffer, i32 %from, i32 %to) {
  %value = call <6 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v6i32(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v6i32(<6 x i32> %value, ptr addrspace(8) %buffer, i32 %to, i32 0, i32 2)
  ret void
}
