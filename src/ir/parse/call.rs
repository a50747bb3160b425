//! Reads calls of functions, intrinsics and inline assembly.

use smallvec::SmallVec;

use super::instruction::float_predicate;
use super::lexer::{Kind, Token};
use super::{Parsed, Parser, Typed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::intrinsic::signature;
use crate::ir::intrinsic::table::{self, Known};
use crate::ir::{
    AssemblyRegister, ConstantKind, Constrained, FunctionId, Intrinsic, MetadataKinds, Operation,
    Rounding, TypeId, Value,
};

enum Callee<'a> {
    Intrinsic(&'a str, Token),
    Function(Token),
    /// With its constraints, if it holds no instruction.
    Assembly(Option<String>),
    Pointer,
}

/// The `align` of a call's first two arguments.
type Alignments = [u32; 2];

impl<'a> Parser<'a> {
    pub(super) fn call(&mut self, start: Span) -> Parsed<(Operation, TypeId)> {
        // The callee's own convention is the one that counts.
        let _ = self.convention()?;
        let range = self.parameter_attributes()?.range;
        self.address_space()?;
        let ty = self.ty()?;
        let callee = self.callee()?;
        let alignments = self.arguments()?;
        self.call_attributes()?;
        self.operand_bundles()?;
        let span = self.since(start);
        let operation = match callee {
            Callee::Intrinsic(name, token) => self.intrinsic(name, token.span, span, ty),
            Callee::Function(token) => Ok(Operation::Call(FunctionId(self.symbol(token)))),
            Callee::Assembly(constraints) => self.empty_assembly(constraints, span, ty),
            Callee::Pointer => Err(Diagnostic::new(span, "indirect calls are not supported")),
        };
        let operation = operation.unwrap_or_else(|reason| {
            self.refuse(reason);
            Operation::Unsupported
        });
        if let Operation::Intrinsic(Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet) =
            operation
        {
            let constants =
                alignments.map(|bytes| self.integer_constant(TypeId::I32, bytes.into()));
            self.attach_constants(MetadataKinds::ALIGN, &constants);
        } else if let Some(bounds) = range {
            self.attach_constants(MetadataKinds::RANGE, &<[_; 2]>::from(bounds));
        }
        Ok((operation, ty))
    }

    fn callee(&mut self) -> Parsed<Callee<'a>> {
        if self.token.kind == Kind::Global {
            let token = self.advance();
            let name = self.intrinsic_name(token);
            return Ok(name.map_or(Callee::Function(token), |name| Callee::Intrinsic(name, token)));
        } else if !self.eat_word("asm") {
            self.operand(TypeId::POINTER)?;
            return Ok(Callee::Pointer);
        }
        while self.advance_if(self.token.kind == Kind::Word) {}
        let text = self.string()?;
        self.expect(b',')?;
        let constraints = self.string()?;
        let is_comment = |line: &str| line.split(';').next().unwrap_or("").trim().is_empty();
        Ok(Callee::Assembly(text.lines().all(is_comment).then(|| constraints.into())))
    }

    fn arguments(&mut self) -> Parsed<Alignments> {
        let mut alignments = [1; 2];
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let start = parser.token.span;
            if parser.eat_word("metadata") {
                let (ty, kind) = (TypeId::METADATA, ConstantKind::Metadata(parser.metadata()?));
                let value = Value::Constant(parser.module.constants.intern(ty, kind));
                parser.body.operands.push(Typed { value, ty, span: parser.since(start) });
                return Ok(());
            }
            let ty = parser.value_type()?;
            if parser.token.kind != Kind::Local
                && let Some(bytes) = parser.parameter_attributes()?.alignment
                && let Some(alignment) = alignments.get_mut(parser.body.operands.len())
            {
                *alignment = bytes;
            }
            parser.push_operand(ty).and(Ok(()))
        })?;
        Ok(alignments)
    }

    /// Skips bundles, which only add facts or name the lanes that converge anyway.
    fn operand_bundles(&mut self) -> Parsed<()> {
        if !self.eat(b'[') {
            return Ok(());
        }
        self.list(b']', |parser| parser.string().and(parser.skip_parenthesized()).and(Ok(())))
    }

    fn empty_assembly(
        &self,
        constraints: Option<String>,
        span: Span,
        ty: TypeId,
    ) -> Result<Operation, Diagnostic> {
        let register = match (constraints.as_deref(), &self.body.operands[..]) {
            (Some("" | "~{memory}"), []) if ty == TypeId::VOID => AssemblyRegister::None,
            (Some("=v,0"), [operand]) if ty == operand.ty => AssemblyRegister::Vector,
            (Some("=s,0"), [operand]) if ty == operand.ty => AssemblyRegister::Scalar,
            _ => {
                return Err(Diagnostic::new(span, "inline assembly is not supported").with_help(
                    "only an empty string or a comment is, with no operands or with \"=v,0\" or \
                     \"=s,0\"",
                ));
            }
        };
        Ok(Operation::EmptyAssembly(register))
    }

    fn intrinsic(
        &mut self,
        name: &'a str,
        name_span: Span,
        span: Span,
        ty: TypeId,
    ) -> Result<Operation, Diagnostic> {
        let known = self.symbols.intrinsics.entry(name).or_insert_with(|| table::look_up(name));
        let known = known.as_ref().map_err(|error| Diagnostic { span: name_span, ..error.clone() });
        let known = known?;
        let operands = self.body.operands.iter().map(|one| (one.value, one.ty, one.span));
        signature::check(&self.module, known.signature(), (ty, span), operands)?;
        let intrinsic = match *known {
            Known::Current(intrinsic, _) => intrinsic,
            Known::Old(old, _) => return self.upgrade(old, span, ty),
        };
        self.simplify(intrinsic, span).map(Operation::Intrinsic)
    }

    /// Drops the operands that say nothing to later passes, and checks immediates.
    fn simplify(&mut self, intrinsic: Intrinsic, span: Span) -> Result<Intrinsic, Diagnostic> {
        let operands = &mut self.body.operands;
        match intrinsic {
            Intrinsic::Hint => operands.clear(),
            Intrinsic::Identity => operands.truncate(1),
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                operands.drain(..operands.len() - 1);
            }
            Intrinsic::Constrained { operation, .. } => return self.constrained(operation, span),
            _ => {
                let immediate = |operand: &Typed| self.module.constant_bits(operand.value);
                let immediates: SmallVec<[_; 16]> = operands.iter().map(immediate).collect();
                if let Some(message) = signature::invalid_immediate(intrinsic, &immediates) {
                    return Err(Diagnostic::new(span, message));
                }
            }
        }
        Ok(intrinsic)
    }

    fn constrained(
        &mut self,
        mut operation: Constrained,
        span: Span,
    ) -> Result<Intrinsic, Diagnostic> {
        let (mut rounding, mut strict_exceptions) = (Rounding::Dynamic, true);
        while let Some(operand) = self.body.operands.pop_if(|last| last.ty == TypeId::METADATA) {
            let word = self.module.metadata_operand(operand.value);
            match word.and_then(|id| self.module.metadata_string(id)).unwrap_or("") {
                "round.dynamic" | "fpexcept.strict" | "fpexcept.maytrap" => {}
                "round.tonearest" => rounding = Rounding::NearestEven,
                "round.tonearestaway" => rounding = Rounding::NearestAway,
                "round.downward" => rounding = Rounding::Downward,
                "round.upward" => rounding = Rounding::Upward,
                "round.towardzero" => rounding = Rounding::TowardZero,
                "fpexcept.ignore" => strict_exceptions = false,
                word => match (float_predicate(word), operation) {
                    (Some(predicate), Constrained::Compare(_)) => {
                        operation = Constrained::Compare(predicate);
                    }
                    _ => return Err(Diagnostic::new(span, "this call has an unknown mode")),
                },
            }
        }
        Ok(Intrinsic::Constrained { operation, rounding, strict_exceptions })
    }
}
