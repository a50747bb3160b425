//! Proves that loop-free code gives one work-item the results and the stores of its IR.
//!
//! The proof covers values. Waits, hazards, bounds and the calling convention are the simulator's
//! to check, so a function is proved only after it has been tested.

mod code;
mod inputs;
mod memory;
mod registers;
mod source;
mod value;

use std::sync::LazyLock;

use code::Code;
use inputs::{Inputs, returns};
use memory::Contents;
use source::Source;

use super::Verdict;
use super::machine::Machine;
use crate::ir::{Function, Module};
use crate::prove::{Claim, Solver, Term, scope};
use crate::semantics::{self, Domain};
use crate::sim::wave::mode;

const MOST_TERMS: usize = 40_000;
const SOLVER_STEPS: u32 = 1_500_000;

static SOLVER: LazyLock<Option<Solver>> = LazyLock::new(Solver::find);

/// The verdict on code that has passed `tests`. Code that is not proved may still be right.
pub(super) fn strengthen(
    module: &Module,
    function: &Function,
    machine: &Machine,
    tests: String,
) -> Verdict {
    let Some(solver) = &*SOLVER else {
        return Verdict::Tested(format!(
            "{tests}; proofs need `eggcn-z3`, which `scripts/build` builds"
        ));
    };
    match scope(|| {
        claim(module, function, machine).map(|claim| claim.is_provable(solver, SOLVER_STEPS))
    }) {
        Some(Ok(true)) => Verdict::Proved("for all inputs of a work-item".to_owned()),
        Some(Err(error)) => Verdict::Tested(format!("{tests}; {error}")),
        Some(Ok(false)) | None => Verdict::Tested(tests),
    }
}

fn claim(module: &Module, function: &Function, launcher: &Machine) -> Option<Claim> {
    let (interface, contents) = (&launcher.interface, &mut Contents::default());
    let machine = semantics::Machine { target: interface.target, mode: interface.float_mode };
    let inputs = Inputs::new(module, function, interface, contents)?;
    let expected = Source { module, function, inputs: &inputs, machine, contents }.run()?;
    let machine = semantics::Machine { mode: mode::float_mode(launcher.mode()).ok()?, ..machine };
    let Machine { program, entry, .. } = launcher;
    let mut code = Code { program, entry, ending: interface.ending, machine, contents };
    let mut goal = Term::truth(true);
    for mut path in code.run(inputs.registers(launcher)?)? {
        let results = returns(&mut path.registers, interface, &expected.results)?;
        let stores = path.stores.refine(&expected.stores, &expected.poison);
        goal = goal & path.condition.implies(path.is_on_course & results & stores);
    }
    Some(Claim { assumption: expected.is_defined, goal })
}
