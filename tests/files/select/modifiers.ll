; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @signs_and_clamp(float %a, float %b, float %c) #0 {
  %magnitude = call float @llvm.fabs.f32(float %a)
  %product = fmul float %magnitude, %b
  %difference = fsub float %c, %product
  %result = call float @llvm.amdgcn.fmed3.f32(float %difference, float 0.0, float 1.0)
  ret float %result
}

; mad would flush the denormals that this function keeps.
define amdgpu_ps float @no_mad_with_denormals(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %result = fadd float %product, %c
  ret float %result
}

define amdgpu_ps float @literal_and_inline(float %a) #0 {
  %product = fmul float %a, 4.0
  %result = fadd float %product, 5.0
  ret float %result
}

; Two SGPRs do not fit on the constant bus, but one may be read twice.
define amdgpu_ps float @constant_bus(float inreg %a, float inreg %b) {
  %square = fmul float %a, %a
  %mixed = fmul float %a, %b
  %result = fadd float %square, %mixed
  ret float %result
}

define amdgpu_ps float @bytes_by_sdwa(i32 %a, i32 %b) {
  %down = lshr i32 %a, 8
  %byte = and i32 %down, 255
  %high = ashr i32 %b, 16
  %largest = call i32 @llvm.smax.i32(i32 %byte, i32 %high)
  %result = bitcast i32 %largest to float
  ret float %result
}

define amdgpu_ps <2 x half> @packed_from_scalars(<2 x half> %a, <2 x half> %b) {
  %a.low = extractelement <2 x half> %a, i32 0
  %a.high = extractelement <2 x half> %a, i32 1
  %b.low = extractelement <2 x half> %b, i32 0
  %low = fsub half %a.high, %b.low
  %high = fsub half %a.low, %b.low
  %one = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %one, half %high, i32 1
  ret <2 x half> %both
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
