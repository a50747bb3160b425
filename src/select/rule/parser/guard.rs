//! Parses guards and computed constants.

use super::super::{Binary, Expr, Function, Item, Query, Setting};
use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::semantics::Type;

fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    Expr::new(Item::Binary(operator), [left, right])
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr, Diagnostic> {
        self.operators_above(0)
    }

    fn operators_above(&mut self, floor: u8) -> Result<Expr, Diagnostic> {
        let depth = self.depth;
        let mut left = self.nested(Self::term)?;
        while let Some((operator, precedence)) = Binary::from_symbol(self.lexer.peek())
            && precedence > floor
        {
            self.lexer.advance();
            self.deepen()?;
            left = binary(operator, left, self.operators_above(precedence)?);
        }
        self.depth = depth;
        Ok(left)
    }

    fn term(&mut self) -> Result<Expr, Diagnostic> {
        let prefix = match self.lexer.peek() {
            "!" => Some((Binary::Equal, 0)),
            "~" => Some((Binary::Xor, u64::MAX)),
            "-" => Some((Binary::Subtract, 0)),
            _ => None,
        };
        if let Some((operator, other)) = prefix {
            self.lexer.advance();
            return Ok(binary(operator, Item::Number(other).into(), self.nested(Self::term)?));
        }
        if self.lexer.eat("(") {
            let inner = self.expr()?;
            return self.lexer.expect(")").map(|()| inner);
        }
        if self.at_number() {
            return Ok(Item::Number(self.integer()?).into());
        }
        if self.variables.iter().any(|variable| variable.name == self.lexer.peek()) {
            return self.constant_variable();
        }
        let place = self.lexer.place();
        let name = self.lexer.word("an expression")?;
        if self.lexer.eat("(") {
            return self.call(name, place);
        }
        Setting::from_name(name).map(|setting| Item::Setting(setting).into()).ok_or_else(|| {
            let message =
                format!("`{name}` is not a variable, a processor feature or a float mode");
            Diagnostic::new(place, message)
        })
    }

    fn constant_variable(&mut self) -> Result<Expr, Diagnostic> {
        let (name, place) = (self.lexer.peek(), self.lexer.place());
        let variable = self.variable()?;
        if !self.variables[variable.index()].is_constant {
            return Err(Diagnostic::new(place, format!("`{name}` need not be a constant"))
                .with_help("a variable that begins with a capital matches only constants"));
        }
        Ok(Item::Constant(variable).into())
    }

    fn call(&mut self, name: &str, place: std::ops::Range<usize>) -> Result<Expr, Diagnostic> {
        if name == "eval" {
            let (op, _) = self.operation(None)?;
            return Ok(Expr::new(Item::Eval(op), self.operands(op, place, Self::eval_operand)?));
        }
        let call = if let Some(query) = Query::from_name(name) {
            Item::Query(query, self.variable()?).into()
        } else if let Some(function) = Function::from_name(name) {
            let mut arguments = vec![self.expr()?];
            while arguments.len() < function.arity() {
                self.lexer.expect(",")?;
                arguments.push(self.expr()?);
            }
            Expr::new(Item::Call(function), arguments)
        } else {
            let known = Query::NAMES.iter().chain(Function::NAMES).copied();
            return Err(
                Diagnostic::new(place, format!("unknown function `{name}`")).suggest(name, known)
            );
        };
        self.lexer.expect(")").map(|()| call)
    }

    fn eval_operand(&mut self, ty: Type) -> Result<Expr, Diagnostic> {
        if self.at_number() {
            Ok(Item::Number(self.literal(ty)?).into())
        } else {
            self.nested(Self::term)
        }
    }
}
