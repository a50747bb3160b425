; RUN: --mcpu gfx900
; `!range` speaks of each element, and only of the lanes that make the load.
target triple = "amdgcn-amd-amdpal"

define i32 @scalar(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !range !0, !noundef !2
  %masked = and i32 %x, 255
  ret i32 %masked
}

define i32 @four_booleans(ptr addrspace(1) %p, i32 %any) {
  %truths = and i32 %any, 16843009
  store volatile i32 %truths, ptr addrspace(1) %p
  %all = load <4 x i8>, ptr addrspace(1) %p, !range !1, !noundef !2
  %third = extractelement <4 x i8> %all, i32 2
  %result = zext i8 %third to i32
  ret i32 %result
}

; The two loads become one, but the kill is what makes the range true.
define amdgpu_ps float @after_a_kill(ptr addrspace(3) %p) {
  %x = load i32, ptr addrspace(3) %p
  %is_small = icmp ult i32 %x, 4
  call void @llvm.amdgcn.kill(i1 %is_small)
  %again = load i32, ptr addrspace(3) %p, !range !0, !noundef !2
  %result = uitofp i32 %again to float
  ret float %result
}

!0 = !{i32 0, i32 4}
!1 = !{i8 0, i8 2}
!2 = !{}
