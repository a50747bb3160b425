; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; The pointer may be null, so its load stays behind the test, though nothing can clobber it.
define amdgpu_ps float @guarded_constant_load(ptr addrspace(4) inreg %table, float %fallback) {
entry:
  %absent = icmp eq ptr addrspace(4) %table, null
  br i1 %absent, label %done, label %read

read:
  %value = load float, ptr addrspace(4) %table, align 4, !invariant.load !0
  br label %done

done:
  %result = phi float [ %fallback, %entry ], [ %value, %read ]
  ret float %result
}

!0 = !{}
