; RUN: --mcpu gfx900
; An atomic is one instruction where that is right, and otherwise a loop.
target triple = "amdgcn-amd-amdhsa"

define i32 @subtract(ptr addrspace(1) %at, i32 %value) {
  %old = atomicrmw sub ptr addrspace(1) %at, i32 %value monotonic
  ret i32 %old
}

define i32 @maximum_anywhere(ptr addrspace(1) %at, i32 %value) {
  %old = atomicrmw max ptr addrspace(1) %at, i32 %value monotonic
  ret i32 %old
}

define i32 @maximum_on_device(ptr addrspace(1) %at, i32 %value) {
  %old = atomicrmw max ptr addrspace(1) %at, i32 %value monotonic, !amdgpu.no.remote.memory !0
  ret i32 %old
}

define float @float_in_lds(ptr addrspace(3) %at, float %value) {
  %old = atomicrmw fadd ptr addrspace(3) %at, float %value monotonic
  ret float %old
}

define i8 @byte_in_lds(ptr addrspace(3) %at, i8 %value) {
  %old = atomicrmw add ptr addrspace(3) %at, i8 %value monotonic
  ret i8 %old
}

define i64 @maybe_private(ptr %at, i64 %value) {
  %old = atomicrmw add ptr %at, i64 %value monotonic
  ret i64 %old
}

!0 = !{}

; The second branch is decided by the first. Folded, it would put the release after the loop, for
; which the lane with the lock would wait forever.
define void @release_inside_the_spin(ptr addrspace(3) %lock) {
entry:
  br label %spin
spin:
  %pair = cmpxchg ptr addrspace(3) %lock, i32 0, i32 1 acquire monotonic
  %has_lock = extractvalue { i32, i1 } %pair, 1
  br i1 %has_lock, label %critical, label %spin
critical:
  store atomic i32 0, ptr addrspace(3) %lock release, align 4
  br i1 %has_lock, label %exit, label %spin
exit:
  ret void
}

define void @release_before_a_constant_branch(ptr addrspace(3) %lock) {
entry:
  br label %spin
spin:
  %pair = cmpxchg ptr addrspace(3) %lock, i32 0, i32 1 acquire monotonic
  %has_lock = extractvalue { i32, i1 } %pair, 1
  br i1 %has_lock, label %critical, label %spin
critical:
  store atomic i32 0, ptr addrspace(3) %lock release, align 4
  br i1 true, label %exit, label %spin
exit:
  ret void
}
