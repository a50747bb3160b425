; RUN: --mcpu gfx900
; RUN: --mcpu tonga
; GFX9 picks a flat access's memory by the register alone, so the immediate may only hold what
; `inbounds` keeps within the object. GFX8 bounds a flat access to LDS by M0.
target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global [64 x i32] poison

; The sum without its constant lies below the aperture.
define amdgpu_kernel void @base_outside(ptr addrspace(1) %global, i1 %is_local) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %is_odd = trunc i32 %item to i1
  %back = sext i1 %is_odd to i64
  %local = addrspacecast ptr addrspace(3) @shared to ptr
  %far = addrspacecast ptr addrspace(1) %global to ptr
  %start = select i1 %is_local, ptr %local, ptr %far
  %index = add nsw i64 %back, 1
  %place = getelementptr inbounds i32, ptr %start, i64 %index
  store i32 7, ptr %place
  ret void
}

define i32 @may_leave_the_object(ptr %p) {
  %place = getelementptr i32, ptr %p, i64 4
  %x = load i32, ptr %place
  ret i32 %x
}

define i32 @fields(ptr %p, i32 %index) {
  %second = getelementptr inbounds { i32, i32, i32 }, ptr %p, i32 %index, i32 1
  %third = getelementptr inbounds i32, ptr %second, i32 1
  %x = load i32, ptr %second
  %y = load i32, ptr %third
  %sum = add i32 %x, %y
  ret i32 %sum
}

; The lower access may not run, and its address may then be in no aperture.
define void @backward(ptr %p, i1 %has_room) {
  %near = getelementptr inbounds i32, ptr %p, i64 -1
  store i32 1, ptr %near
  br i1 %has_room, label %further, label %done
further:
  %far = getelementptr inbounds i32, ptr %p, i64 -100
  store i32 2, ptr %far
  br label %done
done:
  ret void
}

; On GFX8 the index takes M0, which has to lift the bound again for the store.
define amdgpu_kernel void @after_an_index(ptr addrspace(1) %global, i1 %is_local, i32 %index) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr inbounds <8 x i32>, ptr addrspace(1) %global, i32 %item
  %vector = load <8 x i32>, ptr addrspace(1) %row
  %local = addrspacecast ptr addrspace(3) @shared to ptr
  %own = getelementptr inbounds i32, ptr %local, i32 %item
  %far = addrspacecast ptr addrspace(1) %row to ptr
  %place = select i1 %is_local, ptr %own, ptr %far
  %lane = and i32 %index, 7
  %element = extractelement <8 x i32> %vector, i32 %lane
  store i32 %element, ptr %place
  ret void
}
