//! The command line of `eggcn compile`: its spellings, batches, outputs and refusals.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{EGGCN, Folder, run_in};

const SQUARE: &str = "target triple = \"amdgcn-amd-amdpal\"
define amdgpu_ps float @square(float %x) {
  %y = fmul float %x, %x
  ret float %y
}
";
const CALLS_OUT: &str = "declare void @elsewhere()
define void @caller() {
  call void @elsewhere()
  ret void
}
";

fn folder() -> Folder {
    Folder::with(&[("a.ll", SQUARE), ("mixed.ll", &format!("{SQUARE}{CALLS_OUT}"))])
}

#[test]
fn llc_spelling_gives_the_same_output() {
    let folder = folder();
    let assembly = folder.run("eggcn compile a.ll --mcpu gfx900").output();
    assert!(assembly.contains("v_mul_f32_e32 v0, v0, v0"));
    assert_eq!(folder.pipe(SQUARE, "eggcn -march=amdgcn -mcpu gfx900 -O2").output(), assembly);
    assert_eq!(folder.pipe(SQUARE, "eggcn compile - -mcpu=gfx900 -o -").output(), assembly);
    folder.run("eggcn compile a.ll --mcpu tonga --mtriple amdgcn-- --emit obj -o own.o").output();
    folder
        .run("eggcn -mtriple=amdgcn-- -mcpu=tonga -filetype=obj -verify-machineinstrs a.ll")
        .output();
    assert_eq!(folder.read("a.o"), folder.read("own.o"));
}

#[test]
fn raw_code_is_the_instructions_alone() {
    let folder = folder();
    folder.run("eggcn compile a.ll --mcpu gfx900 --emit bin -o a.bin").output();
    assert_eq!(folder.read("a.bin"), [0x00, 0x01, 0x00, 0x0a]);
}

#[test]
fn other_targets_are_refused_by_name() {
    let folder = folder();
    for (flags, cause) in [
        ("--mcpu tahiti", "GFX6"),
        ("--mcpu gfx701", "GFX7"),
        ("--mcpu gfx90a", "CDNA"),
        ("--mcpu gfx1030", "RDNA"),
        ("--mcpu tongga", "did you mean `tonga`"),
        ("--mcpu pentium4", "choose one of"),
        ("--mcpu tonga --mtriple x86_64-linux-gnu", "x86_64-linux-gnu"),
        ("--mcpu tonga --mattr +xnack", "`+xnack` is not supported on gfx802"),
        ("--mcpu tonga --function squar", "did you mean `square`"),
        ("--mcpu tonga --disable-rule no-such-*", "no rule matches"),
    ] {
        folder.run(&format!("eggcn compile a.ll {flags}")).fails_with(1, cause);
    }
}

#[test]
fn wrong_usage_ends_with_status_two() {
    let folder = folder();
    for (line, cause) in [
        ("compile a.ll", "--mcpu"),
        ("compile a.ll mixed.ll --mcpu tonga", "--out-dir"),
        ("compile a.ll --mcpu tonga -j 0", "--jobs"),
        ("compile a.ll --mcpu tonga -O4", "possible values"),
        ("compil a.ll --mcpu tonga", "compile"),
        ("-march=r600 -mcpu=tonga a.ll", "-march=r600"),
        ("-mcpu=tonga -global-isel a.ll", "`-global-isel` is not supported"),
    ] {
        folder.run(&format!("eggcn {line}")).fails_with(2, cause);
    }
}

#[test]
fn a_refusal_leaves_the_output_alone_unless_told_to_keep_going() {
    let folder = folder();
    folder.write("out.s", "old");
    folder.run("eggcn compile mixed.ll --mcpu gfx900 -o out.s").fails_with(1, "mixed.ll:8:");
    assert_eq!(folder.read("out.s"), b"old");
    folder
        .run("eggcn compile mixed.ll --mcpu gfx900 -o out.s --keep-going")
        .fails_with(1, "elsewhere");
    let only_square = folder.run("eggcn compile mixed.ll --mcpu gfx900 --function square").output();
    assert_eq!(folder.read("out.s"), only_square.as_bytes());
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = folder();
    symlink("a.ll", folder.path("link.s")).unwrap();
    for output in ["a.ll", "./a.ll", "link.s"] {
        folder
            .run(&format!("eggcn compile a.ll --mcpu tonga -o {output}"))
            .fails_with(1, "overwrite");
    }
    assert_eq!(folder.read("a.ll"), SQUARE.as_bytes());
    folder.write("own/a.rules", "version 1");
    let run = folder.run("eggcn compile a.ll --mcpu tonga --rules own -o own/a.rules");
    run.fails_with(1, "overwrite");
}

#[test]
fn an_output_keeps_its_links_and_permissions() {
    let folder = folder();
    symlink("real.s", folder.path("link.s")).unwrap();
    folder.run("eggcn compile a.ll --mcpu tonga -o link.s").output();
    fs::set_permissions(folder.path("real.s"), Permissions::from_mode(0o640)).unwrap();
    folder.run("eggcn compile a.ll --mcpu tonga -o link.s").output();
    assert!(folder.path("link.s").is_symlink());
    assert_eq!(folder.path("real.s").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    symlink("cycle.s", folder.path("cycle.s")).unwrap();
    folder.run("eggcn compile a.ll --mcpu tonga -o cycle.s").fails_with(1, "cannot write cycle.s");
}

#[test]
fn an_open_descriptor_keeps_what_it_was_given_before() {
    let folder = folder();
    let assembly = folder.run("eggcn compile a.ll --mcpu tonga").output();
    for number in [1, 3] {
        let script = format!(
            "exec {number}> log; echo before >&{number}; \"$0\" compile a.ll --mcpu tonga -o /dev/fd/{number}"
        );
        run_in(&folder.path(""), "sh", &["-c", &script, EGGCN], "").output();
        assert_eq!(folder.read("log"), format!("before\n{assembly}").as_bytes());
    }
}

#[test]
fn llc_spelling_names_its_output_as_llc_does() {
    let folder = Folder::with(&[("a.vert", SQUARE)]);
    folder.run("eggcn -mcpu=tonga -mcpu=gfx900 -O 1 a.vert").output();
    folder.run("eggcn -mcpu=gfx900 -O0 a.vert -o -b.s").output();
    assert_eq!(folder.read("a.vert.s"), folder.read("-b.s"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_output_that_cannot_be_written_is_reported() {
    let folder = folder();
    folder
        .run("eggcn compile a.ll --mcpu tonga -o /dev/full")
        .fails_with(1, "cannot write /dev/full");
    folder
        .run("eggcn compile a.ll --mcpu tonga -o absent/a.s")
        .fails_with(1, "cannot write absent/a.s");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(EGGCN);
    command.arg("compile").arg(folder.path("a.ll")).arg("--mcpu=tonga").stdout(writer);
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_batch_keeps_its_structure_and_goes_past_a_bad_file() {
    let folder =
        Folder::with(&[("in/a.ll", SQUARE), ("in/bad.ll", "define"), ("in/sub/b.v2.ll", SQUARE)]);
    folder.run("mkfifo in/pipe.ll").output();
    let run = folder.run("eggcn compile in --mcpu gfx900 --emit obj --out-dir out -j 2");
    run.fails_with(1, "1 of 3 files failed:\n  in/bad.ll\n");
    assert_eq!(folder.read("out/a.o"), folder.read("out/sub/b.v2.o"));
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 2);
}

#[test]
fn two_inputs_for_one_output_are_refused_before_any_is_written() {
    let folder = Folder::with(&[("first.ll", SQUARE), ("x/a.ll", SQUARE), ("y/a.ll", SQUARE)]);
    let run = folder.run("eggcn compile first.ll x/a.ll y/a.ll --mcpu tonga --out-dir out");
    run.fails_with(1, "both x/a.ll and y/a.ll");
    folder.write("x/a.s/b.ll", SQUARE);
    let run = folder.run("eggcn compile x --mcpu tonga --out-dir out");
    run.fails_with(1, "both x/a.ll and x/a.s/b.ll");
    assert!(!folder.path("out").exists());
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let function =
        |n| format!("define i32 @f{n}(i32 %x) {{\n%y = mul i32 %x, {n}\nret i32 %y\n}}\n");
    let folder = Folder::with(&[("many.ll", &(0..1100).map(function).collect::<String>())]);
    let [one, three] = [1, 3]
        .map(|jobs| folder.run(&format!("eggcn compile many.ll --mcpu gfx900 -j {jobs}")).output());
    assert!(one == three && one.contains("f1099:"));
}

#[test]
fn files_as_editors_save_them_give_the_same_code() {
    let folder = folder();
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    folder.write("saved.ll", saved(&format!("; квадрат\n{}", SQUARE.replace("  ", "\t"))));
    folder.write("saved.toml", saved(include_str!("../../cost-models/gfx9.toml")));
    let clean = folder.run("eggcn compile a.ll --mcpu gfx900").output();
    assert_eq!(
        folder.run("eggcn compile saved.ll --mcpu gfx900 --cost-model saved.toml").output(),
        clean
    );
}

#[test]
fn statistics_keep_out_of_the_way_of_the_code() {
    let folder = folder();
    let json = folder.run("eggcn compile a.ll --mcpu gfx900 -O3 -o a.s --stats json").output();
    let function = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["functions"][0];
    assert_eq!((&function["name"], &function["cycles"]), (&"square".into(), &4.into()));
    assert_eq!((&function["optimal"], &function["lower_bound"]), (&true.into(), &function["cost"]));
    let run = folder.run("eggcn compile a.ll --mcpu gfx900 --stats text");
    assert!(run.stderr.contains("1 instructions, 4 bytes") && !run.stdout.contains("bytes"));
}

#[test]
fn completions_know_the_flags() {
    assert!(folder().run("eggcn completions bash").output().contains("--keep-going"));
}

#[test]
fn a_refusal_says_what_to_do_and_whom_it_costs() {
    let callee = |call: &str| {
        format!(
            "define internal double @helper(double %x) {{\n%y = {call}\nret double %y\n}}
             define double @outer(double %x) {{\n%y = call double @helper(double %x)\nret double %y\n}}"
        )
    };
    let cases = [
        ("#version 450\n".to_owned(), "docs/getting-ir.md"),
        (callee("call double @llvm.exp.f64(double %x)"), "(in a call from `outer`)"),
        (callee("call double @llvm.tanh.f64(double %x)"), "math library"),
    ];
    for (source, message) in cases {
        let folder = Folder::with(&[("a.ll", &source)]);
        folder.run("eggcn compile a.ll --mcpu gfx900").fails_with(1, message);
    }
}
