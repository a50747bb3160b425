//! The parts of each type, and their way into and out of dwords.

use smallvec::SmallVec;

use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{self, TypeId};
use crate::semantics::{Generic, Type};

/// The most parts that one IR value may have.
const PART_LIMIT: usize = 4096;

/// The type of each part of a scalar.
pub(super) fn part_type(bits: u32) -> Type {
    match bits {
        1 => Type::B1,
        16 => Type::B16,
        33..=64 => Type::B64,
        _ => Type::B32,
    }
}

/// The number of parts of a scalar.
pub(super) fn scalar_part_count(bits: u32) -> usize {
    if bits <= 64 { 1 } else { bits.div_ceil(32) as usize }
}

/// A number whose `bits` low bits are set.
pub(super) fn low_bits(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits.min(64))
}

/// Where one part lies in memory.
#[derive(Clone, Copy)]
struct Field {
    ty: Type,
    /// In bits.
    offset: u32,
    bits: u32,
}

type Fields = SmallVec<[Field; 8]>;

/// A run of bits that moves from one dword to a place in another.
#[derive(Clone, Copy)]
struct Piece {
    source: Value,
    from: u32,
    to: u32,
    bits: u32,
    /// The part itself, if it is 16 bits wide.
    half: Option<Value>,
}

type Pieces = SmallVec<[Piece; 4]>;

impl Lowering<'_> {
    pub fn part_count(&self, ty: TypeId) -> usize {
        let types = self.types();
        match types[ty] {
            ir::Type::Vector { element, .. } | ir::Type::Array { element, .. } => {
                self.part_count(element).saturating_mul(types.member_count(ty) as usize)
            }
            ir::Type::Struct { ref fields, .. } => {
                fields.iter().fold(0, |sum, &field| sum.saturating_add(self.part_count(field)))
            }
            _ if types.bits(ty) == 0 => 0,
            _ => scalar_part_count(types.bits(ty)),
        }
    }

    /// Refuses a value that is too large to take apart.
    pub fn check_size(&self, ty: TypeId) -> Lowered<()> {
        let types = self.types();
        if types.store_size(ty) > 8 * PART_LIMIT as u64 || self.part_count(ty) > PART_LIMIT {
            let name = types.display(ty);
            return Err(self.refuse(format!("`{name}` needs more than {PART_LIMIT} registers")));
        }
        Ok(())
    }

    pub fn part_types(&self, ty: TypeId) -> SmallVec<[Type; 8]> {
        self.fields(ty).iter().map(|field| field.ty).collect()
    }

    fn fields(&self, ty: TypeId) -> Fields {
        let mut fields = Fields::new();
        self.push_fields(ty, 0, &mut fields);
        fields
    }

    fn push_fields(&self, ty: TypeId, offset: u32, fields: &mut Fields) {
        let types = self.types();
        if types.is_aggregate(ty) && types.store_size(ty) > 0 {
            for index in 0..types.member_count(ty) {
                let offset = offset + 8 * types.member_offset(ty, index) as u32;
                self.push_fields(types.member(ty, index).unwrap_or_default(), offset, fields);
            }
        } else if types.bits(ty) > 0 {
            let lanes = types.vector_length(ty).unwrap_or(1);
            push_lanes(types.bits(ty) / lanes, lanes, offset, fields);
        }
    }

    /// The dwords of a value in memory. Padding may be anything, except that a scalar or vector is
    /// filled with zeros up to a whole byte.
    pub fn join_dwords(&mut self, ty: TypeId, parts: &[Value]) -> Parts {
        let count = self.types().store_size(ty).div_ceil(4) as usize;
        let fields = self.fields(ty);
        self.join_fields(&fields, parts, count)
    }

    /// The dwords of a scalar in registers, where the bits above its width may be anything.
    pub fn register_dwords(&mut self, ty: TypeId, parts: &[Value]) -> Parts {
        match self.ty(parts[0]) {
            Type::B32 => Parts::from_slice(parts),
            Type::B64 => Parts::from_slice(&self.halves(parts[0])),
            _ => self.join_dwords(ty, parts),
        }
    }

    /// The parts of a value that lies in memory as these dwords.
    pub fn split_dwords(&mut self, ty: TypeId, dwords: &[Value]) -> Parts {
        self.fields(ty).into_iter().map(|field| self.read_field(dwords, field)).collect()
    }

    /// As [`Self::join_dwords`], for a vector of `bits`-bit lanes.
    pub fn join_lanes(&mut self, bits: u32, parts: &[Value]) -> Parts {
        let lanes = (parts.len() / scalar_part_count(bits)) as u32;
        let mut fields = Fields::new();
        push_lanes(bits, lanes, 0, &mut fields);
        self.join_fields(&fields, parts, (bits * lanes).div_ceil(32) as usize)
    }

    /// As [`Self::split_dwords`], for a vector of `bits`-bit lanes.
    pub fn split_lanes(&mut self, bits: u32, lanes: u32, dwords: &[Value]) -> Parts {
        let mut fields = Fields::new();
        push_lanes(bits, lanes, 0, &mut fields);
        fields.into_iter().map(|field| self.read_field(dwords, field)).collect()
    }

    /// Whether the type is a vector whose lanes travel several to a register.
    pub fn has_packed_lanes(&self, ty: TypeId) -> bool {
        let types = self.types();
        types.vector_length(ty) > Some(1) && matches!(types.bits(types.scalar(ty)), 8 | 16)
    }

    /// The inverse of [`Self::packed`].
    pub fn unpack_lanes(&mut self, ty: TypeId, packed: Parts) -> Parts {
        if self.has_packed_lanes(ty) { self.split_dwords(ty, &packed) } else { packed }
    }

    /// The operand in the form in which it passes through phis and whole-value operations.
    pub fn packed(&mut self, value: ir::Value) -> Lowered<Parts> {
        if self.has_packed_lanes(self.type_of(value)) {
            self.dwords(value)
        } else {
            self.parts(value)
        }
    }

    fn read_field(&mut self, dwords: &[Value], field: Field) -> Value {
        if field.ty == Type::B64 {
            let low = self.read_bits(dwords, field.offset, 32);
            let high = self.read_bits(dwords, field.offset + 32, field.bits - 32);
            return self.pack(low, high);
        }
        let dword = dwords[field.offset as usize / 32];
        if self.is_undef(dword) && field.offset % 32 + field.bits <= 32 {
            return self.undef(field.ty);
        }
        match (field.ty, field.offset % 32) {
            (Type::B16, 16) => self.hi(dword),
            (Type::B1, bit) => {
                let bit = self.and(dword, 1u32 << bit);
                self.unequal(bit, 0)
            }
            _ => {
                let bits = self.read_bits(dwords, field.offset, field.bits);
                self.resize(bits, field.ty)
            }
        }
    }

    /// A dword with these bits at its bottom.
    pub fn read_bits(&mut self, dwords: &[Value], offset: u32, bits: u32) -> Value {
        let (index, shift) = (offset as usize / 32, offset % 32);
        if shift + bits > 32 {
            self.fshr(dwords[index + 1], dwords[index], shift)
        } else if shift == 0 {
            dwords[index]
        } else {
            self.lshr(dwords[index], shift)
        }
    }

    fn join_fields(&mut self, fields: &[Field], parts: &[Value], count: usize) -> Parts {
        if fields.len() == count
            && fields.iter().all(|field| field.bits == 32 && field.offset % 32 == 0)
        {
            return Parts::from_slice(parts);
        }
        let mut dwords: SmallVec<[Pieces; 4]> = SmallVec::from_elem(Pieces::new(), count);
        for (&field, &part) in fields.iter().zip(parts) {
            if field.ty == Type::B64 {
                let [low, high] = self.halves(part);
                self.add_pieces(low, field.offset, 32, &mut dwords);
                self.add_pieces(high, field.offset + 32, field.bits - 32, &mut dwords);
            } else {
                self.add_pieces(part, field.offset, field.bits, &mut dwords);
            }
        }
        dwords.iter().map(|pieces| self.join_pieces(pieces)).collect()
    }

    /// Adds a value's bits to the dwords that they fall in, as one piece with their neighbours if
    /// both come from the same dword.
    fn add_pieces(&mut self, value: Value, offset: u32, bits: u32, dwords: &mut [Pieces]) {
        if self.is_undef(value) {
            return;
        }
        let (source, from) = self.source_dword(value, bits);
        let (index, to) = (offset as usize / 32, offset % 32);
        let here = bits.min(32 - to);
        let half = (self.ty(value) == Type::B16 && here == 16).then_some(value);
        match dwords[index].last_mut() {
            Some(last)
                if last.source == source
                    && (last.from + last.bits, last.to + last.bits) == (from, to) =>
            {
                *last = Piece { bits: last.bits + here, half: None, ..*last };
            }
            _ => dwords[index].push(Piece { source, from, to, bits: here, half }),
        }
        if here < bits {
            let rest = Piece { source, from: from + here, to: 0, bits: bits - here, half: None };
            dwords[index + 1].push(rest);
        }
    }

    /// A dword that holds the `bits` low bits of `value`, and where they begin in it.
    pub fn source_dword(&mut self, value: Value, bits: u32) -> (Value, u32) {
        if let Some([is_clear]) = self.matches(Generic::Not, value)
            && let Some((masked, 0)) = self.matches_constant(Generic::Eq, is_clear)
            && let Some((whole, bit)) = self.matches_constant(Generic::And, masked)
            && bit.is_power_of_two()
            && self.ty(whole) == Type::B32
        {
            return (whole, bit.ilog2());
        }
        let dword = match self.ty(value) {
            Type::B16 => match self.matches(Generic::Hi, value) {
                Some([whole]) => return (whole, 16),
                None => self.widen(value),
            },
            _ => self.resize(value, Type::B32),
        };
        match self.matches_constant(Generic::Lshr, dword) {
            Some((whole, shift)) if shift + u64::from(bits) <= 32 => (whole, shift as u32),
            _ => (dword, 0),
        }
    }

    fn join_pieces(&mut self, pieces: &[Piece]) -> Value {
        match *pieces {
            [] => self.undef(Type::B32),
            [Piece { to: 0, half: Some(low), .. }] => self.widen(low),
            [Piece { source, from, to, bits, .. }] if from == to && (to + bits) % 8 == 0 => source,
            [Piece { to: 0, half: Some(low), .. }, Piece { to: 16, half: Some(high), .. }] => {
                self.pack(low, high)
            }
            [Piece { to: 16, half: Some(high), .. }] => self.pack(0, high),
            [.., last] => {
                let mut dword = self.dword(0);
                for piece in pieces {
                    let is_open = piece.to == last.to && (piece.to + piece.bits) % 8 == 0;
                    let moved = self.move_piece(piece, is_open);
                    dword = self.or(dword, moved);
                }
                dword
            }
        }
    }

    /// The piece at its place, with zeros below it and, unless it `is_open`, above it.
    fn move_piece(&mut self, piece: &Piece, is_open: bool) -> Value {
        let &Piece { source, from, to, bits, .. } = piece;
        if from == to && !(is_open && to == 0) {
            return self.and(source, low_bits(bits) << to);
        }
        let mut field = self.lshr(source, from);
        if !is_open {
            field = self.and(field, low_bits(bits));
        }
        self.shl(field, to)
    }
}

fn push_lanes(bits: u32, lanes: u32, offset: u32, fields: &mut Fields) {
    let (ty, step) = (part_type(bits), if bits > 64 { 32u32 } else { 64 });
    for lane in (0..lanes).map(|lane| offset + lane * bits) {
        let field = |at: u32| Field { ty, offset: lane + at, bits: (bits - at).min(step) };
        fields.extend((0..bits).step_by(step as usize).map(field));
    }
}
