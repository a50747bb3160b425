//! Tests of the reader as a whole.

use proptest::prelude::*;

use super::*;

const SAMPLE: &str = r#"; Комментарий
target triple = "amdgcn-amd-amdhsa"
%pair = type { i8, %inner }
%inner = type <{ i16, [3 x double] }>
@table = internal addrspace(4) constant [2 x ptr addrspace(1)] [ptr addrspace(1) @late, ptr addrspace(1) null]

define amdgpu_kernel void @"two words"(ptr addrspace(1) noalias align 16 %out, i32 %n) #0 !reqd_work_group_size !1 {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %field = getelementptr inbounds %pair, ptr addrspace(1) %out, i32 %i, i32 1, i32 1, i32 2
    #dbg_value(i32 %i, !3, !DIExpression(DW_OP_deref), !3)
  %old = load double, ptr addrspace(1) %field, align 1, !dbg !3, !invariant.load !{}
  %new = tail call nnan contract double @llvm.fmuladd.f64(double %old, double 2.0, double 0x7FF0000000000000), !fpmath !2
  store atomic volatile double %new, ptr addrspace(1) @late syncscope("agent-one-as") release, align 8
  %next = add nuw i32 %i, 1
  %done = icmp samesign uge i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

@late = addrspace(1) global double 0.0
attributes #0 = { nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 64, i32 1, i32 1}
!2 = !{float 2.5}
!3 = distinct !DILocalVariable(name: "a ) in a name", scope: !3)
"#;

fn operations(module: &Module) -> Vec<Operation> {
    module.functions[0].instructions.iter().map(|instruction| instruction.operation).collect()
}

fn in_function(body: &str) -> String {
    format!(
        "define void @f(i32 %a, float %x, ptr %p, <4 x i32> %v, <8 x i32> %d) {{\n{body}\nret void\n}}"
    )
}

/// The message, and the text that it points at.
fn explain<'a>(text: &'a str, diagnostic: &Diagnostic) -> (String, &'a str) {
    (
        diagnostic.message.clone(),
        &text[diagnostic.span.start as usize..diagnostic.span.end as usize],
    )
}

#[test]
fn a_module_keeps_what_compilers_need() {
    let module = parse(SAMPLE).unwrap();
    let function = &module.functions[0];
    assert_eq!(
        (function.name.as_str(), function.convention),
        ("two words", CallingConvention::Kernel)
    );
    assert_eq!(function.refusal, None);
    assert_eq!(function.attributes.get("amdgpu-flat-work-group-size"), Some("64,64"));
    assert_eq!(function.parameters[0].attributes.alignment, Some(16));
    assert_eq!(function.successors(crate::index::BlockId(1)).len(), 2);
    let version = module.flag("amdhsa_code_object_version").unwrap();
    assert_eq!(module.metadata_bits(version), Some(500));

    let [_, phi, address, load, call, store, ..] = &function.instructions[..] else { panic!() };
    assert_eq!(function.operands(phi)[1], Value::Instruction(InstructionId(6)));
    let Operation::GetElementPtr { source } = address.operation else { panic!() };
    assert_eq!((module.types.alloc_size(source), module.types.member_offset(source, 1)), (27, 1));
    assert_eq!(load.metadata, MetadataKinds::INVARIANT_LOAD);
    assert_eq!(call.operation, Operation::Intrinsic(Intrinsic::Float(FloatIntrinsic::FMulAdd)));
    assert_eq!(call.flags, Flags::NNAN | Flags::CONTRACT);
    assert_eq!(module.allowed_error(function, call), Some(2.5));
    let Operation::Store(access) = store.operation else { panic!() };
    assert_eq!(access.scope, SyncScope { level: ScopeLevel::Agent, one_address_space: true });
    let Value::Constant(late) = function.operands(store)[1] else { panic!() };
    assert_eq!(module.constants[late].kind, ConstantKind::Global(GlobalId(1)));
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}{}", SAMPLE.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(operations(&parse(&saved).unwrap()), operations(&parse(SAMPLE).unwrap()));
}

#[test]
fn typed_pointers_are_read_as_opaque_ones() {
    let old = "%node = type { i32, %node addrspace(1)*, void (%node)* }
        define i32 @f(%node addrspace(1)* nocapture %p) {
          %q = getelementptr %node, %node addrspace(1)* %p, i32 0, i32 0
          %r = load i32, i32 addrspace(1)* %q
          ret i32 %r
        }";
    let module = parse(old).unwrap();
    assert_eq!(
        module.types[module.functions[0].parameters[0].ty],
        Type::Pointer(AddressSpace::GLOBAL)
    );
    assert_eq!(module.functions[0].refusal, None);
}

#[test]
fn the_spellings_of_2016_become_todays() {
    let pairs = [
        (
            "%r = call i32 @llvm.amdgcn.buffer.atomic.add(i32 %a, <4 x i32> %v, i32 0, i32 %a, i1 1)",
            "%r = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %a, <4 x i32> %v, i32 %a, i32 0, i32 2)",
        ),
        (
            "%r = call float @llvm.amdgcn.buffer.load.f32(<4 x i32> %v, i32 %a, i32 8, i1 1, i1 0)",
            "%r = call float @llvm.amdgcn.struct.buffer.load.f32(<4 x i32> %v, i32 %a, i32 8, i32 0, i32 1)",
        ),
        (
            "call void @llvm.AMDGPU.kill(float %x)",
            "%k = fcmp oge float %x, 0.0\ncall void @llvm.amdgcn.kill(i1 %k)",
        ),
        (
            "%r = call <4 x float> @llvm.SI.image.sample.i32(i32 %a, <8 x i32> %d, <4 x i32> %v, i32 15, i32 1, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0)",
            "%s = bitcast i32 %a to float
             %r = call <4 x float> @llvm.amdgcn.image.sample.1d.v4f32.f32(i32 15, float %s, <8 x i32> %d, <4 x i32> %v, i1 1, i32 0, i32 2)",
        ),
    ];
    let listing = |body| {
        let module = parse(&in_function(body)).unwrap();
        let function = &module.functions[0];
        let operand = |&value| module.constant_bits(value).ok_or(value);
        let line = |one: &Instruction| {
            (one.operation, function.operands(one).iter().map(operand).collect::<Vec<_>>())
        };
        function.instructions.iter().map(line).collect::<Vec<_>>()
    };
    for (old, new) in pairs {
        assert_eq!(listing(old), listing(new), "{old}");
    }
}

#[test]
fn invalid_ir_is_refused_at_its_cause() {
    let cases = [
        ("%r = add i32 %x, 1", "has type `float`, but `i32` is needed", "%x"),
        ("%r = add i32 %b, 1", "`%b` is not defined", "%b"),
        ("%a = add i32 1, 1", "defined twice", "%a"),
        ("%r = add i32 %r, 1", "operand 1 is not defined on every path", "%r = add i32 %r, 1"),
        ("%r = fadd float %x, 0.1", "expected an exact value of type `float`", "0.1"),
        ("%r = zext i32 %a to i8", "cannot make `i8` of `i32`", "zext i32 %a to i8"),
        ("%r = xor nsw i32 %a, 1", "does not take these flags", "xor nsw i32 %a, 1"),
        ("%r = load i32, ptr %p, align 3", "power of two", "3"),
        ("%r = load <5000 x i8>, ptr %p", "between 1 and 4096", "5000"),
        ("%r = load i2000, ptr %p", "between 1 and 1024", "i2000"),
        ("%r = extractvalue {i32} undef, 1", "no such member", "1"),
        ("br label %0\nb:", "entry block", "br label %0"),
        ("br label %b\nb: %r = phi i32 [ 0, %b ]", "each predecessor", "%r = phi i32 [ 0, %b ]"),
        ("call void @missing()", "`@missing` is not defined", "@missing"),
        ("store i32 0, ptr %p, !tbaa !9", "metadata is not defined", "!9"),
        (
            "br i1 true, label %l, label %j\nl: %r = add i32 1, 1\nbr label %j\nj: store i32 %r, ptr %p",
            "not defined on every path",
            "store i32 %r, ptr %p",
        ),
    ];
    for (body, wanted, place) in cases {
        let text = in_function(body);
        let (message, found) = explain(&text, &parse(&text).expect_err(body));
        assert!(message.contains(wanted), "{body}: {message}");
        assert_eq!(found, place);
    }
}

#[test]
fn what_cannot_compile_refuses_only_its_function() {
    let cases = [
        ("%r = call i32 @llvm.amdgcn.workitem.id.w()", "not an intrinsic"),
        ("%r = call float @llvm.fabs.f32(i32 %a)", "does not take `i32` here"),
        ("call void @llvm.amdgcn.s.sleep(i32 %a)", "must be a constant"),
        ("call void @llvm.amdgcn.s.sleep(i32 65536)", "from 0 to 65535"),
        (
            "%r = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %a, i32 1, i32 16, i32 15, i1 0)",
            "from 0 to 15",
        ),
        ("%r = call float @llvm.amdgcn.interp.mov(i32 0, i32 4, i32 0, i32 %a)", "channel below 4"),
        ("call void asm \"s_nop 0\", \"\"()", "inline assembly"),
        ("call void %p()", "indirect calls"),
        ("call void @g(i32 0)", "signature of `g`"),
        ("%r = load fp128, ptr %p", "`fp128` is not supported"),
        ("%r = load [99999999999 x {}], ptr %p", "more than the limit"),
    ];
    for (body, wanted) in cases {
        let module = parse(&(in_function(body) + "define void @g() { ret void }")).expect(body);
        let refusal = module.functions[0].refusal.as_ref().expect(body);
        assert!(refusal.message.contains(wanted), "{body}: {refusal}");
        assert_eq!(module.functions[1].refusal, None);
    }
}

#[test]
fn an_unknown_intrinsic_gets_the_nearest_name() {
    let module = parse(&in_function("%r = call float @llvm.amdgcn.rpc.f32(float %x)")).unwrap();
    let help = module.functions[0].refusal.as_ref().and_then(|refusal| refusal.help.as_deref());
    assert_eq!(help, Some("did you mean `llvm.amdgcn.rcp`?"));
}

#[test]
fn other_formats_and_targets_are_named() {
    let message = |bytes: &[u8]| source_text(bytes).and_then(parse).unwrap_err().message;
    assert!(message(b"BC\xc0\xde").contains("bitcode"));
    assert!(message(b"\x03\x02\x23\x07").contains("SPIR-V"));
    assert!(message(b"\n\xe9").contains("line 2 is not UTF-8"));
    let x86 = b"target datalayout = \"e-p270:32:32\"\ntarget triple = \"x86_64-pc-linux\"";
    assert!(message(x86).contains("is for `x86_64-pc-linux`"));
    assert!(message(b"target datalayout = \"e-p:32:32\"").contains("data layout"));
}

#[test]
fn deep_nesting_is_refused_and_does_not_overflow_the_stack() {
    let chain: String = (0..5000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    let deep = [
        format!("@g = external global {}", "[1 x ".repeat(100_000)),
        format!("!0 = {}", "!{".repeat(100_000)),
        chain,
    ];
    for text in deep {
        assert!(parse(&text).unwrap_err().message.contains("nested more deeply"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_text_gives_a_module_or_a_place_within_it(
        [start, other] in [0..SAMPLE.len(), 0..SAMPLE.len()],
        [removed, added] in [0..12usize, 0..12usize],
    ) {
        let part = |from: usize, to: usize| &SAMPLE[SAMPLE.floor_char_boundary(from)..SAMPLE.floor_char_boundary(to)];
        let text = [part(0, start), part(other, other + added), part(start + removed, SAMPLE.len())].concat();
        if let Err(Diagnostic { span, .. }) = parse(&text) {
            prop_assert!(text.get(span.start as usize..span.end as usize).is_some());
        }
    }
}
