; RUN: --mcpu tonga
; A denormal that the mode takes for zero must not round up to a normal bfloat.
target triple = "amdgcn-amd-amdhsa"

define bfloat @narrow(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %narrow = fptrunc float %x to bfloat
  ret bfloat %narrow
}
