//! Rules, cost models and extractors decide the code.

use eggcn::{Compiler, Effort, Os, Output, Processor, Target, Verdict};
use serde_json::Value;

use crate::support::Folder;

const TIMES_TEN: &str = "target triple = \"amdgcn-amd-amdpal\"
define amdgpu_ps i32 @f(i32 inreg %x) {
  %y = mul i32 %x, 10
  ret i32 %y
}
";
const MODEL: &str = include_str!("../../cost-models/gfx9.toml");
const TINT: &str = include_str!("../../examples/tint.ll");

fn stats(folder: &Folder, flags: &str) -> Value {
    let json = folder.run(&format!("eggcn compile a.ll --mcpu gfx900 -o a.s --stats json {flags}"));
    serde_json::from_str::<Value>(&json.output()).unwrap()["functions"][0].take()
}

#[test]
fn editing_a_cost_model_changes_the_code() {
    let dear = MODEL
        .replace("instructions = [", "instructions = [ { names = [\"s_mul_*\"], cycles = 40 },");
    let folder = Folder::with(&[("a.ll", TIMES_TEN), ("same.toml", MODEL), ("dear.toml", &dear)]);
    let compile = |model| {
        folder.run(&format!("eggcn compile a.ll --mcpu gfx900 --cost-model {model}")).output()
    };
    assert!(compile("same.toml").contains("s_mul"));
    let code = compile("dear.toml");
    assert!(!code.contains("s_mul") && code.contains("s_lshl"), "{code}");
}

#[test]
fn a_cost_model_is_read_however_it_was_saved() {
    let saved = format!(
        "\u{feff}# модель\r\n{}",
        MODEL.trim_end().replace('\n', "\r\n").replace("    ", "\t")
    );
    let folder = Folder::with(&[("a.ll", TINT), ("saved.toml", &saved)]);
    let code = folder.run("eggcn compile a.ll --mcpu gfx900 --cost-model saved.toml").output();
    assert_eq!(code, folder.run("eggcn compile a.ll --mcpu gfx900").output());
}

#[test]
fn a_faulty_cost_model_is_refused_with_its_line() {
    let faults = [
        ("version = 1", "version = 2", "model.toml:2:11"),
        ("v_swap_b32", "v_swop_b32", "did you mean `v_swap_b32`?"),
        ("export = 16", "export = -1", "model.toml:25:10"),
        ("loop_trips", "loop_trip", "unknown field `loop_trip`"),
    ];
    for (good, bad, message) in faults {
        let folder =
            Folder::with(&[("a.ll", TIMES_TEN), ("model.toml", &MODEL.replace(good, bad))]);
        folder
            .run("eggcn compile a.ll --mcpu gfx900 --cost-model model.toml")
            .fails_with(1, message);
    }
}

#[test]
fn an_address_gets_instructions_only_if_its_offset_is_not_folded() {
    let stores = (1..=100).map(|index| {
        format!(
            "%a{index} = getelementptr i64, ptr addrspace(1) %p, i32 {index}
             store i32 0, ptr addrspace(1) %a{index}\n"
        )
    });
    let source =
        format!("define void @f(ptr addrspace(1) %p) {{ {} ret void }}", String::from_iter(stores));
    let folder = Folder::with(&[("a.ll", &source)]);
    let unfolded = "--disable-rule fold_global";
    let [few, many] = ["", unfolded].map(|flags| stats(&folder, flags)["nodes"].as_u64().unwrap());
    assert!(few < 1200 && many > 2 * few, "{few} and {many} nodes");
    let verdict = folder.run(&format!("eggcn verify a.ll --mcpu gfx900 --no-proof {unfolded}"));
    assert!(verdict.output().contains("tested"));
}

#[test]
fn a_value_without_rules_is_refused_with_its_line() {
    let run = Folder::with(&[("a.ll", TIMES_TEN)])
        .run("eggcn compile a.ll --mcpu gfx900 --disable-rule *");
    run.fails_with(1, "no enabled rule gives instructions for mul.32 on gfx900");
    run.fails_with(1, "a.ll:3:");
}

#[test]
fn a_rule_that_never_ends_is_named() {
    let rules = "version 1\nrule grow: (mul.32 x C) = (mul (xor (xor (mul x 1) (shl x 1)) (shl x 1)) C)\n\
                 rule more: (mul.32 x C) = (add (mul x {C + 7}) (mul x -7))\n";
    let folder = Folder::with(&[("a.ll", TIMES_TEN), ("endless.rules", rules)]);
    let run = folder.run("eggcn compile a.ll --mcpu gfx900 --rules endless.rules");
    run.fails_with(1, "the rules do not come to an end");
}

#[test]
fn the_rule_that_explodes_is_named_though_others_fire_more() {
    let step = |i| format!("%m{i} = mul i32 %v{i}, %v{i}\n%v{} = add i32 %m{i}, %y\n", i + 1);
    let steps: String = (0..80).map(step).collect();
    let text = format!("define i32 @f(i32 %v0, i32 %y) {{\n{steps}ret i32 %v80\n}}");
    for rule in [
        "(add.32 x y) = (sub (add (add x x) (add y y)) (add x y))",
        "(mul.32 x y) = (sub (mul x (add y 1)) x)",
    ] {
        let rules = format!("version 1\nrule grow: {rule}\n");
        let folder = Folder::with(&[("a.ll", &text), ("grow.rules", &rules)]);
        let run = folder.run("eggcn compile a.ll --mcpu gfx900 --rules grow.rules");
        run.fails_with(1, "`grow` keeps firing");
    }
}

/// The library takes rules unchecked. These make a load's address equal to a use of its result.
#[test]
fn false_rules_give_wrong_code_but_no_panic() {
    let rules = "version 1\nrule swap for OLD NEW in
    (lshr smax) (xor shl) (mul smax) (and smin) (xor smax) (shl mul)
    (smax xor) (mul smin) (umin smax) (umin mul):\n    ($OLD.32 a b) = ($NEW a b)\n";
    let module = eggcn::parse(include_str!("../../fuzz/src/program.ll")).unwrap();
    let mut compiler = Compiler::new(Target::new(Processor::Gfx900, Os::Hsa));
    compiler.rules.add("false.rules", rules).unwrap();
    let verdict = compiler.verify(&module, "f", Effort::default());
    assert!(matches!(verdict, Verdict::Differs(_)), "{verdict:?}");
}

/// `%early` shares its class with `%late`, whose operands exist only in the branch.
#[test]
fn no_rule_matches_a_form_from_another_branch() {
    let text = "define i32 @f(i32 %x, i32 %y, i1 inreg %c, ptr addrspace(1) %from) {
  br i1 %c, label %then, label %end
then:
  %p = load volatile i32, ptr addrspace(1) %from
  %xp = add i32 %x, %p
  %yp = add i32 %y, %p
  %late = sub i32 %xp, %yp
  store volatile i32 %late, ptr addrspace(1) %from
  br label %end
end:
  %early = sub i32 %x, %y
  %result = shl i32 %early, 5
  ret i32 %result
}";
    let rules = "version 1
rule cancel: (sub.32 (add x p) (add y p)) = (sub x y)
simplify spread: (shl.32 (sub (add a p) b) 5) = (sub (shl (add a p) 5) (shl b 5))";
    let mut compiler = Compiler::new(Target::new(Processor::Gfx900, Os::Hsa));
    compiler.rules.add("true.rules", rules).unwrap();
    let compilation = compiler.compile(&eggcn::parse(text).unwrap()).unwrap();
    let assembly = String::from_utf8(compilation.write(Output::Assembly).unwrap()).unwrap();
    assert!(assembly.contains("v_sub_u32") && !assembly.contains("v_add"), "{assembly}");
}

#[test]
fn dearer_extractors_are_never_worse() {
    let folder = Folder::with(&[("a.ll", TINT)]);
    let cost = |name| stats(&folder, &format!("--extractor {name}"))["cost"].as_u64().unwrap();
    assert!(cost("greedy") >= cost("local") && cost("local") >= cost("exact"));
}

#[test]
fn the_highest_level_reports_its_bound() {
    let folder = Folder::with(&[("a.ll", TINT)]);
    let (normal, search) = (stats(&folder, "-O2"), stats(&folder, "-O3"));
    assert_eq!((&normal["optimal"], &normal["lower_bound"]), (&Value::Bool(false), &Value::Null));
    assert_eq!((&search["optimal"], &search["lower_bound"]), (&Value::Bool(true), &search["cost"]));
    assert!(search["cycles"].as_u64() <= normal["cycles"].as_u64());
    assert!(stats(&folder, "-O3 --budget 0")["cycles"].as_u64() <= normal["cycles"].as_u64());
}

#[test]
fn scalars_that_outnumber_the_lanes_of_the_vgprs_spill_to_scratch() {
    const COUNT: usize = 1500;
    let mut body = String::new();
    for index in 1..=COUNT {
        body += &format!("%v{index} = add i32 %v{}, %step{0}\n", index - 1);
        body += &format!("%step{index} = xor i32 %v{index}, {index}\n");
    }
    body += &format!("%sum{COUNT} = xor i32 %step{COUNT}, 1\n");
    for index in (0..COUNT).rev() {
        body += &format!("%turned{index} = mul i32 %sum{}, 1027\n", index + 1);
        body += &format!("%sum{index} = xor i32 %turned{index}, %v{index}\n");
    }
    for (convention, processor) in [("amdgpu_kernel", "gfx900"), ("", "tonga")] {
        let text = format!(
            "target triple = \"amdgcn-amd-amdhsa\"
define {convention} void @f(ptr addrspace(1) %out, i32 inreg %v0, i32 inreg %step0) \"amdgpu-num-vgpr\"=\"24\" {{
{body}store i32 %sum0, ptr addrspace(1) %out\nret void\n}}"
        );
        let folder = Folder::with(&[("a.ll", &text)]);
        let run = |command: &str| {
            folder.run(&format!("eggcn {command} a.ll --mcpu {processor}")).output()
        };
        assert!(run("compile").contains("s_bfm_b64 exec"));
        assert!(run("verify --no-proof").contains("tested"));
    }
}

#[test]
fn a_glob_disables_added_rules_too() {
    let rules = "version 1\nrule mine: (mul.32 a b) = (s_mul_i32 a b)\n";
    let folder = Folder::with(&[("a.ll", TIMES_TEN), ("own.rules", rules)]);
    let line = "eggcn compile a.ll --mcpu gfx900 --rules own.rules --disable-rule [!m]* --disable-rule m[!i]*";
    assert!(folder.run(line).output().contains("s_mul"));
    folder.run(&format!("{line} --disable-rule mi*")).fails_with(1, "no enabled rule");
}

#[test]
fn a_function_with_dynamic_denormals_suits_either_mode_of_its_caller() {
    const DENORMAL: &str = "0x36A0000000000000";
    let bodies = [
        ("float", "%r = fdiv float %a, %b".to_owned()),
        ("float", format!("%r = call float @llvm.canonicalize.f32(float {DENORMAL})")),
        ("i1", format!("%r = fcmp oeq float {DENORMAL}, 0.0")),
        ("bfloat", "%r = fptrunc float %a to bfloat".to_owned()),
        ("float", "%p = fmul float %a, %b %r = fadd float %p, %a".to_owned()),
        (
            "float",
            "%c = fcmp nnan olt float %a, %b %r = select nnan nsz i1 %c, float %a, float %b".into(),
        ),
    ];
    let module = |mode| {
        let function = |(index, (ty, body))| {
            format!(
                "define {ty} @f{index}(float %a, float %b) \"denormal-fp-math\"=\"{mode}\" {{
                 {body} ret {ty} %r }}\n"
            )
        };
        bodies.iter().cloned().enumerate().map(function).collect::<String>()
    };
    let folder = Folder::with(&[("a.ll", &module("dynamic"))]);
    for processor in ["gfx900", "tonga"] {
        folder.run(&format!("eggcn compile a.ll --mcpu {processor} --emit obj -o a.o")).output();
        for mode in ["ieee", "preserve-sign"] {
            let verify = format!("eggcn verify - --mcpu {processor} --no-proof --object a.o");
            let verdicts = folder.pipe(&module(mode), &verify).output();
            assert_eq!(verdicts.matches("tested").count(), bodies.len(), "{verdicts}");
        }
    }
}
