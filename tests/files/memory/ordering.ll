; RUN: --mcpu gfx900
; Waits, cache bits and invalidations of the memory model.
target triple = "amdgcn-amd-amdhsa"

define void @release_wavefront(ptr addrspace(1) %flag, ptr addrspace(3) %data) {
  store i32 1, ptr addrspace(3) %data
  store atomic i32 1, ptr addrspace(1) %flag syncscope("wavefront") release, align 4
  store i32 2, ptr addrspace(3) %data
  ret void
}

define void @release_workgroup(ptr addrspace(1) %flag, ptr addrspace(3) %data) {
  store i32 1, ptr addrspace(3) %data
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  store i32 2, ptr addrspace(3) %data
  ret void
}

define void @release_agent(ptr addrspace(1) %flag, ptr addrspace(3) %data) {
  store i32 1, ptr addrspace(3) %data
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  store i32 2, ptr addrspace(3) %data
  ret void
}

define void @acquire_wavefront(ptr addrspace(1) %flag, ptr addrspace(3) %data) {
  store i32 1, ptr addrspace(3) %data
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("wavefront") acquire, align 4
  store i32 2, ptr addrspace(3) %data
  ret void
}

define void @acquire_workgroup(ptr addrspace(1) %flag, ptr addrspace(3) %data) {
  store i32 1, ptr addrspace(3) %data
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("workgroup") acquire, align 4
  store i32 2, ptr addrspace(3) %data
  ret void
}

define void @acquire_agent(ptr addrspace(1) %flag, ptr addrspace(3) %data) {
  store i32 1, ptr addrspace(3) %data
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  store i32 2, ptr addrspace(3) %data
  ret void
}

define void @volatile(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %value = load volatile i32, ptr addrspace(1) %a
  store volatile i32 0, ptr addrspace(1) %b
  ret void
}

define void @nontemporal(ptr addrspace(1) %a) {
  store i32 0, ptr addrspace(1) %a, !nontemporal !0
  ret void
}

!0 = !{i32 1}

; No access passes empty assembly, so the load is not taken from the store.
define i32 @compiler_barrier(ptr addrspace(3) %p, i32 %x) {
  store i32 %x, ptr addrspace(3) %p
  call void asm sideeffect "", "~{memory}"()
  %y = load i32, ptr addrspace(3) %p
  ret i32 %y
}
