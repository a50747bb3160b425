; RUN: --mcpu tonga
; RUN: --mcpu gfx900
; A private array in scratch memory, reached directly and through a flat pointer.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @flat_pointer(ptr addrspace(1) %out, ptr %other, i1 %choice) {
  %array = alloca [100 x i32], addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %array to ptr
  %either = select i1 %choice, ptr %flat, ptr %other
  store i32 1, ptr %either
  %value = load i32, ptr addrspace(5) %array
  store i32 %value, ptr addrspace(1) %out
  ret void
}
