//! The hardware's MODE register.

use super::Cause;
use crate::semantics::FloatMode;

const DX10_CLAMP: u32 = 1 << 8;
const IEEE: u32 = 1 << 9;

/// The mode that a program's first resource register asks for.
pub fn of_resources(rsrc1: u32) -> u32 {
    rsrc1 >> 12 & 0xff | rsrc1 >> 13 & DX10_CLAMP | rsrc1 >> 14 & IEEE
}

pub fn of_float_mode(mode: FloatMode) -> u32 {
    let fields = [
        (mode.denormals32, 0x30),
        (mode.denormals16_64, 0xc0),
        (mode.dx10_clamp, DX10_CLAMP),
        (mode.ieee, IEEE),
    ];
    fields.into_iter().filter_map(|(is_set, bits)| is_set.then_some(bits)).sum()
}

pub fn float_mode(mode: u32) -> Result<FloatMode, Cause> {
    let keeps = |shift: u32| match mode >> shift & 3 {
        0 => Ok(false),
        3 => Ok(true),
        _ => Err(Cause::Unsupported("a mode that flushes only operands or only results")),
    };
    if mode & 15 != 0 {
        return Err(Cause::Unsupported("rounding other than to nearest"));
    }
    Ok(FloatMode {
        denormals32: keeps(4)?,
        denormals16_64: keeps(6)?,
        may_flush: false,
        ieee: mode & IEEE != 0,
        dx10_clamp: mode & DX10_CLAMP != 0,
    })
}
