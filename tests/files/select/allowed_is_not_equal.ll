; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; Only the sum that cannot wrap may be split into a register and an immediate.
define amdgpu_ps <2 x float> @flag_stays_with_its_use(<4 x i32> inreg %table, <4 x i32> inreg %other, i32 inreg %base) {
  %safe = add nuw i32 %base, 24
  %plain = add i32 %base, 24
  %a = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %table, i32 %safe, i32 0)
  %b = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %other, i32 %plain, i32 0)
  %one = insertelement <2 x float> poison, float %a, i32 0
  %both = insertelement <2 x float> %one, float %b, i32 1
  ret <2 x float> %both
}

; fmuladd may become either of the others, but they never become each other.
define amdgpu_ps <3 x float> @fmuladd_joins_nothing(float %a, float %b, float %c) {
  %either = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  %fused = call float @llvm.fma.f32(float %a, float %b, float %c)
  %product = fmul float %a, %b
  %split = fadd float %product, %c
  %one = insertelement <3 x float> poison, float %either, i32 0
  %two = insertelement <3 x float> %one, float %fused, i32 1
  %three = insertelement <3 x float> %two, float %split, i32 2
  ret <3 x float> %three
}

; Only the product without signed zeros may use an output modifier.
define amdgpu_ps <2 x float> @omod_needs_its_flag(float %a, float %b) #0 {
  %sum = fadd float %a, %b
  %loose = fmul nsz float %sum, 0.5
  %strict = fmul float %sum, 0.5
  %one = insertelement <2 x float> poison, float %loose, i32 0
  %both = insertelement <2 x float> %one, float %strict, i32 1
  ret <2 x float> %both
}

; The bits that nothing reads differ, and must not make the two products one.
define amdgpu_ps <2 x i32> @unread_bits_stay_with_their_use(i32 inreg %x, i32 inreg %y) {
  %masked = and i32 %x, 16777215
  %a = shl i32 %masked, 8
  %b = add i32 %masked, %y
  %one = insertelement <2 x i32> poison, i32 %a, i32 0
  %both = insertelement <2 x i32> %one, i32 %b, i32 1
  ret <2 x i32> %both
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
