//! The meanings against values from the manual, and against each other.

use fastrand::Rng;

use super::*;
use crate::isa::Opcode::{self, *};
use crate::isa::{Kind, Modifiers, Os, Processor, Sdwa, Select, Slot, Target, Unused};

const OLD: u32 = 0xaaaa_bbbb;

fn machine(processor: Processor, denormals: bool) -> Machine {
    let mode = FloatMode {
        denormals32: denormals,
        denormals16_64: true,
        may_flush: false,
        ieee: true,
        dx10_clamp: true,
    };
    Machine { target: Target::new(processor, Os::Hsa), mode }
}

fn register_width(slot: &Slot) -> u32 {
    let is_bit = matches!(slot.kind, Kind::Mask | Kind::Vcc | Kind::Scc);
    if is_bit { 1 } else { 32 * u32::from(slot.ty.dwords()) }
}

fn run_with(machine: Machine, opcode: Opcode, modifiers: Modifiers, sources: &[u64]) -> (u64, u64) {
    let slots = opcode.info().sources.iter().zip(sources);
    let sources: Vec<_> =
        slots.map(|(slot, &bits)| Bits::new(register_width(slot), bits)).collect();
    let outputs =
        execute(opcode, &modifiers, &sources, Bits::new(32, OLD), Bits::new(6, 40u8), machine);
    (outputs.value.u64(), outputs.flag.u64())
}

fn run(opcode: Opcode, sources: &[u64]) -> (u64, u64) {
    run_with(machine(Processor::Gfx906, true), opcode, Modifiers::default(), sources)
}

#[test]
fn instructions_give_the_values_of_the_manual() {
    let cases: &[(Opcode, &[u64], u64)] = &[
        (s_absdiff_i32, &[0x8000_0000, 1], 0x7fff_ffff),
        (s_bfe_i32, &[0xf0, 4 << 16 | 4], 0xffff_ffff),
        (s_flbit_i32, &[0xffff_3333], 16),
        (s_wqm_b64, &[0x0120], 0x0ff0),
        (v_sad_u32, &[0xffff_fffb, 0, 0], 0xffff_fffb),
        (v_alignbyte_b32, &[0x1122_3344, 0x5566_7788, 5], 0x4455_6677),
        (v_perm_b32, &[0x8011_2233, 0x4455_6677, 0x0c0b_0400], 0x00ff_3377),
        (v_mbcnt_hi_u32_b32, &[0xffff_ffff, 32], 40),
        (v_mul_hi_i32_i24, &[0x80_0000, 0x80_0000], 0x4000),
        (v_fract_f32, &[0x8000_0001], 0x3f7f_ffff),
        (v_sin_f32, &[0x3e80_0000], 0x3f80_0000),
        (v_sin_f32, &[0x8000_0000], 0x8000_0000),
        (v_rsq_f32, &[0x8000_0000], 0xff80_0000),
        (v_rcp_f32, &[1], 0x7f80_0000),
        (v_frexp_exp_i32_f32, &[1], -148_i32 as u32 as u64),
        (v_frexp_mant_f32, &[3], 0x3f40_0000),
        (v_cvt_pkrtz_f16_f32, &[0x7f00_0000, 0x3f80_1fff], 0x3c00_7bff),
        (v_cvt_u32_f32, &[0xbf80_0000], 0),
        (v_cvt_off_f32_i4, &[8], 0xbf00_0000),
        (v_mul_legacy_f32, &[0, 0x7f80_0000], 0),
        (v_min_f32, &[0, 0x8000_0000], 0x8000_0000),
        (v_trig_preop_f64, &[0, 0], std::f64::consts::FRAC_2_PI.to_bits() - 1),
    ];
    for &(opcode, sources, expected) in cases {
        assert_eq!(run(opcode, sources).0, expected, "{opcode} {sources:x?}");
    }
}

#[test]
fn a_16_bit_result_keeps_or_clears_the_other_half() {
    let ones = [0x3c00; 3];
    assert_eq!(run(v_fma_f16, &ones).0, 0xaaaa_4000);
    assert_eq!(run(v_fma_legacy_f16, &ones).0, 0x4000);
    assert_eq!(run(v_mac_f16, &ones).0, 0xaaaa_4000);
    assert_eq!(
        run_with(machine(Processor::Gfx803, true), v_mac_f16, Modifiers::default(), &ones).0,
        0x4000
    );
}

#[test]
fn the_table_knows_whose_scc_says_that_the_result_is_not_zero() {
    let mut random = Rng::with_seed(3);
    for &opcode in Opcode::ALL {
        let info = opcode.info();
        let has_both = computes(opcode) && info.defs.get(1).is_some_and(|it| it.kind == Kind::Scc);
        let mut agrees = || {
            let mut number = || [0, 1, u64::MAX, random.u64(..)][random.usize(..4)];
            let (value, flag) = run(opcode, &[number(), number(), number()]);
            (value != 0) == (flag != 0)
        };
        // An instruction that writes exec tests that, while its result may be the old mask.
        let holds = has_both && !info.writes_exec && (0..400).all(|_| agrees());
        assert_eq!(info.scc_is_nonzero, holds, "{opcode}");
    }
}

#[test]
fn sdwa_reads_and_writes_parts() {
    let add = |unused| {
        let sources = [Select::Byte3, Select::Word0];
        let sdwa = Sdwa { sources, sign_extend: 1, destination: Select::Byte1, unused };
        let modifiers = Modifiers { sdwa, ..Modifiers::default() };
        run_with(machine(Processor::Gfx900, true), v_add_u32, modifiers, &[0xfd00_0000, 0x7_0001]).0
    };
    assert_eq!(
        [Unused::Pad, Unused::SignExtend, Unused::Preserve].map(add),
        [0xfe00, 0xffff_fe00, 0xaaaa_febb]
    );
}

/// AMD's sequence for a correctly rounded quotient.
fn divide(numerator: Bits, denominator: Bits) -> Bits {
    let [scale, reciprocal, fmas, fixup] = match numerator.width() {
        32 => [v_div_scale_f32, v_rcp_f32, v_div_fmas_f32, v_div_fixup_f32],
        _ => [v_div_scale_f64, v_rcp_f64, v_div_fmas_f64, v_div_fixup_f64],
    };
    let (n, d) = (numerator.u64(), denominator.u64());
    let bits = |(value, _): (u64, u64)| Bits::new(numerator.width(), value);
    let (top, bottom) = (run(scale, &[n, d, n]), bits(run(scale, &[d, d, n])));
    let rough = bits(run(reciprocal, &[bottom.u64()]));
    let inverse = bottom.fneg().fma(rough, rough.like_float(1.0)).fma(rough, rough);
    let rest = |quotient: Bits| bottom.fneg().fma(quotient, bits(top));
    let first = bits(top).fmul(inverse);
    let second = rest(first).fma(inverse, first);
    let quotient = run(fmas, &[rest(second).u64(), inverse.u64(), second.u64(), top.1]);
    bits(run(fixup, &[quotient.0, d, n]))
}

#[test]
fn the_division_steps_round_correctly() {
    let mut random = Rng::with_seed(1);
    for width in [32, 64] {
        for _ in 0..20_000 {
            let mut number = || {
                let bits = Bits::new(width, random.u64(..));
                let shift = bits.like(random.i128(0..width.into()));
                [bits, bits, bits.lshr(shift), bits.shl(shift)][random.usize(..4)]
            };
            let (numerator, denominator) = (number(), number());
            let expected = numerator.fdiv(denominator);
            assert_eq!(divide(numerator, denominator), expected, "{numerator:?} / {denominator:?}");
        }
    }
}

#[test]
fn a_column_agrees_with_its_lanes_on_every_instruction() {
    let mut random = Rng::with_seed(2);
    let runs = |opcode: &&Opcode| computes(**opcode) && **opcode != v_mqsad_u32_u8;
    for &opcode in Opcode::ALL.iter().filter(runs) {
        let info = opcode.info();
        let mut column = |width| {
            let values: Vec<u64> = (0..64).map(|_| random.u64(..) >> random.u32(..48)).collect();
            Column::from_fn(width, |lane| values[lane])
        };
        let sources: Vec<Column> =
            info.sources.iter().map(|slot| column(register_width(slot))).collect();
        let (old, lanes) = (column(register_width(&info.defs[0])), column(6));
        let modifiers = Modifiers { clamp: random.bool(), ..Modifiers::default() };
        let machine = machine(Processor::Gfx906, random.bool());
        let all = execute(opcode, &modifiers, &sources, old, lanes, machine);
        for lane in 0..64 {
            let of = |column: &Column| Bits::new(column.width(), column.values()[lane]);
            let sources: Vec<Bits> = sources.iter().map(of).collect();
            let one = execute(opcode, &modifiers, &sources, of(&old), of(&lanes), machine);
            assert_eq!(
                (of(&all.value), of(&all.flag)),
                (one.value, one.flag),
                "{opcode} {sources:?}"
            );
            assert_eq!(one.value.width(), old.width(), "{opcode}");
        }
    }
}

#[test]
fn only_certain_results_are_folded() {
    let fold = |op: Op, operands: &[u64]| fold(op, operands, machine(Processor::Gfx900, false));
    let float = |generic| Op::Generic(generic, Type::B32);
    assert_eq!(fold(v_rcp_f32.into(), &[0x4000_0000]), Some(0x3f00_0000));
    assert_eq!(fold(v_rcp_f32.into(), &[0x4040_0000]), None);
    assert_eq!(fold(float(Generic::Fadd), &[0x7f80_0000, 0xff80_0000]), None);
    assert_eq!(fold(float(Generic::Fadd), &[1, 1]), Some(0));
    assert_eq!(fold(float(Generic::Fmuladd), &[0x3f80_0001, 0x3f80_0001, 0xbf80_0002]), None);
    assert_eq!(fold(float(Generic::Widen), &[1]), None);
}

#[test]
fn facts_follow_an_index_computation() {
    let of = |generic, operands: &[Facts]| {
        Facts::of(Op::Generic(generic, Type::B32), operands, machine(Processor::Gfx900, true))
    };
    let constant = |bits| Facts::constant(Type::B32, bits);
    let index = of(Generic::And, &[Facts::unknown(Type::B32), constant(1023)]);
    let offset = of(Generic::Add, &[of(Generic::Mul, &[index, constant(12)]), constant(2)]);
    assert_eq!((offset.umax, offset.zeros, offset.ones), (1023 * 12 + 2, 0xffff_c001, 2));
    assert_eq!(of(Generic::Ult, &[offset, constant(1 << 20)]).value(Type::B1), Some(1));
    assert_eq!(of(Generic::Ashr, &[Facts::unknown(Type::B32), constant(8)]).sign_bits, 9);
}
