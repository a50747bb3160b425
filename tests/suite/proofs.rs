//! `rules check`, the proofs of `verify`, and `synth`.

use crate::support::Folder;

const SOUND: &str = "version 1\nrule double: (add.32 x x) = (shl x 1)\n";
const WRONG: &str = "version 1\n\nrule triple: (mul.32 x 3) = (shl x 2)\n";

#[test]
fn a_wrong_rule_gets_its_place_and_a_counterexample() {
    let folder = Folder::with(&[("mine/sound.rules", SOUND), ("mine/wrong.rules", WRONG)]);
    let run = folder.run("eggcn rules check mine --json");
    run.fails_with(1, "wrong.rules:3");
    run.fails_with(1, "x = 0x");
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["rules"][1]["verdict"], "refuted");
    assert!(folder.run("eggcn rules list mine").output().contains("wrong.rules:3"));
    folder.run("eggcn rules check mine --only nothing").fails_with(1, "no rule matches");
}

#[test]
fn a_compilation_refuses_a_wrong_rule() {
    let folder = Folder::with(&[("wrong.rules", WRONG), ("f.ll", "define void @f() { ret void }")]);
    folder.run("eggcn compile f.ll --mcpu gfx900 --rules wrong.rules").fails_with(1, "is wrong");
}

#[test]
fn queries_are_exported() {
    let folder = Folder::with(&[("sound.rules", SOUND)]);
    folder.run("eggcn rules check sound.rules --smtlib queries").output();
    let query = String::from_utf8(folder.read("queries/0000-double-0.smt2")).unwrap();
    assert!(query.contains("bvadd") && query.ends_with("(check-sat)\n"), "{query}");
}

#[cfg(feature = "smt")]
mod with_a_solver {
    use super::*;

    const KERNEL: &str = "target triple = \"amdgcn-amd-amdhsa\"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %work, label %end
work:
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %sum = add i32 %x, %n
  %mixed = xor i32 %sum, 1234567
  %is_rare = icmp eq i32 %mixed, 777777777
  %y = select i1 %is_rare, i32 VALUE, i32 %x
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %y, ptr addrspace(1) %to
  br label %end
end:
  ret void
}";

    #[test]
    fn a_fault_on_one_rare_input_is_not_proved() {
        let (right, wrong) = (KERNEL.replace("VALUE", "5"), KERNEL.replace("VALUE", "6"));
        let folder = Folder::with(&[("right.ll", &right), ("wrong.ll", &wrong)]);
        for processor in ["tonga", "gfx900"] {
            folder
                .run(&format!("eggcn compile right.ll --mcpu {processor} --emit obj -o k.o"))
                .output();
            let verify =
                |file| folder.run(&format!("eggcn verify {file} --mcpu {processor} --object k.o"));
            assert!(verify("right.ll").output().starts_with("k: proved"));
            assert!(!verify("wrong.ll").stdout.contains("proved"));
        }
    }

    /// With the rules that give `instruction` switched off, synth must bring it back.
    fn assert_found_again(instruction: &str, disabled: &str, body: &str) {
        let text = format!("define i32 @f(i32 %a, i32 %b, i32 %c) {{\n{body}\nret i32 %r\n}}");
        let folder = Folder::with(&[("f.ll", &text)]);
        let flags = format!("f.ll --mcpu gfx900 --disable-rule {disabled}");
        assert!(!folder.run(&format!("eggcn compile {flags}")).output().contains(instruction));
        folder.run(&format!("eggcn synth {flags} --instructions 1 -o new.rules")).output();
        assert!(
            folder.run("eggcn rules check new.rules").output().contains(" 0 tested, 0 unknown")
        );
        let code = folder.run(&format!("eggcn compile {flags} --rules new.rules")).output();
        assert!(code.contains(instruction), "{code}");
    }

    #[test]
    fn synth_finds_disabled_rules_again() {
        assert_found_again("v_add3_u32", "add3*", "%s = add i32 %a, %b\n%r = add i32 %s, %c");
        assert_found_again(
            "v_bfi_b32",
            "bfi*",
            "%x = xor i32 %b, %c\n%y = and i32 %x, %a\n%r = xor i32 %y, %c",
        );
        let clamp =
            "%x = call i32 @llvm.smax(i32 %a, i32 3)\n%r = call i32 @llvm.smin(i32 %x, i32 40)";
        assert_found_again("v_med3_i32", "med3*", clamp);
        assert_found_again("v_bfe_u32", "field*", "%x = lshr i32 %a, 5\n%r = and i32 %x, 127");
        assert_found_again("_sdwa", "sdwa*", "%x = lshr i32 %a, 24\n%r = sub i32 %b, %x");
        let bytes = "%x = lshr i32 %a, 8\n%y = and i32 %x, u0x00ff00ff\n\
            %z = and i32 %b, u0xff00ff00\n%r = or i32 %y, %z";
        assert_found_again("v_perm_b32", "perm*", bytes);
    }
}
