; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdhsa"

; A scalar load may not be overtaken by a store to what it reads.
define amdgpu_kernel void @scalar_load_then_store(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %old = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %q
  store i32 %old, ptr addrspace(1) %p
  ret void
}

; A flat access that may reach LDS counts on both counters.
define i32 @flat(ptr %p) {
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  ret i32 %y
}

; A function returns with nothing in flight.
define void @store_and_return(ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; A fence with nothing in flight needs no wait, and one beside a use shares the use's.
define amdgpu_kernel void @fences(ptr addrspace(3) %p) {
  fence syncscope("workgroup") release
  %x = load volatile i32, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  store volatile i32 %x, ptr addrspace(3) %p
  ret void
}

; Whoever sees the flag may overwrite what was read, so the scalar load ends before the release.
define amdgpu_kernel void @scalar_load_then_release(ptr addrspace(1) %p, ptr addrspace(1) noalias %flag, ptr addrspace(3) %copy) {
  %x = load i32, ptr addrspace(1) %p
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent-one-as") release, align 4
  store i32 %x, ptr addrspace(3) %copy
  ret void
}
