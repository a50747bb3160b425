; RUN: --mcpu tonga
; The dividend fits 24 bits only as a signed number, so the unsigned quotient does not.
target triple = "amdgcn-amd-amdhsa"

define i32 @remainder(i32 %a, i32 %b) {
  %x = ashr i32 %a, 9
  %low = and i32 %b, 62
  %y = or i32 %low, 1
  %rest = urem i32 %x, %y
  ret i32 %rest
}
