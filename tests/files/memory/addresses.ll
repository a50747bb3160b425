; RUN: --mcpu tonga
; RUN: --mcpu gfx900
; Global addresses as a scalar base, a 32-bit offset and an immediate.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @largest_immediate(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  %at = getelementptr inbounds i8, ptr addrspace(1) %own, i32 4092
  store i32 %id, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @past_the_immediate(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  %at = getelementptr inbounds i8, ptr addrspace(1) %own, i32 4096
  store i32 %id, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @smallest_immediate(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  %at = getelementptr inbounds i8, ptr addrspace(1) %own, i32 -4096
  store i32 %id, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @unbounded_index(ptr addrspace(1) %out, i32 %first) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = add nsw i32 %first, %id
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %index
  store i32 %id, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @strided_loop(ptr addrspace(1) %out, i32 %stride, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %i, %stride
  %index = add nsw i32 %row, %id
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %index
  store i32 %i, ptr addrspace(1) %at
  %next = add nuw nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An even index takes 1 without a wrap, however deep in the sum it is added. 2 may wrap.
define amdgpu_kernel void @constant_within_the_alignment(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = shl i32 %id, 1
  %row = shl i32 %a, 1
  %plane = shl i32 %b, 4
  %partial = add i32 %own, %row
  %even = add i32 %partial, %plane
  %first = getelementptr i32, ptr addrspace(1) %out, i32 %even
  store i32 %a, ptr addrspace(1) %first
  %own.1 = add i32 %own, 1
  %partial.1 = add i32 %own.1, %row
  %odd = add i32 %partial.1, %plane
  %second = getelementptr i32, ptr addrspace(1) %out, i32 %odd
  store i32 %b, ptr addrspace(1) %second
  %own.2 = add i32 %own, 2
  %partial.2 = add i32 %own.2, %row
  %next = add i32 %partial.2, %plane
  %third = getelementptr i32, ptr addrspace(1) %out, i32 %next
  store i32 %id, ptr addrspace(1) %third
  ret void
}

; Merged, the stores would sink below the first load, to which the second one must then not rise.
define i16 @load_of_a_sinking_store(ptr addrspace(1) %p, i16 %a, i16 %b) {
  %second = getelementptr i16, ptr addrspace(1) %p, i64 1
  %third = getelementptr i16, ptr addrspace(1) %p, i64 2
  store i16 %a, ptr addrspace(1) %second
  %x = load i16, ptr addrspace(1) %p
  store i16 %b, ptr addrspace(1) %third
  %y = load i16, ptr addrspace(1) %second
  %both = xor i16 %x, %y
  ret i16 %both
}
