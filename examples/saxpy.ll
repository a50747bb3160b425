; A kernel: y[i] += a * x[i] for i < n, in work-groups of 64.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(ptr addrspace(1) noalias %y, ptr addrspace(1) noalias %x, float %a, i32 %n) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 6
  %i = add i32 %first, %lane
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done

work:
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i32 %i
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i32 %i
  %x.value = load float, ptr addrspace(1) %x.at
  %y.value = load float, ptr addrspace(1) %y.at
  %sum = call float @llvm.fmuladd.f32(float %a, float %x.value, float %y.value)
  store float %sum, ptr addrspace(1) %y.at
  br label %done

done:
  ret void
}
