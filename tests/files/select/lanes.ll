; RUN: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"

; %square is uniform in the loop, and each lane keeps that of its own last iteration.
define amdgpu_ps float @uniform_leaves_divergent_loop(i32 %trips) {
entry:
  %limit = and i32 %trips, 7
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %limit
  br i1 %more, label %loop, label %done

done:
  %sum = add i32 %square, %i
  %result = bitcast i32 %sum to float
  ret float %result
}

; The two ballots have one operand and different lanes.
define amdgpu_cs void @mask_holds_where_it_was_made(ptr addrspace(1) %out, i32 %x) {
entry:
  %odd = trunc i32 %x to i1
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  store volatile i64 %all, ptr addrspace(1) %out
  %small = icmp ult i32 %x, 20
  br i1 %small, label %some, label %done

some:
  %few = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  store volatile i64 %few, ptr addrspace(1) %out
  br label %done

done:
  ret void
}
