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
