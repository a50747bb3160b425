; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"

; Bytes that stay in their dword are never taken out of it.
define void @bytes(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %loaded = load <4 x i8>, ptr addrspace(1) %from
  %flipped = xor <4 x i8> %loaded, <i8 1, i8 2, i8 3, i8 4>
  store <4 x i8> %flipped, ptr addrspace(1) %to
  ret void
}

define void @booleans(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %loaded = load <32 x i1>, ptr addrspace(1) %from
  store <32 x i1> %loaded, ptr addrspace(1) %to
  ret void
}

define i32 @one_lane_of_a_load(ptr addrspace(1) %from, i32 %index) {
  %loaded = load <8 x i32>, ptr addrspace(1) %from
  %lane = extractelement <8 x i32> %loaded, i32 %index
  ret i32 %lane
}

; The store may change the lane, so it is picked from the registers.
define i32 @one_lane_after_a_store(ptr addrspace(1) %from, i32 %index) {
  %loaded = load <4 x i32>, ptr addrspace(1) %from
  store i32 0, ptr addrspace(1) %from
  %lane = extractelement <4 x i32> %loaded, i32 %index
  ret i32 %lane
}

define float @least_or_nan(<4 x float> %lanes) {
  %least = call float @llvm.vector.reduce.fminimum.v4f32(<4 x float> %lanes)
  ret float %least
}
