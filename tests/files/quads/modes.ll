; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; A load needs no helper lanes.
define amdgpu_ps float @no_switch(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 %x) {
  %t = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %t
}

; The helpers leave for good before the store.
define amdgpu_ps void @store_after_sample(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out, i32 %at, float %x) {
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %bits = bitcast float %t to i32
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %bits, <4 x i32> %out, i32 %at, i32 0, i32 0)
  ret void
}

; Both stores share one switch to exact mode.
define amdgpu_ps float @stores_before_sample(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out, i32 %at, float %x, i32 %y) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %y, <4 x i32> %out, i32 %at, i32 0, i32 0)
  %z = xor i32 %y, 5
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %z, <4 x i32> %out, i32 %at, i32 64, i32 0)
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %t
}

define amdgpu_ps float @sample_or_store(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out, i32 %at, float %x, i32 inreg %n) {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %sample, label %store
sample:
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  br label %end
store:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %n, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
end:
  %r = phi float [ %t, %sample ], [ %x, %store ]
  ret float %r
}

; In whole quads the moves need no old value, and one folds into the subtraction.
define amdgpu_ps float @derivative(i32 %x) {
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 0, i32 15, i32 15, i1 false)
  %right = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 85, i32 15, i32 15, i1 false)
  %l = bitcast i32 %left to float
  %r = bitcast i32 %right to float
  %d = fsub float %r, %l
  %q = call float @llvm.amdgcn.wqm.f32(float %d)
  ret float %q
}

; Nothing else needs helpers, so softwqm asks for none.
define amdgpu_ps float @soft(float %x) {
  %y = fadd float %x, 1.0
  %q = call float @llvm.amdgcn.softwqm.f32(float %y)
  ret float %q
}

define amdgpu_cs void @whole_wave(<4 x i32> inreg %out, i32 %at, i32 %x) {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %sum = add i32 %all, %shifted
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %r, <4 x i32> %out, i32 %at, i32 0, i32 0)
  ret void
}

; The quads of the live lanes are the mask to restore, so it is not saved.
define amdgpu_ps float @store_in_branch(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out, i32 %at, float %x) {
  %c = icmp ult i32 %at, 64
  br i1 %c, label %store, label %end
store:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %at, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
end:
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %t
}

; Exec is set first, wherever the call stands.
define amdgpu_vs float @exec_before_arithmetic(float %x) {
  %doubled = fadd float %x, %x
  call void @llvm.amdgcn.init.exec(i64 65535)
  ret float %doubled
}

; Helper lanes make no swap, so they must not wait for one to succeed.
define amdgpu_ps float @swap_loop(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x, ptr addrspace(1) %p) {
  %old = atomicrmw nand ptr addrspace(1) %p, i32 5 monotonic
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %t
}

; %level is uniform, but lanes that were never active do not have it. It is read before they join.
define i32 @uniform_phi_in_whole_wave(i32 %x, float inreg %start, i32 inreg %factor) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %level = phi float [ %start, %entry ], [ %raised, %loop ]
  %raised = fadd float %level, 1.0
  %next = add i32 %count, 1
  %bits = bitcast float %level to i32
  %scaled = mul i32 %bits, %factor
  %squared = mul i32 %scaled, %bits
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %sum = add i32 %all, %squared
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  %is_done = icmp eq i32 %next, 3
  br i1 %is_done, label %exit, label %loop
exit:
  ret i32 %result
}

; Likewise, only the active lanes' bits of a uniform comparison decide it.
define i32 @uniform_condition_in_whole_wave(i32 %x, float inreg %start, i32 inreg %a, i32 inreg %b) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %level = phi float [ %start, %entry ], [ %raised, %loop ]
  %raised = fadd float %level, 1.0
  %next = add i32 %count, 1
  %low = fcmp ult float %level, 2.0
  %pick = select i1 %low, i32 %a, i32 %b
  %s = mul i32 %pick, %a
  %t = mul i32 %s, %pick
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %sum = add i32 %all, %t
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  %is_done = icmp eq i32 %next, 3
  br i1 %is_done, label %exit, label %loop
exit:
  ret i32 %result
}
