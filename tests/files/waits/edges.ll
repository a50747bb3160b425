; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; What was loaded before a loop is waited for before it, and not in every trip.
define amdgpu_ps float @before_loop(<4 x i32> inreg %buffer, i32 inreg %trips, i32 %at) {
entry:
  %factor = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %power = phi float [1.0, %entry], [%product, %loop]
  %product = fmul float %power, %factor
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %exit
exit:
  ret float %product
}

; A load that crosses the back edge is waited for in the next trip.
define amdgpu_ps float @around_loop(<4 x i32> inreg %buffer, i32 inreg %trips, i32 %at) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %place = phi i32 [%at, %entry], [%link, %loop]
  %link = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 %place, i32 0, i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %exit
exit:
  %result = bitcast i32 %link to float
  ret float %result
}

declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
declare i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32>, i32, i32, i32)
