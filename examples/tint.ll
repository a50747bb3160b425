; A pixel shader: samples a texture, tints it by a colour from a constant buffer, and exports it.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps void @tint(<8 x i32> inreg %texture, <4 x i32> inreg %sampler, <4 x i32> inreg %constants,
                            i32 inreg %primitive, <2 x float> %barycentric) #0 {
  %i = extractelement <2 x float> %barycentric, i32 0
  %j = extractelement <2 x float> %barycentric, i32 1
  %u.half = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.p2(float %u.half, float %j, i32 0, i32 0, i32 %primitive)
  %v.half = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %primitive)
  %v = call float @llvm.amdgcn.interp.p2(float %v.half, float %j, i32 1, i32 0, i32 %primitive)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %texture, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %red = extractelement <4 x float> %texel, i32 0
  %green = extractelement <4 x float> %texel, i32 1
  %blue = extractelement <4 x float> %texel, i32 2
  %alpha = extractelement <4 x float> %texel, i32 3

  %tint.red = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %constants, i32 0, i32 0)
  %tint.green = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %constants, i32 4, i32 0)
  %tint.blue = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %constants, i32 8, i32 0)
  %red.tinted = fmul float %red, %tint.red
  %green.tinted = fmul float %green, %tint.green
  %blue.tinted = fmul float %blue, %tint.blue
  %red.lifted = fadd float %red.tinted, 5.000000e-01
  %red.clamped = call float @llvm.amdgcn.fmed3.f32(float %red.lifted, float 0.0, float 1.0)

  %red.green = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %red.clamped, float %green.tinted)
  %blue.alpha = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %blue.tinted, float %alpha)
  call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %red.green, <2 x half> %blue.alpha, i1 true, i1 true)
  ret void
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
