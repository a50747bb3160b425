//! What LLVM's linker and readers make of eggcn's objects.

use eggcn::{Compiler, Effort, Os, Processor, Target, Verdict};

use crate::support::Folder;

const KERNEL: &str = r#"target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
@pointer = addrspace(4) constant ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4)
@count = internal addrspace(1) global i32 0
@"v0" = protected addrspace(1) global i16 9

define amdgpu_kernel void @"look \22up\22 ü"(ptr addrspace(1) %y, i32 %n) {
  %place = getelementptr i32, ptr addrspace(4) @table, i32 %n
  %prime = load i32, ptr addrspace(4) %place
  store i32 %prime, ptr addrspace(1) %y
  store volatile i32 %n, ptr addrspace(1) @count
  store volatile i16 1, ptr addrspace(1) @"v0"
  ret void
}
"#;

fn compiled(source: &str, flags: &str) -> Folder {
    let folder = Folder::with(&[("a.ll", source)]);
    folder.run(&format!("eggcn compile a.ll {flags} --emit obj -o a.o")).output();
    folder
}

#[test]
fn a_linked_kernel_still_verifies() {
    let folder = compiled(KERNEL, "--mcpu gfx900");
    folder.run("ld.lld-22 -shared a.o -o a.co").output();
    let verdict = folder.run("eggcn verify a.ll --mcpu gfx900 --object a.co --no-proof").output();
    assert!(verdict.contains(": tested"), "{verdict}");
}

#[test]
fn the_assembly_gives_the_same_sections_and_notes() {
    for triple in ["amdgcn-amd-amdhsa", "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn--"] {
        let folder = compiled(KERNEL, &format!("--mcpu gfx906 --mtriple {triple}"));
        let assembly = folder.run(&format!("eggcn compile a.ll --mcpu gfx906 --mtriple {triple}"));
        let assemble = format!("llvm-mc-22 -triple={triple} -mcpu=gfx906 -filetype=obj -o b.o");
        folder.pipe(&assembly.output(), &assemble).output();
        assert_eq!(folder.contents_of("a.o"), folder.contents_of("b.o"), "{triple}");
    }
}

#[test]
fn llvm_reads_the_relocations() {
    for triple in ["amdgcn-amd-amdhsa", "amdgcn-amd-amdpal"] {
        let folder = compiled(KERNEL, &format!("--mcpu gfx900 --mtriple {triple}"));
        let run = folder.run("llvm-readelf-22 --all a.o");
        assert_eq!(run.stderr, "");
        assert!(run.output().contains("R_AMDGPU_ABS64"), "{triple}");
    }
}

#[test]
fn sections_alignments_and_weak_references_reach_the_linker() {
    let source = r#"target triple = "amdgcn-amd-amdhsa"
@optional = extern_weak addrspace(1) global i32
@entry = addrspace(1) constant ptr addrspace(1) @optional, section "entries"
@zero = addrspace(1) constant i64 0, section "entries"
define void @first() { ret void }
define void @second() align 64 { ret void }"#;
    let folder = compiled(source, "--mcpu gfx900");
    let assembly = folder.run("eggcn compile a.ll --mcpu gfx900").output();
    let assemble = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj -o b.o";
    folder.pipe(&assembly, assemble).output();
    for object in ["a.o", "b.o"] {
        let symbols = folder.run(&format!("llvm-objdump-22 -t {object}")).output();
        let symbols = symbols.split_whitespace().collect::<Vec<_>>().join(" ");
        for line in ["0 g O entries", "8 g O entries", "40 g F .text", "0 w *UND*"] {
            assert!(symbols.contains(line), "`{line}` is not in {object}: {symbols}");
        }
    }
}

#[test]
fn the_header_says_what_the_code_was_made_for() {
    let version = |number| {
        format!(
            "{KERNEL}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {number}}}"
        )
    };
    // The system, its version, and e_flags.
    for (source, flags, expected) in [
        (KERNEL, "--mcpu gfx900", (64, 4, 0x12c)),
        (&version(500), "--mcpu gfx900 --mattr=-xnack", (64, 3, 0x22c)),
        (KERNEL, "--mcpu gfx906 --mattr=+xnack,-sramecc", (64, 4, 0xb2f)),
        (KERNEL, "--mcpu fiji", (64, 4, 0x2a)),
        (KERNEL, "--mcpu stoney --mtriple amdgcn-amd-amdpal", (65, 0, 0x12b)),
        (KERNEL, "--mcpu gfx900 --mtriple amdgcn-mesa-mesa3d --mattr=-xnack", (66, 0, 0x2c)),
    ] {
        let bytes = compiled(source, flags).read("a.o");
        assert_eq!(
            (bytes[7], bytes[8], u16::from_le_bytes([bytes[48], bytes[49]])),
            expected,
            "{flags}"
        );
    }
    Folder::with(&[])
        .pipe(&version(400), "eggcn compile - --mcpu gfx900")
        .fails_with(1, "version 4");
}

#[test]
fn each_pixel_shader_of_a_module_keeps_its_own_inputs() {
    let shader = |name| {
        format!(
            "define amdgpu_ps <2 x float> @{name}(<2 x float> %first, <2 x float> %second) {{ ret <2 x float> %{name} }}\n"
        )
    };
    let flags = "--mcpu gfx900 --mtriple amdgcn-amd-amdpal";
    let folder = compiled(&(shader("first") + &shader("second")), flags);
    let verdicts = folder.run(&format!("eggcn verify a.ll {flags} --object a.o --no-proof"));
    let assembly = folder.run(&format!("eggcn compile a.ll {flags}")).output();
    assert!(assembly.contains(".long 0x286d0, 0x1\n") && assembly.contains(".long 0x286d0, 0x2\n"));
    assert!(!verdicts.output().contains("differs"));
}

#[test]
fn raw_code_refuses_what_needs_a_linker() {
    let run = Folder::with(&[]).pipe(KERNEL, "eggcn compile - --mcpu gfx900 --emit bin -o a.bin");
    run.fails_with(1, "raw code cannot hold the address");
}

#[test]
fn a_damaged_object_is_read_or_refused_without_a_panic() {
    let object = compiled(KERNEL, "--mcpu gfx900").read("a.o");
    let module = eggcn::parse(KERNEL).unwrap();
    let compiler = Compiler::new(Target::new(Processor::Gfx900, Os::Hsa));
    let name = module.function_names().next().unwrap();
    let is_refused = |bytes: &[u8]| {
        matches!(
            compiler.verify_object(&module, name, bytes, Effort::default()),
            Verdict::Unchecked(_)
        )
    };
    let mut random = fastrand::Rng::with_seed(7);
    let damaged = (0..100).map(|_| {
        let mut bytes = object.clone();
        (0..16).for_each(|_| bytes[random.usize(..object.len())] = random.u8(..));
        bytes
    });
    assert!(damaged.filter(|bytes| is_refused(bytes)).count() > 20 && !is_refused(&object));
    assert!((0..object.len()).all(|length| is_refused(&object[..length])));
}

#[test]
fn what_no_file_can_hold_is_refused() {
    for (source, cause) in [
        ("@g = addrspace(1) constant [4000000000 x i32] zeroinitializer", "more than 1024 MiB"),
        ("@g = addrspace(1) global i32 1, align 1073741824", "more than 1024 MiB"),
        ("@g = addrspace(1) global i32 1, section \".note\"", "`.note` is reserved"),
        ("define void @f() align 1073741824 { ret void }", "aligned to at most"),
        (
            "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] zeroinitializer",
            "constructors and destructors",
        ),
        ("@g = addrspace(1) global i32 1, section \".tbss\"", "`.tbss` is reserved"),
        ("define void @.Lf() { ret void }", "`.Lf` is reserved"),
        ("define internal void @.if() { ret void }", "`.if` is reserved"),
        ("@.text = external global i32 @p = addrspace(1) global ptr @.text", "`.text` is reserved"),
        ("declare void @.Lend0() @p = addrspace(1) global ptr @.Lend0", "`.Lend0` is reserved"),
        (r#"@f = global i32 0 @"\01f" = global i32 0"#, "two symbols would be `f`"),
        ("@0 = global i32 0 @__unnamed_1 = global i32 0", "two symbols would be"),
        (r#"@"\01" = global i32 0"#, "a symbol's name must be"),
        ("define void @.text() { ret void }", "`.text` is reserved"),
        (
            "define amdgpu_kernel void @k() { ret void } @k.kd = addrspace(1) global i32 0",
            "`k.kd` is reserved",
        ),
        (
            r#"!llvm.module.flags = !{!0} !0 = !{i32 1, !"amdhsa_code_object_version", i32 400}"#,
            "version 4 is not supported",
        ),
    ] {
        let line = "eggcn compile - --mcpu gfx900 --mtriple amdgcn-amd-amdhsa";
        let source = format!("@innocent = addrspace(1) global i32 1\n{source}");
        let run = Folder::with(&[]).pipe(&source, line);
        run.fails_with(1, cause);
        run.fails_with(1, "<stdin>:2:");
    }
}

#[test]
fn any_name_is_the_same_symbol_in_assembly_and_in_an_object() {
    for name in [r"a\22b", r"a\5C", r"a\0A\09s_nop 0", r"a\0D;b", "a b", "имя", "v0", "true"] {
        let source = format!(
            "target triple = \"amdgcn-amd-amdhsa\"\n@\"g{name}\" = addrspace(1) global i32 1
define amdgpu_kernel void @\"{name}\"() {{ store i32 0, ptr addrspace(1) @\"g{name}\" ret void }}"
        );
        let folder = Folder::with(&[]);
        folder.pipe(&source, "eggcn compile - --mcpu gfx900 --emit obj -o own.o").output();
        let assembly = folder.pipe(&source, "eggcn compile - --mcpu gfx900").output();
        let assemble = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj -o mc.o";
        folder.pipe(&assembly, assemble).output();
        let [own, assembled] = ["own.o", "mc.o"].map(|object| {
            folder.run(&format!("ld.lld-22 -shared {object} -o linked.so")).output();
            let symbols = folder.run(&format!("llvm-nm-22 -S {object}")).output();
            let relocations = folder.run(&format!("llvm-objdump-22 -r {object}")).output();
            let relocations = relocations.lines().filter(|line| line.contains("R_AMDGPU"));
            (symbols, relocations.collect::<String>(), folder.contents_of(object))
        });
        assert_eq!(own, assembled, "{name}");
    }
}

#[test]
fn a_body_that_is_only_lent_is_inlined_and_gets_no_symbol() {
    let source = "define available_externally i32 @lent(i32 %x) { ret i32 %x }
        define i32 @own(i32 %x) { %y = call i32 @lent(i32 %x) ret i32 %y }";
    let symbols = compiled(source, "--mcpu gfx900").run("llvm-nm-22 -j a.o").output();
    assert_eq!(symbols, "own\n");
}
