; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"

; The kernel has no scratch memory until its 24 VGPRs turn out to be too few.
define amdgpu_kernel void @vgprs(ptr addrspace(1) %buffer) "amdgpu-num-vgpr"="24" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <32 x i32>, ptr addrspace(1) %buffer, i32 %id
  %data = load <24 x i32>, ptr addrspace(1) %own
  fence syncscope("wavefront") seq_cst
  %moved = getelementptr i32, ptr addrspace(1) %own, i32 4
  store <24 x i32> %data, ptr addrspace(1) %moved
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
