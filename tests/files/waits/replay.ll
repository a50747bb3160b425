; RUN: --mcpu gfx900
; RUN: --mcpu gfx900 --mattr=-xnack
; Under XNACK a store may not share a clause with a load that it could change.
target triple = "amdgcn-amd-amdhsa"

define i32 @load_then_store(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x) {
  %old = load i32, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %q
  ret i32 %old
}

; Nor may an atomic, whatever it changes: a replay would make it twice.
define <2 x i32> @load_then_atomic(i32 %unused, i32 %x, ptr addrspace(1) noalias %p, ptr addrspace(1) noalias %q) {
  %old = load i32, ptr addrspace(1) %p
  %count = atomicrmw add ptr addrspace(1) %q, i32 %x monotonic
  %first = insertelement <2 x i32> poison, i32 %old, i32 0
  %both = insertelement <2 x i32> %first, i32 %x, i32 1
  ret <2 x i32> %both
}
