; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; Without nsw the indices may wrap, so the loads cannot merge. They still share one multiply.
define amdgpu_ps <4 x float> @signed(ptr addrspace(1) inreg %base, i32 %index) {
  %before = add i32 %index, -1
  %next = add i32 %index, 1
  %far = add i32 %index, 100
  %p0 = getelementptr float, ptr addrspace(1) %base, i32 %index
  %p1 = getelementptr float, ptr addrspace(1) %base, i32 %before
  %p2 = getelementptr float, ptr addrspace(1) %base, i32 %next
  %p3 = getelementptr float, ptr addrspace(1) %base, i32 %far
  %x0 = load float, ptr addrspace(1) %p0
  %x1 = load float, ptr addrspace(1) %p1
  %x2 = load float, ptr addrspace(1) %p2
  %x3 = load float, ptr addrspace(1) %p3
  %v0 = insertelement <4 x float> poison, float %x0, i32 0
  %v1 = insertelement <4 x float> %v0, float %x1, i32 1
  %v2 = insertelement <4 x float> %v1, float %x2, i32 2
  %v3 = insertelement <4 x float> %v2, float %x3, i32 3
  ret <4 x float> %v3
}
