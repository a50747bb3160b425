//! The flat form as text, for tests and for reading.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Def, Effect, EffectKind, Exit, Function, Value};

/// Prints each live pure value just before its first use.
impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { function: self, printed: vec![false; self.values.len()], out };
        writeln!(printer.out, "function {:?}", self.interface.name)?;
        for id in self.block_ids() {
            let block = &self.blocks[id];
            writeln!(printer.out, "b{}:", id.0)?;
            for &phi in &block.phis {
                let sources = self.phi_inputs(phi).iter().zip(&block.predecessors);
                let sources =
                    sources.map(|(&input, from)| format!("b{} {}", from.0, self.name(input)));
                let bits = self.values[phi].ty.bits();
                writeln!(printer.out, "  v{} = phi.{bits} {}", phi.0, sources.format(", "))?;
            }
            for &effect in &block.effects {
                printer.effect(&self.effects[effect])?;
            }
            for successor in block.exit.successors() {
                printer.pure_values(&self.edge_values(id, successor))?;
            }
            printer.exit(&block.exit)?;
        }
        Ok(())
    }
}

impl Function {
    fn name(&self, value: Value) -> String {
        match self.values[value].def {
            Def::Const(bits @ 0..=64) => bits.to_string(),
            Def::Const(bits) => format!("{bits:#x}"),
            Def::Undef => "undef".into(),
            Def::Input(index) => format!("in{index}"),
            _ => format!("v{}", value.0),
        }
    }

    fn names(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).join(", ")
    }
}

struct Printer<'a, 'b> {
    function: &'a Function,
    printed: Vec<bool>,
    out: &'a mut Formatter<'b>,
}

impl Printer<'_, '_> {
    fn pure_values(&mut self, roots: &[Value]) -> fmt::Result {
        let (mut pending, mut found) = (roots.to_vec(), Vec::new());
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut self.printed[value], true) {
                found.push(value);
                pending.extend(self.function.operands(value));
            }
        }
        for value in found.into_iter().sorted() {
            let Def::Pure { op, flags, operands } = &self.function.values[value].def else {
                continue;
            };
            let flags = flags.iter_names().map(|(name, _)| name.to_lowercase() + " ").join("");
            let operands = self.function.names(operands);
            writeln!(self.out, "  v{} = {op} {flags}{operands}", value.0)?;
        }
        Ok(())
    }

    fn effect(&mut self, effect: &Effect) -> fmt::Result {
        self.pure_values(&effect.operands)?;
        let name = match &effect.kind {
            EffectKind::Access(access) => access.opcode.to_string(),
            EffectKind::Native(native) => native.opcode.to_string(),
            EffectKind::Pseudo(pseudo) => format!("{pseudo:?}"),
        };
        let equals = if effect.results.is_empty() { "" } else { " = " };
        let results = self.function.names(&effect.results);
        writeln!(self.out, "  {results}{equals}{name} {}", self.function.names(&effect.operands))
    }

    fn exit(&mut self, exit: &Exit) -> fmt::Result {
        self.pure_values(exit.operands())?;
        let operands = self.function.names(exit.operands());
        match exit {
            Exit::Jump(target) => writeln!(self.out, "  jump b{}", target.0),
            Exit::Branch { then, otherwise, .. } => {
                writeln!(self.out, "  branch {operands}, b{}, b{}", then.0, otherwise.0)
            }
            Exit::Return(_) => writeln!(self.out, "  return {operands}"),
            Exit::Unreachable => writeln!(self.out, "  unreachable"),
        }
    }
}
