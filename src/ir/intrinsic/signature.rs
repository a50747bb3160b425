//! Checks a call against an intrinsic's signature.
//!
//! A signature is the result, a colon and the operands, one letter a type:
//!
//! | letters | type |
//! |---|---|
//! | `v b c s w q` | void, i1, i8, i16, i32, i64 |
//! | `h f d m` | half, float, double, metadata |
//! | `H S Q D C` | `<2 x half>`, `<2 x i16>`, `<4 x i32>`, `<8 x i32>`, `ptr addrspace(4)` |
//! | `j n k` | any integer, i32 or i64, i32 or a vector of it |
//! | `p l r` | any pointer, an LDS or GDS pointer, a buffer descriptor |
//! | `I J`, `F K`, `P` | integers, floats, pointers: scalars, or vectors of one length |
//! | `B` | i1, or a vector of that length |
//! | `G N A` | half, float or double; i32 or i64; any scalar or vector |
//! | `W O` | any integer, any type of 32 bits |
//! | `V U E` | a vector of integers, a vector of floats, their element |
//! | `X Y Z` | 16 or 32 bits: a float, a float, an integer |
//! | `T` | `A`, alone or in `{ A, i32 }` |
//!
//! A capital from the row of `I` on means the same type wherever it occurs. `#` makes the next
//! operand an immediate, of as many bits as a number after it says. `?` lets it be absent, `*`
//! allows any further ones, and `{}` is a structure.

use super::{ImageOperation, Intrinsic, LaneIntrinsic};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    AddressSpace, FloatPredicate, IntegerPredicate, Module, Type, TypeId, Types, Value,
};

struct Matcher<'a> {
    types: &'a Types,
    /// The type of each capital letter so far, or void.
    bound: [TypeId; 26],
    length: Option<Option<u32>>,
}

impl Matcher<'_> {
    fn bind(&mut self, letter: u8, ty: TypeId) -> bool {
        let bound = &mut self.bound[usize::from(letter - b'A')];
        if *bound == TypeId::VOID {
            *bound = ty;
        }
        *bound == ty
    }

    fn matches(&mut self, letter: u8, ty: TypeId) -> bool {
        let types = self.types;
        let (element, length) = (types.scalar(ty), types.vector_length(ty));
        let space = types.address_space(ty).filter(|_| length.is_none());
        let mut shaped = || *self.length.get_or_insert(length) == length;
        let fits = match letter {
            b'v' => return ty == TypeId::VOID,
            b'b' => return ty == TypeId::I1,
            b'c' => return ty == TypeId::I8,
            b's' => return ty == TypeId::I16,
            b'w' => return ty == TypeId::I32,
            b'q' => return ty == TypeId::I64,
            b'h' => return ty == TypeId::HALF,
            b'f' => return ty == TypeId::FLOAT,
            b'd' => return ty == TypeId::DOUBLE,
            b'm' => return ty == TypeId::METADATA,
            b'H' => return (element, length) == (TypeId::HALF, Some(2)),
            b'S' => return (element, length) == (TypeId::I16, Some(2)),
            b'Q' => return (element, length) == (TypeId::I32, Some(4)),
            b'D' => return (element, length) == (TypeId::I32, Some(8)),
            b'j' => return matches!(types[ty], Type::Integer(_)),
            b'n' => return matches!(ty, TypeId::I32 | TypeId::I64),
            b'k' => return element == TypeId::I32,
            b'p' => return space.is_some(),
            b'C' => return space == Some(AddressSpace::CONSTANT),
            b'l' => return matches!(space, Some(AddressSpace::LOCAL | AddressSpace::REGION)),
            b'r' => return space == Some(AddressSpace::BUFFER_RESOURCE) || self.matches(b'Q', ty),
            b'T' => return self.matches(b'A', ty) || self.matches_result(b"{Aw}", ty),
            b'B' => return element == TypeId::I1 && shaped(),
            b'V' => return length.is_some() && types.is_integer(ty) && self.bind(b'E', element),
            b'U' => return length.and(types.float(ty)).is_some() && self.bind(b'E', element),
            b'I' | b'J' => types.is_integer(ty) && shaped(),
            b'F' | b'K' => types.float(ty).is_some() && shaped(),
            b'P' => types.address_space(ty).is_some() && shaped(),
            b'G' => matches!(ty, TypeId::HALF | TypeId::FLOAT | TypeId::DOUBLE),
            b'N' => matches!(ty, TypeId::I32 | TypeId::I64),
            b'W' => matches!(types[ty], Type::Integer(_)),
            b'O' => types.bits(ty) == 32,
            b'X' | b'Y' => matches!(ty, TypeId::HALF | TypeId::FLOAT),
            b'Z' => matches!(ty, TypeId::I16 | TypeId::I32),
            _ => types.bits(ty) > 0,
        };
        fits && self.bind(letter, ty)
    }

    fn matches_result(&mut self, pattern: &[u8], ty: TypeId) -> bool {
        match (pattern, &self.types[ty]) {
            (&[letter], _) => self.matches(letter, ty),
            ([b'{', letters @ .., b'}'], Type::Struct { fields, .. }) => {
                letters.len() == fields.len()
                    && letters.iter().zip(fields).all(|(&one, &field)| self.matches(one, field))
            }
            _ => false,
        }
    }
}

/// `width` is the digits after `#`. A field narrower than its i32 takes signed numbers too.
fn check_immediate(bits: Option<u128>, width: &[u8], place: Span) -> Result<(), Diagnostic> {
    let width = width.iter().map(|digit| digit - b'0').reduce(|tens, units| 10 * tens + units);
    let message = match (bits, width.map(|width| 1 << width)) {
        (None, _) => "this operand must be a constant number".to_owned(),
        (Some(bits), Some(end)) if !(-end / 2..end).contains(&(bits as i32)) => {
            format!("this operand must be from 0 to {}", end - 1)
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::new(place, message))
}

/// Checks the result, which comes with the call's place, and each operand.
pub(in crate::ir) fn check(
    module: &Module,
    signature: &str,
    (result, span): (TypeId, Span),
    operands: impl Iterator<Item = (Value, TypeId, Span)>,
) -> Result<(), Diagnostic> {
    let types = &module.types;
    let mut matcher = Matcher { types, bound: [TypeId::VOID; 26], length: None };
    let (result_pattern, pattern) = signature.split_once(':').unwrap_or((signature, ""));
    let mut pattern = pattern.as_bytes();
    for (value, ty, place) in operands {
        if let [b'?', letter, rest @ ..] = pattern {
            pattern = rest;
            if matcher.matches(*letter, ty) {
                continue;
            }
        }
        if let [b'#', rest @ ..] = pattern {
            let (width, rest) =
                rest.split_at(rest.iter().take_while(|it| it.is_ascii_digit()).count());
            pattern = rest;
            check_immediate(module.constant_bits(value), width, place)?;
        }
        let message = match pattern {
            [b'*'] => break,
            [letter, rest @ ..] if matcher.matches(*letter, ty) => {
                pattern = rest;
                continue;
            }
            [] => "the intrinsic does not take this many operands".to_owned(),
            _ => format!("the intrinsic does not take `{}` here", types.display(ty)),
        };
        return Err(Diagnostic::new(place, message));
    }
    if !matches!(pattern, [] | [b'*']) {
        return Err(Diagnostic::new(span, "the intrinsic takes more operands than these"));
    }
    if !matcher.matches_result(result_pattern.as_bytes(), result) {
        let message = format!("the intrinsic does not give `{}` here", types.display(result));
        return Err(Diagnostic::new(span, message));
    }
    Ok(())
}

/// Why the immediates among a call's operands have no meaning, if they have none.
pub(in crate::ir) fn invalid_immediate(
    intrinsic: Intrinsic,
    operands: &[Option<u128>],
) -> Option<&'static str> {
    let at = |position: usize| operands[position].unwrap_or(0);
    let (valid, message) = match intrinsic {
        Intrinsic::Lane(LaneIntrinsic::ICmp) => {
            (IntegerPredicate::from_code(at(2)).is_some(), "the predicate must be from 32 to 41")
        }
        Intrinsic::Lane(LaneIntrinsic::FCmp) => {
            (FloatPredicate::from_code(at(2)).is_some(), "the predicate must be from 0 to 15")
        }
        Intrinsic::Export | Intrinsic::ExportCompressed => {
            (at(0) < 64 && at(1) < 16, "the target must be below 64, and the mask below 16")
        }
        Intrinsic::Interpolate(interpolation) => {
            use super::Interpolation::{Mov, P2, P2F16};
            let channel = 1 + usize::from(matches!(interpolation, P2 | P2F16));
            let valid = at(channel) < 4 && at(channel + 1) < 64;
            let message = "the parameter must be below 3, the channel below 4 and the attribute \
                           below 64";
            (valid && (interpolation != Mov || at(0) < 3), message)
        }
        Intrinsic::Image(image) => {
            let dmask = image.operands(operands).dmask.copied().flatten().unwrap_or(0);
            match image.operation {
                ImageOperation::Gather4 => {
                    (matches!(dmask, 1 | 2 | 4 | 8), "a gather's dmask must be 1, 2, 4 or 8")
                }
                _ => (dmask < 16, "the dmask must be below 16"),
            }
        }
        _ => return None,
    };
    (!valid).then_some(message)
}
