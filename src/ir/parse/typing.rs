//! The typing rules of the operations that instructions and constant expressions share.

use super::{Parsed, Parser, Typed, fault};
use crate::diagnostic::Span;
use crate::ir::{Cast, ConstantKind, Operation, Type, TypeId, Types, Value};

/// A kind of type that an operand must have, alone or as the elements of a vector.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Integer,
    Float,
    Pointer,
    IntegerOrPointer,
}

impl Class {
    fn holds(self, types: &Types, ty: TypeId) -> bool {
        matches!(
            (self, &types[types.scalar(ty)]),
            (Self::Integer | Self::IntegerOrPointer, Type::Integer(_))
                | (Self::Float, Type::Float(_) | Type::Unsupported(_))
                | (Self::Pointer | Self::IntegerOrPointer, Type::Pointer(_))
        )
    }

    fn description(self) -> &'static str {
        match self {
            Self::Integer => "an integer",
            Self::Float => "a floating-point value",
            Self::Pointer => "a pointer",
            Self::IntegerOrPointer => "an integer or a pointer",
        }
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn same_type(&self, span: Span, found: TypeId, wanted: TypeId) -> Parsed<()> {
        if found == wanted {
            return Ok(());
        }
        let wanted = format!("`{}`", self.module.types.display(wanted));
        self.wrong_type(span, found, &wanted)
    }

    #[cold]
    pub(super) fn wrong_type<T>(&self, span: Span, found: TypeId, wanted: &str) -> Parsed<T> {
        let found = self.module.types.display(found);
        fault(span, format!("this has type `{found}`, but {wanted} is needed"))
    }

    #[inline]
    pub(super) fn require(&self, operand: Typed, class: Class) -> Parsed<()> {
        if class.holds(&self.module.types, operand.ty) {
            return Ok(());
        }
        self.wrong_type(operand.span, operand.ty, class.description())
    }

    pub(super) fn require_scalar(&self, operand: Typed, class: Class) -> Parsed<()> {
        if self.module.types.vector_length(operand.ty).is_some() {
            return self.wrong_type(operand.span, operand.ty, class.description());
        }
        self.require(operand, class)
    }

    fn require_vector(&self, operand: Typed) -> Parsed<(TypeId, u32)> {
        match self.module.types[operand.ty] {
            Type::Vector { element, length } => Ok((element, length)),
            _ => self.wrong_type(operand.span, operand.ty, "a vector"),
        }
    }

    fn require_pair(&self, left: Typed, right: Typed, class: Class) -> Parsed<TypeId> {
        self.require(left, class)?;
        self.same_type(right.span, right.ty, left.ty)?;
        Ok(left.ty)
    }

    /// Checks a pure operation and gives its type. Only a cast has a `destination`.
    pub(super) fn result_type(
        &mut self,
        span: Span,
        operation: Operation,
        operands: &mut [Typed],
        destination: TypeId,
    ) -> Parsed<TypeId> {
        match (operation, operands) {
            (Operation::Binary(binary), &mut [left, right]) => {
                let class = if binary.is_float() { Class::Float } else { Class::Integer };
                self.require_pair(left, right, class)
            }
            (Operation::ICmp(_), &mut [left, right]) => {
                self.require_pair(left, right, Class::IntegerOrPointer)?;
                Ok(self.module.types.shaped_like(left.ty, TypeId::I1))
            }
            (Operation::FCmp(_), &mut [left, right]) => {
                self.require_pair(left, right, Class::Float)?;
                Ok(self.module.types.shaped_like(left.ty, TypeId::I1))
            }
            (Operation::FNeg, &mut [value]) => self.require(value, Class::Float).and(Ok(value.ty)),
            (Operation::Freeze, &mut [value]) => Ok(value.ty),
            (Operation::Cast(cast), &mut [value]) => self.cast_type(span, cast, value, destination),
            (Operation::Select, &mut [condition, if_true, if_false]) => {
                if condition.ty != TypeId::I1 {
                    let wanted = self.module.types.shaped_like(if_true.ty, TypeId::I1);
                    self.same_type(condition.span, condition.ty, wanted)?;
                }
                self.same_type(if_false.span, if_false.ty, if_true.ty).and(Ok(if_true.ty))
            }
            (Operation::ExtractElement, &mut [vector, index]) => {
                self.require_scalar(index, Class::Integer)?;
                Ok(self.require_vector(vector)?.0)
            }
            (Operation::InsertElement, &mut [vector, element, index]) => {
                self.require_scalar(index, Class::Integer)?;
                self.same_type(element.span, element.ty, self.require_vector(vector)?.0)?;
                Ok(vector.ty)
            }
            (Operation::ShuffleVector, &mut [left, right, mask]) => {
                self.shuffle_type(left, right, mask)
            }
            (Operation::ExtractValue, [aggregate, indices @ ..]) if !indices.is_empty() => {
                self.member_type(aggregate.ty, indices)
            }
            (Operation::InsertValue, [aggregate, member, indices @ ..]) if !indices.is_empty() => {
                self.same_type(member.span, member.ty, self.member_type(aggregate.ty, indices)?)?;
                Ok(aggregate.ty)
            }
            (Operation::GetElementPtr { source }, [pointer, indices @ ..]) => {
                self.element_pointer_type(source, *pointer, indices)
            }
            _ => fault(span, "this operation has the wrong number of operands"),
        }
    }

    fn cast_type(&self, span: Span, cast: Cast, value: Typed, to: TypeId) -> Parsed<TypeId> {
        let types = &self.module.types;
        if to != TypeId::VOID && cast_is_valid(types, cast, value.ty, to) {
            return Ok(to);
        }
        let (from, to) = (types.display(value.ty), types.display(to));
        fault(span, format!("this cast cannot make `{to}` of `{from}`"))
    }

    fn shuffle_type(&mut self, left: Typed, right: Typed, mask: Typed) -> Parsed<TypeId> {
        let (element, length) = self.require_vector(left)?;
        self.same_type(right.span, right.ty, left.ty)?;
        self.same_type(mask.span, self.require_vector(mask)?.0, TypeId::I32)?;
        let constants = &self.module.constants;
        let in_range = |id| match constants[id].kind {
            ConstantKind::Bits(index) => index < 2 * u128::from(length),
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
            _ => false,
        };
        let valid = matches!(mask.value, Value::Constant(id) if match &constants[id].kind {
            ConstantKind::Aggregate(indices) => indices.iter().copied().all(in_range),
            _ => in_range(id),
        });
        if !valid {
            return fault(mask.span, "the mask must be constant, and pick from the two vectors");
        }
        Ok(self.module.types.shaped_like(mask.ty, element))
    }

    fn member_type(&self, aggregate: TypeId, indices: &[Typed]) -> Parsed<TypeId> {
        let types = &self.module.types;
        indices.iter().try_fold(aggregate, |ty, index| {
            let position =
                self.module.constant_bits(index.value).filter(|_| types.is_aggregate(ty));
            match position.and_then(|position| types.member(ty, position.try_into().ok()?)) {
                Some(member) => Ok(member),
                None => fault(index.span, format!("`{}` has no such member", types.display(ty))),
            }
        })
    }

    fn element_pointer_type(
        &mut self,
        source: TypeId,
        pointer: Typed,
        indices: &mut [Typed],
    ) -> Parsed<TypeId> {
        self.require(pointer, Class::Pointer)?;
        let (mut result, mut reached) = (pointer.ty, source);
        for (position, index) in indices.iter_mut().enumerate() {
            self.require(*index, Class::Integer)?;
            let types = &mut self.module.types;
            match (types.vector_length(result), types.vector_length(index.ty)) {
                (None, _) => result = types.shaped_like(index.ty, result),
                (Some(one), Some(other)) if one != other => {
                    return fault(index.span, "this vector has a different length");
                }
                _ => {}
            }
            reached = match types[reached] {
                _ if position == 0 => reached,
                Type::Array { element, .. } | Type::Vector { element, .. } => element,
                _ => {
                    self.make_scalar(index);
                    self.member_type(reached, &[*index])?
                }
            };
        }
        Ok(result)
    }

    /// Replaces a constant vector of equal elements by that element.
    fn make_scalar(&mut self, index: &mut Typed) {
        let Value::Constant(id) = index.value else { return };
        let ty = self.module.types.scalar(index.ty);
        let element = match &self.module.constants[id].kind {
            ConstantKind::Aggregate(all) if all.iter().all(|&one| one == all[0]) => all[0],
            ConstantKind::Zero => self.integer_constant(ty, 0),
            _ => return,
        };
        *index = Typed { value: Value::Constant(element), ty, span: index.span };
    }
}

fn cast_is_valid(types: &Types, cast: Cast, from: TypeId, to: TypeId) -> bool {
    use Class::{Float, Integer, Pointer};
    if !types.is_supported(from) || !types.is_supported(to) {
        return true;
    }
    let same_shape = types.vector_length(from) == types.vector_length(to);
    let between = |source: Class, target: Class| {
        same_shape && source.holds(types, from) && target.holds(types, to)
    };
    let (from_bits, to_bits) = (types.bits(from), types.bits(to));
    let same_space = types.address_space(from) == types.address_space(to);
    match cast {
        Cast::Trunc => between(Integer, Integer) && from_bits > to_bits,
        Cast::ZExt | Cast::SExt => between(Integer, Integer) && from_bits < to_bits,
        Cast::FpTrunc => between(Float, Float) && from_bits > to_bits,
        Cast::FpExt => between(Float, Float) && from_bits < to_bits,
        Cast::FpToUi | Cast::FpToSi => between(Float, Integer),
        Cast::UiToFp | Cast::SiToFp => between(Integer, Float),
        Cast::PtrToInt => between(Pointer, Integer),
        Cast::IntToPtr => between(Integer, Pointer),
        Cast::Bitcast => from_bits == to_bits && from_bits != 0 && same_space,
        Cast::AddrSpaceCast => between(Pointer, Pointer) && !same_space,
    }
}
