; RUN: --mcpu gfx900
; Addresses are made from their neighbours, invariant loads leave the loop, and a carry ends it.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs float @rows(ptr addrspace(1) inreg %matrix, i32 inreg %stride, i32 inreg %row, i32 %column) {
  %start0 = mul nsw i32 %row, %stride
  %index0 = add nsw i32 %start0, %column
  %at0 = getelementptr float, ptr addrspace(1) %matrix, i32 %index0
  %value0 = load float, ptr addrspace(1) %at0
  %row1 = add nsw i32 %row, 1
  %start1 = mul nsw i32 %row1, %stride
  %index1 = add nsw i32 %start1, %column
  %at1 = getelementptr float, ptr addrspace(1) %matrix, i32 %index1
  %value1 = load float, ptr addrspace(1) %at1
  %sum = fadd float %value0, %value1
  ret float %sum
}

define amdgpu_cs float @index_may_wrap(ptr addrspace(1) inreg %array, i32 %index) {
  %at0 = getelementptr float, ptr addrspace(1) %array, i32 %index
  %value0 = load float, ptr addrspace(1) %at0
  %next = add i32 %index, 1
  %at1 = getelementptr float, ptr addrspace(1) %array, i32 %next
  %value1 = load float, ptr addrspace(1) %at1
  %sum = fadd float %value0, %value1
  ret float %sum
}

define amdgpu_cs float @index_cannot_wrap(ptr addrspace(1) inreg %array, i32 %index) {
  %at0 = getelementptr float, ptr addrspace(1) %array, i32 %index
  %value0 = load float, ptr addrspace(1) %at0
  %next = add nsw i32 %index, 1
  %at1 = getelementptr float, ptr addrspace(1) %array, i32 %next
  %value1 = load float, ptr addrspace(1) %at1
  %sum = fadd float %value0, %value1
  ret float %sum
}

define amdgpu_cs float @counted(<4 x i32> inreg %constants, i32 inreg %count, float %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi float [ %start, %entry ], [ %product, %loop ]
  %factor = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %constants, i32 8, i32 0)
  %product = fmul float %value, %factor
  %next = add i32 %i, 1
  %is_done = icmp eq i32 %next, %count
  br i1 %is_done, label %done, label %loop
done:
  ret float %product
}

; The second product wraps, and must not inherit the flag of the first.
define void @flag_of_another_index(ptr addrspace(1) inreg %p, ptr addrspace(1) inreg %q, i32 inreg %any) {
entry:
  %small = and i32 %any, 3
  %stride = or i32 %small, -2147483648
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_first = icmp eq i32 %i, 0
  br i1 %is_first, label %first, label %latch
first:
  %exact = mul nsw i32 %i, %stride
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %exact
  store i32 1, ptr addrspace(1) %a
  br label %latch
latch:
  %wrapped = mul i32 %i, %stride
  %b = getelementptr i32, ptr addrspace(1) %q, i32 %wrapped
  store i32 2, ptr addrspace(1) %b
  %next = add nsw i32 %i, 2
  %again = icmp slt i32 %next, 8
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The counter is poison once it overflows, but the load must stay within reach of an i32.
define float @frozen_counter(ptr addrspace(1) %p, i32 inreg %trips) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %added, %loop ]
  %frozen = freeze i32 %i
  %index = sext i32 %frozen to i64
  %place = getelementptr [3 x float], ptr addrspace(1) %p, i64 %index
  %x = load float, ptr addrspace(1) %place
  %added = fadd float %sum, %x
  %next = add nsw i32 %i, 1073741824
  %counted = add i32 %count, 1
  %is_done = icmp eq i32 %counted, %trips
  br i1 %is_done, label %exit, label %loop
exit:
  ret float %added
}
