; RUN: --mcpu gfx900
; A uniform load uses the scalar unit unless an earlier store may have written its bytes.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @unclobbered(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @clobbered(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %other) {
  store i32 0, ptr addrspace(1) %other
  %value = load i32, ptr addrspace(1) %in
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @noalias(ptr addrspace(1) %out, ptr addrspace(1) noalias %in, ptr addrspace(1) %other) {
  store i32 0, ptr addrspace(1) %other
  %value = load i32, ptr addrspace(1) %in
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @narrow_arguments(ptr addrspace(1) %out, i8 %a, i8 %b, i16 %c) {
  %ab = add i8 %a, %b
  %wide = sext i8 %ab to i16
  %sum = add i16 %wide, %c
  store i16 %sum, ptr addrspace(1) %out
  ret void
}
