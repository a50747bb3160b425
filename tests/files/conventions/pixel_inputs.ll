; RUN: --mcpu gfx900
; A pixel shader gets registers only for the inputs that it reads or declares.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps float @packed(<2 x float> %sample, <2 x float> %center, <2 x float> %centroid, <3 x float> %pull) {
  %i = extractelement <2 x float> %centroid, i32 1
  ret float %i
}

define amdgpu_ps float @declared(<2 x float> %sample, <2 x float> %center, <2 x float> %centroid, <3 x float> %pull) "InitialPSInputAddr"="2" {
  %i = extractelement <2 x float> %centroid, i32 1
  ret float %i
}

define amdgpu_ps float @none(<2 x float> %sample, <2 x float> %center, <2 x float> %centroid, <3 x float> %pull) {
  ret float 1.0
}
