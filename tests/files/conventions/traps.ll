; RUN: --mcpu tonga
; RUN: --mcpu gfx900
; GFX8's trap handler needs the queue, and a function on its own has no place for an LDS variable.
target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global i32 poison

define amdgpu_kernel void @conditional(ptr addrspace(1) %out, i1 %fails) {
entry:
  br i1 %fails, label %fail, label %done
fail:
  call void @llvm.trap()
  unreachable
done:
  store i32 1, ptr addrspace(1) %out
  ret void
}

define void @uses_lds(i32 %value) {
  store i32 %value, ptr addrspace(3) @shared
  ret void
}
