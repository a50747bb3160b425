; RUN: --mcpu gfx900 --keep-going
; What the conventions cannot give is refused, with its cause.
target triple = "amdgcn-amd-amdpal"

@initialized = addrspace(3) global i32 1

define amdgpu_cs void @initial_value_in_lds() {
  store i32 0, ptr addrspace(3) @initialized
  ret void
}

define amdgpu_ps i32 @kernel_input_in_shader() {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %id
}

define void @dynamic_frame(i32 %count) {
  %array = alloca i32, i32 %count, addrspace(5)
  store volatile i32 0, ptr addrspace(5) %array
  ret void
}

define float @rounding_with_arithmetic(float %x) {
  call void @llvm.set.rounding(i32 0)
  %sum = fadd float %x, 1.0
  ret float %sum
}

define i64 @unaligned_atomic(ptr addrspace(1) %at) {
  %old = atomicrmw add ptr addrspace(1) %at, i64 1 monotonic, align 4
  ret i64 %old
}

; The variable alone fits, but the size with the spills would overflow its field.
define amdgpu_cs void @spills_beyond_scratch(ptr addrspace(1) %row) "amdgpu-num-vgpr"="16" {
  %array = alloca [131056 x i8], addrspace(5)
  %held = load volatile <32 x i32>, ptr addrspace(1) %row
  store volatile i8 0, ptr addrspace(5) %array
  store volatile <32 x i32> %held, ptr addrspace(1) %row
  ret void
}
