//! Machine code against the IR's meaning.

mod compare;
mod inputs;
mod library;
pub mod machine;
mod proof;
mod recipe;
mod search;
mod steer;
#[cfg(test)]
mod tests;
mod trial;
mod usage;
mod values;

use self::inputs::Generator;
use self::machine::Machine;
use self::search::Search;
use self::trial::Bench;
use crate::abi::Interface;
use crate::diagnostic::Diagnostic;
use crate::emit::Output;
use crate::ir::{Flags, FunctionId, Module};
use crate::pipeline::Compiler;
use crate::sim::interpret::{FAST_MATH, Habits, Interpreter};
use crate::sim::wave::Program;

/// What is known of a function's code, each with its details.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A solver showed that the code is right for all inputs.
    Proved(String),
    /// The code was right for every input tried.
    Tested(String),
    /// With the inputs, and the first value that is wrong.
    Differs(String),
    /// With the reason why nothing could be compared.
    Unchecked(String),
}

impl Verdict {
    /// `proved`, `tested`, `differs` or `unchecked`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved(_) => "proved",
            Self::Tested(_) => "tested",
            Self::Differs(_) => "differs",
            Self::Unchecked(_) => "unchecked",
        }
    }

    /// The details.
    pub fn why(&self) -> &str {
        let (Self::Proved(why) | Self::Tested(why) | Self::Differs(why) | Self::Unchecked(why)) =
            self;
        why
    }
}

/// Which inputs are tried, and how many.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Another seed gives other inputs.
    pub seed: u64,
    /// Multiplies the budget; at least 1.
    pub factor: u32,
    /// Try to prove what passes the tests.
    pub proves: bool,
    /// Stop once this many inputs have counted, whatever is left of the budget.
    pub enough_inputs: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self { seed: 1, factor: 1, proves: false, enough_inputs: u64::MAX }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Grants every float operation contract, reassoc, nsz, arcp and afn.
    pub fast_math: bool,
    pub effort: Effort,
}

/// Compiles a function into an object of its own, and verifies that, unless it is refused.
pub fn compile_and_verify(
    compiler: &Compiler,
    module: &Module,
    id: FunctionId,
    effort: Effort,
) -> Result<Verdict, Diagnostic> {
    let function = &module.functions[id];
    let mut compilation = compiler.compile_some(module, |name| name == function.name)?;
    if let Some(refusal) = compilation.refusals.pop() {
        return Err(refusal);
    }
    let object = compilation.write(Output::Object);
    let object = object.map_err(|error| error.diagnose(module))?;
    let options = Options { fast_math: compiler.options.fast_math, effort };
    Ok(match Program::load(&object) {
        Ok(program) => verify(module, id, &program, options),
        Err(error) => Verdict::Unchecked(error.to_string()),
    })
}

/// The verdict on a function that eggcn refuses to compile.
pub fn refused(reason: Diagnostic) -> Verdict {
    Verdict::Unchecked(format!("it does not compile: {reason}"))
}

/// Compares the code that `program` has for a function with that function's IR.
pub fn verify(module: &Module, id: FunctionId, program: &Program, options: Options) -> Verdict {
    test(module, id, program, options).unwrap_or_else(Verdict::Unchecked)
}

fn test(
    module: &Module,
    id: FunctionId,
    program: &Program,
    options: Options,
) -> Result<Verdict, String> {
    let function = &module.functions[id];
    if let Some(refusal) = &function.refusal {
        return Err(refusal.message.clone());
    }
    let interface = &Interface::new(module, function, program.target()).map_err(|it| it.message)?;
    if interface.lds.lacks_launch {
        return Err("only a kernel places its LDS variables".into());
    }
    let machine = Machine::load(program, module, function)?;
    let granted = if options.fast_math { FAST_MATH } else { Flags::empty() };
    let interpreter =
        Interpreter::new(module, id, interface, granted, |name| machine.symbol_address(name));
    let generator = Generator::new(module, function, interface);
    let bench = Bench {
        module,
        function,
        interface,
        generator,
        interpreter,
        machine,
        habits: Habits::default(),
        work: 0,
    };
    Ok(match Search::new(bench, options.effort).run() {
        Verdict::Tested(tests) if options.effort.proves => {
            proof::strengthen(module, function, &Machine::load(program, module, function)?, tests)
        }
        verdict => verdict,
    })
}
