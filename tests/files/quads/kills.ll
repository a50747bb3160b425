; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; The export works without lanes too, so there is no early exit.
define amdgpu_ps void @kill_at_end(float %x) {
  %keep = fcmp ogt float %x, 0.5
  call void @llvm.amdgcn.kill(i1 %keep)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %x, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

define amdgpu_ps void @early_exit(<4 x i32> inreg %out, i32 %at, float %x) {
  %keep = fcmp ogt float %x, 0.5
  call void @llvm.amdgcn.kill(i1 %keep)
  %v = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %out, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %v, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

; The condition has bits for lanes that are not in the branch, and those live on.
define amdgpu_ps void @kill_in_branch(<4 x i32> inreg %out, i32 %at, float %x, i32 %y) {
  %keep = fcmp ogt float %x, 0.5
  %s = select i1 %keep, float %x, float 2.0
  %c = icmp slt i32 %y, 0
  br i1 %c, label %test, label %end
test:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %y, <4 x i32> %out, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.kill(i1 %keep)
  br label %end
end:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %s, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

; The loop is uniform, but must end when no lane is left.
define amdgpu_ps void @kill_in_loop(float %x, float inreg %step) {
entry:
  br label %loop
loop:
  %f = phi float [ 0.0, %entry ], [ %next, %loop ]
  %keep = fcmp one float %f, %x
  call void @llvm.amdgcn.kill(i1 %keep)
  %next = fadd float %f, 1.0
  %more = fcmp olt float %next, 4.0
  br i1 %more, label %loop, label %end
end:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %x, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

; A demoted lane still helps the sample.
define amdgpu_ps void @demote(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) {
  %keep = fcmp ogt float %x, 0.5
  call void @llvm.amdgcn.wqm.demote(i1 %keep)
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %t, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

; The hardware waits for the message, even from a wave without lanes.
define amdgpu_gs void @geometry(<4 x i32> inreg %out, i32 inreg %wave, i32 %at, i32 %x) {
  %keep = icmp sgt i32 %x, 0
  call void @llvm.amdgcn.kill(i1 %keep)
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %wave)
  ret void
}
