; RUN: --mcpu gfx900
; RUN: --mcpu tonga
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @product_of_24_bits(i32 %a, i32 %b, i32 %c) {
  %x = and i32 %a, 16777215
  %y = and i32 %b, 16777215
  %product = mul i32 %x, %y
  %sum = add i32 %product, %c
  %result = bitcast i32 %sum to float
  ret float %result
}

define amdgpu_ps float @product_of_25_bits(i32 %a, i32 %b) {
  %x = and i32 %a, 33554431
  %y = and i32 %b, 33554431
  %product = mul i32 %x, %y
  %result = bitcast i32 %product to float
  ret float %result
}

define amdgpu_ps <2 x float> @signed_wide_mad(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %sum = add i64 %product, %c
  %result = bitcast i64 %sum to <2 x float>
  ret <2 x float> %result
}

define amdgpu_ps i64 @scalar_carry(i64 inreg %a, i64 inreg %b) {
  %sum = add i64 %a, %b
  ret i64 %sum
}

define amdgpu_ps float @three_bytes(i32 %a, i32 %b) {
  %first = lshr i32 %a, 24
  %middle = and i32 %b, 65280
  %last = shl i32 %a, 24
  %two = or i32 %first, %middle
  %three = or i32 %two, %last
  %result = bitcast i32 %three to float
  ret float %result
}

define amdgpu_ps i32 @scalar_conditions(i32 inreg %a, i32 inreg %b, i32 inreg %n) {
  %first = icmp slt i32 %a, 3
  %second = icmp ult i32 %b, %n
  %both = and i1 %first, %second
  %result = select i1 %both, i32 %a, i32 %b
  ret i32 %result
}
