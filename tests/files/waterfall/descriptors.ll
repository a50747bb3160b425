; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdpal"

; The addition stays outside, and both loads share the loop.
define amdgpu_ps float @shared(<4 x i32> %buffer, i32 %x, i32 %y) {
  %at = shl i32 %y, 2
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %x, i32 0, i32 0)
  %b = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs void @scalar_offset(<4 x i32> inreg %out, i32 %at, i32 %offset) {
  %small = and i32 %offset, 12
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %at, <4 x i32> %out, i32 %at, i32 %small, i32 0)
  ret void
}

; On GFX9 the loop runs over the index, and loads the descriptor with the scalar unit.
define amdgpu_ps float @indexed(ptr addrspace(4) inreg %table, i32 %x, i32 %index) {
  %slot = and i32 %index, 3
  %entry = getelementptr inbounds <4 x i32>, ptr addrspace(4) %table, i32 %slot
  %buffer = load <4 x i32>, ptr addrspace(4) %entry, align 16
  %v = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %x, i32 0, i32 0)
  ret float %v
}

; With only helper lanes in the branch, a scalar load in the loop would take a stale address.
define amdgpu_ps float @store_among_helpers(<8 x i32> inreg %image, <4 x i32> inreg %sampler, ptr addrspace(4) inreg %table, float %x, i32 %index) {
entry:
  %is_odd = trunc i32 %index to i1
  br i1 %is_odd, label %write, label %join
write:
  %small = and i32 %index, 14
  %entry.address = getelementptr <4 x i32>, ptr addrspace(4) %table, i32 %small
  %buffer = load <4 x i32>, ptr addrspace(4) %entry.address
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  br label %join
join:
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %t
}

; The same, in a wave that is launched with no lanes.
define amdgpu_gs void @no_lanes(i32 inreg %counts, ptr addrspace(4) inreg %table, float %x, i32 %index) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 0)
  %small = and i32 %index, 14
  %entry.address = getelementptr <4 x i32>, ptr addrspace(4) %table, i32 %small
  %buffer = load <4 x i32>, ptr addrspace(4) %entry.address
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

; The caller may just have stored the descriptor, which the scalar cache would not show.
define amdgpu_gfx float @stored_by_the_caller(ptr addrspace(1) %place, i32 %offset) {
  %buffer = load <4 x i32>, ptr addrspace(1) %place
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret float %x
}
