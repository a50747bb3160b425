//! `eggcn run` on hand-written kernels: each strict check stops wrong code and passes right code.

use serde_json::json;

use crate::support::{Folder, Run};

/// Leaves the buffer's address in `s[0:1]` and `v[2:3]`, and four times the lane's number in `v1`.
const PROLOGUE: &str = "s_load_dwordx2 s[0:1], s[4:5], 0; s_waitcnt lgkmcnt(0); \
    v_lshlrev_b32 v1, 2, v0; v_mov_b32 v2, s0; v_mov_b32 v3, s1";
const STORE: &str = "global_store_dword v1, v4, s[0:1]";

/// A kernel with one buffer, 8 VGPRs, 16 SGPRs and 512 bytes of LDS.
fn kernel(processor: &str, body: &str) -> String {
    let code = format!("{PROLOGUE}; {body}; s_endpgm").replace("; ", "\n");
    format!(
        r#".amdgcn_target "amdgcn-amd-amdhsa--{processor}"
.type k,@function
k:
{code}
.size k, .-k
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_user_sgpr_private_segment_buffer 1
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_group_segment_fixed_size 512
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 10
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{ .name: k, .symbol: k.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
    .group_segment_fixed_size: 512, .private_segment_fixed_size: 0, .wavefront_size: 64,
    .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 256,
    .args: [{{ .offset: 0, .size: 8, .value_kind: global_buffer }}] }}
.end_amdgpu_metadata
"#
    )
}

fn hex(dwords: &[u32]) -> String {
    dwords.iter().map(|dword| format!("{:08x}", dword.swap_bytes())).collect()
}

/// Runs `items` work-items on a buffer that holds 10, 11 and so on.
fn run(processor: &str, body: &str, items: u32, expected: &[u32], options: &str) -> Run {
    let buffer = hex(&(10..10 + items).collect::<Vec<_>>());
    let argument = json!({"buffer": buffer, "expect": hex(expected), "type": "u32"});
    let size = [items, 1, 1];
    let case = json!({"name": "a", "global_size": size, "local_size": size, "args": [argument]});
    let folder = assembled(processor, body);
    folder
        .pipe(&json!({"cases": [case]}).to_string(), &format!("eggcn run k.o --cases - {options}"))
}

/// A folder with the kernel in `k.o`.
fn assembled(processor: &str, body: &str) -> Folder {
    let folder = Folder::with(&[]);
    let assemble =
        format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={processor} -filetype=obj -o k.o");
    folder.pipe(&kernel(processor, body), &assemble).output();
    folder
}

/// The code fails with `wrong` in place of its `?`, and passes with `right`.
#[track_caller]
fn check(processor: &str, code: &str, [wrong, right]: [&str; 2], cause: &str) {
    let with = |part| run(processor, &code.replace('?', part), 4, &[], "--max-steps=1000");
    with(wrong).fails_with(1, cause);
    with(right).output();
}

#[test]
fn loads_must_be_waited_for() {
    let two_loads =
        "global_load_dword v4, v1, s[0:1]; global_load_dword v5, v1, s[0:1]; ?; v_mov_b32 v6, v5";
    let waits = ["s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"];
    check("gfx900", two_loads, waits, "v5 is used before the vmcnt wait");
    let scalar = "s_load_dword s2, s[0:1], 0; s_load_dword s3, s[0:1], 4; ?; s_mov_b32 s6, s2";
    check("gfx900", scalar, ["s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)"], "s2 is used before");
    let overwritten = "ds_read_b32 v4, v1; ?; v_mov_b32 v4, 0";
    check(
        "gfx900",
        overwritten,
        ["s_nop 0", "s_waitcnt lgkmcnt(0)"],
        "v4 is used before the lgkmcnt",
    );
}

#[test]
fn hazards_need_their_wait_states() {
    for (code, states) in [
        ("v_readfirstlane_b32 s0, v2; ?; global_load_dword v4, v1, s[0:1]", 5),
        ("v_readfirstlane_b32 s2, v0; ?; v_readlane_b32 s3, v1, s2", 4),
        ("v_cmp_eq_u32 vcc, 0, v0; ?; v_div_fmas_f32 v4, v0, v0, v0", 4),
        ("v_mov_b32 v4, 0; ?; v_mov_b32_dpp v5, v4 row_shr:1", 2),
        ("v_cmpx_eq_u32 vcc, 0, v0; ?; v_mov_b32_dpp v5, v0 row_shr:1", 5),
        ("s_setreg_imm32_b32 hwreg(1, 28, 1), 0; ?; v_mov_b32 v4, 0", 2),
        ("s_setreg_imm32_b32 hwreg(1, 4, 2), 3; ?; s_getreg_b32 s2, hwreg(1)", 2),
    ] {
        let [few, enough] = [2, 1].map(|less| format!("s_nop {}", states - less));
        check("gfx900", code, [&few, &enough], &format!("{states} wait states must follow"));
    }
    let wide_store = "flat_store_dwordx4 v[2:3], v[4:7]; ?; v_mov_b32 v5, 0";
    check("gfx803", wide_store, ["", "s_nop 0"], "a store of more than 64 bits");
    check("gfx803", "s_mov_b32 m0, 0; ?; s_sendmsg 1", ["", "s_nop 0"], "a scalar write of M0");
}

#[test]
fn a_clause_must_bear_replay_only_with_xnack() {
    let clause = "flat_load_dword v4, v[2:3]; ?; flat_load_dword v2, v[2:3]";
    check("gfx900", clause, ["", "s_nop 0"], "v2 is both read and written");
    run("gfx803", &clause.replace('?', ""), 4, &[], "").output();
}

#[test]
fn registers_must_be_declared() {
    check("gfx900", "v_mov_b32 ?, 0", ["v8", "v7"], "9 VGPRs are needed");
    check("gfx803", "s_mov_b32 s14, 0; s_mov_b64 ?, 0", ["vcc", "s[2:3]"], "17 SGPRs are needed");
}

#[test]
fn a_store_must_wait_for_a_scalar_load_of_its_bytes() {
    let code = format!("s_load_dword s2, s[0:1], 8; ?; {STORE}");
    check("gfx900", &code, ["", "s_waitcnt lgkmcnt(0)"], "wave 0, lane 2)");
}

#[test]
fn accesses_must_stay_in_bounds() {
    let global = "global_load_dword v4, v1, s[0:1] offset:?";
    check("gfx900", global, ["4", "0"], "outside every buffer (at k+0x18 `global_load_dword");
    check("gfx900", "s_load_dword s2, s[4:5], ?", ["16", "12"], "outside every buffer");
    check("gfx900", "ds_write_b32 v1, v0 offset:?", ["500", "496"], "beyond the 512 bytes of LDS");
    check("gfx803", "s_mov_b32 m0, ?; ds_write_b32 v1, v0", ["12", "-1"], "that M0 allows");
    check("gfx803", "s_mov_b32 m0, -1; ds_write_b32 v1, v0 offset:?", ["2", "4"], "multiple of 4");
}

#[test]
fn a_flat_immediate_must_not_lead_into_an_aperture() {
    let code = "s_mov_b64 s[2:3], src_shared_base; ?; v_mov_b32 v2, s2; v_mov_b32 v3, s3; \
        flat_store_dword v[2:3], v0 offset:4";
    let below = "s_add_u32 s2, s2, -4; s_addc_u32 s3, s3, -1";
    check("gfx900", code, [below, "s_nop 0"], "picks its memory before adding the immediate");
}

#[test]
fn a_run_must_end() {
    check(
        "gfx900",
        "again:; ? again",
        ["s_cbranch_execnz", "s_cbranch_execz"],
        "after 1000 instructions",
    );
}

#[test]
fn registers_start_as_garbage() {
    run("gfx900", STORE, 4, &[0], "").fails_with(1, "in argument 0, element 0 is");
}

#[test]
fn the_scalar_cache_does_not_see_stores() {
    let code = format!(
        "v_mov_b32 v4, 7; {STORE}; s_waitcnt vmcnt(0); ?; s_load_dword s2, s[0:1], 0; \
         s_waitcnt lgkmcnt(0); v_mov_b32 v4, s2; {STORE}"
    );
    run("gfx900", &code.replace('?', ""), 4, &[10], "").output();
    run("gfx900", &code.replace('?', "s_dcache_inv"), 4, &[7], "").output();
}

#[test]
fn waves_meet_at_a_barrier() {
    let code = format!(
        "ds_write_b32 v1, v0; s_waitcnt lgkmcnt(0); s_barrier; v_xor_b32 v5, 256, v1; \
         ds_read_b32 v4, v5; s_waitcnt lgkmcnt(0); {STORE}"
    );
    run("gfx900", &code, 128, &(64..128).chain(0..64).collect::<Vec<_>>(), "").output();
}

#[test]
fn values_move_between_lanes() {
    for (code, expected) in [
        ("v_mov_b32 v4, 9; v_mov_b32_dpp v4, v0 row_shr:1", [9, 0, 1, 2]),
        ("v_mov_b32 v4, 9; v_swap_b32 v4, v0", [0, 1, 2, 3]),
        ("ds_swizzle_b32 v4, v0 offset:0x801b; s_waitcnt lgkmcnt(0)", [3, 2, 1, 0]),
        ("ds_bpermute_b32 v4, v1, v0 offset:4; s_waitcnt lgkmcnt(0)", [1, 2, 3, 0]),
        ("s_set_gpr_idx_on 1, gpr_idx(SRC0); v_mov_b32 v4, v0; s_set_gpr_idx_off", [0, 4, 8, 12]),
    ] {
        run("gfx900", &format!("{code}; {STORE}"), 4, &expected, "").output();
    }
}

#[test]
fn results_and_trace_go_to_separate_streams() {
    let output =
        run("gfx900", &format!("v_mul_lo_u32 v4, v0, v0; {STORE}"), 3, &[], "--json --trace");
    let results: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(results["cases"][0]["buffers"][0], hex(&[0, 1, 4]));
    assert_eq!(results["cases"][0]["cycles"], 7 * 4 + 16);
    assert_eq!(output.stderr.lines().count(), 8);
}

#[test]
fn a_linked_object_finds_its_data() {
    let code = format!(
        "s_getpc_b64 s[2:3]; s_add_u32 s2, s2, table@rel32@lo+4; s_addc_u32 s3, s3, table@rel32@hi+12; \
         global_load_dword v4, v1, s[2:3]; s_waitcnt vmcnt(0); {STORE}; \
         .pushsection .data; table: .long 5, 6; .popsection"
    );
    let folder = assembled("gfx900", &code);
    folder.run("ld.lld-22 -shared -Bsymbolic k.o -o k.so").output();
    folder.write("k.json", cases("k", r#"{"buffer": "0000000000000000"}"#));
    for object in ["k.o", "k.so"] {
        let output = folder.run(&format!("eggcn run {object} --cases k.json")).output();
        assert!(output.ends_with("buffer 0: 05000000 06000000\n"), "{output}");
    }
}

fn cases(kernel: &str, arguments: &str) -> String {
    let sizes = r#""global_size": [2, 1, 1], "local_size": [2, 1, 1]"#;
    format!(
        r#"{{"kernel": "{kernel}", "cases": [{{"name": "a", {sizes}, "args": [{arguments}]}}]}}"#
    )
}

#[test]
fn cases_that_do_not_fit_the_kernel_are_refused() {
    let folder = assembled("gfx900", "s_nop 0");
    for (cases, cause) in [
        (cases("j", ""), "there is no kernel \"j\"; did you mean \"k\"?"),
        (cases("k", ""), "takes 1 arguments, and the case gives 0"),
        (cases("k", r#"{"local": 4}"#), "argument 0 is a global_buffer of 8 bytes"),
        (cases("k", r#"{"buffer": "0g"}"#), "k.json:1:"),
        (cases("k", "").replace("[2, 1, 1],", "[3, 0, 1],"), "a size is 0"),
    ] {
        folder.write("k.json", cases);
        folder.run("eggcn run k.o --cases k.json").fails_with(1, cause);
    }
    folder.run("eggcn run k.json --cases k.json").fails_with(1, "not a 64-bit ELF object");
}

#[test]
fn a_pair_of_scalar_registers_must_be_aligned() {
    // `s_mov_b64` from s[3:4], which no assembler would write, and from s[2:3].
    check("gfx900", ".long ?", ["0xbe860103", "0xbe860102"], "no valid instruction");
}

#[test]
fn a_grid_that_cannot_end_within_the_limit_is_refused_at_once() {
    let (size, one) = ([u32::MAX; 3], [1; 3]);
    let case =
        json!({"name": "a", "global_size": size, "local_size": one, "args": [{"buffer": ""}]});
    let cases = json!({"cases": [case]}).to_string();
    let run = assembled("gfx900", "s_nop 0").pipe(&cases, "eggcn run k.o --cases -");
    run.fails_with(1, "more work-groups than the limit");
}
