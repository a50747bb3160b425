; RUN: --mcpu gfx900
; Scalar buffer loads merge across small gaps, and only where the offset cannot wrap.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs float @small_gap(<4 x i32> inreg %buffer) {
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 28, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @large_gap(<4 x i32> inreg %buffer) {
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 64, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @may_wrap(<4 x i32> inreg %buffer, i32 inreg %offset) {
  %next = add i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %next, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @cannot_wrap(<4 x i32> inreg %buffer, i32 inreg %index) {
  %offset = shl i32 %index, 4
  %next = add i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %next, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

define amdgpu_cs float @divergent(<4 x i32> inreg %buffer, i32 %offset) {
  %next = add i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %next, i32 0)
  %sum = fadd float %a, %b
  ret float %sum
}

; Outside its branch the lower offset may wrap, so the other load cannot start there.
define amdgpu_cs float @guarded_difference(<4 x i32> inreg %buffer, i32 inreg %any) {
entry:
  %offset = and i32 %any, -4
  %holds = icmp uge i32 %offset, 4
  br i1 %holds, label %guarded, label %join
guarded:
  %near = sub nuw i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %near, i32 0)
  br label %join
join:
  %first = phi float [ %a, %guarded ], [ 0.0, %entry ]
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %sum = fadd float %first, %b
  ret float %sum
}

; Outside its branch the `or` is no addition, so the merged load cannot take its address from it.
define amdgpu_cs float @guarded_or(<4 x i32> inreg %buffer, i32 inreg %any) {
entry:
  %offset = and i32 %any, -4
  %bit = and i32 %offset, 4
  %holds = icmp eq i32 %bit, 0
  br i1 %holds, label %guarded, label %join
guarded:
  %near = or disjoint i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %near, i32 0)
  br label %join
join:
  %first = phi float [ %a, %guarded ], [ 0.0, %entry ]
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %sum = fadd float %first, %b
  ret float %sum
}

; The pair would be aligned in a load that starts one dword early, but the offset may be zero.
define amdgpu_cs float @nothing_below(<4 x i32> inreg %buffer, i32 inreg %any) {
  %back = and i32 %any, 12
  %offset = sub nuw i32 12, %back
  %next = add nuw i32 %offset, 4
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  %pair = call <2 x float> @llvm.amdgcn.s.buffer.load.v2f32(<4 x i32> %buffer, i32 %next, i32 0)
  %b = extractelement <2 x float> %pair, i32 0
  %c = extractelement <2 x float> %pair, i32 1
  %sum = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %sum
}
