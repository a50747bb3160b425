; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdpal"

; The index is clamped, since one out of range must not touch another register.
define amdgpu_ps float @read(<12 x float> %all, i32 inreg %index) {
  %one = extractelement <12 x float> %all, i32 %index
  ret float %one
}

define amdgpu_ps <10 x float> @write_a_pair(<5 x double> %all, double %new, i32 inreg %index) {
  %written = insertelement <5 x double> %all, double %new, i32 %index
  %result = bitcast <5 x double> %written to <10 x float>
  ret <10 x float> %result
}

; GFX9's mode changes M0, which here holds a value that is read again.
define amdgpu_ps float @index_used_again(<8 x float> %all, i32 inreg %word) {
  %index = and i32 %word, 7
  %one = extractelement <8 x float> %all, i32 %index
  %bits = bitcast float %one to i32
  %sum = add i32 %bits, %index
  %result = bitcast i32 %sum to float
  ret float %result
}

define amdgpu_ps float @array_in_a_loop(<8 x float> %first, i32 inreg %count) {
entry:
  %array = alloca [8 x float], align 32, addrspace(5)
  store <8 x float> %first, ptr addrspace(5) %array
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %index = and i32 %turn, 7
  %cell = getelementptr float, ptr addrspace(5) %array, i32 %index
  %old = load float, ptr addrspace(5) %cell
  %new = fmul float %old, 3.0
  store float %new, ptr addrspace(5) %cell
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  %fifth = getelementptr float, ptr addrspace(5) %array, i32 5
  %result = load float, ptr addrspace(5) %fifth
  ret float %result
}

; The lanes leave the loop with different counts, so selects have to do.
define amdgpu_ps float @index_from_a_divergent_loop(<8 x float> %all, i32 %count) {
entry:
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  %index = and i32 %turn, 7
  %one = extractelement <8 x float> %all, i32 %index
  ret float %one
}
