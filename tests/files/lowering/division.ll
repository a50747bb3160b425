; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"

; Two estimates, and one full-width multiplication.
define i32 @unsigned(i32 %x, i32 %y) {
  %q = udiv i32 %x, %y
  ret i32 %q
}

; One estimate is exact for 20 bits, and not for 21.
define i32 @twenty_bits(i32 %x, i32 %y) {
  %small = and i32 %x, 1048575
  %q = udiv i32 %small, %y
  ret i32 %q
}

define i32 @twenty_one_bits(i32 %x, i32 %y) {
  %small = and i32 %x, 2097151
  %q = udiv i32 %small, %y
  ret i32 %q
}

; No reciprocal of 7 that is rounded up fits 32 bits.
define i32 @by_seven(i32 %x) {
  %q = udiv i32 %x, 7
  ret i32 %q
}

define i32 @signed_remainder_of_eight(i32 %x) {
  %r = srem i32 %x, 8
  ret i32 %r
}

; The float mode stays as it is.
define float @rounded_where_denormals_flush(float %x, float %y) "denormal-fp-math-f32"="preserve-sign" {
  %q = fdiv float %x, %y
  ret float %q
}

define float @relaxed(float %x, float %y) {
  %q = fdiv float %x, %y, !fpmath !0
  ret float %q
}

!0 = !{float 2.5}
