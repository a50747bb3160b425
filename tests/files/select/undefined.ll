; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; An undefined boolean still extends to 0 or 1, whatever its SGPR holds.
define amdgpu_cs void @boolean_phi(<4 x i32> inreg %out, i32 inreg %a, i32 inreg %b, i32 %at) {
entry:
  %c = icmp ult i32 %a, 100
  br i1 %c, label %then, label %join
then:
  %loaded = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %out, i32 64, i32 0)
  %less = icmp ult i32 %loaded, %b
  br label %join
join:
  %truth = phi i1 [ undef, %entry ], [ %less, %then ]
  %bit = zext i1 %truth to i32
  %sum = add i32 %bit, %b
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %sum, <4 x i32> %out, i32 %at, i32 0, i32 0)
  ret void
}

; The branch is uniform, so all lanes need one value of %frozen. Only 0 is ever stored.
define amdgpu_cs void @frozen_uniform_phi(<4 x i32> inreg %out, i32 inreg %a, i32 %at) {
entry:
  %c = icmp ult i32 %a, 100
  br i1 %c, label %then, label %join
then:
  %loaded = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %out, i32 64, i32 0, i32 0)
  br label %join
join:
  %x = phi i32 [ poison, %entry ], [ %loaded, %then ]
  %frozen = freeze i32 %x
  %is_small = icmp ult i32 %frozen, 8
  br i1 %is_small, label %small, label %end
small:
  %zero = lshr i32 %frozen, 3
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %zero, <4 x i32> %out, i32 %at, i32 0, i32 0)
  br label %end
end:
  ret void
}

; The test that rotation leaves before the loop and the first iteration see the same %frozen.
define amdgpu_cs void @frozen_in_rotated_loop(<4 x i32> inreg %out, i32 inreg %step, i32 %at) {
entry:
  br label %test
test:
  %i = phi i32 [ poison, %entry ], [ %next, %body ]
  %frozen = freeze i32 %i
  %is_small = icmp ult i32 %frozen, 8
  br i1 %is_small, label %body, label %end
body:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %frozen, <4 x i32> %out, i32 %at, i32 0, i32 0)
  %next = add i32 %frozen, %step
  br label %test
end:
  ret void
}

; Both stores write the same high dword.
define amdgpu_cs void @frozen_high_dword(ptr addrspace(1) %first, ptr addrspace(1) %second, i32 %x) {
  %lanes = insertelement <2 x i32> poison, i32 %x, i32 0
  %wide = bitcast <2 x i32> %lanes to i64
  %frozen = freeze i64 %wide
  store i64 %frozen, ptr addrspace(1) %first
  %shifted = lshr i64 %frozen, 32
  %high = trunc i64 %shifted to i32
  store i32 %high, ptr addrspace(1) %second
  ret void
}

; A lane without a source reads 0, since its result must have no bits but those of %mask.
define amdgpu_ps float @dpp_without_source(i32 %x, i32 %mask) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 undef, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %masked = and i32 %moved, %mask
  %result = bitcast i32 %masked to float
  ret float %result
}

; The rows that are left out keep the other source of an `and` or a maximum. A sum may be anything
; there, and a shift has to stay apart from the move.
define amdgpu_ps <4 x float> @dpp_of_some_rows(i32 %a, i32 %b, i32 %c, i32 %d, i32 %y, float %z) {
  %moved_a = call i32 @llvm.amdgcn.update.dpp.i32(i32 undef, i32 %a, i32 322, i32 10, i32 15, i1 false)
  %moved_b = call i32 @llvm.amdgcn.update.dpp.i32(i32 undef, i32 %b, i32 322, i32 10, i32 15, i1 false)
  %moved_c = call i32 @llvm.amdgcn.update.dpp.i32(i32 undef, i32 %c, i32 322, i32 10, i32 15, i1 false)
  %moved_d = call i32 @llvm.amdgcn.update.dpp.i32(i32 undef, i32 %d, i32 322, i32 10, i32 15, i1 false)
  %masked = and i32 %moved_a, %y
  %float = bitcast i32 %moved_b to float
  %greater = call nnan float @llvm.maxnum.f32(float %float, float %z)
  %maximum = bitcast float %greater to i32
  %sum = add i32 %moved_c, %y
  %amount = and i32 %moved_d, 31
  %shifted = lshr i32 %y, %amount
  %one = insertelement <4 x i32> poison, i32 %masked, i32 0
  %two = insertelement <4 x i32> %one, i32 %maximum, i32 1
  %three = insertelement <4 x i32> %two, i32 %sum, i32 2
  %four = insertelement <4 x i32> %three, i32 %shifted, i32 3
  %result = bitcast <4 x i32> %four to <4 x float>
  ret <4 x float> %result
}

; `v_fma_f16` keeps each lane's old high half, but all lanes and both results need the same one.
define amdgpu_ps { i32, float } @frozen_half(half inreg %a, i32 inreg %b, float %stale) {
  %sum = call half @llvm.fma.f16(half %a, half %a, half 1.0)
  %vector = insertelement <2 x half> poison, half %sum, i32 0
  %frozen = freeze <2 x half> %vector
  %bits = bitcast <2 x half> %frozen to i32
  %number = bitcast i32 %bits to float
  %product = mul i32 %bits, %b
  %first = insertvalue { i32, float } poison, i32 %product, 0
  %both = insertvalue { i32, float } %first, float %number, 1
  ret { i32, float } %both
}

; The sum may wrap, and the address has to be made of the wrapped sum that is stored.
define void @frozen_after_memory(ptr addrspace(3) %home, ptr addrspace(1) %out, i32 %a) {
  %sum = add nuw i32 %a, 16
  store i32 %sum, ptr addrspace(3) %home
  %loaded = load i32, ptr addrspace(3) %home
  %frozen = freeze i32 %loaded
  %index = zext i32 %frozen to i64
  %place = getelementptr i8, ptr addrspace(1) %out, i64 %index
  store i32 %frozen, ptr addrspace(1) %place
  ret void
}

; The same, where the reading of a lane goes because its source is uniform.
define amdgpu_cs void @frozen_first_lane(ptr addrspace(4) inreg %in, ptr addrspace(1) inreg %out) {
  %a = load i32, ptr addrspace(4) %in
  %sum = add nuw i32 %a, 16
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %sum)
  %frozen = freeze i32 %first
  %index = zext i32 %frozen to i64
  %place = getelementptr i8, ptr addrspace(1) %out, i64 %index
  store i32 %frozen, ptr addrspace(1) %place
  ret void
}

; Whatever `undef` is, the remainder is below 7 and the sum is at least %y.
define { i32, i32 } @bounded_by_the_operation(i32 %y) {
  %remainder = urem i32 undef, 7
  %sum = call i32 @llvm.uadd.sat.i32(i32 undef, i32 %y)
  %first = insertvalue { i32, i32 } poison, i32 %remainder, 0
  %both = insertvalue { i32, i32 } %first, i32 %sum, 1
  ret { i32, i32 } %both
}
