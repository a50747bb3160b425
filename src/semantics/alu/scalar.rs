//! The scalar ALU.

use super::{Outputs, compare_integers};
use crate::isa::{Format, Opcode};
use crate::semantics::Domain;
use crate::semantics::integer::*;

pub(super) fn compute<D: Domain>(
    opcode: Opcode,
    [a, b, c]: [D; 3],
    immediate: D,
    exec: D,
) -> Outputs<D> {
    use Opcode::*;
    let info = opcode.info();
    if let Some(condition) = info.condition {
        let b =
            if info.format == Format::Sopk { immediate.extend(condition.signed, 32) } else { b };
        return Outputs::plain(compare_integers(condition, a, b));
    }
    let shifted_sum = |by: i128| {
        let sum = a.zext(64).shl(a.like(by)) + b.zext(64);
        (a.shl(a.like(by)) + b, !sum.high_half().is(0))
    };
    let (value, flag) = match opcode {
        s_add_u32 => add_with_carry(a, b, D::truth(false)),
        s_sub_u32 => subtract_with_borrow(a, b, D::truth(false)),
        s_addc_u32 => add_with_carry(a, b, c),
        s_subb_u32 => subtract_with_borrow(a, b, c),
        s_add_i32 => (a + b, a.add_overflows(true, b)),
        s_addk_i32 => (a + immediate.sext(32), a.add_overflows(true, immediate.sext(32))),
        s_sub_i32 => (a - b, a.sub_overflows(true, b)),
        s_min_i32 | s_min_u32 => {
            (a.minimum(opcode == s_min_i32, b), a.less(opcode == s_min_i32, b))
        }
        s_max_i32 | s_max_u32 => {
            (a.maximum(opcode == s_max_i32, b), b.less(opcode == s_max_i32, a))
        }
        s_lshl1_add_u32 => shifted_sum(1),
        s_lshl2_add_u32 => shifted_sum(2),
        s_lshl3_add_u32 => shifted_sum(3),
        s_lshl4_add_u32 => shifted_sum(4),
        _ => {
            let value = result(opcode, [a, if info.writes_exec { exec } else { b }, c], immediate);
            (value, !value.is(0))
        }
    };
    Outputs { value, flag }
}

/// The instructions whose SCC, if they write it, says that the result is not zero.
fn result<D: Domain>(opcode: Opcode, [a, b, c]: [D; 3], immediate: D) -> D {
    use Opcode::*;
    let quads = || a.width() / 4;
    let in_quad = |quad: u32| !a.extract(4 * quad, 4).is(0);
    match opcode {
        s_mov_b32 | s_mov_b64 => a,
        s_movk_i32 => immediate.sext(32),
        s_cmovk_i32 => b.select(immediate.sext(32), a),
        s_cselect_b32 | s_cselect_b64 | s_cmov_b32 | s_cmov_b64 => c.select(a, b),
        s_and_b32 | s_and_b64 | s_and_saveexec_b64 => a & b,
        s_or_b32 | s_or_b64 | s_or_saveexec_b64 => a | b,
        s_xor_b32 | s_xor_b64 | s_xor_saveexec_b64 => a ^ b,
        s_andn2_b32 | s_andn2_b64 | s_andn2_saveexec_b64 | s_andn2_wrexec_b64 => a & !b,
        s_orn2_b32 | s_orn2_b64 | s_orn2_saveexec_b64 => a | !b,
        s_andn1_saveexec_b64 | s_andn1_wrexec_b64 => !a & b,
        s_orn1_saveexec_b64 => !a | b,
        s_nand_b32 | s_nand_b64 | s_nand_saveexec_b64 => !(a & b),
        s_nor_b32 | s_nor_b64 | s_nor_saveexec_b64 => !(a | b),
        s_xnor_b32 | s_xnor_b64 | s_xnor_saveexec_b64 => !(a ^ b),
        s_not_b32 | s_not_b64 => !a,
        s_lshl_b32 | s_lshl_b64 => shift_left(a, b),
        s_lshr_b32 | s_lshr_b64 => shift_right(false, a, b),
        s_ashr_i32 | s_ashr_i64 => shift_right(true, a, b),
        s_bfm_b32 | s_bfm_b64 => {
            let like = D::constant(opcode.info().defs[0].ty.bits(), 0);
            shift_left(ones(like, amount(like, a)), b)
        }
        s_bfe_u32 | s_bfe_u64 => bit_field(false, a, b, b.extract(16, 7)),
        s_bfe_i32 | s_bfe_i64 => bit_field(true, a, b, b.extract(16, 7)),
        s_mul_i32 => a * b,
        s_mulk_i32 => a * immediate.sext(32),
        s_mul_hi_u32 | s_mul_hi_i32 => wide_product(opcode == s_mul_hi_i32, a, b).high_half(),
        s_abs_i32 => a.abs(),
        s_absdiff_i32 => (a - b).abs(),
        s_pack_ll_b32_b16 => a.low_half().concat(b.low_half()),
        s_pack_lh_b32_b16 => a.low_half().concat(b.high_half()),
        s_pack_hh_b32_b16 => a.high_half().concat(b.high_half()),
        s_wqm_b32 | s_wqm_b64 => from_parts(quads(), |quad| in_quad(quad).sext(4)),
        s_quadmask_b32 | s_quadmask_b64 => from_parts(quads(), in_quad).zext(a.width()),
        s_bitreplicate_b64_b32 => from_parts(32, |bit| a.bit(bit).sext(2)),
        s_brev_b32 | s_brev_b64 => a.reverse_bits(),
        s_bcnt0_i32_b32 | s_bcnt0_i32_b64 => (!a).count_ones().resize(32),
        s_bcnt1_i32_b32 | s_bcnt1_i32_b64 => a.count_ones().resize(32),
        s_ff0_i32_b32 | s_ff0_i32_b64 => first_one_from_bottom(!a),
        s_ff1_i32_b32 | s_ff1_i32_b64 => first_one_from_bottom(a),
        s_flbit_i32_b32 | s_flbit_i32_b64 => first_one_from_top(a),
        s_flbit_i32 | s_flbit_i32_i64 => first_unlike_sign(a),
        s_sext_i32_i8 => a.trunc(8).sext(32),
        s_sext_i32_i16 => a.trunc(16).sext(32),
        s_bitset0_b32 | s_bitset0_b64 => b & !shift_left(b.like(1), a),
        s_bitset1_b32 | s_bitset1_b64 => b | shift_left(b.like(1), a),
        s_bitcmp0_b32 | s_bitcmp0_b64 => !shift_right(false, a, b).bit(0),
        s_bitcmp1_b32 | s_bitcmp1_b64 => shift_right(false, a, b).bit(0),
        _ => unreachable!("{opcode} is not a scalar computation"),
    }
}
