; RUN: --mcpu gfx900
; A scalar buffer load leaves its branch only if its descriptor is valid in any case.
target triple = "amdgcn-amd-amdpal"

; The driver has bound this one.
define amdgpu_cs float @at_a_fixed_place(ptr addrspace(6) inreg %table, i32 inreg %wanted) {
entry:
  %place = getelementptr inbounds <4 x i32>, ptr addrspace(6) %table, i32 2
  %buffer = load <4 x i32>, ptr addrspace(6) %place
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi float [ 0.0, %entry ], [ %new, %latch ]
  %is_wanted = icmp eq i32 %i, %wanted
  br i1 %is_wanted, label %read, label %latch
read:
  %x = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0)
  %sum = fadd float %total, %x
  br label %latch
latch:
  %new = phi float [ %sum, %read ], [ %total, %loop ]
  %next = add i32 %i, 1
  %is_done = icmp eq i32 %next, 4
  br i1 %is_done, label %exit, label %loop
exit:
  ret float %new
}

; The entry may be empty if it is not wanted.
define amdgpu_cs float @by_an_index(ptr addrspace(6) inreg %table, i32 inreg %wanted) {
entry:
  %place = getelementptr inbounds <4 x i32>, ptr addrspace(6) %table, i32 %wanted
  %buffer = load <4 x i32>, ptr addrspace(6) %place
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi float [ 0.0, %entry ], [ %new, %latch ]
  %is_wanted = icmp eq i32 %i, %wanted
  br i1 %is_wanted, label %read, label %latch
read:
  %x = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0)
  %sum = fadd float %total, %x
  br label %latch
latch:
  %new = phi float [ %sum, %read ], [ %total, %loop ]
  %next = add i32 %i, 1
  %is_done = icmp eq i32 %next, 4
  br i1 %is_done, label %exit, label %loop
exit:
  ret float %new
}

; With two false conditions a caller may pass anything, so the loads do not become one.
define float @from_a_caller(<4 x i32> inreg %buffer, i1 %first, i1 %second) {
entry:
  br i1 %first, label %one, label %test
one:
  %x = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0)
  ret float %x
test:
  br i1 %second, label %other, label %neither
other:
  %y = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 4, i32 0)
  ret float %y
neither:
  ret float 0.0
}
