//! Reads arithmetic and control-flow instructions, and hands the rest on.

use rustc_hash::FxHashSet;

use super::lexer::Kind;
use super::typing::Class;
use super::{Parsed, Parser, Typed, fault};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    BinaryOperation, Cast, ConstantKind, Flags, FloatPredicate, IntegerPredicate, Operation,
    TypeId, Value,
};

/// An operation with its type and flags. Its operands are in the parser's `body`.
pub(super) type Head = (Operation, TypeId, Flags);

pub(super) fn binary_operation(word: &str) -> Option<BinaryOperation> {
    use BinaryOperation::*;
    Some(match word {
        "add" => Add,
        "sub" => Sub,
        "mul" => Mul,
        "udiv" => UDiv,
        "sdiv" => SDiv,
        "urem" => URem,
        "srem" => SRem,
        "shl" => Shl,
        "lshr" => LShr,
        "ashr" => AShr,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "fadd" => FAdd,
        "fsub" => FSub,
        "fmul" => FMul,
        "fdiv" => FDiv,
        "frem" => FRem,
        _ => return None,
    })
}

pub(super) fn cast(word: &str) -> Option<Cast> {
    use Cast::*;
    Some(match word {
        "trunc" => Trunc,
        "zext" => ZExt,
        "sext" => SExt,
        "fptrunc" => FpTrunc,
        "fpext" => FpExt,
        "fptoui" => FpToUi,
        "fptosi" => FpToSi,
        "uitofp" => UiToFp,
        "sitofp" => SiToFp,
        "ptrtoint" | "ptrtoaddr" => PtrToInt,
        "inttoptr" => IntToPtr,
        "bitcast" => Bitcast,
        "addrspacecast" => AddrSpaceCast,
        _ => return None,
    })
}

fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nuw" => Flags::NUW,
        "nsw" => Flags::NSW,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        "samesign" => Flags::SAMESIGN,
        "inbounds" => Flags::INBOUNDS | Flags::NUSW,
        "nusw" => Flags::NUSW,
        "nnan" => Flags::NNAN,
        "ninf" => Flags::NINF,
        "nsz" => Flags::NSZ,
        "arcp" => Flags::ARCP,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::AFN,
        "reassoc" => Flags::REASSOC,
        "fast" => Flags::FAST,
        _ => return None,
    })
}

/// The flags that mean something on an operation.
fn allowed_flags(operation: Operation) -> Flags {
    use BinaryOperation::*;
    match operation {
        Operation::Binary(Add | Sub | Mul | Shl) | Operation::Cast(Cast::Trunc) => {
            Flags::NUW | Flags::NSW
        }
        Operation::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Operation::Binary(Or) => Flags::DISJOINT,
        Operation::Cast(Cast::ZExt | Cast::UiToFp) => Flags::NNEG,
        Operation::ICmp(_) => Flags::SAMESIGN,
        Operation::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        Operation::Binary(FAdd | FSub | FMul | FDiv | FRem)
        | Operation::Cast(Cast::FpExt | Cast::FpTrunc)
        | Operation::FNeg
        | Operation::FCmp(_)
        | Operation::Select
        | Operation::Phi
        | Operation::Call(_)
        | Operation::Intrinsic(_)
        | Operation::EmptyAssembly(_)
        | Operation::Unsupported => Flags::FAST,
        _ => Flags::empty(),
    }
}

pub(super) fn float_predicate(word: &str) -> Option<FloatPredicate> {
    const WORDS: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];
    FloatPredicate::from_code(WORDS.iter().position(|&known| known == word)? as u128)
}

fn integer_predicate(word: &str) -> Option<IntegerPredicate> {
    const WORDS: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    IntegerPredicate::from_code(32 + WORDS.iter().position(|&known| known == word)? as u128)
}

impl Parser<'_> {
    #[inline]
    pub(super) fn flags(&mut self) -> Flags {
        std::iter::from_fn(|| self.keyword(flag)).collect()
    }

    /// The predicate that follows `icmp` or `fcmp`.
    pub(super) fn comparison(&mut self, name: &str) -> Parsed<Operation> {
        let operation = match name {
            "icmp" => self.keyword(integer_predicate).map(Operation::ICmp),
            _ => self.keyword(float_predicate).map(Operation::FCmp),
        };
        operation.map_or_else(|| self.expected(&format!("a predicate of `{name}`")), Ok)
    }

    pub(super) fn instruction(&mut self, start: Span) -> Parsed<Head> {
        let token = self.expect_kind(Kind::Word, "an instruction")?;
        let mut name = token.text(self.text);
        if matches!(name, "tail" | "musttail" | "notail") {
            name = "call";
            self.expect_word(name)?;
        }
        let flags = self.flags();
        let (operation, ty) = match name {
            "call" => self.call(start)?,
            "load" => self.load()?,
            "store" => (self.store()?, TypeId::VOID),
            "phi" => (Operation::Phi, self.phi()?),
            "br" => (self.branch()?, TypeId::VOID),
            "ret" => (self.return_value()?, TypeId::VOID),
            "switch" => (self.switch()?, TypeId::VOID),
            "unreachable" => (Operation::Unreachable, TypeId::VOID),
            "alloca" => self.alloca(start)?,
            "atomicrmw" => self.atomic_rmw()?,
            "cmpxchg" => self.compare_exchange()?,
            "fence" => (self.fence()?, TypeId::VOID),
            "va_arg" => (Operation::Unsupported, self.variadic_argument(token.span)?),
            _ => self.pure_instruction(name, token.span)?,
        };
        if !allowed_flags(operation).contains(flags) {
            return fault(self.since(token.span), format!("`{name}` does not take these flags"));
        }
        Ok((operation, ty, flags))
    }

    fn pure_instruction(&mut self, name: &str, start: Span) -> Parsed<(Operation, TypeId)> {
        let operation = match name {
            "extractelement" => Operation::ExtractElement,
            "insertelement" => Operation::InsertElement,
            "shufflevector" => Operation::ShuffleVector,
            "extractvalue" => Operation::ExtractValue,
            "insertvalue" => Operation::InsertValue,
            "select" => Operation::Select,
            "fneg" => Operation::FNeg,
            "freeze" => Operation::Freeze,
            "icmp" | "fcmp" => self.comparison(name)?,
            "getelementptr" => {
                let source = self.value_type()?;
                self.expect(b',')?;
                Operation::GetElementPtr { source }
            }
            _ => match binary_operation(name) {
                Some(binary) => Operation::Binary(binary),
                None => Operation::Cast(cast(name).map_or_else(|| unknown(name, start), Ok)?),
            },
        };
        let destination = self.pure_operands(operation)?;
        let mut operands = std::mem::take(&mut self.body.operands);
        let ty = self.result_type(self.since(start), operation, &mut operands, destination)?;
        self.body.operands = operands;
        Ok((operation, ty))
    }

    /// Reads the operands, and gives the destination of a cast.
    fn pure_operands(&mut self, operation: Operation) -> Parsed<TypeId> {
        let first = self.push_typed_operand()?;
        let more = match operation {
            Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_) => {
                self.expect(b',')?;
                self.push_operand(first.ty)?;
                0
            }
            Operation::Cast(_) => {
                self.expect_word("to")?;
                return self.value_type();
            }
            Operation::ExtractElement | Operation::InsertValue => 1,
            Operation::Select | Operation::InsertElement | Operation::ShuffleVector => 2,
            _ => 0,
        };
        for _ in 0..more {
            self.expect(b',')?;
            self.push_typed_operand()?;
        }
        while self.eat_operand_comma() {
            if matches!(operation, Operation::ExtractValue | Operation::InsertValue) {
                let span = self.token.span;
                let position: u32 = self.number()?;
                let index = Typed { span, ..self.implied(TypeId::I32, position.into()) };
                self.body.operands.push(index);
            } else {
                self.push_typed_operand()?;
            }
        }
        Ok(TypeId::VOID)
    }

    fn phi(&mut self) -> Parsed<TypeId> {
        let ty = self.value_type()?;
        while self.eat(b'[') {
            self.push_operand(ty)?;
            self.expect(b',')?;
            self.push_block()?;
            self.expect(b']')?;
            if !self.eat_operand_comma() {
                break;
            }
        }
        Ok(ty)
    }

    /// `, label %block`
    fn next_target(&mut self) -> Parsed<()> {
        self.expect(b',')?;
        self.expect_word("label")?;
        self.push_block()
    }

    fn branch(&mut self) -> Parsed<Operation> {
        if self.eat_word("label") {
            return self.push_block().and(Ok(Operation::Jump));
        }
        let condition = self.push_typed_operand()?;
        self.same_type(condition.span, condition.ty, TypeId::I1)?;
        self.next_target()?;
        self.next_target()?;
        Ok(Operation::Branch)
    }

    fn return_value(&mut self) -> Parsed<Operation> {
        let start = self.token.span;
        let ty = self.ty()?;
        self.same_type(self.since(start), ty, self.body.function.result)?;
        if ty != TypeId::VOID {
            self.push_operand(ty)?;
        }
        Ok(Operation::Return)
    }

    fn switch(&mut self) -> Parsed<Operation> {
        let value = self.push_typed_operand()?;
        self.require_scalar(value, Class::Integer)?;
        self.next_target()?;
        self.expect(b'[')?;
        let mut seen = FxHashSet::default();
        while !self.eat(b']') {
            let case = self.push_typed_operand()?;
            self.same_type(case.span, case.ty, value.ty)?;
            let is_number = matches!(case.value, Value::Constant(id) if matches!(
                self.module.constants[id].kind,
                ConstantKind::Bits(_) | ConstantKind::WideBits(_)
            ));
            if !is_number || !seen.insert(case.value) {
                return fault(case.span, "a case must be a number that no other case has");
            }
            self.next_target()?;
        }
        Ok(Operation::Switch)
    }

    fn variadic_argument(&mut self, span: Span) -> Parsed<TypeId> {
        self.refuse(Diagnostic::new(span, "variadic arguments are not supported"));
        self.push_typed_operand()?;
        self.expect(b',')?;
        self.value_type()
    }
}

fn unknown<T>(name: &str, span: Span) -> Parsed<T> {
    match name {
        "invoke" | "landingpad" | "resume" | "catchswitch" | "catchpad" | "catchret"
        | "cleanuppad" | "cleanupret" => fault(span, "AMD GPUs have no exceptions"),
        "indirectbr" | "callbr" => fault(span, format!("`{name}` is not supported")),
        _ => fault(span, format!("there is no instruction `{name}`")),
    }
}
