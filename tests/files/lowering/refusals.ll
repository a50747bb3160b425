; RUN: --mcpu gfx900 --keep-going
target triple = "amdgcn-amd-amdhsa"

declare void @elsewhere()

define void @external() {
  call void @elsewhere()
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

define double @sine(double %x) {
  %result = call double @llvm.sin.f64(double %x)
  ret double %result
}

; Each trip needs bytes of its own, since it reads those of the trip before.
define i32 @alloca_in_loop(ptr addrspace(5) %first) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = phi ptr addrspace(5) [ %first, %entry ], [ %own, %loop ]
  %own = alloca i32, addrspace(5)
  store i32 %count, ptr addrspace(5) %own
  %result = load i32, ptr addrspace(5) %before
  %next = add i32 %count, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %result
}

define i32 @flat_by_value(ptr byval(i32) %copy) {
  %result = load i32, ptr %copy
  ret i32 %result
}
