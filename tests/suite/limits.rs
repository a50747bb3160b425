//! Very large and very deep input: it compiles rightly on a small stack, or is refused by a limit.

use eggcn::{Compiler, Effort, Os, Processor, Target, Verdict};

use crate::support::Folder;

/// Half of what Rust gives a thread.
const STACK_BYTES: usize = 1 << 20;

fn store(value: impl std::fmt::Display) -> String {
    format!("store volatile i32 {value}, ptr addrspace(1) %p\n")
}

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// The body follows the block `entry`, and has a divergent `%x` below 512 and a uniform `%n`.
fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {{
entry:
%id = call i32 @llvm.amdgcn.workitem.id.x()
%p = getelementptr i32, ptr addrspace(1) %out, i32 %id
%hash = mul i32 %id, 37
%sum = add i32 %hash, %n
%x = and i32 %sum, 511
{body}ret void
}}
attributes #0 = {{ \"amdgpu-flat-work-group-size\"=\"1,64\" }}\n"
    )
}

/// A loop that lanes leave for `count` different blocks, in different iterations.
fn exits(count: usize) -> String {
    let tests = repeat(count, |i| {
        format!(
            "%c{i} = icmp eq i32 %i, {}\nbr i1 %c{i}, label %exit{i}, label %next{i}
exit{i}:\n{}br label %end\nnext{i}:\n{}",
            4 * i + 512,
            store(i),
            store("%i")
        )
    });
    let phi = format!("%i = phi i32 [%x, %entry], [%j, %next{}]", count - 1);
    let latch = format!("%j = add i32 %i, 171\n%more = icmp ult i32 %j, {}", 4 * count);
    let end = format!("br i1 %more, label %top, label %end\nend:\n{}", store("%i"));
    kernel(&format!("br label %top\ntop:\n{phi}\n{tests}{latch}\n{end}"))
}

/// Cases that fall through, which `choice` enters anywhere. Odd lanes may go round `again`.
fn falling(count: usize, choice: &str, again: bool) -> String {
    let case = |i: usize| {
        format!(
            "case{i}:\n%a{i} = load i32, ptr %sum.home\n%b{i} = add i32 %a{i}, {}
store i32 %b{i}, ptr %sum.home\n{}br label %case{}\n",
            2 * i,
            store(format!("%b{i}")),
            i + 1
        )
    };
    let end = format!(
        "case{count}:\n%total = load i32, ptr %sum.home\n%even = and i32 %total, -2
store i32 %even, ptr %sum.home\n%odd = icmp ne i32 %total, %even\n%again = and i1 %odd, {again}
br i1 %again, label %case0, label %end\nend:\n"
    );
    let start = "%sum.home = alloca i32\nstore i32 %id, ptr %sum.home";
    kernel(&format!("{start}\n{choice}{}{end}", repeat(count, case)))
}

/// A loop with two exits, in whose every block some lanes leap `distance` blocks ahead. So one join
/// begins to be waited for as another ends, and a lane that comes back early adds too much.
fn leaps_in_a_loop(count: usize, distance: usize) -> String {
    let add = |value: usize| format!("atomicrmw add ptr addrspace(1) %p, i32 {value} monotonic\n");
    let leap = |i: usize| {
        let (far, near) = (count.min(i + distance), i + 1);
        let test = format!("%c{i} = icmp eq i32 %key, {}", i % 64);
        format!("{}{test}\nbr i1 %c{i}, label %b{far}, label %b{near}\nb{near}:\n", add(near))
    };
    let (leaps, [again, early, late]) = (repeat(count, leap), [1000, 2000, 3000].map(add));
    kernel(&format!(
        "br label %top\ntop:\n%i = phi i32 [%x, %entry], [%j, %latch]\n%key = and i32 %i, 63
{leaps}%j = add i32 %i, 171\n%leaves = icmp ugt i32 %j, 640
br i1 %leaves, label %early, label %latch
latch:\n{again}%more = icmp ult i32 %j, 560\nbr i1 %more, label %top, label %late
early:\n{early}br label %end\nlate:\n{late}br label %end\nend:\n"
    ))
}

fn switch(count: usize) -> String {
    let cases = repeat(count, |i| format!("i32 {i}, label %case{i} "));
    format!("switch i32 %x, label %case{count} [{cases}]\n")
}

fn chain_of_tests(count: usize) -> String {
    let test = |i| {
        let compare = format!("%c{i} = icmp eq i32 %x, {i}");
        format!("{compare}\nbr i1 %c{i}, label %case{i}, label %test{i}\ntest{i}:\n{}", store(i))
    };
    format!("{}br label %case{count}\n", repeat(count, test))
}

/// Each block may go up or down. With two ways in, no loop among them has a single entry.
fn ladder(count: usize, start: &str) -> String {
    let rung = |i: usize| {
        format!(
            "b{i}:\n%c{i} = load volatile i1, ptr addrspace(1) %p
br i1 %c{i}, label %b{}, label %b{}\n",
            i.saturating_sub(1),
            i + 1
        )
    };
    kernel(&format!("{start}\n{}b{count}:\n", repeat(count, rung)))
}

/// `@f0` squares, and each further function calls the one before it so many `times`.
fn calls(depth: usize, times: usize) -> String {
    let function = |i: usize| {
        let calls = repeat(times, |k| format!("%v{} = call i32 @f{i}(i32 %v{k})\n", k + 1));
        format!("define i32 @f{}(i32 %v0) {{\n{calls}ret i32 %v{times}\n}}\n", i + 1)
    };
    "define i32 @f0(i32 %x) {\n%y = mul i32 %x, %x\nret i32 %y\n}\n".to_owned()
        + &repeat(depth, function)
}

fn on_small_stack<T: Send>(work: impl FnOnce(Compiler) -> T + Send) -> T {
    let run = || work(Compiler::new(Target::new(Processor::Gfx900, Os::Hsa)));
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

#[track_caller]
fn assert_verifies(text: &str) {
    let effort = Effort { enough_inputs: 4, ..Effort::default() };
    let verdict = on_small_stack(|it| it.verify(&eggcn::parse(text).unwrap(), "k", effort));
    assert!(matches!(verdict, Verdict::Tested(_)), "{verdict:?}");
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let refusal = on_small_stack(|it| it.compile(&eggcn::parse(text).unwrap()).err()).expect(cause);
    assert!(refusal.message.contains(cause), "{refusal}");
}

#[test]
fn a_loop_with_many_divergent_exits_verifies() {
    assert_verifies(&exits(300));
}

#[test]
fn many_cases_that_fall_through_verify() {
    assert_verifies(&falling(400, &switch(400), false));
    assert_verifies(&falling(200, &chain_of_tests(200), false));
}

#[test]
fn joins_that_share_a_number_keep_their_lanes_apart() {
    assert_verifies(&leaps_in_a_loop(130, 56));
}

#[test]
fn a_loop_with_many_entries_verifies() {
    assert_verifies(&falling(150, &switch(150), true));
}

/// Each lane's remainder is a loop, and all the other lanes are live across it.
#[test]
fn thousands_of_values_live_across_thousands_of_blocks_compile() {
    assert_verifies(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) \"amdgpu-flat-work-group-size\"=\"1,1\" {
%a = load <1024 x double>, ptr addrspace(1) %p, align 8
%b = frem <1024 x double> %a, splat (double 3.0)
store <1024 x double> %b, ptr addrspace(1) %p, align 8\nret void\n}",
    );
}

/// Each variable is set at the start, may change in one `arm`, and is read at the end.
fn variables_across(count: usize, arm: &str) -> String {
    let start =
        |i| format!("%a{i} = alloca i32\n%v{i} = mul i32 %x, {i}\nstore i32 %v{i}, ptr %a{i}\n");
    let branch = |i: usize| {
        format!(
            "%c{i} = icmp eq i32 %x, {i}\nbr i1 %c{i}, label %t{i}, label %j{i}\nt{i}:
%w{i} = load volatile i32, ptr addrspace(1) %p\nstore i32 %w{i}, ptr %a{i}\n{}\nj{i}:\n",
            arm.replace("{i}", &i.to_string())
        )
    };
    let add = |i| {
        let load = format!("%r{i} = load i32, ptr %a{i}");
        format!("{load}\natomicrmw add ptr addrspace(1) %p, i32 %r{i} monotonic\n")
    };
    let (starts, branches, adds) =
        (repeat(count, start), repeat(count, branch), repeat(count, add));
    kernel(&format!(
        "{starts}br label %top\ntop:\n%i = phi i32 [0, %entry], [%next, %latch]\n{branches}{adds}br label %latch
latch:\n%next = add i32 %i, 200\n%more = icmp ult i32 %next, %x\nbr i1 %more, label %top, label %end\nend:\n"
    ))
}

/// Exact liveness of these would take more than its budget.
#[test]
fn many_variables_live_across_many_divergent_branches_verify() {
    assert_verifies(&variables_across(400, "br label %j{i}"));
    assert_verifies(&variables_across(
        400,
        "%d{i} = icmp eq i32 %i, 200\nbr i1 %d{i}, label %end, label %j{i}",
    ));
}

#[test]
fn a_wide_switch_into_one_phi_verifies() {
    const COUNT: usize = 400;
    let cases = repeat(COUNT, |i| {
        let effect = if i % 20 == 0 { store(i) } else { String::new() };
        format!("case{i}:\n{effect}br label %case{COUNT}\n")
    });
    let inputs = repeat(COUNT, |i| format!(", [{}, %case{i}]", i * i));
    let end = format!("case{COUNT}:\n%r = phi i32 [%x, %entry]{inputs}\n{}", store("%r"));
    assert_verifies(&kernel(&(switch(COUNT) + &cases + &end)));
}

#[test]
fn long_chains_need_no_deep_stack() {
    const LENGTH: usize = 4000;
    let links = [
        "%v{next} = xor i32 %v{i}, %w{i}\n%w{next} = add i32 %v{next}, %v{i}\n",
        "%c{i} = icmp eq i32 %w0, {i}\n%v{next} = select i1 %c{i}, i32 {next}, i32 %v{i}\n",
        "br label %b{i}\nb{i}:\n%v{next} = freeze i32 %v{i}\n",
        "store i32 %v{i}, ptr %a\nbr label %b{i}\nb{i}:\n%v{next} = load i32, ptr %a\n",
    ];
    for link in links {
        let link =
            |i: usize| link.replace("{i}", &i.to_string()).replace("{next}", &(i + 1).to_string());
        let (chain, last) = (repeat(LENGTH, link), store(format!("%v{LENGTH}")));
        assert_verifies(&kernel(&format!(
            "%a = alloca i32\n%v0 = add i32 %x, 1\n%w0 = or i32 %x, 4\n{chain}{last}"
        )));
    }
}

#[test]
fn calls_nest_up_to_their_limit() {
    let caller = |depth| kernel(&format!("%y = call i32 @f{depth}(i32 %x)\n{}", store("%y")));
    let deepest = eggcn::parse(&(calls(127, 1) + &caller(127))).unwrap();
    let compilation = on_small_stack(|it| it.compile_some(&deepest, |name| name == "k"));
    assert_eq!(compilation.unwrap().refusals, []);
    assert_refused(&(calls(128, 1) + &caller(128)), "nested more than 128 deep");
}

#[test]
fn calls_that_double_are_refused_without_being_inlined() {
    assert_refused(&calls(100, 2), "limit of 1000000 instructions");
    let run = Folder::with(&[]).pipe(&calls(100, 2), "eggcn compile - --mcpu tonga");
    run.fails_with(1, "limit of 1000000 instructions");
}

#[test]
fn control_flow_past_the_limits_is_refused() {
    assert_refused(&exits(4400), "limit of 4096 blocks");
    assert_refused(&ladder(4200, "br label %b0"), "limit of 4096");
    let two_ways = "%c = icmp eq i32 %x, 0\nbr i1 %c, label %b0, label %b599";
    assert_refused(&ladder(600, two_ways), "several entries are nested more deeply");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("huge.ll")).unwrap().set_len(1 << 40).unwrap();
    folder.run("eggcn compile huge.ll --mcpu tonga").fails_with(1, "larger than the limit");
}

#[test]
fn too_much_lds_is_refused() {
    let text = "@l = addrspace(3) global [20000 x i32] poison\n".to_owned()
        + &kernel("store i32 %x, ptr addrspace(3) @l\n");
    assert_refused(&text, "more than 65536 bytes of LDS");
}

#[test]
fn wide_arithmetic_past_the_limit_is_refused() {
    let square = |i: usize| format!("%v{} = mul <128 x i1024> %v{i}, %v{i}\n", i + 1);
    let load = "%v0 = load <128 x i1024>, ptr addrspace(1) %p\n";
    assert_refused(&kernel(&format!("{load}{}", repeat(100, square))), "4000000 operations");
}

#[test]
fn a_very_long_line_is_not_quoted() {
    let text = format!("{}wrong", " ".repeat(5000));
    let message = eggcn::parse(&text).unwrap_err().render("a.ll", &text);
    assert!(message.starts_with("a.ll:1:5001: error") && message.len() < 200, "{message}");
}

#[test]
fn constants_that_distant_blocks_share_take_no_registers() {
    const COUNT: usize = 700;
    let step = |i: usize| {
        let (test, effect) = (format!("%c{i} = icmp ult i32 %sum, {i}"), store(1000 + i % COUNT));
        format!(
            "{test}\nbr i1 %c{i}, label %t{i}, label %j{i}\nt{i}:\n{effect}br label %j{i}\nj{i}:\n"
        )
    };
    let text = kernel(&repeat(2 * COUNT, step));
    assert_verifies(&text);
    let figures = on_small_stack(|it| {
        let compilation = it.compile(&eggcn::parse(&text).unwrap()).unwrap();
        compilation.figures(&it.model).next().unwrap().1
    });
    assert!(figures.vgprs <= 8, "{figures:?}");
}

#[test]
fn short_text_that_stands_for_gigabytes_is_refused() {
    let ty = "[100000000 x i8]";
    let variable = |i| format!("@g{i} = global {{i8, {ty}}} {{i8 1, {ty} zeroinitializer}}\n");
    assert_refused(&repeat(1000, variable), "bytes of initial values");
    let splat = |i| format!("@g{i} = global <4096 x i32> splat (i32 {i})\n");
    assert!(eggcn::parse(&repeat(4097, splat)).unwrap_err().message.contains("the splats have"));
}

#[test]
fn too_many_sections_are_refused() {
    let variable = |i| format!("@g{i} = global i8 1, section \"s{i}\"\n");
    assert_refused(&repeat(4097, variable), "4096 sections");
}

#[test]
fn families_that_expand_past_the_limits_are_refused() {
    let values = repeat(64, |i| format!("{i} "));
    let family = |i| format!("rule r{i} for A in {values} for B in {values}: (add.32 x 0) = x\n");
    let long = format!("rule r for A in \"{}\": {}", " ".repeat(9000), "$A".repeat(9000));
    for rules in [repeat(9, family), long] {
        let error = eggcn::RuleSet::default().add("a", &format!("version 1\n{rules}")).unwrap_err();
        assert!(error.message.contains("expand to more than"), "{error}");
    }
}
