//! Reads the blocks of a function, and resolves the names within it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, Token};
use super::{Parsed, Parser, Typed, fault};
use crate::diagnostic::{Diagnostic, Span};
use crate::index::BlockId;
use crate::ir::instruction::Run;
use crate::ir::{
    Block, Flags, Function, Instruction, InstructionId, MetadataKinds, Operation, TypeId, Value,
};

/// Instruction indices from here on stand for entries of [`Body::forward_values`].
const FORWARD: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) enum Local {
    Value(Value),
    Block(BlockId),
}

/// The function being read.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub function: Function,
    /// The operands of the instruction being read.
    pub operands: Vec<Typed>,
    named: FxHashMap<Name<'a>, Local>,
    /// In rising order, and nearly always without gaps.
    numbered: Vec<(u32, Local)>,
    forward_values: Vec<(Token, TypeId)>,
    /// What becomes the function's pool of blocks.
    block_uses: Vec<Token>,
}

impl Body<'_> {
    #[inline]
    fn get(&self, name: &Name<'_>) -> Option<Local> {
        let &Name::Number(number) = name else { return self.named.get(name).copied() };
        match self.numbered.get(number as usize) {
            Some(&(found, local)) if found == number => Some(local),
            _ => {
                let position = self.numbered.binary_search_by_key(&number, |entry| entry.0);
                Some(self.numbered[position.ok()?].1)
            }
        }
    }
}

impl Parser<'_> {
    pub(super) fn begin_function(&mut self, function: Function) {
        self.body.function = function;
        self.body.named = FxHashMap::default();
        self.body.numbered.clear();
    }

    /// Marks the function as one that cannot be compiled; the first reason is kept.
    pub(super) fn refuse(&mut self, reason: Diagnostic) {
        self.body.function.refusal.get_or_insert(reason);
    }

    /// Gives a parameter, block or result its name, or without one the next number.
    pub(super) fn define(&mut self, token: Option<Token>, local: Local) -> Parsed<()> {
        let next = self.body.numbered.last().map_or(0, |last| last.0.saturating_add(1));
        let span = token.unwrap_or(self.token).span;
        match token.map_or(Name::Number(next), |token| token.name(self.text)) {
            Name::Number(number) if number < next || number == u32::MAX => {
                return fault(span, format!("numbers must rise, and the next one is {next}"));
            }
            Name::Number(number) => self.body.numbered.push((number, local)),
            name => match self.body.named.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(local),
                Entry::Occupied(_) => return fault(span, "this name is defined twice"),
            },
        }
        Ok(())
    }

    #[inline]
    pub(super) fn operand(&mut self, ty: TypeId) -> Parsed<Typed> {
        let start = self.token;
        if start.kind != Kind::Local {
            let value = Value::Constant(self.constant(ty)?);
            return Ok(Typed { value, ty, span: self.since(start.span) });
        }
        self.advance();
        let value = match self.body.get(&start.name(self.text)) {
            Some(local) => self.value_of(start, local, ty)?,
            None => {
                let index = self.body.forward_values.len() as u32;
                self.body.forward_values.push((start, ty));
                Value::Instruction(InstructionId(FORWARD + index))
            }
        };
        Ok(Typed { value, ty, span: start.span })
    }

    #[inline]
    fn value_of(&self, token: Token, local: Local, ty: TypeId) -> Parsed<Value> {
        let Local::Value(value) = local else {
            return fault(token.span, "this is a block, but a value is needed");
        };
        self.same_type(token.span, self.module.type_of(&self.body.function, value), ty)?;
        Ok(value)
    }

    /// Reads the next operand of the instruction, whose type is known.
    #[inline]
    pub(super) fn push_operand(&mut self, ty: TypeId) -> Parsed<Typed> {
        let operand = self.operand(ty)?;
        self.body.operands.push(operand);
        Ok(operand)
    }

    /// Reads the next operand of the instruction, after its type.
    #[inline]
    pub(super) fn push_typed_operand(&mut self) -> Parsed<Typed> {
        let ty = self.value_type()?;
        self.push_operand(ty)
    }

    /// Reads the next block that the instruction names.
    pub(super) fn push_block(&mut self) -> Parsed<()> {
        let token = self.expect_kind(Kind::Local, "the name of a block")?;
        self.body.block_uses.push(token);
        Ok(())
    }

    /// Appends an instruction, which takes the blocks and attachments read since the last one.
    pub(super) fn append(
        &mut self,
        (operation, ty, flags): (Operation, TypeId, Flags),
        operands: &[Typed],
        span: Span,
    ) -> Typed {
        let function = &mut self.body.function;
        function.operand_pool.extend(operands.iter().map(|operand| operand.value));
        let last = function.instructions.last();
        let run = |previous: Option<Run>, end: usize| Run {
            start: previous.map_or(0, |run| run.end),
            end: end as u32,
        };
        let attachments = run(last.map(|last| last.attachments), function.attachment_pool.len());
        let kinds = function.attachment_pool[attachments.range()].iter().map(|&(kind, _)| kind);
        let value = Value::Instruction(InstructionId::new(function.instructions.len()));
        function.instructions.push(Instruction {
            operation,
            ty,
            flags,
            metadata: MetadataKinds::from_iter(kinds),
            span,
            operands: run(last.map(|last| last.operands), function.operand_pool.len()),
            blocks: run(last.map(|last| last.blocks), self.body.block_uses.len()),
            attachments,
        });
        Typed { value, ty, span }
    }

    /// Reads from `{` to `}`.
    pub(super) fn function_body(&mut self) -> Parsed<()> {
        self.expect(b'{')?;
        loop {
            self.block()?;
            if self.eat(b'}') {
                self.resolve_blocks()?;
                return self.resolve_values();
            }
        }
    }

    fn block(&mut self) -> Parsed<()> {
        let token = (self.token.kind == Kind::Label).then(|| self.advance());
        let label = match token {
            Some(Token { span, .. }) => Span { start: span.start, end: span.end - 1 },
            None => Span { start: self.token.span.start, end: self.token.span.start },
        };
        self.define(token, Local::Block(BlockId::new(self.body.function.blocks.len())))?;
        let start = self.body.function.instructions.len() as u32;
        while !self.statement()?.is_terminator() {}
        let instructions = Run { start, end: self.body.function.instructions.len() as u32 };
        self.body.function.blocks.push(Block { label, instructions });
        Ok(())
    }

    /// One instruction, with its name and attachments.
    fn statement(&mut self) -> Parsed<Operation> {
        while self.token.kind == Kind::Hash {
            self.advance();
            self.skip_parenthesized()?;
        }
        let start = self.token;
        let name = (start.kind == Kind::Local).then_some(start);
        if self.advance_if(name.is_some()) {
            self.expect(b'=')?;
        }
        let (operation, ty, flags) = self.instruction(start.span)?;
        while self.eat(b',') {
            self.attachment()?;
        }
        let mut operands = std::mem::take(&mut self.body.operands);
        let result = self.append((operation, ty, flags), &operands, self.since(start.span));
        operands.clear();
        self.body.operands = operands;
        if ty != TypeId::VOID {
            self.define(name, Local::Value(result.value))?;
        } else if name.is_some() {
            return fault(start.span, "this instruction has no result to name");
        }
        Ok(operation)
    }

    fn defined(&self, token: Token) -> Parsed<Local> {
        match self.body.get(&token.name(self.text)) {
            Some(local) => Ok(local),
            None => fault(token.span, format!("`{}` is not defined", self.quote(token))),
        }
    }

    fn resolve_blocks(&mut self) -> Parsed<()> {
        let uses = std::mem::take(&mut self.body.block_uses);
        let block = |token: Token| match self.defined(token)? {
            Local::Block(block) => Ok(block),
            Local::Value(_) => fault(token.span, "this is a value, but a block is needed"),
        };
        self.body.function.block_pool = uses.into_iter().map(block).collect::<Parsed<_>>()?;
        Ok(())
    }

    fn resolve_values(&mut self) -> Parsed<()> {
        let uses = std::mem::take(&mut self.body.forward_values);
        let value = |(token, ty)| self.value_of(token, self.defined(token)?, ty);
        let values: Vec<Value> = uses.into_iter().map(value).collect::<Parsed<_>>()?;
        for operand in &mut self.body.function.operand_pool {
            if let Value::Instruction(InstructionId(index @ FORWARD..)) = *operand {
                *operand = values[(index - FORWARD) as usize];
            }
        }
        Ok(())
    }
}
