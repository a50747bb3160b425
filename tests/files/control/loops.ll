; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; One comparison and one branch close the loop. The uniform counter leaves it in a VGPR.
define amdgpu_ps float @divergent_exit(i32 %x) {
entry:
  %limit = and i32 %x, 15
  br label %loop
loop:
  %state = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %state, 3
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %end
end:
  %r = uitofp i32 %next to float
  ret float %r
}

; A break needs no boolean of its own.
define amdgpu_cs void @two_breaks(<4 x i32> inreg %out, i32 %at, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %found = icmp eq i32 %i, %x
  br i1 %found, label %end, label %body
body:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %i, <4 x i32> %out, i32 %at, i32 0, i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %end
end:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 %at, i32 4, i32 0)
  ret void
}

; The test moves to the end of the loop.
define amdgpu_cs void @rotated(<4 x i32> inreg %out, i32 %at, i32 inreg %n) {
entry:
  %count = and i32 %n, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %i, <4 x i32> %out, i32 %at, i32 0, i32 -2147483648)
  %done = icmp eq i32 %i, %count
  br i1 %done, label %end, label %body
body:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %n, <4 x i32> %out, i32 %at, i32 4, i32 0)
  %next = add i32 %i, 1
  br label %loop
end:
  ret void
}

define amdgpu_cs void @irreducible(<4 x i32> inreg %out, i32 %at, i32 %x) {
entry:
  %c = icmp slt i32 %x, 0
  br i1 %c, label %left, label %right
left:
  %i = phi i32 [ 0, %entry ], [ %l, %right ]
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %i, <4 x i32> %out, i32 %at, i32 0, i32 0)
  %j = add i32 %i, 1
  br label %right
right:
  %k = phi i32 [ 1, %entry ], [ %j, %left ]
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %k, <4 x i32> %out, i32 %at, i32 4, i32 0)
  %l = add i32 %k, 2
  %more = icmp ult i32 %l, 9
  br i1 %more, label %left, label %end
end:
  ret void
}

; The exit with nothing but phis costs no mask; its halves make up a 64-bit phi.
define amdgpu_cs void @empty_exit(ptr addrspace(1) inreg %p, i32 %x) {
entry:
  %slot = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %key = add i32 %i, %slot
  %from = getelementptr i64, ptr addrspace(1) %p, i32 %key
  %v = load i64, ptr addrspace(1) %from
  %found = icmp slt i64 %v, 0
  br i1 %found, label %hit, label %latch
hit:
  %kept = phi i64 [ %v, %loop ]
  br label %end
latch:
  call void @llvm.amdgcn.s.sleep(i32 1)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  %r = phi i64 [ %kept, %hit ], [ 0, %latch ]
  %to = getelementptr i64, ptr addrspace(1) %from, i32 64
  store i64 %r, ptr addrspace(1) %to
  ret void
}

; The lock is released in the loop. After it, the lane that holds it would wait for the others.
define amdgpu_cs void @spin_lock(ptr addrspace(1) inreg %lock, ptr addrspace(1) inreg %sum, i32 %x) {
entry:
  br label %try
try:
  %old = atomicrmw xchg ptr addrspace(1) %lock, i32 1 monotonic
  %won = icmp eq i32 %old, 0
  br i1 %won, label %locked, label %next
locked:
  %added = atomicrmw add ptr addrspace(1) %sum, i32 %x monotonic
  %released = atomicrmw xchg ptr addrspace(1) %lock, i32 0 monotonic
  br label %next
next:
  br i1 %won, label %end, label %try
end:
  ret void
}
