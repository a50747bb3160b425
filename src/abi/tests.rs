//! Layouts that were compared with those of llc-22.

use super::data::DataRelocation;
use super::*;
use crate::ir::{self, Module};
use crate::isa::{Os, Processor, Register, Target};

fn module(text: &str) -> Module {
    ir::parse(text).unwrap_or_else(|error| panic!("{}", error.render("test.ll", text)))
}

fn interface(os: Os, text: &str) -> Result<Interface, String> {
    let module = module(text);
    let function = module.definitions().last().unwrap();
    Interface::new(&module, function, Target::new(Processor::Gfx900, os)).map_err(|it| it.message)
}

/// The first location of each parameter.
fn starts(interface: &Interface) -> String {
    let describe = |pieces: &Vec<Piece>| match pieces[0].location {
        Location::Register(register) => register.to_string(),
        Location::Stack(offset) => format!("stack+{offset}"),
        Location::Pixel { slot, dword } => {
            let pixel = &interface.signature.pixel;
            pixel.vgpr(pixel.allocated, slot, dword).map_or("none".into(), |it| it.to_string())
        }
    };
    interface.signature.parameters.iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn vectors_take_a_register_for_each_element_or_pair_of_halves() {
    let text =
        "define void @f(i1, <3 x i8>, <3 x i16>, i48, <2 x i48>, {half, half}, i32) { ret void }";
    assert_eq!(starts(&interface(Os::Hsa, text).unwrap()), "v0 v1 v4 v6 v8 v12 v14");
}

#[test]
fn inreg_arguments_overflow_into_vgprs_or_onto_the_stack() {
    let parameters =
        "(<14 x i32> inreg, <12 x i32> inreg, i32 inreg, <18 x i32>, i8, i64) { ret void }";
    let default = interface(Os::Pal, &format!("define void @f{parameters}")).unwrap();
    assert_eq!(starts(&default), "s16 v0 v12 v13 stack+0 stack+4");
    let graphics = interface(Os::Pal, &format!("define amdgpu_gfx void @f{parameters}")).unwrap();
    assert_eq!(starts(&graphics), "s4 s18 stack+0 v0 v18 v19");
}

#[test]
fn a_waived_implicit_input_frees_its_registers() {
    let text = r#"define void @f(<2 x i32> inreg, i32 inreg) "amdgpu-no-queue-ptr" { ret void }"#;
    assert_eq!(starts(&interface(Os::Hsa, text).unwrap()), "s6 s16");
    let waivers =
        r#""amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-cluster-id-y""#;
    let text = format!("define void @f(i32 inreg, i32 inreg) {waivers} {{ ret void }}");
    assert_eq!(starts(&interface(Os::Hsa, &text).unwrap()), "s13 s16");
}

#[test]
fn a_graphics_function_takes_booleans_on_the_stack() {
    let text = "define amdgpu_gfx void @f(i1, <2 x i1>, i1 inreg, {i1}, i32) { ret void }";
    assert_eq!(starts(&interface(Os::Pal, text).unwrap()), "stack+0 v0 stack+4 stack+8 v2");
}

#[test]
fn only_the_default_convention_extends_every_argument_to_a_dword() {
    for (convention, expected) in
        [("", [32, 32, 32, 32]), ("amdgpu_gfx", [8, 16, 16, 32]), ("amdgpu_cs", [32, 16, 16, 32])]
    {
        let types = "i1 zeroext, i8 zeroext, i16 signext, i24 zeroext";
        let text = format!("define {convention} void @f({types}) {{ ret void }}");
        let parameters = interface(Os::Pal, &text).unwrap().signature.parameters;
        assert_eq!([0, 1, 2, 3].map(|it| parameters[it][0].extended_bits), expected, "{text}");
    }
}

#[test]
fn a_result_goes_to_memory_if_the_attributes_allow_too_few_vgprs() {
    for (attributes, most) in [
        ("", 64),
        (r#""amdgpu-flat-work-group-size"="1,64""#, 136),
        (r#""amdgpu-waves-per-eu"="10""#, 24),
        (r#""amdgpu-waves-per-eu"="8,6""#, 64),
        (r#""amdgpu-num-vgpr"="8""#, 8),
        (r#""amdgpu-num-vgpr"="28" "amdgpu-waves-per-eu"="4,5""#, 64),
    ] {
        let registers = |count| {
            let text =
                format!("define amdgpu_gfx [{count} x i32] @f() {attributes} {{ unreachable }}");
            interface(Os::Pal, &text).unwrap().results.len()
        };
        assert_eq!([most, most + 1].map(registers), [most, 0], "{attributes}");
    }
}

#[test]
fn a_shader_returns_floats_in_vgprs_and_the_rest_in_sgprs() {
    let text = "define amdgpu_vs {i32, float, double, <3 x half>} @f(i32 inreg) { unreachable }";
    let shader = interface(Os::Mesa, text).unwrap();
    assert_eq!(format!("{:?}", shader.results), "[s0, v0, s1, s2, v1, v2]");
    assert_eq!((starts(&shader).as_str(), shader.ending), ("s2", Ending::Epilogue));
}

#[test]
fn variables_follow_the_lds_and_gds_that_attributes_reserve() {
    let text = r#"@counter = addrspace(2) global i32 poison
        define amdgpu_kernel void @f() "amdgpu-lds-size"="32,64" "amdgpu-gds-size"="16" {
          %old = atomicrmw add ptr addrspace(2) @counter, i32 1 monotonic
          ret void
        }"#;
    let lds = interface(Os::Hsa, text).unwrap().lds;
    assert_eq!((lds.bytes, lds.gds_bytes), (32, 20));
}

#[test]
fn a_pixel_shader_always_has_barycentrics() {
    let text = "define amdgpu_ps float @f(<2 x float>, <2 x float>, <2 x float>, <3 x float>,
        <2 x float>, <2 x float>, <2 x float>, float, float %x) { ret float %x }";
    let shader = interface(Os::Pal, text).unwrap();
    assert_eq!((shader.signature.pixel.allocated, shader.signature.pixel.enabled), (0x101, 0x101));
    assert_eq!(starts(&shader), "v0 none none none none none none none v2");
}

#[test]
fn barycentrics_stay_enabled_when_the_code_reads_fewer_inputs_than_the_ir() {
    let text = r#"define amdgpu_ps float @f(<2 x float>, <2 x float>, <2 x float>, <3 x float>,
        <2 x float>, <2 x float>, <2 x float>, float, float, float, float, float %w)
        "InitialPSInputAddr"="16" { %unused = fneg float %w ret float 0.0 }"#;
    let mut shader = interface(Os::Mesa, text).unwrap();
    shader.place_inputs(&[]);
    assert_eq!((shader.signature.pixel.allocated, shader.signature.pixel.enabled), (16, 16));
}

#[test]
fn a_kernel_enables_only_what_it_uses_where_its_object_can_say_so() {
    let registers = |os| {
        let mut kernel = interface(os, "define amdgpu_kernel void @f(i32) { ret void }").unwrap();
        for value in [SystemValue::ArgumentPointer, SystemValue::WorkGroupZ, SystemValue::WorkItemZ]
        {
            kernel.input(Source::Launch { value, dword: 0 });
        }
        kernel.place_inputs(&[true; 3]);
        format!("{:?}", kernel.inputs.iter().flat_map(|input| input.register).collect::<Vec<_>>())
    };
    assert_eq!(registers(Os::Hsa), "[s0, s3, v2]");
    assert_eq!(registers(Os::Pal), "[s4, s10, v2]");
}

#[test]
fn kernel_arguments_are_aligned_and_followed_by_the_hidden_ones() {
    let text = "define amdgpu_kernel void @f(i8, <3 x i16>, {i8, i64},
        ptr addrspace(4) byref([3 x i32]) align 32, i24) { ret void }";
    let offsets = |os| {
        let kernel = interface(os, text).unwrap().kernel.unwrap();
        kernel
            .arguments
            .iter()
            .map(|it| it.offset)
            .chain([kernel.hidden_offset])
            .collect::<Vec<_>>()
    };
    assert_eq!(offsets(Os::Hsa), [0, 8, 16, 32, 44, 48]);
    assert_eq!(offsets(Os::None), [36, 44, 52, 68, 80, 84]);
}

#[test]
fn the_work_group_size_limits_the_vgprs() {
    let vgprs = |size: &str| {
        let text = format!(
            r#"define amdgpu_kernel void @f() "amdgpu-flat-work-group-size"="{size}" {{ ret void }}"#
        );
        interface(Os::Hsa, &text).map(|kernel| kernel.budget.vgprs)
    };
    assert_eq!([vgprs("1,256"), vgprs("1,257"), vgprs("1,1024")], [Ok(256), Ok(128), Ok(64)]);
    assert!(vgprs("1,1025").unwrap_err().contains("not a valid value"));
}

#[test]
fn a_function_keeps_the_registers_that_its_caller_relies_on() {
    let function = interface(Os::Hsa, "define void @f() { ret void }").unwrap();
    let sgprs = [3, 4, 30, 39, 40].map(|it| function.role(Register::sgpr(it)));
    assert_eq!(sgprs, [Role::Reserved, Role::Free, Role::Reserved, Role::Preserved, Role::Free]);
    let vgprs = [39, 40, 48].map(|it| function.role(Register::vgpr(it)));
    assert_eq!(vgprs, [Role::Free, Role::Preserved, Role::Free]);
}

#[test]
fn lds_holds_the_variables_in_use_up_to_its_capacity() {
    let bytes = |large: u32| {
        let text = format!(
            "@small = addrspace(3) global i8 poison
            @unused = addrspace(3) global i64 poison
            @large = addrspace(3) global [{large} x i8] poison, align 4
            define amdgpu_kernel void @f() {{
              store ptr addrspace(3) @small, ptr addrspace(3) @large
              ret void
            }}"
        );
        interface(Os::Hsa, &text).map(|kernel| kernel.lds.bytes)
    };
    assert_eq!([bytes(16), bytes(65535)], [Ok(17), Ok(65536)]);
    assert!(bytes(65536).unwrap_err().contains("bytes of LDS"));
}

#[test]
fn data_has_its_padding_and_relocations() {
    let module = module(
        "@other = external addrspace(1) global [4 x i32]
        @data = addrspace(4) constant {i8, <2 x i4>, i16, ptr addrspace(1)} {i8 1, <2 x i4> <i4 2, i4 3>,
          i16 -2, ptr addrspace(1) getelementptr ([4 x i32], ptr addrspace(1) @other, i32 0, i32 3)}",
    );
    let [object] = &data_objects(&module).unwrap()[..] else { panic!("one variable is defined") };
    assert_eq!(object.bytes[..8], [1, 0x32, 0xfe, 0xff, 0, 0, 0, 0]);
    let symbol = Symbol::external("other");
    assert_eq!(object.relocations, [DataRelocation { offset: 8, bytes: 8, symbol, addend: 12 }]);
}

#[test]
fn a_null_pointer_to_lds_or_private_memory_has_every_bit_set() {
    let module = module(
        "@nulls = addrspace(4) constant {ptr addrspace(3), ptr addrspace(5)} {
          ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)),
          ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))}",
    );
    assert_eq!(data_objects(&module).unwrap()[0].bytes, [0xff; 8]);
}

#[test]
fn an_address_that_is_cut_and_extended_again_is_no_initial_value() {
    let module = module(
        "@other = external addrspace(1) global i32
        @cut = addrspace(1) global ptr inttoptr (i32 ptrtoint (ptr addrspace(1) @other to i32) to ptr)",
    );
    assert!(data_objects(&module).is_err());
}

#[test]
fn a_copy_on_the_stack_has_to_fit_in_scratch_memory() {
    let text = "define void @f(ptr addrspace(5) byval([4294967296 x i8]) %p) { ret void }";
    assert!(interface(Os::Hsa, text).is_err_and(|why| why.contains("`byval`")));
}
