; What fuzzed rules are tried on, and fuzzed objects are compared with.
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, float %scale) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %sum = add nsw i32 %x, %n
  %product = mul i32 %sum, 12
  %high = lshr i32 %product, 8
  %byte = and i32 %high, 255
  %mixed = xor i32 %byte, %x
  %real = uitofp i32 %mixed to float
  %scaled = fmul contract float %real, %scale
  %moved = fadd contract float %scaled, 1.0
  %bits = bitcast float %moved to i32
  %is_less = icmp ult i32 %x, %n
  %result = select i1 %is_less, i32 %bits, i32 %sum
  store i32 %result, ptr addrspace(1) %out
  ret void
}
