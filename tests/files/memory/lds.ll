; RUN: --mcpu gfx900
; LDS accesses become one wide access where aligned, else a pair where the offsets fit.
target triple = "amdgcn-amd-amdhsa"

define i32 @aligned(ptr addrspace(3) %base) {
  %far = getelementptr inbounds i8, ptr addrspace(3) %base, i32 4
  %a = load i32, ptr addrspace(3) %base, align 8
  %b = load i32, ptr addrspace(3) %far
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @neighbours(ptr addrspace(3) %base) {
  %far = getelementptr inbounds i8, ptr addrspace(3) %base, i32 4
  %a = load i32, ptr addrspace(3) %base, align 4
  %b = load i32, ptr addrspace(3) %far
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @furthest_pair(ptr addrspace(3) %base) {
  %far = getelementptr inbounds i8, ptr addrspace(3) %base, i32 1020
  %a = load i32, ptr addrspace(3) %base, align 4
  %b = load i32, ptr addrspace(3) %far
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @stride_64(ptr addrspace(3) %base) {
  %far = getelementptr inbounds i8, ptr addrspace(3) %base, i32 1024
  %a = load i32, ptr addrspace(3) %base, align 4
  %b = load i32, ptr addrspace(3) %far
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @no_pair(ptr addrspace(3) %base) {
  %far = getelementptr inbounds i8, ptr addrspace(3) %base, i32 1028
  %a = load i32, ptr addrspace(3) %base, align 4
  %b = load i32, ptr addrspace(3) %far
  %sum = add i32 %a, %b
  ret i32 %sum
}

; A kernel's LDS pointer may be null, which is no address below the size of LDS.
define amdgpu_kernel void @null_argument(ptr addrspace(1) %out, ptr addrspace(3) %scratch) {
  %absent = icmp eq ptr addrspace(3) %scratch, addrspacecast (ptr null to ptr addrspace(3))
  %flag = zext i1 %absent to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}
