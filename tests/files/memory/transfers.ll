; RUN: --mcpu gfx900
; Short copies are unrolled, and the others loop.
target triple = "amdgcn-amd-amdhsa"

define void @short(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i64 23, i1 false)
  ret void
}

define void @first_loop(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i64 257, i1 false)
  ret void
}

define void @overlapping(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %bytes) {
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i32 %bytes, i1 false)
  ret void
}

define void @fill(ptr addrspace(3) %to, i8 %byte) {
  call void @llvm.memset.p3.i32(ptr addrspace(3) align 8 %to, i8 %byte, i32 18, i1 false)
  ret void
}

; The last bytes are read alone, since the source may end with them.
define void @copy_ends_within_a_dword(ptr addrspace(3) %to, ptr addrspace(3) %from) {
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) align 8 %to, ptr addrspace(3) align 8 %from, i32 6, i1 false)
  ret void
}

; Only the low byte of the register is the length.
define void @narrow_length(ptr addrspace(1) %to, i8 %length) {
  call void @llvm.memset.p1.i8(ptr addrspace(1) %to, i8 1, i8 %length, i1 false)
  ret void
}

define void @empty_variable(i32 %index) {
  %nothing = alloca [0 x i32], addrspace(5)
  %to = getelementptr i32, ptr addrspace(5) %nothing, i32 %index
  call void @llvm.memset.p5.i32(ptr addrspace(5) %to, i8 0, i32 0, i1 false)
  ret void
}
