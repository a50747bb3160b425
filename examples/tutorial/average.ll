; The average of two bytes, rounded up.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @average(ptr addrspace(8) inreg %pixels, i32 %left, i32 %right) {
  %a = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %pixels, i32 %left, i32 0, i32 0)
  %b = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %pixels, i32 %right, i32 0, i32 0)
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %sum = add i32 %a.wide, %b.wide
  %rounded = add i32 %sum, 1
  %average = lshr i32 %rounded, 1
  %result = bitcast i32 %average to float
  ret float %result
}
