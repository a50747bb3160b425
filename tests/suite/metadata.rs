//! The metadata of eggcn's objects, beside that of llc's.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use crate::support::Folder;

const PAL: &str = "amdgcn-amd-amdpal";
const SHADERS: &str = "define amdgpu_ps float @pixel(float %a, float %b) { ret float %a }
define amdgpu_cs void @compute() { ret void }\n";

/// What `llvm-readelf` says of the notes in eggcn's object and in llc's. The assembly has to give
/// eggcn's object too.
fn notes(source: &str, triple: &str) -> [String; 2] {
    let folder = Folder::with(&[("a.ll", source)]);
    let compile = format!("eggcn compile a.ll --mcpu gfx900 --mtriple {triple}");
    folder.run(&format!("{compile} --emit obj -o own.o")).output();
    let flags = format!("triple={triple} -mcpu=gfx900 -filetype=obj");
    folder.run(&format!("llc-22 -m{flags} a.ll -o llc.o")).output();
    folder.pipe(&folder.run(&compile).output(), &format!("llvm-mc-22 -{flags} -o mc.o")).output();
    assert_eq!(folder.contents_of("own.o"), folder.contents_of("mc.o"));
    ["own.o", "llc.o"].map(|object| folder.run(&format!("llvm-readelf-22 -n {object}")).output())
}

/// The tree, but for the lines that depend on the code.
fn without_counts(note: &str) -> String {
    let tree = note.lines().skip_while(|line| !line.contains("---"));
    tree.filter(|line| !line.contains("gpr_count")).join("\n")
}

/// Metadata as a front end for PAL attaches it.
fn with_tree(tree: &[u8]) -> String {
    let escaped = tree.iter().map(|byte| format!("\\{byte:02x}")).join("");
    format!("{SHADERS}!amdgpu.pal.metadata.msgpack = !{{!0}}\n!0 = !{{!\"{escaped}\"}}")
}

#[test]
fn a_kernel_is_described_as_llc_describes_it() {
    let source = r#"
@handle = addrspace(1) global [2 x i64] zeroinitializer, section ".amdgpu.kernel.runtime.handle"
define amdgpu_kernel void @first(ptr addrspace(3) align 8 %p, <3 x i16> %v) #0 !vec_type_hint !1 {
  ret void
}
define amdgpu_kernel void @last() "device-fini" !vec_type_hint !2 !associated !3 { ret void }
attributes #0 = { "device-init" "amdgpu-max-num-workgroups"="4,4294967295,1" "amdgpu-lds-size"="96" }
!llvm.printf.fmts = !{!0}
!0 = !{!"1:1:4:%d\5Cn"}
!1 = !{<4 x i16> poison, i32 0}
!2 = !{double poison, i32 0}
!3 = !{ptr addrspace(1) @handle}
"#;
    let [own, llc] = notes(source, "amdgcn-amd-amdhsa");
    assert!(own.contains("amdhsa.printf") && own.contains("ushort4"), "{own}");
    assert_eq!(without_counts(&own), without_counts(&llc));
}

#[test]
fn the_front_ends_tree_is_completed() {
    #[derive(serde::Serialize)]
    struct Pipeline {
        #[serde(rename = ".hardware_stages")]
        stages: serde_json::Value,
        #[serde(rename = ".internal_pipeline_hash")]
        hash: [u64; 2],
        #[serde(rename = ".registers")]
        registers: BTreeMap<u32, u32>,
    }
    let pipeline = Pipeline {
        stages: json!({".ps": {".writes_depth": true, ".vgpr_count": 99}}),
        hash: [u64::MAX, 1],
        // Four user SGPRs, an input that the shader lacks, and a register that is not eggcn's.
        registers: [(0x2c0b, 4 << 1), (0xa1b4, 0x100), (0xa1c5, 9)].into(),
    };
    let tree = rmp_serde::to_vec_named(&BTreeMap::from([("amdpal.pipelines", [pipeline])]));
    let [own, llc] = notes(&with_tree(&tree.unwrap()), PAL);
    assert!(own.contains(".writes_depth:") && !own.contains(" 99\n"), "{own}");
    // llc keeps that input, though it has not given it registers.
    assert_eq!(without_counts(&own), without_counts(&llc).replace(" 257\n", " 1\n"));
}

#[test]
fn the_front_ends_pairs_are_completed() {
    let pairs = "!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 11275, i32 8, i32 268435482, i32 7}";
    for note in notes(&format!("{SHADERS}{pairs}"), PAL) {
        // The given ones, the pixel shader's inputs and VGPRs, the compute shader's scratch size.
        for pair in ["[11275: 8]", "[268435482: 7]", "[41396: 1]", "[268435494: ", "[268435530: 0]"]
        {
            assert!(note.contains(pair), "{pair} is not in {note}");
        }
    }
}

#[test]
fn metadata_that_cannot_be_completed_is_refused() {
    let version = rmp_serde::to_vec(&json!({"amdpal.version": [3, 0]})).unwrap();
    for (source, cause) in [
        (with_tree(&version), "a version after 2"),
        (with_tree(&version[..9]), "not a MessagePack map"),
        (with_tree(&[0x91; 100_000]), "not a MessagePack map"),
        (format!("{SHADERS}!amdgpu.pal.metadata = !{{!0}}\n!0 = !{{i32 1}}"), "pairs of numbers"),
    ] {
        let line = format!("eggcn compile - --mcpu gfx900 --mtriple {PAL}");
        Folder::with(&[]).pipe(&source, &line).fails_with(1, cause);
    }
}

#[test]
fn a_gather_of_halves_declares_the_registers_that_the_hardware_counts() {
    let source =
        "define amdgpu_ps <4 x half> @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %x) {
  %v = call <4 x half> @llvm.amdgcn.image.gather4.lz.2d.v4f16.f32(i32 1, float %x, float %x,
      <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  ret <4 x half> %v
}";
    for note in notes(source, PAL) {
        assert!(note.contains(".vgpr_count:     4"), "{note}");
    }
}
