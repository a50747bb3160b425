; RUN: --mcpu gfx803
; The two dwords of %loaded leave the loop through phis of their own, and meet again in one.
target triple = "amdgcn-amd-amdhsa"

define i64 @pair(ptr addrspace(1) %p, i64 %other, i32 %n, i1 %runs) {
entry:
  br i1 %runs, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %loaded = load i64, ptr addrspace(1) %p
  %last = and i32 %n, 3
  %more = icmp ult i32 %i, %last
  %next = add i32 %i, 1
  br i1 %more, label %loop, label %after
after:
  br label %exit
exit:
  %result = phi i64 [ %other, %entry ], [ %loaded, %after ]
  ret i64 %result
}
