//! Addresses as sums of scaled terms and a constant.
//!
//! A sum passes through an extension only where flags or known bits rule out a wrap. Flags speak of
//! one use, so a sum equals its address only where that access runs.

use smallvec::SmallVec;

use crate::flat::{Builder, Def, Value};
use crate::semantics::{Flags, Generic, Op, Space, Type};

/// The most operations that one address is read through.
pub const STEPS: u32 = 48;
/// How deep in a wrapping sum its constant is looked for.
const NESTED_SUMS: u32 = 3;

/// How a 32-bit value becomes a 64-bit one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Extension {
    /// It has the width of the sum, or only the sum's low half counts.
    None,
    Zero,
    Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    pub value: Value,
    pub extension: Extension,
    pub scale: i64,
}

pub type Terms = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, Default)]
pub struct Sum {
    /// Sorted. A term that cancels stays, with a scale of zero.
    pub terms: Terms,
    pub constant: i64,
}

/// Says whether an operation should stay one term, though it is the sum of these.
pub type Keep<'a> = dyn FnMut(&Builder, &[Term]) -> bool + 'a;

/// Whether the offsets of `space` are 32-bit values that the hardware adds without a wrap.
pub fn adds_exactly(space: Space) -> bool {
    matches!(space, Space::ScalarBuffer | Space::Swizzled)
}

/// The address `bytes` after `address`, in an access to the same object.
pub fn displaced(builder: &mut Builder, address: Value, bytes: i64, space: Space) -> Value {
    match bytes {
        _ if let Some((base, offset)) = builder.matches_constant(Generic::Add, address)
            && offset as i64 == -bytes =>
        {
            base
        }
        _ if !adds_exactly(space) => builder.add(address, bytes as u64),
        0.. => builder.flagged(Generic::Add, Flags::NUW, address, bytes as u64),
        _ => builder.flagged(Generic::Sub, Flags::NUW, address, bytes.unsigned_abs()),
    }
}

/// How a value is read as a sum.
#[derive(Clone, Copy)]
pub struct Reading {
    pub extension: Extension,
    pub trusts_flags: bool,
    /// The access may run though its address is poison: a buffer allows that, and scalar loads
    /// are moved out of branches.
    pub may_be_poison: bool,
}

impl Reading {
    /// At the value's own width, and true of every use.
    pub const WRAPPING: Self =
        Self { extension: Extension::None, trusts_flags: false, may_be_poison: false };

    pub fn address(space: Space) -> Self {
        let extension = if adds_exactly(space) { Extension::Zero } else { Extension::None };
        Self {
            extension,
            trusts_flags: true,
            may_be_poison: space.is_buffer() || space.is_scalar(),
        }
    }
}

impl Sum {
    /// With as many terms as there can be.
    pub fn whole(builder: &mut Builder, value: Value, reading: Reading) -> Self {
        Self::of(builder, value, reading, &mut |_, _| false)
    }

    pub fn of(builder: &mut Builder, value: Value, reading: Reading, keep: &mut Keep) -> Self {
        let extension = reading.extension;
        let is_narrow = builder.ty(value) == Type::B32 && extension == Extension::None;
        let mut reader =
            Reader { builder, keep, sum: Self::default(), steps: STEPS, reading, doubtful_ors: 0 };
        reader.read(Term { value, extension, scale: 1 });
        let mut sum = reader.sum;
        sum.terms.sort_unstable();
        sum.terms.dedup_by(|next, first| {
            let is_same = (next.value, next.extension) == (first.value, first.extension);
            first.scale = first.scale.wrapping_add(if is_same { next.scale } else { 0 });
            is_same
        });
        if is_narrow {
            sum.constant = (sum.constant as i32).into();
            sum.terms.iter_mut().for_each(|term| term.scale = (term.scale as i32).into());
        }
        sum
    }

    /// How many low bits are known to be zero in the sum of the terms.
    pub fn aligned_bits(&self, builder: &Builder) -> u32 {
        let bits = |term: &Term| {
            builder.known_zero(term.value).trailing_ones() + term.scale.trailing_zeros()
        };
        self.terms.iter().map(bits).min().unwrap_or(u32::MAX).min(31)
    }
}

struct Reader<'a, 'f> {
    builder: &'a mut Builder<'f>,
    keep: &'a mut Keep<'a>,
    sum: Sum,
    steps: u32,
    reading: Reading,
    /// The `or`s that only a flag makes additions, in an address that may be poison. None may stay
    /// in a term: where the flag fails, other accesses still need the sum.
    doubtful_ors: u32,
}

impl Reader<'_, '_> {
    /// A minimum that is written as a select has the bound of each of its operands.
    fn bound_minimum(&mut self, value: Value) {
        let builder = &mut *self.builder;
        if let Some([condition, a, b]) = builder.matches(Generic::Select, value)
            && builder.matches(Generic::Ult, condition) == Some([a, b])
        {
            let most = builder.maximum(a).min(builder.maximum(b));
            builder.assume_zero(value, !u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0));
        }
    }

    fn read(&mut self, mut term: Term) {
        self.bound_minimum(term.value);
        if term.extension == Extension::Sign && self.is_non_negative(term.value) {
            if self.descend(term) {
                return;
            }
            term.extension = Extension::Zero;
        } else if self.descend(term) {
            return;
        }
        self.sum.terms.push(term);
    }

    /// Adds the parts of `term`, unless it is better left whole.
    fn descend(&mut self, term: Term) -> bool {
        if let Some(bits) = self.builder.bits(term.value) {
            self.add_constant(extend(bits, term.extension), term.scale);
            return true;
        }
        let Some(steps) = self.steps.checked_sub(1) else { return false };
        self.steps = steps;
        let (start, before) = (self.sum.terms.len(), (self.sum.constant, self.doubtful_ors));
        if !self.split(term) {
            self.steps += 1;
            return false;
        }
        let is_extension = term.extension == Extension::None
            && matches!(
                self.sum.terms[start..],
                [Term { extension: Extension::Zero | Extension::Sign, .. }]
            );
        if (self.sum.constant, self.doubtful_ors) == before
            && !is_extension
            && (self.keep)(self.builder, &self.sum.terms[start..])
        {
            self.sum.terms.truncate(start);
            return false;
        }
        true
    }

    fn add_constant(&mut self, number: i64, scale: i64) {
        self.sum.constant = self.sum.constant.wrapping_add(number.wrapping_mul(scale));
    }

    fn is_non_negative(&self, value: Value) -> bool {
        self.builder.maximum(value) <= i32::MAX as u64
    }

    fn split(&mut self, term: Term) -> bool {
        let Def::Pure { op: Op::Generic(generic, width), flags, operands } =
            self.builder.def(term.value)
        else {
            return false;
        };
        let (generic, width) = (*generic, *width);
        let flags = if self.reading.trusts_flags { *flags } else { Flags::empty() };
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let scaled = |value, by: i64| Term { value, scale: term.scale.wrapping_mul(by), ..term };
        let is_wide = width == Type::B64;
        match (generic, self.builder.bits(b)) {
            (Generic::Or, _) if is_disjoint(self.builder, flags, [a, b]) => {
                let needs_flag = !is_disjoint(self.builder, Flags::empty(), [a, b]);
                self.doubtful_ors += u32::from(needs_flag && self.reading.may_be_poison);
                self.read(scaled(a, 1));
                self.read(scaled(b, 1));
            }
            (Generic::Add | Generic::Sub, _)
                if is_exact(self.builder, term.extension, generic, flags, [a, b]) =>
            {
                self.read(scaled(a, 1));
                self.read(scaled(b, if generic == Generic::Sub { -1 } else { 1 }));
            }
            (Generic::Add, _) => {
                let Some((base, constant)) = self.take_constant(term.value, NESTED_SUMS) else {
                    return false;
                };
                return self.split_low_bits(term, base, constant);
            }
            (Generic::Mul, Some(factor))
                if is_exact(self.builder, term.extension, generic, flags, [a, b]) =>
            {
                self.read(scaled(a, extend(factor, term.extension)));
            }
            (Generic::Shl, Some(amount))
                if amount < u64::from(width.bits() - 1)
                    && is_exact(self.builder, term.extension, generic, flags, [a, b]) =>
            {
                self.read(scaled(a, 1 << amount));
            }
            (Generic::Pack, _) if is_wide => return self.split_pack(term, flags, a, b),
            (Generic::And, Some(mask)) if is_wide && mask <= u32::MAX.into() => {
                let low = self.builder.lo(a);
                let value = self.builder.and(low, mask);
                self.read(Term { value, extension: Extension::Zero, ..term });
            }
            (Generic::Ashr, Some(amount @ ..=32)) if is_wide => {
                let Some((whole, 32)) = self.builder.matches_constant(Generic::Shl, a) else {
                    return false;
                };
                let low = self.builder.lo(whole);
                self.read(Term { extension: Extension::Sign, ..scaled(low, 1 << (32 - amount)) });
            }
            _ => return false,
        }
        true
    }

    /// A wrapping sum as the sum of its other terms, and a constant.
    fn take_constant(&mut self, sum: Value, depth: u32) -> Option<(Value, u64)> {
        let or = self.builder.matches(Generic::Or, sum);
        let or = or.filter(|&operands| is_disjoint(self.builder, Flags::empty(), operands));
        let [a, b] = or.or_else(|| self.builder.matches(Generic::Add, sum))?;
        if let Some(constant) = self.builder.bits(b) {
            return Some((a, constant));
        }
        let depth = depth.checked_sub(1)?;
        if let Some((rest, constant)) = self.take_constant(a, depth) {
            return Some((self.builder.add(rest, b), constant));
        }
        let (rest, constant) = self.take_constant(b, depth)?;
        Some((self.builder.add(a, rest), constant))
    }

    /// The bits of a constant below the alignment of `base` cannot make the addition wrap.
    fn split_low_bits(&mut self, term: Term, base: Value, constant: u64) -> bool {
        let low = constant & ((1 << self.builder.known_zero(base).trailing_ones().min(31)) - 1);
        if low != 0 {
            let value = self.builder.add(base, constant - low);
            self.add_constant(low as i64, term.scale);
            self.read(Term { value, ..term });
        }
        low != 0
    }

    fn split_pack(&mut self, term: Term, flags: Flags, low: Value, high: Value) -> bool {
        let is_signed = self.builder.matches_constant(Generic::Ashr, high) == Some((low, 31));
        match self.builder.bits(high) {
            _ if is_signed => self.read(Term { value: low, extension: Extension::Sign, ..term }),
            // The flag is `nneg`, under which either extension gives the value.
            Some(0) if flags.contains(Flags::NSW) && self.signed_gives_constant(low) => {
                self.read(Term { value: low, extension: Extension::Sign, ..term });
            }
            Some(0) => self.read(Term { value: low, extension: Extension::Zero, ..term }),
            // A 32-bit pointer under its fixed high half.
            Some(_) => {
                let Def::Pure { op: Op::Generic(Generic::Add, _), flags, operands } =
                    self.builder.def(low)
                else {
                    return false;
                };
                let (base, Some(offset), true) =
                    (operands[0], self.builder.bits(operands[1]), flags.contains(Flags::NUW))
                else {
                    return false;
                };
                let value = self.builder.pack(base, high);
                self.add_constant(offset as i64, term.scale);
                self.read(Term { value, ..term });
            }
            None => return false,
        }
        true
    }

    /// Whether `value` adds a constant in a way that only a signed reading sees through.
    fn signed_gives_constant(&self, value: Value) -> bool {
        matches!(self.builder.def(value), Def::Pure { flags, .. }
            if flags.contains(Flags::NSW) && !flags.contains(Flags::NUW))
            && self.builder.matches_constant(Generic::Add, value).is_some()
    }
}

fn extend(bits: u64, extension: Extension) -> i64 {
    if extension == Extension::Sign { (bits as i32).into() } else { bits as i64 }
}

/// Whether an `or` is an addition.
pub fn is_disjoint(builder: &Builder, flags: Flags, [a, b]: [Value; 2]) -> bool {
    flags.contains(Flags::DISJOINT) || builder.maximum(a) & builder.maximum(b) == 0
}

/// Whether an operation on 32 bits gives the number that it would give on extended operands.
pub fn is_exact(
    builder: &Builder,
    extension: Extension,
    generic: Generic,
    flags: Flags,
    operands: [Value; 2],
) -> bool {
    let (licence, limit) = match extension {
        Extension::None => return true,
        Extension::Zero => (Flags::NUW, u32::MAX),
        Extension::Sign => (Flags::NSW, i32::MAX as u32),
    };
    let [a, b] = operands.map(|operand| builder.maximum(operand));
    let largest = match generic {
        Generic::Add => a + b,
        Generic::Mul => a * b,
        Generic::Shl => a << b,
        _ if extension == Extension::Sign => a.max(b),
        _ => u64::MAX,
    };
    let stays_positive =
        flags.contains(Flags::NSW) && generic != Generic::Sub && a.max(b) >> 31 == 0;
    flags.contains(licence) || largest <= limit.into() || stays_positive
}
