; RUN: --mcpu gfx900
; RUN: --mcpu tonga
; Values are made in the registers where they are needed.
target triple = "amdgcn-amd-amdpal"

; The sum reads %a before the product takes its register.
define amdgpu_ps { float, float } @results(float %a, float %b) {
  %product = fmul float %a, %a
  %sum = fadd float %a, %b
  %first = insertvalue { float, float } poison, float %product, 0
  %both = insertvalue { float, float } %first, float %sum, 1
  ret { float, float } %both
}

define amdgpu_ps { float, float } @exchange(float %a, float %b) {
  %first = insertvalue { float, float } poison, float %b, 0
  %both = insertvalue { float, float } %first, float %a, 1
  ret { float, float } %both
}

; One move of the address, and not four of the result.
define amdgpu_ps <4 x float> @input_makes_way(<4 x i32> inreg %buffer, i32 %at) {
  %data = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float> %data, <4 x i32> %buffer, i32 %at, i32 64, i32 0)
  ret <4 x float> %data
}

; The last use of %x goes before the next %x is made.
define amdgpu_ps float @loop(float %start, i32 inreg %trips) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %x = phi float [ %start, %entry ], [ %x.next, %body ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %body ]
  %x.next = fmul float %x, 0.5
  %sum.next = fadd float %sum, %x
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, %trips
  br i1 %again, label %body, label %done
done:
  ret float %sum.next
}

; Both comparisons have a literal, and so need VCC. They take turns.
define amdgpu_ps float @turns_in_vcc(float %a, float %b) {
  %small = fcmp olt float %a, 100.0
  %large = fcmp ogt float %b, 200.0
  %x = select i1 %small, float %a, float 1.0
  %y = select i1 %large, float %b, float 2.0
  %sum = fadd float %x, %y
  ret float %sum
}

declare <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32>, i32, i32, i32)
declare void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float>, <4 x i32>, i32, i32, i32)
