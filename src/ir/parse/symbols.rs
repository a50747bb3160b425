//! The `@names` of a module, which may be used before they are defined.
//!
//! Until [`Parser::resolve_symbols`], the index in a call or an address is that of a symbol.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Name, Token};
use super::{Parsed, Parser, fault};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::intrinsic::table::Known;
use crate::ir::{
    AddressSpace, ConstantId, ConstantKind, Function, FunctionId, GlobalId, Instruction, Module,
    Operation, Type, TypeId,
};

#[derive(Clone, Copy)]
pub(super) enum Definition {
    Global(GlobalId),
    Function(FunctionId),
}

struct Symbol {
    first_use: Token,
    definition: Option<Definition>,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    indices: FxHashMap<Name<'a>, u32>,
    symbols: Vec<Symbol>,
    /// Each constant that is an address, with the symbol and the place.
    addresses: Vec<(ConstantId, u32, Span)>,
    /// The names in the object that are not those in the text, with their places.
    renamed: Vec<(String, Span)>,
    pub intrinsics: FxHashMap<&'a str, Result<Known, Diagnostic>>,
}

impl<'a> Parser<'a> {
    pub(super) fn symbol(&mut self, token: Token) -> u32 {
        let symbols = &mut self.symbols.symbols;
        *self.symbols.indices.entry(token.name(self.text)).or_insert_with(|| {
            symbols.push(Symbol { first_use: token, definition: None });
            symbols.len() as u32 - 1
        })
    }

    /// The name after `llvm.`, if the token names an intrinsic.
    pub(super) fn intrinsic_name(&self, token: Token) -> Option<&'a str> {
        token.text(self.text)[1..].trim_matches('"').strip_prefix("llvm.")
    }

    /// Defines a symbol, and gives the name that it has in an object file.
    pub(super) fn define_symbol(&mut self, token: Token, definition: Definition) -> Parsed<String> {
        let index = self.symbol(token) as usize;
        if self.symbols.symbols[index].definition.replace(definition).is_some() {
            return fault(token.span, format!("`{}` is defined twice", self.quote(token)));
        }
        let name = match token.name(self.text) {
            Name::Number(number) => Some(format!("__unnamed_{}", u64::from(number) + 1)),
            Name::Text(bytes) => {
                let bytes = bytes.strip_prefix(b"\x01").unwrap_or(&bytes);
                str::from_utf8(bytes).ok().map(str::to_owned)
            }
        };
        let Some(name) = name.filter(|name| !name.is_empty() && !name.contains('\0')) else {
            return fault(token.span, "a symbol's name must be UTF-8 text without a zero byte");
        };
        if token.name(self.text) != Name::Text(name.as_bytes().into()) {
            self.symbols.renamed.push((name.clone(), token.span));
        }
        Ok(name)
    }

    fn check_renamed_symbols(&self) -> Parsed<()> {
        let mut taken = FxHashSet::default();
        for (name, span) in &self.symbols.renamed {
            let as_written = Name::Text(name.as_bytes().to_vec().into());
            if !taken.insert(name) || self.symbols.indices.contains_key(&as_written) {
                return fault(*span, format!("two symbols would be `{}`", name.escape_debug()));
            }
        }
        Ok(())
    }

    pub(super) fn address_of_symbol(&mut self, ty: TypeId) -> Parsed<ConstantId> {
        let token = self.advance();
        if !matches!(self.module.types[ty], Type::Pointer(_)) {
            return self.wrong_type(token.span, ty, "a pointer, for the address of a symbol,");
        }
        let symbol = self.symbol(token);
        let known = self.module.constants.count();
        let id = self.module.constants.intern(ty, ConstantKind::Global(GlobalId(symbol)));
        if id.index() == known {
            self.symbols.addresses.push((id, symbol, token.span));
        }
        Ok(id)
    }

    pub(super) fn resolve_symbols(&mut self) -> Parsed<()> {
        let definition = |symbol: &Symbol| match symbol.definition {
            Some(definition) => Ok(definition),
            None => {
                let token = symbol.first_use;
                fault(token.span, format!("`{}` is not defined", self.quote(token)))
            }
        };
        let definitions =
            self.symbols.symbols.iter().map(definition).collect::<Parsed<Vec<_>>>()?;
        self.check_renamed_symbols()?;
        self.resolve_addresses(&definitions)?;
        for caller in 0..self.module.functions.len() {
            for position in 0..self.module.functions[caller].instructions.len() {
                let function = &self.module.functions[caller];
                let call = &function.instructions[position];
                let Operation::Call(symbol) = call.operation else { continue };
                let callee = callee(&self.module, function, call, definitions[symbol.index()]);
                let function = &mut self.module.functions[caller];
                function.instructions[position].operation = match callee {
                    Ok(callee) => Operation::Call(callee),
                    Err(reason) => {
                        function.refusal.get_or_insert(reason);
                        Operation::Unsupported
                    }
                };
            }
        }
        Ok(())
    }

    fn resolve_addresses(&mut self, definitions: &[Definition]) -> Parsed<()> {
        let mut changes = Vec::new();
        for &(id, symbol, span) in &self.symbols.addresses {
            let (kind, space) = match definitions[symbol as usize] {
                Definition::Function(id) => (ConstantKind::Function(id), AddressSpace::FLAT),
                Definition::Global(id) => {
                    (ConstantKind::Global(id), self.module.globals[id].address_space)
                }
            };
            let ty = self.module.types.intern(Type::Pointer(space));
            self.same_type(span, ty, self.module.constants[id].ty)?;
            changes.push((id, kind));
        }
        self.module.constants.replace(changes);
        Ok(())
    }
}

fn callee(
    module: &Module,
    caller: &Function,
    call: &Instruction,
    definition: Definition,
) -> Result<FunctionId, Diagnostic> {
    let Definition::Function(id) = definition else {
        return Err(Diagnostic::new(call.span, "this calls a variable, not a function"));
    };
    let callee = &module.functions[id];
    let arguments = caller.operands(call).iter().map(|&value| module.type_of(caller, value));
    let parameters = callee.parameters.iter().map(|parameter| parameter.ty);
    if call.ty == callee.result && arguments.eq(parameters) {
        return Ok(id);
    }
    let name = callee.name.escape_debug();
    Err(Diagnostic::new(call.span, format!("this call does not have the signature of `{name}`")))
}
