//! Reads types.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Name, Token};
use super::{Parsed, Parser, fault, too_deep};
use crate::ir::{AddressSpace, Type, TypeId, limits};

#[derive(Clone, Copy)]
enum Definition<'a> {
    /// Found, with a lexer that stands before its body.
    Unread(Lexer<'a>),
    BeingRead,
    Read(TypeId),
}

/// The `%name = type ...` of a module, each read when it is first needed.
pub(super) struct NamedTypes<'a> {
    definitions: FxHashMap<Name<'a>, Definition<'a>>,
    /// How far the search for definitions has come.
    search: Lexer<'a>,
}

impl<'a> NamedTypes<'a> {
    pub fn new(search: Lexer<'a>) -> Self {
        Self { definitions: FxHashMap::default(), search }
    }

    fn find(&mut self, name: &Name<'a>, text: &'a str) -> Parsed<Option<Definition<'a>>> {
        while !self.definitions.contains_key(name) {
            let token = self.search.next();
            let mut body = self.search;
            if token.kind == Kind::End {
                break;
            } else if token.kind == Kind::Local
                && body.next().kind == Kind::Punctuation(b'=')
                && body.next().text(text) == "type"
                && self.definitions.insert(token.name(text), Definition::Unread(body)).is_some()
            {
                return fault(token.span, "this type is defined twice");
            }
        }
        Ok(self.definitions.get(name).copied())
    }
}

impl Parser<'_> {
    /// A type that a value can have.
    #[inline]
    pub(super) fn value_type(&mut self) -> Parsed<TypeId> {
        let start = self.token.span;
        match self.ty()? {
            TypeId::VOID | TypeId::METADATA => fault(start, "no value can have this type"),
            ty => Ok(ty),
        }
    }

    /// Any type; of a function type, its result.
    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        let mut ty = self.base_type()?;
        loop {
            if self.eat(b'*') {
                ty = TypeId::POINTER;
            } else if let Some(space) = self.address_space()? {
                self.expect(b'*')?;
                ty = self.module.types.intern(Type::Pointer(space));
            } else if self.at(b'(') {
                self.skip_parenthesized()?;
            } else {
                return Ok(ty);
            }
        }
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Parsed<Option<AddressSpace>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            if parser.token.kind != Kind::String {
                return Ok(Some(AddressSpace(parser.number()?)));
            }
            let span = parser.token.span;
            match &*parser.string()? {
                "A" => Ok(Some(AddressSpace::PRIVATE)),
                "G" => Ok(Some(AddressSpace::GLOBAL)),
                "P" => Ok(Some(AddressSpace::FLAT)),
                _ => fault(span, "there is no address space of this name"),
            }
        })
    }

    fn base_type(&mut self) -> Parsed<TypeId> {
        let ty = match self.word() {
            "i32" => TypeId::I32,
            "float" => TypeId::FLOAT,
            "i64" => TypeId::I64,
            "i1" => TypeId::I1,
            "i8" => TypeId::I8,
            "i16" => TypeId::I16,
            "half" => TypeId::HALF,
            "double" => TypeId::DOUBLE,
            "bfloat" => TypeId::BFLOAT,
            "void" => TypeId::VOID,
            "metadata" => TypeId::METADATA,
            "ptr" => {
                self.advance();
                let space = self.address_space()?.unwrap_or_default();
                return Ok(self.module.types.intern(Type::Pointer(space)));
            }
            "" => return self.nested(Self::compound_type),
            word @ ("fp128" | "x86_fp80" | "ppc_fp128" | "x86_amx" | "x86_mmx" | "token"
            | "target") => self.unsupported_type(word),
            word => self.integer_type(word)?,
        };
        self.advance();
        Ok(ty)
    }

    fn unsupported_type(&mut self, name: &str) -> TypeId {
        self.module.types.intern(Type::Unsupported(name.into()))
    }

    fn integer_type(&mut self, word: &str) -> Parsed<TypeId> {
        match word.strip_prefix('i').and_then(|digits| digits.parse().ok()) {
            Some(bits @ 1..=limits::INTEGER_BITS) => {
                Ok(self.module.types.intern(Type::Integer(bits)))
            }
            Some(_) => fault(
                self.token.span,
                format!("an integer must have between 1 and {} bits", limits::INTEGER_BITS),
            ),
            None => self.expected("a type"),
        }
    }

    fn compound_type(&mut self) -> Parsed<TypeId> {
        let start = self.token;
        let ty = if start.kind == Kind::Local {
            self.advance();
            // What a typed pointer points to does not matter, and may be the type being defined.
            let is_pointee = self.at(b'*') || self.word() == "addrspace";
            return if is_pointee { Ok(TypeId::I8) } else { self.named_type(start) };
        } else if self.eat(b'[') {
            let length = self.number()?;
            self.expect_word("x")?;
            let element = self.value_type()?;
            self.expect(b']')?;
            Type::Array { element, length }
        } else if self.eat(b'{') {
            self.struct_type(false)?
        } else if self.eat(b'<') {
            let ty = if self.eat(b'{') { self.struct_type(true)? } else { self.vector_type()? };
            self.expect(b'>')?;
            ty
        } else {
            return self.expected("a type");
        };
        let ty = self.module.types.intern(ty);
        if self.module.types.depth(ty) > limits::NESTING { too_deep(start.span) } else { Ok(ty) }
    }

    fn struct_type(&mut self, packed: bool) -> Parsed<Type> {
        let mut fields = Vec::new();
        self.list(b'}', |parser| parser.value_type().map(|field| fields.push(field)))?;
        Ok(Type::Struct { fields: fields.into(), packed })
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let start = self.token.span;
        if self.word() == "vscale" {
            return fault(start, "AMD GPUs have no scalable vectors");
        }
        let length = self.number()?;
        if !(1..=limits::VECTOR_LENGTH).contains(&length) {
            let limit = limits::VECTOR_LENGTH;
            return fault(start, format!("a vector must have between 1 and {limit} elements"));
        }
        self.expect_word("x")?;
        let element = self.ty()?;
        match self.module.types[element] {
            Type::Integer(_) | Type::Float(_) | Type::Pointer(_) | Type::Unsupported(_) => {
                Ok(Type::Vector { element, length })
            }
            _ => fault(self.since(start), "a vector must hold integers, floats or pointers"),
        }
    }

    fn named_type(&mut self, token: Token) -> Parsed<TypeId> {
        let name = token.name(self.text);
        let mut lexer = match self.named_types.find(&name, self.text)? {
            Some(Definition::Unread(lexer)) => lexer,
            Some(Definition::Read(ty)) => return Ok(ty),
            Some(Definition::BeingRead) => return Ok(self.unsupported_type(&self.quote(token))),
            None => return fault(token.span, format!("no type is named `{}`", self.quote(token))),
        };
        self.named_types.definitions.insert(name.clone(), Definition::BeingRead);
        let resume = (self.lexer, self.token, self.previous_end);
        self.token = lexer.next();
        self.lexer = lexer;
        let ty = self.type_definition(token)?;
        (self.lexer, self.token, self.previous_end) = resume;
        self.named_types.definitions.insert(name, Definition::Read(ty));
        Ok(ty)
    }

    /// What follows `%name = type`.
    pub(super) fn type_definition(&mut self, name: Token) -> Parsed<TypeId> {
        if self.eat_word("opaque") {
            return Ok(self.unsupported_type(&self.quote(name)));
        }
        self.value_type()
    }
}
