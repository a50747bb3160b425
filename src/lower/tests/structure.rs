//! Calls, switches, private variables, and the control flow that is left of them.

use super::*;

/// Checks a module's last function, of two dwords, on small and large arguments.
fn check(text: &str, expected: impl Fn(u32, u32) -> u32) -> Function {
    let mut probe = Probe::of_module("gfx900", &["i32"; 2], text.into());
    for (a, b) in (0..40).cartesian_product([0, 1, 2, 3, 7, 100, u32::MAX]) {
        assert_eq!(
            probe.run(&[a.into(), b.into()]) as u32,
            expected(a, b),
            "{a}, {b}\n{}",
            probe.function
        );
    }
    probe.function
}

fn accesses_memory(function: &Function) -> bool {
    function.effects.iter().any(|effect| matches!(effect.kind, crate::flat::EffectKind::Access(_)))
}

fn branches(function: &Function) -> usize {
    function.blocks.iter().filter(|block| matches!(block.exit, Exit::Branch { .. })).count()
}

#[test]
fn unoptimised_code_loses_its_variables_and_its_loop_is_rotated() {
    let text = "define i32 @f(i32 %a, i32 %b) {
        %i = alloca i32, addrspace(5)
        %private = alloca [2 x i16], addrspace(5)
        %sum = addrspacecast ptr addrspace(5) %private to ptr
        store i32 0, ptr addrspace(5) %i
        store i32 %b, ptr %sum
        br label %test
    test:
        %n = load i32, ptr addrspace(5) %i
        %more = icmp slt i32 %n, %a
        br i1 %more, label %body, label %done
    body:
        %high = getelementptr i16, ptr %sum, i64 1
        %old = load i16, ptr %high
        %new = add i16 %old, 3
        store i16 %new, ptr %high
        %next = add nsw i32 %n, 1
        store i32 %next, ptr addrspace(5) %i
        br label %test
    done:
        %whole = load i32, ptr %sum
        %r = add i32 %whole, %n
        ret i32 %r
    }";
    let function = check(text, |a, b| b.wrapping_add(a * 0x3_0001));
    assert!(!accesses_memory(&function));
    let goes_back =
        |id: BlockId| matches!(function.blocks[id].exit, Exit::Jump(target) if target <= id);
    assert!(!function.block_ids().any(goes_back), "{function}");
}

#[test]
fn a_small_array_takes_variable_indices_in_registers() {
    let text = "define i32 @f(i32 %a, i32 %b) {
        %array = alloca [4 x i32], addrspace(5)
        call void @llvm.memset.p5.i32(ptr addrspace(5) %array, i8 1, i32 16, i1 false)
        %i = and i32 %a, 3
        %j = and i32 %b, 3
        %to = getelementptr [4 x i32], ptr addrspace(5) %array, i32 0, i32 %i
        %from = getelementptr i32, ptr addrspace(5) %array, i32 %j
        store i32 %a, ptr addrspace(5) %to
        %r = load i32, ptr addrspace(5) %from
        ret i32 %r
    }";
    assert!(!accesses_memory(&check(text, |a, b| if a & 3 == b & 3 { a } else { 0x0101_0101 })));
}

#[test]
fn a_wide_switch_finds_each_case() {
    let cases = (1..30).map(|case| format!("i32 {case}, label %c{}", case * case % 7)).join(" ");
    let blocks = (0..7).map(|number| format!("c{number}:\nret i32 {number}\n")).join("");
    let text = format!(
        "define i32 @f(i32 %a, i32 %b) {{\nswitch i32 %a, label %other [{cases}]\n{blocks}other:\nret i32 %b\n}}"
    );
    check(&text, |a, b| if (1..30).contains(&a) { a * a % 7 } else { b });
}

#[test]
fn inlined_returns_meet_and_small_branches_become_selects() {
    let text = "define i32 @either(i32 %x, i32 %y) {
        %small = icmp ult i32 %x, 9
        br i1 %small, label %second, label %no
    second:
        %odd = trunc i32 %y to i1
        br i1 %odd, label %yes, label %no
    yes:
        %sum = add i32 %x, 5
        ret i32 %sum
    no:
        ret i32 %y
    }
    define i32 @f(i32 %a, i32 %b) {
        %once = call i32 @either(i32 %a, i32 %b)
        %r = call i32 @either(i32 %once, i32 %a)
        ret i32 %r
    }";
    let either = |x: u32, y: u32| if x < 9 && y % 2 == 1 { x + 5 } else { y };
    assert_eq!(branches(&check(text, |a, b| either(either(a, b), a))), 0);
}

#[test]
fn two_branches_on_one_condition_become_one() {
    let text = "define i32 @f(i32 %a, i32 %b) {
    entry:
        %odd = trunc i32 %a to i1
        br i1 %odd, label %first, label %between
    first:
        %quotient = udiv i32 %b, %a
        br label %between
    between:
        %x = phi i32 [%quotient, %first], [%b, %entry]
        br i1 %odd, label %second, label %done
    second:
        %rest = urem i32 %x, %a
        br label %done
    done:
        %y = phi i32 [%rest, %second], [1, %between]
        %r = xor i32 %x, %y
        ret i32 %r
    }";
    assert_eq!(
        branches(&check(text, |a, b| if a % 2 == 1 { (b / a) ^ (b / a % a) } else { b ^ 1 })),
        1
    );
}

#[test]
fn calls_that_cannot_be_inlined_are_refused() {
    let refusal = |text| flatten("gfx900", text).unwrap_err().message;
    assert!(refusal("define void @f() {\ncall void @f()\nret void\n}").contains("recursive"));
    assert!(
        refusal("declare void @g()\ndefine void @f() {\ncall void @g()\nret void\n}")
            .contains("no body")
    );
}
