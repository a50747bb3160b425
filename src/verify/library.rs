//! Verification as the library offers it: by a function's name.

use super::{Effort, Options, Verdict, compile_and_verify, refused, verify};
use crate::ir::{FunctionId, Module};
use crate::pipeline::Compiler;
use crate::sim::wave::Program;

impl Compiler {
    /// Compiles the function `name` of `module`, and compares its code with its IR.
    pub fn verify(&self, module: &Module, name: &str, effort: Effort) -> Verdict {
        let verdict = find(module, name)
            .map(|id| compile_and_verify(self, module, id, effort).unwrap_or_else(refused));
        verdict.unwrap_or_else(Verdict::Unchecked)
    }

    /// Compares the code of the function `name` in `object`, an ELF file from any compiler, with
    /// its IR. Of this compiler's settings only `fast_math` matters.
    pub fn verify_object(
        &self,
        module: &Module,
        name: &str,
        object: &[u8],
        effort: Effort,
    ) -> Verdict {
        let options = Options { fast_math: self.options.fast_math, effort };
        let verdict = find(module, name).and_then(|id| {
            let program = Program::load(object).map_err(|error| error.to_string())?;
            Ok(verify(module, id, &program, options))
        });
        verdict.unwrap_or_else(Verdict::Unchecked)
    }
}

fn find(module: &Module, name: &str) -> Result<FunctionId, String> {
    let index = module.functions.iter().position(|it| it.name == name && it.is_defined_here());
    let absent = || format!("the module defines no function `{}`", name.escape_debug());
    index.map(FunctionId::new).ok_or_else(absent)
}
