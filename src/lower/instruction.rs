//! Takes each instruction to its lowering, one lane at a time where it works lane by lane.

use itertools::Itertools;
use smallvec::SmallVec;

use super::float::Licence;
use super::integer::{Integer, Sign};
use super::layout::scalar_part_count;
use super::{Lowered, Lowering, Parts};
use crate::flat::Value;
use crate::ir::{
    self, BinaryOperation, Cast, Constrained, FloatIntrinsic, FloatType, Instruction,
    InstructionId, Intrinsic, Operation, TypeId,
};
use crate::semantics::{Flags, Generic};

/// Each flag of the IR that the flat form keeps.
const KEPT_FLAGS: [(ir::Flags, Flags); 11] = [
    (ir::Flags::NUW, Flags::NUW),
    (ir::Flags::NSW, Flags::NSW),
    (ir::Flags::EXACT, Flags::EXACT),
    (ir::Flags::DISJOINT, Flags::DISJOINT),
    (ir::Flags::NNAN, Flags::NNAN),
    (ir::Flags::NINF, Flags::NINF),
    (ir::Flags::NSZ, Flags::NSZ),
    (ir::Flags::ARCP, Flags::ARCP),
    (ir::Flags::CONTRACT, Flags::CONTRACT),
    (ir::Flags::AFN, Flags::AFN),
    (ir::Flags::REASSOC, Flags::REASSOC),
];

pub(super) fn flat_flags(flags: ir::Flags) -> Flags {
    if flags.is_empty() {
        return Flags::empty();
    }
    KEPT_FLAGS.iter().filter(|(flag, _)| flags.contains(*flag)).map(|&(_, flat)| flat).collect()
}

/// The flags that `--fast-math` and a function's attributes give each float operation.
pub(super) fn granted_flags(function: &ir::Function, fast_math: bool) -> Flags {
    let fast = Flags::CONTRACT | Flags::REASSOC | Flags::NSZ | Flags::ARCP | Flags::AFN;
    let grants = [
        (fast_math, fast),
        (function.attributes.is_true("no-nans-fp-math"), Flags::NNAN),
        (function.attributes.is_true("no-infs-fp-math"), Flags::NINF),
        (function.attributes.is_true("no-signed-zeros-fp-math"), Flags::NSZ),
    ];
    grants.into_iter().filter(|&(is_granted, _)| is_granted).map(|(_, flags)| flags).collect()
}

impl Lowering<'_> {
    /// The result of an instruction that is neither a phi nor a terminator.
    pub fn instruction(&mut self, id: InstructionId, instruction: &Instruction) -> Lowered<Parts> {
        let operands = self.source().operands(instruction);
        if let Some(parts) = self.promoted_instruction(id, instruction, operands)? {
            return Ok(parts);
        }
        match instruction.operation {
            Operation::Load(_) => {
                let parts = self.memory_instruction(instruction, operands)?;
                self.frame.latest_load = Some((id, self.block, self.function.effects.len()));
                Ok(parts)
            }
            Operation::Alloca { .. }
            | Operation::Store(_)
            | Operation::AtomicRmw(..)
            | Operation::CmpXchg { .. }
            | Operation::Fence { .. } => self.memory_instruction(instruction, operands),
            Operation::Call(callee) => self.call(&self.module.functions[callee], operands),
            Operation::Intrinsic(intrinsic) => self.intrinsic(intrinsic, instruction, operands),
            Operation::EmptyAssembly(_) if let &[operand] = operands => self.parts(operand),
            // Its only purpose is to keep the accesses on either side of it apart.
            Operation::EmptyAssembly(_) => {
                self.order_accesses();
                Ok(Parts::new())
            }
            Operation::Binary(operation @ BinaryOperation::FDiv) => {
                let mut licence = self.licence_of(instruction);
                licence.shares_divisor =
                    licence.flags.contains(Flags::ARCP) && self.is_shared_divisor(operands[1])?;
                self.binary_lanes(operation, instruction.ty, licence, operands)
            }
            operation => {
                self.pure_operation(operation, instruction.ty, instruction.flags, operands)
            }
        }
    }

    /// Whether several lanes, or several divisions with `arcp`, divide by the value.
    fn is_shared_divisor(&mut self, divisor: ir::Value) -> Lowered<bool> {
        let function = self.source();
        let counts = self.frame.divisors.get_or_insert_with(|| {
            let divides = |one: &&Instruction| {
                one.operation == Operation::Binary(BinaryOperation::FDiv)
                    && one.flags.contains(ir::Flags::ARCP)
            };
            function
                .instructions
                .iter()
                .filter(divides)
                .map(|one| function.operands(one)[1])
                .counts()
        });
        Ok(counts.get(&divisor) > Some(&1) || !self.parts(divisor)?.iter().all_unique())
    }

    fn float_licence(&self, flags: ir::Flags) -> Licence {
        Licence { flags: flat_flags(flags) | self.frame.granted_flags, ..Licence::default() }
    }

    fn licence_of(&self, instruction: &Instruction) -> Licence {
        let error = self.module.allowed_error(self.source(), instruction).unwrap_or(0.0);
        Licence { error, ..self.float_licence(instruction.flags) }
    }

    /// The result, of type `ty`, of an instruction or a constant expression that touches nothing.
    pub fn pure_operation(
        &mut self,
        operation: Operation,
        ty: TypeId,
        flags: ir::Flags,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let first = operands.first().map_or(TypeId::VOID, |&operand| self.type_of(operand));
        match operation {
            Operation::Binary(operation) if operation.is_float() => {
                self.binary_lanes(operation, ty, self.float_licence(flags), operands)
            }
            Operation::Binary(operation) => self.binary_lanes(
                operation,
                ty,
                Licence { flags: flat_flags(flags), ..Licence::default() },
                operands,
            ),
            Operation::FNeg => Ok(self.parts(operands[0])?.iter().map(|&x| self.fneg(x)).collect()),
            Operation::Freeze => {
                let packed = self.packed(operands[0])?.iter().map(|&x| self.freeze(x)).collect();
                Ok(self.unpack_lanes(ty, packed))
            }
            // The flag tells address passes that the sign extension is the same.
            Operation::Cast(Cast::ZExt)
                if flags.contains(ir::Flags::NNEG) && (first, ty) == (TypeId::I32, TypeId::I64) =>
            {
                let low = self.scalar(operands[0])?;
                Ok(Parts::from_slice(&[self.flagged(Generic::Pack, Flags::NSW, low, 0)]))
            }
            Operation::Cast(cast) => self.cast(cast, ty, self.float_licence(flags), operands[0]),
            Operation::ICmp(predicate) => self.each_lane(ty, operands, |this, lane| {
                Ok(Parts::from_slice(&[this.compare(predicate, &lane[0], &lane[1])]))
            }),
            Operation::FCmp(predicate) => {
                self.compare_lanes(predicate, ty, self.float_licence(flags).flags, operands)
            }
            Operation::Select => self.lower_select(ty, flags, operands),
            Operation::ExtractElement => self.extract_element(ty, operands),
            Operation::InsertElement => self.insert_element(ty, operands),
            Operation::ShuffleVector => self.shuffle(ty, operands),
            Operation::ExtractValue => Ok(Parts::from_slice(
                &self.parts(operands[0])?[self.member_range(first, &operands[1..])],
            )),
            Operation::InsertValue => {
                let (mut parts, member) = (self.parts(operands[0])?, self.parts(operands[1])?);
                parts[self.member_range(first, &operands[2..])].copy_from_slice(&member);
                Ok(parts)
            }
            Operation::GetElementPtr { source } => self.each_lane(ty, operands, |this, lane| {
                this.element_address(
                    source,
                    this.types().address_space(ty).unwrap_or_default(),
                    flags,
                    lane,
                )
            }),
            _ => Err(self.refuse("this instruction is not supported")),
        }
    }

    /// Joins the results of each lane of the vector `ty`. A scalar operand serves every lane.
    fn each_lane(
        &mut self,
        ty: TypeId,
        operands: &[ir::Value],
        mut lower: impl FnMut(&mut Self, &[Integer]) -> Lowered<Parts>,
    ) -> Lowered<Parts> {
        let mut whole = SmallVec::<[Integer; 3]>::new();
        for &operand in operands {
            whole.push(Integer {
                bits: self.lane_bits(self.type_of(operand)),
                parts: self.parts(operand)?,
            });
        }
        let Some(lanes) = self.types().vector_length(ty) else { return lower(self, &whole) };
        let mut result = Parts::new();
        for lane in 0..lanes as usize {
            let of_lane = |operand: &Integer| {
                let parts = operand.parts.chunks(scalar_part_count(operand.bits)).nth(lane);
                Integer::new(operand.bits, parts.unwrap_or(&operand.parts))
            };
            result.extend(lower(self, &whole.iter().map(of_lane).collect::<SmallVec<[_; 3]>>())?);
        }
        Ok(result)
    }

    fn binary_lanes(
        &mut self,
        operation: BinaryOperation,
        ty: TypeId,
        licence: Licence,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        use BinaryOperation::{And, Or, Xor};
        if matches!(operation, And | Or | Xor) && self.has_packed_lanes(ty) {
            let a = Integer { bits: 32, parts: self.packed(operands[0])? };
            let b = Integer { bits: 32, parts: self.packed(operands[1])? };
            let packed = self.integer_binary(operation, Flags::empty(), &a, &b)?.parts;
            return Ok(self.unpack_lanes(ty, packed));
        }
        self.each_lane(ty, operands, |this, lane| {
            Ok(this.lane_binary(operation, ty, licence, &lane[0], &lane[1])?.parts)
        })
    }

    /// A binary operation on one lane of `ty`.
    pub fn lane_binary(
        &mut self,
        operation: BinaryOperation,
        ty: TypeId,
        licence: Licence,
        a: &Integer,
        b: &Integer,
    ) -> Lowered<Integer> {
        match self.types().float(ty) {
            Some(format) => {
                Ok(a.with(self.float_binary(operation, format, licence, [a.low(), b.low()])?))
            }
            None => self.integer_binary(operation, licence.flags, a, b),
        }
    }

    pub fn float_format(&self, operand: ir::Value) -> FloatType {
        self.types().float(self.type_of(operand)).unwrap_or(FloatType::Float)
    }

    fn compare_lanes(
        &mut self,
        predicate: ir::FloatPredicate,
        ty: TypeId,
        flags: Flags,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let format = self.float_format(operands[0]);
        self.each_lane(ty, operands, |this, lane| {
            let truth = this.compare_floats(predicate, format, flags, lane[0].low(), lane[1].low());
            Ok(Parts::from_slice(&[truth]))
        })
    }

    fn lower_select(
        &mut self,
        ty: TypeId,
        flags: ir::Flags,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let is_plain_float =
            self.types().float(ty).is_some_and(|format| format != FloatType::BFloat);
        let is_whole = self.type_of(operands[0]) == TypeId::I1;
        let flags = match is_plain_float && !(is_whole && self.has_packed_lanes(ty)) {
            true => self.float_licence(flags).flags & (Flags::NNAN | Flags::NSZ),
            false => Flags::empty(),
        };
        let bits = if is_whole && self.has_packed_lanes(ty) { 32 } else { self.lane_bits(ty) };
        let select = |this: &mut Self, condition: Value, a: &[Value], b: &[Value]| -> Parts {
            let choose = |(&a, &b): (&Value, &Value)| {
                let [a, b] = this.as_compared(condition, bits, [a, b]);
                this.generic(Generic::Select, flags, &[condition.into(), a.into(), b.into()])
            };
            a.iter().zip(b).map(choose).collect()
        };
        if !is_whole {
            return self.each_lane(ty, operands, |this, lane| {
                Ok(select(this, lane[0].low(), &lane[1].parts, &lane[2].parts))
            });
        }
        let (condition, a, b) =
            (self.scalar(operands[0])?, self.packed(operands[1])?, self.packed(operands[2])?);
        let packed = select(self, condition, &a, &b);
        Ok(self.unpack_lanes(ty, packed))
    }

    fn cast(
        &mut self,
        cast: Cast,
        ty: TypeId,
        licence: Licence,
        operand: ir::Value,
    ) -> Lowered<Parts> {
        let (types, from) = (self.types(), self.type_of(operand));
        let bits = self.lane_bits(ty);
        if cast == Cast::Bitcast {
            if bits == self.lane_bits(from) {
                return self.parts(operand);
            }
            let dwords = self.dwords(operand)?;
            return Ok(self.split_dwords(ty, &dwords));
        }
        let sign = Sign::signed_if(matches!(cast, Cast::SExt | Cast::FpToSi | Cast::SiToFp));
        self.each_lane(ty, &[operand], |this, lane| {
            let x = &lane[0];
            let float = match (types.float(from), types.float(ty)) {
                (Some(from), Some(to)) => this.convert_float(x.low(), from, to, licence),
                (None, Some(to)) => this.integer_to_float(x, sign, to),
                (Some(from), None) => {
                    let float = this.without_bfloat(x.low(), from);
                    return Ok(this.float_to_integer(float, bits, sign).parts);
                }
                (None, None) => {
                    return match types.address_space(from).zip(types.address_space(ty)) {
                        Some((from, to)) => this.cast_address_space(&x.parts, from, to),
                        None => Ok(this.resize_integer(x, bits, sign).parts),
                    };
                }
            };
            Ok(Parts::from_slice(&[float]))
        })
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        instruction: &Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let ty = instruction.ty;
        match intrinsic {
            Intrinsic::Integer(intrinsic) => {
                let bits = self.lane_bits(ty);
                self.intrinsic_lanes(ty, operands, |this, lane| {
                    let lane: SmallVec<[_; 3]> = lane.iter().map(|x| this.defined(x)).collect();
                    Ok(this.integer_intrinsic(intrinsic, &lane, bits))
                })
            }
            Intrinsic::Float(intrinsic) => {
                self.float_lanes(intrinsic, ty, self.licence_of(instruction), operands)
            }
            Intrinsic::Reduce(reduction) if self.types().is_integer(ty) => {
                self.reduce(reduction, Licence::default(), operands)
            }
            Intrinsic::Reduce(reduction) => {
                self.reduce(reduction, self.licence_of(instruction), operands)
            }
            Intrinsic::Constrained { operation, .. } => self.constrained(operation, ty, operands),
            Intrinsic::Arithmetic(intrinsic) => {
                let flags = self.licence_of(instruction).flags;
                self.amdgcn_arithmetic(intrinsic, ty, flags, operands)
            }
            Intrinsic::PtrMask => self.each_lane(ty, operands, |this, lane| {
                let ones = this.all_ones(lane[1].bits);
                let cleared = this.bitwise_xor(&lane[1], &ones);
                let cleared = this.resize_integer(&cleared, lane[0].bits, Sign::Unsigned);
                let ones = this.all_ones(lane[0].bits);
                let mask = this.bitwise_xor(&cleared, &ones);
                Ok(this.bitwise_and(&lane[0], &mask).parts)
            }),
            Intrinsic::Assume
            | Intrinsic::LifetimeStart
            | Intrinsic::LifetimeEnd
            | Intrinsic::Hint => Ok(self.undefined(ty)),
            Intrinsic::Identity => self.parts(operands[0]),
            Intrinsic::IsConstant => Ok(self.integer(1, 0).parts),
            Intrinsic::ObjectSize => {
                let unknown = if self.immediate(operands[1]) == 0 { u128::MAX } else { 0 };
                Ok(self.integer(self.types().bits(ty), unknown).parts)
            }

            _ => self.effect_intrinsic(intrinsic, instruction, operands),
        }
    }

    /// As [`Self::each_lane`], for a result that may be a structure of two vectors.
    fn intrinsic_lanes(
        &mut self,
        ty: TypeId,
        operands: &[ir::Value],
        lower: impl FnMut(&mut Self, &[Integer]) -> Lowered<Parts>,
    ) -> Lowered<Parts> {
        let ir::Type::Struct { fields, .. } = &self.types()[ty] else {
            return self.each_lane(ty, operands, lower);
        };
        let [first, second] = [0, 1].map(|index| scalar_part_count(self.lane_bits(fields[index])));
        let pairs = self.each_lane(fields[0], operands, lower)?;
        let lanes = || pairs.chunks(first + second);
        let firsts = lanes().flat_map(|lane| &lane[..first]);
        Ok(firsts.chain(lanes().flat_map(|lane| &lane[first..])).copied().collect())
    }

    fn float_lanes(
        &mut self,
        intrinsic: FloatIntrinsic,
        ty: TypeId,
        licence: Licence,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let format = self.float_format(operands[0]);
        let integer =
            if intrinsic == FloatIntrinsic::Frexp { self.types().member(ty, 1) } else { None };
        let bits = self.lane_bits(integer.unwrap_or(ty));
        self.intrinsic_lanes(ty, operands, |this, lane| {
            this.float_intrinsic(intrinsic, format, licence, lane, bits)
        })
    }

    /// The plain operation with no licence.
    fn constrained(
        &mut self,
        operation: Constrained,
        ty: TypeId,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        self.has_constrained_arithmetic = true;
        let strict = Licence::default();
        match operation {
            Constrained::Binary(operation) => self.binary_lanes(operation, ty, strict, operands),
            Constrained::Cast(cast) => self.cast(cast, ty, strict, operands[0]),
            Constrained::Compare(predicate) => {
                self.compare_lanes(predicate, ty, strict.flags, operands)
            }
            Constrained::Float(intrinsic) => self.float_lanes(intrinsic, ty, strict, operands),
        }
    }
}
