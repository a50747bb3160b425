//! Reads the entities of a module: its target, global variables and function headers.

use super::body::Local;
use super::lexer::{Kind, Name};
use super::symbols::Definition;
use super::{Parsed, Parser, fault};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    AddressSpace, Function, FunctionId, Global, GlobalId, Linkage, Module, Parameter, TypeId,
    Value, Visibility, check,
};

/// The words before a function or a global variable that say how it is linked.
#[derive(Default)]
struct Linking {
    linkage: Option<Linkage>,
    visibility: Visibility,
    dso_local: bool,
}

fn linkage(word: &str) -> Option<Linkage> {
    Some(match word {
        "external" => Linkage::External,
        "private" => Linkage::Private,
        "internal" => Linkage::Internal,
        "weak" | "linkonce" | "common" => Linkage::Weak,
        "weak_odr" | "linkonce_odr" => Linkage::WeakOdr,
        "extern_weak" => Linkage::ExternWeak,
        "available_externally" => Linkage::AvailableExternally,
        "appending" => Linkage::Appending,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn module(mut self) -> Parsed<Module> {
        while self.token.kind != Kind::End {
            self.entity()?;
        }
        self.check_nodes_are_defined()?;
        self.resolve_symbols()?;
        self.apply_groups();
        Ok(self.module)
    }

    fn entity(&mut self) -> Parsed<()> {
        let start = self.token;
        match (start.kind, self.word()) {
            (Kind::Metadata, _) => return self.metadata_definition(),
            (Kind::Global, _) => return self.global(),
            (Kind::Local, _) | (_, "define" | "declare" | "attributes" | "target") => {}
            (_, word) if matches!(word, "source_filename" | "module") || word.starts_with('$') => {}
            _ => {
                let fault = self.expected("a function, a global variable, a type or metadata");
                let is_first = self.module.functions.is_empty() && self.module.globals.is_empty();
                let help =
                    "eggcn reads LLVM IR; docs/getting-ir.md shows how to get it from source";
                return fault.map_err(|it| if is_first { it.with_help(help).into() } else { it });
            }
        }
        match self.advance().text(self.text) {
            word @ ("define" | "declare") => self.function(word == "define"),
            "attributes" => self.attribute_group(),
            "target" => self.target(),
            "module" => fault(start.span, "module-level assembly is not supported"),
            word => {
                self.expect(b'=')?;
                if start.kind == Kind::Local {
                    self.expect_word("type")?;
                    self.type_definition(start)?;
                } else if word == "source_filename" {
                    self.module.source_filename = Some(self.string()?.into());
                } else {
                    self.expect_word("comdat")?;
                    self.expect_kind(Kind::Word, "a kind of comdat")?;
                }
                Ok(())
            }
        }
    }

    fn target(&mut self) -> Parsed<()> {
        let is_triple = self.eat_word("triple");
        if !is_triple {
            self.expect_word("datalayout")?;
        }
        self.expect(b'=')?;
        let span = self.token.span;
        let value = self.string()?;
        if !is_triple {
            // The triple usually follows, and names the cause better.
            return match check_layout(&value, span) {
                Err(error) if self.eat_word("target") => self.nested(Self::target).and(Err(error)),
                checked => checked,
            };
        }
        match value.split('-').next() {
            Some("") if value.is_empty() => {}
            Some("amdgcn") => self.module.triple = Some(value.into()),
            _ => {
                let message = format!("this IR is for `{}`, not for amdgcn", value.escape_debug());
                let help = "produce it for an AMD GPU, as with `clang --target=amdgcn-amd-amdhsa`";
                return Err(Diagnostic::new(span, message).with_help(help).into());
            }
        }
        Ok(())
    }

    fn linking(&mut self) -> Linking {
        let mut linking = Linking { linkage: self.keyword(linkage), ..Linking::default() };
        loop {
            match self.word() {
                "hidden" => linking.visibility = Visibility::Hidden,
                "protected" => linking.visibility = Visibility::Protected,
                "dso_local" => linking.dso_local = true,
                "default" | "dso_preemptable" | "unnamed_addr" | "local_unnamed_addr" => {}
                _ => break,
            }
            self.advance();
        }
        linking.dso_local |= linking.visibility != Visibility::Default
            || matches!(linking.linkage, Some(Linkage::Private | Linkage::Internal));
        linking
    }

    fn global(&mut self) -> Parsed<()> {
        let token = self.advance();
        self.expect(b'=')?;
        let Linking { linkage, visibility, dso_local } = self.linking();
        if let word @ ("alias" | "ifunc" | "thread_local") = self.word() {
            return fault(self.token.span, format!("`{word}` is not supported"));
        }
        let id = GlobalId::new(self.module.globals.len());
        let mut global = Global {
            name: self.define_symbol(token, Definition::Global(id))?,
            span: token.span,
            linkage: linkage.unwrap_or_default(),
            visibility,
            dso_local,
            address_space: self.address_space()?.unwrap_or_default(),

            ..Global::default()
        };
        let may_change = self.eat_word("externally_initialized");
        if self.eat_word("constant") {
            global.is_constant = !may_change;
        } else {
            self.expect_word("global")?;
        }
        global.ty = self.value_type()?;
        if !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)) {
            if !self.module.types.is_supported(global.ty) {
                return self.wrong_type(token.span, global.ty, "a type that AMD GPUs have");
            }
            global.initializer = Some(self.constant(global.ty)?);
        }
        self.global_properties(&mut global)?;
        self.module.globals.push(global);
        Ok(())
    }

    fn global_properties(&mut self, global: &mut Global) -> Parsed<()> {
        while self.eat(b',') {
            if self.token.kind == Kind::Metadata {
                global.metadata.push(self.named_attachment()?);
            } else if self.eat_word("align") {
                global.alignment = Some(self.alignment()?);
            } else if self.eat_word("section") {
                global.section = Some(self.string()?.into());
            } else {
                self.expect_kind(Kind::Word, "a property of a global variable")?;
                if !self.advance_if(self.token.kind == Kind::String) && self.at(b'(') {
                    self.skip_parenthesized()?;
                }
            }
        }
        self.advance_if(self.token.kind == Kind::Hash);
        Ok(())
    }

    fn function_metadata(&mut self) -> Parsed<()> {
        while self.token.kind == Kind::Metadata {
            let attachment = self.named_attachment()?;
            self.body.function.metadata.push(attachment);
        }
        Ok(())
    }

    fn function(&mut self, has_body: bool) -> Parsed<()> {
        self.begin_function(Function::default());
        self.function_metadata()?;
        let Linking { linkage, visibility, .. } = self.linking();
        match self.convention()? {
            Ok(convention) => self.body.function.convention = convention,
            Err(span) => self.refuse(Diagnostic::new(span, "this convention is not supported")),
        }
        self.body.function.result_attributes = self.parameter_attributes()?;
        self.body.function.result = if self.eat_void() { TypeId::VOID } else { self.value_type()? };
        let token = self.expect_kind(Kind::Global, "the function's name")?;
        if !has_body && self.intrinsic_name(token).is_some() {
            // Each call of an intrinsic is checked against the table instead.
            self.skip_parenthesized()?;
            return self.function_attributes(None);
        }
        let id = FunctionId::new(self.module.functions.len());
        self.body.function.name = self.define_symbol(token, Definition::Function(id))?;
        self.expect(b'(')?;
        self.list(b')', Self::parameter)?;
        self.function_attributes(Some(id))?;
        if has_body {
            self.function_metadata()?;
            self.function_body()?;
        }
        let mut function = std::mem::take(&mut self.body.function);
        function.span = token.span;
        function.linkage = linkage.unwrap_or_default();
        function.visibility = visibility;
        check::function(&self.module, &mut function)?;
        self.module.functions.push(function);
        Ok(())
    }

    fn eat_void(&mut self) -> bool {
        self.advance_if(self.word() == "void" && self.peek().kind == Kind::Global)
    }

    fn parameter(&mut self) -> Parsed<()> {
        let start = self.token.span;
        if self.eat_word("...") {
            self.refuse(Diagnostic::new(start, "variadic functions are not supported"));
            return Ok(());
        }
        let ty = self.value_type()?;
        let attributes = self.parameter_attributes()?;
        let token = (self.token.kind == Kind::Local).then(|| self.advance());
        let position = self.body.function.parameters.len() as u32;
        self.define(token, Local::Value(Value::Parameter(position)))?;
        let name = match token.map(|token| token.name(self.text)) {
            Some(Name::Text(bytes)) => String::from_utf8_lossy(&bytes).into(),
            _ => Box::default(),
        };
        let span = self.since(start);
        self.body.function.parameters.push(Parameter { ty, attributes, name, span });
        Ok(())
    }
}

/// Refuses a layout whose byte order or pointers are not today's.
fn check_layout(layout: &str, span: Span) -> Parsed<()> {
    let differs = |entry: &str| {
        let Some(pointer) = entry.strip_prefix('p') else { return entry == "E" };
        let mut numbers = pointer.split(':').map(|number| number.parse().unwrap_or(0));
        let space = AddressSpace(numbers.next().unwrap_or(0));
        numbers.next() != Some(space.pointer_bits())
    };
    let Some(entry) = layout.split('-').find(|entry| differs(entry)) else { return Ok(()) };
    let message = format!("`{}` is not in amdgcn's data layout", entry.escape_debug());
    let help = "LLVM 7 renumbered the address spaces: private is now 5, constant 4 and flat 0";
    Err(Diagnostic::new(span, message).with_help(help).into())
}
