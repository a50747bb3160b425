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
