//! The vector ALU's integer instructions.

use super::Outputs;
use crate::isa::Opcode;
use crate::semantics::Domain;
use crate::semantics::integer::*;

#[inline]
pub(super) fn compute<D: Domain>(
    opcode: Opcode,
    [a, b, c]: [D; 3],
    saturate: bool,
    lane: D,
) -> Outputs<D> {
    use Opcode::*;
    let limited = |(value, flag): (D, D), limit: i128| {
        (if saturate { flag.select(value.like(limit), value) } else { value }, flag)
    };
    let (value, flag) = match opcode {
        v_add_co_u32 => limited(add_with_carry(a, b, D::truth(false)), -1),
        v_sub_co_u32 => limited(subtract_with_borrow(a, b, D::truth(false)), 0),
        v_subrev_co_u32 => limited(subtract_with_borrow(b, a, D::truth(false)), 0),
        v_addc_co_u32 => limited(add_with_carry(a, b, c), -1),
        v_subb_co_u32 => limited(subtract_with_borrow(a, b, c), 0),
        v_subbrev_co_u32 => limited(subtract_with_borrow(b, a, c), 0),
        v_mad_u64_u32 | v_mad_i64_i32 => {
            let signed = opcode == v_mad_i64_i32;
            let product = wide_product(signed, a, b);
            // The flag is bit 64 of the exact sum.
            let flag = product.add_overflows(signed, c) ^ (D::truth(signed) & (product + c).sign());
            (add(signed, saturate, product, c), flag)
        }
        // Each source is the register of the other def.
        v_swap_b32 => (a, b),
        _ => return Outputs::plain(result(opcode, [a, b, c], saturate, lane)),
    };
    Outputs { value, flag }
}

#[inline]
fn result<D: Domain>(opcode: Opcode, [a, b, c]: [D; 3], saturate: bool, lane: D) -> D {
    use Opcode::*;
    let mad =
        |signed, bits, addend| multiply_add(signed, saturate, a.trunc(bits), b.trunc(bits), addend);
    let accumulate = |term: D| add(false, saturate, term, c);
    let below = |first: u32| ones(D::constant(64, 0), lane).extract(first, 32);
    match opcode {
        v_mov_b32 => a,
        v_cndmask_b32 => c.select(b, a),
        v_add_u32 | v_add_u16 => add(false, saturate, a, b),
        v_add_i32 | v_add_i16 => add(true, saturate, a, b),
        v_sub_u32 | v_sub_u16 => subtract(false, saturate, a, b),
        v_sub_i32 | v_sub_i16 => subtract(true, saturate, a, b),
        v_subrev_u32 | v_subrev_u16 => subtract(false, saturate, b, a),
        v_mul_lo_u32 | v_mul_lo_u16 => a * b,
        v_mul_hi_u32 | v_mul_hi_i32 => wide_product(opcode == v_mul_hi_i32, a, b).high_half(),
        v_mul_u32_u24 | v_mul_i32_i24 => mad(opcode == v_mul_i32_i24, 24, a.like(0)),
        v_mad_u32_u24 | v_mad_i32_i24 => mad(opcode == v_mad_i32_i24, 24, c),
        v_mul_hi_u32_u24 | v_mul_hi_i32_i24 => {
            let signed = opcode == v_mul_hi_i32_i24;
            let low_24 = |x: D| x.trunc(24).extend(signed, 32);
            wide_product(signed, low_24(a), low_24(b)).high_half()
        }
        v_mad_u16 | v_mad_legacy_u16 | v_mad_u32_u16 => mad(false, 16, c),
        v_mad_i16 | v_mad_legacy_i16 | v_mad_i32_i16 => mad(true, 16, c),
        v_min_u32 | v_min_u16 => a.minimum(false, b),
        v_min_i32 | v_min_i16 => a.minimum(true, b),
        v_max_u32 | v_max_u16 => a.maximum(false, b),
        v_max_i32 | v_max_i16 => a.maximum(true, b),
        v_min3_u32 | v_min3_u16 => a.minimum(false, b).minimum(false, c),
        v_min3_i32 | v_min3_i16 => a.minimum(true, b).minimum(true, c),
        v_max3_u32 | v_max3_u16 => a.maximum(false, b).maximum(false, c),
        v_max3_i32 | v_max3_i16 => a.maximum(true, b).maximum(true, c),
        v_med3_u32 | v_med3_u16 => median(false, a, b, c),
        v_med3_i32 | v_med3_i16 => median(true, a, b, c),
        v_lshlrev_b16 | v_lshlrev_b32 | v_lshlrev_b64 => shift_left(b, a),
        v_lshrrev_b16 | v_lshrrev_b32 | v_lshrrev_b64 => shift_right(false, b, a),
        v_ashrrev_i16 | v_ashrrev_i32 | v_ashrrev_i64 => shift_right(true, b, a),
        v_and_b32 => a & b,
        v_or_b32 => a | b,
        v_xor_b32 => a ^ b,
        v_xnor_b32 => !(a ^ b),
        v_not_b32 => !a,
        v_xad_u32 => (a ^ b) + c,
        v_lshl_add_u32 => shift_left(a, b) + c,
        v_add_lshl_u32 => shift_left(a + b, c),
        v_add3_u32 => a + b + c,
        v_lshl_or_b32 => shift_left(a, b) | c,
        v_and_or_b32 => (a & b) | c,
        v_or3_b32 => a | b | c,
        v_bfrev_b32 => a.reverse_bits(),
        v_ffbh_u32 => first_one_from_top(a),
        v_ffbl_b32 => first_one_from_bottom(a),
        v_ffbh_i32 => first_unlike_sign(a),
        v_bcnt_u32_b32 => a.count_ones() + b,
        v_mbcnt_lo_u32_b32 => (a & below(0)).count_ones() + b,
        v_mbcnt_hi_u32_b32 => (a & below(32)).count_ones() + b,
        v_bfe_u32 | v_bfe_i32 => bit_field(opcode == v_bfe_i32, a, b, amount(a, c)),
        v_bfi_b32 => (a & b) | (!a & c),
        v_bfm_b32 => shift_left(ones(a, amount(a, a)), b),
        v_alignbit_b32 => funnel_right(a, b, c),
        v_alignbyte_b32 => funnel_right(a, b, c.shl(c.like(3))),
        v_perm_b32 => from_parts(4, |index| permuted_byte(b.concat(a), byte(c, index))),
        v_lerp_u8 => from_parts(4, |index| {
            let round = c.bit(8 * index).zext(9);
            (byte(a, index).zext(9) + byte(b, index).zext(9) + round).extract(1, 8)
        }),
        v_sad_u8 => accumulate(distance(a, b, 8, false)),
        v_sad_hi_u8 => accumulate(distance(a, b, 8, false).shl(a.like(16))),
        v_sad_u16 => accumulate(distance(a, b, 16, false)),
        v_sad_u32 => accumulate(distance(a, b, 32, false)),
        v_msad_u8 => accumulate(distance(a, b, 8, true)),
        v_qsad_pk_u16_u8 | v_mqsad_pk_u16_u8 | v_mqsad_u32_u8 => from_parts(4, |index| {
            let bits = c.width() / 4;
            let sum = distance(a.extract(8 * index, 32), b, 8, opcode != v_qsad_pk_u16_u8);
            add(false, saturate, sum.trunc(bits), c.extract(bits * index, bits))
        }),
        v_cvt_pk_u16_u32 => {
            from_parts(2, |index| [a, b][index as usize].zext(33).saturate(false, 16))
        }
        v_cvt_pk_i16_i32 => a.saturate(true, 16).concat(b.saturate(true, 16)),
        v_sat_pk_u8_i16 => a.low_half().saturate(false, 8).concat(a.high_half().saturate(false, 8)),
        v_dot2_u32_u16 | v_dot2_i32_i16 => dot(opcode == v_dot2_i32_i16, saturate, 16, [a, b, c]),
        v_dot4_u32_u8 | v_dot4_i32_i8 => dot(opcode == v_dot4_i32_i8, saturate, 8, [a, b, c]),
        v_dot8_u32_u4 | v_dot8_i32_i4 => dot(opcode == v_dot8_i32_i4, saturate, 4, [a, b, c]),
        _ => unreachable!("{opcode} is not a vector integer computation"),
    }
}

#[inline]
fn add<D: Domain>(signed: bool, saturate: bool, a: D, b: D) -> D {
    if saturate { a.add_saturating(signed, b) } else { a + b }
}

#[inline]
fn subtract<D: Domain>(signed: bool, saturate: bool, a: D, b: D) -> D {
    if saturate { a.sub_saturating(signed, b) } else { a - b }
}

#[inline]
fn multiply_add<D: Domain>(signed: bool, saturate: bool, a: D, b: D, addend: D) -> D {
    let at =
        |width| a.extend(signed, width) * b.extend(signed, width) + addend.extend(signed, width);
    if saturate { at(64).saturate(signed, addend.width()) } else { at(addend.width()) }
}

fn median<D: Domain>(signed: bool, a: D, b: D, c: D) -> D {
    a.minimum(signed, b).maximum(signed, a.maximum(signed, b).minimum(signed, c))
}

fn byte<D: Domain>(x: D, index: u32) -> D {
    x.extract(8 * index, 8)
}

/// One of eight bytes, the sign of one of four halves, or a constant.
fn permuted_byte<D: Domain>(bytes: D, selector: D) -> D {
    let below = |limit| selector.ult(selector.like(limit));
    let sign = part(bytes, selector, 16).sign().sext(8);
    let constant = below(13).select(selector.like(0), selector.like(-1));
    below(8).select(part(bytes, selector, 8), below(12).select(sign, constant))
}

/// The sum of the distances between unsigned parts. With `masked`, zeros of `b` do not count.
fn distance<D: Domain>(a: D, b: D, bits: u32, masked: bool) -> D {
    (0..32 / bits).fold(a.like(0), |sum, index| {
        let (a, b) = (a.extract(bits * index, bits), b.extract(bits * index, bits));
        let distance = a.maximum(false, b) - a.minimum(false, b);
        sum + (D::truth(masked) & b.is(0)).select(b, distance).zext(32)
    })
}

fn dot<D: Domain>(signed: bool, saturate: bool, bits: u32, [a, b, c]: [D; 3]) -> D {
    let width = if saturate { 64 } else { 32 };
    let sum = (0..32 / bits).fold(c.extend(signed, width), |sum, index| {
        let part = |x: D| x.extract(bits * index, bits).extend(signed, width);
        sum + part(a) * part(b)
    });
    if saturate { sum.saturate(signed, 32) } else { sum }
}
