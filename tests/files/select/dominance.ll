; RUN: --mcpu gfx900
; RUN: --mcpu gfx900 -O3
target triple = "amdgcn-amd-amdpal"

; The low half of the pair is %x + 1, which is also needed before %late is loaded.
define amdgpu_cs void @half_of_a_later_pair(ptr addrspace(1) %out, ptr addrspace(1) %in, i16 %x, i32 %lane) {
entry:
  %low = add i16 %x, 1
  store volatile i16 %low, ptr addrspace(1) %out
  %some = icmp ult i32 %lane, 7
  br i1 %some, label %then, label %done

then:
  %late = load volatile i16, ptr addrspace(1) %in
  %one = insertelement <2 x i16> poison, i16 %x, i32 0
  %two = insertelement <2 x i16> %one, i16 %late, i32 1
  %pair = add <2 x i16> %two, <i16 1, i16 1>
  store volatile <2 x i16> %pair, ptr addrspace(1) %out
  br label %done

done:
  ret void
}

; %again is %difference, but by way of a value that only one branch has.
define amdgpu_cs void @cancelled_term(ptr addrspace(1) %out, i32 %x, i32 %y, i32 inreg %mode) {
entry:
  %difference = sub i32 %x, %y
  %first = icmp eq i32 %mode, 0
  br i1 %first, label %with, label %without

with:
  %p = load volatile i32, ptr addrspace(1) %out
  %more = add i32 %difference, %p
  %again = sub i32 %more, %p
  store volatile i32 %again, ptr addrspace(1) %out
  br label %without

without:
  store volatile i32 %difference, ptr addrspace(1) %out
  ret void
}
