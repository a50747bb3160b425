//! `eggcn analyze divergence`.

use crate::support::Folder;

/// Checks that exactly the lines that end in `; divergent` are marked.
#[track_caller]
fn check(function: &str) {
    let listing = Folder::with(&[]).pipe(function, "eggcn analyze divergence -").output();
    let marked: Vec<_> =
        listing.lines().filter_map(|line| line.strip_prefix("  DIVERGENT: ")).collect();
    let expected: Vec<_> =
        function.lines().filter_map(|line| line.trim().strip_suffix(" ; divergent")).collect();
    assert_eq!(marked, expected, "{listing}");
}

#[test]
fn a_phi_diverges_only_where_parted_lanes_meet() {
    check(
        "define amdgpu_cs void @f(i1 inreg %u,
           i1 %v ; divergent
         ) {
         entry:
           br i1 %v, label %outer, label %end ; divergent
         outer:
           br i1 %u, label %inner, label %join
         inner:
           br label %join
         join:
           %agreed = phi i32 [1, %outer], [2, %inner]
           br label %end
         end:
           %parted = phi i32 [0, %entry], [%agreed, %join] ; divergent
           %same = phi i32 [7, %entry], [7, %join]
           ret void
         }",
    );
}

#[test]
fn a_uniform_value_diverges_after_a_loop_that_lanes_leave_apart() {
    check(
        "define amdgpu_cs void @f(i32 inreg %u,
           i1 %v ; divergent
         ) {
         entry:
           br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %latch]
           %next = add i32 %i, 1
           br i1 %v, label %test, label %latch ; divergent
         test:
           %done = icmp eq i32 %i, %u
           br i1 %done, label %end, label %latch
         latch:
           br label %loop
         end:
           %last = add i32 %next, 1 ; divergent
           %invariant = add i32 %u, 1
           ret void
         }",
    );
}

#[test]
fn lanes_that_meet_within_an_iteration_leave_a_loop_together() {
    check(
        "define amdgpu_cs void @f(i32 inreg %u,
           i1 %v ; divergent
         ) {
         entry:
           br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %latch]
           br i1 %v, label %side, label %latch ; divergent
         side:
           br label %latch
         latch:
           %next = add i32 %i, 1
           %done = icmp eq i32 %next, %u
           br i1 %done, label %end, label %loop
         end:
           %last = add i32 %next, 1
           ret void
         }",
    );
}

#[test]
fn atomics_diverge_and_readfirstlane_does_not() {
    check(
        "define amdgpu_kernel void @f(ptr addrspace(1) %p, <8 x i32> %image) {
           %plain = load i32, ptr addrspace(1) %p
           %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; divergent
           %texel = call i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32 1, i32 0, <8 x i32> %image, i32 0, i32 0) ; divergent
           %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %old)
           ret void
         }",
    );
}
