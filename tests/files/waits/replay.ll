; RUN: --mcpu gfx900
; RUN: --mcpu gfx900 --mattr=-xnack
; Under XNACK a store may not share a clause with a load that it could change.
target triple = "amdgcn-amd-amdhsa"

define i32 @load_then_store(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x) {
  %old = load i32, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %q
  ret i32 %old
}
