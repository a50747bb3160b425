//! `atomicrmw` and `cmpxchg`: one instruction where there is one, else a compare-and-swap loop.

use smallvec::smallvec;

use super::float::Licence;
use super::integer::Integer;
use super::memory::Place;
use super::{Lowered, Lowering, Parts};
use crate::flat::{Access, Pseudo, Regions, Value, Values};
use crate::ir::{
    self, AddressSpace, AtomicOperation, AtomicOrdering, BinaryOperation, FloatIntrinsic,
    IntegerIntrinsic, IntegerPredicate, MetadataKinds, TypeId,
};
use crate::isa::{self, MemoryOperation};
use crate::semantics::{Generic, Space, Type};

/// The hardware's name for an operation.
pub fn machine_atomic(operation: AtomicOperation) -> Option<isa::AtomicOperation> {
    use {AtomicOperation as Ir, isa::AtomicOperation::*};
    Some(match operation {
        Ir::Exchange => Swap,
        Ir::CompareExchange => CompareSwap,
        Ir::Add => Add,
        Ir::Sub => Sub,
        Ir::And => And,
        Ir::Or => Or,
        Ir::Xor => Xor,
        Ir::SMax => SignedMax,
        Ir::SMin => SignedMin,
        Ir::UMax => UnsignedMax,
        Ir::UMin => UnsignedMin,
        Ir::Increment => Increment,
        Ir::Decrement => Decrement,
        Ir::FAdd => FloatAdd,
        Ir::FMax => FloatMax,
        Ir::FMin => FloatMin,
        _ => return None,
    })
}

/// What an `atomicrmw` does to the old value.
struct Update {
    operation: AtomicOperation,
    ty: TypeId,
    operand: Parts,
}

/// The place of a byte or a half in the dword that holds it.
#[derive(Clone, Copy)]
struct Field {
    shift: Value,
    mask: Value,
}

impl Lowering<'_> {
    pub fn atomic_update(
        &mut self,
        instruction: &ir::Instruction,
        operation: AtomicOperation,
        access: ir::Access,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let ty = instruction.ty;
        let place = self.accessed_place(instruction, access, operands[0], ty)?;
        let update = Update { operation, ty, operand: self.parts(operands[1])? };
        let is_nearby = instruction
            .metadata
            .intersects(MetadataKinds::NO_REMOTE_MEMORY | MetadataKinds::NO_FINE_GRAINED_MEMORY);
        let old = self.synchronized(instruction, &place, access, |cx, place| {
            if place.regions == Regions::PRIVATE {
                let bytes = cx.types().store_size(ty) as u32;
                let old = cx.load_bytes(place, bytes);
                let new = cx.updated(&update, &old)?;
                cx.store_bytes(place, bytes, &new);
                return Ok(old);
            }
            match cx.single_update(place, &update, is_nearby) {
                Some(old) => Ok(old),
                None => cx.update_in_loop(place, ty, |cx, old| cx.updated(&update, old)),
            }
        })?;
        Ok(self.split_dwords(ty, &old))
    }

    pub fn compare_exchange(
        &mut self,
        instruction: &ir::Instruction,
        mut access: ir::Access,
        failure: AtomicOrdering,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let ty = self.type_of(operands[1]);
        let place = self.accessed_place(instruction, access, operands[0], ty)?;
        access.ordering = match (access.ordering, failure) {
            (_, AtomicOrdering::SequentiallyConsistent) => failure,
            (AtomicOrdering::Monotonic, _) => failure,
            (AtomicOrdering::Release, AtomicOrdering::Acquire) => AtomicOrdering::AcquireRelease,
            (ordering, _) => ordering,
        };
        let bits = self.types().bits(ty);
        let (expected, new) = (self.dwords(operands[1])?, self.dwords(operands[2])?);
        let wanted = self.split_dwords(ty, &expected);
        let matches = |cx: &mut Self, old: &[Value]| {
            let old = cx.split_dwords(ty, old);
            cx.compare(
                IntegerPredicate::Eq,
                &Integer::new(bits, &old),
                &Integer::new(bits, &wanted),
            )
        };
        let replace = |cx: &mut Self, old: &[Value]| -> Lowered<Values> {
            let equal = matches(cx, old);
            Ok(new.iter().zip(old).map(|(&new, &old)| cx.select(equal, new, old)).collect())
        };
        let old = self.synchronized(instruction, &place, access, |cx, place| {
            if place.regions == Regions::PRIVATE {
                let old = cx.load_bytes(place, bits.div_ceil(8));
                let kept = replace(cx, &old)?;
                cx.store_bytes(place, bits.div_ceil(8), &kept);
                Ok(old)
            } else if bits < 32 {
                cx.update_in_loop(place, ty, replace)
            } else {
                Ok(cx.compare_and_swap(place, &expected, &new))
            }
        })?;
        let mut result = self.split_dwords(ty, &old);
        result.push(matches(self, &old));
        Ok(result)
    }

    /// Runs `update` between the release and the acquire of `access`.
    fn synchronized(
        &mut self,
        instruction: &ir::Instruction,
        place: &Place,
        access: ir::Access,
        update: impl Fn(&mut Self, &Place) -> Lowered<Values>,
    ) -> Lowered<Values> {
        if access.ordering.releases() {
            self.release(place, access);
        }
        // A 64-bit flat atomic does nothing if its address turns out to be private.
        let ty = self
            .types()
            .member(instruction.ty, 0)
            .filter(|_| self.types().is_aggregate(instruction.ty));
        let may_be_lost = place.space == Space::Flat
            && place.regions.contains(Regions::PRIVATE)
            && self.types().bits(ty.unwrap_or(instruction.ty)) == 64
            && !self.excludes_private(instruction);
        let old = if may_be_lost {
            let is_private = self.points_into(place.address, AddressSpace::PRIVATE)?;
            let low = self.lo(place.address);
            let private = self.private_place(low)?;
            self.either(is_private, |cx, is_private| {
                update(cx, if is_private { &private } else { place })
            })?
        } else {
            update(self, place)?
        };
        if access.ordering.acquires() {
            self.acquire(place, access);
        }
        Ok(old)
    }

    fn excludes_private(&self, instruction: &ir::Instruction) -> bool {
        let node = self.source().attachment(instruction, MetadataKinds::NOALIAS_ADDRSPACE);
        let bounds = node.map_or(&[][..], |node| self.module.metadata_elements(node));
        bounds.chunks_exact(2).any(|pair| {
            let [low, high] =
                [pair[0], pair[1]].map(|id| self.module.metadata_bits(id).unwrap_or(0));
            (low..high).contains(&AddressSpace::PRIVATE.0.into())
        })
    }

    /// The update as one instruction, if one is right.
    fn single_update(&mut self, place: &Place, update: &Update, is_nearby: bool) -> Option<Values> {
        let (mut operation, ty) = (update.operation, update.ty);
        let types = self.types();
        let bytes = types.store_size(ty) as u32;
        let is_float = !matches!(operation, AtomicOperation::Exchange) && types.float(ty).is_some();
        if is_float && (types.vector_length(ty).is_some() || bytes < 4) {
            return None;
        }
        let mut data = self.join_dwords(ty, &update.operand);
        // A bus to the host's memory carries only additions and exchanges.
        if place.regions.contains(Regions::GLOBAL) && !is_nearby {
            match operation {
                AtomicOperation::Add | AtomicOperation::Exchange => {}
                AtomicOperation::Sub if bytes >= 4 => {
                    let negated = self.sub(0, update.operand[0]);
                    (operation, data) = (AtomicOperation::Add, self.join_dwords(ty, &[negated]));
                }
                _ => return None,
            }
        }
        if bytes >= 4 {
            return self.atomic(place, machine_atomic(operation)?, bytes, &data);
        }
        if !matches!(operation, AtomicOperation::And | AtomicOperation::Or | AtomicOperation::Xor) {
            return None;
        }
        let (place, field) = self.containing_dword(place, bytes);
        let others = self.dword(if operation == AtomicOperation::And { u32::MAX } else { 0 });
        let data = self.insert_field(others, field, data[0]);
        let old = self.atomic(&place, machine_atomic(operation)?, 4, &[data])?[0];
        Some(smallvec![self.lshr(old, field.shift)])
    }

    /// One atomic instruction, which gives the old value.
    pub fn atomic(
        &mut self,
        place: &Place,
        operation: isa::AtomicOperation,
        bytes: u32,
        data: &[Value],
    ) -> Option<Values> {
        let is_local = place.space == Space::Local;
        let operation = MemoryOperation::Atomic(operation);
        let plain = isa::Memory::new(isa::Space::Buffer, operation, bytes.try_into().ok()?);
        let description = isa::Memory { returns: is_local, ..plain };
        let modifiers = isa::Modifiers { glc: !is_local, ..place.modifiers };
        let access = Access::new(place.space, description, modifiers, place.align)?;
        let dwords = bytes as usize / 4;
        // A buffer atomic returns in the registers of its data.
        let is_tied = place.space.is_buffer();
        let mut results =
            self.access(place, access, data, if is_tied { data.len() } else { dwords });
        results.truncate(dwords);
        Some(results)
    }

    fn compare_and_swap(&mut self, place: &Place, expected: &[Value], new: &[Value]) -> Values {
        let data = if place.space == Space::Local { [expected, new] } else { [new, expected] };
        self.atomic(place, isa::AtomicOperation::CompareSwap, 4 * new.len() as u32, &data.concat())
            .expect("every space has a compare-and-swap of 32 and of 64 bits")
    }

    /// Retries until `change` of the old dwords is stored with nothing in between.
    fn update_in_loop(
        &mut self,
        place: &Place,
        ty: TypeId,
        change: impl Fn(&mut Self, &[Value]) -> Lowered<Values>,
    ) -> Lowered<Values> {
        let bytes = self.types().store_size(ty) as u32;
        let (place, field) = match bytes {
            4.. => (place.clone(), None),
            _ => {
                let (place, field) = self.containing_dword(place, bytes);
                (place, Some(field))
            }
        };
        // The first guess need not be current, since the swap checks it.
        let guess = self.load_bytes(&Place { is_ordered: false, ..place.clone() }, bytes.max(4));
        let old = self.repeat(&guess, |cx, expected| {
            let new = match field {
                None => change(cx, expected)?,
                Some(field) => {
                    let narrow = cx.lshr(expected[0], field.shift);
                    let changed = change(cx, &[narrow])?[0];
                    smallvec![cx.insert_field(expected[0], field, changed)]
                }
            };
            let found = cx.compare_and_swap(&place, expected, &new);
            let [before, after] = [expected, &found].map(|dwords| match *dwords {
                [low, high] => cx.pack(low, high),
                _ => dwords[0],
            });
            // A helper lane makes no swap, so it would never succeed.
            let (has_failed, is_live) =
                (cx.unequal(before, after), cx.query_lane(Pseudo::LiveMask));
            Ok((found, cx.and(has_failed, is_live)))
        })?;
        Ok(field.map_or_else(|| old.clone(), |field| smallvec![self.lshr(old[0], field.shift)]))
    }

    fn containing_dword(&mut self, place: &Place, bytes: u32) -> (Place, Field) {
        let (address, shift) = if place.align >= 4 {
            (place.address, self.dword(0))
        } else {
            // Whole dwords of a constant offset can still go into the instruction.
            let split = self.matches_constant(Generic::Add, place.address);
            let (base, offset) =
                split.filter(|(_, offset)| offset % 4 == 0).unwrap_or((place.address, 0));
            let (low, aligned) = (self.resize(base, Type::B32), self.and(base, -4));
            let byte = self.and(low, 3);
            (self.add(aligned, offset), self.shl(byte, 3))
        };
        let mask = self.shl((1u32 << (8 * bytes)) - 1, shift);
        (Place { address, align: 4, ..place.clone() }, Field { shift, mask })
    }

    fn insert_field(&mut self, dword: Value, field: Field, value: Value) -> Value {
        let shifted = self.shl(value, field.shift);
        let (inside, others) = (self.and(shifted, field.mask), self.not(field.mask));
        let outside = self.and(dword, others);
        self.or(inside, outside)
    }

    /// The dwords of the new value, given those of the old.
    fn updated(&mut self, update: &Update, old: &[Value]) -> Lowered<Values> {
        let old = self.split_dwords(update.ty, old);
        let scalar = self.types().scalar(update.ty);
        let mut new = Parts::new();
        for (&old, &operand) in old.iter().zip(&update.operand) {
            new.push(self.combined(update.operation, scalar, old, operand)?);
        }
        Ok(self.join_dwords(update.ty, &new))
    }

    fn combined(
        &mut self,
        operation: AtomicOperation,
        ty: TypeId,
        old: Value,
        operand: Value,
    ) -> Lowered<Value> {
        use AtomicOperation as Update;
        let (bits, strict) = (self.types().bits(ty), Licence::default());
        let number = |value| Integer::new(bits, &[value]);
        let binary = |cx: &mut Self, operation, operand| {
            cx.lane_binary(operation, ty, strict, &number(old), &number(operand)).map(|x| x.low())
        };
        let integer = |cx: &mut Self, intrinsic, left| {
            cx.integer_intrinsic(intrinsic, &[number(left), number(operand)], bits)[0]
        };
        let float = |cx: &mut Self, intrinsic| cx.float_pair(intrinsic, ty, strict, old, operand);
        let is_below =
            |cx: &mut Self| cx.compare(IntegerPredicate::Ult, &number(old), &number(operand));
        let [zero, one] = [0, 1].map(|number| {
            let ty = self.ty(old);
            self.constant(ty, number)
        });
        Ok(match operation {
            Update::Exchange | Update::CompareExchange => operand,
            Update::Add => binary(self, BinaryOperation::Add, operand)?,
            Update::Sub => binary(self, BinaryOperation::Sub, operand)?,
            Update::And => self.and(old, operand),
            Update::Or => self.or(old, operand),
            Update::Xor => self.xor(old, operand),
            Update::Nand => {
                let both = self.and(old, operand);
                self.xor(both, u64::MAX >> (64 - bits))
            }
            Update::SMax => integer(self, IntegerIntrinsic::SMax, old),
            Update::SMin => integer(self, IntegerIntrinsic::SMin, old),
            Update::UMax => integer(self, IntegerIntrinsic::UMax, old),
            Update::UMin => integer(self, IntegerIntrinsic::UMin, old),
            Update::USubSat => integer(self, IntegerIntrinsic::USubSat, old),
            Update::Increment => {
                let is_below = is_below(self);
                let next = binary(self, BinaryOperation::Add, one)?;
                self.select(is_below, next, zero)
            }
            // Zero wraps to the largest number, so it too is replaced by the limit.
            Update::Decrement => {
                let previous = binary(self, BinaryOperation::Sub, one)?;
                integer(self, IntegerIntrinsic::UMin, previous)
            }
            Update::USubCond => {
                let is_below = is_below(self);
                let difference = binary(self, BinaryOperation::Sub, operand)?;
                self.select(is_below, old, difference)
            }
            Update::FAdd => binary(self, BinaryOperation::FAdd, operand)?,
            Update::FSub => binary(self, BinaryOperation::FSub, operand)?,
            Update::FMax => float(self, FloatIntrinsic::MaxNum)?,
            Update::FMin => float(self, FloatIntrinsic::MinNum)?,
            Update::FMaximum => float(self, FloatIntrinsic::Maximum)?,
            Update::FMinimum => float(self, FloatIntrinsic::Minimum)?,
        })
    }
}
