; RUN: --mcpu gfx900 --keep-going
target triple = "amdgcn-amd-amdhsa"

declare void @elsewhere()

define void @external() {
  call void @elsewhere()
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

define double @sine(double %x) {
  %result = call double @llvm.sin.f64(double %x)
  ret double %result
}
