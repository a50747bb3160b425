//! Makes a failing program smaller, one edit at a time.

use super::program::{Expression, Program, Statement, Type, Variable};

/// The smallest program found that still `fails`.
pub fn shrink(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let mut improved = true;
    while std::mem::take(&mut improved) {
        let mut index = 0;
        while let Some(candidate) = edited(&program, index) {
            if fails(&candidate) {
                (program, improved) = (candidate, true);
            } else {
                index += 1;
            }
        }
    }
    program
}

/// The program after the edit with this number, if there are so many.
fn edited(program: &Program, index: usize) -> Option<Program> {
    let mut program = program.clone();
    let mut editor = Editor { skip: index, variables: &mut program.variables };
    let done = editor.body(&mut program.body) || editor.remove_one(&mut program.outputs);
    done.then_some(program)
}

/// Passes over a number of possible edits, and makes the next. Each method says whether it did.
struct Editor<'a> {
    skip: usize,
    variables: &'a mut Vec<Variable>,
}

impl Editor<'_> {
    fn is_due(&mut self) -> bool {
        let is_due = self.skip == 0;
        self.skip = self.skip.wrapping_sub(1);
        is_due
    }

    fn remove_one<T>(&mut self, items: &mut Vec<T>) -> bool {
        (0..items.len()).rev().find(|_| self.is_due()).map(|index| items.remove(index)).is_some()
    }

    fn body(&mut self, body: &mut Vec<Statement>) -> bool {
        if self.remove_one(body) {
            return true;
        }
        for index in 0..body.len() {
            if let Some(inner) = body[index].bodies_mut().into_iter().find(|_| self.is_due()) {
                let inner = std::mem::take(inner);
                body.splice(index..=index, inner);
                return true;
            }
        }
        body.iter_mut().any(|statement| {
            let has_value = !matches!(statement, Statement::Effect(_));
            statement.bodies_mut().into_iter().any(|inner| self.body(inner))
                || self.expression(statement.expression_mut(), has_value)
        })
    }

    fn expression(&mut self, expression: &mut Expression, has_value: bool) -> bool {
        let Expression::Operation { ty, operands, .. } = expression else { return false };
        let ty = *ty;
        let can_be_variable = has_value && (ty.bits() > 1 || ty == Type::BOOL);
        if let Some(is_uniform) =
            [false, true].into_iter().find(|_| can_be_variable && self.is_due())
        {
            *expression = Expression::Variable(self.variables.len());
            self.variables.push(Variable { ty, is_uniform });
            return true;
        }
        let is_alike = |operand: &&Expression| matches!(operand, Expression::Operation { ty: other, .. } if *other == ty);
        if let Some(operand) = operands.iter().filter(is_alike).find(|_| has_value && self.is_due())
        {
            *expression = operand.clone();
            return true;
        }
        operands.iter_mut().any(|operand| self.expression(operand, true))
    }
}
