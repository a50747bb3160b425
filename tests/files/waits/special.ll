; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; A sample may write its register after a later plain load has.
define amdgpu_ps float @sample_overwritten(<8 x i32> inreg %image, <4 x i32> inreg %other, i32 inreg %mode, float %x) {
entry:
  %sampled = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %other, i1 false, i32 0, i32 0)
  %is_loaded = icmp eq i32 %mode, 0
  br i1 %is_loaded, label %load, label %done
load:
  %loaded = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %other, i32 0, i32 0, i32 0)
  br label %done
done:
  %result = phi float [%sampled, %entry], [%loaded, %load]
  ret float %result
}

; Nothing comes between a global wave sync and its wait.
define amdgpu_cs float @wave_sync(i32 inreg %resource, float %x) {
  call void @llvm.amdgcn.ds.gws.sema.v(i32 %resource)
  %square = fmul float %x, %x
  ret float %square
}

; A geometry shader's stores are complete before it says that it is done.
define amdgpu_gs void @done_and_halt(i32 inreg %wave, ptr addrspace(1) %ring) {
  store i32 0, ptr addrspace(1) %ring
  call void @llvm.amdgcn.s.sendmsghalt(i32 3, i32 %wave)
  ret void
}

; Two wait states between a write of MODE.vskip and a vector instruction.
define amdgpu_cs void @skip_mode(i32 inreg %skips, ptr addrspace(3) %p) {
  call void @llvm.amdgcn.s.setreg(i32 1793, i32 %skips)
  store volatile ptr addrspace(3) %p, ptr addrspace(3) %p
  ret void
}
