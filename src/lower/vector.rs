//! Vectors and aggregates: their members, shuffles, variable indices and reductions.

use std::ops::Range;

use super::float::Licence;
use super::indexing::Element;
use super::integer::{Integer, Sign};
use super::layout::{low_bits, scalar_part_count};
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{self, BinaryOperation, FloatIntrinsic, Reduction, TypeId};
use crate::semantics::{Flags, Generic, Type};

impl Lowering<'_> {
    /// The width of a scalar, or of each lane of a vector.
    pub fn lane_bits(&self, ty: TypeId) -> u32 {
        self.types().bits(self.types().scalar(ty))
    }

    /// The parts of the member that the constant `indices` lead to.
    pub fn member_range(&self, mut ty: TypeId, indices: &[ir::Value]) -> Range<usize> {
        let mut start = 0;
        for &index in indices {
            let index = self.immediate(index);
            let member = self.types().member(ty, index).unwrap_or_default();
            start += match &self.types()[ty] {
                ir::Type::Struct { fields, .. } => {
                    fields[..index as usize].iter().map(|&field| self.part_count(field)).sum()
                }
                _ => self.part_count(member) * index as usize,
            };
            ty = member;
        }
        start..start + self.part_count(ty)
    }

    pub fn shuffle(&mut self, ty: TypeId, operands: &[ir::Value]) -> Lowered<Parts> {
        let mut both = self.parts(operands[0])?;
        both.extend(self.parts(operands[1])?);
        let ir::Value::Constant(mask) = operands[2] else {
            return Err(self.refuse("the mask of a shuffle must be a constant"));
        };
        let (element, mut parts) = (self.types().scalar(ty), Parts::new());
        let step = self.part_count(element);
        for position in 0..self.types().member_count(ty) as usize {
            let index = self.module.constants.shuffle_index(mask, position);
            match index.and_then(|index| both.chunks(step).nth(index)) {
                Some(lane) => parts.extend_from_slice(lane),
                None => parts.extend(self.undefined(element)),
            }
        }
        Ok(parts)
    }

    /// A lane's number, as a dword. One out of range may give any lane.
    fn lane_index(&mut self, index: ir::Value) -> Lowered<Value> {
        let index = self.integer_operand(index)?;
        Ok(self.integer_as(&index, Type::B32, Sign::Unsigned))
    }

    pub fn extract_element(&mut self, ty: TypeId, operands: &[ir::Value]) -> Lowered<Parts> {
        let (parts, index) = (self.parts(operands[0])?, self.lane_index(operands[1])?);
        let (bits, step) = (self.lane_bits(ty), self.part_count(ty));
        if let Some(index) = self.bits(index) {
            let lane = parts.chunks(step).nth(index as usize);
            return Ok(lane.map_or_else(|| self.undefined(ty), Parts::from_slice));
        }
        if let Some(lane) = self.load_one_lane(operands[0], index)? {
            return Ok(lane);
        }
        let is_constant = parts.iter().all(|&part| self.bits(part).is_some());
        if bits >= 32 || !bits.is_power_of_two() || (bits == 1 && !is_constant) {
            return Ok(self.pick(index, &parts, step));
        }
        // A shift takes its amount modulo the width, and so finds the lane within a pair of dwords.
        let (mut words, offset) = (self.join_lanes(bits, &parts), self.shl(index, bits.ilog2()));
        let word = if let [low, high] = words[..] {
            self.pack(low, high)
        } else {
            let dword_index = self.lshr(index, 5 - bits.ilog2());
            words = self.pick(dword_index, &words, 1);
            words[0]
        };
        let shifted = self.lshr(word, offset);
        let dword = self.resize(shifted, Type::B32);
        Ok(self.split_lanes(bits, 1, &[dword]))
    }

    /// Loads only the wanted lane of a large vector that has just been loaded.
    fn load_one_lane(&mut self, vector: ir::Value, index: Value) -> Lowered<Option<Parts>> {
        let ir::Value::Instruction(id) = vector else { return Ok(None) };
        let (types, load) = (self.types(), &self.source().instructions[id]);
        let (ir::Operation::Load(access), bits) = (load.operation, self.lane_bits(load.ty)) else {
            return Ok(None);
        };
        let is_plain = !access.volatile && access.ordering == ir::AtomicOrdering::NotAtomic;
        let is_unchanged =
            self.frame.latest_load == Some((id, self.block, self.function.effects.len()));
        if !(is_plain
            && is_unchanged
            && bits >= 8
            && bits.is_power_of_two()
            && types.bits(load.ty) > 64)
        {
            return Ok(None);
        }
        let (element, last) = (types.scalar(load.ty), types.member_count(load.ty) - 1);
        let mut place =
            self.accessed_place(load, access, self.source().operands(load)[0], element)?;
        let index = if (last + 1).is_power_of_two() {
            self.and(index, last)
        } else {
            self.umin(index, last)
        };
        let offset = self.shl(index, bits.ilog2() - 3);
        let offset = self.resize(offset, place.space.address_type());
        (place.address, place.align) = (self.add(place.address, offset), place.align.min(bits / 8));
        let dwords = self.load_bytes(&place, bits / 8);
        Ok(Some(self.split_dwords(element, &dwords)))
    }

    /// The group of `step` parts at `index`, by M0 or a tree of selects on the index's bits.
    pub fn pick(&mut self, index: Value, parts: &[Value], step: usize) -> Parts {
        if let Some(group) = self.read_indexed(Element { parts, index, stride: step, length: step })
        {
            return group;
        }
        let mut groups: Vec<Parts> = parts.chunks(step).map(Parts::from_slice).collect();
        if groups.len() <= 4 {
            let others = groups.iter().enumerate().skip(1);
            return others.fold(groups[0].clone(), |picked, (number, group)| {
                let is_wanted = self.equal(index, number as u32);
                self.select_parts(is_wanted, group, &picked)
            });
        }
        for bit in 0..groups.len().next_power_of_two().ilog2() {
            let masked = self.and(index, 1u32 << bit);
            let is_even = self.equal(masked, 0);
            let choose =
                |pair: &[Parts]| self.select_parts(is_even, &pair[0], &pair[pair.len() - 1]);
            groups = groups.chunks(2).map(choose).collect();
        }
        groups.swap_remove(0)
    }

    pub fn insert_element(&mut self, ty: TypeId, operands: &[ir::Value]) -> Lowered<Parts> {
        let (mut parts, element) = (self.parts(operands[0])?, self.parts(operands[1])?);
        let index = self.lane_index(operands[2])?;
        if let Some(index) = self.bits(index) {
            match parts.chunks_mut(element.len()).nth(index as usize) {
                Some(lane) => lane.copy_from_slice(&element),
                None => return Ok(self.undefined(ty)),
            }
        } else if self.has_packed_lanes(ty) {
            return Ok(self.insert_packed(ty, &parts, element[0], index));
        } else if let Some(written) = self.write_indexed(
            Element { parts: &parts, index, stride: element.len(), length: element.len() },
            &element,
        ) {
            return Ok(written);
        } else {
            for (number, lane) in parts.chunks_mut(element.len()).enumerate() {
                let is_wanted = self.equal(index, number as u32);
                let chosen = self.select_parts(is_wanted, &element, lane);
                lane.copy_from_slice(&chosen);
            }
        }
        Ok(parts)
    }

    /// Repeats the element through a dword, and blends it in under a shifted mask.
    fn insert_packed(
        &mut self,
        ty: TypeId,
        parts: &[Value],
        element: Value,
        index: Value,
    ) -> Parts {
        let bits = self.lane_bits(ty);
        let dwords = self.join_lanes(bits, parts);
        let repeated =
            if bits == 16 { self.pack(element, element) } else { self.permute_bytes(element, 0) };
        let offset = self.shl(index, bits.ilog2());
        let lane =
            self.constant(if dwords.len() == 2 { Type::B64 } else { Type::B32 }, low_bits(bits));
        let (mask, dword_index) = (self.shl(lane, offset), self.lshr(index, 5 - bits.ilog2()));
        let mut blended = Parts::new();
        for (number, &old) in dwords.iter().enumerate() {
            let mask = match dwords.len() {
                1 => mask,
                2 => self.halves(mask)[number],
                _ => {
                    let is_wanted = self.equal(dword_index, number as u32);
                    self.select(is_wanted, mask, 0)
                }
            };
            let (new, keep) = (self.and(mask, repeated), self.not(mask));
            let kept = self.and(keep, old);
            blended.push(self.or(new, kept));
        }
        self.split_dwords(ty, &blended)
    }

    pub fn reduce(
        &mut self,
        reduction: Reduction,
        licence: Licence,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let (vector, start) = (operands[operands.len() - 1], &operands[..operands.len() - 1]);
        let ty = self.type_of(vector);
        let (bits, element) = (self.lane_bits(ty), self.types().scalar(ty));
        let parts = self.parts(vector)?;
        let lanes = parts.chunks(scalar_part_count(bits));
        let mut lanes: Vec<Integer> = lanes.map(|lane| Integer::new(bits, lane)).collect();
        if matches!(reduction, Reduction::FMaximum | Reduction::FMinimum)
            && !licence.flags.contains(Flags::NNAN)
        {
            return self.reduce_with_nan(reduction, licence, operands, &parts);
        }
        if start.is_empty() || licence.flags.contains(Flags::REASSOC) {
            lanes = self.fold_packed(reduction, element, licence, lanes)?;
        }
        let mut result = match start {
            &[start] => self.integer_operand(start)?,
            _ => lanes.remove(0),
        };
        for lane in &lanes {
            result = self.combine(reduction, element, licence, &result, lane)?;
        }
        Ok(result.parts)
    }

    /// `fmaximum` or `fminimum`: as if no lane were a NaN, and one test for two lanes that none is.
    fn reduce_with_nan(
        &mut self,
        reduction: Reduction,
        licence: Licence,
        operands: &[ir::Value],
        lanes: &[Value],
    ) -> Lowered<Parts> {
        let plain =
            if reduction == Reduction::FMaximum { Reduction::FMax } else { Reduction::FMin };
        let extreme = self.reduce(plain, licence, operands)?[0];
        let (format, mut is_number) = (self.float_format(operands[0]), self.boolean(true));
        for pair in lanes.chunks(2).filter(|_| lanes.len() > 1) {
            let (a, b) = (pair[0], pair[pair.len() - 1]);
            let are_numbers =
                self.compare_floats(ir::FloatPredicate::Ord, format, Flags::empty(), a, b);
            is_number = self.and(is_number, are_numbers);
        }
        Ok(Parts::from_slice(&[self.number_or_nan(is_number, extreme)]))
    }

    /// Combines narrow lanes a dword at a time where that is one instruction, and gives the rest.
    fn fold_packed(
        &mut self,
        reduction: Reduction,
        element: TypeId,
        licence: Licence,
        mut lanes: Vec<Integer>,
    ) -> Lowered<Vec<Integer>> {
        let bits = lanes[0].bits;
        let is_bitwise = matches!(reduction, Reduction::And | Reduction::Or | Reduction::Xor);
        let per_dword = (32 / bits) as usize;
        let shares_dwords = || self.matches_constant(Generic::Lshr, lanes[1].low()).is_some();
        if lanes.len() < (2 * per_dword).max(2)
            || !(bits == 16 || (bits == 8 && is_bitwise && shares_dwords()))
        {
            return Ok(lanes);
        }
        let rest = lanes.split_off(lanes.len() / per_dword * per_dword);
        let mut folded = lanes[..per_dword].to_vec();
        for group in lanes.chunks(per_dword).skip(1) {
            if is_bitwise {
                let [a, b] = [&folded[..], group].map(|lanes| {
                    let parts: Parts = lanes.iter().map(Integer::low).collect();
                    Integer { bits: 32, parts: self.join_lanes(bits, &parts) }
                });
                let dword = self.combine(reduction, TypeId::I32, licence, &a, &b)?;
                let parts = self.split_lanes(bits, per_dword as u32, &dword.parts);
                folded = parts.iter().map(|&part| Integer::new(bits, &[part])).collect();
            } else {
                for (sum, lane) in folded.iter_mut().zip(group) {
                    *sum = self.combine(reduction, element, licence, sum, lane)?;
                }
            }
        }
        folded.extend(rest);
        Ok(folded)
    }

    fn combine(
        &mut self,
        reduction: Reduction,
        ty: TypeId,
        licence: Licence,
        a: &Integer,
        b: &Integer,
    ) -> Lowered<Integer> {
        let binary = |this: &mut Self, operation| this.lane_binary(operation, ty, licence, a, b);
        let extremum = |this: &mut Self, which| {
            Ok(a.with(this.float_pair(which, ty, licence, a.low(), b.low())?))
        };
        match reduction {
            Reduction::Add => binary(self, BinaryOperation::Add),
            Reduction::Mul => binary(self, BinaryOperation::Mul),
            Reduction::And => binary(self, BinaryOperation::And),
            Reduction::Or => binary(self, BinaryOperation::Or),
            Reduction::Xor => binary(self, BinaryOperation::Xor),
            Reduction::FAdd => binary(self, BinaryOperation::FAdd),
            Reduction::FMul => binary(self, BinaryOperation::FMul),
            Reduction::SMax => Ok(self.extremum(Generic::Smax, a, b)),
            Reduction::SMin => Ok(self.extremum(Generic::Smin, a, b)),
            Reduction::UMax => Ok(self.extremum(Generic::Umax, a, b)),
            Reduction::UMin => Ok(self.extremum(Generic::Umin, a, b)),
            Reduction::FMax => extremum(self, FloatIntrinsic::MaxNum),
            Reduction::FMin => extremum(self, FloatIntrinsic::MinNum),
            Reduction::FMaximum => extremum(self, FloatIntrinsic::Maximum),
            Reduction::FMinimum => extremum(self, FloatIntrinsic::Minimum),
        }
    }
}
