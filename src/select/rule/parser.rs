//! Parses and type-checks the text of one rule.

mod guard;
mod operation;

use smallvec::SmallVec;

use super::lexer::Lexer;
use super::{Expr, MOST_VARIABLES, Pattern, Variable, VariableId};
use crate::diagnostic::Diagnostic;
use crate::semantics::{Flags, Op, Type};

const DEEPEST_NESTING: u32 = 48;
const MOST_OPERATIONS: u32 = 200;

/// A rule, but for what its family gives it.
pub struct Body {
    pub variables: SmallVec<[Variable; 4]>,
    pub left: Pattern,
    pub right: Pattern,
    pub conditions: Vec<Expr>,
    pub one_way: bool,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    has_meaning: fn(Op) -> bool,
    variables: SmallVec<[Variable; 4]>,
    on_left: bool,
    /// The place of the first flag on the left.
    first_flag: Option<std::ops::Range<usize>>,
    depth: u32,
    operations: u32,
}

pub fn body(text: &str, has_meaning: fn(Op) -> bool) -> Result<Body, Diagnostic> {
    let mut parser = Parser::at(Lexer::new(text, 0..text.len()), has_meaning);
    let (op, _) = parser.clone_at_root()?.operation(None)?;
    let left = parser.pattern(op.result_type())?;
    let one_way = parser.lexer.eat("~>");
    if !one_way && !parser.lexer.eat("=") {
        return Err(parser.lexer.unexpected("`=` or `~>`"));
    }
    if let Some(place) = parser.first_flag.clone().filter(|_| !one_way) {
        let message = "a flag lets one expression replace another, but does not make them equal";
        return Err(Diagnostic::new(place, message).with_help("write `~>` in place of `=`"));
    }
    parser.on_left = false;
    let right = parser.pattern(op.result_type())?;
    let conditions = if parser.lexer.eat("if") { parser.expr()?.conjuncts() } else { Vec::new() };
    if !parser.lexer.peek().is_empty() {
        return Err(parser.lexer.unexpected("`if` or the next rule"));
    }
    Ok(Body { variables: parser.variables, left, right, conditions, one_way })
}

impl<'a> Parser<'a> {
    fn at(lexer: Lexer<'a>, has_meaning: fn(Op) -> bool) -> Self {
        Self {
            lexer,
            has_meaning,
            variables: SmallVec::new(),
            on_left: true,
            first_flag: None,
            depth: 0,
            operations: 0,
        }
    }

    /// A parser that stands at the name of the left side's operation.
    fn clone_at_root(&self) -> Result<Self, Diagnostic> {
        let mut lexer = self.lexer.clone();
        if !lexer.eat("(") {
            let error = lexer.unexpected("`(` and an operation");
            lexer.advance();
            if !(lexer.eat("@") && lexer.eat("(")) {
                return Err(error);
            }
        }
        Ok(Self::at(lexer, self.has_meaning))
    }

    fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.deepen()?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn deepen(&mut self) -> Result<(), Diagnostic> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            let message = format!("a rule may nest {DEEPEST_NESTING} deep at most");
            return Err(Diagnostic::new(self.lexer.place(), message));
        }
        Ok(())
    }

    fn pattern(&mut self, ty: Type) -> Result<Pattern, Diagnostic> {
        let place = self.lexer.place();
        if self.lexer.eat("(") {
            return self.nested(|parser| parser.application(ty));
        }
        if self.lexer.eat("{") {
            if self.on_left {
                return Err(Diagnostic::new(place, "a computed constant stands only on the right")
                    .with_help("match a constant variable here, and test it after `if`"));
            }
            let expr = self.expr()?;
            self.lexer.expect("}")?;
            return Ok(Pattern::Computed(expr, ty));
        }
        if self.at_number() {
            return Ok(Pattern::Const(self.literal(ty)?, ty));
        }
        let variable = self.typed_variable(ty)?;
        if self.on_left && self.lexer.eat("@") {
            self.lexer.expect("(")?;
            let inner = self.nested(|parser| parser.application(ty))?;
            return Ok(Pattern::Named(variable, Box::new(inner)));
        }
        Ok(Pattern::Variable(variable))
    }

    fn application(&mut self, ty: Type) -> Result<Pattern, Diagnostic> {
        let place = self.lexer.place();
        self.operations += 1;
        if self.operations > MOST_OPERATIONS {
            let message = format!("a rule may have {MOST_OPERATIONS} operations at most");
            return Err(Diagnostic::new(place, message));
        }
        let (op, flags) = self.operation(Some(ty))?;
        if op.result_type() != ty {
            let (given, wanted) = (op.result_type().bits(), ty.bits());
            let message = format!("`{op}` gives {given} bits, but {wanted} are needed here");
            return Err(Diagnostic::new(place, message));
        }
        if flags != Flags::empty() {
            if !self.on_left {
                return Err(Diagnostic::new(place, "flags stand only on the left side"));
            }
            self.first_flag.get_or_insert(place.clone());
        }
        let operands = self.operands(op, place, Self::pattern)?;
        Ok(Pattern::Apply { op, flags, operands })
    }

    /// One item for each operand of `op`, and the closing parenthesis.
    fn operands<T>(
        &mut self,
        op: Op,
        place: std::ops::Range<usize>,
        item: fn(&mut Self, Type) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let types = op.operand_types();
        let mut items = Vec::with_capacity(types.len());
        for &ty in types.iter() {
            if self.lexer.peek() == ")" {
                break;
            }
            items.push(item(self, ty)?);
        }
        if items.len() < types.len() || !self.lexer.eat(")") {
            let message = format!("`{op}` takes {} operands and then `)`", types.len());
            return Err(Diagnostic::new(place, message));
        }
        Ok(items)
    }

    fn typed_variable(&mut self, ty: Type) -> Result<VariableId, Diagnostic> {
        let (name, place) = (self.lexer.peek(), self.lexer.place());
        let is_name =
            name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains(['.', '$']);
        if !is_name || name == "if" {
            return Err(self.lexer.unexpected("a variable, a number or `(`"));
        }
        if self.on_left && self.variables.iter().all(|variable| variable.name != name) {
            if self.variables.len() == MOST_VARIABLES {
                let message = format!("a rule may have {MOST_VARIABLES} variables at most");
                return Err(Diagnostic::new(place, message));
            }
            let is_constant = name.starts_with(|c: char| c.is_ascii_uppercase());
            self.variables.push(Variable { name: name.to_owned(), ty, is_constant });
        }
        let variable = self.variable()?;
        let (known, wanted) = (self.variables[variable.index()].ty.bits(), ty.bits());
        if known != wanted {
            let message = format!("`{name}` has {known} bits, but {wanted} are needed here");
            return Err(Diagnostic::new(place, message));
        }
        Ok(variable)
    }

    fn variable(&mut self) -> Result<VariableId, Diagnostic> {
        let place = self.lexer.place();
        let name = self.lexer.word("a variable")?;
        let found = self.variables.iter().position(|variable| variable.name == name);
        found.map(VariableId::new).ok_or_else(|| {
            Diagnostic::new(place, format!("`{name}` is not a variable of the left side"))
        })
    }

    fn at_number(&self) -> bool {
        self.lexer.peek().starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    /// An integer, or with a decimal point a float of the type's width.
    fn literal(&mut self, ty: Type) -> Result<u64, Diagnostic> {
        let negative = self.lexer.eat("-");
        let (word, place) = (self.lexer.peek(), self.lexer.place());
        let bits = if word.contains('.') {
            self.lexer.advance();
            let value = word.parse::<f64>().ok().map(|value| if negative { -value } else { value });
            value.and_then(|value| exact_float(value, ty))
        } else {
            let magnitude = self.integer()?;
            let limit = if negative { ty.mask() / 2 + 1 } else { ty.mask() };
            let value = if negative { magnitude.wrapping_neg() } else { magnitude };
            (magnitude <= limit).then_some(value & ty.mask())
        };
        bits.ok_or_else(|| {
            Diagnostic::new(place, format!("`{word}` does not fit in {} bits", ty.bits()))
        })
    }

    fn integer(&mut self) -> Result<u64, Diagnostic> {
        let word = self.lexer.peek();
        let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
        let value = u64::from_str_radix(digits, radix);
        let value = value.map_err(|_| self.lexer.unexpected("a number of at most 64 bits"))?;
        self.lexer.advance();
        Ok(value)
    }
}

fn exact_float(value: f64, ty: Type) -> Option<u64> {
    let (half, single) = (half::f16::from_f64(value), value as f32);
    match ty {
        Type::B16 if half.to_f64() == value => Some(half.to_bits().into()),
        Type::B32 if f64::from(single) == value => Some(single.to_bits().into()),
        Type::B64 => Some(value.to_bits()),
        _ => None,
    }
}
