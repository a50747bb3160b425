//! `eggcn verify` accepts each result that the IR permits, and no other.
//!
//! Each case compiles one function, and verifies that code against another.

use crate::support::Folder;

const FLOATS: &str = "define float @f(float %a, float %b, float %c)";
const INTEGERS: &str = "define i32 @f(i32 %a, i32 %b)";
const POINTERS: &str = "define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %a)";
const PIXEL: &str =
    "define amdgpu_ps float @f(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u)";

/// The line that verify prints for the code of `compiled` as an implementation of `wanted`.
fn verdict(head: &str, wanted: &str, compiled: &str) -> String {
    let module = |body| format!("target triple = \"amdgcn-amd-amdpal\"\n{head} {{\n{body}\n}}\n");
    let folder =
        Folder::with(&[("wanted.ll", &module(wanted)), ("compiled.ll", &module(compiled))]);
    folder.run("eggcn compile compiled.ll --mcpu gfx900 --emit obj -o code.o").output();
    let run = folder.run("eggcn verify wanted.ll --mcpu gfx900 --no-proof --object code.o");
    assert_eq!(run.status, Some(run.stdout.starts_with("f: differs").into()), "{}", run.stderr);
    run.stdout
}

#[track_caller]
fn expect(start: &str, head: &str, wanted: &str, compiled: &str) {
    let line = verdict(head, wanted, compiled);
    assert!(line.starts_with(&format!("f: {start}")), "{line}{wanted}\n{compiled}");
}

/// The code is right for `loose` and wrong for `strict`.
#[track_caller]
fn only_permitted(head: &str, loose: &str, strict: &str, compiled: &str) {
    expect("tested", head, loose, compiled);
    expect("differs", head, strict, compiled);
}

#[test]
fn a_product_may_be_fused_only_where_the_ir_says_so() {
    let fused = "%r = call float @llvm.fma.f32(float %a, float %b, float %c) ret float %r";
    let apart = "%p = fmul float %a, %b %r = fadd float %p, %c ret float %r";
    let either = fused.replace("fma", "fmuladd");
    only_permitted(FLOATS, &either, apart, fused);
    only_permitted(FLOATS, &either, fused, apart);
    only_permitted(
        FLOATS,
        &apart
            .replace(" float %a", " contract float %a")
            .replace(" float %p", " contract float %p"),
        apart,
        fused,
    );
}

#[test]
fn a_quotient_may_be_as_inexact_as_its_metadata_says() {
    let estimate =
        "%i = call float @llvm.amdgcn.rcp.f32(float %b) %r = fmul float %a, %i ret float %r";
    only_permitted(
        FLOATS,
        "%r = fdiv afn float %a, %b ret float %r",
        "%r = fdiv float %a, %b ret float %r",
        estimate,
    );
    let rough = "%r = fdiv float %a, %b, !fpmath !{float 2.5} ret float %r";
    let off = |ulps| {
        format!(
            "%q = fdiv float %a, %b %i = bitcast float %q to i32 %j = xor i32 %i, {ulps} %k = bitcast i32 %j to float
             %n = call i1 @llvm.is.fpclass.f32(float %q, i32 264) %r = select i1 %n, float %k, float %q ret float %r"
        )
    };
    expect("tested", FLOATS, rough, &off(1));
    expect("differs", FLOATS, rough, &off(8));
}

#[test]
fn the_sign_of_a_zero_counts_without_nsz() {
    let sum = |flags| format!("%r = fadd {flags} float %a, 0.0 ret float %r");
    only_permitted(FLOATS, &sum("nsz"), &sum(""), "ret float %a");
}

#[test]
fn reassoc_permits_another_order_but_no_other_sum() {
    let sum = |flags| {
        format!("%s = fadd {flags} float %a, %b %r = fadd {flags} float %s, %c ret float %r")
    };
    let reordered = "%s = fadd float %b, %c %r = fadd float %s, %a ret float %r";
    only_permitted(FLOATS, &sum("reassoc nsz"), &sum(""), reordered);
    expect("differs", FLOATS, &sum("reassoc nsz"), &reordered.replace("%b", "%a"));
}

#[test]
fn poison_permits_anything_and_undef_only_its_own_bits() {
    let grows = |flags| {
        format!(
            "%s = add {flags} i32 %a, 1 %c = icmp sgt i32 %s, %a %r = zext i1 %c to i32 ret i32 %r"
        )
    };
    only_permitted(INTEGERS, &grows("nsw"), &grows(""), "ret i32 1");
    let masked = |mask| format!("%r = and i32 undef, {mask} ret i32 %r");
    only_permitted(INTEGERS, &masked(12), &masked(3), "ret i32 4");
}

#[test]
fn stores_must_keep_their_order_and_volatile_ones_their_number() {
    let [first, second] = ["store i32 1, ptr addrspace(1) %p", "store i32 2, ptr addrspace(1) %q"];
    expect(
        "differs: the dword",
        POINTERS,
        &format!("{first} {second} ret void"),
        &format!("{second} {first} ret void"),
    );
    let twice = format!("{first} {first} ret void");
    only_permitted(
        POINTERS,
        &twice,
        &twice.replace("store", "store volatile"),
        &format!("{first} ret void"),
    );
}

#[test]
fn a_sample_shows_what_helper_lanes_computed() {
    let sample = "%r = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0) ret float %r";
    let everywhere = format!("%x = fmul float %u, %u {sample}");
    let only_live = format!(
        "%y = fmul float %u, %u %l = call i1 @llvm.amdgcn.ps.live() %x = select i1 %l, float %y, float %u {sample}"
    );
    expect("tested", PIXEL, &everywhere, &everywhere);
    expect("differs", PIXEL, &everywhere, &only_live);
}

#[test]
fn a_helper_lane_may_load_what_it_stored() {
    let head = PIXEL.replace("float %u", "float %u, ptr addrspace(1) inreg %base");
    let body = |value| {
        format!(
            "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
             %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
             %p = getelementptr float, ptr addrspace(1) %base, i32 %lane
             store float %u, ptr addrspace(1) %p
             %again = load float, ptr addrspace(1) %p
             %r = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float {value}, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
             ret float %r"
        )
    };
    expect("tested", &head, &body("%again"), &body("%u"));
}

#[test]
fn an_undefined_value_may_win_a_race() {
    let body = |other| {
        format!(
            "%first = call ptr addrspace(1) @llvm.amdgcn.readfirstlane.p1(ptr addrspace(1) %p)
             %odd = trunc i32 %a to i1
             %value = select i1 %odd, i32 0, i32 {other}
             store i32 %value, ptr addrspace(1) %first
             ret void"
        )
    };
    expect("tested", POINTERS, &body("undef"), &body("7"));
}

#[test]
fn a_killed_pixel_must_not_be_exported() {
    let export = "call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %u, float undef, float undef, float undef, i1 1, i1 1) ret float %u";
    let killing =
        format!("%k = fcmp ogt float %u, 1.0 call void @llvm.amdgcn.kill(i1 %k) {export}");
    expect("tested", PIXEL, &killing, &killing);
    expect("differs", PIXEL, &killing, export);
}

#[test]
fn a_branch_that_needs_one_value_in_memory_is_reached() {
    let guarded = |value| {
        format!(
            "%key = load i32, ptr addrspace(1) %p %hash = mul i32 %a, 2654435761 %secret = xor i32 %hash, 305419896
             %hit = icmp eq i32 %key, %secret br i1 %hit, label %found, label %done
             found: store i32 {value}, ptr addrspace(1) %q br label %done
             done: ret void"
        )
    };
    expect("differs", POINTERS, &guarded(1), &guarded(2));
}

/// A fault that only shows behind `guard`, which ends in a branch to `%found` or `%done`.
#[track_caller]
fn is_found_behind(guard: &str) {
    let guarded = |value| {
        format!(
            "{guard} found: store i32 {value}, ptr addrspace(1) %q br label %done done: ret void"
        )
    };
    expect("tested", POINTERS, &guarded(1), &guarded(1));
    expect("differs", POINTERS, &guarded(1), &guarded(2));
}

#[test]
fn a_chain_of_bit_tests_is_passed() {
    let test = |step: u32| {
        let next = if step < 39 { format!("test{}", step + 1) } else { "found".to_owned() };
        format!(
            "test{step}: %at{step} = getelementptr i32, ptr addrspace(1) %p, i32 {step}
             %word{step} = load i32, ptr addrspace(1) %at{step}
             %bits{step} = and i32 %word{step}, {mask}
             %set{step} = icmp eq i32 %bits{step}, {wanted}
             br i1 %set{step}, label %{next}, label %done\n",
            mask = 0xff00 << (step % 8),
            wanted = 0x5a00 << (step % 8),
        )
    };
    is_found_behind(&(0..40).map(test).collect::<String>());
}

#[test]
fn an_argument_is_solved_for_through_arithmetic() {
    is_found_behind(
        "%sum = add i32 %a, 123456789 %turned = call i32 @llvm.fshl.i32(i32 %sum, i32 %sum, i32 11)
         %mixed = xor i32 %turned, 987654321 %hit = icmp eq i32 %mixed, 192837465
         br i1 %hit, label %found, label %done",
    );
}

#[test]
fn a_narrow_range_of_floats_is_entered() {
    is_found_behind(
        "%x = load float, ptr addrspace(1) %p %y = fmul float %x, 3.0 %z = fsub float %y, 1000.0
         %size = call float @llvm.fabs.f32(float %z) %hit = fcmp olt float %size, 0.125
         br i1 %hit, label %found, label %done",
    );
}

/// The early test undoes the last round, and so reads each word of the digest more than once.
#[test]
fn an_early_test_that_cannot_be_solved_is_passed_by_solving_the_full_one() {
    is_found_behind(
        "%digest = load <2 x i32>, ptr addrspace(1) %p, align 4
         %low = extractelement <2 x i32> %digest, i32 0 %high = extractelement <2 x i32> %digest, i32 1
         %both = xor i32 %low, %high %undone = mul i32 %both, 244002641
         %square = mul i32 %a, %a %odd = or i32 %square, 1515870811 %state = mul i32 %odd, 1103515245
         %early = icmp eq i32 %undone, %state br i1 %early, label %rest, label %done
         rest: %first = mul i32 %undone, 69069 %round = mul i32 %undone, -1640531535
         %second = xor i32 %round, %first
         %same0 = icmp eq i32 %first, %low %same1 = icmp eq i32 %second, %high
         %hit = and i1 %same0, %same1 br i1 %hit, label %found, label %done",
    );
}

#[test]
fn an_arm_of_a_select_that_needs_one_value_shows() {
    let choice = |operation| {
        format!(
            "%key = xor i32 %a, 1234567 %hit = icmp eq i32 %key, 7654321 %rare = {operation} i32 %b, 5
             %r = select i1 %hit, i32 %rare, i32 %b ret i32 %r"
        )
    };
    expect("differs", INTEGERS, &choice("add"), &choice("sub"));
}

#[test]
fn a_division_gets_a_negative_operand_that_few_inputs_give() {
    let quotient = |operation| {
        format!(
            "%far = sub i32 %a, 123456789 %near = call i32 @llvm.umin.i32(i32 %far, i32 1000)
             %n = sub i32 %near, 500 %d = or i32 %b, 1 %small = and i32 %d, 15
             %r = {operation} i32 %n, %small ret i32 %r"
        )
    };
    expect("differs", INTEGERS, &quotient("sdiv"), &quotient("udiv"));
}

/// The caller's own chain is the first that the interpreter meets.
#[test]
fn a_callee_may_be_reordered_by_its_own_attribute() {
    let body = |first, second| {
        format!(
            "%own = fadd reassoc float %a, %b %r = call float @sum(float %a, float %b, float %c) ret float %r }}
             define internal float @sum(float %a, float %b, float %c) alwaysinline \"unsafe-fp-math\"=\"true\" {{
             %s = fadd float {first}, %b %r = fadd float %s, {second} ret float %r"
        )
    };
    expect("tested", FLOATS, &body("%a", "%c"), &body("%c", "%a"));
}

#[test]
fn a_flat_attribute_is_solved_for() {
    let choice = |rare| {
        format!(
            "%flat = call float @llvm.amdgcn.interp.mov(i32 2, i32 1, i32 0, i32 %primitive)
             %hit = fcmp oeq float %flat, 1234.5 %r = select i1 %hit, float %u, float 0.0
             %s = fmul float %r, {rare} ret float %s"
        )
    };
    let head = "define amdgpu_ps float @f(i32 inreg %primitive, float %u)";
    expect("differs", head, &choice("2.0"), &choice("4.0"));
}

#[test]
fn both_halves_of_a_result_in_a_scalar_register_are_those_of_one_lane() {
    let (head, body) = ("define amdgpu_cs <2 x i16> @f(<2 x i16> %a)", "ret <2 x i16> %a");
    expect("tested", head, body, body);
}

#[test]
fn a_long_loop_gets_the_steps_that_it_needs() {
    let sum = |operation| {
        format!(
            "entry: br label %loop
             loop: %i = phi i32 [0, %entry], [%next, %loop] %s = phi i32 [%a, %entry], [%t, %loop]
             %m = mul i32 %s, %b %t = {operation} i32 %m, %i %next = add i32 %i, 1
             %more = icmp ult i32 %next, 3000 br i1 %more, label %loop, label %done
             done: ret i32 %t"
        )
    };
    expect("differs", INTEGERS, &sum("add"), &sum("sub"));
}

#[test]
fn memory_that_was_not_clobbered_before_a_load_may_be_written_after_it() {
    let update = |operation| {
        format!(
            "%x = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !{{}}
             %y = {operation} i32 %x, 3 store i32 %y, ptr addrspace(1) %p ret void"
        )
    };
    expect("differs", POINTERS, &update("add"), &update("sub"));
}

#[test]
fn inputs_that_are_undefined_count_for_nothing() {
    expect(
        "unchecked: no input counts: the IR is undefined",
        INTEGERS,
        "%r = udiv i32 %a, 0 ret i32 %r",
        "ret i32 0",
    );
    expect("unchecked: the IR leaves every output", INTEGERS, "ret i32 poison", "ret i32 0");
}

#[test]
fn the_store_of_an_aggregate_leaves_its_padding_open() {
    let whole = "store { i8, i32, i16 } { i8 1, i32 2, i16 3 }, ptr addrspace(1) %p ret void";
    let filled = |first| {
        format!(
            "store <3 x i32> <i32 {first}, i32 2, i32 458755>, ptr addrspace(1) %p, align 4 ret void"
        )
    };
    expect("tested", POINTERS, whole, &filled(0x0707_0701));
    expect("differs", POINTERS, whole, &filled(0x0707_0702));
}

#[test]
fn a_plain_function_is_unchecked_though_no_input_reaches_its_lds_variable() {
    let head = format!("@shared = addrspace(3) global i32 poison\n{INTEGERS}");
    let body = "%rare = icmp ult i32 %a, %a br i1 %rare, label %use, label %end
        use: store i32 %b, ptr addrspace(3) @shared br label %end
        end: ret i32 %a";
    expect("unchecked: only a kernel places", &head, body, body);
}

#[test]
fn json_has_a_verdict_for_each_function() {
    let text = "define i32 @right(i32 %a) { ret i32 %a }\ndefine void @refused(ptr %p) { call void %p() ret void }";
    let run =
        Folder::with(&[("two.ll", text)]).run("eggcn verify two.ll --mcpu tonga --no-proof --json");
    run.fails_with(1, "two.ll:2:");
    let functions = &serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["functions"];
    assert_eq!(
        (&functions[0]["name"], &functions[0]["verdict"]),
        (&"right".into(), &"tested".into())
    );
    assert_eq!(functions[1]["verdict"], "unchecked");
    assert!(functions[1]["why"].as_str().unwrap().contains("indirect calls"));
}

#[test]
fn an_object_of_another_module_is_refused() {
    let folder = Folder::with(&[("f.ll", "define void @f() { ret void }")]);
    let other = "define void @g() { ret void }";
    folder.pipe(other, "eggcn compile - --mcpu tonga --emit obj -o g.o").output();
    folder.run("eggcn verify f.ll --mcpu tonga --object g.o").fails_with(1, "none of the IR's");
}

#[test]
fn a_function_without_results_must_return() {
    let ends = "call void @llvm.amdgcn.endpgm() unreachable";
    only_permitted(POINTERS, ends, "ret void", ends);
}

#[test]
fn a_store_shows_in_a_variable_that_the_ir_does_not_touch_and_far_into_one_that_it_does() {
    let head = format!("@g = addrspace(1) global [5000 x i32] zeroinitializer\n{POINTERS}");
    let store = |value| {
        let place = "getelementptr (i32, ptr addrspace(1) @g, i32 4000)";
        format!("store i32 {value}, ptr addrspace(1) {place} ret void")
    };
    only_permitted(&head, &store(1), "ret void", &store(1));
    expect("differs", &head, &store(2), &store(1));
}

/// The function's code passes, and differs once its assembly has `wrong` in place of `right`.
#[track_caller]
fn damage_is_found(triple: &str, function: &str, [right, wrong]: [&str; 2]) {
    let folder = Folder::with(&[("f.ll", &format!("target triple = \"{triple}\"\n{function}"))]);
    let assembly = folder.run("eggcn compile f.ll --mcpu gfx900").output();
    for (code, verdict) in [(right, "f: tested"), (wrong, "f: differs")] {
        let assemble = format!("llvm-mc-22 -triple={triple} -mcpu=gfx900 -filetype=obj -o f.o");
        folder.pipe(&assembly.replace(right, code), &assemble).output();
        let line = folder.run("eggcn verify f.ll --mcpu gfx900 --no-proof --object f.o").stdout;
        assert!(line.starts_with(verdict), "{line}{assembly}");
    }
}

#[test]
fn a_trap_must_happen() {
    let function = format!("{POINTERS} {{ call void @llvm.trap() ret void }}");
    damage_is_found("amdgcn-amd-amdhsa", &function, ["s_trap 2", "s_nop 0"]);
}

#[test]
fn a_wave_of_dead_pixels_must_say_that_it_is_done() {
    let function = "define amdgpu_ps void @f(ptr addrspace(1) %p, float %u) {
        %keep = fcmp ogt float %u, 1.0
        call void @llvm.amdgcn.kill(i1 %keep)
        store i32 1, ptr addrspace(1) %p
        call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %u, float %u, float %u, float %u, i1 1, i1 1)
        ret void }";
    damage_is_found("amdgcn-amd-amdpal", function, ["exp null", "; exp null"]);
}

#[test]
fn a_scalar_load_may_see_an_earlier_store() {
    let function = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {
        %old = load i32, ptr addrspace(1) %p
        %new = add i32 %old, 1
        store i32 %new, ptr addrspace(1) %p
        ret void }";
    let early_store = "v_mov_b32 v0, 0\nglobal_store_dword v0, v0, s[0:1]\ns_load_dword s";
    damage_is_found("amdgcn-amd-amdhsa", function, ["s_load_dword s", early_store]);
}

#[test]
fn a_variable_without_a_symbol_may_be_written() {
    let text = "target triple = \"amdgcn-amd-amdhsa\" @g = private addrspace(1) global i32 0
        define i32 @f(i32 %a) { store i32 1, ptr addrspace(1) @g ret i32 %a }";
    let folder = Folder::with(&[("f.ll", text)]);
    folder.run("llc-22 -O0 -mcpu=gfx900 -filetype=obj f.ll").output();
    let line = folder.run("eggcn verify f.ll --mcpu gfx900 --no-proof --object f.o").output();
    assert!(line.starts_with("f: tested"), "{line}");
}

#[test]
fn only_the_lanes_of_a_block_must_make_a_volatile_load_that_whole_wave_mode_reads() {
    let body = "%c = icmp ugt i32 %a, 5 br i1 %c, label %some, label %done
        some: %v = load volatile i32, ptr addrspace(1) %p
        %w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %v) br label %done
        done: %r = phi i32 [%w, %some], [0, %0] ret i32 %r";
    expect("tested", "define i32 @f(ptr addrspace(1) inreg %p, i32 %a)", body, body);
}
