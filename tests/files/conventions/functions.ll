; RUN: --mcpu gfx900
; Arguments in VGPRs, in SGPRs and on the stack, implicit inputs, and results.
target triple = "amdgcn-amd-amdhsa"

define i32 @last_register(<30 x i32> %skipped, i32 %last) {
  ret i32 %last
}

define i32 @first_stack_slot(<31 x i32> %skipped, i32 %first) {
  ret i32 %first
}

define i32 @in_sgpr(i32 inreg %value) {
  ret i32 %value
}

define i32 @implicit_inputs() {
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %item = call i32 @llvm.amdgcn.workitem.id.z()
  %sum = add i32 %group, %item
  ret i32 %sum
}

define signext i8 @extended(i8 %value) {
  ret i8 %value
}

define <33 x i32> @result_in_memory(i32 %value) {
  %all = insertelement <33 x i32> poison, i32 %value, i32 32
  ret <33 x i32> %all
}
