//! Reads constants.

use super::instruction::{binary_operation, cast};
use super::lexer::{Kind, unescape};
use super::{Parsed, Parser, Typed, fault, number};
use crate::diagnostic::Span;
use crate::ir::{ConstantId, ConstantKind, Flags, Operation, Type, TypeId, Value, limits};

impl Parser<'_> {
    pub(super) fn integer_constant(&mut self, ty: TypeId, bits: u128) -> ConstantId {
        self.module.constants.intern(ty, ConstantKind::Bits(bits))
    }

    /// An operand that the text only implies.
    pub(super) fn implied(&mut self, ty: TypeId, bits: u128) -> Typed {
        let value = Value::Constant(self.integer_constant(ty, bits));
        Typed { value, ty, span: self.token.span }
    }

    pub(super) fn typed_constant(&mut self) -> Parsed<ConstantId> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Parsed<ConstantId> {
        let kind = match self.token.kind {
            Kind::Global => return self.address_of_symbol(ty),
            Kind::Punctuation(b'<' | b'[' | b'{') => self.nested(|parser| parser.aggregate(ty))?,
            Kind::Word if self.word() == "splat" => self.nested(|parser| parser.splat(ty))?,
            Kind::Word | Kind::Number | Kind::Bytes => match self.literal(ty) {
                Some(kind) => {
                    self.advance();
                    kind
                }
                None => self.nested(|parser| parser.expression(ty))?,
            },
            _ => return self.expected_constant(ty),
        };
        Ok(self.module.constants.intern(ty, kind))
    }

    fn expected_constant<T>(&self, ty: TypeId) -> Parsed<T> {
        let exact = if self.module.types.float(ty).is_some() { "an exact" } else { "a" };
        self.expected(&format!("{exact} value of type `{}`", self.module.types.display(ty)))
    }

    /// The constant that the next token is by itself.
    fn literal(&self, ty: TypeId) -> Option<ConstantKind> {
        let text = self.token.text(self.text);
        match (&self.module.types[ty], text) {
            (_, "undef") => Some(ConstantKind::Undef),
            (_, "poison") => Some(ConstantKind::Poison),
            (Type::Integer(1), "true") => Some(ConstantKind::Bits(1)),
            (Type::Integer(1), "false")
            | (Type::Pointer(_), "null")
            | (Type::Integer(_) | Type::Float(_) | Type::Pointer(_), "zeroinitializer") => {
                Some(ConstantKind::Bits(0))
            }
            (_, "zeroinitializer") => Some(ConstantKind::Zero),
            (&Type::Integer(bits), _) => number::integer(text, bits),
            (&Type::Float(format), _) => {
                number::float(text, format).map(|bits| ConstantKind::Bits(bits.into()))
            }
            (&Type::Array { element: TypeId::I8, length }, _) if self.token.kind == Kind::Bytes => {
                let bytes = unescape(&text.as_bytes()[2..text.len() - 1]);
                (bytes.len() as u64 == length).then(|| ConstantKind::Bytes(bytes.into()))
            }
            (Type::Unsupported(_), _) if self.token.kind == Kind::Number || text == "none" => {
                Some(ConstantKind::Undef)
            }
            _ => None,
        }
    }

    fn aggregate(&mut self, ty: TypeId) -> Parsed<ConstantKind> {
        let start = self.token.span;
        let (open, close, packed) = match self.module.types[ty] {
            Type::Vector { .. } => (b'<', b'>', false),
            Type::Array { .. } => (b'[', b']', false),
            Type::Struct { packed, .. } => (b'{', b'}', packed),
            _ => return self.expected_constant(ty),
        };
        if packed && !self.eat(b'<') || !self.eat(open) {
            return self.expected_constant(ty);
        }
        let mut members = Vec::new();
        self.list(close, |parser| {
            let member = parser.member(ty, members.len())?;
            members.push(member);
            Ok(())
        })?;
        if packed {
            self.expect(b'>')?;
        }
        if members.len() as u64 != self.module.types.member_count(ty) {
            return fault(self.since(start), "this has fewer members than its type");
        }
        Ok(ConstantKind::Aggregate(members.into()))
    }

    fn member(&mut self, aggregate: TypeId, index: usize) -> Parsed<ConstantId> {
        let start = self.token.span;
        let Some(wanted) = self.module.types.member(aggregate, index as u64) else {
            return fault(start, "this is one member more than its type has");
        };
        let found = self.value_type()?;
        self.same_type(self.since(start), found, wanted)?;
        self.constant(wanted)
    }

    fn splat(&mut self, ty: TypeId) -> Parsed<ConstantKind> {
        let Some(length) = self.module.types.vector_length(ty) else {
            return self.expected_constant(ty);
        };
        let span = self.advance().span;
        let element = self.parenthesized(|parser| parser.member(ty, 0))?;
        let kind = ConstantKind::Aggregate(vec![element; length as usize].into());
        if self.splats.insert((ty, element)) {
            self.splat_elements += u64::from(length);
        }
        if self.splat_elements > limits::SPLAT_ELEMENTS {
            let limit = limits::SPLAT_ELEMENTS;
            return fault(span, format!("the splats have more than the limit of {limit} elements"));
        }
        Ok(kind)
    }

    fn expression(&mut self, ty: TypeId) -> Parsed<ConstantKind> {
        let start = self.token.span;
        let name = self.word();
        let mut operation = match (name, binary_operation(name), cast(name)) {
            (_, Some(binary), _) => Operation::Binary(binary),
            (_, _, Some(cast)) => Operation::Cast(cast),
            ("getelementptr", ..) => Operation::GetElementPtr { source: TypeId::I8 },
            ("select", ..) => Operation::Select,
            ("extractelement", ..) => Operation::ExtractElement,
            ("insertelement", ..) => Operation::InsertElement,
            ("shufflevector", ..) => Operation::ShuffleVector,
            ("icmp" | "fcmp", ..) => Operation::Freeze,
            _ => return self.expected_constant(ty),
        };
        self.advance();
        if operation == Operation::Freeze {
            operation = self.comparison(name)?;
        }
        let flags = self.flags();
        if self.eat_word("inrange") {
            self.skip_parenthesized()?;
        }
        self.expect(b'(')?;
        if let Operation::GetElementPtr { source } = &mut operation {
            *source = self.value_type()?;
            self.expect(b',')?;
        }
        self.expression_operands(start, operation, flags, ty)
    }

    fn expression_operands(
        &mut self,
        start: Span,
        operation: Operation,
        flags: Flags,
        ty: TypeId,
    ) -> Parsed<ConstantKind> {
        let (mut typed, mut operands) = (Vec::new(), Vec::new());
        let mut destination = TypeId::VOID;
        self.list(b')', |parser| {
            let start = parser.token.span;
            let id = parser.typed_constant()?;
            let ty = parser.module.constants[id].ty;
            typed.push(Typed { value: Value::Constant(id), ty, span: parser.since(start) });
            operands.push(id);
            if parser.eat_word("to") {
                destination = parser.value_type()?;
            }
            Ok(())
        })?;
        let span = self.since(start);
        let found = self.result_type(span, operation, &mut typed, destination)?;
        self.same_type(span, found, ty)?;
        for (operand, checked) in operands.iter_mut().zip(typed) {
            if let Value::Constant(id) = checked.value {
                *operand = id;
            }
        }
        Ok(ConstantKind::Expression { operation, flags, operands: operands.into() })
    }
}
