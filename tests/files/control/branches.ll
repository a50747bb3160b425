; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdpal"

; Nothing reads exec after the branch, so it is neither saved nor restored.
define amdgpu_cs void @last_if(<4 x i32> inreg %out, i32 %at, i32 %x) {
  %c = icmp ult i32 %x, 40
  br i1 %c, label %then, label %end
then:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
end:
  ret void
}

; One saved mask serves the else, the join and the next if.
define amdgpu_cs void @if_else_then_if(<4 x i32> inreg %out, i32 %at, i32 %x) {
  %c = icmp slt i32 %x, 0
  br i1 %c, label %then, label %else
then:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 1, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %join
else:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %at, <4 x i32> %out, i32 %at, i32 4, i32 0)
  br label %join
join:
  %d = icmp ugt i32 %x, 9
  br i1 %d, label %end, label %again
again:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 %at, i32 8, i32 0)
  br label %end
end:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 %at, i32 12, i32 0)
  ret void
}

; A uniform branch leaves exec alone, also after a vector comparison.
define amdgpu_cs void @uniform(<4 x i32> inreg %out, i32 %at, i32 inreg %n, float inreg %f) {
  %c = icmp eq i32 %n, 3
  br i1 %c, label %test, label %end
test:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 1, <4 x i32> %out, i32 %at, i32 0, i32 0)
  %d = fcmp olt float %f, 2.0
  br i1 %d, label %then, label %end
then:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 2, <4 x i32> %out, i32 %at, i32 4, i32 0)
  br label %end
end:
  ret void
}

; A boolean phi follows each lane's path.
define amdgpu_ps float @boolean_phi(<4 x i32> inreg %out, i32 %at, i32 %x, float %a, float %b) {
entry:
  %c = icmp slt i32 %x, 0
  br i1 %c, label %then, label %end
then:
  %v = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %out, i32 %at, i32 0, i32 0)
  %d = icmp sgt i32 %v, %x
  br label %end
end:
  %p = phi i1 [ false, %entry ], [ %d, %then ]
  %r = select i1 %p, float %a, float %b
  ret float %r
}

; The short arm runs before the branch, which saves a jump.
define amdgpu_ps float @short_arm(<4 x i32> inreg %out, i32 %at, i32 inreg %n, float %a) {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %load, label %scale
load:
  %v = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
scale:
  %s = fmul float %a, 4.0
  br label %end
end:
  %r = phi float [ %v, %load ], [ %s, %scale ]
  ret float %r
}

define i32 @several_returns(ptr addrspace(1) %p, i32 %x) {
  switch i32 %x, label %other [ i32 0, label %zero
                                i32 1, label %one ]
zero:
  ret i32 7
one:
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
other:
  ret i32 %x
}

; Each comparison narrows exec in turn.
define amdgpu_cs void @conjunction(<4 x i32> inreg %out, i32 %at, i32 %x, i32 %y) {
  %c = icmp uge i32 %x, 40
  %d = icmp slt i32 %y, 0
  %either = or i1 %c, %d
  br i1 %either, label %end, label %then
then:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
end:
  ret void
}

; Lane 3 may be waiting in the other arm, whose registers must not be written.
define amdgpu_cs void @write_lane(<4 x i32> inreg %out, i32 %at, i32 %x, i32 inreg %n) {
entry:
  %c = icmp slt i32 %x, 0
  br i1 %c, label %then, label %end
then:
  %w = call i32 @llvm.amdgcn.writelane.i32(i32 %n, i32 3, i32 %x)
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %w, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
end:
  %r = phi i32 [ 1, %then ], [ %x, %entry ]
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %r, <4 x i32> %out, i32 %at, i32 4, i32 0)
  ret void
}
