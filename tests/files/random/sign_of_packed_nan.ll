; RUN: --mcpu gfx900
; The root of a negative number is a NaN, whose sign `copysign` still decides.
target triple = "amdgcn-amd-amdhsa"

define <2 x half> @negative_roots(<2 x half> %x) {
  %roots = call <2 x half> @llvm.sqrt.v2f16(<2 x half> %x)
  %negative = call <2 x half> @llvm.copysign.v2f16(<2 x half> %roots, <2 x half> splat (half -0.0))
  ret <2 x half> %negative
}
