//! Reads attributes and calling conventions.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::Kind;
use super::{Parsed, Parser, fault};
use crate::diagnostic::Span;
use crate::ir::attributes::AttributeValues;
use crate::ir::{CallingConvention, FunctionId, ParameterAttributes, ParameterFlags};

pub(super) type Attribute<'a> = (Cow<'a, str>, Cow<'a, str>);

/// The `attributes #7 = {...}` of a module, which may come after their uses.
#[derive(Default)]
pub(super) struct Groups<'a> {
    definitions: FxHashMap<&'a str, Arc<AttributeValues>>,
    uses: Vec<(FunctionId, &'a str)>,
}

/// The words that begin whatever may follow the attributes of a declaration.
const TOP_LEVEL_WORDS: [&str; 7] =
    ["define", "declare", "attributes", "target", "source_filename", "module", "uselistorder"];

fn parameter_flag(word: &str) -> Option<ParameterFlags> {
    Some(match word {
        "inreg" => ParameterFlags::INREG,
        "noundef" => ParameterFlags::NOUNDEF,
        "zeroext" => ParameterFlags::ZEROEXT,
        "signext" => ParameterFlags::SIGNEXT,
        "noalias" => ParameterFlags::NOALIAS,
        "nonnull" => ParameterFlags::NONNULL,
        "readonly" => ParameterFlags::READONLY,
        "writeonly" => ParameterFlags::WRITEONLY,
        "readnone" => ParameterFlags::READNONE,
        "sret" => ParameterFlags::SRET,
        "immarg"
        | "nocapture"
        | "captures"
        | "nofree"
        | "returned"
        | "writable"
        | "nest"
        | "initializes"
        | "dead_on_unwind"
        | "dead_on_return"
        | "dereferenceable_or_null"
        | "elementtype"
        | "allocalign"
        | "allocptr"
        | "noext"
        | "alignstack" => ParameterFlags::empty(),
        _ => return None,
    })
}

fn float_classes(word: &str) -> Option<u16> {
    Some(match word {
        "snan" => 0x1,
        "qnan" => 0x2,
        "nan" => 0x3,
        "ninf" => 0x4,
        "nnorm" => 0x8,
        "nsub" => 0x10,
        "nzero" => 0x20,
        "pzero" => 0x40,
        "psub" => 0x80,
        "pnorm" => 0x100,
        "pinf" => 0x200,
        "inf" => 0x204,
        "norm" => 0x108,
        "sub" => 0x90,
        "zero" => 0x60,
        "all" => 0x3ff,
        _ => return None,
    })
}

/// Whether the word is an attribute that a call may spell out after its arguments.
fn is_call_attribute(word: &str) -> bool {
    const WORDS: [&str; 18] = [
        "readnone",
        "readonly",
        "writeonly",
        "argmemonly",
        "inaccessiblememonly",
        "convergent",
        "memory",
        "speculatable",
        "strictfp",
        "willreturn",
        "alwaysinline",
        "builtin",
        "cold",
        "hot",
        "mustprogress",
        "minsize",
        "optsize",
        "allocsize",
    ];
    word.starts_with("no") && word != "notail" || WORDS.contains(&word)
}

impl<'a> Parser<'a> {
    /// The convention, if one is written; `Err` with its place if it is not one of ours.
    pub(super) fn convention(&mut self) -> Parsed<Result<CallingConvention, Span>> {
        use CallingConvention::*;
        let span = self.token.span;
        let known = match self.word() {
            "ccc" | "fastcc" | "coldcc" | "spir_func" => Ok(Default),
            "amdgpu_kernel" | "spir_kernel" => Ok(Kernel),
            "amdgpu_gfx" => Ok(Graphics),
            "amdgpu_ps" => Ok(Pixel),
            "amdgpu_vs" => Ok(Vertex),
            "amdgpu_gs" => Ok(Geometry),
            "amdgpu_cs" => Ok(Compute),
            "amdgpu_hs" => Ok(Hull),
            "amdgpu_ls" => Ok(Local),
            "amdgpu_es" => Ok(Export),
            word if word.starts_with("amdgpu_") || word.ends_with("cc") => Err(span),
            _ => return Ok(Ok(Default)),
        };
        if self.advance().text(self.text) == "cc" {
            self.number::<u32>()?;
        }
        Ok(known)
    }

    #[inline]
    pub(super) fn parameter_attributes(&mut self) -> Parsed<ParameterAttributes> {
        let mut attributes = ParameterAttributes::default();
        while matches!(self.token.kind, Kind::Word | Kind::String)
            && self.parameter_attribute(&mut attributes)?
        {}
        Ok(attributes)
    }

    fn parameter_attribute(&mut self, attributes: &mut ParameterAttributes) -> Parsed<bool> {
        if let Some(flag) = self.keyword(parameter_flag) {
            attributes.flags |= flag;
            if self.at(b'(') {
                self.skip_parenthesized()?;
            }
        } else if self.eat_word("align") {
            let in_parentheses = self.at(b'(');
            let read = Self::alignment;
            let bytes = if in_parentheses { self.parenthesized(read)? } else { read(self)? };
            attributes.alignment = Some(bytes);
        } else if self.eat_word("dereferenceable") {
            attributes.dereferenceable = self.parenthesized(Self::number)?;
        } else if self.eat_word("byval") {
            attributes.by_value = Some(self.parenthesized(Self::value_type)?);
        } else if self.eat_word("byref") {
            attributes.by_reference = Some(self.parenthesized(Self::value_type)?);
        } else if self.eat_word("range") {
            attributes.range = Some(self.parenthesized(|parser| {
                let low = parser.typed_constant()?;
                parser.expect(b',')?;
                Ok((low, parser.constant(parser.module.constants[low].ty)?))
            })?);
        } else if self.eat_word("nofpclass") {
            attributes.excluded_classes = self.parenthesized(|parser| match parser.token.kind {
                Kind::Number => parser.number(),
                _ => Ok(std::iter::from_fn(|| parser.keyword(float_classes)).fold(0, |a, b| a | b)),
            })?;
        } else if self.token.kind == Kind::String {
            self.function_attribute()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `word`, `word(value)`, `word=7`, `"name"` or `"name"="value"`.
    fn function_attribute(&mut self) -> Parsed<Attribute<'a>> {
        if self.token.kind == Kind::String {
            let name = self.string()?;
            return Ok((name, if self.eat(b'=') { self.string()? } else { "".into() }));
        }
        let name = self.expect_kind(Kind::Word, "an attribute")?.text(self.text);
        let value = match self.token.kind {
            Kind::Punctuation(b'(') => self.skip_parenthesized()?,
            Kind::Punctuation(b'=') => {
                self.advance();
                self.advance().text(self.text)
            }
            _ => "",
        };
        Ok((name.into(), value.into()))
    }

    /// Skips the attributes after the arguments of a call.
    pub(super) fn call_attributes(&mut self) -> Parsed<()> {
        loop {
            if self.token.kind == Kind::String || is_call_attribute(self.word()) {
                self.function_attribute()?;
            } else if !self.advance_if(self.at_group()) {
                return Ok(());
            }
        }
    }

    fn at_group(&self) -> bool {
        self.token.kind == Kind::Hash && !self.token.text(self.text).starts_with("#dbg")
    }

    /// Reads what follows a function's parameters. An intrinsic has no `id`.
    pub(super) fn function_attributes(&mut self, id: Option<FunctionId>) -> Parsed<()> {
        loop {
            let word = self.word();
            if self.at_group() {
                let group = self.advance().text(self.text);
                self.groups.uses.extend(id.map(|id| (id, group)));
            } else if self.eat_word("align") {
                self.body.function.alignment = Some(self.alignment()?);
            } else if self.eat_word("section") {
                self.body.function.section = Some(self.string()?.into());
            } else if matches!(word, "prefix" | "prologue" | "personality") {
                return fault(self.token.span, format!("`{word}` is not supported"));
            } else if self.token.kind == Kind::String
                || !(word.is_empty() || word.starts_with('$') || TOP_LEVEL_WORDS.contains(&word))
            {
                let (name, value) = self.function_attribute()?;
                self.body.function.attributes.own.insert(name.into(), value.into());
            } else {
                return Ok(());
            }
        }
    }

    /// What follows `attributes`.
    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let group = self.expect_kind(Kind::Hash, "the number of a group")?.text(self.text);
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut values =
            Arc::unwrap_or_clone(self.groups.definitions.remove(group).unwrap_or_default());
        while !self.eat(b'}') {
            let (name, value) = self.function_attribute()?;
            values.insert(name.into(), value.into());
        }
        self.groups.definitions.insert(group, values.into());
        Ok(())
    }

    /// As in LLVM, a group that is never defined is empty.
    pub(super) fn apply_groups(&mut self) {
        for &(function, group) in &self.groups.uses {
            let groups = &mut self.module.functions[function].attributes.groups;
            groups.extend(self.groups.definitions.get(group).cloned());
        }
    }
}
