; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @small_diamond(float %x, float %y) {
  %less = fcmp olt float %x, %y
  br i1 %less, label %add, label %multiply
add:
  %sum = fadd float %x, %y
  br label %join
multiply:
  %product = fmul float %x, %y
  br label %join
join:
  %result = phi float [ %sum, %add ], [ %product, %multiply ]
  ret float %result
}

; Four transcendentals are worth a branch.
define amdgpu_ps float @dear_side(float %x, i32 inreg %wanted) {
entry:
  %skip = icmp eq i32 %wanted, 0
  br i1 %skip, label %join, label %work
work:
  %a = call float @llvm.amdgcn.rcp.f32(float %x)
  %b = call float @llvm.amdgcn.sin.f32(float %a)
  %c = call float @llvm.amdgcn.rsq.f32(float %b)
  %d = call float @llvm.amdgcn.cos.f32(float %c)
  br label %join
join:
  %result = phi float [ %x, %entry ], [ %d, %work ]
  ret float %result
}

define amdgpu_ps float @kill_under_a_branch(float %alpha) {
  %clear = fcmp olt float %alpha, 0.5
  br i1 %clear, label %discard, label %join
discard:
  call void @llvm.amdgcn.kill(i1 false)
  br label %join
join:
  ret float %alpha
}

; Neither the variables nor the call leave a trace, and the loop tests at its bottom.
define amdgpu_ps float @unoptimised(float %x, i32 inreg %count) {
  %i = alloca i32, addrspace(5)
  %value = alloca float, addrspace(5)
  store i32 0, ptr addrspace(5) %i
  store float %x, ptr addrspace(5) %value
  br label %test
test:
  %n = load i32, ptr addrspace(5) %i
  %more = icmp slt i32 %n, %count
  br i1 %more, label %body, label %done
body:
  %old = load float, ptr addrspace(5) %value
  %new = call float @square(float %old)
  store float %new, ptr addrspace(5) %value
  %next = add nsw i32 %n, 1
  store i32 %next, ptr addrspace(5) %i
  br label %test
done:
  %result = load float, ptr addrspace(5) %value
  ret float %result
}

define internal float @square(float %x) {
  %result = fmul float %x, %x
  ret float %result
}

define amdgpu_ps float @least_byte(i32 %x, i32 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i32 %y to i8
  %less = icmp slt i8 %a, %b
  %least = select i1 %less, i8 %a, i8 %b
  %result = sitofp i8 %least to float
  ret float %result
}
