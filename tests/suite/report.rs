//! `eggcn report` on assembled code whose figures can be worked out by hand.

use serde_json::{Value, json};

use crate::support::{Folder, run_in};

/// 4 + 4 cycles, and 16 + 4 + 8 in a loop that counts four times.
const LOOP: &str = "v_mov_b32 v30, 0; again: v_rcp_f32 v0, v0; s_cmp_eq_u32 s0, s9; s_cbranch_scc0 again; s_endpgm";
/// The branch is free, since it skips a load. The wait stalls for the load's 320 cycles.
const SKIP: &str =
    "s_cbranch_execz done; flat_load_dword v0, v[0:1]; s_waitcnt vmcnt(0); done: s_endpgm";

fn assemble(folder: &Folder, path: &str, functions: &[(&str, &str)]) {
    let function = |(name, code): &(&str, &str)| {
        format!(
            ".type \"{name}\",@function\n\"{name}\":\n{}\n.size \"{name}\", .-\"{name}\"\n",
            code.replace("; ", "\n")
        )
    };
    folder.write(path, "");
    let text: String = functions.iter().map(function).collect();
    folder
        .pipe(&text, &format!("llvm-mc-22 -triple=amdgcn -mcpu=gfx900 -filetype=obj -o {path}"))
        .output();
}

fn folders() -> Folder {
    let folder = Folder::with(&[]);
    assemble(
        &folder,
        "old/x/a.o",
        &[("=<b>", LOOP), ("g", "s_nop 1; s_endpgm"), ("gone", "s_endpgm")],
    );
    assemble(&folder, "new/x/a.o", &[("=<b>", SKIP), ("g", "s_nop 4; s_endpgm")]);
    folder
}

#[test]
fn the_figures_follow_the_model() {
    let report = folders().run("eggcn report old new --format json").output();
    let report: Value = serde_json::from_str(&report).unwrap();
    let function = &report["functions"][0];
    let before = json!({"cycles": 120, "valu": 68, "latency": 120, "instructions": 5, "bytes": 20,
        "sgprs": 10, "vgprs": 31, "spills": 0, "waves": 8});
    assert_eq!(function["before"], before);
    assert_eq!(
        (&function["after"]["cycles"], &function["after"]["latency"]),
        (&json!(12), &json!(332))
    );
    assert_eq!(report["only_before"], json!([{"file": "x/a", "name": "gone"}]));
}

#[test]
fn the_text_gives_totals_means_and_the_biggest_changes() {
    let report = folders().run("eggcn report old/x/a.o new/x/a.o").output();
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "cycles 132 36 -72.7% 0.447 1 1",
        "waves 18 20 +11.1% 1.118 1 0",
        "Most helped in cycles: -90.0% 120 -> 12 =<b>",
        "Most hurt in cycles: +100.0% 12 -> 24 g",
        "Only before, and left out: 1 gone",
    ] {
        assert!(words.contains(expected), "`{expected}` is not in:\n{report}");
    }
}

#[test]
fn a_function_that_calls_is_named() {
    let folder = folders();
    assemble(&folder, "calls.o", &[("g", "s_swappc_b64 s[30:31], s[4:5]; s_endpgm")]);
    let report = folder.run("eggcn report calls.o new/x/a.o").output();
    assert!(report.contains("With calls, whose work is not counted: 1\n  g\n"), "{report}");
}

#[test]
fn names_stay_text_in_html_and_csv() {
    let folder = folders();
    let page = folder.run("eggcn report old new --format html").output();
    assert!(!page.contains("<b>") && page.matches("<rect").count() == 2);
    assert!(
        folder
            .run("eggcn report old new --format csv")
            .output()
            .contains("\"x/a\",\"'=<b>\",120,12,")
    );
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let folder = folders();
    folder.write("text.o", "s_endpgm");
    assemble(&folder, "other.o", &[("h", "s_endpgm")]);
    assemble(&folder, "junk.o", &[("g", ".long 0xffffffff")]);
    folder.run("eggcn report old/x/a.o text.o").fails_with(1, "not a 64-bit ELF");
    folder.run("eggcn report old/x/a.o other.o").fails_with(1, "no function in common");
    folder.run("eggcn report old/x/a.o junk.o").fails_with(1, "`g`+0x0");
    folder.run("eggcn report old other.o").fails_with(2, "two folders");
}

#[test]
fn every_kind_of_fragment_input_varies() {
    let shader = "#version 450
        struct Pair { float first, second[2]; };
        layout(location = 0) in Block { flat int index; Pair pair; } block;
        layout(location = 4) in float grid[2][2];
        layout(location = 8, component = 2) in float third;
        uniform float loose;
        out vec4 color;
        void main() {
            color = vec4(block.index * loose, block.pair.second[1], grid[1][0], third);
        }";
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/shader-to-ir");
    let folder = Folder::with(&[("a.frag", shader)]);
    let ir = run_in(&folder.path(""), script, &["a.frag"], "").output();
    let calls = |name| ir.matches(&format!("call float @llvm.amdgcn.interp.{name}")).count();
    assert_eq!((calls("mov"), calls("p2")), (1, 3), "{ir}");
}

#[test]
fn a_glsl_shader_goes_through_radv_to_a_report_against_llc() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    for (shader, instruction) in
        [("lighting.frag", "image_sample"), ("histogram.comp", "ds_add_u32")]
    {
        let script = root.join("scripts/shader-to-ir");
        let ir = run_in(&root.join("examples"), script.to_str().unwrap(), &[shader], "").output();
        let folder = Folder::with(&[("a.ll", &ir)]);
        assert!(folder.run("eggcn compile a.ll --mcpu gfx900").output().contains(instruction));
        assert!(
            folder.run("eggcn verify a.ll --mcpu gfx900 --no-proof").output().contains("tested")
        );
        folder.run("eggcn compile a.ll --mcpu gfx900 --emit obj -o eggcn.o").output();
        folder.run("llc-22 -mcpu=gfx900 -filetype=obj a.ll -o llc.o").output();
        let report = folder.run("eggcn report llc.o eggcn.o").output();
        assert!(report.starts_with("Functions compared: 1\n"), "{report}");
    }
}
