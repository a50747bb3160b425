; RUN: --mcpu gfx900
; RUN: --mcpu gfx900 --fast-math
target triple = "amdgcn-amd-amdhsa"

; With the licence, each product feeds one addition.
define float @sum_of_products(float %a, float %b, float %c, float %d, float %e) {
  %ab = fmul float %a, %b
  %cd = fmul float %c, %d
  %both = fadd float %ab, %cd
  %sum = fsub float %e, %both
  ret float %sum
}

define float @constants(float %x) {
  %moved = fadd float %x, 1.0
  %scaled = fmul float %moved, 3.0
  %halved = fmul float %scaled, 0.5
  %result = fadd float %halved, 2.5
  ret float %result
}

; The product of the constants would overflow.
define float @extreme_constants(float %x) {
  %once = fmul float %x, 0x4630000000000000
  %twice = fmul float %once, 0x4630000000000000
  ret float %twice
}

define <2 x float> @shared_reciprocal(<2 x float> %x, float %y) {
  %first = insertelement <2 x float> poison, float %y, i32 0
  %both = shufflevector <2 x float> %first, <2 x float> poison, <2 x i32> zeroinitializer
  %q = fdiv <2 x float> %x, %both
  ret <2 x float> %q
}

define float @approximate_reciprocal_root(float %x) {
  %root = call afn float @llvm.sqrt.f32(float %x)
  %reciprocal = fdiv afn float 1.0, %root
  ret float %reciprocal
}
